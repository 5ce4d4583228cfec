//! The tables of `RDAT`, and the pools that their records point into.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::container::{pad, push_string, words};

const VERSION: u32 = 0x10;
/// Stands in a record for a reference to nothing.
pub(crate) const NOTHING: u32 = u32::MAX;

/// The parts of `RDAT`, in the order in which they are written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    Strings,
    Resources,
    Functions,
    IndexLists,
    RawBytes,
    Subobjects,
    NodeIds,
    NodeAttributes,
    PortAttributes,
    Ports,
    Nodes,
    SignatureElements,
    Vertex,
    Pixel,
    Hull,
    Domain,
    Geometry,
    Compute,
    Mesh,
    Amplification,
}

impl Part {
    pub(crate) fn number(self) -> u32 {
        match self {
            Part::Strings => 1,
            Part::IndexLists => 2,
            Part::Resources => 3,
            Part::Functions => 4,
            Part::NodeAttributes => 9,
            Part::PortAttributes => 8,
            Part::RawBytes | Part::Subobjects | Part::NodeIds | Part::Ports | Part::Nodes => {
                self as u32 + 1
            }
            // The number 12 is reserved.
            _ => self as u32 + 2,
        }
    }
}

/// Each table and pool keeps one copy of what is added twice.
#[derive(Default)]
pub(super) struct Tables<'a> {
    strings: Vec<u8>,
    lists: Vec<u32>,
    raw: Vec<u8>,
    records: BTreeMap<Part, IndexSet<Vec<u32>, FxBuildHasher>>,
    known_strings: FxHashMap<&'a str, u32>,
    known_lists: FxHashMap<Vec<u32>, u32>,
    known_raw: FxHashMap<&'a [u8], u32>,
}

impl<'a> Tables<'a> {
    pub(super) fn string(&mut self, text: &'a str) -> u32 {
        *self.known_strings.entry(text).or_insert_with(|| push_string(&mut self.strings, text))
    }

    pub(super) fn list(&mut self, numbers: impl Into<Vec<u32>>) -> u32 {
        *self.known_lists.entry(numbers.into()).or_insert_with_key(|numbers| {
            let start = self.lists.len() as u32;
            self.lists.extend([numbers.len() as u32].iter().chain(numbers));
            start
        })
    }

    pub(super) fn bytes(&mut self, bytes: &'a [u8]) -> u32 {
        *self.known_raw.entry(bytes).or_insert_with(|| {
            self.raw.extend_from_slice(bytes);
            (self.raw.len() - bytes.len()) as u32
        })
    }

    /// Gives the record's position in its table.
    pub(super) fn record(&mut self, table: Part, record: impl Into<Vec<u32>>) -> u32 {
        self.records.entry(table).or_default().insert_full(record.into()).0 as u32
    }

    pub(super) fn finish(self) -> Vec<u8> {
        let Tables { mut strings, lists, raw, records, .. } = self;
        pad(&mut strings);
        let pools = [
            (Part::Strings, strings),
            (Part::IndexLists, words(lists).collect()),
            (Part::RawBytes, raw),
        ];
        let tables = records.into_iter().map(|(table, records)| {
            let header = [records.len() as u32, 4 * records[0].len() as u32];
            (table, words(header.into_iter().chain(records.into_iter().flatten())).collect())
        });
        let parts: BTreeMap<Part, Vec<u8>> =
            pools.into_iter().chain(tables).filter(|part| !part.1.is_empty()).collect();
        let (mut header, mut contents) = (vec![VERSION, parts.len() as u32], Vec::new());
        for (part, bytes) in &parts {
            header.push((8 + 4 * parts.len() + contents.len()) as u32);
            contents
                .extend(words([part.number(), bytes.len() as u32]).chain(bytes.iter().copied()));
        }
        words(header).chain(contents).collect()
    }
}
