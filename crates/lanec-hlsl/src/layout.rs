//! The IR types of HLSL's types: without a layout for the shader's own memory, and with one for buffers.

use lanec_ir::{
    self as ir, Access, ArrayType, BufferKind, Major, Member, StructType, Type, TypeData,
};
use lanec_source::{Diagnostic, Interner};
use rustc_hash::FxHashMap;

use crate::types::{Kind, Numeric, Object, ObjectKind, Shape, StructId, Ty, Types};
use crate::{Layout, Options};

pub(crate) const REGISTER_BYTES: u32 = 16;

/// One set of packing rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rules {
    layout: Layout,
    /// Arrays, structs and a matrix's vectors start on a 16-byte register.
    uses_registers: bool,
    /// Overrides the order of every matrix.
    order: Option<Major>,
}

impl Rules {
    /// Those of `sizeof`.
    pub(crate) const PACKED: Rules =
        Rules { layout: Layout::Direct3D, uses_registers: false, order: None };

    pub(crate) fn of_buffer(kind: BufferKind, options: &Options) -> Rules {
        let layout = options.layout;
        match kind {
            BufferKind::Bytes => Rules { order: Some(options.raw_matrix_order), ..Rules::PACKED },
            BufferKind::Constant => {
                Rules { layout, uses_registers: layout != Layout::Scalar, order: None }
            }
            BufferKind::Texture => {
                Rules { layout, uses_registers: layout == Layout::Direct3D, order: None }
            }
            _ => Rules { layout, uses_registers: false, order: None },
        }
    }

    /// Whether vectors are aligned as their scalars and nothing ends in padding that it does not need.
    fn is_tight(self) -> bool {
        matches!(self.layout, Layout::Direct3D | Layout::Scalar)
    }

    fn aggregate_alignment(self, alignment: u32) -> u32 {
        if self.uses_registers { alignment.max(REGISTER_BYTES) } else { alignment }
    }
}

/// Sizes saturate, and the checker refuses what is that large.
#[derive(Clone, Copy)]
pub(crate) struct Laid {
    pub(crate) ty: Type,
    pub(crate) size: u32,
    pub(crate) alignment: u32,
}

/// Remembers the types that it has made in one module.
#[derive(Default)]
pub(crate) struct TypeCache {
    plain: FxHashMap<Ty, Type>,
    laid: FxHashMap<(StructId, Rules), Laid>,
    exchanged: FxHashMap<StructId, Type>,
    /// Of the structs among those.
    pub(crate) payload_accesses: Vec<(Type, Vec<ir::PayloadAccess>)>,
}

pub(crate) struct TypeMaker<'a> {
    pub(crate) source: &'a Types,
    pub(crate) names: &'a Interner,
    pub(crate) options: &'a Options,
    pub(crate) target: &'a mut ir::Types,
    pub(crate) cache: &'a mut TypeCache,
    pub(crate) errors: &'a mut Vec<Diagnostic>,
}

fn align(offset: u32, alignment: u32) -> u32 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}

impl TypeMaker<'_> {
    /// The type of a value. A matrix is an array of its rows.
    pub(crate) fn plain(&mut self, ty: Ty) -> Type {
        if let Some(Numeric { kind, shape }) = self.source.arithmetic(ty) {
            let row = self.target.vector(self.lane(kind), shape.columns());
            return if shape.is_matrix() { self.target.array(row, shape.rows()) } else { row };
        }
        if let Some(&known) = self.cache.plain.get(&ty) {
            return known;
        }
        let made = match ty {
            Ty::Array(_) => {
                let element = self.plain(self.source.part(ty, 0));
                self.target.array(element, self.source.part_count(ty))
            }
            Ty::Struct(id) => {
                let slots: Vec<Type> =
                    self.source.structs[id].slots.iter().map(|slot| self.plain(slot.ty)).collect();
                self.target.tuple(&slots)
            }
            Ty::Object(id) => self.handle(self.source.objects[id]),
            Ty::String => Type::I32,
            _ => Type::VOID,
        };
        self.cache.plain.insert(ty, made);
        made
    }

    /// The 16-bit scalar by which DXIL says that a number has minimum precision.
    pub(crate) fn narrow(&self, kind: Kind) -> Option<Type> {
        let is_narrow = kind.is_minimum_precision() && !self.options.vulkan_extensions;
        is_narrow.then_some(if kind.is_float() { Type::F16 } else { Type::I16 })
    }

    /// The scalar in a value. Only floats of minimum precision stay narrow there.
    pub(crate) fn lane(&self, kind: Kind) -> Type {
        self.narrow(kind).filter(|_| kind.is_float()).unwrap_or(kind.ir())
    }

    /// The scalar in a texel.
    pub(crate) fn texel_lane(&self, kind: Kind) -> Type {
        self.narrow(kind).unwrap_or(kind.stored())
    }

    /// The type of ray or task data. Direct3D hands it on as bytes, so there the order of a matrix matters.
    pub(crate) fn exchanged(&mut self, ty: Ty, order: Major) -> Type {
        match (ty, self.source.arithmetic(ty)) {
            _ if self.options.vulkan_extensions => self.plain(ty),
            (_, Some(Numeric { kind, shape })) => {
                let is_by_column = shape.is_matrix() && order == Major::Column;
                let (count, lanes) = if is_by_column {
                    (shape.columns(), shape.rows())
                } else {
                    (shape.rows(), shape.columns())
                };
                let element = self.target.vector(self.narrow(kind).unwrap_or(kind.ir()), lanes);
                let matrix =
                    ArrayType { element, length: Some(count), stride: None, matrix: Some(order) };
                if shape.is_matrix() {
                    self.target.intern(TypeData::Array(matrix))
                } else {
                    element
                }
            }
            (Ty::Array(_), _) => {
                let element = self.exchanged(self.source.part(ty, 0), order);
                self.target.array(element, self.source.part_count(ty))
            }
            (Ty::Struct(id), _) => {
                self.cache.exchanged.get(&id).copied().unwrap_or_else(|| self.exchanged_struct(id))
            }
            _ => self.plain(ty),
        }
    }

    fn exchanged_struct(&mut self, id: StructId) -> Type {
        let declared = &self.source.structs[id];
        let members =
            declared.slots.iter().map(|slot| Member::unnamed(self.exchanged(slot.ty, slot.order)));
        let fields = StructType {
            name: declared.name.as_str().into(),
            members: members.collect(),
            size: None,
        };
        let accesses = || declared.slots.iter().map(|slot| slot.decorations.payload_access);
        let is_qualified =
            |member: &Member| self.cache.payload_accesses.iter().any(|known| known.0 == member.ty);
        let has_accesses =
            accesses().any(|access| access.is_some()) || fields.members.iter().any(is_qualified);
        let made = self.target.intern(TypeData::Struct(Box::new(fields)));
        if has_accesses {
            self.cache
                .payload_accesses
                .push((made, accesses().map(Option::unwrap_or_default).collect()));
        }
        self.cache.exchanged.insert(id, made);
        made
    }

    pub(crate) fn handle(&mut self, object: Object) -> Type {
        let data = match object.kind {
            ObjectKind::Buffer(kind, access) => {
                return self.buffer(kind, access, object.element, object.order);
            }
            ObjectKind::Texture(texture) => {
                let texel = self.source.arithmetic(object.element).expect("texels are numbers");
                let (kind, lanes) = (texel.kind, texel.shape.count());
                let image = ir::ImageType {
                    dimension: texture.dimension,
                    arrayed: texture.arrayed,
                    multisampled: texture.multisampled,
                    access: texture.access,
                    texel: self.target.vector(self.texel_lane(kind), lanes),
                    texel_kind: kind.class(),
                    depth: false,
                };
                if texture.has_sampler {
                    TypeData::SampledImage(image)
                } else {
                    TypeData::Image(image)
                }
            }
            ObjectKind::Sampler { comparison } => TypeData::Sampler { comparison },
            ObjectKind::AccelerationStructure => TypeData::AccelerationStructure,
            ObjectKind::RayQuery => TypeData::RayQuery,
            ObjectKind::Pointer => TypeData::Int(64),
            ObjectKind::Descriptor { .. } => TypeData::Int(32),
            _ => TypeData::Void,
        };
        self.target.intern(data)
    }

    pub(crate) fn buffer(
        &mut self,
        kind: BufferKind,
        access: Access,
        element: Ty,
        order: Major,
    ) -> Type {
        let rules = Rules::of_buffer(kind, self.options);
        let contents = match kind {
            BufferKind::Bytes => Type::VOID,
            BufferKind::Structured | BufferKind::Append | BufferKind::Consume => {
                let element = self.laid(element, order, rules);
                self.array(element, None, None, rules).ty
            }
            _ => self.laid(element, order, rules).ty,
        };
        let element_kind = self
            .source
            .arithmetic(self.source.innermost(element).0)
            .map(|number| number.kind.class());
        self.target.intern(TypeData::Buffer(ir::BufferType {
            kind,
            contents,
            element_kind,
            access,
        }))
    }

    /// The type in a buffer. Objects and empty structs take no room and are left out.
    pub(crate) fn laid(&mut self, ty: Ty, order: Major, rules: Rules) -> Laid {
        match (ty, self.source.arithmetic(ty)) {
            (_, Some(Numeric { kind, shape })) => match (shape, rules.order.unwrap_or(order)) {
                (Shape::Matrix(rows, columns), order) if !self.is_vector_like(shape, rules) => {
                    let (count, lanes) =
                        if order == Major::Row { (rows, columns) } else { (columns, rows) };
                    let vector = self.vector(kind, lanes.into(), rules);
                    self.array(vector, Some(count.into()), Some(order), rules)
                }
                _ => self.vector(kind, shape.count(), rules),
            },
            (Ty::Array(id), _) => {
                let array = self.source.arrays[id];
                let element = self.laid(array.element, order, rules);
                self.array(element, array.length, None, rules)
            }
            (Ty::Struct(id), _) => {
                self.cache.laid.get(&(id, rules)).copied().unwrap_or_else(|| {
                    let laid = self.members(id, rules);
                    self.cache.laid.insert((id, rules), laid);
                    laid
                })
            }
            _ => self.vector(Kind::Uint64, 1, rules),
        }
    }

    /// Only Direct3D's registers tell a matrix of one row or column from a vector.
    fn is_vector_like(&self, shape: Shape, rules: Rules) -> bool {
        let has_registers = rules.layout == Layout::Direct3D && rules.uses_registers;
        !shape.is_matrix() || (shape.rows() == 1 || shape.columns() == 1) && !has_registers
    }

    fn vector(&mut self, kind: Kind, lanes: u32, rules: Rules) -> Laid {
        let scalar = kind.stored().bits() / 8;
        let alignment = if rules.is_tight() { scalar } else { scalar * lanes.next_power_of_two() };
        Laid { ty: self.target.vector(kind.stored(), lanes), size: scalar * lanes, alignment }
    }

    fn array(
        &mut self,
        element: Laid,
        length: Option<u32>,
        matrix: Option<Major>,
        rules: Rules,
    ) -> Laid {
        let alignment = rules.aggregate_alignment(element.alignment);
        let stride = align(element.size.max(1), alignment);
        let last = if rules.layout == Layout::Direct3D && rules.uses_registers {
            element.size
        } else {
            stride
        };
        let size =
            stride.saturating_mul(length.unwrap_or(1).saturating_sub(1)).saturating_add(last);
        let array = ArrayType { element: element.ty, length, stride: Some(stride), matrix };
        Laid { ty: self.target.intern(TypeData::Array(array)), size, alignment }
    }

    fn members(&mut self, id: StructId, rules: Rules) -> Laid {
        let declared = &self.source.structs[id];
        let mut slots: Vec<_> = declared
            .slots
            .iter()
            .filter_map(|slot| Some((slot.stored_index? as usize, slot)))
            .collect();
        if declared.fixed_members_first {
            slots.sort_by_key(|(_, slot)| slot.decorations.offset.unwrap_or(u32::MAX));
        }
        let (mut members, mut extents) = (vec![Member::default(); slots.len()], Vec::new());
        let (mut next, mut end, mut alignment) = (0, 0, 1);
        for (index, slot) in slots {
            let laid = self.laid(slot.ty, slot.order, rules);
            let offset = slot.decorations.offset.unwrap_or_else(|| self.place(laid, next, rules));
            next = offset.saturating_add(laid.size);
            if offset < end && extents.iter().any(|&(start, end)| offset < end && start < next) {
                self.errors
                    .push(Diagnostic::error(slot.span, "this member overlaps an earlier one"));
            }
            extents.push((offset, next));
            (end, alignment) = (end.max(next), alignment.max(laid.alignment));
            let kind = self
                .source
                .arithmetic(self.source.innermost(slot.ty).0)
                .map(|number| number.kind.class());
            members[index] =
                Member { name: self.names.resolve(slot.name).into(), ty: laid.ty, offset, kind };
        }
        let alignment = rules.aggregate_alignment(alignment);
        let is_padded =
            !rules.is_tight() || rules.layout == Layout::Direct3D && !rules.uses_registers;
        let size = if is_padded { align(end, alignment) } else { end };
        let fields = StructType { name: declared.name.as_str().into(), members, size: Some(size) };
        Laid { ty: self.target.intern(TypeData::Struct(Box::new(fields))), size, alignment }
    }

    /// The first offset from `next` on where a member may lie.
    fn place(&self, member: Laid, next: u32, rules: Rules) -> u32 {
        let keeps_to_registers = rules.layout == Layout::Relaxed
            || rules.layout == Layout::Direct3D && rules.uses_registers;
        if !keeps_to_registers || self.target.lanes(member.ty) == 1 {
            return align(next, member.alignment);
        }
        let scalar = self.target.lane_type(member.ty).bits() / 8;
        let offset = align(next, if scalar <= 4 { scalar } else { member.alignment });
        let straddles = offset % REGISTER_BYTES + member.size > REGISTER_BYTES;
        if straddles { align(offset, REGISTER_BYTES) } else { offset }
    }
}
