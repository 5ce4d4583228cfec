//! The C interface of lanec, from which cbindgen writes `include/lanec.h`.
//!
//! The comments of public items become those of the header.
#![expect(unsafe_code, reason = "this crate meets C")]
#![expect(clippy::missing_safety_doc, reason = "the header gives the one rule for all pointers")]

pub mod choices;
pub mod compiler;
pub mod options;
pub mod result;

use std::ffi::{CStr, c_char};

/// Gives lanec's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn lanec_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Borrows a string from C, or says what is wrong with it.
///
/// # Safety
///
/// Unless it is null, `text` ends in a zero and lives for `'a`.
unsafe fn string<'a>(text: *const c_char, what: &str) -> Result<&'a str, String> {
    // SAFETY: the caller vouches for the string.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) });
    text.ok_or_else(|| format!("{what} is null"))?
        .to_str()
        .map_err(|_| format!("{what} is not UTF-8"))
}
