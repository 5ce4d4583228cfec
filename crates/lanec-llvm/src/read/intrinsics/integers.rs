//! Intrinsics whose first argument is an integer.

use lanec_cl_builtins::Overload;
use lanec_ir::{self as ir, Op, Value, Values};

use super::Intrinsic;
use crate::read::Code;
use crate::read::integers::is_regular;

impl Code<'_, '_, '_> {
    pub(super) fn integer_intrinsic(&mut self, call: &Intrinsic, bits: u32) -> Option<Value> {
        let name = call.name;
        let first = *call.arguments.first()?;
        let count = if matches!(name, "abs" | "ctlz" | "cttz") { 1 } else { call.arguments.len() };
        let is_alike = call.arguments[..count]
            .iter()
            .all(|&each| self.builder.type_of(each) == self.builder.type_of(first));
        let widened = call.arguments[..count]
            .iter()
            .map(|&each| self.widened(each, bits, false).filter(|_| is_alike));
        let arguments: Values = widened.collect::<Option<_>>()?;
        if is_regular(bits) {
            return self.on_whole_integers(call, &arguments);
        }
        // At the top of its container, an odd integer compares, saturates and reverses as the whole
        // one does.
        let spare = u64::from(
            self.builder.module.types.component_type(self.builder.type_of(arguments[0])).bits()
                - bits,
        );
        let raised: Values = arguments
            .iter()
            .map(|&each| self.builder.binary_with(Op::ShiftLeft, each, spare))
            .collect();
        let result = self.on_whole_integers(call, &raised)?;
        let lowered = match name {
            "scmp" | "ucmp" => return Some(result),
            "ctpop" | "bitreverse" | "bswap" => result,
            "ctlz" => self.builder.binary_with(Op::UnsignedMin, result, bits.into()),
            "cttz" => self.builder.binary_with(Op::Subtract, result, spare),
            "abs" | "smin" | "smax" | "umin" | "umax" | "sadd.sat" | "ssub.sat" | "uadd.sat"
            | "usub.sat" => self.builder.binary_with(Op::UnsignedShiftRight, result, spare),
            _ => return None,
        };
        Some(self.narrowed(lowered, bits))
    }

    fn on_whole_integers(&mut self, call: &Intrinsic, arguments: &[Value]) -> Option<Value> {
        let builder = &mut *self.builder;
        let name = call.name;
        let is_signed = call.name.starts_with('s');
        let ty = builder.type_of(arguments[0]);
        let width = u64::from(builder.module.types.component_type(ty).bits());
        let function = match (name, arguments) {
            ("abs" | "smin" | "smax" | "umin" | "umax", _) => {
                return builder.try_emit(Op::from_name(name)?, ty, arguments);
            }
            ("bitreverse", &[value]) => return Some(self.swap_groups(value, 1)),
            ("bswap", &[value]) => return Some(self.swap_groups(value, 8)),
            ("ctpop", _) => "popcount",
            ("ctlz", _) => "clz",
            ("cttz", _) => "ctz",
            ("sadd.sat" | "uadd.sat", _) => "add_sat",
            ("ssub.sat" | "usub.sat", _) => "sub_sat",
            ("fshl" | "fshr", &[high, low, count]) => {
                let count = builder.binary_with(Op::And, count, width - 1);
                let rest = builder.binary_with(Op::Xor, count, width - 1);
                let (kept, onwards, entering, back) = match name {
                    "fshl" => (high, Op::ShiftLeft, low, Op::UnsignedShiftRight),
                    _ => (low, Op::UnsignedShiftRight, high, Op::ShiftLeft),
                };
                // In two steps, since one by the whole width would be unspecified.
                let entering = builder.binary_with(back, entering, 1);
                let kept = builder.binary(onwards, kept, count);
                let entering = builder.binary(back, entering, rest);
                return Some(builder.binary(Op::Or, kept, entering));
            }
            ("scmp" | "ucmp", &[a, b]) => {
                let less = if is_signed { Op::SignedLess } else { Op::UnsignedLess };
                let [is_less, is_greater] =
                    [(a, b), (b, a)].map(|(left, right)| builder.compare(less, left, right));
                let bits =
                    self.integer_bits(call.types[1]).filter(|bits| (2..=64).contains(bits))?;
                let below = self.resize(is_less, 1, bits, true)?;
                let above = self.resize(is_greater, 1, bits, false)?;
                return Some(self.builder.binary(Op::Or, below, above));
            }
            (_, &[a, b]) => {
                return self.with_overflow(
                    name.strip_suffix(".with.overflow")?.get(1..)?,
                    is_signed,
                    call.ty,
                    a,
                    b,
                );
            }
            _ => return None,
        };
        Overload::build_matching(builder, function, is_signed, ty, arguments)
    }

    /// Reverses the order of the groups of `least` bits. SPIR-V's own reversal needs an extension.
    fn swap_groups(&mut self, mut value: Value, least: u32) -> Value {
        let builder = &mut *self.builder;
        for level in least.ilog2()
            ..builder.module.types.component_type(builder.type_of(value)).bits().ilog2()
        {
            let distance = 1 << level;
            let mask = u64::MAX / ((1 << (1 << level)) + 1);
            let low = builder.binary_with(Op::And, value, mask);
            let high = builder.binary_with(Op::UnsignedShiftRight, value, distance);
            let raised = builder.binary_with(Op::ShiftLeft, low, distance);
            let lowered = builder.binary_with(Op::And, high, mask);
            value = builder.binary(Op::Or, raised, lowered);
        }
        value
    }

    fn with_overflow(
        &mut self,
        name: &str,
        is_signed: bool,
        pair: ir::Type,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        let builder = &mut *self.builder;
        let op =
            Op::from_name(name).filter(|op| matches!(op, Op::Add | Op::Subtract | Op::Multiply))?;
        let ty = builder.type_of(a);
        let result = builder.binary(op, a, b);
        let zero = builder.zero(ty);
        let top = u64::from(builder.module.types.component_type(ty).bits() - 1);
        let overflows = match op {
            Op::Multiply => {
                let high = Overload::build_matching(builder, "mul_hi", is_signed, ty, &[a, b])?;
                let extension = if is_signed {
                    builder.binary_with(Op::SignedShiftRight, result, top)
                } else {
                    zero
                };
                builder.compare(Op::NotEqual, high, extension)
            }
            _ if is_signed => {
                let has_fallen = builder.compare(Op::SignedLess, result, a);
                let should_fall = if op == Op::Add {
                    builder.compare(Op::SignedLess, b, zero)
                } else {
                    builder.compare(Op::SignedLess, zero, b)
                };
                builder.binary(Op::Xor, has_fallen, should_fall)
            }
            _ => builder.compare(Op::UnsignedLess, if op == Op::Add { result } else { a }, b),
        };
        builder.try_emit(Op::Construct, pair, &[result, overflows])
    }
}
