//! Names as 32-bit numbers, so that tables of names are plain arrays.

use std::hash::Hasher;

use cranelift_entity::entity_impl;
use hashbrown::HashTable;
use rustc_hash::FxHasher;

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
    table: HashTable<Symbol>,
}

impl Default for Interner {
    fn default() -> Self {
        let mut interner =
            Interner { text: String::with_capacity(4096), bounds: vec![0], table: HashTable::with_capacity(448) };
        interner.intern("");
        interner
    }
}

impl Interner {
    #[inline]
    pub fn intern(&mut self, text: &str) -> Symbol {
        let hash = hash(text.as_bytes());
        self.find(hash, text).unwrap_or_else(|| self.insert(hash, text))
    }

    /// The symbol of a text that has been interned already.
    pub fn get(&self, text: &str) -> Option<Symbol> {
        self.find(hash(text.as_bytes()), text)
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

    #[inline]
    fn find(&self, hash: u64, text: &str) -> Option<Symbol> {
        let all = self.text.as_bytes();
        self.table.find(hash, |&symbol| &all[range(&self.bounds, symbol)] == text.as_bytes()).copied()
    }

    fn insert(&mut self, text_hash: u64, text: &str) -> Symbol {
        let symbol = Symbol(self.len() as u32);
        self.text.push_str(text);
        self.bounds.push(self.text.len() as u32);
        self.table.insert_unique(text_hash, symbol, |&old| hash(&self.text.as_bytes()[range(&self.bounds, old)]));
        symbol
    }
}

#[inline]
fn range(bounds: &[u32], symbol: Symbol) -> std::ops::Range<usize> {
    bounds[symbol.0 as usize] as usize..bounds[symbol.0 as usize + 1] as usize
}

#[inline]
fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(bytes);
    hasher.finish()
}
