//! YAML as a tree that keeps positions, and scalars as text: a buffer's format decides what
//! `0x3C00` means.

mod number;
mod read;
mod write;

pub(crate) use number::{format_float, parse_double, parse_float, parse_integer};
pub(crate) use read::{Fields, Read, keywords};

use crate::error::{Error, Position, Result};
use libyaml_safer::{EventData, Mark, Parser};

const MAXIMUM_DEPTH: usize = 32;
/// This stands for `!` while parsing. It is a noncharacter, which Unicode keeps for such uses.
const HIDDEN_BANG: &str = "\u{FDD0}";

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub position: Position,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Scalar(String),
    Sequence(Vec<Node>),
    Mapping(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: String,
    pub position: Position,
    pub value: Node,
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self { position: Position::default(), value }
    }
}

impl Node {
    /// Reads the first document of `text`.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        // The parser panics on a tag before a comma, and on a block scalar that no line break ends.
        // The format has no use for tags, so they are read as text.
        let text = text.replace('!', HIDDEN_BANG) + "\n";
        let mut parser = Parser::new();
        parser.set_input(text.as_bytes());
        next_node(&mut parser, 0)?
            .ok_or_else(|| Position { line: 1, column: 1 }.error("the description is empty"))
    }

    pub(crate) fn scalar(text: impl ToString) -> Self {
        Value::Scalar(text.to_string()).into()
    }

    pub(crate) fn sequence(items: impl IntoIterator<Item = Self>) -> Self {
        Value::Sequence(items.into_iter().collect()).into()
    }

    pub(crate) fn mapping<'a>(entries: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        let entry = |(key, value): (&str, Self)| Entry {
            key: key.into(),
            position: Position::default(),
            value,
        };
        Value::Mapping(entries.into_iter().map(entry).collect()).into()
    }
}

/// Gives `None` at the end of the enclosing collection.
fn next_node(parser: &mut Parser<&[u8]>, depth: usize) -> Result<Option<Node>> {
    let event = parser.parse().map_err(syntax_error)?;
    let position = position_of(event.start_mark);
    position.require(depth <= MAXIMUM_DEPTH, "the description is nested too deeply")?;
    let value = match event.data {
        EventData::StreamStart { .. } | EventData::DocumentStart { .. } => {
            return next_node(parser, depth);
        }
        EventData::StreamEnd
        | EventData::DocumentEnd { .. }
        | EventData::SequenceEnd
        | EventData::MappingEnd => {
            return Ok(None);
        }
        EventData::Alias { .. } => return Err(position.error("YAML aliases are not supported")),
        EventData::Scalar { value, .. } => Value::Scalar(value.replace(HIDDEN_BANG, "!")),
        EventData::SequenceStart { .. } => Value::Sequence(
            std::iter::from_fn(|| next_node(parser, depth + 1).transpose())
                .collect::<Result<_>>()?,
        ),
        EventData::MappingStart { .. } => {
            let mut entries = Vec::new();
            while let Some(key) = next_node(parser, depth + 1)? {
                let value = next_node(parser, depth + 1)?
                    .ok_or_else(|| key.position.error("this key has no value"))?;
                entries.push(Entry { key: key.text()?.into(), position: key.position, value });
            }
            Value::Mapping(entries)
        }
    };
    Ok(Some(Node { position, value }))
}

fn position_of(mark: Mark) -> Position {
    Position { line: mark.line + 1, column: mark.column + 1 }
}

fn syntax_error(cause: libyaml_safer::Error) -> Error {
    let message = format!("invalid YAML: {}", cause.problem());
    match cause.problem_mark() {
        Some(mark) => position_of(mark).error(message),
        None => Error::new(message),
    }
}
