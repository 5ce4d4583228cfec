//! Records what the text between two directives expands to, and replays it in later compilations.
//!
//! No macro changes within such a *passage*, so its tokens depend only on the file's text and on
//! what the names in it mean. A recording lists those names, each with a hash of its definition,
//! and stands in for lexing and expanding wherever they all mean the same. Directives are always
//! obeyed afresh. So is anything else that has an effect or reads more, such as a diagnostic or
//! `__LINE__`: it ends the passage before it, and another begins after it.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::macros::Binding;
use super::{Preprocessor, Result};
use crate::lexer::Bookmark;
use crate::reuse::Key;
use crate::source_map::Expansion;
use crate::token_list::{Recording, Relocation, SymbolMap};
use crate::{Cache, SourceText, Span, Symbol, Token, TokenKind, limits};

/// A shorter passage is lexed as fast as it is found and replayed.
const LEAST_TOKENS: usize = 12;
/// How many recordings of one passage are kept, for different definitions of its macros.
const MOST_VARIANTS: usize = 8;

/// The recorded passages of one file, by where they start. The newest variant comes last.
#[derive(Clone, Default)]
pub(crate) struct Passages(FxHashMap<Bookmark, Vec<Arc<Passage>>>);

impl Passages {
    pub(crate) fn bytes(&self) -> usize {
        self.0.values().flatten().map(|passage| passage.bytes()).sum()
    }
}

struct Passage {
    end: Bookmark,
    recording: Arc<Recording>,
    /// The names that had a meaning, each with a hash of that, in the recording's symbols.
    macros: Box<[(Symbol, u64)]>,
    /// The names that were asked for and had none.
    plain_names: Box<[Symbol]>,
    /// Here, the name of each is its index in `macros`.
    expansions: Box<[Expansion]>,
    /// The address that the file had. Spans before `expansion_addresses` lie in it.
    file_address: u32,
    expansion_addresses: Span,
    /// The amount that the passage counted towards [`limits::MACRO_EXPANSION_TOKENS`].
    expansion_tokens: usize,
}

impl Passage {
    fn bytes(&self) -> usize {
        2 * size_of::<Passage>()
            + self.recording.bytes()
            + size_of_val(&*self.macros)
            + size_of_val(&*self.plain_names)
            + size_of_val(&*self.expansions)
    }
}

/// The passages of one file that a compilation has found in the cache and has recorded itself.
pub(super) struct FilePassages {
    key: Key,
    known: Option<Arc<Passages>>,
    recorded: Vec<(Bookmark, Passage)>,
    records: bool,
}

impl FilePassages {
    pub(super) fn are_known(&self) -> bool {
        self.known.as_ref().is_some_and(|known| !known.0.is_empty())
    }
}

/// How far the preprocessor had got at a moment when no macro was being expanded.
#[derive(Clone, Copy)]
struct Progress {
    lexer: Bookmark,
    /// How many fresh tokens the output had.
    tokens: usize,
    reads: usize,
    expansions: usize,
    next_address: u32,
    expansion_tokens: usize,
}

/// The passage that is being recorded.
struct OpenPassage {
    header: usize,
    file_address: u32,
    start: Progress,
    /// The last moment at which it could have ended.
    end: Progress,
}

#[derive(Default)]
pub(super) struct Recorder {
    open: Option<OpenPassage>,
    /// The names whose meaning has been asked since the recording began, other than plain tokens.
    reads: Vec<Symbol>,
    /// While a recording is being finished, the symbol that each of its names has in it.
    recorded_symbols: SymbolMap,
    /// While a passage is being replayed, the compilation's symbol for each of its macros.
    replayed_macros: Vec<Symbol>,
}

impl Recorder {
    #[inline(always)]
    pub(super) fn note_read(&mut self, name: Symbol) {
        if self.open.is_some() {
            self.reads.push(name);
        }
    }
}

impl Preprocessor<'_> {
    /// Finds a file's passages. Most main files are compiled once, so one is recorded only when it
    /// comes for the second time.
    pub(super) fn passages_of(&self, cache: &Cache, source: &SourceText) -> FilePassages {
        let key = source.digest() ^ Key::from(self.options.expand_before_pasting);
        let known = cache.passages(key);
        let records = known.is_some() || !self.open_files.is_empty();
        FilePassages { key, known, recorded: Vec::new(), records }
    }

    /// Takes plain tokens from the lexer, or a whole passage from its recording. No macro is being
    /// expanded, so a passage may begin here, and may end after the plain tokens.
    #[inline(never)]
    pub(super) fn copy_or_replay(&mut self) -> Result<()> {
        if self.recorder.open.is_none()
            && let Some(header) = self.open_files.last().map(|file| file.header)
            && let Some(file) = &self.headers.all[header].passages
        {
            let records = file.records;
            let start = self.lexer.bookmark();
            if let Some(known) = file.known.clone() {
                for passage in known.0.get(&start).into_iter().flatten().rev() {
                    if self.holds(passage)? {
                        self.replay(passage);
                        return Ok(());
                    }
                }
            }
            if records {
                self.recorder.reads.clear();
                let start = self.progress();
                let file_address = self.lexer.base();
                self.recorder.open = Some(OpenPassage { header, file_address, start, end: start });
            }
        }
        self.copy_plain_tokens();
        let progress = self.progress();
        if let Some(open) = &mut self.recorder.open
            && self.lexer.unclosed_comment.is_none()
        {
            open.end = progress;
        }
        Ok(())
    }

    /// Ends the passage being recorded at the last place where it could end. Whatever a replay
    /// would not repeat must call this before it changes a macro.
    #[inline]
    pub(super) fn end_passage(&mut self) {
        if let Some(open) = self.recorder.open.take()
            && open.end.tokens - open.start.tokens >= LEAST_TOKENS
            && let Some(cache) = self.options.cache
        {
            let passage = self.finish_recording(&open, cache);
            if let Some(file) = &mut self.headers.all[open.header].passages {
                file.recorded.push((open.start.lexer, passage));
            }
        }
    }

    /// Adds what this compilation has recorded to the cache.
    pub(super) fn publish_passages(&mut self, cache: &Cache) {
        cache.count_tokens(self.output.len(), self.output.replayed_count());
        for file in self.headers.all.iter_mut().filter_map(|header| header.passages.take()) {
            if file.known.is_some() && file.recorded.is_empty() {
                continue;
            }
            // Another thread may have added to them since they were looked up.
            let mut passages =
                cache.passages(file.key).map(Arc::unwrap_or_clone).unwrap_or_default();
            for (start, passage) in file.recorded {
                let variants = passages.0.entry(start).or_default();
                variants.drain(..variants.len().saturating_sub(MOST_VARIANTS - 1));
                variants.push(Arc::new(passage));
            }
            if cache.has_room_for(passages.bytes()) {
                cache.keep_passages(file.key, passages);
            }
        }
    }

    fn progress(&self) -> Progress {
        Progress {
            lexer: self.lexer.bookmark(),
            tokens: self.output.fresh.len(),
            reads: self.recorder.reads.len(),
            expansions: self.context.sources.expansions().len(),
            next_address: self.context.sources.next_address(),
            expansion_tokens: self.expansion_tokens,
        }
    }

    /// A hash of what a name means, if it means anything.
    fn meaning(&self, binding: Binding) -> Option<u64> {
        match binding {
            Binding::Unseen | Binding::Undefined => None,
            Binding::Builtin(_) => Some(0),
            Binding::Macro(id) => Some(self.macros.definitions[id].digest),
        }
    }

    #[inline(never)]
    fn finish_recording(&mut self, open: &OpenPassage, cache: &Cache) -> Passage {
        let OpenPassage { start, end, file_address, .. } = *open;
        let mut recorded_symbols = std::mem::take(&mut self.recorder.recorded_symbols);
        // For each symbol of the recording, the compilation's symbol and whether it is a name.
        let mut used = Vec::with_capacity(16 + (end.tokens - start.tokens) / 8);
        used.push((Symbol::EMPTY, false));
        recorded_symbols.0.resize(self.context.names.len());
        let mut record = |symbol: Symbol, is_name: bool| {
            recorded_symbols.get(symbol, || {
                used.push((symbol, is_name));
                Symbol::new(used.len() - 1)
            })
        };
        // The macros that were expanded come first, so that their symbols tell their indices.
        let expansions = self.context.sources.expansions()[start.expansions..end.expansions].iter();
        let expansions = expansions
            .map(|&it| Expansion { name: Symbol::new(record(it.name, true).index() - 1), ..it })
            .collect();
        self.recorder.reads[..end.reads].iter().for_each(|&name| _ = record(name, true));
        let tokens: Box<[Token]> = (self.output.fresh[start.tokens..end.tokens].iter())
            .map(|&it| Token { text: record(it.text, it.kind == TokenKind::Identifier), ..it })
            .collect();

        let mut spellings = String::with_capacity(16 * used.len());
        let mut bounds = Vec::with_capacity(used.len() + 1);
        bounds.push(0);
        let mut hashes = Vec::with_capacity(used.len());
        let mut plain_names = Vec::with_capacity(used.len());
        let mut macros = Vec::new();
        for (index, (symbol, is_name)) in used.into_iter().enumerate() {
            recorded_symbols.0[symbol] = Symbol::EMPTY;
            let spelling = self.context.names.resolve(symbol);
            spellings += spelling;
            bounds.push(spellings.len() as u32);
            hashes.push(cache.hasher.hash_spelling(spelling.as_bytes()));
            match self.meaning(self.macros.bindings[symbol]) {
                Some(meaning) => macros.push((Symbol::new(index), meaning)),
                None => plain_names.extend(is_name.then(|| Symbol::new(index))),
            }
        }
        self.recorder.recorded_symbols = recorded_symbols;
        let outline = cache.hasher.outline(&tokens, &hashes);
        let recording =
            Recording { tokens, spellings: spellings.into(), bounds: bounds.into(), outline };
        Passage {
            end: end.lexer,
            recording: Arc::new(recording),
            macros: macros.into(),
            plain_names: plain_names.into(),
            expansions,
            file_address,
            expansion_addresses: Span { start: start.next_address, end: end.next_address },
            expansion_tokens: end.expansion_tokens - start.expansion_tokens,
        }
    }

    /// Whether a passage would expand now as it did, within the limits.
    fn holds(&mut self, passage: &Passage) -> Result<bool> {
        let recording = &*passage.recording;
        if self.output.len() + recording.tokens.len() > limits::TOKENS
            || self.expansion_tokens + passage.expansion_tokens > limits::MACRO_EXPANSION_TOKENS
        {
            return Ok(false);
        }
        self.recorder.replayed_macros.clear();
        for &(name, meaning) in &passage.macros {
            let name =
                self.context.names.intern_range(&recording.spellings, recording.range_of(name));
            let binding = self.binding(name)?;
            if self.meaning(binding) != Some(meaning) {
                return Ok(false);
            }
            self.recorder.replayed_macros.push(name);
        }
        // These are not interned, since most will lie before a checkpoint and never be needed.
        let is_still_plain = |&name: &Symbol| {
            let range = recording.range_of(name);
            let known = self.context.names.get_range(&recording.spellings, range.clone());
            match known.map_or(Binding::Unseen, |name| self.macros.bindings[name]) {
                Binding::Unseen => !self.options.gives_meaning_to(&recording.spellings[range]),
                binding => binding == Binding::Undefined,
            }
        };
        Ok(passage.plain_names.iter().all(is_still_plain))
    }

    /// Repeats a passage that [`holds`](Self::holds), at the addresses of this compilation.
    fn replay(&mut self, passage: &Passage) {
        let recorded = passage.expansion_addresses;
        let relocation = Relocation {
            first_expansion: recorded.start,
            file_shift: self.lexer.base().wrapping_sub(passage.file_address),
            expansion_shift: self.context.sources.next_address().wrapping_sub(recorded.start),
        };
        self.output.replay(passage.recording.clone(), relocation);
        let expansions = passage.expansions.iter().map(|expansion| {
            let name = self.recorder.replayed_macros[expansion.name.index()];
            // A macro of the same spelling may have been defined anywhere.
            let body = match self.macros.bindings[name] {
                Binding::Macro(id) => self.macros.definitions[id].body_span,
                _ => Span::NONE,
            };
            let start = relocation.address(expansion.start);
            Expansion { start, name, body, call: relocation.span(expansion.call) }
        });
        self.context.sources.add_expansions(expansions, recorded.end - recorded.start);
        self.expansion_tokens += passage.expansion_tokens;
        self.lexer.go_to(passage.end);
    }
}
