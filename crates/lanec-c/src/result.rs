//! What a compilation gives. A result owns all that its functions point to.

use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::path::PathBuf;
use std::ptr::null;

use lanec::{Diagnostic, Error, Output, Severity};

use crate::choices::{LanecPart, PARTS};

/// An error or a warning.
#[repr(C)]
pub struct LanecDiagnostic {
    pub is_error: bool,
    /// The name of a warning, or null.
    pub name: *const c_char,
    /// What is wrong, in one line.
    pub message: *const c_char,
    /// The file at fault, or null.
    pub file: *const c_char,
    /// The line is counted from 1, and is 0 if there is no file.
    pub line: u32,
    /// The column is counted in characters from 1.
    pub column: u32,
    /// Lines of text for a person, with an excerpt of the source.
    pub rendered: *const c_char,
}

/// The outcome of a compilation. Every pointer that it gives is valid until it is freed.
#[derive(Default)]
pub struct LanecResult {
    /// A zero follows the output, which is absent after a failure.
    terminated_bytes: Option<Vec<u8>>,
    /// There is one for each `LanecPart`.
    parts: Vec<Option<Vec<u8>>>,
    reflection: Option<*const c_char>,
    messages: Option<*const c_char>,
    diagnostics: Vec<LanecDiagnostic>,
    files_read: Vec<*const c_char>,
    /// These are the strings that the other fields point to.
    strings: Vec<CString>,
}

impl LanecResult {
    /// A zero within the text would cut it short for C, so it is replaced.
    fn keep(&mut self, text: &str) -> *const c_char {
        let kept = CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default();
        self.strings.push_mut(kept).as_ptr()
    }

    fn new(
        bytes: Option<&[u8]>,
        diagnostics: &[Diagnostic],
        files_read: &[PathBuf],
    ) -> LanecResult {
        let terminated_bytes = bytes.map(|bytes| [bytes, &[0]].concat());
        let mut result = LanecResult { terminated_bytes, ..LanecResult::default() };
        for diagnostic in diagnostics {
            let described = LanecDiagnostic {
                is_error: diagnostic.severity() == Severity::Error,
                name: diagnostic.name().map_or(null(), |name| result.keep(name)),
                message: result.keep(diagnostic.message()),
                file: diagnostic.file().map_or(null(), |file| result.keep(&file.to_string_lossy())),
                line: diagnostic.line().unwrap_or(0),
                column: diagnostic.column().unwrap_or(0),
                rendered: result.keep(diagnostic.rendered()),
            };
            result.diagnostics.push(described);
        }
        result.messages =
            Some(result.keep(&diagnostics.iter().map(Diagnostic::rendered).collect::<String>()));
        result.files_read =
            files_read.iter().map(|path| result.keep(&path.to_string_lossy())).collect();
        result
    }

    fn failure(error: Error) -> LanecResult {
        LanecResult::new(None, error.diagnostics(), error.files_read())
    }

    /// The failure of a call whose arguments are wrong.
    pub(crate) fn refusal(message: &str) -> LanecResult {
        LanecResult::failure(Error::new(message))
    }

    pub(crate) fn of_compilation(outcome: Result<Output, Error>) -> LanecResult {
        outcome.map_or_else(LanecResult::failure, |output| {
            let mut result =
                LanecResult::new(Some(output.bytes()), output.diagnostics(), output.files_read());
            let json = output.reflection().and_then(|it| serde_json::to_string_pretty(it).ok());
            result.reflection = json.map(|json| result.keep(&json));
            result.parts = PARTS.iter().map(|&part| output.part(part).map(Vec::from)).collect();
            result
        })
    }

    pub(crate) fn of_disassembly(outcome: Result<String, Error>) -> LanecResult {
        outcome.map_or_else(LanecResult::failure, |text| {
            LanecResult::new(Some(text.as_bytes()), &[], &[])
        })
    }
}

fn give(bytes: Option<&[u8]>, size: Option<&mut MaybeUninit<usize>>) -> *const c_void {
    if let Some(size) = size {
        size.write(bytes.map_or(0, <[u8]>::len));
    }
    bytes.map_or(null(), |bytes| bytes.as_ptr().cast())
}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_result_free(result: Option<Box<LanecResult>>) {
    drop(result);
}

/// Gives the output and sets its size, or gives null after a failure. The bytes are aligned as
/// `malloc` aligns them, and a zero follows them, so text can be used as a string.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_result_bytes(
    result: Option<&LanecResult>,
    size: Option<&mut MaybeUninit<usize>>,
) -> *const c_void {
    give(result.and_then(|result| Some(result.terminated_bytes.as_ref()?.split_last()?.1)), size)
}

/// Gives a part that the options asked for and sets its size, or gives null if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_result_part(
    result: Option<&LanecResult>,
    part: LanecPart,
    size: Option<&mut MaybeUninit<usize>>,
) -> *const c_void {
    give(result.and_then(|result| result.parts.get(part as usize)?.as_deref()), size)
}

/// Gives the entry points, resources and layouts as JSON, or null unless the options asked for it.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_result_reflection(result: Option<&LanecResult>) -> *const c_char {
    result.and_then(|result| result.reflection).unwrap_or(null())
}

/// Gives all the errors and warnings as text for a person, which is empty if there are none.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_result_messages(result: Option<&LanecResult>) -> *const c_char {
    result.and_then(|result| result.messages).unwrap_or(c"".as_ptr())
}

/// Gives one error or warning, or null after the last.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_result_diagnostic(
    result: Option<&LanecResult>,
    index: usize,
) -> Option<&LanecDiagnostic> {
    result?.diagnostics.get(index)
}

/// Gives one of the files to watch for a rebuild, or null after the last. The source is the first.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_result_file_read(
    result: Option<&LanecResult>,
    index: usize,
) -> *const c_char {
    result.and_then(|result| result.files_read.get(index).copied()).unwrap_or(null())
}
