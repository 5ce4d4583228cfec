//! Float arithmetic, as accurate as each operation's facts and freedoms demand.

use std::f64::consts::{LN_2, LOG2_E, TAU};

use lanec_ir::{Category, Flags, Op, Operation, Type, Value};

use super::conditions::Condition;
use super::{Number, Selector};
use crate::isa::Opcode::{self, *};
use crate::isa::Register;
use crate::mir::{Instruction, Modifiers};

/// The classes of `v_cmp_class` that are their own square roots: the zeros, and positive infinity.
const OWN_ROOTS: Number = Number::word(0x260);
/// The operands of `s_denorm_mode` that keep every denormal, and that flush those of 32 bits.
const KEEP_DENORMALS: i32 = 15;
const FLUSH_SINGLES: i32 = 12;
/// The accuracy of an operation that may be any approximation.
const ROUGH: u16 = u16::MAX;

/// Chooses among the instructions for halves, singles and doubles.
pub(super) fn for_type([half, single, double]: [Opcode; 3], ty: Type) -> Opcode {
    match ty {
        Type::F16 => half,
        Type::F32 => single,
        _ => double,
    }
}

const ADD: [Opcode; 3] = [v_add_f16, v_add_f32, v_add_f64];
const TRUNCATE: [Opcode; 3] = [v_trunc_f16, v_trunc_f32, v_trunc_f64];
const MULTIPLY: [Opcode; 3] = [v_mul_f16, v_mul_f32, v_mul_f64];
const MAXIMUM: [Opcode; 3] = [v_max_f16, v_max_f32, v_max_f64];
const FUSED: [Opcode; 3] = [v_fma_f16, v_fma_f32, v_fma_f64];

/// The instructions that are an operation as they stand.
fn counterparts(op: Op) -> Option<[Opcode; 3]> {
    Some(match op {
        Op::FloatAdd => ADD,
        Op::FloatMultiply => MULTIPLY,
        Op::FloatMin => [v_min_f16, v_min_f32, v_min_f64],
        Op::FloatMax => MAXIMUM,
        Op::FusedMultiplyAdd | Op::MultiplyAdd => FUSED,
        Op::Floor => [v_floor_f16, v_floor_f32, v_floor_f64],
        Op::Ceiling => [v_ceil_f16, v_ceil_f32, v_ceil_f64],
        Op::RoundToZero => TRUNCATE,
        Op::RoundToEven => [v_rndne_f16, v_rndne_f32, v_rndne_f64],
        _ => return None,
    })
}

/// A positive number as a single, and the rest of it as another that is positive too.
fn in_two_singles(number: f64) -> [Number; 2] {
    let nearest = number as f32;
    let first = f64::from(if f64::from(nearest) > number { nearest.next_down() } else { nearest });
    [first, number - first].map(Number::single)
}

impl Selector<'_> {
    /// A float, with the negations and magnitudes that made it as modifiers.
    pub(super) fn float_source(&mut self, mut value: Value) -> Number {
        let [mut is_negated, mut is_absolute] = [false; 2];
        while let op @ (Op::FloatNegate | Op::FloatAbs) = self.source[value].op {
            is_negated ^= op == Op::FloatNegate && !is_absolute;
            is_absolute |= op == Op::FloatAbs;
            value = self.source.operands(value)[0];
        }
        let number = self.number(value);
        let number = if is_absolute { number.abs() } else { number };
        if is_negated { -number } else { number }
    }

    pub(super) fn float_operation(&mut self, value: Value) -> Option<Number> {
        let operation = self.source[value];
        let Operation { op, ty, flags, .. } = operation;
        let operands = self.source.operands(value);
        if let Op::FloatNegate | Op::FloatAbs = op {
            let number = self.number(operands[0]);
            let sign = 1 << ((ty.bits() - 1) % 32);
            let (op, mask) = if op == Op::FloatAbs { (Op::And, sign - 1) } else { (Op::Xor, sign) };
            return Some(number.with_top(self.integer_with(op, number.top(), mask)));
        }
        let mut sources = [Number::ZERO; 3];
        for (source, &operand) in sources.iter_mut().zip(operands) {
            *source = self.float_source(operand);
            // In IEEE mode a signalling NaN would be the result, and not the other operand.
            if matches!(op, Op::FloatMin | Op::FloatMax)
                && !flags.contains(Flags::NO_NANS)
                && self.may_signal(operand, 3)
            {
                *source = self.canonical(ty, *source);
            }
        }
        let [first, second, _] = sources;
        let mut modifiers = Modifiers::empty();
        modifiers.set(Modifiers::CONTRACT, flags.contains(Flags::ALLOW_CONTRACTION));
        if let Some(opcodes) = counterparts(op) {
            return Some(self.emit_with(
                modifiers,
                for_type(opcodes, ty),
                &sources[..operands.len()],
            ));
        }
        Some(match (op, ty) {
            (Op::FloatSubtract, Type::F32) => {
                self.emit_with(modifiers, v_sub_f32, &[first, second])
            }
            (Op::FloatSubtract, _) => {
                self.emit_with(modifiers, for_type(ADD, ty), &[first, -second])
            }
            (Op::FloatDivide, _) => self.quotient(&operation, first, second),
            (Op::FloatRemainder, _) => {
                let quotient = self.quotient(&operation, first, second);
                let whole = self.emit(for_type(TRUNCATE, ty), &[quotient]);
                self.emit(for_type(FUSED, ty), &[-whole, second, first])
            }
            (Op::SquareRoot, Type::F64) => self.double_root(first),
            (_, Type::F32) => self.transcendental(&operation, first)?,
            _ => return None,
        })
    }

    /// The same number, without modifiers. A NaN becomes quiet.
    pub(super) fn canonical(&mut self, ty: Type, number: Number) -> Number {
        self.emit(for_type(MAXIMUM, ty), &[number; 2])
    }

    /// Whether a value may be a signalling NaN, which no arithmetic gives.
    fn may_signal(&self, value: Value, depth: u32) -> bool {
        use Category::{Conversion, Float, Transcendental};
        let operands = self.source.operands(value);
        let any = |values: &[Value]| {
            depth == 0 || values.iter().any(|&it| self.may_signal(it, depth - 1))
        };
        match self.source[value].op {
            Op::Scalar => self.source.scalar(value).is_some_and(|it| it.float().is_nan()),
            Op::FloatNegate | Op::FloatAbs => any(operands),
            Op::Select => any(&operands[1..]),
            Op::Bitcast => true,
            Op::Intrinsic => {
                matches!(self.stem(value), "copysign" | "ssa.copy") && any(&operands[..1])
            }
            op => !matches!(op.category(), Float | Transcendental | Conversion),
        }
    }

    /// The error that an operation may have, in tenths of a unit in the last place.
    fn accuracy(&self, operation: &Operation) -> u16 {
        match operation.flags.contains(Flags::ALLOW_APPROXIMATION) {
            true => ROUGH,
            false => self.context.module.facts(operation.facts).accuracy.unwrap_or(0),
        }
    }

    fn quotient(&mut self, operation: &Operation, dividend: Number, divisor: Number) -> Number {
        let accuracy = if operation.ty == Type::F32 { self.accuracy(operation) } else { 0 };
        if accuracy < 25 {
            return self.exact_quotient(operation.ty, dividend, divisor);
        }
        let constant = divisor.bits().map(|bits| f32::from_bits(bits as u32).recip());
        if let Some(reciprocal) = constant.filter(|it| it.is_normal()) {
            return self.emit(v_mul_f32, &[Number::word(reciprocal.to_bits()), dividend]);
        } else if accuracy == ROUGH {
            let reciprocal = self.emit(v_rcp_f32, &[divisor]);
            return self.product_unless_one(dividend, reciprocal);
        }
        // The instruction flushes a reciprocal that is denormal, so it is given only a mantissa.
        let [bottom, bottom_exponent] = self.mantissa_and_exponent(divisor);
        let reciprocal = self.emit(v_rcp_f32, &[bottom]);
        let [top, top_exponent] = self.mantissa_and_exponent(dividend);
        let exponent = self.integer(Op::Subtract, top_exponent, bottom_exponent);
        let mantissa = self.product_unless_one(top, reciprocal);
        self.emit(v_ldexp_f32, &[mantissa, exponent])
    }

    /// A constant of middling size serves as its own mantissa.
    fn mantissa_and_exponent(&mut self, single: Number) -> [Number; 2] {
        match single.bits().map(|bits| f32::from_bits(bits as u32).abs()) {
            Some(1e-30..1e30) => [single, Number::ZERO],
            _ => [v_frexp_mant_f32, v_frexp_exp_i32_f32].map(|opcode| self.emit(opcode, &[single])),
        }
    }

    fn product_unless_one(&mut self, factor: Number, other: Number) -> Number {
        if factor == Number::single(1.0) { other } else { self.emit(v_mul_f32, &[factor, other]) }
    }

    /// Newton's iteration between the machine's three helpers, which scale its operands away from
    /// the denormals, scale back, and handle the special cases.
    fn exact_quotient(&mut self, ty: Type, dividend: Number, divisor: Number) -> Number {
        let [scale, invert, finish, fix] = match ty {
            Type::F32 => [v_div_scale_f32, v_rcp_f32, v_div_fmas_f32, v_div_fixup_f32],
            _ => [v_div_scale_f64, v_rcp_f64, v_div_fmas_f64, v_div_fixup_f64],
        };
        let fused = for_type(FUSED, ty);
        let one = Number::float(ty, 1.0);
        // The first helper has no room for a magnitude among its modifiers.
        let [dividend, divisor] = [dividend, divisor]
            .map(|it| if it.low.has_modifiers() { self.canonical(ty, it) } else { it });
        let bottom = self.emit(scale, &[divisor, divisor, dividend]);
        let mut inverse = self.emit(invert, &[bottom]);
        let [top, must_scale] = self.emit_with_mask(scale, &[dividend, divisor, dividend]);
        let [rest, estimate] = self.keeping_denormals(ty, |this| {
            for _ in 0..ty.bits() / 32 {
                let error = this.emit(fused, &[-bottom, inverse, one]);
                inverse = this.emit(fused, &[error, inverse, inverse]);
            }
            let mut estimate = this.emit(for_type(MULTIPLY, ty), &[top, inverse]);
            if ty == Type::F32 {
                let rest = this.emit(fused, &[-bottom, estimate, top]);
                estimate = this.emit(fused, &[rest, inverse, estimate]);
            }
            [this.emit(fused, &[-bottom, estimate, top]), estimate]
        });
        let flag = self.function.fixed_temp(Register::VCC);
        self.copy(&[flag], &[must_scale.low]);
        let quotient = self.emit(finish, &[rest, inverse, estimate, flag.into()]);
        self.emit(fix, &[quotient, divisor, dividend])
    }

    /// Makes code whose remainders may be denormal, even where the kernel flushes those.
    fn keeping_denormals<T>(&mut self, ty: Type, make: impl FnOnce(&mut Self) -> T) -> T {
        if ty != Type::F32 || !self.context.settings.flushes_denormals {
            return make(self);
        }
        self.push(Instruction::control(s_denorm_mode, KEEP_DENORMALS));
        let made = make(self);
        self.push(Instruction::control(s_denorm_mode, FLUSH_SINGLES));
        made
    }

    /// An operation on one single.
    fn transcendental(&mut self, operation: &Operation, x: Number) -> Option<Number> {
        let accuracy = self.accuracy(operation);
        let is_rough = accuracy == ROUGH;
        // The instructions take a denormal for zero, and give none.
        let minds_denormals = !is_rough && !self.context.settings.flushes_denormals;
        Some(match operation.op {
            Op::SquareRoot if accuracy < 10 => self.exact_root(x),
            Op::SquareRoot if minds_denormals => {
                let [scaled, is_tiny] = self.scaled_if_below(Type::F32, x, -126, 32);
                let root = self.emit(v_sqrt_f32, &[scaled]);
                self.scaled_if(Type::F32, root, is_tiny, -16)
            }
            Op::SquareRoot => self.emit(v_sqrt_f32, &[x]),
            Op::Exp2 if minds_denormals => {
                let is_tiny = self.emit(v_cmp_lt_f32, &[x, Number::single(-126.0)]);
                let offset =
                    self.emit(v_cndmask_b32, &[Number::ZERO, Number::single(64.0), is_tiny]);
                let raised = self.emit(v_add_f32, &[x, offset]);
                let power = self.emit(v_exp_f32, &[raised]);
                self.scaled_if(Type::F32, power, is_tiny, -64)
            }
            Op::Exp2 => self.emit(v_exp_f32, &[x]),
            Op::Exp if is_rough => {
                let exponent = self.emit(v_mul_f32, &[Number::single(LOG2_E), x]);
                self.emit(v_exp_f32, &[exponent])
            }
            Op::Exp => self.natural_power(x),
            Op::Log2 => self.binary_logarithm(x, is_rough),
            Op::Log => self.logarithm(x, LN_2, is_rough),
            Op::Sin | Op::Cos => {
                let turns = self.emit(v_mul_f32, &[Number::single(1.0 / TAU), x]);
                self.emit(if operation.op == Op::Sin { v_sin_f32 } else { v_cos_f32 }, &[turns])
            }
            _ => return None,
        })
    }

    fn binary_logarithm(&mut self, x: Number, is_rough: bool) -> Number {
        if is_rough || self.context.settings.flushes_denormals {
            return self.emit(v_log_f32, &[x]);
        }
        let [scaled, is_tiny] = self.scaled_if_below(Type::F32, x, -126, 32);
        let logarithm = self.emit(v_log_f32, &[scaled]);
        let excess = self.emit(v_cndmask_b32, &[Number::ZERO, Number::single(32.0), is_tiny]);
        self.emit(v_sub_f32, &[logarithm, excess])
    }

    /// The logarithm of a single, to the base in which that of 2 is `of_two`.
    pub(super) fn logarithm(&mut self, x: Number, of_two: f64, is_rough: bool) -> Number {
        let binary = self.binary_logarithm(x, is_rough);
        if is_rough {
            return self.emit(v_mul_f32, &[Number::single(of_two), binary]);
        }
        let [first, rest] = in_two_singles(of_two);
        let small = self.emit(v_mul_f32, &[rest, binary]);
        self.emit(v_fma_f32, &[binary, first, small])
    }

    /// The exponent is found in twice the precision, since its error becomes the result's.
    fn natural_power(&mut self, x: Number) -> Number {
        let [first, rest] = in_two_singles(LOG2_E);
        let bound = Number::single(128.0);
        let bounded = self.emit(v_med3_f32, &[x, -bound, bound]);
        let product = self.emit(v_mul_f32, &[first, bounded]);
        let whole = self.emit(v_rndne_f32, &[product]);
        let fraction = self.emit(v_fma_f32, &[bounded, first, -whole]);
        let fraction = self.emit(v_fma_f32, &[bounded, rest, fraction]);
        let power = self.emit(v_exp_f32, &[fraction]);
        let exponent = self.emit(v_cvt_i32_f32, &[whole]);
        let is_nan = self.emit(v_cmp_neq_f32, &[x, x]);
        let power = self.emit(v_ldexp_f32, &[power, exponent]);
        self.emit(v_cndmask_b32, &[power, x, is_nan])
    }

    /// Multiplies by 2^`exponent` where a number is below 2^`bound`, and gives that mask too.
    fn scaled_if_below(&mut self, ty: Type, x: Number, bound: i32, exponent: i32) -> [Number; 2] {
        let less = if ty == Type::F32 { v_cmp_lt_f32 } else { v_cmp_lt_f64 };
        let is_below = self.emit(less, &[x, Number::float(ty, 2f64.powi(bound))]);
        [self.scaled_if(ty, x, is_below, exponent), is_below]
    }

    fn scaled_if(&mut self, ty: Type, x: Number, mask: Number, exponent: i32) -> Number {
        let exponent =
            self.emit(v_cndmask_b32, &[Number::ZERO, Number::word(exponent as u32), mask]);
        self.emit(if ty == Type::F32 { v_ldexp_f32 } else { v_ldexp_f64 }, &[x, exponent])
    }

    /// The instruction is within one unit, and the signs of two remainders tell which neighbour is
    /// the nearest.
    fn exact_root(&mut self, x: Number) -> Number {
        let [scaled, is_tiny] = self.scaled_if_below(Type::F32, x, -96, 32);
        let estimate = self.emit(v_sqrt_f32, &[scaled]);
        let [below, above] = [u64::MAX, 1].map(|step| self.integer_with(Op::Add, estimate, step));
        let [is_above, is_below] = self.keeping_denormals(Type::F32, |this| {
            let [low, high] =
                [below, above].map(|it| this.emit(v_fma_f32, &[-it, estimate, scaled]));
            let is_above = this.emit(v_cmp_le_f32, &[low, Number::ZERO]);
            [is_above, this.emit(v_cmp_lt_f32, &[Number::ZERO, high])]
        });
        let root = self.emit(v_cndmask_b32, &[estimate, below, is_above]);
        let root = self.emit(v_cndmask_b32, &[root, above, is_below]);
        let root = self.scaled_if(Type::F32, root, is_tiny, -16);
        let is_own = self.is_in_classes(Type::F32, scaled, OWN_ROOTS);
        self.choose(Condition::Divergent(is_own), scaled, root)
    }

    /// Goldschmidt's iteration, from an inverse root that has 23 bits.
    fn double_root(&mut self, x: Number) -> Number {
        let half = Number::float(Type::F64, 0.5);
        let [scaled, is_tiny] = self.scaled_if_below(Type::F64, x, -767, 256);
        let inverse = self.emit(v_rsq_f64, &[scaled]);
        let first = self.emit(v_mul_f64, &[scaled, inverse]);
        let half_inverse = self.emit(v_mul_f64, &[inverse, half]);
        let error = self.emit(v_fma_f64, &[-half_inverse, first, half]);
        let [mut root, half_inverse] =
            [first, half_inverse].map(|it| self.emit(v_fma_f64, &[it, error, it]));
        for _ in 0..2 {
            let rest = self.emit(v_fma_f64, &[-root, root, scaled]);
            root = self.emit(v_fma_f64, &[rest, half_inverse, root]);
        }
        let root = self.scaled_if(Type::F64, root, is_tiny, -128);
        let is_own = self.is_in_classes(Type::F64, scaled, OWN_ROOTS);
        self.choose(Condition::Divergent(is_own), scaled, root)
    }

    /// The first number's magnitude with the second's sign.
    pub(super) fn with_sign_of(&mut self, ty: Type, number: Number, signed: Number) -> Number {
        let magnitude = Number::word((1 << ((ty.bits() - 1) % 32)) - 1);
        number.with_top(self.emit(v_bfi_b32, &[magnitude, number.top(), signed.top()]))
    }

    /// Rounds to a whole number, and ties away from zero.
    pub(super) fn rounded(&mut self, ty: Type, x: Number) -> Number {
        let whole = self.emit(for_type(TRUNCATE, ty), &[x]);
        let fraction = self.emit(for_type(ADD, ty), &[x, -whole]);
        let at_most = for_type([v_cmp_le_f16, v_cmp_le_f32, v_cmp_le_f64], ty);
        let is_far = self.emit(at_most, &[Number::float(ty, 0.5), fraction.abs()]);
        let [one, zero] = [1.0, 0.0].map(|step| Number::float(ty, step));
        let step = self.choose(Condition::Divergent(is_far), one, zero);
        let step = self.with_sign_of(ty, step, x);
        self.emit(for_type(ADD, ty), &[whole, step])
    }
}
