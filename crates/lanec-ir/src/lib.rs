//! Internal to lanec: the structured SSA form that every front end writes and every back end reads.
//!
//! A [`Module`] holds types, globals and functions. A [`Function`] is a tree of regions, and a
//! value is visible only later in its own region and in the regions nested there. Code is made by a
//! [`Builder`], which folds and numbers values as it goes; a pass usually makes a new function from
//! the old one with a [`Copier`].
#![forbid(unsafe_code)]

#[macro_use]
mod named_enum;

mod builder;
mod copier;
mod debug;
mod facts;
mod fields;
mod flatten;
mod function;
mod handles;
mod image_operands;
mod immediate;
mod inline_spirv;
mod interface;
mod layout;
mod link;
mod module;
mod nodes;
mod op;
mod op_table;
mod reduction;
mod scalar;
mod sizes;
#[cfg(feature = "spirv")]
mod spirv_opcodes;
mod structurize;
mod target;
mod text;
mod types;
mod verify;

pub use builder::{Builder, Variable};
pub use copier::{Copier, Rewrite, rewrite_function};
pub use debug::*;
pub use facts::{FactSet, Facts, Flags};
pub use fields::Field;
pub use flatten::{BasicBlock, Edge, Ending, Step, flatten};
pub use function::{
    Construct, ConstructData, Direction, Function, Immediates, Instruction, Linkage, Operation,
    Passing, Region, RegionData, Value, Values,
};
pub use handles::*;
pub use image_operands::ImageOperands;
pub use immediate::*;
pub use inline_spirv::*;
pub use interface::*;
pub use layout::Layout;
pub use link::link;
pub use module::{Constant, FunctionId, Global, GlobalData, GlobalKind, Module};
pub use nodes::{Launch, Node, NodeKind, NodeType, Port};
pub use op::{Immediate, OpInfo, Pattern, Traits};
pub use op_table::{Category, Op};
pub use scalar::Scalar;
pub use sizes::PartPath;
#[cfg(feature = "spirv")]
pub use spirv_opcodes::atomic_opcode;
pub use structurize::{Block, Branch, FlatBlock, FlatCode, FlatGraph, TooTangled, structurize};
pub use target::{
    Action, Conventions, MachineFeatures, MemoryModel, Operations, ShadingRules, TargetDescription,
};
pub use text::{ParseError, parse, print};
pub use types::{
    AddressSpace, ArrayType, Major, Member, NumberKind, StructType, Type, TypeData, Types,
};
pub use verify::{VerifyError, verify, verify_function};
