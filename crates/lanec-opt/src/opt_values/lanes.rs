//! Computes only the lanes of a vector that are used.
//!
//! ```text
//! %v: f32x4 = fmul %a, %b               =>    %v: f32x2 = fmul %a.xz, %b.xz
//! use %v.x, %v.z                              use %v.x, %v.y
//! ```

use cranelift_entity::SecondaryMap;
use lanec_ir::{Builder, Function, Op, Operation, Region, Traits, Types, Value, Values};
use smallvec::SmallVec;

use super::combine;
use crate::analysis::value_table;

/// A bit for each lane of each vector.
pub(super) struct UsedLanes(SecondaryMap<Value, u16>);

fn can_narrow(op: Op) -> bool {
    op.has(Traits::LANEWISE) && !op.has(Traits::CONVERGENT)
}

fn lanes_in(mask: u16, count: u32) -> impl Iterator<Item = u8> {
    (0..count as u8).filter(move |lane| mask >> lane & 1 == 1)
}

impl UsedLanes {
    pub(super) fn new(types: &Types, function: &Function) -> UsedLanes {
        let mut used = UsedLanes(value_table(function));
        used.region(types, function, Region::BODY);
        used
    }

    /// Goes backwards, so that all of a value's users come before it.
    fn region(&mut self, types: &Types, function: &Function, region: Region) {
        for &user in function[region].instructions.iter().rev() {
            let (operation, operands, used) =
                (&function[user], function.operands(user), self.0[user]);
            let is_vector = |value: Value| {
                !function[value].ty.is_scalar() && types.lanes(function[value].ty) > 1
            };
            let lane = || 1 << operation.immediates[0];
            match operation.op {
                Op::Extract if is_vector(operands[0]) => self.0[operands[0]] |= lane(),
                Op::Insert if is_vector(user) => self.0[operands[0]] |= used & !lane(),
                Op::Swizzle => {
                    let picked = lanes_in(used, types.lanes(operation.ty))
                        .map(|at| operation.lanes().get(at.into()));
                    self.0[operands[0]] |= picked.fold(0, |mask, lane| mask | 1 << lane);
                }
                op => {
                    let needed = if can_narrow(op) { used } else { u16::MAX };
                    operands.iter().for_each(|&operand| self.0[operand] |= needed);
                    if op.has(Traits::CONSTRUCT) {
                        function[operation.construct()]
                            .regions
                            .iter()
                            .rev()
                            .for_each(|&inner| self.region(types, function, inner));
                    }
                }
            }
        }
    }

    /// A vector whose unused lanes are undefined, if there are any. Its users see through it to the narrow operation.
    pub(super) fn narrow(
        &self,
        builder: &mut Builder,
        source: Value,
        operation: Operation,
        operands: &[Value],
    ) -> Option<Value> {
        let (used, count) = (self.0[source], builder.module.types.lanes(operation.ty));
        if count == 1 || used.trailing_ones() >= count {
            return None;
        }
        if operation.op == Op::Insert && used >> operation.immediates[0] & 1 == 0 {
            return Some(operands[0]);
        }
        let mut lanes: SmallVec<[u8; 16]> =
            can_narrow(operation.op).then(|| lanes_in(used, count).collect())?;
        if lanes.is_empty() {
            return Some(builder.undefined(operation.ty));
        }
        // Targets have no vectors between four, eight and sixteen lanes.
        if lanes.len() > 4 {
            lanes.resize(lanes.len().next_power_of_two(), lanes[0]);
        }
        let lane_type = builder.module.types.lane_type(operation.ty);
        let ty = builder.module.types.vector(lane_type, lanes.len() as u32);
        let operands: Values =
            operands.iter().map(|&operand| builder.swizzle(operand, &lanes)).collect();
        let narrow = combine(builder, Operation { ty, ..operation }, &operands);
        let mut parts = Values::from_elem(builder.undefined(lane_type), count as usize);
        lanes
            .iter()
            .zip(0..)
            .for_each(|(&lane, at)| parts[usize::from(lane)] = builder.extract(narrow, at));
        Some(builder.vector(&parts))
    }
}
