//! Functions that split, join and pack numbers.

use lanec_ir::{Builder, Op, Type, Value, Values};

use super::geometry::dot;
use super::math::{reduce, scale};
use super::{Call, nothing};
use crate::lower::{Lowerer, Place};
use crate::types::Kind;

pub(super) fn split_double(lowerer: &mut Lowerer, call: &Call) -> Place {
    let pair = lowerer.ir.module.types.vector(Type::I32, 2);
    for half in 0..2 {
        call.write_rows(lowerer, 1 + half as usize, |builder, row| {
            let words = builder.parts(row).into_iter().map(|component| {
                let words = builder.bitcast(component, pair);
                builder.extract(words, half)
            });
            let words: Values = words.collect();
            builder.vector(&words)
        });
    }
    nothing(lowerer)
}

pub(super) fn join_double(builder: &mut Builder, _: Kind, x: &[Value]) -> Value {
    let components = builder.parts(x[0]).into_iter().zip(builder.parts(x[1])).map(|(low, high)| {
        let words = builder.vector(&[low, high]);
        builder.bitcast(words, Type::F64)
    });
    let components: Values = components.collect();
    builder.vector(&components)
}

/// `AddUint64`: each pair of components is one number, low word first.
pub(super) fn add_pairs(lowerer: &mut Lowerer, call: &Call) -> Place {
    let [left, right] = call.values(lowerer);
    if !call.numeric(0).shape.count().is_multiple_of(2) {
        lowerer.error(lowerer.ir.span, "`AddUint64` takes a `uint2` or a `uint4`");
        return Place::Value(left);
    }
    let builder = &mut lowerer.ir;
    let sum = builder.binary(Op::Add, left, right);
    let overflows = builder.compare(Op::UnsignedLess, sum, left);
    let (mut words, [one, zero]) = (builder.parts(sum), [1, 0].map(|bits| builder.i32(bits)));
    for low in (0..words.len()).step_by(2) {
        let carries = builder.extract(overflows, low as u32);
        let carry = builder.select(carries, one, zero);
        words[low + 1] = builder.binary(Op::Add, words[low + 1], carry);
    }
    Place::Value(builder.vector(&words))
}

pub(super) fn color_to_bytes(builder: &mut Builder, _: Kind, x: &[Value]) -> Value {
    let swapped = builder.swizzle(x[0], &[2, 1, 0, 3]);
    let scaled = scale(builder, swapped, 255.001_953);
    builder.convert(Op::FloatToSigned, scaled, Type::I32)
}

fn byte_shifts(builder: &mut Builder, shifts: [u32; 4]) -> Value {
    let shifts = shifts.map(|shift| builder.i32(shift));
    builder.vector(&shifts)
}

/// The four bytes of a word, lowest first, each extended to 32 bits.
fn bytes_of(builder: &mut Builder, word: Value, signed: bool) -> Value {
    let copies = builder.splat(word, 4);
    let shifts = byte_shifts(builder, [24, 16, 8, 0]);
    let raised = builder.binary(Op::ShiftLeft, copies, shifts);
    builder.binary_with(
        if signed { Op::SignedShiftRight } else { Op::UnsignedShiftRight },
        raised,
        24,
    )
}

/// `msad4`: at four alignments of the source, the sum of its differences from the reference's bytes
/// that are not zero.
pub(super) fn masked_differences(builder: &mut Builder, _: Kind, x: &[Value]) -> Value {
    let reference = bytes_of(builder, x[0], false);
    let zero = builder.zero(builder.type_of(reference));
    let is_masked = builder.compare(Op::Equal, reference, zero);
    let words = builder
        .parts(x[1])
        .into_iter()
        .map(|word| bytes_of(builder, word, false))
        .collect::<Values>();
    let source: Vec<Value> = words.into_iter().flat_map(|bytes| builder.parts(bytes)).collect();
    let sums = [0, 1, 2, 3].map(|start| {
        let window = builder.vector(&source[start..start + 4]);
        let difference = builder.binary(Op::Subtract, reference, window);
        let size = builder.unary(Op::Abs, difference);
        let counted = builder.select(is_masked, zero, size);
        reduce(builder, Op::Add, &[counted])
    });
    let sums = builder.vector(&sums);
    builder.binary(Op::Add, x[2], sums)
}

pub(super) fn dot2_add(builder: &mut Builder, _: Kind, x: &[Value]) -> Value {
    let [left, right] =
        [x[0], x[1]].map(|halves| builder.convert(Op::FloatConvert, halves, Type::F32));
    let product = dot(builder, left, right);
    builder.binary(Op::FloatAdd, product, x[2])
}

pub(super) fn pack(builder: &mut Builder, components: Value, bounds: Option<(i64, i64)>) -> Value {
    let mut components = builder.resize(components, Type::I32, true);
    if let Some((least, greatest)) = bounds {
        components = builder.binary_with(Op::SignedMax, components, least as u64);
        components = builder.binary_with(Op::SignedMin, components, greatest as u64);
    }
    let bytes = builder.binary_with(Op::And, components, 0xff);
    let shifts = byte_shifts(builder, [0, 8, 16, 24]);
    let placed = builder.binary(Op::ShiftLeft, bytes, shifts);
    reduce(builder, Op::Or, &[placed])
}

pub(super) fn unpack(lowerer: &mut Lowerer, call: &Call) -> Place {
    let word = call.value(lowerer, 0);
    let kind = call.result.numeric().expect("the result is a vector").kind;
    let bytes = bytes_of(&mut lowerer.ir, word, kind.is_signed());
    Place::Value(lowerer.ir.resize(bytes, kind.ir(), kind.is_signed()))
}
