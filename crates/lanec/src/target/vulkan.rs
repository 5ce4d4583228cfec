//! The IR to SPIR-V for Vulkan.

use lanec_ir::Module;
use lanec_source::{Diagnostic, Style};
use lanec_spirv::vulkan::{self, Options};

use super::VulkanVersion;
use crate::compilation::Compilation;
use crate::reflection::{Binding, Placement, Resource, ResourceKind, Slot};

pub(super) fn writer_options(given: &crate::Options, version: VulkanVersion) -> Options {
    Options {
        environment: version.environment(),
        strict_floats: given.floats.is_strict,
        discards_as_dxc: given.style == Style::Dxc,
        ..given.vulkan.clone()
    }
}

pub(super) fn write(
    compilation: &mut Compilation,
    mut module: Module,
    version: VulkanVersion,
) -> Option<Vec<u8>> {
    let debug = compilation.options.debug.clone();
    let options = Options { debug, ..writer_options(compilation.options, version) };
    compilation.reflect(&module, || placement(&module, &options))?;
    super::spirv::write(compilation, |sources| vulkan::write(&mut module, &options, sources))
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
