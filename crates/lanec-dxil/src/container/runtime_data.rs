//! The part RDAT, in which a library lists its resources and its functions for the runtime's
//! linker.

use lanec_ir::{Access, Stage};
use rustc_hash::FxHashMap;

use super::{pad, push_string, version_word, words};
use crate::features::Features;
use crate::operations::{LIBRARY_KIND, shader_kind};
use crate::select::Needs;
use crate::shader::Shader;
use crate::subobjects::{Field, Subobject};
use crate::{Options, Program, mangling};

const VERSION: u32 = 0x10;
pub(crate) const STRINGS: u32 = 1;
pub(crate) const INDEX_LISTS: u32 = 2;
const RESOURCES: u32 = 3;
pub(crate) const FUNCTIONS: u32 = 4;
const RAW_BYTES: u32 = 5;
const SUBOBJECTS: u32 = 6;
pub(crate) const NOTHING: u32 = u32::MAX;

/// The tables of strings, lists and bytes into which records point. Each keeps one copy of what is
/// added twice.
#[derive(Default)]
struct Pools<'a> {
    strings: Vec<u8>,
    lists: Vec<u32>,
    raw: Vec<u8>,
    known_strings: FxHashMap<&'a str, u32>,
    known_lists: FxHashMap<Vec<u32>, u32>,
    known_raw: FxHashMap<&'a [u8], u32>,
}

impl<'a> Pools<'a> {
    fn string(&mut self, text: &'a str) -> u32 {
        *self.known_strings.entry(text).or_insert_with(|| push_string(&mut self.strings, text))
    }

    fn list(&mut self, numbers: Vec<u32>) -> u32 {
        *self.known_lists.entry(numbers).or_insert_with_key(|numbers| {
            let start = self.lists.len() as u32;
            self.lists.extend([numbers.len() as u32].iter().chain(numbers));
            start
        })
    }

    fn bytes(&mut self, bytes: &'a [u8]) -> u32 {
        *self.known_raw.entry(bytes).or_insert_with(|| {
            self.raw.extend_from_slice(bytes);
            (self.raw.len() - bytes.len()) as u32
        })
    }

    fn subobject_record(&mut self, subobject: &'a Subobject) -> Vec<u32> {
        const WORDS: usize = 6;
        let mut record = vec![subobject.kind, self.string(subobject.name)];
        for field in &subobject.fields {
            match field {
                Field::Number(number) => record.push(*number),
                Field::Name(name) => record.push(self.string(name)),
                Field::Names(names) => {
                    let names = names.iter().map(|name| self.string(name)).collect();
                    record.push(self.list(names));
                }
                Field::Bytes(bytes) => record.extend([self.bytes(bytes), bytes.len() as u32]),
            }
        }
        record.resize(WORDS, 0);
        record
    }
}

pub(super) fn write(program: &Program) -> Vec<u8> {
    let mut pools = Pools::default();
    pools.string("");
    let resources = program.bindings.resources.iter().map(|resource| {
        let shape = resource.shape;
        // The fourth bit is for dynamic indexing, which DXC never sets.
        let traits = [
            resource.is_coherent,
            resource.has_counter,
            shape.access == Access::RasterizerOrdered,
            false,
            resource.has_64_bit_atomics,
        ];
        let flags =
            (0..).zip(traits).fold(0, |flags, (bit, holds)| flags | u32::from(holds) << bit);
        let name = pools.string(&program.ir.globals[resource.global].name);
        let first = resource.register;
        let last = resource.last_register();
        vec![
            shape.class as u32,
            shape.kind as u32,
            resource.id,
            resource.space,
            first,
            last,
            name,
            flags,
        ]
    });
    let resources = table(resources.collect());

    let mut functions = Vec::new();
    for shader in &program.shaders {
        let kinds = [shader_kind(shader.entry.stage), LIBRARY_KIND];
        for ((needs, &function), kind) in shader.all_needs().zip(&shader.functions).zip(kinds) {
            let used: Vec<u32> = needs.resources.iter().map(|&position| position as u32).collect();
            let name = program.code.function(function).name.as_str();
            let [name, plain_name] = [name, mangling::plain(name)].map(|name| pools.string(name));
            let used = if used.is_empty() { NOTHING } else { pools.list(used) };
            let start = [name, plain_name, used, NOTHING, kind];
            functions.push(
                [&start[..], &function_demands(shader, needs, kind, &program.options)].concat(),
            );
        }
    }
    let functions = table(functions);
    let subobjects = table(
        program.subobjects.iter().map(|subobject| pools.subobject_record(subobject)).collect(),
    );

    let Pools { mut strings, lists, raw, .. } = pools;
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
    let mut header = vec![VERSION, parts.len() as u32];
    let mut contents = Vec::new();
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

/// Gives the last fields of a function's record: its payload sizes, features, stages and lowest
/// Shader Model.
fn function_demands(shader: &Shader, needs: &Needs, kind: u32, options: &Options) -> Vec<u32> {
    let features = needs.features.device_bits();
    let has_payload = shader.entry.stage >= Stage::RayGeneration;
    let payload_bytes = if has_payload { needs.payload_bytes } else { 0 };
    let mut model = needs.model.max(needs.features.oldest_model(options));
    if options.validator >= 8 && kind != LIBRARY_KIND {
        model = model.max(oldest_model_of_entry(shader));
    }
    let mut record = vec![payload_bytes, needs.attribute_bytes];
    record.extend([
        features as u32,
        (features >> 32) as u32,
        1 << shader_kind(shader.entry.stage),
        version_word(kind, model),
    ]);
    if options.validator >= 8 {
        record.extend([shader.wave_sizes().map_or(0, |[least, most]| least | most << 8), NOTHING]);
    }
    record
}

/// Gives the lowest Shader Model that has the entry point's stage and attributes. Validators count
/// these from version 1.8 on.
fn oldest_model_of_entry(shader: &Shader) -> u32 {
    let stage = shader.entry.stage;
    match shader.wave_sizes() {
        Some([least, most]) if least != most => 8,
        Some(_) => 6,
        None if stage != Stage::Pixel && shader.needs.features.contains(Features::DERIVATIVES) => 6,
        None if matches!(stage, Stage::Mesh | Stage::Amplification) => 5,
        None if stage >= Stage::RayGeneration => 3,
        None => 0,
    }
}
