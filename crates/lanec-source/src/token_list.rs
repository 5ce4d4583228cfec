//! The preprocessor's output, and the spans by which a front end refers to it.
//!
//! Most of a shader's tokens may come from recordings and lie before a checkpoint, so that nothing
//! ever reads them. The list therefore refers to recordings, and copies from them only on demand.
//!
//! A front end's spans count tokens instead of bytes: it sees token `n` at the same addresses
//! wherever that was written. So what it makes of a sequence of tokens holds for every source that
//! begins with that sequence, whatever comments, directives and macros lie between them. Only
//! diagnostics and debug information look up where a token really is.

use std::sync::Arc;

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::reuse::Outline;
use crate::{Interner, Span, Symbol, Token};

/// Files and macro expansions take the addresses below this one, and tokens those from it on.
pub(crate) const FIRST_TOKEN_ADDRESS: u32 = 1 << 31;

/// The lower half of a token's addresses count bytes from its start, and the upper half count
/// back from its end. So `span.start + 1` and `span.end - 1` mean what they would in a file.
const ADDRESSES_PER_TOKEN: u32 = 128;

/// How many tokens, counting from the start of the source, come before the one at `address`.
pub fn token_index(address: u32) -> Option<usize> {
    Some((address.checked_sub(FIRST_TOKEN_ADDRESS)? / ADDRESSES_PER_TOKEN) as usize)
}

/// The span that a front end sees for the token at `index`.
fn numbered_span(index: usize) -> Span {
    let start = FIRST_TOKEN_ADDRESS + index as u32 * ADDRESSES_PER_TOKEN;
    Span { start, end: start + (ADDRESSES_PER_TOKEN - 1) }
}

/// Tokens that belong to no compilation. They have their own symbols, and the addresses that they
/// had when they were recorded.
pub(crate) struct Recording {
    pub(crate) tokens: Box<[Token]>,
    /// The text of each symbol, end to end.
    pub(crate) spellings: Box<str>,
    /// Symbol `n` is `spellings[bounds[n]..bounds[n + 1]]`.
    pub(crate) bounds: Box<[u32]>,
    pub(crate) outline: Outline,
}

impl Recording {
    #[inline]
    pub(crate) fn range_of(&self, symbol: Symbol) -> std::ops::Range<usize> {
        self.bounds[symbol.index()] as usize..self.bounds[symbol.index() + 1] as usize
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Recording>()
            + size_of_val(&*self.tokens)
            + self.spellings.len()
            + size_of_val(&*self.bounds)
            + self.outline.bytes()
    }
}

/// Moves recorded addresses to those of a compilation.
#[derive(Clone, Copy)]
pub(crate) struct Relocation {
    /// Recorded addresses below this one lie in the file, and the others in its macro expansions.
    pub(crate) first_expansion: u32,
    pub(crate) file_shift: u32,
    pub(crate) expansion_shift: u32,
}

impl Relocation {
    #[inline]
    pub(crate) fn address(self, address: u32) -> u32 {
        let is_in_file = address < self.first_expansion;
        address.wrapping_add(if is_in_file { self.file_shift } else { self.expansion_shift })
    }

    #[inline]
    pub(crate) fn span(self, span: Span) -> Span {
        Span { start: self.address(span.start), end: self.address(span.end) }
    }
}

/// One use of a recording.
struct Replay {
    recording: Arc<Recording>,
    relocation: Relocation,
    /// How many tokens of all kinds, and how many fresh ones, come before it.
    position: usize,
    fresh_before: usize,
}

/// A sequence of tokens, in which recordings stand between those that were made afresh.
#[derive(Default)]
pub struct TokenList {
    pub(crate) fresh: Vec<Token>,
    replays: Vec<Replay>,
    replayed_count: usize,
}

/// Consecutive tokens of a [`TokenList`].
#[derive(Clone, Copy)]
pub(crate) enum Stretch<'a> {
    Fresh(&'a [Token]),
    Replayed(&'a Recording, Relocation),
}

impl<'a> Stretch<'a> {
    fn tokens(self) -> &'a [Token] {
        match self {
            Stretch::Fresh(tokens) => tokens,
            Stretch::Replayed(recording, _) => &recording.tokens,
        }
    }
}

impl TokenList {
    /// All tokens, with their spans in the source. `names` are those of the preprocessor.
    pub fn to_vec(&self, names: &mut Interner) -> Vec<Token> {
        self.copy_from(0, names, None, |token, _| token)
    }

    /// The tokens from `first` on, as a front end sees them, with the symbols of `names`. If those
    /// are not the preprocessor's names, `preprocessor_names` are.
    pub(crate) fn for_front_end(
        &self,
        first: usize,
        names: &mut Interner,
        preprocessor_names: Option<&Interner>,
    ) -> Vec<Token> {
        self.copy_from(first, names, preprocessor_names, |token, index| {
            Token::new(token.kind, token.text, numbered_span(index))
        })
    }

    /// A front end's `span` in the addresses of files and expansions. Any other stays as it is.
    #[inline]
    pub(crate) fn resolve(&self, span: Span) -> Span {
        Span { start: self.resolve_address(span.start), end: self.resolve_address(span.end) }
    }

    pub(crate) fn len(&self) -> usize {
        self.fresh.len() + self.replayed_count
    }

    pub(crate) fn replayed_count(&self) -> usize {
        self.replayed_count
    }

    pub(crate) fn replay(&mut self, recording: Arc<Recording>, relocation: Relocation) {
        let position = self.len();
        self.replayed_count += recording.tokens.len();
        self.replays.push(Replay {
            recording,
            relocation,
            position,
            fresh_before: self.fresh.len(),
        });
    }

    pub(crate) fn stretches(&self) -> impl Iterator<Item = Stretch<'_>> {
        let mut taken = 0;
        let up_to_last_replay = self.replays.iter().flat_map(move |replay| {
            let before = &self.fresh[taken..replay.fresh_before];
            taken = replay.fresh_before;
            [Stretch::Fresh(before), Stretch::Replayed(&replay.recording, replay.relocation)]
        });
        let rest = &self.fresh[self.replays.last().map_or(0, |last| last.fresh_before)..];
        up_to_last_replay.chain([Stretch::Fresh(rest)])
    }

    #[inline(always)]
    fn copy_from(
        &self,
        first: usize,
        names: &mut Interner,
        fresh_names: Option<&Interner>,
        finish: impl Fn(Token, usize) -> Token,
    ) -> Vec<Token> {
        let mut copies = Vec::with_capacity(self.len() - first);
        let mut fresh_symbols = SymbolMap::default();
        let mut recorded_symbols = SymbolMap::default();
        let mut to_skip = first;
        for stretch in self.stretches() {
            let (skipped, tokens) = stretch.tokens().split_at(to_skip.min(stretch.tokens().len()));
            to_skip -= skipped.len();
            let tokens = tokens.iter().zip(first + copies.len()..usize::MAX);
            match (stretch, fresh_names) {
                (Stretch::Fresh(_), None) => {
                    copies.extend(tokens.map(|(&token, index)| finish(token, index)));
                }
                (Stretch::Fresh(_), Some(old)) => copies.extend(tokens.map(|(&token, index)| {
                    let text =
                        fresh_symbols.get(token.text, || names.intern(old.resolve(token.text)));
                    finish(Token { text, ..token }, index)
                })),
                (Stretch::Replayed(recording, relocation), _) => {
                    recorded_symbols.0.clear();
                    recorded_symbols.0.resize(if tokens.len() > 0 {
                        recording.bounds.len()
                    } else {
                        0
                    });
                    copies.extend(tokens.map(|(&token, index)| {
                        let text = recorded_symbols.get(token.text, || {
                            names.intern_range(&recording.spellings, recording.range_of(token.text))
                        });
                        finish(Token { text, span: relocation.span(token.span), ..token }, index)
                    }));
                }
            }
        }
        copies
    }

    fn resolve_address(&self, address: u32) -> u32 {
        let Some(Span { start, end }) = token_index(address).and_then(|index| self.span_of(index))
        else {
            return address;
        };
        match address % ADDRESSES_PER_TOKEN {
            offset if offset < ADDRESSES_PER_TOKEN / 2 => (start + offset).min(end.max(start)),
            offset => end.saturating_sub(ADDRESSES_PER_TOKEN - 1 - offset),
        }
    }

    fn span_of(&self, index: usize) -> Option<Span> {
        let earlier = &self.replays[..self.replays.partition_point(|it| it.position <= index)];
        let Some(replay) = earlier.last() else { return Some(self.fresh.get(index)?.span) };
        let recorded = &replay.recording.tokens;
        let offset = index - replay.position;
        Some(match recorded.get(offset) {
            Some(token) => replay.relocation.span(token.span),
            None => self.fresh.get(replay.fresh_before + offset - recorded.len())?.span,
        })
    }
}

/// Maps the symbols of one set of names to those of another, as they are met.
#[derive(Default)]
pub(crate) struct SymbolMap(pub(crate) SecondaryMap<Symbol, Symbol>);

impl SymbolMap {
    /// What `symbol` maps to. The first time, `find` tells, unless the symbol is the empty one.
    #[inline(always)]
    pub(crate) fn get(&mut self, symbol: Symbol, find: impl FnOnce() -> Symbol) -> Symbol {
        let mapped = &mut self.0[symbol];
        if *mapped == Symbol::EMPTY && symbol != Symbol::EMPTY {
            *mapped = find();
        }
        *mapped
    }
}
