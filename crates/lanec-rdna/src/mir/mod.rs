//! The machine IR: the machine's instructions in SSA form, in blocks that belong to two graphs.
//!
//! The *wave's graph* is made of the branches that the machine takes. The *lanes' graph* is the
//! control flow of the source: where one lane runs next. They differ where lanes part. After the
//! first arm of a divergent `if`, the wave goes on to the second arm, but the lanes of the first go
//! to the end. Scalar temporaries live along the first graph, and vector ones along the second.
//!
//! Blocks stand in the order of their code, and only a loop's last block goes backwards.

mod dominators;
mod operand;
#[cfg(test)]
mod parse;
mod print;
mod verify;

use std::ops::Index;

use cranelift_entity::{PrimaryMap, entity_impl};
use lanec_source::Span;
use smallvec::SmallVec;

pub(crate) use self::dominators::Dominators;
pub(crate) use self::operand::*;
#[cfg(test)]
pub(crate) use self::parse::parse;
pub(crate) use self::verify::{Stage, verify};
use crate::Symbol;
use crate::isa::{Format, Opcode, Register, RegisterSet, Traits};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BlockId(u32);
entity_impl!(BlockId, "b");

pub(crate) type Operands = SmallVec<[Operand; 4]>;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Modifiers: u16 {
        /// A float is clamped to the range from 0 to 1, and an integer saturates.
        const CLAMP = 1 << 0;
        /// The access passes the caches that groups do not share. An atomic returns the old value.
        const GLC = 1 << 1;
        /// The access is not kept in the last cache.
        const DLC = 1 << 2;
        /// With neither of these two, a `Flat` access finds its segment from its address.
        const GLOBAL = 1 << 3;
        const SCRATCH = 1 << 4;
        /// Nothing writes the memory that is read, or every lane has the value that is read.
        const INVARIANT = 1 << 5;
        /// The access is volatile or atomic, so it is neither removed, merged nor moved.
        const ORDERED = 1 << 6;
        /// The float operation may be fused with another that has this too.
        const CONTRACT = 1 << 7;
        /// It takes its encoding of 32 bits.
        const SHORT = 1 << 8;
        /// It is issued together with the next instruction, as one.
        const DUAL = 1 << 9;
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub(crate) opcode: Opcode,
    pub(crate) modifiers: Modifiers,
    /// The offset of an access, an image's channels and dimension, or a count or control word.
    pub(crate) immediate: i32,
    pub(crate) span: Span,
    result_count: u32,
    /// The results, then the sources.
    operands: Operands,
}

impl Instruction {
    pub(crate) fn new(
        opcode: Opcode,
        results: impl IntoIterator<Item = Operand>,
        sources: impl IntoIterator<Item = Operand>,
    ) -> Instruction {
        let mut operands = Operands::new();
        results.into_iter().for_each(|result| operands.push(result));
        let result_count = operands.len() as u32;
        sources.into_iter().for_each(|source| operands.push(source));
        let modifiers = Modifiers::empty();
        Instruction { opcode, modifiers, immediate: 0, span: Span::NONE, result_count, operands }
    }

    /// An instruction that has only an immediate.
    pub(crate) fn control(opcode: Opcode, immediate: i32) -> Instruction {
        Instruction::new(opcode, [], []).with_immediate(immediate)
    }

    /// A branch instruction, once the blocks are laid out. Its source holds the block's number.
    pub(crate) fn branch(opcode: Opcode, target: BlockId) -> Instruction {
        Instruction::new(opcode, [], [Operand::constant(target.as_u32())])
    }

    pub(crate) fn target(&self) -> Option<BlockId> {
        let number = self.sources().first().filter(|_| self.opcode.has(Traits::BRANCH))?.bits()?;
        Some(BlockId::from_u32(number))
    }

    pub(crate) fn with_immediate(self, immediate: i32) -> Instruction {
        Instruction { immediate, ..self }
    }

    pub(crate) fn with(self, modifiers: Modifiers) -> Instruction {
        Instruction { modifiers: self.modifiers | modifiers, ..self }
    }

    pub(crate) fn at(self, span: Span) -> Instruction {
        Instruction { span, ..self }
    }

    /// Changes what it is, and keeps its modifiers, its immediate and its place in the source.
    pub(crate) fn rebuild(&mut self, opcode: Opcode, results: &[Operand], sources: &[Operand]) {
        self.opcode = opcode;
        self.result_count = results.len() as u32;
        self.operands = results.iter().chain(sources).copied().collect();
    }

    pub(crate) fn set_results(&mut self, results: &[Operand]) {
        self.rebuild(self.opcode, results, &Operands::from_slice(self.sources()));
    }

    /// Changes the opcode and the sources.
    pub(crate) fn recompute(&mut self, opcode: Opcode, sources: &[Operand]) {
        self.opcode = opcode;
        self.operands.truncate(self.result_count as usize);
        self.operands.extend_from_slice(sources);
    }

    pub(crate) fn results(&self) -> &[Operand] {
        &self.operands[..self.result_count as usize]
    }

    pub(crate) fn sources(&self) -> &[Operand] {
        &self.operands[self.result_count as usize..]
    }

    pub(crate) fn operands(&self) -> &[Operand] {
        &self.operands
    }

    pub(crate) fn results_mut(&mut self) -> &mut [Operand] {
        &mut self.operands[..self.result_count as usize]
    }

    pub(crate) fn sources_mut(&mut self) -> &mut [Operand] {
        &mut self.operands[self.result_count as usize..]
    }

    pub(crate) fn operands_mut(&mut self) -> &mut [Operand] {
        &mut self.operands
    }

    pub(crate) fn format(&self) -> Format {
        self.opcode.format()
    }

    pub(crate) fn is(&self, modifiers: Modifiers) -> bool {
        self.modifiers.intersects(modifiers)
    }

    pub(crate) fn writes_exec(&self) -> bool {
        self.opcode.has(Traits::WRITES_EXEC)
            || self.results().first().is_some_and(|result| result.word == Operand::EXEC.word)
    }

    /// Whether no access may move past it.
    pub(crate) fn is_fence(&self) -> bool {
        self.opcode.has(Traits::EFFECT) || self.is(Modifiers::ORDERED) || self.writes_exec()
    }

    /// Whether it must stay when none of its results is used.
    pub(crate) fn has_effect(&self) -> bool {
        self.is_fence() || self.opcode.has(Traits::STORES)
    }

    /// Whether it loads or stores whole words, and nothing more.
    pub(crate) fn is_plain_access(&self) -> bool {
        let stores = self.opcode.has(Traits::STORES);
        let data = if stores { tuples(self.sources()).nth(1) } else { Some(self.results()) };
        let words = data.map_or(0, <[Operand]>::len);
        !self.is(Modifiers::ORDERED)
            && Opcode::access(self.format(), stores, words) == Some(self.opcode)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Test {
    NoLaneIsActive,
    /// The scalar condition code is set.
    Scc,
}

/// Where the wave goes after a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Ending {
    /// The last instruction has ended the program, or returned.
    #[default]
    End,
    Jump(BlockId),
    /// To the first target if the test holds, and else to the second.
    Branch(Test, [BlockId; 2]),
}

impl Ending {
    pub(crate) fn targets(&self) -> &[BlockId] {
        match self {
            Ending::End => &[],
            Ending::Jump(target) => std::slice::from_ref(target),
            Ending::Branch(_, targets) => targets,
        }
    }

    pub(crate) fn targets_mut(&mut self) -> &mut [BlockId] {
        match self {
            Ending::End => &mut [],
            Ending::Jump(target) => std::slice::from_mut(target),
            Ending::Branch(_, targets) => targets,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    /// A 64-bit value is a tuple of two.
    pub(crate) parameters: Vec<Operand>,
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) ending: Ending,
    /// Where its lanes run next. A block that only chooses the next lanes to run has none.
    pub(crate) lane_targets: SmallVec<[BlockId; 2]>,
    /// For the parameters of the only lane target. A scalar parameter can take one only if the wave
    /// jumps there too.
    pub(crate) arguments: Vec<Operand>,
}

/// The registers that a function writes, with those of the functions that it calls.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clobbers {
    /// It writes none from these two numbers on, but for `vcc_lo` and the spare pair.
    pub(crate) scalars: u32,
    pub(crate) vectors: u32,
    /// The vector registers that it writes in inactive lanes too.
    pub(crate) whole_wave: RegisterSet,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Function {
    pub(crate) blocks: PrimaryMap<BlockId, Block>,
    pub(crate) temps: PrimaryMap<Temp, TempData>,
    /// What a [`Word::Symbol`] names, with what a call of it overwrites.
    pub(crate) symbols: Vec<(Symbol, Clobbers)>,
    pub(crate) is_kernel: bool,
    /// The bytes of scratch that each lane needs. The frames of its callees come first.
    pub(crate) scratch_bytes: u32,
}

impl Index<Temp> for Function {
    type Output = TempData;

    fn index(&self, temp: Temp) -> &TempData {
        &self.temps[temp]
    }
}

impl Function {
    pub(crate) fn new_temp(&mut self, data: impl Into<TempData>) -> Operand {
        self.temps.push(data.into()).into()
    }

    /// A temporary that must lie in one register.
    pub(crate) fn fixed_temp(&mut self, register: Register) -> Operand {
        let bank = if register.is_vector() { Bank::Vector } else { Bank::Scalar };
        self.new_temp(TempData { fixed: Some(register), ..bank.into() })
    }

    pub(crate) fn is_vector(&self, operand: Operand) -> bool {
        match operand.word {
            Word::Temp(temp) => self[temp].bank.is_vector(),
            _ => operand.is_vector_register(),
        }
    }

    /// What a `p_call` overwrites.
    pub(crate) fn clobbers(&self, call: &Instruction) -> Clobbers {
        let Word::Symbol(callee) = call.sources()[0].word else { unreachable!("calls are direct") };
        self.symbols[callee as usize].1
    }

    /// Whether an instruction's results depend on its sources alone, so that it may be moved within
    /// its block, or stand for an equal one.
    pub(crate) fn is_pure(&self, instruction: &Instruction) -> bool {
        let is_ordinary = |operand: &Operand| match operand.word {
            Word::Temp(temp) => self[temp].bank != Bank::WholeWave && self[temp].fixed.is_none(),
            Word::Register(register) => register != Register::EXEC,
            _ => true,
        };
        let reads = match instruction.is(Modifiers::INVARIANT) {
            true => Traits::empty(),
            false => Traits::LOADS | Traits::CROSSES_LANES,
        };
        !instruction.has_effect()
            && !instruction.opcode.has(Traits::READS_SCC | reads)
            && instruction.operands().iter().all(is_ordinary)
            && temps(instruction.results()).next().is_some_and(|first| !self[first].is_accumulator)
    }

    /// For each block that heads a loop, the last block of that loop.
    pub(crate) fn loop_ends(&self) -> cranelift_entity::SecondaryMap<BlockId, Option<BlockId>> {
        let mut ends = cranelift_entity::SecondaryMap::new();
        for (id, block) in &self.blocks {
            for &header in block.ending.targets().iter().filter(|&&target| target <= id) {
                ends[header] = Some(id);
            }
        }
        ends
    }

    /// Drops the instructions that a pass has marked as `p_removed`.
    pub(crate) fn sweep(&mut self) {
        for block in self.blocks.values_mut() {
            block.instructions.retain(|instruction| instruction.opcode != Opcode::p_removed);
        }
    }
}
