//! The IR to SPIR-V for Vulkan.

use lanec_ir::Module;
use lanec_source::{Diagnostic, Predefined, Style};
use lanec_spirv::vulkan::{self, Environment};

use crate::compilation::Compilation;
use crate::reflection::{Binding, Placement, Resource, ResourceKind, Slot};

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

/// In the order of the variants, each with the minor version of SPIR-V.
const VERSIONS: [(VulkanVersion, Environment, u32); 6] = [
    (VulkanVersion::V1_0, Environment::Vulkan1_0, 0),
    (VulkanVersion::V1_1, Environment::Vulkan1_1, 3),
    (VulkanVersion::V1_1Spirv1_4, Environment::Vulkan1_1Spirv1_4, 4),
    (VulkanVersion::V1_2, Environment::Vulkan1_2, 5),
    (VulkanVersion::V1_3, Environment::Vulkan1_3, 6),
    (VulkanVersion::V1_4, Environment::Vulkan1_4, 6),
];

impl VulkanVersion {
    pub(crate) fn from_name(name: &str) -> Option<VulkanVersion> {
        let environment = Environment::from_name(name)?;
        VERSIONS.iter().find(|known| known.1 == environment).map(|known| known.0)
    }

    fn environment(self) -> Environment {
        VERSIONS[self as usize].1
    }
}

/// What only DXC's flags decide. The environment and the float mode are filled in later.
pub(crate) type Options = vulkan::Options<'static>;

pub(super) fn predefined_macro(version: VulkanVersion, name: &str) -> Option<Predefined> {
    let number = match name {
        "__spirv__" | "__SPIRV_MAJOR_VERSION__" => 1,
        "__SPIRV_MINOR_VERSION__" => VERSIONS[version as usize].2,
        _ => return None,
    };
    Some(Predefined::Object(number.to_string().into()))
}

pub(super) fn writer_options(given: &crate::Options, version: VulkanVersion) -> Options {
    Options {
        environment: version.environment(),
        strict_floats: given.strict_floats,
        discards_as_dxc: given.style == Style::Dxc,
        ..given.vulkan.clone()
    }
}

pub(super) fn write(
    compilation: &mut Compilation,
    mut module: Module,
    version: VulkanVersion,
) -> Option<Vec<u8>> {
    let options = writer_options(compilation.options, version);
    compilation.reflect(&module, || placement(&module, &options))?;
    super::write_spirv(compilation, |locate| {
        vulkan::write(&mut module, &vulkan::Options { locate, ..options })
    })
}

fn placement(module: &Module, options: &vulkan::Options) -> Result<Placement, Vec<Diagnostic>> {
    let bindings = vulkan::Bindings::assign(module, options)?;
    let public = |given: vulkan::Binding| Binding { set: given.set, index: given.binding };
    let heap = |name, kind, binding: Option<_>| {
        Some(Resource::new(name, kind, None, Some(public(binding?))))
    };
    let resource_heap =
        heap("ResourceDescriptorHeap", ResourceKind::ResourceHeap, bindings.resource_heap)
            .map(|heap| Resource { counter: bindings.counter_heap.map(public), ..heap });
    let sampler_heap =
        heap("SamplerDescriptorHeap", ResourceKind::SamplerHeap, bindings.sampler_heap);
    let mut placement = Placement {
        resources: bindings
            .resources
            .into_iter()
            .map(|(global, binding)| (global, public(binding)))
            .collect(),
        counters: bindings
            .counters
            .into_iter()
            .map(|(global, binding)| (global, public(binding)))
            .collect(),
        heaps: resource_heap.into_iter().chain(sampler_heap).collect(),
        entry_point_name: options
            .entry_point_name
            .clone()
            .filter(|_| module.entry_points.len() == 1),
        ..Placement::default()
    };
    for entry in &module.entry_points {
        placement.varyings.extend(vulkan::assign_slots(module, entry, options)?.into_iter().map(
            |(global, slot)| match slot {
                vulkan::Slot::Location(location) => (global, Slot::Location(location)),
                vulkan::Slot::BuiltIn(built_in) => (global, Slot::BuiltIn(format!("{built_in:?}"))),
            },
        ));
    }
    Ok(placement)
}
