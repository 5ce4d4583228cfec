//! The part RDAT, in which a library lists its resources and its functions for the runtime's linker.

use lanec_ir::{Access, Stage};
use rustc_hash::FxHashMap;

use super::{pad, push_string, version_word, words};
use crate::features::Features;
use crate::operations::shader_kind;
use crate::shader::Shader;
use crate::{Options, Program};

const VERSION: u32 = 0x10;
const STRINGS: u32 = 1;
const INDEX_LISTS: u32 = 2;
const RESOURCES: u32 = 3;
const FUNCTIONS: u32 = 4;
const RAW_BYTES: u32 = 5;
const SUBOBJECTS: u32 = 6;
const NOTHING: u32 = u32::MAX;

pub(super) fn write(program: &Program) -> Vec<u8> {
    let (mut strings, mut known_strings) = (vec![0], FxHashMap::default());
    let mut string = |text| *known_strings.entry(text).or_insert_with(|| push_string(&mut strings, text));
    let resources = program.bindings.resources.iter().map(|resource| {
        let shape = resource.shape;
        let traits = [resource.is_coherent, resource.has_counter, shape.access == Access::RasterizerOrdered];
        let flags = (0..).zip(traits).fold(0, |flags, (bit, holds)| flags | u32::from(holds) << bit);
        let name = string(program.ir.globals[resource.global].name.as_str());
        let (first, last) = (resource.register, resource.last_register());
        vec![shape.class as u32, shape.kind as u32, resource.id, resource.space, first, last, name, flags]
    });
    let resources = table(resources.collect());

    let (mut lists, mut known_lists) = (Vec::new(), FxHashMap::default());
    let functions = program.shaders.iter().map(|shader| {
        let used = &shader.needs.resources;
        let list = *known_lists.entry(used).or_insert_with(|| {
            let start = if used.is_empty() { NOTHING } else { lists.len() as u32 };
            lists.extend(used.first().map(|_| used.len()).iter().chain(used).map(|&number| number as u32));
            start
        });
        function_record(shader, string(shader.entry.name.as_str()), list, program.options)
    });
    let functions = table(functions.collect());

    let (mut raw, mut known_raw) = (Vec::new(), FxHashMap::default());
    let subobjects = program.subobjects.iter().map(|subobject| {
        let bytes = &subobject.bytes;
        let start = *known_raw.entry(bytes).or_insert_with(|| {
            raw.extend_from_slice(bytes);
            raw.len() - bytes.len()
        });
        vec![subobject.kind, string(subobject.declared.name.as_str()), start as u32, bytes.len() as u32, 0, 0]
    });
    let subobjects = table(subobjects.collect());

    pad(&mut strings);
    let parts = [
        (STRINGS, strings),
        (RESOURCES, resources),
        (FUNCTIONS, functions),
        (INDEX_LISTS, words(lists).collect()),
        (RAW_BYTES, raw),
        (SUBOBJECTS, subobjects),
    ];
    let parts: Vec<_> = parts.into_iter().filter(|(_, bytes)| !bytes.is_empty()).collect();
    let (mut header, mut contents) = (vec![VERSION, parts.len() as u32], Vec::new());
    for (kind, bytes) in &parts {
        header.push((8 + 4 * parts.len() + contents.len()) as u32);
        contents.extend(words([*kind, bytes.len() as u32]).chain(bytes.iter().copied()));
    }
    words(header).chain(contents).collect()
}

fn table(records: Vec<Vec<u32>>) -> Vec<u8> {
    let header = records.first().map(|first| [records.len() as u32, 4 * first.len() as u32]);
    words(header.into_iter().flatten().chain(records.into_iter().flatten())).collect()
}

fn function_record(shader: &Shader, name: u32, resources: u32, options: &Options) -> Vec<u32> {
    let (kind, needs, features) = (shader_kind(shader.entry.stage), &shader.needs, shader.needs.features.device_bits());
    let has_payload = shader.entry.stage >= Stage::RayGeneration;
    let payload_bytes = if has_payload { needs.payload_bytes } else { 0 };
    let by_features = [
        (Features::VIEW_ID | Features::BARYCENTRICS, 1),
        (if options.native_16_bit_types { Features::LOW_PRECISION } else { Features::empty() }, 2),
        (if options.validator >= 8 { Features::SHADING_RATE } else { Features::empty() }, 4),
    ];
    let models = by_features.into_iter().filter(|&(any, _)| needs.features.intersects(any)).map(|(_, model)| model);
    let model = models.chain((has_payload && options.validator >= 8).then_some(3)).fold(needs.model, u32::max);
    let mut record = vec![name, name, resources, NOTHING, kind, payload_bytes, needs.attribute_bytes];
    record.extend([features as u32, (features >> 32) as u32, 1 << kind, version_word(kind, model)]);
    if options.validator >= 8 {
        record.extend([shader.wave_sizes().map_or(0, |[least, most]| least | most << 8), NOTHING]);
    }
    record
}
