//! The text files that a build asks for beside the binary.

use std::path::{Path, PathBuf};

use super::streams::STANDARD_INPUT_NAME;
use crate::{Error, Output};

/// A rule for Make or Ninja which says that `product` is made from `sources`.
pub(super) fn dependency_rule(product: &Path, sources: &[PathBuf]) -> Result<String, Error> {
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

/// A C header that defines `variable` as an array of `bytes`.
pub(super) fn c_header(variable: &str, bytes: &[u8]) -> Result<String, Error> {
    let is_word =
        variable.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    if !is_word || !variable.starts_with(|first: char| !first.is_ascii_digit()) {
        return Err(Error::new(format!(
            "`{variable}` cannot name a variable in C: choose another with `-Vn`"
        )));
    }
    let row = |row: &[u8]| {
        format!(" {}\n", row.iter().map(|byte| format!(" {byte:#04x},")).collect::<String>())
    };
    Ok(format!(
        "const unsigned char {variable}[] = {{\n{}}};\n",
        bytes.chunks(12).map(row).collect::<String>()
    ))
}

/// The output's reflection as JSON.
pub(super) fn reflection(output: &Output) -> Result<String, Error> {
    let reflection = output
        .reflection()
        .ok_or_else(|| Error::new("only a binary or its assembly can be reflected"))?;
    serde_json::to_string_pretty(reflection)
        .map(|json| json + "\n")
        .map_err(|cause| Error::new(cause.to_string()))
}
