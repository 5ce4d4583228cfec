//! Integer intrinsics in terms of instructions, which take every width, and the conversions between
//! wide integers and floats.

use lanec_cl_builtins::{Overload, reverse_groups};
use lanec_ir::{self as ir, Op, Value};

use super::Intrinsic;
use crate::read::Code;
use crate::read::wide::{LIMB, Limbs, field, limb_count};
use crate::tree::BinaryOperator::{self, AShr, And, LShr, Mul, Or, Shl, Sub, URem, Xor};
use crate::tree::IntegerPredicate::{self, Ne, Sgt, Slt, Ugt, Ult};

/// Arithmetic on integers of one width.
struct Integers<'c, 'a, 't, 'm> {
    code: &'c mut Code<'a, 't, 'm>,
    bits: u32,
    /// How many components each value has.
    components: u32,
}

impl Integers<'_, '_, '_, '_> {
    fn binary(&mut self, operator: BinaryOperator, a: Value, b: Value) -> Option<Value> {
        self.code.integer_binary(operator, ir::Flags::empty(), self.bits, a, b)
    }

    fn binary_with(&mut self, operator: BinaryOperator, a: Value, number: u32) -> Option<Value> {
        let b = self.number(number.into())?;
        self.binary(operator, a, b)
    }

    fn compare(&mut self, predicate: IntegerPredicate, a: Value, b: Value) -> Option<Value> {
        self.code.compare_integers(predicate, Some(self.bits), a, b)
    }

    fn select(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        self.code.builder.try_select(condition, yes, no)
    }

    fn number(&mut self, number: i64) -> Option<Value> {
        let limb = self.code.builder.int(LIMB, number.cast_unsigned());
        let limbs = self.code.builder.splat(limb, self.components);
        self.code.resize(limbs, 64, self.bits, true)
    }

    fn is_negative(&mut self, value: Value) -> Option<Value> {
        let zero = self.number(0)?;
        self.compare(Slt, value, zero)
    }

    fn negated_if(&mut self, condition: Value, value: Value) -> Option<Value> {
        let zero = self.number(0)?;
        let negated = self.binary(Sub, zero, value)?;
        self.select(condition, negated, value)
    }

    /// The least value where the condition holds, and the greatest elsewhere.
    fn limit(&mut self, is_signed: bool, is_least: Value) -> Option<Value> {
        let ones = self.number(-1)?;
        let greatest = self.binary_with(LShr, ones, is_signed.into())?;
        let least = self.binary(Xor, greatest, ones)?;
        self.select(is_least, least, greatest)
    }

    /// The wrapped result, and whether it differs from the true one.
    fn checked(&mut self, name: &str, is_signed: bool, a: Value, b: Value) -> Option<[Value; 2]> {
        let operator = BinaryOperator::from_keyword(name)?;
        if operator == Shl {
            let result = self.binary(Shl, a, b)?;
            let restored = self.binary(if is_signed { AShr } else { LShr }, result, b)?;
            return Some([result, self.compare(Ne, restored, a)?]);
        }
        let code = &mut *self.code;
        let bits = self.bits;
        let room = if operator == Mul { 2 * bits } else { bits + 1 };
        let a = code.resize(a, bits, room, is_signed)?;
        let b = code.resize(b, bits, room, is_signed)?;
        let exact = code.integer_binary(operator, ir::Flags::empty(), room, a, b)?;
        let result = code.resize(exact, room, bits, false)?;
        let restored = code.resize(result, bits, room, is_signed)?;
        Some([result, code.compare_integers(Ne, Some(room), restored, exact)?])
    }

    fn funnel_shift(&mut self, is_left: bool, [high, low, count]: [Value; 3]) -> Option<Value> {
        let count = match self.bits.is_power_of_two() {
            true => self.binary_with(And, count, self.bits - 1)?,
            false => self.binary_with(URem, count, self.bits)?,
        };
        let last = self.number((self.bits - 1).into())?;
        let rest = self.binary(Sub, last, count)?;
        let (kept, onwards, entering, back) =
            if is_left { (high, Shl, low, LShr) } else { (low, LShr, high, Shl) };
        // This takes two steps, since a shift by the whole width would be unspecified.
        let entering = self.binary_with(back, entering, 1)?;
        let entering = self.binary(back, entering, rest)?;
        let kept = self.binary(onwards, kept, count)?;
        self.binary(Or, kept, entering)
    }

    /// The number of ones, of leading zeros or of trailing zeros, in a limb.
    fn count(&mut self, function: &str, value: Value) -> Option<Value> {
        let mut limbs = self.code.limbs(value, self.bits, false)?;
        let builder = &mut *self.code.builder;
        if function == "ctz" {
            limbs.reverse();
        }
        let zero = builder.zero(LIMB);
        // The limb at which a count of zeros starts is last.
        let total = limbs.into_iter().try_fold(zero, |beyond, limb| {
            let own = Overload::build_matching(builder, function, false, LIMB, &[limb])?;
            let sum = builder.binary(Op::Add, own, beyond);
            let is_clear = builder.compare(Op::Equal, limb, zero);
            Some(if function == "popcount" { sum } else { builder.select(is_clear, sum, own) })
        })?;
        let spare = self.bits.next_multiple_of(64) - self.bits;
        Some(match function {
            "clz" => builder.binary_with(Op::Subtract, total, spare.into()),
            _ => builder.binary_with(Op::UnsignedMin, total, self.bits.into()),
        })
    }

    fn reversed(&mut self, value: Value, group: u32) -> Option<Value> {
        let limbs = self.code.limbs(value, self.bits, false)?;
        let builder = &mut *self.code.builder;
        let raised: Limbs =
            limbs.iter().rev().map(|&limb| reverse_groups(builder, limb, group)).collect();
        let spare = self.bits.next_multiple_of(64) - self.bits;
        let positions = (spare..).step_by(64).take(limb_count(self.bits));
        let lowered: Limbs = positions.map(|at| field(builder, &raised, at)).collect();
        self.code.join_limbs(&lowered, self.bits)
    }

    fn intrinsic(&mut self, call: &Intrinsic) -> Option<Value> {
        let is_signed = call.name.starts_with('s');
        let [less, greater] = if is_signed { [Slt, Sgt] } else { [Ult, Ugt] };
        match (call.name, call.arguments) {
            ("abs", &[value, _]) => {
                let is_negative = self.is_negative(value)?;
                self.negated_if(is_negative, value)
            }
            ("smin" | "umin" | "smax" | "umax", &[a, b]) => {
                let wins =
                    self.compare(if call.name.ends_with("min") { less } else { greater }, a, b)?;
                self.select(wins, a, b)
            }
            ("scmp" | "ucmp", &[a, b]) => {
                let [is_less, is_greater] =
                    [self.compare(less, a, b)?, self.compare(greater, a, b)?];
                self.bits = self.code.integer_bits(call.types[1])?;
                let below = self.code.resize(is_less, 1, self.bits, true)?;
                let above = self.code.resize(is_greater, 1, self.bits, false)?;
                self.binary(Or, below, above)
            }
            ("ctpop" | "ctlz" | "cttz", &[value, ..]) => {
                let count = self.count(super::integers::counter(call.name)?, value)?;
                self.code.resize(count, 64, self.bits, false)
            }
            ("bitreverse", &[value]) => self.reversed(value, 1),
            ("bswap", &[value]) => self.reversed(value, 8),
            ("fshl" | "fshr", &[high, low, count]) => {
                self.funnel_shift(call.name == "fshl", [high, low, count])
            }
            (name, &[a, b]) if let Some(name) = name.strip_suffix(".sat") => {
                let [result, overflows] = self.checked(name.get(1..)?, is_signed, a, b)?;
                let is_least = match name {
                    "sadd" => self.is_negative(b)?,
                    "sshl" => self.is_negative(a)?,
                    "ssub" | "usub" => self.compare(less, a, b)?,
                    _ => self.code.builder.bool(false),
                };
                let limit = self.limit(is_signed, is_least)?;
                self.select(overflows, limit, result)
            }
            (name, &[a, b]) => {
                let name = name.strip_suffix(".with.overflow")?.get(1..)?;
                let pair = self.checked(name, is_signed, a, b)?;
                self.code.builder.try_emit(Op::Construct, call.ty, &pair)
            }
            _ => None,
        }
    }
}

impl<'a, 't, 'm> Code<'a, 't, 'm> {
    fn integers(&mut self, bits: u32) -> Integers<'_, 'a, 't, 'm> {
        Integers { code: self, bits, components: 1 }
    }

    pub(super) fn on_any_width(&mut self, call: &Intrinsic, bits: u32) -> Option<Value> {
        let components = self.tree.types.vector_length(call.types[0]).unwrap_or(1);
        Integers { components, ..self.integers(bits) }.intrinsic(call)
    }

    /// Converts the highest 64 bits, of which the last tells whether any lower one is set, and
    /// scales the result.
    pub(in crate::read) fn wide_to_float(
        &mut self,
        value: Value,
        bits: u32,
        is_signed: bool,
        ty: ir::Type,
    ) -> Option<Value> {
        let no = self.builder.bool(false);
        let mut wide = self.integers(bits);
        let is_negative = if is_signed { wide.is_negative(value)? } else { no };
        let magnitude = wide.negated_if(is_negative, value)?;
        let zeros = wide.count("clz", magnitude)?;
        let builder = &mut *wide.code.builder;
        let most = builder.int(LIMB, (bits - 64).into());
        let zeros = builder.binary(Op::UnsignedMin, zeros, most);
        let excess = builder.binary(Op::Subtract, most, zeros);
        let count = wide.code.resize(excess, 64, bits, false)?;
        let top = wide.binary(LShr, magnitude, count)?;
        let restored = wide.binary(Shl, top, count)?;
        let is_inexact = wide.compare(Ne, restored, magnitude)?;
        let top = self.resize(top, bits, 64, false)?;
        let sticky = self.resize(is_inexact, 1, 64, false)?;
        let builder = &mut *self.builder;
        let top = builder.binary(Op::Or, top, sticky);
        let top = builder.try_emit(Op::UnsignedToFloat, ty, &[top])?;
        let exponent = builder.resize(excess, ir::Type::I32, false);
        let scaled = Overload::build_matching(builder, "ldexp", true, ty, &[top, exponent])?;
        let negated = builder.unary(Op::FloatNegate, scaled);
        Some(builder.select(is_negative, negated, scaled))
    }

    /// Shifts the float's significand into place.
    pub(in crate::read) fn float_to_wide(
        &mut self,
        mut value: Value,
        bits: u32,
        is_signed: bool,
        saturates: bool,
    ) -> Option<Value> {
        let builder = &mut *self.builder;
        if builder.type_of(value) == ir::Type::F16 {
            value = builder.try_emit(Op::FloatConvert, ir::Type::F32, &[value])?;
        }
        // A float is not widened, since a device may lack doubles.
        let is_double = builder.type_of(value) == ir::Type::F64;
        let (fraction_bits, bias) = if is_double { (52, 1023) } else { (23, 127) };
        let magnitude = builder.unary(Op::FloatAbs, value);
        let encoding = builder.bitcast(magnitude, if is_double { LIMB } else { ir::Type::I32 });
        let encoding = builder.resize(encoding, LIMB, false);
        let exponent = builder.binary_with(Op::UnsignedShiftRight, encoding, fraction_bits);
        let fraction = builder.binary_with(Op::And, encoding, (1 << fraction_bits) - 1);
        let significand = builder.binary_with(Op::Or, fraction, 1 << fraction_bits);
        let up = builder.binary_with(Op::Subtract, exponent, bias + fraction_bits);
        let none = builder.zero(LIMB);
        let down = builder.binary(Op::Subtract, none, up);
        let [up, down] = [up, down].map(|count| builder.binary_with(Op::SignedMax, count, 0));
        let down = builder.binary_with(Op::UnsignedMin, down, 63);
        let significand = builder.binary(Op::UnsignedShiftRight, significand, down);
        let zero = builder.zero(builder.type_of(value));
        let is_negative = builder.compare(Op::FloatLess, value, zero);
        let significand = self.resize(significand, 64, bits, false)?;
        let up = self.resize(up, 64, bits, false)?;
        let mut wide = self.integers(bits);
        let truncated = wide.binary(Shl, significand, up)?;
        let result = wide.negated_if(is_negative, truncated)?;
        if !saturates {
            return Some(result);
        }
        let builder = &mut *wide.code.builder;
        let bound =
            builder.float(builder.type_of(value), 2f64.powi((bits - u32::from(is_signed)) as i32));
        let is_inside =
            builder.compare(Op::FloatLess, if is_signed { magnitude } else { value }, bound);
        let is_number = builder.compare(Op::FloatEqual, value, value);
        let limit = wide.limit(is_signed, is_negative)?;
        let result = if is_signed { result } else { wide.select(is_negative, limit, result)? };
        let clamped = wide.select(is_inside, result, limit)?;
        let zero = wide.number(0)?;
        wide.select(is_number, clamped, zero)
    }
}
