//! Atomic instructions, but for their pointers, scopes and orderings, which each flavour writes in
//! between.

use lanec_ir::{self as ir, AtomicOp, Type, Value};
use spirv::{Capability, Op};

use super::{Flavour, Id, Numbers, Words, Writer};

pub(crate) struct Atomic<'m> {
    pub(crate) op: Op,
    /// The type of what is read or written.
    pub(crate) numbers: Numbers,
    data: &'m [Value],
    pub(crate) scope: Value,
    pub(crate) orderings: &'m [Value],
}

impl<'m, F: Flavour<'m>> Writer<'m, F> {
    /// Takes an instruction apart.
    pub(crate) fn begin_atomic(&mut self, instruction: Value) -> Atomic<'m> {
        let function = self.function;
        let operation = &self.function[instruction];
        let (op, data_count) = match operation.op {
            ir::Op::AtomicLoad => (Op::AtomicLoad, 0),
            ir::Op::AtomicStore => (Op::AtomicStore, 1),
            ir::Op::CompareExchange => (Op::AtomicCompareExchange, 2),
            _ => (self.modification(operation.atomic_op(), operation.ty), 1),
        };
        let (data, rest) = function.operands(instruction)[1..].split_at(data_count);
        let numbers = self.numbers_of(*data.first().unwrap_or(&instruction));
        Atomic { op, numbers, data, scope: rest[0], orderings: &rest[1..] }
    }

    /// `operands` are the pointer, the scope and the orderings. The pointer's target is `stored`.
    pub(crate) fn finish_atomic(
        &mut self,
        atomic: &Atomic,
        mut operands: Words,
        stored: Numbers,
    ) -> Id {
        // SPIR-V has the desired value before the expected one.
        for &value in atomic.data.iter().rev() {
            let id = self.id(value);
            operands.push(self.reinterpret(id, atomic.numbers, stored));
        }
        if stored.scalar == Type::I64 {
            self.require(Capability::Int64Atomics);
        }
        if atomic.op == Op::AtomicStore {
            return self.effect(atomic.op, &operands);
        }
        let ty = self.number_type(stored);
        let old = self.value(atomic.op, ty, &operands);
        self.reinterpret(old, stored, atomic.numbers)
    }

    fn modification(&mut self, op: AtomicOp, ty: Type) -> Op {
        use Capability::*;
        let width = usize::from(ty.bits() > 16) + usize::from(ty.bits() > 32);
        match op {
            AtomicOp::FloatAdd => {
                self.require([AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT][width])
            }
            AtomicOp::FloatMin | AtomicOp::FloatMax => {
                self.require(
                    [AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT][width],
                );
            }
            _ => {}
        }
        lanec_ir::atomic_opcode(op).unwrap_or_else(|| {
            self.unsupported(format_args!("the atomic operation {} in SPIR-V", op.name()));
            Op::Nop
        })
    }
}
