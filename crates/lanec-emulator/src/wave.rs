//! The state of a wave: its registers, its scratch, and the loads that it has not waited for.

use std::collections::VecDeque;
use std::ops::Range;

use crate::Transcendentals;
use crate::memory::{garbage, garbage_bytes};
use crate::syntax::{Operand, Source};
use crate::vector::Format;

pub(crate) const LANES: usize = 32;
pub(crate) const VCC: usize = 106;
pub(crate) const M0: usize = 125;
pub(crate) const EXEC: usize = 126;
const SCALAR_REGISTERS: usize = 128;

/// The upper halves of the flat addresses of LDS and scratch.
pub(crate) const SHARED_APERTURE: u32 = 0x1000_0000;
pub(crate) const PRIVATE_APERTURE: u32 = 0x2000_0000;

pub(crate) type Lanes = [u64; LANES];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Running,
    AtBarrier,
    Ended,
}

pub(crate) struct Wave {
    /// The address of the next instruction.
    pub(crate) counter: u64,
    pub(crate) status: Status,
    pub(crate) scalars: [u32; SCALAR_REGISTERS],
    pub(crate) condition: bool,
    pub(crate) vectors: Vec<[u32; LANES]>,
    pub(crate) scratch: Vec<Vec<u8>>,
    /// Two bits for single precision and two for the others. The lower of each keeps denormal
    /// operands, and the upper keeps denormal results.
    pub(crate) denormal_mode: u32,
    pub(crate) transcendentals: Transcendentals,
    pub(crate) pending: Pending,
}

impl Wave {
    pub(crate) fn new(vector_registers: usize, scratch_bytes: usize) -> Wave {
        let register = |index| std::array::from_fn(|lane| garbage((index * LANES + lane) as u64));
        Wave {
            counter: 0,
            status: Status::Running,
            scalars: register_garbage(),
            condition: true,
            vectors: (0..vector_registers).map(register).collect(),
            scratch: vec![garbage_bytes(scratch_bytes); LANES],
            denormal_mode: 0,
            transcendentals: Transcendentals::Nearest,
            pending: Pending::default(),
        }
    }

    pub(crate) fn active_lanes(&self) -> impl Iterator<Item = usize> + use<> {
        lanes_of(self.scalars[EXEC])
    }

    /// An operand's bits in one lane. `format` says what a constant stands for.
    pub(crate) fn read(&self, operand: Operand, lane: usize, format: Format) -> u64 {
        let join = |word: &dyn Fn(usize) -> u32| match operand.words {
            1 => u64::from(word(0)),
            _ => u64::from(word(1)) << 32 | u64::from(word(0)),
        };
        let bits = match (operand.source, format) {
            (Source::Scalar(first), _) => join(&|index| self.scalars[first + index]),
            (Source::Vector(first), _) => join(&|index| self.vectors[first + index][lane]),
            (Source::Nothing, _) => 0,
            (Source::Condition, _) => self.condition.into(),
            (Source::Integer(number), _) => number as u64,
            (Source::Literal(bits), Format::Float(64)) if bits >> 32 == 0 => bits << 32,
            (Source::Literal(bits), Format::Signed(64)) => bits as i32 as u64,
            (Source::Literal(bits), _) => bits,
            (Source::Float(number), _) => Format::Float(format.bits().max(16)).round(number),
        };
        bits >> (16 * operand.half.unwrap_or(0))
    }

    pub(crate) fn word(&self, operand: Operand, lane: usize) -> u32 {
        self.read(operand, lane, Format::Unsigned(32)) as u32
    }

    pub(crate) fn read_lanes(&self, operand: Operand, format: Format) -> Lanes {
        let Source::Vector(first) = operand.source else {
            return [self.read(operand, 0, format); LANES];
        };
        let shift = 16 * operand.half.unwrap_or(0);
        let mut lanes = self.vectors[first].map(|word| u64::from(word >> shift));
        if operand.words > 1 {
            for (bits, high) in lanes.iter_mut().zip(self.vectors[first + 1]) {
                *bits |= u64::from(high) << 32;
            }
        }
        lanes
    }

    /// Writes one or two registers, or the half of one that the operand names.
    pub(crate) fn write(&mut self, operand: Operand, lane: usize, bits: u64) {
        for index in 0..operand.words {
            let register = match operand.source {
                Source::Scalar(first) => &mut self.scalars[first + index],
                Source::Vector(first) => &mut self.vectors[first + index][lane],
                _ => return,
            };
            let word = (bits >> (32 * index)) as u32;
            *register = match operand.half {
                None => word,
                Some(0) => *register & 0xffff_0000 | word & 0xffff,
                Some(_) => *register & 0xffff | word << 16,
            };
        }
    }
}

fn register_garbage() -> [u32; SCALAR_REGISTERS] {
    std::array::from_fn(|index| garbage(!(index as u64)))
}

pub(crate) fn lanes_of(mask: u32) -> impl Iterator<Item = usize> {
    (0..LANES).filter(move |lane| mask >> lane & 1 == 1)
}

/// The halves of registers that an operand names, numbered through both register files.
pub(crate) fn halves(operand: Operand) -> Range<usize> {
    let first = match operand.source {
        Source::Scalar(first) => 2 * first,
        Source::Vector(first) => 2 * (SCALAR_REGISTERS + first),
        _ => return 0..0,
    };
    operand.half.map_or(first..first + 2 * operand.words, |half| first + half..first + half + 1)
}

/// The kinds of access, by how `s_waitcnt` counts them (section 5.6 of the guide).
#[derive(Clone, Copy)]
pub(crate) enum Queue {
    /// `vmcnt` counts these, and they return in order.
    Vector,
    /// `lgkmcnt` counts these, and they return in order among themselves.
    Lds,
    /// `lgkmcnt` counts these too, and they return in any order.
    Scalar,
}

/// The accesses that are under way, each with the halves of registers that it will write.
pub(crate) struct Pending {
    queues: [VecDeque<Range<usize>>; 3],
    writers: Vec<u32>,
}

impl Default for Pending {
    fn default() -> Self {
        Pending { queues: Default::default(), writers: vec![0; 2 * (SCALAR_REGISTERS + 256)] }
    }
}

impl Pending {
    pub(crate) fn issue(&mut self, queue: Queue, halves: Range<usize>) {
        self.writers[halves.clone()].iter_mut().for_each(|count| *count += 1);
        self.queues[queue as usize].push_back(halves);
    }

    /// Completes the oldest accesses, until at most `remaining` are under way.
    pub(crate) fn wait(&mut self, queue: Queue, remaining: usize) {
        let queue = &mut self.queues[queue as usize];
        for halves in queue.drain(..queue.len().saturating_sub(remaining)) {
            self.writers[halves].iter_mut().for_each(|count| *count -= 1);
        }
    }

    pub(crate) fn will_write(&self, halves: Range<usize>) -> bool {
        self.writers[halves].iter().any(|&count| count > 0)
    }
}
