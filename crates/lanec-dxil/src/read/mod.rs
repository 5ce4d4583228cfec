//! Reads containers from any compiler, for reflection and for disassembly.
//!
//! `bitstream` finds the records of the bitcode, and `module` the types, constants and metadata in
//! them. `reflection` and `assembly` each describe a module in their own way.
//!
//! The bytes may come from a damaged cache, so nothing here trusts an index or a count. These
//! functions run on the caller's stack, so they bound the depth of whatever they walk.

mod assembly;
mod bitstream;
mod listing;
mod metadata;
mod module;
mod pdb;
pub mod reflection;

pub use self::listing::disassemble;
pub use self::pdb::{CompilerVersion, Pdb};

/// Why some bytes cannot be read as DXIL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed(pub(crate) &'static str);

impl std::fmt::Display for Malformed {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "the input cannot be read as DXIL: {}", self.0)
    }
}

type Result<T> = std::result::Result<T, Malformed>;

/// How deep types and constants may nest.
const MOST_DEPTH: u32 = 256;

/// Looks up an item by a number that the input gives.
fn item<T>(items: &[T], index: u64) -> Result<&T> {
    let item = usize::try_from(index).ok().and_then(|index| items.get(index));
    item.ok_or(Malformed("a record refers to something that does not exist"))
}
