//! clang's functions on the bits of integers and on the components of vectors, and the integer dot
//! products.

use lanec_ir::{Builder, Op, Reduction, Type, Value, Values};

use super::{Call, is_nonzero};
use crate::variant::Axis;
use crate::{Element, Overload};

/// Calls one of OpenCL's functions whose result has the type of its first argument.
fn standard(builder: &mut Builder, name: &str, is_signed: bool, arguments: &[Value]) -> Value {
    let ty = builder.type_of(arguments[0]);
    let call = Overload::build_matching(builder, name, is_signed, ty, arguments);
    call.expect("OpenCL has this function for every integer")
}

/// A second argument is the result for zero.
pub(crate) fn count(call: &mut Call, function: &str) -> Option<Value> {
    let builder = &mut *call.builder;
    let count = standard(builder, function, false, &call.arguments[..1]);
    let count = builder.resize(count, Type::I32, false);
    let &[value, for_zero] = call.arguments else { return Some(count) };
    let has_bits = is_nonzero(builder, value);
    Some(builder.select(has_bits, count, for_zero))
}

pub(crate) fn parity(call: &mut Call) -> Option<Value> {
    let count = count(call, "popcount")?;
    Some(call.builder.binary_with(Op::And, count, 1))
}

/// Counts from 1, so that 0 says that no bit is set.
pub(crate) fn first_set(call: &mut Call) -> Option<Value> {
    let below = count(call, "ctz")?;
    let builder = &mut *call.builder;
    let position = builder.binary_with(Op::Add, below, 1);
    let has_bits = is_nonzero(builder, call.arguments[0]);
    let none = builder.i32(0);
    Some(builder.select(has_bits, position, none))
}

/// How many bits after the sign repeat it.
pub(crate) fn spare_sign_bits(call: &mut Call) -> Option<Value> {
    let builder = &mut *call.builder;
    let top = u64::from(call.overload.number().bits() - 1);
    let signs = builder.binary_with(Op::SignedShiftRight, call.arguments[0], top);
    let differing = builder.binary(Op::Xor, call.arguments[0], signs);
    let same = standard(builder, "clz", false, &[differing]);
    let same = builder.resize(same, Type::I32, false);
    Some(builder.binary_with(Op::Subtract, same, 1))
}

/// Reverses the order of the groups of `least` bits in each component. SPIR-V's own reversal needs
/// an extension, and LLVM knows this form for what it is.
pub fn reverse_groups(builder: &mut Builder, mut value: Value, least: u32) -> Value {
    let width = builder.module.types.component_type(builder.type_of(value)).bits();
    for level in least.ilog2()..width.ilog2() {
        let distance = 1 << level;
        let mask = u64::MAX / ((1 << distance) + 1);
        let low = builder.binary_with(Op::And, value, mask);
        let high = builder.binary_with(Op::UnsignedShiftRight, value, distance);
        let raised = builder.binary_with(Op::ShiftLeft, low, distance);
        let lowered = builder.binary_with(Op::And, high, mask);
        value = builder.binary(Op::Or, raised, lowered);
    }
    value
}

pub(crate) fn reverse(call: &mut Call, least: u32) -> Option<Value> {
    Some(reverse_groups(call.builder, call.arguments[0], least))
}

/// `direction` adds the count for a rotation to the left, and subtracts it for one to the right.
pub(crate) fn rotate(call: &mut Call, direction: Op) -> Option<Value> {
    let zero = call.builder.zero(call.result);
    let leftwards = call.builder.binary(direction, zero, call.arguments[1]);
    Some(standard(call.builder, "rotate", false, &[call.arguments[0], leftwards]))
}

/// The low and the high half of an integer that is extended to 128 bits.
fn extended(builder: &mut Builder, value: Value, is_signed: bool) -> [Value; 2] {
    let low = builder.resize(value, Type::I64, is_signed);
    match is_signed {
        true => [low, builder.binary_with(Op::SignedShiftRight, low, 63)],
        false => [low, builder.zero(Type::I64)],
    }
}

/// The sum or the difference, and as a number whether it wraps.
pub fn add_with_carry(builder: &mut Builder, op: Op, left: Value, right: Value) -> [Value; 2] {
    let result = builder.binary(op, left, right);
    let wraps = builder.compare(Op::UnsignedLess, if op == Op::Add { result } else { left }, right);
    let [one, zero] = [1, 0].map(|number| builder.int(builder.type_of(left), number));
    [result, builder.select(wraps, one, zero)]
}

/// Stores the low bits of the exact result, and gives whether any were lost.
pub(crate) fn checked(call: &mut Call, op: Op) -> Option<Value> {
    let parameters = call.overload.signature(64).parameters;
    let builder = &mut *call.builder;
    let [a, b] = [0, 1].map(|index| {
        let is_signed = matches!(parameters[index].element, Element::Number(it) if it.is_signed());
        extended(builder, call.arguments[index], is_signed)
    });
    let exact = if op == Op::Multiply {
        let carried = standard(builder, "mul_hi", false, &[a[0], b[0]]);
        let [low, first, second] =
            [(0, 0), (0, 1), (1, 0)].map(|(left, right)| builder.binary(op, a[left], b[right]));
        let crossed = builder.binary(Op::Add, first, second);
        [low, builder.binary(Op::Add, carried, crossed)]
    } else {
        let [low, carry] = add_with_carry(builder, op, a[0], b[0]);
        let high = builder.binary(op, a[1], b[1]);
        [low, builder.binary(op, high, carry)]
    };
    let number = call.overload.number();
    let result = builder.resize(exact[0], number.ir(), false);
    builder.store(call.arguments[2], result);
    let kept = extended(builder, result, number.is_signed());
    let [low, high] = [0, 1].map(|half| builder.compare(Op::NotEqual, kept[half], exact[half]));
    Some(builder.binary(Op::Or, low, high))
}

/// Takes a carry as its third argument, and stores the new one.
pub(crate) fn with_carry(call: &mut Call, op: Op) -> Option<Value> {
    let builder = &mut *call.builder;
    let [partial, first] = add_with_carry(builder, op, call.arguments[0], call.arguments[1]);
    let [result, second] = add_with_carry(builder, op, partial, call.arguments[2]);
    let carry = builder.binary(Op::Or, first, second);
    builder.store(call.arguments[3], carry);
    Some(result)
}

/// Takes the reductions for a signed, an unsigned and a floating `T`.
pub(crate) fn reduce(call: &mut Call, reductions: [Reduction; 3]) -> Option<Value> {
    let op = call.overload.number().choose(reductions).combination();
    let components = call.builder.parts(call.arguments[0]);
    components.into_iter().reduce(|so_far, next| call.builder.binary(op, so_far, next))
}

/// The indices count through both vectors, and one that is negative picks any value.
pub(crate) fn shuffle(call: &mut Call) -> Option<Value> {
    let (sources, indices) = call.arguments.split_at(2);
    let builder = &mut *call.builder;
    let all: Values = sources.iter().flat_map(|&source| builder.parts(source)).collect();
    let pick = |&index: &Value| Some(all[builder.function.scalar(index)?.signed().max(0) as usize]);
    let picked: Values = indices.iter().map(pick).collect::<Option<_>>()?;
    Some(builder.vector(&picked))
}

/// The dot product of four bytes of `T` and of `U`, which a third argument joins with saturation.
pub(crate) fn integer_dot(call: &mut Call) -> Option<Value> {
    let signs = [Axis::T, Axis::U].map(|axis| call.overload.variant.number(axis).is_signed());
    let builder = &mut *call.builder;
    let [a, b] = [0, 1].map(|index| builder.bitcast(call.arguments[index], Type::I32));
    let zero = builder.i32(0);
    let product = match signs {
        [false, false] => builder.emit(Op::UnsignedDot4Add, Type::I32, &[a, b, zero]),
        [true, true] => builder.emit(Op::SignedDot4Add, Type::I32, &[a, b, zero]),
        // An unsigned byte is 128 more than the signed one whose top bit differs.
        _ => {
            let [signed, unsigned] = if signs[0] { [a, b] } else { [b, a] };
            let top_bits = builder.i32(0x8080_8080);
            let lowered = builder.binary(Op::Xor, unsigned, top_bits);
            let [product, bias] = [lowered, top_bits]
                .map(|factor| builder.emit(Op::SignedDot4Add, Type::I32, &[signed, factor, zero]));
            builder.binary(Op::Subtract, product, bias)
        }
    };
    Some(match call.arguments.get(2) {
        Some(&addend) => standard(builder, "add_sat", signs.contains(&true), &[product, addend]),
        None => product,
    })
}
