//! `IDxcBlob` and the interfaces that derive from it.

use widestring::{WideChar, WideString};

use crate::com::{self, AnyBlob, Bool, Com, HResult, Interface, Out, Status, interface};
use crate::text;

/// Bytes that stay in one place for as long as the blob lives.
pub(crate) struct Blob {
    start: *const u8,
    length: usize,
    /// As in DXC, a code page of 0 counts as known if the caller gave it.
    code_page: Option<u32>,
    /// Whatever keeps the bytes alive.
    _owner: Box<dyn Send + Sync>,
}

// SAFETY: the blob only hands the pointer out, and its owner may go to any thread.
unsafe impl Send for Blob {}
// SAFETY: as above.
unsafe impl Sync for Blob {}

macro_rules! blob_interface {
    ([$($id:ident)?] $($method:expr),*) => {
        [interface!([BLOB, BLOB_ENCODING $(, $id)?]
            Blob::pointer, Blob::size, Blob::encoding, $($method),*)]
    };
}

static BYTES: [Interface<Blob>; 1] = blob_interface!([]);
static UTF8: [Interface<Blob>; 1] = blob_interface!([BLOB_UTF8] Blob::pointer, Blob::text_length);
static WIDE: [Interface<Blob>; 1] = blob_interface!([BLOB_WIDE] Blob::pointer, Blob::text_length);

/// The bytes of a character of the two encodings that have interfaces of their own.
fn character_bytes(code_page: Option<u32>) -> Option<usize> {
    match code_page? {
        text::UTF8 => Some(1),
        text::WIDE => Some(size_of::<WideChar>()),
        _ => None,
    }
}

fn is_terminated(bytes: &[u8], character_bytes: usize) -> bool {
    bytes.len().is_multiple_of(character_bytes) && bytes.ends_with(&[0; 4][..character_bytes])
}

impl Blob {
    /// Makes a blob of bytes that lie elsewhere. As in DXC, text of a known encoding loses its
    /// byte-order mark, is a string if it has a terminator, and has no bytes if it is empty.
    ///
    /// # Safety
    ///
    /// The bytes live as long as `owner`, or else the caller has promised that they outlive the
    /// blob.
    pub(crate) unsafe fn borrowing(
        mut bytes: &[u8],
        code_page: Option<u32>,
        owner: impl Send + Sync + 'static,
    ) -> Com {
        if code_page.is_some_and(|code_page| code_page != text::UNKNOWN) {
            bytes = &bytes[text::mark_length(bytes)..];
        }
        let string = character_bytes(code_page)
            .filter(|&character| bytes.is_empty() || is_terminated(bytes, character));
        let length = if string == Some(bytes.len()) { 0 } else { bytes.len() };
        let interfaces = match string {
            None => &BYTES,
            Some(1) => &UTF8,
            Some(_) => &WIDE,
        };
        static EMPTY_STRING: WideChar = 0;
        let start = if length == 0 { (&raw const EMPTY_STRING).cast() } else { bytes.as_ptr() };
        com::create(interfaces, Blob { start, length, code_page, _owner: Box::new(owner) })
    }

    pub(crate) fn owning(bytes: Vec<u8>, code_page: Option<u32>) -> Com {
        // SAFETY: moving a vector leaves its contents where they are.
        unsafe { Blob::borrowing(&*std::ptr::from_ref(bytes.as_slice()), code_page, bytes) }
    }

    pub(crate) fn binary(bytes: impl Into<Vec<u8>>) -> Com {
        Blob::owning(bytes.into(), None)
    }

    /// Copies bytes, and ends them with a terminator if they are text that lacks one.
    pub(crate) fn copy(bytes: &[u8], code_page: u32) -> Com {
        let missing =
            character_bytes(Some(code_page)).filter(|&width| !is_terminated(bytes, width));
        Blob::owning([bytes, &[0; 4][..missing.unwrap_or(0)]].concat(), Some(code_page))
    }

    pub(crate) fn utf8(text: &str) -> Com {
        Blob::copy(text.as_bytes(), text::UTF8)
    }

    pub(crate) fn wide(text: &str) -> Com {
        let characters = WideString::from_str(text).into_vec().into_iter().chain([0]);
        Blob::owning(characters.flat_map(WideChar::to_ne_bytes).collect(), Some(text::WIDE))
    }

    /// Makes a blob of some of another's bytes, which keeps the other alive.
    pub(crate) fn within(whole: &AnyBlob, offset: usize, length: usize) -> Status<Com> {
        let bytes = whole.bytes().get(offset..).and_then(|rest| rest.get(..length));
        let bytes = bytes.ok_or(HResult::INVALID_ARGUMENT)?;
        // SAFETY: a blob keeps its bytes.
        Ok(unsafe { Blob::borrowing(bytes, None, whole.share()) })
    }

    fn pointer(&self) -> *const u8 {
        self.start
    }

    fn size(&self) -> usize {
        self.length
    }

    fn encoding(&self, is_known: Out<Bool>, code_page: Out<u32>) -> Status {
        is_known.set(self.code_page.is_some().into())?;
        code_page.set(self.code_page.unwrap_or(text::UNKNOWN))
    }

    /// Counts the characters before the terminator.
    fn text_length(&self) -> usize {
        (self.length / character_bytes(self.code_page).unwrap_or(1)).saturating_sub(1)
    }
}
