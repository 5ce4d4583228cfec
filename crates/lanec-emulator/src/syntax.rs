//! One line of LLVM's disassembly: <https://llvm.org/docs/AMDGPUInstructionSyntax.html>.

use crate::wave::{EXEC, M0, PRIVATE_APERTURE, SHARED_APERTURE, VCC};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Source {
    Scalar(usize),
    Vector(usize),
    /// `null` or `off`, which reads as zero and ignores writes.
    Nothing,
    /// The scalar condition code.
    Condition,
    Integer(i64),
    /// A constant that follows the instruction.
    Literal(u64),
    Float(f64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Operand {
    pub(crate) source: Source,
    /// How many registers it names.
    pub(crate) words: usize,
    /// The 16 bits of the register that it names, where it names only those: 1 for the upper.
    pub(crate) half: Option<usize>,
    pub(crate) is_absolute: bool,
    pub(crate) is_negated: bool,
}

impl Operand {
    pub(crate) fn new(source: Source) -> Operand {
        Operand { source, words: 1, half: None, is_absolute: false, is_negated: false }
    }

    /// One register of a range.
    pub(crate) fn word(self, index: usize) -> Operand {
        Operand::new(match self.source {
            Source::Scalar(first) => Source::Scalar(first + index),
            Source::Vector(first) => Source::Vector(first + index),
            other => other,
        })
    }

    fn parse(text: &str) -> Option<Operand> {
        if let Some(number) = constant(text) {
            return Some(Operand::new(number));
        }
        let within = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        if let Some(inner) = within("neg(", ")").or(text.strip_prefix('-')) {
            return Some(Operand { is_negated: true, ..Operand::parse(inner)? });
        } else if let Some(inner) = within("|", "|") {
            return Some(Operand { is_absolute: true, ..Operand::parse(inner)? });
        } else if let Some(inner) = within("lit(", ")") {
            return Operand::parse(inner);
        } else if let Some((register, half)) = text.split_once('.') {
            return Some(Operand { half: Some((half == "h").into()), ..Operand::parse(register)? });
        }
        let (source, words) = match text {
            "vcc_lo" => (Source::Scalar(VCC), 1),
            "vcc_hi" => (Source::Scalar(VCC + 1), 1),
            "vcc" => (Source::Scalar(VCC), 2),
            "exec_lo" => (Source::Scalar(EXEC), 1),
            "exec_hi" => (Source::Scalar(EXEC + 1), 1),
            "exec" => (Source::Scalar(EXEC), 2),
            "m0" => (Source::Scalar(M0), 1),
            "null" | "off" => (Source::Nothing, 1),
            "src_scc" => (Source::Condition, 1),
            "src_shared_base" => (Source::Integer(i64::from(SHARED_APERTURE) << 32), 2),
            "src_private_base" => (Source::Integer(i64::from(PRIVATE_APERTURE) << 32), 2),
            _ => registers(text)?,
        };
        Some(Operand { words, ..Operand::new(source) })
    }
}

fn constant(text: &str) -> Option<Source> {
    if let Some(digits) = text.strip_prefix("0x") {
        u64::from_str_radix(digits, 16).ok().map(Source::Literal)
    } else if let Some(digits) = text.strip_prefix("-0x") {
        i64::from_str_radix(digits, 16).ok().map(|magnitude| Source::Integer(-magnitude))
    } else if text.starts_with("0.159") {
        // The disassembler prints only some digits of 1/(2 pi).
        Some(Source::Float(f64::from_bits(0x3fc4_5f30_6dc9_c882)))
    } else if text.contains('.') {
        text.parse().ok().map(Source::Float)
    } else {
        text.parse().ok().map(Source::Integer)
    }
}

/// Parses `v3` or `s[4:7]`.
fn registers(text: &str) -> Option<(Source, usize)> {
    let (file, numbers) = text.split_at_checked(1)?;
    let numbers = numbers.trim_matches(['[', ']']);
    let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
    let [first, last]: [usize; 2] = [first.parse().ok()?, last.parse().ok()?];
    let source = match file {
        "s" => Source::Scalar(first),
        "v" => Source::Vector(first),
        _ => return None,
    };
    Some((source, last - first + 1))
}

#[derive(Clone, Debug)]
pub(crate) struct Syntax<'a> {
    /// The mnemonic, without the suffixes that only name an encoding.
    pub(crate) name: &'a str,
    /// A list of registers in brackets adds an operand for each.
    pub(crate) operands: Vec<Operand>,
    modifiers: &'a str,
}

impl<'a> Syntax<'a> {
    pub(crate) fn parse(text: &'a str) -> Syntax<'a> {
        let (name, mut rest) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
        let name = ["_dpp", "_e64", "_e32"].iter().fold(name, |it, end| it.trim_end_matches(end));
        let mut operands = Vec::new();
        rest = rest.trim_start();
        loop {
            let (word, later) = rest.split_once(' ').unwrap_or((rest, ""));
            match Operand::parse(word.trim_end_matches(',').trim_start_matches('[')) {
                Some(operand) => operands.push(operand),
                None => return Syntax { name, operands, modifiers: rest },
            }
            rest = later;
        }
    }

    /// What follows a modifier's name, without its colon or brackets.
    pub(crate) fn modifier(&self, name: &str) -> Option<&'a str> {
        self.modifiers.split(' ').find_map(|word| {
            let (found, value) = word.split_once([':', '(']).unwrap_or((word, ""));
            (found == name).then(|| value.trim_matches(['[', ']', ')']))
        })
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.modifier(name).is_some()
    }

    pub(crate) fn numbers(&self, name: &str) -> Option<Vec<i64>> {
        let number = |text| match constant(text)? {
            Source::Integer(number) => Some(number),
            Source::Literal(bits) => Some(bits as i64),
            _ => None,
        };
        self.modifier(name)?.split(',').map(number).collect()
    }

    pub(crate) fn number(&self, name: &str) -> Option<i64> {
        self.numbers(name)?.first().copied()
    }

    /// One entry of a modifier such as `op_sel:[0,1]`.
    pub(crate) fn flag(&self, name: &str, position: usize) -> Option<bool> {
        Some(*self.numbers(name)?.get(position)? != 0)
    }
}
