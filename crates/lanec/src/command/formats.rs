//! The text files that a build asks for beside the binary.

use crate::{Error, Output};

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
