//! Kernels made by a program, with no source text. They compile for AMDGPU, and to SPIR-V for
//! OpenCL.
//!
//! ```
//! use lanec::build::{Binary, Facts, Module, Type};
//! use lanec::{Compiler, Options, Source, Target};
//!
//! let mut module = Module::new();
//! module.kernel("scale", |kernel| {
//!     let values = kernel.buffer("values", Type::F32, Facts::new())?;
//!     let factor = kernel.parameter("factor", Type::F32, Facts::new())?;
//!     let id = kernel.global_id(0)?;
//!     let value = kernel.load(values, id)?;
//!     let scaled = kernel.binary(Binary::Multiply, value, factor)?;
//!     kernel.store(values, id, scaled)
//! })?;
//! let output = Compiler::new().compile(&Source::module(&module), &Options::new(Target::OpenCl))?;
//! assert_eq!(output.bytes()[..4], 0x0723_0203_u32.to_le_bytes());
//! # Ok::<(), lanec::Error>(())
//! ```
//!
//! Every method gives an [`Error`] when it is misused: for operands of the wrong type, or for a
//! value that is used outside the branch or loop that made it.

mod arithmetic;
mod atomics;
mod memory;
mod parameters;
mod types;

use std::fmt;
use std::marker::PhantomData;

use lanec_ir::{self as ir, Builder, Builtin, EntryPoint, Function, Hint, Modes};
use lanec_options::FloatPolicy;
use lanec_source::Span;

pub use self::arithmetic::{Binary, Unary};
pub use self::atomics::{Atomic, Ordering, Scope};
pub use self::memory::{Memory, Variable};
pub use self::parameters::Facts;
pub use self::types::Type;
use crate::{Error, FloatMode};

/// Branches and loops nest no deeper than this, so that no pass overflows its stack.
const NESTING_LIMIT: usize = 128;

fn require(holds: bool, message: impl fmt::Display) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::new(message.to_string())) }
}

/// A number, a truth value, or a vector of either. Its lifetime keeps it from reaching another
/// kernel.
#[derive(Clone, Copy, Debug)]
pub struct Value<'k> {
    ir: ir::Value,
    ty: Type,
    kernel: PhantomData<fn(&'k ()) -> &'k ()>,
}

impl Value<'_> {
    fn new(ir: ir::Value, ty: Type) -> Self {
        Value { ir, ty, kernel: PhantomData }
    }

    /// Gives the value's type.
    pub fn ty(self) -> Type {
        self.ty
    }
}

/// Kernels that are compiled together, through [`Source::module`](crate::Source::module).
#[derive(Clone, Debug)]
pub struct Module(pub(crate) ir::Module);

impl Default for Module {
    fn default() -> Module {
        Module(ir::Module::with_addresses(64))
    }
}

impl Module {
    /// Makes a module with no kernels.
    pub fn new() -> Module {
        Module::default()
    }

    /// Adds the kernel that `define` makes. If that fails, none is added.
    pub fn kernel(
        &mut self,
        name: &str,
        define: impl for<'k> FnOnce(&mut Kernel<'k>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        check_name(name)?;
        require(
            self.0.entry_points.iter().all(|entry| entry.name != name),
            format_args!("`{name}` is already a kernel"),
        )?;

        let builder = Builder::new(&mut self.0, Function::new(name.into(), ir::Type::VOID));
        let mut kernel = Kernel {
            builder,
            modes: Modes { has_uniform_groups: true, ..Modes::default() },
            accuracy: None,
        };
        define(&mut kernel)?;
        let function = kernel.builder.finish();
        let modes = kernel.modes;
        let function = self.0.functions.push(function);
        let stage = ir::Stage::Kernel;
        self.0.entry_points.push(EntryPoint {
            name: name.into(),
            function,
            stage,
            interface: Vec::new(),
            modes,
            span: Span::NONE,
        });
        Ok(())
    }
}

fn check_name(name: &str) -> Result<(), Error> {
    let is_word = name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_');
    require(
        is_word && name.starts_with(|first: char| !first.is_ascii_digit()),
        format_args!("{name:?} is not an identifier"),
    )
}

/// A kernel being made. Its code runs in the order of the calls, and its grid is a whole number of
/// groups.
pub struct Kernel<'k> {
    builder: Builder<'k>,
    modes: Modes,
    /// The error that divisions and square roots may have, in tenths of a unit in the last place.
    accuracy: Option<u16>,
}

impl fmt::Debug for Kernel<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Kernel")
            .field("name", &self.builder.function.name)
            .finish_non_exhaustive()
    }
}

impl<'k> Kernel<'k> {
    /// Fixes the size of a group along each axis.
    pub fn set_group_size(&mut self, size: [u32; 3]) -> Result<(), Error> {
        require(!size.contains(&0), "a group cannot be empty")
            .map(|()| self.modes.group_size = Some(size))
    }

    /// Sets the mode of the float operations that follow. Only
    /// [`Options`](crate::Options::float_mode) can flush denormals, since that holds for a whole
    /// kernel.
    pub fn set_float_mode(&mut self, mode: FloatMode) -> Result<(), Error> {
        require(
            mode != FloatMode::FlushDenormals,
            "denormals are flushed for a whole module, by `Options::float_mode`",
        )?;
        let policy =
            FloatPolicy { is_relaxed: mode == FloatMode::Relaxed, ..FloatPolicy::default() };
        self.builder.float_freedoms = policy.freedoms(ir::Flags::empty());
        Ok(())
    }

    /// Allows the divisions and square roots that follow an error of this many units in the last
    /// place. At 0.5, where it starts, they are exact on AMDGPU; an OpenCL driver follows its own
    /// build options.
    pub fn set_accuracy(&mut self, ulps: f32) -> Result<(), Error> {
        require(
            ulps >= 0.5,
            format_args!("no result is accurate to {ulps} units in the last place"),
        )?;
        self.accuracy = Some((ulps * 10.0) as u16).filter(|&tenths| tenths > 5);
        Ok(())
    }

    /// The invocation's place in the grid along axis 0, 1 or 2, as a [`U64`](Type::U64).
    pub fn global_id(&mut self, axis: u32) -> Result<Value<'k>, Error> {
        self.id(Builtin::GlobalId, axis)
    }

    /// The invocation's index within its group along an axis.
    pub fn local_id(&mut self, axis: u32) -> Result<Value<'k>, Error> {
        self.id(Builtin::LocalId, axis)
    }

    /// The index of the invocation's group within the grid along an axis.
    pub fn group_id(&mut self, axis: u32) -> Result<Value<'k>, Error> {
        self.id(Builtin::GroupId, axis)
    }

    /// The number of invocations in the grid along an axis.
    pub fn global_size(&mut self, axis: u32) -> Result<Value<'k>, Error> {
        self.id(Builtin::GlobalSize, axis)
    }

    /// The number of invocations in a group along an axis.
    pub fn group_size(&mut self, axis: u32) -> Result<Value<'k>, Error> {
        self.id(Builtin::GroupSize, axis)
    }

    fn id(&mut self, builtin: Builtin, axis: u32) -> Result<Value<'k>, Error> {
        require(axis < 3, format_args!("a grid has no axis {axis}"))?;
        let ty = self.builder.module.types.vector(ir::Type::I64, 3);
        let vector = self.builder.builtin(builtin, ty);
        Ok(Value::new(self.builder.extract(vector, axis), Type::U64))
    }

    /// Runs the code that `then` makes if a condition holds.
    pub fn if_then(
        &mut self,
        condition: Value<'k>,
        then: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.if_else(condition, then, |_| Ok(()))
    }

    /// Runs the code that `then` makes if a condition holds, and else that of `otherwise`.
    pub fn if_else(
        &mut self,
        condition: Value<'k>,
        then: impl FnOnce(&mut Self) -> Result<(), Error>,
        otherwise: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let condition = self.check_nesting().and_then(|()| self.operand(condition, Type::BOOL))?;
        self.builder.begin_if(condition, Hint::None);
        let outcome = then(self).and_then(|()| {
            self.builder.begin_else();
            otherwise(self)
        });
        self.builder.end();
        outcome
    }

    /// Repeats the code that `body` makes while that of `condition` gives true.
    pub fn while_loop(
        &mut self,
        condition: impl FnOnce(&mut Self) -> Result<Value<'k>, Error>,
        body: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.check_nesting()?;
        let (construct, _) = self.builder.begin_loop(&[], &[], Hint::None);
        let outcome = condition(self).and_then(|goes_on| {
            self.if_else(goes_on, body, |kernel| {
                kernel.builder.exit(construct, &[]);
                Ok(())
            })
        });
        self.builder.end();
        outcome
    }

    fn check_nesting(&self) -> Result<(), Error> {
        require(self.builder.depth() < NESTING_LIMIT, "branches and loops nest too deeply")
    }

    fn ir_type(&mut self, ty: Type) -> ir::Type {
        self.builder.module.types.vector(ty.scalar, ty.components)
    }

    fn operand(&self, value: Value<'k>, ty: Type) -> Result<ir::Value, Error> {
        require(
            value.ty == ty,
            format_args!("expected a value of type `{ty}`, found one of `{}`", value.ty),
        )?;
        require(
            self.builder.is_visible(value.ir),
            "a value is used outside the branch or loop that made it",
        )?;
        Ok(value.ir)
    }
}
