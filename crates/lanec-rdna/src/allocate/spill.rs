//! Lowers the demand for one file of registers, by moving temporaries to the bank behind it.
//!
//! A spilled temporary is copied to memory where it is made, and back before each instruction that
//! reads it. Wherever too many are alive, the one goes whose life is longest for its uses.

use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::Liveness;
use crate::isa::Opcode;
use crate::mir::{Bank, Function, Instruction, Operand, Temp, TempData, Word, temps};

/// A use in a loop counts as two to this power uses outside it.
const LOOP_WEIGHT_BITS: usize = 3;

/// Gives whether anything was spilled.
pub(super) fn spill(function: &mut Function, liveness: &Liveness, bank: Bank, target: u32) -> bool {
    let chosen = choose(function, liveness, bank, target);
    let behind = if bank == Bank::Scalar { Bank::Lane } else { Bank::Scratch };
    chosen.iter().for_each(|&temp| function.temps[temp].bank = behind);
    for id in function.blocks.keys().filter(|_| !chosen.is_empty()) {
        let mut done = Vec::new();
        for instruction in std::mem::take(&mut function.blocks[id].instructions) {
            add_with_copies(function, instruction, [bank, behind], &mut done);
        }
        function.blocks[id].instructions = done;
    }
    !chosen.is_empty()
}

fn choose(function: &Function, liveness: &Liveness, bank: Bank, target: u32) -> Vec<Temp> {
    // What each slot needs beside the temporaries that are alive there.
    let mut reserved = vec![0; liveness.slot_count as usize];
    let mut weights = SecondaryMap::<Temp, u64>::new();
    let loop_ends = function.loop_ends();
    let mut open_loops = Vec::new();
    for (id, block) in &function.blocks {
        while open_loops.pop_if(|end| *end < id).is_some() {}
        open_loops.extend(loop_ends[id]);
        let weight = 1 << (LOOP_WEIGHT_BITS * open_loops.len().min(6));
        temps(&block.arguments).for_each(|temp| weights[temp] += weight);
        for (instruction, slot) in block.instructions.iter().zip(liveness.start(id) as usize + 1..)
        {
            temps(instruction.operands()).for_each(|temp| weights[temp] += weight);
            let count = |operands| {
                temps(operands).filter(|&temp| function[temp].bank == bank).count() as u32
            };
            match instruction.opcode {
                Opcode::p_copy => {}
                Opcode::p_call => {
                    let callee = function.clobbers(instruction);
                    reserved[slot] +=
                        if bank == Bank::Scalar { callee.scalars } else { callee.vectors };
                }
                _ => {
                    reserved[slot - 1] += count(instruction.sources());
                    reserved[slot] += count(instruction.results());
                }
            }
        }
    }

    // The starts and ends of ranges in order. An end has no range of its own, and so comes first.
    let mut events = Vec::new();
    for (temp, ranges) in liveness.ranges.iter().filter(|(temp, _)| function[*temp].bank == bank) {
        let length: u64 = ranges.iter().map(|range| range.len() as u64).sum();
        let TempData { is_reload, fixed, .. } = function[temp];
        let merit = (!is_reload && fixed.is_none() && length > 1)
            .then(|| (length << 20) / weights[temp].max(1));
        events.extend(
            ranges
                .iter()
                .flat_map(|it| [(it.start, Some(it.end), temp, merit), (it.end, None, temp, None)]),
        );
    }
    events.sort_unstable();
    let mut events = events.into_iter().peekable();
    let mut is_spilled = SecondaryMap::<Temp, bool>::new();
    let mut chosen = Vec::new();
    let mut candidates = BinaryHeap::new();
    let mut alive = 0;
    for (slot, reserved) in (0..).zip(reserved) {
        while let Some((_, end, temp, merit)) = events.next_if(|event| event.0 == slot) {
            if !is_spilled[temp] {
                alive = if end.is_some() { alive + 1 } else { alive - 1 };
                candidates.extend(merit.zip(end).map(|(merit, end)| (merit, end, temp)));
            }
        }
        while alive + reserved > target
            && let Some((_, end, temp)) = candidates.pop()
        {
            if end > slot && !std::mem::replace(&mut is_spilled[temp], true) {
                chosen.push(temp);
                alive -= 1;
            }
        }
    }
    chosen
}

/// A copy reaches any bank. Other instructions get short-lived temporaries in registers.
fn add_with_copies(
    function: &mut Function,
    mut instruction: Instruction,
    [bank, behind]: [Bank; 2],
    done: &mut Vec<Instruction>,
) {
    if instruction.opcode == Opcode::p_copy {
        return done.push(instruction);
    }
    let mut stand_ins = |operands: &mut [Operand]| {
        let mut pairs = SmallVec::<[(Temp, Temp); 4]>::new();
        for operand in operands {
            let Some(spilled) = operand.temp().filter(|&it| function[it].bank == behind) else {
                continue;
            };
            let known = pairs.iter().find(|pair| pair.0 == spilled).map(|pair| pair.1);
            operand.word = Word::Temp(known.unwrap_or_else(|| {
                pairs.push((
                    spilled,
                    function.temps.push(TempData { is_reload: true, ..bank.into() }),
                ));
                pairs[pairs.len() - 1].1
            }));
        }
        pairs
    };
    let reloads = stand_ins(instruction.sources_mut());
    let saves = stand_ins(instruction.results_mut());
    let span = instruction.span;
    let copy = |to: Temp, from: Temp| {
        Instruction::new(Opcode::p_copy, [to.into()], [from.into()]).at(span)
    };
    done.extend(reloads.into_iter().map(|(spilled, stand_in)| copy(stand_in, spilled)));
    done.push(instruction);
    done.extend(saves.into_iter().map(|(spilled, stand_in)| copy(spilled, stand_in)));
}
