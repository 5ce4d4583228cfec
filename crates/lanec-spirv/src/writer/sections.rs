//! Buffers of words, one for each part of a module's fixed order.

use spirv::Op;

use super::{Id, Version};

#[derive(Default)]
pub(crate) struct Section {
    words: Vec<u32>,
    /// An instruction's length did not fit its sixteen bits.
    has_overflowed: bool,
}

impl Section {
    pub(crate) fn push(&mut self, op: Op, operands: &[u32]) {
        self.push_parts(op, operands, &[]);
    }

    pub(crate) fn push_parts(&mut self, op: Op, first: &[u32], rest: &[u32]) {
        self.open(op, first.len() + rest.len());
        self.words.extend_from_slice(first);
        self.words.extend_from_slice(rest);
    }

    /// The text ends at its first zero, as it will for whoever reads it.
    pub(crate) fn push_text(&mut self, op: Op, before: &[u32], text: &str, after: &[u32]) {
        let text = text.split('\0').next().unwrap_or_default();
        let (whole, rest) = text.as_bytes().as_chunks::<4>();
        self.open(op, before.len() + whole.len() + 1 + after.len());
        self.words.extend_from_slice(before);
        self.words.extend(whole.iter().map(|&bytes| u32::from_le_bytes(bytes)));
        self.words.push(rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
        self.words.extend_from_slice(after);
    }

    fn open(&mut self, op: Op, operand_words: usize) {
        self.has_overflowed |= operand_words >= 0xffff;
        self.words.reserve(operand_words + 1);
        self.words.push((operand_words as u32 + 1) << 16 | op as u32);
    }

    pub(crate) fn len(&self) -> usize {
        self.words.len()
    }

    pub(super) fn reserve(&mut self, words: usize) {
        self.words.reserve(words);
    }

    pub(crate) fn patch(&mut self, position: usize, words: &[u32]) {
        self.words[position..][..words.len()].copy_from_slice(words);
    }

    pub(crate) fn copy(&mut self, other: &Section, words: std::ops::Range<usize>) {
        self.has_overflowed |= other.has_overflowed;
        self.words.extend_from_slice(&other.words[words]);
    }

    pub(crate) fn take_from(&mut self, other: &mut Section) {
        self.has_overflowed |= other.has_overflowed;
        self.words.append(&mut other.words);
    }
}

macro_rules! sections {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {
        #[derive(Default)]
        pub(crate) struct Sections { $($(#[$doc])* pub(crate) $name: Section),* }

        impl Sections {
            /// The whole module, unless one of its instructions is too long.
            pub(super) fn join(&self, version: Version, id_bound: Id) -> Option<Vec<u32>> {
                let header = [spirv::MAGIC_NUMBER, version.word(), 0, id_bound, 0];
                let has_overflowed = [$(self.$name.has_overflowed),*].contains(&true);
                (!has_overflowed).then(|| [&header[..], $(&self.$name.words),*].concat())
            }
        }
    };
}

sections! {
    capabilities,
    extensions,
    imports,
    memory_model,
    entry_points,
    execution_modes,
    sources,
    names,
    decorations,
    /// Types, constants and global variables.
    declarations,
    functions,
}
