//! Conversions between numbers, and between the spaces of pointers.

use lanec_ir::{AddressSpace, Op, Type, Value};

use super::conditions::Condition;
use super::{Number, Selector};
use crate::isa::Opcode::*;
use crate::isa::Register;
use crate::mir::Operand;

/// What a wide number's high word counts.
pub(super) const WORD: f64 = (1u64 << 32) as f64;

fn greatest(width: u32, is_signed: bool) -> u64 {
    u64::MAX >> (64 - width + u32::from(is_signed))
}

impl Selector<'_> {
    pub(super) fn conversion(&mut self, value: Value) -> Option<Number> {
        let operand = self.source.operands(value)[0];
        let op = self.source[value].op;
        let [from, to] = [operand, value].map(|it| self.source[it].ty);
        Some(match op {
            Op::PointerToInt if to == Type::I64 => self.number(operand),
            Op::Truncate | Op::PointerToInt => self.number(operand).low_half(),
            Op::ZeroExtend | Op::SignExtend | Op::IntToPointer => {
                let is_signed = op == Op::SignExtend && !self.is_non_negative(operand);
                let number = self.extended(operand, is_signed);
                match self.word_count(to) {
                    2 if is_signed => Number::pair(number, self.sign_of(number)),
                    2 if !number.is_wide() => number.widened(),
                    _ => number,
                }
            }
            Op::FloatConvert => {
                let float = self.float_source(operand);
                self.convert_float(float, from, to)
            }
            Op::FloatToSigned | Op::FloatToUnsigned => {
                let float = self.float_source(operand);
                let integer = self.float_to_integer(float, from, to, op == Op::FloatToSigned);
                // What is computed from a uniform integer can then stay on the scalar unit.
                if self.divergence.is_divergent(value) { integer } else { self.in_scalar(integer) }
            }
            Op::SignedToFloat | Op::UnsignedToFloat => {
                let is_signed = op == Op::SignedToFloat;
                let integer = self.extended(operand, is_signed);
                self.integer_to_float(integer, is_signed, to)
            }
            Op::SpaceCast => {
                let pointer = self.number(operand);
                self.cast_pointer(pointer, self.types.space(from)?, self.types.space(to)?)
            }
            _ => return None,
        })
    }

    pub(super) fn convert_float(&mut self, float: Number, from: Type, to: Type) -> Number {
        match (from, to) {
            _ if from == to => float,
            (Type::F16, _) => {
                let single = self.emit(v_cvt_f32_f16, &[float]);
                self.convert_float(single, Type::F32, to)
            }
            (Type::F32, Type::F16) => self.emit(v_cvt_f16_f32, &[float]),
            (Type::F32, _) => self.emit(v_cvt_f64_f32, &[float]),
            (_, Type::F32) => self.emit(v_cvt_f32_f64, &[float]),
            _ => {
                let single = self.rounded_to_odd(float);
                self.emit(v_cvt_f16_f32, &[single])
            }
        }
    }

    /// Narrows a double to a single whose last bit is set if any was lost. A second rounding then
    /// gives what one alone would.
    fn rounded_to_odd(&mut self, double: Number) -> Number {
        let nearest = self.emit(v_cvt_f32_f64, &[double]);
        let back = self.emit(v_cvt_f64_f32, &[nearest]);
        let has_grown = self.emit(v_cmp_lt_f64, &[double.abs(), back.abs()]);
        let is_inexact = self.emit(v_cmp_neq_f64, &[double, back]);
        let [excess, sticky] = [has_grown, is_inexact].map(|mask| self.mask_as_number(mask));
        let towards_zero = self.integer(Op::Subtract, nearest, excess);
        self.integer(Op::Or, towards_zero, sticky)
    }

    /// To a word, it saturates and takes a NaN for 0.
    fn float_to_integer(&mut self, float: Number, from: Type, to: Type, is_signed: bool) -> Number {
        let [from_single, from_double] = match is_signed {
            true => [v_cvt_i32_f32, v_cvt_i32_f64],
            false => [v_cvt_u32_f32, v_cvt_u32_f64],
        };
        if to != Type::I64 && from != Type::F64 {
            let single = self.convert_float(float, from, Type::F32);
            return self.emit(from_single, &[single]);
        } else if to != Type::I64 {
            return self.emit(from_double, &[float]);
        }
        let double = self.convert_float(float, from, Type::F64);
        let whole = self.emit(v_trunc_f64, &[double]);
        let high = self.emit(v_mul_f64, &[whole, Number::float(Type::F64, 1.0 / WORD)]);
        let high = self.emit(v_floor_f64, &[high]);
        let low = self.emit(v_fma_f64, &[high, Number::float(Type::F64, -WORD), whole]);
        Number::pair(self.emit(v_cvt_u32_f64, &[low]), self.emit(from_double, &[high]))
    }

    /// A float out of range gives the nearest integer, and a NaN gives 0.
    pub(super) fn saturated(
        &mut self,
        float: Number,
        from: Type,
        to: Type,
        is_signed: bool,
    ) -> Number {
        let mut integer = self.float_to_integer(float, from, to, is_signed);
        if to != Type::I64 {
            return self.clamped(integer, to.bits(), is_signed);
        }
        let greatest = greatest(64, is_signed);
        let least = !greatest;
        let double = self.convert_float(float, from, Type::F64);
        let [top, bottom] =
            [greatest as f64, least as i64 as f64].map(|it| Number::float(Type::F64, it));
        for (sources, bound) in [([top, double], greatest), ([double, bottom], least)] {
            let is_outside = self.emit(v_cmp_le_f64, &sources);
            integer = self.choose(Condition::Divergent(is_outside), Number::wide(bound), integer);
        }
        integer
    }

    /// The nearest to a word among the integers of a width.
    pub(super) fn clamped(&mut self, word: Number, width: u32, is_signed: bool) -> Number {
        let greatest = greatest(width, is_signed);
        match (width, is_signed) {
            (32.., _) => word,
            (_, false) => self.integer_with(Op::UnsignedMin, word, greatest),
            (_, true) => {
                let raised = self.integer_with(Op::SignedMax, word, !greatest);
                self.integer_with(Op::SignedMin, raised, greatest)
            }
        }
    }

    fn integer_to_float(&mut self, integer: Number, is_signed: bool, to: Type) -> Number {
        let [low, high] = integer.halves();
        let [to_single, to_double] = match is_signed {
            true => [v_cvt_f32_i32, v_cvt_f64_i32],
            false => [v_cvt_f32_u32, v_cvt_f64_u32],
        };
        match (to, integer.is_wide()) {
            // An integer that a single must round is too large for a half.
            (Type::F16, _) => {
                let single = self.integer_to_float(integer, is_signed, Type::F32);
                self.emit(v_cvt_f16_f32, &[single])
            }
            (_, true) if high == Number::ZERO => self.integer_to_float(low, false, to),
            (Type::F32, false) => self.emit(to_single, &[integer]),
            (_, false) => self.emit(to_double, &[integer]),
            (Type::F64, true) => {
                let high = self.emit(to_double, &[high]);
                let low = self.emit(v_cvt_f64_u32, &[low]);
                self.emit(v_fma_f64, &[high, Number::float(Type::F64, WORD), low])
            }
            _ if is_signed => {
                let magnitude = self.magnitude(integer);
                let single = self.integer_to_float(magnitude, false, to);
                self.with_sign_of(to, single, high)
            }
            _ => {
                // The highest word of bits is rounded, with one that stands for all below them.
                let shift = self.zeros_at_end(high, true);
                let [low, high] = self.integer(Op::ShiftLeft, integer, shift).halves();
                let sticky = self.integer_with(Op::UnsignedMin, low, 1);
                let leading = self.integer(Op::Or, high, sticky);
                let single = self.emit(v_cvt_f32_u32, &[leading]);
                let exponent = self.integer(Op::Subtract, Number::word(32), shift);
                self.emit(v_ldexp_f32, &[single, exponent])
            }
        }
    }

    /// The high word of the flat addresses that lead to LDS or to scratch.
    pub(super) fn aperture(&mut self, space: AddressSpace) -> Option<Number> {
        let base = Operand::from(match space {
            AddressSpace::Workgroup => Register::SHARED_BASE,
            AddressSpace::Function => Register::PRIVATE_BASE,
            _ => return None,
        });
        Some(self.emit(s_mov_b64, &[Number { low: base, high: Some(base) }]).top())
    }

    fn cast_pointer(&mut self, pointer: Number, from: AddressSpace, to: AddressSpace) -> Number {
        let [offset, high] = pointer.halves();
        let high = match (self.aperture(from), to) {
            (Some(aperture), _) => self.integer(Op::Multiply, aperture, high),
            (_, AddressSpace::Workgroup | AddressSpace::Function) => {
                self.integer_with(Op::UnsignedMin, high, 1)
            }
            _ => high,
        };
        Number::pair(offset, high)
    }
}
