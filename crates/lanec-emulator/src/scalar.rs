//! Scalar arithmetic and program control (sections 16.1 to 16.5 of the guide).

use crate::fault;
use crate::program::Step;
use crate::syntax::{Operand, Source, Syntax};
use crate::vector::{Format, comparison, leading_zeros, split_formats, trailing_zeros};
use crate::wave::{EXEC, Queue, Status, VCC, Wave};

/// The instructions that change nothing which the emulator models.
const IGNORED: [&str; 12] = [
    "s_nop",
    "s_delay_alu",
    "s_clause",
    "s_sendmsg",
    "s_sleep",
    "s_setprio",
    "s_waitcnt_depctr",
    "s_waitcnt_vscnt",
    "s_set_inst_prefetch_distance",
    "s_dcache_inv",
    "s_gl1_inv",
    "s_wait_idle",
];

pub(crate) fn step(run: impl Fn(&mut Wave) + 'static) -> Option<Step> {
    Some(Box::new(move |wave, _| {
        run(wave);
        Ok(())
    }))
}

pub(crate) fn decode(syntax: &Syntax) -> Option<Step> {
    let operands = syntax.operands.clone();
    let wide = Format::Unsigned(64);
    match syntax.name {
        name if IGNORED.contains(&name) => step(|_| {}),
        "s_endpgm" => step(|wave| wave.status = Status::Ended),
        "s_barrier" => step(|wave| wave.status = Status::AtBarrier),
        "s_trap" | "s_sethalt" => Some(Box::new(|_, _| fault("the kernel traps"))),
        "s_waitcnt" => wait(syntax),
        "s_denorm_mode" => step(move |wave| wave.denormal_mode = wave.word(operands[0], 0)),
        "s_getpc_b64" => step(move |wave| wave.write(operands[0], 0, wave.counter)),
        "s_setpc_b64" => step(move |wave| wave.counter = wave.read(operands[0], 0, wide)),
        "s_swappc_b64" => step(move |wave| {
            let target = wave.read(operands[1], 0, wide);
            wave.write(operands[0], 0, wave.counter);
            wave.counter = target;
        }),
        "s_movrels_b32" | "s_movrels_b64" | "s_movreld_b32" | "s_movreld_b64" => {
            let indexed = usize::from(syntax.name.starts_with("s_movrels"));
            step(move |wave| {
                let mut operands = operands.clone();
                let moved = operands[indexed].word(wave.scalars[crate::wave::M0] as usize);
                operands[indexed].source = moved.source;
                wave.write(operands[0], 0, wave.read(operands[1], 0, wide));
            })
        }
        name if name.contains("branch") => branch(name, operands[0]),
        _ => arithmetic(syntax),
    }
}

fn wait(syntax: &Syntax) -> Option<Step> {
    let [vector, other] =
        ["vmcnt", "lgkmcnt"].map(|name| syntax.number(name).map_or(usize::MAX, |it| it as usize));
    step(move |wave| {
        wave.pending.wait(Queue::Vector, vector);
        wave.pending.wait(Queue::Lds, other);
        if other == 0 {
            wave.pending.wait(Queue::Scalar, 0);
        }
    })
}

fn branch(name: &str, distance: Operand) -> Option<Step> {
    let is_taken: fn(&Wave) -> bool = match name {
        "s_branch" => |_| true,
        "s_cbranch_scc0" => |wave| !wave.condition,
        "s_cbranch_scc1" => |wave| wave.condition,
        "s_cbranch_vccz" => |wave| wave.scalars[VCC] == 0,
        "s_cbranch_vccnz" => |wave| wave.scalars[VCC] != 0,
        "s_cbranch_execz" => |wave| wave.scalars[EXEC] == 0,
        "s_cbranch_execnz" => |wave| wave.scalars[EXEC] != 0,
        _ => return None,
    };
    step(move |wave| {
        if is_taken(wave) {
            let words = wave.word(distance, 0) as i16;
            wave.counter = wave.counter.wrapping_add_signed(4 * i64::from(words));
        }
    })
}

/// What an instruction does to the scalar condition code.
#[derive(Clone, Copy)]
enum Condition {
    Kept,
    IsNonzero,
    /// Whether the exact result does not fit the result's format.
    Overflows,
    /// Whether the result is the first operand, and the second differs.
    IsFirst,
}

/// A rule takes two operands, the condition code and the operands' width.
type Rule = fn(i128, i128, i128, u32) -> i128;

fn rule(name: &str) -> Option<(Rule, Condition)> {
    use Condition::*;
    Some(match name {
        "mov" | "movk" | "sext" => (|a, _, _, _| a, Kept),
        "cselect" => (|a, b, code, _| if code == 1 { a } else { b }, Kept),
        "cmov" | "cmovk" => (|old, new, code, _| if code == 1 { new } else { old }, Kept),
        "add" | "addk" => (|a, b, _, _| a + b, Overflows),
        "sub" => (|a, b, _, _| a - b, Overflows),
        "addc" => (|a, b, carry, _| a + b + carry, Overflows),
        "subb" => (|a, b, borrow, _| a - b - borrow, Overflows),
        "lshl1_add" => (|a, b, _, _| (a << 1) + b, Overflows),
        "lshl2_add" => (|a, b, _, _| (a << 2) + b, Overflows),
        "lshl3_add" => (|a, b, _, _| (a << 3) + b, Overflows),
        "lshl4_add" => (|a, b, _, _| (a << 4) + b, Overflows),
        "mul" | "mulk" => (|a, b, _, _| a * b, Kept),
        "mul_hi" => (|a, b, _, _| (a * b) >> 32, Kept),
        "min" => (|a, b, _, _| a.min(b), IsFirst),
        "max" => (|a, b, _, _| a.max(b), IsFirst),
        "abs" => (|a, _, _, _| a.abs(), IsNonzero),
        "absdiff" => (|a, b, _, _| i128::from((a - b) as i32).abs(), IsNonzero),
        "not" => (|a, _, _, _| !a, IsNonzero),
        "and" => (|a, b, _, _| a & b, IsNonzero),
        "or" => (|a, b, _, _| a | b, IsNonzero),
        "xor" => (|a, b, _, _| a ^ b, IsNonzero),
        "nand" => (|a, b, _, _| !(a & b), IsNonzero),
        "nor" => (|a, b, _, _| !(a | b), IsNonzero),
        "xnor" => (|a, b, _, _| !(a ^ b), IsNonzero),
        "and_not0" => (|a, b, _, _| !a & b, IsNonzero),
        "and_not1" => (|a, b, _, _| a & !b, IsNonzero),
        "or_not0" => (|a, b, _, _| !a | b, IsNonzero),
        "or_not1" => (|a, b, _, _| a | !b, IsNonzero),
        "lshl" => (|a, b, _, width| a << (b as u32 % width), IsNonzero),
        "lshr" | "ashr" => (|a, b, _, width| a >> (b as u32 % width), IsNonzero),
        "bfm" => (|a, b, _, width| ((1 << (a as u32 % width)) - 1) << (b as u32 % width), Kept),
        "bitset0" => (|old, bit, _, width| old & !(1 << (bit as u32 % width)), Kept),
        "bitset1" => (|old, bit, _, width| old | 1 << (bit as u32 % width), Kept),
        "brev" => (|a, _, _, width| ((a as u64).reverse_bits() >> (64 - width)).into(), Kept),
        "bcnt1" => (|a, _, _, _| a.count_ones().into(), IsNonzero),
        "bcnt0" => (|a, _, _, width| (width - a.count_ones()).into(), IsNonzero),
        "ctz" => (|a, _, _, _| trailing_zeros(a as u64).into(), Kept),
        "clz" => (|a, _, _, width| leading_zeros(a as u64, width).into(), Kept),
        "cls" => (|a, _, _, width| leading_zeros((a ^ a >> 127) as u64, width).into(), Kept),
        "pack_ll" => (|a, b, _, _| a & 0xffff | b << 16, Kept),
        "pack_lh" => (|a, b, _, _| a & 0xffff | b & !0xffff, Kept),
        "pack_hl" => (|a, b, _, _| a >> 16 | b << 16, Kept),
        "pack_hh" => (|a, b, _, _| a >> 16 | b & !0xffff, Kept),
        _ => return None,
    })
}

fn read(wave: &Wave, operand: Operand, format: Format) -> i128 {
    format.integer(wave.read(operand, 0, format))
}

fn arithmetic(syntax: &Syntax) -> Option<Step> {
    let (name, result, mut format) = split_formats(syntax.name.strip_prefix("s_")?)?;
    let mut operands = syntax.operands.clone();
    if matches!(name, "movk" | "cmovk" | "addk" | "mulk") || name.starts_with("cmpk") {
        let Source::Literal(bits) = operands[1].source else { return None };
        operands[1].source = Source::Integer(format.with_bits(16).integer(bits) as i64);
    } else if name.starts_with("pack") {
        format = result;
    }
    if let Some(predicate) = name.strip_prefix("cmpk_").or(name.strip_prefix("cmp_")) {
        let holds = comparison(predicate)?;
        return step(move |wave| {
            let [a, b] = [0, 1].map(|index| read(wave, operands[index], format));
            wave.condition = holds(a.partial_cmp(&b));
        });
    } else if let Some(wanted) = name.strip_prefix("bitcmp") {
        let wanted = i128::from(wanted == "1");
        return step(move |wave| {
            let bit = wave.word(operands[1], 0) % format.bits();
            wave.condition = read(wave, operands[0], format) >> bit & 1 == wanted;
        });
    } else if let Some(name) = name.strip_suffix("_saveexec") {
        return save_execution_mask(rule(name)?.0, operands[0], operands[1]);
    } else if name == "bfe" {
        return extract_field(format, operands);
    }
    let (rule, condition) = rule(name)?;
    let reads_result = matches!(name, "addk" | "mulk" | "cmov" | "cmovk" | "bitset0" | "bitset1");
    let first = operands[usize::from(!reads_result)];
    let second = operands[operands.len() - 1];
    step(move |wave| {
        let [a, b] = [first, second].map(|operand| read(wave, operand, format));
        let exact = rule(a, b, wave.condition.into(), format.bits());
        let kept = result.integer(exact as u64);
        wave.write(operands[0], 0, exact as u64);
        wave.condition = match condition {
            Condition::Kept => wave.condition,
            Condition::IsNonzero => kept != 0,
            Condition::Overflows => kept != exact,
            Condition::IsFirst => exact == a && a != b,
        };
    })
}

fn save_execution_mask(rule: Rule, saved: Operand, source: Operand) -> Option<Step> {
    step(move |wave| {
        let old = wave.scalars[EXEC];
        wave.scalars[EXEC] = rule(wave.word(source, 0).into(), old.into(), 0, 32) as u32;
        wave.write(saved, 0, old.into());
        wave.condition = wave.scalars[EXEC] != 0;
    })
}

fn extract_field(format: Format, operands: Vec<Operand>) -> Option<Step> {
    step(move |wave| {
        let control = wave.word(operands[2], 0);
        let moved = read(wave, operands[1], format) >> (control % format.bits());
        let field = match control >> 16 & 0x7f {
            0 => 0,
            width => format.with_bits(width.min(format.bits())).integer(moved as u64),
        };
        wave.write(operands[0], 0, field as u64);
        wave.condition = field != 0;
    })
}
