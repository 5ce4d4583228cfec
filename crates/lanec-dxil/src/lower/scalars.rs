//! The scalars that stand for each value. Those of a vector, array or struct lie side by side in one pool.

use cranelift_entity::EntityRef;
use lanec_ir::{self as ir, Op, Type, TypeData, Value};
use lanec_source::Diagnostic;
use smallvec::smallvec;

use super::{Lanes, Lowerer};
use crate::llvm::{self, Ty, Val};

/// The most scalars that the values of one function may have together.
const MOST_SCALARS: usize = 1 << 23;

impl Lowerer<'_, '_> {
    /// A handle counts as one.
    pub(super) fn scalar_count(&mut self, ty: Type) -> u32 {
        if let Some(known) = self.shared.scalar_counts[ty].checked_sub(1) {
            return known;
        }
        let count = match &self.types[ty] {
            TypeData::Void | TypeData::Pointer(_) => 0,
            TypeData::Vector(_, lanes) => u32::from(*lanes),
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

    pub(super) fn scalar_type(&self, ty: Type) -> Ty {
        let lane = self.types.lane_type(ty);
        if lane.is_scalar() { Ty::of(lane) } else { Ty::I32 }
    }

    /// Adds a constant for each scalar of a type.
    pub(super) fn fill(&mut self, ty: Type, constant: &llvm::Constant, lanes: &mut Lanes) {
        match self.types.part_count(ty) {
            _ if self.scalar_count(ty) == 0 => {}
            Some(count) => (0..count)
                .filter_map(|at| self.types.part(ty, at))
                .for_each(|part| self.fill(part, constant, lanes)),
            None => lanes.push(self.code.module.constant(self.scalar_type(ty), constant.clone())),
        }
    }

    pub(super) fn define(&mut self, value: Value, lanes: &[Val]) {
        self.ranges[value.index()] = Some((self.scalars.len() as u32, lanes.len() as u32));
        self.scalars.extend_from_slice(lanes);
    }

    pub(super) fn range(&mut self, value: Value) -> std::ops::Range<usize> {
        if self.ranges[value.index()].is_none() {
            self.instruction(value);
        }
        let (start, count) = self.ranges[value.index()].unwrap_or_default();
        start as usize..(start + count) as usize
    }

    pub(super) fn lanes(&mut self, value: Value) -> Lanes {
        let range = self.range(value);
        Lanes::from_slice(&self.scalars[range])
    }

    pub(super) fn scalar(&mut self, value: Value) -> Val {
        let start = self.range(value).start;
        self.scalars[start]
    }

    pub(super) fn all_lanes(&mut self, values: &[Value]) -> Lanes {
        let mut lanes = Lanes::new();
        for &value in values {
            let range = self.range(value);
            lanes.extend_from_slice(&self.scalars[range]);
        }
        lanes
    }

    /// Whether the function may grow by a value of this type. If not, nothing more is lowered.
    pub(super) fn has_room_for(&mut self, ty: Type) -> bool {
        let size =
            self.scalars.len() + self.code.instruction_count() + self.scalar_count(ty) as usize;
        if size > MOST_SCALARS {
            self.report(Diagnostic::limit(
                self.span,
                format!("a shader may have at most {MOST_SCALARS} scalars"),
            ));
        }
        size <= MOST_SCALARS
    }

    pub(super) fn rearrange(&mut self, operation: ir::Operation, operands: &[Value]) -> Lanes {
        let mut whole = self.lanes(operands[0]);
        match operation.op {
            Op::Swizzle => (0..self.types.lanes(operation.ty))
                .map(|at| whole[usize::from(operation.lanes().get(at))])
                .collect(),
            Op::ExtractLane => {
                let index = self.scalar(operands[1]);
                smallvec![self.code.choose(index, &whole)]
            }
            Op::InsertLane => {
                let (lane, index) = (self.scalar(operands[1]), self.scalar(operands[2]));
                for (position, old) in (0..).zip(&mut whole) {
                    let is_chosen = self.code.equals(index, position);
                    *old = self.code.select(is_chosen, lane, *old);
                }
                whole
            }
            _ => {
                let (start, part) = (
                    self.first_scalar(operation.ty, operation.immediates[0]),
                    self.lanes(operands[1]),
                );
                whole[start..start + part.len()].copy_from_slice(&part);
                whole
            }
        }
    }
}
