//! Calls to objects that may be the caller's, and memory that passes between us and the caller.

use std::cell::UnsafeCell;
use std::ffi::{c_ulong, c_void};
use std::ops::Deref;
use std::ptr::NonNull;

use widestring::{WideCStr, WideChar, WideString};

use super::{Bool, HResult, Status};
use crate::ids::{self, Guid};

#[cfg(not(windows))]
use libc::{free as free_task_memory, malloc as allocate_task_memory};

#[cfg(windows)]
#[link(name = "ole32")]
unsafe extern "system" {
    #[link_name = "CoTaskMemAlloc"]
    fn allocate_task_memory(bytes: usize) -> *mut c_void;
    #[link_name = "CoTaskMemFree"]
    fn free_task_memory(block: *mut c_void);
}

/// Calls the method in a slot of an [`Unknown`], given the type of each argument and of the result.
macro_rules! call {
    ($object:expr, $slot:literal($($argument:expr => $Parameter:ty),*) -> $Result:ty) => {{
        type Method = unsafe extern "system" fn(*const Unknown, $($Parameter),*) -> $Result;
        let object: *const Unknown = $object;
        (*(*(*object).slots.get()).cast::<Method>().add($slot))(object, $($argument),*)
    }};
}

/// Any object's `IUnknown`. The cell says that the object changes behind a shared reference.
#[repr(C)]
pub(crate) struct Unknown {
    slots: UnsafeCell<*const c_void>,
}

// SAFETY: our own objects are thread-safe, and the caller answers for sharing its own.
unsafe impl Sync for Unknown {}

impl Unknown {
    pub(crate) fn query(&self, id: Option<&Guid>) -> Status<Com> {
        let id = id.ok_or(HResult::INVALID_ARGUMENT)?;
        let mut found = None;
        // SAFETY: this is `QueryInterface`.
        unsafe { call!(self, 0(id => *const Guid, &mut found => *mut Option<Com>) -> HResult) }
            .check()?;
        found.ok_or(HResult::NO_INTERFACE)
    }

    pub(crate) fn share(&self) -> Com {
        // SAFETY: this is `AddRef`.
        unsafe { call!(self, 1() -> c_ulong) };
        Com(self.into())
    }
}

/// One counted reference to an object. `I` is `Unknown` or a wrapper of it.
#[repr(transparent)]
pub(crate) struct Com<I = Unknown>(NonNull<I>);

// SAFETY: as for `Unknown`.
unsafe impl<I> Send for Com<I> {}
// SAFETY: as for `Unknown`.
unsafe impl<I> Sync for Com<I> {}

impl Com {
    /// # Safety
    ///
    /// `object` is an interface pointer, whose reference passes to the result.
    pub(super) unsafe fn from_raw(object: NonNull<Unknown>) -> Com {
        Com(object)
    }
}

impl<I> Deref for Com<I> {
    type Target = I;

    fn deref(&self) -> &I {
        // SAFETY: this reference keeps the object alive.
        unsafe { self.0.as_ref() }
    }
}

impl<I> Drop for Com<I> {
    fn drop(&mut self) {
        // SAFETY: this is `Release`.
        unsafe { call!(self.0.as_ptr().cast(), 2() -> c_ulong) };
    }
}

macro_rules! foreign_interfaces {
    ($($(#[$doc:meta])* $name:ident;)*) => {
        $(
            $(#[$doc])*
            #[repr(transparent)]
            pub(crate) struct $name(pub(crate) Unknown);
        )*
    };
}

foreign_interfaces! {
    /// `IDxcBlob`
    AnyBlob;
    /// `IDxcIncludeHandler`
    AnyIncludeHandler;
    /// `IMalloc`
    AnyAllocator;
}

impl AnyBlob {
    pub(crate) fn share(&self) -> Com<AnyBlob> {
        std::mem::forget(self.0.share());
        Com(self.into())
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        // SAFETY: these are `GetBufferPointer` and `GetBufferSize`, and the blob keeps its bytes.
        let bytes = unsafe {
            lanec_ffi::slice(call!(&self.0, 3() -> *const u8), call!(&self.0, 4() -> usize))
        };
        bytes.unwrap_or_default()
    }

    /// Gives 0 if the blob does not know its encoding.
    pub(crate) fn code_page(&self) -> u32 {
        let Ok(encoded) = self.0.query(Some(&ids::BLOB_ENCODING)) else { return 0 };
        // Outside Windows, a blob may still take `BOOL` for four bytes.
        let (mut is_known, mut code_page) = (0_u32, 0);
        let flag = (&raw mut is_known).cast();
        // SAFETY: this is `GetEncoding`.
        let status = unsafe {
            call!(&*encoded, 5(flag => *mut Bool, &mut code_page => *mut u32) -> HResult)
        };
        if status.check().is_ok() && is_known != 0 { code_page } else { 0 }
    }
}

impl AnyIncludeHandler {
    /// Handlers answer for a missing file with any failure, or with success and no blob.
    pub(crate) fn load(&self, path: &WideCStr) -> Option<Com<AnyBlob>> {
        let mut found: *mut AnyBlob = std::ptr::null_mut();
        // SAFETY: this is `LoadSource`.
        let status = unsafe {
            call!(&self.0, 3(path.as_ptr() => *const WideChar, &mut found => *mut *mut AnyBlob) -> HResult)
        };
        status.check().ok().and(NonNull::new(found)).map(Com)
    }
}

/// A block of memory that the caller has handed over, with the allocator that frees it.
pub(crate) struct Allocation {
    block: *mut c_void,
    allocator: Option<Com>,
}

// SAFETY: nothing but `drop` uses the pointer.
unsafe impl Send for Allocation {}
// SAFETY: as above.
unsafe impl Sync for Allocation {}

impl Allocation {
    /// # Safety
    ///
    /// Nothing else frees `block`, which came from `allocator` or else from `CoTaskMemAlloc`.
    pub(crate) unsafe fn new(block: *const u8, allocator: Option<&AnyAllocator>) -> Allocation {
        Allocation { block: block.cast_mut().cast(), allocator: allocator.map(|it| it.0.share()) }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        match &self.allocator {
            // SAFETY: this is `IMalloc::Free`, and `new` was told that the block is that one's.
            Some(allocator) => unsafe { call!(&**allocator, 5(self.block => *mut c_void) -> ()) },
            // SAFETY: `new` was told that the block is from this allocator.
            None => unsafe { free_task_memory(self.block) },
        }
    }
}

/// Copies values into a block that the caller frees with `CoTaskMemFree`.
fn allocate_copy<T: Copy>(values: &[T]) -> Status<NonNull<T>> {
    // SAFETY: the block has room for the values, and is aligned for any.
    unsafe {
        let block = NonNull::new(allocate_task_memory(size_of_val(values)).cast::<T>());
        let block = block.ok_or(HResult::OUT_OF_MEMORY)?;
        block.as_ptr().copy_from_nonoverlapping(values.as_ptr(), values.len());
        Ok(block)
    }
}

pub(crate) fn allocate_string(text: &str) -> Status<NonNull<u8>> {
    allocate_copy(&[text.as_bytes(), &[0]].concat())
}

pub(crate) fn allocate_wide_string(text: &str) -> Status<NonNull<WideChar>> {
    allocate_copy(&[WideString::from_str(text).as_slice(), &[0]].concat())
}

/// Copies text into a `BSTR`, which the caller frees with `SysFreeString`.
pub(crate) fn allocate_basic_string(text: &str) -> Status<NonNull<WideChar>> {
    let text = WideString::from_str(text);
    cfg_select! {
        windows => {
            #[link(name = "oleaut32")]
            unsafe extern "system" {
                fn SysAllocStringLen(text: *const WideChar, length: u32) -> *mut WideChar;
            }
            // SAFETY: the text has that many characters.
            let string = unsafe { SysAllocStringLen(text.as_ptr(), text.len() as u32) };
            NonNull::new(string).ok_or(HResult::OUT_OF_MEMORY)
        }
        _ => {
            // Its size in bytes lies before it, in as much room as a character takes.
            let size = size_of_val(text.as_slice()) as WideChar;
            let block = allocate_copy(&[&[size], text.as_slice(), &[0]].concat())?;
            // SAFETY: the block has at least the size and the terminator.
            Ok(unsafe { block.add(1) })
        }
    }
}
