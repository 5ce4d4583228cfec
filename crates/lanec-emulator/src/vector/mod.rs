//! Vector arithmetic: how operands are read and modified, and results written (chapter 7 of the
//! guide).

mod floats;
mod format;
mod integers;
mod lanes;

pub(crate) use self::format::{Format, comparison, leading_zeros, split_formats, trailing_zeros};
use self::lanes::Permutation;
use crate::Transcendentals;
use crate::memory::garbage;
use crate::program::Step;
use crate::scalar::step;
use crate::syntax::{Operand, Source, Syntax};
use crate::wave::{EXEC, LANES, Lanes, VCC, Wave, lanes_of};

/// The operands in one lane. An integer is extended to 64 bits, and a float is the bits of a
/// double. The fourth is the lane's bit of VCC.
type Numbers = [u64; 4];

type Rule<T> = Box<dyn Fn(Numbers) -> T>;

/// What an instruction computes in each lane.
struct Meaning {
    operands: [Format; 3],
    /// The result's format, with the result as it is before clamping and rounding.
    value: Option<(Format, Rule<u64>)>,
    /// The lane's bit of a scalar result, such as a carry.
    flag: Option<Rule<bool>>,
    /// Whether the ISA gives only a bound on its error.
    is_transcendental: bool,
}

impl Meaning {
    fn new(
        result: Format,
        operands: [Format; 3],
        value: impl Fn(Numbers) -> u64 + 'static,
    ) -> Meaning {
        Meaning {
            operands,
            value: Some((result, Box::new(value))),
            flag: None,
            is_transcendental: false,
        }
    }

    fn test(operands: [Format; 3], flag: impl Fn(Numbers) -> bool + 'static) -> Meaning {
        Meaning { operands, value: None, flag: Some(Box::new(flag)), is_transcendental: false }
    }

    fn with_flag(self, flag: impl Fn(Numbers) -> bool + 'static) -> Meaning {
        Meaning { flag: Some(Box::new(flag)), ..self }
    }

    fn of(name: &str) -> Option<Meaning> {
        floats::meaning(name).or_else(|| integers::meaning(name))
    }
}

/// A whole instruction, or one half of a dual or packed one.
struct Operation {
    meaning: Meaning,
    result: Operand,
    flags: Operand,
    sources: Vec<Operand>,
    permutation: Option<Permutation>,
    clamps: bool,
    /// The output modifier.
    factor: f64,
}

struct Outcome {
    values: Lanes,
    flags: u32,
    written: u32,
}

pub(crate) fn decode(parts: &[Syntax]) -> Option<Step> {
    let first = &parts[0];
    if let Some(step) = lanes::decode(first) {
        return Some(step);
    }
    let operations: Vec<Operation> = if let Some(name) = first.name.strip_prefix("v_pk_") {
        [0, 1].into_iter().map(|half| packed(first, name, half)).collect::<Option<_>>()?
    } else if let Some(variant) = first.name.strip_prefix("v_fma_mix") {
        vec![mixed(first, variant)?]
    } else {
        parts.iter().map(plain).collect::<Option<_>>()?
    };
    // Both halves read their operands before either writes.
    step(move |wave| {
        let second = operations.get(1).map(|operation| (operation, operation.compute(wave)));
        let first = operations[0].compute(wave);
        operations[0].commit(wave, &first);
        second.into_iter().for_each(|(operation, outcome)| operation.commit(wave, &outcome));
    })
}

fn plain(syntax: &Syntax) -> Option<Operation> {
    let name = syntax.name.trim_start_matches("v_").trim_start_matches("dual_");
    let mut operation = Operation::new(syntax, name)?;
    let Operation { meaning, result, sources, .. } = &mut operation;
    for (position, source) in sources.iter_mut().enumerate().take(syntax.operands.len() - 1) {
        if meaning.operands[position].bits() == 16 {
            source.half =
                source.half.or(Some(syntax.flag("op_sel", position).unwrap_or(false).into()));
        }
    }
    if meaning.value.as_ref().is_some_and(|(format, _)| format.bits() == 16) {
        let is_high = syntax.numbers("op_sel").is_some_and(|flags| flags.last() == Some(&1));
        result.half = result.half.or(Some(is_high.into()));
    }
    Some(operation)
}

fn packed(syntax: &Syntax, name: &str, half: usize) -> Option<Operation> {
    let mut operation = Operation::new(syntax, name)?;
    operation.result.half = Some(half);
    let [selection, negation] = [["op_sel", "neg_lo"], ["op_sel_hi", "neg_hi"]][half];
    for (position, source) in operation.sources.iter_mut().enumerate() {
        source.half = Some(syntax.flag(selection, position).unwrap_or(half == 1).into());
        source.is_negated = syntax.flag(negation, position).unwrap_or(false);
    }
    Some(operation)
}

/// A fused multiply-add in single precision, whose operands and result may each be a half.
fn mixed(syntax: &Syntax, variant: &str) -> Option<Operation> {
    let mut operation = Operation::new(syntax, "fma_f32")?;
    for (position, source) in operation.sources.iter_mut().enumerate() {
        if syntax.flag("op_sel_hi", position).unwrap_or(false) {
            operation.meaning.operands[position] = Format::Float(16);
            source.half = Some(syntax.flag("op_sel", position).unwrap_or(false).into());
        }
    }
    if variant != "_f32" {
        operation.meaning.value.as_mut()?.0 = Format::Float(16);
        operation.result.half = Some((variant == "hi_f16").into());
    }
    Some(operation)
}

impl Operation {
    fn new(syntax: &Syntax, name: &str) -> Option<Operation> {
        let meaning = Meaning::of(&name.replace("cmpx", "cmp"))?;
        let mut sources = syntax.operands.clone();
        let mut take = |is_there: bool| {
            if is_there { sources.remove(0) } else { Operand::new(Source::Nothing) }
        };
        let result = take(meaning.value.is_some());
        let flags = match name.starts_with("cmpx") {
            true => Operand::new(Source::Scalar(EXEC)),
            false => take(meaning.flag.is_some()),
        };
        // A dual instruction leaves out its mask, and an accumulating one its addend.
        if sources.len() == 2 && meaning.operands[2] == Format::Mask {
            sources.push(Operand::new(Source::Scalar(VCC)));
        } else if name.contains("fmac_") || name.contains("acc_") {
            sources.push(result);
        }
        let factor =
            syntax.number("mul").unwrap_or(1) as f64 / syntax.number("div").unwrap_or(1) as f64;
        let permutation = Permutation::of(syntax);
        Some(Operation {
            meaning,
            result,
            flags,
            sources,
            permutation,
            clamps: syntax.has("clamp"),
            factor,
        })
    }

    /// Whether denormal operands are kept, and whether denormal results are.
    fn keeps_denormals(&self, wave: &Wave, format: Format) -> [bool; 2] {
        let mode = match format.bits() {
            32 if self.meaning.is_transcendental => 0,
            32 => wave.denormal_mode,
            _ => wave.denormal_mode >> 2,
        };
        [mode & 1 != 0, mode & 2 != 0]
    }

    fn decoded(&self, wave: &Wave, position: usize, mut lanes: Lanes) -> Lanes {
        let source = self.sources[position];
        let format = self.meaning.operands[position];
        let sign = 1 << (format.bits() - 1);
        let kept = if source.is_absolute { !sign } else { u64::MAX };
        let flipped = if source.is_negated { sign } else { 0 };
        lanes = lanes.map(|bits| bits & kept ^ flipped);
        match format {
            Format::Mask => std::array::from_fn(|lane| lanes[lane] >> lane & 1),
            Format::Float(_) if self.keeps_denormals(wave, format)[0] => {
                lanes.map(|bits| format.float(bits).to_bits())
            }
            Format::Float(_) => lanes.map(|bits| format.flush(format.float(bits)).to_bits()),
            _ => lanes.map(|bits| format.integer(bits) as u64),
        }
    }

    fn encoded(&self, wave: &Wave, format: Format, value: u64, operand: u64) -> u64 {
        let Format::Float(_) = format else {
            return if self.clamps { format.saturate((value as i64).into()) as u64 } else { value };
        };
        let mut number = f64::from_bits(value) * self.factor;
        if self.meaning.is_transcendental && wave.transcendentals == Transcendentals::Worst {
            number = floats::at_worst(format, number, garbage(operand) >> 31 == 1);
        }
        if self.clamps {
            number = if number > 0.0 { number.min(1.0) } else { 0.0 };
        }
        let bits = format.round(number);
        if self.keeps_denormals(wave, format)[1] {
            bits
        } else {
            format.round(format.flush(format.float(bits)))
        }
    }

    fn compute(&self, wave: &Wave) -> Outcome {
        let mut outcome = Outcome { values: [0; LANES], flags: 0, written: wave.scalars[EXEC] };
        let mut operands = [[0; LANES]; 3];
        for (position, &source) in self.sources.iter().enumerate() {
            let mut lanes = wave.read_lanes(source, self.meaning.operands[position]);
            if let (0, Some(permutation)) = (position, &self.permutation) {
                (lanes, outcome.written) = permutation.apply(&lanes, outcome.written);
            }
            operands[position] = self.decoded(wave, position, lanes);
        }
        for lane in lanes_of(outcome.written) {
            let vcc = u64::from(wave.scalars[VCC] >> lane & 1);
            let numbers = [operands[0][lane], operands[1][lane], operands[2][lane], vcc];
            if let Some((format, value)) = &self.meaning.value {
                outcome.values[lane] = self.encoded(wave, *format, value(numbers), numbers[0]);
            }
            if let Some(flag) = &self.meaning.flag {
                outcome.flags |= u32::from(flag(numbers)) << lane;
            }
        }
        outcome
    }

    fn commit(&self, wave: &mut Wave, outcome: &Outcome) {
        lanes_of(outcome.written)
            .for_each(|lane| wave.write(self.result, lane, outcome.values[lane]));
        wave.write(self.flags, 0, outcome.flags.into());
    }
}
