//! Internal to lanec: writes the IR as DXIL for Direct3D 12, in a signed container.
//!
//! `legalize` brings the IR to what DXIL can say, and `rules` finds what the validator would refuse.
//! `select` then turns each instruction into LLVM 3.7's, `metadata` describes the shader around them,
//! `llvm` writes the bitcode, and `container` adds the parts that the runtime reads. The validator
//! derives most of those parts from the bitcode again, and compares them byte for byte.
//!
//! `read` goes the other way, from any compiler's container to its reflection or its listing.
#![forbid(unsafe_code)]

mod binding_table;
mod bindings;
mod container;
mod debug;
mod features;
mod legalize;
mod llvm;
mod mangling;
mod metadata;
mod model;
mod nodes;
mod operations;
mod program;
mod read;
mod root_signature;
mod routines;
mod rules;
mod select;
mod shader;
mod signature;
mod subobjects;

pub use binding_table::apply_binding_table;
pub use container::format::{Container, PartName};
pub use debug::DebugRequest;
pub use debug::source_info::SourceInfo;
pub use lanec_options::dxil::{Options, RootSignatureVersion};
pub use legalize::description;
pub use program::{Placed, Program};
pub use read::{CompilerVersion, Malformed, Pdb, disassemble, reflection};
pub use root_signature::compile_root_signature;
