//! Gives generic pointers their concrete space wherever all paths agree on it.
//!
//! ```text
//! %g: *Generic = space_cast %shared           loop %shared (%p: *Workgroup) {
//! loop %g (%p: *Generic) {              =>      load %p
//!   load %p                                     %g: *Generic = space_cast %p; call %g
//!   call %p
//! ```

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    AddressSpace, Builder, Copier, Function, FunctionId, Module, Op, Operation, Rewrite, Type,
    Value, Values,
};

use crate::analysis::outline::{Join, Outline};
use crate::analysis::pointers::is_step;
use crate::analysis::value_table;

pub(crate) fn infer_spaces(module: &mut Module, id: FunctionId) {
    let generic = module.types.pointer(AddressSpace::Generic);
    let concrete = concrete_types(&module.functions[id], generic);
    if concrete.values().any(Option::is_some) {
        lanec_ir::rewrite_function(module, id, &mut Inference { generic, concrete });
    }
}

/// Starts by knowing nothing, so that a pointer that goes round a loop keeps the space that it
/// enters with.
fn concrete_types(function: &Function, generic: Type) -> SecondaryMap<Value, Option<Type>> {
    let outline = Outline::new(function);
    let is_derived = |value: Value| {
        let op = function[value].op;
        function[value].ty == generic
            && (is_step(op) || op == Op::Select || outline.join(function, value).is_some())
    };
    let derived: Vec<Value> =
        outline.order.iter().copied().filter(|&value| is_derived(value)).collect();
    let mut types = value_table::<Option<Type>>(function);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &value in &derived {
            let operands = function.operands(value);
            let pointers = if function[value].op == Op::Select {
                &operands[1..]
            } else {
                &operands[..operands.len().min(1)]
            };
            let sources = pointers.iter().copied().chain(outline.incoming(function, value));
            let known = sources.filter_map(|source| {
                if is_derived(source) { types[source] } else { Some(function[source].ty) }
            });
            let joined = known.reduce(|a, b| if a == b { a } else { generic });
            has_changed |= std::mem::replace(&mut types[value], joined) != joined;
        }
    }
    types.values_mut().for_each(|ty| *ty = ty.filter(|&ty| ty != generic));
    types
}

/// In the copy, a pointer with a concrete type stands for each generic one that has one.
struct Inference {
    generic: Type,
    concrete: SecondaryMap<Value, Option<Type>>,
}

impl Rewrite for Inference {
    fn instruction(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        let source = copier.source;
        let operation = copier.source[instruction];
        let mut operands: Values = copier.operands(builder, instruction);
        let ty = self.concrete[instruction].unwrap_or(operation.ty);
        if operation.op == Op::SpaceCast && builder.type_of(operands[0]) == ty {
            return Some(operands[0]);
        }
        if self.concrete[instruction].is_some() {
            return Some(builder.instruction(Operation { ty, ..operation }, &operands));
        }
        for (index, &operand) in source.operands(instruction).iter().enumerate() {
            let takes_any_space = match (operation.op, Join::fed_by(&operation)) {
                (_, Some(join)) => self.concrete[join.parameters(source)[index]].is_some(),
                (
                    Op::Load
                    | Op::Store
                    | Op::AtomicLoad
                    | Op::AtomicStore
                    | Op::Atomic
                    | Op::CompareExchange,
                    _,
                ) => index == 0,
                (op, _) => op == Op::CopyBytes,
            };
            if self.concrete[operand].is_some() && !takes_any_space {
                operands[index] = builder.emit(Op::SpaceCast, self.generic, &[operands[index]]);
            }
        }
        copier.copy_with(builder, instruction, &operands, self);
        Some(copier.copy_of(instruction).unwrap_or(instruction))
    }
}
