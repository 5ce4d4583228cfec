//! Ends each block with its branch instructions. One that may not reach its target, 128 KiB away at
//! most, computes the address and jumps there.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::encode::size_of;
use crate::allocate::relative_address;
use crate::isa::Opcode::{self, *};
use crate::isa::Register;
use crate::mir::{BlockId, Ending, Function, Instruction, Operand, Test, tuple};

/// No instruction has more words than this, and a far branch has this many after its test.
const MOST_WORDS: i64 = 3;
const FAR_JUMP_WORDS: i64 = 5;

fn opposite(branch: Opcode) -> Option<Opcode> {
    let pairs = [[s_cbranch_scc1, s_cbranch_scc0], [s_cbranch_execz, s_cbranch_execnz]];
    pairs.into_iter().find_map(|pair| Some(pair[1 - pair.iter().position(|&it| it == branch)?]))
}

/// The branches that end a block. A conditional one goes to the target that is more often taken.
fn branches(id: BlockId, ending: Ending) -> impl Iterator<Item = (Opcode, BlockId)> {
    let next = BlockId::new(id.index() + 1);
    let both = match ending {
        Ending::End => [None; 2],
        Ending::Jump(target) => [None, Some((s_branch, target))],
        Ending::Branch(test, [yes, no]) => {
            let branch = if test == Test::Scc { s_cbranch_scc1 } else { s_cbranch_execz };
            match yes == next || no <= id {
                true => [opposite(branch).map(|branch| (branch, no)), Some((s_branch, yes))],
                false => [Some((branch, yes)), Some((s_branch, no))],
            }
        }
    };
    both.into_iter().flatten().filter(move |&branch| branch != (s_branch, next))
}

/// The word at which each block starts, if `branch_words` tells how long each branch is.
fn starts(
    function: &Function,
    sizes: &SecondaryMap<BlockId, i64>,
    branch_words: impl Fn(BlockId, Opcode, BlockId) -> i64,
) -> Vec<i64> {
    let mut starts = vec![0];
    for (id, block) in &function.blocks {
        let ending: i64 = branches(id, block.ending)
            .map(|(opcode, target)| branch_words(id, opcode, target))
            .sum();
        starts.push(starts[id.index()] + sizes[id] + ending);
    }
    starts
}

pub(crate) fn lay_out(function: &mut Function) {
    let far_words = |opcode| FAR_JUMP_WORDS + i64::from(opcode != s_branch);
    let bound: usize = function.blocks.values().map(|block| block.instructions.len() + 4).sum();
    let mut sizes = SecondaryMap::new();
    if bound as i64 * MOST_WORDS > i16::MAX.into() {
        function
            .blocks
            .iter()
            .for_each(|(id, block)| sizes[id] = size_of(&block.instructions) as i64);
    }
    // A branch that reaches when all are far still does when some are not.
    let farthest = starts(function, &sizes, |_, opcode, _| far_words(opcode));
    let is_far = |from: BlockId, to: BlockId| {
        (farthest[to.index()] - farthest[from.index() + 1]).abs() + 2 * far_words(s_cbranch_scc0)
            > i16::MAX.into()
    };
    let starts = starts(
        function,
        &sizes,
        |from, opcode, to| if is_far(from, to) { far_words(opcode) } else { 1 },
    );
    for (id, block) in &mut function.blocks {
        let mut position = starts[id.index()] + sizes[id];
        let span = block.instructions.last().map_or(lanec_source::Span::NONE, |last| last.span);
        for (opcode, target) in branches(id, block.ending) {
            if !is_far(id, target) {
                block.instructions.push(Instruction::branch(opcode, target).at(span));
                position += 1;
                continue;
            }
            position += far_words(opcode);
            block
                .instructions
                .extend(opposite(opcode).map(|it| Instruction::control(it, FAR_JUMP_WORDS as i32)));
            // The distance counts from the end of `s_getpc_b64`.
            let bytes = 4 * (starts[target.index()] - (position - FAR_JUMP_WORDS + 1));
            let spare = Register::SPARE.map(Operand::from);
            block.instructions.extend(relative_address(
                spare,
                [bytes as u32, (bytes >> 32) as u32].map(Operand::constant),
            ));
            block.instructions.push(Instruction::new(s_setpc_b64, [], tuple(&spare)));
        }
    }
}
