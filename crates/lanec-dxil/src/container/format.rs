//! The container's own format: a list of parts under four-letter names, and a digest of them all.

use std::borrow::Cow;
use std::ops::Range;

use md5::{Digest, Md5};

use super::words;
use crate::Malformed;

/// The four letters that say what a part holds.
pub type PartName = [u8; 4];

const MAGIC: &[u8; 4] = b"DXBC";
const DIGEST: Range<usize> = 4..20;
const SIZE_OFFSET: usize = 24;
const COUNT_OFFSET: usize = 28;
const HEADER_BYTES: usize = 32;
const PART_HEADER_BYTES: usize = 8;
/// Where the header of the bitcode starts within a part that holds a module.
const BITCODE_HEADER_OFFSET: usize = 8;

/// The parts of a container, from any compiler.
#[derive(Clone, Debug, Default)]
pub struct Container<'a> {
    /// Each name with its contents, in the order of the file.
    pub parts: Vec<(PartName, Cow<'a, [u8]>)>,
}

/// Reads the little-endian number at a byte offset.
pub(crate) fn word_at(bytes: &[u8], offset: usize) -> Option<u32> {
    bytes.get(offset..)?.first_chunk().copied().map(u32::from_le_bytes)
}

/// Reads the name and the contents of the part with which `bytes` start.
fn part_at(bytes: &[u8]) -> Option<(PartName, Cow<'_, [u8]>)> {
    let contents = bytes.get(PART_HEADER_BYTES..)?.get(..word_at(bytes, 4)? as usize)?;
    Some((*bytes.first_chunk()?, contents.into()))
}

fn push_part(bytes: &mut Vec<u8>, name: PartName, contents: &[u8]) {
    bytes.extend(name.into_iter().chain(words([contents.len() as u32])));
    bytes.extend_from_slice(contents);
}

/// Finds the bitcode in a part that holds a module, such as `DXIL` or `STAT`.
pub(crate) fn bitcode_of(part: &[u8]) -> Option<&[u8]> {
    let header = part.get(BITCODE_HEADER_OFFSET..).filter(|it| it.starts_with(&Container::CODE))?;
    header.get(word_at(header, 8)? as usize..)?.get(..word_at(header, 12)? as usize)
}

/// Cuts off whatever follows the size that the header gives.
fn without_trailer(bytes: &[u8]) -> Result<&[u8], Malformed> {
    if !bytes.starts_with(MAGIC) {
        return Err(Malformed("it does not start with `DXBC`"));
    }
    let size = word_at(bytes, SIZE_OFFSET).map(|size| size as usize);
    size.and_then(|size| bytes.get(..size.max(HEADER_BYTES))).ok_or(Malformed("it is cut short"))
}

impl<'a> Container<'a> {
    /// The module that a driver compiles.
    pub const CODE: PartName = *b"DXIL";
    /// In a PDB, the version of the compiler.
    pub const COMPILER_VERSION: PartName = *b"VERS";
    /// The same module with debug information.
    pub const DEBUG_CODE: PartName = *b"ILDB";
    /// The name of the PDB file.
    pub const DEBUG_NAME: PartName = *b"ILDN";
    /// The device features that the shader needs.
    pub const FEATURES: PartName = *b"SFI0";
    /// The hash of the code.
    pub const HASH: PartName = *b"HASH";
    /// Whatever an application has added.
    pub const PRIVATE: PartName = *b"PRIV";
    /// A module without code, whose metadata has the names and types that reflection gives.
    pub const REFLECTION: PartName = *b"STAT";
    /// The serialised root signature.
    pub const ROOT_SIGNATURE: PartName = *b"RTS0";
    /// A library's tables of resources and functions.
    pub const RUNTIME_DATA: PartName = *b"RDAT";
    /// In a PDB, the sources and the flags.
    pub const SOURCES: PartName = *b"SRCI";

    /// Finds the parts of a container. Their contents are borrowed from `bytes`.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let bytes = without_trailer(bytes)?;
        let part =
            |index| part_at(bytes.get(word_at(bytes, HEADER_BYTES + 4 * index)? as usize..)?);
        let parts = word_at(bytes, COUNT_OFFSET)
            .and_then(|count| (0..count as usize).map(part).collect::<Option<Vec<_>>>())
            .ok_or(Malformed("a part lies past its end"))?;
        let total: usize = parts.iter().map(|part| PART_HEADER_BYTES + part.1.len()).sum();
        if total > bytes.len() {
            return Err(Malformed("its parts overlap"));
        }
        Ok(Container { parts })
    }

    /// Reads any of the forms in which reflection is kept: a container, what
    /// [`reflection`](Self::reflection) gives, or the contents of one part that holds a module.
    pub fn parse_reflection(bytes: &'a [u8]) -> Result<Self, Malformed> {
        if bitcode_of(bytes).is_some() {
            return Ok(Container { parts: vec![(Container::REFLECTION, bytes.into())] });
        }
        match part_at(bytes) {
            Some(first) if first.0 == Container::REFLECTION => {
                let second = part_at(&bytes[PART_HEADER_BYTES + first.1.len()..]);
                Ok(Container { parts: [first].into_iter().chain(second).collect() })
            }
            _ => Container::parse(bytes),
        }
    }

    /// Whether `bytes` are a container whose digest matches its contents, as Direct3D demands.
    pub fn is_signed(bytes: &[u8]) -> bool {
        without_trailer(bytes).is_ok_and(|bytes| {
            words(digest(&bytes[DIGEST.end..])).eq(bytes[DIGEST].iter().copied())
        })
    }

    /// The contents of the first part of this name.
    pub fn part(&self, name: PartName) -> Option<&[u8]> {
        self.parts.iter().find(|part| part.0 == name).map(|part| &*part.1)
    }

    /// Adds a part. Private data stays last, since it may have a size that would misalign the rest.
    pub fn insert(&mut self, name: PartName, contents: Vec<u8>) {
        let private = self.parts.iter().position(|part| part.0 == Container::PRIVATE);
        self.parts.insert(private.unwrap_or(self.parts.len()), (name, contents.into()));
    }

    /// Adds a part where DXC has those of debug information.
    pub(crate) fn insert_before_code(&mut self, name: PartName, contents: Vec<u8>) {
        let is_last = |part: &(PartName, _)| [Container::HASH, Container::CODE].contains(&part.0);
        let position = self.parts.iter().position(is_last).unwrap_or(self.parts.len());
        self.parts.insert(position, (name, contents.into()));
    }

    pub fn remove(&mut self, name: PartName) {
        self.parts.retain(|part| part.0 != name);
    }

    /// The same parts, with no borrow of the bytes that they were read from.
    pub fn into_owned(self) -> Container<'static> {
        let parts = self.parts.into_iter().map(|(name, bytes)| (name, bytes.into_owned().into()));
        Container { parts: parts.collect() }
    }

    /// Writes the container with a digest of zero, which Direct3D refuses.
    pub fn to_unsigned_bytes(&self) -> Vec<u8> {
        let mut end = HEADER_BYTES + 4 * self.parts.len();
        let offsets = self.parts.iter().map(|(_, contents)| {
            let next = end + PART_HEADER_BYTES + contents.len();
            std::mem::replace(&mut end, next) as u32
        });
        let offsets: Vec<u32> = offsets.collect();
        let mut bytes = Vec::with_capacity(end);
        bytes.extend(MAGIC);
        bytes.extend(words([0, 0, 0, 0, 1, end as u32, offsets.len() as u32]));
        bytes.extend(words(offsets));
        self.parts.iter().for_each(|(name, contents)| push_part(&mut bytes, *name, contents));
        bytes
    }

    /// Writes the container with its digest.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = self.to_unsigned_bytes();
        let digest = digest(&bytes[DIGEST.end..]);
        bytes.splice(DIGEST, words(digest));
        bytes
    }

    /// A word of flags and the MD5 of the code. Containers for old validators do not store it.
    pub fn shader_hash(&self) -> Option<Vec<u8>> {
        match self.part(Container::HASH) {
            Some(stored) => Some(stored.to_vec()),
            None => Some(shader_hash(bitcode_of(self.part(Container::CODE)?)?)),
        }
    }

    /// The parts that reflection needs, each under its header, without a container around them.
    pub fn reflection(&self) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        push_part(&mut bytes, Container::REFLECTION, self.part(Container::REFLECTION)?);
        if let Some(tables) = self.part(Container::RUNTIME_DATA) {
            push_part(&mut bytes, Container::RUNTIME_DATA, tables);
        }
        Some(bytes)
    }

    /// The root signature in a container of its own, as `CreateRootSignature` takes it.
    pub fn root_signature(&self) -> Option<Vec<u8>> {
        let part = (Container::ROOT_SIGNATURE, self.part(Container::ROOT_SIGNATURE)?.into());
        Some(Container { parts: vec![part] }.to_bytes())
    }
}

pub(super) fn shader_hash(bitcode: &[u8]) -> Vec<u8> {
    words([0]).chain(Md5::digest(bitcode)).collect()
}

/// The digest is MD5 with another last block, which has the length in bits first and
/// `2 * length + 1` last.
fn digest(bytes: &[u8]) -> [u32; 4] {
    let (blocks, rest) = bytes.as_chunks::<64>();
    let length = bytes.len() as u32;
    let mut tail = [rest, &[0x80]].concat();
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
