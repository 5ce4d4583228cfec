//! Integers of 65 to 128 bits, as a low and a high limb, and the packing of components into such a
//! pair.
//!
//! LLVM makes them when it sums a loop in closed form, widens a product, or takes a small struct as
//! one number.

use lanec_cl_builtins::Overload;
use lanec_ir::{self as ir, Op, Value, Values};

use super::Code;
use super::types::container;
use crate::tree::Type;

pub(super) type Limbs = [Value; 2];

const LIMB: ir::Type = ir::Type::I64;

impl Code<'_, '_, '_> {
    /// A scalar integer of any width, extended to 128 bits.
    pub(super) fn limbs(&mut self, value: Value, bits: u32, is_signed: bool) -> Option<Limbs> {
        if bits > 64 {
            let [low, high] = self.builder.parts(value)[..].try_into().ok()?;
            let high =
                if bits == 128 || !is_signed { high } else { self.extend_top(high, bits - 64) };
            return Some([low, high]);
        }
        let whole = self
            .widened(value, bits, is_signed)
            .filter(|&whole| self.builder.type_of(whole).is_int())?;
        let low = self.builder.resize(whole, LIMB, is_signed);
        Some([
            low,
            if is_signed {
                self.builder.binary_with(Op::SignedShiftRight, low, 63)
            } else {
                self.builder.zero(LIMB)
            },
        ])
    }

    fn extend_top(&mut self, limb: Value, bits: u32) -> Value {
        let raised = self.builder.binary_with(Op::ShiftLeft, limb, (64 - bits).into());
        self.builder.binary_with(Op::SignedShiftRight, raised, (64 - bits).into())
    }

    pub(super) fn join_limbs(&mut self, [low, high]: Limbs, bits: u32) -> Value {
        if bits <= 64 {
            return self.narrowed(low, bits);
        }
        let high = self.builder.binary_with(Op::And, high, u64::MAX >> (128 - bits));
        self.builder.vector(&[low, high])
    }

    fn shift(&mut self, op: Op, [low, high]: Limbs, count: Value) -> Limbs {
        let builder = &mut *self.builder;
        let within = builder.binary_with(Op::And, count, 63);
        let zero = builder.zero(LIMB);
        let whole_limb = builder.binary_with(Op::And, count, 64);
        let stays = builder.compare(Op::Equal, whole_limb, zero);
        let rest = builder.binary_with(Op::Xor, within, 63);
        let (source, target, onwards, back) = match op {
            Op::ShiftLeft => (low, high, Op::ShiftLeft, Op::UnsignedShiftRight),
            _ => (high, low, Op::UnsignedShiftRight, Op::ShiftLeft),
        };
        // In two steps, since one by 64 would be unspecified.
        let crossing = builder.binary_with(back, source, 1);
        let crossing = builder.binary(back, crossing, rest);
        let kept = builder.binary(onwards, target, within);
        let moved = builder.binary(op, source, within);
        let joined = builder.binary(Op::Or, kept, crossing);
        let filling =
            if op == Op::SignedShiftRight { builder.binary_with(op, source, 63) } else { zero };
        let source = builder.select(stays, moved, filling);
        let target = builder.select(stays, joined, moved);
        if op == Op::ShiftLeft { [source, target] } else { [target, source] }
    }

    pub(super) fn shift_by(&mut self, op: Op, limbs: Limbs, count: u32) -> Limbs {
        let count = self.builder.int(LIMB, count.into());
        self.shift(op, limbs, count)
    }

    /// Adds bits to limbs in which their place is clear.
    pub(super) fn deposit(&mut self, limbs: Limbs, bits: Limbs, position: u32) -> Limbs {
        let moved = self.shift_by(Op::ShiftLeft, bits, position);
        [0, 1].map(|index| self.builder.binary(Op::Or, limbs[index], moved[index]))
    }

    /// There is no division.
    pub(super) fn wide_binary(&mut self, op: Op, bits: u32, a: Value, b: Value) -> Option<Value> {
        let a = self.limbs(a, bits, op == Op::SignedShiftRight)?;
        let b = self.limbs(b, bits, false)?;
        let builder = &mut *self.builder;
        let limbs = match op {
            Op::Add | Op::Subtract => {
                let [low, high] = [0, 1].map(|index| builder.binary(op, a[index], b[index]));
                let wraps =
                    builder.compare(Op::UnsignedLess, if op == Op::Add { low } else { a[0] }, b[0]);
                let carried = builder.binary_with(op, high, 1);
                [low, builder.select(wraps, carried, high)]
            }
            Op::Multiply => {
                let carry =
                    Overload::build_matching(builder, "mul_hi", false, LIMB, &[a[0], b[0]])?;
                let [low, first, second] = [(0, 0), (0, 1), (1, 0)]
                    .map(|(left, right)| builder.binary(op, a[left], b[right]));
                [
                    low,
                    [first, second]
                        .into_iter()
                        .fold(carry, |sum, part| builder.binary(Op::Add, sum, part)),
                ]
            }
            Op::ShiftLeft | Op::SignedShiftRight | Op::UnsignedShiftRight => {
                self.shift(op, a, b[0])
            }
            _ => return None,
        };
        Some(self.join_limbs(limbs, bits))
    }

    pub(super) fn wide_compare(
        &mut self,
        op: Op,
        bits: u32,
        is_signed: bool,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        let (a, b) = (self.limbs(a, bits, is_signed)?, self.limbs(b, bits, is_signed)?);
        let on_low = match op {
            Op::SignedLess => Op::UnsignedLess,
            Op::SignedLessEqual => Op::UnsignedLessEqual,
            _ => op,
        };
        let [tie, low, high] = [(Op::Equal, 1), (on_low, 0), (op, 1)]
            .map(|(op, index)| self.builder.compare(op, a[index], b[index]));
        Some(self.builder.select(tie, low, high))
    }

    /// The bits of a scalar or vector, with component 0 lowest.
    pub(super) fn pack(&mut self, value: Value, ty: Type) -> Option<Limbs> {
        let (bits, components) =
            self.component_bits(ty).filter(|(bits, components)| bits * components <= 128)?;
        let parts =
            if components == 1 { Values::from_slice(&[value]) } else { self.builder.parts(value) };
        parts.into_iter().zip(0..).try_fold(
            [self.builder.zero(LIMB); 2],
            |limbs, (component, index)| {
                let component = if self.builder.type_of(component).is_float() {
                    self.builder.bitcast(component, container(bits))
                } else {
                    component
                };
                let component = self.limbs(component, bits, false)?;
                Some(self.deposit(limbs, component, index * bits))
            },
        )
    }

    pub(super) fn unpack(&mut self, limbs: Limbs, to: Type, ty: ir::Type) -> Option<Value> {
        let (bits, components) =
            self.component_bits(to).filter(|(bits, components)| bits * components <= 128)?;
        let component_type = self.builder.module.types.component_type(ty);
        let parts = (0..components).map(|index| {
            let moved = self.shift_by(Op::UnsignedShiftRight, limbs, index * bits);
            let component = self.join_limbs(moved, bits);
            if component_type.is_float() {
                self.builder.bitcast(component, component_type)
            } else {
                component
            }
        });
        let parts: Values = parts.collect();
        Some(self.builder.vector(&parts))
    }
}
