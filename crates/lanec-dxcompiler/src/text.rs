//! Text in the encodings that Windows numbers as code pages.

use std::borrow::Cow;

use widestring::WideChar;

use crate::com::{HResult, Status};

/// The encoding is not known, so a byte-order mark decides, and without one it is UTF-8.
pub(crate) const UNKNOWN: u32 = 0;
pub(crate) const UTF8: u32 = 65001;
const UTF16: u32 = 1200;
const UTF32: u32 = 12000;
/// The encoding of `wchar_t`.
pub(crate) const WIDE: u32 = if size_of::<WideChar>() == 2 { UTF16 } else { UTF32 };

const UTF32_MARK: &[u8] = b"\xff\xfe\0\0";

/// The length of the byte-order mark with which `bytes` start, or 0.
pub(crate) fn mark_length(bytes: &[u8]) -> usize {
    match bytes.starts_with(UTF32_MARK) {
        true => UTF32_MARK.len(),
        false => encoding_rs::Encoding::for_bom(bytes).map_or(0, |(_, length)| length),
    }
}

/// Gives the text without its byte-order mark, and without the terminator that callers often count.
pub(crate) fn decode(bytes: &[u8], code_page: u32) -> Status<Cow<'_, str>> {
    let text = if code_page == UTF32 || bytes.starts_with(UTF32_MARK) {
        let (units, []) = bytes.strip_prefix(UTF32_MARK).unwrap_or(bytes).as_chunks() else {
            return Err(HResult::ENCODING_FAILED);
        };
        widestring::decode_utf32_lossy(units.iter().copied().map(u32::from_le_bytes)).collect()
    } else {
        let number = u16::try_from(if code_page == UNKNOWN { UTF8 } else { code_page }).ok();
        let encoding = number.and_then(codepage::to_encoding_no_replacement);
        encoding.ok_or(HResult::ENCODING_FAILED)?.decode(bytes).0
    };
    Ok(match text {
        Cow::Borrowed(text) => text.trim_end_matches('\0').into(),
        Cow::Owned(text) => text.trim_end_matches('\0').to_owned().into(),
    })
}
