//! What Direct3D's reflection interfaces say about a container.
//!
//! Engines depend on each field, so the values are those that DXC 1.9 gives, with its oddities.
//! Numbers without an enum of their own are those of the `D3D_*` enums in `d3dcommon.h`.

mod buffers;
mod functions;
mod parameters;
mod resources;

use std::ops::Range;

use rustc_hash::FxHashMap;

pub use self::buffers::{Buffer, TypeDescription, Variable};
pub use self::functions::Function;
pub use self::parameters::Parameter;
pub use self::resources::Binding;
pub use super::metadata::Name;
use super::metadata::{Node, name};
use super::module::{self, Module};
use super::{Malformed, Result};
use crate::Container;
use crate::container::format::{bitcode_of, word_at};
use crate::features::Features;
use crate::metadata::entry_points::Tag;
use crate::operations::LIBRARY_KIND;

/// `D3D_SHADER_REQUIRES_EARLY_DEPTH_STENCIL`, whose bit means something else in a container.
const REQUIRES_EARLY_DEPTH_STENCIL: u64 = 2;

/// Everything that reflection knows of one shader or library.
#[derive(Default)]
pub struct Reflection {
    /// The kind of shader, and the Shader Model in the low byte.
    pub version: u32,
    pub creator: Option<Name>,
    pub(super) features: Features,
    pub state: StageState,
    /// The inputs, the outputs, and the values of a patch or a primitive.
    pub signatures: [Vec<Parameter>; 3],
    /// Constant buffers come first, then samplers, read-only views and writable views.
    pub bindings: Vec<Binding>,
    /// Constant buffers come first, then writable structured buffers, and then the read-only ones.
    pub buffers: Vec<Buffer>,
    pub variables: Vec<Variable>,
    pub types: Vec<TypeDescription>,
    /// A library's functions are sorted by name.
    pub functions: Vec<Function>,
    counters: FxHashMap<Vec<u8>, u32>,
}

/// How a stage runs. A field that the stage does not have is zero.
#[derive(Default)]
pub struct StageState {
    pub group_size: [u32; 3],
    pub geometry_input: u32,
    pub geometry_output: u32,
    pub most_vertices: u32,
    pub instances: u32,
    pub domain: u32,
    pub partitioning: u32,
    pub tessellator_output: u32,
    /// The control points that a hull shader reads.
    pub hull_inputs: Option<u32>,
    /// The control points that a hull shader writes, or that a domain shader reads.
    pub control_points: u32,
}

impl StageState {
    fn read(properties: Node) -> StageState {
        let [geometry, hull, domain, mesh, amplification, compute] =
            [Tag::Geometry, Tag::Hull, Tag::Domain, Tag::Mesh, Tag::Amplification, Tag::GroupSize]
                .map(|tag| properties.tagged(tag as u32));
        let group = [mesh.at(0), amplification.at(0)].into_iter().find(|it| !it.is_null());
        let field = |state: Node, index| state.at(index).number_or_zero();
        StageState {
            group_size: [0, 1, 2].map(|axis| field(group.unwrap_or(compute), axis)),
            geometry_input: field(geometry, 0),
            geometry_output: field(geometry, 3),
            most_vertices: field(geometry, 1),
            instances: field(geometry, 4),
            domain: field(hull, 3) | field(domain, 0),
            partitioning: field(hull, 4),
            tessellator_output: field(hull, 5),
            hull_inputs: hull.at(1).number().ok(),
            control_points: field(hull, 2) | field(domain, 1),
        }
    }
}

/// The flags of an entry point, or those that a library's first entry holds for all.
fn features_of(entry: Node) -> Features {
    Features::from_bits_retain(entry.at(4).tagged(Tag::Flags as u32).wide_number().unwrap_or(0))
}

fn required_flags(device_bits: u64, features: Features) -> u64 {
    let is_early = features.contains(Features::EARLY_DEPTH_STENCIL);
    device_bits & !REQUIRES_EARLY_DEPTH_STENCIL
        | if is_early { REQUIRES_EARLY_DEPTH_STENCIL } else { 0 }
}

impl Reflection {
    /// Reads the part that is made for reflection. If that was stripped, the code still gives the
    /// bindings and signatures, but neither the names of resources nor their members.
    pub fn read(container: &Container) -> Result<Reflection> {
        let parts = [Container::REFLECTION, Container::DEBUG_CODE, Container::CODE].into_iter();
        let (part, bitcode) = parts
            .filter_map(|name| container.part(name))
            .find_map(|part| Some((part, bitcode_of(part)?)))
            .ok_or(Malformed("it has no part that holds a module"))?;
        let block = module::parse(bitcode, false)?;
        let module = Module::read(&block)?;
        let entry = module.first_named("dx.entryPoints");
        if entry.is_null() {
            return Err(Malformed("it has no entry point"));
        }
        let counters = module.first_named("dx.counters").pairs_from(0);
        let creator = module.first_named("llvm.ident").at(0);
        let mut reflection = Reflection {
            version: word_at(part, 0).unwrap_or(0),
            creator: (!creator.is_null()).then(|| name(creator.text())),
            features: features_of(entry),
            state: StageState::read(entry.at(4)),
            counters: counters.map(|(key, it)| (key.text().into(), it.number_or_zero())).collect(),
            ..Reflection::default()
        };
        // Before validator 1.5, the metadata does not say what the code uses. 0.0 means the newest.
        let validator = module.first_named("dx.valver");
        let knows_usage =
            validator.at(0).number() == Ok(0) || validator.at(1).number_or_zero() >= 5;
        reflection.read_resources(&module, knows_usage)?;
        match container.part(Container::RUNTIME_DATA) {
            Some(tables) if reflection.is_library() => {
                reflection.read_functions(&module, tables)?
            }
            _ => reflection.read_signatures(entry.at(2), knows_usage)?,
        }
        Ok(reflection)
    }

    /// The number by which DXIL knows the stage.
    pub(crate) fn kind(&self) -> u32 {
        self.version >> 16
    }

    pub fn is_library(&self) -> bool {
        self.kind() == LIBRARY_KIND
    }

    /// The `D3D_SHADER_REQUIRES_*` flags.
    pub fn required_flags(&self) -> u64 {
        required_flags(self.features.device_bits(), self.features)
    }

    /// Adds up some of the compiler's counts of instructions, given their names in `dx.counters`.
    pub fn count(&self, names: &[&str]) -> u32 {
        let counts = names.iter().filter_map(|name| self.counters.get(name.as_bytes()));
        counts.fold(0, |sum, count| sum.wrapping_add(*count))
    }

    /// Finds the buffer of a name. A structured buffer counts only if no other has the name.
    pub fn find_buffer(&self, name: &std::ffi::CStr) -> Option<usize> {
        let named =
            (0..self.buffers.len()).rev().filter(|&index| *self.buffers[index].name == *name);
        named.min_by_key(|&index| self.buffers[index].is_structured())
    }
}

/// Appends items to a table, and gives where they lie in it.
fn append<T>(table: &mut Vec<T>, items: Vec<T>) -> Range<usize> {
    let start = table.len();
    table.extend(items);
    start..table.len()
}
