//! Pieces of SPIR-V that a source spells by number. Only the writer for Vulkan looks into them.
//!
//! See <https://microsoft.github.io/hlsl-specs/proposals/0011-inline-spirv/>.

use crate::{Global, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SpirvOperand {
    /// The next operand of the IR's instruction.
    Value,
    /// The same, as the address of something of this type.
    Reference(Type),
    /// A scalar that is written in place.
    Literal(Type, u64),
    /// A scalar that is named by its id.
    Constant(Type, u64),
    Specialized(Global),
    Type(Type),
    Text(String),
}

/// An instruction, a decoration or an execution mode, by its number and with its operands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SpirvItem {
    pub number: u32,
    pub operands: Vec<SpirvOperand>,
}

/// What a module must declare before it uses some inline SPIR-V.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SpirvRequirements {
    pub capabilities: Vec<u32>,
    pub extensions: Vec<String>,
}

impl SpirvRequirements {
    pub fn add(&mut self, more: &SpirvRequirements) {
        fn add_new<T: Clone + PartialEq>(known: &mut Vec<T>, more: &[T]) {
            for item in more {
                if !known.contains(item) {
                    known.push(item.clone());
                }
            }
        }
        add_new(&mut self.capabilities, &more.capabilities);
        add_new(&mut self.extensions, &more.extensions);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SpirvType {
    pub declaration: SpirvItem,
    /// Both are 0 for an opaque type, which no buffer can hold.
    pub size: u32,
    pub alignment: u32,
    pub requirements: SpirvRequirements,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SpirvInstruction {
    pub item: SpirvItem,
    /// The name of an extended instruction set, or empty for the core.
    pub set: String,
    /// These apply to its result.
    pub decorations: Vec<SpirvItem>,
}

/// What inline SPIR-V says of a global.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SpirvVariable {
    /// It counts for a variable in [`crate::AddressSpace::Inline`].
    pub storage_class: u32,
    pub decorations: Vec<SpirvItem>,
}

/// The numbers of the decorations that lanec would otherwise choose itself.
pub mod decorations {
    pub const BUILT_IN: u32 = 11;
    pub const LOCATION: u32 = 30;
    pub const BINDING: u32 = 33;
    pub const DESCRIPTOR_SET: u32 = 34;
    pub const OFFSET: u32 = 35;
}
