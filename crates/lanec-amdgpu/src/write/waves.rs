//! The wave operations that lowering leaves: a ballot as an `i64`, reads of one `i32`, and scans of 32-bit scalars.

use lanec_ir::{Flags, Op, Operation, Value};
use lanec_llvm::write::{Operand, Writer};

use super::work_items::lane_index;

/// The lanes among which data-parallel primitives (DPP) move values in the same way on every generation.
const ROW: u32 = 16;
/// DPP's control for a move towards the higher lanes of a row, before the distance is added.
const SHIFT_RIGHT: u32 = 0x110;

pub(super) fn operation(writer: &mut Writer, instruction: Value, lanes: u32) -> Operand {
    let (operation, operands) = (writer.function[instruction], writer.operands(instruction));
    match operation.op {
        Op::WaveBallot => {
            let ty = format!("i{lanes}");
            let mask = writer.call(&ty, &format!("llvm.amdgcn.ballot.{ty}"), &operands);
            writer.cast("zext", &mask, "i64")
        }
        Op::WaveReduce | Op::WavePrefix => {
            Scan::new(writer, &operation).run(&operands[0], operation.op, lanes)
        }
        Op::WaveReadFirst => writer.call("i32", "llvm.amdgcn.readfirstlane.i32", &operands),
        _ if operation.flags.contains(Flags::UNIFORM) => {
            writer.call("i32", "llvm.amdgcn.readlane.i32", &operands)
        }
        _ => {
            let byte = writer.binary("shl", &operands[1], 2);
            writer.call("i32", "llvm.amdgcn.ds.bpermute", &[byte, operands[0].clone()])
        }
    }
}

/// Scans each row in four steps, and then joins the rows' totals in scalar registers.
///
/// The inactive lanes take part, holding the identity: everything from `set.inactive` to `strict.wwm` runs in
/// whole-wave mode. Values travel as `i32`.
struct Scan<'w, 'm> {
    writer: &'w mut Writer<'m>,
    combination: Operation,
    identity: Operand,
}

impl<'w, 'm> Scan<'w, 'm> {
    fn new(writer: &'w mut Writer<'m>, operation: &Operation) -> Self {
        let reduction = operation.reduction();
        Scan {
            writer,
            combination: Operation::new(reduction.combination(), operation.ty),
            identity: Operand::new("i32", reduction.identity(operation.ty).bits as i32),
        }
    }

    fn run(mut self, value: &Operand, op: Op, lanes: u32) -> Operand {
        let word = self.writer.cast("bitcast", value, "i32");
        let mut in_row = self.intrinsic("set.inactive", &[word, self.identity.clone()]);
        for distance in [1, 2, 4, 8] {
            let lower = self.shifted(&in_row, distance);
            in_row = self.combined(&lower, &in_row);
        }
        // Those of the first row, of the first two, and so on.
        let mut totals: Vec<Operand> = Vec::new();
        for last in (ROW - 1..lanes).step_by(ROW as usize) {
            let row = self.intrinsic("readlane", &[in_row.clone(), Operand::new("i32", last)]);
            totals.push(totals.last().map_or(row.clone(), |before| self.combined(before, &row)));
        }
        let whole = totals.pop().expect("a wave has rows");
        let result = if op == Op::WaveReduce {
            self.intrinsic("strict.wwm", &[whole])
        } else {
            self.prefix(&in_row, &totals, lanes)
        };
        self.writer.cast("bitcast", &result, &value.ty)
    }

    fn prefix(&mut self, in_row: &Operand, totals: &[Operand], lanes: u32) -> Operand {
        let (lower_lanes, lane) = (self.shifted(in_row, 1), lane_index(self.writer, lanes));
        let (lower_lanes, mut lower_rows) =
            (self.intrinsic("strict.wwm", &[lower_lanes]), self.identity.clone());
        for (total, rows) in totals.iter().zip(1..) {
            let total = self.intrinsic("strict.wwm", std::slice::from_ref(total));
            let is_past = self.writer.emit("i1", format_args!("icmp uge {lane}, {}", rows * ROW));
            lower_rows = self.writer.select(&is_past, &total, lower_rows.text);
        }
        self.combined(&lower_rows, &lower_lanes)
    }

    fn intrinsic(&mut self, name: &str, arguments: &[Operand]) -> Operand {
        self.writer.call("i32", &format!("llvm.amdgcn.{name}.i32"), arguments)
    }

    /// The first `distance` lanes of each row get the identity.
    fn shifted(&mut self, word: &Operand, distance: u32) -> Operand {
        let [control, rows, banks] =
            [SHIFT_RIGHT + distance, 0xf, 0xf].map(|number| Operand::new("i32", number));
        self.intrinsic(
            "update.dpp",
            &[self.identity.clone(), word.clone(), control, rows, banks, Operand::new("i1", false)],
        )
    }

    fn combined(&mut self, left: &Operand, right: &Operand) -> Operand {
        let ty = self.writer.ty(self.combination.ty);
        let operands = [left, right].map(|word| self.writer.cast("bitcast", word, &ty));
        let result = self
            .writer
            .regular(&self.combination, &operands)
            .expect("LLVM has each reduction's operation");
        self.writer.cast("bitcast", &result, "i32")
    }
}
