//! Puts registers in the place of temporaries, and the machine's instructions in that of the
//! pseudo-instructions and of the jumps' arguments.

use super::Liveness;
use super::assign::Assignment;
use super::moves::{Mover, Place};
use crate::isa::Opcode::*;
use crate::isa::Register;
use crate::mir::{Bank, Function, Instruction, Marks, Operand, Word, tuple};

pub(super) fn rewrite(function: &mut Function, liveness: &Liveness, assignment: &Assignment) {
    let first_slot = function.scratch_bytes.next_multiple_of(4);
    function.scratch_bytes = first_slot + 4 * assignment.scratch_slots;
    let Function { blocks, temps, .. } = function;
    let place = |operand: &Operand| {
        let Some(temp) = operand.temp() else { return Place::Direct(Operand::new(operand.word)) };
        let index = assignment.index_of(temp).expect("whatever is alive has a place") as u32;
        match temps[temp].bank {
            Bank::Scalar => Place::Direct(Register::scalar(index).into()),
            Bank::Vector | Bank::WholeWave => Place::Direct(Register::vector(index).into()),
            Bank::Lane => Place::Lane(index),
            Bank::Scratch => Place::Scratch(first_slot + 4 * index),
        }
    };
    let mut pairs = Vec::new();
    let mut copy = |mover: &mut Mover, targets: &[Operand], sources: &[Operand]| {
        let defined =
            targets.iter().zip(sources).filter(|(_, source)| source.word != Word::Undefined);
        pairs.clear();
        pairs.extend(defined.map(|(target, source)| [target, source].map(place)));
        mover.copy_all(&mut pairs);
    };
    for id in blocks.keys() {
        let instructions = std::mem::take(&mut blocks[id].instructions);
        let mut mover = Mover {
            lane_registers: &assignment.lane_registers,
            spare_vectors: &assignment.spare_vectors,
            done: Vec::with_capacity(instructions.len()),
            span: lanec_source::Span::NONE,
        };
        for (mut instruction, slot) in instructions.into_iter().zip(liveness.start(id) + 1..) {
            mover.span = instruction.span;
            if instruction.opcode == p_copy {
                copy(&mut mover, instruction.results(), instruction.sources());
                continue;
            }
            let writes_exec = instruction.writes_exec();
            for operand in instruction.operands_mut() {
                if let (Some(temp), Place::Direct(register)) = (operand.temp(), place(operand)) {
                    operand.word = register.word;
                    operand.marks.set(Marks::LAST_USE, writes_exec && liveness.dies_at(temp, slot));
                }
            }
            expand(&mut mover, instruction);
        }
        if let [target] = blocks[id].lane_targets[..] {
            copy(&mut mover, &blocks[target].parameters, &blocks[id].arguments);
        }
        blocks[id].instructions = mover.done;
    }
    for block in blocks.values_mut() {
        block.parameters.clear();
        block.arguments.clear();
    }
}

fn expand(mover: &mut Mover, mut instruction: Instruction) {
    let first_source = instruction.sources().first().copied().unwrap_or(Operand::UNDEFINED);
    match instruction.opcode {
        p_start => {}
        p_address => {
            let pair = [0, 1].map(|half| Operand::new(instruction.results()[half].word));
            relative_address(pair, [first_source; 2]).into_iter().for_each(|step| mover.push(step));
        }
        p_call => {
            let spare = Register::SPARE.map(Operand::from);
            relative_address(spare, [first_source; 2])
                .into_iter()
                .for_each(|step| mover.push(step));
            let return_address = [0, 1].map(|index| Register::scalar(index).into());
            mover.push(Instruction::new(s_swappc_b64, tuple(&return_address), tuple(&spare)));
        }
        p_return => mover.push(Instruction::new(
            s_setpc_b64,
            [],
            instruction.sources()[..2].iter().copied(),
        )),
        v_mov_b32_dpp => {
            let result = instruction.results()[0];
            let kept = std::mem::replace(&mut instruction.sources_mut()[1], result);
            mover.push(Instruction::new(v_mov_b32, [result], [kept]));
            mover.push(instruction);
        }
        _ => mover.done.push(instruction),
    }
}

/// Sets a pair of scalar registers to the address of the second instruction, plus a distance.
pub(crate) fn relative_address(pair: [Operand; 2], distance: [Operand; 2]) -> [Instruction; 3] {
    [
        Instruction::new(s_getpc_b64, tuple(&pair), []),
        Instruction::new(s_add_u32, [pair[0]], [pair[0], distance[0]]),
        Instruction::new(s_addc_u32, [pair[1]], [pair[1], distance[1]]),
    ]
}
