//! The IR types of what buffers hold, with the offsets and strides that [`Rules`] gives.

use std::collections::BTreeMap;

use lanec_ir::{ArrayType, Major, Member, NumberKind, StructType, Type, TypeData};
use lanec_source::{Diagnostic, Symbol};

use super::rules::{Extent, Packing, align};
use super::{REGISTER_BYTES, Rules, TypeMaker};
use crate::spelling;
use crate::types::{
    InlineType, Kind, Numeric, NumericShape, Object, ObjectKind, Slot, StructId, Ty,
};

#[derive(Clone, Copy)]
pub(crate) struct Laid {
    pub(crate) ty: Type,
    pub(crate) extent: Extent,
    /// The stride of an array of these in one of Vulkan's byte-address buffers.
    raw_size: u32,
}

/// How many vectors a matrix stores, and how many components each has.
fn stored_shape(Numeric { shape, .. }: Numeric, order: Major) -> (u32, u32) {
    match order {
        Major::Row => (shape.rows(), shape.columns()),
        Major::Column => (shape.columns(), shape.rows()),
    }
}

impl TypeMaker<'_> {
    /// The type in a buffer. Objects and empty structs are left out of it.
    pub(crate) fn laid(&mut self, ty: Ty, order: Major, rules: Rules) -> Laid {
        match (ty, self.source.arithmetic(ty)) {
            (_, Some(number)) if number.shape.is_matrix() => self.matrix(number, order, rules),
            (_, Some(number)) => self.vector(number.kind, number.shape.count(), rules),
            (Ty::Array(id), _) => {
                let array = self.source.arrays[id];
                let element = self.laid(array.element, order, rules);
                self.array(element, array.length, rules)
            }
            (Ty::Struct(id), _) => {
                self.cache.laid.get(&(id, rules)).copied().unwrap_or_else(|| {
                    let laid = self.structure(id, rules);
                    self.cache.laid.insert((id, rules), laid);
                    laid
                })
            }
            _ if self.source.contents(ty).objects > 0 => {
                let extent = Extent { size: 0, alignment: 1, scalar: 1, packing: Packing::Vector };
                Laid { ty: Type::VOID, extent, raw_size: 0 }
            }
            _ if let Some(Object { kind: ObjectKind::Spirv { .. }, number, .. }) =
                self.source.object(ty) =>
            {
                let &InlineType { size, alignment, .. } =
                    &self.source.inline_types[number as usize];
                let extent =
                    Extent { size, alignment, scalar: alignment, packing: Packing::Vector };
                Laid { ty: self.plain(ty), extent, raw_size: size }
            }
            _ => self.vector(Kind::Uint64, 1, rules),
        }
    }

    fn vector(&mut self, kind: Kind, components: u32, rules: Rules) -> Laid {
        let extent = rules.vector(kind.stored().bits() / 8, components);
        Laid { ty: self.target.vector(kind.stored(), components), extent, raw_size: extent.size }
    }

    fn matrix(&mut self, matrix: Numeric, declared: Major, rules: Rules) -> Laid {
        let (count, components) = stored_shape(matrix, declared);
        let extent = rules.matrix(matrix.kind.stored().bits() / 8, count, components);
        if rules.is_vector_like(count, components) {
            return self.vector(matrix.kind, count * components, rules);
        }
        let order = rules.raw_order.unwrap_or(declared);
        let (count, components) = stored_shape(matrix, order);
        let vector = self.vector(matrix.kind, components, rules);
        Laid { extent, ..self.elements(vector, Some(count), Some(order), rules) }
    }

    pub(super) fn array(&mut self, element: Laid, length: Option<u32>, rules: Rules) -> Laid {
        self.elements(element, length, None, rules)
    }

    fn elements(
        &mut self,
        element: Laid,
        length: Option<u32>,
        matrix: Option<Major>,
        rules: Rules,
    ) -> Laid {
        let stride = match rules.raw_order {
            Some(_) => element.raw_size.max(1),
            None => rules.stride(Extent { size: element.extent.size.max(1), ..element.extent }),
        };
        let array = ArrayType { element: element.ty, length, stride: Some(stride), matrix };
        Laid {
            ty: self.target.intern(TypeData::Array(array)),
            extent: rules.array(element.extent, length.unwrap_or(1)),
            raw_size: element.raw_size.saturating_mul(length.unwrap_or(1)),
        }
    }

    /// Whether a member that holds no numbers still moves those after it, as an empty struct does.
    fn is_placed_when_empty(&self, slot: &Slot, is_loose: bool, rules: Rules) -> bool {
        match rules.is_vulkan {
            true => self.source.contents(slot.ty).objects == 0,
            false => rules.has_dxil_registers() && !is_loose && slot.name != Symbol::EMPTY,
        }
    }

    /// Whether DXC gives a variable of a `cbuffer` a register of minimum precision, which no other
    /// may share. A matrix of `bool` counts as such, and an array leaves the question as it was.
    fn takes_narrow_register(&self, ty: Ty) -> Option<bool> {
        let is_narrow = self.source.arithmetic(ty).is_some_and(|Numeric { kind, shape }| {
            let is_boolean_matrix = kind == Kind::Bool && shape.is_matrix();
            kind.is_minimum_precision() || is_boolean_matrix && !self.options.native_16_bit_types
        });
        (!matches!(ty, Ty::Array(_))).then_some(is_narrow)
    }

    /// What DXC finds a place for when a number is a struct's field in a constant buffer of DXIL.
    /// It then sees a matrix in the default order, and 32 bits in each name of minimum precision.
    fn field_extent(&self, slot: &Slot, actual: Extent, rules: Rules) -> Extent {
        let Some(number) = self.source.arithmetic(slot.ty) else { return actual };
        if number.shape.is_matrix() && stored_shape(number, self.options.matrix_order).0 > 1 {
            return Extent { packing: Packing::Aggregate, alignment: REGISTER_BYTES, ..actual };
        }
        let vector = rules.vector(actual.scalar, number.shape.count());
        let scalar = if number.kind.is_spelled_minimum() { 4 } else { vector.scalar };
        Extent { scalar, ..vector }
    }

    fn structure(&mut self, id: StructId, rules: Rules) -> Laid {
        let declared = &self.source.structs[id];
        let is_loose = declared.is_block && rules.has_dxil_registers();
        let mut slots: Vec<(usize, &Slot)> = declared.slots.iter().enumerate().collect();
        let stored_count = declared.slots.iter().filter_map(|slot| slot.stored_index).count();
        if declared.fixed_members_first || is_loose {
            slots.sort_by_key(|(_, slot)| slot.decorations.offset.unwrap_or(u32::MAX));
        }
        let mut members = vec![Member::default(); stored_count];
        let mut taken = BTreeMap::new();
        let mut all = Extent { size: 0, alignment: 1, scalar: 1, packing: Packing::Aggregate };
        let (mut next, mut is_register_narrow) = (0, false);
        let mut next_in_stride = 0;
        let mut empty_offsets = BTreeMap::new();
        for (position, slot) in slots {
            if slot.stored_index.is_none() && !self.is_placed_when_empty(slot, is_loose, rules) {
                empty_offsets.insert(position, next);
                continue;
            }
            let Laid { ty, mut extent, .. } = self.laid(slot.ty, slot.order, rules);
            if !rules.is_vulkan {
                extent.size *= u32::from(slot.copies_in_c);
            }
            if is_loose
                && slot.decorations.offset.is_none()
                && let Some(is_narrow) = self.takes_narrow_register(slot.ty)
                && std::mem::replace(&mut is_register_narrow, is_narrow) != is_narrow
            {
                next = align(next, REGISTER_BYTES);
            }
            let is_dxil_field = rules.has_dxil_registers() && !is_loose;
            let placed =
                if is_dxil_field { self.field_extent(slot, extent, rules) } else { extent };
            let offset = slot.decorations.offset.unwrap_or_else(|| rules.place(placed, next));
            next = offset.saturating_add(extent.size);
            if extent.size > 0 || !rules.is_vulkan {
                all.size = all.size.max(next);
            }
            if rules.is_vulkan && extent.size > 0 {
                let start =
                    slot.decorations.offset.unwrap_or_else(|| rules.place(extent, next_in_stride));
                next_in_stride =
                    start.saturating_add(extent.size * u32::from(slot.copies_in_stride));
                all.size = all.size.max(next_in_stride);
            }
            all.alignment = all.alignment.max(extent.alignment);
            all.scalar = all.scalar.max(extent.scalar);

            let Some(index) = slot.stored_index else {
                empty_offsets.insert(position, offset);
                continue;
            };
            self.check_offset(slot, extent, rules);
            if taken.range(..next).next_back().is_some_and(|(_, &end)| offset < end) {
                let error = Diagnostic::error(slot.span, "this member overlaps an earlier one");
                self.errors.push(error);
            }
            taken.insert(offset, next);
            members[index as usize] = self.member(slot, ty, offset);
        }
        let extent = rules.structure(all);
        let mut fields = StructType {
            name: declared.name.as_str().into(),
            members,
            size: Some(extent.size),
            ..StructType::default()
        };
        if !rules.is_vulkan {
            fields.name = spelling::of_struct(self.source, self.names, id).into();
            fields.qualifier = self.source.qualifier(declared.home, self.names).into();
            fields.empty_members = self.empty_members(id, &empty_offsets, rules);
        }
        let ty = self.target.intern(TypeData::Struct(Box::new(fields)));
        Laid { ty, extent, raw_size: extent.size }
    }

    /// What reflection calls the scalars in a type. To Direct3D's, an enum is unsigned unless
    /// something gives it a sign.
    pub(super) fn reflected_kind(&self, ty: Ty) -> Option<NumberKind> {
        match self.source.innermost(ty).0 {
            Ty::Enum(id)
                if !self.options.target.follows_vulkan() && !self.source.enums[id].has_sign =>
            {
                Some(NumberKind::Unsigned)
            }
            innermost => self.source.arithmetic(innermost).map(|number| number.kind.class()),
        }
    }

    fn member(&self, slot: &Slot, ty: Type, offset: u32) -> Member {
        let number = self.source.arithmetic(self.source.innermost(slot.ty).0);
        let name = |name| self.names.resolve(name).into();
        Member {
            name: name(slot.name),
            ty,
            offset,
            kind: self.reflected_kind(slot.ty),
            is_relaxed_precision: number.is_some_and(|number| number.kind.is_minimum_precision()),
            is_vector_of_one: number.is_some_and(|number| number.shape == NumericShape::Vector(1)),
            inline_decorations: slot.decorations.inline_decorations.clone(),
            bit_fields: slot
                .bit_fields
                .iter()
                .map(|&(field, width)| (name(field), width))
                .collect(),
        }
    }

    /// Direct3D's reflection lists the structs that hold no numbers, unless they are bases.
    fn empty_members(
        &mut self,
        id: StructId,
        offsets: &BTreeMap<usize, u32>,
        rules: Rules,
    ) -> Vec<(u32, Member)> {
        let (mut listed, mut stored_before) = (Vec::new(), 0);
        for (position, slot) in self.source.structs[id].slots.iter().enumerate() {
            stored_before += u32::from(slot.stored_index.is_some());
            if let Some(&offset) = offsets.get(&position)
                && matches!(self.source.innermost(slot.ty).0, Ty::Struct(_))
                && slot.name != Symbol::EMPTY
            {
                let ty = self.laid(slot.ty, slot.order, rules).ty;
                listed.push((stored_before, self.member(slot, ty, offset)));
            }
        }
        listed
    }

    fn check_offset(&mut self, slot: &Slot, extent: Extent, rules: Rules) {
        let Some(offset) = slot.decorations.offset else { return };
        if let Some(allowed) = rules.correction(extent, offset) {
            let message =
                format!("this buffer's layout does not allow this member at byte {offset}");
            let help = format!("the next offset that it allows is {allowed}");
            self.errors.push(Diagnostic::error(slot.span, message).with_help(help));
        }
    }
}
