//! The stage of a SPIR-V module, and the descriptors that a pipeline for it must have.

use std::collections::{BTreeMap, HashMap};

use ash::vk::{DescriptorSetLayoutBinding, DescriptorType, ShaderStageFlags};
use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Dim, ExecutionModel, Op, StorageClass, Word};

use crate::Result;

const UNBOUNDED_COUNT: u32 = 1024;

pub(crate) fn stage(module: &Module) -> Result<ShaderStageFlags> {
    match module.entry_points.first().ok_or("the module has no entry point")?.operands[0]
        .unwrap_execution_model()
    {
        ExecutionModel::GLCompute => Ok(ShaderStageFlags::COMPUTE),
        ExecutionModel::Vertex => Ok(ShaderStageFlags::VERTEX),
        ExecutionModel::Fragment => Ok(ShaderStageFlags::FRAGMENT),
        other => Err(format!("the stage {other:?} is not measured").into()),
    }
}

/// The bindings of each set.
pub(crate) fn sets(module: &Module) -> Vec<Vec<DescriptorSetLayoutBinding<'static>>> {
    let definitions: HashMap<Word, &Instruction> = module
        .types_global_values
        .iter()
        .filter_map(|each| Some((each.result_id?, each)))
        .collect();
    let definition = |operand: &Operand| definitions[&operand.unwrap_id_ref()];
    let decoration = |target: &Instruction, decoration| {
        let wanted = [Operand::IdRef(target.result_id?), Operand::Decoration(decoration)];
        module.annotations.iter().find_map(|each| each.operands.strip_prefix(&wanted))
    };
    let describe = |variable: &Instruction| {
        let [set, binding] = [Decoration::DescriptorSet, Decoration::Binding]
            .map(|kind| decoration(variable, kind).map(|values| values[0].unwrap_literal_bit32()));
        let place = set.zip(binding)?;
        let pointee = definition(&definitions[&variable.result_type?].operands[1]);
        let (element, count) = match pointee.class.opcode {
            Op::TypeArray => (
                definition(&pointee.operands[0]),
                definition(&pointee.operands[1]).operands[0].unwrap_literal_bit32(),
            ),
            Op::TypeRuntimeArray => (definition(&pointee.operands[0]), UNBOUNDED_COUNT),
            _ => (pointee, 1),
        };
        let is_storage = variable.operands[0] == Operand::StorageClass(StorageClass::StorageBuffer)
            || decoration(element, Decoration::BufferBlock).is_some();
        let binding = DescriptorSetLayoutBinding::default()
            .binding(place.1)
            .stage_flags(ShaderStageFlags::ALL);
        Some((place, binding.descriptor_type(kind(element, is_storage)).descriptor_count(count)))
    };

    let mut bindings = BTreeMap::<_, DescriptorSetLayoutBinding>::new();
    for (place, new) in module.types_global_values.iter().filter_map(describe) {
        let known = bindings.entry(place).or_insert(new);
        let kinds = [known.descriptor_type, new.descriptor_type];
        if kinds[0] != kinds[1] && kinds.contains(&DescriptorType::SAMPLER) {
            known.descriptor_type = DescriptorType::COMBINED_IMAGE_SAMPLER;
        }
    }
    let mut sets = Vec::new();
    for ((set, _), binding) in bindings {
        sets.resize(set as usize + 1, Vec::new());
        sets[set as usize].push(binding);
    }
    sets
}

fn kind(element: &Instruction, is_storage_buffer: bool) -> DescriptorType {
    match element.class.opcode {
        Op::TypeSampler => DescriptorType::SAMPLER,
        Op::TypeSampledImage => DescriptorType::COMBINED_IMAGE_SAMPLER,
        Op::TypeAccelerationStructureKHR => DescriptorType::ACCELERATION_STRUCTURE_KHR,
        Op::TypeImage => match (
            element.operands[1].unwrap_dim(),
            element.operands[5].unwrap_literal_bit32() == 2,
        ) {
            (Dim::DimSubpassData, _) => DescriptorType::INPUT_ATTACHMENT,
            (Dim::DimBuffer, true) => DescriptorType::STORAGE_TEXEL_BUFFER,
            (Dim::DimBuffer, false) => DescriptorType::UNIFORM_TEXEL_BUFFER,
            (_, true) => DescriptorType::STORAGE_IMAGE,
            (_, false) => DescriptorType::SAMPLED_IMAGE,
        },
        _ if is_storage_buffer => DescriptorType::STORAGE_BUFFER,
        _ => DescriptorType::UNIFORM_BUFFER,
    }
}
