//! The compiler, and what guards its caller: a stack of its own, and no panic that escapes.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

use corosensei::stack::DefaultStack;
use corosensei::{CoroutineResult, ScopedCoroutine};
use lanec_source::Cache;

use crate::compilation::Compilation;
use crate::ends::Ends;
use crate::{Error, Options, Output, Source};

/// Compiles sources. Keep one and share it: any number of threads may use it at once, whatever
/// their stack size.
///
/// It keeps what it has made of headers, and a later compilation goes on from there. That never
/// changes a result: every file is still read each time, and the bytes and diagnostics are those
/// of a new compiler. See [`with_reuse_limit`](Self::with_reuse_limit).
pub struct Compiler {
    /// Only the pages that a compilation touches take memory, and reuse saves faulting them in
    /// again.
    idle_stacks: Mutex<Vec<DefaultStack>>,
    #[cfg(feature = "amdgpu")]
    pub(crate) llvm: crate::target::amdgpu::Llvm,
    cache: Option<Cache>,
}

/// How much a [`Compiler`] has reused, over all its compilations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reuse {
    /// An estimate of the memory that it holds now for later compilations.
    pub bytes_kept: usize,
    /// The tokens of all sources, after preprocessing.
    pub tokens: u64,
    /// How many of those it did not have to lex and expand.
    pub tokens_not_preprocessed: u64,
    /// How many of those it did not have to parse and check.
    pub tokens_not_checked: u64,
}

impl Default for Compiler {
    fn default() -> Compiler {
        Compiler {
            idle_stacks: Mutex::default(),
            #[cfg(feature = "amdgpu")]
            llvm: Default::default(),
            cache: Cache::new(Compiler::DEFAULT_REUSE_LIMIT),
        }
    }
}

impl Compiler {
    /// The bytes that a compiler may keep for later compilations, unless it is told otherwise.
    pub const DEFAULT_REUSE_LIMIT: usize = 128 << 20;

    /// Makes a compiler, which costs nothing until it is used.
    pub fn new() -> Compiler {
        Compiler::default()
    }

    /// Makes a compiler that opens this libLLVM when it needs one. Any other takes the one that
    /// `LANEC_LLVM` names, or else the system's, or else the Rust toolchain's.
    #[cfg(feature = "amdgpu")]
    pub fn with_llvm(library: impl Into<std::path::PathBuf>) -> Compiler {
        let mut compiler = Compiler::new();
        compiler.llvm.path = Some(library.into());
        compiler
    }

    /// Bounds the memory that is kept for later compilations, and drops what has been kept so far.
    /// A compiler takes only a quarter of it, unless the headers of one source need more. What was
    /// used longest ago makes room for what is new. With 0, nothing is kept, which makes a
    /// compiler that is used only once a little faster.
    #[must_use]
    pub fn with_reuse_limit(self, bytes: usize) -> Compiler {
        Compiler { cache: Cache::new(bytes), ..self }
    }

    /// Tells how much has been reused so far.
    pub fn reuse(&self) -> Reuse {
        let statistics = self.cache().map(Cache::statistics).unwrap_or_default();
        Reuse {
            bytes_kept: statistics.bytes,
            tokens: statistics.tokens,
            tokens_not_preprocessed: statistics.replayed_tokens,
            tokens_not_checked: statistics.skipped_tokens,
        }
    }

    /// Compiles one source.
    ///
    /// # Errors
    ///
    /// If the source cannot be read, is wrong, or needs what the target lacks. A bug in lanec is an
    /// error too, whose message opens with "internal error", and the compiler still works after it.
    pub fn compile(&self, source: &Source, options: &Options) -> Result<Output, Error> {
        self.compile_with(&Ends::ALL, source, options)
    }

    pub(crate) fn compile_with(
        &self,
        ends: &'static Ends,
        source: &Source,
        options: &Options,
    ) -> Result<Output, Error> {
        let idle = self.idle_stacks().pop();
        let mut stack = idle
            .map_or_else(|| DefaultStack::new(lanec_source::limits::STACK_BYTES), Ok)
            .map_err(|cause| Error::new(format!("cannot reserve a stack: {cause}")))?;
        let coroutine = ScopedCoroutine::with_stack(&mut stack, |caller, ()| {
            catch_unwind(AssertUnwindSafe(|| {
                Compilation::new(self, ends, source, options, caller).run()
            }))
        });
        let CoroutineResult::Return(outcome) = coroutine.scope(|mut running| running.resume(()));
        self.idle_stacks().push(stack);
        outcome.unwrap_or_else(|panic| {
            Err(Error::new(format!("internal error: {}", panic_message(&*panic))))
        })
    }

    pub(crate) fn cache(&self) -> Option<&Cache> {
        self.cache.as_ref()
    }

    fn idle_stacks(&self) -> MutexGuard<'_, Vec<DefaultStack>> {
        self.idle_stacks.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Compiler {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Compiler").finish_non_exhaustive()
    }
}

fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("a panic with no message")
}
