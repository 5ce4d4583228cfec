//! Gives a vector instruction its encoding of 32 bits, where its registers allow. That has no
//! modifiers, takes only a vector register as its second source, and only `vcc_lo` as a mask.

use crate::isa::Opcode::*;
use crate::isa::{Constant, Format, Kind, Register};
use crate::mir::{Function, Instruction, Modifiers, Operand, tuples};

pub(crate) fn run(function: &mut Function) {
    for instruction in function.blocks.values_mut().flat_map(|block| &mut block.instructions) {
        let has_modifiers = instruction.sources().iter().any(|source| source.has_modifiers());
        if instruction.format().is_vector_alu()
            && !has_modifiers
            && !instruction.is(Modifiers::CLAMP)
        {
            shorten(instruction);
        }
    }
}

fn is_literal(operand: Operand) -> bool {
    matches!(
        operand.bits().and_then(|bits| Kind::F32.constant(bits.into())),
        Some(Constant::Literal(_))
    )
}

fn shorten(instruction: &mut Instruction) {
    if instruction.opcode == v_fma_f32 {
        choose_multiply_add(instruction);
    }
    let info = instruction.opcode.info();
    let operands = tuples(instruction.results())
        .zip(info.results)
        .chain(tuples(instruction.sources()).zip(info.sources));
    let mut operands = operands.map(|(tuple, &kind)| (tuple[0].register(), kind));
    let is_reachable = |(register, kind): (Option<Register>, Kind)| match kind {
        Kind::Sgpr => register == Some(Register::VCC) || info.format == Format::Vop1,
        // The top bit of the register's number would choose its high half.
        Kind::F16 => register.is_none_or(|it| it.index() < 128),
        _ => true,
    };
    if !matches!(info.format, Format::Vop1 | Format::Vop2 | Format::Vopc)
        || !operands.all(is_reachable)
    {
        return;
    }
    drop(operands);
    let second = tuples(instruction.sources()).nth(1);
    if instruction.opcode != v_fmamk_f32 && second.is_some_and(|it| !it[0].is_vector_register()) {
        let is_vector_word =
            info.sources[0].words() == 1 && instruction.sources()[0].is_vector_register();
        let Some(mirrored) = instruction.opcode.mirrored().filter(|_| is_vector_word) else {
            return;
        };
        instruction.opcode = mirrored;
        instruction.sources_mut().swap(0, 1);
    }
    instruction.modifiers |= Modifiers::SHORT;
}

/// A multiply-add has short forms for an addend in the result's register, and for a literal.
fn choose_multiply_add(instruction: &mut Instruction) {
    let &[mut first, mut second, addend] = instruction.sources() else {
        unreachable!("it has three")
    };
    if !second.is_vector_register() {
        std::mem::swap(&mut first, &mut second);
    }
    if !second.is_vector_register() {
        // No short form has two scalar factors.
    } else if addend.word == instruction.results()[0].word {
        instruction.recompute(v_fmac_f32, &[first, second, addend]);
    } else if is_literal(addend) {
        instruction.recompute(v_fmaak_f32, &[first, second, addend]);
    } else if is_literal(first) && addend.is_vector_register() {
        instruction.recompute(v_fmamk_f32, &[second, first, addend]);
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::passes::check;

    #[test]
    fn an_instruction_is_short_where_its_registers_allow() {
        let text = "
            b0:
                v0 = v_sub_f32 v1, s0
                v0 = v_add_f32 s0, s1
                v0 = v_add_f32 -v1, v2
                v0 = v_fma_f32 v1, s0, v0
                v0 = v_fma_f32 v1, v2, 0x12345678
                v0 = v_fma_f32 v1, 0x12345678, v2
                vcc_lo = v_cmp_lt_i32 v1, 7
                s0 = v_cmp_lt_i32 7, v1
                v0 = v_add_f16 v200, v1";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                v0 = v_subrev_f32 s0, v1 short
                v0 = v_add_f32 s0, s1
                v0 = v_add_f32 -v1, v2
                v0 = v_fmac_f32 s0, v1, v0 short
                v0 = v_fmaak_f32 v1, v2, 0x12345678 short
                v0 = v_fmamk_f32 v1, 0x12345678, v2 short
                vcc_lo = v_cmp_gt_i32 7, v1 short
                s0 = v_cmp_lt_i32 7, v1
                v0 = v_add_f16 v200, v1
        "#]],
        );
    }
}
