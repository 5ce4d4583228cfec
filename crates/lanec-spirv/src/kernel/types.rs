//! Pointers, OpenCL's objects, and aggregates, whose layout SPIR-V can say only by packing and
//! padding.

use lanec_cl_builtins::{AVC_TYPES, ClType, Element};
use lanec_ir::{
    Access, AddressSpace, Dimension, ImageType, OpaqueType, StructType, Type, TypeData,
};
use spirv::{Capability, Decoration, Dim, Op, StorageClass};

use super::KernelWriter;
use crate::writer::{Id, Numbers, Words};

#[derive(Clone, Default)]
pub(super) struct StructLayout {
    size: u32,
    alignment: u32,
    /// For each member of the declared struct, its size if it is padding, or 0 if it is one of the
    /// IR's members. This is empty if the IR's layout is the natural one.
    padding: Vec<u32>,
}

impl KernelWriter<'_> {
    pub(super) fn storage_class(&mut self, space: AddressSpace) -> StorageClass {
        let (class, capability) = match space {
            AddressSpace::Function => (StorageClass::Function, None),
            AddressSpace::Workgroup => (StorageClass::Workgroup, None),
            AddressSpace::Global => (StorageClass::CrossWorkgroup, None),
            AddressSpace::Constant => (StorageClass::UniformConstant, None),
            AddressSpace::Generic => (StorageClass::Generic, Some(Capability::GenericPointer)),
            AddressSpace::GlobalDevice => {
                (StorageClass::DeviceOnlyALTERA, Some(Capability::USMStorageClassesALTERA))
            }
            AddressSpace::GlobalHost => {
                (StorageClass::HostOnlyALTERA, Some(Capability::USMStorageClassesALTERA))
            }
            _ => {
                self.unsupported(format_args!("the address space {} in a kernel", space.name()));
                (StorageClass::Function, None)
            }
        };
        capability.into_iter().for_each(|capability| self.need(capability));
        class
    }

    /// Declares the IR's pointer type `ty` as a pointer to the SPIR-V type `pointee`.
    pub(super) fn typed_pointer(&mut self, ty: Type, pointee: Id) -> Id {
        let class = self.storage_class(self.module.types.space(ty).unwrap_or_default());
        self.pointer_type(class, pointee)
    }

    pub(super) fn pointer_or_object_type(&mut self, ty: Type) -> Id {
        match self.module.types[ty] {
            TypeData::Pointer(_) => {
                let byte = self.ty(Type::I8);
                self.typed_pointer(ty, byte)
            }
            TypeData::Image(image) => self.image_type(image),
            TypeData::Sampler { .. } => self.declare(Op::TypeSampler, &[]),
            TypeData::Opaque(opaque) => self.opaque_type(opaque),
            _ => self.unsupported("a shader's resource in a kernel"),
        }
    }

    fn image_type(&mut self, image: ImageType) -> Id {
        self.need(Capability::ImageBasic);
        let (dimension, capability) = match image.dimension {
            Dimension::D1 => (Dim::Dim1D, Some(Capability::Sampled1D)),
            Dimension::Buffer => (Dim::DimBuffer, Some(Capability::SampledBuffer)),
            Dimension::D3 => (Dim::Dim3D, None),
            _ => (Dim::Dim2D, None),
        };
        let both_ways = (image.access == Access::ReadWrite).then_some(Capability::ImageReadWrite);
        capability.into_iter().chain(both_ways).for_each(|capability| self.need(capability));
        let (void, [depth, arrayed, multisampled]) =
            (self.ty(Type::VOID), [image.depth, image.arrayed, image.multisampled].map(u32::from));
        self.declare(
            Op::TypeImage,
            &[void, dimension as u32, depth, arrayed, multisampled, 0, 0, image.access as u32],
        )
    }

    fn opaque_type(&mut self, opaque: OpaqueType) -> Id {
        let (op, operands, capability): (_, &[u32], _) = match opaque {
            OpaqueType::Event => (Op::TypeEvent, &[], Capability::Kernel),
            OpaqueType::DeviceEvent => (Op::TypeDeviceEvent, &[], Capability::DeviceEnqueue),
            OpaqueType::Queue => (Op::TypeQueue, &[], Capability::DeviceEnqueue),
            OpaqueType::ReserveId => (Op::TypeReserveId, &[], Capability::Pipes),
            OpaqueType::ReadPipe => {
                (Op::TypePipe, &[spirv::AccessQualifier::ReadOnly as u32], Capability::Pipes)
            }
            OpaqueType::WritePipe => {
                (Op::TypePipe, &[spirv::AccessQualifier::WriteOnly as u32], Capability::Pipes)
            }
            OpaqueType::PipeStorage => (Op::TypePipeStorage, &[], Capability::PipeStorage),
            _ => {
                let op = AVC_TYPES.iter().find(|row| row.1 == opaque).map_or(Op::Nop, |row| row.2);
                (op, &[], Capability::SubgroupAvcMotionEstimationINTEL)
            }
        };
        self.need(capability);
        self.declare(op, operands)
    }

    /// The type that a library function's parameter points to, or `None` where the pointer needs no
    /// cast.
    pub(super) fn library_pointee(&mut self, parameter: ClType) -> Option<Id> {
        match parameter.element {
            Element::Number(number) => {
                Some(self.number_type(Numbers::new(number.ir(), parameter.components.into())))
            }
            Element::Opaque(opaque) => Some(self.opaque_type(opaque)),
            Element::Void => Some(self.ty(Type::I8)),
            _ => None,
        }
    }

    pub(super) fn laid_out_type(&mut self, ty: Type) -> Option<Id> {
        let module = self.module;
        match &module.types[ty] {
            TypeData::Float(16) if !self.computes_with_halves() => {
                self.need(Capability::Float16Buffer);
                Some(self.declare(Op::TypeFloat, &[16]))
            }
            TypeData::Vector(_, components @ (5..=7 | 9..=15)) => {
                Some(self.unsupported(format_args!("a vector of {components} components")))
            }
            TypeData::Array(array)
                if array
                    .stride
                    .is_some_and(|stride| stride != self.natural_layout(array.element).0) =>
            {
                Some(self.unsupported("an array with gaps between its elements"))
            }
            // An array of unknown length is never loaded, so only its address matters.
            TypeData::Array(array) if array.length.is_none() => {
                let element = self.ty(array.element);
                Some(self.array_type(element, Some(1)))
            }
            TypeData::Struct(fields) => Some(self.struct_type(ty, fields)),
            _ => None,
        }
    }

    /// Whether the module needs `Float16`. A device without it can still load and store halves.
    fn computes_with_halves(&self) -> bool {
        let types = &self.module.types;
        let mut instructions =
            self.module.functions.values().flat_map(|function| function.instructions.values());
        instructions.any(|each| types.component_type(each.operation.ty) == Type::F16)
    }

    fn struct_type(&mut self, ty: Type, fields: &StructType) -> Id {
        let members: Words = fields.members.iter().map(|member| self.ty(member.ty)).collect();
        let members = self.with_padding(ty, &members, |_, padding| padding);
        self.check_limit(members.len(), super::limits::MOST_MEMBERS, "members in a struct");
        let id = self.declare_distinct(Op::TypeStruct, &members);
        if !self.struct_layout(ty).padding.is_empty() {
            self.decorate(id, Decoration::CPacked, &[]);
        }
        self.name(id, &fields.name);
        id
    }

    /// Inserts a filler among a struct's parts for each gap. `filler` is given the gap's type.
    pub(super) fn with_padding(
        &mut self,
        ty: Type,
        parts: &[Id],
        filler: fn(&mut Self, Id) -> Id,
    ) -> Words {
        let padding = self.struct_layout(ty).padding.clone();
        let mut parts = parts.iter().copied();
        let padded = padding.into_iter().map(|bytes| match bytes {
            0 => parts.next().unwrap_or(0),
            _ => {
                let byte = self.ty(Type::I8);
                let gap = self.array_type(byte, Some(bytes));
                filler(self, gap)
            }
        });
        let mut words: Words = padded.collect();
        words.extend(parts);
        words
    }

    /// Maps the index of a composite's part to its index among the declared members, which include
    /// padding.
    pub(super) fn part_index(&mut self, ty: Type, index: u32) -> u32 {
        let mut members =
            (0..).zip(&self.struct_layout(ty).padding).filter(|(_, padding)| **padding == 0);
        members.nth(index as usize).map_or(index, |(position, _)| position)
    }

    /// The size and the alignment that a driver gives to the declared type.
    pub(super) fn natural_layout(&mut self, ty: Type) -> (u32, u32) {
        let size = match self.module.types[ty] {
            TypeData::Struct(_) => {
                let layout = self.struct_layout(ty);
                return (layout.size, layout.alignment);
            }
            TypeData::Array(array) => {
                let (size, alignment) = self.natural_layout(array.element);
                return (size.saturating_mul(array.length.unwrap_or(1).max(1)), alignment);
            }
            _ => self.module.size_of(ty),
        };
        (size, size)
    }

    /// The padding of a struct. Any other type counts as a struct without padding.
    fn struct_layout(&mut self, ty: Type) -> &StructLayout {
        if !self.flavour.layouts.contains_key(&ty) {
            let layout = if let TypeData::Struct(fields) = &self.module.types[ty] {
                self.lay_out(fields)
            } else {
                StructLayout::default()
            };
            self.flavour.layouts.insert(ty, layout);
        }
        &self.flavour.layouts[&ty]
    }

    fn lay_out(&mut self, fields: &StructType) -> StructLayout {
        let mut natural = StructLayout { alignment: 1, ..StructLayout::default() };
        let mut is_natural = true;
        let mut padding = Vec::new();
        let mut end = 0;
        for member in &fields.members {
            let (size, alignment) = self.natural_layout(member.ty);
            is_natural &= natural.size.next_multiple_of(alignment) == member.offset;
            natural.size =
                natural.size.next_multiple_of(alignment).saturating_add(size).min(1 << 31);
            natural.alignment = natural.alignment.max(alignment);
            if fields.size.is_some() && member.offset < end {
                self.unsupported("a struct whose members overlap");
            }
            padding.extend(
                member.offset.checked_sub(end).filter(|&gap| gap > 0).into_iter().chain([0]),
            );
            end = member.offset.saturating_add(size);
        }
        natural.size = natural.size.next_multiple_of(natural.alignment);
        let Some(size) = fields.size.filter(|&size| !is_natural || size != natural.size) else {
            return natural;
        };
        padding.extend(size.checked_sub(end).filter(|&gap| gap > 0));
        StructLayout { size, alignment: 1, padding }
    }
}
