//! The one answer to how many bytes a type takes, and where its parts lie.
//!
//! A type whose layout the program cannot see gets C's, with each part aligned as its widest scalar.
//! Nothing reads it as another type, and one arithmetic then serves every kind of memory.

use smallvec::SmallVec;

use crate::{Function, Op, Operation, Type, TypeData, Types, Value};

/// Sizes stop growing here, so that no sum or product of offsets overflows.
const HUGE: i64 = 1 << 40;

/// What is measured of an array or a struct when it is interned.
#[derive(Clone, Debug, Default)]
pub(crate) struct Measures {
    size: i64,
    leaf_count: i64,
    alignment: u32,
    member_offsets: Vec<i64>,
}

/// The way into a value: a list of composites, each with the index of the part that is entered.
pub type PartPath = SmallVec<[(Type, u32); 4]>;

fn aligned(offset: i64, alignment: u32) -> i64 {
    (offset as u64).next_multiple_of(alignment.max(1).into()) as i64
}

impl Types {
    pub(crate) fn measure(&self, ty: Type) -> Measures {
        let mut all = Measures::default();
        match &self[ty] {
            TypeData::Array(array) => {
                let length = array.length.map_or(HUGE, i64::from);
                all.size = self.stride(ty).saturating_mul(length);
                all.leaf_count = self.leaf_count(array.element).saturating_mul(length);
                all.alignment = self.alignment(array.element);
            }
            TypeData::Struct(fields) => {
                for member in &fields.members {
                    let alignment = self.alignment(member.ty);
                    let next = aligned(all.size, alignment);
                    all.member_offsets.push(fields.size.map_or(next, |_| member.offset.into()));
                    all.size = (next + self.padded_size(member.ty)).min(HUGE);
                    all.alignment = all.alignment.max(alignment);
                    all.leaf_count = (all.leaf_count + self.leaf_count(member.ty)).min(HUGE);
                }
                all.size = fields.size.map_or(aligned(all.size, all.alignment), i64::from);
            }
            _ => {}
        }
        Measures { size: all.size.min(HUGE), leaf_count: all.leaf_count.clamp(1, HUGE), ..all }
    }

    /// The bytes that a load or a store of the type touches.
    pub fn size(&self, ty: Type) -> i64 {
        match self[ty] {
            TypeData::Array(_) | TypeData::Struct(_) => self.measures[ty].size,
            TypeData::Vector(scalar, count) => self.size(scalar) * i64::from(count),
            TypeData::Spirv(ref inline) if inline.size > 0 => inline.size.into(),
            _ if ty.is_scalar() => ty.bits().div_ceil(8).into(),
            _ => (self.memory_model().address_bits() / 8).into(),
        }
    }

    /// The size of the type's widest scalar or pointer, which is how an access is aligned unless it
    /// says otherwise.
    pub fn alignment(&self, ty: Type) -> u32 {
        match self.is_aggregate(ty) {
            true => self.measures[ty].alignment.max(1),
            false => self.size(self.component_type(ty)) as u32,
        }
    }

    /// The bytes from one object of the type to the next. A vector is padded to a power of two,
    /// unless it is a long one.
    pub fn padded_size(&self, ty: Type) -> i64 {
        match self[ty] {
            TypeData::Vector(scalar, count) if !self.is_long_vector(ty) => {
                self.size(scalar) * i64::from(u32::from(count).next_power_of_two())
            }
            _ => self.size(ty),
        }
    }

    /// The bytes up to the end of the last scalar. In a constant buffer, what follows may lie in
    /// the padding after that.
    pub fn extent(&self, ty: Type) -> i64 {
        match self.part_count(ty).and_then(|count| count.checked_sub(1)) {
            Some(last) if self.is_aggregate(ty) => {
                let (offset, part) = self.placed_part(ty, last);
                offset + self.extent(part)
            }
            _ => self.size(ty),
        }
    }

    /// Whether the source has given the type its offsets, as it must for memory that is shared.
    pub fn has_visible_layout(&self, ty: Type) -> bool {
        match &self[ty] {
            TypeData::Array(array) => array.stride.is_some(),
            TypeData::Struct(fields) => fields.size.is_some(),
            _ => self.component_type(ty) != Type::BOOL,
        }
    }

    /// How many values that are not aggregates the type holds, or 1 if it holds none.
    pub fn leaf_count(&self, ty: Type) -> i64 {
        if self.is_aggregate(ty) { self.measures[ty].leaf_count } else { 1 }
    }

    /// The bytes from one part of an array or a vector to the next.
    pub fn stride(&self, sequence: Type) -> i64 {
        match self[sequence] {
            TypeData::Array(array) => {
                array.stride.map_or_else(|| self.padded_size(array.element), i64::from)
            }
            _ => self.size(self.component_type(sequence)),
        }
    }

    /// The offset and the type of a member, an element or a component.
    pub fn placed_part(&self, whole: Type, index: u32) -> (i64, Type) {
        let offset = match self[whole] {
            TypeData::Struct(_) => self.measures[whole].member_offsets[index as usize],
            _ => self.stride(whole).saturating_mul(index.into()).min(HUGE),
        };
        (offset, self.part(whole, index).expect("the composite has this part"))
    }

    /// How far a `Member` moves its pointer, or an `Element` or an `Offset` for each unit of its
    /// index.
    pub fn step_unit(&self, step: &Operation) -> Option<i64> {
        match step.op {
            Op::Member => Some(self.placed_part(step.accessed_type(), step.member()).0),
            Op::Element => Some(self.stride(step.accessed_type())),
            Op::Offset => Some(self.padded_size(step.accessed_type())),
            _ => None,
        }
    }

    /// How far a step moves its pointer, if that is a constant.
    pub fn constant_step(&self, function: &Function, step: Value) -> Option<i64> {
        if function[step].op == Op::SpaceCast {
            return Some(0);
        }
        let unit = self.step_unit(&function[step])?;
        let count = match function.operands(step).get(1) {
            Some(&count) => function.scalar(count)?.signed(),
            None => 1,
        };
        unit.checked_mul(count).filter(|bytes| bytes.unsigned_abs() < 1 << 30)
    }

    /// Calls `visit` with the offset and the type of each value within `ty` that is no aggregate.
    pub fn visit_leaves(&self, ty: Type, offset: i64, visit: &mut impl FnMut(i64, Type)) {
        if !self.is_aggregate(ty) {
            return visit(offset, ty);
        }
        for index in 0..self.part_count(ty).unwrap_or(0) {
            let (part_offset, part) = self.placed_part(ty, index);
            self.visit_leaves(part, offset + part_offset, visit);
        }
    }

    /// The index of the part of a composite that holds the byte at `offset`.
    pub fn part_at(&self, whole: Type, offset: i64) -> Option<u32> {
        let count = self.part_count(whole)?;
        if let TypeData::Struct(_) = self[whole] {
            return (0..count).rev().find(|&index| {
                let (start, member) = self.placed_part(whole, index);
                (start..start + self.size(member)).contains(&offset)
            });
        }
        let index = offset.checked_div_euclid(self.stride(whole))?;
        u32::try_from(index).ok().filter(|&index| index < count)
    }

    /// The way from `whole` to a part of type `wanted` at `offset`, if there is one.
    pub fn path_to(&self, mut whole: Type, mut offset: i64, wanted: Type) -> Option<PartPath> {
        let mut path = PartPath::new();
        while (whole, offset) != (wanted, 0) {
            let index = self.part_at(whole, offset)?;
            path.push((whole, index));
            let (start, part) = self.placed_part(whole, index);
            (whole, offset) = (part, offset - start);
        }
        Some(path)
    }
}
