//! Response files: the argument `@FILE` stands for the arguments in that file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::{Error, FileSystem, Files};

/// Response files may name each other, so their number is limited.
const MOST_FILES: usize = 100;

/// Gives the arguments, and the files that were read for them.
pub(super) fn expand(arguments: &[OsString]) -> Result<(Vec<String>, Vec<PathBuf>), Error> {
    let text = |argument: &OsString| {
        argument
            .to_str()
            .map(String::from)
            .ok_or_else(|| Error::new(format!("{argument:?} is not UTF-8")))
    };
    let mut pending: Vec<String> = arguments.iter().rev().map(text).collect::<Result<_, _>>()?;
    let (mut expanded, mut files) = (Vec::new(), Vec::new());
    while let Some(argument) = pending.pop() {
        let Some(path) = argument.strip_prefix('@') else {
            expanded.push(argument);
            continue;
        };
        let refuse = |why: &dyn std::fmt::Display| {
            Error::new(format!("cannot read the response file `{path}`: {why}"))
        };
        if files.len() == MOST_FILES {
            return Err(refuse(&format_args!("the limit is {MOST_FILES} such files")));
        }
        let bytes = FileSystem.read(Path::new(path)).map_err(|cause| refuse(&cause))?;
        let mut words = Vec::new();
        for (line, number) in lanec_source::decode(&bytes).lines().zip(1..) {
            words.extend(split(line).ok_or_else(|| {
                refuse(&format_args!("a quotation is not closed in line {number}"))
            })?);
        }
        pending.extend(words.into_iter().rev());
        files.push(path.into());
    }
    Ok((expanded, files))
}

/// Splits a line as Windows does, where a backslash is special only before a double quote:
/// <https://learn.microsoft.com/cpp/c-language/parsing-c-command-line-arguments>. At the start of
/// an argument, a single quote opens a quotation too, and `#` opens a comment.
fn split(line: &str) -> Option<Vec<String>> {
    let mut characters = line.chars().peekable();
    let mut words = Vec::new();
    loop {
        while characters.next_if(char::is_ascii_whitespace).is_some() {}
        if characters.peek().is_none_or(|&first| first == '#') {
            return Some(words);
        }
        let mut word = String::new();
        let mut is_quoted = false;
        if characters.next_if_eq(&'\'').is_some() {
            word.extend(characters.peeking_take_while(|&each| each != '\''));
            characters.next()?;
        }
        while let Some(next) = characters.next_if(|each| is_quoted || !each.is_ascii_whitespace()) {
            match next {
                '"' if is_quoted && characters.next_if_eq(&'"').is_some() => word.push('"'),
                '"' => is_quoted = !is_quoted,
                '\\' => {
                    let count = 1 + characters.peeking_take_while(|&each| each == '\\').count();
                    let escapes = characters.peek() == Some(&'"');
                    word += &"\\".repeat(if escapes { count / 2 } else { count });
                    word.extend(characters.next_if(|_| escapes && count % 2 == 1));
                }
                _ => word.push(next),
            }
        }
        words.push((!is_quoted).then_some(word)?);
    }
}
