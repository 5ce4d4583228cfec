//! Where pointers come from.

use lanec_ir::{AddressSpace, Function, Op, Type, Types, Value};

/// Following a pointer further back than this would make passes quadratic.
pub(crate) const LONGEST_CHAIN: usize = 24;

/// Whether the result points into the same object as the first operand.
pub(crate) fn is_step(op: Op) -> bool {
    matches!(op, Op::Member | Op::Element | Op::Offset | Op::SpaceCast)
}

/// The pointer from which steps lead to this one. It is itself a step if the chain is too long.
pub(crate) fn root(function: &Function, mut pointer: Value) -> Value {
    for _ in 0..LONGEST_CHAIN {
        if !is_step(function[pointer].op) {
            break;
        }
        pointer = function.operands(pointer)[0];
    }
    pointer
}

/// The `Local` or `Address` into which a store or copy is known to write.
pub(crate) fn written_variable(function: &Function, instruction: Value) -> Option<Value> {
    let writes = matches!(function[instruction].op, Op::Store | Op::CopyBytes);
    let root = writes.then(|| root(function, function.operands(instruction)[0]))?;
    matches!(function[root].op, Op::Local | Op::Address).then_some(root)
}

pub(crate) fn is_into_resource(types: &Types, ty: Type) -> bool {
    use AddressSpace::{PushConstant, ShaderRecord, Storage, Texel, Uniform};
    matches!(types.space(ty), Some(Uniform | Storage | PushConstant | ShaderRecord | Texel))
}
