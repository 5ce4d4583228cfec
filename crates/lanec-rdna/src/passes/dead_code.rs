//! Removes the instructions and parameters whose results are never used, and makes an instruction
//! smaller where only some of its results are.

use cranelift_entity::SecondaryMap;

use crate::isa::{Format, Opcode, Traits};
use crate::mir::{
    Ending, Function, Instruction, Modifiers, Operand, Operands, Temp, Test, temps, tuple,
};

/// A use may pass along a chain of loop parameters one step a round. After this many rounds all
/// parameters count as used, so that the time stays linear.
const MOST_ROUNDS: usize = 4;

struct Used(SecondaryMap<Temp, bool>);

impl Used {
    fn has(&self, operand: &Operand) -> bool {
        operand.temp().is_some_and(|temp| self.0[temp])
    }

    /// Gives whether any of them is new.
    fn mark(&mut self, operands: &[Operand]) -> bool {
        temps(operands)
            .fold(false, |is_new, temp| is_new | !std::mem::replace(&mut self.0[temp], true))
    }
}

pub(crate) fn run(function: &mut Function) {
    let mut used = Used(SecondaryMap::with_capacity(function.temps.len()));
    for round in 0.. {
        if round == MOST_ROUNDS {
            function.blocks.values().for_each(|block| _ = used.mark(&block.parameters));
        }
        mark(function, &mut used);
        let is_complete = function.blocks.iter().all(|(id, block)| {
            block.lane_targets.iter().filter(|&&target| target <= id).all(|&header| {
                let mut pairs = function.blocks[header].parameters.iter().zip(&block.arguments);
                pairs.all(|(parameter, given)| {
                    !used.has(parameter) || given.temp().is_none() || used.has(given)
                })
            })
        });
        if is_complete {
            break;
        }
    }
    remove(function, &used);
}

/// Whether an instruction must stay. Its caller goes backwards, and `needs_scc` says if a later
/// instruction reads the condition code as it is after this one.
fn is_needed(instruction: &Instruction, used: &Used, needs_scc: &mut bool) -> bool {
    let opcode = instruction.opcode;
    let is_needed = (opcode.has(Traits::WRITES_SCC) && std::mem::take(needs_scc))
        || instruction.results().iter().any(|result| used.has(result))
        || instruction.has_effect();
    *needs_scc |= is_needed && opcode.has(Traits::READS_SCC);
    is_needed
}

fn mark(function: &Function, used: &mut Used) {
    for block in function.blocks.values().rev() {
        let parameters = block.lane_targets.iter().flat_map(|&it| &function.blocks[it].parameters);
        for (parameter, &argument) in parameters.zip(&block.arguments) {
            if used.has(parameter) {
                used.mark(&[argument]);
            }
        }
        let mut needs_scc = matches!(block.ending, Ending::Branch(Test::Scc, _));
        for instruction in block.instructions.iter().rev() {
            let [results, sources] = [instruction.results(), instruction.sources()];
            // An accumulator may be read before it is written, in the next iteration of a loop.
            if temps(&results[..results.len().min(1)]).any(|temp| function[temp].is_accumulator) {
                used.mark(results);
            }
            match instruction.opcode {
                _ if !is_needed(instruction, used, &mut needs_scc) => {}
                Opcode::p_add_u64 | Opcode::p_sub_u64 if !used.has(&results[1]) => {
                    _ = used.mark(&sources[..2])
                }
                _ => _ = used.mark(sources),
            }
        }
    }
}

fn remove(function: &mut Function, used: &Used) {
    for id in function.blocks.keys() {
        let mut arguments = std::mem::take(&mut function.blocks[id].arguments);
        let targets = function.blocks[id].lane_targets.iter();
        let mut parameters = targets.flat_map(|&it| &function.blocks[it].parameters);
        arguments.retain(|_| parameters.next().is_some_and(|parameter| used.has(parameter)));
        function.blocks[id].arguments = arguments;
    }
    for block in function.blocks.values_mut() {
        block.parameters.retain(|parameter| used.has(parameter));
        let mut needs_scc = matches!(block.ending, Ending::Branch(Test::Scc, _));
        for instruction in block.instructions.iter_mut().rev() {
            if !is_needed(instruction, used, &mut needs_scc) {
                instruction.opcode = Opcode::p_removed;
            } else if !instruction.results().iter().all(|result| used.has(result)) {
                shrink(instruction, used);
            }
        }
    }
    function.sweep();
}

/// Leaves out the unused results that the instruction can do without.
fn shrink(instruction: &mut Instruction, used: &Used) {
    use Opcode::*;
    let results = Operands::from_slice(instruction.results());
    let sources = Operands::from_slice(instruction.sources());
    let mut kept: Operands = results.iter().copied().filter(|result| used.has(result)).collect();
    match instruction.opcode {
        p_add_u64 if !used.has(&results[1]) => instruction.rebuild(s_add_i32, &kept, &sources[..2]),
        p_sub_u64 if !used.has(&results[1]) => instruction.rebuild(s_sub_i32, &kept, &sources[..2]),
        v_add_co_u32 if !used.has(&results[1]) => {
            instruction.rebuild(v_add_nc_u32, &kept, &sources)
        }
        v_sub_co_u32 if !used.has(&results[1]) => {
            instruction.rebuild(v_sub_nc_u32, &kept, &sources)
        }
        opcode if opcode.info().results.len() == 2 && !used.has(&results[results.len() - 1]) => {
            instruction.results_mut()[results.len() - 1] = Operand::NULL;
        }
        // The low bits of the immediate say which channels of an image are loaded.
        opcode if opcode.format() == Format::Mimg => {
            let channels = (0..4).filter(|channel| instruction.immediate >> channel & 1 == 1);
            let unused = channels.zip(&results).filter(|(_, result)| !used.has(result));
            instruction.immediate ^= unused.map(|(channel, _)| 1 << channel).sum::<i32>();
            instruction.set_results(&tuple(&kept).collect::<Operands>());
        }
        opcode
            if opcode.format() == Format::Flat && opcode.has(Traits::STORES) && kept.is_empty() =>
        {
            instruction.modifiers -= Modifiers::GLC;
            instruction.set_results(&[]);
        }
        opcode if opcode.format().is_memory() && instruction.is_plain_access() => {
            let last = results.iter().rposition(|result| used.has(result)).unwrap_or(0);
            kept = results[..=last].into();
            if let Some(narrower) = Opcode::access(opcode.format(), false, kept.len()) {
                instruction.rebuild(narrower, &kept, &sources);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::passes::check;

    #[test]
    fn unused_high_words_go_with_their_carries() {
        let text = "
            b0:
                %v0, %s1 = p_start
                %v2, %s3 = v_add_co_u32 %v0, 1
                %v4, %s5 = v_add_co_ci_u32 %v0, 0, %s3
                %s6, %s7 = p_add_u64 %s1, 4, %s1, 0
                s_cmp_eq_u32 %s7, 0
                %s8 = s_cselect_b32 1, 0
                %v9 = v_xor_b32 %s6, %v2
                ds_store_b32 %v0, %v9";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                %v0, %s1 = p_start
                %v2 = v_add_nc_u32 %v0, 1
                %s6 = s_add_i32 %s1, 4
                %v9 = v_xor_b32 %s6, %v2
                ds_store_b32 %v0, %v9
        "#]],
        );
    }

    #[test]
    fn loads_and_atomics_give_only_what_is_used() {
        let text = "
            b0:
                %v0, %s1, %s2 = p_start
                [%v3 %v4 %v5 %v6] = image_load %v0, [%s1 %s2] #15
                [%v7 %v8 %v9 %v10] = load_b128 %v0, [%s1 %s2] global
                %v11 = atomic_add_u32 %v6, %v4, [%s1 %s2] glc global ordered
                ds_store_b32 %v0, %v8";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                %v0, %s1, %s2 = p_start
                [%v4 %v6] = image_load %v0, [%s1 %s2] #10
                [%v7 %v8] = load_b64 %v0, [%s1 %s2] global
                atomic_add_u32 %v6, %v4, [%s1 %s2] global ordered
                ds_store_b32 %v0, %v8
        "#]],
        );
    }

    #[test]
    fn a_parameter_that_only_feeds_itself_goes() {
        let text = "
            b0:
                jump b1(0, 0)
            b1(%s0, %s1):
                %s2 = s_add_i32 %s0, 1
                %s3 = s_add_i32 %s1, 2
                s_cmp_eq_u32 %s2, 9
                if_scc b3 b2
            b2:
                jump b1(%s2, %s3)
            b3:
                s_endpgm";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                jump b1(0)
            b1(%s0):
                %s2 = s_add_i32 %s0, 1
                s_cmp_eq_u32 %s2, 9
                if_scc b3 b2
            b2:
                jump b1(%s2)
            b3:
                s_endpgm
        "#]],
        );
    }
}
