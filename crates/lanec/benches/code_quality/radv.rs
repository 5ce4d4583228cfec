//! Builds a pipeline on RADV's null device, and asks the driver about the machine code.
//!
//! The process ends straight afterwards, so nothing is destroyed.

use std::ffi::CString;

use ash::{ext, khr, vk};
use cpu_time::ProcessTime;

use crate::{Figures, Result, descriptors};

/// The driver's names for what is compared.
const STATISTICS: [&str; 5] =
    ["Instructions", "VGPRs", "Spilled VGPRs", "Spilled SGPRs", "Scratch size"];
const COLOR_TARGETS: usize = 8;

/// What makes the loader choose RADV, and RADV compile afresh for a GPU that is not there.
pub(crate) fn environment() -> [(&'static str, String); 5] {
    let chosen = |name, default: &str| std::env::var(name).unwrap_or_else(|_| default.into());
    [
        ("VK_DRIVER_FILES", chosen("LANEC_RADV", "/usr/share/vulkan/icd.d/radeon_icd.x86_64.json")),
        ("RADV_FORCE_FAMILY", chosen("RADV_FORCE_FAMILY", "navi21")),
        ("RADV_PERFTEST", "gpl".into()),
        ("MESA_SHADER_CACHE_DISABLE", "true".into()),
        ("VK_LOADER_LAYERS_DISABLE", "~implicit~".into()),
    ]
}

pub(crate) fn compile(bytes: &[u8]) -> Result<Figures> {
    let words = ash::util::read_spv(&mut std::io::Cursor::new(bytes))?;
    let module = rspirv::dr::load_words(&words)?;
    let stage = descriptors::stage(&module)?;
    let name = CString::new(module.entry_points[0].operands[2].unwrap_literal_string())?;
    // SAFETY: this is the system's Vulkan loader. Each structure outlives the call that reads it,
    // and each handle is used with the device that made it.
    unsafe {
        let entry = ash::Entry::load()?;
        let (instance, device, push_constant_bytes) = open(&entry)?;
        let sets = descriptors::sets(&module).into_iter().map(|bindings| {
            device.create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                None,
            )
        });
        let sets = sets.collect::<ash::prelude::VkResult<Vec<_>>>()?;
        let constants =
            [vk::PushConstantRange::default().stage_flags(stage).size(push_constant_bytes)];
        let layout = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets)
            .push_constant_ranges(&constants);
        let layout = device.create_pipeline_layout(&layout, None)?;

        let start = ProcessTime::now();
        let shader = device
            .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)?;
        let shader =
            vk::PipelineShaderStageCreateInfo::default().stage(stage).module(shader).name(&name);
        let pipeline = create_pipeline(&device, shader, layout)?;
        let time = ("driver's CPU time, ms".to_owned(), start.elapsed().as_secs_f64() * 1e3);

        let executable = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline);
        let properties = khr::pipeline_executable_properties::Device::new(&instance, &device);
        let statistics = properties.get_pipeline_executable_statistics(&executable)?;
        let figure = |name: &str| -> Result<_> {
            let mut all = statistics.iter();
            let found = all
                .find(|each| each.name_as_c_str().is_ok_and(|it| it.to_bytes() == name.as_bytes()));
            Ok((
                name.to_owned(),
                found.ok_or(format!("the driver does not give `{name}`"))?.value.u64 as f64,
            ))
        };
        STATISTICS.into_iter().map(figure).chain([Ok(time)]).collect()
    }
}

/// Opens the device, and also gives the most bytes of push constants that it takes.
unsafe fn open(entry: &ash::Entry) -> Result<(ash::Instance, ash::Device, u32)> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let extensions = [
        khr::pipeline_executable_properties::NAME,
        khr::pipeline_library::NAME,
        ext::graphics_pipeline_library::NAME,
    ];
    let extensions = extensions.map(|name| name.as_ptr());
    let mut statistics = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default()
        .pipeline_executable_info(true);
    let mut libraries = vk::PhysicalDeviceGraphicsPipelineLibraryFeaturesEXT::default()
        .graphics_pipeline_library(true);
    let device = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions);
    // SAFETY: each structure outlives the call that reads it.
    unsafe {
        let instance = entry.create_instance(
            &vk::InstanceCreateInfo::default().application_info(&application),
            None,
        );
        let instance = instance.map_err(|cause| {
            format!("RADV is needed (`apt install mesa-vulkan-drivers`): {cause}")
        })?;
        let adapter =
            *instance.enumerate_physical_devices()?.first().ok_or("RADV has no null device")?;
        let device = instance.create_device(
            adapter,
            &device.push_next(&mut statistics).push_next(&mut libraries),
            None,
        )?;
        let limits = instance.get_physical_device_properties(adapter).limits;
        Ok((instance, device, limits.max_push_constants_size))
    }
}

/// A graphics stage becomes a library of its own, so that no other stage decides which of its
/// outputs are needed.
unsafe fn create_pipeline(
    device: &ash::Device,
    shader: vk::PipelineShaderStageCreateInfo,
    layout: vk::PipelineLayout,
) -> Result<vk::Pipeline> {
    use vk::GraphicsPipelineLibraryFlagsEXT as Part;
    let flags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;
    let cache = vk::PipelineCache::null();
    let stages = [shader];
    let compute =
        vk::ComputePipelineCreateInfo::default().flags(flags).stage(shader).layout(layout);

    let mut parts = vk::GraphicsPipelineLibraryCreateInfoEXT::default().flags(match shader.stage {
        vk::ShaderStageFlags::VERTEX => Part::PRE_RASTERIZATION_SHADERS,
        _ => Part::FRAGMENT_SHADER | Part::FRAGMENT_OUTPUT_INTERFACE,
    });
    let formats = [vk::Format::R32G32B32A32_SFLOAT; COLOR_TARGETS];
    let mut rendering =
        vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&formats);
    let targets = [vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA); COLOR_TARGETS];
    let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&targets);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let (viewports, depth) = Default::default();
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[
        vk::DynamicState::VIEWPORT_WITH_COUNT,
        vk::DynamicState::SCISSOR_WITH_COUNT,
    ]);
    let graphics = vk::GraphicsPipelineCreateInfo::default()
        .flags(flags | vk::PipelineCreateFlags::LIBRARY_KHR)
        .stages(&stages)
        .layout(layout)
        .viewport_state(&viewports)
        .rasterization_state(&rasterization)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blending)
        .dynamic_state(&dynamic)
        .push_next(&mut parts)
        .push_next(&mut rendering);
    // SAFETY: the caller's shader and layout belong to the device.
    let made = unsafe {
        match shader.stage {
            vk::ShaderStageFlags::COMPUTE => {
                device.create_compute_pipelines(cache, &[compute], None)
            }
            _ => device.create_graphics_pipelines(cache, &[graphics], None),
        }
    };
    Ok(made.map_err(|(_, cause)| cause)?[0])
}
