//! OpenCL's sub-group functions, as wave operations.

use lanec_ir::{Builtin, Op, Reduction, Type, Value};

use super::waves::{Among, Wave};

impl Wave<'_, '_> {
    /// `name` is what follows `sub_group_`.
    pub(super) fn sub_group(
        &mut self,
        name: &str,
        is_signed: bool,
        ty: Type,
        operands: &[Value],
    ) -> Option<Value> {
        let (name, lane) = (name.strip_prefix("non_uniform_").unwrap_or(name), self.lane());
        Some(match (name, operands) {
            ("all" | "any", &[number]) => {
                let truth = self.is_nonzero(number);
                let verdict = if name == "all" { self.all(truth) } else { self.any(truth) };
                self.as_number(verdict)
            }
            ("broadcast", &[value, source]) => self.broadcast(value, source),
            ("shuffle_xor" | "shuffle_up" | "shuffle_down", &[value, distance]) => {
                let op = match name {
                    "shuffle_xor" => Op::Xor,
                    "shuffle_up" => Op::Subtract,
                    _ => Op::Add,
                };
                let source = self.builder.binary(op, lane, distance);
                self.read(value, source)
            }
            ("rotate" | "clustered_rotate", &[value, distance, ..]) => {
                let size = operands
                    .get(2)
                    .copied()
                    .unwrap_or_else(|| self.builder.builtin(Builtin::MaxLaneCount, Type::I32));
                let (moved, first) =
                    (self.builder.binary(Op::Add, lane, distance), self.cluster_start(size));
                let within = self.builder.binary(Op::UnsignedRemainder, moved, size);
                let source = self.builder.binary(Op::Add, first, within);
                self.read(value, source)
            }
            (_, []) => {
                let (below, through) = (self.lanes_below(1), self.lanes_below(2));
                let mask = match name {
                    "eq_mask" => self.shifted(1, lane),
                    "lt_mask" => below,
                    "le_mask" => through,
                    "ge_mask" => self.builder.unary(Op::Not, below),
                    "gt_mask" => self.builder.unary(Op::Not, through),
                    _ => return None,
                };
                self.mask_as_vector(mask)
            }
            (_, &[vector, ..]) if name.contains("ballot") => {
                self.of_ballot(name, vector, operands.get(1).copied().unwrap_or(lane))?
            }
            _ => self.scan(name, is_signed, ty, operands)?,
        })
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

    fn of_ballot(&mut self, name: &str, vector: Value, lane: Value) -> Option<Value> {
        let (mask, size) =
            (self.vector_as_mask(vector), self.builder.builtin(Builtin::LaneCount, Type::I32));
        let present = self.lowest_lanes(size);
        let mask = self.builder.binary(Op::And, mask, present);
        Some(match name {
            "inverse_ballot" | "ballot_bit_extract" => {
                let truth = self.holds(mask, lane);
                self.as_number(truth)
            }
            "ballot_bit_count" => self.count_shared(mask, mask),
            "ballot_exclusive_scan" | "ballot_inclusive_scan" => {
                let below = self.lanes_below(1 + u64::from(name.contains("inclusive")));
                self.count_shared(mask, below)
            }
            "ballot_find_lsb" => self.builder.convert(Op::LowestBit, mask, Type::I32),
            "ballot_find_msb" => self.builder.convert(Op::UnsignedHighestBit, mask, Type::I32),
            _ => return None,
        })
    }

    fn scan(&mut self, name: &str, is_signed: bool, ty: Type, operands: &[Value]) -> Option<Value> {
        use Reduction::*;
        let (kind, operator) = name.rsplit_once('_')?;
        let reductions = match operator {
            "add" => [Add, Add, FloatAdd],
            "mul" => [Multiply, Multiply, FloatMultiply],
            "min" => [SignedMin, UnsignedMin, FloatMin],
            "max" => [SignedMax, UnsignedMax, FloatMax],
            "and" => [And; 3],
            "or" => [Or; 3],
            "xor" => [Xor; 3],
            _ => return None,
        };
        let reduction = reductions[if ty.is_float() { 2 } else { usize::from(!is_signed) }];
        let among = match kind.trim_end_matches("_logical") {
            "reduce" => Among::All,
            "scan_exclusive" | "scan_inclusive" => Among::Lower,
            "clustered_reduce" => {
                let (cluster, first) =
                    (self.lowest_lanes(operands[1]), self.cluster_start(operands[1]));
                let first = self.builder.resize(first, Type::I64, false);
                Among::Mask(self.builder.binary(Op::ShiftLeft, cluster, first))
            }
            _ => return None,
        };
        let value = if kind.ends_with("_logical") {
            let truth = self.is_nonzero(operands[0]);
            self.as_number(truth)
        } else {
            operands[0]
        };
        let mut result = self.reduce(reduction, value, among);
        if kind.starts_with("scan_inclusive") {
            result = self.builder.binary(reduction.combination(), result, value);
        }
        // The identity of `and` has all bits set.
        Some(if kind.ends_with("_logical") {
            self.builder.binary_with(Op::And, result, 1)
        } else {
            result
        })
    }
}
