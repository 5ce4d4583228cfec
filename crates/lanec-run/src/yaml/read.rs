//! Typed reading of the tree. A key that nothing reads is an error, so a misspelt one cannot pass
//! unseen.

use super::{Entry, Node, Value, parse_double, parse_float, parse_integer};
use crate::error::{Position, Result};

pub(crate) trait Read: Sized {
    fn read(node: &Node) -> Result<Self>;
}

impl Node {
    pub(crate) fn text(&self) -> Result<&str> {
        match &self.value {
            Value::Scalar(text) => Ok(text),
            _ => Err(self.position.error("expected a single value")),
        }
    }

    pub(crate) fn items(&self) -> Result<&[Node]> {
        match &self.value {
            Value::Sequence(items) => Ok(items),
            Value::Scalar(text) if text.is_empty() => Ok(&[]),
            _ => Err(self.position.error("expected a list")),
        }
    }

    /// Gives the elements of something with an `ArraySize`. They are a list of that many, except
    /// that a single element stands alone.
    pub(crate) fn array_elements(&self, array_size: u32) -> Result<&[Node]> {
        let elements = if array_size == 1 { std::slice::from_ref(self) } else { self.items()? };
        let message =
            format_args!("ArraySize is {array_size}, but there are {} lists", elements.len());
        self.position.require(elements.len() == array_size as usize, message)?;
        Ok(elements)
    }

    pub(crate) fn convert<T>(
        &self,
        what: &str,
        convert: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T> {
        let text = self.text()?;
        convert(text).ok_or_else(|| self.position.error(format!("expected {what}, found '{text}'")))
    }

    /// Reads a mapping, and refuses the keys that `read` did not ask for.
    pub(crate) fn fields<'a, T>(
        &'a self,
        read: impl FnOnce(&mut Fields<'a>) -> Result<T>,
    ) -> Result<T> {
        let Value::Mapping(entries) = &self.value else {
            return Err(self.position.error("expected keys with values"));
        };
        let mut fields = Fields { position: self.position, entries, known: Vec::new() };
        let result = read(&mut fields)?;
        for (index, Entry { key, position, .. }) in entries.iter().enumerate() {
            if !fields.known.contains(&key.as_str()) {
                return Err(position.error(format!(
                    "unknown key '{key}'; the keys here are {}",
                    fields.known.join(", ")
                )));
            }
            position.require(
                entries[..index].iter().all(|other| other.key != *key),
                format_args!("'{key}' is repeated"),
            )?;
        }
        Ok(result)
    }
}

pub(crate) struct Fields<'a> {
    pub position: Position,
    entries: &'a [Entry],
    known: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    pub(crate) fn node(&mut self, key: &'static str) -> Option<&'a Node> {
        self.known.push(key);
        self.entries.iter().find(|entry| entry.key == key).map(|entry| &entry.value)
    }

    pub(crate) fn required_node(&mut self, key: &'static str) -> Result<&'a Node> {
        self.node(key).ok_or_else(|| self.position.error(format!("missing required key '{key}'")))
    }

    pub(crate) fn required<T: Read>(&mut self, key: &'static str) -> Result<T> {
        T::read(self.required_node(key)?)
    }

    pub(crate) fn optional<T: Read>(&mut self, key: &'static str) -> Result<Option<T>> {
        self.node(key).map(T::read).transpose()
    }

    pub(crate) fn or<T: Read>(&mut self, key: &'static str, default: T) -> Result<T> {
        Ok(self.optional(key)?.unwrap_or(default))
    }

    /// Reads a number within `range`. The key is required unless there is a default.
    pub(crate) fn bounded(
        &mut self,
        key: &'static str,
        range: std::ops::RangeInclusive<u32>,
        default: Option<u32>,
    ) -> Result<u32> {
        let value = match default {
            Some(default) => self.or(key, default)?,
            None => self.required(key)?,
        };
        let message =
            format_args!("{key} is {value}, but must be from {} to {}", range.start(), range.end());
        self.position.require(range.contains(&value), message)?;
        Ok(value)
    }

    /// Reads a list of mappings, which is empty if the key is absent.
    pub(crate) fn list<T>(
        &mut self,
        key: &'static str,
        mut read: impl FnMut(&mut Fields<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.node(key)
            .map_or(Ok(&[][..]), Node::items)?
            .iter()
            .map(|item| item.fields(&mut read))
            .collect()
    }

    /// Reads a mapping that may be absent.
    pub(crate) fn section<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&mut Fields<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.node(key).map(|node| node.fields(read)).transpose()
    }
}

impl Node {
    /// The index of the first of `names` that this scalar refers to.
    pub(crate) fn resolve<'a>(
        &self,
        what: &str,
        names: impl IntoIterator<Item = &'a String>,
    ) -> Result<usize> {
        let name = self.text()?;
        let index = names.into_iter().position(|candidate| candidate == name);
        index.ok_or_else(|| self.position.error(format!("there is no {what} named '{name}'")))
    }
}

impl Read for String {
    fn read(node: &Node) -> Result<Self> {
        node.text().map(Into::into)
    }
}

impl Read for u32 {
    fn read(node: &Node) -> Result<Self> {
        node.convert("an unsigned 32-bit integer", |text| parse_integer(text)?.try_into().ok())
    }
}

impl Read for f32 {
    fn read(node: &Node) -> Result<Self> {
        node.convert("a number", parse_float)
    }
}

impl Read for f64 {
    fn read(node: &Node) -> Result<Self> {
        node.convert("a number", parse_double)
    }
}

impl Read for bool {
    fn read(node: &Node) -> Result<Self> {
        node.convert("true or false", |text| text.to_ascii_lowercase().parse().ok())
    }
}

impl<T: Read> Read for Vec<T> {
    fn read(node: &Node) -> Result<Self> {
        node.items()?.iter().map(T::read).collect()
    }
}

impl<T: Read, const LENGTH: usize> Read for [T; LENGTH] {
    fn read(node: &Node) -> Result<Self> {
        let wrong_length = |items: Vec<T>| {
            node.position.error(format!("expected {LENGTH} values, found {}", items.len()))
        };
        Vec::read(node)?.try_into().map_err(wrong_length)
    }
}

/// Defines an enum that is read from the names of its variants.
macro_rules! keywords {
    ($(#[$attribute:meta])* $visibility:vis enum $name:ident { $($variant:ident),* $(,)? }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $visibility enum $name { $($variant),* }

        impl $crate::yaml::Read for $name {
            fn read(node: &$crate::yaml::Node) -> $crate::error::Result<Self> {
                node.convert(concat!("one of" $(, " ", stringify!($variant))*), |text| match text {
                    $(stringify!($variant) => Some(Self::$variant),)*
                    _ => None,
                })
            }
        }
    };
}
pub(crate) use keywords;
