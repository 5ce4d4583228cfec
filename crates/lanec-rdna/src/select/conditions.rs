//! Comparisons, booleans and choices.
//!
//! Every boolean is a lane mask. A comparison of scalar integers is made again wherever it decides
//! something, so that the scalar condition code (SCC) never has to live longer than a moment.

use lanec_ir::{Category, Op, Type, Value};

use super::floats::for_type;
use super::{Number, Selector};
use crate::isa::Opcode::{self, *};
use crate::mir::Operand;

/// The classes of `v_cmp_class` that are the two infinities, and all of them.
const INFINITIES: u32 = 0x204;
const ALL_CLASSES: u32 = 0x3ff;

#[derive(Clone, Copy)]
pub(super) enum Condition {
    Divergent(Number),
    /// A mask on which the active lanes agree.
    Uniform(Number),
    /// A scalar comparison that has not been made yet.
    Comparison(Opcode, [Number; 2]),
}

impl Selector<'_> {
    pub(super) fn comparison(&mut self, value: Value) -> Number {
        let condition = self.comparison_as_condition(value, false);
        self.mask_of(condition)
    }

    fn comparison_as_condition(&mut self, value: Value, is_inverted: bool) -> Condition {
        let op = self.source[value].op;
        let operands = self.source.operands(value);
        let ty = self.source[operands[0]].ty;
        if ty.is_float() {
            return Condition::Divergent(self.compare_floats(op, operands, is_inverted));
        } else if ty == Type::BOOL {
            let masks = [0, 1].map(|at| self.number(operands[at]));
            let opcode = if (op == Op::Equal) != is_inverted { s_xnor_b32 } else { s_xor_b32 };
            return Condition::Divergent(self.emit(opcode, &masks));
        }
        let is_signed = matches!(op, Op::SignedLess | Op::SignedLessEqual);
        let [left, right] = [0, 1].map(|at| self.extended(operands[at], is_signed));
        match op {
            _ if !is_inverted => self.compare(op, left, right),
            Op::Equal => self.compare(Op::NotEqual, left, right),
            Op::NotEqual => self.compare(Op::Equal, left, right),
            Op::SignedLess => self.compare(Op::SignedLessEqual, right, left),
            Op::SignedLessEqual => self.compare(Op::SignedLess, right, left),
            Op::UnsignedLess => self.compare(Op::UnsignedLessEqual, right, left),
            _ => self.compare(Op::UnsignedLess, right, left),
        }
    }

    fn compare_floats(&mut self, op: Op, operands: &[Value], is_inverted: bool) -> Number {
        let ty = self.source[operands[0]].ty;
        let left = self.float_source(operands[0]);
        let opcodes = match (op, is_inverted) {
            (Op::IsInfinite, _) => {
                let classes = if is_inverted { ALL_CLASSES ^ INFINITIES } else { INFINITIES };
                return self.is_in_classes(ty, left, Number::word(classes));
            }
            (Op::FloatLess, false) => [v_cmp_lt_f16, v_cmp_lt_f32, v_cmp_lt_f64],
            (Op::FloatLess, true) => [v_cmp_nlt_f16, v_cmp_nlt_f32, v_cmp_nlt_f64],
            (Op::FloatLessEqual, false) => [v_cmp_le_f16, v_cmp_le_f32, v_cmp_le_f64],
            (Op::FloatLessEqual, true) => [v_cmp_nle_f16, v_cmp_nle_f32, v_cmp_nle_f64],
            _ if (op == Op::FloatEqual) != is_inverted => {
                [v_cmp_eq_f16, v_cmp_eq_f32, v_cmp_eq_f64]
            }
            _ => [v_cmp_neq_f16, v_cmp_neq_f32, v_cmp_neq_f64],
        };
        // `IsNan` compares its one operand with itself.
        let right = self.float_source(operands[operands.len() - 1]);
        self.emit(for_type(opcodes, ty), &[left, right])
    }

    /// Whether a float is in any of the classes, which are numbered as for `llvm.is.fpclass`.
    pub(super) fn is_in_classes(&mut self, ty: Type, x: Number, classes: Number) -> Number {
        self.emit(for_type([v_cmp_class_f16, v_cmp_class_f32, v_cmp_class_f64], ty), &[x, classes])
    }

    /// Compares two integers of one width.
    pub(super) fn compare(&mut self, op: Op, left: Number, right: Number) -> Condition {
        if left.is_wide() && left.high == right.high {
            let unsigned = match op {
                Op::SignedLess => Op::UnsignedLess,
                Op::SignedLessEqual => Op::UnsignedLessEqual,
                _ => op,
            };
            return self.compare(unsigned, left.low_half(), right.low_half());
        }
        let (scalar, wide_scalar, vector, wide_vector) = match op {
            Op::Equal => (s_cmp_eq_u32, Some(s_cmp_eq_u64), v_cmp_eq_u32, v_cmp_eq_u64),
            Op::NotEqual => (s_cmp_lg_u32, Some(s_cmp_lg_u64), v_cmp_ne_u32, v_cmp_ne_u64),
            Op::SignedLess => (s_cmp_lt_i32, None, v_cmp_lt_i32, v_cmp_lt_i64),
            Op::SignedLessEqual => (s_cmp_le_i32, None, v_cmp_le_i32, v_cmp_le_i64),
            Op::UnsignedLess => (s_cmp_lt_u32, None, v_cmp_lt_u32, v_cmp_lt_u64),
            _ => (s_cmp_le_u32, None, v_cmp_le_u32, v_cmp_le_u64),
        };
        let sources = [left, right];
        let (scalar, vector) =
            if left.is_wide() { (wide_scalar, wide_vector) } else { (Some(scalar), vector) };
        match scalar {
            _ if !self.is_scalar(&sources) => Condition::Divergent(self.emit(vector, &sources)),
            Some(scalar) => Condition::Comparison(scalar, sources),
            None => Condition::Uniform(self.emit(vector, &sources)),
        }
    }

    /// The comparison that a boolean is, or is the opposite of.
    fn as_comparison(&self, value: Value) -> Option<(Value, bool)> {
        let opposite = self.made_by(value, Op::Not).map(|operands| operands[0]);
        let inner = opposite.unwrap_or(value);
        let is_comparison = self.source[inner].op.category() == Category::Comparison;
        is_comparison.then_some((inner, opposite.is_some()))
    }

    pub(super) fn condition(&mut self, value: Value) -> Condition {
        if let Some((comparison, is_inverted)) = self.as_comparison(value)
            && let &[left, right] = self.source.operands(comparison)
            && self.source[left].ty.is_int()
            && let numbers = [left, right].map(|operand| self.number(operand))
            && self.is_scalar(&numbers)
        {
            return self.comparison_as_condition(comparison, is_inverted);
        }
        let mask = self.number(value);
        match self.divergence.is_divergent(value) {
            true => Condition::Divergent(mask),
            false => Condition::Uniform(mask),
        }
    }

    pub(super) fn mask_of(&mut self, condition: Condition) -> Number {
        match condition {
            Condition::Divergent(mask) | Condition::Uniform(mask) => mask,
            Condition::Comparison(..) => self.choose(condition, Number::ONES, Number::ZERO),
        }
    }

    /// Sets SCC if the condition holds in any active lane.
    pub(super) fn set_scc(&mut self, condition: Condition) {
        match condition {
            Condition::Comparison(opcode, sources) => self.emit_into(opcode, &[], &sources),
            Condition::Divergent(mask) | Condition::Uniform(mask) => {
                self.emit_into(s_and_b32, &[Operand::NULL.into()], &[mask, Number::EXEC]);
            }
        }
    }

    /// Only singles may have modifiers.
    pub(super) fn choose(&mut self, condition: Condition, yes: Number, no: Number) -> Number {
        let has_modifiers = yes.low.has_modifiers() || no.low.has_modifiers();
        let is_divergent = matches!(condition, Condition::Divergent(_));
        let mask = if is_divergent || has_modifiers || !self.is_scalar(&[yes, no]) {
            Some(self.mask_of(condition))
        } else {
            self.set_scc(condition);
            None
        };
        self.by_halves([yes, no], |this, [yes, no]| match mask {
            _ if yes == no && !has_modifiers => yes,
            Some(mask) => this.emit(v_cndmask_b32, &[no, yes, mask]),
            None => this.emit(s_cselect_b32, &[yes, no]),
        })
    }

    /// `Op::Select`
    pub(super) fn selection(&mut self, value: Value) -> Number {
        let operands = self.source.operands(value);
        let ty = self.source[value].ty;
        let [yes, no] = [1, 2].map(|at| match ty {
            Type::F32 => self.float_source(operands[at]),
            _ => self.number(operands[at]),
        });
        match self.condition(operands[0]) {
            Condition::Divergent(mask) if ty == Type::BOOL => {
                let chosen = self.integer(Op::And, mask, yes);
                let other = match no.bits() {
                    _ if yes == Number::ONES => no,
                    Some(0) => no,
                    _ => self.emit(s_and_not1_b32, &[no, mask]),
                };
                self.integer(Op::Or, chosen, other)
            }
            condition => self.choose(condition, yes, no),
        }
    }

    /// `And`, `Or`, `Xor` or `Not` of booleans.
    pub(super) fn mask_operation(&mut self, value: Value) -> Number {
        let op = self.source[value].op;
        let operands = self.source.operands(value);
        if let Some((comparison, is_inverted)) = self.as_comparison(value) {
            let condition = self.comparison_as_condition(comparison, is_inverted);
            return self.mask_of(condition);
        }
        let left = self.number(operands[0]);
        let right = operands.get(1).map_or(Number::ONES, |&right| self.number(right));
        self.integer(if op == Op::Not { Op::Xor } else { op }, left, right)
    }

    /// A boolean as the number 0 or 1, as memory and other functions hold it.
    pub(super) fn mask_as_number(&mut self, mask: Number) -> Number {
        match mask.bits() {
            Some(bits) => Number::word(bits as u32 & 1),
            None => self.choose(Condition::Divergent(mask), Number::word(1), Number::ZERO),
        }
    }

    pub(super) fn number_as_mask(&mut self, number: Number) -> Number {
        let is_set = self.compare(Op::NotEqual, number, Number::ZERO);
        self.mask_of(is_set)
    }
}
