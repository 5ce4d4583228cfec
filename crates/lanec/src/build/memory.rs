//! Buffers, shared arrays and variables, and their loads, stores and atomics.

use lanec_ir::{self as ir, AddressSpace, ArrayType, AtomicOp, FencedMemory, Flags, GlobalData, GlobalKind};
use lanec_ir::{KernelArgument, Op, Operation, TypeData};
use lanec_source::Span;

use super::{Kernel, Type, Value, require};
use crate::Error;

/// Numbers of one type, side by side. An index outside them makes the whole run undefined.
#[derive(Clone, Copy, Debug)]
pub struct Memory<'k> {
    /// The address of the first, with the type of each.
    start: Value<'k>,
    is_read_only: bool,
}

/// Promises about a buffer. One that is broken makes the whole run undefined.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Facts {
    alignment: Option<u32>,
    dereferenceable_bytes: Option<u64>,
    is_unaliased: bool,
    is_read_only: bool,
}

impl Facts {
    /// Promises only that the address suits the elements.
    pub fn new() -> Facts {
        Facts::default()
    }

    /// The address is a multiple of this power of two.
    pub fn aligned(self, bytes: u32) -> Facts {
        Facts { alignment: Some(bytes), ..self }
    }

    /// This many bytes can be read, whether or not the kernel does.
    pub fn dereferenceable(self, bytes: u64) -> Facts {
        Facts { dereferenceable_bytes: (bytes > 0).then_some(bytes), ..self }
    }

    /// No other parameter reaches the same memory.
    pub fn unaliased(self) -> Facts {
        Facts { is_unaliased: true, ..self }
    }

    /// Nothing writes it while the kernel runs.
    pub fn read_only(self) -> Facts {
        Facts { is_read_only: true, ..self }
    }
}

/// How an atomic changes a number. Floats take `Exchange`, `Add`, `Min` and `Max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "most are named as in Rust")]
pub enum Atomic {
    Exchange,
    Add,
    Subtract,
    And,
    Nand,
    Or,
    Xor,
    Min,
    Max,
    /// Unsigned: `old >= operand ? 0 : old + 1`.
    IncrementWrap,
    /// Unsigned: `old == 0 || old > operand ? operand : old - 1`.
    DecrementWrap,
}

impl Atomic {
    fn op(self, ty: Type) -> Option<AtomicOp> {
        Some(match (self, ty.ir().is_float(), ty.is_signed()) {
            (Atomic::Exchange, ..) => AtomicOp::Exchange,
            (Atomic::Add, true, _) => AtomicOp::FloatAdd,
            (Atomic::Min, true, _) => AtomicOp::FloatMin,
            (Atomic::Max, true, _) => AtomicOp::FloatMax,
            (_, true, _) | (Atomic::IncrementWrap | Atomic::DecrementWrap, _, true) => return None,
            (Atomic::Min, _, true) => AtomicOp::SignedMin,
            (Atomic::Max, _, true) => AtomicOp::SignedMax,
            (Atomic::Min, ..) => AtomicOp::UnsignedMin,
            (Atomic::Max, ..) => AtomicOp::UnsignedMax,
            (Atomic::Add, ..) => AtomicOp::Add,
            (Atomic::Subtract, ..) => AtomicOp::Subtract,
            (Atomic::And, ..) => AtomicOp::And,
            (Atomic::Nand, ..) => AtomicOp::Nand,
            (Atomic::Or, ..) => AtomicOp::Or,
            (Atomic::Xor, ..) => AtomicOp::Xor,
            (Atomic::IncrementWrap, ..) => AtomicOp::IncrementWrap,
            (Atomic::DecrementWrap, ..) => AtomicOp::DecrementWrap,
        })
    }
}

/// How an atomic orders other accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they mean what they do in C")]
pub enum Ordering {
    Relaxed = ir::Ordering::Relaxed as isize,
    Acquire = ir::Ordering::Acquire as isize,
    Release = ir::Ordering::Release as isize,
    AcquireRelease = ir::Ordering::AcquireRelease as isize,
    SequentiallyConsistent = ir::Ordering::SequentiallyConsistent as isize,
}

/// Who must agree on an atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each names those who agree")]
pub enum Scope {
    Invocation = ir::Scope::Invocation as isize,
    Wave = ir::Scope::Wave as isize,
    Group = ir::Scope::Workgroup as isize,
    Device = ir::Scope::Device as isize,
    System = ir::Scope::System as isize,
}

impl<'k> Kernel<'k> {
    /// Adds the address of device memory to the parameters.
    pub fn buffer(&mut self, name: &str, element: Type, facts: Facts) -> Result<Memory<'k>, Error> {
        let Facts { alignment, dereferenceable_bytes, is_unaliased, is_read_only } = facts;
        require(alignment.is_none_or(u32::is_power_of_two), "an alignment is a power of two")?;
        let alignment = alignment.max(Some(element.in_memory()?.bits() / 8));
        let argument = KernelArgument {
            type_name: format!("{}*", element.row().2),
            is_const: is_read_only,
            is_restrict: is_unaliased,
            pointee: Some(element.ir()),
            alignment,
            ..KernelArgument::default()
        };
        let pointer = self.builder.module.types.pointer(AddressSpace::Global);
        let start = self.add_parameter(name, pointer, argument)?;
        let facts =
            self.builder.module.intern_facts(ir::Facts { alignment, dereferenceable_bytes, ..ir::Facts::default() });
        self.builder.function[start].facts = facts;
        self.builder.function[start].flags.set(Flags::NO_ALIAS, is_unaliased);
        Ok(Memory { start: Value::new(start, element), is_read_only })
    }

    /// Makes an array that a group shares. It starts with any values.
    pub fn shared(&mut self, element: Type, length: u32) -> Result<Memory<'k>, Error> {
        let (module, stride) = (&mut *self.builder.module, element.in_memory()?.bits() / 8);
        require((1..=u32::MAX / stride).contains(&length), format_args!("an array cannot have {length} elements"))?;
        let array = ArrayType { element: element.ir(), length: Some(length), stride: Some(stride), matrix: None };
        let (ty, kind) = (module.types.intern(TypeData::Array(array)), GlobalKind::variable(AddressSpace::Workgroup));
        let global = module.globals.push(GlobalData { name: "shared".into(), ty, kind, span: Span::NONE });
        let whole = self.builder.address(global);
        Ok(Memory { start: Value::new(self.builder.part_address(whole, ty, 0), element), is_read_only: false })
    }

    /// Makes one number, at index 0, of which each invocation has its own.
    pub fn variable(&mut self, initial: Value<'k>) -> Result<Memory<'k>, Error> {
        let (value, start) = (self.operand(initial, initial.ty)?, self.builder.local(initial.ty.in_memory()?));
        self.builder.store(start, value);
        Ok(Memory { start: Value::new(start, initial.ty), is_read_only: false })
    }

    /// Reads the number at an index, which is any integer.
    pub fn load(&mut self, memory: Memory<'k>, index: Value<'k>) -> Result<Value<'k>, Error> {
        let (address, ty) = (self.address(memory, index)?, memory.start.ty);
        let flags = if memory.is_read_only { Flags::INVARIANT } else { Flags::empty() };
        Ok(Value::new(self.builder.load(address, ty.ir(), flags), ty))
    }

    /// Writes the number at an index.
    pub fn store(&mut self, memory: Memory<'k>, index: Value<'k>, value: Value<'k>) -> Result<(), Error> {
        let [address, value] = self.write_operands(memory, index, value)?;
        self.builder.store(address, value);
        Ok(())
    }

    /// Changes a number in one step, and gives the old one.
    pub fn atomic(
        &mut self,
        change: Atomic,
        memory: Memory<'k>,
        index: Value<'k>,
        operand: Value<'k>,
        ordering: Ordering,
        scope: Scope,
    ) -> Result<Value<'k>, Error> {
        let ([address, value], ty) = (self.write_operands(memory, index, operand)?, operand.ty);
        let op = change.op(ty).ok_or_else(|| Error::new(format!("`{change:?}` does not take `{ty:?}`")))?;
        let operands = [address, value, self.builder.i32(scope as u32), self.builder.i32(ordering as u32)];
        Ok(Value::new(self.builder.instruction(Operation::new(Op::Atomic, ty.ir()).with(op as u32, 0), &operands), ty))
    }

    /// Writes `desired` if an integer is `expected`, and gives the old one. A failure orders nothing.
    pub fn compare_exchange(
        &mut self,
        memory: Memory<'k>,
        index: Value<'k>,
        expected: Value<'k>,
        desired: Value<'k>,
        ordering: Ordering,
        scope: Scope,
    ) -> Result<Value<'k>, Error> {
        let ([address, new], ty) = (self.write_operands(memory, index, desired)?, desired.ty);
        require(ty.ir().is_int(), "a compare-exchange takes integers")?;
        let [scope, success, failure] =
            [scope as u32, ordering as u32, Ordering::Relaxed as u32].map(|each| self.builder.i32(each));
        let operands = [address, self.operand(expected, ty)?, new, scope, success, failure];
        Ok(Value::new(self.builder.emit(Op::CompareExchange, ty.ir(), &operands), ty))
    }

    /// Waits for the whole group, whose earlier writes are then visible to all of it.
    pub fn barrier(&mut self) {
        let (group, memory) = (Scope::Group as u32, FencedMemory::WORKGROUP | FencedMemory::DEVICE);
        let operands =
            [group, group, Ordering::AcquireRelease as u32, memory.bits()].map(|each| self.builder.i32(each));
        self.builder.emit(Op::Barrier, ir::Type::VOID, &operands);
    }

    fn address(&mut self, memory: Memory<'k>, index: Value<'k>) -> Result<ir::Value, Error> {
        require(index.ty.ir().is_int(), format_args!("an index is an integer, not a `{:?}`", index.ty))?;
        let (start, count) = (self.operand(memory.start, memory.start.ty)?, self.operand(index, index.ty)?);
        let count = self.builder.resize(count, ir::Type::I64, index.ty.is_signed());
        let step = Operation::new(Op::Offset, self.builder.type_of(start)).with(memory.start.ty.ir().as_u32(), 0);
        Ok(self.builder.instruction(step.with_flags(Flags::IN_BOUNDS), &[start, count]))
    }

    fn write_operands(
        &mut self,
        memory: Memory<'k>,
        index: Value<'k>,
        value: Value<'k>,
    ) -> Result<[ir::Value; 2], Error> {
        require(!memory.is_read_only, "a read-only buffer cannot be written")?;
        Ok([self.address(memory, index)?, self.operand(value, memory.start.ty)?])
    }
}
