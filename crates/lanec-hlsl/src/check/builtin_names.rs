//! The names that mean something before any declaration. Each is made when a source first uses it.

use lanec_ir::BufferKind;
use lanec_source::{Span, Symbol};

use super::Checker;
use super::inline_spirv::{SPIRV_TEMPLATES, SpirvTemplate};
use super::overload::{Candidate, Candidates};
use super::scope::{Entity, ScopeId};
use super::template::Argument;
use super::type_name::Qualified;
use crate::ast::{List, Name, TemplateArgument};
use crate::intrinsics::FUNCTIONS;
use crate::tree::{Decorations, Storage};
use crate::types::{EMPTY_NODES, Kind, Numeric, NumericShape, Object, ObjectKind, Ty};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BuiltinTemplate {
    Vector,
    Matrix,
    Object(ObjectKind),
    Spirv(SpirvTemplate),
}

/// The types that are suggested for a misspelt name.
#[rustfmt::skip]
pub(super) const COMMON_TYPES: [&str; 30] = [
    "float", "float2", "float3", "float4", "float3x3", "float4x4", "int", "int2", "int3", "int4", "uint", "uint2",
    "uint3", "uint4", "half", "bool", "double", "Texture2D", "Texture3D", "TextureCube", "RWTexture2D", "SamplerState",
    "SamplerComparisonState", "ConstantBuffer", "StructuredBuffer", "RWStructuredBuffer", "ByteAddressBuffer",
    "RWByteAddressBuffer", "Buffer", "RWBuffer",
];

#[rustfmt::skip]
const CONSTANTS: &[(&str, u64)] = &[
    ("RAY_FLAG_NONE", 0), ("RAY_FLAG_FORCE_OPAQUE", 1), ("RAY_FLAG_FORCE_NON_OPAQUE", 2),
    ("RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH", 4), ("RAY_FLAG_SKIP_CLOSEST_HIT_SHADER", 8),
    ("RAY_FLAG_CULL_BACK_FACING_TRIANGLES", 0x10), ("RAY_FLAG_CULL_FRONT_FACING_TRIANGLES", 0x20),
    ("RAY_FLAG_CULL_OPAQUE", 0x40), ("RAY_FLAG_CULL_NON_OPAQUE", 0x80), ("RAY_FLAG_SKIP_TRIANGLES", 0x100),
    ("RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES", 0x200), ("RAY_FLAG_FORCE_OMM_2_STATE", FORCE_OMM_2_STATE),
    ("RAYQUERY_FLAG_NONE", 0), ("RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS", 1),
    ("RAYTRACING_PIPELINE_FLAG_ALLOW_OPACITY_MICROMAPS", 0x400),
    ("STATE_OBJECT_FLAG_ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITONS", 1),
    ("STATE_OBJECT_FLAG_ALLOW_EXTERNAL_DEPENDENCIES_ON_LOCAL_DEFINITIONS", 2),
    ("RAYTRACING_PIPELINE_FLAG_NONE", 0), ("RAYTRACING_PIPELINE_FLAG_SKIP_TRIANGLES", 0x100),
    ("RAYTRACING_PIPELINE_FLAG_SKIP_PROCEDURAL_PRIMITIVES", 0x200),
    ("STATE_OBJECT_FLAGS_ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITONS", 1),
    ("STATE_OBJECT_FLAGS_ALLOW_EXTERNAL_DEPENDENCIES_ON_LOCAL_DEFINITIONS", 2),
    ("STATE_OBJECT_FLAG_ALLOW_STATE_OBJECT_ADDITIONS", 4),
    ("COMMITTED_NOTHING", 0), ("COMMITTED_TRIANGLE_HIT", 1), ("COMMITTED_PROCEDURAL_PRIMITIVE_HIT", 2),
    ("CANDIDATE_NON_OPAQUE_TRIANGLE", 0), ("CANDIDATE_PROCEDURAL_PRIMITIVE", 1),
    ("HIT_KIND_NONE", 0), ("HIT_KIND_TRIANGLE_FRONT_FACE", 254), ("HIT_KIND_TRIANGLE_BACK_FACE", 255),
    ("UAV_MEMORY", 1), ("GROUP_SHARED_MEMORY", 2), ("NODE_INPUT_MEMORY", 4), ("NODE_OUTPUT_MEMORY", 8),
    ("ALL_MEMORY", 15), ("GROUP_SYNC", 1), ("GROUP_SCOPE", 2), ("DEVICE_SCOPE", 4), ("REORDER_SCOPE", 8),
    ("vk::CrossDeviceScope", 0), ("vk::DeviceScope", 1), ("vk::WorkgroupScope", 2), ("vk::SubgroupScope", 3),
    ("vk::InvocationScope", 4), ("vk::QueueFamilyScope", 5),
];

pub(super) const FORCE_OMM_2_STATE: u64 = 0x400;
const FLOAT3: Ty = Ty::vector(Kind::Float, 3);
const RAY: &[(&str, Ty)] =
    &[("Origin", FLOAT3), ("TMin", Ty::FLOAT), ("Direction", FLOAT3), ("TMax", Ty::FLOAT)];

const MAX_COMPONENTS: u64 = 4;

impl Checker<'_> {
    /// What a name means in one of the two built-in scopes.
    #[inline(never)]
    pub(super) fn builtin(&mut self, scope: ScopeId, symbol: Symbol) -> Option<Entity> {
        let name = match self.text(symbol) {
            text if text.starts_with("SubpassInput") && !self.options.target.follows_vulkan() => {
                return None;
            }
            text => [scope.builtin_prefix()?, text].concat(),
        };
        let entity = match name.as_str() {
            "vk" if self.options.target.follows_vulkan() => Entity::Namespace(ScopeId::VULKAN),
            "dx" => Entity::Namespace(ScopeId::DIRECTX),
            "SAMPLER_FEEDBACK_MIN_MIP" | "SAMPLER_FEEDBACK_MIP_REGION_USED" => {
                self.builtin_struct(name, &[])
            }
            _ if let Some(&(_, kind)) = EMPTY_NODES.iter().find(|empty| empty.0 == name) => {
                Entity::Type(self.program.types.object_type(Object::new(kind, Ty::Void)).into())
            }
            _ if let Some(&(_, template)) =
                SPIRV_TEMPLATES.iter().find(|known| known.0 == name) =>
            {
                Entity::BuiltinTemplate(BuiltinTemplate::Spirv(template))
            }
            "vector" => Entity::BuiltinTemplate(BuiltinTemplate::Vector),
            "matrix" => Entity::BuiltinTemplate(BuiltinTemplate::Matrix),
            "string" => Entity::Type(Ty::String.into()),
            "RAY_FLAG" | "RAYQUERY_FLAG" | "COMMITTED_STATUS" | "CANDIDATE_TYPE" => {
                Entity::Type(Ty::UINT.into())
            }
            "RayDesc" => self.builtin_struct(name, RAY),
            "BuiltInTriangleIntersectionAttributes" => {
                self.builtin_struct(name, &[("barycentrics", Ty::vector(Kind::Float, 2))])
            }
            "ResourceDescriptorHeap" | "SamplerDescriptorHeap" => {
                let heap =
                    Object::new(ObjectKind::Heap { of_samplers: name.starts_with('S') }, Ty::Void);
                let heap = self.program.types.object_type(heap).into();
                Entity::Variable(self.new_variable(
                    Name { symbol, span: Span::NONE },
                    heap,
                    Storage::Heap,
                    Decorations::default(),
                ))
            }
            _ if let Some(kind) = ObjectKind::from_name(&name) => {
                Entity::BuiltinTemplate(BuiltinTemplate::Object(kind))
            }
            _ if let Some(&(_, bits)) = CONSTANTS.iter().find(|constant| constant.0 == name) => {
                Entity::Constant(Ty::UINT, bits)
            }
            _ => {
                let rows: Candidates = FUNCTIONS
                    .iter()
                    .filter(|row| row.name == name)
                    .map(Candidate::Intrinsic)
                    .collect();
                Entity::Functions((!rows.is_empty()).then(|| self.overloads.push(rows))?)
            }
        };
        self.scopes.insert(scope, Name { symbol, span: Span::NONE }, entity);
        Some(entity)
    }

    pub(super) fn ray_type(&mut self) -> Ty {
        let name = self.context.names.intern("RayDesc");
        if let Some(Entity::Type(ray)) = self.lookup_in(ScopeId::BUILTIN, name) {
            ray.ty
        } else {
            Ty::Error
        }
    }

    fn builtin_struct(&mut self, name: String, fields: &[(&str, Ty)]) -> Entity {
        let id = self.new_struct(name, ScopeId::BUILTIN);
        for &(name, ty) in fields {
            let name = Name { symbol: self.context.names.intern(name), span: Span::NONE };
            if let Some(field) = self.add_field(id, name, ty.into(), Decorations::default(), None) {
                self.scopes.insert(self.records[id].scope, name, field);
            }
        }
        self.program.types.structs[id].is_complete = true;
        Entity::Type(Ty::Struct(id).into())
    }

    pub(super) fn builtin_instance(
        &mut self,
        template: BuiltinTemplate,
        written: Option<List<TemplateArgument>>,
        span: Span,
    ) -> Qualified {
        let Some(arguments) = self.template_arguments(written) else { return Ty::Error.into() };
        if let BuiltinTemplate::Spirv(template) = template {
            return self.spirv_instance(template, &arguments, span);
        }
        let (element, numbers) = match arguments.split_first() {
            Some((&Argument::Type(element), rest)) => (Some(element), rest),
            _ => (None, &arguments[..]),
        };
        let numbers: Option<Vec<u64>> = numbers.iter().map(|number| number.value()).collect();
        let is_texture = matches!(template, BuiltinTemplate::Object(ObjectKind::Texture(_)));
        let sample_count =
            numbers.iter().flatten().next().filter(|_| is_texture).map_or(0, |&count| count as u32);
        let made = match (template, numbers) {
            (_, None) => Err("only the first argument of this template may be a type"),
            (BuiltinTemplate::Object(kind), Some(numbers)) => {
                self.object_instance(kind, element, &numbers)
            }
            (BuiltinTemplate::Vector, Some(numbers))
                if numbers.iter().any(|&count| count > MAX_COMPONENTS)
                    && self.options.target.has_shader_models
                    && self.options.shader_model < (6, 9) =>
            {
                Err("a vector of more than four components needs Shader Model 6.9")
            }
            (_, Some(numbers)) => {
                number_instance(template, element.map_or(Ty::FLOAT, |element| element.ty), &numbers)
            }
        };
        match made {
            Ok(ty) => Qualified {
                normalization: element.and_then(|it| it.normalization),
                sample_count,

                ..ty.into()
            },
            Err(complaint) => self.bad_type(span, complaint),
        }
    }

    fn object_instance(
        &mut self,
        kind: ObjectKind,
        element: Option<Qualified>,
        numbers: &[u64],
    ) -> Result<Ty, &'static str> {
        use ObjectKind::{
            AccelerationStructure, Buffer, InputPatch, OutputPatch, Pointer, RayQuery, Sampler,
            Stream, Texture,
        };
        let types = &self.program.types;
        let is_data =
            |ty: Ty| types.contents(ty).objects == 0 && self.is_complete(ty) && ty != Ty::String;
        let element_type = match (kind, element.map(|element| element.ty), numbers.len()) {
            (_, Some(Ty::Error), _) => return Ok(Ty::Error),
            (
                Buffer(BufferKind::Constant | BufferKind::Texture, _)
                | Stream(_)
                | InputPatch
                | OutputPatch
                | Texture(_),
                Some(ty),
                _,
            ) if types.holds_long_vector(ty) => {
                return Err("this cannot hold a vector of more than four components");
            }
            (Buffer(BufferKind::Bytes, _) | Sampler { .. } | AccelerationStructure, None, 0)
            | (RayQuery, None, 0..=2) => Ty::Void,
            (ObjectKind::Hit, None, 0) => Ty::Void,
            (ObjectKind::Feedback { .. }, ..) if self.options.target.follows_vulkan() => {
                return Err("only Direct3D has sampler feedback");
            }
            (ObjectKind::Feedback { .. }, Some(ty), 0) => {
                let name = types.name(ty, &self.context.names);
                let kinds = ["SAMPLER_FEEDBACK_MIN_MIP", "SAMPLER_FEEDBACK_MIP_REGION_USED"];
                let number = kinds.iter().position(|&known| known == name).ok_or("a feedback texture takes `SAMPLER_FEEDBACK_MIN_MIP` or `SAMPLER_FEEDBACK_MIP_REGION_USED`")? as u32;
                return Ok(self
                    .program
                    .types
                    .object_type(Object { number, ..Object::new(kind, ty) }));
            }
            (ObjectKind::Node { .. }, Some(ty), 0) => self.node_record(ty)?,
            (Buffer(BufferKind::Bytes, _) | ObjectKind::Hit, ..) => {
                return Err("this type has no template arguments");
            }
            (Buffer(BufferKind::Constant | BufferKind::Texture, _), Some(ty), 0) => match ty {
                Ty::Struct(_) if is_data(ty) => ty,
                _ => return Err("this buffer holds a struct of numbers"),
            },
            (Pointer, Some(ty), 0..=1) if types.contents(ty).objects == 0 => ty,
            (Buffer(..) | Stream(_), Some(ty), 0) | (InputPatch | OutputPatch, Some(ty), 1) => {
                is_data(ty)
                    .then_some(ty)
                    .ok_or("the element must be a complete type that holds only numbers")?
            }
            (Texture(_), None, 0) => Ty::vector(Kind::Float, 4),
            (Texture(texture), Some(ty), count) if count <= texture.multisampled.into() => {
                match types.arithmetic(ty) {
                    Some(texel)
                        if !texel.shape.is_matrix()
                            && texel.shape.count() * texel.kind.stored().bits() <= 128 =>
                    {
                        ty
                    }
                    _ => return Err("a texel is a scalar or vector of at most 16 bytes"),
                }
            }
            _ => return Err("these are not the template arguments that this type takes"),
        };
        let mut object = Object::new(kind, element_type);
        if self.program.types.is_matrices(element_type) {
            // DXC's DXIL loses the order of a template's argument, and its SPIR-V keeps it.
            let declared = element.filter(|_| self.options.target.follows_vulkan());
            object.order = declared.map_or(self.options.matrix_order, |it| self.order_of(it));
        }
        if object.texture().is_none() {
            object.number = numbers.first().map_or(0, |&number| number as u32);
        }
        if kind == RayQuery {
            let query_flags = numbers.get(1).copied().unwrap_or(0);
            if u64::from(object.number) & FORCE_OMM_2_STATE != 0 && query_flags == 0 {
                return Err(
                    "`RAY_FLAG_FORCE_OMM_2_STATE` needs the query flag `RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS`",
                );
            }
            object.number = object.number & 0xffff | (query_flags as u32) << 16;
        }
        if matches!(kind, InputPatch | OutputPatch) && !(1..=32).contains(&object.number) {
            return Err("a patch has from 1 to 32 control points");
        }
        Ok(self.program.types.object_type(object))
    }
}

fn number_instance(
    template: BuiltinTemplate,
    element: Ty,
    sizes: &[u64],
) -> Result<Ty, &'static str> {
    let kind = match element {
        Ty::Error => return Ok(Ty::Error),
        Ty::Numeric(Numeric { kind, shape: NumericShape::Scalar }) => kind,
        _ => return Err("a vector or matrix holds scalars"),
    };
    let (most, complaint) = match template {
        BuiltinTemplate::Vector => {
            (lanec_ir::Types::MOST_COMPONENTS.into(), "a vector has from 1 to 1024 components")
        }
        _ => (MAX_COMPONENTS, "each size of a matrix is from 1 to 4"),
    };
    if sizes.iter().any(|size| !(1..=most).contains(size)) {
        return Err(complaint);
    }
    let size = |index: usize| sizes.get(index).copied().unwrap_or(MAX_COMPONENTS);
    let shape = match (template, sizes.len()) {
        (BuiltinTemplate::Vector, 0..=1) => NumericShape::Vector(size(0) as u16),
        (BuiltinTemplate::Matrix, 0..=2) => NumericShape::Matrix(size(0) as u8, size(1) as u8),
        _ => return Err("this type has too many template arguments"),
    };
    Ok(Numeric { kind, shape }.into())
}
