//! The one [`Compiler`] behind all of the library's compiler objects.
//!
//! Many engines make a new object for each shader, so whatever a `Compiler` keeps from one
//! compilation for the next must outlive the objects. It is freed when the library is unloaded.

use std::sync::{Arc, Mutex};

use lanec::Compiler;

static SHARED: Mutex<Option<Arc<Compiler>>> = Mutex::new(None);

pub(crate) fn get() -> Arc<Compiler> {
    let mut shared = crate::lock(&SHARED);
    let compiler = shared.get_or_insert_with(|| {
        // SAFETY: in a shared library, the C runtime calls this before it unmaps the code.
        unsafe { libc::atexit(free) };
        Arc::new(Compiler::new())
    });
    Arc::clone(compiler)
}

extern "C" fn free() {
    // Windows ends a process's other threads first, and one of them may have held the lock.
    if let Ok(mut shared) = SHARED.try_lock() {
        *shared = None;
    }
}
