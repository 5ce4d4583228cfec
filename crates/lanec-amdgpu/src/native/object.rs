//! Writes the contents as a relocatable object, which `link` then takes as it takes LLVM's.

use lanec_rdna::Processor;
use object::write::elf::{FileHeader, Rel, SectionHeader, Sym, Writer};
use object::{Endianness, elf};
use rmpv::Value;

use super::contents::{CACHE_LINE, Contents, PADDING, PADDING_BYTES, Reference, Section};
use super::lines::DebugSection;
use crate::Target;
use crate::statistics::METADATA_NOTE;

/// One section of the object.
struct Placed {
    /// Its own, and that of its relocations.
    names: [String; 2],
    kind: u32,
    flags: u32,
    alignment: u64,
    size: u64,
    bytes: Vec<u8>,
    relocations: Vec<Rel>,
}

impl Placed {
    fn new(name: &str, kind: u32, flags: u32, bytes: Vec<u8>) -> Placed {
        let names = [name.into(), format!(".rela{name}")];
        Placed {
            names,
            kind,
            flags,
            alignment: 4,
            size: bytes.len() as u64,
            bytes,
            relocations: Vec::new(),
        }
    }

    fn align(&mut self, alignment: u64) {
        self.alignment = self.alignment.max(alignment);
        self.size = self.size.next_multiple_of(alignment);
        if self.flags & elf::SHF_EXECINSTR != 0 {
            let words = (self.size as usize - self.bytes.len()) / 4;
            self.bytes.extend(std::iter::repeat_n(PADDING.to_le_bytes(), words).flatten());
        } else if self.kind != elf::SHT_NOBITS {
            self.bytes.resize(self.size as usize, 0);
        }
    }
}

fn note(metadata: &Value) -> Vec<u8> {
    let mut description = Vec::new();
    rmpv::encode::write_value(&mut description, metadata).expect("a vector takes any bytes");
    let name = b"AMDGPU\0";
    let mut note =
        [name.len() as u32, description.len() as u32, METADATA_NOTE].map(u32::to_le_bytes).concat();
    for part in [name, &description[..]] {
        note.extend_from_slice(part);
        note.resize(note.len().next_multiple_of(4), 0);
    }
    note
}

pub(super) fn write(
    contents: &Contents,
    metadata: &Value,
    debug: &[(&str, DebugSection)],
    target: &Target,
    processor: &Processor,
) -> Vec<u8> {
    let writable = elf::SHF_ALLOC | elf::SHF_WRITE;
    // The first four are in the order of `Section`.
    let mut sections = vec![
        Placed::new(".text", elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_EXECINSTR, Vec::new()),
        Placed::new(".rodata", elf::SHT_PROGBITS, elf::SHF_ALLOC, Vec::new()),
        Placed::new(".data", elf::SHT_PROGBITS, writable, Vec::new()),
        Placed::new(".bss", elf::SHT_NOBITS, writable, Vec::new()),
        Placed::new(".note", elf::SHT_NOTE, elf::SHF_ALLOC, note(metadata)),
    ];
    // Local symbols come first, after the null one.
    let mut order: Vec<usize> = (0..contents.items.len()).collect();
    order.sort_by_key(|&index| contents.items[index].is_exported);
    let mut symbol_numbers = vec![0; order.len()];
    order.iter().zip(1..).for_each(|(&index, number)| symbol_numbers[index] = number);
    let relocation = |reference: &Reference, start: u64| Rel {
        r_offset: start + reference.offset,
        r_sym: symbol_numbers[reference.target],
        r_type: reference.kind as u32,
        r_addend: reference.addend,
    };
    sections.extend(debug.iter().map(|(name, section)| Placed {
        relocations: section.references().map(|reference| relocation(&reference, 0)).collect(),
        ..Placed::new(name, elf::SHT_PROGBITS, 0, section.bytes.slice().into())
    }));
    let mut starts = Vec::new();
    for item in &contents.items {
        let section = &mut sections[item.section as usize];
        section.align(item.alignment);
        starts.push(section.size);
        section.relocations.extend(item.references.iter().map(|it| relocation(it, section.size)));
        section.bytes.extend_from_slice(&item.bytes);
        section.size += item.size;
    }
    let text = &mut sections[Section::Text as usize];
    text.size = text.size.next_multiple_of(CACHE_LINE) + PADDING_BYTES as u64;
    text.align(CACHE_LINE);

    let mut bytes = Vec::new();
    let mut writer = Writer::new(Endianness::Little, true, &mut bytes);
    writer.reserve_file_header();
    writer.reserve_null_section_index();
    let is_present = |(at, section): &(usize, &Placed)| {
        section.size > 0 || contents.items.iter().any(|it| it.section as usize == *at)
    };
    let mut indices = vec![None; sections.len()];
    let mut layouts = Vec::new();
    for (at, section) in sections.iter().enumerate().filter(is_present) {
        let index = writer.reserve_section_index();
        indices[at] = Some(index);
        let name = writer.add_section_name(section.names[0].as_bytes());
        let relocations = (!section.relocations.is_empty()).then(|| {
            writer.reserve_section_index();
            writer.add_section_name(section.names[1].as_bytes())
        });
        let offset = writer.reserve(section.bytes.len(), 8);
        layouts.push((
            section,
            index,
            name,
            offset,
            relocations,
            writer.reserve_relocations(section.relocations.len(), true),
        ));
    }
    let symbol_table = writer.reserve_symtab_section_index();
    writer.reserve_strtab_section_index();
    writer.reserve_shstrtab_section_index();
    writer.reserve_null_symbol_index();
    let names: Vec<_> =
        contents.items.iter().map(|item| writer.add_string(item.name.as_bytes())).collect();
    order.iter().for_each(|_| _ = writer.reserve_symbol_index(None));
    writer.reserve_symtab();
    writer.reserve_strtab();
    writer.reserve_shstrtab();
    writer.reserve_section_headers();

    let generic_version = u32::from(target.processor().is_generic()) << 24;
    let header = FileHeader {
        os_abi: 64,
        abi_version: target.code_object_version() - 2,
        e_type: elf::ET_REL,
        e_machine: elf::EM_AMDGPU,
        e_entry: 0,
        e_flags: processor.machine | generic_version,
    };
    writer.write_file_header(&header).expect("a vector takes any bytes");
    for &(section, _, _, offset, _, relocations_offset) in &layouts {
        writer.pad_until(offset);
        writer.write(&section.bytes);
        writer.pad_until(relocations_offset);
        section.relocations.iter().for_each(|relocation| writer.write_relocation(true, relocation));
    }
    writer.write_null_symbol();
    for &index in &order {
        let item = &contents.items[index];
        let kind = if item.section == Section::Text { elf::STT_FUNC } else { elf::STT_OBJECT };
        let (binding, st_other) = if item.is_exported {
            (elf::STB_GLOBAL, elf::STV_PROTECTED)
        } else {
            (elf::STB_LOCAL, 0)
        };
        writer.write_symbol(&Sym {
            name: Some(names[index]),
            section: indices[item.section as usize],
            st_info: binding << 4 | kind,
            st_other,
            st_shndx: 0,
            st_value: starts[index],
            st_size: item.size,
        });
    }
    writer.write_strtab();
    writer.write_shstrtab();
    writer.write_null_section_header();
    for (section, index, name, offset, relocations, relocations_offset) in layouts {
        writer.write_section_header(&SectionHeader {
            name: Some(name),
            sh_type: section.kind,
            sh_flags: section.flags.into(),
            sh_addr: 0,
            sh_offset: offset as u64,
            sh_size: section.size,
            sh_link: 0,
            sh_info: 0,
            sh_addralign: section.alignment,
            sh_entsize: 0,
        });
        if let Some(name) = relocations {
            writer.write_relocation_section_header(
                name,
                index,
                symbol_table,
                relocations_offset,
                section.relocations.len(),
                true,
            );
        }
    }
    writer.write_symtab_section_header(
        1 + contents.items.iter().filter(|item| !item.is_exported).count() as u32,
    );
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
    bytes
}
