//! Waits for a load just before the first instruction that touches its registers, and no longer
//! than needed. A load takes no notice of which lanes are active, so this follows the wave's graph.
//!
//! | counter | counts | which complete |
//! | --- | --- | --- |
//! | `vmcnt` | vector loads | in order |
//! | `lgkmcnt` | accesses to LDS | in order |
//! | `lgkmcnt` | scalar loads | in any order |
//! | both | flat accesses | in any order |
//! | `vscnt` | vector stores | only a fence waits for them |
//!
//! The waits that selection asked for are kept only where something may be outstanding.

use std::collections::BTreeSet;

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::isa::Opcode::*;
use crate::isa::{Format, Register, Traits, WaitCounts};
use crate::mir::{BlockId, Function, Instruction, Modifiers};

/// The accesses that one counter may be counting.
#[derive(Clone, Default, PartialEq)]
struct Queue {
    /// Each register that one will write, with the fewest accesses after that one on any path.
    /// `null` stands for the latest access.
    pending: Vec<(Register, u8)>,
    /// Whether they may complete in any order, so that only waiting for all of them helps.
    is_unordered: bool,
}

impl Queue {
    fn issue(&mut self, access: &Instruction) {
        self.pending.retain(|&(register, _)| register != Register::NULL);
        self.pending
            .iter_mut()
            .for_each(|(_, later)| *later = (*later + 1).min(WaitCounts::MOST - 1));
        let results = access.results().iter().filter_map(|result| result.register());
        self.pending.extend(results.chain([Register::NULL]).map(|register| (register, 0)));
    }

    /// The count that lets an instruction touch its registers.
    fn count_for(&self, instruction: &Instruction) -> u8 {
        let touches =
            |register| instruction.operands().iter().any(|it| it.register() == Some(register));
        let needed = self.pending.iter().filter(|&&(it, _)| it != Register::NULL && touches(it));
        needed
            .map(|&(_, later)| if self.is_unordered { 0 } else { later })
            .min()
            .unwrap_or(WaitCounts::MOST)
    }

    /// Gives the count, or the one that waits for nothing if nothing is outstanding.
    fn wait(&mut self, count: u8) -> u8 {
        if self.pending.is_empty() {
            return WaitCounts::MOST;
        }
        self.pending.retain(|&(_, later)| later < count);
        self.is_unordered &= count > 0;
        count
    }

    fn join(&mut self, other: &Queue) {
        self.is_unordered |= other.is_unordered;
        self.pending.extend_from_slice(&other.pending);
        self.pending.sort_unstable();
        self.pending.dedup_by_key(|(register, _)| *register);
    }
}

#[derive(Clone, Default, PartialEq)]
struct State {
    vector: Queue,
    other: Queue,
    has_stores: bool,
    has_lds_accesses: bool,
    /// Whether a scalar load may be outstanding that a vector store could overtake.
    has_mutable_scalar_loads: bool,
}

impl State {
    fn join(&mut self, other: &State) {
        self.vector.join(&other.vector);
        self.other.join(&other.other);
        self.has_stores |= other.has_stores;
        self.has_lds_accesses |= other.has_lds_accesses;
        self.has_mutable_scalar_loads |= other.has_mutable_scalar_loads;
    }

    fn needed_by(&self, instruction: &Instruction) -> WaitCounts {
        let stores_to_memory =
            instruction.opcode.has(Traits::STORES) && instruction.format() != Format::Ds;
        let mut needed = match instruction.opcode {
            s_waitcnt => return WaitCounts::from_immediate(instruction.immediate),
            s_swappc_b64 | s_setpc_b64 => return WaitCounts::ALL,
            _ => WaitCounts {
                vector: self.vector.count_for(instruction),
                other: self.other.count_for(instruction),
            },
        };
        if instruction.opcode == s_barrier && self.has_lds_accesses
            || stores_to_memory && self.has_mutable_scalar_loads
        {
            needed.other = 0;
        }
        needed
    }

    fn wait(&mut self, counts: WaitCounts) -> WaitCounts {
        self.has_lds_accesses &= counts.other > 0;
        self.has_mutable_scalar_loads &= counts.other > 0;
        WaitCounts { vector: self.vector.wait(counts.vector), other: self.other.wait(counts.other) }
    }

    fn issue(&mut self, instruction: &Instruction) {
        let format = instruction.format();
        self.has_stores |= instruction.opcode == s_swappc_b64;
        if !format.is_memory() || instruction.opcode.has(Traits::EFFECT) {
            return;
        }
        let is_flat =
            format == Format::Flat && !instruction.is(Modifiers::GLOBAL | Modifiers::SCRATCH);
        if matches!(format, Format::Smem | Format::Ds) || is_flat {
            self.other.issue(instruction);
            self.other.is_unordered |= format != Format::Ds;
            self.has_lds_accesses |= format != Format::Smem;
            self.has_mutable_scalar_loads |=
                format == Format::Smem && !instruction.is(Modifiers::INVARIANT);
        }
        match format {
            Format::Smem | Format::Ds => {}
            _ if instruction.results().is_empty() => self.has_stores = true,
            _ => {
                self.vector.issue(instruction);
                self.vector.is_unordered |= is_flat;
            }
        }
    }

    /// Goes through a block, and tells `visit` of each instruction: its index, the wait before it,
    /// and whether it stays.
    fn pass(
        &mut self,
        instructions: &[Instruction],
        mut visit: impl FnMut(usize, WaitCounts, bool),
    ) {
        let mut owed = WaitCounts::NONE;
        for (index, instruction) in instructions.iter().enumerate() {
            let needed = self.needed_by(instruction);
            if needed != WaitCounts::NONE {
                owed = owed.and(self.wait(needed));
            }
            let stays = match instruction.opcode {
                s_waitcnt => false,
                s_waitcnt_vscnt => std::mem::take(&mut self.has_stores),
                _ => true,
            };
            // Waits that follow each other become one.
            let is_due = stays || index + 1 == instructions.len();
            visit(
                index,
                if is_due {
                    std::mem::replace(&mut owed, WaitCounts::NONE)
                } else {
                    WaitCounts::NONE
                },
                stays,
            );
            self.issue(instruction);
        }
    }
}

pub(crate) fn run(function: &mut Function) {
    let entry = BlockId::new(0);
    let mut states = SecondaryMap::<BlockId, Option<State>>::new();
    states[entry] = Some(State { has_stores: !function.is_kernel, ..State::default() });
    // For each block, the places where its latest visit found something to change.
    let mut changes = SecondaryMap::<BlockId, Vec<(usize, WaitCounts, bool)>>::new();
    let mut work = BTreeSet::from([entry]);
    while let Some(id) = work.pop_first() {
        let mut state = states[id].clone().expect("a block is visited once it has been reached");
        let found = &mut changes[id];
        found.clear();
        state.pass(&function.blocks[id].instructions, |index, wait, stays| {
            if wait != WaitCounts::NONE || !stays {
                found.push((index, wait, stays));
            }
        });
        for &target in function.blocks[id].ending.targets() {
            let mut joined = states[target].clone().unwrap_or_default();
            joined.join(&state);
            if states[target].as_ref() != Some(&joined) {
                states[target] = Some(joined);
                work.insert(target);
            }
        }
    }
    for (id, block) in function.blocks.iter_mut().filter(|(id, _)| !changes[*id].is_empty()) {
        let mut changes = changes[id].iter().peekable();
        let old = std::mem::take(&mut block.instructions);
        block.instructions.reserve(old.len() + changes.len());
        for (index, instruction) in old.into_iter().enumerate() {
            let change = changes.next_if(|change| change.0 == index);
            if let Some((_, wait, _)) = change.filter(|change| change.1 != WaitCounts::NONE) {
                block
                    .instructions
                    .push(Instruction::control(s_waitcnt, wait.immediate()).at(instruction.span));
            }
            block.instructions.extend(change.is_none_or(|change| change.2).then_some(instruction));
        }
    }
    // This is LLVM's convention, on which tools that check one function at a time rely.
    if !function.is_kernel {
        function.blocks[entry]
            .instructions
            .insert(0, Instruction::control(s_waitcnt, WaitCounts::ALL.immediate()));
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::passes::check;

    #[test]
    fn a_wait_lets_the_later_loads_go_on() {
        let text = "
            b0:
                v1 = load_b32 v0, [s0 s1] global
                v2 = load_b32 v0, [s0 s1] #8 global
                v3 = ds_load_b32 v0
                ds_store_b32 v0, v0
                v4 = v_add_f32 v1, v3
                s2 = s_load_b32 [s0 s1], null
                v5 = ds_load_b32 v0
                v2 = v_mov_b32 s2";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                v1 = load_b32 v0, [s0 s1] global
                v2 = load_b32 v0, [s0 s1] #8 global
                v3 = ds_load_b32 v0
                ds_store_b32 v0, v0
                s_waitcnt #1047
                v4 = v_add_f32 v1, v3
                s2 = s_load_b32 [s0 s1], null
                v5 = ds_load_b32 v0
                s_waitcnt #7
                v2 = v_mov_b32 s2
        "#]],
        );
    }

    #[test]
    fn a_loop_waits_for_its_last_iteration() {
        let text = "
            b0:
                jump b1
            b1:
                v2 = v_mov_b32 v1
                v1 = ds_load_b32 v0
                if_no_lane b2 b1
            b2:
                s_barrier";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                jump b1
            b1:
                s_waitcnt #64519
                v2 = v_mov_b32 v1
                v1 = ds_load_b32 v0
                if_no_lane b2 b1
            b2:
                s_waitcnt #64519
                s_barrier
        "#]],
        );
    }

    #[test]
    fn a_fence_waits_only_for_what_may_be_outstanding() {
        let text = "
            b0:
                s_waitcnt #7
                s_waitcnt_vscnt
                store_b32 v0, v1, [s0 s1] global
                ds_store_b32 v0, v0
                s_waitcnt #7
                s_waitcnt_vscnt
                s_barrier";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                store_b32 v0, v1, [s0 s1] global
                ds_store_b32 v0, v0
                s_waitcnt #64519
                s_waitcnt_vscnt
                s_barrier
        "#]],
        );
    }
}
