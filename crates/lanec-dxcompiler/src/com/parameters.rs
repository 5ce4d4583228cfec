//! The types of methods' parameters. Each has the layout of a C++ type, and copes with null.
//!
//! Their values come from the caller, who vouches for whatever they point to during the call.

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use widestring::{WideCStr, WideChar};

use super::{HResult, Status};

/// `BOOL`, which DXC's headers make a C++ `bool` outside Windows.
#[cfg(windows)]
pub(crate) type Bool = i32;
#[cfg(not(windows))]
pub(crate) type Bool = u8;

/// A pointer through which a method gives a value.
#[repr(transparent)]
pub(crate) struct Out<'a, T>(Option<&'a mut MaybeUninit<T>>);

impl<T> Out<'_, T> {
    pub(crate) const UNWANTED: Self = Out(None);

    pub(crate) fn set(self, value: T) -> Status {
        self.0.ok_or(HResult::NULL_POINTER)?.write(value);
        Ok(())
    }

    pub(crate) fn is_wanted(&self) -> bool {
        self.0.is_some()
    }

    /// Gives a value that the caller need not ask for.
    pub(crate) fn offer(self, value: T) {
        _ = self.set(value);
    }
}

impl<T> Out<'_, Option<T>> {
    /// Gives what `make` makes, and null if that fails.
    pub(crate) fn fill(self, make: impl FnOnce() -> Status<T>) -> Status {
        let result = self.0.ok_or(HResult::NULL_POINTER)?.write(None);
        *result = Some(make()?);
        Ok(())
    }
}

/// A string of `wchar_t` that ends in a zero.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct WideText<'a>(*const WideChar, PhantomData<&'a WideCStr>);

impl WideText<'_> {
    pub(crate) fn optional(self) -> Option<String> {
        // SAFETY: the caller vouches for the string.
        (!self.0.is_null()).then(|| unsafe { WideCStr::from_ptr_str(self.0) }.to_string_lossy())
    }

    pub(crate) fn required(self) -> Status<String> {
        self.optional().ok_or(HResult::INVALID_ARGUMENT)
    }
}

/// A string of `char` that ends in a zero.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct NarrowText<'a>(*const c_char, PhantomData<&'a CStr>);

impl<'a> NarrowText<'a> {
    pub(crate) fn required(self) -> Status<&'a CStr> {
        // SAFETY: the caller vouches for the string.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) });
        text.ok_or(HResult::INVALID_ARGUMENT)
    }
}

/// The start of an array whose length is another parameter.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Array<'a, T>(*const T, PhantomData<&'a [T]>);

impl<'a, T> Array<'a, T> {
    /// # Safety
    ///
    /// `length` is the one that the caller gave for this array.
    pub(crate) unsafe fn first(self, length: u32) -> Status<&'a [T]> {
        // SAFETY: the caller vouches for that many values.
        unsafe { lanec_ffi::slice(self.0, length as usize) }.ok_or(HResult::INVALID_ARGUMENT)
    }

    pub(crate) fn start(self) -> *const T {
        self.0
    }
}

/// `DxcBuffer`
#[repr(C)]
pub(crate) struct Buffer {
    start: *const u8,
    length: usize,
    pub(crate) code_page: u32,
}

impl Buffer {
    pub(crate) fn bytes(&self) -> Status<&[u8]> {
        // SAFETY: the caller vouches for the bytes.
        unsafe { lanec_ffi::slice(self.start, self.length) }.ok_or(HResult::INVALID_ARGUMENT)
    }
}
