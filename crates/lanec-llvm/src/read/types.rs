//! LLVM's types as ours, with the layouts that SPIR gives them.
//!
//! An integer of an odd width lives in the next wider one with its upper bits clear, and one of
//! more than 64 bits in limbs. A `bfloat` is its bits. A vector of one component is that component.

use lanec_cl_builtins::{AVC_TYPES, ImageKind, image_of_operands};
use lanec_ir::{self as ir, Access, AddressSpace, Layout, OpaqueType, TypeData};

use super::vectors::{MOST_COMPONENTS, is_split};
use super::wide::{MOST_BITS, wide_layout};
use super::{Code, Read, Reader, unsupported};
use crate::tree::{FloatType, Module, Type, TypeKind, Value};

/// The names of the opaque types in SPIR and in SPIR-V.
pub(crate) const OPAQUE_NAMES: [(&str, &str, OpaqueType); 7] = [
    ("event", "Event", OpaqueType::Event),
    ("clk_event", "DeviceEvent", OpaqueType::DeviceEvent),
    ("queue", "Queue", OpaqueType::Queue),
    ("reserve_id", "ReserveId", OpaqueType::ReserveId),
    ("pipe_ro", "Pipe", OpaqueType::ReadPipe),
    ("pipe_wo", "Pipe", OpaqueType::WritePipe),
    ("pipe_storage", "PipeStorage", OpaqueType::PipeStorage),
];

/// The image, sampler or other object that a type stands for.
pub(super) fn object(tree: &Module, ty: Type) -> Option<TypeData> {
    match &tree.types[ty] {
        TypeKind::Target { name, integers, .. } => {
            spirv_object(tree.symbols[*name].strip_prefix("spirv.")?, integers)
        }
        &TypeKind::Pointer { pointee: Some(pointee), .. } => {
            let TypeKind::Named(name) = tree.types[pointee] else { return None };
            let mut words = tree.symbols[name].split('.');
            match (words.next()?, words.next()?) {
                ("opencl", name) => opencl_object(name.strip_suffix("_t")?),
                ("spirv", name) => {
                    let postfixes = words.next().unwrap_or("").split('_');
                    spirv_object(
                        name,
                        &postfixes.filter_map(|each| each.parse().ok()).collect::<Vec<_>>(),
                    )
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// Finds an object's type from a name such as `image2d_ro` or `event`.
pub(super) fn opencl_object(name: &str) -> Option<TypeData> {
    if let Some(name) = name.strip_prefix("intel_sub_group_avc_") {
        return AVC_TYPES.iter().find(|row| row.0 == name).map(|row| TypeData::Opaque(row.1));
    } else if let Some(row) = OPAQUE_NAMES.iter().find(|row| row.0 == name) {
        return Some(TypeData::Opaque(row.2));
    } else if name == "sampler" {
        return Some(TypeData::Sampler { comparison: false });
    }
    let (kind, access) = name.rsplit_once('_')?;
    let access = Access::ALL[["ro", "wo", "rw"].iter().position(|&known| known == access)?];
    Some(TypeData::Image(ImageKind::from_name(kind)?.ir(access)))
}

fn spirv_object(name: &str, literals: &[u32]) -> Option<TypeData> {
    Some(match (name, literals) {
        ("Image" | "SignedImage", _) => TypeData::Image(image_of_operands(literals)?),
        ("SampledImage" | "VmeImageINTEL", _) => {
            TypeData::SampledImage(image_of_operands(literals)?)
        }
        ("Sampler", _) => TypeData::Sampler { comparison: false },
        ("Pipe", [1]) => TypeData::Opaque(OpaqueType::WritePipe),
        _ => TypeData::Opaque(match OPAQUE_NAMES.iter().find(|row| row.1 == name) {
            Some(row) => row.2,
            None => {
                AVC_TYPES
                    .iter()
                    .find(|row| format!("{:?}", row.2).strip_prefix("Type") == Some(name))?
                    .1
            }
        }),
    })
}

/// The scalar that holds an integer of up to 64 bits.
pub(super) fn container(bits: u32) -> ir::Type {
    if bits == 1 {
        ir::Type::BOOL
    } else {
        ir::Type::int(bits.next_power_of_two().max(8)).unwrap_or(ir::Type::I64)
    }
}

impl Reader<'_> {
    pub(super) fn layout(&mut self, module: &mut ir::Module, ty: Type) -> Read<Layout> {
        if let Some(known) = self.layouts[ty] {
            return Ok(known);
        }
        let Some(layout) = self.lay_out(module, ty)? else {
            return unsupported("a type as large as this");
        };
        Ok(*self.layouts[ty].insert(layout))
    }

    fn lay_out(&mut self, module: &mut ir::Module, ty: Type) -> Read<Option<Layout>> {
        let tree = self.tree;
        let refuse =
            || unsupported(format_args!("the type `{}`", crate::print::type_name(tree, ty)));
        let simple = match (object(tree, ty), &tree.types[ty]) {
            (Some(TypeData::SampledImage(image)), _) => {
                let parts = [TypeData::Image(image), TypeData::Sampler { comparison: false }]
                    .map(|part| module.types.intern(part));
                module.types.tuple(&parts)
            }
            (Some(object), _) => module.types.intern(object),
            (_, TypeKind::Void) => ir::Type::VOID,
            (_, &TypeKind::Integer(bits @ ..=64)) => container(bits),
            (_, &TypeKind::Integer(bits @ ..=MOST_BITS)) => return Ok(wide_layout(module, bits)),
            (_, TypeKind::Float(FloatType::BFloat)) => ir::Type::I16,
            (_, TypeKind::Float(float)) if let Some(ty) = ir::Type::float(float.bits()) => ty,
            (_, &TypeKind::Pointer { address_space, .. }) => {
                module.types.pointer(self.space(address_space)?)
            }
            (_, &TypeKind::Vector { length: 1, element }) => return self.lay_out(module, element),
            (_, &TypeKind::Vector { length: length @ ..=MOST_COMPONENTS, element }) => {
                let component = self.member_layout(module, element)?;
                if is_split(&tree.types, ty) {
                    let mut array =
                        module.array_layout(component, length.next_power_of_two().into());
                    array.iter_mut().for_each(|it| it.alignment = it.size.next_power_of_two());
                    return Ok(array);
                }
                module.types.vector(component.ty, length)
            }
            (_, &TypeKind::Array { length, element }) => {
                let element = self.member_layout(module, element)?;
                return Ok(module.array_layout(element, length));
            }
            (_, kind @ (TypeKind::Struct(_) | TypeKind::Named(_))) => {
                let name = if let &TypeKind::Named(name) = kind { &tree.symbols[name] } else { "" };
                let (fields, is_packed) = tree
                    .types
                    .as_struct(ty)
                    .map_or((&[][..], false), |body| (&body.fields, body.packed));
                let fields: Vec<Layout> = fields
                    .iter()
                    .map(|&field| self.member_layout(module, field))
                    .collect::<Read<_>>()?;
                return Ok(module.struct_layout(
                    name.strip_prefix("struct.").unwrap_or(name),
                    &fields,
                    is_packed,
                ));
            }
            _ => return refuse(),
        };
        Ok(Some(module.simple_layout(simple)))
    }

    /// AMDGPU's private and local pointers are narrower than ours, which would move whatever
    /// follows one.
    fn member_layout(&mut self, module: &mut ir::Module, ty: Type) -> Read<Layout> {
        match self.layout(module, ty)? {
            _ if self.is_narrow_pointer(ty) => {
                unsupported("an aggregate that holds a 32-bit pointer of AMDGPU")
            }
            Layout { ty: ir::Type::VOID, .. } => unsupported("an aggregate that holds `void`"),
            layout => Ok(layout),
        }
    }

    pub(super) fn is_narrow_pointer(&self, ty: Type) -> bool {
        self.spaces == lanec_cl_builtins::SpaceNumbers::Amdgpu
            && matches!(self.tree.types[ty], TypeKind::Pointer { address_space: 3 | 5, .. })
    }

    pub(super) fn space(&self, number: u32) -> Read<AddressSpace> {
        self.spaces
            .space(number)
            .map_or_else(|| unsupported(format_args!("the address space {number}")), Ok)
    }
}

impl Code<'_, '_, '_> {
    pub(super) fn ty(&mut self, ty: Type) -> Read<ir::Type> {
        Ok(self.reader.layout(self.builder.module, ty)?.ty)
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        let ty = self.tree.type_of(value, &self.frame.function.locals);
        if self.frame.component.is_some() { self.reader.component_type(ty) } else { ty }
    }

    /// The width of each component of an integer type.
    pub(super) fn integer_bits(&self, ty: Type) -> Option<u32> {
        if let &TypeKind::Integer(bits) = self.tree.types.scalar(ty) { Some(bits) } else { None }
    }

    pub(super) fn size_type(&self) -> ir::Type {
        container(self.reader.address_bits)
    }
}
