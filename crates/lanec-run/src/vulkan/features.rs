//! Turns on all that a device offers and a compiled shader might need.

use ash::{ext, khr, vk};
use std::ffi::CStr;

/// Extensions that have no features to turn on.
const PLAIN_EXTENSIONS: [&CStr; 8] = [
    khr::deferred_host_operations::NAME,
    ext::post_depth_coverage::NAME,
    ext::shader_stencil_export::NAME,
    ext::shader_viewport_index_layer::NAME,
    ash::google::decorate_string::NAME,
    ash::google::hlsl_functionality1::NAME,
    ash::google::user_type::NAME,
    ash::nv::shader_subgroup_partitioned::NAME,
];

pub(super) struct Features {
    pub extensions: Vec<&'static CStr>,
    pub structures: Vec<Box<dyn vk::ExtendsDeviceCreateInfo>>,
}

struct Survey<'a> {
    instance: &'a ash::Instance,
    adapter: vk::PhysicalDevice,
    offered: Vec<vk::ExtensionProperties>,
    found: Features,
}

trait FeatureStructure:
    vk::ExtendsPhysicalDeviceFeatures2 + vk::ExtendsDeviceCreateInfo + Default + 'static
{
}
impl<T: vk::ExtendsPhysicalDeviceFeatures2 + vk::ExtendsDeviceCreateInfo + Default + 'static>
    FeatureStructure for T
{
}

impl Survey<'_> {
    fn query<T: FeatureStructure>(&self) -> T {
        let mut structure = T::default();
        let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut structure);
        // SAFETY: callers ask only for structures of Vulkan 1.3 or of an extension that the adapter
        // offers.
        unsafe { self.instance.get_physical_device_features2(self.adapter, &mut features) };
        structure
    }

    fn enable_features<T: FeatureStructure>(&mut self) {
        self.found.structures.push(Box::new(self.query::<T>()));
    }

    fn enable_extension(&mut self, name: &'static CStr) -> bool {
        let is_offered =
            self.offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
        self.found.extensions.extend(is_offered.then_some(name));
        is_offered
    }

    fn enable<T: FeatureStructure>(&mut self, extension: &'static CStr) {
        if self.enable_extension(extension) {
            self.enable_features::<T>();
        }
    }
}

impl Features {
    pub(super) fn of(
        instance: &ash::Instance,
        adapter: vk::PhysicalDevice,
    ) -> Result<Self, vk::Result> {
        use vk::*;
        // SAFETY: the adapter belongs to the instance.
        let offered = unsafe { instance.enumerate_device_extension_properties(adapter) }?;
        let found = Self { extensions: Vec::new(), structures: Vec::new() };
        let mut survey = Survey { instance, adapter, offered, found };
        survey.enable_features::<PhysicalDeviceVulkan11Features>();
        survey.enable_features::<PhysicalDeviceVulkan12Features>();
        survey.enable_features::<PhysicalDeviceVulkan13Features>();
        for extension in PLAIN_EXTENSIONS {
            survey.enable_extension(extension);
        }
        survey.enable::<PhysicalDeviceAccelerationStructureFeaturesKHR>(
            khr::acceleration_structure::NAME,
        );
        // The promoted extension shares its structure with the vendor's.
        survey.enable::<PhysicalDeviceComputeShaderDerivativesFeaturesNV>(
            c"VK_KHR_compute_shader_derivatives",
        );
        survey.enable::<PhysicalDeviceCooperativeMatrixFeaturesKHR>(khr::cooperative_matrix::NAME);
        survey.enable::<PhysicalDeviceFragmentShaderBarycentricFeaturesKHR>(
            khr::fragment_shader_barycentric::NAME,
        );
        survey.enable::<PhysicalDeviceFragmentShaderInterlockFeaturesEXT>(
            ext::fragment_shader_interlock::NAME,
        );
        survey.enable::<PhysicalDeviceFragmentShadingRateFeaturesKHR>(
            khr::fragment_shading_rate::NAME,
        );
        survey.enable::<PhysicalDeviceMaintenance5FeaturesKHR>(khr::maintenance5::NAME);
        survey.enable::<PhysicalDeviceMeshShaderFeaturesEXT>(ext::mesh_shader::NAME);
        survey.enable::<PhysicalDeviceMutableDescriptorTypeFeaturesEXT>(
            ext::mutable_descriptor_type::NAME,
        );
        survey.enable::<PhysicalDevicePortabilitySubsetFeaturesKHR>(khr::portability_subset::NAME);
        survey.enable::<PhysicalDeviceRayQueryFeaturesKHR>(khr::ray_query::NAME);
        survey.enable::<PhysicalDeviceRayTracingMaintenance1FeaturesKHR>(
            khr::ray_tracing_maintenance1::NAME,
        );
        survey
            .enable::<PhysicalDeviceRayTracingPipelineFeaturesKHR>(khr::ray_tracing_pipeline::NAME);
        survey.enable::<PhysicalDeviceRayTracingPositionFetchFeaturesKHR>(
            khr::ray_tracing_position_fetch::NAME,
        );
        survey.enable::<PhysicalDeviceRobustness2FeaturesEXT>(ext::robustness2::NAME);
        survey.enable::<PhysicalDeviceShaderAtomicFloatFeaturesEXT>(ext::shader_atomic_float::NAME);
        survey
            .enable::<PhysicalDeviceShaderAtomicFloat2FeaturesEXT>(ext::shader_atomic_float2::NAME);
        survey.enable::<PhysicalDeviceShaderClockFeaturesKHR>(khr::shader_clock::NAME);
        survey
            .enable::<PhysicalDeviceShaderExpectAssumeFeaturesKHR>(khr::shader_expect_assume::NAME);
        survey.enable::<PhysicalDeviceShaderFloatControls2FeaturesKHR>(
            khr::shader_float_controls2::NAME,
        );
        survey.enable::<PhysicalDeviceShaderImageAtomicInt64FeaturesEXT>(
            ext::shader_image_atomic_int64::NAME,
        );
        survey.enable::<PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR>(
            khr::shader_maximal_reconvergence::NAME,
        );
        survey.enable::<PhysicalDeviceShaderQuadControlFeaturesKHR>(khr::shader_quad_control::NAME);
        survey.enable::<PhysicalDeviceShaderSubgroupRotateFeaturesKHR>(
            khr::shader_subgroup_rotate::NAME,
        );
        survey.enable::<PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR>(
            khr::workgroup_memory_explicit_layout::NAME,
        );
        Ok(survey.found)
    }
}
