//! What methods return.

/// COM's code for the outcome of a call. The codes of failures have the highest bit set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct HResult(u32);

impl HResult {
    pub(crate) const OK: HResult = HResult(0);
    pub(crate) const FALSE: HResult = HResult(1);
    pub(crate) const OUT_OF_BOUNDS: HResult = HResult(0x8000_000b);
    pub(crate) const NOT_IMPLEMENTED: HResult = HResult(0x8000_4001);
    pub(crate) const NO_INTERFACE: HResult = HResult(0x8000_4002);
    pub(crate) const NULL_POINTER: HResult = HResult(0x8000_4003);
    pub(crate) const FAIL: HResult = HResult(0x8000_4005);
    pub(crate) const UNEXPECTED: HResult = HResult(0x8000_ffff);
    pub(crate) const OUT_OF_MEMORY: HResult = HResult(0x8007_000e);
    pub(crate) const INVALID_ARGUMENT: HResult = HResult(0x8007_0057);
    pub(crate) const NOT_FOUND: HResult = HResult(0x8007_0490);
    pub(crate) const INVALID_STATE: HResult = HResult(0x8007_139f);
    // The rest are DXC's own, from its ErrorCodes.h.
    pub(crate) const VERIFICATION_FAILED: HResult = HResult(0x80aa_0009);
    pub(crate) const ENCODING_FAILED: HResult = HResult(0x80aa_000c);
    pub(crate) const INVALID_CONTAINER: HResult = HResult(0x80aa_000d);
    pub(crate) const DUPLICATE_PART: HResult = HResult(0x80aa_0011);
    pub(crate) const MISSING_PART: HResult = HResult(0x80aa_0012);
    pub(crate) const INCORRECT_ROOT_SIGNATURE: HResult = HResult(0x80aa_0014);

    pub(crate) fn check(self) -> Status {
        if self.0 >> 31 == 0 { Ok(()) } else { Err(self) }
    }
}

/// As in DXC, the low half is the operating system's own number for the error.
impl From<std::io::Error> for HResult {
    fn from(error: std::io::Error) -> HResult {
        error
            .raw_os_error()
            .map_or(HResult::FAIL, |code| HResult(0x8007_0000 | code as u32 & 0xffff))
    }
}

pub(crate) type Status<T = ()> = Result<T, HResult>;

/// A type that a method can return.
pub(crate) trait Answer {
    /// The type that C++ sees.
    type Raw;
    const AFTER_PANIC: Self::Raw;

    fn into_raw(self) -> Self::Raw;
}

impl Answer for Status {
    type Raw = HResult;
    const AFTER_PANIC: HResult = HResult::UNEXPECTED;

    fn into_raw(self) -> HResult {
        self.err().unwrap_or(HResult::OK)
    }
}

/// A whole word is right for every width that clients give to `BOOL`.
impl Answer for bool {
    type Raw = u32;
    const AFTER_PANIC: u32 = 0;

    fn into_raw(self) -> u32 {
        self.into()
    }
}

macro_rules! plain_answers {
    ($($(<$Pointee:ident>)? for $Answer:ty = $after_panic:expr;)*) => {
        $(impl$(<$Pointee>)? Answer for $Answer {
            type Raw = Self;
            const AFTER_PANIC: Self = $after_panic;

            fn into_raw(self) -> Self {
                self
            }
        })*
    };
}

plain_answers! {
    for HResult = HResult::UNEXPECTED;
    for u32 = 0;
    for u64 = 0;
    for usize = 0;
    <T> for *const T = std::ptr::null();
}
