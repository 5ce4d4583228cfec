//! A parser's place in the tokens, and the bounds on its recursion and backtracking.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use lanec_source::{Context, Diagnostic, Span, Symbol, Token, TokenKind, token_index};
use rustc_hash::FxHashMap;

use crate::literal::{LiteralError, NumberLiteral, parse_number};
use crate::words::KEYWORDS;
use crate::{Keyword, Name, WordTable};

/// How deep the rules of the grammar may recurse: one level for each bracket, prefix
/// operator or statement, and two for a call.
const MAX_NESTING: u32 = 2048;
/// How tall a tree may grow by chains such as `a + b + ...` and `else if`, which later stages walk
/// by recursion.
const MAX_TREE_HEIGHT: u32 = 16_384;
/// How often the average token may be read again.
const MAX_REREADS: usize = 32;

/// A syntax error that has been reported already.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

pub type Parse<T> = Result<T, Reported>;

/// A place to come back to.
#[derive(Clone, Copy)]
pub struct Mark {
    pub(crate) position: usize,
    current: Token,
    previous_end: u32,
}

/// What a cursor carries from one declaration to the next.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    /// How many tokens of the source have been read, those of pragmas among them.
    pub position: usize,
    previous_end: Option<u32>,
    rereads: usize,
}

pub struct Cursor<'a> {
    pub context: &'a mut Context,
    /// Whether `>` closes a list of template arguments here instead of comparing.
    pub is_within_angles: bool,
    /// The tokens outside pragmas and an `End`; then each pragma's words and an `End`.
    pub(crate) tokens: Cow<'a, [Token]>,
    /// The pragmas that have not been visited, the last first. Each has the position of the token
    /// that it precedes, and the position of its own words.
    pragmas: Vec<(usize, usize)>,
    /// The position that the pragma being visited precedes.
    open_pragma: Option<usize>,
    here: Mark,
    keywords: WordTable<Keyword>,
    /// The value of each spelling so far. A source has few, and uses them often.
    numbers: FxHashMap<Symbol, NumberLiteral>,
    depth: u32,
    /// The height of the tallest tree made at this depth.
    height: u32,
    rereads: usize,
    most_rereads: usize,
    has_stopped: bool,
}

impl<'a> Cursor<'a> {
    /// `tokens` are those of the source that come after `progress`.
    pub fn new(context: &'a mut Context, tokens: &'a [Token], progress: Progress) -> Self {
        let most_rereads = most_rereads(progress.position + tokens.len());
        let previous_end = progress.previous_end.unwrap_or(tokens[0].span.start);
        let (tokens, pragmas) = set_pragmas_aside(tokens);
        Cursor {
            is_within_angles: false,
            pragmas,
            open_pragma: None,
            here: Mark { position: 0, current: tokens[0], previous_end },
            keywords: WordTable::new(&context.names, KEYWORDS),
            numbers: FxHashMap::default(),
            depth: 0,
            height: 0,
            rereads: progress.rereads,
            most_rereads,
            has_stopped: false,
            tokens,
            context,
        }
    }

    #[inline]
    pub fn token(&self) -> Token {
        self.here.current
    }

    #[inline]
    pub fn kind(&self) -> TokenKind {
        self.here.current.kind
    }

    #[inline]
    pub fn span(&self) -> Span {
        self.here.current.span
    }

    pub fn spelling(&self) -> &str {
        self.here.current.spelling(&self.context.names)
    }

    /// The value of the current token, which is a `Number`.
    pub fn number(&mut self) -> Result<NumberLiteral, LiteralError> {
        let text = self.here.current.text;
        Ok(match self.numbers.entry(text) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => *new.insert(parse_number(self.context.names.resolve(text))?),
        })
    }

    #[inline]
    pub fn keyword(&self) -> Option<Keyword> {
        self.keywords.get(self.here.current.text)
    }

    #[inline]
    pub fn peek_keyword(&self, distance: usize) -> Option<Keyword> {
        self.keywords.get(self.peek(distance).text)
    }

    /// The token `distance` after the current one. Stop looking at the first `End`.
    #[inline]
    pub fn peek(&self, distance: usize) -> Token {
        self.tokens[(self.here.position + distance).min(self.tokens.len() - 1)]
    }

    #[inline]
    pub fn at(&self, kind: TokenKind) -> bool {
        self.kind() == kind
    }

    /// Takes the current token. `End` is never passed.
    #[inline]
    pub fn advance(&mut self) -> Token {
        let token = self.here.current;
        if token.kind != TokenKind::End {
            let position = self.here.position + 1;
            self.here =
                Mark { position, current: self.tokens[position], previous_end: token.span.end };
        }
        token
    }

    #[inline]
    pub fn eat(&mut self, kind: TokenKind) -> bool {
        let is_here = self.at(kind);
        if is_here {
            self.advance();
        }
        is_here
    }

    #[inline]
    pub(crate) fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        self.keyword() == Some(keyword) && self.eat(TokenKind::Identifier)
    }

    /// Takes an identifier that is special only here.
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.spelling() == word && self.eat(TokenKind::Identifier)
    }

    /// Takes the punctuator `kind`.
    #[inline]
    pub fn expect(&mut self, kind: TokenKind) -> Parse<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected_punctuator(kind)) }
    }

    /// Takes an identifier that is no keyword of the shared grammar.
    #[inline]
    pub fn expect_name(&mut self) -> Parse<Name> {
        if !self.at(TokenKind::Identifier) || self.keyword().is_some() {
            return Err(self.expected("a name"));
        }
        let token = self.advance();
        Ok(Name { symbol: token.text, span: token.span })
    }

    /// Takes one `>`, even if it is only the first character of `>>`, `>=` or `>>=`.
    pub fn eat_closing_angle(&mut self) -> bool {
        let rest = match self.kind() {
            TokenKind::ShiftRight => TokenKind::Greater,
            TokenKind::GreaterEqual => TokenKind::Equal,
            TokenKind::ShiftRightEqual => TokenKind::GreaterEqual,
            _ => return self.eat(TokenKind::Greater),
        };
        let Span { start, end } = self.span();
        self.here.previous_end = end.min(start + 1);
        self.here.current =
            Token::new(rest, Symbol::EMPTY, Span { start: self.here.previous_end, end });
        true
    }

    /// The span from the start of `first` to the end of the last token taken.
    #[inline]
    pub fn span_from(&self, first: Span) -> Span {
        Span { start: first.start, end: self.here.previous_end }
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        self.here
    }

    /// How many tokens of code come before the current token, or before the pragma being visited.
    #[inline]
    pub fn position(&self) -> usize {
        self.open_pragma.unwrap_or(self.here.position)
    }

    /// Ends a declaration outside all others. Unless it has left something unfinished, this gives
    /// what a cursor on another source that begins with the same tokens needs to go on from here.
    #[inline]
    pub fn finish_declaration(&mut self) -> Option<Progress> {
        self.height = 0;
        let position = token_index(self.here.previous_end)? + 1;
        let has_unvisited_pragma =
            self.pragmas.last().is_some_and(|&(before, _)| before < self.here.position);
        (!has_unvisited_pragma && self.rereads <= most_rereads(position)).then_some(Progress {
            position,
            previous_end: Some(self.here.previous_end),
            rereads: self.rereads,
        })
    }

    /// Passes `count` tokens, of which none is an `End`.
    pub(crate) fn skip(&mut self, count: usize) {
        if count > 0 {
            let position = self.here.position + count;
            let previous_end = self.tokens[position - 1].span.end;
            self.here = Mark { position, current: self.tokens[position], previous_end };
        }
    }

    /// Goes to `mark`, to read again from there.
    pub fn rewind(&mut self, mark: Mark) -> Parse<()> {
        self.charge_rereading(self.here.position.saturating_sub(mark.position))?;
        self.here = mark;
        Ok(())
    }

    /// Counts tokens that were looked at ahead and will be read again, which nesting could make
    /// exponential.
    pub fn charge_rereading(&mut self, tokens: usize) -> Parse<()> {
        self.rereads += tokens;
        if self.has_stopped {
            Err(Reported)
        } else if self.rereads > self.most_rereads {
            let what = "the number of times the parser reads a token";
            Err(self.stop_at_limit(what, MAX_REREADS as u32))
        } else {
            Ok(())
        }
    }

    /// Adds a diagnostic. When the list is full, the rest of the tokens are dropped.
    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        if !self.has_stopped {
            self.context.diagnostics.push(diagnostic);
        }
        if self.context.diagnostics.is_full() {
            self.stop();
        }
        Reported
    }

    #[cold]
    pub fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.report(Diagnostic::error(span, message))
    }

    /// Counts one more link of a chain that is parsed by a loop.
    #[inline]
    pub fn grow_chain(&mut self) -> Parse<()> {
        self.height += 1;
        if self.height + self.depth > MAX_TREE_HEIGHT {
            return Err(self.stop_at_limit(
                "the depth of an expression or a chain of `else if`",
                MAX_TREE_HEIGHT,
            ));
        }
        Ok(())
    }

    /// Returns what `leave` needs.
    #[inline]
    pub(crate) fn enter(&mut self) -> Parse<u32> {
        if self.depth == MAX_NESTING {
            return Err(self.stop_at_limit("nesting", MAX_NESTING));
        }
        self.depth += 1;
        Ok(std::mem::take(&mut self.height))
    }

    #[inline]
    pub(crate) fn leave(&mut self, outer_height: u32) {
        self.depth -= 1;
        self.height = outer_height.max(self.height + 1);
    }

    /// Moves into the first pragma not yet visited that lies before the current token, and returns
    /// the way back.
    #[inline]
    pub(crate) fn enter_pragma(&mut self) -> Option<Mark> {
        let (before, words) = self.pragmas.pop_if(|&mut (before, _)| {
            before <= self.here.position && self.open_pragma.is_none()
        })?;
        self.open_pragma = Some(before);
        let inside = Mark { position: words, current: self.tokens[words], ..self.here };
        Some(std::mem::replace(&mut self.here, inside))
    }

    pub(crate) fn leave_pragma(&mut self, outside: Mark) {
        self.open_pragma = None;
        if !self.has_stopped {
            self.here = outside;
        }
    }

    #[cold]
    pub(crate) fn stop_at_limit(&mut self, what: &str, limit: u32) -> Reported {
        self.report(Diagnostic::limit(self.span(), format!("{what} exceeds the limit of {limit}")));
        self.stop();
        Reported
    }

    /// Jumps to the end and silences the errors that unwinding from there would make.
    fn stop(&mut self) {
        self.has_stopped = true;
        self.pragmas.clear();
        self.here.position = self.tokens.len() - 1;
        self.here.current = self.tokens[self.here.position];
    }
}

fn most_rereads(tokens: usize) -> usize {
    (tokens + 1024) * MAX_REREADS
}

/// A pragma may stand between any two tokens, so the grammar must not meet them.
fn set_pragmas_aside(tokens: &[Token]) -> (Cow<'_, [Token]>, Vec<(usize, usize)>) {
    if tokens.iter().all(|token| token.kind != TokenKind::Pragma) {
        return (tokens.into(), Vec::new());
    }
    let mut code = Vec::with_capacity(tokens.len());
    let mut words = Vec::new();
    let mut pragmas = Vec::new();
    let mut rest = tokens;
    while let Some(start) = rest.iter().position(|token| token.kind == TokenKind::Pragma) {
        code.extend_from_slice(&rest[..start]);
        pragmas.push((code.len(), words.len()));
        rest = &rest[start + 1..];
        let is_word = |token: &&Token| {
            !matches!(token.kind, TokenKind::Pragma | TokenKind::PragmaEnd | TokenKind::End)
        };
        let (inside, after) = rest.split_at(rest.iter().take_while(is_word).count());
        words.extend_from_slice(inside);
        words.push(Token::new(TokenKind::End, Symbol::EMPTY, after[0].span));
        rest = &after[usize::from(after[0].kind != TokenKind::End)..];
    }
    code.extend_from_slice(rest);
    let pragmas =
        pragmas.into_iter().rev().map(|(before, start)| (before, code.len() + start)).collect();
    code.append(&mut words);
    (code.into(), pragmas)
}
