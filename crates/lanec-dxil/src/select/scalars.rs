//! The scalars that stand for each value. Those of a vector, array or struct lie side by side in
//! one pool.

use cranelift_entity::EntityRef;
use lanec_ir::{self as ir, Op, Type, TypeData, Value};

use super::{Scalars, Selector};
use crate::llvm::{self, Ty, Val};

impl Selector<'_, '_> {
    /// A handle counts as one.
    pub(super) fn scalar_count(&mut self, ty: Type) -> u32 {
        if let Some(known) = self.shared.scalar_counts[ty].checked_sub(1) {
            return known;
        }
        let count = match &self.types[ty] {
            TypeData::Void | TypeData::Pointer(_) => 0,
            TypeData::Vector(_, count) if !self.types.is_long_vector(ty) => u32::from(*count),
            TypeData::Array(array) => {
                self.scalar_count(array.element).saturating_mul(array.length.unwrap_or(0))
            }
            TypeData::Struct(fields) => fields
                .members
                .iter()
                .fold(0_u32, |sum, member| sum.saturating_add(self.scalar_count(member.ty))),
            _ => 1,
        };
        self.shared.scalar_counts[ty] = count.saturating_add(1);
        count
    }

    /// Where a part's scalars start among those of the whole.
    pub(super) fn first_scalar(&mut self, whole: Type, index: u32) -> usize {
        match &self.types[whole] {
            TypeData::Array(array) => self.scalar_count(array.element) as usize * index as usize,
            TypeData::Struct(fields) => fields.members[..index as usize]
                .iter()
                .map(|member| self.scalar_count(member.ty) as usize)
                .sum(),
            _ => index as usize,
        }
    }

    pub(super) fn scalar_type(&mut self, ty: Type) -> Ty {
        match self.types.component_type(ty) {
            _ if ty.is_scalar() => Ty::of(ty),
            _ if self.types.is_long_vector(ty) => {
                self.require(9, "a vector of more than four components");
                super::passed_type(self.types, ty, self.code.module)
            }
            scalar if scalar.is_scalar() => Ty::of(scalar),
            _ => super::nodes::object_type(&self.types[ty], self.code.module).unwrap_or(Ty::I32),
        }
    }

    /// Adds a constant for each scalar of a type.
    pub(super) fn fill(&mut self, ty: Type, constant: &llvm::Constant, scalars: &mut Scalars) {
        match self.types.part_count(ty).filter(|_| !self.types.is_long_vector(ty)) {
            _ if self.scalar_count(ty) == 0 => {}
            Some(count) => (0..count)
                .filter_map(|at| self.types.part(ty, at))
                .for_each(|part| self.fill(part, constant, scalars)),
            None => {
                let ty = self.scalar_type(ty);
                scalars.push(self.code.module.constant(ty, constant.clone()));
            }
        }
    }

    pub(super) fn define(&mut self, value: Value, scalars: &[Val]) {
        self.ranges[value.index()] = Some((self.scalars.len() as u32, scalars.len() as u32));
        self.scalars.extend_from_slice(scalars);
    }

    pub(super) fn range(&mut self, value: Value) -> std::ops::Range<usize> {
        if self.ranges[value.index()].is_none() {
            self.instruction(value);
        }
        let (start, count) = self.ranges[value.index()].unwrap_or_default();
        start as usize..(start + count) as usize
    }

    pub(super) fn scalars_of(&mut self, value: Value) -> Scalars {
        let range = self.range(value);
        Scalars::from_slice(&self.scalars[range])
    }

    pub(super) fn scalar(&mut self, value: Value) -> Val {
        let start = self.range(value).start;
        self.scalars[start]
    }

    pub(super) fn all_scalars(&mut self, values: &[Value]) -> Scalars {
        let mut scalars = Scalars::new();
        for &value in values {
            let range = self.range(value);
            scalars.extend_from_slice(&self.scalars[range]);
        }
        scalars
    }

    /// Makes each component of a scalar or a vector that is used. Nothing reads the others.
    pub(super) fn each_used(
        &mut self,
        value: Value,
        mut make: impl FnMut(&mut Self, u32) -> Val,
    ) -> Scalars {
        let ty = self.function[value].ty;
        let (count, scalar) = (self.scalar_count(ty), self.scalar_type(ty));
        let component = |at| match count == 1 && !ty.is_scalar() || self.used.is_used(value, at) {
            true => make(self, at),
            false => self.code.undefined(scalar),
        };
        (0..count).map(component).collect()
    }

    /// Takes the components that are used from the struct that a call has given.
    pub(super) fn extract_used(&mut self, value: Value, result: Val) -> Scalars {
        self.each_used(value, |selector, at| selector.code.extract(result, at as usize))
    }

    pub(super) fn rearrange(&mut self, operation: ir::Operation, operands: &[Value]) -> Scalars {
        let mut whole = self.scalars_of(operands[0]);
        match operation.op {
            Op::Swizzle => (0..self.types.components(operation.ty))
                .map(|at| whole[usize::from(operation.components().get(at))])
                .collect(),
            _ => {
                let start = self.first_scalar(operation.ty, operation.index());
                let part = self.scalars_of(operands[1]);
                whole[start..start + part.len()].copy_from_slice(&part);
                whole
            }
        }
    }
}
