//! Byte offsets for all types, so that one arithmetic serves every kind of memory.
//!
//! A type whose layout the program cannot see gets a packed one. Nothing reads it as another type, so any will do.

use cranelift_entity::SecondaryMap;
use lanec_ir::{Function, Module, Op, Type, TypeData, Types, Value};
use smallvec::SmallVec;

/// Sizes stop growing here, so that no sum or product of offsets overflows.
const HUGE: i64 = 1 << 40;

#[derive(Clone, Copy, Default)]
struct Entry {
    size: i64,
    leaves: i64,
    first_offset: usize,
}

/// Knows the aggregates that the module had at the last [`Layout::update`], and all other types.
#[derive(Default)]
pub(crate) struct Layout {
    known_count: u32,
    aggregates: SecondaryMap<Type, Entry>,
    member_offsets: Vec<i64>,
    pointer_size: i64,
}

/// Composites, each with the index of the part that is entered.
pub(crate) type Path = SmallVec<[(Type, u32); 4]>;

impl Layout {
    pub(crate) fn update(&mut self, module: &Module) {
        let types = &module.types;
        self.pointer_size = module.address_bits.map_or(8, |bits| i64::from(bits / 8));
        for ty in (self.known_count..types.count()).map(Type::from_u32) {
            let mut entry = Entry { first_offset: self.member_offsets.len(), ..Entry::default() };
            match &types[ty] {
                TypeData::Array(array) => {
                    let length = array.length.map_or(HUGE, i64::from);
                    entry.size = self.stride(types, ty).saturating_mul(length);
                    entry.leaves = self.leaf_count(types, array.element).saturating_mul(length);
                }
                TypeData::Struct(fields) => {
                    for member in &fields.members {
                        self.member_offsets
                            .push(fields.size.map_or(entry.size, |_| member.offset.into()));
                        entry.size = (entry.size + self.size(types, member.ty)).min(HUGE);
                        entry.leaves = (entry.leaves + self.leaf_count(types, member.ty)).min(HUGE);
                    }
                    entry.size = fields.size.map_or(entry.size, i64::from);
                }
                _ => continue,
            }
            self.aggregates[ty] =
                Entry { size: entry.size.min(HUGE), leaves: entry.leaves.clamp(1, HUGE), ..entry };
        }
        self.known_count = types.count();
    }

    /// The bytes that an access touches.
    pub(crate) fn size(&self, types: &Types, ty: Type) -> i64 {
        match types[ty] {
            TypeData::Array(_) | TypeData::Struct(_) => self.aggregates[ty].size,
            TypeData::Vector(lane, lanes) => self.size(types, lane) * i64::from(lanes),
            _ if ty.is_scalar() => ty.bits().div_ceil(8).into(),
            _ => self.pointer_size,
        }
    }

    /// With the padding after a vector of three lanes.
    pub(crate) fn padded_size(&self, types: &Types, ty: Type) -> i64 {
        if let TypeData::Vector(lane, 3) = types[ty] {
            4 * self.size(types, lane)
        } else {
            self.size(types, ty)
        }
    }

    /// How many values that are not aggregates it holds, or 1 if none.
    pub(crate) fn leaf_count(&self, types: &Types, ty: Type) -> i64 {
        if types.is_aggregate(ty) { self.aggregates[ty].leaves } else { 1 }
    }

    fn stride(&self, types: &Types, sequence: Type) -> i64 {
        match types[sequence] {
            TypeData::Array(array) => {
                array.stride.map_or_else(|| self.padded_size(types, array.element), i64::from)
            }
            _ => self.size(types, types.lane_type(sequence)),
        }
    }

    /// The offset and type of a member, element or lane.
    pub(crate) fn part(&self, types: &Types, whole: Type, index: u32) -> (i64, Type) {
        let offset = match types[whole] {
            TypeData::Struct(_) => {
                self.member_offsets[self.aggregates[whole].first_offset + index as usize]
            }
            _ => self.stride(types, whole).saturating_mul(index.into()).min(HUGE),
        };
        (offset, types.part(whole, index).expect("the composite has this part"))
    }

    /// How far a step moves its pointer, if that is a constant.
    pub(crate) fn step(&self, types: &Types, function: &Function, step: Value) -> Option<i64> {
        let operation = &function[step];
        let unit = match operation.op {
            Op::SpaceCast => return Some(0),
            Op::Member => self.part(types, operation.accessed_type(), operation.immediates[1]).0,
            Op::Element => self.stride(types, operation.accessed_type()),
            Op::Offset => self.padded_size(types, operation.accessed_type()),
            _ => return None,
        };
        let count = function
            .operands(step)
            .get(1)
            .map_or(Some(1), |&count| Some(function.scalar(count)?.signed()))?;
        unit.checked_mul(count).filter(|bytes| bytes.unsigned_abs() < 1 << 30)
    }

    /// Calls `visit` with the offset and type of each value within `ty` that is not an aggregate.
    pub(crate) fn leaves(
        &self,
        types: &Types,
        ty: Type,
        offset: i64,
        visit: &mut impl FnMut(i64, Type),
    ) {
        if !types.is_aggregate(ty) {
            return visit(offset, ty);
        }
        for index in 0..types.part_count(ty).unwrap_or(0) {
            let (part_offset, part) = self.part(types, ty, index);
            self.leaves(types, part, offset + part_offset, visit);
        }
    }

    /// The part of a composite that holds the byte at `offset`.
    pub(crate) fn part_at(&self, types: &Types, whole: Type, offset: i64) -> Option<u32> {
        let count = types.part_count(whole)?;
        if let TypeData::Struct(_) = types[whole] {
            return (0..count).rev().find(|&index| {
                let (start, member) = self.part(types, whole, index);
                (start..start + self.size(types, member)).contains(&offset)
            });
        }
        let index = offset.checked_div_euclid(self.stride(types, whole))?;
        u32::try_from(index).ok().filter(|&index| index < count)
    }

    /// The way from `whole` to a part of type `wanted` at `offset`, if there is one.
    pub(crate) fn path(
        &self,
        types: &Types,
        mut whole: Type,
        mut offset: i64,
        wanted: Type,
    ) -> Option<Path> {
        let mut path = Path::new();
        while (whole, offset) != (wanted, 0) {
            let index = self.part_at(types, whole, offset)?;
            path.push((whole, index));
            let (start, part) = self.part(types, whole, index);
            (whole, offset) = (part, offset - start);
        }
        Some(path)
    }
}
