//! A shader's typed buffers, as plain memory whose elements have the type that the source declares.
//!
//! ```text
//! %t: f32x4 = image_load %buffer, %i     =>    %t = construct (load f32x2 (byte_address %buffer, %i * 8)), 0, 0
//! ```

use lanec_ir::{
    AddressSpace, Builder, Copier, Dimension, ImageOperands, Module, Op, Type, TypeData, Types,
    Value,
};

/// The type of an element, and its size, if this is the type of a typed buffer.
pub(crate) fn element(types: &Types, handle: Type) -> Option<(Type, u32)> {
    let TypeData::Image(image) = types[handle] else { return None };
    let bytes = types.components(image.texel) * types.component_type(image.texel).bits() / 8;
    (image.dimension == Dimension::Buffer && image.texel != Type::VOID)
        .then_some((image.texel, bytes))
}

pub(super) fn lower_typed_buffers(module: &mut Module) {
    for id in module.functions.keys() {
        lanec_ir::rewrite_function(module, id, &mut lower);
    }
}

fn lower(copier: &mut Copier, builder: &mut Builder, instruction: Value) -> Option<Value> {
    let operation = copier.source[instruction];
    if !matches!(operation.op, Op::ImageSize | Op::ImageLoad | Op::ImageStore | Op::TexelAddress) {
        return None;
    }
    let (handle, given) = ImageOperands::unpack(copier.source, instruction);
    let (element, bytes) = element(&builder.module.types, copier.source[handle].ty)?;
    let handle = copier.get(builder, handle);
    if operation.op == Op::ImageSize {
        return Some(builder.emit(Op::BufferLength, Type::I32, &[handle]));
    }
    let index = copier.get(builder, given.coordinate?);
    let pointer = builder.module.types.pointer(AddressSpace::Storage);
    // An offset that wrapped around could be back inside the buffer.
    let index = builder.binary_with(Op::UnsignedMin, index, (u32::MAX / bytes).into());
    let offset = builder.binary_with(Op::Multiply, index, bytes.into());
    let address = builder.emit(Op::ByteAddress, pointer, &[handle, offset]);
    Some(match operation.op {
        Op::ImageLoad => {
            let loaded = builder.load(address, element, operation.flags);
            let mut components = builder.parts(loaded);
            components.resize(4, builder.zero(builder.type_of(components[0])));
            let texel = builder.vector(&components);
            let status = builder.i32(0);
            let has_status = builder.module.types.is_aggregate(operation.ty);
            if has_status { builder.construct(operation.ty, &[texel, status]) } else { texel }
        }
        Op::ImageStore => {
            let texel = copier.get(builder, given.texel?);
            builder.emit(Op::Store, Type::VOID, &[address, texel])
        }
        _ => address,
    })
}
