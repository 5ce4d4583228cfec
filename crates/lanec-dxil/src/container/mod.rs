//! The parts that the runtime reads, and the container that holds them.

pub(crate) mod format;
mod pipeline_state;
pub(crate) mod runtime_data;
mod signatures;

use self::format::{Container, PartName};
use crate::operations::{LIBRARY_KIND, shader_kind};
use crate::signature::{INPUTS, OUTPUTS, PATCH_OR_PRIMITIVE};
use crate::{Program, llvm, metadata};

/// Gives the bytes of numbers in little-endian order.
pub(crate) fn words(numbers: impl IntoIterator<Item = u32>) -> impl Iterator<Item = u8> {
    numbers.into_iter().flat_map(u32::to_le_bytes)
}

pub(crate) fn pad(bytes: &mut Vec<u8>) {
    bytes.resize(bytes.len().next_multiple_of(4), 0);
}

/// Adds a string and its terminator, and gives where it starts.
fn push_string(table: &mut Vec<u8>, text: &str) -> u32 {
    let start = table.len() as u32;
    table.extend(text.bytes().chain([0]));
    start
}

fn version_word(kind: u32, model: u32) -> u32 {
    kind << 16 | 6 << 4 | model
}

pub(crate) fn write(program: &Program) -> Container<'static> {
    let features = program.features.device_bits().to_le_bytes();
    let mut parts: Vec<(PartName, Vec<u8>)> = vec![(Container::FEATURES, features.into())];
    let shader = program.shaders.first().filter(|_| !program.options.is_library);
    if let Some(shader) = shader {
        for (name, list) in [(b"ISG1", INPUTS), (b"OSG1", OUTPUTS), (b"PSG1", PATCH_OR_PRIMITIVE)] {
            if list != PATCH_OR_PRIMITIVE || !shader.signatures.0[list].is_empty() {
                parts.push((*name, signatures::write(shader, list, &program.options)));
            }
        }
        parts.push((*b"PSV0", pipeline_state::write(program, shader)));
        parts.extend(shader.root_signature.clone().map(|bytes| (Container::ROOT_SIGNATURE, bytes)));
    } else {
        parts.push((Container::RUNTIME_DATA, runtime_data::write(program)));
    }
    if !program.options.strip_reflection {
        let bitcode = llvm::bitcode::write(&metadata::reflection_module(program));
        parts.push((Container::REFLECTION, module_part(program, &bitcode)));
    }
    let bitcode = llvm::bitcode::write(&program.code);
    if program.options.validator >= 5 {
        parts.push((Container::HASH, format::shader_hash(&bitcode)));
    }
    parts.push((Container::CODE, module_part(program, &bitcode)));
    Container { parts: parts.into_iter().map(|(name, bytes)| (name, bytes.into())).collect() }
}

/// Puts bitcode under the header that gives its stage, its Shader Model and its size.
pub(crate) fn module_part(program: &Program, bitcode: &[u8]) -> Vec<u8> {
    let shader = program.shaders.first().filter(|_| !program.options.is_library);
    let kind = shader.map_or(LIBRARY_KIND, |shader| shader_kind(shader.entry.stage));
    let model = program.options.model;
    let magic = u32::from_le_bytes(Container::CODE);
    let size = bitcode.len() as u32;
    let header = [version_word(kind, model), 6 + size / 4, magic, 1 << 8 | model, 16, size];
    let mut part: Vec<u8> = words(header).collect();
    part.extend_from_slice(bitcode);
    part
}
