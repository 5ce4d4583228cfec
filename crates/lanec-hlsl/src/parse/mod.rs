//! Parses HLSL into the tree of [`crate::ast`].
//!
//! As in C++, the grammar depends on which names are types and templates, so the parser keeps scopes that tell it
//! that much and no more. A name that it does not know is left for semantic analysis to find or refuse.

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
use lanec_source::{Context, Diagnostic, Span, Token, TokenKind};
use lanec_syntax::{Cursor, Grammar, Parse, WordTable};
use smallvec::SmallVec;

use self::function::DeferredBody;
use self::scopes::Scopes;
use self::words::Word;
use crate::ast::{Attribute, DeclId, Name, TranslationUnit, Version};

/// Parses what the preprocessor returned. Syntax errors go to `context`, and what holds one is left out of the tree.
pub(crate) fn parse(context: &mut Context, tokens: &[Token], version: Version) -> TranslationUnit {
    let mut parser = Parser {
        words: WordTable::new(&context.names, words::WORDS),
        scopes: Scopes::new(&context.names),
        cursor: Cursor::new(context, tokens),
        unit: TranslationUnit::default(),
        version,
        pack_matrix_pragmas: Vec::new(),
        deferred_bodies: Vec::new(),
    };
    // Typical shares, so that the largest arenas seldom move.
    parser.unit.tree.exprs.reserve(tokens.len() / 2);
    parser.unit.tree.stmts.reserve(tokens.len() / 14);
    parser.unit.decls.reserve(tokens.len() / 12);
    parser.unit.types.reserve(tokens.len() / 9);
    let mut items = Declarations::new();
    loop {
        parser.declarations(Place::Namespace, &mut items);
        if !parser.cursor.at(TokenKind::CloseBrace) {
            break;
        }
        let stray = parser.cursor.advance();
        parser.cursor.error(stray.span, "this `}` closes nothing");
    }
    parser.unit.items = parser.unit.decl_lists.add(&items);
    parser.unit
}

type Declarations = SmallVec<[DeclId; 8]>;
type Attributes = Vec<Attribute>;

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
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
    /// Each `#pragma pack_matrix` so far, by its position in the tokens.
    pack_matrix_pragmas: Vec<(usize, Major)>,
    deferred_bodies: Vec<DeferredBody>,
}

impl Parser<'_> {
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
