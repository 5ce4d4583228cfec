//! The container: parts under four-letter names, and the digest without which Direct3D refuses it.

mod pipeline_state;
mod runtime_data;
mod signatures;

use md5::{Digest, Md5};

use crate::operations::{LIBRARY_KIND, shader_kind};
use crate::signature::{INPUTS, OUTPUTS, PATCH_OR_PRIMITIVE};
use crate::{Program, llvm};

pub(crate) type Part = (&'static [u8; 4], Vec<u8>);

const DIGEST: std::ops::Range<usize> = 4..20;

/// Little-endian numbers.
pub(crate) fn words(numbers: impl IntoIterator<Item = u32>) -> impl Iterator<Item = u8> {
    numbers.into_iter().flat_map(u32::to_le_bytes)
}

fn pad(bytes: &mut Vec<u8>) {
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

pub(crate) fn write(program: &Program) -> Vec<u8> {
    let mut parts: Vec<Part> = vec![(b"SFI0", program.features.device_bits().to_le_bytes().into())];
    let shader = program.shaders.first().filter(|_| !program.options.is_library);
    if let Some(shader) = shader {
        for (name, list) in [(b"ISG1", INPUTS), (b"OSG1", OUTPUTS), (b"PSG1", PATCH_OR_PRIMITIVE)] {
            if list != PATCH_OR_PRIMITIVE || !shader.signatures.0[list].is_empty() {
                parts.push((name, signatures::write(shader, list, &program.options)));
            }
        }
        parts.push((b"PSV0", pipeline_state::write(program, shader)));
        parts.extend(shader.root_signature.clone().map(|bytes| (b"RTS0", bytes)));
    } else {
        parts.push((b"RDAT", runtime_data::write(program)));
    }
    let bitcode = llvm::bitcode::write(&program.code);
    if program.options.validator >= 5 {
        parts.push((b"HASH", words([0]).chain(Md5::digest(&bitcode)).collect()));
    }
    let (model, size) = (program.options.model, bitcode.len() as u32);
    let kind = shader.map_or(LIBRARY_KIND, |shader| shader_kind(shader.entry.stage));
    let header = [
        version_word(kind, model),
        6 + size / 4,
        u32::from_le_bytes(*b"DXIL"),
        1 << 8 | model,
        16,
        size,
    ];
    parts.push((b"DXIL", words(header).chain(bitcode).collect()));
    assemble(&parts)
}

pub(crate) fn assemble(parts: &[Part]) -> Vec<u8> {
    let mut end = 32 + 4 * parts.len() as u32;
    let offsets = parts.iter().map(|(_, bytes)| {
        let next = end + 8 + bytes.len() as u32;
        std::mem::replace(&mut end, next)
    });
    let offsets: Vec<u32> = offsets.collect();
    let mut container = Vec::with_capacity(end as usize);
    container.extend(b"DXBC");
    container.extend(words([0, 0, 0, 0, 1, end, parts.len() as u32].into_iter().chain(offsets)));
    for (name, bytes) in parts {
        container.extend(name.iter().copied().chain(words([bytes.len() as u32])));
        container.extend_from_slice(bytes);
    }
    let digest = digest(&container[DIGEST.end..]);
    container.splice(DIGEST, words(digest));
    container
}

/// MD5 with another last block, which has the length in bits first and `2 * length + 1` last.
fn digest(bytes: &[u8]) -> [u32; 4] {
    let (blocks, rest) = bytes.as_chunks::<64>();
    let (length, mut tail) = (bytes.len() as u32, [rest, &[0x80]].concat());
    let last_block = if tail.len() > 56 { 64 } else { 0 };
    tail.resize(tail.len().max(last_block), 0);
    tail.splice(last_block..last_block, words([length.wrapping_mul(8)]));
    tail.resize(last_block + 60, 0);
    tail.extend(words([length.wrapping_mul(2) | 1]));
    let mut state = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];
    md5::block_api::compress(&mut state, blocks);
    md5::block_api::compress(&mut state, tail.as_chunks().0);
    state
}
