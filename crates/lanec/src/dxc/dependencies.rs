//! The list of included files, as build tools read it.

use std::path::{Path, PathBuf};

use crate::Error;
use crate::source::STANDARD_INPUT_NAME;

/// A rule for Make or Ninja which says that `product` is made from `sources`.
///
/// # Errors
///
/// For a path that Make has no way to spell.
pub fn dependency_rule(product: &Path, sources: &[PathBuf]) -> Result<String, Error> {
    let mut rule = escape_for_make(product)? + ":";
    for source in sources.iter().filter(|source| *source != STANDARD_INPUT_NAME) {
        rule += &format!(" \\\n  {}", escape_for_make(source)?);
    }
    Ok(rule + "\n")
}

fn escape_for_make(path: &Path) -> Result<String, Error> {
    let text =
        path.to_str().filter(|text| !text.contains(char::is_control) && !text.ends_with('\\'));
    let text = text.ok_or_else(|| Error::new(format!("a dependency file cannot name {path:?}")))?;
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '$' => escaped.push('$'),
            // Backslashes are doubled only where they would swallow the one that is added.
            ' ' | '#' => {
                escaped += &"\\".repeat(escaped.len() - escaped.trim_end_matches('\\').len() + 1)
            }
            _ => {}
        }
        escaped.push(character);
    }
    Ok(escaped)
}
