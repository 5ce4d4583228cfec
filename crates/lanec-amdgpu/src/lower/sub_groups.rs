//! OpenCL's sub-group functions, as wave operations.

use lanec_cl_builtins::spirv::{BuiltIn, Op as Core};
use lanec_cl_builtins::{Identity, Overload, Scan, ScanKind};
use lanec_ir::{Builtin, Op, Scope, Type, Value};

use super::waves::{Among, Wave};

impl Wave<'_, '_> {
    pub(super) fn sub_group(&mut self, overload: Overload, operands: &[Value]) -> Option<Value> {
        match (overload.identity()?, overload.group()) {
            (Identity::Variable(variable), _) => self.lane_mask(variable),
            (Identity::Scan(scan), Some(Scope::Wave)) => Some(self.scan(scan, operands)),
            (Identity::Core(op), Some(Scope::Wave)) => self
                .exchange(op, operands)
                .or_else(|| self.of_ballot(op, overload.scan_kind(), operands)),
            _ => None,
        }
    }

    fn lane_mask(&mut self, variable: BuiltIn) -> Option<Value> {
        let below = self.lanes_below(1);
        let through = self.lanes_below(2);
        let mask = match variable {
            BuiltIn::SubgroupEqMask => self.builder.binary(Op::Xor, below, through),
            BuiltIn::SubgroupLtMask => below,
            BuiltIn::SubgroupLeMask => through,
            BuiltIn::SubgroupGeMask => self.builder.unary(Op::Not, below),
            BuiltIn::SubgroupGtMask => self.builder.unary(Op::Not, through),
            _ => return None,
        };
        Some(self.mask_as_vector(mask))
    }

    /// Lowers votes, broadcasts, shuffles and rotations.
    fn exchange(&mut self, op: Core, operands: &[Value]) -> Option<Value> {
        let lane = self.lane();
        let source = match (op, operands) {
            (Core::GroupAll | Core::GroupAny, &[number]) => {
                let truth = self.is_nonzero(number);
                let verdict = if op == Core::GroupAll { self.all(truth) } else { self.any(truth) };
                return Some(self.as_number(verdict));
            }
            (Core::GroupBroadcast | Core::GroupNonUniformBroadcast, &[value, source]) => {
                return Some(self.broadcast(value, source));
            }
            (Core::GroupNonUniformShuffleXor, &[_, mask]) => {
                self.builder.binary(Op::Xor, lane, mask)
            }
            (Core::GroupNonUniformShuffleUp, &[_, distance]) => {
                self.builder.binary(Op::Subtract, lane, distance)
            }
            (Core::GroupNonUniformShuffleDown, &[_, distance]) => {
                self.builder.binary(Op::Add, lane, distance)
            }
            (Core::GroupNonUniformRotateKHR, &[_, distance, ref cluster @ ..]) => {
                let size =
                    cluster.first().copied().unwrap_or_else(|| self.system(Builtin::MaxLaneCount));
                let moved = self.builder.binary(Op::Add, lane, distance);
                let within = self.builder.binary(Op::UnsignedRemainder, moved, size);
                let first = self.cluster_start(size);
                self.builder.binary(Op::Add, first, within)
            }
            _ => return None,
        };
        Some(self.read(operands[0], source))
    }

    fn as_number(&mut self, truth: Value) -> Value {
        let (one, zero) = (self.builder.i32(1), self.builder.i32(0));
        self.builder.select(truth, one, zero)
    }

    fn cluster_start(&mut self, size: Value) -> Value {
        let lane = self.lane();
        let within = self.builder.binary(Op::UnsignedRemainder, lane, size);
        self.builder.binary(Op::Subtract, lane, within)
    }

    /// The mask of the lowest `count` lanes, of which there is at least one.
    fn lowest_lanes(&mut self, count: Value) -> Value {
        let last = self.builder.binary_with(Op::Subtract, count, 1);
        let bound = self.shifted(2, last);
        self.builder.binary_with(Op::Subtract, bound, 1)
    }

    /// Clears the bits of a ballot for lanes that the sub-group does not have.
    fn present(&mut self, ballot: Value) -> Value {
        let mask = self.vector_as_mask(ballot);
        let size = self.system(Builtin::LaneCount);
        let present = self.lowest_lanes(size);
        self.builder.binary(Op::And, mask, present)
    }

    fn of_ballot(&mut self, op: Core, kind: ScanKind, operands: &[Value]) -> Option<Value> {
        Some(match op {
            Core::GroupNonUniformInverseBallot | Core::GroupNonUniformBallotBitExtract => {
                let mask = self.present(operands[0]);
                let lane = operands.get(1).copied().unwrap_or_else(|| self.lane());
                let truth = self.holds(mask, lane);
                self.as_number(truth)
            }
            Core::GroupNonUniformBallotBitCount => {
                let mask = self.present(operands[0]);
                let counted = match kind {
                    ScanKind::Exclusive => self.lanes_below(1),
                    ScanKind::Inclusive => self.lanes_below(2),
                    _ => mask,
                };
                self.count_shared(mask, counted)
            }
            Core::GroupNonUniformBallotFindLSB | Core::GroupNonUniformBallotFindMSB => {
                let mask = self.present(operands[0]);
                let is_lowest = op == Core::GroupNonUniformBallotFindLSB;
                self.builder.convert(
                    if is_lowest { Op::LowestBit } else { Op::UnsignedHighestBit },
                    mask,
                    Type::I32,
                )
            }
            _ => return None,
        })
    }

    fn scan(&mut self, Scan { kind, reduction, is_logical }: Scan, operands: &[Value]) -> Value {
        let among = match kind {
            ScanKind::Reduce => Among::All,
            ScanKind::Exclusive | ScanKind::Inclusive => Among::Lower,
            ScanKind::Clustered => {
                let cluster = self.lowest_lanes(operands[1]);
                let first = self.cluster_start(operands[1]);
                let first = self.builder.resize(first, Type::I64, false);
                Among::Mask(self.builder.binary(Op::ShiftLeft, cluster, first))
            }
        };
        let mut value = operands[0];
        if is_logical {
            let truth = self.is_nonzero(value);
            value = self.as_number(truth);
        }
        let mut result = self.reduce(reduction, value, among);
        if kind == ScanKind::Inclusive {
            result = self.builder.binary(reduction.combination(), result, value);
        }
        // The identity of `and` has all bits set.
        if is_logical { self.builder.binary_with(Op::And, result, 1) } else { result }
    }
}
