//! Atomics, fences and barriers whose scopes and orderings are constants, as those of shaders are.

use lanec_ir::{self as ir, AtomicOp, FencedMemory, Ordering, Scope, Type, Value};
use spirv::{Capability, MemorySemantics, Op};

use super::{Flavour, Id, Numbers, Writer};

pub(crate) struct AtomicPlace {
    pub(crate) pointer: Id,
    /// What the pointer points to. It has the width of the value.
    pub(crate) stored: Numbers,
    /// The memory that an ordering applies to.
    pub(crate) memory: MemorySemantics,
}

impl<'m, F: Flavour<'m>> Writer<'m, F> {
    fn known_word(&mut self, value: Value) -> u32 {
        let known = self.function.scalar(value).map(|scalar| scalar.bits as u32);
        known.unwrap_or_else(|| self.unsupported("a memory scope or order that is known only at run time"))
    }

    pub(crate) fn scope(&mut self, scope: Value) -> Id {
        let scope = match Scope::from_index(self.known_word(scope)) {
            Some(Scope::Invocation) => spirv::Scope::Invocation,
            Some(Scope::Wave) => spirv::Scope::Subgroup,
            Some(Scope::Workgroup) if self.has_workgroup => spirv::Scope::Workgroup,
            _ => spirv::Scope::Device,
        };
        self.word(scope as u32)
    }

    fn semantics(&mut self, ordering: Value, memory: MemorySemantics) -> MemorySemantics {
        let ordering = match Ordering::from_index(self.known_word(ordering)).unwrap_or_default() {
            _ if memory.is_empty() => return memory,
            Ordering::Relaxed => return MemorySemantics::empty(),
            Ordering::Acquire => MemorySemantics::ACQUIRE,
            Ordering::Release => MemorySemantics::RELEASE,
            Ordering::AcquireRelease | Ordering::SequentiallyConsistent => MemorySemantics::ACQUIRE_RELEASE,
        };
        ordering | memory
    }

    /// Writes a `Fence` or a `Barrier`. `device_memory` is what buffers are to the flavour.
    pub(crate) fn synchronize(&mut self, instruction: Value, device_memory: MemorySemantics) -> Id {
        let &[ref waiting @ .., scope, ordering, fenced] = self.function.operands(instruction) else { return 0 };
        let fenced = FencedMemory::from_bits_truncate(self.known_word(fenced));
        let mut memory = MemorySemantics::empty();
        memory.set(MemorySemantics::WORKGROUP_MEMORY, fenced.contains(FencedMemory::WORKGROUP));
        memory.set(device_memory, fenced.contains(FencedMemory::DEVICE));
        memory.set(MemorySemantics::IMAGE_MEMORY, fenced.contains(FencedMemory::IMAGE));
        let semantics = self.semantics(ordering, memory).bits();
        match *waiting {
            [waiting] => effect!(self, ControlBarrier, self.scope(waiting), self.scope(scope), self.word(semantics)),
            _ if semantics == 0 => 0,
            _ => effect!(self, MemoryBarrier, self.scope(scope), self.word(semantics)),
        }
    }

    pub(crate) fn atomic(&mut self, instruction: Value, place: &AtomicPlace) -> Id {
        let operation = &self.function[instruction];
        let (op, data_count) = match operation.op {
            ir::Op::AtomicLoad => (Op::AtomicLoad, 0),
            ir::Op::AtomicStore => (Op::AtomicStore, 1),
            ir::Op::CompareExchange => (Op::AtomicCompareExchange, 2),
            _ => (self.modification(AtomicOp::ALL[operation.immediates[0] as usize], operation.ty), 1),
        };
        if place.stored.scalar == Type::I64 {
            self.require(Capability::Int64Atomics);
        }
        let (data, rest) = self.function.operands(instruction)[1..].split_at(data_count);
        let mut operands = super::Words::from_slice(&[place.pointer, self.scope(rest[0])]);
        for &ordering in &rest[1..] {
            let semantics = self.semantics(ordering, place.memory);
            operands.push(self.word(semantics.bits()));
        }
        // SPIR-V has the desired value before the expected one.
        for &value in data.iter().rev() {
            let id = self.id(value);
            operands.push(self.reinterpret(id, self.numbers_of(value), place.stored));
        }
        if op == Op::AtomicStore {
            return self.effect(op, &operands);
        }
        let ty = self.number_type(place.stored);
        let old = self.value(op, ty, &operands);
        self.reinterpret(old, place.stored, self.numbers(operation.ty))
    }

    pub(crate) fn modification(&mut self, op: AtomicOp, ty: Type) -> Op {
        use Capability::*;
        let width = usize::from(ty.bits() > 16) + usize::from(ty.bits() > 32);
        match op {
            AtomicOp::FloatAdd => self.require([AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT][width]),
            AtomicOp::FloatMin | AtomicOp::FloatMax => {
                self.require([AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT][width]);
            }
            _ => {}
        }
        lanec_cl_builtins::atomic_opcode(op).unwrap_or_else(|| {
            self.unsupported(format_args!("the atomic operation {} in SPIR-V", op.name()));
            Op::Nop
        })
    }
}
