//! Constant folding, and the identities that hold exactly and need only a glance at the operands.

use smallvec::SmallVec;

use super::Builder;
use crate::{Op, Operation, Scalar, Traits, Type, Value, Values};

impl Builder<'_> {
    /// A simpler value than the pure `operation` would give, if there is one.
    pub(super) fn simplify(&mut self, operation: &Operation, operands: &[Value]) -> Option<Value> {
        let all_constant = operands.iter().all(|&operand| self.function[operand].op.is_constant());
        if all_constant && let Some(folded) = self.fold(operation, operands) {
            return Some(folded);
        }
        let ty = operation.ty;
        match (operation.op, operands) {
            (Op::Construct, _) => self.simplify_construct(ty, operands),
            (Op::Extract, &[whole]) => self.simplify_extract(ty, whole, operation.immediates[0]),
            (Op::Insert, &[whole, part]) => {
                self.simplify_insert(whole, part, operation.immediates[0])
            }
            (Op::Swizzle, &[vector]) => self.simplify_swizzle(operation, vector),
            (Op::ExtractLane, &[vector, index]) => {
                Some(self.extract(vector, self.constant_lane(vector, index)?))
            }
            (Op::InsertLane, &[vector, lane, index]) => {
                Some(self.insert(vector, self.constant_lane(vector, index)?, lane))
            }
            (Op::Select, &[condition, yes, no]) => self.simplify_select(condition, yes, no),
            (Op::Bitcast, &[value]) if self.type_of(value) == ty => Some(value),
            (Op::Bitcast, &[value]) => {
                self.operand_of(Op::Bitcast, value).map(|inner| self.bitcast(inner, ty))
            }
            (Op::Not | Op::FloatNegate, &[value]) => self.operand_of(operation.op, value),
            (Op::Offset, &[pointer, count]) => {
                (self.function.scalar(count)?.bits == 0).then_some(pointer)
            }
            (op, &[left, right]) if op.has(Traits::LANEWISE) => {
                self.simplify_binary(op, ty, left, right)
            }
            _ => None,
        }
    }

    fn operand_of(&self, op: Op, value: Value) -> Option<Value> {
        (self.function[value].op == op).then(|| self.function.operands(value)[0])
    }

    fn constant_lane(&self, vector: Value, index: Value) -> Option<u32> {
        let index = self.function.scalar(index)?.bits;
        (index < self.module.types.lanes(self.type_of(vector)).into()).then_some(index as u32)
    }

    fn lane_scalar(&self, value: Value, lane: u32) -> Option<Scalar> {
        let is_vector = self.function[value].op == Op::Composite;
        self.function.scalar(if is_vector {
            *self.function.operands(value).get(lane as usize)?
        } else {
            value
        })
    }

    fn fold(&mut self, operation: &Operation, operands: &[Value]) -> Option<Value> {
        match (operation.op, operands) {
            (Op::Construct, _) => return Some(self.emit(Op::Composite, operation.ty, operands)),
            (Op::Bitcast, &[value]) => return self.fold_bitcast(value, operation.ty),
            (Op::Dot, &[left, right]) => {
                let products = self.binary(Op::FloatMultiply, left, right);
                return self
                    .parts(products)
                    .into_iter()
                    .reduce(|sum, lane| self.binary(Op::FloatAdd, sum, lane));
            }
            _ => {}
        }
        let rule = operation.op.info().fold?;
        let lane_type = self.module.types.lane_type(operation.ty);
        let mut lanes = Values::new();
        for lane in 0..self.module.types.lanes(operation.ty) {
            let arguments: Option<SmallVec<[Scalar; 3]>> =
                operands.iter().map(|&operand| self.lane_scalar(operand, lane)).collect();
            lanes.push(self.scalar(rule(&arguments?, lane_type)?));
        }
        Some(self.vector(&lanes))
    }

    fn fold_bitcast(&mut self, value: Value, ty: Type) -> Option<Value> {
        let mut bytes = SmallVec::<[u8; 32]>::new();
        for lane in 0..self.module.types.lanes(self.type_of(value)) {
            let scalar = self.lane_scalar(value, lane)?;
            bytes.extend_from_slice(&scalar.bits.to_le_bytes()[..scalar.width() as usize / 8]);
        }
        let lane_type = self.module.types.lane_type(ty);
        let bits =
            |lane: &[u8]| lane.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let lanes =
            bytes.chunks(lane_type.bits() as usize / 8).map(|lane| self.int(lane_type, bits(lane)));
        let lanes: Values = lanes.collect();
        Some(self.vector(&lanes))
    }

    /// Parts that all come from one composite are that composite, or a swizzle of it.
    fn simplify_construct(&mut self, ty: Type, parts: &[Value]) -> Option<Value> {
        let whole = self.operand_of(Op::Extract, *parts.first()?)?;
        if parts.iter().any(|&part| self.operand_of(Op::Extract, part) != Some(whole)) {
            return None;
        }
        let indices = parts.iter().map(|&part| self.function[part].immediates[0]);
        if self.module.types.lanes(ty) > 1 && self.module.types.lanes(self.type_of(whole)) > 1 {
            let lanes: SmallVec<[u8; 16]> = indices.map(|index| index as u8).collect();
            return Some(self.swizzle(whole, &lanes));
        }
        (self.type_of(whole) == ty && indices.eq(0..parts.len() as u32)).then_some(whole)
    }

    fn simplify_extract(&mut self, ty: Type, whole: Value, index: u32) -> Option<Value> {
        let (made_by, operands) = (self.function[whole], self.function.operands(whole));
        match made_by.op {
            Op::Construct | Op::Composite => Some(operands[index as usize]),
            Op::Zero => Some(self.zero(ty)),
            Op::Undefined => Some(self.undefined(ty)),
            Op::Insert if made_by.immediates[0] == index => Some(operands[1]),
            Op::Insert => {
                // A handle must be found at any price; a number is not worth a long search.
                let limit = if self.module.types.holds_handle(ty) { usize::MAX } else { 32 };
                let passes = |&value: &Value| self.function[value].immediates[0] != index;
                let mut chain =
                    std::iter::successors(Some(whole), |&value| self.operand_of(Op::Insert, value))
                        .take(limit);
                let origin =
                    chain.find(|value| self.function[*value].op != Op::Insert || !passes(value))?;
                Some(self.extract(origin, index))
            }
            Op::Swizzle => Some(self.extract(operands[0], made_by.lanes().get(index).into())),
            _ => None,
        }
    }

    fn simplify_insert(&mut self, whole: Value, part: Value, index: u32) -> Option<Value> {
        if self.operand_of(Op::Extract, part) == Some(whole)
            && self.function[part].immediates[0] == index
        {
            return Some(whole);
        }
        let ty = self.type_of(whole);
        let op = self.function[whole].op;
        let is_open = op.is_constant()
            || op == Op::Construct
            || op == Op::Insert && self.module.types.lanes(ty) > 1;
        (is_open && self.module.types.part_count(ty)? <= 16).then(|| {
            let mut parts = self.parts(whole);
            parts[index as usize] = part;
            self.construct(ty, &parts)
        })
    }

    fn simplify_swizzle(&mut self, operation: &Operation, vector: Value) -> Option<Value> {
        let count = self.module.types.lanes(operation.ty);
        let lanes = (0..count).map(|position| u32::from(operation.lanes().get(position)));
        if self.type_of(vector) == operation.ty && lanes.clone().eq(0..count) {
            return Some(vector);
        }
        let op = self.function[vector].op;
        (op.is_constant() || matches!(op, Op::Construct | Op::Swizzle)).then(|| {
            let parts: Values = lanes.map(|lane| self.extract(vector, lane)).collect();
            self.vector(&parts)
        })
    }

    fn simplify_select(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        let truth = |value| {
            self.function
                .splat_scalar(value)
                .filter(|scalar| scalar.ty == Type::BOOL)
                .map(|s| s.bits)
        };
        match (truth(condition), truth(yes), truth(no)) {
            (Some(1), _, _) => Some(yes),
            (Some(_), _, _) => Some(no),
            _ if yes == no => Some(yes),
            (_, Some(1), Some(0)) => Some(condition),
            (_, Some(0), Some(1)) => Some(self.unary(Op::Not, condition)),
            _ if self.function[condition].op == Op::Composite => {
                let [conditions, yes, no] = [condition, yes, no].map(|value| self.parts(value));
                let lanes: Values =
                    (0..yes.len()).map(|at| self.select(conditions[at], yes[at], no[at])).collect();
                Some(self.vector(&lanes))
            }
            _ => self.operand_of(Op::Not, condition).map(|opposite| self.select(opposite, no, yes)),
        }
    }

    fn simplify_binary(&mut self, op: Op, ty: Type, left: Value, right: Value) -> Option<Value> {
        use Op::*;
        if left == right {
            return match op {
                And | Or | SignedMin | SignedMax | UnsignedMin | UnsignedMax => Some(left),
                Subtract | Xor | NotEqual | SignedLess | UnsignedLess => Some(self.zero(ty)),
                Equal | SignedLessEqual | UnsignedLessEqual => Some(self.int(ty, 1)),
                _ => None,
            };
        }
        let constant = self.function.splat_scalar(right)?;
        match (op, constant.bits) {
            (Add | Subtract | Or | Xor | ShiftLeft | SignedShiftRight | UnsignedShiftRight, 0) => {
                Some(left)
            }
            (Multiply | SignedDivide | UnsignedDivide, 1) => Some(left),
            (Multiply | And, 0) => Some(right),
            (And, _) if constant.is_all_ones() => Some(left),
            (Or, _) if constant.is_all_ones() => Some(right),
            (FloatMultiply | FloatDivide, _) if constant.float() == 1.0 => Some(left),
            // A boolean that was widened to a number and is tested again.
            (Equal | NotEqual, _) if self.function[left].op == Select => {
                let &[condition, yes, no] = self.function.operands(left) else { return None };
                self.function.splat_scalar(yes).and(self.function.splat_scalar(no))?;
                let [yes, no] = [yes, no].map(|arm| self.compare(op, arm, right));
                Some(self.select(condition, yes, no))
            }
            _ => None,
        }
    }
}
