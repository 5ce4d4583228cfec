//! Rewrites the operations that Vulkan has no instruction for. A function that has none of them is only read.

mod lower_floats;
mod lower_images;
mod lower_integers;
mod lower_waves;

use lanec_ir::{
    Builder, Copier, Function, ImageOperands, Module, Op, Operation, Region, Type, Value,
    rewrite_function,
};

use super::usage::stage_functions;
use super::{Environment, Options};

/// Makes the code that stands for an operation on these operands.
type Lowering = fn(&mut Builder, Operation, &[Value]) -> Value;

pub(super) fn lower(module: &mut Module, options: &Options) {
    let is_asked_for = options.extensions.iter().any(|name| name == "SPV_KHR_integer_dot_product");
    let has_dot_product = is_asked_for || options.environment >= Environment::Vulkan1_3;
    for id in stage_functions(module) {
        let (function, mut is_needed) = (&module.functions[id], false);
        function.walk(Region::BODY, &mut |each| {
            is_needed |= lowering(module, function, each, has_dot_product).is_some()
        });
        if is_needed {
            rewrite_function(
                module,
                id,
                &mut |copier: &mut Copier, builder: &mut Builder, instruction| {
                    let lowering =
                        lowering(builder.module, copier.source, instruction, has_dot_product)?;
                    let (operation, operands) =
                        (copier.source[instruction], copier.operands(builder, instruction));
                    builder.float_freedoms = operation.flags & lanec_ir::Flags::FLOAT_FREEDOMS;
                    Some(lowering(builder, operation, &operands))
                },
            );
        }
    }
}

fn lowering(
    module: &Module,
    function: &Function,
    instruction: Value,
    has_dot_product: bool,
) -> Option<Lowering> {
    use Op::*;
    let operands = function.operands(instruction);
    let lane = || module.types.lane_type(function[operands[0]].ty);
    let has_run_time_offset = |is_constant_allowed: bool| {
        let offset = ImageOperands::unpack(function, instruction).1.offset;
        offset.is_some_and(|offset| {
            !is_constant_allowed || !matches!(function[offset].op, Scalar | Composite)
        })
    };
    Some(match function[instruction].op {
        ReverseBits | CountBits | LowestBit | UnsignedHighestBit | SignedHighestBit => match lane()
        {
            Type::I32 => return None,
            Type::I64 => lower_integers::bits_of_two_words,
            _ => lower_integers::bits_of_part_word,
        },
        SignedRemainder => lower_integers::signed_remainder,
        SignedDot4Add | UnsignedDot4Add if !has_dot_product => lower_integers::dot_of_bytes,
        Exp2 | Log2 | Exp | Log | Power | Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Sinh
        | Cosh | Tanh
            if lane() == Type::F64 =>
        {
            lower_floats::in_single_precision
        }
        Derivative if lane() != Type::F32 => lower_floats::in_single_precision,
        WaveMatch => lower_waves::matching_lanes,
        WaveMultiPrefix => lower_waves::prefix_by_partition,
        QuadRead if function.scalar(operands[1]).is_none() => lower_waves::quad_read_at_run_time,
        ImageLoad if has_run_time_offset(false) => lower_images::offset_texel,
        ImageSample | ImageSampleLevel if has_run_time_offset(true) => lower_images::offset_sample,
        SamplePosition if operands.len() == 2 => lower_images::standard_sample_position,
        _ => return None,
    })
}

/// The operands of an image operation that is not in a function yet.
fn image_operands(
    builder: &mut Builder,
    operation: Operation,
    operands: &[Value],
) -> (Value, ImageOperands) {
    let unplaced = builder.function.create(operation, operands, Region::BODY, builder.span);
    ImageOperands::unpack(&builder.function, unplaced)
}
