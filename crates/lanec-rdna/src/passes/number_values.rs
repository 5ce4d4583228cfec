//! Lets one pure instruction stand for the equal ones that it dominates.
//!
//! The IR has been numbered already. What is left to share is what selection made: the halves of
//! wide numbers, the bases of addresses, and the steps that divisions by one divisor have in
//! common.

use std::hash::{BuildHasher, Hash};

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::isa::Opcode;
use crate::mir::{BlockId, Dominators, Function, Instruction, Operand, Temp, Word, temps};

#[derive(Clone, Copy)]
struct Known {
    block: BlockId,
    index: usize,
    /// The end of the loop around it. A mask made there lacks the lanes that left earlier.
    valid_until: Option<BlockId>,
}

pub(crate) fn run(function: &mut Function) {
    let dominators = Dominators::new(function);
    let loop_ends = function.loop_ends();
    let mut open_loops = Vec::new();
    let capacity = function.temps.len();
    let mut known = FxHashMap::<u64, Known>::with_capacity_and_hasher(capacity, FxBuildHasher);
    let mut replacements = SecondaryMap::<Temp, PackedOption<Temp>>::with_capacity(capacity);
    for block in function.blocks.keys() {
        while open_loops.pop_if(|end| *end < block).is_some() {}
        open_loops.extend(loop_ends[block]);
        for index in 0..function.blocks[block].instructions.len() {
            replace(function.blocks[block].instructions[index].sources_mut(), &replacements);
            let instruction = &function.blocks[block].instructions[index];
            if instruction.opcode == Opcode::p_copy || !function.is_pure(instruction) {
                continue;
            }
            let this = Known { block, index, valid_until: open_loops.last().copied() };
            let slot = known.entry(FxBuildHasher.hash_one(form(instruction))).or_insert(this);
            let earlier = &function.blocks[slot.block].instructions[slot.index];
            if (slot.block, slot.index) != (block, index)
                && form(earlier) == form(instruction)
                && dominators.dominates(slot.block, block)
                && slot.valid_until.is_none_or(|end| block <= end)
            {
                for (new, old) in temps(instruction.results()).zip(temps(earlier.results())) {
                    replacements[new] = old.into();
                }
                function.blocks[block].instructions[index].opcode = Opcode::p_removed;
            } else {
                *slot = this;
            }
        }
        replace(&mut function.blocks[block].arguments, &replacements);
    }
    function.sweep();
}

fn replace(operands: &mut [Operand], replacements: &SecondaryMap<Temp, PackedOption<Temp>>) {
    for operand in operands {
        if let Some(replacement) = operand.temp().and_then(|temp| replacements[temp].expand()) {
            operand.word = Word::Temp(replacement);
        }
    }
}

fn form(instruction: &Instruction) -> impl Hash + PartialEq {
    (instruction.opcode, instruction.modifiers, instruction.immediate, instruction.sources())
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::passes::check;

    #[test]
    fn an_instruction_stands_for_those_that_it_dominates() {
        let text = "
            b0:
                %v0 = p_start
                %v1 = v_add_nc_u32 %v0, 1
                s_cmp_eq_u32 0, 1
                if_scc b1 b2
            b1:
                %v2 = v_add_nc_u32 %v0, 1
                %v3 = v_mul_lo_u32 %v2, %v2
                jump b2
            b2:
                %v4 = v_mul_lo_u32 %v1, %v1
                ds_store_b32 %v0, %v4";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                %v0 = p_start
                %v1 = v_add_nc_u32 %v0, 1
                s_cmp_eq_u32 0, 1
                if_scc b1 b2
            b1:
                %v3 = v_mul_lo_u32 %v1, %v1
                jump b2
            b2:
                %v4 = v_mul_lo_u32 %v1, %v1
                ds_store_b32 %v0, %v4
        "#]],
        );
    }

    #[test]
    fn a_mask_from_a_loop_does_not_serve_after_it() {
        let text = "
            b0:
                %v0 = p_start
                jump b1
            b1:
                %s1 = v_cmp_eq_u32 %v0, 1
                if_no_lane b2 b1
            b2:
                %s2 = v_cmp_eq_u32 %v0, 1
                %v3 = ds_load_b32 %v0
                %v4 = ds_load_b32 %v0";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                %v0 = p_start
                jump b1
            b1:
                %s1 = v_cmp_eq_u32 %v0, 1
                if_no_lane b2 b1
            b2:
                %s2 = v_cmp_eq_u32 %v0, 1
                %v3 = ds_load_b32 %v0
                %v4 = ds_load_b32 %v0
        "#]],
        );
    }
}
