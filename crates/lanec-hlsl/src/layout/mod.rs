//! The IR types of HLSL's types: without a layout for the shader's own memory, and with one for
//! buffers.

mod buffers;
mod inline_spirv;
mod passed;
mod rules;

use lanec_ir::{
    self as ir, Access, ArrayType, BufferKind, Major, Member, StructType, Type, TypeData,
};
use lanec_source::{Diagnostic, Interner};
use rustc_hash::FxHashMap;

use self::buffers::Laid;
pub(crate) use self::rules::Rules;
use crate::Options;
use crate::types::{Kind, Numeric, Object, ObjectKind, StructId, Ty, Types};

pub(crate) const REGISTER_BYTES: u32 = 16;

/// Remembers the types that it has made in one module.
#[derive(Default)]
pub(crate) struct TypeCache {
    plain: FxHashMap<Ty, Type>,
    laid: FxHashMap<(StructId, Rules), Laid>,
    exchanged: FxHashMap<StructId, Type>,
    /// The access qualifiers of each payload struct that has been made.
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

impl TypeMaker<'_> {
    /// The type of a value. A matrix is an array of its rows.
    pub(crate) fn plain(&mut self, ty: Ty) -> Type {
        if let Some(Numeric { kind, shape }) = self.source.arithmetic(ty) {
            let row = self.target.vector(self.component(kind), shape.columns());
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
                let members = self.source.structs[id].slots.iter().map(|slot| {
                    // What decorates an input or an output goes to its variable.
                    let own = &slot.decorations;
                    let inline_decorations = if own.semantic.is_none() {
                        own.inline_decorations.clone()
                    } else {
                        Vec::new()
                    };
                    Member { inline_decorations, ..Member::unnamed(self.plain(slot.ty)) }
                });
                let fields = StructType { members: members.collect(), ..StructType::default() };
                self.target.intern(TypeData::Struct(Box::new(fields)))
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
        let is_narrow = kind.is_minimum_precision() && !self.options.target.relaxes_precision;
        is_narrow.then_some(if kind.is_float() { Type::F16 } else { Type::I16 })
    }

    /// The scalar in a value. Only floats of minimum precision stay narrow there.
    pub(crate) fn component(&self, kind: Kind) -> Type {
        self.narrow(kind).filter(|_| kind.is_float()).unwrap_or(kind.ir())
    }

    /// The scalar in a texel.
    pub(crate) fn texel_component(&self, kind: Kind) -> Type {
        self.narrow(kind).unwrap_or(kind.stored())
    }

    /// The type of ray or task data. Direct3D hands it on as bytes, so there the order of a matrix
    /// matters.
    pub(crate) fn exchanged(&mut self, ty: Ty, order: Major) -> Type {
        match (ty, self.source.arithmetic(ty)) {
            _ if self.options.target.follows_vulkan() => self.plain(ty),
            (_, Some(Numeric { kind, shape })) => {
                let is_by_column = shape.is_matrix() && order == Major::Column;
                let (count, components) = if is_by_column {
                    (shape.columns(), shape.rows())
                } else {
                    (shape.rows(), shape.columns())
                };
                let element =
                    self.target.vector(self.narrow(kind).unwrap_or(kind.ir()), components);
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

    /// The type of a work graph's record, which for Vulkan is laid out as in a structured buffer.
    fn record(&mut self, ty: Ty) -> Type {
        match ty != Ty::Void && self.options.target.follows_vulkan() {
            true => {
                self.laid(ty, Major::Column, Rules::of_buffer(BufferKind::Structured, self.options))
                    .ty
            }
            false => self.exchanged(ty, Major::Column),
        }
    }

    fn exchanged_struct(&mut self, id: StructId) -> Type {
        let declared = &self.source.structs[id];
        let qualifier = self.source.qualifier(declared.home, self.names).into();
        let members =
            declared.slots.iter().map(|slot| Member::unnamed(self.exchanged(slot.ty, slot.order)));
        let fields = StructType {
            name: declared.name.as_str().into(),
            qualifier,
            members: members.collect(),
            ..StructType::default()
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
                let kind = texel.kind;
                let components = texel.shape.count();
                let image = ir::ImageType {
                    dimension: texture.dimension,
                    arrayed: texture.arrayed,
                    multisampled: texture.multisampled,
                    access: texture.access,
                    texel: self.target.vector(self.texel_component(kind), components),
                    texel_kind: kind.class(),
                    depth: false,
                    feedback: None,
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
            ObjectKind::Hit => TypeData::HitObject,
            ObjectKind::Feedback { arrayed } => TypeData::Image(ir::ImageType {
                dimension: ir::Dimension::D2,
                arrayed,
                access: Access::ReadWrite,
                feedback: ir::Feedback::ALL.get(object.number as usize).copied(),
                ..Default::default()
            }),
            ObjectKind::Node { kind, is_writable } => TypeData::Node(ir::NodeType {
                kind,
                record: self.record(object.element),
                is_writable,
                tracks_sharing: matches!(object.element, Ty::Struct(id) if self.source.structs[id].tracks_sharing),
            }),
            ObjectKind::Spirv { .. } => {
                self.inline_type(&self.source.inline_types[object.number as usize])
            }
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
                self.array(element, None, rules).ty
            }
            _ => self.laid(element, order, rules).ty,
        };
        let element_kind = self.reflected_kind(element);
        self.target.intern(TypeData::Buffer(ir::BufferType {
            kind,
            contents,
            element_kind,
            access,
        }))
    }
}
