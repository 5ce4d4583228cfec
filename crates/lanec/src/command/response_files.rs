//! Response files: the argument `@FILE` stands for the arguments in that file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::words::split;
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
