//! The LLVM types by which a module describes its resources and what their buffers hold.

use std::borrow::Cow;

use lanec_ir::{self as ir, Access, BufferKind, Member, StructType, Type, TypeData};
use rustc_hash::FxHashMap;

use crate::bindings::{Bindings, Resource, ResourceKind, UNBOUNDED};
use crate::llvm::{self, Constant, Module, Ty, Val, Variable};
use crate::select::handle_type;

/// An LLVM struct, with what its annotation says.
pub(super) struct Described<'a> {
    pub(super) ty: Ty,
    pub(super) size: u32,
    pub(super) members: Vec<Cow<'a, Member>>,
    /// The position of the constant buffer whose own members these are.
    pub(super) buffer: Option<usize>,
}

/// Starts the name of a struct whose members have other types in a buffer than in code.
const RELAID: &str = "hostlayout.";

#[derive(Default)]
pub(crate) struct ResourceTypes<'a> {
    /// For each resource, the constant by whose type the metadata describes it.
    pub(super) symbols: Vec<Val>,
    /// In a library, the variable from which code loads each resource.
    pub(crate) variables: Vec<Val>,
    /// Where a constant buffer and a structured buffer share a struct, the constant buffer's comes
    /// first, since reflection takes its offsets from the annotation and the other's from the type.
    pub(super) structs: Vec<Described<'a>>,
    known_structs: FxHashMap<Type, Ty>,
    is_library: bool,
}

/// A struct's members in the order of the source, with those that hold nothing.
fn declared_members(fields: &StructType) -> Vec<Cow<'_, Member>> {
    let (mut members, mut stored) = (Vec::new(), 0);
    for (position, empty) in &fields.empty_members {
        members.extend(&fields.members[stored..*position as usize]);
        members.push(empty);
        stored = *position as usize;
    }
    members.into_iter().chain(&fields.members[stored..]).map(Cow::Borrowed).collect()
}

/// Whether DXC gives a member another type in a buffer than in code.
fn is_relaid(types: &ir::Types, member: &Member) -> bool {
    match &types[member.ty] {
        TypeData::Array(array) => {
            array.matrix.is_some()
                || is_relaid(types, &Member { ty: array.element, ..member.clone() })
        }
        TypeData::Struct(fields) => fields.members.iter().any(|inner| is_relaid(types, inner)),
        _ => member.is_relaxed_precision,
    }
}

/// DXC's linker joins the resources of two libraries by these names.
fn linker_name(ir: &ir::Module, resource: ir::Global) -> String {
    let name = &ir.globals[resource].name;
    let is_free = || ir.entry_points.iter().all(|entry| entry.name != *name);
    let own = || if is_free() { name.clone() } else { format!("{name}.resource") };
    ir.symbols.get(&resource).cloned().unwrap_or_else(own)
}

impl<'a> ResourceTypes<'a> {
    /// A library's code loads each resource from a variable, whose type depends on `library_model`.
    pub(crate) fn new(
        ir: &'a ir::Module,
        bindings: &Bindings,
        library_model: Option<u32>,
        code: &mut Module,
    ) -> Self {
        let mut types =
            ResourceTypes { is_library: library_model.is_some(), ..ResourceTypes::default() };
        let blocks = bindings.resources.iter().enumerate().map(|(position, resource)| {
            types.block(&ir.types, position, &ir.globals[resource.global], code)
        });
        let blocks: Vec<Option<Ty>> = blocks.collect();
        for (resource, block) in bindings.resources.iter().zip(blocks) {
            let global = &ir.globals[resource.global];
            let one = block.unwrap_or_else(|| types.view(&ir.types, global, resource, code));
            let length = if resource.count == UNBOUNDED { 0 } else { resource.count };
            let all_of = |code: &mut Module, one| match resource.is_array {
                true => code.ty(llvm::Type::Array(one, length)),
                false => one,
            };
            let declared = all_of(code, one);
            let pointer = code.ty(llvm::Type::Pointer(declared, 0));
            let Some(model) = library_model else {
                types.symbols.push(code.constant(pointer, Constant::Undefined));
                continue;
            };
            // DXC replaces the variable of such a resource, and its linker expects the replacement.
            let is_relaid = matches!(code.type_data(one), llvm::Type::Struct(name, _) if name.starts_with(RELAID));
            let handle = (model >= 6 && !is_relaid).then(|| handle_type(code));
            let ty = handle.map_or(declared, |handle| all_of(code, handle));
            let variable = code.add_variable(Variable {
                name: linker_name(ir, resource.global) + if is_relaid { "_legacy" } else { "" },
                ty,
                space: 0,
                is_constant: !is_relaid,
                is_internal: false,
                initializer: None,
            });
            types.variables.push(variable);
            types.symbols.push(match ty == declared {
                true => variable,
                false => code.constant(pointer, Constant::Bitcast(variable)),
            });
        }
        types
    }

    /// A `cbuffer` is a struct of its members, and a `ConstantBuffer<T>` one of a single `T`. A
    /// resource without registers gives `None`.
    fn block(
        &mut self,
        types: &'a ir::Types,
        position: usize,
        global: &ir::GlobalData,
        code: &mut Module,
    ) -> Option<Ty> {
        let TypeData::Buffer(buffer) = types[global.ty] else { return None };
        let (TypeData::Struct(fields), true) =
            (&types[buffer.contents], buffer.kind.has_registers())
        else {
            return None;
        };
        let name = global.name.as_str();
        let members = match &global.kind {
            ir::GlobalKind::Resource(declared) if declared.is_block => declared_members(fields),
            _ => vec![Cow::Owned(Member { name: name.into(), ..Member::unnamed(buffer.contents) })],
        };
        let ty = self.structure(types, name, members, fields.size.unwrap_or(0), code);
        self.structs.last_mut()?.buffer = Some(position);
        Some(ty)
    }

    /// DXC tells the kinds of resource by these names.
    fn view(
        &mut self,
        types: &'a ir::Types,
        global: &ir::GlobalData,
        resource: &Resource,
        code: &mut Module,
    ) -> Ty {
        let prefix = match resource.shape.access {
            Access::Read => "",
            Access::RasterizerOrdered => "RasterizerOrdered",
            _ => "RW",
        };
        match (&types[global.ty], &global.kind) {
            (TypeData::Image(image), _) if image.feedback.is_some() => {
                code.structure(&format!("class.{:?}<>", resource.shape.kind), vec![Ty::I8])
            }
            (TypeData::Image(image), ir::GlobalKind::Resource(declared))
                if let Some(spelling) = &declared.type_name =>
            {
                let (name, inner) = match image.dimension {
                    _ if image.multisampled => {
                        let start = spelling.strip_suffix('>').unwrap_or(spelling).trim_end();
                        (format!("class.{start}, {}>", declared.sample_count), Some("sample_type"))
                    }
                    ir::Dimension::Cube | ir::Dimension::Buffer => {
                        (format!("class.{spelling}"), None)
                    }
                    _ => (
                        format!("class.{spelling}"),
                        (image.access == Access::Read).then_some("mips_type"),
                    ),
                };
                let texel = self.data(types, image.texel, declared.is_vector_of_one, code);
                let inner =
                    inner.map(|inner| code.structure(&format!("{name}::{inner}"), vec![Ty::I32]));
                code.structure(&name, [texel].into_iter().chain(inner).collect())
            }
            (TypeData::Image(image), _) => {
                let texel = self.data(types, image.texel, false, code);
                code.structure(&format!("class.{prefix}{:?}<>", resource.shape.kind), vec![texel])
            }
            (TypeData::Buffer(buffer), ir::GlobalKind::Resource(declared))
                if let Some(element) = types.part(buffer.contents, 0) =>
            {
                let prefix = match buffer.kind {
                    BufferKind::Append => "Append",
                    BufferKind::Consume => "Consume",
                    _ => prefix,
                };
                let member = Member {
                    name: "h".into(),
                    kind: buffer.element_kind,
                    is_relaxed_precision: declared.is_relaxed_precision,
                    is_vector_of_one: declared.is_vector_of_one,
                    ..Member::unnamed(element)
                };
                let name = match &declared.type_name {
                    Some(spelling) => format!("class.{spelling}"),
                    None => format!("class.{prefix}StructuredBuffer<{}>", self.symbols.len()),
                };
                self.structure(types, &name, vec![Cow::Owned(member)], resource.shape.bytes, code)
            }
            _ => {
                let name = match resource.shape.kind {
                    ResourceKind::RawBuffer => "ByteAddressBuffer",
                    ResourceKind::Sampler if resource.shape.compares => "SamplerComparisonState",
                    ResourceKind::Sampler => "SamplerState",
                    _ => "RaytracingAccelerationStructure",
                };
                code.structure(&format!("struct.{prefix}{name}"), vec![Ty::I32])
            }
        }
    }

    fn structure(
        &mut self,
        types: &'a ir::Types,
        name: &str,
        members: Vec<Cow<'a, Member>>,
        size: u32,
        code: &mut Module,
    ) -> Ty {
        let parts = members.iter().map(|it| self.data(types, it.ty, it.is_vector_of_one, code));
        let parts = parts.collect();
        // The linker joins resources only if their types have the same names.
        let is_relaid = self.is_library && members.iter().any(|member| is_relaid(types, member));
        let ty = code.structure(&[if is_relaid { RELAID } else { "" }, name].concat(), parts);
        self.structs.push(Described { ty, size, members, buffer: None });
        ty
    }

    /// A matrix is an array of the vectors that it stores, unless it stores only one.
    fn data(&mut self, types: &'a ir::Types, ty: Type, is_vector: bool, code: &mut Module) -> Ty {
        let made = match &types[ty] {
            TypeData::Array(array) => {
                let is_matrix = array.matrix.is_some();
                let element = self.data(types, array.element, is_vector || is_matrix, code);
                if is_matrix && array.length == Some(1) {
                    return element;
                }
                llvm::Type::Array(element, array.length.unwrap_or(0))
            }
            TypeData::Struct(_) if let Some(&known) = self.known_structs.get(&ty) => return known,
            TypeData::Struct(fields) => {
                let own_name = if fields.name.is_empty() { "anon" } else { &fields.name };
                let (name, size) = (format!("struct.{}{own_name}", fields.qualifier), fields.size);
                let made =
                    self.structure(types, &name, declared_members(fields), size.unwrap_or(0), code);
                self.known_structs.insert(ty, made);
                return made;
            }
            _ if ty.is_scalar() && !is_vector => return Ty::of(ty),
            _ => llvm::Type::Vector(Ty::of(types.component_type(ty)), types.components(ty)),
        };
        code.ty(made)
    }
}
