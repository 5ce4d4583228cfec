//! Coherence under Vulkan's memory model, where each access says what a decoration otherwise would:
//! <https://docs.vulkan.org/spec/latest/appendices/memorymodel.html>.

use lanec_ir::{Module, SpirvRequirements, TypeData};
use spirv::{Capability, ImageOperands, MemoryAccess, Scope};

use super::Shader;
use crate::writer::{Id, Words};

/// Which other invocations must see an access.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Coherence {
    Private,
    /// Those that a barrier orders after it.
    AtBarriers,
    /// All of the group, at once.
    Group,
    Device,
}

/// Whether some inline SPIR-V asks for the memory model.
pub(super) fn is_required(module: &Module) -> bool {
    let names_it =
        |it: &SpirvRequirements| it.capabilities.contains(&(Capability::VulkanMemoryModel as u32));
    module.entry_points.iter().any(|entry| names_it(&entry.modes.requirements))
        || module
            .types
            .iter()
            .any(|(_, data)| matches!(data, TypeData::Spirv(it) if names_it(&it.requirements)))
}

impl Shader<'_> {
    /// The model's `Device` needs a feature of its own, and a queue family is all that one
    /// submission can reach.
    pub(super) fn device_scope(&mut self) -> Id {
        self.word(
            if self.flavour.has_memory_model { Scope::QueueFamily } else { Scope::Device } as u32
        )
    }

    /// Gives `None` for an access that needs no operand, and else the scope, if it has one.
    fn reach(&mut self, coherence: Coherence) -> Option<Option<Id>> {
        match coherence {
            _ if !self.flavour.has_memory_model => None,
            Coherence::Private => None,
            Coherence::AtBarriers => Some(None),
            Coherence::Group => Some(Some(self.word(Scope::Workgroup as u32))),
            Coherence::Device => Some(Some(self.device_scope())),
        }
    }

    /// Appends the memory operands of a load or a store, given those that it has under any model.
    pub(super) fn push_memory_operands(
        &mut self,
        words: &mut Words,
        given: &[u32],
        coherence: Coherence,
        is_store: bool,
    ) {
        let Some(scope) = self.reach(coherence) else { return words.extend_from_slice(given) };
        let mut mask = MemoryAccess::from_bits_retain(given.first().copied().unwrap_or(0))
            | MemoryAccess::NON_PRIVATE_POINTER;
        let scoped = if is_store {
            MemoryAccess::MAKE_POINTER_AVAILABLE
        } else {
            MemoryAccess::MAKE_POINTER_VISIBLE
        };
        mask.set(scoped, scope.is_some());
        words.extend([mask.bits()].into_iter().chain(given.iter().skip(1).copied()).chain(scope));
    }

    /// The image operands of a read or a write, which come after all others.
    pub(super) fn texel_coherence(
        &mut self,
        coherence: Coherence,
        is_store: bool,
    ) -> (ImageOperands, Option<Id>) {
        let Some(scope) = self.reach(coherence) else { return (ImageOperands::empty(), None) };
        let mut mask = ImageOperands::NON_PRIVATE_TEXEL;
        let scoped = if is_store {
            ImageOperands::MAKE_TEXEL_AVAILABLE
        } else {
            ImageOperands::MAKE_TEXEL_VISIBLE
        };
        mask.set(scoped, scope.is_some());
        (mask, scope)
    }
}
