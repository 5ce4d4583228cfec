//! Writes outputs. Each is replaced whole or not at all, and none takes the place of an input.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use super::streams;
use crate::Error;
use crate::source::STANDARD_INPUT_NAME;

const TEMPORARY_PREFIX: &str = ".lanec-";
const TEMPORARY_SUFFIX: &str = ".tmp";

/// The path and the contents of each file to write. The path `-` is standard output.
pub(super) type Outputs = Vec<(PathBuf, Vec<u8>)>;

fn refusal(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot write `{}`: {cause}", path.display()))
}

/// Writes all of `outputs`, or none if they do not pass [`check`].
pub(super) fn write_all(outputs: &Outputs, inputs: &[PathBuf]) -> Result<(), Error> {
    check(outputs.iter().map(|(path, _)| path), inputs)?;
    outputs.iter().try_for_each(|(path, bytes)| write(path, bytes))
}

/// Refuses an output that is the same file as another or as an input, under whatever name.
pub(super) fn check(
    outputs: impl IntoIterator<Item: AsRef<Path>>,
    inputs: impl IntoIterator<Item: AsRef<Path>>,
) -> Result<(), Error> {
    let mut places = HashMap::new();
    let mut sizes = HashSet::new();
    for output in outputs {
        let path = output.as_ref();
        let existing = fs::metadata(path).ok();
        // A stream or a device takes any number of outputs.
        if path == "-" || existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            continue;
        }
        sizes.extend(existing.map(|existing| existing.len()));
        if let Some(other) = places.insert(resolved(path), path.to_owned()) {
            return Err(refusal(path, format_args!("`{}` is an output too", other.display())));
        }
    }
    for input in inputs.into_iter().take_while(|_| !sizes.is_empty()) {
        let is_standard = input.as_ref() == STANDARD_INPUT_NAME;
        let input = if is_standard { Path::new("/dev/stdin") } else { input.as_ref() };
        // The size rules out nearly all inputs, at less cost than following their links.
        if fs::metadata(input).is_ok_and(|input| sizes.contains(&input.len()))
            && let Some(output) = places.get(&resolved(input))
        {
            return Err(refusal(output, "it is one of the sources"));
        }
    }
    Ok(())
}

/// Gives the canonical path of a file, which need not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let existing = path.ancestors().find_map(|start| Some((start, fs::canonicalize(start).ok()?)));
    let Some((start, mut real)) = existing else { return path };
    for step in path.components().skip(start.components().count()) {
        match step {
            Component::ParentDir => _ = real.pop(),
            _ => real.push(step),
        }
    }
    real
}

/// Writes an output that has passed [`check`].
pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let written = match fs::metadata(path) {
        _ if path == "-" => return streams::print(bytes),
        Err(_) => replace(path, bytes),
        // A device or a pipe cannot be replaced.
        Ok(existing) if !existing.is_file() => fs::write(path, bytes),
        Ok(_) => fs::canonicalize(path).and_then(|real| replace(&real, bytes)),
    };
    written.map_err(|cause| refusal(path, cause))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // `tempfile_in` is not used, since only their owner may read its files.
    let mut file = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .suffix(TEMPORARY_SUFFIX)
        .make_in(path.parent().unwrap_or(path), create_locked)?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

/// The lock tells [`clear_abandoned`] that the file's writer is alive.
fn create_locked(path: &Path) -> io::Result<File> {
    let file = File::create_new(path)?;
    // If the file was cleared before it was locked, this error asks for another name.
    let was_cleared = file.lock().is_ok() && !path.exists();
    if was_cleared { Err(io::ErrorKind::AlreadyExists.into()) } else { Ok(file) }
}

/// Removes the temporary files that interrupted commands have left in a folder.
pub(super) fn clear_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_temporary = entry.file_name().to_str().is_some_and(|name| {
            name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX)
        });
        if is_temporary
            && let Ok(file) = File::open(entry.path())
            && file.try_lock().is_ok()
        {
            _ = fs::remove_file(entry.path());
        }
    }
}
