//! Shared arrays and variables, and loads and stores.

use lanec_ir::{
    self as ir, AddressSpace, ArrayType, Flags, GlobalData, GlobalKind, Op, Operation, TypeData,
};
use lanec_source::Span;

use super::{Kernel, Type, Value, require};
use crate::Error;

/// An array in memory. An index outside it makes the whole run undefined.
#[derive(Clone, Copy, Debug)]
pub struct Memory<'k> {
    /// The address of the first element. Its recorded type is that of the elements.
    pub(super) start: Value<'k>,
    pub(super) is_read_only: bool,
    pub(super) is_uniform: bool,
    /// The facts that hold for each value that is loaded from this memory.
    pub(super) facts: ir::Facts,
}

impl Memory<'_> {
    pub(super) fn new(start: ir::Value, element: Type) -> Self {
        Memory {
            start: Value::new(start, element),
            is_read_only: false,
            is_uniform: false,
            facts: ir::Facts::default(),
        }
    }
}

/// Holds a value that can change, and so carries it out of a branch or from one round of a loop to
/// the next.
#[derive(Clone, Copy, Debug)]
pub struct Variable<'k>(Value<'k>);

impl<'k> Kernel<'k> {
    /// Makes an array that a group shares. It starts with any values.
    pub fn shared(&mut self, element: Type, length: u32) -> Result<Memory<'k>, Error> {
        let stride = element.bytes()?;
        require(
            (1..=u32::MAX / stride).contains(&length),
            format_args!("an array cannot have {length} elements"),
        )?;
        let array = ArrayType {
            element: self.ir_type(element),
            length: Some(length),
            stride: Some(stride),
            matrix: None,
        };
        let module = &mut *self.builder.module;
        let space = AddressSpace::Workgroup;
        let ty = module.types.intern(TypeData::Array(array));
        let kind = GlobalKind::Variable {
            space,
            initializer: None,
            is_constant: false,
            alignment: stride,
        };
        let global =
            module.globals.push(GlobalData { name: "shared".into(), ty, kind, span: Span::NONE });
        let whole = self.builder.address(global);
        Ok(Memory::new(self.builder.part_address(whole, ty, 0), element))
    }

    /// Makes a variable, of which each invocation has its own.
    pub fn variable(&mut self, initial: Value<'k>) -> Result<Variable<'k>, Error> {
        let value = self.operand(initial, initial.ty)?;
        let address = self.builder.local(self.builder.type_of(value));
        self.builder.store(address, value);
        Ok(Variable(Value::new(address, initial.ty)))
    }

    /// Reads a variable.
    pub fn get(&mut self, Variable(variable): Variable<'k>) -> Result<Value<'k>, Error> {
        let address = self.operand(variable, variable.ty)?;
        let ty = self.ir_type(variable.ty);
        Ok(Value::new(self.builder.load(address, ty, Flags::empty()), variable.ty))
    }

    /// Changes a variable.
    pub fn set(&mut self, Variable(variable): Variable<'k>, value: Value<'k>) -> Result<(), Error> {
        let address = self.operand(variable, variable.ty)?;
        let value = self.operand(value, variable.ty)?;
        self.builder.store(address, value);
        Ok(())
    }

    /// Reads the element at an index, which is any integer.
    pub fn load(&mut self, memory: Memory<'k>, index: Value<'k>) -> Result<Value<'k>, Error> {
        let address = self.address(memory, index)?;
        let ty = memory.start.ty;
        let flags = if memory.is_read_only { Flags::INVARIANT } else { Flags::empty() };
        let mut load = Operation::new(Op::Load, self.ir_type(ty))
            .with_alignment(ty.bytes()?)
            .with_flags(flags);
        load.facts = self.builder.module.intern_facts(memory.facts);
        Ok(Value::new(self.builder.instruction(load, &[address]), ty))
    }

    /// Writes the element at an index.
    pub fn store(
        &mut self,
        memory: Memory<'k>,
        index: Value<'k>,
        value: Value<'k>,
    ) -> Result<(), Error> {
        let operands = self.write_operands(memory, index, value)?;
        let mut store = Operation::new(Op::Store, ir::Type::VOID).with_alignment(value.ty.bytes()?);
        store.facts = self.builder.module.intern_facts(ir::Facts { range: None, ..memory.facts });
        self.builder.instruction(store, &operands);
        Ok(())
    }

    pub(super) fn address(
        &mut self,
        memory: Memory<'k>,
        index: Value<'k>,
    ) -> Result<ir::Value, Error> {
        let is_integer = index.ty.scalar.is_int() && index.ty.components == 1;
        require(is_integer, format_args!("an index is an integer, not a `{}`", index.ty))?;
        let start = self.operand(memory.start, memory.start.ty)?;
        let count = self.operand(index, index.ty)?;
        let count = self.builder.resize(count, ir::Type::I64, index.ty.is_signed());
        let step = Operation::new(Op::Offset, self.builder.type_of(start))
            .with_accessed_type(self.ir_type(memory.start.ty));
        let uniformity = if memory.is_uniform { Flags::UNIFORM } else { Flags::empty() };
        Ok(self
            .builder
            .instruction(step.with_flags(Flags::IN_BOUNDS | uniformity), &[start, count]))
    }

    /// Checks a write to an element, and gives the element's address and the value to write.
    pub(super) fn write_operands(
        &mut self,
        memory: Memory<'k>,
        index: Value<'k>,
        value: Value<'k>,
    ) -> Result<[ir::Value; 2], Error> {
        require(!memory.is_read_only, "a read-only buffer cannot be written")?;
        Ok([self.address(memory, index)?, self.operand(value, memory.start.ty)?])
    }
}
