//! Scans 32-bit scalars over a whole wave: each row of lanes in four steps, and then the rows'
//! totals in scalar registers.
//!
//! The inactive lanes take part, holding the identity: everything from `set.inactive` to
//! `strict.wwm` runs in whole-wave mode. Values travel as `i32`.

use lanec_ir::{Builder, Op, Reduction, Type, Value};

/// The lanes among which data-parallel primitives (DPP) move values in the same way on every
/// generation.
const ROW: u32 = 16;
/// DPP's control for a move towards the higher lanes of a row, before the distance is added.
const SHIFT_RIGHT: u32 = 0x110;

struct RowScan<'b, 'm> {
    builder: &'b mut Builder<'m>,
    combination: Op,
    ty: Type,
    identity: Value,
}

/// Combines the values of the lanes below `lane`, or of all lanes if that is absent.
pub(super) fn scan_word(
    builder: &mut Builder,
    reduction: Reduction,
    value: Value,
    lane: Option<Value>,
    lanes: u32,
) -> Value {
    let ty = builder.type_of(value);
    let identity = builder.i32(reduction.identity(ty).bits as u32);
    let word = builder.bitcast(value, Type::I32);
    let mut scan = RowScan { builder, combination: reduction.combination(), ty, identity };
    let mut in_row = scan.intrinsic("amdgcn.set.inactive.$r", &[word, identity]);
    for distance in [1, 2, 4, 8] {
        let lower = scan.shifted(in_row, distance);
        in_row = scan.combined(lower, in_row);
    }
    // The totals of the first row, of the first two rows, and so on.
    let mut totals: Vec<Value> = Vec::new();
    for last in (ROW - 1..lanes).step_by(ROW as usize) {
        let last = scan.builder.i32(last);
        let row = scan.intrinsic("amdgcn.readlane.$r", &[in_row, last]);
        totals.push(totals.last().map_or(row, |&before| scan.combined(before, row)));
    }
    let whole = totals.pop().expect("a wave has rows");
    let result = match lane {
        Some(lane) => scan.prefix(in_row, &totals, lane),
        None => scan.for_active_lanes(whole),
    };
    builder.bitcast(result, ty)
}

impl RowScan<'_, '_> {
    fn prefix(&mut self, in_row: Value, totals: &[Value], lane: Value) -> Value {
        let lower_lanes = self.shifted(in_row, 1);
        let lower_lanes = self.for_active_lanes(lower_lanes);
        let mut lower_rows = self.identity;
        for (&total, rows) in totals.iter().zip(1..) {
            let total = self.for_active_lanes(total);
            let end = self.builder.i32(rows * ROW);
            let is_past = self.builder.compare(Op::UnsignedLessEqual, end, lane);
            lower_rows = self.builder.select(is_past, total, lower_rows);
        }
        self.combined(lower_rows, lower_lanes)
    }

    fn intrinsic(&mut self, name: &str, arguments: &[Value]) -> Value {
        self.builder.intrinsic(Op::IntrinsicWave, name, Type::I32, arguments)
    }

    /// Leaves whole-wave mode.
    fn for_active_lanes(&mut self, word: Value) -> Value {
        self.intrinsic("amdgcn.strict.wwm.$r", &[word])
    }

    /// The first `distance` lanes of each row get the identity.
    fn shifted(&mut self, word: Value, distance: u32) -> Value {
        let [control, rows, banks] =
            [SHIFT_RIGHT + distance, 0xf, 0xf].map(|it| self.builder.i32(it));
        let takes_zero = self.builder.bool(false);
        self.intrinsic(
            "amdgcn.update.dpp.$r",
            &[self.identity, word, control, rows, banks, takes_zero],
        )
    }

    fn combined(&mut self, left: Value, right: Value) -> Value {
        let [left, right] = [left, right].map(|word| self.builder.bitcast(word, self.ty));
        let result = self.builder.binary(self.combination, left, right);
        self.builder.bitcast(result, Type::I32)
    }
}
