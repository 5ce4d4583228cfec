//! Names with qualifiers and template arguments.

use lanec_source::{Symbol, TokenKind};
use lanec_syntax::Parse;

use super::Parser;
use super::scopes::{GLOBAL, Meaning};
use super::words::Word;
use crate::ast::{FunctionKind, Name, Path, PathSegment};

/// Where a path stands, which decides when a `<` after a name opens template arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PathUse {
    /// In a type, a `<` always opens template arguments.
    Type,
    /// In an expression, a `<` opens them after the name of a template, or before a type.
    Expression,
    /// After a `.`, the rule is that of an expression, but the first name is a member of an unknown
    /// type.
    Member,
    /// In a declarator, a `<` opens them in a specialisation or a qualifier. Elsewhere it opens an
    /// effect's annotations.
    Declarator,
}

/// A path that is not in the tree yet.
pub(super) struct ParsedPath {
    is_global: bool,
    qualifiers: Vec<PathSegment>,
    /// The meaning of each qualifier.
    pub(super) qualifier_meanings: Vec<Meaning>,
    pub(super) last: PathSegment,
    pub(super) meaning: Meaning,
    /// Whether the last segment is a name or an operator.
    pub(super) function_kind: FunctionKind,
}

impl ParsedPath {
    pub(super) fn of_name(name: Name) -> Self {
        ParsedPath {
            is_global: false,
            qualifiers: Vec::new(),
            qualifier_meanings: Vec::new(),
            last: PathSegment { name, arguments: None },
            meaning: Meaning::Value,
            function_kind: FunctionKind::Named,
        }
    }

    pub(super) fn is_qualified(&self) -> bool {
        self.is_global || !self.qualifiers.is_empty()
    }

    /// The name, if there is nothing more to the path.
    pub(super) fn as_name(&self) -> Option<Name> {
        (!self.is_qualified() && self.last.arguments.is_none()).then_some(self.last.name)
    }
}

impl Parser<'_> {
    /// `"::"? (segment "::")* segment`, where a segment is
    /// `"template"? (name | operator) template-arguments?`
    pub(super) fn path(&mut self, usage: PathUse) -> Parse<ParsedPath> {
        let mut path = ParsedPath::of_name(self.no_name());
        path.is_global = self.cursor.eat(TokenKind::ColonColon);
        let mut qualifier = path.is_global.then_some(Meaning::Namespace(GLOBAL));
        loop {
            let says_template =
                (qualifier.is_some() || usage == PathUse::Member) && self.eat_word(Word::Template);
            let name;
            (name, path.function_kind) = match self.word() {
                Some(Word::Operator) if usage != PathUse::Type => self.operator_name()?,
                _ => (self.name()?, FunctionKind::Named),
            };
            let is_member = usage == PathUse::Member
                && qualifier.is_none()
                && !self.cursor.at(TokenKind::ColonColon);
            path.meaning = match qualifier {
                None if usage == PathUse::Type => {
                    self.scopes.lookup_qualifier(name.symbol, &self.cursor.context.names)
                }
                _ if is_member => Meaning::Value,
                _ => self.segment_meaning(qualifier, name.symbol, self.cursor.kind()),
            };
            let has_arguments = self.cursor.at(TokenKind::Less)
                && match usage {
                    PathUse::Type => true,
                    PathUse::Declarator => {
                        self.scopes.is_declaring_template() || path.meaning.is_template()
                    }
                    PathUse::Expression | PathUse::Member => {
                        says_template
                            || path.meaning.is_template()
                            || self.at_unknown_template(
                                name.symbol,
                                is_member || qualifier.is_some(),
                            )?
                    }
                };
            path.last = PathSegment {
                name,
                arguments: has_arguments.then(|| self.template_arguments()).transpose()?,
            };
            if matches!(path.meaning, Meaning::Numeric(..))
                || !self.cursor.eat(TokenKind::ColonColon)
            {
                return Ok(path);
            }
            path.qualifiers.push(path.last);
            path.qualifier_meanings.push(path.meaning);
            qualifier = Some(path.meaning);
        }
    }

    pub(super) fn add_path(&mut self, mut path: ParsedPath) -> Path {
        if path.qualifiers.is_empty() {
            return Path {
                is_global: path.is_global,
                segments: self.unit.segments.add(&[path.last]),
            };
        }
        path.qualifiers.push(path.last);
        self.add_qualifier(&path)
    }

    /// Adds all segments of `path` but the last to the tree.
    pub(super) fn add_qualifier(&mut self, path: &ParsedPath) -> Path {
        Path { is_global: path.is_global, segments: self.unit.segments.add(&path.qualifiers) }
    }

    /// The meaning of `name`, which has the token `next` after it.
    pub(super) fn segment_meaning(
        &mut self,
        qualifier: Option<Meaning>,
        name: Symbol,
        next: TokenKind,
    ) -> Meaning {
        let names = &self.cursor.context.names;
        match qualifier {
            Some(qualifier) => self.scopes.lookup_member(qualifier, name, names),
            None if next == TokenKind::ColonColon => self.scopes.lookup_qualifier(name, names),
            None => self.scopes.lookup(name, names),
        }
    }

    #[inline]
    pub(super) fn lookup(&mut self, name: Symbol) -> Meaning {
        self.scopes.lookup(name, &self.cursor.context.names)
    }

    pub(super) fn declare(&mut self, name: Name, meaning: Meaning) {
        self.scopes.declare(name.symbol, meaning, &self.cursor.context.names);
    }

    /// `"operator" (punctuator | "(" ")" | "[" "]")`, or the word alone before the type of a
    /// conversion.
    fn operator_name(&mut self) -> Parse<(Name, FunctionKind)> {
        let keyword = self.cursor.advance();
        self.require_2021(keyword.span, "operator functions");
        let operator = self.cursor.kind();
        let Some(spelling) = operator.punctuation().filter(|_| operator != TokenKind::ColonColon)
        else {
            return Ok((
                Name { symbol: keyword.text, span: keyword.span },
                FunctionKind::Conversion,
            ));
        };
        self.cursor.advance();
        let closing = match operator {
            TokenKind::OpenParen => self.cursor.expect(TokenKind::CloseParen).map(|()| ")")?,
            TokenKind::OpenBracket => self.cursor.expect(TokenKind::CloseBracket).map(|()| "]")?,
            _ => "",
        };
        let symbol = self.cursor.context.names.intern(&format!("operator{spelling}{closing}"));
        Ok((
            Name { symbol, span: self.cursor.span_from(keyword.span) },
            FunctionKind::Operator(operator),
        ))
    }
}
