//! The one copy that improves instructions: it simplifies branches, reuses loads and combines
//! arithmetic together, so that each sees what the others have just found. The builder adds folding
//! and common subexpressions.
//!
//! ```text
//! store %p, %x                                store %p, %x
//! %y = load %p                          =>    %z = shl %x, 2
//! %z = if %c { exit %y * 4 } { exit 0 }       %w = select %c, %z, 0
//! ```

mod branches;

mod components;
mod floats;
mod integers;
mod memory;
mod shared_loads;
mod tables;

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    Builder, Construct, Copier, FunctionId, Module, Op, Operation, Record, Rewrite, Traits, Value,
};

use self::memory::KnownMemory;
use self::shared_loads::SharedLoads;
use self::tables::Tables;
use crate::analysis::memory::{Memory, changed_in_constructs};
use crate::analysis::survey::Survey;
use crate::analysis::used_components::UsedComponents;
use crate::opt_loop_invariants::drop_promises;

pub(crate) fn improve_values(module: &mut Module, id: FunctionId, survey: &Survey) {
    let function = &module.functions[id];
    let mut pass = Improvement {
        used: UsedComponents::new(&module.types, function),
        memory: KnownMemory::default(),
        tables: if survey.has(Op::Local) {
            Tables::new(module, function)
        } else {
            Tables::default()
        },
        changed: if survey.has(Op::Loop) {
            changed_in_constructs(&module.types, function)
        } else {
            SecondaryMap::new()
        },
        shared_loads: if survey.has(Op::Contents) {
            SharedLoads::new(module, function)
        } else {
            SharedLoads::default()
        },
        is_speculating: false,
    };
    lanec_ir::rewrite_function(module, id, &mut pass);
}

struct Improvement {
    used: UsedComponents,
    memory: KnownMemory,
    tables: Tables,
    shared_loads: SharedLoads,
    changed: SecondaryMap<Construct, Memory>,
    /// Whether the code being copied used to be under a branch that is gone.
    is_speculating: bool,
}

impl Rewrite for Improvement {
    fn instruction(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        let mut operation = copier.source[instruction];
        let traits = operation.op.info().traits;
        if traits.intersects(Traits::CONSTRUCT | Traits::TERMINATOR) {
            self.shared_loads.load_before(copier, builder, instruction);
            self.memory.keep_stores();
            if operation.op == Op::Loop {
                self.memory.forget(self.changed[operation.construct()]);
            }
            return self.control(copier, builder, instruction);
        }
        if let Some(replacement) = self.tables.replace(copier, builder, instruction) {
            return Some(replacement);
        }
        if self.is_speculating {
            drop_promises(&mut operation);
        }
        let operands = copier.operands(builder, instruction);
        Some(if traits.intersects(Traits::READS | Traits::WRITES) {
            self.memory.access(builder, operation, &operands)
        } else {
            let narrowed =
                components::narrow(builder, self.used.mask(instruction), operation, &operands);
            narrowed.unwrap_or_else(|| combine(builder, operation, &operands))
        })
    }

    /// The record after a branch that is gone has the select, so those in its arms are not needed.
    fn record(&mut self, copier: &mut Copier, builder: &mut Builder, record: Record) {
        let source = copier.source;
        let is_exact = |value: Value, component: u32| {
            let operation = &source[value];
            operation.ty.is_scalar()
                || operation.op.has(Traits::READS)
                || source.operands(value).is_empty() && operation.op != Op::Parameter
                || self.used.is_used(value, component)
        };
        if !self.is_speculating {
            copier.copy_record(builder, record, &is_exact);
        }
    }
}

/// Makes an instruction, or something better that equals it.
fn combine(builder: &mut Builder, operation: Operation, operands: &[Value]) -> Value {
    let traits = operation.op.info().traits;
    if !traits.contains(Traits::COMPONENTWISE) {
        return builder.instruction(operation, operands);
    }
    if let &[left, right] = operands
        && traits.contains(Traits::COMMUTATIVE)
        && builder.function[left].op.is_constant()
        && !builder.function[right].op.is_constant()
    {
        return combine(builder, operation, &[right, left]);
    }
    let better = match *operands {
        [condition, yes, no] if operation.op == Op::Select => {
            integers::select(builder, condition, yes, no)
        }
        _ if builder.module.types.component_type(builder.type_of(operands[0])).is_float() => {
            floats::combine_floats(builder, &operation, operands)
        }
        [value] => integers::unary(builder, &operation, value),
        [left, right] => integers::binary(builder, &operation, left, right),
        _ => None,
    };
    let better = better.or_else(|| through_select(builder, &operation, operands));
    better.unwrap_or_else(|| builder.instruction(operation, operands))
}

/// The operands of a value that `op` made.
fn made_by<const COUNT: usize>(builder: &Builder, op: Op, value: Value) -> Option<[Value; COUNT]> {
    (builder.function[value].op == op).then(|| builder.function.operands(value).try_into().ok())?
}

/// An operation on a choice between constants is a choice between constants.
fn through_select(
    builder: &mut Builder,
    operation: &Operation,
    operands: &[Value],
) -> Option<Value> {
    let [condition, yes, no] = made_by(builder, Op::Select, operands[0])?;
    let are_constant = [yes, no]
        .iter()
        .chain(&operands[1..])
        .all(|&each| builder.function.splat_scalar(each).is_some());
    if !are_constant
        || operation.op.info().fold.is_none()
        || operation.op.has(Traits::PARTIAL)
        || operands.len() > 2
    {
        return None;
    }
    let last = operands[operands.len() - 1];
    let [yes, no] =
        [yes, no].map(|arm| builder.instruction(*operation, &[arm, last][..operands.len()]));
    Some(builder.select(condition, yes, no))
}
