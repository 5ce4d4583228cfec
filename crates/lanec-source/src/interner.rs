//! Names as 32-bit numbers, so that tables of names are plain arrays.

use std::hash::BuildHasher;

use cranelift_entity::entity_impl;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// An interned text. Symbols are numbered densely from zero.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);
entity_impl!(Symbol, "symbol");

impl Symbol {
    /// The empty text, in every interner.
    pub const EMPTY: Symbol = Symbol(0);
}

/// Gives each distinct text one [`Symbol`].
#[derive(Clone)]
pub struct Interner {
    text: String,
    /// Symbol `n` is `text[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
    table: HashTable<Entry>,
}

/// Most names are short, and are then compared by their key alone.
#[derive(Clone, Copy)]
struct Entry {
    key: u64,
    length: u32,
    symbol: Symbol,
}

impl Default for Interner {
    fn default() -> Self {
        let mut interner = Interner {
            text: String::with_capacity(4096),
            bounds: vec![0],
            table: HashTable::with_capacity(448),
        };
        interner.intern("");
        interner
    }
}

impl Interner {
    #[inline]
    pub fn intern(&mut self, text: &str) -> Symbol {
        let key = key(text.as_bytes());
        self.find(key, text).unwrap_or_else(|| self.insert(key, text))
    }

    /// The symbol of a text that has been interned already.
    pub fn get(&self, text: &str) -> Option<Symbol> {
        self.find(key(text.as_bytes()), text)
    }

    #[inline]
    pub fn resolve(&self, symbol: Symbol) -> &str {
        &self.text[range(&self.bounds, symbol)]
    }

    /// The number of symbols, [`Symbol::EMPTY`] among them.
    #[expect(clippy::len_without_is_empty, reason = "an interner is never empty")]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The text of each symbol, in order.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.bounds.windows(2).map(|pair| &self.text[pair[0] as usize..pair[1] as usize])
    }

    /// The memory that a clone takes.
    pub(crate) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&*self.bounds) + self.table.allocation_size()
    }

    #[inline(always)]
    fn find(&self, key: u64, text: &str) -> Option<Symbol> {
        let is_it = |entry: &Entry| {
            (entry.key, entry.length as usize) == (key, text.len())
                && (text.len() <= size_of::<u64>() || self.resolve(entry.symbol) == text)
        };
        self.table.find(spread(key), is_it).map(|entry| entry.symbol)
    }

    #[inline(never)]
    fn insert(&mut self, key: u64, text: &str) -> Symbol {
        let symbol = Symbol(self.len() as u32);
        self.text.push_str(text);
        self.bounds.push(self.text.len() as u32);
        self.table.insert_unique(
            spread(key),
            Entry { key, length: text.len() as u32, symbol },
            |old| spread(old.key),
        );
        symbol
    }
}

#[inline]
fn range(bounds: &[u32], symbol: Symbol) -> std::ops::Range<usize> {
    bounds[symbol.0 as usize] as usize..bounds[symbol.0 as usize + 1] as usize
}

/// With its length, this tells a text of up to eight bytes. For a longer one it is a hash.
#[inline(always)]
fn key(bytes: &[u8]) -> u64 {
    match (bytes.first_chunk().zip(bytes.last_chunk()), bytes) {
        _ if bytes.len() > size_of::<u64>() => FxBuildHasher.hash_one(bytes),
        (Some((&first, &last)), _) => {
            u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last))
        }
        (None, []) => 0,
        (None, _) => {
            u32::from_le_bytes([bytes[0], bytes[bytes.len() / 2], bytes[bytes.len() - 1], 0]).into()
        }
    }
}

#[inline(always)]
fn spread(key: u64) -> u64 {
    FxBuildHasher.hash_one(key)
}
