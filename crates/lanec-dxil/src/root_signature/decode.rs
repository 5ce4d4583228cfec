//! Reads a root signature back from the bytes of the part `RTS0`.

use lanec_ir::RegisterClass;

use super::{Contents, Parameter, Range, RootSignature};
use crate::RootSignatureVersion::{V1_0, V1_1};
use crate::container::format::word_at;

/// A root signature has 64 words, and each parameter takes at least one.
const MOST_PARAMETERS: u32 = 64;

/// Reads some words from an array of records that starts at a byte offset.
fn record<const WORDS: usize>(
    bytes: &[u8],
    start: u32,
    index: u32,
    stride: usize,
) -> Option<[u32; WORDS]> {
    let bytes = bytes.get(start as usize..)?.get((index as usize).checked_mul(4 * stride)?..)?;
    let words: Option<Vec<u32>> = (0..WORDS).map(|word| word_at(bytes, 4 * word)).collect();
    words?.try_into().ok()
}

/// No check looks at a range's flags or at its offset, so those are not read.
fn range(class: RegisterClass, register: u32, space: u32, count: u32) -> Range {
    Range { class, register, space, count, flags: 0, offset: 0 }
}

impl RootSignature {
    /// Gives `None` if the bytes are not a root signature.
    pub(super) fn decode(bytes: &[u8]) -> Option<RootSignature> {
        use RegisterClass::{ConstantBuffer, Sampler, ShaderResource, UnorderedAccess};
        let [version, count, start, sampler_count, samplers_start, flags] = record(bytes, 0, 0, 0)?;
        // Version 1.2 adds a word of flags to each static sampler, and 1.1 one to each range.
        let (version, range_words, sampler_words) = match version {
            1 => (V1_0, 5, 13),
            2 => (V1_1, 6, 13),
            3 => (V1_1, 6, 14),
            _ => return None,
        };
        let parameter = |index| {
            let [kind, visibility, payload] = record(bytes, start, index, 3)?;
            let [first, second] = record(bytes, payload, 0, 0)?;
            let contents = match kind {
                0 => {
                    let ranges = (0..first).map(|index| {
                        let [class, count, register, space] =
                            record(bytes, second, index, range_words)?;
                        let classes = [ShaderResource, UnorderedAccess, ConstantBuffer, Sampler];
                        Some(range(*classes.get(class as usize)?, register, space, count))
                    });
                    Contents::Table(ranges.collect::<Option<_>>()?)
                }
                1 => {
                    let [_, _, words] = record(bytes, payload, 0, 0)?;
                    Contents::Constants(range(ConstantBuffer, first, second, 1), words)
                }
                _ => {
                    let class = *[ConstantBuffer, ShaderResource, UnorderedAccess]
                        .get(kind as usize - 2)?;
                    Contents::Descriptor(range(class, first, second, 1))
                }
            };
            Some(Parameter { contents, visibility })
        };
        let sampler = |index| {
            let [state @ .., register, space, visibility] =
                record::<13>(bytes, samplers_start, index, sampler_words)?;
            let contents = Contents::StaticSampler(range(Sampler, register, space, 1), state);
            Some(Parameter { contents, visibility })
        };
        let count = (count <= MOST_PARAMETERS).then_some(count)?;
        let parameters = (0..count).map(parameter).chain((0..sampler_count).map(sampler));
        Some(RootSignature { version, flags, parameters: parameters.collect::<Option<_>>()? })
    }
}
