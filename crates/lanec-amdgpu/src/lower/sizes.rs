//! About how many machine instructions an instruction of the IR becomes.

use lanec_ir::{Category, Function, Op, Traits, Type, Types, Value};

pub(super) fn machine_size(types: &Types, function: &Function, instruction: Value) -> u32 {
    use Op::*;
    let operation = &function[instruction];
    let components = types.components(operation.ty).max(1);
    if let Some(size) = lanec_device_library::scalar_size(types, function, instruction) {
        return size * components;
    }
    let is_wide = matches!(types.component_type(operation.ty), Type::F64 | Type::I64);
    let has_constant_divisor = || function[function.operands(instruction)[1]].op.is_constant();
    let each = match operation.op {
        Parameter | Construct | Extract | Insert | Swizzle | Bitcast | Member | FloatNegate
        | FloatAbs | Exit | Continue | Repeat | Block | Truncate => return 0,
        SignedDivide | UnsignedDivide | SignedRemainder | UnsignedRemainder => {
            match (has_constant_divisor(), is_wide) {
                (true, _) => 4,
                (false, false) => 24,
                (false, true) => 120,
            }
        }
        FloatDivide | SquareRoot | Exp | Log | Power if is_wide => 14,
        FloatDivide | SquareRoot | Exp | Log | Power => 6,
        op if op.has(Traits::COMPONENTWISE) => 1,
        Call => return 12,
        op if matches!(op.category(), Category::Image | Category::Wave | Category::Special) => {
            return 4;
        }
        Dot => return types.components(function[function.operands(instruction)[0]].ty),
        _ => return 2,
    };
    each * components
}
