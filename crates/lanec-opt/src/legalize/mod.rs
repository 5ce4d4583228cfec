//! Leaves only the operations that a target's description allows.
//!
//! ```text
//! %p: f32x2 = pow %a, %b     =>     %x = exp2 (fmul (log2 %a.x), %b.x)
//!                                   %y = exp2 (fmul (log2 %a.y), %b.y)
//!                                   %p = construct %x, %y
//! ```
//!
//! A target without vectors still sees them as the operands and results of loads, stores and
//! resource operations, and as the `Construct`s and `Extract`s around those. What only one target
//! needs is a [`Lowering`] of its own, which runs in the same copy.

pub(crate) mod expansions;
mod identities;
pub(crate) mod vectors;
mod widths;

use lanec_ir::{
    Action, Builder, Copier, Flags, Function, FunctionId, Module, Op, Operation, Record, Region,
    Rewrite, TargetDescription, Types, Value,
};

pub use self::expansions::differing_from_sign;
pub use self::vectors::reinterpret;
use crate::remove_dead_code;

/// The rewrites that only one target needs. They see each instruction before the description does.
pub trait Lowering {
    /// Whether [`Lowering::lower`] would replace the instruction. A function in which nothing would
    /// change is not copied.
    fn applies(&self, module: &Module, function: &Function, instruction: Value) -> bool;

    /// Makes legal code that replaces the instruction, as [`Rewrite::instruction`] does.
    fn lower(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value>;

    /// As [`Rewrite::record`].
    fn record(&mut self, copier: &mut Copier, builder: &mut Builder, record: Record) {
        copier.copy_record(builder, record, &|_, _| true);
    }
}

/// Serves a target whose description says all.
impl Lowering for () {
    fn applies(&self, _: &Module, _: &Function, _: Value) -> bool {
        false
    }

    fn lower(&mut self, _: &mut Copier, _: &mut Builder, _: Value) -> Option<Value> {
        None
    }
}

/// Makes one function of an optimised module legal.
pub fn legalize(
    module: &mut Module,
    id: FunctionId,
    target: &TargetDescription,
    lowering: &mut dyn Lowering,
) {
    let function = &module.functions[id];
    let mut has_work = !target.has_vectors;
    if !has_work {
        function.walk(Region::BODY, &mut |value| {
            has_work |= !is_legal(target, &module.types, function, value)
                || lowering.applies(module, function, value);
        });
    }
    if !has_work {
        return;
    }
    lanec_ir::rewrite_function(module, id, &mut Legalizer { target, lowering });
    // Many of the components that splitting makes are never used.
    if !target.has_vectors {
        remove_dead_code(module, id);
    }
    if cfg!(debug_assertions) {
        let function = &module.functions[id];
        lanec_ir::verify_function(module, function)
            .unwrap_or_else(|error| panic!("after legalising: {error}"));
        function.walk(Region::BODY, &mut |value| {
            let op = function[value].op;
            assert!(is_legal(target, &module.types, function, value), "legalising leaves {op:?}");
        });
    }
}

fn is_legal(target: &TargetDescription, types: &Types, function: &Function, value: Value) -> bool {
    action(target, types, function, &function[value], function.operands(value)) == Action::Keep
}

/// `Scalarize` comes before any other action, and only for an operation that has vectors.
fn action(
    target: &TargetDescription,
    types: &Types,
    function: &Function,
    operation: &Operation,
    operands: &[Value],
) -> Action {
    let Some(&first) = operands.first() else { return Action::Keep };
    let operand_type = function[first].ty;
    let is_vector = types.components(operand_type) > 1;
    let has_vectors = is_vector || types.components(operation.ty) > 1;
    let is_long = types.is_long_vector(operand_type) || types.is_long_vector(operation.ty);
    match target.operations.action(operation.op, types.component_type(operand_type)) {
        action if is_long && vectors::takes_long_vectors(operation.op) => action,
        _ if !target.has_vectors
            && has_vectors
            && vectors::must_split(operation, operand_type, is_vector) =>
        {
            Action::Scalarize
        }
        Action::Scalarize if !has_vectors => Action::Keep,
        action => action,
    }
}

struct Legalizer<'a> {
    target: &'a TargetDescription,
    lowering: &'a mut dyn Lowering,
}

impl Rewrite for Legalizer<'_> {
    fn instruction(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        let operation = copier.source[instruction];
        builder.float_freedoms = operation.flags & Flags::FLOAT_FREEDOMS;
        let legal = self.lowering.lower(copier, builder, instruction).or_else(|| {
            let is_control = operation.op.category() == lanec_ir::Category::Control;
            let operands = (!is_control).then(|| copier.operands(builder, instruction))?;
            Some(emit_legal(self.target, builder, operation, &operands))
        })?;
        // A vector that stays whole is taken apart at once, so that all its users share the parts.
        if self.splits_vectors()
            && builder.module.types.components(operation.ty) > 1
            && !builder.module.types.is_long_vector(operation.ty)
            && builder.function[legal].op != Op::Construct
        {
            builder.parts(legal);
        }
        Some(legal)
    }

    fn record(&mut self, copier: &mut Copier, builder: &mut Builder, record: Record) {
        self.lowering.record(copier, builder, record);
    }

    fn splits_vectors(&self) -> bool {
        !self.target.has_vectors
    }
}

/// Makes an operation, or legal code that equals it.
pub fn emit_legal(
    target: &TargetDescription,
    builder: &mut Builder,
    operation: Operation,
    operands: &[Value],
) -> Value {
    match action(target, &builder.module.types, &builder.function, &operation, operands) {
        Action::Keep => builder.instruction(operation, operands),
        Action::Scalarize => vectors::split(target, builder, operation, operands),
        Action::Expand => expansions::expand(builder, operation.op, operands),
        Action::In32Bits => widths::in_32_bits(target, builder, operation, operands),
    }
}

/// Makes an operation without immediates, whose result has the type of its first operand.
fn emit_like(
    target: &TargetDescription,
    builder: &mut Builder,
    op: Op,
    operands: &[Value],
) -> Value {
    emit_legal(target, builder, Operation::new(op, builder.type_of(operands[0])), operands)
}
