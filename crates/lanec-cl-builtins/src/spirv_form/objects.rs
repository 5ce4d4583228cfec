//! SPIR-V's instructions on images and queues, which allow more shapes than the functions that they
//! stand for.

use lanec_ir::{
    AddressSpace, Builder, Dimension, ImageOperands, ImageType, Op as Ir, Operation, Type,
    TypeData, Value, Values,
};
use spirv::Op;

use super::SpirvInstruction;
use super::search::Table;
use crate::types::size_array;
use crate::{ClType, Element, Overload};

/// The sampler of `OpConstantSampler`'s three literals.
pub fn constant_sampler(
    builder: &mut Builder,
    [addressing, normalized, filter]: [u32; 3],
) -> Option<Value> {
    let is_valid = addressing <= 4 && normalized <= 1 && filter <= 1;
    let flags = is_valid.then(|| builder.i32(addressing << 1 | normalized | 0x10 << filter))?;
    let ty = builder.module.types.intern(TypeData::Sampler { comparison: false });
    Overload::build_matching(builder, "__translate_sampler_initializer", true, ty, &[flags])
}

pub(super) fn build(
    table: &mut Table,
    builder: &mut Builder,
    op: Op,
    instruction: &SpirvInstruction,
) -> Option<Value> {
    let ty = instruction.result;
    match (op, instruction.operands) {
        (Op::SampledImage | Op::VmeImageINTEL, operands) => {
            return builder.try_emit(Ir::Construct, ty, operands);
        }
        (Op::Image, &[joined]) => return builder.try_extract(joined, &[0]),
        (Op::BuildNDRange, _) => return range(table, builder, instruction),
        _ => {}
    }
    let mut operands = Values::new();
    for &operand in instruction.operands {
        let types = &builder.module.types;
        let given = builder.type_of(operand);
        let is_joined = types.part_count(given) == Some(2) && types.holds_handle(given);
        if is_joined { operands.extend(builder.parts(operand)) } else { operands.push(operand) }
    }
    match (op, &builder.module.types[builder.type_of(*operands.first()?)]) {
        (Op::ImageQuerySize | Op::ImageQuerySizeLod, &TypeData::Image(image)) => {
            size(builder, image, ty, &operands)
        }
        (Op::ImageRead | Op::ImageSampleExplicitLod | Op::ImageWrite, &TypeData::Image(image)) => {
            access(table, builder, image, instruction, operands)
        }
        _ => {
            adapt_to_queue(builder, op, &mut operands)?;
            table.build(builder, &SpirvInstruction { operands: &operands, ..*instruction })
        }
    }
}

/// Takes the first components of a value, pads them with zeros, and converts them to the type `ty`.
fn reshape(builder: &mut Builder, value: Value, ty: Type, is_signed: bool) -> Option<Value> {
    let types = &builder.module.types;
    let from = types.component_type(builder.type_of(value));
    let to = types.component_type(ty);
    let count = types.components(ty);
    if from != to && !(from.is_int() && to.is_int()) || !from.is_scalar() {
        return None;
    }
    let resized = builder.resize(value, to, is_signed);
    if builder.type_of(resized) == ty {
        return Some(resized);
    }
    let mut components = builder.parts(resized);
    components.resize(count as usize, builder.zero(to));
    Some(builder.vector(&components))
}

fn size(builder: &mut Builder, image: ImageType, ty: Type, operands: &[Value]) -> Option<Value> {
    let level = match operands.get(1) {
        _ if image.multisampled || image.dimension == Dimension::Buffer => None,
        Some(&level) => Some(reshape(builder, level, Type::I32, false)?),
        None => Some(builder.i32(0)),
    };
    let operation = Operation::new(
        Ir::ImageSize,
        builder.module.types.vector(Type::I32, image.size_components()),
    );
    let size =
        builder.image(operation, operands[0], &ImageOperands { level, ..ImageOperands::default() });
    reshape(builder, size, ty, false)
}

/// Reads or writes an image. OpenCL's functions move four 32-bit integers or floats, or one float
/// for a depth, at coordinates of 1, 2 or 4 components.
fn access(
    table: &mut Table,
    builder: &mut Builder,
    image: ImageType,
    instruction: &SpirvInstruction,
    mut operands: Values,
) -> Option<Value> {
    let is_sampled = instruction.opcode == super::Opcode::Core(Op::ImageSampleExplicitLod);
    let whole = |builder: &mut Builder, ty: Type, components: u32| {
        let component = Some(builder.module.types.component_type(ty))
            .filter(|component| component.is_scalar())?;
        Some(
            builder
                .module
                .types
                .vector(if component.is_int() { Type::I32 } else { component }, components),
        )
    };
    let coordinate = operands.get_mut(1 + usize::from(is_sampled))?;
    let components = (image.axes() + u32::from(image.arrayed)).next_power_of_two();
    let wanted = whole(builder, builder.type_of(*coordinate), components)?;
    *coordinate = reshape(builder, *coordinate, wanted, true)?;
    let texel_components = if image.depth && !is_sampled { 1 } else { 4 };
    if instruction.result == Type::VOID {
        let mask = operands
            .get(3)
            .and_then(|&mask| builder.function.scalar(mask))
            .map_or(0, |mask| mask.bits as u32);
        let texel = operands.get_mut(2)?;
        let wanted = whole(builder, builder.type_of(*texel), texel_components)?;
        *texel =
            reshape(builder, *texel, wanted, mask & spirv::ImageOperands::ZERO_EXTEND.bits() == 0)?;
        return table.build(builder, &SpirvInstruction { operands: &operands, ..*instruction });
    }
    let result = whole(builder, instruction.result, texel_components)?;
    let texel =
        table.build(builder, &SpirvInstruction { result, operands: &operands, ..*instruction })?;
    reshape(builder, texel, instruction.result, true)
}

/// Builds an `ndrange_t`, for which each module has its own struct.
fn range(
    table: &mut Table,
    builder: &mut Builder,
    instruction: &SpirvInstruction,
) -> Option<Value> {
    let address_bits = builder.module.address_bits();
    let result = ClType::new(Element::NdRange, 1).ir(&mut builder.module.types, address_bits);
    let range = table.build(builder, &SpirvInstruction { result, ..*instruction })?;
    if instruction.result == result {
        return Some(range);
    }
    let parts = builder.parts(range);
    builder.try_emit(Ir::Construct, instruction.result, &parts)
}

/// Drivers take a range and the sizes of local arguments by address, and all else through generic
/// pointers.
fn adapt_to_queue(builder: &mut Builder, op: Op, operands: &mut Values) -> Option<()> {
    let (range, generic): (Option<usize>, &[usize]) = match op {
        Op::EnqueueKernel => (Some(2), &[4, 5, 7]),
        Op::EnqueueMarker => (None, &[2, 3]),
        Op::GetKernelNDrangeSubGroupCount | Op::GetKernelNDrangeMaxSubGroupSize => (Some(0), &[2]),
        Op::GetKernelWorkGroupSize | Op::GetKernelPreferredWorkGroupSizeMultiple => (None, &[1]),
        _ => return Some(()),
    };
    let pointer = builder.module.types.pointer(AddressSpace::Generic);
    for &index in generic {
        operands[index] = builder.try_cast_pointer(*operands.get(index)?, pointer)?;
    }
    if let Some(index) =
        range.filter(|&index| builder.module.types.is_aggregate(builder.type_of(operands[index])))
    {
        let copy = builder.local(builder.type_of(operands[index]));
        builder.store(copy, operands[index]);
        operands[index] = copy;
    }
    if let Some(sizes) = operands
        .get_mut(10..)
        .filter(|sizes| sizes.first().is_some_and(|&size| builder.type_of(size).is_int()))
    {
        let address_bits = builder.module.address_bits();
        let array = size_array(&mut builder.module.types, address_bits, sizes.len() as u32);
        let memory = builder.local(array);
        for (size, index) in sizes.iter_mut().zip(0..) {
            let wide = reshape(builder, *size, Type::int(address_bits)?, false)?;
            *size = builder.part_address(memory, array, index);
            builder.store(*size, wide);
        }
    }
    Some(())
}
