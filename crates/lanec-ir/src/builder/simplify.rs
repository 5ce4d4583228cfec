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
            (Op::Extract, &[whole]) => self.simplify_extract(ty, whole, operation.index()),
            (Op::Insert, &[whole, part]) => self.simplify_insert(whole, part, operation.index()),
            (Op::Swizzle, &[vector]) => self.simplify_swizzle(operation, vector),
            (Op::ExtractComponent, &[vector, index]) => {
                Some(self.extract(vector, self.constant_component(vector, index)?))
            }
            (Op::InsertComponent, &[vector, component, index]) => {
                Some(self.insert(vector, self.constant_component(vector, index)?, component))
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
            (op, &[left, right]) if op.has(Traits::COMPONENTWISE) => {
                self.simplify_binary(op, ty, left, right)
            }
            _ => None,
        }
    }

    fn operand_of(&self, op: Op, value: Value) -> Option<Value> {
        (self.function[value].op == op).then(|| self.function.operands(value)[0])
    }

    fn constant_component(&self, vector: Value, index: Value) -> Option<u32> {
        let index = self.function.scalar(index)?.bits;
        (index < self.module.types.components(self.type_of(vector)).into()).then_some(index as u32)
    }

    fn component_scalar(&self, value: Value, component: u32) -> Option<Scalar> {
        let is_vector = self.function[value].op == Op::Composite;
        self.function.scalar(if is_vector {
            *self.function.operands(value).get(component as usize)?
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
                    .reduce(|sum, component| self.binary(Op::FloatAdd, sum, component));
            }
            _ => {}
        }
        let rule = operation.op.info().fold?;
        let component_type = self.module.types.component_type(operation.ty);
        let mut components = Values::new();
        for component in 0..self.module.types.components(operation.ty) {
            let arguments: Option<SmallVec<[Scalar; 3]>> =
                operands.iter().map(|&operand| self.component_scalar(operand, component)).collect();
            components.push(self.scalar(rule(&arguments?, component_type)?));
        }
        Some(self.vector(&components))
    }

    fn fold_bitcast(&mut self, value: Value, ty: Type) -> Option<Value> {
        let mut bytes = SmallVec::<[u8; 32]>::new();
        for component in 0..self.module.types.components(self.type_of(value)) {
            let scalar = self.component_scalar(value, component)?;
            bytes.extend_from_slice(&scalar.bits.to_le_bytes()[..scalar.width() as usize / 8]);
        }
        let component_type = self.module.types.component_type(ty);
        let bits = |component: &[u8]| {
            component.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
        };
        let components = bytes
            .chunks(component_type.bits() as usize / 8)
            .map(|component| self.int(component_type, bits(component)));
        let components: Values = components.collect();
        Some(self.vector(&components))
    }

    /// Parts that all come from one composite are that composite, or a swizzle of it.
    fn simplify_construct(&mut self, ty: Type, parts: &[Value]) -> Option<Value> {
        let whole = self.operand_of(Op::Extract, *parts.first()?)?;
        if parts.iter().any(|&part| self.operand_of(Op::Extract, part) != Some(whole)) {
            return None;
        }
        let indices = parts.iter().map(|&part| self.function[part].index());
        let types = &self.module.types;
        let is_short_vector = |ty| types.components(ty) > 1 && !types.is_long_vector(ty);
        if is_short_vector(ty) && is_short_vector(self.type_of(whole)) {
            let components: SmallVec<[u8; 16]> = indices.map(|index| index as u8).collect();
            return Some(self.swizzle(whole, &components));
        }
        (self.type_of(whole) == ty && indices.eq(0..parts.len() as u32)).then_some(whole)
    }

    fn simplify_extract(&mut self, ty: Type, whole: Value, index: u32) -> Option<Value> {
        let made_by = self.function[whole];
        let operands = self.function.operands(whole);
        match made_by.op {
            Op::Construct | Op::Composite => Some(operands[index as usize]),
            Op::Zero => Some(self.zero(ty)),
            Op::Undefined => Some(self.undefined(ty)),
            Op::Insert if made_by.index() == index => Some(operands[1]),
            Op::Insert => {
                // A handle must be found at any price; a number is not worth a long search.
                let limit = if self.module.types.holds_handle(ty) { usize::MAX } else { 32 };
                let passes = |&value: &Value| self.function[value].index() != index;
                let mut chain =
                    std::iter::successors(Some(whole), |&value| self.operand_of(Op::Insert, value))
                        .take(limit);
                let origin =
                    chain.find(|value| self.function[*value].op != Op::Insert || !passes(value))?;
                Some(self.extract(origin, index))
            }
            Op::Swizzle => Some(self.extract(operands[0], made_by.components().get(index).into())),
            _ => None,
        }
    }

    fn simplify_insert(&mut self, whole: Value, part: Value, index: u32) -> Option<Value> {
        if self.operand_of(Op::Extract, part) == Some(whole) && self.function[part].index() == index
        {
            return Some(whole);
        }
        let ty = self.type_of(whole);
        let op = self.function[whole].op;
        let is_open = op.is_constant()
            || op == Op::Construct
            || op == Op::Insert && self.module.types.components(ty) > 1;
        (is_open && self.module.types.part_count(ty)? <= 16).then(|| {
            let mut parts = self.parts(whole);
            parts[index as usize] = part;
            self.construct(ty, &parts)
        })
    }

    fn simplify_swizzle(&mut self, operation: &Operation, vector: Value) -> Option<Value> {
        let count = self.module.types.components(operation.ty);
        let components = (0..count).map(|position| u32::from(operation.components().get(position)));
        if self.type_of(vector) == operation.ty && components.clone().eq(0..count) {
            return Some(vector);
        }
        let op = self.function[vector].op;
        (op.is_constant() || matches!(op, Op::Construct | Op::Swizzle)).then(|| {
            let parts: Values =
                components.map(|component| self.extract(vector, component)).collect();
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
                let components: Values =
                    (0..yes.len()).map(|at| self.select(conditions[at], yes[at], no[at])).collect();
                Some(self.vector(&components))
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
