//! Rewrites the operations that LLVM and the machine lack, in terms of those that they have.
//!
//! ```text
//! %s = saturate %x             =>    %s = fmin (fmax %x, 0.0), 1.0
//! %n = wave_count %c           =>    %n = count_bits (wave_ballot %c)
//! ```

mod integers;
mod sub_groups;
mod waves;

use lanec_cl_builtins::{Overload, raise};
use lanec_ir::{Builder, Copier, Module, Op, Operation, Type, Value, Values, rewrite_function};

use self::waves::Wave;
use crate::{Generation, Target, WaveSize};

pub(crate) fn lower(module: &mut Module, target: &Target) {
    let permutes_whole_wave =
        target.wave_size() == WaveSize::Wave32 || target.processor().generation < Generation::Rdna1;
    let lanes = target.wave_size() as u32;
    for id in module.functions.keys() {
        rewrite_function(module, id, &mut |copier: &mut Copier, builder: &mut Builder, instruction: Value| {
            let (operation, operands) = (copier.source[instruction], copier.operands(builder, instruction));
            builder.float_freedoms = operation.flags & lanec_ir::Flags::FLOAT_FREEDOMS;
            if let Some(overload) = Overload::of(&operation) {
                let (name, is_signed) = (overload.name(), overload.number().is_signed());
                return match name.strip_prefix("get_").unwrap_or(&name).strip_prefix("sub_group_") {
                    Some(name) => {
                        Wave { builder, lanes, permutes_whole_wave }.sub_group(name, is_signed, operation.ty, &operands)
                    }
                    None => integers::lower(builder, overload, &name, operation.ty, &operands),
                };
            }
            match operation.op {
                Op::ImageSize | Op::ImageLevelCount | Op::ImageSampleCount => raise(builder, &operation, &operands),
                op if (Op::WaveIsFirst..=Op::QuadSwap).contains(&op) => {
                    Wave { builder, lanes, permutes_whole_wave }.lower(&operation, &operands)
                }
                _ => arithmetic(builder, &operation, &operands),
            }
        });
    }
}

pub(crate) fn is_library_math(op: Op) -> bool {
    (Op::Tan..=Op::Tanh).contains(&op)
}

/// Makes a value from the same lane of each operand in turn.
fn each_lane(
    builder: &mut Builder,
    operands: &[Value],
    mut make: impl FnMut(&mut Builder, &[Value]) -> Value,
) -> Value {
    let lanes = (0..builder.module.types.lanes(builder.type_of(operands[0]))).map(|lane| {
        let scalars: Values = operands.iter().map(|&operand| builder.extract(operand, lane)).collect();
        make(builder, &scalars)
    });
    let lanes: Values = lanes.collect();
    builder.vector(&lanes)
}

fn arithmetic(builder: &mut Builder, operation: &Operation, operands: &[Value]) -> Option<Value> {
    let (op, ty) = (operation.op, operation.ty);
    Some(match (op, operands) {
        (Op::Saturate, &[value]) => {
            let (zero, one) = (builder.float(ty, 0.0), builder.float(ty, 1.0));
            let raised = builder.binary(Op::FloatMax, value, zero);
            builder.binary(Op::FloatMin, raised, one)
        }
        (Op::Fraction, &[value]) => {
            let whole = builder.unary(Op::Floor, value);
            builder.binary(Op::FloatSubtract, value, whole)
        }
        (Op::Power, &[base, exponent]) => {
            let logarithm = builder.unary(Op::Log2, base);
            let scaled = builder.binary(Op::FloatMultiply, logarithm, exponent);
            builder.unary(Op::Exp2, scaled)
        }
        (Op::Dot, &[left, right]) => {
            let (left, right) = (builder.parts(left), builder.parts(right));
            let first = builder.binary(Op::FloatMultiply, left[0], right[0]);
            let pairs = left.into_iter().zip(right).skip(1);
            pairs.fold(first, |sum, (left, right)| builder.emit(Op::MultiplyAdd, ty, &[left, right, sum]))
        }
        (Op::PackHalf, &[value]) => {
            let half = builder.convert(Op::FloatConvert, value, Type::F16);
            let bits = builder.convert(Op::Bitcast, half, Type::I16);
            builder.resize(bits, Type::I32, false)
        }
        (Op::UnpackHalf, &[value]) => {
            let bits = builder.resize(value, Type::I16, false);
            let half = builder.convert(Op::Bitcast, bits, Type::F16);
            builder.convert(Op::FloatConvert, half, Type::F32)
        }
        (Op::SignedHighestBit, &[value]) => {
            let top = builder.module.types.lane_type(builder.type_of(value)).bits() - 1;
            let sign = builder.binary_with(Op::SignedShiftRight, value, top.into());
            let differing = builder.binary(Op::Xor, value, sign);
            builder.convert(Op::UnsignedHighestBit, differing, Type::I32)
        }
        (Op::SignedDot4Add | Op::UnsignedDot4Add, &[left, right, addend]) => {
            let bytes = builder.module.types.vector(Type::I8, 4);
            let [left, right] = [left, right].map(|word| {
                let bytes = builder.bitcast(word, bytes);
                builder.resize(bytes, Type::I32, op == Op::SignedDot4Add)
            });
            let products = builder.binary(Op::Multiply, left, right);
            builder.parts(products).into_iter().fold(addend, |sum, product| builder.binary(Op::Add, sum, product))
        }
        _ if op == Op::InverseSquareRoot || is_library_math(op) => {
            each_lane(builder, operands, |builder, scalars| builder.emit(op, builder.type_of(scalars[0]), scalars))
        }
        _ => return None,
    })
}
