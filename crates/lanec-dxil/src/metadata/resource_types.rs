//! The LLVM types of resources, and the annotations from which DXC's reflection reads their members.

use lanec_ir::{self as ir, Access, BufferKind, Major, Member, NumberKind, Type, TypeData};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Options;
use crate::bindings::{Bindings, Resource, ResourceKind, UNBOUNDED, component_type};
use crate::llvm::{self, Constant, Md, Module, Ty, Val, Variable};
use crate::select::handle_type;

const STRUCTS_TAG: u32 = 0;
const MATRIX_TAG: u32 = 2;
const OFFSET_TAG: u32 = 3;
const NAME_TAG: u32 = 6;
const COMPONENT_TAG: u32 = 7;
const USED_TAG: u32 = 9;

/// A struct to annotate.
struct Described {
    ty: Ty,
    size: u32,
    members: Members,
    /// The position of the constant buffer whose own members these are.
    buffer: Option<usize>,
}

enum Members {
    Of(Type),
    One(Member),
}

#[derive(Default)]
pub(crate) struct ResourceTypes {
    /// For each resource, the constant by whose type the metadata describes it.
    pub(super) symbols: Vec<Val>,
    /// In a library, the variable from which code loads each resource.
    pub(crate) variables: Vec<Val>,
    structs: Vec<Described>,
    known: FxHashMap<Type, Ty>,
}

impl ResourceTypes {
    pub(crate) fn new(
        ir: &ir::Module,
        bindings: &Bindings,
        options: &Options,
        code: &mut Module,
    ) -> ResourceTypes {
        let mut types = ResourceTypes::default();
        for (position, resource) in bindings.resources.iter().enumerate() {
            let global = &ir.globals[resource.global];
            let one = match ir.types[global.ty] {
                TypeData::Buffer(buffer) if buffer.kind <= BufferKind::ShaderRecord => {
                    types.block(&ir.types, (position, global), buffer.contents, code)
                }
                _ => types.view(&ir.types, global.ty, resource, code),
            };
            let all_of = |code: &mut Module, one| match resource.is_array {
                true => code.ty(llvm::Type::Array(
                    one,
                    if resource.count == UNBOUNDED { 0 } else { resource.count },
                )),
                false => one,
            };
            let declared = all_of(code, one);
            let pointer = code.ty(llvm::Type::Pointer(declared, 0));
            if !options.is_library {
                types.symbols.push(code.constant(pointer, Constant::Undefined));
                continue;
            }
            let handle = (options.model >= 6).then(|| handle_type(code));
            let (name, ty) = (
                format!("{}.resource", global.name),
                handle.map_or(declared, |it| all_of(code, it)),
            );
            let variable = Variable {
                name,
                ty,
                space: 0,
                is_constant: true,
                is_internal: false,
                initializer: None,
            };
            let variable = code.add_variable(variable);
            types.variables.push(variable);
            types.symbols.push(if ty == declared {
                variable
            } else {
                code.constant(pointer, Constant::Bitcast(variable))
            });
        }
        types
    }

    /// A `cbuffer` is a struct of its members, and a `ConstantBuffer<T>` one of a single `T`.
    fn block(
        &mut self,
        types: &ir::Types,
        (position, global): (usize, &ir::GlobalData),
        contents: Type,
        code: &mut Module,
    ) -> Ty {
        let name = global.name.as_str();
        let is_block = matches!(&global.kind, ir::GlobalKind::Resource(it) if it.is_block);
        let TypeData::Struct(fields) = &types[contents] else {
            return code.structure(name, Vec::new());
        };
        let (members, described) = if is_block {
            (
                fields.members.iter().map(|member| self.member(types, member, code)).collect(),
                Members::Of(contents),
            )
        } else {
            (
                vec![self.data(types, contents, code)],
                Members::One(Member { name: name.into(), ..Member::unnamed(contents) }),
            )
        };
        let ty = code.structure(name, members);
        self.structs.push(Described {
            ty,
            size: fields.size.unwrap_or(0),
            members: described,
            buffer: Some(position),
        });
        ty
    }

    /// Reflection tells append and consume buffers by these names.
    fn view(
        &mut self,
        types: &ir::Types,
        handle: Type,
        resource: &Resource,
        code: &mut Module,
    ) -> Ty {
        if let Some(&known) = self.known.get(&handle) {
            return known;
        }
        let prefix = match resource.shape.access {
            Access::Read => "",
            Access::RasterizerOrdered => "RasterizerOrdered",
            _ => "RW",
        };
        let kind = resource.shape.kind;
        let ty = match types[handle] {
            TypeData::Image(image) => {
                let texel = self.data(types, image.texel, code);
                code.structure(&format!("class.{prefix}{kind:?}<>"), vec![texel])
            }
            TypeData::Buffer(buffer) if let Some(element) = types.part(buffer.contents, 0) => {
                let prefix = match buffer.kind {
                    BufferKind::Append => "Append",
                    BufferKind::Consume => "Consume",
                    _ => prefix,
                };
                let members = vec![self.data(types, element, code)];
                let ty = code.structure(
                    &format!("class.{prefix}StructuredBuffer<{}>", self.known.len()),
                    members,
                );
                let member = Member {
                    name: "h".into(),
                    kind: buffer.element_kind,
                    ..Member::unnamed(element)
                };
                self.structs.push(Described {
                    ty,
                    size: resource.shape.bytes,
                    members: Members::One(member),
                    buffer: None,
                });
                ty
            }
            _ => {
                let name = match kind {
                    ResourceKind::RawBuffer => "ByteAddressBuffer",
                    ResourceKind::Sampler if resource.shape.compares => "SamplerComparisonState",
                    ResourceKind::Sampler => "SamplerState",
                    _ => "RaytracingAccelerationStructure",
                };
                code.structure(&format!("struct.{prefix}{name}"), vec![Ty::I32])
            }
        };
        self.known.insert(handle, ty);
        ty
    }

    /// The validator wants an array to start a register, which a matrix of one row or column need
    /// not, so that is a vector.
    fn member(&mut self, types: &ir::Types, member: &Member, code: &mut Module) -> Ty {
        match types[member.ty] {
            TypeData::Array(ir::ArrayType {
                element,
                length: Some(count),
                matrix: Some(_),
                ..
            }) if count == 1 || element.is_scalar() && !member.offset.is_multiple_of(16) => {
                let scalar = Ty::of(types.component_type(element));
                code.ty(llvm::Type::Vector(scalar, count * types.components(element)))
            }
            _ => self.data(types, member.ty, code),
        }
    }

    fn data(&mut self, types: &ir::Types, ty: Type, code: &mut Module) -> Ty {
        let shape = match &types[ty] {
            &TypeData::Vector(component, count) => {
                llvm::Type::Vector(Ty::of(component), count.into())
            }
            TypeData::Array(array) => {
                let mut element = self.data(types, array.element, code);
                if array.matrix.is_some() && array.element.is_scalar() {
                    element = code.ty(llvm::Type::Vector(element, 1));
                }
                llvm::Type::Array(element, array.length.unwrap_or(0))
            }
            TypeData::Struct(_) if let Some(&known) = self.known.get(&ty) => return known,
            TypeData::Struct(fields) => {
                let members =
                    fields.members.iter().map(|member| self.member(types, member, code)).collect();
                let made = code.structure(&format!("struct.{}", fields.name), members);
                let size = fields.size.unwrap_or(0);
                self.structs.push(Described {
                    ty: made,
                    size,
                    members: Members::Of(ty),
                    buffer: None,
                });
                self.known.insert(ty, made);
                return made;
            }
            _ => return Ty::of(ty),
        };
        code.ty(shape)
    }

    /// Where a constant buffer and a structured buffer share a struct, the offsets are the constant buffer's, which
    /// comes first. Reflection works out the other's from the type.
    pub(super) fn annotate(
        &self,
        ir: &ir::Module,
        bindings: &Bindings,
        options: &Options,
        code: &mut Module,
    ) -> Md {
        if self.structs.is_empty() {
            return Md::NULL;
        }
        let (mut operands, mut seen) = (vec![code.md_i32(STRUCTS_TAG)], FxHashSet::default());
        for described in self.structs.iter().filter(|described| seen.insert(described.ty)) {
            let members = match &described.members {
                Members::Of(ty) if let TypeData::Struct(fields) = &ir.types[*ty] => {
                    &fields.members[..]
                }
                Members::Of(_) => &[],
                Members::One(member) => std::slice::from_ref(member),
            };
            let buffer = described
                .buffer
                .filter(|_| options.validator >= 5)
                .map(|at| &bindings.resources[at]);
            let mut fields = vec![code.md_i32(described.size)];
            for member in members {
                let end = member.offset.saturating_add(ir.types.extent(member.ty) as u32);
                let is_used = buffer.is_some_and(|buffer| buffer.reads(member.offset, end));
                fields.push(annotate_member(&ir.types, member, is_used, code));
            }
            let example = code.constant(described.ty, Constant::Undefined);
            operands.extend([code.md_value(example), code.md_node(fields)]);
        }
        code.md_node(operands)
    }
}

fn annotate_member(types: &ir::Types, member: &Member, is_used: bool, code: &mut Module) -> Md {
    let mut fields = vec![code.md_i32(NAME_TAG), code.md_string(&member.name)];
    let mut innermost = member.ty;
    while let TypeData::Array(array) = types[innermost] {
        innermost = array.element;
        let (vectors, components) = (array.length.unwrap_or(1), types.components(innermost));
        let shape = array.matrix.map(|order| {
            if order == Major::Row { [vectors, components, 1] } else { [components, vectors, 2] }
        });
        fields.extend(
            shape.into_iter().flat_map(|shape| [code.md_i32(MATRIX_TAG), code.md_i32s(shape)]),
        );
    }
    fields.extend([code.md_i32(OFFSET_TAG), code.md_i32(member.offset)]);
    if !types.is_aggregate(innermost) {
        let scalar = match types.component_type(innermost) {
            Type::F32 if member.is_relaxed_precision => Type::F16,
            Type::I32 if member.is_relaxed_precision => Type::I16,
            stored => stored,
        };
        let component = component_type(scalar, member.kind.unwrap_or(NumberKind::Unsigned), None);
        fields.extend([code.md_i32(COMPONENT_TAG), code.md_i32(component)]);
    }
    if is_used {
        fields.extend([code.md_i32(USED_TAG), code.md_number(Ty::I1, true)]);
    }
    code.md_node(fields)
}
