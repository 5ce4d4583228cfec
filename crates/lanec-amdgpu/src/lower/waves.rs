//! Wave operations, from a ballot as an `i64` and reads of one `i32` from another lane.
//!
//! Scalars of up to 32 bits are scanned over the whole wave in a few steps. Any other reduction
//! visits the active lanes one by one, in scalar code.

use lanec_device_library::each_component;
use lanec_ir::{Builder, Builtin, Flags, Hint, Op, Operation, Reduction, Type, Value, Values};

use super::Dispatch;
use super::scans::scan_word;
use crate::{Generation, Target, WaveSize};

pub(super) struct Wave<'b, 'm> {
    pub(super) builder: &'b mut Builder<'m>,
    pub(super) target: &'b Target,
    pub(super) dispatch: Dispatch,
}

/// Moves a scalar or a vector between lanes, by calling an intrinsic for each of its words.
fn by_words(
    builder: &mut Builder,
    value: Value,
    intrinsic: &str,
    arguments: &dyn Fn(Value) -> Values,
) -> Value {
    each_component(builder, &[value], |builder, scalar| {
        let mut read = |builder: &mut Builder, word: &[Value]| {
            builder.intrinsic(Op::IntrinsicWave, intrinsic, Type::I32, &arguments(word[0]))
        };
        let ty = builder.type_of(scalar[0]);
        let Some(integer) = Type::int(ty.bits()) else {
            let (one, zero) = (builder.i32(1), builder.i32(0));
            let number = builder.select(scalar[0], one, zero);
            let number = read(builder, &[number]);
            return builder.compare(Op::NotEqual, number, zero);
        };
        let whole = if integer == Type::I64 { integer } else { Type::I32 };
        let bits = builder.bitcast(scalar[0], integer);
        let words = builder.module.types.vector(Type::I32, whole.bits() / 32);
        let widened = builder.resize(bits, whole, false);
        let words = builder.bitcast(widened, words);
        let words = each_component(builder, &[words], &mut read);
        let widened = builder.bitcast(words, whole);
        let bits = builder.resize(widened, integer, false);
        builder.bitcast(bits, ty)
    })
}

/// The lanes whose values a reduction combines, of those that are active.
#[derive(Clone, Copy)]
pub(super) enum Among {
    All,
    /// The lanes below this one.
    Lower,
    Mask(Value),
}

impl Wave<'_, '_> {
    pub(super) fn lower(&mut self, operation: &Operation, operands: &[Value]) -> Option<Value> {
        Some(match (operation.op, operands) {
            (Op::WaveIsFirst, _) => {
                let lane = self.lane();
                let first = self.read_first(lane);
                self.builder.compare(Op::Equal, lane, first)
            }
            (Op::WaveAny, &[truth]) => self.any(truth),
            (Op::WaveAll, &[truth]) => self.all(truth),
            (Op::WaveAllEqual, &[value]) => {
                let first = self.read_first(value);
                let is_float = self
                    .builder
                    .module
                    .types
                    .component_type(self.builder.type_of(value))
                    .is_float();
                let same = self.builder.compare(
                    if is_float { Op::FloatEqual } else { Op::Equal },
                    value,
                    first,
                );
                let components: Values =
                    self.builder.parts(same).into_iter().map(|truth| self.all(truth)).collect();
                self.builder.vector(&components)
            }
            (Op::WaveBallot, &[truth]) => {
                let mask = self.ballot(truth);
                self.mask_as_vector(mask)
            }
            (Op::WaveCount, &[truth]) => {
                let mask = self.ballot(truth);
                self.builder.convert(Op::CountBits, mask, Type::I32)
            }
            (Op::WavePrefixCount, &[truth]) => {
                let mask = self.ballot(truth);
                let below = self.lanes_below(1);
                self.count_shared(mask, below)
            }
            (Op::WaveReadFirst, &[value]) => self.read_first(value),
            (Op::WaveRead, &[value, lane]) => self.read(value, lane),
            (Op::WaveReduce, &[value]) => self.reduce(operation.reduction(), value, Among::All),
            (Op::WavePrefix, &[value]) => self.reduce(operation.reduction(), value, Among::Lower),
            (Op::WaveMultiPrefix, &[value, partition]) => {
                let partition = self.vector_as_mask(partition);
                let below = self.lanes_below(1);
                let among = self.builder.binary(Op::And, partition, below);
                self.reduce(operation.reduction(), value, Among::Mask(among))
            }
            (Op::WaveMatch, &[value]) => self.matching(value),
            (Op::QuadRead, &[value, index]) => {
                let lane = self.lane();
                let quad = self.builder.binary_with(Op::And, lane, !3);
                let source = self.builder.binary(Op::Or, quad, index);
                self.read(value, source)
            }
            (Op::QuadSwap, &[value]) => {
                let lane = self.lane();
                let source =
                    self.builder.binary_with(Op::Xor, lane, operation.quad_direction() as u64 + 1);
                self.read(value, source)
            }
            _ => return None,
        })
    }

    fn all_lanes(&self) -> u64 {
        u64::MAX >> (64 - self.target.wave_size() as u32)
    }

    pub(super) fn lane(&mut self) -> Value {
        self.system(Builtin::LaneIndex)
    }

    pub(super) fn system(&mut self, builtin: Builtin) -> Value {
        self.dispatch.builtin(self.builder, builtin, Type::I32).expect("a kernel has this value")
    }

    /// `bits << lane`, as a mask.
    pub(super) fn shifted(&mut self, bits: u64, lane: Value) -> Value {
        let bits = self.builder.int(Type::I64, bits);
        let count = self.builder.resize(lane, Type::I64, false);
        self.builder.binary(Op::ShiftLeft, bits, count)
    }

    /// The mask of the lanes below this one if `bound` is 1. If it is 2, the mask includes this
    /// lane.
    pub(super) fn lanes_below(&mut self, bound: u64) -> Value {
        let lane = self.lane();
        let bound = self.shifted(bound, lane);
        self.builder.binary_with(Op::Subtract, bound, 1)
    }

    pub(super) fn count_shared(&mut self, mask: Value, other: Value) -> Value {
        let shared = self.builder.binary(Op::And, mask, other);
        self.builder.convert(Op::CountBits, shared, Type::I32)
    }

    pub(super) fn is_nonzero(&mut self, number: Value) -> Value {
        let zero = self.builder.zero(self.builder.type_of(number));
        self.builder.compare(Op::NotEqual, number, zero)
    }

    pub(super) fn holds(&mut self, mask: Value, lane: Value) -> Value {
        let bit = self.shifted(1, lane);
        let shared = self.builder.binary(Op::And, mask, bit);
        self.is_nonzero(shared)
    }

    pub(super) fn mask_as_vector(&mut self, mask: Value) -> Value {
        let zero = self.builder.int(Type::I64, 0);
        let ty = self.builder.module.types.vector(Type::I32, 4);
        let mask = self.builder.binary_with(Op::And, mask, self.all_lanes());
        let halves = self.builder.vector(&[mask, zero]);
        self.builder.bitcast(halves, ty)
    }

    pub(super) fn vector_as_mask(&mut self, vector: Value) -> Value {
        let words = self.builder.shorten(vector, 2);
        let mask = self.builder.bitcast(words, Type::I64);
        self.builder.binary_with(Op::And, mask, self.all_lanes())
    }

    fn ballot(&mut self, truth: Value) -> Value {
        let ty = if self.dispatch.lanes == 32 { Type::I32 } else { Type::I64 };
        let mask = self.builder.intrinsic(Op::IntrinsicWave, "amdgcn.ballot.$r", ty, &[truth]);
        self.builder.resize(mask, Type::I64, false)
    }

    pub(super) fn any(&mut self, truth: Value) -> Value {
        let mask = self.ballot(truth);
        self.is_nonzero(mask)
    }

    pub(super) fn all(&mut self, truth: Value) -> Value {
        let fails = self.builder.unary(Op::Not, truth);
        let any_fails = self.any(fails);
        self.builder.unary(Op::Not, any_fails)
    }

    fn read_first(&mut self, value: Value) -> Value {
        by_words(self.builder, value, "amdgcn.readfirstlane.$r", &|word| {
            Values::from_slice(&[word])
        })
    }

    /// Reads the value of one lane, which all lanes agree on.
    pub(super) fn broadcast(&mut self, value: Value, lane: Value) -> Value {
        by_words(self.builder, value, "amdgcn.readlane.$r", &|word| {
            Values::from_slice(&[word, lane])
        })
    }

    pub(super) fn read(&mut self, value: Value, lane: Value) -> Value {
        if self.builder.function.scalar(lane).is_some() {
            return self.broadcast(value, lane);
        }
        // RDNA's permutation stays within each half of 64 lanes.
        if self.target.wave_size() == WaveSize::Wave32
            || self.target.processor().generation < Generation::Rdna1
        {
            let byte = self.builder.binary_with(Op::ShiftLeft, lane, 2);
            return by_words(self.builder, value, "amdgcn.ds.bpermute", &|word| {
                Values::from_slice(&[byte, word])
            });
        }
        self.fold_lanes(value, value, |wave, kept, other, theirs| {
            let is_wanted = wave.builder.compare(Op::Equal, other, lane);
            wave.builder.select(is_wanted, theirs, kept)
        })
    }

    pub(super) fn reduce(&mut self, reduction: Reduction, value: Value, among: Among) -> Value {
        let ty = self.builder.type_of(value);
        let component_type = self.builder.module.types.component_type(ty);
        self.builder.float_freedoms = Flags::empty();
        let among = match (among, component_type) {
            (Among::Mask(mask), _) => Some(mask),
            (_, Type::I8 | Type::I16 | Type::I32 | Type::F32) if !self.dispatch.may_run_alone => {
                return self.scan_words(reduction, value, among);
            }
            (Among::All, _) => None,
            (Among::Lower, _) => Some(self.lanes_below(1)),
        };
        let identity = self.builder.int(ty, reduction.identity(component_type).bits);
        self.fold_lanes(value, identity, |wave, total, lane, theirs| {
            let combined = wave.builder.binary(reduction.combination(), total, theirs);
            let counts = among.map(|mask| wave.holds(mask, lane));
            counts.map_or(combined, |counts| wave.builder.select(counts, combined, total))
        })
    }

    fn scan_words(&mut self, reduction: Reduction, value: Value, among: Among) -> Value {
        let lane = matches!(among, Among::Lower).then(|| self.lane());
        let lanes = self.dispatch.lanes;
        each_component(self.builder, &[value], |builder, scalar| {
            let ty = builder.type_of(scalar[0]);
            if ty.bits() == 32 {
                return scan_word(builder, reduction, scalar[0], lane, lanes);
            }
            // Shifted to the top of a word, a narrow integer keeps its order, and the word's
            // identity element serves for it. A product needs it at the bottom.
            let spare =
                if reduction == Reduction::Multiply { 0 } else { u64::from(32 - ty.bits()) };
            let word = builder.resize(scalar[0], Type::I32, false);
            let word = builder.binary_with(Op::ShiftLeft, word, spare);
            let word = scan_word(builder, reduction, word, lane, lanes);
            let word = builder.binary_with(Op::UnsignedShiftRight, word, spare);
            builder.resize(word, ty, false)
        })
    }

    fn matching(&mut self, value: Value) -> Value {
        let width = self.builder.module.types.component_type(self.builder.type_of(value)).bits();
        let bits = Type::int(width)
            .map_or(value, |integer| self.builder.convert(Op::Bitcast, value, integer));
        let none = self.builder.int(Type::I64, 0);
        let mask = self.fold_lanes(bits, none, |wave, mask, lane, theirs| {
            let same = wave.builder.compare(Op::Equal, bits, theirs);
            let bit = wave.shifted(1, lane);
            let bit = wave
                .builder
                .parts(same)
                .into_iter()
                .fold(bit, |bit, same| wave.builder.select(same, bit, none));
            wave.builder.binary(Op::Or, mask, bit)
        });
        self.mask_as_vector(mask)
    }

    /// Gives `step` the result so far, and each active lane with its value, from the lowest lane
    /// up.
    fn fold_lanes(
        &mut self,
        value: Value,
        initial: Value,
        step: impl FnOnce(&mut Self, Value, Value, Value) -> Value,
    ) -> Value {
        let always = self.builder.bool(true);
        let active = self.ballot(always);
        let (construct, carried) = self.builder.begin_loop(&[active, initial], &[], Hint::None);
        let (remaining, result) = (carried[0], carried[1]);
        let goes_on = self.is_nonzero(remaining);
        self.builder.begin_if(goes_on, Hint::None);
        self.builder.begin_else();
        self.builder.exit(construct, &[result]);
        self.builder.end();
        let lane = self.builder.convert(Op::LowestBit, remaining, Type::I32);
        let theirs = self.broadcast(value, lane);
        let result = step(self, result, lane, theirs);
        let less = self.builder.binary_with(Op::Subtract, remaining, 1);
        let remaining = self.builder.binary(Op::And, remaining, less);
        self.builder.continue_loop(construct, &[remaining, result]);
        let next = self.builder.begin_continuing();
        self.builder.repeat(&next);
        self.builder.end()[0]
    }
}
