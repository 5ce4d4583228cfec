//! Internal to lanec: machine code for AMD's RDNA 3 processors in waves of 32 lanes, with no LLVM.
//!
//! [`compile`] takes a module whose built-in functions and resources have been lowered, and gives
//! the code of each kernel and of all that those call. Objects, descriptors and the layout of
//! arguments are the caller's business. The design is that of Mesa's ACO, for one generation and
//! compute alone. `pipeline` lists the passes, and `mir` describes what they work on.
#![forbid(unsafe_code)]

mod allocate;
mod emit;
mod isa;
mod mir;
mod passes;
mod pipeline;
mod prepare;
mod program;
mod select;

use std::fmt::Display;

use lanec_ir::{FunctionId, Global, KernelLimits};
use lanec_source::{Diagnostic, Span};

pub use self::isa::Processor;
pub use self::program::{Input, compile};

/// What holds for all the code of a module.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub processor: &'static Processor,
    /// Whether denormal singles count as zero.
    pub flushes_denormals: bool,
    /// Whether a group runs on one compute unit, and not on the two of a work-group processor.
    pub is_in_cu_mode: bool,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub function: FunctionId,
    /// Where each parameter lies among the arguments, and where the hidden ones begin.
    pub parameter_offsets: Vec<u32>,
    pub hidden_offset: u32,
    /// The most invocations in a group.
    pub group_limit: u32,
    pub limits: KernelLimits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// The code that runs when the function is called, even if it is also a kernel.
    Function(FunctionId),
    Global(Global),
}

/// A word of code that is to hold half of the distance to a symbol. That counts from 4 bytes before
/// the low half's word, and from 12 before the high half's.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub offset: u32,
    pub symbol: Symbol,
    pub is_high: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Code {
    pub words: Vec<u32>,
    pub relocations: Vec<Relocation>,
    /// The offsets from which the code comes from another place in the source.
    pub lines: Vec<(u32, Span)>,
}

/// What a function and all that it calls need of the machine.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub vector_registers: u32,
    /// This counts the two of `vcc`, as LLVM does.
    pub scalar_registers: u32,
    pub spilled_vectors: u32,
    pub spilled_scalars: u32,
    pub lds_bytes: u32,
    /// For each lane.
    pub scratch_bytes: u32,
    pub inputs: Vec<Input>,
    pub reads_hidden_arguments: bool,
    /// How many axes of the local ID it needs, from 1 to 3.
    pub local_axes: u32,
    /// How many scalar registers a kernel is given before its group IDs.
    pub user_registers: u32,
}

/// A compiled function.
pub struct Routine {
    pub function: FunctionId,
    /// Its index among the kernels, if it starts one.
    pub kernel: Option<usize>,
    pub usage: Usage,
    body: mir::Function,
}

impl Routine {
    pub fn code(&self) -> Code {
        emit::encode(&self.body)
    }

    /// Adds its instructions as text. The labels of its blocks begin with `label`.
    pub fn write_listing(&self, out: &mut String, label: &str, name_of: &dyn Fn(Symbol) -> String) {
        emit::write_listing(out, &self.body, label, name_of).expect("a string takes any text");
    }
}

/// The error for what only LLVM can compile.
pub fn lacks(span: Span, what: impl Display) -> Diagnostic {
    Diagnostic::error(
        span,
        format!("the native back end cannot compile {what}: pass `--backend llvm`"),
    )
}
