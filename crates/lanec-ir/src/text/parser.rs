//! The cursor over the text form, and the names that it has seen.

use std::fmt;

use rustc_hash::FxHashMap;

use super::Text;
use crate::{FunctionId, Global, Module, Type};

const MAX_NESTING: u32 = 200;

#[derive(Debug, PartialEq, Eq)]
pub struct ParseError {
    /// The position of the error, in bytes from the start of the text.
    pub offset: usize,
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "byte {}: {}", self.offset, self.message)
    }
}

impl std::error::Error for ParseError {}

pub(super) type Parsed<T> = Result<T, ParseError>;

#[derive(Default)]
pub(crate) struct Parser<'t> {
    text: &'t str,
    pub(super) position: usize,
    nesting: u32,
    pub(super) module: Module,
    pub(super) globals: FxHashMap<&'t str, Global>,
    pub(super) functions: FxHashMap<&'t str, FunctionId>,
    pub(super) structs: FxHashMap<&'t str, Type>,
}

impl<'t> Parser<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        Parser { text, ..Parser::default() }
    }

    pub(super) fn fail<T>(&mut self, message: impl Into<String>) -> Parsed<T> {
        self.rest();
        Err(ParseError { offset: self.position, message: message.into() })
    }

    /// Skips blanks and comments.
    pub(super) fn rest(&mut self) -> &'t str {
        let mut rest = self.text[self.position..].trim_start();
        while rest.starts_with("//") {
            rest = rest.split_once('\n').map_or("", |(_, after)| after.trim_start());
        }
        self.position = self.text.len() - rest.len();
        rest
    }

    /// Whether nothing but a comment follows on this line.
    pub(super) fn at_line_end(&self) -> bool {
        let before = self.text[..self.position].trim_end().len();
        let rest = self.text[before..].trim_start_matches([' ', '\t', '\r']);
        rest.is_empty() || rest.starts_with('\n') || rest.starts_with("//")
    }

    /// A name or number with its sigil and any quoted part, or else one character.
    pub(super) fn peek(&mut self) -> &'t str {
        let rest = self.rest();
        let (mut is_quoted, mut is_escaped) = (false, false);
        let length = rest.find(|character: char| {
            let belongs =
                is_quoted || character.is_ascii_alphanumeric() || "_.-+%^$@#\"".contains(character);
            is_quoted ^= character == '"' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
            !belongs
        });
        match length {
            Some(0) => &rest[..rest.ceil_char_boundary(1)],
            _ => &rest[..length.unwrap_or(rest.len())],
        }
    }

    pub(super) fn next(&mut self) -> &'t str {
        let word = self.peek();
        self.position += word.len();
        word
    }

    pub(super) fn eat(&mut self, word: &str) -> bool {
        self.peek() == word && !self.next().is_empty()
    }

    pub(super) fn expect(&mut self, word: &str) -> Parsed<&mut Self> {
        if self.eat(word) { Ok(self) } else { self.fail(format!("expected `{word}`")) }
    }

    pub(crate) fn word_as<T>(
        &mut self,
        what: &str,
        read: impl FnOnce(&'t str) -> Option<T>,
    ) -> Parsed<T> {
        let found = read(self.peek());
        self.take(what, found)
    }

    /// Moves past the next word if it was found to mean something.
    pub(super) fn take<T>(&mut self, what: &str, found: Option<T>) -> Parsed<T> {
        let Some(found) = found else { return self.fail(format!("expected {what}")) };
        self.next();
        Ok(found)
    }

    pub(super) fn parse<T: Text>(&mut self) -> Parsed<T> {
        self.nested(T::parse)
    }

    pub(super) fn parse_after<T: Text>(&mut self, keyword: &str) -> Parsed<Option<T>> {
        self.eat(keyword).then(|| self.parse()).transpose()
    }

    pub(super) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return self.fail(format!("nested more than {MAX_NESTING} deep"));
        }
        self.nesting += 1;
        let result = inner(self);
        self.nesting -= 1;
        result
    }

    /// Items with commas between them, up to and including `close`.
    pub(super) fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(self.nested(&mut item)?);
        }
        Ok(items)
    }
}

/// Undoes the escapes of Rust's `{:?}`.
pub(super) fn unquote(word: &str) -> Option<String> {
    let mut characters = word.strip_prefix('"')?.strip_suffix('"')?.chars();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        text.push(match (character == '\\').then(|| characters.next()) {
            None => character,
            Some(Some('n')) => '\n',
            Some(Some('r')) => '\r',
            Some(Some('t')) => '\t',
            Some(Some('0')) => '\0',
            Some(Some('u')) => {
                let digits: String =
                    characters.by_ref().skip(1).take_while(|&digit| digit != '}').collect();
                char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
            }
            Some(escaped) => escaped?,
        });
    }
    Some(text)
}
