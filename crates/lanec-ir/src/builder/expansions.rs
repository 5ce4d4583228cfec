//! Operations in terms of simpler ones, for the targets that lack them.

use super::Builder;
use crate::{Op, Type, Value};

impl Builder<'_> {
    /// Gives `None` for an operation that has no expansion. One that does takes no immediates.
    pub fn expand(&mut self, op: Op, operands: &[Value]) -> Option<Value> {
        Some(match (op, operands) {
            (Op::Saturate, &[value]) => {
                let [zero, one] = [0.0, 1.0].map(|bound| self.float(self.type_of(value), bound));
                let raised = self.binary(Op::FloatMax, value, zero);
                self.binary(Op::FloatMin, raised, one)
            }
            (Op::Fraction, &[value]) => {
                let whole = self.unary(Op::Floor, value);
                self.binary(Op::FloatSubtract, value, whole)
            }
            (Op::Power, &[base, exponent]) => {
                let logarithm = self.unary(Op::Log2, base);
                let scaled = self.binary(Op::FloatMultiply, logarithm, exponent);
                self.unary(Op::Exp2, scaled)
            }
            (Op::Dot, &[left, right]) => {
                let (left, right) = (self.parts(left), self.parts(right));
                let first = self.binary(Op::FloatMultiply, left[0], right[0]);
                let (ty, pairs) = (self.type_of(first), left.into_iter().zip(right).skip(1));
                pairs.fold(first, |sum, (left, right)| {
                    self.emit(Op::MultiplyAdd, ty, &[left, right, sum])
                })
            }
            (Op::PackHalf, &[value]) => {
                let half = self.convert(Op::FloatConvert, value, Type::F16);
                let bits = self.convert(Op::Bitcast, half, Type::I16);
                self.resize(bits, Type::I32, false)
            }
            (Op::UnpackHalf, &[value]) => {
                let bits = self.resize(value, Type::I16, false);
                let half = self.convert(Op::Bitcast, bits, Type::F16);
                self.convert(Op::FloatConvert, half, Type::F32)
            }
            (Op::SignedHighestBit, &[value]) => {
                let top = self.module.types.lane_type(self.type_of(value)).bits() - 1;
                let sign = self.binary_with(Op::SignedShiftRight, value, top.into());
                let differing = self.binary(Op::Xor, value, sign);
                self.convert(Op::UnsignedHighestBit, differing, Type::I32)
            }
            (Op::SignedDot4Add | Op::UnsignedDot4Add, &[left, right, addend]) => {
                let bytes = self.module.types.vector(Type::I8, 4);
                let [left, right] = [left, right].map(|word| {
                    let bytes = self.bitcast(word, bytes);
                    self.resize(bytes, Type::I32, op == Op::SignedDot4Add)
                });
                let products = self.binary(Op::Multiply, left, right);
                self.parts(products)
                    .into_iter()
                    .fold(addend, |sum, product| self.binary(Op::Add, sum, product))
            }
            _ => return None,
        })
    }
}
