//! Joins the loads of one block that read neighbouring words, and the stores that follow each other
//! and write such words.

use smallvec::SmallVec;

use crate::isa::{Format, Opcode, Traits};
use crate::mir::{
    Bank, BlockId, Function, Instruction, Modifiers, Operand, Operands, Word, tuple, tuples,
};

/// A merged vector load holds all its registers from the place of the first, so the others must be
/// near.
const MOST_VECTOR_DISTANCE: usize = 48;
const MOST_SCALAR_DISTANCE: usize = 256;

/// One load. Those of a family differ only in their offsets.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Load {
    family: Family,
    offset: i32,
    words: i32,
    index: usize,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Family {
    format: Format,
    modifiers: u16,
    /// How many stores and fences come before it, if it could be changed by one.
    epoch: usize,
    address: SmallVec<[Word; 3]>,
}

pub(crate) fn run(function: &mut Function) {
    for id in function.blocks.keys() {
        let mut loads = loads_of(&function.blocks[id].instructions);
        loads.sort_unstable();
        for mut family in loads.chunk_by(|a, b| a.family == b.family) {
            while let [first, ..] = family {
                let count = match first.family.format {
                    Format::Ds => pair_in_lds(&mut function.blocks[id].instructions, family),
                    _ => widen(function, id, family),
                };
                family = &family[count..];
            }
        }
        merge_stores(&mut function.blocks[id].instructions);
    }
    function.sweep();
}

fn loads_of(instructions: &[Instruction]) -> Vec<Load> {
    let mut epoch = 0;
    let mut loads = Vec::new();
    for (index, instruction) in instructions.iter().enumerate() {
        if instruction.has_effect() {
            epoch += 1;
        } else if instruction.format().is_memory() && instruction.is_plain_access() {
            let is_timeless =
                instruction.is(Modifiers::INVARIANT) && instruction.format() == Format::Smem;
            let family = Family {
                format: instruction.format(),
                modifiers: instruction.modifiers.bits(),
                epoch: if is_timeless { 0 } else { epoch },
                address: instruction.sources().iter().map(|source| source.word).collect(),
            };
            let words = instruction.results().len() as i32;
            loads.push(Load { family, offset: instruction.immediate, words, index });
        }
    }
    loads
}

/// Merges as many of a family's first loads as one instruction can do, and gives how many. A scalar
/// load may also read the unused words between them.
fn widen(function: &mut Function, block: BlockId, family: &[Load]) -> usize {
    let first = &family[0];
    let format = first.family.format;
    let (most_distance, bank) = match format {
        Format::Smem => (MOST_SCALAR_DISTANCE, Bank::Scalar),
        _ => (MOST_VECTOR_DISTANCE, Bank::Vector),
    };
    let mut best = None;
    let [mut width, mut wanted] = [first.words; 2];
    for (load, count) in family[1..].iter().take(16).zip(2..) {
        let gap = load.offset - first.offset - 4 * width;
        if gap < 0 || gap % 4 != 0 || load.index.abs_diff(first.index) > most_distance {
            break;
        }
        width += gap / 4 + load.words;
        wanted += load.words;
        let is_dense = if format == Format::Smem { 2 * wanted >= width } else { wanted == width };
        if let Some(opcode) = Opcode::access(format, false, width as usize).filter(|_| is_dense) {
            best = Some((opcode, width as usize, count));
        }
    }
    let Some((opcode, width, count)) = best else { return 1 };
    let mut results: Operands = (0..width).map(|_| function.new_temp(bank)).collect();
    let instructions = &mut function.blocks[block].instructions;
    for load in &family[..count] {
        let own = instructions[load.index].results();
        results[(load.offset - first.offset) as usize / 4..][..own.len()].copy_from_slice(own);
    }
    replace(instructions, &family[..count], opcode, &results, first.offset);
    count
}

/// LDS has a load of two words at any two offsets below 1024, which needs no more alignment.
fn pair_in_lds(instructions: &mut [Instruction], family: &[Load]) -> usize {
    if let [low, high, ..] = family
        && low.index.abs_diff(high.index) <= MOST_VECTOR_DISTANCE
        && let Some(offsets) = two_offsets([low, high].map(|it| (it.offset, it.words as usize)))
    {
        let results = [low, high].map(|load| instructions[load.index].results()[0]);
        replace(instructions, &family[..2], Opcode::ds_load_2addr_b32, &results, offsets);
        return 2;
    }
    1
}

/// Puts one load in the place of the first of several.
fn replace(
    instructions: &mut [Instruction],
    loads: &[Load],
    opcode: Opcode,
    results: &[Operand],
    immediate: i32,
) {
    loads.iter().for_each(|load| instructions[load.index].opcode = Opcode::p_removed);
    let earliest = loads.iter().map(|load| load.index).min().expect("there are several");
    let merged = &mut instructions[earliest];
    merged.set_results(&tuple(results).collect::<Operands>());
    merged.opcode = opcode;
    merged.immediate = immediate;
}

/// A store moves down to the next access, if that stores the words after or before its own.
fn merge_stores(instructions: &mut [Instruction]) {
    let mut previous: Option<usize> = None;
    for index in 0..instructions.len() {
        let later = &instructions[index];
        if later.opcode.has(Traits::STORES) && later.is_plain_access() {
            if let Some(earlier) =
                previous.replace(index).filter(|it| index - it <= MOST_VECTOR_DISTANCE)
                && let Some(merged) = joined_stores(&instructions[earlier], later)
            {
                instructions[earlier].opcode = Opcode::p_removed;
                instructions[index] = merged;
            }
        } else if later.is_fence() || later.format().is_memory() && !later.is(Modifiers::INVARIANT)
        {
            previous = None;
        }
    }
}

/// The offsets of two accesses to LDS as one immediate, if each is of one word.
fn two_offsets(accesses: [(i32, usize); 2]) -> Option<i32> {
    let fits = |&(offset, words): &(i32, usize)| words == 1 && offset % 4 == 0 && offset < 1024;
    let [(low, _), (high, _)] = accesses;
    accesses.iter().all(fits).then_some((low / 4) | (high / 4) << 8)
}

fn paired_stores(first: &Instruction, second: &Instruction) -> Option<Instruction> {
    let offsets = two_offsets([first, second].map(|it| (it.immediate, it.sources().len() - 1)))?;
    let [[address, word], [other_address, other_word]] =
        [first, second].map(|it| [it.sources()[0], it.sources()[1]]);
    let pair = Instruction::new(Opcode::ds_store_2addr_b32, [], [address, word, other_word]);
    (address == other_address && first.immediate != second.immediate)
        .then(|| pair.with_immediate(offsets).at(second.span))
}

fn joined_stores(earlier: &Instruction, later: &Instruction) -> Option<Instruction> {
    if [earlier, later].iter().all(|store| store.opcode == Opcode::ds_store_b32) {
        return paired_stores(earlier, later);
    }
    let (low, high) =
        if earlier.immediate < later.immediate { (earlier, later) } else { (later, earlier) };
    let [low_parts, high_parts] =
        [low, high].map(|store| tuples(store.sources()).collect::<SmallVec<[_; 3]>>());
    let (&[vector, data, scalar], &[other_vector, more, other_scalar]) =
        (&low_parts[..], &high_parts[..])
    else {
        return None;
    };
    let are_neighbours = (vector, scalar, low.modifiers)
        == (other_vector, other_scalar, high.modifiers)
        && high.immediate - low.immediate == 4 * data.len() as i32
        && low.is(Modifiers::GLOBAL | Modifiers::SCRATCH);
    let opcode =
        Opcode::access(Format::Flat, true, data.len() + more.len()).filter(|_| are_neighbours)?;
    let data: Operands = tuple(&[data, more].concat()).collect();
    let mut merged = low.clone();
    merged.recompute(opcode, &[vector, &data, scalar].concat());
    Some(merged)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::passes::check;

    #[test]
    fn neighbouring_loads_merge_unless_a_store_lies_between() {
        let text = "
            b0:
                %v0, %s1, %s2 = p_start
                %s3 = s_load_b32 [%s1 %s2], null #12 invariant
                %v4 = load_b32 %v0, [%s1 %s2] #4 global
                %v5 = load_b32 %v0, [%s1 %s2] global
                %v6 = ds_load_b32 %v0 #8
                %v7 = ds_load_b32 %v0 #40
                store_b32 %v0, %v4, [%s1 %s2] #20 global
                store_b32 %v0, %v5, [%s1 %s2] #16 global
                %v8 = load_b32 %v0, [%s1 %s2] #8 global
                %s9 = s_load_b32 [%s1 %s2], null invariant
                store_b32 %v0, %v8, [%s1 %s2] #24 global
                ds_store_b32 %v0, %v6 #4
                ds_store_b32 %v0, %v7 #40
                ds_store_b32 %v0, %v8 #8";
        check(
            super::run,
            text,
            expect![[r#"
                b0:
                    %v0, %s1, %s2 = p_start
                    [%s9 %s11 %s12 %s3] = s_load_b128 [%s1 %s2], null invariant
                    [%v5 %v4] = load_b64 %v0, [%s1 %s2] global
                    [%v6 %v7] = ds_load_2addr_b32 %v0 #2562
                    store_b64 %v0, [%v5 %v4], [%s1 %s2] #16 global
                    %v8 = load_b32 %v0, [%s1 %s2] #8 global
                    store_b32 %v0, %v8, [%s1 %s2] #24 global
                    ds_store_2addr_b32 %v0, %v6, %v7 #2561
                    ds_store_b32 %v0, %v8 #8
            "#]],
        );
    }
}
