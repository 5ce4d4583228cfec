//! Links one relocatable object into the shared object that ROCm loads. Every reference binds
//! within the object.

mod write;

use object::elf::{self, Sym64};
use object::read::elf::{ElfFile64, SectionHeader, Sym};
use object::{
    LittleEndian as LE, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget,
};

use crate::Error;

const ABS32_LO: u32 = 1;
const ABS32_HI: u32 = 2;
const ABS64: u32 = 3;
const REL32: u32 = 4;
const REL64: u32 = 5;
const ABS32: u32 = 6;
const GOTPCREL: u32 = 7;
const GOTPCREL32_LO: u32 = 8;
const GOTPCREL32_HI: u32 = 9;
const REL32_LO: u32 = 10;
const REL32_HI: u32 = 11;
const RELATIVE64: u32 = 13;

/// The segments, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Segment {
    ReadOnly,
    Code,
    /// The dynamic section and the offset table, which only the loader writes.
    Relocated,
    Data,
    /// Debug information, which is not loaded.
    Unloaded,
}

struct Section<'a> {
    /// Its index in the input.
    index: usize,
    name: &'a [u8],
    header: &'a elf::SectionHeader64<LE>,
    segment: Segment,
    bytes: Vec<u8>,
    offset: u64,
    address: u64,
}

struct Symbol<'a> {
    name: &'a [u8],
    entry: &'a Sym64<LE>,
}

impl Symbol<'_> {
    fn is_exported(&self) -> bool {
        !self.entry.is_local()
            && matches!(self.entry.st_visibility(), elf::STV_DEFAULT | elf::STV_PROTECTED)
    }
}

struct Relocation<'a> {
    /// The input index of the section to patch.
    section: usize,
    offset: u64,
    kind: u32,
    symbol: &'a Sym64<LE>,
    addend: i64,
    /// Whether the section to patch is.
    is_loaded: bool,
}

impl Relocation<'_> {
    fn needs_slot(&self) -> bool {
        matches!(self.kind, GOTPCREL | GOTPCREL32_LO | GOTPCREL32_HI)
    }

    fn needs_loader(&self) -> bool {
        self.needs_slot() || self.kind == ABS64 && self.is_loaded && !self.symbol.is_absolute(LE)
    }
}

struct Image<'a> {
    header: &'a elf::FileHeader64<LE>,
    sections: Vec<Section<'a>>,
    symbols: Vec<Symbol<'a>>,
    relocations: Vec<Relocation<'a>>,
}

/// Links an object that LLVM wrote.
pub fn link(object: &[u8]) -> Result<Vec<u8>, Error> {
    let file = ElfFile64::<LE>::parse(object)?;
    let header = file.elf_header();
    if (header.e_type.get(LE), header.e_machine.get(LE)) != (elf::ET_REL, elf::EM_AMDGPU) {
        return Err(Error::Object("this is not a relocatable AMDGPU object".to_owned()));
    }
    let mut image =
        Image { header, sections: Vec::new(), symbols: Vec::new(), relocations: Vec::new() };
    for section in file.sections() {
        let header = section.elf_section_header();
        let index = section.index().0;
        let has = |flag: u32| header.sh_flags(LE) & u64::from(flag) != 0;
        let name = section.name_bytes()?;
        let segment = match (has(elf::SHF_ALLOC), has(elf::SHF_EXECINSTR), has(elf::SHF_WRITE)) {
            (false, ..) if name.starts_with(b".debug_") => Segment::Unloaded,
            (false, ..) => continue,
            (_, true, _) => Segment::Code,
            (.., true) => Segment::Data,
            _ => Segment::ReadOnly,
        };
        let bytes = section.data()?.to_vec();
        image.sections.push(Section { index, name, header, segment, bytes, offset: 0, address: 0 });
        for (offset, relocation) in section.relocations() {
            let (RelocationTarget::Symbol(symbol), RelocationFlags::Elf { r_type: kind }) =
                (relocation.target(), relocation.flags())
            else {
                return Err(Error::Object("a relocation has no symbol".to_owned()));
            };
            let symbol = file.symbol_by_index(symbol)?;
            let is_loaded = segment != Segment::Unloaded;
            if symbol.is_undefined() && is_loaded {
                return Err(Error::Object(format!(
                    "`{}` is used but never defined",
                    symbol.name()?
                )));
            }
            image.relocations.push(Relocation {
                section: index,
                offset,
                kind,
                symbol: symbol.elf_symbol(),
                addend: relocation.addend(),
                is_loaded,
            });
        }
    }
    image
        .sections
        .sort_by_key(|section| (section.segment, section.header.sh_type(LE) == elf::SHT_NOBITS));
    for symbol in file.symbols() {
        let entry = symbol.elf_symbol();
        if entry.st_type() != elf::STT_SECTION
            && (entry.is_absolute(LE) || image.section_of(entry).is_some())
        {
            image.symbols.push(Symbol { name: symbol.name_bytes()?, entry });
        }
    }
    image.symbols.sort_by_key(Symbol::is_exported);
    write::shared_object(image)
}

impl Image<'_> {
    fn position(&self, input_index: usize) -> Option<usize> {
        self.sections.iter().position(|section| section.index == input_index)
    }

    fn section_of(&self, symbol: &Sym64<LE>) -> Option<usize> {
        self.position(symbol.st_shndx(LE).into())
    }

    fn address_of(&self, symbol: &Sym64<LE>) -> u64 {
        self.section_of(symbol)
            .map_or(0, |it| self.sections[it].address)
            .wrapping_add(symbol.st_value(LE))
    }

    /// Patches the placed sections. Gives each place that the loader must fill, and the address
    /// that goes there.
    fn relocate(&mut self, mut next_slot: u64) -> Result<Vec<(u64, u64)>, Error> {
        let mut for_loader = Vec::new();
        for relocation in std::mem::take(&mut self.relocations) {
            let mut target = self.address_of(relocation.symbol);
            // A debugger adds the address at which the object is loaded.
            let is_absolute = relocation.symbol.is_absolute(LE) || !relocation.is_loaded;
            let is_placed = self.section_of(relocation.symbol).is_some();
            if relocation.needs_slot() {
                for_loader.push((next_slot, target));
                (target, next_slot) = (next_slot, next_slot + 8);
            }
            let position =
                self.position(relocation.section).expect("only kept sections are relocated");
            let section = &mut self.sections[position];
            let place = section.address.wrapping_add(relocation.offset);
            let target = target.wrapping_add_signed(relocation.addend);
            let distance = target.wrapping_sub(place);
            let (value, size) = match relocation.kind {
                ABS32 | ABS32_LO if is_absolute => (target, 4),
                ABS32_HI if is_absolute => (target >> 32, 4),
                ABS64 if is_absolute => (target, 8),
                ABS64 if is_placed && section.segment == Segment::Data => {
                    for_loader.push((place, target));
                    continue;
                }
                REL32 | REL32_LO | GOTPCREL | GOTPCREL32_LO if is_placed => (distance, 4),
                REL32_HI | GOTPCREL32_HI if is_placed => (distance >> 32, 4),
                REL64 if is_placed => (distance, 8),
                kind => {
                    return Err(Error::Object(format!(
                        "relocation type {kind} cannot be used here in a shared object"
                    )));
                }
            };
            let field = section
                .bytes
                .get_mut(relocation.offset as usize..)
                .and_then(|rest| rest.get_mut(..size));
            let field = field
                .ok_or_else(|| Error::Object("a relocation lies outside its section".to_owned()))?;
            field.copy_from_slice(&value.to_le_bytes()[..size]);
        }
        Ok(for_loader)
    }
}
