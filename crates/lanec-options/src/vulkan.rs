//! What the user chooses about a Vulkan module. Each option names the flag of DXC that it stands
//! for.

use lanec_ir::Register;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
}

impl Binding {
    pub fn plus(self, steps: u32) -> Binding {
        Binding { binding: self.binding.wrapping_add(steps), ..self }
    }

    pub fn run(self, count: u32) -> impl Iterator<Item = Binding> {
        (0..count).map(move |step| self.plus(step))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Environment {
    #[default]
    Vulkan1_0,
    Vulkan1_1,
    /// Vulkan 1.1 with `VK_KHR_spirv_1_4`.
    Vulkan1_1Spirv1_4,
    Vulkan1_2,
    Vulkan1_3,
    Vulkan1_4,
}

impl Environment {
    /// As `-fspv-target-env` spells it.
    pub fn from_name(name: &str) -> Option<Environment> {
        Some(match name {
            "vulkan1.0" => Environment::Vulkan1_0,
            "vulkan1.1" => Environment::Vulkan1_1,
            "vulkan1.1spirv1.4" => Environment::Vulkan1_1Spirv1_4,
            "vulkan1.2" | "universal1.5" => Environment::Vulkan1_2,
            "vulkan1.3" => Environment::Vulkan1_3,
            "vulkan1.4" => Environment::Vulkan1_4,
            _ => return None,
        })
    }

    /// The minor number of its newest SPIR-V.
    pub fn spirv_version(self) -> u8 {
        [0, 3, 4, 5, 6, 6][self as usize]
    }
}

/// `-fvk-b-shift` and its kin: what is added to the number of a register to give its binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shift {
    pub class: lanec_ir::RegisterClass,
    /// `None` for all spaces that have no shift of their own.
    pub space: Option<u32>,
    pub amount: u32,
}

/// `-fvk-bind-register`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterBinding {
    pub register: Register,
    pub space: u32,
    pub binding: Binding,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub debug: crate::debug::Options,
    /// `-fspv-target-env`
    pub environment: Environment,
    /// `-fspv-target-env=universal1.5`: the module is yet to be linked, and may import and export.
    pub is_for_linking: bool,
    /// `-fspv-extension`: the only extensions allowed, where `KHR` stands for all of Khronos's.
    /// Empty allows all.
    pub extensions: Vec<String>,
    /// `-fspv-entrypoint-name`, for a module with one entry point.
    pub entry_point_name: Option<String>,

    /// A later one for the same class and space replaces an earlier one.
    pub shifts: Vec<Shift>,
    /// `-fvk-auto-shift-bindings`: resources with no register are shifted too, but not counters.
    pub shift_automatic_bindings: bool,
    /// If there are any, they must cover every resource.
    pub register_bindings: Vec<RegisterBinding>,
    /// `-fvk-bind-globals`
    pub globals_binding: Option<Binding>,
    /// `-auto-binding-space`
    pub default_set: u32,
    /// `-fvk-bind-resource-heap`
    pub resource_heap: Option<Binding>,
    /// `-fvk-bind-sampler-heap`
    pub sampler_heap: Option<Binding>,
    /// `-fvk-bind-counter-heap`
    pub counter_heap: Option<Binding>,
    /// `-fspv-preserve-bindings`
    pub preserve_bindings: bool,
    /// `-fspv-flatten-resource-arrays`: each element of an array of known length has a binding of
    /// its own.
    pub flatten_resource_arrays: bool,
    /// `-fspv-use-unknown-image-format`
    pub unknown_image_format: bool,
    /// `-fspv-use-vulkan-memory-model`
    pub has_memory_model: bool,

    /// `-fspv-preserve-interface`
    pub preserve_interface: bool,
    /// `-fvk-stage-io-order=alpha`
    pub alphabetical_locations: bool,
    /// `-fvk-invert-y`
    pub invert_y: bool,
    /// `-fvk-use-dx-position-w`
    pub direct3d_position_w: bool,
    /// `-fvk-support-nonzero-base-instance`
    pub nonzero_base_instance: bool,
    /// `-fvk-support-nonzero-base-vertex`
    pub nonzero_base_vertex: bool,

    /// Whether `discard` asks for helper lanes only where DXC's does: from Vulkan 1.3 on, if
    /// `extensions` names them, or if the shader tests for them.
    pub discards_as_dxc: bool,
    /// `-fspv-enable-maximal-reconvergence`
    pub maximal_reconvergence: bool,
    /// `-Gis`: signed zeros, infinities and NaNs are kept.
    pub strict_floats: bool,
    /// `-fspv-reflect`
    pub reflect: bool,
}
