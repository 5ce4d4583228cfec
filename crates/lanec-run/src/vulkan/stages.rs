//! Shader modules, with their entry points and specialisation constants.

use super::Session;
use crate::description::{Pipeline, Stage};
use crate::error::Result;
use crate::interface::Shader;
use ash::vk;
use std::ffi::CString;

pub(super) struct ShaderStage {
    flag: vk::ShaderStageFlags,
    module: vk::ShaderModule,
    entry: CString,
    constants: Vec<vk::SpecializationMapEntry>,
    constant_bytes: Vec<u8>,
}

fn stage_flag(stage: Stage) -> vk::ShaderStageFlags {
    use vk::ShaderStageFlags as Flags;
    match stage {
        Stage::Compute => Flags::COMPUTE,
        Stage::Vertex => Flags::VERTEX,
        Stage::Hull => Flags::TESSELLATION_CONTROL,
        Stage::Domain => Flags::TESSELLATION_EVALUATION,
        Stage::Geometry => Flags::GEOMETRY,
        Stage::Pixel => Flags::FRAGMENT,
        Stage::Amplification => Flags::TASK_EXT,
        Stage::Mesh => Flags::MESH_EXT,
        Stage::RayGeneration => Flags::RAYGEN_KHR,
        Stage::Miss => Flags::MISS_KHR,
        Stage::ClosestHit => Flags::CLOSEST_HIT_KHR,
        Stage::AnyHit => Flags::ANY_HIT_KHR,
        Stage::Intersection => Flags::INTERSECTION_KHR,
        Stage::Callable => Flags::CALLABLE_KHR,
    }
}

impl Session<'_> {
    pub(super) fn create_stages(
        &mut self,
        pipeline: &Pipeline,
        shaders: &[Shader],
    ) -> Result<Vec<ShaderStage>> {
        let mut stages = Vec::new();
        for (description, shader) in pipeline.shaders.iter().zip(shaders) {
            let info = vk::ShaderModuleCreateInfo::default().code(&shader.words);
            // SAFETY: the words have been parsed as SPIR-V.
            let module = unsafe { self.raw.create_shader_module(&info, None) }?;
            let module = self.own(module, ash::Device::destroy_shader_module);
            let (mut constants, mut constant_bytes) = (Vec::new(), Vec::new());
            for &(constant_id, ref bytes) in &description.constants {
                constants.push(vk::SpecializationMapEntry {
                    constant_id,
                    offset: constant_bytes.len() as u32,
                    size: bytes.len(),
                });
                constant_bytes.extend(bytes);
            }
            let entry = CString::new(&*description.entry)
                .map_err(|_| description.position.error("Entry holds a NUL"))?;
            stages.push(ShaderStage {
                flag: stage_flag(description.stage),
                module,
                entry,
                constants,
                constant_bytes,
            });
        }
        Ok(stages)
    }
}

/// Lends `use_infos` Vulkan's structures for the stages, which point into each other.
pub(super) fn with_create_infos<T>(
    stages: &[ShaderStage],
    use_infos: impl FnOnce(&[vk::PipelineShaderStageCreateInfo]) -> T,
) -> T {
    let specialisations: Vec<_> = stages
        .iter()
        .map(|stage| {
            vk::SpecializationInfo::default()
                .map_entries(&stage.constants)
                .data(&stage.constant_bytes)
        })
        .collect();
    let infos = stages.iter().zip(&specialisations).map(|(stage, specialisation)| {
        vk::PipelineShaderStageCreateInfo::default()
            .stage(stage.flag)
            .module(stage.module)
            .name(&stage.entry)
            .specialization_info(specialisation)
    });
    use_infos(&infos.collect::<Vec<_>>())
}
