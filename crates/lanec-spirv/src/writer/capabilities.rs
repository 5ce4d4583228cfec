//! Declares capabilities, with the extension or the version of SPIR-V that each needs.

use spirv::{Capability, Op};

use super::{Flavour, Writer};

/// The minor version of SPIR-V 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version(pub(crate) u8);

impl Version {
    const NEVER: Version = Version(u8::MAX);

    pub(super) fn word(self) -> u32 {
        1 << 16 | u32::from(self.0) << 8
    }
}

/// The extension that brings a capability, and the version that has it built in.
fn extension_of(capability: Capability) -> Option<(&'static str, Version)> {
    use Capability::*;
    let never = Version::NEVER;
    Some(match capability {
        DrawParameters => ("SPV_KHR_shader_draw_parameters", Version(3)),
        MultiView => ("SPV_KHR_multiview", Version(3)),
        DeviceGroup => ("SPV_KHR_device_group", Version(3)),
        StorageBuffer16BitAccess
        | UniformAndStorageBuffer16BitAccess
        | StoragePushConstant16
        | StorageInputOutput16 => ("SPV_KHR_16bit_storage", Version(3)),
        SignedZeroInfNanPreserve
        | DenormFlushToZero
        | DenormPreserve
        | RoundingModeRTE
        | RoundingModeRTZ => ("SPV_KHR_float_controls", Version(4)),
        ShaderNonUniform
        | RuntimeDescriptorArray
        | UniformBufferArrayNonUniformIndexing
        | SampledImageArrayNonUniformIndexing
        | StorageBufferArrayNonUniformIndexing
        | StorageImageArrayNonUniformIndexing
        | InputAttachmentArrayNonUniformIndexing
        | UniformTexelBufferArrayNonUniformIndexing
        | StorageTexelBufferArrayNonUniformIndexing => ("SPV_EXT_descriptor_indexing", Version(5)),
        PhysicalStorageBufferAddresses => ("SPV_KHR_physical_storage_buffer", Version(5)),
        DemoteToHelperInvocation => ("SPV_EXT_demote_to_helper_invocation", Version(6)),
        DotProduct | DotProductInput4x8BitPacked => ("SPV_KHR_integer_dot_product", Version(6)),
        ShaderViewportIndexLayerEXT => ("SPV_EXT_shader_viewport_index_layer", never),
        ShaderViewportMaskNV => ("SPV_NV_viewport_array2", never),
        StencilExportEXT => ("SPV_EXT_shader_stencil_export", never),
        FragmentFullyCoveredEXT => ("SPV_EXT_fragment_fully_covered", never),
        FragmentBarycentricKHR => ("SPV_KHR_fragment_shader_barycentric", never),
        FragmentShadingRateKHR => ("SPV_KHR_fragment_shading_rate", never),
        FragmentShaderPixelInterlockEXT => ("SPV_EXT_fragment_shader_interlock", never),
        SampleMaskPostDepthCoverage => ("SPV_KHR_post_depth_coverage", never),
        MeshShadingEXT => ("SPV_EXT_mesh_shader", never),
        RayTracingKHR => ("SPV_KHR_ray_tracing", never),
        MeshShadingNV => ("SPV_NV_mesh_shader", never),
        RayTracingNV => ("SPV_NV_ray_tracing", never),
        ShaderEnqueueAMDX => ("SPV_AMDX_shader_enqueue", never),
        VulkanMemoryModel => ("SPV_KHR_vulkan_memory_model", Version(5)),
        RayQueryKHR => ("SPV_KHR_ray_query", never),
        Int64ImageEXT => ("SPV_EXT_shader_image_int64", never),
        QuadControlKHR => ("SPV_KHR_quad_control", never),
        ShaderClockKHR => ("SPV_KHR_shader_clock", never),
        AtomicFloat16AddEXT => ("SPV_EXT_shader_atomic_float16_add", never),
        AtomicFloat32AddEXT | AtomicFloat64AddEXT => ("SPV_EXT_shader_atomic_float_add", never),
        AtomicFloat16MinMaxEXT | AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT => {
            ("SPV_EXT_shader_atomic_float_min_max", never)
        }
        _ => return None,
    })
}

/// What needs a capability, and the first version that can have it.
fn first_version(capability: Capability) -> Option<(&'static str, Version)> {
    match capability {
        Capability::GroupNonUniform | Capability::GroupNonUniformBallot => {
            Some(("wave operations", Version(3)))
        }
        Capability::MeshShadingEXT => Some(("mesh and amplification shaders", Version(4))),
        Capability::ShaderEnqueueAMDX => Some(("work graphs", Version(4))),
        Capability::VulkanMemoryModel => {
            Some(("the operands of Vulkan's memory model", Version(3)))
        }
        Capability::RayTracingKHR => Some(("ray-tracing shaders", Version(4))),
        _ => None,
    }
}

impl<'m, F: Flavour<'m>> Writer<'m, F> {
    pub(crate) fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    /// Whether the module may have a capability.
    pub(crate) fn can(&self, capability: Capability) -> bool {
        extension_of(capability)
            .is_none_or(|(name, built_in)| self.version >= built_in || self.allows(name))
    }

    pub(crate) fn require(&mut self, capability: Capability) {
        if self.has(capability) {
            return;
        }
        self.capabilities.push(capability);
        self.sections.capabilities.push(Op::Capability, &[capability as u32]);
        if let Some((what, Version(minor))) =
            first_version(capability).filter(|first| self.version < first.1)
        {
            let message =
                format!("{what} need SPIR-V 1.{minor}, but the target has 1.{}", self.version.0);
            let error = lanec_source::Diagnostic::error(self.span, message);
            self.report(
                error.with_help(format!("choose Vulkan 1.{} or later as the target", minor - 2)),
            );
        }
        if let Some((name, built_in)) = extension_of(capability) {
            self.require_extension_before(built_in, name);
        }
    }

    /// `KHR` in the list stands for all of Khronos's own extensions.
    pub(crate) fn allows(&self, extension: &str) -> bool {
        let covers = |allowed: &String| {
            allowed == extension || allowed == "KHR" && extension.starts_with("SPV_KHR_")
        };
        self.allowed_extensions.is_none_or(|allowed| allowed.iter().any(covers))
    }

    pub(crate) fn require_extension_before(&mut self, built_in: Version, extension: &'static str) {
        if self.version < built_in {
            self.require_extension(extension);
        }
    }

    pub(crate) fn require_extension(&mut self, extension: &'static str) {
        if !self.allows(extension) {
            self.error(format!(
                "this needs the extension `{extension}`, which is not among those allowed"
            ));
        }
        self.declare_extension(extension);
    }

    /// Declares an extension that an option asks for, even if the list of allowed ones lacks it.
    pub(crate) fn declare_extension(&mut self, extension: &'m str) {
        if !self.extensions.contains(&extension) {
            self.extensions.push(extension);
            self.sections.extensions.push_text(Op::Extension, &[], extension, &[]);
        }
    }
}
