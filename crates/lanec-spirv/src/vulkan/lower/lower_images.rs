//! Texel offsets that Vulkan takes only as constants, and the positions of samples, which it does
//! not tell.

use lanec_ir::{Builder, ImageOperands, Op, Operation, Type, TypeData, Value};

use super::image_operands;

/// Adds to the first components of a coordinate, leaving its array layer.
fn displace(builder: &mut Builder, add: Op, coordinate: Value, by: Value) -> Value {
    let mut components = builder.parts(coordinate);
    for (component, step) in components.iter_mut().zip(builder.parts(by)) {
        *component = builder.binary(add, *component, step);
    }
    builder.vector(&components)
}

pub(super) fn offset_texel(
    builder: &mut Builder,
    operation: Operation,
    operands: &[Value],
) -> Value {
    let (image, mut operands) = image_operands(builder, operation, operands);
    let moved = operands.coordinate.zip(operands.offset.take());
    operands.coordinate =
        moved.map(|(coordinate, offset)| displace(builder, Op::Add, coordinate, offset));
    builder.image(operation, image, &operands)
}

/// Moves the coordinate by texels of the finer level that is sampled.
pub(super) fn offset_sample(
    builder: &mut Builder,
    operation: Operation,
    operands: &[Value],
) -> Value {
    let (image, mut operands) = image_operands(builder, operation, operands);
    let (TypeData::Image(shape) | TypeData::SampledImage(shape)) =
        builder.module.types[builder.type_of(image)]
    else {
        return builder.undefined(operation.ty);
    };
    let (Some(coordinate), Some(offset)) = (operands.coordinate, operands.offset.take()) else {
        return builder.undefined(operation.ty);
    };
    let size_type = builder.module.types.vector(Type::I32, shape.size_components());
    let size_at = |builder: &mut Builder, level| {
        let operands = ImageOperands { level: Some(level), ..ImageOperands::default() };
        let size = builder.image(Operation::new(Op::ImageSize, size_type), image, &operands);
        let size = builder.shorten(size, shape.axes());
        builder.convert(Op::UnsignedToFloat, size, Type::F32)
    };

    let mut level = if let Some(level) = operands.level {
        level
    } else if let (Some(x), Some(y)) = (operands.gradient_x, operands.gradient_y) {
        let finest = builder.i32(0);
        let size = size_at(builder, finest);
        level_of_gradients(builder, [x, y], size)
    } else {
        let coordinate = Some(builder.shorten(coordinate, shape.axes()));
        let query =
            ImageOperands { sampler: operands.sampler, coordinate, ..ImageOperands::default() };
        let pair = builder.module.types.vector(Type::F32, 2);
        let levels = builder.image(Operation::new(Op::ImageLevelOfDetail, pair), image, &query);
        builder.extract(levels, 1)
    };
    let least = operands.min_level.unwrap_or_else(|| builder.zero(Type::F32));
    level = operands.bias.map_or(level, |bias| builder.binary(Op::FloatAdd, level, bias));
    level = builder.binary(Op::FloatMax, level, least);
    level = builder.convert(Op::FloatToUnsigned, level, Type::I32);
    let count = builder.emit(Op::ImageLevelCount, Type::I32, &[image]);
    let coarsest = builder.binary_with(Op::Subtract, count, 1);
    level = builder.binary(Op::UnsignedMin, level, coarsest);

    let size = size_at(builder, level);
    let texels = builder.convert(Op::SignedToFloat, offset, Type::F32);
    let step = builder.binary(Op::FloatDivide, texels, size);
    operands.coordinate = Some(displace(builder, Op::FloatAdd, coordinate, step));
    builder.image(operation, image, &operands)
}

/// The logarithm of the longer gradient, measured in texels.
fn level_of_gradients(builder: &mut Builder, gradients: [Value; 2], size: Value) -> Value {
    let [x, y] = gradients.map(|gradient| {
        let texels = builder.binary(Op::FloatMultiply, gradient, size);
        let square = if builder.type_of(texels) == Type::F32 { Op::FloatMultiply } else { Op::Dot };
        builder.emit(square, Type::F32, &[texels, texels])
    });
    let longer = builder.binary(Op::FloatMax, x, y);
    let length = builder.unary(Op::SquareRoot, longer);
    builder.unary(Op::Log2, length)
}

/// The standard patterns, in sixteenths of a pixel from its centre. That of `n` samples starts at
/// index `n`.
#[rustfmt::skip]
const SAMPLE_POSITIONS: [[i8; 2]; 32] = [
    [0, 0],
    [0, 0],
    [4, 4], [-4, -4],
    [-2, -6], [6, -2], [-6, 2], [2, 6],
    [1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7],
    [1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
    [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8],
];

/// An index past the last sample gives the centre.
pub(super) fn standard_sample_position(
    builder: &mut Builder,
    operation: Operation,
    operands: &[Value],
) -> Value {
    let count = builder.emit(Op::ImageSampleCount, Type::I32, &[operands[1]]);
    let (zero, limit) = (builder.i32(0), builder.i32(32));
    let entry = builder.binary(Op::Add, count, operands[0]);
    let is_sample = builder.compare(Op::UnsignedLess, operands[0], count);
    let has_pattern = builder.compare(Op::UnsignedLess, entry, limit);
    let is_known = builder.binary(Op::And, is_sample, has_pattern);
    let entry = builder.select(is_known, entry, zero);

    // Each axis is a vector of four words with eight entries in each.
    let word_index = builder.binary_with(Op::UnsignedShiftRight, entry, 3);
    let within = builder.binary_with(Op::And, entry, 7);
    let shift = builder.binary_with(Op::Multiply, within, 4);
    let sixteenths = [0, 1].map(|axis| {
        let pack = |eight: &[[i8; 2]]| {
            eight.iter().fold(0, |word, each| word << 4 | (each[axis] & 15) as u32)
        };
        let words: Vec<Value> =
            SAMPLE_POSITIONS.chunks(8).map(|eight| builder.i32(pack(eight))).collect();
        let table = builder.vector(&words);
        let word = builder.emit(Op::ExtractComponent, Type::I32, &[table, word_index]);
        let on_top = builder.binary(Op::ShiftLeft, word, shift);
        builder.binary_with(Op::SignedShiftRight, on_top, 28)
    });
    let sixteenths = builder.vector(&sixteenths);
    let floats = builder.emit(Op::SignedToFloat, operation.ty, &[sixteenths]);
    let scale = builder.float(operation.ty, 1.0 / 16.0);
    builder.binary(Op::FloatMultiply, floats, scale)
}
