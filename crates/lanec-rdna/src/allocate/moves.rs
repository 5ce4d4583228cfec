//! Turns a parallel copy into moves, between registers and the two kinds of spill slots.

use lanec_source::Span;
use rustc_hash::FxHashMap;

use crate::isa::Opcode::*;
use crate::isa::{LANES, Register};
use crate::mir::{Instruction, Modifiers, Operand};

/// The offsets that an access to scratch holds.
const SCRATCH_OFFSETS: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    /// A register, or a constant as a source.
    Direct(Operand),
    Lane(u32),
    /// At this byte of scratch.
    Scratch(u32),
}

pub(super) struct Mover<'a> {
    pub(super) lane_registers: &'a [Register],
    pub(super) spare_vectors: &'a [Register],
    pub(super) done: Vec<Instruction>,
    pub(super) span: Span,
}

impl Mover<'_> {
    pub(super) fn push(&mut self, instruction: Instruction) {
        self.done.push(instruction.at(self.span));
    }

    /// Each pair has its target first. No move changes the scalar condition code.
    pub(super) fn copy_all(&mut self, pairs: &mut Vec<[Place; 2]>) {
        pairs.retain(|[target, source]| target != source);
        if let [[target, source]] = pairs[..] {
            return self.copy(target, source);
        }
        let mut sources: FxHashMap<Place, Place> =
            pairs.iter().map(|&[target, source]| (target, source)).collect();
        let mut readers = FxHashMap::<Place, u32>::default();
        pairs.iter().for_each(|[_, source]| *readers.entry(*source).or_default() += 1);
        // A place that nothing reads any more can be written, which may free its own source.
        for &[mut target, _] in pairs.iter() {
            while readers.get(&target).is_none_or(|&count| count == 0)
                && let Some(source) = sources.remove(&target)
            {
                self.copy(target, source);
                readers.entry(source).and_modify(|count| *count -= 1);
                target = source;
            }
        }
        // Only cycles are left.
        for &[mut target, _] in pairs.iter() {
            let mut cycle = Vec::new();
            while let Some(source) = sources.remove(&target) {
                cycle.push(std::mem::replace(&mut target, source));
            }
            self.rotate(&cycle);
        }
    }

    /// Each place takes what the next holds, and the last takes what the first does.
    fn rotate(&mut self, cycle: &[Place]) {
        let vector = |place: &Place| match *place {
            Place::Direct(operand) => Some(operand).filter(|it| it.is_vector_register()),
            _ => None,
        };
        if let Some(registers) = cycle.iter().map(vector).collect::<Option<Vec<_>>>() {
            return registers
                .windows(2)
                .for_each(|it| self.push(Instruction::new(v_swap_b32, [it[0]], [it[1]])));
        }
        let is_vector = cycle.iter().any(|place| matches!(place, Place::Scratch(_)));
        let spare = Place::Direct(
            if is_vector { self.spare_vectors[1] } else { Register::SPARE[1] }.into(),
        );
        self.copy(spare, cycle[0]);
        cycle.windows(2).for_each(|pair| self.copy(pair[0], pair[1]));
        self.copy(cycle[cycle.len() - 1], spare);
    }

    fn copy(&mut self, target: Place, source: Place) {
        use Place::{Direct, Lane, Scratch};
        let lane = |slot: u32| {
            [self.lane_registers[(slot / LANES) as usize].into(), Operand::constant(slot % LANES)]
        };
        let instruction = match (target, source) {
            (Direct(to), Direct(from)) => Instruction::new(
                if to.is_vector_register() { v_mov_b32 } else { s_mov_b32 },
                [to],
                [from],
            ),
            (Direct(to), Lane(slot)) if !to.is_vector_register() => {
                Instruction::new(v_readlane_b32, [to], lane(slot))
            }
            (Lane(slot), Direct(from)) if from.register().is_some() => {
                let [register, lane] = lane(slot);
                Instruction::new(v_writelane_b32, [register], [from, lane])
            }
            (Direct(to), Scratch(offset)) => {
                let (base, offset) = self.scratch_address(offset);
                Instruction::new(load_b32, [to], [Operand::NULL, base])
                    .with_immediate(offset)
                    .with(Modifiers::SCRATCH)
            }
            (Scratch(offset), Direct(from)) if from.is_vector_register() => {
                let (base, offset) = self.scratch_address(offset);
                Instruction::new(store_b32, [], [Operand::NULL, from, base])
                    .with_immediate(offset)
                    .with(Modifiers::SCRATCH)
            }
            _ => {
                let spare = if let Scratch(_) = target {
                    self.spare_vectors[0]
                } else {
                    Register::SPARE[0]
                };
                self.copy(Direct(spare.into()), source);
                return self.copy(target, Direct(spare.into()));
            }
        };
        self.push(instruction);
    }

    fn scratch_address(&mut self, offset: u32) -> (Operand, i32) {
        if offset < SCRATCH_OFFSETS {
            return (Operand::NULL, offset as i32);
        }
        let spare = Register::SPARE[0].into();
        self.push(Instruction::new(s_mov_b32, [spare], [Operand::constant(offset)]));
        (spare, 0)
    }
}
