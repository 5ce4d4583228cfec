//! Atomic instructions and fences. An update that the IR lacks becomes a loop around a
//! compare-exchange.

use lanec_ir::{self as ir, AtomicOp, FencedMemory, Hint, Op, Scope, Value, Values};

use super::integers::is_regular;
use super::operation::flags;
use super::{Code, Fault, Read, unsupported};
use crate::tree::{
    AtomicOperator, Atomicity, FloatType, Opcode, Operation, Ordering, Type, TypeKind,
};

fn counterpart(operator: AtomicOperator) -> Option<AtomicOp> {
    use AtomicOperator::*;
    Some(match operator {
        Exchange => AtomicOp::Exchange,
        Add => AtomicOp::Add,
        Sub => AtomicOp::Subtract,
        And => AtomicOp::And,
        Nand => AtomicOp::Nand,
        Or => AtomicOp::Or,
        Xor => AtomicOp::Xor,
        Max => AtomicOp::SignedMax,
        Min => AtomicOp::SignedMin,
        UMax => AtomicOp::UnsignedMax,
        UMin => AtomicOp::UnsignedMin,
        FAdd => AtomicOp::FloatAdd,
        FMax => AtomicOp::FloatMax,
        FMin => AtomicOp::FloatMin,
        IncrementWrap => AtomicOp::IncrementWrap,
        DecrementWrap => AtomicOp::DecrementWrap,
        FSub | FMaximum | FMinimum | SubConditional | SubSaturate => return None,
    })
}

impl Code<'_, '_, '_> {
    fn ordering(&mut self, ordering: Ordering) -> Value {
        self.builder.i32(match ordering {
            Ordering::Unordered | Ordering::Monotonic => ir::Ordering::Relaxed,
            Ordering::Acquire => ir::Ordering::Acquire,
            Ordering::Release => ir::Ordering::Release,
            Ordering::AcquireRelease => ir::Ordering::AcquireRelease,
            Ordering::SequentiallyConsistent => ir::Ordering::SequentiallyConsistent,
        } as u32)
    }

    fn scope_and_ordering(&mut self, atomicity: Option<Atomicity>) -> Read<[Value; 2]> {
        let Atomicity { scope, ordering } = atomicity.ok_or(Fault::Types)?;
        let name = scope.map_or("", |name| &self.tree.symbols[name]);
        let scope = match name.trim_end_matches("one-as").trim_end_matches('-') {
            "singlethread" | "work_item" => Scope::Invocation,
            "wavefront" | "subgroup" | "sub_group" => Scope::Wave,
            "workgroup" | "work_group" => Scope::Workgroup,
            "agent" | "device" | "cluster" => Scope::Device,
            "" | "all_svm_devices" | "all_devices" => Scope::System,
            _ => return unsupported(format_args!("the scope `{name}`")),
        };
        Ok([self.builder.i32(scope as u32), self.ordering(ordering)])
    }

    pub(super) fn atomic(&mut self, operation: &Operation, ty: ir::Type) -> Read<Value> {
        let values = self.values(&operation.operands)?;
        let flags = flags(operation.flags) & ir::Flags::VOLATILE;
        let [scope, ordering] = self.scope_and_ordering(match operation.opcode {
            Opcode::Fence(atomicity) => Some(atomicity),
            Opcode::Load(access)
            | Opcode::Store(access)
            | Opcode::CompareExchange { access, .. }
            | Opcode::AtomicUpdate(_, access) => access.atomicity,
            _ => None,
        })?;
        if operation.operands.iter().any(|&each| {
            self.integer_bits(self.type_of(each)).is_some_and(|bits| !is_regular(bits))
        }) {
            return Err(Fault::Types);
        }
        let access = |op, ty| ir::Operation::new(op, ty).with_flags(flags);
        match (&operation.opcode, &values[..]) {
            (Opcode::Fence(_), _) => {
                let memory =
                    self.builder.i32((FencedMemory::WORKGROUP | FencedMemory::DEVICE).bits());
                Some(self.builder.emit(Op::Fence, ty, &[scope, ordering, memory]))
            }
            (Opcode::Load(_), &[pointer]) => {
                let old = self.builder.try_instruction(
                    access(Op::AtomicLoad, self.word_type(ty)?),
                    &[pointer, scope, ordering],
                );
                old.map(|old| self.unwrap_word(old, ty))
            }
            (Opcode::Store(_), &[value, pointer]) => {
                let word = self.word(value)?;
                self.builder
                    .try_instruction(access(Op::AtomicStore, ty), &[pointer, word, scope, ordering])
            }
            (&Opcode::CompareExchange { failure, .. }, &[pointer, given, desired]) => {
                let expected = self.word(given)?;
                let desired = self.word(desired)?;
                let failure = self.ordering(failure);
                let operands = [pointer, expected, desired, scope, ordering, failure];
                let old = self.builder.try_instruction(
                    access(Op::CompareExchange, self.builder.type_of(expected)),
                    &operands,
                );
                let old = old.ok_or(Fault::Types)?;
                let has_succeeded =
                    self.builder.try_compare(Op::Equal, old, expected).ok_or(Fault::Types)?;
                let old = self.unwrap_word(old, self.builder.type_of(given));
                self.builder.try_emit(Op::Construct, ty, &[old, has_succeeded])
            }
            (&Opcode::AtomicUpdate(operator, _), &[pointer, value]) => {
                let held = self.type_of(operation.operands[1]);
                let is_native =
                    operator == AtomicOperator::Exchange || ty.is_scalar() && !self.is_bfloat(held);
                match counterpart(operator).filter(|_| is_native) {
                    Some(op) => {
                        let word = self.word(value)?;
                        let update =
                            access(Op::Atomic, self.builder.type_of(word)).with_atomic_op(op);
                        self.builder
                            .try_instruction(update, &[pointer, word, scope, ordering])
                            .map(|old| self.unwrap_word(old, ty))
                    }
                    None => self.update_in_loop(
                        operator,
                        held,
                        flags,
                        [pointer, value, scope, ordering],
                    ),
                }
            }
            _ => None,
        }
        .ok_or(Fault::Types)
    }

    fn is_bfloat(&self, ty: Type) -> bool {
        *self.tree.types.scalar(ty) == TypeKind::Float(FloatType::BFloat)
    }

    /// The scalar type in which an atomic operation accesses a value of type `ty`.
    fn word_type(&self, ty: ir::Type) -> Read<ir::Type> {
        let types = &self.builder.module.types;
        match types.space(ty) {
            Some(_) => Ok(self.size_type()),
            None if ty.is_float() => Ok(ty),
            None => ir::Type::int(types.component_type(ty).bits() * types.components(ty))
                .filter(|_| types.component_type(ty).bits() > 1)
                .ok_or(Fault::Types),
        }
    }

    fn word(&mut self, value: Value) -> Read<Value> {
        let ty = self.builder.type_of(value);
        let op = if self.builder.module.types.space(ty).is_some() {
            Op::PointerToInt
        } else {
            Op::Bitcast
        };
        Ok(self.builder.emit(op, self.word_type(ty)?, &[value]))
    }

    fn unwrap_word(&mut self, word: Value, ty: ir::Type) -> Value {
        self.builder.emit(
            if self.builder.module.types.space(ty).is_some() {
                Op::IntToPointer
            } else {
                Op::Bitcast
            },
            ty,
            &[word],
        )
    }

    fn update_in_loop(
        &mut self,
        operator: AtomicOperator,
        held: Type,
        flags: ir::Flags,
        operands: [Value; 4],
    ) -> Option<Value> {
        let [pointer, value, scope, ordering] = operands;
        let ty = self.builder.type_of(value);
        let word = ir::Type::int(self.tree.types.bits(held)?.try_into().ok()?)?;
        let access = |op| ir::Operation::new(op, word).with_flags(flags);
        let relaxed = self.ordering(Ordering::Monotonic);
        let first =
            self.builder.try_instruction(access(Op::AtomicLoad), &[pointer, scope, relaxed])?;
        let (construct, parameters) = self.builder.begin_loop(&[first], &[], Hint::None);
        let old = self.builder.try_emit(Op::Bitcast, ty, &parameters)?;
        let new = if self.is_bfloat(held) {
            self.update_bfloats(operator, old, value)?
        } else {
            self.update(operator, old, value)?
        };
        let new = self.builder.bitcast(new, word);
        let seen = self.builder.instruction(
            access(Op::CompareExchange),
            &[pointer, parameters[0], new, scope, ordering, relaxed],
        );
        let has_succeeded = self.builder.compare(Op::Equal, seen, parameters[0]);
        self.builder.begin_if(has_succeeded, Hint::None);
        self.builder.exit(construct, &[old]);
        self.builder.end();
        self.builder.continue_loop(construct, &[seen]);
        let next: Values = self.builder.begin_continuing();
        self.builder.repeat(&next);
        Some(self.builder.end().first().copied().unwrap_or(old))
    }

    fn update(&mut self, operator: AtomicOperator, old: Value, value: Value) -> Option<Value> {
        let op = match operator {
            AtomicOperator::FAdd => Op::FloatAdd,
            AtomicOperator::FSub => Op::FloatSubtract,
            AtomicOperator::FMin => Op::FloatMin,
            AtomicOperator::FMax => Op::FloatMax,
            AtomicOperator::FMinimum | AtomicOperator::FMaximum => {
                return self.extreme(operator == AtomicOperator::FMaximum, true, old, value);
            }
            _ => Op::Subtract,
        };
        let new = self.builder.try_emit(op, self.builder.type_of(old), &[old, value])?;
        if op != Op::Subtract {
            return Some(new);
        }
        let wraps = self.builder.compare(Op::UnsignedLess, old, value);
        let zero = self.builder.zero(self.builder.type_of(old));
        Some(self.builder.select(
            wraps,
            if operator == AtomicOperator::SubSaturate { zero } else { old },
            new,
        ))
    }

    /// A `bfloat` is the upper half of a `float`, which is wide enough that rounding twice does no
    /// harm.
    fn update_bfloats(
        &mut self,
        operator: AtomicOperator,
        old: Value,
        value: Value,
    ) -> Option<Value> {
        let [old, value] = [old, value].map(|half| {
            let low = self.builder.resize(half, ir::Type::I32, false);
            let high = self.builder.binary_with(Op::ShiftLeft, low, 16);
            self.builder.convert(Op::Bitcast, high, ir::Type::F32)
        });
        let new = self.update(operator, old, value)?;
        let builder = &mut *self.builder;
        let bits = builder.convert(Op::Bitcast, new, ir::Type::I32);
        let is_nan = builder.convert(Op::IsNan, new, ir::Type::BOOL);
        let cut = builder.binary_with(Op::UnsignedShiftRight, bits, 16);
        let parity = builder.binary_with(Op::And, cut, 1);
        let biased = builder.binary_with(Op::Add, bits, 0x7fff);
        let biased = builder.binary(Op::Add, biased, parity);
        let rounded = builder.binary_with(Op::UnsignedShiftRight, biased, 16);
        let quiet = builder.binary_with(Op::Or, cut, 0x40);
        let half = builder.select(is_nan, quiet, rounded);
        Some(builder.resize(half, ir::Type::I16, false))
    }
}
