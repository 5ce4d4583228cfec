//! The error of reading or running a description.

use std::fmt;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A place in a description. Both numbers start at 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub line: u64,
    pub column: u64,
}

impl Position {
    pub(crate) fn error(self, message: impl Into<String>) -> Error {
        Error { message: message.into(), position: Some(self) }
    }

    pub(crate) fn require(self, holds: bool, message: impl fmt::Display) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(message.to_string())) }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.line, self.column)
    }
}

/// Why a description could not be read or run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    message: String,
    position: Option<Position>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), position: None }
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    /// The part of the description at fault, if the fault lies there.
    pub fn position(&self) -> Option<Position> {
        self.position
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position {
            Some(position) => write!(formatter, "{position}: {}", self.message),
            None => formatter.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}
