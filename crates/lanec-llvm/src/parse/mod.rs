//! Reads LLVM IR text in one pass. A name gets its handle where it is first seen, used or defined.

mod attribute;
mod check;
mod constant;
mod foreign;
mod function;
mod lexer;
mod metadata;
mod module;
mod operation;
mod scope;
mod types;

use std::fmt::Display;
use std::str::FromStr;

use lanec_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::tree::{Constant, Global, Instruction, Module, Node, Symbol, Type};
use function::Body;
use lexer::{Kind, Token};
pub(crate) use lexer::{is_name_byte, raw_byte};
use scope::{Name, Scope};

/// How deeply types, constants and metadata may nest, so that no walk over them overflows the
/// stack.
const NESTING_LIMIT: u32 = 1024;
const LONGEST_SPELLING: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    pub span: Span,
    pub message: String,
}

type Parsed<T> = Result<T, Box<ParseError>>;

/// Parses a module and drops its debug information. Spans are `base` plus the byte offset.
pub fn parse(text: &str, base: u32) -> Result<Module, Box<ParseError>> {
    if u32::try_from(text.len()).ok().and_then(|length| length.checked_add(base)).is_none() {
        return fail(Span { start: base, end: base }, "the module is too large");
    }
    let mut parser = Parser {
        text,
        base,
        token: lexer::token_at(text, 0),
        previous_end: 0,
        depth: 0,
        code_space: 0,
        next_global_number: 0,
        module: Module::default(),
        body: Body::default(),
        globals: Scope::default(),
        global_uses: Vec::new(),
        intrinsic_calls: Vec::new(),
        named_types: Scope::default(),
        type_aliases: FxHashMap::default(),
        nodes: Scope::default(),
        debug_nodes: FxHashSet::default(),
        spelt_types: FxHashMap::default(),
        spelt_constants: FxHashMap::default(),
        instructions: Vec::new(),
    };
    parser.module()?;
    Ok(parser.module)
}

struct Parser<'a> {
    text: &'a str,
    base: u32,
    token: Token<'a>,
    previous_end: usize,
    depth: u32,
    /// The address space of functions that name none.
    code_space: u32,
    next_global_number: u32,
    module: Module,
    body: Body,
    globals: Scope<Global>,
    /// The address space that each operand expects of a global.
    global_uses: Vec<(Global, u32, Span)>,
    /// The name, the function type and the span of each call of an intrinsic.
    intrinsic_calls: Vec<(Symbol, Type, Span)>,
    named_types: Scope<Type>,
    /// The names of types that are no structs.
    type_aliases: FxHashMap<Symbol, Type>,
    nodes: Scope<Node>,
    debug_nodes: FxHashSet<Node>,
    /// Caches the type of each short spelling, so that it is parsed only once.
    spelt_types: FxHashMap<&'a str, Type>,
    spelt_constants: FxHashMap<(Type, &'a str), Constant>,
    /// The instructions of the block that is being parsed.
    instructions: Vec<Instruction>,
}

#[cold]
fn fail<T>(span: Span, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(ParseError { span, message: message.into() }))
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Token<'a> {
        let taken = self.token;
        self.previous_end = taken.end;
        self.token = lexer::token_at(self.text, taken.end);
        taken
    }

    /// The text from this token on that may be a whole type or constant: a word, a number, or
    /// something short in brackets, such as `<4 x float>` or `ptr addrspace(1)`.
    #[inline]
    fn spelling(&self) -> Option<&'a str> {
        let Token { start, .. } = self.token;
        let rest = &self.text.as_bytes()[start..];
        let close = match (self.token.kind, self.token.text) {
            (Kind::Punctuation(b'<'), _) if rest.get(1).is_some_and(u8::is_ascii_alphanumeric) => {
                b'>'
            }
            (Kind::Word, "target" | "splat") => b')',
            (Kind::Word, "ptr") if rest.starts_with(b"ptr addrspace(") => b')',
            (Kind::Word, "ptr")
                if !rest.starts_with(b"ptr %") && self.peek().text == "addrspace" =>
            {
                return None;
            }
            (Kind::Word | Kind::Number, _) => return Some(&self.text[start..self.token.end]),
            _ => return None,
        };
        memchr::memchr(close, &rest[..rest.len().min(LONGEST_SPELLING)])
            .map(|last| &self.text[start..=start + last])
    }

    /// Skips a spelling whose meaning was found in the cache.
    fn skip(&mut self, spelling: &str) {
        self.token.end = self.token.start + spelling.len();
        self.advance();
    }

    fn peek(&self) -> Token<'a> {
        lexer::token_at(self.text, self.token.end)
    }

    fn span(&self) -> Span {
        Span { start: self.base + self.token.start as u32, end: self.base + self.token.end as u32 }
    }

    /// The span from `first` to the last token that was consumed.
    fn span_from(&self, first: Span) -> Span {
        Span { start: first.start, end: self.base + self.previous_end as u32 }
    }

    #[cold]
    fn expected<T>(&self, what: impl Display) -> Parsed<T> {
        let message = match self.token.kind {
            Kind::End => format!("expected {what}, but the text ends here"),
            Kind::UnclosedString => "this string has no closing quote".to_owned(),
            _ => format!(
                "expected {what}, found `{:.40}`",
                &self.text[self.token.start..self.token.end]
            ),
        };
        fail(self.span(), message)
    }

    /// The current token if it is a word, and otherwise nothing.
    fn word(&self) -> &'a str {
        if self.token.kind == Kind::Word { self.token.text } else { "" }
    }

    fn at(&self, punctuation: u8) -> bool {
        self.token.kind == Kind::Punctuation(punctuation)
    }

    fn advance_if(&mut self, condition: bool) -> bool {
        if condition {
            self.advance();
        }
        condition
    }

    fn eat(&mut self, punctuation: u8) -> bool {
        self.advance_if(self.at(punctuation))
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.advance_if(self.word() == word)
    }

    /// Takes a comma and `word` if both are next.
    fn eat_clause(&mut self, word: &str) -> bool {
        let Some(next) = self
            .at(b',')
            .then(|| self.peek())
            .filter(|next| next.kind == Kind::Word && next.text == word)
        else {
            return false;
        };
        self.token = next;
        self.advance_if(true)
    }

    fn eat_keyword<T>(&mut self, recognise: impl Fn(&str) -> Option<T>) -> Option<T> {
        let keyword = recognise(self.word())?;
        self.advance();
        Some(keyword)
    }

    fn keyword<T>(&mut self, recognise: impl Fn(&str) -> Option<T>, what: &str) -> Parsed<T> {
        self.eat_keyword(recognise).map_or_else(|| self.expected(what), Ok)
    }

    #[inline]
    fn expect(&mut self, punctuation: u8) -> Parsed<()> {
        if self.eat(punctuation) {
            Ok(())
        } else {
            self.expected(format_args!("`{}`", char::from(punctuation)))
        }
    }

    fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(format_args!("`{word}`")) }
    }

    fn number<T: FromStr>(&mut self) -> Parsed<T> {
        self.number_in(Kind::Number)
    }

    #[inline]
    fn number_in<T: FromStr>(&mut self, kind: Kind) -> Parsed<T> {
        match self.token.text.parse() {
            Ok(number) if self.token.kind == kind => {
                self.advance();
                Ok(number)
            }
            _ => self.expected("a whole number in range"),
        }
    }

    /// Takes a token of the given kind and interns its text.
    fn symbol(&mut self, kind: Kind, what: &str) -> Parsed<Symbol> {
        if self.token.kind != kind {
            return self.expected(what);
        }
        let token = self.advance();
        if !token.quoted || token.text.is_ascii() && !token.text.contains('\\') {
            return Ok(self.module.symbols.intern(token.text));
        }
        Ok(self.module.symbols.intern(&lexer::as_symbol(&lexer::unescape(token.text))))
    }

    fn string(&mut self) -> Parsed<Symbol> {
        self.symbol(Kind::String, "a string")
    }

    #[inline]
    fn name(&mut self, kind: Kind, what: &str) -> Parsed<Name> {
        if self.token.kind == kind
            && !self.token.quoted
            && self.token.text.as_bytes()[0].is_ascii_digit()
        {
            return self.number_in(kind).map(Name::Number);
        }
        self.symbol(kind, what).map(Name::Text)
    }

    /// Parses items separated by commas, up to and including `close`.
    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(b',') {
                return self.expect(close);
            }
        }
    }

    fn collect<T>(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        self.list(close, |parser| item(parser).map(|item| items.push(item)))?;
        Ok(items)
    }

    /// Takes balanced parentheses and gives the text between them.
    fn parenthesised_text(&mut self) -> Parsed<&'a str> {
        let start = self.token.end;
        self.expect(b'(')?;
        let mut open = 1usize;
        while open > 0 {
            match self.token.kind {
                Kind::Punctuation(b'(') => open += 1,
                Kind::Punctuation(b')') => open -= 1,
                Kind::End | Kind::UnclosedString => return self.expected("`)`"),
                _ => {}
            }
            self.advance();
        }
        Ok(&self.text[start..self.previous_end - 1])
    }

    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == NESTING_LIMIT {
            return fail(
                self.span(),
                format!("this is nested more than {NESTING_LIMIT} levels deep"),
            );
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }
}
