//! Writes shaders for Vulkan, with the interface that DXC gives them.
//!
//! The module has been through the optimiser: each handle or pointer leads
//! straight back to what made it. `lower` first rewrites what Vulkan has no instruction for, and
//! `emit` then writes the rest in one walk.

mod bindings;
mod emit;
mod locations;
mod lower;
mod products;
mod usage;

use lanec_ir::{EntryPoint, FunctionId, Module, Stage};
use lanec_source::{DebugSources, Diagnostic, Span};

pub use self::bindings::Bindings;
pub use self::locations::{Slot, assign_slots};
pub use self::lower::description;
pub use lanec_options::vulkan::{Binding, Environment, Options, RegisterBinding, Shift};

/// Gives the words of a module, or why Vulkan cannot run it. The IR is left as it was lowered.
/// `sources` asks for debug information.
pub fn write(
    module: &mut Module,
    options: &Options,
    sources: Option<&DebugSources>,
) -> Result<Vec<u32>, Vec<Diagnostic>> {
    let usage = usage::Usage::of(module);
    let bindings = Bindings::with_usage(module, &usage, options)?;
    lower::lower(module, options);
    // The functions that a library exports are written as if within this.
    let placeholder = EntryPoint {
        name: String::new(),
        function: FunctionId::from_u32(0),
        stage: Stage::Pixel,
        interface: Vec::new(),
        modes: Default::default(),
        span: Span::NONE,
    };
    emit::emit(module, &placeholder, options, sources, &usage, &bindings)
}

fn names_extension(options: &Options, name: &str) -> bool {
    options.extensions.iter().any(|it| it == name)
}

/// As with DXC, NVIDIA's extension serves where the target is too old for the later one, or the
/// list of extensions has only it.
fn has_nvidia_meshes(options: &Options) -> bool {
    !names_extension(options, "SPV_EXT_mesh_shader")
        && (options.environment.spirv_version() < 4
            || names_extension(options, "SPV_NV_mesh_shader"))
}
