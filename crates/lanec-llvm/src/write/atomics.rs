//! Atomics and fences: <https://llvm.org/docs/Atomics.html>. A scope or an ordering that is known
//! only at run time counts as the strongest.

use lanec_ir::{AtomicOp, Flags, Op, Ordering, Scope, Value};

use super::arithmetic::llvm_flags;
use super::{Operand, Writer};
use crate::tree::{self, Access, Align, AtomicOperator, Atomicity, Cast, Opcode};

fn operator(op: AtomicOp) -> AtomicOperator {
    match op {
        AtomicOp::Exchange => AtomicOperator::Exchange,
        AtomicOp::Add => AtomicOperator::Add,
        AtomicOp::Subtract => AtomicOperator::Sub,
        AtomicOp::And => AtomicOperator::And,
        AtomicOp::Nand => AtomicOperator::Nand,
        AtomicOp::Or => AtomicOperator::Or,
        AtomicOp::Xor => AtomicOperator::Xor,
        AtomicOp::SignedMin => AtomicOperator::Min,
        AtomicOp::SignedMax => AtomicOperator::Max,
        AtomicOp::UnsignedMin => AtomicOperator::UMin,
        AtomicOp::UnsignedMax => AtomicOperator::UMax,
        AtomicOp::FloatAdd => AtomicOperator::FAdd,
        AtomicOp::FloatMin => AtomicOperator::FMin,
        AtomicOp::FloatMax => AtomicOperator::FMax,
        AtomicOp::IncrementWrap => AtomicOperator::IncrementWrap,
        AtomicOp::DecrementWrap => AtomicOperator::DecrementWrap,
    }
}

/// The part of an ordering that an operation can have: a load cannot release, nor a store acquire.
fn ordering_for(op: Op, ordering: Ordering) -> tree::Ordering {
    let acquires =
        op != Op::AtomicStore && matches!(ordering, Ordering::Acquire | Ordering::AcquireRelease);
    let releases =
        op != Op::AtomicLoad && matches!(ordering, Ordering::Release | Ordering::AcquireRelease);
    match (acquires, releases) {
        _ if ordering == Ordering::SequentiallyConsistent => tree::Ordering::SequentiallyConsistent,
        (true, true) => tree::Ordering::AcquireRelease,
        (true, false) => tree::Ordering::Acquire,
        (false, true) => tree::Ordering::Release,
        (false, false) => tree::Ordering::Monotonic,
    }
}

impl Writer<'_> {
    pub fn scope(&self, value: Value) -> Scope {
        let given = self.function.scalar(value).and_then(|it| Scope::from_index(it.bits as u32));
        given.unwrap_or(Scope::System)
    }

    pub fn ordering(&self, value: Value) -> Ordering {
        let given = self.function.scalar(value).and_then(|it| Ordering::from_index(it.bits as u32));
        given.unwrap_or(Ordering::SequentiallyConsistent)
    }

    fn atomicity(&mut self, op: Op, scope: Scope, ordering: Ordering) -> Atomicity {
        let scope = self.dialect.sync_scope(scope).map(|name| self.out.symbol(name));
        Atomicity { scope, ordering: ordering_for(op, ordering) }
    }

    pub fn atomic_access(
        &mut self,
        op: Op,
        bytes: u64,
        scope: Scope,
        ordering: Ordering,
    ) -> Access {
        Access { align: Align::new(bytes), atomicity: Some(self.atomicity(op, scope, ordering)) }
    }

    pub fn fence(&mut self, scope: Scope, ordering: Ordering) -> Operand {
        if ordering == Ordering::Relaxed {
            return self.out.nothing();
        }
        let atomicity = self.atomicity(Op::Fence, scope, ordering);
        self.out.effect(Opcode::Fence(atomicity), &[])
    }

    pub(super) fn synchronization(&mut self, instruction: Value) -> Option<Operand> {
        let operation = self.function[instruction];
        let sources = self.function.operands(instruction);
        let (accessed, scope, ordering) = match (operation.op, sources) {
            (Op::Fence, &[scope, ordering, _]) => {
                return Some(self.fence(self.scope(scope), self.ordering(ordering)));
            }
            (Op::AtomicLoad, &[_, scope, ordering]) => (instruction, scope, ordering),
            (Op::AtomicStore | Op::Atomic, &[_, value, scope, ordering])
            | (Op::CompareExchange, &[_, _, value, scope, ordering, _]) => (value, scope, ordering),
            _ => return None,
        };
        let bytes = self.size(self.function[accessed].ty);
        let access =
            self.atomic_access(operation.op, bytes, self.scope(scope), self.ordering(ordering));
        let flags = llvm_flags(operation.flags & Flags::VOLATILE);
        let ty = self.ty(operation.ty);
        let operands = self.operands(instruction);
        Some(match operation.op {
            Op::AtomicLoad => self.out.emit(ty, Opcode::Load(access), flags, &operands[..1]),
            Op::AtomicStore => {
                self.out.emit(ty, Opcode::Store(access), flags, &[operands[1], operands[0]])
            }
            Op::Atomic => {
                let opcode = Opcode::AtomicUpdate(operator(operation.atomic_op()), access);
                self.out.emit(ty, opcode, flags, &operands[..2])
            }
            _ => {
                // LLVM compares only integers and pointers.
                let bits = if operation.ty.is_float() {
                    self.out.integer_type(operation.ty.bits())
                } else {
                    ty
                };
                let [expected, desired] =
                    [1, 2].map(|at| self.out.cast(Cast::Bitcast, operands[at], bits));
                let failure = ordering_for(Op::AtomicLoad, self.ordering(sources[5]));
                let truth = self.out.integer_type(1);
                let pair_type = self.out.struct_type(&[bits, truth], false);
                let opcode = Opcode::CompareExchange { access, failure };
                let pair =
                    self.out.emit(pair_type, opcode, flags, &[operands[0], expected, desired]);
                let old = self.out.extract_value(bits, pair, &[0]);
                self.out.cast(Cast::Bitcast, old, ty)
            }
        })
    }
}
