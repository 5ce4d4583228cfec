//! Encodes instructions, by chapter 15 of the RDNA 3 guide, "Microcode Formats".

use cranelift_entity::SecondaryMap;
use lanec_source::Span;
use smallvec::SmallVec;

use super::{issues, named_sources};
use crate::isa::{Constant, Format, Opcode, Traits};
use crate::mir::{BlockId, Function, Instruction, Marks, Modifiers, Operand, Word, tuples};
use crate::{Code, Relocation};

/// The codes of a source that say that it is in the next word.
const LITERAL: u32 = 255;
const DPP: u32 = 250;
const ZERO: u32 = 128;

#[derive(Default)]
struct Encoder {
    words: Vec<u32>,
    literal: Option<u32>,
}

pub(crate) fn encode(function: &Function) -> Code {
    let mut encoder = Encoder::default();
    let mut code = Code::default();
    let mut starts = SecondaryMap::<BlockId, usize>::new();
    let mut branches = Vec::new();
    for (id, block) in &function.blocks {
        starts[id] = encoder.words.len();
        for issued in issues(&block.instructions) {
            let first = &issued[0];
            let offset = 4 * encoder.words.len() as u32;
            if first.span != Span::NONE && code.lines.last().is_none_or(|line| line.1 != first.span)
            {
                code.lines.push((offset, first.span));
            }
            branches.extend(first.target().map(|target| (encoder.words.len(), target)));
            if let Some(Word::Symbol(index)) = first.sources().last().map(|last| last.word) {
                let symbol = function.symbols[index as usize].0;
                let is_high = first.opcode == Opcode::s_addc_u32;
                code.relocations.push(Relocation { offset: offset + 4, symbol, is_high });
            }
            encoder.issue(issued);
        }
    }
    for (at, target) in branches {
        encoder.words[at] |= u32::from(starts[target].wrapping_sub(at + 1) as u16);
    }
    Code { words: encoder.words, ..code }
}

/// In words.
pub(super) fn size_of(instructions: &[Instruction]) -> usize {
    let mut encoder = Encoder::default();
    issues(instructions).for_each(|issued| encoder.issue(issued));
    encoder.words.len()
}

/// The number of an operand's first register within its file, or 0 if it has none.
fn index(tuple: &[Operand]) -> u32 {
    tuple.first().and_then(|first| first.register()).map_or(0, |register| register.index())
}

fn bit(instruction: &Instruction, modifier: Modifiers, position: u32) -> u32 {
    u32::from(instruction.is(modifier)) << position
}

/// A bit for each source that has a mark.
fn marked(instruction: &Instruction, mark: Marks) -> u32 {
    (0..)
        .zip(tuples(instruction.sources()))
        .map(|(at, it)| u32::from(it[0].marks.contains(mark)) << at)
        .sum()
}

impl Encoder {
    fn issue(&mut self, issued: &[Instruction]) {
        match issued {
            [first, second] => self.dual(first, second),
            _ if issued[0].format().is_memory() => self.access(&issued[0]),
            _ => self.arithmetic(&issued[0]),
        }
        self.words.extend(self.literal.take());
    }

    /// The codes of the sources, of nine bits each. This also notes the literal.
    fn sources(&mut self, instruction: &Instruction) -> [u32; 3] {
        let mut codes = [0; 3];
        for (position, (tuple, _, constant)) in named_sources(instruction).enumerate() {
            let (code, literal) = match (constant, tuple[0].word) {
                (Some(Constant::Literal(word)), _) => (LITERAL, Some(word)),
                (Some(Constant::Integer(number @ 0..)), _) => (ZERO + number as u32, None),
                (Some(Constant::Integer(number)), _) => {
                    (192 + u32::from(number.unsigned_abs()), None)
                }
                (Some(Constant::Float(index)), _) => (240 + u32::from(index), None),
                (_, Word::Register(register)) => (register.0.into(), None),
                _ => (LITERAL, Some(0)),
            };
            self.literal = literal.or(self.literal);
            codes[position] = code;
        }
        // Its literal factor has no field, so the addend takes the second.
        if instruction.opcode == Opcode::v_fmamk_f32 {
            codes[1] = codes[2];
        }
        codes
    }

    fn arithmetic(&mut self, instruction: &Instruction) {
        let number = u32::from(instruction.opcode.info().number);
        let result = index(instruction.results());
        let [a, b, c] = self.sources(instruction);
        let immediate = instruction.immediate as u32;
        let is_short = instruction.is(Modifiers::SHORT);
        let second = (b & 0xff) << 9;
        let long_number = match instruction.format() {
            Format::Sop1 => return self.words.push(0xbe80_0000 | result << 16 | number << 8 | a),
            Format::Sop2 => {
                return self.words.push(0x8000_0000 | number << 23 | result << 16 | b << 8 | a);
            }
            Format::Sopc => return self.words.push(0xbf00_0000 | number << 16 | b << 8 | a),
            Format::Sopk => {
                return self
                    .words
                    .push(0xb000_0000 | number << 23 | index(&[Operand::NULL]) << 16 | immediate);
            }
            Format::Sopp => return self.words.push(0xbf80_0000 | number << 16 | immediate),
            Format::Vop1 if is_short => {
                return self.words.push(0x7e00_0000 | result << 17 | number << 9 | a);
            }
            Format::Vop2 if is_short => {
                return self.words.push(number << 25 | result << 17 | second | a);
            }
            Format::Vopc if is_short => {
                return self.words.push(0x7c00_0000 | number << 17 | second | a);
            }
            Format::Dpp => {
                return self.words.extend([
                    0x7e00_0000 | result << 17 | number << 9 | DPP,
                    immediate << 8 | a & 0xff,
                ]);
            }
            Format::Vop1 => 0x180 + number,
            Format::Vop2 => 0x100 + number,
            _ => number,
        };
        let first = long_number << 16 | bit(instruction, Modifiers::CLAMP, 15) | result;
        let sources = marked(instruction, Marks::NEGATED) << 29 | c << 18 | b << 9 | a;
        self.words.extend(match (instruction.format(), tuples(instruction.results()).nth(1)) {
            // The added bits make each high half come from a high half, which is the default.
            (Format::Vop3p, _) => [0xcc00_0000 | first | 1 << 14, sources | 3 << 27],
            (_, Some(mask)) => [0xd400_0000 | first | index(mask) << 8, sources],
            _ => [0xd400_0000 | first | marked(instruction, Marks::ABSOLUTE) << 8, sources],
        });
    }

    fn dual(&mut self, first: &Instruction, second: &Instruction) {
        let [x, y] = [first, second].map(|half| {
            let [a, b, _] = self.sources(half);
            (
                half.opcode.dual_number().expect("it was paired"),
                index(half.results()),
                (b & 0xff) << 9 | a,
            )
        });
        self.words.extend([
            0xc800_0000 | x.0 << 22 | y.0 << 17 | x.2,
            x.1 << 24 | (y.1 >> 1) << 17 | y.2,
        ]);
    }

    fn access(&mut self, instruction: &Instruction) {
        let immediate = instruction.immediate as u32;
        let result = index(instruction.results());
        let all: SmallVec<[&[Operand]; 8]> = tuples(instruction.sources()).collect();
        let at = |position: usize| all.get(position).map_or(0, |tuple| index(tuple));
        let first = u32::from(instruction.opcode.info().number) << 18
            | bit(instruction, Modifiers::GLC, 14)
            | bit(instruction, Modifiers::DLC, 13);
        let stores = usize::from(instruction.opcode.has(Traits::STORES));
        let data = if stores == 1 { at(0) } else { result };
        match instruction.format() {
            Format::Smem => self
                .words
                .extend([0xf400_0000 | first | result << 6 | at(0) >> 1, at(1) << 25 | immediate]),
            Format::Ds => {
                self.words.extend([
                    0xd800_0000 | first | immediate,
                    result << 24 | at(2) << 16 | at(1) << 8 | at(0),
                ]);
            }
            Format::Flat => {
                let segment = bit(instruction, Modifiers::GLOBAL, 17)
                    | bit(instruction, Modifiers::SCRATCH, 16);
                let vector = match all[0][0].is_null() {
                    true => 0,
                    false => at(0) | bit(instruction, Modifiers::SCRATCH, 23),
                };
                let operands =
                    result << 24 | at(1 + stores) << 16 | (stores as u32 * at(1)) << 8 | vector;
                self.words.extend([0xdc00_0000 | first | segment | immediate & 0x1fff, operands]);
            }
            Format::Mubuf if all.is_empty() => self.words.extend([0xe000_0000 | first, 0]),
            Format::Mubuf => {
                let has_index = 1 << 23;
                let operands =
                    ZERO << 24 | has_index | (at(1 + stores) >> 2) << 16 | data << 8 | at(stores);
                self.words.extend([0xe000_0000 | first, operands]);
            }
            _ => {
                let samples = instruction.opcode.has(Traits::SAMPLES);
                let image = all.len() - 1 - usize::from(samples);
                let others: u32 =
                    (0..).zip(stores + 1..image).map(|(byte, it)| at(it) << (8 * byte)).sum();
                let has_others = !super::listing::are_consecutive(&all[stores..image]);
                let fields =
                    (immediate & 15) << 8 | u32::from(!samples) << 7 | (immediate >> 4) << 2;
                let operands =
                    (at(image + 1) >> 2) << 26 | (at(image) >> 2) << 16 | data << 8 | at(stores);
                self.words.extend([0xf000_0000 | first | fields | u32::from(has_others), operands]);
                self.words.extend(has_others.then_some(others));
            }
        }
    }
}
