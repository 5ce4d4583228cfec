//! Describes Vulkan to the legaliser, and rewrites the wave and image operations that only it
//! lacks.

mod lower_images;
mod lower_waves;

use lanec_ir::{
    Action, Builder, Copier, Function, ImageOperands, Module, Op, Operation, Operations, Region,
    ShadingRules, TargetDescription, Type, Value,
};
use lanec_opt::Lowering;

use super::{Environment, Options};

const OPERATIONS: Operations = {
    use Op::*;
    let on_bits = &[ReverseBits, CountBits, LowestBit, UnsignedHighestBit, SignedHighestBit];
    let transcendental =
        &[Exp2, Log2, Exp, Log, Power, Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh];
    Operations::NATIVE
        // `OpSRem` is undefined for negative operands.
        .with(Action::Expand, &[SignedRemainder])
        .with_types(Action::In32Bits, on_bits, &[Type::I8, Type::I16, Type::I64])
        .with_types(Action::In32Bits, transcendental, &[Type::F64])
        .with_types(Action::In32Bits, &[Derivative], &[Type::F16, Type::F64])
};

pub fn description(options: &Options) -> TargetDescription {
    let is_asked_for = options.extensions.iter().any(|name| name == "SPV_KHR_integer_dot_product");
    let has_dot_product = is_asked_for || options.environment >= Environment::Vulkan1_3;
    let action = if has_dot_product { Action::Keep } else { Action::Expand };
    TargetDescription {
        shading: ShadingRules { has_calls: true, has_inline_spirv: true, ..ShadingRules::VULKAN },
        takes_unroll_hints: true,
        operations: OPERATIONS.with(action, &[Op::SignedDot4Add, Op::UnsignedDot4Add]),
        ..TargetDescription::BASIC
    }
}

pub(super) fn lower(module: &mut Module, options: &Options) {
    // NVIDIA's extension has one array of all the primitives' indices.
    for data in module.globals.values_mut().filter(|_| super::has_nvidia_meshes(options)) {
        if let lanec_ir::GlobalKind::Varying(varying) = &mut data.kind
            && varying.system_value == Some(lanec_ir::SystemValue::PrimitiveIndices)
        {
            varying.rate = lanec_ir::Rate::Single;
        }
    }
    let description = description(options);
    for id in module.functions.keys() {
        lanec_opt::legalize(module, id, &description, &mut WavesAndImages);
    }
}

struct WavesAndImages;

impl Lowering for WavesAndImages {
    fn applies(&self, _: &Module, function: &Function, instruction: Value) -> bool {
        replacement(function, instruction).is_some()
    }

    fn lower(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        let replace = replacement(copier.source, instruction)?;
        let operands = copier.operands(builder, instruction);
        Some(replace(builder, copier.source[instruction], &operands))
    }
}

/// Makes the code that stands for an operation on these operands.
type Replacement = fn(&mut Builder, Operation, &[Value]) -> Value;

fn replacement(function: &Function, instruction: Value) -> Option<Replacement> {
    use Op::*;
    let operands = function.operands(instruction);
    let offset = || ImageOperands::unpack(function, instruction).1.offset;
    let is_variable = |offset: Value| !matches!(function[offset].op, Scalar | Composite);
    Some(match function[instruction].op {
        WaveMatch => lower_waves::matching_lanes,
        WaveMultiPrefix => lower_waves::prefix_by_partition,
        QuadRead if function.scalar(operands[1]).is_none() => lower_waves::quad_read_at_run_time,
        ImageLoad if offset().is_some() => lower_images::offset_texel,
        ImageSample | ImageSampleLevel if offset().is_some_and(is_variable) => {
            lower_images::offset_sample
        }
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
