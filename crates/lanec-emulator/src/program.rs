//! Loads a code object as the runtime does, and steps through its instructions:
//! <https://llvm.org/docs/AMDGPUUsage.html#elf-code-object>.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::io::Write;
use std::ops::Range;
use std::process::Command;

use object::elf::{EM_AMDGPU, ET_DYN};
use object::read::elf::{ElfFile64, FileHeader, SectionHeader};
use object::{
    LittleEndian, Object, ObjectSegment, ObjectSymbol, RelocationFlags, RelocationTarget,
};
use rmpv::Value;

use crate::memory::Memory;
use crate::syntax::{Source, Syntax};
use crate::wave::{Wave, halves};
use crate::{Device, Fault, Result, access, fault, images, scalar, vector};

const DISASSEMBLER: &str = "llvm-objdump-22";
const NT_AMDGPU_METADATA: u32 = 32;
const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_RELATIVE64: u32 = 13;

/// The memory that the waves of a group share.
pub(crate) struct Shared<'a> {
    pub(crate) memory: &'a mut Memory,
    pub(crate) lds: Vec<u8>,
}

/// Does what one instruction does. The wave's counter already points to the next.
pub(crate) type Step = Box<dyn Fn(&mut Wave, &mut Shared) -> Result<()>>;

struct Line {
    text: String,
    size: u64,
    decoded: OnceCell<Result<Decoded>>,
}

struct Decoded {
    step: Step,
    /// The halves of registers that no load may still be about to write.
    needs: Vec<Range<usize>>,
    vector_registers: usize,
}

/// A code object in a device's memory.
pub struct Program {
    base: u64,
    symbols: HashMap<String, u64>,
    metadata: Value,
    /// An entry for each word of the image, which is set where an instruction starts.
    lines: Vec<Option<Line>>,
}

fn unreadable(error: impl std::fmt::Display) -> Fault {
    Fault(format!("cannot read the code object: {error}"))
}

impl Device {
    pub fn load(&mut self, code_object: &[u8]) -> Result<Program> {
        let file = ElfFile64::<LittleEndian>::parse(code_object).map_err(unreadable)?;
        let header = file.elf_header();
        if (header.e_type(LittleEndian), header.e_machine(LittleEndian)) != (ET_DYN, EM_AMDGPU) {
            return fault("this is not a linked AMDGPU code object");
        }
        let metadata = read_metadata(&file, code_object)?;
        let target = metadata["amdhsa.target"].as_str().unwrap_or_default();
        if !target.contains("--gfx11") {
            return fault(format_args!("the emulator has only gfx11, and not `{target}`"));
        }
        let base = self.memory.next_address();
        let image = relocated_image(&file, base)?;
        let lines = disassemble(code_object, image.len())?;
        self.memory.allocate(image, true);
        let symbols = file
            .dynamic_symbols()
            .filter_map(|symbol| Some((symbol.name().ok()?.into(), base + symbol.address())))
            .collect();
        Ok(Program { base, symbols, metadata, lines })
    }
}

fn read_metadata(file: &ElfFile64<LittleEndian>, bytes: &[u8]) -> Result<Value> {
    for section in file.elf_section_table().iter() {
        let notes = section.notes(LittleEndian, bytes).map_err(unreadable)?;
        for note in notes.into_iter().flatten().flatten() {
            if note.n_type(LittleEndian) == NT_AMDGPU_METADATA {
                return rmpv::decode::read_value(&mut note.desc()).map_err(unreadable);
            }
        }
    }
    fault("the code object has no metadata")
}

fn relocated_image(file: &ElfFile64<LittleEndian>, base: u64) -> Result<Vec<u8>> {
    let end = file.segments().map(|segment| segment.address() + segment.size()).max();
    let mut image = vec![0; end.unwrap_or(0) as usize];
    for segment in file.segments() {
        let data = segment.data().map_err(unreadable)?;
        image[segment.address() as usize..][..data.len()].copy_from_slice(data);
    }
    if let Some(symbol) = file.dynamic_symbols().find(|symbol| symbol.is_undefined()) {
        return fault(format_args!("`{}` is undefined", symbol.name().unwrap_or_default()));
    }
    for (position, relocation) in file.dynamic_relocations().into_iter().flatten() {
        let target = match (relocation.flags(), relocation.target()) {
            (RelocationFlags::Elf { r_type: R_AMDGPU_RELATIVE64 }, _) => 0,
            (RelocationFlags::Elf { r_type: R_AMDGPU_ABS64 }, RelocationTarget::Symbol(index)) => {
                let symbol = file.dynamic_symbols().find(|symbol| symbol.index() == index);
                symbol.ok_or_else(|| unreadable("a relocation has no symbol"))?.address()
            }
            (other, _) => return fault(format_args!("the loader has no relocation {other:?}")),
        };
        let address = (base + target).wrapping_add_signed(relocation.addend());
        image[position as usize..][..8].copy_from_slice(&address.to_le_bytes());
    }
    Ok(image)
}

fn disassemble(code_object: &[u8], image_bytes: usize) -> Result<Vec<Option<Line>>> {
    let run = || {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(code_object)?;
        Command::new(DISASSEMBLER).arg("--disassemble").arg(file.path()).output()
    };
    let output =
        run().or_else(|error| fault(format_args!("cannot run {DISASSEMBLER}: {error}")))?;
    let mut lines: Vec<Option<Line>> = (0..image_bytes / 4).map(|_| None).collect();
    // Each line ends in `// ADDRESS: WORD WORD`.
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        let Some((text, comment)) = line.split_once("// ") else { continue };
        let Some((address, words)) = comment.split_once(": ") else { continue };
        let address = usize::from_str_radix(address, 16).map_err(unreadable)?;
        let words = words.split(' ').take_while(|word| u32::from_str_radix(word, 16).is_ok());
        let size = 4 * words.count() as u64;
        lines[address / 4] =
            Some(Line { text: text.trim().into(), size, decoded: OnceCell::new() });
    }
    Ok(lines)
}

fn decode(text: &str) -> Result<Decoded> {
    // The two halves of a dual instruction stand on one line.
    let parts: Vec<Syntax> = text.split("::").map(Syntax::parse).collect();
    let first = &parts[0];
    let step = match first.name.split('_').next() {
        Some("s") if first.name.starts_with("s_load") => access::scalar_load(first),
        Some("s") => scalar::decode(first),
        Some("v") => vector::decode(&parts),
        Some("image" | "buffer") => images::decode(first),
        _ => access::decode(first),
    };
    let operands = || parts.iter().flat_map(|part| &part.operands);
    let registers = operands().map(|operand| match operand.source {
        Source::Vector(first) => first + operand.words,
        _ => 0,
    });
    // Vector loads return in order, so one may overwrite the result of another.
    let is_vector_load = ["_load", "_sample"].iter().any(|part| first.name.contains(part))
        && !first.name.starts_with("s_");
    Ok(Decoded {
        step: step.ok_or_else(|| Fault("the emulator lacks this instruction".into()))?,
        needs: operands().skip(is_vector_load.into()).map(|&operand| halves(operand)).collect(),
        vector_registers: registers.max().unwrap_or(0),
    })
}

impl Line {
    fn run(&self, wave: &mut Wave, shared: &mut Shared) -> Result<()> {
        let decoded = self.decoded.get_or_init(|| decode(&self.text));
        let decoded = decoded.as_ref().map_err(Fault::clone)?;
        if decoded.vector_registers > wave.vectors.len() {
            return fault(format_args!("the descriptor gives only {} VGPRs", wave.vectors.len()));
        } else if decoded.needs.iter().any(|halves| wave.pending.will_write(halves.clone())) {
            return fault("a load of one of its registers has not been waited for");
        }
        wave.counter += self.size;
        (decoded.step)(wave, shared)
    }
}

impl Program {
    /// The address of a global variable or a kernel descriptor.
    pub fn symbol(&self, name: &str) -> Option<u64> {
        self.symbols.get(name).copied()
    }

    /// The formats of `printf`, each as `ID:COUNT:SIZE...:TEXT`.
    pub fn print_formats(&self) -> impl Iterator<Item = &str> {
        self.metadata["amdhsa.printf"].as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    pub(crate) fn kernel(&self, name: &str) -> Result<&Value> {
        let mut kernels = self.metadata["amdhsa.kernels"].as_array().into_iter().flatten();
        let found = kernels.find(|kernel| kernel[".name"].as_str() == Some(name));
        found.ok_or_else(|| Fault(format!("there is no kernel `{name}`")))
    }

    pub(crate) fn step(&self, wave: &mut Wave, shared: &mut Shared) -> Result<()> {
        let offset = wave.counter.wrapping_sub(self.base);
        let Some(Some(line)) = self.lines.get(offset as usize / 4) else {
            return fault(format_args!("no instruction starts at {offset:#x}"));
        };
        line.run(wave, shared)
            .or_else(|cause| fault(format_args!("`{}` at {offset:#x}: {cause}", line.text)))
    }
}
