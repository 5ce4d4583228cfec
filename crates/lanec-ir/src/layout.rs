//! The layouts that C gives to types, for readers whose input states no offsets.

use crate::{ArrayType, Member, Module, StructType, Type, TypeData};

const MOST_BYTES: u64 = 1 << 31;
/// Every pass walks types by recursion.
const MOST_DEPTH: u32 = 128;

/// A type with what it takes in memory.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub ty: Type,
    pub size: u32,
    pub alignment: u32,
    /// How many scalars and aggregates a value of it has in all.
    pub part_count: u32,
    depth: u32,
}

impl Module {
    /// [`Types::padded_size`](crate::Types::padded_size), for the readers, whose types are small.
    pub fn size_of(&self, ty: Type) -> u32 {
        u32::try_from(self.types.padded_size(ty)).unwrap_or(u32::MAX)
    }

    /// Of a type that is aligned to its size, as numbers, pointers and objects are.
    pub fn simple_layout(&self, ty: Type) -> Layout {
        let size = self.size_of(ty);
        Layout { ty, size, alignment: size.max(1), part_count: 1, depth: 0 }
    }

    /// An array of no elements is an empty struct. `None` if it is too large or too deep, as for
    /// the next.
    pub fn array_layout(&mut self, element: Layout, length: u64) -> Option<Layout> {
        let Some(length) = Some(u32::try_from(length).ok()?).filter(|&length| length > 0) else {
            return Some(Layout {
                alignment: element.alignment,
                ..self.struct_layout("", &[], false)?
            });
        };
        let array = ArrayType {
            element: element.ty,
            length: Some(length),
            stride: Some(element.size),
            matrix: None,
        };
        let [size, parts] =
            [element.size, element.part_count].map(|each| u64::from(each) * u64::from(length));
        aggregate(
            self.types.intern(TypeData::Array(array)),
            size,
            element.alignment,
            parts,
            element.depth,
        )
    }

    pub fn struct_layout(
        &mut self,
        name: &str,
        fields: &[Layout],
        is_packed: bool,
    ) -> Option<Layout> {
        let mut members = Vec::with_capacity(fields.len());
        let mut end = 0u64;
        let mut alignment = 1;
        for field in fields {
            let own = if is_packed { 1 } else { field.alignment };
            let offset = end.next_multiple_of(own.into());
            members.push(Member { offset: offset as u32, ..Member::unnamed(field.ty) });
            (end, alignment) = (offset + u64::from(field.size), alignment.max(own));
        }
        let size = end.next_multiple_of(alignment.into());
        let data = StructType {
            name: name.into(),
            members,
            size: Some(size as u32),
            ..StructType::default()
        };
        let parts = fields.iter().map(|field| u64::from(field.part_count)).sum();
        let depth = fields.iter().map(|field| field.depth).max().unwrap_or(0);
        aggregate(
            self.types.intern(TypeData::Struct(Box::new(data))),
            size,
            alignment,
            parts,
            depth,
        )
    }
}

fn aggregate(
    ty: Type,
    size: u64,
    alignment: u32,
    inner_parts: u64,
    inner_depth: u32,
) -> Option<Layout> {
    (size.max(inner_parts) < MOST_BYTES && inner_depth < MOST_DEPTH).then(|| Layout {
        ty,
        size: size as u32,
        alignment,
        part_count: inner_parts as u32 + 1,
        depth: inner_depth + 1,
    })
}
