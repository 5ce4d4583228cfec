//! The parts ISG1, OSG1 and PSG1, which list a signature one row at a time.

use lanec_ir::{Domain, NumberKind, Stage, SystemValue};

use super::{pad, push_string, words};
use crate::Options;
use crate::shader::Shader;
use crate::signature::{Element, INPUTS, PATCH_OR_PRIMITIVE};

const HEADER_BYTES: u32 = 8;
const ROW_BYTES: u32 = 32;

/// The container's number for the type of an element's scalars.
pub(super) fn component_type(element: &Element, options: &Options) -> u32 {
    let narrow = if element.stored.bits() == 16 { 3 } else { 0 };
    match element.kind {
        NumberKind::Bool => u32::from(options.validator >= 5),
        NumberKind::Unsigned => 1 + narrow,
        NumberKind::Signed => 2 + narrow,
        NumberKind::Float => 3 + narrow,
    }
}

fn minimum_precision(element: &Element, options: &Options) -> u32 {
    match element.kind {
        _ if options.native_16_bit_types || element.stored.bits() != 16 => 0,
        NumberKind::Float => 1,
        NumberKind::Signed => 4,
        _ => 5,
    }
}

/// Tessellation factors have a number for each domain.
fn system_value(element: &Element, row: u32, domain: Option<Domain>) -> u32 {
    const LINE_DETAIL: u32 = 15;
    const LINE_DENSITY: u32 = 16;
    let of_quads = element.semantic.map_or(0, |semantic| semantic.container_kind);
    match domain.filter(|_| {
        element.is(SystemValue::TessFactor) || element.is(SystemValue::InsideTessFactor)
    }) {
        Some(Domain::Isoline) if row == 0 => LINE_DENSITY,
        Some(Domain::Isoline) => LINE_DETAIL,
        Some(Domain::Triangle) => of_quads + 2,
        _ => of_quads,
    }
}

pub(super) fn write(shader: &Shader, list: usize, options: &Options) -> Vec<u8> {
    let elements = &shader.signatures.0[list];
    let is_input =
        list == INPUTS || list == PATCH_OR_PRIMITIVE && shader.entry.stage == Stage::Domain;
    let count: u32 = elements.iter().map(|element| element.rows).sum();
    let mut names = Vec::new();
    let mut name_offsets = Vec::<u32>::new();
    let mut rows = Vec::new();
    for element in elements {
        // Before version 1.7 only system values share their names.
        let shares_name = |other: &Element| {
            other.name == element.name && (options.validator >= 7 || other.semantic.is_some())
        };
        let known = elements
            .iter()
            .zip(&name_offsets)
            .find(|(other, _)| shares_name(other))
            .map(|(_, &offset)| offset);
        let name = known.unwrap_or_else(|| {
            HEADER_BYTES + ROW_BYTES * count + push_string(&mut names, &element.name)
        });
        name_offsets.push(name);

        let (mask, used) = element.column_masks();
        let usage = match (options.validator >= 5, is_input) {
            (true, true) => used,
            (true, false) => !used & 0xf,
            (false, true) => 0,
            (false, false) => !mask & 0xff,
        };
        let component = component_type(element, options);
        let precision = minimum_precision(element, options);
        for (row, index) in (0..).zip(element.indices()) {
            let register = element.start.map_or(u32::MAX, |(first, _)| first + row);
            let system_value = system_value(element, row, shader.entry.modes.domain);
            rows.push([
                element.stream,
                name,
                index,
                system_value,
                component,
                register,
                mask | usage << 8,
                precision,
            ]);
        }
    }
    rows.sort_by_key(|&[stream, name, _, _, _, register, ..]| (stream, register, name));
    let mut bytes = words([count, HEADER_BYTES].into_iter().chain(rows.into_iter().flatten()))
        .chain(names)
        .collect();
    if options.validator >= 7 {
        pad(&mut bytes);
    }
    bytes
}
