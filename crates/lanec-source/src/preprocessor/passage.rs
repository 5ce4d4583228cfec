//! Records what the text between two directives expands to, and replays it in later compilations.
//!
//! No macro changes within such a *passage*, so its tokens depend only on the file's text and on
//! what the names in it mean. A recording lists those names, each with a hash of its definition,
//! and stands in for lexing and expanding wherever they all mean the same. Directives are always
//! obeyed afresh. So is anything else that has an effect or reads more, such as a diagnostic or
//! `__LINE__`: it ends the passage before it, and another begins after it.

use std::sync::Arc;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::macros::Binding;
use super::{Preprocessor, Result};
use crate::lexer::Bookmark;
use crate::reuse::Key;
use crate::source_map::Expansion;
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
    /// The spellings of `names`, end to end.
    spellings: Box<str>,
    /// In `tokens` and `expansions`, symbol `n` stands for `names[n - 1]`.
    names: Box<[Name]>,
    tokens: Box<[Token]>,
    expansions: Box<[Expansion]>,
    /// The address that the file had. Spans before `expansion_addresses` lie in it.
    file_address: u32,
    expansion_addresses: Span,
    /// What it counted towards [`limits::MACRO_EXPANSION_TOKENS`].
    expansion_tokens: usize,
}

struct Name {
    /// Where its spelling ends in [`Passage::spellings`].
    end: u32,
    /// Whether the preprocessor asked what it means, which it never does of a literal.
    is_read: bool,
    /// The hash of what it meant.
    meaning: u64,
}

impl Passage {
    fn bytes(&self) -> usize {
        2 * size_of::<Passage>()
            + self.spellings.len()
            + size_of_val(&*self.names)
            + size_of_val(&*self.tokens)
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

/// How far the preprocessor had got at a moment when no macro was being expanded.
#[derive(Clone, Copy)]
struct Progress {
    lexer: Bookmark,
    tokens: usize,
    reads: usize,
    expansions: usize,
    next_address: u32,
    expansion_tokens: usize,
}

/// The passage that is being recorded.
struct Recording {
    header: usize,
    file_address: u32,
    start: Progress,
    /// The last moment at which it could have ended.
    end: Progress,
}

#[derive(Default)]
pub(super) struct Recorder {
    recording: Option<Recording>,
    /// The names whose meaning has been asked since the recording began, other than plain tokens.
    reads: Vec<Symbol>,
    /// While a recording is being finished, the symbol that each of its names has in it.
    recorded_symbols: SecondaryMap<Symbol, Symbol>,
    /// While a passage is being replayed, the compilation's symbol for each of its names.
    replayed_symbols: Vec<Symbol>,
    replayed_tokens: usize,
}

impl Recorder {
    #[inline(always)]
    pub(super) fn note_read(&mut self, name: Symbol) {
        if self.recording.is_some() {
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
        if self.recorder.recording.is_none()
            && let Some(header) = self.open_files.last().map(|file| file.header)
            && let Some(file) = &self.headers.all[header].passages
        {
            let (records, start) = (file.records, self.lexer.bookmark());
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
                let (start, file_address) = (self.progress(), self.lexer.base());
                self.recorder.recording =
                    Some(Recording { header, file_address, start, end: start });
            }
        }
        self.copy_plain_tokens();
        let progress = self.progress();
        if let Some(recording) = &mut self.recorder.recording
            && self.lexer.unclosed_comment.is_none()
        {
            recording.end = progress;
        }
        Ok(())
    }

    /// Ends the passage being recorded at the last place where it could end. Whatever a replay
    /// would not repeat must call this before it changes a macro.
    #[inline]
    pub(super) fn end_passage(&mut self) {
        if let Some(recording) = self.recorder.recording.take()
            && recording.end.tokens - recording.start.tokens >= LEAST_TOKENS
        {
            let passage = self.finish_recording(&recording);
            if let Some(file) = &mut self.headers.all[recording.header].passages {
                file.recorded.push((recording.start.lexer, passage));
            }
        }
    }

    /// Adds what this compilation has recorded to the cache.
    pub(super) fn publish_passages(&mut self, cache: &Cache) {
        cache.count_tokens(self.output.len(), self.recorder.replayed_tokens);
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
            tokens: self.output.len(),
            reads: self.recorder.reads.len(),
            expansions: self.context.sources.expansions().len(),
            next_address: self.context.sources.next_address(),
            expansion_tokens: self.expansion_tokens,
        }
    }

    /// A hash of what a name means.
    fn meaning(&self, binding: Binding) -> u64 {
        match binding {
            Binding::Unseen | Binding::Undefined => 0,
            Binding::Builtin(_) => 1,
            Binding::Macro(id) => self.macros.definitions[id].digest,
        }
    }

    #[inline(never)]
    fn finish_recording(&mut self, recording: &Recording) -> Passage {
        let Recording { start, end, file_address, .. } = *recording;
        let mut recorded_symbols = std::mem::take(&mut self.recorder.recorded_symbols);
        let mut used = Vec::new();
        let mut record = |symbol: Symbol, is_read: bool| {
            let recorded = &mut recorded_symbols[symbol];
            if *recorded == Symbol::EMPTY && symbol != Symbol::EMPTY {
                used.push((symbol, is_read));
                *recorded = Symbol::new(used.len());
            }
            *recorded
        };
        // The macros come first, since one of them is the likeliest to differ.
        self.recorder.reads[..end.reads].iter().for_each(|&name| _ = record(name, true));
        let expansions = (self.context.sources.expansions()[start.expansions..end.expansions]
            .iter())
        .map(|&expansion| Expansion { name: record(expansion.name, true), ..expansion })
        .collect();
        let tokens = (self.output[start.tokens..end.tokens].iter())
            .map(|&it| Token { text: record(it.text, it.kind == TokenKind::Identifier), ..it })
            .collect();

        let mut spellings = String::new();
        let names = used.into_iter().map(|(symbol, is_read)| {
            recorded_symbols[symbol] = Symbol::EMPTY;
            spellings += self.context.names.resolve(symbol);
            let meaning = self.meaning(self.macros.bindings[symbol]);
            Name { end: spellings.len() as u32, is_read, meaning }
        });
        let names = names.collect();
        self.recorder.recorded_symbols = recorded_symbols;
        Passage {
            end: end.lexer,
            spellings: spellings.into(),
            names,
            tokens,
            expansions,
            file_address,
            expansion_addresses: Span { start: start.next_address, end: end.next_address },
            expansion_tokens: end.expansion_tokens - start.expansion_tokens,
        }
    }

    /// Whether a passage would expand now as it did, within the limits. This interns its names.
    fn holds(&mut self, passage: &Passage) -> Result<bool> {
        if self.output.len() + passage.tokens.len() > limits::TOKENS
            || self.expansion_tokens + passage.expansion_tokens > limits::MACRO_EXPANSION_TOKENS
        {
            return Ok(false);
        }
        self.recorder.replayed_symbols.clear();
        self.recorder.replayed_symbols.push(Symbol::EMPTY);
        let mut start = 0;
        for name in &passage.names {
            let symbol =
                self.context.names.intern_range(&passage.spellings, start..name.end as usize);
            if name.is_read {
                let binding = self.binding(symbol)?;
                if self.meaning(binding) != name.meaning {
                    return Ok(false);
                }
            }
            self.recorder.replayed_symbols.push(symbol);
            start = name.end as usize;
        }
        Ok(true)
    }

    /// Repeats a passage that [`holds`](Self::holds), at the addresses of this compilation.
    fn replay(&mut self, passage: &Passage) {
        let (symbols, recorded) = (&self.recorder.replayed_symbols, passage.expansion_addresses);
        let file_shift = self.lexer.base().wrapping_sub(passage.file_address);
        let expansion_shift = self.context.sources.next_address().wrapping_sub(recorded.start);
        let moved = |address: u32| {
            address.wrapping_add(if address < recorded.start {
                file_shift
            } else {
                expansion_shift
            })
        };
        let moved_span = |span: Span| Span { start: moved(span.start), end: moved(span.end) };

        self.output.extend(passage.tokens.iter().map(|&token| Token {
            text: symbols[token.text.index()],
            span: moved_span(token.span),
            ..token
        }));
        let expansions = passage.expansions.iter().map(|expansion| {
            let name = symbols[expansion.name.index()];
            // A macro of the same spelling may have been defined anywhere.
            let body = match self.macros.bindings[name] {
                Binding::Macro(id) => self.macros.definitions[id].body_span,
                _ => Span::NONE,
            };
            Expansion {
                start: moved(expansion.start),
                name,
                body,
                call: moved_span(expansion.call),
            }
        });
        self.context.sources.add_expansions(expansions, recorded.end - recorded.start);
        self.expansion_tokens += passage.expansion_tokens;
        self.recorder.replayed_tokens += passage.tokens.len();
        self.lexer.go_to(passage.end);
    }
}
