//! Parses HLSL into the tree of [`crate::ast`].
//!
//! As in C++, the grammar depends on which names are types and templates, so the parser keeps
//! scopes that tell it that much and no more. A name that it does not know is left for semantic
//! analysis to find or refuse.

mod annotation;
mod attribute;
mod builtin_names;
mod declaration;
mod declarator;
mod expression;
mod function;
mod lookahead;
mod namespace;
mod path;
mod record;
mod scopes;
mod template;
#[cfg(test)]
mod tests;
mod types;
mod words;

use lanec_ir::Major;
use lanec_source::{Checkpoints, Context, Diagnostic, Span, Token, TokenKind};
use lanec_syntax::{Cursor, Grammar, Parse, Progress, WordTable};
use smallvec::SmallVec;

use self::function::DeferredBody;
use self::scopes::Scopes;
use self::words::Word;
use crate::ast::{Attribute, DeclId, Name, TranslationUnit, Version};

/// A place at which the parser has saved its state, so that the checker must save its own.
pub(crate) struct Pause {
    /// How many of the unit's items come before it.
    pub(crate) items: usize,
    /// How many tokens of the source come before it.
    pub(crate) position: usize,
}

/// Parses the tokens after the checkpoint. Syntax errors go to `context`, and what holds one is
/// left out of the tree.
pub(crate) fn parse(
    context: &mut Context,
    tokens: &[Token],
    version: Version,
    checkpoints: &mut Checkpoints,
) -> (TranslationUnit, Vec<Pause>) {
    let saved = checkpoints.begin_stage(context).unwrap_or_else(|| SavedParser {
        unit: TranslationUnit::default(),
        scopes: Scopes::new(&context.names),
        matrix_order: None,
        progress: Progress::default(),
    });
    let mut parser = Parser {
        words: WordTable::new(&context.names, words::WORDS),
        cursor: Cursor::new(context, tokens, saved.progress),
        scopes: saved.scopes,
        unit: saved.unit,
        version,
        items: Declarations::new(),
        pack_matrix_pragmas: Vec::from_iter(saved.matrix_order.map(|order| (0, order))),
        deferred_bodies: Vec::new(),
    };
    // These are typical shares, so that the largest arenas seldom move.
    parser.unit.tree.exprs.reserve(tokens.len() / 2);
    parser.unit.tree.stmts.reserve(tokens.len() / 14);
    parser.unit.decls.reserve(tokens.len() / 12);
    parser.unit.types.reserve(tokens.len() / 9);
    let counts = |unit: &TranslationUnit| [unit.tree.exprs.len(), unit.decls.len()];
    let before = counts(&parser.unit);
    let mut pauses = Vec::new();
    parser.translation_unit(Parser::item, |parser, progress| {
        if checkpoints.is_wanted(parser.cursor.context, progress.position) {
            parser.save(checkpoints, progress);
            pauses.push(Pause { items: parser.items.len(), position: progress.position });
        }
    });
    parser.unit.items = parser.unit.decl_lists.add(&parser.items);
    let after = counts(&parser.unit);
    parser.unit.new_counts = [after[0] - before[0], after[1] - before[1]];
    (parser.unit, pauses)
}

/// What a [`Parser`] knows between two items.
#[derive(Clone)]
struct SavedParser {
    unit: TranslationUnit,
    scopes: Scopes,
    /// What the last `#pragma pack_matrix` said.
    matrix_order: Option<Major>,
    progress: Progress,
}

type Declarations = SmallVec<[DeclId; 8]>;
type Attributes = Vec<Attribute>;

/// The kind of scope in which a declaration stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Enclosure {
    Namespace,
    Record,
    Block,
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    unit: TranslationUnit,
    version: Version,
    words: WordTable<Word>,
    scopes: Scopes,
    /// The declarations outside all others that have been read since the checkpoint.
    items: Declarations,
    /// Each `#pragma pack_matrix` so far, by its position in the tokens.
    pack_matrix_pragmas: Vec<(usize, Major)>,
    deferred_bodies: Vec<DeferredBody>,
}

impl Parser<'_> {
    /// One declaration outside all others.
    fn item(&mut self) -> Parse<()> {
        let mut declared = Declarations::new();
        let outcome = self.declaration_with(Enclosure::Namespace, Attributes::new(), &mut declared);
        self.items.extend_from_slice(&declared);
        outcome
    }

    fn save(&mut self, checkpoints: &mut Checkpoints, progress: Progress) {
        let bytes = self.unit.freeze() + self.scopes.freeze();
        let saved = SavedParser {
            unit: self.unit.clone(),
            scopes: self.scopes.clone(),
            matrix_order: self.pack_matrix_pragmas.last().map(|&(_, order)| order),
            progress,
        };
        checkpoints.save(self.cursor.context, progress.position, saved, bytes);
    }

    #[inline]
    fn word(&self) -> Option<Word> {
        self.words.get(self.cursor.token().text)
    }

    #[inline]
    fn eat_word(&mut self, word: Word) -> bool {
        self.word() == Some(word) && self.cursor.eat(TokenKind::Identifier)
    }

    #[inline]
    fn at_name(&self) -> bool {
        self.cursor.at(TokenKind::Identifier)
            && self.cursor.keyword().is_none()
            && !self.word().is_some_and(Word::is_reserved)
    }

    #[inline]
    fn name(&mut self) -> Parse<Name> {
        if !self.at_name() {
            return Err(self.cursor.expected("a name"));
        }
        let token = self.cursor.advance();
        Ok(Name { symbol: token.text, span: token.span })
    }

    /// A name, or an empty one placed at the cursor.
    fn optional_name(&mut self) -> Parse<Name> {
        if self.at_name() { self.name() } else { Ok(self.no_name()) }
    }

    fn no_name(&self) -> Name {
        Name { span: self.cursor.span(), ..Name::default() }
    }

    /// `element ("," element)*`
    fn comma_separated<T>(
        &mut self,
        mut element: impl FnMut(&mut Self) -> Parse<T>,
    ) -> Parse<SmallVec<[T; 4]>> {
        let mut elements = SmallVec::new();
        loop {
            elements.push(self.nested(&mut element)?);
            if !self.cursor.eat(TokenKind::Comma) {
                return Ok(elements);
            }
        }
    }

    /// Reports `what`, a plural, unless the language is HLSL 2021 or later.
    fn require_2021(&mut self, span: Span, what: &str) {
        if self.version < Version::V2021 {
            self.cursor.report(
                Diagnostic::error(span, format!("{what} need HLSL 2021"))
                    .with_help("pass `-HV 2021`"),
            );
        }
    }
}
