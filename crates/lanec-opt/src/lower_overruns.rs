//! Reports the constant indices of a shader that are out of range, and gives them a meaning: such a
//! read gives zero, and such a write does nothing.
//!
//! ```text
//! %a = local [4 x f32]
//! %x = load (element %a, 4)         =>      %x = 0
//! store (element %a, 5), %x
//! ```
//!
//! The front end sees only the indices that are constant expressions. Inlining and unrolling make
//! the rest constant.

use lanec_ir::{
    AddressSpace, Builder, Copier, Flags, Function, FunctionId, Module, Op, Region, Type, TypeData,
    Types, Value,
};
use lanec_source::{Diagnostic, Severity};

use crate::analysis::pointers::{is_into_resource, is_step, root};

const WARNING: &str = "array-bounds";
const REGISTER_BYTES: i64 = 16;

/// The index and the length, if the instruction's index is a constant that is out of range.
pub(crate) fn index_out_of_range(
    types: &Types,
    function: &Function,
    instruction: Value,
) -> Option<(i64, u32)> {
    let operands = function.operands(instruction);
    let (indexed, index) = match function[instruction].op {
        Op::Element => (function[instruction].accessed_type(), operands[1]),
        Op::ExtractComponent => (function[operands[0]].ty, operands[1]),
        Op::InsertComponent => (function[operands[0]].ty, operands[2]),
        _ => return None,
    };
    let index = function.scalar(index)?;
    let length = types.part_count(indexed)?;
    (index.bits >= length.into()).then(|| (index.signed(), length))
}

/// `is_strict` makes errors of what DXIL refuses, and ends a constant buffer at its
/// declared size.
pub(crate) fn lower_overruns(
    module: &mut Module,
    id: FunctionId,
    is_strict: bool,
) -> Vec<Diagnostic> {
    let function = &module.functions[id];
    let finder = Finder { module, function, is_strict };
    let (mut accesses, mut findings) = (Vec::new(), Vec::new());
    function.walk(Region::BODY, &mut |access| {
        if let Some(step) = finder.overrunning_step(access) {
            accesses.push(access);
            findings.extend(finder.report(access, step));
        }
    });
    if !accesses.is_empty() {
        accesses.sort_unstable();
        let mut replace = |copier: &mut Copier, builder: &mut Builder, access: Value| {
            accesses.binary_search(&access).ok()?;
            Some(match copier.source[access] {
                operation if operation.ty == Type::VOID => access,
                operation if operation.op == Op::InsertComponent => {
                    copier.operands(builder, access)[0]
                }
                operation => builder.zero(operation.ty),
            })
        };
        lanec_ir::rewrite_function(module, id, &mut replace);
    }
    findings
}

struct Finder<'a> {
    module: &'a Module,
    function: &'a Function,
    is_strict: bool,
}

impl Finder<'_> {
    /// The instruction whose index takes an access out of its variable.
    fn overrunning_step(&self, access: Value) -> Option<Value> {
        let types = &self.module.types;
        let function = self.function;
        let is_out_of_range = |step| index_out_of_range(types, function, step).is_some();
        let pointer = match function[access].op {
            Op::ExtractComponent | Op::InsertComponent => {
                return Some(access).filter(|&it| is_out_of_range(it));
            }
            op if is_step(op) => return None,
            _ => *function.operands(access).first()?,
        };
        let space = types.space(function[pointer].ty)?;
        let step = self.steps(pointer).find(|&step| is_out_of_range(step))?;
        let is_vector = !types.is_aggregate(function[step].accessed_type());
        // As in DXC, the index of an inner dimension may reach into the next row.
        let is_outermost = function[function.operands(step)[0]].op != Op::Element;
        let overruns = match space {
            AddressSpace::Global => false,
            _ if is_vector => true,
            AddressSpace::Uniform => self.is_strict && self.is_past_the_end(pointer),
            // Shaders index past the declared end of an array that ends a buffer.
            _ if is_into_resource(types, function[pointer].ty) => false,
            AddressSpace::Function | AddressSpace::Private | AddressSpace::Workgroup => {
                is_outermost || self.is_past_the_end(pointer)
            }
            _ => true,
        };
        overruns.then_some(step)
    }

    fn steps(&self, pointer: Value) -> impl Iterator<Item = Value> {
        let as_step = |value: Value| Some(value).filter(|&value| is_step(self.function[value].op));
        std::iter::successors(as_step(pointer), move |&step| {
            as_step(self.function.operands(step)[0])
        })
    }

    /// Whether the pointer has a constant offset, which lies after its variable or buffer.
    fn is_past_the_end(&self, pointer: Value) -> bool {
        let types = &self.module.types;
        let function = self.function;
        let offsets = self.steps(pointer).map(|step| types.constant_step(function, step));
        let (Some(offset), Some(first)) =
            (offsets.sum::<Option<i64>>(), self.steps(pointer).last())
        else {
            return false;
        };
        let whole = function[first].accessed_type();
        let start = if types.space(function[pointer].ty) == Some(AddressSpace::Uniform) {
            offset / REGISTER_BYTES * REGISTER_BYTES
        } else {
            offset
        };
        start >= types.size(whole)
    }

    fn report(&self, access: Value, step: Value) -> Option<Diagnostic> {
        let types = &self.module.types;
        let function = self.function;
        if function[step].flags.contains(Flags::SPECULATIVE) {
            return None;
        }
        let (index, length) = index_out_of_range(types, function, step)?;
        let is_array = function[step].op == Op::Element
            && matches!(types[function[step].accessed_type()], TypeData::Array(_));
        let parts = if is_array { "elements" } else { "components" };
        let message = format!("the index {index} is out of range for {length} {parts}");
        // DXC lets an index pass that only overruns a table or groupshared memory.
        let is_global_array = is_array
            && matches!(
                types.space(function[root(function, step)].ty),
                Some(AddressSpace::Private | AddressSpace::Workgroup)
            );
        let is_read = matches!(function[access].op, Op::Load | Op::ExtractComponent);
        let is_refused = self.is_strict && is_read && !is_global_array;
        let finding = Diagnostic::error_by_default(WARNING, function.span_of(step), message)
            .with_help("check the bounds of the loop or the call that makes this index constant");
        Some(Diagnostic {
            severity: if is_refused { Severity::Error } else { Severity::Warning },
            ..finding
        })
    }
}
