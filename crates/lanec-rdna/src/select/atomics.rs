//! Atomics, fences and barriers, as
//! <https://llvm.org/docs/AMDGPUUsage.html#memory-model-gfx10-gfx11> has them for groups that may
//! span both halves of a work-group processor.
//!
//! A release waits until all earlier accesses are complete. An acquire waits for its own, and then
//! empties the caches that the others in its scope do not share.

use lanec_ir::{AtomicOp, Op, Ordering, Scope, Value};

use super::Selector;
use super::addresses::Segment;
use super::memory::Access;
use crate::isa::Opcode::{self, *};
use crate::mir::{Instruction, Modifiers, Operands, tuple};

/// The instructions of an atomic operation: in memory and then in LDS, each for 32 and 64 bits.
pub(crate) fn atomic_instructions(op: AtomicOp) -> Option<[Opcode; 4]> {
    use AtomicOp::*;
    Some(match op {
        Exchange => [atomic_swap_b32, atomic_swap_b64, ds_storexchg_rtn_b32, ds_storexchg_rtn_b64],
        Add => [atomic_add_u32, atomic_add_u64, ds_add_rtn_u32, ds_add_rtn_u64],
        Subtract => [atomic_sub_u32, atomic_sub_u64, ds_sub_rtn_u32, ds_sub_rtn_u64],
        And => [atomic_and_b32, atomic_and_b64, ds_and_rtn_b32, ds_and_rtn_b64],
        Or => [atomic_or_b32, atomic_or_b64, ds_or_rtn_b32, ds_or_rtn_b64],
        Xor => [atomic_xor_b32, atomic_xor_b64, ds_xor_rtn_b32, ds_xor_rtn_b64],
        SignedMin => [atomic_min_i32, atomic_min_i64, ds_min_rtn_i32, ds_min_rtn_i64],
        SignedMax => [atomic_max_i32, atomic_max_i64, ds_max_rtn_i32, ds_max_rtn_i64],
        UnsignedMin => [atomic_min_u32, atomic_min_u64, ds_min_rtn_u32, ds_min_rtn_u64],
        UnsignedMax => [atomic_max_u32, atomic_max_u64, ds_max_rtn_u32, ds_max_rtn_u64],
        IncrementWrap => [atomic_inc_u32, atomic_inc_u64, ds_inc_rtn_u32, ds_inc_rtn_u64],
        DecrementWrap => [atomic_dec_u32, atomic_dec_u64, ds_dec_rtn_u32, ds_dec_rtn_u64],
        Nand | FloatAdd | FloatMin | FloatMax => return None,
    })
}

const COMPARE_EXCHANGE: [Opcode; 4] =
    [atomic_cmpswap_b32, atomic_cmpswap_b64, ds_cmpstore_rtn_b32, ds_cmpstore_rtn_b64];

/// What an operation orders, and for whom.
#[derive(Clone, Copy)]
struct Order {
    scope: Scope,
    releases: bool,
    acquires: bool,
}

impl Selector<'_> {
    /// A scope or an ordering that is known only at run time counts as the strongest.
    fn scope(&self, value: Value) -> Scope {
        self.constant(value).and_then(|it| Scope::from_index(it as u32)).unwrap_or(Scope::System)
    }

    fn order(&self, op: Op, scope: Value, ordering: Value) -> Order {
        use Ordering::*;
        let ordering = self.constant(ordering).and_then(|it| Ordering::from_index(it as u32));
        let scope = self.scope(scope);
        let [releases, acquires] = match (op, ordering.unwrap_or(SequentiallyConsistent)) {
            // A wave's own accesses are in order already.
            _ if scope <= Scope::Wave => [false; 2],
            (_, Relaxed) | (Op::AtomicLoad, Release) | (Op::AtomicStore, Acquire) => [false; 2],
            (Op::AtomicStore, _) => [true, false],
            (Op::Barrier, _) | (_, SequentiallyConsistent) => [true; 2],
            (Op::AtomicLoad, _) | (_, Acquire) => [false, true],
            (_, Release) => [true, false],
            (_, AcquireRelease) => [true; 2],
        };
        Order { scope, releases, acquires }
    }

    pub(super) fn synchronization(&mut self, value: Value) {
        let op = self.source[value].op;
        self.is_memory_unwritten = false;
        match (op, self.source.operands(value)) {
            (Op::Fence, &[scope, ordering, _]) => {
                let order = self.order(op, scope, ordering);
                if order.releases || order.acquires {
                    self.wait_for_memory();
                }
                self.invalidate(order);
            }
            (Op::Barrier, &[waiting, scope, ordering, _]) => {
                let order = self.order(op, scope, ordering);
                if order.releases {
                    self.wait_for_memory();
                }
                if self.scope(waiting) > Scope::Wave {
                    self.push(Instruction::control(s_barrier, 0));
                }
                self.invalidate(order);
            }
            (Op::CompareExchange, &[pointer, expected, desired, scope, ordering, on_failure]) => {
                let mut order = self.order(op, scope, ordering);
                order.acquires |= self.order(Op::AtomicLoad, scope, on_failure).acquires;
                self.atomic(value, pointer, &[desired, expected], order);
            }
            (_, &[pointer, ref data @ .., scope, ordering]) => {
                self.atomic(value, pointer, data, self.order(op, scope, ordering));
            }
            _ => unreachable!("the verifier has counted the operands"),
        }
    }

    /// Ends an operation that has been waited for.
    fn invalidate(&mut self, order: Order) {
        if !order.acquires {
            return self.keep_order();
        } else if order.scope > Scope::Workgroup {
            self.push(Instruction::control(buffer_gl1_inv, 0));
        }
        self.push(Instruction::control(buffer_gl0_inv, 0));
    }

    fn atomic(&mut self, value: Value, pointer: Value, data: &[Value], mut order: Order) {
        let operation = self.source[value];
        let ty = data.first().map_or(operation.ty, |&given| self.source[given].ty);
        let mut access = Access::new(self.address(pointer), self.types.size(ty) as u32);
        access.modifiers = Modifiers::ORDERED;
        let is_lds = access.address.segment == Segment::Lds;
        if is_lds {
            order.scope = order.scope.min(Scope::Workgroup);
        }
        let given = self.words_of_all(data);
        if order.releases {
            self.wait_for_memory();
        }
        let words = match operation.op {
            Op::AtomicLoad => {
                access.modifiers.set(Modifiers::GLC, order.scope > Scope::Wave);
                self.load(access, ty)
            }
            Op::AtomicStore => {
                self.store(access, ty, &given);
                Operands::new()
            }
            _ if access.alignment < 4 || self.types.components(ty) > 1 => {
                return self.refuse(value, "an atomic on a vector, or on less than 32 bits");
            }
            op => {
                let opcodes = match op {
                    Op::Atomic => {
                        atomic_instructions(operation.atomic_op()).expect("others are loops")
                    }
                    _ => COMPARE_EXCHANGE,
                };
                let count = self.word_count(ty);
                // In LDS the two values of a comparing exchange are operands of their own.
                let tuples = given.chunks(if is_lds { count } else { given.len() });
                let data: Operands = tuples.flat_map(tuple).collect();
                access.modifiers |= Modifiers::GLC;
                self.access_memory(
                    opcodes[2 * usize::from(is_lds) + count - 1],
                    access,
                    &data,
                    count,
                )
            }
        };
        if order.acquires {
            self.wait_for_access(value);
            self.invalidate(order);
        }
        self.define(value, &words);
    }
}
