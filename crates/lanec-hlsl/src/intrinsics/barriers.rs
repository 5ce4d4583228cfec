//! Barriers and fences.

use lanec_ir::{
    BarrierMemory, BarrierScope, FencedMemory, Op, Operation, Ordering, Scope, Type, Values,
};

use super::memory::constant_argument;
use super::{Call, nothing};
use crate::lower::{Lowerer, Place};

pub(super) fn barrier(lowerer: &mut Lowerer, memory: FencedMemory, waits: bool) -> Place {
    let scope = if memory == FencedMemory::WORKGROUP { Scope::Workgroup } else { Scope::Device };
    fence(lowerer, memory, scope, waits)
}

fn fence(lowerer: &mut Lowerer, memory: FencedMemory, scope: Scope, waits: bool) -> Place {
    let ordering = if memory.is_empty() { Ordering::Relaxed } else { Ordering::AcquireRelease };
    let operands = [Scope::Workgroup as u32, scope as u32, ordering as u32, memory.bits()]
        .map(|bits| lowerer.ir.i32(bits));
    if waits {
        lowerer.ir.emit(Op::Barrier, Type::VOID, &operands);
    } else if !memory.is_empty() {
        lowerer.ir.emit(Op::Fence, Type::VOID, &operands[1..]);
    }
    nothing(lowerer)
}

/// `Barrier`, whose first argument is a set of kinds of memory, a resource or some records.
pub(super) fn general(lowerer: &mut Lowerer, call: &Call) -> Place {
    let Some((memory, scope)) = flags(lowerer, call) else { return nothing(lowerer) };
    if lowerer.options.target.follows_vulkan() {
        let mut fenced = FencedMemory::empty();
        let is_on_device = memory.intersects(!BarrierMemory::GROUP_SHARED);
        fenced.set(FencedMemory::DEVICE | FencedMemory::IMAGE, is_on_device);
        fenced.set(FencedMemory::WORKGROUP, memory.contains(BarrierMemory::GROUP_SHARED));
        let is_wide = scope.intersects(BarrierScope::DEVICE | BarrierScope::REORDER);
        let reach = if is_wide { Scope::Device } else { Scope::Workgroup };
        return fence(lowerer, fenced, reach, scope.contains(BarrierScope::GROUP_WAITS));
    }
    let has_object = lowerer.program.types.object(call.arguments[0].ty).is_some();
    let object: Values = has_object.then(|| call.value(lowerer, 0)).into_iter().collect();
    let barrier = Operation::new(Op::ScopedBarrier, Type::VOID);
    lowerer.ir.instruction(barrier.with_barrier_memory(memory).with_barrier_scope(scope), &object);
    nothing(lowerer)
}

/// Gives `None` after an error.
fn flags(lowerer: &mut Lowerer, call: &Call) -> Option<(BarrierMemory, BarrierScope)> {
    let object = lowerer.program.types.object(call.arguments[0].ty);
    let memory = match object.map(|object| (object.node_kind(), object.kind.is_writable())) {
        None => BarrierMemory::from_bits(constant_argument(lowerer, call, 0)? as u32),
        Some((None, true)) => Some(BarrierMemory::RESOURCES),
        Some((Some(kind), _)) if kind.is_input() => Some(BarrierMemory::NODE_INPUT),
        Some((Some(kind), _)) if !kind.is_output() => Some(BarrierMemory::NODE_OUTPUT),
        Some(_) => None,
    };
    let scope = BarrierScope::from_bits(constant_argument(lowerer, call, 1)? as u32);
    let on_device = BarrierMemory::RESOURCES | BarrierMemory::NODE_INPUT;
    let complaint = match (memory, scope) {
        (None, _) => {
            "the first argument of `Barrier` is a writable resource, some records, or flags such as `UAV_MEMORY`"
        }
        (_, None) => {
            "the second argument of `Barrier` is made of `GROUP_SYNC` and the flags of scopes"
        }
        (Some(memory), Some(scope))
            if scope.contains(BarrierScope::DEVICE) && !memory.intersects(on_device) =>
        {
            "`DEVICE_SCOPE` applies to none of this barrier's memory"
        }
        (Some(memory), Some(scope)) if scope.contains(BarrierScope::GROUP) && memory.is_empty() => {
            "`GROUP_SCOPE` needs some memory to apply to"
        }
        (Some(memory), Some(scope)) => return Some((memory, scope)),
    };
    lowerer.error(lowerer.ir.span, complaint);
    None
}
