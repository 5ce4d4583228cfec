//! Hashes of token sequences, at each place where a declaration may end.
//!
//! The hash of a source's first tokens must not depend on which of them were replayed, and must
//! not take a look at each replayed token. So it is a polynomial hash, as in Karp and Rabin's
//! string search: that of two sequences in a row follows from the hash and length of each.
//!
//! It is taken twice, modulo the prime 2^61 - 1, at points that each cache draws at random.
//! Two different sequences of `n` tokens then collide with a chance of about (n / 2^61)^2, or
//! 2^-61 if they differ in one spelling alone, however their text was chosen.

use cranelift_entity::EntityRef;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Key;
use crate::token_list::Stretch;
use crate::{Interner, Token, TokenKind, TokenList};

const PRIME: u64 = (1 << 61) - 1;

/// Two numbers modulo [`PRIME`], each of which may exceed it by a little.
#[derive(Clone, Copy)]
struct Pair([u64; 2]);

impl Pair {
    const ZERO: Pair = Pair([0; 2]);
    const ONE: Pair = Pair([1; 2]);

    #[inline(always)]
    fn multiply_add(self, factor: Pair, addend: Pair) -> Pair {
        Pair(std::array::from_fn(|index| {
            let product = u128::from(self.0[index]) * u128::from(factor.0[index]);
            let sum = (product as u64 & PRIME) + (product >> 61) as u64 + addend.0[index];
            (sum & PRIME) + (sum >> 61)
        }))
    }

    fn key(self) -> Key {
        let [low, high] = self.0.map(|number| Key::from(number % PRIME));
        high << 64 | low
    }
}

/// What a sequence of tokens does to the hash and the nesting of whatever comes before it.
#[derive(Clone, Copy)]
struct Summary {
    hash: Pair,
    /// The point of evaluation, to the power of `length`.
    scale: Pair,
    length: u32,
    /// How many more braces it opens than it closes.
    depth: i32,
}

/// The summary of some tokens, and of each of their prefixes that may end a declaration.
#[derive(Default)]
pub(crate) struct Outline {
    /// Each prefix that ends in `;` or `}` as far out of braces as any has been, and then the
    /// whole.
    summaries: Vec<Summary>,
}

impl Outline {
    pub(crate) fn bytes(&self) -> usize {
        self.summaries.capacity() * size_of::<Summary>()
    }
}

/// The tokens of a source up to a `;` or `}` outside all braces.
#[derive(Clone, Copy)]
pub(super) struct Prefix {
    pub(super) key: Key,
    pub(super) length: usize,
}

/// The random choices that make a hash function.
pub(crate) struct TokenHasher {
    seed: u64,
    point: Pair,
}

impl TokenHasher {
    /// Asks the system for the numbers. `RandomState` would use thread-local storage, which the C
    /// library does not free when it unloads a shared library.
    pub(super) fn new() -> Option<TokenHasher> {
        let random = || getrandom::u64().ok();
        Some(TokenHasher { seed: random()?, point: Pair([random()? % PRIME, random()? % PRIME]) })
    }

    pub(crate) fn hash_spelling(&self, spelling: &[u8]) -> u64 {
        xxh3_64_with_seed(spelling, self.seed)
    }

    /// `spellings` has the [hash](Self::hash_spelling) of each symbol.
    pub(crate) fn outline(&self, tokens: &[Token], spellings: &[u64]) -> Outline {
        let mut outline = Outline::default();
        self.fill(&mut outline, tokens, spellings);
        outline.summaries.shrink_to_fit();
        outline
    }

    /// The prefixes of a source. `options` is a hash of all else that their keys stand for.
    pub(super) fn prefixes(
        &self,
        tokens: &TokenList,
        names: &Interner,
        options: Key,
    ) -> Vec<Prefix> {
        let spellings: Vec<u64> = names.texts().map(|text| self.hash_spelling(text)).collect();
        let mut hash = Pair::ONE;
        let mut length = 0;
        let mut depth = 0;
        let mut prefixes = Vec::new();
        let mut fresh_outline = Outline::default();
        for stretch in tokens.stretches() {
            let outline = match stretch {
                Stretch::Replayed(recording, _) => &recording.outline,
                Stretch::Fresh(tokens) => {
                    self.fill(&mut fresh_outline, tokens, &spellings);
                    &fresh_outline
                }
            };
            let Some((whole, ends)) = outline.summaries.split_last() else { continue };
            prefixes.extend(ends.iter().filter(|end| depth + end.depth == 0).map(|end| Prefix {
                key: hash.multiply_add(end.scale, end.hash).key() ^ options,
                length: length + end.length as usize,
            }));
            hash = hash.multiply_add(whole.scale, whole.hash);
            length += whole.length as usize;
            depth += whole.depth;
        }
        prefixes
    }

    fn fill(&self, outline: &mut Outline, tokens: &[Token], spellings: &[u64]) {
        outline.summaries.clear();
        let mut summary = Summary { hash: Pair::ZERO, scale: Pair::ONE, length: 0, depth: 0 };
        let mut least_depth = 0;
        for token in tokens {
            let word = (spellings[token.text.index()] ^ token.kind as u64) & PRIME;
            summary.hash = summary.hash.multiply_add(self.point, Pair([word; 2]));
            summary.scale = summary.scale.multiply_add(self.point, Pair::ZERO);
            summary.length += 1;
            summary.depth += i32::from(token.kind == TokenKind::OpenBrace);
            summary.depth -= i32::from(token.kind == TokenKind::CloseBrace);
            if summary.depth <= least_depth
                && matches!(token.kind, TokenKind::Semicolon | TokenKind::CloseBrace)
            {
                least_depth = summary.depth;
                outline.summaries.push(summary);
            }
        }
        outline.summaries.push(summary);
    }
}
