//! Integer arithmetic on words, and on pairs of them.

use lanec_ir::{Op, Scalar, Traits, Type, Value};

use super::{Number, Selector};
use crate::isa::Opcode::{self, *};
use crate::mir::{Bank, Instruction};

/// The scalar and the vector instruction for an operation on two words.
fn instructions(op: Op) -> [Opcode; 2] {
    match op {
        Op::Add => [s_add_i32, v_add_nc_u32],
        Op::Subtract => [s_sub_i32, v_sub_nc_u32],
        Op::Multiply => [s_mul_i32, v_mul_lo_u32],
        Op::And => [s_and_b32, v_and_b32],
        Op::Or => [s_or_b32, v_or_b32],
        Op::Xor => [s_xor_b32, v_xor_b32],
        Op::ShiftLeft => [s_lshl_b32, v_lshlrev_b32],
        Op::SignedShiftRight => [s_ashr_i32, v_ashrrev_i32],
        Op::UnsignedShiftRight => [s_lshr_b32, v_lshrrev_b32],
        Op::SignedMin => [s_min_i32, v_min_i32],
        Op::SignedMax => [s_max_i32, v_max_i32],
        Op::UnsignedMin => [s_min_u32, v_min_u32],
        Op::UnsignedMax => [s_max_u32, v_max_u32],
        _ => unreachable!("{op:?} is no operation on two words"),
    }
}

fn is_shift(op: Op) -> bool {
    matches!(op, Op::ShiftLeft | Op::SignedShiftRight | Op::UnsignedShiftRight)
}

/// The result, where constants make an instruction needless. Halves of wide numbers often do.
fn folded(op: Op, left: Number, right: Number) -> Option<Number> {
    let ty = if left.is_wide() { Type::I64 } else { Type::I32 };
    let ones = left.like(u64::MAX).bits();
    match (op, left.bits(), right.bits()) {
        (_, Some(a), Some(b)) => {
            Some(left.like(op.info().fold?(&[Scalar::new(ty, a), Scalar::new(ty, b)], ty)?.bits))
        }
        (Op::Add | Op::Subtract | Op::Or | Op::Xor, _, Some(0)) => Some(left),
        (Op::Multiply, _, Some(1)) => Some(left),
        (Op::And | Op::Multiply, _, Some(0)) => Some(right),
        (Op::And, _, bits) if bits == ones => Some(left),
        (Op::Or, _, bits) if bits == ones => Some(right),
        (_, Some(0), _) | (_, _, Some(0)) if is_shift(op) => Some(left),
        _ => None,
    }
}

impl Selector<'_> {
    pub(super) fn integer_operation(&mut self, value: Value) -> Option<Number> {
        let op = self.source[value].op;
        let operands = self.source.operands(value);
        if self.source[value].ty == Type::BOOL {
            return Some(self.mask_operation(value));
        }
        Some(match (op, operands) {
            (Op::Multiply, &[left, right]) => self.multiplication(left, right),
            (_, &[left, right]) if op.has(Traits::PARTIAL) => self.division(op, left, right),
            (Op::SignedShiftRight, _) if let Some((word, width)) = self.signed_field(value) => {
                let number = self.number(word);
                if self.used_bits(word) < width { number } else { self.extend(number, width, true) }
            }
            (_, &[left, right]) if is_shift(op) => {
                let shifted = match op {
                    Op::ShiftLeft => self.number(left),
                    _ => self.extended(left, op == Op::SignedShiftRight),
                };
                let count = self.shift_count(right);
                self.integer(op, shifted, count)
            }
            (Op::SignedMin | Op::SignedMax | Op::UnsignedMin | Op::UnsignedMax, &[left, right]) => {
                let is_signed = matches!(op, Op::SignedMin | Op::SignedMax);
                let [left, right] = [left, right].map(|it| self.extended(it, is_signed));
                self.integer(op, left, right)
            }
            (_, &[left, right]) => {
                let [left, right] = [left, right].map(|it| self.number(it));
                self.integer(op, left, right)
            }
            (Op::Abs, &[operand]) => {
                let number = self.extended(operand, true);
                self.magnitude(number)
            }
            (_, &[operand]) => {
                let number = self.number(operand);
                self.bit_operation(op, number)?
            }
            _ => return None,
        })
    }

    /// The legaliser has left all but `Not` only for words.
    fn bit_operation(&mut self, op: Op, number: Number) -> Option<Number> {
        Some(match op {
            Op::Not => self.integer_with(Op::Xor, number, u64::MAX),
            Op::ReverseBits => self.emit_either([s_brev_b32, v_bfrev_b32], &[number]),
            Op::CountBits if self.is_scalar(&[number]) => self.emit(s_bcnt1_i32_b32, &[number]),
            Op::CountBits => self.emit(v_bcnt_u32_b32, &[number, Number::ZERO]),
            Op::LowestBit => self.emit_either([s_ctz_i32_b32, v_ctz_i32_b32], &[number]),
            Op::UnsignedHighestBit => {
                let zeros = self.zeros_at_end(number, true);
                self.integer(Op::Subtract, Number::word(31), zeros)
            }
            _ => return None,
        })
    }

    /// How many zeros a number has above its highest set bit, or below its lowest, as a word.
    pub(super) fn zeros_at_end(&mut self, number: Number, is_top: bool) -> Number {
        let (opcodes, nearer, farther) = match is_top {
            true => ([s_clz_i32_u32, v_clz_i32_u32], number.top(), number.low_half()),
            false => ([s_ctz_i32_b32, v_ctz_i32_b32], number.low_half(), number.top()),
        };
        // Each instruction gives -1 for a word of zeros.
        let mut zeros = self.emit_either(opcodes, &[nearer]);
        if number.is_wide() {
            let farther = self.emit_either(opcodes, &[farther]);
            let farther = self.integer_with(Op::Or, farther, 32);
            zeros = self.integer(Op::UnsignedMin, zeros, farther);
        }
        self.integer_with(Op::UnsignedMin, zeros, number.width().into())
    }

    /// An integer that fills its words: a narrow one gets its sign or zeros in the higher bits.
    pub(super) fn extended(&mut self, value: Value, is_signed: bool) -> Number {
        let number = self.number(value);
        let width = self.source[value].ty.bits();
        let is_clean = matches!(self.source[value].op, Op::Load | Op::ZeroExtend);
        if is_clean && !is_signed { number } else { self.extend(number, width, is_signed) }
    }

    pub(super) fn extend(&mut self, number: Number, width: u32, is_signed: bool) -> Number {
        match (is_signed, number.bits()) {
            _ if width >= 32 => number,
            (false, _) => self.integer_with(Op::And, number, (1 << width) - 1),
            (true, Some(bits)) => {
                Number::word(((bits as i32) << (32 - width) >> (32 - width)) as u32)
            }
            _ if self.is_scalar(&[number]) && matches!(width, 8 | 16) => {
                self.emit(if width == 8 { s_sext_i32_i8 } else { s_sext_i32_i16 }, &[number])
            }
            _ if self.is_scalar(&[number]) => {
                self.emit(s_bfe_i32, &[number, Number::word(width << 16)])
            }
            _ => self.emit(v_bfe_i32, &[number, Number::ZERO, Number::word(width)]),
        }
    }

    /// The machine masks a count as the front ends do, so their mask can go.
    fn shift_count(&mut self, count: Value) -> Number {
        let width = u64::from(self.source[count].ty.bits());
        let unmasked = self.made_with_constant(count, Op::And);
        let unmasked = unmasked.filter(|&(_, mask)| width >= 32 && mask == width - 1);
        self.number(unmasked.map_or(count, |(operand, _)| operand)).low_half()
    }

    /// A product of words takes four times as long as one of 24 bits.
    fn multiplication(&mut self, left: Value, right: Value) -> Number {
        let factors = [left, right].map(|factor| self.number(factor));
        if factors[0].is_wide()
            && let [Some(left), Some(right)] =
                [left, right].map(|it| self.made_by(it, Op::SignExtend))
        {
            let [left, right] = [left, right].map(|factor| self.extended(factor[0], true));
            let low = self.integer(Op::Multiply, left, right);
            return Number::pair(
                low,
                self.emit_either([s_mul_hi_i32, v_mul_hi_i32], &[left, right]),
            );
        }
        let is_shift = factors[1].bits().is_some_and(u64::is_power_of_two);
        if !is_shift && !factors[0].is_wide() && !self.is_scalar(&factors) {
            // The low bits of a product depend only on the low bits of its factors.
            if self.used_bits(left) <= 24 && self.used_bits(right) <= 24 {
                return self.emit(v_mul_u32_u24, &factors);
            } else if let [Some(left), Some(right)] = [left, right].map(|it| self.of_24_bits(it)) {
                let factors = [left, right].map(|factor| self.number(factor));
                return self.emit(v_mul_i32_i24, &factors);
            }
        }
        self.integer(Op::Multiply, factors[0], factors[1])
    }

    /// The word and the width, if a value is the low bits of a word with their sign.
    fn signed_field(&self, value: Value) -> Option<(Value, u32)> {
        let (raised, count) = self.made_with_constant(value, Op::SignedShiftRight)?;
        let (word, first_count) = self.made_with_constant(raised, Op::ShiftLeft)?;
        (self.source[value].ty == Type::I32 && count == first_count && (1..32).contains(&count))
            .then(|| (word, 32 - count as u32))
    }

    /// A value whose low 24 bits, with their sign, are the given word.
    fn of_24_bits(&self, value: Value) -> Option<Value> {
        if let Some((word, 24)) = self.signed_field(value) {
            return Some(word);
        }
        let is_small = |it: Scalar| (-(1 << 23)..1 << 23).contains(&it.signed());
        (self.source.scalar(value).is_some_and(is_small) || self.used_bits(value) < 24)
            .then_some(value)
    }

    pub(super) fn integer_with(&mut self, op: Op, left: Number, bits: u64) -> Number {
        let right = if is_shift(op) { Number::word(bits as u32) } else { left.like(bits) };
        self.integer(op, left, right)
    }

    /// An operation on two numbers of one width. The count of a shift is a word.
    pub(super) fn integer(&mut self, op: Op, left: Number, right: Number) -> Number {
        if op.has(Traits::COMMUTATIVE) && left.bits().is_some() && right.bits().is_none() {
            return self.integer(op, right, left);
        } else if let Some(result) = folded(op, left, right) {
            return result;
        }
        match (op, right.bits()) {
            (Op::Multiply, Some(factor)) if factor.is_power_of_two() => {
                self.integer_with(Op::ShiftLeft, left, factor.ilog2().into())
            }
            _ if left.is_wide() => self.wide_integer(op, left, right),
            _ if is_shift(op) && !self.is_scalar(&[left, right]) => {
                self.emit(instructions(op)[1], &[right, left])
            }
            _ => self.emit_either(instructions(op), &[left, right]),
        }
    }

    fn wide_integer(&mut self, op: Op, left: Number, right: Number) -> Number {
        match op {
            Op::And | Op::Or | Op::Xor => {
                self.by_halves([left, right], |this, [left, right]| this.integer(op, left, right))
            }
            Op::Add | Op::Subtract => self.with_carry(op, left, right),
            Op::Multiply => {
                let [[a_low, a_high], [b_low, b_high]] = [left, right].map(Number::halves);
                let mut high = self.high_product(a_low, b_low);
                for [a, b] in [[a_low, b_high], [a_high, b_low]] {
                    let cross = self.integer(Op::Multiply, a, b);
                    high = self.integer(Op::Add, high, cross);
                }
                Number::pair(self.integer(Op::Multiply, a_low, b_low), high)
            }
            _ if is_shift(op) => self.wide_shift(op, left, right),
            _ => {
                let is_signed = matches!(op, Op::SignedMin | Op::SignedMax);
                let less = if is_signed { Op::SignedLess } else { Op::UnsignedLess };
                let is_less = self.compare(less, left, right);
                match op {
                    Op::SignedMin | Op::UnsignedMin => self.choose(is_less, left, right),
                    _ => self.choose(is_less, right, left),
                }
            }
        }
    }

    fn with_carry(&mut self, op: Op, left: Number, right: Number) -> Number {
        let [[a_low, a_high], [b_low, b_high]] = [left, right].map(Number::halves);
        let [scalar, first, second] = match op {
            Op::Add => [p_add_u64, v_add_co_u32, v_add_co_ci_u32],
            _ => [p_sub_u64, v_sub_co_u32, v_sub_co_ci_u32],
        };
        if b_low == Number::ZERO {
            return Number::pair(a_low, self.integer(op, a_high, b_high));
        } else if self.is_scalar(&[left, right]) {
            let results = [(); 2].map(|()| self.function.new_temp(Bank::Scalar));
            self.push(Instruction::new(
                scalar,
                results,
                [a_low, b_low, a_high, b_high].map(|it| it.low),
            ));
            return Number::from_words(&results);
        }
        let [low, carry] = self.emit_with_mask(first, &[a_low, b_low]);
        Number::pair(low, self.emit(second, &[a_high, b_high, carry]))
    }

    fn wide_shift(&mut self, op: Op, number: Number, count: Number) -> Number {
        let [low, high] = number.halves();
        let Some(count) = count.bits().map(|count| count % 64) else {
            let [scalar, vector] = match op {
                Op::ShiftLeft => [s_lshl_b64, v_lshlrev_b64],
                Op::SignedShiftRight => [s_ashr_i64, v_ashrrev_i64],
                _ => [s_lshr_b64, v_lshrrev_b64],
            };
            return match self.is_scalar(&[number, count]) {
                true => self.emit(scalar, &[number, count]),
                false => self.emit(vector, &[count, number]),
            };
        };
        let [low, high] = match (op, count) {
            (_, 0) => [low, high],
            (Op::ShiftLeft, 32..) => [Number::ZERO, self.integer_with(op, low, count - 32)],
            (Op::ShiftLeft, _) => {
                [self.integer_with(op, low, count), self.funnel(number, 32 - count)]
            }
            (Op::SignedShiftRight, 32..) => {
                [self.integer_with(op, high, count - 32), self.sign_of(high)]
            }
            (_, 32..) => [self.integer_with(op, high, count - 32), Number::ZERO],
            _ => [self.funnel(number, count), self.integer_with(op, high, count)],
        };
        Number::pair(low, high)
    }

    /// The word that starts at a bit of a wide number, from 1 to 31.
    pub(super) fn funnel(&mut self, number: Number, start: u64) -> Number {
        let [low, high] = number.halves();
        if !self.is_scalar(&[number]) && ![low, high].contains(&Number::ZERO) {
            return self.emit(v_alignbit_b32, &[high, low, Number::word(start as u32)]);
        }
        let low = self.integer_with(Op::UnsignedShiftRight, low, start);
        let high = self.integer_with(Op::ShiftLeft, high, 32 - start);
        self.integer(Op::Or, low, high)
    }

    /// The upper half of the product of two numbers without signs.
    pub(super) fn high_product(&mut self, left: Number, right: Number) -> Number {
        if !left.is_wide() {
            return match [left.bits(), right.bits()] {
                [Some(a), Some(b)] => left.like((a * b) >> 32),
                [Some(0 | 1), _] | [_, Some(0 | 1)] => Number::ZERO,
                _ => self.emit_either([s_mul_hi_u32, v_mul_hi_u32], &[left, right]),
            };
        }
        let [[a_low, a_high], [b_low, b_high]] = [left, right].map(Number::halves);
        let lowest = self.high_product(a_low, b_low);
        let first = self.product_plus(a_high, b_low, lowest.widened());
        let second = self.product_plus(a_low, b_high, first.widened());
        let third = self.product_plus(a_high, b_high, first.top().widened());
        self.integer(Op::Add, third, second.top().widened())
    }

    /// The whole product of two words without signs, added to a wide number.
    pub(super) fn product_plus(&mut self, left: Number, right: Number, addend: Number) -> Number {
        if !self.is_scalar(&[left, right]) && right.bits().is_none_or(|factor| factor > 1) {
            return self.emit(v_mad_u64_u32, &[left, right, addend]);
        }
        let product = self.integer(Op::Multiply, left.widened(), right.widened());
        self.integer(Op::Add, addend, product)
    }

    /// All ones for a negative number, and else zero, as wide as the number.
    pub(super) fn sign_of(&mut self, number: Number) -> Number {
        let sign = self.integer_with(Op::SignedShiftRight, number.top(), 31);
        Number { low: sign.low, high: number.high.map(|_| sign.low) }
    }

    /// Negates a number where `sign` is all ones.
    pub(super) fn with_sign(&mut self, number: Number, sign: Number) -> Number {
        let flipped = self.integer(Op::Xor, number, sign);
        self.integer(Op::Subtract, flipped, sign)
    }

    pub(super) fn magnitude(&mut self, number: Number) -> Number {
        if number.is_wide() || number.bits().is_some() {
            let sign = self.sign_of(number);
            return self.with_sign(number, sign);
        } else if self.is_scalar(&[number]) {
            return self.emit(s_abs_i32, &[number]);
        }
        let negated = self.integer(Op::Subtract, Number::ZERO, number);
        self.integer(Op::SignedMax, number, negated)
    }
}
