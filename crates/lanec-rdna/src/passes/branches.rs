//! Tidies the wave's graph once registers are allocated, when it is known which blocks are empty.

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::isa::Opcode::*;
use crate::isa::Traits;
use crate::mir::{Block, BlockId, Ending, Function, Instruction, Marks, Operand, Test};

/// An arm of up to this many instructions runs even without lanes, since a branch costs as much.
const MOST_UNSKIPPED: usize = 6;
/// A loop's test of up to this many instructions is repeated at its end, to save a jump.
const MOST_ROTATED: usize = 4;
/// Each round sees through one more level of nesting.
const ROUNDS: usize = 3;

pub(crate) fn run(function: &mut Function) {
    for _ in 0..ROUNDS {
        thread_jumps(function);
        join_blocks(function);
        function.blocks.values_mut().for_each(simplify_masks);
        drop_short_skips(function);
    }
    thread_jumps(function);
    join_blocks(function);
    rotate_loops(function);
    for block in function.blocks.values_mut() {
        block.lane_targets = block.ending.targets().into();
    }
}

/// Leads jumps past empty blocks. A loop's header is never passed, so that each block stays within
/// reach of forward edges, as [`arrivals`] needs.
fn thread_jumps(function: &mut Function) {
    let mut is_header = SecondaryMap::new();
    for (id, block) in &function.blocks {
        for &target in block.ending.targets().iter().filter(|&&target| target <= id) {
            is_header[target] = true;
        }
    }

    for id in function.blocks.keys().rev() {
        let mut ending = function.blocks[id].ending;
        for target in ending.targets_mut().iter_mut().filter(|target| !is_header[**target]) {
            let block = &function.blocks[*target];
            if let (Ending::Jump(next), []) = (block.ending, &block.instructions[..]) {
                *target = next;
            }
        }
        function.blocks[id].ending = match ending {
            Ending::Branch(_, [first, second]) if first == second => Ending::Jump(first),
            _ => ending,
        };
    }
}

/// How many edges lead to each block from those that the wave can reach.
fn arrivals(function: &Function) -> SecondaryMap<BlockId, u32> {
    let mut arrivals = SecondaryMap::new();
    arrivals[BlockId::new(0)] = 1;
    for (id, block) in &function.blocks {
        if arrivals[id] > 0 {
            block.ending.targets().iter().for_each(|&target| arrivals[target] += 1);
        }
    }
    arrivals
}

/// Drops the blocks that nothing reaches, and joins each to the one before if only that leads to
/// it.
fn join_blocks(function: &mut Function) {
    let arrivals = arrivals(function);
    let mut numbers = SecondaryMap::with_default(BlockId::new(0));
    for (id, mut block) in
        std::mem::take(&mut function.blocks).into_iter().filter(|(id, _)| arrivals[*id] > 0)
    {
        match function.blocks.values_mut().next_back() {
            Some(previous) if previous.ending == Ending::Jump(id) && arrivals[id] == 1 => {
                previous.instructions.append(&mut block.instructions);
                previous.ending = block.ending;
            }
            _ => numbers[id] = function.blocks.push(block),
        }
    }
    for block in function.blocks.values_mut() {
        block.ending.targets_mut().iter_mut().for_each(|target| *target = numbers[*target]);
    }
}

fn drop_short_skips(function: &mut Function) {
    let is_harmless = |instruction: &Instruction| {
        let format = instruction.format();
        (format.is_scalar_alu() || format.is_vector_alu())
            && !instruction.opcode.has(Traits::EFFECT | Traits::CROSSES_LANES)
            && !instruction.writes_exec()
    };
    let arrivals = arrivals(function);
    for id in function.blocks.keys() {
        if let Ending::Branch(Test::NoLaneIsActive, [skip, arm]) = function.blocks[id].ending
            && let Block { instructions, ending, .. } = &function.blocks[arm]
            && (*ending, arm.index(), arrivals[arm]) == (Ending::Jump(skip), id.index() + 1, 1)
            && instructions.len() <= MOST_UNSKIPPED
            && instructions.iter().all(is_harmless)
        {
            function.blocks[id].ending = Ending::Jump(arm);
        }
    }
}

/// Where an arm has turned out empty, two changes of the mask follow each other.
fn simplify_masks(block: &mut Block) {
    let reads_exec =
        |it: &Instruction| it.sources().iter().any(|source| source.word == Operand::EXEC.word);
    let sets_exec = |it: &Instruction| it.writes_exec() && !it.opcode.has(Traits::WRITES_EXEC);
    for index in 1..block.instructions.len() {
        let [first, second] = &mut block.instructions[index - 1..=index] else {
            unreachable!("it has two")
        };
        if sets_exec(first)
            && (sets_exec(second) && !reads_exec(second) || second.opcode == s_endpgm)
        {
            first.opcode = p_removed;
        } else if let (s_and_saveexec_b32, s_and_not1_b32) | (s_and_not0_saveexec_b32, s_and_b32) =
            (first.opcode, second.opcode)
            && let &[saved, mask] = second.sources()
            && second.writes_exec()
            && saved.word == first.results()[0].word
            && mask.word != saved.word
            && saved.marks.contains(Marks::LAST_USE)
        {
            first.opcode = p_removed;
            second.sources_mut()[0] = Operand::EXEC;
        }
    }
    block.instructions.retain(|instruction| instruction.opcode != p_removed);
}

fn rotate_loops(function: &mut Function) {
    for id in function.blocks.keys() {
        if let Ending::Jump(header) = function.blocks[id].ending
            && header < id
            && let Block { instructions, ending: Ending::Branch(..), .. } = &function.blocks[header]
            && instructions.len() <= MOST_ROTATED
        {
            let Block { instructions, ending, .. } = function.blocks[header].clone();
            function.blocks[id].instructions.extend(instructions);
            function.blocks[id].ending = ending;
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::passes::check;

    #[test]
    fn an_empty_second_arm_leaves_nothing() {
        let text = "
            b0:
                s0 = s_and_saveexec_b32 s1
                if_no_lane b2 b1
            b1:
                ds_store_b32 v0, v1
                jump b2
            b2:
                exec_lo = s_and_not1_b32 s0, s1
                if_no_lane b4 b3
            b3:
                jump b4
            b4:
                exec_lo = s_mov_b32 s0
                ds_store_b32 v0, v2
                s_endpgm";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                s0 = s_and_saveexec_b32 s1
                if_no_lane b2 b1
            b1:
                ds_store_b32 v0, v1
                jump b2
            b2:
                exec_lo = s_mov_b32 s0
                ds_store_b32 v0, v2
                s_endpgm
        "#]],
        );
    }

    #[test]
    fn an_empty_loop_header_is_still_entered_from_before() {
        let text = "
            b0:
                jump b1
            b1:
                jump b2
            b2:
                v0 = ds_load_b32 v0
                if_no_lane b4 b3
            b3:
                v0 = ds_load_b32 v1
                jump b1
            b4:
                s_endpgm";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                jump b1
            b1:
                v0 = ds_load_b32 v0
                if_no_lane b3 b2
            b2:
                v0 = ds_load_b32 v1
                v0 = ds_load_b32 v0
                if_no_lane b3 b2
            b3:
                s_endpgm
        "#]],
        );
    }

    #[test]
    fn a_divergent_loop_ends_with_its_test() {
        let text = "
            b0:
                jump b1
            b1:
                s1 = v_cmp_eq_u32 v0, 0
                s0 = s_and_saveexec_b32 s1
                if_no_lane b3 b2
            b2:
                jump b3
            b3:
                exec_lo = s_and_not1_b32 s0!, s1!
                if_no_lane b5 b4
            b4:
                v0 = ds_load_b32 v0
                jump b1
            b5:
                s_endpgm";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                jump b1
            b1:
                s1 = v_cmp_eq_u32 v0, 0
                exec_lo = s_and_not1_b32 exec_lo, s1!
                if_no_lane b3 b2
            b2:
                v0 = ds_load_b32 v0
                s1 = v_cmp_eq_u32 v0, 0
                exec_lo = s_and_not1_b32 exec_lo, s1!
                if_no_lane b3 b2
            b3:
                s_endpgm
        "#]],
        );
    }
}
