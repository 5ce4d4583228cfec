//! Barriers and fences.

use lanec_ir::{BarrierMemory, BarrierScope, FencedMemory, Operation, Scope, TypeData, Value};

use super::{Scalars, Selector};
use crate::features::Features;
use crate::llvm::Ty;
use crate::operations::{DxOp, GROUPS, NODE, REORDERING, Stages};

const WAIT_FOR_GROUP: u32 = 1;
const FENCE_VIEWS_ON_DEVICE: u32 = 2;
const FENCE_VIEWS_IN_GROUP: u32 = 4;
const FENCE_GROUP_SHARED: u32 = 8;

impl Selector<'_, '_> {
    pub(super) fn barrier(&mut self, waits: bool, operands: &[Value]) -> Scalars {
        let from_end = |at: usize| {
            self.function.scalar(operands[operands.len() - at]).map(|number| number.bits as u32)
        };
        let memory = from_end(1).map_or(FencedMemory::all(), FencedMemory::from_bits_truncate);
        let has_group = self.has_group();
        let is_within_group =
            has_group && from_end(3).is_some_and(|scope| scope <= Scope::Workgroup as u32);
        let mut mode = if waits { WAIT_FOR_GROUP } else { 0 };
        if memory.intersects(FencedMemory::DEVICE | FencedMemory::IMAGE) {
            mode |= if is_within_group { FENCE_VIEWS_IN_GROUP } else { FENCE_VIEWS_ON_DEVICE };
        }
        // The validator wants a fence in every barrier.
        if memory.contains(FencedMemory::WORKGROUP) && has_group || mode == WAIT_FOR_GROUP {
            mode |= FENCE_GROUP_SHARED;
        }
        let argument = self.code.i32(mode);
        self.call(DxOp::Barrier, Ty::VOID, &[argument]);
        if mode != FENCE_VIEWS_ON_DEVICE {
            self.need_group();
        }
        Scalars::new()
    }

    fn need_group(&mut self) {
        self.needs.features |= Features::NEEDS_GROUP;
        if !self.has_group() {
            self.error("only a shader that runs in groups has one for this barrier");
        }
        if self.shared.options.validator >= 5 {
            self.needs.unfit_stages |= !(GROUPS | Stages::LIBRARY);
        }
    }

    pub(super) fn scoped_barrier(&mut self, barrier: Operation, object: Option<Value>) -> Scalars {
        let (memory, scope) = (barrier.barrier_memory(), barrier.barrier_scope());
        let of_nodes = BarrierMemory::NODE_INPUT | BarrierMemory::NODE_OUTPUT;
        // `ALL_MEMORY` is whatever the stage has.
        let named = if memory.is_all() { BarrierMemory::RESOURCES } else { memory };
        let (op, first) = match object {
            None => (DxOp::BarrierByMemoryType, self.code.i32(memory.bits())),
            Some(records) if matches!(self.types[self.function[records].ty], TypeData::Node(_)) => {
                (DxOp::BarrierByNodeRecordHandle, self.node_handle(records))
            }
            Some(resource) => (DxOp::BarrierByMemoryHandle, self.scalar(resource)),
        };
        if named.contains(BarrierMemory::GROUP_SHARED)
            || scope.intersects(BarrierScope::GROUP_WAITS | BarrierScope::GROUP)
        {
            self.need_group();
        }
        if named.intersects(of_nodes) {
            self.restrict_to(NODE | Stages::LIBRARY, "a barrier on the records of nodes");
        }
        let reorders = scope.contains(BarrierScope::REORDER);
        if reorders {
            self.require(9, "`REORDER_SCOPE`");
            self.restrict_to(REORDERING, "`REORDER_SCOPE`");
        }
        // The runtime's linker can turn the others into the barrier of older models.
        let has_old_form = !named.intersects(of_nodes)
            && (memory.contains(BarrierMemory::GROUP_SHARED)
                || scope.contains(BarrierScope::GROUP_WAITS)
                || memory.contains(BarrierMemory::RESOURCES) && !scope.is_empty());
        self.needs.model = self.needs.model.max(if reorders {
            9
        } else if has_old_form {
            0
        } else {
            8
        });
        let scope = self.code.i32(scope.bits());
        self.call(op, Ty::VOID, &[first, scope]);
        Scalars::new()
    }
}
