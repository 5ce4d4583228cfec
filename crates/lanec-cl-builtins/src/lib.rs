//! Internal to lanec: the one table of OpenCL's built-in functions.
//!
//! A row stands for a family of [`Overload`]s, which differ in their types and in parts of their
//! name. An overload becomes plain IR where the IR has the same operation. Otherwise it becomes a
//! library instruction whose immediates name it, and whose operands and result are exactly those of
//! the C function.
//!
//! | from | to | by |
//! | --- | --- | --- |
//! | a name in C | IR | [`Overload::named_in_source`], then [`Overload::build`] |
//! | a mangled name | IR | [`Overload::demangled`], then [`Overload::build`] |
//! | a SPIR-V instruction | IR | [`SpirvReader::build`], [`Overload::conversion`], [`Encoding::decode`] |
//! | IR | a mangled call | [`raise`] for plain operations, then [`Overload::of`] and [`Overload::mangled`] |
//! | IR | a machine's own code | [`Overload::of`], then [`Overload::identity`] |
//! | IR | SPIR-V | [`Overload::of`], then [`Overload::form`] |
#![forbid(unsafe_code)]

mod encoding;
mod identity;
mod mangling;
mod overload;
mod plain;
mod raise;
mod row;
mod signature;
mod spirv_form;
mod table;
mod types;
mod variant;

pub use encoding::{Encoding, Term};
pub use identity::{Identity, Scan, ScanKind};
pub use mangling::{SpaceNumbers, demangle, mangle};
pub use overload::Overload;
pub use plain::bits::{add_with_carry, reverse_groups};
pub use plain::bytes::ByteRange;
pub use raise::{atomic_as_loop, raise};
pub use signature::Signature;
pub use spirv;
pub use spirv_form::{
    Adaptation, Conversion, Decorations, Form, Opcode, Operand, SpirvInstruction, SpirvReader,
    apply_execution_mode, constant_sampler, drops_execution_mode, enqueues_blocks,
    image_of_operands, image_operands, read_variable, variable_of_builtin,
};
pub use types::{AVC_TYPES, ClType, Element, ImageKind, Number, Pointer};
pub use variant::Rounding;
