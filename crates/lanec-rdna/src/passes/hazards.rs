//! Adds what the hardware needs between instructions that it does not keep apart by itself. The
//! rules are those of LLVM's `GCNHazardRecognizer` for gfx11 in waves of 32.
//!
//! | hazard | the rule |
//! | --- | --- |
//! | `VALUTransUse` | A vector instruction may read a transcendental's result only after six others, two transcendentals, an access to memory, or `s_waitcnt_depctr`. |
//! | WMMA | A matrix product may read the last one's result as a factor only after another vector instruction. |
//! | freeing registers | An `s_nop` goes before the message that frees a wave's vector registers. |
//!
//! The allocator keeps `v_mad_u64_u32` from overwriting its sources, and `Unit` gives a kernel its
//! 16 initial scalars. `VcmpxPermlane` cannot arise, since neither instruction is ever selected.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::isa::Opcode::*;
use crate::isa::{Format, Processor, Register, Traits};
use crate::mir::{BlockId, Function, Instruction, Modifiers};

/// The immediate of `s_waitcnt_depctr` that waits until every vector result is written.
const ALL_VECTOR_RESULTS: i32 = 0x0f9f;
const FREE_VECTOR_REGISTERS: i32 = 3;
const SAFE_INSTRUCTIONS: u8 = 6;
const SAFE_TRANSCENDENTALS: u8 = 2;

/// A transcendental's result, with how many vector instructions and transcendentals have followed.
#[derive(Clone, Copy, PartialEq)]
struct Fresh {
    register: Register,
    instructions: u8,
    transcendentals: u8,
}

pub(crate) fn run(function: &mut Function, processor: &Processor, vector_registers: u32) {
    if processor.has_transcendental_hazard {
        wait_for_transcendentals(function);
    }
    separate_matrix_products(function);
    // Another wave can then start while this one's stores drain, unless those still need its
    // scratch.
    if function.is_kernel
        && function.scratch_bytes == 0
        && processor.is_limited_by(vector_registers)
    {
        for block in function.blocks.values_mut() {
            if let Some(end) = block.instructions.pop_if(|last| last.opcode == s_endpgm) {
                let message = Instruction::control(s_sendmsg, FREE_VECTOR_REGISTERS);
                block.instructions.extend([Instruction::control(s_nop, 0), message, end]);
            }
        }
    }
}

fn wait_for_transcendentals(function: &mut Function) {
    let mut on_entry = SecondaryMap::<BlockId, SmallVec<[Fresh; 4]>>::new();
    let wait = || Instruction::control(s_waitcnt_depctr, ALL_VECTOR_RESULTS);
    for (id, block) in &mut function.blocks {
        let mut fresh = std::mem::take(&mut on_entry[id]);
        let mut waits = Vec::new();
        let mut index = 0;
        for issued in block.instructions.chunk_by(|first, _| first.is(Modifiers::DUAL)) {
            let first = &issued[0];
            let is_vector = first.format().is_vector_alu();
            let reads = |it: &Fresh| {
                let is_read = |half: &Instruction| {
                    half.sources().iter().any(|source| source.register() == Some(it.register))
                };
                issued.iter().any(is_read) || first.opcode == v_swap_b32
            };
            let leaves = matches!(first.opcode, s_swappc_b64 | s_setpc_b64);
            if fresh.iter().any(|it| leaves || is_vector && reads(it)) {
                waits.push((index, wait()));
                fresh.clear();
            } else if first.format() > Format::Smem && !first.opcode.has(Traits::EFFECT) {
                fresh.clear();
            }
            let is_transcendental = first.opcode.has(Traits::TRANSCENDENTAL);
            fresh.retain(|it| {
                it.instructions += u8::from(is_vector);
                it.transcendentals += u8::from(is_transcendental);
                it.instructions < SAFE_INSTRUCTIONS && it.transcendentals < SAFE_TRANSCENDENTALS
            });
            let results =
                first.results().iter().filter(|_| is_transcendental).filter_map(|it| it.register());
            fresh.extend(results.map(|register| Fresh {
                register,
                instructions: 0,
                transcendentals: 0,
            }));
            index += issued.len();
        }
        // Nothing stays fresh over a loop's back edge, so one pass is enough.
        if !fresh.is_empty() && block.ending.targets().iter().any(|&target| target <= id) {
            waits.push((index, wait()));
            fresh.clear();
        }
        for &target in block.ending.targets() {
            let known = &mut on_entry[target];
            fresh.iter().for_each(|it| {
                if !known.contains(it) {
                    known.push(*it)
                }
            });
        }
        super::insert(&mut block.instructions, waits);
    }
}

fn separate_matrix_products(function: &mut Function) {
    for block in function.blocks.values_mut() {
        let mut previous: Option<&Instruction> = None;
        let mut gaps = Vec::new();
        for (index, instruction) in block.instructions.iter().enumerate() {
            if instruction.opcode.has(Traits::MATRIX) {
                let factors = &instruction.sources()
                    [..instruction.sources().len() - instruction.results().len()];
                let feeds = |earlier: &Instruction| {
                    earlier.opcode.has(Traits::MATRIX)
                        && earlier
                            .results()
                            .iter()
                            .any(|it| factors.iter().any(|word| word.word == it.word))
                };
                // The block before may have ended with one.
                let gap = || (index, Instruction::control(v_nop, 0).with(Modifiers::SHORT));
                gaps.extend(previous.is_none_or(feeds).then(gap));
            }
            if instruction.format().is_vector_alu() {
                previous = Some(instruction);
            }
        }
        super::insert(&mut block.instructions, gaps);
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::passes::check;

    fn on_gfx1100(registers: u32) -> impl FnOnce(&mut super::Function) {
        move |function| super::run(function, super::Processor::named("gfx1100").unwrap(), registers)
    }

    #[test]
    fn a_transcendental_is_waited_for_across_blocks() {
        let text = "
            b0:
                v0 = v_rcp_f32 v1
                v2 = v_mov_b32 v3
                jump b1
            b1:
                v4 = v_mul_f32 v0, v0
                v5 = v_log_f32 v1
                v6 = v_exp_f32 v1
                v7 = v_exp_f32 v2
                v4 = v_mul_f32 v5, v5
                ds_store_b32 v0, v1
                v4 = v_mul_f32 v7, v7
                s_endpgm";
        check(
            on_gfx1100(8),
            text,
            expect![[r#"
            b0:
                v0 = v_rcp_f32 v1
                v2 = v_mov_b32 v3
                jump b1
            b1:
                s_waitcnt_depctr #3999
                v4 = v_mul_f32 v0, v0
                v5 = v_log_f32 v1
                v6 = v_exp_f32 v1
                v7 = v_exp_f32 v2
                v4 = v_mul_f32 v5, v5
                ds_store_b32 v0, v1
                v4 = v_mul_f32 v7, v7
                s_endpgm
        "#]],
        );
    }

    #[test]
    fn a_large_kernel_frees_its_registers_after_a_gap() {
        let text = "
            b0:
                s_endpgm";
        check(
            on_gfx1100(200),
            text,
            expect![[r#"
            b0:
                s_nop
                s_sendmsg #3
                s_endpgm
        "#]],
        );
    }

    #[test]
    fn a_matrix_product_waits_for_the_one_that_makes_its_factor() {
        let matrix = |first: u32| {
            format!("[{}]", (first..first + 8).map(|it| format!("v{it} ")).collect::<String>())
        };
        let [a, b, c, d] = [0, 8, 16, 24].map(matrix);
        let product = "v_wmma_f32_16x16x16_f16";
        let mut function = crate::mir::parse(&format!(
            "b0:\nv_nop\n{c} = {product} {a}, {b}, {d}\n{d} = {product} {a}, {b}, {c}\n{c} = {product} {d}, {b}, {a}"
        ));
        on_gfx1100(32)(&mut function);
        let instructions = function.blocks.values().flat_map(|block| &block.instructions);
        let gaps: Vec<bool> = instructions.map(|it| it.opcode == super::v_nop).collect();
        assert_eq!(gaps, [true, false, false, true, false]);
    }
}
