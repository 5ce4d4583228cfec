//! The compiler, and what guards its caller: a stack of its own, and no panic that escapes.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

use corosensei::stack::DefaultStack;

use crate::compilation::Compilation;
use crate::{Error, Options, Output, Source};

/// Compiles sources. Keep one and share it: any number of threads may use it at once, whatever their stack size.
#[derive(Default)]
pub struct Compiler {
    /// Only the pages that a compilation touches take memory, and reuse saves faulting them in again.
    idle_stacks: Mutex<Vec<DefaultStack>>,
    #[cfg(feature = "amdgpu")]
    pub(crate) llvm: crate::target::amdgpu::Llvm,
}

impl Compiler {
    /// Makes a compiler, which costs nothing until it is used.
    pub fn new() -> Compiler {
        Compiler::default()
    }

    /// Makes a compiler that opens this libLLVM when it needs one. Any other takes the one that `LANEC_LLVM` names,
    /// or else the system's, or else the Rust toolchain's.
    #[cfg(feature = "amdgpu")]
    pub fn with_llvm(library: impl Into<std::path::PathBuf>) -> Compiler {
        let mut compiler = Compiler::new();
        compiler.llvm.path = Some(library.into());
        compiler
    }

    /// Compiles one source.
    ///
    /// # Errors
    ///
    /// If the source cannot be read, is wrong, or needs what the target lacks. A bug in lanec is an error too, whose
    /// message opens with "internal error", and the compiler still works after it.
    pub fn compile(&self, source: &Source, options: &Options) -> Result<Output, Error> {
        let idle = self.idle_stacks().pop();
        let mut stack = idle
            .map_or_else(|| DefaultStack::new(lanec_hlsl::STACK_BYTES), Ok)
            .map_err(|cause| Error::new(format!("cannot reserve a stack: {cause}")))?;
        let outcome = corosensei::on_stack(&mut stack, || {
            catch_unwind(AssertUnwindSafe(|| Compilation::new(self, source, options).run()))
        });
        self.idle_stacks().push(stack);
        outcome.unwrap_or_else(|panic| {
            Err(Error::new(format!("internal error: {}", panic_message(&*panic))))
        })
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
