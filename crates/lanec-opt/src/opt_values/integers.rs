//! Exact rules for integers, booleans and selects.
//!
//! ```text
//! (%x + 1) + 2  =>  %x + 3        %x * 8  =>  %x << 3        not (%a < %b)  =>  %b <= %a
//! ```

use lanec_ir::Op::*;
use lanec_ir::{Builder, Flags, Op, Operation, Scalar, Type, Value};

use super::{combine, made_by};

fn make(builder: &mut Builder, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    Some(combine(builder, Operation::new(op, ty), operands))
}

fn make_with(builder: &mut Builder, operation: Operation, left: Value, bits: u64) -> Option<Value> {
    let right = builder.int(builder.type_of(left), bits);
    Some(combine(builder, operation, &[left, right]))
}

/// The left operand of a value that `op` made, and the constant on its right.
fn made_with_constant(builder: &Builder, op: Op, value: Value) -> Option<(Value, Scalar)> {
    let [left, right] = made_by(builder, op, value)?;
    Some((left, builder.function.splat_scalar(right)?))
}

fn component_bits(builder: &Builder, ty: Type) -> u32 {
    builder.module.types.component_type(ty).bits()
}

/// No component is above this, read as unsigned.
fn greatest(builder: &Builder, value: Value, depth: u32) -> u64 {
    let function = &builder.function;
    let width = component_bits(builder, builder.type_of(value));
    if let Some(constant) = function.splat_scalar(value) {
        return constant.bits;
    }
    let of = |index: usize| greatest(builder, function.operands(value)[index], depth - 1);
    let constant =
        || function.splat_scalar(function.operands(value)[1]).map(|constant| constant.bits);
    let bound = match function[value].op {
        _ if depth == 0 => None,
        And | UnsignedMin => Some(of(0).min(of(1))),
        ZeroExtend => Some(of(0)),
        Select => Some(of(1).max(of(2))),
        UnsignedShiftRight => {
            constant().filter(|&count| count < width.into()).map(|count| of(0) >> count)
        }
        UnsignedRemainder => constant().and_then(|divisor| divisor.checked_sub(1)),
        UnsignedDivide => constant().and_then(|divisor| of(0).checked_div(divisor)),
        CountBits => Some(64),
        _ => builder.module.facts(function[value].facts).range.map(|range| range.1),
    };
    bound.unwrap_or(u64::MAX).min(u64::MAX >> (64 - width))
}

pub(super) fn select(
    builder: &mut Builder,
    condition: Value,
    yes: Value,
    no: Value,
) -> Option<Value> {
    let ty = builder.type_of(yes);
    let truth = |value| {
        builder.function.splat_scalar(value).filter(|it| it.ty == Type::BOOL).map(|it| it.bits == 1)
    };
    let same_choice =
        |arm| made_by::<3>(builder, Select, arm).filter(|inner| inner[0] == condition);
    // To a kernel's next compiler a broken promise is poison, which a select stops and a logical
    // operator does not.
    let is_shader = builder.module.has_logical_pointers();
    match (truth(yes), truth(no)) {
        _ if builder.function[yes].op == Undefined => Some(no),
        _ if builder.function[no].op == Undefined => Some(yes),
        (None, Some(false)) if is_shader => make(builder, And, ty, &[condition, yes]),
        (Some(true), None) if is_shader => make(builder, Or, ty, &[condition, no]),
        _ if let Some([_, inner, _]) = same_choice(yes) => {
            make(builder, Select, ty, &[condition, inner, no])
        }
        _ if let Some([_, _, inner]) = same_choice(no) => {
            make(builder, Select, ty, &[condition, yes, inner])
        }
        _ => {
            let comparison = builder.function[condition].op;
            let [left, right] = made_by(builder, comparison, condition)?;
            let (lesser, greater) = match comparison {
                SignedLess | SignedLessEqual => (SignedMin, SignedMax),
                UnsignedLess | UnsignedLessEqual => (UnsignedMin, UnsignedMax),
                _ => return None,
            };
            let op = [([left, right], lesser), ([right, left], greater)]
                .into_iter()
                .find(|it| it.0 == [yes, no])?
                .1;
            make(builder, op, ty, &[left, right])
        }
    }
}

pub(super) fn unary(builder: &mut Builder, operation: &Operation, value: Value) -> Option<Value> {
    let ty = operation.ty;
    let inner = builder.function[value].op;
    match (operation.op, inner, builder.function.operands(value)) {
        (Not, _, &[left, right]) => {
            let opposite = match inner {
                Equal => NotEqual,
                NotEqual => Equal,
                SignedLess => SignedLessEqual,
                SignedLessEqual => SignedLess,
                UnsignedLess => UnsignedLessEqual,
                UnsignedLessEqual => UnsignedLess,
                FloatEqual => FloatNotEqual,
                FloatNotEqual => FloatEqual,
                _ => return None,
            };
            Some(builder.emit(opposite, ty, &[right, left]))
        }
        (Truncate, Truncate, &[source]) => make(builder, Truncate, ty, &[source]),
        (Truncate | SignExtend, ZeroExtend | SignExtend, &[source])
        | (ZeroExtend, ZeroExtend, &[source]) => Some(builder.resize(
            source,
            builder.module.types.component_type(ty),
            inner == SignExtend,
        )),
        (Abs, Abs, _) => Some(value),
        _ => None,
    }
}

pub(super) fn binary(
    builder: &mut Builder,
    operation: &Operation,
    left: Value,
    right: Value,
) -> Option<Value> {
    let (op, ty) = (operation.op, operation.ty);
    if let Some(constant) = builder.function.splat_scalar(right) {
        return if builder.function[left].op.is_constant() {
            None
        } else {
            with_constant(builder, operation, left, constant)
        };
    }
    let is_zero =
        |value| builder.function.splat_scalar(value).is_some_and(|constant| constant.bits == 0);
    let negated = |value| {
        made_by(builder, Subtract, value).filter(|&[zero, _]| is_zero(zero)).map(|[_, it]| it)
    };
    // The other operand of a value that `op` made from `known`.
    let beside = |op, value, known| {
        made_by(builder, op, value)
            .and_then(|[a, b]| (a == known).then_some(b).or((b == known).then_some(a)))
    };
    let minuend = |value, known| {
        made_by(builder, Subtract, value).filter(|&[_, b]| b == known).map(|[a, _]| a)
    };
    match op {
        Add if let Some(positive) = negated(right) => {
            make(builder, Subtract, ty, &[left, positive])
        }
        Subtract if let Some(positive) = negated(right) => {
            make(builder, Add, ty, &[left, positive])
        }
        Add => minuend(left, right).or_else(|| minuend(right, left)),
        Subtract => beside(Add, left, right),
        Xor => beside(Xor, left, right).or_else(|| beside(Xor, right, left)),
        And | Or => [(left, right), (right, left)].into_iter().find_map(|(inner, known)| {
            let absorbed = beside(if op == And { Or } else { And }, inner, known).map(|_| known);
            absorbed.or(beside(op, inner, known).map(|_| inner))
        }),
        UnsignedLess if is_zero(left) => make(builder, NotEqual, ty, &[right, left]),
        UnsignedLessEqual if is_zero(left) => Some(builder.int(ty, 1)),
        _ => None,
    }
}

fn with_constant(
    builder: &mut Builder,
    operation: &Operation,
    left: Value,
    constant: Scalar,
) -> Option<Value> {
    let op = operation.op;
    let ty = operation.ty;
    let bits = constant.bits;
    let width = u64::from(constant.width());
    let new = |op| Operation::new(op, ty);
    let is_positive = constant.signed() > 0;
    let is_natural = |builder: &Builder| greatest(builder, left, 3) < constant.sign_bit();
    match op {
        Subtract => {
            let kept = if bits == constant.sign_bit() {
                Flags::empty()
            } else {
                operation.flags & Flags::NO_SIGNED_WRAP
            };
            make_with(builder, new(Add).with_flags(kept), left, bits.wrapping_neg())
        }
        Add | Multiply | And | Or | Xor | SignedMin | SignedMax | UnsignedMin | UnsignedMax
            if let Some((inner, earlier)) = made_with_constant(builder, op, left) =>
        {
            make_with(
                builder,
                new(op),
                inner,
                op.info().fold?(&[earlier, constant], constant.ty)?.bits,
            )
        }
        UnsignedShiftRight
            if bits < width
                && let Some((inner, _)) =
                    made_with_constant(builder, ShiftLeft, left).filter(|it| it.1.bits == bits) =>
        {
            make_with(builder, new(And), inner, u64::MAX >> (64 - width + bits))
        }
        ShiftLeft | UnsignedShiftRight | SignedShiftRight if bits < width => {
            let (inner, earlier) =
                made_with_constant(builder, op, left).filter(|it| it.1.bits < width)?;
            match earlier.bits + bits {
                total if total < width || op == SignedShiftRight => {
                    make_with(builder, new(op), inner, total.min(width - 1))
                }
                _ => Some(builder.zero(ty)),
            }
        }
        Multiply if bits.is_power_of_two() && is_positive => make_with(
            builder,
            new(ShiftLeft).with_flags(operation.flags),
            left,
            bits.ilog2().into(),
        ),
        Multiply if constant.is_all_ones() => {
            let zero = builder.zero(ty);
            make(builder, Subtract, ty, &[zero, left])
        }
        UnsignedDivide if bits.is_power_of_two() => {
            make_with(builder, new(UnsignedShiftRight), left, bits.ilog2().into())
        }
        UnsignedRemainder if bits.is_power_of_two() => make_with(builder, new(And), left, bits - 1),
        SignedDivide if is_positive && is_natural(builder) => {
            make_with(builder, new(UnsignedDivide), left, bits)
        }
        SignedRemainder if is_positive && is_natural(builder) => {
            make_with(builder, new(UnsignedRemainder), left, bits)
        }
        Xor if constant.is_all_ones() => make(builder, Not, ty, &[left]),
        And if let Some([narrow]) = made_by(builder, ZeroExtend, left)
            && let Some([wide]) = made_by(builder, Truncate, narrow)
            && builder.type_of(wide) == ty
            && bits >> component_bits(builder, builder.type_of(narrow)) == 0 =>
        {
            make_with(builder, new(And), wide, bits)
        }
        And => {
            (bits & bits.wrapping_add(1) == 0 && greatest(builder, left, 3) <= bits).then_some(left)
        }
        UnsignedMax => (bits == 0).then_some(left),
        SignedMax => (bits == 0 && is_natural(builder)).then_some(left),
        UnsignedMin => (greatest(builder, left, 3) <= bits).then_some(left),
        UnsignedRemainder => (greatest(builder, left, 3) < bits).then_some(left),
        UnsignedLess if bits == 0 => Some(builder.zero(ty)),
        UnsignedLess => (greatest(builder, left, 3) < bits).then(|| builder.int(ty, 1)),
        UnsignedLessEqual => (greatest(builder, left, 3) <= bits).then(|| builder.int(ty, 1)),
        Equal | NotEqual if width == 1 => {
            if (bits == 1) == (op == Equal) {
                Some(left)
            } else {
                make(builder, Not, ty, &[left])
            }
        }
        Equal | NotEqual if let Some((inner, added)) = made_with_constant(builder, Add, left) => {
            make_with(builder, new(op), inner, bits.wrapping_sub(added.bits))
        }
        Equal | NotEqual if bits == 0 => {
            let sides: [Value; 2] =
                made_by(builder, Subtract, left).or_else(|| made_by(builder, Xor, left))?;
            Some(builder.emit(op, ty, &sides))
        }
        _ => None,
    }
}
