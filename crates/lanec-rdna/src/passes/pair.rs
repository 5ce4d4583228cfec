//! Pairs short vector instructions for dual issue, as section 7.6 of the RDNA 3 guide allows. The
//! second of a pair is moved up past a few instructions of which it is independent.

use crate::isa::{Constant, Kind, Opcode, Register};
use crate::mir::{Function, Instruction, Modifiers, Operand, Word};

const WINDOW: usize = 8;

pub(crate) fn run(function: &mut Function) {
    for block in function.blocks.values_mut() {
        let mut rest = &mut block.instructions[..];
        while !rest.is_empty() {
            let mut taken = 1;
            if let Some(partner) = partner_of_first(rest) {
                rest[1..=partner].rotate_right(1);
                if rest[0].opcode.dual_number() >= Some(Opcode::SECOND_HALF_ONLY) {
                    rest.swap(0, 1);
                }
                rest[0].modifiers |= Modifiers::DUAL;
                taken = 2;
            }
            rest = &mut rest[taken..];
        }
    }
}

fn can_be_half(instruction: &Instruction) -> bool {
    instruction.is(Modifiers::SHORT) && instruction.opcode.dual_number().is_some()
}

fn partner_of_first(instructions: &[Instruction]) -> Option<usize> {
    let first = instructions.first().filter(|first| can_be_half(first))?;
    let mut reachable =
        (1..instructions.len().min(WINDOW)).take_while(|&at| !instructions[at].is_fence());
    reachable.find(|&at| {
        let second = &instructions[at];
        can_be_half(second)
            && fit_together(first, second)
            && instructions[..at].iter().all(|passed| !conflict(passed, second))
    })
}

/// Whether one of two instructions writes a register that the other touches.
fn conflict(first: &Instruction, second: &Instruction) -> bool {
    let overlap = |results: &[Operand], others: &[Operand]| {
        results.iter().any(|result| others.iter().any(|other| other.word == result.word))
    };
    overlap(first.results(), second.operands()) || overlap(second.results(), first.sources())
}

fn fit_together(first: &Instruction, second: &Instruction) -> bool {
    let halves = [first, second];
    // The halves read each source through one port for each of four banks, and write through two.
    let share_port = |operands: [Option<&Operand>; 2], banks: u32| {
        let [a, b] = operands
            .map(|it| it?.register().filter(|it| it.is_vector()).map(|it| it.index() % banks));
        a.is_some() && a == b
    };
    let source = |position| halves.map(|half: &Instruction| half.sources().get(position));
    let mut scalars = smallvec::SmallVec::<[Word; 6]>::new();
    for operand in halves.iter().flat_map(|half| half.sources()) {
        let is_inline = operand
            .bits()
            .is_some_and(|it| !matches!(Kind::B32.constant(it.into()), Some(Constant::Literal(_))));
        if !is_inline
            && !operand.register().is_some_and(Register::is_vector)
            && !scalars.contains(&operand.word)
        {
            scalars.push(operand.word);
        }
    }
    halves.iter().any(|half| half.opcode.dual_number() < Some(Opcode::SECOND_HALF_ONLY))
        && halves.iter().all(|half| half.opcode != Opcode::v_fmamk_f32)
        && !share_port(halves.map(|half| half.results().first()), 2)
        && !share_port(source(0), 4)
        && !share_port(source(1), 4)
        && scalars.len() <= 2
        && scalars.iter().filter(|word| matches!(word, Word::Constant(_))).count() <= 1
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::passes::check;

    #[test]
    fn halves_need_other_banks_and_no_dependence() {
        let text = "
            b0:
                v0 = v_and_b32 v4, v5 short
                v2 = v_mul_f32 v6, v7 short
                v1 = v_mul_f32 v8, v7 short
                v3 = v_add_f32 v0, v6 short
                v9 = v_add_f32 v10, v11 short
                s_waitcnt
                v12 = v_mov_b32 0x1234 short
                v13 = v_mov_b32 0x5678 short";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                v9 = v_add_f32 v10, v11 short dual
                v0 = v_and_b32 v4, v5 short
                v2 = v_mul_f32 v6, v7 short dual
                v3 = v_add_f32 v0, v6 short
                v1 = v_mul_f32 v8, v7 short
                s_waitcnt
                v12 = v_mov_b32 0x1234 short
                v13 = v_mov_b32 0x5678 short
        "#]],
        );
    }
}
