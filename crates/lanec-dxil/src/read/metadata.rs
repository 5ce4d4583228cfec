//! A module's metadata, and a cursor that walks it.

use std::ffi::{CStr, CString};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bitstream::Block;
use super::module::{Module, TypeId, bytes};
use super::{Malformed, Result, item};
use crate::llvm::codes::{block, metadata};

pub(super) enum Metadata<'a> {
    String(Vec<u8>),
    Value {
        ty: TypeId,
        value: u64,
    },
    /// Each operand is an index plus 1, or 0 for `null`.
    Node {
        operands: &'a [u64],
        is_distinct: bool,
    },
    /// A node of debug information, whose fields are not read.
    Debug,
}

#[derive(Default)]
pub(super) struct MetadataTable<'a> {
    pub(super) all: Vec<Metadata<'a>>,
    /// Each name with the indices of its nodes.
    pub(super) named: Vec<(Vec<u8>, &'a [u64])>,
    /// The name of each kind of attachment, by its number.
    pub(super) kinds: FxHashMap<u64, Vec<u8>>,
}

impl<'a> MetadataTable<'a> {
    pub(super) fn read(module: &'a Block) -> Result<Self> {
        let mut table = MetadataTable::default();
        let mut name = Vec::new();
        for record in module.records_in(block::METADATA) {
            let operands = record.values.as_slice();
            match record.code {
                metadata::NAME => name = bytes(operands),
                metadata::NAMED => table.named.push((std::mem::take(&mut name), operands)),
                metadata::KIND => _ = table.kinds.insert(record.get(0)?, bytes(record.from(1))),
                metadata::STRING => table.all.push(Metadata::String(bytes(operands))),
                metadata::VALUE => {
                    table.all.push(Metadata::Value { ty: record.get(0)?, value: record.get(1)? });
                }
                metadata::NODE | metadata::DISTINCT => {
                    let is_distinct = record.code == metadata::DISTINCT;
                    table.all.push(Metadata::Node { operands, is_distinct });
                }
                _ => table.all.push(Metadata::Debug),
            }
        }
        Ok(table)
    }
}

/// A name as C wants it, which many descriptions may share.
pub type Name = Arc<CStr>;

/// Makes a name of the bytes before the first zero.
pub(super) fn name(bytes: &[u8]) -> Name {
    let before_zero = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    CString::new(before_zero).unwrap_or_default().into()
}

pub(super) const WRONG_METADATA: Malformed = Malformed("its metadata is not as DXIL lays it out");

/// A piece of metadata, or `null`. DXIL writes an empty list as `null`, so that has no operands.
#[derive(Clone, Copy)]
pub(super) struct Node<'m> {
    module: &'m Module<'m>,
    metadata: Option<&'m Metadata<'m>>,
}

impl<'m> Module<'m> {
    /// The nodes under a name such as `dx.resources`.
    pub(super) fn named(&'m self, name: &str) -> impl Iterator<Item = Node<'m>> + use<'m> {
        let found = self.metadata.named.iter().find(|named| named.0 == name.as_bytes());
        found.into_iter().flat_map(|named| named.1).map(|&index| self.node(index))
    }

    /// The first of the nodes under a name, or `null`.
    pub(super) fn first_named(&'m self, name: &str) -> Node<'m> {
        self.named(name).next().unwrap_or(Node { module: self, metadata: None })
    }

    fn node(&'m self, index: u64) -> Node<'m> {
        Node { module: self, metadata: item(&self.metadata.all, index).ok() }
    }
}

impl<'m> Node<'m> {
    pub(super) fn is_null(self) -> bool {
        self.metadata.is_none()
    }

    pub(super) fn operands(self) -> impl ExactSizeIterator<Item = Node<'m>> + Clone {
        let operands = match self.metadata {
            Some(Metadata::Node { operands, .. }) => *operands,
            _ => &[],
        };
        operands.iter().map(|operand| self.module.node(operand.wrapping_sub(1)))
    }

    /// An operand, or `null` if there are not that many.
    pub(super) fn at(self, index: usize) -> Node<'m> {
        self.operands().nth(index).unwrap_or(Node { metadata: None, ..self })
    }

    /// The operands from an index on, two at a time.
    pub(super) fn pairs_from(self, index: usize) -> impl Iterator<Item = (Node<'m>, Node<'m>)> {
        self.operands().skip(index).step_by(2).zip(self.operands().skip(index + 1).step_by(2))
    }

    /// In a list of tags that are each followed by a value, the value of this tag, or `null`.
    pub(super) fn tagged(self, tag: u32) -> Node<'m> {
        let found = self.pairs_from(0).find(|(key, _)| key.number() == Ok(tag));
        found.map_or(Node { metadata: None, ..self }, |(_, value)| value)
    }

    /// The type and the number of a constant or a global.
    pub(super) fn value(self) -> Result<(TypeId, u64)> {
        match self.metadata {
            Some(&Metadata::Value { ty, value }) => Ok((ty, value)),
            _ => Err(WRONG_METADATA),
        }
    }

    pub(super) fn wide_number(self) -> Result<u64> {
        self.module.constant(self.value()?.1).and_then(|it| it.integer()).ok_or(WRONG_METADATA)
    }

    pub(super) fn number(self) -> Result<u32> {
        self.wide_number().map(|number| number as u32)
    }

    /// Reads an optional number, whose absence means zero.
    pub(super) fn number_or_zero(self) -> u32 {
        self.number().unwrap_or(0)
    }

    /// The bytes of a string, of which anything else has none.
    pub(super) fn text(self) -> &'m [u8] {
        match self.metadata {
            Some(Metadata::String(text)) => text,
            _ => &[],
        }
    }
}
