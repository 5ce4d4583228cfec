//! Adds the copies without which the machine could not read an instruction's sources.
//!
//! An instruction has room for one literal. A vector instruction reads at most two scalar values,
//! that literal among them. Memory instructions take each source from one file of registers.
//!
//! The words of a tuple must also lie in consecutive registers. So each temporary may belong to one
//! *group*, whose words the allocator keeps together, and a tuple must be a part of one group.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::isa::{Constant, Format, Kind, Opcode, Traits};
use crate::mir::{Bank, Function, Instruction, Operand, Operands, Temp, Word, constant_of, tuples};

/// A copy in a vector register serves this many later instructions too. A scalar one serves its
/// whole block.
const VECTOR_COPY_REACH: usize = 24;

pub(crate) fn is_legal(function: &Function, instruction: &Instruction) -> bool {
    misplaced(function, instruction).is_none()
}

/// The tuples of some operands, as ranges.
fn ranges(operands: &[Operand]) -> impl Iterator<Item = Range<usize>> {
    tuples(operands).scan(0, |end, tuple| Some(std::mem::replace(end, *end + tuple.len())..*end))
}

fn is_in_register(operand: &Operand) -> bool {
    matches!(operand.word, Word::Temp(_) | Word::Register(_))
}

/// The first source that the machine cannot read where it is, and the bank that it should move to.
fn misplaced(function: &Function, instruction: &Instruction) -> Option<(Range<usize>, Bank)> {
    let sources = instruction.sources();
    let scalar_tail = match instruction.format() {
        Format::Pseudo | Format::Sopk | Format::Sopp => return None,
        Format::Smem => 2,
        Format::Ds => 0,
        Format::Flat | Format::Mubuf => 1,
        Format::Mimg => 1 + usize::from(instruction.opcode.has(Traits::SAMPLES)),
        _ => return misplaced_in_arithmetic(function, instruction),
    };
    let first_scalar = tuples(sources).count().saturating_sub(scalar_tail);
    ranges(sources).enumerate().find_map(|(position, range)| {
        let bank = if position < first_scalar { Bank::Vector } else { Bank::Scalar };
        let is_there = |word: &Operand| {
            word.is_null() || is_in_register(word) && function.is_vector(*word) == bank.is_vector()
        };
        (!sources[range.clone()].iter().all(is_there)).then_some((range, bank))
    })
}

fn misplaced_in_arithmetic(
    function: &Function,
    instruction: &Instruction,
) -> Option<(Range<usize>, Bank)> {
    let info = instruction.opcode.info();
    let sources = instruction.sources();
    let has = |traits| instruction.opcode.has(traits);
    let most_scalars = if has(Traits::ONE_SCALAR) { 1 } else { 2 };
    // A lane mask can move nowhere else, so it is counted first.
    let masks = ranges(sources).zip(info.sources).filter(|(_, kind)| **kind == Kind::Sgpr);
    let mut scalars: SmallVec<[&[Operand]; 3]> =
        masks.map(|(range, _)| &sources[range]).filter(|mask| is_in_register(&mask[0])).collect();
    let mut literal = None;
    for (range, &kind) in ranges(sources).zip(info.sources) {
        let tuple = &sources[range.clone()];
        let vectors = tuple.iter().filter(|&&word| function.is_vector(word)).count();
        let crosses = has(Traits::CROSSES_LANES)
            && kind != Kind::Sgpr
            && (range.start == 0 || has(Traits::MATRIX));
        if vectors == tuple.len() {
            continue;
        } else if vectors > 0 || crosses {
            return Some((range, Bank::Vector));
        }
        let fits = match constant_of(tuple).map(|bits| kind.constant(bits)) {
            // A lane mask is never a constant, though the number of a lane may be.
            Some(_) if kind == Kind::Sgpr && !has(Traits::CROSSES_LANES) => false,
            Some(Some(Constant::Literal(word))) => {
                kind != Kind::Sgpr && *literal.get_or_insert(word) == word
            }
            Some(Some(_)) => continue,
            Some(None) => false,
            None => tuple.iter().all(|word| word.bits().is_none()),
        };
        let is_same =
            |known: &&[Operand]| known.iter().map(|it| it.word).eq(tuple.iter().map(|it| it.word));
        if !scalars.iter().any(is_same) {
            scalars.push(tuple);
        }
        if scalars.len() > most_scalars && kind != Kind::Sgpr {
            return Some((range, Bank::Vector));
        } else if !fits {
            return Some((range, Bank::Scalar));
        }
    }
    None
}

/// A word as it is wanted: in a bank, at a position in a tuple of some length.
type Wish = (Word, bool, usize, usize);

struct Constrainer<'a> {
    function: &'a mut Function,
    done: Vec<Instruction>,
    /// The group of each temporary that has one, and its position there.
    groups: SecondaryMap<Temp, Option<(u32, usize)>>,
    group_count: u32,
    /// The copies that this block has made, each with its place among the instructions.
    copies: FxHashMap<Wish, (Temp, usize)>,
}

pub(crate) fn run(function: &mut Function) {
    let mut constrainer = Constrainer {
        function,
        done: Vec::new(),
        groups: SecondaryMap::new(),
        group_count: 0,
        copies: FxHashMap::default(),
    };
    for id in constrainer.function.blocks.keys() {
        let instructions = std::mem::take(&mut constrainer.function.blocks[id].instructions);
        constrainer.done.reserve(instructions.len() + instructions.len() / 4);
        constrainer.forget_copies();
        instructions.into_iter().for_each(|instruction| constrainer.add(instruction));
        constrainer.function.blocks[id].instructions = std::mem::take(&mut constrainer.done);
    }
}

impl Constrainer<'_> {
    fn forget_copies(&mut self) {
        if !self.copies.is_empty() {
            self.copies = FxHashMap::default();
        }
    }

    fn add(&mut self, mut instruction: Instruction) {
        use Opcode::*;
        if let opcode @ (p_add_u64 | p_sub_u64) = instruction.opcode {
            let opcodes =
                if opcode == p_add_u64 { [s_add_u32, s_addc_u32] } else { [s_sub_u32, s_subb_u32] };
            for (half, opcode) in opcodes.into_iter().enumerate() {
                let sources = instruction.sources()[2 * half..][..2].iter().copied();
                self.add(
                    Instruction::new(opcode, [instruction.results()[half]], sources)
                        .at(instruction.span),
                );
            }
            return;
        }
        while let Some((range, bank)) = misplaced(self.function, &instruction) {
            let is_there = |function: &Function, word: Operand| {
                word.temp().is_some() && function.is_vector(word) == bank.is_vector()
            };
            self.copy_words(&mut instruction, range, bank, |this, _, word| {
                !is_there(this.function, word)
            });
        }
        if instruction.operands().iter().any(|operand| operand.continues()) {
            let wide: SmallVec<[_; 3]> =
                ranges(instruction.sources()).filter(|it| it.len() > 1).collect();
            wide.into_iter().for_each(|range| self.gather(&mut instruction, range));
            tuples(instruction.results())
                .filter(|it| it.len() > 1)
                .for_each(|it| self.make_group(it));
        }
        if instruction.writes_exec() || instruction.opcode == p_call {
            self.forget_copies();
        }
        self.done.push(instruction);
    }

    /// Replaces the chosen words of a source by copies, which may have been made before.
    fn copy_words(
        &mut self,
        instruction: &mut Instruction,
        range: Range<usize>,
        mut bank: Bank,
        is_chosen: impl Fn(&Self, &[Operand], Operand) -> bool,
    ) {
        let first_result = instruction.results().first().and_then(|result| result.temp());
        if bank.is_vector()
            && first_result.is_some_and(|it| self.function[it].bank == Bank::WholeWave)
        {
            bank = Bank::WholeWave;
        }
        let span = instruction.span;
        let tuple = &mut instruction.sources_mut()[range];
        for position in 0..tuple.len() {
            if !is_chosen(self, &tuple[..position], tuple[position]) {
                continue;
            }
            let word = tuple[position].word;
            let wish = (word, bank.is_vector(), position, tuple.len());
            let is_near =
                |made: usize| bank == Bank::Scalar || self.done.len() - made <= VECTOR_COPY_REACH;
            let known = self
                .copies
                .get(&wish)
                .filter(|&&(copy, made)| is_near(made) && self.function[copy].bank == bank);
            let copy = known.map(|&(copy, _)| copy).unwrap_or_else(|| {
                let copy = self.function.temps.push(bank.into());
                self.done.push(
                    Instruction::new(Opcode::p_copy, [copy.into()], [Operand::new(word)]).at(span),
                );
                copy
            });
            self.copies.insert(wish, (copy, self.done.len()));
            tuple[position].word = Word::Temp(copy);
        }
    }

    /// Whether a tuple's words follow each other in one group, where a tuple may start.
    fn is_gathered(&self, tuple: &[Operand]) -> bool {
        let Some(first) = tuple[0].temp().filter(|&it| self.function[it].fixed.is_none()) else {
            return true;
        };
        self.groups[first].is_some_and(|(group, start)| {
            let place = |word: &Operand| word.temp().and_then(|temp| self.groups[temp]);
            tuple.iter().zip(start..).all(|(word, position)| place(word) == Some((group, position)))
                && (self.function[first].bank.is_vector()
                    || start.is_multiple_of(tuple.len().min(4)))
        })
    }

    /// Makes a group of a tuple. Words that belong to another, or come twice, are copied for it.
    fn gather(&mut self, instruction: &mut Instruction, range: Range<usize>) {
        let original = Operands::from_slice(&instruction.sources()[range.clone()]);
        if self.is_gathered(&original) {
            return;
        }
        let bank = if self.function.is_vector(original[0]) { Bank::Vector } else { Bank::Scalar };
        let wishes =
            || (0..).zip(&original).map(|(at, it)| (it.word, bank.is_vector(), at, original.len()));
        // An earlier instruction may have had the same tuple.
        let earlier: Operands = (wishes().zip(&original))
            .map(|(wish, &word)| Operand {
                word: self.copies.get(&wish).map_or(word.word, |it| Word::Temp(it.0)),
                ..word
            })
            .collect();
        if self.is_gathered(&earlier) {
            return instruction.sources_mut()[range].copy_from_slice(&earlier);
        }
        wishes().for_each(|wish| _ = self.copies.remove(&wish));
        self.copy_words(instruction, range.clone(), bank, |this, before, word| {
            let is_taken = |temp| this.groups[temp].is_some() || this.function[temp].is_accumulator;
            word.temp().is_none_or(is_taken) || before.iter().any(|other| other.word == word.word)
        });
        self.make_group(&instruction.sources()[range]);
    }

    fn make_group(&mut self, tuple: &[Operand]) {
        self.group_count += 1;
        for (position, temp) in crate::mir::temps(tuple).enumerate() {
            self.groups[temp] = Some((self.group_count, position));
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::passes::check;

    #[test]
    fn sources_move_to_where_the_machine_reads_them() {
        let text = "
            b0:
                %v0, %s1, %s2, %s3 = p_start
                %v4 = v_fma_f32 %s1, %s2, %s3
                %v5 = v_fma_f32 %v0, 0x1234, 0x5678
                %v6 = v_cndmask_b32 0x1234, %s2, %s1
                [%v7 %v8] = v_add_f64 [1 0x40000000], [0 0x40590000]
                %s9, %s10 = p_add_u64 %s1, 4, %s2, 0
                ds_store_b32 0, %s3";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                %v0, %s1, %s2, %s3 = p_start
                %v11 = p_copy %s3
                %v4 = v_fma_f32 %s1, %s2, %v11
                %s12 = p_copy 0x5678
                %v5 = v_fma_f32 %v0, 0x1234, %s12
                %v13 = p_copy %s2
                %v6 = v_cndmask_b32 0x1234, %v13, %s1
                %s14 = p_copy 1
                %s15 = p_copy 0x40000000
                [%v7 %v8] = v_add_f64 [%s14 %s15], [0 0x40590000]
                %s9 = s_add_u32 %s1, 4
                %s10 = s_addc_u32 %s2, 0
                %v16 = p_copy 0
                ds_store_b32 %v16, %v11
        "#]],
        );
    }

    #[test]
    fn a_word_is_copied_only_for_its_second_tuple() {
        let text = "
            b0:
                %v0, %v1, %v2 = p_start
                ds_store_b64 %v0, [%v1 %v2]
                ds_store_b64 %v0, [%v1 %v2] #8
                ds_store_b64 %v0, [%v2 %v0] #16
                ds_store_b64 %v0, [%v2 %v0] #24";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                %v0, %v1, %v2 = p_start
                ds_store_b64 %v0, [%v1 %v2]
                ds_store_b64 %v0, [%v1 %v2] #8
                %v3 = p_copy %v2
                ds_store_b64 %v0, [%v3 %v0] #16
                ds_store_b64 %v0, [%v3 %v0] #24
        "#]],
        );
    }
}
