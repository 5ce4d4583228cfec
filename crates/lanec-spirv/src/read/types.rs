//! Types, with the layouts that OpenCL gives them. An image that is joined with a sampler is a
//! tuple of the two.

use lanec_cl_builtins::{AVC_TYPES, image_of_operands};
use lanec_ir::{AddressSpace, Layout, Module, OpaqueType, Type, TypeData};
use spirv::{AccessQualifier, Decoration, Op, StorageClass};

use super::binary::{Id, Instruction};
use super::{Code, Fault, Read, Reader, invalid, unsupported};

/// A built-in variable is read through a private copy.
pub(super) fn space(class: u32) -> Read<AddressSpace> {
    Ok(match StorageClass::from_u32(class).ok_or(Fault::Operands)? {
        StorageClass::Function | StorageClass::Input => AddressSpace::Function,
        StorageClass::Workgroup => AddressSpace::Workgroup,
        StorageClass::CrossWorkgroup => AddressSpace::Global,
        StorageClass::UniformConstant => AddressSpace::Constant,
        StorageClass::Generic => AddressSpace::Generic,
        StorageClass::DeviceOnlyALTERA => AddressSpace::GlobalDevice,
        StorageClass::HostOnlyALTERA => AddressSpace::GlobalHost,
        other => return unsupported(format_args!("the storage class {other:?}")),
    })
}

impl Reader<'_> {
    pub(super) fn layout(&mut self, module: &mut Module, id: Id) -> Read<Layout> {
        if let Some(&known) = self.layouts.get(&id) {
            return Ok(known);
        }
        let definition = self.binary.definition(id)?;
        let outer = self.enter(definition)?;
        let Some(layout) = self.lay_out(module, definition)? else {
            return unsupported("a type as large as this");
        };
        self.leave(outer);
        Ok(*self.layouts.entry(id).or_insert(layout))
    }

    /// The layout of a type, which must be one that values can have.
    pub(super) fn value_layout(&mut self, module: &mut Module, id: Id) -> Read<Layout> {
        Some(self.layout(module, id)?)
            .filter(|layout| layout.ty != Type::VOID)
            .ok_or(Fault::Operands)
    }

    fn lay_out(&mut self, module: &mut Module, definition: &Instruction) -> Read<Option<Layout>> {
        let sampler = TypeData::Sampler { comparison: false };
        let data = match (definition.op, definition.operands) {
            (Op::TypeVoid, _) => TypeData::Void,
            (Op::TypeBool, _) => TypeData::Bool,
            (Op::TypeInt, &[bits @ (8 | 16 | 32 | 64), _]) => TypeData::Int(bits as u8),
            (Op::TypeFloat, &[bits @ (16 | 32 | 64)]) => TypeData::Float(bits as u8),
            (Op::TypeInt | Op::TypeFloat, _) => {
                return unsupported("a number of this width or encoding");
            }
            (Op::TypeVector, &[component, components @ 2..=16]) => TypeData::Vector(
                Some(self.layout(module, component)?.ty)
                    .filter(|component| component.is_scalar())
                    .ok_or(Fault::Operands)?,
                components as u16,
            ),
            (Op::TypePointer | Op::TypeUntypedPointerKHR, &[class, ..]) => {
                TypeData::Pointer(space(class)?)
            }
            (Op::TypeArray | Op::TypeRuntimeArray, &[element, ref length @ ..]) => {
                let length = length.first().map_or(Ok(0), |&length| self.number(module, length))?;
                let element = self.value_layout(module, element)?;
                return Ok(module.array_layout(element, length));
            }
            (Op::TypeStruct | Op::TypeOpaque, fields) => {
                let fields = fields.iter().filter(|_| definition.op == Op::TypeStruct);
                let fields: Vec<Layout> =
                    fields.map(|&field| self.value_layout(module, field)).collect::<Read<_>>()?;
                let name = self.binary.name(definition.id);
                let is_packed =
                    self.binary.decoration(definition.id, Decoration::CPacked).is_some();
                return Ok(module.struct_layout(
                    name.strip_prefix("struct.").unwrap_or(&name),
                    &fields,
                    is_packed,
                ));
            }
            (Op::TypeImage, [_, literals @ ..]) => {
                TypeData::Image(image_of_operands(literals).ok_or(Fault::Operands)?)
            }
            (Op::TypeSampler, _) => sampler,
            (Op::TypeSampledImage | Op::TypeVmeImageINTEL, &[image])
                if self.binary.definition(image)?.op == Op::TypeImage =>
            {
                let parts = [self.layout(module, image)?.ty, module.types.intern(sampler)];
                let pair = module.types.tuple(&parts);
                return Ok(Some(module.simple_layout(pair)));
            }
            (op, operands) => TypeData::Opaque(match op {
                Op::TypeEvent => OpaqueType::Event,
                Op::TypeDeviceEvent => OpaqueType::DeviceEvent,
                Op::TypeQueue => OpaqueType::Queue,
                Op::TypeReserveId => OpaqueType::ReserveId,
                Op::TypePipeStorage => OpaqueType::PipeStorage,
                Op::TypePipe if operands == [AccessQualifier::WriteOnly as u32] => {
                    OpaqueType::WritePipe
                }
                Op::TypePipe => OpaqueType::ReadPipe,
                _ if let Some(row) = AVC_TYPES.iter().find(|row| row.2 == op) => row.1,
                _ if definition.grammar.opname.starts_with("Type") => {
                    return unsupported("this type");
                }
                _ => return invalid(format_args!("%{} is used as a type", definition.id)),
            }),
        };
        let ty = module.types.intern(data);
        Ok(Some(module.simple_layout(ty)))
    }

    /// The type that a pointer type points to, or `None` if it is untyped or not a pointer.
    pub(super) fn pointee(&self, pointer_type: Id) -> Option<Id> {
        self.binary
            .definition(pointer_type)
            .ok()
            .filter(|found| found.op == Op::TypePointer)?
            .operands
            .get(1)
            .copied()
    }
}

impl Code<'_, '_, '_> {
    pub(super) fn ty(&mut self, id: Id) -> Read<Type> {
        if id == 0 { Ok(Type::VOID) } else { Ok(self.reader.layout(self.builder.module, id)?.ty) }
    }

    /// The type that a pointer points to.
    pub(super) fn target_of(&self, pointer: Id) -> Read<Id> {
        self.reader.pointee(self.binary.definition(pointer)?.ty).ok_or(Fault::Operands)
    }
}
