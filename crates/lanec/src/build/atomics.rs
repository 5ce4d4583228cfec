//! Atomics, which take scalars of 32 or 64 bits, and barriers.

use lanec_ir::{self as ir, AtomicOp, FencedMemory, Op, Operation};

use super::{Kernel, Memory, Type, Value, require};
use crate::Error;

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
        Some(match (self, ty.scalar.is_float(), ty.is_signed()) {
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
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

/// The set of invocations among which an operation is atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each names those who agree")]
pub enum Scope {
    Invocation,
    Wave,
    Group,
    Device,
    System,
}

impl Ordering {
    fn word(self) -> u32 {
        (match self {
            Ordering::Relaxed => ir::Ordering::Relaxed,
            Ordering::Acquire => ir::Ordering::Acquire,
            Ordering::Release => ir::Ordering::Release,
            Ordering::AcquireRelease => ir::Ordering::AcquireRelease,
            Ordering::SequentiallyConsistent => ir::Ordering::SequentiallyConsistent,
        }) as u32
    }
}

impl Scope {
    fn word(self) -> u32 {
        (match self {
            Scope::Invocation => ir::Scope::Invocation,
            Scope::Wave => ir::Scope::Wave,
            Scope::Group => ir::Scope::Workgroup,
            Scope::Device => ir::Scope::Device,
            Scope::System => ir::Scope::System,
        }) as u32
    }
}

/// Checks that atomics can have this type, and gives the IR's type for it.
fn check_atomic(ty: Type) -> Result<ir::Type, Error> {
    let message = format_args!("an atomic takes a scalar of 32 or 64 bits, not a `{ty}`");
    require(ty.components == 1 && ty.scalar.bits() >= 32, message).map(|()| ty.scalar)
}

impl<'k> Kernel<'k> {
    /// Reads a number atomically.
    pub fn atomic_load(
        &mut self,
        memory: Memory<'k>,
        index: Value<'k>,
        ordering: Ordering,
        scope: Scope,
    ) -> Result<Value<'k>, Error> {
        require(
            !matches!(ordering, Ordering::Release | Ordering::AcquireRelease),
            "a load cannot release",
        )?;
        let ty = memory.start.ty;
        let operands = [
            self.address(memory, index)?,
            self.builder.i32(scope.word()),
            self.builder.i32(ordering.word()),
        ];
        Ok(Value::new(self.builder.emit(Op::AtomicLoad, check_atomic(ty)?, &operands), ty))
    }

    /// Writes a number atomically.
    pub fn atomic_store(
        &mut self,
        memory: Memory<'k>,
        index: Value<'k>,
        value: Value<'k>,
        ordering: Ordering,
        scope: Scope,
    ) -> Result<(), Error> {
        require(
            !matches!(ordering, Ordering::Acquire | Ordering::AcquireRelease),
            "a store cannot acquire",
        )?;
        check_atomic(value.ty)?;
        let [address, value] = self.write_operands(memory, index, value)?;
        let operands =
            [address, value, self.builder.i32(scope.word()), self.builder.i32(ordering.word())];
        self.builder.emit(Op::AtomicStore, ir::Type::VOID, &operands);
        Ok(())
    }

    /// Changes a number atomically, and gives the old one.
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
        let op = change
            .op(ty)
            .ok_or_else(|| Error::new(format!("`{change:?}` does not take `{ty}`")))?;
        let operands =
            [address, value, self.builder.i32(scope.word()), self.builder.i32(ordering.word())];
        let update = Operation::new(Op::Atomic, check_atomic(ty)?).with_atomic_op(op);
        Ok(Value::new(self.builder.instruction(update, &operands), ty))
    }

    /// Writes `desired` if an integer is `expected`, and gives the old one. A failure orders
    /// nothing.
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
        require(check_atomic(ty)?.is_int(), "a compare-exchange takes integers")?;
        let [scope, success, failure] = [scope.word(), ordering.word(), Ordering::Relaxed.word()]
            .map(|each| self.builder.i32(each));
        let operands = [address, self.operand(expected, ty)?, new, scope, success, failure];
        Ok(Value::new(self.builder.emit(Op::CompareExchange, ty.scalar, &operands), ty))
    }

    /// Waits for the whole group, whose earlier writes are then visible to all of it.
    pub fn barrier(&mut self) {
        let group = Scope::Group.word();
        let memory = FencedMemory::WORKGROUP | FencedMemory::DEVICE;
        let operands = [group, group, Ordering::AcquireRelease.word(), memory.bits()]
            .map(|each| self.builder.i32(each));
        self.builder.emit(Op::Barrier, ir::Type::VOID, &operands);
    }
}
