//! Integers of any width up to 64 bits, in containers whose upper bits are clear. [`super::wide`]
//! has the wider ones.

use lanec_ir::{self as ir, Op, Value};

use super::types::container;
use super::vectors::is_split;
use super::{Code, Fault, Read};
use crate::tree::{self, BinaryOperator, IntegerPredicate, Type};

/// Whether the IR has arithmetic of this width.
pub(super) fn is_regular(bits: u32) -> bool {
    ir::Type::int(bits).is_some()
}

impl Code<'_, '_, '_> {
    /// Extends an integer of `bits` bits to fill its container. A boolean becomes an integer.
    pub(super) fn widened(&mut self, value: Value, bits: u32, is_signed: bool) -> Option<Value> {
        let builder = &mut *self.builder;
        let component = container(bits);
        let ty = Some(builder.type_of(value))
            .filter(|&ty| bits <= 64 && builder.module.types.component_type(ty) == component)?;
        Some(match u64::from(component.bits() - bits) {
            _ if bits == 1 => self.number_of_truth(value, ir::Type::I8, is_signed),
            spare if spare > 0 && is_signed => {
                let raised = builder.binary_with(Op::ShiftLeft, value, spare);
                let count = builder.int(ty, spare);
                builder.binary(Op::SignedShiftRight, raised, count)
            }
            _ => value,
        })
    }

    fn number_of_truth(&mut self, truth: Value, component: ir::Type, is_signed: bool) -> Value {
        let ty = self
            .builder
            .module
            .types
            .with_component_type(self.builder.function[truth].ty, component);
        let yes = self.builder.int(ty, if is_signed { u64::MAX } else { 1 });
        let no = self.builder.zero(ty);
        self.builder.select(truth, yes, no)
    }

    /// Truncates an integer to `bits` bits. It must be at least as wide as their container.
    pub(super) fn narrowed(&mut self, value: Value, bits: u32) -> Value {
        if bits == 1 {
            let bit = self.builder.binary_with(Op::And, value, 1);
            let zero = self.builder.zero(self.builder.type_of(value));
            return self.builder.compare(Op::NotEqual, bit, zero);
        }
        let resized = self.builder.resize(value, container(bits), false);
        if is_regular(bits) {
            resized
        } else {
            self.builder.binary_with(Op::And, resized, (1 << bits) - 1)
        }
    }

    pub(super) fn resize(
        &mut self,
        value: Value,
        from: u32,
        to: u32,
        is_signed: bool,
    ) -> Option<Value> {
        if from.max(to) > 64 {
            return self.resize_wide(value, [from, to], is_signed);
        }
        let whole = match from {
            1 if to > 1 => self.number_of_truth(value, container(to), is_signed),
            _ => self.widened(value, from, is_signed)?,
        };
        let whole =
            if to > from { self.builder.resize(whole, container(to), is_signed) } else { whole };
        Some(self.narrowed(whole, to))
    }

    /// Reads an integer operand as a scalar that the IR can index or switch with.
    pub(super) fn index(&mut self, operand: tree::Value, is_signed: bool) -> Read<Value> {
        let value = self.value(operand)?;
        let bits = self.integer_bits(self.type_of(operand)).ok_or(Fault::Types)?;
        let index = if bits > 64 {
            self.resize(value, bits, 64, false)
        } else {
            self.widened(value, bits, is_signed)
        };
        index.filter(|&index| self.builder.type_of(index).is_int()).ok_or(Fault::Types)
    }

    pub(super) fn integer_binary(
        &mut self,
        operator: BinaryOperator,
        flags: ir::Flags,
        bits: u32,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        let op = match operator {
            BinaryOperator::Add => Op::Add,
            BinaryOperator::Sub => Op::Subtract,
            BinaryOperator::Mul => Op::Multiply,
            BinaryOperator::UDiv => Op::UnsignedDivide,
            BinaryOperator::SDiv => Op::SignedDivide,
            BinaryOperator::URem => Op::UnsignedRemainder,
            BinaryOperator::SRem => Op::SignedRemainder,
            BinaryOperator::Shl => Op::ShiftLeft,
            BinaryOperator::LShr => Op::UnsignedShiftRight,
            BinaryOperator::AShr => Op::SignedShiftRight,
            BinaryOperator::And => Op::And,
            BinaryOperator::Or => Op::Or,
            _ => Op::Xor,
        };
        let ty = self.builder.type_of(a);
        let is_all_ones =
            self.builder.function.splat_scalar(b).is_some_and(ir::Scalar::is_all_ones);
        if bits > 64 {
            return self.wide_binary(op, bits, a, b);
        } else if op == Op::Xor && is_all_ones {
            return self.builder.try_emit(Op::Not, ty, &[a]);
        } else if is_regular(bits) || matches!(op, Op::And | Op::Or | Op::Xor) {
            return self
                .builder
                .try_instruction(ir::Operation::new(op, ty).with_flags(flags), &[a, b]);
        }
        let is_division = matches!(op, Op::SignedDivide | Op::SignedRemainder);
        let a = self.widened(a, bits, is_division || op == Op::SignedShiftRight)?;
        let b = self.widened(b, bits, is_division)?;
        let whole = self.builder.binary(op, a, b);
        Some(self.narrowed(whole, bits))
    }

    /// Compares integers of `bits` bits, or pointers if that is absent.
    pub(super) fn compare_integers(
        &mut self,
        predicate: IntegerPredicate,
        bits: Option<u32>,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        use IntegerPredicate::*;
        let op = match predicate {
            Eq => Op::Equal,
            Ne => Op::NotEqual,
            Ult | Ugt => Op::UnsignedLess,
            Ule | Uge => Op::UnsignedLessEqual,
            Slt | Sgt => Op::SignedLess,
            Sle | Sge => Op::SignedLessEqual,
        };
        let (mut a, mut b) =
            if matches!(predicate, Ugt | Uge | Sgt | Sge) { (b, a) } else { (a, b) };
        let is_signed = matches!(op, Op::SignedLess | Op::SignedLessEqual);
        match bits {
            Some(bits @ 65..) => return self.wide_compare(op, bits, a, b),
            Some(bits) if !matches!(predicate, Eq | Ne) => {
                (a, b) = (self.widened(a, bits, is_signed)?, self.widened(b, bits, is_signed)?)
            }
            _ => {}
        }
        self.builder.try_compare(op, a, b)
    }

    /// The width of each component of a type of numbers, and how many it has.
    pub(super) fn component_bits(&self, ty: Type) -> Option<(u32, u32)> {
        let components = self.tree.types.vector_length(ty).unwrap_or(1);
        Some((u32::try_from(self.tree.types.bits(ty)?).ok()?.checked_div(components)?, components))
    }

    /// A `bitcast` between numbers. Components of odd widths lie side by side with no gaps.
    pub(super) fn reinterpret(
        &mut self,
        value: Value,
        from: Type,
        to: Type,
        ty: ir::Type,
    ) -> Option<Value> {
        let is_plain = |ty| {
            !is_split(&self.tree.types, ty)
                && self.component_bits(ty).is_some_and(|(bits, _)| is_regular(bits) || bits == 128)
        };
        if is_plain(from) && is_plain(to) {
            return self.builder.try_emit(Op::Bitcast, ty, &[value]);
        }
        let limbs = self.pack(value, from)?;
        self.unpack(&limbs, to)
    }
}
