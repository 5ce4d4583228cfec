//! Integers of more than 64 bits, as limbs, and the packing of any value's bits into limbs.
//!
//! LLVM makes them when it sums a loop in closed form, widens a product, or takes a small struct as
//! one number.

use lanec_cl_builtins::Overload;
use lanec_ir::{self as ir, Builder, Hint, Op, Value, Values};

use super::Code;
use super::types::container;
use crate::tree::Type;

/// The lowest limb is first.
pub(super) type Limbs = Values;

pub(super) const LIMB: ir::Type = ir::Type::I64;

/// A product's code grows with the square of the width.
pub(super) const MOST_BITS: u32 = 8192;

pub(super) fn limb_count(bits: u32) -> usize {
    bits.div_ceil(64) as usize
}

/// The type of an integer of more than 64 bits.
pub(super) fn wide_layout(module: &mut ir::Module, bits: u32) -> Option<ir::Layout> {
    if bits > 128 {
        return module.array_layout(module.simple_layout(LIMB), limb_count(bits) as u64);
    }
    let pair = module.types.vector(LIMB, 2);
    Some(module.simple_layout(pair))
}

/// The 64 bits that start at a position. There are zeros beyond the end.
pub(super) fn field(builder: &mut Builder, limbs: &[Value], position: u32) -> Value {
    let (index, within) = (position as usize / 64, u64::from(position % 64));
    let low = builder.binary_with(Op::UnsignedShiftRight, limbs[index], within);
    let Some(&next) = limbs.get(index + 1).filter(|_| within > 0) else { return low };
    let high = builder.binary_with(Op::ShiftLeft, next, 64 - within);
    builder.binary(Op::Or, low, high)
}

/// Adds a limb's bits at a position where the limbs are clear.
pub(super) fn deposit(builder: &mut Builder, limbs: &mut [Value], bits: Value, position: u32) {
    let (index, within) = (position as usize / 64, u64::from(position % 64));
    let low = builder.binary_with(Op::ShiftLeft, bits, within);
    limbs[index] = builder.binary(Op::Or, limbs[index], low);
    if let Some(next) = limbs.get_mut(index + 1).filter(|_| within > 0) {
        let high = builder.binary_with(Op::UnsignedShiftRight, bits, 64 - within);
        *next = builder.binary(Op::Or, *next, high);
    }
}

fn select(builder: &mut Builder, condition: Value, yes: &[Value], no: &[Value]) -> Limbs {
    yes.iter().zip(no).map(|(&yes, &no)| builder.select(condition, yes, no)).collect()
}

fn shift(builder: &mut Builder, op: Op, limbs: &[Value], count: Value) -> Limbs {
    // Bits move towards the start of this list.
    let mut limbs: Limbs = limbs.into();
    let (onwards, back) = if op == Op::ShiftLeft {
        limbs.reverse();
        (Op::ShiftLeft, Op::UnsignedShiftRight)
    } else {
        (Op::UnsignedShiftRight, Op::ShiftLeft)
    };
    let zero = builder.zero(LIMB);
    let filling = match op {
        Op::SignedShiftRight => builder.binary_with(op, limbs[limbs.len() - 1], 63),
        _ => zero,
    };
    let limb_or_filling = |limbs: &Limbs, index: usize| *limbs.get(index).unwrap_or(&filling);
    for stage in 0..limbs.len().next_power_of_two().ilog2() {
        let bit = builder.binary_with(Op::And, count, 64 << stage);
        let stays = builder.compare(Op::Equal, bit, zero);
        let moved: Limbs =
            (0..limbs.len()).map(|index| limb_or_filling(&limbs, index + (1 << stage))).collect();
        limbs = select(builder, stays, &limbs, &moved);
    }
    let within = builder.binary_with(Op::And, count, 63);
    let rest = builder.binary_with(Op::Xor, within, 63);
    for index in 0..limbs.len() {
        // This takes two steps, since a shift by 64 would be unspecified.
        let crossing = builder.binary_with(back, limb_or_filling(&limbs, index + 1), 1);
        let crossing = builder.binary(back, crossing, rest);
        let kept = builder.binary(onwards, limbs[index], within);
        limbs[index] = builder.binary(Op::Or, kept, crossing);
    }
    if op == Op::ShiftLeft {
        limbs.reverse();
    }
    limbs
}

fn add_or_subtract(builder: &mut Builder, op: Op, left: &[Value], right: &[Value]) -> Limbs {
    let [zero, one] = [0, 1].map(|number| builder.int(LIMB, number));
    let mut carry = zero;
    let sums = left.iter().zip(right).map(|(&left, &right)| {
        let partial = builder.binary(op, left, right);
        let sum = builder.binary(op, partial, carry);
        let [first, second] = [(left, partial), (partial, sum)].map(|(before, after)| match op {
            Op::Add => builder.compare(Op::UnsignedLess, after, before),
            _ => builder.compare(Op::UnsignedLess, before, after),
        });
        let wraps = builder.binary(Op::Or, first, second);
        carry = builder.select(wraps, one, zero);
        sum
    });
    sums.collect()
}

fn multiply(builder: &mut Builder, left: &[Value], right: &[Value]) -> Option<Limbs> {
    let mut product = Limbs::from_elem(builder.zero(LIMB), left.len());
    for (row, &factor) in left.iter().enumerate() {
        let lows = right[..right.len() - row].iter();
        let lows: Limbs = lows.map(|&limb| builder.binary(Op::Multiply, factor, limb)).collect();
        let highs = right[..right.len() - row - 1]
            .iter()
            .map(|&limb| Overload::build_matching(builder, "mul_hi", false, LIMB, &[factor, limb]));
        let highs: Limbs = highs.collect::<Option<_>>()?;
        for (start, addend) in [(row, lows), (row + 1, highs)] {
            let sum = add_or_subtract(builder, Op::Add, &product[start..], &addend);
            product[start..].copy_from_slice(&sum);
        }
    }
    Some(product)
}

fn compare(builder: &mut Builder, op: Op, left: &[Value], right: &[Value]) -> Value {
    let below_top = match op {
        Op::SignedLess => Op::UnsignedLess,
        Op::SignedLessEqual => Op::UnsignedLessEqual,
        _ => op,
    };
    let lowest = builder.compare(below_top, left[0], right[0]);
    (1..left.len()).fold(lowest, |so_far, index| {
        let op = if index + 1 == left.len() { op } else { below_top };
        let [is_tie, holds] =
            [Op::Equal, op].map(|op| builder.compare(op, left[index], right[index]));
        builder.select(is_tie, so_far, holds)
    })
}

/// The unsigned quotient and remainder. Each turn of a loop moves one bit of the dividend into the
/// remainder, and one bit of the quotient into the place that it leaves.
fn divide(builder: &mut Builder, dividend: &[Value], divisor: &[Value]) -> [Limbs; 2] {
    let count = dividend.len();
    let [zero, one, turns] = [0, 1, 64 * count as u64].map(|number| builder.int(LIMB, number));
    let initial: Values = dividend.iter().copied().chain(vec![zero; count + 1]).collect();
    let (construct, state) = builder.begin_loop(&initial, &[], Hint::KeepLoop);
    let (both, turn) = (&state[..2 * count], state[2 * count]);
    let is_done = builder.compare(Op::Equal, turn, turns);
    builder.begin_if(is_done, Hint::None);
    builder.exit(construct, both);
    builder.end();
    builder.begin_continuing();
    let mut next = shift(builder, Op::ShiftLeft, both, one);
    let fits = compare(builder, Op::UnsignedLessEqual, divisor, &next[count..]);
    let reduced = add_or_subtract(builder, Op::Subtract, &next[count..], divisor);
    let remainder = select(builder, fits, &reduced, &next[count..]);
    next[count..].copy_from_slice(&remainder);
    let bit = builder.select(fits, one, zero);
    next[0] = builder.binary(Op::Or, next[0], bit);
    next.push(builder.binary(Op::Add, turn, one));
    builder.repeat(&next);
    let results = builder.end();
    // A loop in code that nothing reaches has no results.
    let results = if results.is_empty() { &initial } else { &results };
    [results[..count].into(), results[count..2 * count].into()]
}

fn is_negative(builder: &mut Builder, limbs: &[Value]) -> Value {
    let zero = builder.zero(LIMB);
    builder.compare(Op::SignedLess, limbs[limbs.len() - 1], zero)
}

fn negated_if(builder: &mut Builder, condition: Value, limbs: &[Value]) -> Limbs {
    let zero = Limbs::from_elem(builder.zero(LIMB), limbs.len());
    let negated = add_or_subtract(builder, Op::Subtract, &zero, limbs);
    select(builder, condition, &negated, limbs)
}

fn divide_signed(builder: &mut Builder, dividend: &[Value], divisor: &[Value]) -> [Limbs; 2] {
    let signs = [dividend, divisor].map(|limbs| is_negative(builder, limbs));
    let dividend = negated_if(builder, signs[0], dividend);
    let divisor = negated_if(builder, signs[1], divisor);
    let [quotient, remainder] = divide(builder, &dividend, &divisor);
    let differ = builder.binary(Op::Xor, signs[0], signs[1]);
    [negated_if(builder, differ, &quotient), negated_if(builder, signs[0], &remainder)]
}

impl Code<'_, '_, '_> {
    /// A scalar integer of any width, extended to fill its last limb.
    pub(super) fn limbs(&mut self, value: Value, bits: u32, is_signed: bool) -> Option<Limbs> {
        if bits <= 64 {
            let whole = self.widened(value, bits, is_signed)?;
            let is_scalar = self.builder.type_of(whole).is_int();
            return is_scalar
                .then(|| Limbs::from_elem(self.builder.resize(whole, LIMB, is_signed), 1));
        }
        let mut limbs = self.builder.parts(value);
        let top = limbs.last_mut()?;
        if is_signed {
            let spare = (bits.next_multiple_of(64) - bits).into();
            let raised = self.builder.binary_with(Op::ShiftLeft, *top, spare);
            *top = self.builder.binary_with(Op::SignedShiftRight, raised, spare);
        }
        Some(limbs)
    }

    /// The integer in the low `bits` bits of some limbs.
    pub(super) fn join_limbs(&mut self, limbs: &[Value], bits: u32) -> Option<Value> {
        if bits <= 64 {
            return Some(self.narrowed(limbs[0], bits));
        }
        let mut limbs = Limbs::from(&limbs[..limb_count(bits)]);
        let top = limbs.last_mut()?;
        let used = u64::MAX >> (bits.next_multiple_of(64) - bits);
        *top = self.builder.binary_with(Op::And, *top, used);
        let ty = wide_layout(self.builder.module, bits)?.ty;
        Some(self.builder.construct(ty, &limbs))
    }

    pub(super) fn resize_wide(
        &mut self,
        value: Value,
        [from, to]: [u32; 2],
        is_signed: bool,
    ) -> Option<Value> {
        let mut limbs = self.limbs(value, from, is_signed)?;
        let filling = if is_signed {
            self.builder.binary_with(Op::SignedShiftRight, *limbs.last()?, 63)
        } else {
            self.builder.zero(LIMB)
        };
        limbs.resize(limb_count(to), filling);
        self.join_limbs(&limbs, to)
    }

    pub(super) fn wide_binary(&mut self, op: Op, bits: u32, a: Value, b: Value) -> Option<Value> {
        let is_signed = matches!(op, Op::SignedDivide | Op::SignedRemainder);
        let a = self.limbs(a, bits, is_signed || op == Op::SignedShiftRight)?;
        let b = self.limbs(b, bits, is_signed)?;
        let builder = &mut *self.builder;
        let limbs = match op {
            Op::Add | Op::Subtract => add_or_subtract(builder, op, &a, &b),
            Op::Multiply => multiply(builder, &a, &b)?,
            Op::ShiftLeft | Op::SignedShiftRight | Op::UnsignedShiftRight => {
                shift(builder, op, &a, b[0])
            }
            Op::And | Op::Or | Op::Xor => {
                a.iter().zip(b).map(|(&a, b)| builder.binary(op, a, b)).collect()
            }
            _ => {
                let [quotient, remainder] = if is_signed {
                    divide_signed(builder, &a, &b)
                } else {
                    divide(builder, &a, &b)
                };
                if matches!(op, Op::SignedDivide | Op::UnsignedDivide) {
                    quotient
                } else {
                    remainder
                }
            }
        };
        self.join_limbs(&limbs, bits)
    }

    pub(super) fn wide_compare(&mut self, op: Op, bits: u32, a: Value, b: Value) -> Option<Value> {
        let is_signed = matches!(op, Op::SignedLess | Op::SignedLessEqual);
        let a = self.limbs(a, bits, is_signed)?;
        let b = self.limbs(b, bits, is_signed)?;
        Some(compare(self.builder, op, &a, &b))
    }

    /// The bits of a scalar or vector, with component 0 lowest.
    pub(super) fn pack(&mut self, value: Value, ty: Type) -> Option<Limbs> {
        let (bits, count) = self.component_bits(ty)?;
        let mut packed = Limbs::from_elem(self.builder.zero(LIMB), limb_count(bits * count));
        for (mut component, index) in self.components(value, ty).into_iter().zip(0..) {
            if self.builder.type_of(component).is_float() {
                component = self.builder.bitcast(component, container(bits));
            }
            for (limb, within) in self.limbs(component, bits, false)?.into_iter().zip(0..) {
                deposit(self.builder, &mut packed, limb, index * bits + 64 * within);
            }
        }
        Some(packed)
    }

    pub(super) fn unpack(&mut self, packed: &[Value], to: Type) -> Option<Value> {
        let (bits, count) = self.component_bits(to)?;
        let component_type = self.ty(self.reader.component_type(to)).ok()?;
        let components = (0..count).map(|index| {
            let positions = (index * bits..(index + 1) * bits).step_by(64);
            let limbs: Limbs = positions.map(|at| field(self.builder, packed, at)).collect();
            let component = self.join_limbs(&limbs, bits)?;
            Some(match component_type.is_float() {
                true => self.builder.bitcast(component, component_type),
                false => component,
            })
        });
        let components: Values = components.collect::<Option<_>>()?;
        self.vector_of(&components, to).ok()
    }
}
