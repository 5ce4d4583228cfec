//! Inline assembly that is plain arithmetic on its operands, such as hashcat's `v_perm_b32`.
//!
//! Each line becomes an instruction like any other, which later passes may move, fuse or drop. The
//! text may name no register, so it does not matter which ones the constraints name or clobber.

use lanec_ir::{Type, Value};

use super::{Number, Selector};
use crate::isa::{Kind, Opcode, Traits};
use crate::mir::{Instruction, Modifiers, Operands};

/// The instruction of a mnemonic, if its one result depends on nothing but its sources.
fn arithmetic(mnemonic: &str) -> Option<Opcode> {
    let name = mnemonic.trim_end_matches("_e32").trim_end_matches("_e64");
    let opcode = Opcode::named(name)?;
    let info = opcode.info();
    let harmless = Traits::COMMUTATIVE
        | Traits::WRITES_SCC
        | Traits::TRANSCENDENTAL
        | Traits::EARLY_CLOBBER
        | Traits::ONE_SCALAR;
    let is_whole = |kind: &Kind| matches!(kind, Kind::B32 | Kind::B64 | Kind::F32 | Kind::F64);
    let is_plain = harmless.contains(info.traits)
        && info.results.len() == 1
        && info.sources.iter().chain(info.results).all(is_whole)
        && !matches!(opcode, Opcode::v_fmamk_f32 | Opcode::v_fmaak_f32);
    is_plain.then_some(opcode)
}

fn integer(text: &str) -> Option<i64> {
    match (text.strip_prefix('-'), text.strip_prefix("0x")) {
        (Some(magnitude), _) => integer(magnitude)?.checked_neg(),
        (_, Some(digits)) => i64::from_str_radix(digits, 16).ok(),
        _ if text.starts_with('0') => i64::from_str_radix(text, 8).ok(),
        _ => text.parse().ok(),
    }
}

fn constant(text: &str, kind: Kind) -> Option<Number> {
    match (integer(text), kind.words()) {
        (Some(bits @ -0x8000_0000..=0xffff_ffff), 1) => Some(Number::word(bits as u32)),
        // How a literal becomes 64 bits depends on the instruction.
        (Some(bits @ -16..=64), _) => Some(Number::wide(bits as u64)),
        (None, 1) if text.contains('.') => Some(Number::single(text.parse().ok()?)),
        _ => None,
    }
}

/// The number in `$1` or `${1}`.
fn operand_index(text: &str) -> Option<usize> {
    text.strip_prefix('$')?.trim_matches(['{', '}']).parse().ok()
}

impl Selector<'_> {
    pub(super) fn assembly(&mut self, value: Value) {
        match self.assembly_outputs(value) {
            Some(words) => self.define(value, &words),
            None => self.refuse(value, "inline assembly other than arithmetic on its operands"),
        }
    }

    fn assembly_outputs(&mut self, value: Value) -> Option<Operands> {
        let operation = self.source[value];
        let strings = &self.context.module.strings;
        let [text, constraints] =
            [operation.text(), operation.constraints()].map(|index| &strings[index as usize]);
        let mut inputs = self.source.operands(value).iter();
        let types = self.types;
        let is_one_number = |ty| ty != Type::BOOL && types.part(ty, 0).is_none();
        let (mut operands, mut output_count) = (Vec::new(), 0);
        for constraint in constraints.split_terminator(',') {
            if constraint == "~{memory}" {
                self.keep_order();
            } else if constraint.contains('*') {
                return None;
            } else if constraint.starts_with('=') {
                let ty = match self.types.is_aggregate(operation.ty) {
                    true => self.types.part(operation.ty, output_count as u32)?,
                    false => operation.ty,
                };
                operands.push(is_one_number(ty).then(|| self.zero_of(ty))?);
                output_count += 1;
            } else if !constraint.starts_with('~') {
                let input = *inputs.next().filter(|&&it| is_one_number(self.source[it].ty))?;
                let mut number = self.number(input);
                let tied = constraint.parse::<usize>().ok();
                let class = tied.map_or(Some(constraint), |at| constraints.split(',').nth(at))?;
                if class.trim_start_matches(['=', '&', '{']).starts_with('s') {
                    number = self.of_first_lane(number, Modifiers::empty());
                }
                if let Some(output) = tied {
                    *operands.get_mut(output)? = number;
                }
                operands.push(number);
            }
        }
        for line in text.to_ascii_lowercase().lines() {
            let code = line.split(';').next()?.split("//").next()?.trim();
            if !code.is_empty() {
                self.assembly_line(code, &mut operands, output_count)?;
            }
        }
        Some(operands[..output_count].iter().flat_map(|output| output.words()).collect())
    }

    fn zero_of(&self, ty: Type) -> Number {
        if self.word_count(ty) == 2 { Number::wide(0) } else { Number::ZERO }
    }

    fn assembly_line(&mut self, code: &str, operands: &mut [Number], outputs: usize) -> Option<()> {
        let (mnemonic, rest) = code.split_once(char::is_whitespace)?;
        let mut fields = rest.split(',').map(str::trim);
        if mnemonic == "s_nop" {
            let cycles = integer(rest.trim()).filter(|cycles| (0..16).contains(cycles))?;
            self.push(Instruction::control(Opcode::s_nop, cycles as i32));
            return Some(());
        }
        let opcode = arithmetic(mnemonic)?;
        let info = opcode.info();
        let fits = |number: &Number, kind: Kind| number.words().len() == kind.words();
        let output = operand_index(fields.next()?).filter(|&index| index < outputs)?;
        let source = |&kind: &Kind| {
            let field = fields.next()?;
            match operand_index(field) {
                Some(index) => operands.get(index).copied().filter(|it| fits(it, kind)),
                None => constant(field, kind),
            }
        };
        let sources: Vec<Number> = info.sources.iter().map(source).collect::<Option<_>>()?;
        let is_valid = fields.next().is_none()
            && fits(&operands[output], info.results[0])
            && (info.format.is_vector_alu() || self.is_scalar(&sources));
        is_valid.then(|| operands[output] = self.emit(opcode, &sources))
    }
}
