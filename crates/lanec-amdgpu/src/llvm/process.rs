//! The two ways in which LLVM touches the whole process: its static destructors and its fatal
//! errors.
//!
//! `exit` destroys LLVM's statics under any thread that is still compiling. So an exit handler,
//! registered after them and therefore run before them, waits for those threads and keeps others
//! out.
//!
//! LLVM ends the process when its handler of fatal errors returns, and its frames cannot be
//! unwound. So it runs on a thread of its own, which the handler parks for good.

use std::cell::Cell;
use std::ffi::{c_char, c_int};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::{panic, thread};

use super::api::copy_text;
use crate::Error;

/// LLVM's passes recurse over the code. Only the pages that they touch take memory.
const STACK_BYTES: usize = 256 << 20;

struct Gate {
    inside: usize,
    closed: bool,
}

static GATE: Mutex<Gate> = Mutex::new(Gate { inside: 0, closed: false });
static LEFT: Condvar = Condvar::new();

thread_local! {
    /// Tells the thread that waits for this one why LLVM gave up.
    static WAITER: Cell<Option<mpsc::Sender<String>>> = const { Cell::new(None) };
}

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
        gate().inside -= 1;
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

/// Runs `work`, which calls LLVM. If LLVM gives up, the thread and all that `work` holds are
/// abandoned, so `work` must hold no lock.
pub(crate) fn isolated<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let _entry = Entry::new()?;
    let (waiter, fatal_errors) = mpsc::channel();
    let worker = thread::Builder::new().name("lanec-llvm".into()).stack_size(STACK_BYTES);
    let worker = worker.spawn(move || {
        WAITER.set(Some(waiter));
        let outcome = panic::catch_unwind(panic::AssertUnwindSafe(work));
        WAITER.set(None);
        outcome
    });
    let worker =
        worker.map_err(|cause| Error::Unavailable(format!("cannot start a thread: {cause}")))?;
    match fatal_errors.recv() {
        Ok(reason) => Err(Error::Fatal(reason)),
        Err(_) => worker.join().flatten().unwrap_or_else(|cause| panic::resume_unwind(cause)),
    }
}

pub(super) extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { copy_text(reason) };
    // Another user of the same libLLVM, such as a driver, gets what LLVM does by default.
    let Some(waiter) = WAITER.take() else { return eprintln!("LLVM ERROR: {reason}") };
    _ = waiter.send(reason.trim_end().to_owned());
    loop {
        thread::park();
    }
}
