//! The two ways in which LLVM touches the whole process: its static destructors and its fatal errors.
//!
//! `exit` destroys LLVM's statics under any thread that is still compiling. So an exit handler, registered after
//! them and therefore run before them, waits for those threads and keeps others out.

use std::ffi::{c_char, c_int};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};

use super::api::copy_text;
use crate::Error;

struct Gate {
    inside: usize,
    closed: bool,
}

static GATE: Mutex<Gate> = Mutex::new(Gate { inside: 0, closed: false });
static LEFT: Condvar = Condvar::new();
static FATAL_ERROR_HOOK: OnceLock<fn(&str) -> !> = OnceLock::new();

fn gate() -> MutexGuard<'static, Gate> {
    GATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Holds off the end of the process while a thread is inside LLVM.
pub(crate) struct Entry(());

impl Entry {
    pub(crate) fn new() -> Result<Entry, Error> {
        let mut gate = gate();
        if gate.closed {
            return Err(Error::Unavailable("the process is exiting".to_owned()));
        }
        gate.inside += 1;
        Ok(Entry(()))
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let mut gate = gate();
        gate.inside = gate.inside.saturating_sub(1);
        LEFT.notify_all();
    }
}

/// Protects every static that LLVM has constructed so far.
pub(crate) fn guard_exit() {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> c_int;
    }
    extern "C" fn close_gate() {
        let mut gate = gate();
        gate.closed = true;
        drop(LEFT.wait_while(gate, |gate| gate.inside > 0));
    }
    atexit(close_gate);
}

/// Names what to do when LLVM cannot go on, as after "Cannot select". Only the first hook is kept.
pub fn set_fatal_error_hook(hook: fn(&str) -> !) {
    FATAL_ERROR_HOOK.get_or_init(|| hook);
}

pub(super) extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { copy_text(reason) };
    // This thread never returns to its own entry, and the exit must not wait for it.
    drop(Entry(()));
    match FATAL_ERROR_HOOK.get() {
        Some(hook) => hook(reason.trim_end()),
        None => eprintln!("LLVM cannot go on: {reason}"),
    }
}
