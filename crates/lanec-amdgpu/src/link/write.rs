//! Lays out and writes the shared object.
//!
//! The file is packed. In memory each segment is shifted one more page than the last, so that none
//! shares a page.

use object::read::elf::{SectionHeader as _, Sym as _};
use object::write::StringId;
use object::write::elf::{
    FileHeader, ProgramHeader, Rel, SectionHeader, SectionIndex, Sym, Writer,
};
use object::{Endianness, LittleEndian as LE, elf};

use super::{Image, RELATIVE64, Segment, Symbol};
use crate::Error;

const PAGE: u64 = 0x1000;
const BLOOM_SHIFT: u32 = 26;

/// Where the tables that the linker adds lie in the file.
#[derive(Default)]
struct Tables {
    dynamic_symbols: u64,
    gnu_hash: u64,
    hash: u64,
    dynamic_strings: u64,
    dynamic_strings_size: u64,
    relocations: u64,
    dynamic: u64,
    slots: u64,
}

struct Linker<'a, 'out> {
    image: Image<'a>,
    writer: Writer<'out>,
    tables: Tables,
    /// What is added to a file offset to get an address, in the segment that holds
    /// `tables.dynamic`.
    dynamic_shift: u64,
    program_headers: Vec<ProgramHeader>,
    local_count: usize,
    slot_count: usize,
    relocation_count: usize,
}

pub(super) fn shared_object(image: Image) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let linker = Linker {
        writer: Writer::new(Endianness::Little, true, &mut bytes),
        tables: Tables::default(),
        dynamic_shift: 0,
        program_headers: Vec::new(),
        local_count: image.symbols.partition_point(|symbol| !symbol.is_exported()),
        slot_count: image.relocations.iter().filter(|it| it.needs_slot()).count(),
        relocation_count: image.relocations.iter().filter(|it| it.needs_loader()).count(),
        image,
    };
    linker.run()?;
    Ok(bytes)
}

fn program_header(
    p_type: u32,
    p_flags: u32,
    p_offset: u64,
    address: u64,
    size: u64,
    p_align: u64,
) -> ProgramHeader {
    ProgramHeader {
        p_type,
        p_flags,
        p_offset,
        p_vaddr: address,
        p_paddr: address,
        p_filesz: size,
        p_memsz: size,
        p_align,
    }
}

impl<'a: 'out, 'out> Linker<'a, 'out> {
    fn exported(&self) -> &[Symbol<'a>] {
        &self.image.symbols[self.local_count..]
    }

    fn bucket_count(&self) -> u32 {
        (self.exported().len() as u32 / 4).max(1)
    }

    fn bloom_count(&self) -> u32 {
        self.bucket_count().next_power_of_two()
    }

    fn run(mut self) -> Result<(), Error> {
        let buckets = self.bucket_count();
        self.image.symbols[self.local_count..]
            .sort_by_key(|symbol| elf::gnu_hash(symbol.name) % buckets);
        let writer = &mut self.writer;
        writer.reserve_null_section_index();
        let mut section_names = Vec::new();
        for section in &self.image.sections {
            writer.reserve_section_index();
            section_names.push(writer.add_section_name(section.name));
        }
        let dynamic_symbols = writer.reserve_dynsym_section_index();
        writer.reserve_gnu_hash_section_index();
        writer.reserve_hash_section_index();
        writer.reserve_dynstr_section_index();
        writer.reserve_dynamic_section_index();
        writer.reserve_symtab_section_index();
        writer.reserve_strtab_section_index();
        writer.reserve_shstrtab_section_index();
        for (name, count) in
            [(&b".rela.dyn"[..], self.relocation_count), (b".got", self.slot_count)]
        {
            if count > 0 {
                writer.reserve_section_index();
                section_names.push(writer.add_section_name(name));
            }
        }
        // A source with no kernel has no names, but the tables must still be there.
        writer.require_dynstr();
        writer.require_strtab();
        writer.reserve_null_symbol_index();
        writer.reserve_null_dynamic_symbol_index();
        let (mut names, mut dynamic_names) = (Vec::new(), Vec::new());
        for symbol in &self.image.symbols {
            writer.reserve_symbol_index(None);
            names.push(writer.add_string(symbol.name));
            if symbol.is_exported() {
                writer.reserve_dynamic_symbol_index();
                dynamic_names.push(writer.add_dynamic_string(symbol.name));
            }
        }
        self.lay_out();
        let for_loader = self.image.relocate(self.tables.slots + self.dynamic_shift)?;
        self.write_headers()?;
        self.write_loader_tables(&dynamic_names, &for_loader);
        self.write_segments();
        self.writer.write_null_symbol();
        for (index, name) in names.into_iter().enumerate() {
            self.writer.write_symbol(&self.symbol(index, name));
        }
        self.writer.write_strtab();
        self.writer.write_shstrtab();
        self.write_section_headers(&section_names, dynamic_symbols);
        Ok(())
    }

    fn lay_out(&mut self) {
        use Segment::{Code, Data, ReadOnly, Relocated, Unloaded};
        let sections = &self.image.sections;
        let is_present = |&it: &Segment| {
            matches!(it, ReadOnly | Relocated) || sections.iter().any(|s| s.segment == it)
        };
        let segments: Vec<Segment> =
            [ReadOnly, Code, Relocated, Data].into_iter().filter(is_present).collect();
        let note_count =
            sections.iter().filter(|section| section.header.sh_type(LE) == elf::SHT_NOTE).count();
        let page =
            sections.iter().map(|section| section.header.sh_addralign(LE)).fold(PAGE, u64::max);
        let header_count = segments.len() + note_count + 4;
        let exported = self.exported().len() as u32;
        let buckets = self.bucket_count();
        let bloom = self.bloom_count();
        let dynamic_count = self.dynamic_entries().len();

        let (writer, tables) = (&mut self.writer, &mut self.tables);
        writer.reserve_file_header();
        let start = writer.reserved_len() as u64;
        writer.reserve_program_headers(header_count as u32);
        let mut headers = vec![program_header(
            elf::PT_PHDR,
            elf::PF_R,
            start,
            start,
            writer.reserved_len() as u64 - start,
            8,
        )];
        tables.dynamic_symbols = writer.reserve_dynsym() as u64;
        tables.gnu_hash = writer.reserve_gnu_hash(bloom, buckets, exported) as u64;
        tables.hash = writer.reserve_hash(exported + 1, exported + 1) as u64;
        tables.dynamic_strings = writer.reserve_dynstr() as u64;
        tables.dynamic_strings_size = writer.dynstr_len() as u64;
        tables.relocations = writer.reserve_relocations(self.relocation_count, true) as u64;

        let (mut others, mut notes) = (Vec::new(), Vec::new());
        for (segment, shift) in segments.into_iter().zip((0..).map(|index| index * page)) {
            let (mut start, mut memory_end) = ((segment == ReadOnly).then_some(0), 0);
            let flags = elf::PF_R
                | match segment {
                    ReadOnly | Unloaded => 0,
                    Code => elf::PF_X,
                    Relocated | Data => elf::PF_W,
                };
            if segment == Relocated {
                let offset = writer.reserve_dynamic(dynamic_count) as u64;
                tables.slots = writer.reserve(self.slot_count * 8, 8) as u64;
                (tables.dynamic, self.dynamic_shift, start) = (offset, shift, Some(offset));
                let size = writer.reserved_len() as u64 - offset;
                others.push(program_header(
                    elf::PT_DYNAMIC,
                    flags,
                    offset,
                    offset + shift,
                    tables.slots - offset,
                    8,
                ));
                others.push(program_header(
                    elf::PT_GNU_RELRO,
                    elf::PF_R,
                    offset,
                    offset + shift,
                    size,
                    1,
                ));
            }
            for section in
                self.image.sections.iter_mut().filter(|section| section.segment == segment)
            {
                let align = section.header.sh_addralign(LE).max(1);
                let size = section.header.sh_size(LE);
                section.offset = writer.reserve(section.bytes.len(), align as usize) as u64;
                section.address = (section.offset + shift).max(memory_end).next_multiple_of(align);
                memory_end = section.address + size;
                start.get_or_insert(section.offset);
                if section.header.sh_type(LE) == elf::SHT_NOTE {
                    notes.push(program_header(
                        elf::PT_NOTE,
                        elf::PF_R,
                        section.offset,
                        section.address,
                        size,
                        align,
                    ));
                }
            }
            let start = start.expect("a segment that is present holds something");
            let mut header = program_header(
                elf::PT_LOAD,
                flags,
                start,
                start + shift,
                writer.reserved_len() as u64 - start,
                page,
            );
            header.p_memsz = header.p_filesz.max(memory_end.saturating_sub(header.p_vaddr));
            headers.push(header);
        }
        others.push(program_header(elf::PT_GNU_STACK, elf::PF_R | elf::PF_W, 0, 0, 0, 0));
        self.program_headers = [headers, others, notes].concat();
        for section in self.image.sections.iter_mut().filter(|it| it.segment == Unloaded) {
            let align = section.header.sh_addralign(LE).max(1);
            section.offset = writer.reserve(section.bytes.len(), align as usize) as u64;
        }
        writer.reserve_symtab();
        writer.reserve_strtab();
        writer.reserve_shstrtab();
        writer.reserve_section_headers();
    }

    fn dynamic_entries(&self) -> Vec<(u32, u64)> {
        let tables = &self.tables;
        let entry_size = size_of::<elf::Rela64<LE>>() as u64;
        let size = entry_size * self.relocation_count as u64;
        let relocations = [
            (elf::DT_RELA, tables.relocations),
            (elf::DT_RELASZ, size),
            (elf::DT_RELAENT, entry_size),
        ];
        let symbols = [
            (elf::DT_SYMTAB, tables.dynamic_symbols),
            (elf::DT_SYMENT, size_of::<elf::Sym64<LE>>() as u64),
            (elf::DT_STRTAB, tables.dynamic_strings),
            (elf::DT_STRSZ, tables.dynamic_strings_size),
            (elf::DT_GNU_HASH, tables.gnu_hash),
            (elf::DT_HASH, tables.hash),
            (elf::DT_NULL, 0),
        ];
        relocations.into_iter().filter(|_| size > 0).chain(symbols).collect()
    }

    fn symbol(&self, index: usize, name: StringId) -> Sym {
        let symbol = &self.image.symbols[index];
        let binding = if symbol.is_exported() { symbol.entry.st_bind() } else { elf::STB_LOCAL };
        Sym {
            name: Some(name),
            section: self
                .image
                .section_of(symbol.entry)
                .map(|position| SectionIndex(position as u32 + 1)),
            st_info: binding << 4 | symbol.entry.st_type(),
            st_other: symbol.entry.st_other,
            st_shndx: elf::SHN_ABS,
            st_value: self.image.address_of(symbol.entry),
            st_size: symbol.entry.st_size(LE),
        }
    }

    fn write_headers(&mut self) -> Result<(), Error> {
        let input = self.image.header;
        let header = FileHeader {
            os_abi: input.e_ident.os_abi,
            abi_version: input.e_ident.abi_version,
            e_type: elf::ET_DYN,
            e_machine: elf::EM_AMDGPU,
            e_entry: 0,
            e_flags: input.e_flags.get(LE),
        };
        self.writer.write_file_header(&header).map_err(|error| Error::Object(error.to_string()))?;
        self.writer.write_align_program_headers();
        self.program_headers.iter().for_each(|header| self.writer.write_program_header(header));
        Ok(())
    }

    fn write_loader_tables(&mut self, names: &[StringId], for_loader: &[(u64, u64)]) {
        self.writer.write_null_dynamic_symbol();
        for (index, &name) in names.iter().enumerate() {
            self.writer.write_dynamic_symbol(&self.symbol(self.local_count + index, name));
        }
        let count = names.len() as u32;
        let buckets = self.bucket_count();
        let bloom = self.bloom_count();
        let name = |index: u32| self.image.symbols[self.local_count + index as usize].name;
        self.writer.write_gnu_hash(1, BLOOM_SHIFT, bloom, buckets, count, |index| {
            elf::gnu_hash(name(index))
        });
        self.writer
            .write_hash(count + 1, count + 1, |index| Some(elf::hash(name(index.checked_sub(1)?))));
        self.writer.write_dynstr();
        self.writer.pad_until(self.tables.relocations as usize);
        for &(r_offset, address) in for_loader {
            self.writer.write_relocation(
                true,
                &Rel { r_offset, r_sym: 0, r_type: RELATIVE64, r_addend: address as i64 },
            );
        }
    }

    fn write_segments(&mut self) {
        let entries = self.dynamic_entries();
        let (before, after) = self
            .image
            .sections
            .split_at(self.image.sections.partition_point(|it| it.segment < Segment::Relocated));
        let write = |writer: &mut Writer, sections: &[super::Section]| {
            for section in sections {
                writer.pad_until(section.offset as usize);
                writer.write(&section.bytes);
            }
        };
        write(&mut self.writer, before);
        self.writer.write_align_dynamic();
        entries.into_iter().for_each(|(tag, value)| self.writer.write_dynamic(tag, value));
        self.writer.pad_until(self.tables.slots as usize + self.slot_count * 8);
        write(&mut self.writer, after);
    }

    fn write_section_headers(&mut self, names: &[StringId], dynamic_symbols: SectionIndex) {
        let writer = &mut self.writer;
        let tables = &self.tables;
        let mut names = names.iter().copied();
        let mut header =
            |sh_type, flags: u32, sh_addr, sh_offset, sh_size, sh_addralign| SectionHeader {
                name: names.next(),
                sh_type,
                sh_flags: flags.into(),
                sh_addr,
                sh_offset,
                sh_size,
                sh_link: 0,
                sh_info: 0,
                sh_addralign,
                sh_entsize: 0,
            };
        writer.write_null_section_header();
        for section in &self.image.sections {
            let input = section.header;
            let flags =
                input.sh_flags(LE) as u32 & (elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_EXECINSTR);
            let kind = input.sh_type(LE);
            let size = input.sh_size(LE);
            let align = input.sh_addralign(LE);
            writer.write_section_header(&header(
                kind,
                flags,
                section.address,
                section.offset,
                size,
                align,
            ));
        }
        writer.write_dynsym_section_header(tables.dynamic_symbols, 1);
        writer.write_gnu_hash_section_header(tables.gnu_hash);
        writer.write_hash_section_header(tables.hash);
        writer.write_dynstr_section_header(tables.dynamic_strings);
        writer.write_dynamic_section_header(tables.dynamic + self.dynamic_shift);
        writer.write_symtab_section_header(self.local_count as u32 + 1);
        writer.write_strtab_section_header();
        writer.write_shstrtab_section_header();
        if self.relocation_count > 0 {
            let place = tables.relocations;
            let sh_entsize = size_of::<elf::Rela64<LE>>() as u64;
            let table = header(
                elf::SHT_RELA,
                elf::SHF_ALLOC,
                place,
                place,
                self.relocation_count as u64 * sh_entsize,
                8,
            );
            writer.write_section_header(&SectionHeader {
                sh_link: dynamic_symbols.0,
                sh_entsize,
                ..table
            });
        }
        if self.slot_count > 0 {
            let flags = elf::SHF_ALLOC | elf::SHF_WRITE;
            let size = self.slot_count as u64 * 8;
            writer.write_section_header(&header(
                elf::SHT_PROGBITS,
                flags,
                tables.slots + self.dynamic_shift,
                tables.slots,
                size,
                8,
            ));
        }
    }
}
