//! What each kernel of a code object uses, read from its metadata.

use object::read::elf::{ElfFile64, SectionHeader};
use object::{LittleEndian, Object, ObjectSymbol};
use rmpv::Value;

use crate::Error;

const METADATA_NOTE: u32 = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelStatistics {
    pub name: String,
    pub vector_registers: u64,
    pub scalar_registers: u64,
    pub accumulation_registers: u64,
    pub spilled_registers: u64,
    pub lds_bytes: u64,
    /// For each lane.
    pub scratch_bytes: u64,
    /// Without the functions that the kernel calls.
    pub code_bytes: u64,
    pub wave_size: u64,
}

/// Reads a linked or relocatable object. One for Mesa or PAL lists no kernels.
pub fn statistics(object: &[u8]) -> Result<Vec<KernelStatistics>, Error> {
    let file = ElfFile64::<LittleEndian>::parse(object)?;
    let mut kernels = Vec::new();
    for section in file.elf_section_table().iter() {
        for note in section.notes(LittleEndian, object)?.into_iter().flatten() {
            let note = note?;
            if note.name() != b"AMDGPU" || note.n_type(LittleEndian) != METADATA_NOTE {
                continue;
            }
            let metadata = rmpv::decode::read_value(&mut note.desc())
                .map_err(|error| Error::Object(format!("cannot read the object's metadata: {error}")))?;
            let described = metadata["amdhsa.kernels"].as_array().into_iter().flatten();
            kernels.extend(described.map(|kernel| kernel_statistics(&file, kernel)));
        }
    }
    Ok(kernels)
}

fn kernel_statistics(file: &ElfFile64<LittleEndian>, kernel: &Value) -> KernelStatistics {
    let number = |key: &str| kernel[key].as_u64().unwrap_or(0);
    let name = kernel[".name"].as_str().unwrap_or_default();
    KernelStatistics {
        name: name.to_owned(),
        vector_registers: number(".vgpr_count"),
        scalar_registers: number(".sgpr_count"),
        accumulation_registers: number(".agpr_count"),
        spilled_registers: number(".vgpr_spill_count").saturating_add(number(".sgpr_spill_count")),
        lds_bytes: number(".group_segment_fixed_size"),
        scratch_bytes: number(".private_segment_fixed_size"),
        code_bytes: file.symbol_by_name(name).map_or(0, |symbol| symbol.size()),
        wave_size: number(".wavefront_size"),
    }
}
