//! Names as 32-bit numbers, so that tables of names are plain arrays.

use std::hash::BuildHasher;
use std::ops::Range;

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

/// A text of up to this many bytes is told by its key and its length alone.
const KEY_BYTES: usize = size_of::<u64>();

/// Gives each distinct text one [`Symbol`].
#[derive(Clone)]
pub struct Interner {
    text: String,
    /// Symbol `n` is `text[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
    table: HashTable<Entry>,
}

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
        self.find(key, text.as_bytes()).unwrap_or_else(|| self.insert(key, text))
    }

    /// Interns `text[range]`, which is not empty.
    #[inline(always)]
    pub(crate) fn intern_range(&mut self, text: &str, range: Range<usize>) -> Symbol {
        let key = key_of_range(text, range.clone());
        let found = self.find(key, &text.as_bytes()[range.clone()]);
        found.unwrap_or_else(|| self.insert(key, &text[range]))
    }

    /// The symbol of `text[range]`, which is not empty, if it has been interned already.
    #[inline(always)]
    pub(crate) fn get_range(&self, text: &str, range: Range<usize>) -> Option<Symbol> {
        self.find(key_of_range(text, range.clone()), &text.as_bytes()[range])
    }

    /// The symbol of a text that has been interned already.
    pub fn get(&self, text: &str) -> Option<Symbol> {
        self.find(key(text.as_bytes()), text.as_bytes())
    }

    #[inline]
    pub fn resolve(&self, symbol: Symbol) -> &str {
        &self.text[self.range(symbol)]
    }

    /// The number of symbols, [`Symbol::EMPTY`] among them.
    #[expect(clippy::len_without_is_empty, reason = "an interner is never empty")]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Makes room for about this many more symbols.
    pub(crate) fn reserve(&mut self, count: usize) {
        self.table.reserve(count, |old| spread(old.key));
    }

    /// The text of each symbol, in order.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &[u8]> {
        self.bounds.windows(2).map(|pair| &self.text.as_bytes()[pair[0] as usize..pair[1] as usize])
    }

    /// The memory that a clone takes.
    pub(crate) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&*self.bounds) + self.table.allocation_size()
    }

    #[inline]
    fn range(&self, symbol: Symbol) -> Range<usize> {
        self.bounds[symbol.0 as usize] as usize..self.bounds[symbol.0 as usize + 1] as usize
    }

    #[inline(always)]
    fn find(&self, key: u64, text: &[u8]) -> Option<Symbol> {
        let is_it = |entry: &Entry| {
            (entry.key, entry.length as usize) == (key, text.len())
                && (text.len() <= KEY_BYTES || self.is_spelt(entry.symbol, text))
        };
        self.table.find(spread(key), is_it).map(|entry| entry.symbol)
    }

    #[inline(never)]
    fn is_spelt(&self, symbol: Symbol, text: &[u8]) -> bool {
        self.text.as_bytes()[self.range(symbol)] == *text
    }

    #[inline(never)]
    fn insert(&mut self, key: u64, text: &str) -> Symbol {
        let symbol = Symbol(self.len() as u32);
        self.text.push_str(text);
        self.bounds.push(self.text.len() as u32);
        let entry = Entry { key, length: text.len() as u32, symbol };
        self.table.insert_unique(spread(key), entry, |old| spread(old.key));
        symbol
    }
}

/// The bytes of a short text as a little-endian number, or the hash of a longer one.
#[inline(always)]
fn key(bytes: &[u8]) -> u64 {
    match bytes.first_chunk().zip(bytes.last_chunk()) {
        _ if bytes.len() > KEY_BYTES => FxBuildHasher.hash_one(bytes),
        Some((&first, &last)) => {
            u64::from(u32::from_le_bytes(first))
                | u64::from(u32::from_le_bytes(last)) << (8 * (bytes.len() - size_of::<u32>()))
        }
        None => bytes.iter().rfold(0, |key, &byte| key << 8 | u64::from(byte)),
    }
}

/// The [`key`] of a text that is not empty. The bytes after a short one let its key be one load.
#[inline(always)]
fn key_of_range(text: &str, range: Range<usize>) -> u64 {
    match text.as_bytes()[range.start..].first_chunk() {
        Some(&word) if range.len() <= KEY_BYTES => {
            u64::from_le_bytes(word) & u64::MAX >> (8 * (KEY_BYTES - range.len()))
        }
        _ => key(&text.as_bytes()[range]),
    }
}

#[inline(always)]
fn spread(key: u64) -> u64 {
    // The table takes a hash's lowest and highest bits, and this makes each depend on all bytes.
    let product = u128::from(key) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}
