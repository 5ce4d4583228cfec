//! What each kernel or shader of an object uses, read from what LLVM leaves there for the driver.

use object::read::elf::{ElfFile64, SectionHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SymbolKind};
use rmpv::Value;

use crate::{Error, Generation, Target, WaveSize};

pub(crate) const METADATA_NOTE: u32 = 32;

// Mesa gets a list of hardware registers with their values for each function. The last two are
// LLVM's inventions.
const COMPUTE_RESOURCES_2: u32 = 0xb84c;
const SCRATCH_SIZES: [u32; 2] = [0xb860, 0x286e8];
const SPILLED_SCALARS: u32 = 4;
const SPILLED_VECTORS: u32 = 8;

/// From RDNA on, each wave is given all of the scalar registers.
const ALL_SCALAR_REGISTERS: u64 = 106;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    pub name: String,
    pub vector_registers: u64,
    pub scalar_registers: u64,
    pub accumulation_registers: u64,
    pub spilled_registers: u64,
    pub lds_bytes: u64,
    /// The bytes of scratch memory for each lane.
    pub scratch_bytes: u64,
    /// The size of the code, without the functions that it calls.
    pub code_bytes: u64,
    pub wave_size: u64,
    /// The parameters that live in SGPRs: all of a kernel's, and those of a shader that are
    /// `inreg`.
    pub scalar_parameters: Vec<String>,
}

type File<'a> = ElfFile64<'a, LittleEndian>;

/// `entries` has the name and the scalar parameters of each kernel and shader in a relocatable
/// object.
pub(crate) fn gather(
    object: &[u8],
    entries: Vec<(String, Vec<String>)>,
    target: &Target,
) -> Result<Vec<Statistics>, Error> {
    let file = File::parse(object)?;
    let metadata = metadata(&file)?;
    let describe = |(name, scalar_parameters): (String, _)| {
        let code_bytes = file.symbol_by_name(&name).map_or(0, |symbol| symbol.size());
        let wave_size = target.wave_size() as u64;
        let mut statistics =
            Statistics { name, code_bytes, wave_size, scalar_parameters, ..Statistics::default() };
        match description(&metadata, &statistics.name) {
            Some(description) => statistics.read_description(description),
            None => statistics.read_registers(
                &mesa_registers(&file, &statistics.name).unwrap_or_default(),
                target,
            ),
        }
        statistics.lds_bytes = statistics
            .lds_bytes
            .max(pal_lds_bytes(&metadata, &statistics.name, target).unwrap_or(0));
        statistics
    };
    Ok(entries.into_iter().map(describe).collect())
}

fn metadata(file: &File) -> Result<Value, Error> {
    for section in file.elf_section_table().iter() {
        for note in section.notes(LittleEndian, file.data())?.into_iter().flatten() {
            let note = note?;
            if note.name() == b"AMDGPU" && note.n_type(LittleEndian) == METADATA_NOTE {
                return rmpv::decode::read_value(&mut note.desc()).map_err(|error| {
                    Error::Object(format!("cannot read the object's metadata: {error}"))
                });
            }
        }
    }
    Ok(Value::Nil)
}

/// Finds the metadata of a kernel for HSA, or of a shader for PAL.
fn description<'a>(metadata: &'a Value, name: &str) -> Option<&'a Value> {
    let kernels = metadata["amdhsa.kernels"].as_array().into_iter().flatten();
    let stages = metadata["amdpal.pipelines"][0][".hardware_stages"].as_map().into_iter().flatten();
    let mut all = kernels.chain(stages.map(|(_, stage)| stage));
    all.find(|each| {
        [".name", ".entry_point", ".entry_point_symbol"]
            .iter()
            .any(|&key| each[key].as_str() == Some(name))
    })
}

/// PAL's metadata may give the size of LDS only in a hardware register, whose address it counts in
/// words.
fn pal_lds_bytes(metadata: &Value, name: &str, target: &Target) -> Option<u64> {
    let pipeline = &metadata["amdpal.pipelines"][0];
    description(metadata, name).filter(|&stage| *stage == pipeline[".hardware_stages"][".cs"])?;
    let (_, value) = pipeline[".registers"]
        .as_map()?
        .iter()
        .find(|(key, _)| *key == Value::from(COMPUTE_RESOURCES_2 / 4))?;
    Some(lds_bytes(value.as_u64()?, target))
}

fn lds_bytes(compute_resources: u64, target: &Target) -> u64 {
    (compute_resources >> 15 & 0x1ff)
        * if target.processor().generation == Generation::Cdna4 { 1280 } else { 512 }
}

/// Finds a function's list of registers for Mesa. The lists lie in the order of their functions'
/// code.
fn mesa_registers(file: &File, name: &str) -> Option<Vec<(u32, u32)>> {
    let start = file.symbol_by_name(name)?.address();
    let position = file
        .symbols()
        .filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.address() < start)
        .count();
    let pairs = file.section_by_name(".AMDGPU.config")?.data().ok()?.as_chunks().0.iter();
    let pairs: Vec<_> = pairs
        .map(|&pair| u64::from_le_bytes(pair))
        .map(|pair| (pair as u32, (pair >> 32) as u32))
        .collect();
    pairs.split_inclusive(|&(register, _)| register == SPILLED_VECTORS).nth(position).map(Vec::from)
}

impl Statistics {
    fn read_description(&mut self, description: &Value) {
        let sum = |keys: &[&str]| {
            keys.iter().filter_map(|&key| description[key].as_u64()).fold(0, u64::saturating_add)
        };
        self.vector_registers = sum(&[".vgpr_count"]);
        self.scalar_registers = sum(&[".sgpr_count"]);
        self.accumulation_registers = sum(&[".agpr_count"]);
        self.spilled_registers = sum(&[".vgpr_spill_count", ".sgpr_spill_count"]);
        self.lds_bytes = sum(&[".group_segment_fixed_size", ".lds_size"]);
        self.scratch_bytes = sum(&[".private_segment_fixed_size", ".scratch_memory_size"]);
        // These are the source's names, where LLVM's may be mere numbers.
        let arguments = description[".args"].as_array().into_iter().flatten();
        for (parameter, argument) in self.scalar_parameters.iter_mut().zip(arguments) {
            if let Some(name) = argument[".name"].as_str() {
                name.clone_into(parameter);
            }
        }
    }

    /// Reads the figures from hardware registers. They give what is set aside, which is a whole
    /// number of blocks.
    fn read_registers(&mut self, registers: &[(u32, u32)], target: &Target) {
        let generation = target.processor().generation;
        let has_wide_blocks = target.wave_size() == WaveSize::Wave32
            || (Generation::Cdna2..Generation::Rdna1).contains(&generation);
        for (index, &(register, value)) in registers.iter().enumerate() {
            let field = |start: u32, bits: u32| u64::from(value >> start) & ((1 << bits) - 1);
            match register {
                // The first register's address depends on the stage.
                _ if index == 0 => {
                    self.vector_registers = (field(0, 6) + 1) * if has_wide_blocks { 8 } else { 4 };
                    self.scalar_registers = if generation >= Generation::Rdna1 {
                        ALL_SCALAR_REGISTERS
                    } else {
                        (field(6, 4) + 1) * 8
                    };
                }
                COMPUTE_RESOURCES_2 => self.lds_bytes = lds_bytes(value.into(), target),
                SPILLED_SCALARS | SPILLED_VECTORS => self.spilled_registers += u64::from(value),
                _ if SCRATCH_SIZES.contains(&register) => {
                    let block = if generation >= Generation::Rdna3 { 256 } else { 1024 };
                    self.scratch_bytes = field(12, 18) * block / self.wave_size;
                }
                _ => {}
            }
        }
    }
}
