//! How many bits of an integer can be set, as far as the few operations before it tell.

use lanec_ir::{Flags, Op, Value};

use super::Selector;

/// No answer looks at more operations than two to this power.
const DEPTH: u32 = 5;

impl Selector<'_> {
    /// No bit is set from this one on, when the value is taken to have no sign.
    pub(super) fn used_bits(&self, value: Value) -> u32 {
        self.used_bits_within(value, DEPTH)
    }

    pub(super) fn is_non_negative(&self, value: Value) -> bool {
        self.used_bits(value) < self.source[value].ty.bits()
    }

    fn used_bits_within(&self, value: Value, depth: u32) -> u32 {
        let operation = &self.source[value];
        let width = operation.ty.bits();
        let length = |bits: u64| u64::BITS - bits.leading_zeros();
        if let Some((_, greatest)) = self.context.module.facts(operation.facts).range {
            return length(greatest).min(width);
        }
        let operands = self.source.operands(value);
        let of = |index: usize| self.used_bits_within(operands[index], depth - 1);
        let count = || self.constant(operands[1]).map(|count| count.min(64) as u32);
        let used = match operation.op {
            Op::Scalar => length(operation.bits()),
            _ if depth == 0 => width,
            Op::ZeroExtend | Op::Truncate | Op::UnsignedDivide => of(0),
            Op::SignExtend => Some(of(0))
                .filter(|&used| used < self.source[operands[0]].ty.bits())
                .unwrap_or(width),
            Op::And | Op::UnsignedMin | Op::UnsignedRemainder => of(0).min(of(1)),
            Op::Or | Op::Xor | Op::UnsignedMax | Op::SignedMin => of(0).max(of(1)),
            Op::SignedMax => match [of(0), of(1)] {
                [left, right] if left.min(right) < width => left.max(right).min(width - 1),
                _ => width,
            },
            Op::Select => of(1).max(of(2)),
            Op::UnsignedShiftRight => of(0).saturating_sub(count().unwrap_or(0)),
            Op::ShiftLeft => count().map_or(width, |count| of(0) + count),
            Op::CountBits => 7,
            Op::Add | Op::Multiply => {
                let [left, right] = [of(0), of(1)];
                let keeps_sign =
                    operation.flags.contains(Flags::NO_SIGNED_WRAP) && left.max(right) < width;
                let most = if operation.op == Op::Add { left.max(right) + 1 } else { left + right };
                most.min(width - u32::from(keeps_sign))
            }
            _ => width,
        };
        used.min(width)
    }
}
