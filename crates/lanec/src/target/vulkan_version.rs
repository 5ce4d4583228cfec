//! The versions of Vulkan.

use lanec_options::vulkan::Environment;
use lanec_source::Predefined;

/// A version of Vulkan, which decides that of SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum VulkanVersion {
    /// SPIR-V 1.0.
    V1_0,
    /// SPIR-V 1.3.
    V1_1,
    /// SPIR-V 1.4, through `VK_KHR_spirv_1_4`.
    V1_1Spirv1_4,
    /// SPIR-V 1.5.
    V1_2,
    /// SPIR-V 1.6.
    V1_3,
    /// SPIR-V 1.6.
    V1_4,
}

/// The rows are in the order of the variants of [`VulkanVersion`].
const VERSIONS: [(VulkanVersion, Environment); 6] = [
    (VulkanVersion::V1_0, Environment::Vulkan1_0),
    (VulkanVersion::V1_1, Environment::Vulkan1_1),
    (VulkanVersion::V1_1Spirv1_4, Environment::Vulkan1_1Spirv1_4),
    (VulkanVersion::V1_2, Environment::Vulkan1_2),
    (VulkanVersion::V1_3, Environment::Vulkan1_3),
    (VulkanVersion::V1_4, Environment::Vulkan1_4),
];

impl VulkanVersion {
    pub(crate) fn from_name(name: &str) -> Option<VulkanVersion> {
        let environment = Environment::from_name(name)?;
        VERSIONS.iter().find(|known| known.1 == environment).map(|known| known.0)
    }

    pub(super) fn environment(self) -> Environment {
        VERSIONS[self as usize].1
    }
}

pub(super) fn predefined_macro(version: VulkanVersion, name: &str) -> Option<Predefined> {
    let number = match name {
        "__spirv__" | "__SPIRV_MAJOR_VERSION__" => 1,
        "__SPIRV_MINOR_VERSION__" => version.environment().spirv_version(),
        _ => return None,
    };
    Some(Predefined::Object(number.to_string().into()))
}
