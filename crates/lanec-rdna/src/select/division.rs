//! Integer division, which the machine lacks.
//!
//! Constants follow Granlund and Montgomery, "Division by Invariant Integers using Multiplication"
//! (PLDI 1994). Other divisors follow Rodeheffer, "Software Integer Division" (MSR-TR-2008-141).

use lanec_ir::{Op, Value};

use super::conversions::WORD;
use super::{Number, Selector};
use crate::isa::Opcode::*;

impl Selector<'_> {
    pub(super) fn division(&mut self, op: Op, left: Value, right: Value) -> Number {
        let is_signed = matches!(op, Op::SignedDivide | Op::SignedRemainder)
            && !(self.is_non_negative(left) && self.is_non_negative(right));
        let [dividend, divisor] = [left, right].map(|operand| self.extended(operand, is_signed));
        let both = if is_signed {
            self.divide_signed(dividend, divisor)
        } else if dividend.is_wide() && self.used_bits(left).max(self.used_bits(right)) <= 32 {
            self.divide(dividend.low_half(), divisor.low_half()).map(Number::widened)
        } else {
            self.divide(dividend, divisor)
        };
        both[usize::from(matches!(op, Op::SignedRemainder | Op::UnsignedRemainder))]
    }

    /// Gives the quotient and the remainder, as do the functions below.
    fn divide_signed(&mut self, dividend: Number, divisor: Number) -> [Number; 2] {
        let [dividend_sign, divisor_sign] = [dividend, divisor].map(|it| self.sign_of(it));
        let size = self.magnitude(divisor);
        let towards_zero = match size.bits() {
            Some(power) if power.is_power_of_two() => {
                let bias = self.integer_with(Op::And, dividend_sign, power - 1);
                let biased = self.integer(Op::Add, dividend, bias);
                self.integer_with(Op::SignedShiftRight, biased, power.ilog2().into())
            }
            Some(size @ 1..) if !dividend.is_wide() => {
                let factor = Number::word(((1 << (32 + size.ilog2())) / size + 1) as u32);
                // The factor has 32 bits without a sign, so the instruction takes it for 2^32 less.
                let product = self.emit_either([s_mul_hi_i32, v_mul_hi_i32], &[dividend, factor]);
                let product = self.integer(Op::Add, product, dividend);
                let floor = self.integer_with(Op::SignedShiftRight, product, size.ilog2().into());
                self.integer(Op::Subtract, floor, dividend_sign)
            }
            _ => {
                let dividend = self.magnitude(dividend);
                let [quotient, remainder] = self.divide(dividend, size);
                let sign = self.integer(Op::Xor, dividend_sign, divisor_sign);
                return [self.with_sign(quotient, sign), self.with_sign(remainder, dividend_sign)];
            }
        };
        let quotient = self.with_sign(towards_zero, divisor_sign);
        [quotient, self.remainder(dividend, size, towards_zero)]
    }

    fn divide(&mut self, dividend: Number, divisor: Number) -> [Number; 2] {
        match divisor.bits() {
            Some(power) if power.is_power_of_two() => [
                self.integer_with(Op::UnsignedShiftRight, dividend, power.ilog2().into()),
                self.integer_with(Op::And, dividend, power - 1),
            ],
            Some(constant @ 1..) => {
                let quotient = self.divide_by_constant(dividend, constant);
                [quotient, self.remainder(dividend, divisor, quotient)]
            }
            _ => self.divide_by_variable(dividend, divisor),
        }
    }

    fn remainder(&mut self, dividend: Number, divisor: Number, quotient: Number) -> Number {
        let multiple = self.integer(Op::Multiply, quotient, divisor);
        self.integer(Op::Subtract, dividend, multiple)
    }

    /// The divisor is no power of two.
    fn divide_by_constant(&mut self, dividend: Number, divisor: u64) -> Number {
        let shift = divisor.ilog2();
        let divisor = u128::from(divisor);
        let scale = 1u128 << (dividend.width() + shift);
        let factor = scale / divisor + 1;
        let scaled = if factor * divisor - scale <= 1 << shift {
            self.high_product(dividend, dividend.like(factor as u64))
        } else {
            // The factor needs one more bit than a number has. An average adds that bit's share.
            let factor = (((2 << shift) - divisor) << dividend.width()) / divisor + 1;
            let product = self.high_product(dividend, dividend.like(factor as u64));
            let rest = self.integer(Op::Subtract, dividend, product);
            let half = self.integer_with(Op::UnsignedShiftRight, rest, 1);
            self.integer(Op::Add, half, product)
        };
        self.integer_with(Op::UnsignedShiftRight, scaled, shift.into())
    }

    fn divide_by_variable(&mut self, dividend: Number, divisor: Number) -> [Number; 2] {
        let mut inverse = self.estimated_inverse(divisor);
        if self.is_scalar(&[divisor]) {
            inverse = self.in_scalar(inverse);
        }
        // Each of Newton's steps doubles the correct bits, and stays below the true value.
        let negated = self.integer(Op::Subtract, divisor.like(0), divisor);
        for _ in 0..divisor.width() / 32 {
            let error = self.integer(Op::Multiply, negated, inverse);
            let correction = self.high_product(inverse, error);
            inverse = self.integer(Op::Add, inverse, correction);
        }
        let mut quotient = self.high_product(dividend, inverse);
        let mut remainder = self.remainder(dividend, divisor, quotient);
        // The quotient is now at most two short.
        for _ in 0..2 {
            let next = self.integer_with(Op::Add, quotient, 1);
            let less = self.integer(Op::Subtract, remainder, divisor);
            let is_short = self.compare(Op::UnsignedLessEqual, divisor, remainder);
            quotient = self.choose(is_short, next, quotient);
            remainder = self.choose(is_short, less, remainder);
        }
        [quotient, remainder]
    }

    /// A little less than 2^32 or 2^64 over the divisor, from a float's reciprocal.
    fn estimated_inverse(&mut self, divisor: Number) -> Number {
        let [low, high] = divisor.halves();
        let mut float = self.emit(v_cvt_f32_u32, &[low]);
        if !divisor.is_wide() {
            let reciprocal = self.emit(v_rcp_iflag_f32, &[float]);
            let scaled = self.emit(v_mul_f32, &[Number::single(WORD - 512.0), reciprocal]);
            return self.emit(v_cvt_u32_f32, &[scaled]);
        }
        let high = self.emit(v_cvt_f32_u32, &[high]);
        float = self.emit(v_fma_f32, &[high, Number::single(WORD), float]);
        let reciprocal = self.emit(v_rcp_f32, &[float]);
        let scaled = self.emit(v_mul_f32, &[Number::single(WORD * (WORD - 1024.0)), reciprocal]);
        let high = self.emit(v_mul_f32, &[Number::single(1.0 / WORD), scaled]);
        let high = self.emit(v_trunc_f32, &[high]);
        let low = self.emit(v_fma_f32, &[high, Number::single(-WORD), scaled]);
        let [low, high] = [low, high].map(|half| self.emit(v_cvt_u32_f32, &[half]));
        Number::pair(low, high)
    }
}
