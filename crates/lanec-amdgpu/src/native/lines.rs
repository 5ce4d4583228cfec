//! The DWARF that leads from each instruction to its line in the source.

use gimli::write::{
    Address, AttributeValue, DwarfUnit, EndianVec, LineProgram, LineString, Range, RangeList,
    RelocateWriter, Relocation, RelocationTarget, Sections,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian};
use lanec_source::DebugSources;

use super::contents::{Contents, Reference, ReferenceKind, Section};

const ENCODING: Encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: 4 };

#[derive(Clone)]
pub(super) struct DebugSection {
    pub(super) bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl RelocateWriter for DebugSection {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

impl DebugSection {
    /// The addresses of code. An offset in another section is 0, since there is only one unit.
    pub(super) fn references(&self) -> impl Iterator<Item = Reference> {
        self.relocations.iter().filter_map(|relocation| {
            let RelocationTarget::Symbol(target) = relocation.target else { return None };
            let offset = relocation.offset as u64;
            Some(Reference {
                offset,
                kind: ReferenceKind::Absolute,
                target,
                addend: relocation.addend,
            })
        })
    }
}

/// Gives each section with its name.
pub(super) fn sections(
    contents: &Contents,
    sources: &DebugSources,
) -> Vec<(&'static str, DebugSection)> {
    // DWARF's strings end at a zero, and none may be empty.
    let text = |path: &str| {
        Some(path.replace('\0', "")).filter(|it| !it.is_empty()).unwrap_or("-".into()).into_bytes()
    };
    let main = text(&sources.files[0].path);
    let mut dwarf = DwarfUnit::new(ENCODING);
    let here = LineString::String(b".".into());
    let mut program = LineProgram::new(
        ENCODING,
        LineEncoding::default(),
        here,
        None,
        LineString::String(main.clone()),
        None,
    );
    let folder = program.default_directory();
    let files: Vec<_> = sources
        .files
        .iter()
        .map(|it| program.add_file(LineString::String(text(&it.path)), folder, None))
        .collect();
    let root = dwarf.unit.root();
    let mut ranges = Vec::new();
    for (symbol, item) in
        contents.items.iter().enumerate().filter(|(_, item)| item.section == Section::Text)
    {
        let begin = Address::Symbol { symbol, addend: 0 };
        program.begin_sequence(Some(begin));
        for (offset, position) in
            item.lines.iter().filter_map(|&(offset, span)| Some((offset, sources.position(span)?)))
        {
            let row = program.row();
            (row.address_offset, row.file) = (offset.into(), files[position.file]);
            (row.line, row.column) = (position.line.into(), position.column.into());
            program.generate_row();
        }
        program.end_sequence(item.size);
        ranges.push(Range::StartLength { begin, length: item.size });
        let function = dwarf.unit.add(root, gimli::DW_TAG_subprogram);
        let function = dwarf.unit.get_mut(function);
        function.set(gimli::DW_AT_name, AttributeValue::String(text(&item.name)));
        function.set(gimli::DW_AT_low_pc, AttributeValue::Address(begin));
        function.set(gimli::DW_AT_high_pc, AttributeValue::Udata(item.size));
    }
    dwarf.unit.line_program = program;
    let ranges = dwarf.unit.ranges.add(RangeList(ranges));
    let unit = dwarf.unit.get_mut(root);
    unit.set(gimli::DW_AT_name, AttributeValue::String(main));
    unit.set(gimli::DW_AT_producer, AttributeValue::String(b"lanec".into()));
    unit.set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));

    let mut sections = Sections::new(DebugSection {
        bytes: EndianVec::new(LittleEndian),
        relocations: Vec::new(),
    });
    dwarf.write(&mut sections).expect("the unit is well formed");
    let mut named = Vec::new();
    let Ok(()) = sections.for_each(|id, section| {
        named.push((id.name(), section.clone()));
        Ok::<(), std::convert::Infallible>(())
    });
    named
}
