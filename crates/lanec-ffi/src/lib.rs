//! Internal to lanec: what every call from C needs, shared by `libdxcompiler` and `liblanec`.
#![expect(unsafe_code, reason = "this crate meets C")]

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs the body of a function that C has called, and gives `None` if it panics.
///
/// Engines often set their threads to flush denormals or to trap on NaNs. Constants would then fold
/// to other values than on the GPU, so the body runs in the default floating-point mode.
pub fn guarded<T>(body: impl FnOnce() -> T) -> Option<T> {
    #[inline(never)]
    fn in_default_mode<T>(body: impl FnOnce() -> T) -> Option<T> {
        catch_unwind(AssertUnwindSafe(body)).ok()
    }
    let callers_mode = float_mode::replace(float_mode::DEFAULT);
    let outcome = in_default_mode(body);
    float_mode::replace(callers_mode);
    outcome
}

/// Borrows an array from C. A null pointer serves for an empty array, and gives `None` otherwise.
///
/// # Safety
///
/// Unless it is null, `start` points to `length` values that nothing changes during `'a`.
pub unsafe fn slice<'a, T>(start: *const T, length: usize) -> Option<&'a [T]> {
    match length {
        0 => Some(&[]),
        _ if start.is_null() || length > isize::MAX as usize / size_of::<T>() => None,
        // SAFETY: the caller vouches for the array.
        _ => Some(unsafe { std::slice::from_raw_parts(start, length) }),
    }
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod float_mode {
    /// In MXCSR, this masks every exception, rounds to nearest and keeps denormals.
    pub(super) const DEFAULT: u32 = 0x1f80;

    pub(super) fn replace(mode: u32) -> u32 {
        let mut old = 0;
        // SAFETY: the mode is the default or one that the register has held.
        unsafe { std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut old, in(reg) &mode) };
        old
    }
}

#[cfg(target_arch = "aarch64")]
mod float_mode {
    /// In FPCR, this masks every exception, rounds to nearest and keeps denormals.
    pub(super) const DEFAULT: u64 = 0;

    pub(super) fn replace(mode: u64) -> u64 {
        let old;
        // SAFETY: the mode is the default or one that the register has held.
        unsafe { std::arch::asm!("mrs {}, fpcr", "msr fpcr, {}", out(reg) old, in(reg) mode) };
        old
    }
}

/// On other processors the caller's mode is left as it is.
#[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
mod float_mode {
    pub(super) const DEFAULT: u32 = 0;

    pub(super) fn replace(mode: u32) -> u32 {
        mode
    }
}
