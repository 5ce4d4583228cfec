//! Tells keywords from other identifiers by one array lookup.

use cranelift_entity::SecondaryMap;
use lanec_source::{Interner, Symbol};

/// The meanings of those words of a list that the source uses.
pub struct WordTable<T: Copy>(SecondaryMap<Symbol, Option<T>>);

impl<T: Copy> WordTable<T> {
    /// Call this after preprocessing, when `names` has every identifier.
    pub fn new<'a>(names: &Interner, words: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        WordTable(words.into_iter().fold(
            SecondaryMap::with_capacity(names.len()),
            |mut table, (word, meaning)| {
                if let Some(symbol) = names.get(word) {
                    table[symbol] = Some(meaning);
                }
                table
            },
        ))
    }

    #[inline]
    pub fn get(&self, symbol: Symbol) -> Option<T> {
        self.0[symbol]
    }
}

/// A keyword of the shared grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Break,
    Case,
    Continue,
    Default,
    Do,
    Else,
    For,
    Goto,
    If,
    Return,
    SizeOf,
    Switch,
    While,
}

pub(crate) const KEYWORDS: [(&str, Keyword); 13] = [
    ("break", Keyword::Break),
    ("case", Keyword::Case),
    ("continue", Keyword::Continue),
    ("default", Keyword::Default),
    ("do", Keyword::Do),
    ("else", Keyword::Else),
    ("for", Keyword::For),
    ("goto", Keyword::Goto),
    ("if", Keyword::If),
    ("return", Keyword::Return),
    ("sizeof", Keyword::SizeOf),
    ("switch", Keyword::Switch),
    ("while", Keyword::While),
];
