//! Adds the instructions that change no result, but tell the hardware how to issue the others.
//!
//! - `s_clause` keeps other waves' loads out of a run of loads, which then share their cache lines.
//! - `s_delay_alu` says that an instruction needs a recent result. Another wave then runs
//!   meanwhile. Without it the instruction would wait in the pipeline, and hold that up for all
//!   waves.

use crate::isa::Opcode::*;
use crate::isa::{Format, Traits};
use crate::mir::{Function, Instruction, Modifiers};

const LONGEST_CLAUSE: usize = 32;
/// A result is ready after this many other vector instructions, and a transcendental's after
/// `TRANSCENDENTAL_REACH`.
const REACH: usize = 4;
const TRANSCENDENTAL_REACH: usize = 9;
/// One `s_delay_alu` also serves a second instruction, up to this many after the first.
const MOST_SKIPPED: usize = 5;

pub(crate) fn run(function: &mut Function) {
    for block in function.blocks.values_mut() {
        let hints = hints_for(&block.instructions);
        super::insert(&mut block.instructions, hints);
    }
}

/// The loads of one clause are of one kind.
fn clause_kind(instruction: &Instruction) -> Option<(Format, Modifiers, bool)> {
    let is_load = instruction.opcode.has(Traits::LOADS) && !instruction.has_effect();
    let segment = instruction.modifiers & (Modifiers::GLOBAL | Modifiers::SCRATCH);
    (is_load && instruction.format() != Format::Ds)
        .then(|| (instruction.format(), segment, instruction.opcode.has(Traits::SAMPLES)))
}

fn hints_for(instructions: &[Instruction]) -> Vec<(usize, Instruction)> {
    let mut hints: Vec<(usize, Instruction)> = Vec::new();
    // The vector instructions whose results may not be ready, the latest last.
    let mut recent: Vec<&[Instruction]> = Vec::new();
    // The hint that has room for a second delay, and how many instructions have been issued since.
    let mut open: Option<(usize, usize)> = None;
    let [mut index, mut clause_end] = [0; 2];
    for issued in instructions.chunk_by(|first, _| first.is(Modifiers::DUAL)) {
        let first = &issued[0];
        if first.format().is_vector_alu() {
            if let Some((delay, maker)) = delay_of(issued, &recent) {
                // Each unit finishes in order, and a transcendental takes the longest.
                recent.drain(..=maker);
                match open.take() {
                    Some((hint, skipped @ ..=MOST_SKIPPED)) => {
                        hints[hint].1.immediate |= (skipped as i32) << 4 | delay << 7;
                    }
                    _ => {
                        open = Some((hints.len(), 0));
                        hints.push((index, Instruction::control(s_delay_alu, delay)));
                    }
                }
            }
            recent.push(issued);
        } else if first.format() > Format::Smem || first.opcode == s_waitcnt_depctr {
            recent.clear();
        }
        if let Some(kind) = clause_kind(first).filter(|_| index >= clause_end) {
            let run = instructions[index..].iter().take(LONGEST_CLAUSE);
            let length = run.take_while(|it| clause_kind(it) == Some(kind)).count();
            clause_end = index + length;
            if length > 1 {
                hints.push((index, Instruction::control(s_clause, length as i32 - 1)));
                open = None;
            }
        }
        open = open.map(|(hint, skipped)| (hint, skipped + 1));
        index += issued.len();
    }
    hints
}

/// The code of the delay for the latest result that an instruction reads, and its maker's index.
fn delay_of(issued: &[Instruction], recent: &[&[Instruction]]) -> Option<(i32, usize)> {
    let reads = |maker: &Instruction| {
        let mut sources = issued.iter().flat_map(|half| half.sources());
        sources.any(|source| maker.results().iter().any(|result| result.word == source.word))
    };
    let mut counts = [0; 2];
    for (index, maker) in recent.iter().enumerate().rev().take(TRANSCENDENTAL_REACH) {
        let is_transcendental = maker[0].opcode.has(Traits::TRANSCENDENTAL);
        counts[usize::from(is_transcendental)] += 1;
        match (is_transcendental, counts) {
            _ if !maker.iter().any(reads) => {}
            (false, [count, _]) if recent.len() - index <= REACH => return Some((count, index)),
            (true, [_, count @ ..=3]) => return Some((REACH as i32 + count, index)),
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::passes::check;

    #[test]
    fn runs_of_loads_and_dependent_results_are_announced() {
        let text = "
            b0:
                s2 = s_load_b32 [s0 s1], null
                s3 = s_load_b32 [s0 s1], null #8
                v1 = load_b32 v0, [s0 s1] global
                v2 = v_mov_b32 1
                v3 = v_rcp_f32 v0
                v4 = v_mov_b32 2
                v5 = v_add_f32 v2, v0
                v6 = v_add_f32 v2, v0
                v7 = v_add_f32 v3, v0
                v8 = v_add_f32 v7, v0";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                s_clause #1
                s2 = s_load_b32 [s0 s1], null
                s3 = s_load_b32 [s0 s1], null #8
                v1 = load_b32 v0, [s0 s1] global
                v2 = v_mov_b32 1
                v3 = v_rcp_f32 v0
                v4 = v_mov_b32 2
                s_delay_alu #674
                v5 = v_add_f32 v2, v0
                v6 = v_add_f32 v2, v0
                v7 = v_add_f32 v3, v0
                s_delay_alu #1
                v8 = v_add_f32 v7, v0
        "#]],
        );
    }
}
