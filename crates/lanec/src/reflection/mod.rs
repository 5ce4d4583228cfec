//! What a module shows to the pipeline around it, in one form for every target.
//!
//! ```
//! use lanec::reflection::{ResourceKind, Type};
//! use lanec::{Compiler, Options, Source, Target};
//!
//! let text = "
//!     cbuffer Light : register(b2, space1) { float3 colour; float power; };
//!     float4 main() : SV_Target { return float4(colour * power, 1); }";
//! let options = Options::new(Target::VULKAN).reflect(true);
//! let output = Compiler::new().compile(&Source::new("light.hlsl", text), &options)?;
//! let light = &output.reflection().unwrap().resources[0];
//! assert_eq!(light.kind, ResourceKind::ConstantBuffer);
//! assert_eq!(light.binding.map(|binding| (binding.set, binding.index)), Some((1, 2)));
//! let Some(Type::Struct { members, .. }) = &light.contents else { panic!() };
//! assert_eq!((members[1].name.as_str(), members[1].offset), ("power", 12));
//! # Ok::<(), lanec::Error>(())
//! ```

mod gather;
mod resource;
mod types;

pub(crate) use self::gather::{Placement, Slot, gather};
pub use self::resource::{Access, Binding, Dimension, Image, Resource, ResourceKind};
pub use self::types::{Member, Scalar, Space, Type};
use crate::Stage;

/// The interface of one module. Each list is in the order of the declarations.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Reflection {
    /// The shaders or kernels.
    pub entry_points: Vec<EntryPoint>,
    /// Every declared resource, used or not, and then the descriptor heaps that are used.
    pub resources: Vec<Resource>,
    /// Blocks of constants that are pushed, and so have no binding.
    pub push_constants: Vec<Resource>,
    /// Scalars that the application may set when it makes a pipeline.
    pub specialization_constants: Vec<SpecializationConstant>,
}

/// A shader or a kernel.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct EntryPoint {
    /// Its name in the module.
    pub name: String,
    /// The stage of the pipeline that it serves.
    pub stage: Stage,
    /// The threads of a group, where the source fixes them.
    pub group_size: Option<[u32; 3]>,
    /// The inputs, which the stage before it provides.
    pub inputs: Vec<Varying>,
    /// The outputs, which it hands to the next stage.
    pub outputs: Vec<Varying>,
    /// A kernel's parameters.
    pub arguments: Vec<Argument>,
}

/// An input or output of a stage.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Varying {
    /// The semantic as the source spells it, without its index.
    pub semantic: String,
    /// The semantic's index, which is 1 for `TEXCOORD1`.
    pub semantic_index: u32,
    /// The type, which is an array where the stage sees several vertices or primitives.
    #[cfg_attr(feature = "serde", serde(rename = "type"))]
    pub ty: Type,
    /// Its first location or register, unless it is built in.
    pub location: Option<u32>,
    /// The target's name for it, if it is built in.
    pub built_in: Option<String>,
}

/// A parameter of a kernel.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Argument {
    /// The parameter's name, which is empty where the source gives none.
    pub name: String,
    /// The type as the source spells it, without qualifiers, such as `float4*`.
    pub type_name: String,
    /// The type of its value.
    #[cfg_attr(feature = "serde", serde(rename = "type"))]
    pub ty: Type,
}

/// A scalar that the application may set when it makes a pipeline.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct SpecializationConstant {
    /// Its name in the source.
    pub name: String,
    /// The number by which it is set.
    pub id: u32,
    /// The type of its value.
    pub scalar: Scalar,
    /// The bits of the value that it has unless it is set.
    pub default_bits: u64,
}
