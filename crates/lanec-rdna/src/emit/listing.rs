//! Writes instructions in the syntax of LLVM's assembler, which makes the same bytes of them:
//! <https://llvm.org/docs/AMDGPU/AMDGPUAsmGFX11.html>.

use std::fmt::{self, Write};

use smallvec::SmallVec;

use super::{issues, named_sources};
use crate::Symbol;
use crate::isa::Opcode::*;
use crate::isa::{Constant, Format, INLINE_FLOATS, Kind, Register, Traits, WaitCounts};
use crate::mir::{Function, Instruction, Marks, Modifiers, Operand, Word, tuples};

const DIMENSIONS: [&str; 6] = ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY"];

struct Lister<'a> {
    function: &'a Function,
    /// What the names of the blocks' labels begin with.
    label: &'a str,
    name_of: &'a dyn Fn(Symbol) -> String,
}

pub(crate) fn write_listing(
    out: &mut String,
    function: &Function,
    label: &str,
    name_of: &dyn Fn(Symbol) -> String,
) -> fmt::Result {
    let lister = Lister { function, label, name_of };
    for (id, block) in &function.blocks {
        if id.as_u32() > 0 {
            writeln!(out, "{label}{id}:")?;
        }
        for issued in issues(&block.instructions) {
            let halves: Vec<String> =
                issued.iter().map(|half| lister.instruction(half, issued.len() > 1)).collect();
            writeln!(out, "\t{}", halves.join(" :: "))?;
        }
    }
    Ok(())
}

/// Whether an image's coordinates can be named as one tuple.
pub(super) fn are_consecutive(coordinates: &[&[Operand]]) -> bool {
    let numbers = || coordinates.iter().map(|tuple| tuple[0].register().map(|register| register.0));
    numbers().zip(numbers().skip(1)).all(|(first, second)| first.map(|it| it + 1) == second)
}

fn registers(first: Operand, count: usize) -> String {
    let register = first.register().unwrap_or(Register::NULL);
    match count {
        _ if count == 1 || register.name().is_some() => register.to_string(),
        _ => {
            let file = if register.is_vector() { 'v' } else { 's' };
            format!("{file}[{}:{}]", register.index(), register.index() + count as u32 - 1)
        }
    }
}

/// A half is the low one of its register.
fn register_of_kind(tuple: &[Operand], kind: Kind) -> String {
    registers(tuple[0], tuple.len())
        + if kind == Kind::F16 && tuple[0].is_vector_register() { ".l" } else { "" }
}

impl Lister<'_> {
    fn instruction(&self, instruction: &Instruction, is_half: bool) -> String {
        let name = instruction.opcode.info().name;
        let has_two_encodings =
            matches!(instruction.format(), Format::Vop1 | Format::Vop2 | Format::Vopc)
                && !matches!(
                    instruction.opcode,
                    v_nop | v_swap_b32 | v_readfirstlane_b32 | v_fmaak_f32 | v_fmamk_f32
                );
        let name = match instruction.format() {
            _ if is_half => name.replacen("v_", "v_dual_", 1),
            _ if has_two_encodings => {
                format!("{name}_e{}", if instruction.is(Modifiers::SHORT) { 32 } else { 64 })
            }
            Format::Flat if instruction.is(Modifiers::GLOBAL) => format!("global_{name}"),
            Format::Flat if instruction.is(Modifiers::SCRATCH) => format!("scratch_{name}"),
            Format::Flat => format!("flat_{name}"),
            _ => name.to_owned(),
        };
        let mut parts = vec![name];
        let operands = match instruction.format() {
            Format::Sopp | Format::Sopk => vec![self.control(instruction)],
            format if format.is_memory() => access_operands(instruction),
            _ => self.arithmetic_operands(instruction, is_half),
        };
        parts.push(operands.join(", "));
        parts.push(options(instruction));
        let flags = [(Modifiers::GLC, "glc"), (Modifiers::DLC, "dlc"), (Modifiers::CLAMP, "clamp")];
        parts.extend(
            flags
                .iter()
                .filter(|(flag, _)| instruction.is(*flag))
                .map(|(_, word)| word.to_string()),
        );
        parts.retain(|part| !part.is_empty());
        parts.join(" ")
    }

    fn control(&self, instruction: &Instruction) -> String {
        match instruction.opcode {
            _ if let Some(target) = instruction.target() => format!("{}{target}", self.label),
            s_endpgm | s_barrier => String::new(),
            s_waitcnt => {
                let WaitCounts { vector, other } =
                    WaitCounts::from_immediate(instruction.immediate);
                let counts = [("vmcnt", vector), ("lgkmcnt", other)]
                    .into_iter()
                    .filter(|it| it.1 < WaitCounts::MOST);
                counts.map(|(name, count)| format!("{name}({count})")).collect::<Vec<_>>().join(" ")
            }
            s_delay_alu => {
                let [first, skip, second] =
                    [(0, 15), (4, 7), (7, 15)].map(|(at, mask)| instruction.immediate >> at & mask);
                let delay = |code| match code {
                    ..=4 => format!("VALU_DEP_{code}"),
                    _ => format!("TRANS32_DEP_{}", code - 4),
                };
                let skip = if skip == 1 { "NEXT".into() } else { format!("SKIP_{}", skip - 1) };
                let rest = format!(" | instskip({skip}) | instid1({})", delay(second));
                format!("instid0({}){}", delay(first), if second > 0 { &rest } else { "" })
            }
            s_waitcnt_vscnt => format!("null, {}", instruction.immediate),
            s_waitcnt_depctr => "depctr_va_vdst(0)".into(),
            s_sendmsg => "sendmsg(MSG_DEALLOC_VGPRS)".into(),
            _ => instruction.immediate.to_string(),
        }
    }

    fn arithmetic_operands(&self, instruction: &Instruction, is_half: bool) -> Vec<String> {
        let results = tuples(instruction.results()).zip(instruction.opcode.info().results);
        let sources =
            named_sources(instruction).filter(|&(_, kind, _)| !is_half || kind != Kind::Sgpr);
        let sources = sources.map(|(tuple, kind, constant)| {
            let plain = match (constant, tuple[0].word) {
                (Some(Constant::Integer(number)), _) => number.to_string(),
                (Some(Constant::Float(index)), _) => INLINE_FLOATS[usize::from(index)].0.into(),
                (Some(Constant::Literal(word)), _) => format!("{word:#x}"),
                (_, Word::Symbol(index)) => {
                    let name = (self.name_of)(self.function.symbols[index as usize].0);
                    name + if instruction.opcode == s_addc_u32 {
                        "@rel32@hi+12"
                    } else {
                        "@rel32@lo+4"
                    }
                }
                _ => register_of_kind(tuple, kind),
            };
            let marks = if kind.is_float() { tuple[0].marks } else { Marks::empty() };
            let magnitude =
                if marks.contains(Marks::ABSOLUTE) { format!("|{plain}|") } else { plain };
            match (marks.contains(Marks::NEGATED), constant) {
                (false, _) => magnitude,
                (true, None) => format!("-{magnitude}"),
                (true, Some(_)) => format!("neg({magnitude})"),
            }
        });
        results.map(|(tuple, &kind)| register_of_kind(tuple, kind)).chain(sources).collect()
    }
}

fn access_operands(instruction: &Instruction) -> Vec<String> {
    let mut all: SmallVec<[&[Operand]; 8]> = tuples(instruction.operands()).collect();
    let is_flat = instruction.format() == Format::Flat
        && !instruction.is(Modifiers::GLOBAL | Modifiers::SCRATCH);
    all.truncate(all.len() - usize::from(is_flat));
    let name = |tuple: &&[Operand]| {
        if tuple[0].is_null() { "off".into() } else { registers(tuple[0], tuple.len()) }
    };
    let mut names: Vec<String> = all.iter().map(name).collect();
    match instruction.format() {
        Format::Smem => names[2] = format!("{:#x}", instruction.immediate),
        Format::Mubuf if !all.is_empty() => names.push("0".into()),
        Format::Mimg => {
            let range = 1..all.len() - 1 - usize::from(instruction.opcode.has(Traits::SAMPLES));
            let coordinates = &all[range.clone()];
            let joined = match are_consecutive(coordinates) {
                true => {
                    registers(coordinates[0][0], coordinates.iter().map(|tuple| tuple.len()).sum())
                }
                false => format!("[{}]", names[range.clone()].join(", ")),
            };
            names.splice(range, [joined]);
        }
        _ => {}
    }
    names
}

/// What follows the operands, apart from the modifiers.
fn options(instruction: &Instruction) -> String {
    let immediate = instruction.immediate;
    match instruction.format() {
        Format::Ds if matches!(instruction.opcode, ds_load_2addr_b32 | ds_store_2addr_b32) => {
            format!("offset0:{} offset1:{}", immediate & 0xff, immediate >> 8)
        }
        Format::Ds | Format::Flat if immediate != 0 => format!("offset:{immediate}"),
        Format::Mubuf if !instruction.sources().is_empty() => "idxen".into(),
        Format::Mimg => {
            let unnormalized = if instruction.opcode.has(Traits::SAMPLES) { "" } else { " unorm" };
            format!(
                "dmask:{:#x} dim:SQ_RSRC_IMG_{}{unnormalized}",
                immediate & 15,
                DIMENSIONS[immediate as usize >> 4]
            )
        }
        Format::Vop3p if instruction.sources().iter().any(|source| source.has_modifiers()) => {
            let [a, b] = [0, 1].map(|at| u8::from(instruction.sources()[at].has_modifiers()));
            format!("neg_lo:[{a},{b},0]")
        }
        Format::Dpp => {
            let pattern = match (immediate >> 4 & 0x1f, immediate & 15) {
                (..0x10, _) => {
                    format!("quad_perm:{:?}", [0, 2, 4, 6].map(|shift| immediate >> shift & 3))
                        .replace(' ', "")
                }
                (0x10, count) => format!("row_shl:{count}"),
                (0x11, count) => format!("row_shr:{count}"),
                (0x12, count) => format!("row_ror:{count}"),
                (0x14, 0) => "row_mirror".into(),
                (0x14, _) => "row_half_mirror".into(),
                (0x15, lane) => format!("row_share:{lane}"),
                (_, mask) => format!("row_xmask:{mask}"),
            };
            let bound = if immediate >> 11 & 1 == 1 { " bound_ctrl:1" } else { "" };
            format!(
                "{pattern} row_mask:{:#x} bank_mask:{:#x}{bound}",
                immediate >> 20 & 15,
                immediate >> 16 & 15
            )
        }
        _ => String::new(),
    }
}
