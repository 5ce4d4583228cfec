//! A kernel's parameters, and what is promised of them.

use std::ops::RangeInclusive;

use lanec_ir::{self as ir, AddressSpace, Flags, KernelArgument};

use super::{Kernel, Memory, Type, Value, check_name, require};
use crate::Error;

/// Promises about a parameter, which allow better code. One that is broken makes the whole run
/// undefined.
///
/// A number takes only [`range`](Self::range) and [`uniform`](Self::uniform).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Facts {
    alignment: Option<u32>,
    dereferenceable_bytes: Option<u64>,
    range: Option<(i128, i128)>,
    is_unaliased: bool,
    is_strictly_typed: bool,
    is_read_only: bool,
    is_uniform: bool,
}

impl Facts {
    /// Promises nothing, except that a buffer's address suits its elements.
    pub fn new() -> Facts {
        Facts::default()
    }

    /// The buffer's address is a multiple of this power of two.
    pub fn aligned(self, bytes: u32) -> Facts {
        Facts { alignment: Some(bytes), ..self }
    }

    /// This many of the buffer's bytes can be read, whether or not the kernel does.
    pub fn dereferenceable(self, bytes: u64) -> Facts {
        Facts { dereferenceable_bytes: (bytes > 0).then_some(bytes), ..self }
    }

    /// No other parameter reaches the same memory.
    pub fn unaliased(self) -> Facts {
        Facts { is_unaliased: true, ..self }
    }

    /// The buffer shares no memory with one that makes this promise too and holds another scalar.
    /// As in C, the sign makes no difference, and bytes may share with anything.
    pub fn strictly_typed(self) -> Facts {
        Facts { is_strictly_typed: true, ..self }
    }

    /// Nothing writes the buffer while the kernel runs.
    pub fn read_only(self) -> Facts {
        Facts { is_read_only: true, ..self }
    }

    /// The invocations of a wave that access the buffer together all use one index. On AMDGPU, that
    /// lets the scalar unit load from a [read-only](Self::read_only) one. A number is always
    /// uniform.
    pub fn uniform(self) -> Facts {
        Facts { is_uniform: true, ..self }
    }

    /// The integer, or each that is loaded from the buffer, lies in a range that has no negative
    /// number.
    pub fn range(self, range: RangeInclusive<i128>) -> Facts {
        Facts { range: Some(range.into_inner()), ..self }
    }

    fn checked_range(self, ty: Type) -> Result<Option<(u64, u64)>, Error> {
        let Some((least, greatest)) = self.range else { return Ok(None) };
        require(
            (0..=greatest).contains(&least),
            format_args!("the range {least}..={greatest} is empty or negative"),
        )?;
        Ok(Some((ty.check_integer(least)?, ty.check_integer(greatest)?)))
    }
}

impl<'k> Kernel<'k> {
    /// Adds a number or a vector to the parameters.
    pub fn parameter(&mut self, name: &str, ty: Type, facts: Facts) -> Result<Value<'k>, Error> {
        let of_numbers = Facts { range: facts.range, is_uniform: facts.is_uniform, ..Facts::new() };
        require(
            facts == of_numbers,
            format_args!("`{name}` is given facts that only a buffer can have"),
        )?;
        let range = facts.checked_range(ty)?;
        let stored = ty.bytes().map(|_| self.ir_type(ty))?;
        let argument = KernelArgument {
            type_name: ty.to_string(),
            kind: Some(ty.kind),
            ..KernelArgument::default()
        };
        let parameter = self.add_parameter(
            name,
            stored,
            argument,
            ir::Facts { range, ..ir::Facts::default() },
        )?;
        Ok(Value::new(parameter, ty))
    }

    /// Adds the address of device memory to the parameters.
    pub fn buffer(&mut self, name: &str, element: Type, facts: Facts) -> Result<Memory<'k>, Error> {
        let Facts {
            alignment, dereferenceable_bytes, is_unaliased, is_read_only, is_uniform, ..
        } = facts;
        require(alignment.is_none_or(u32::is_power_of_two), "an alignment is a power of two")?;
        let alignment = alignment.max(Some(element.bytes()?));
        let range = facts.checked_range(element)?;
        let argument = KernelArgument {
            type_name: format!("{element}*"),
            is_const: is_read_only,
            is_restrict: is_unaliased,
            pointee: Some(self.ir_type(element)),
            alignment,
            ..KernelArgument::default()
        };
        let pointer = self.builder.module.types.pointer(AddressSpace::Global);
        let of_address = ir::Facts { alignment, dereferenceable_bytes, ..ir::Facts::default() };
        let start = self.add_parameter(name, pointer, argument, of_address)?;
        self.builder.function[start].flags.set(Flags::NO_ALIAS, is_unaliased);
        let alias_type = facts.is_strictly_typed.then_some(element.scalar);
        let of_accesses = ir::Facts { range, alias_type, ..ir::Facts::default() };
        Ok(Memory { is_read_only, is_uniform, facts: of_accesses, ..Memory::new(start, element) })
    }

    fn add_parameter(
        &mut self,
        name: &str,
        ty: ir::Type,
        argument: KernelArgument,
        facts: ir::Facts,
    ) -> Result<ir::Value, Error> {
        check_name(name)?;
        require(
            self.modes.arguments.iter().all(|each| each.name != name),
            format_args!("`{name}` is already a parameter"),
        )?;
        require(self.builder.depth() == 0, "a parameter cannot be added inside a branch or loop")?;
        self.modes.arguments.push(KernelArgument { name: name.into(), ..argument });
        let parameter = self.builder.parameter(ty);
        self.builder.function[parameter].facts = self.builder.module.intern_facts(facts);
        Ok(parameter)
    }
}
