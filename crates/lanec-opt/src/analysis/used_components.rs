//! Finds which components of each vector, and which parts of each aggregate, are used.

use cranelift_entity::SecondaryMap;
use lanec_ir::{Function, Held, Op, Region, Traits, Types, Value};

use super::value_table;

/// A bit for each of the first 16 parts of each value. Any further ones count as used.
pub struct UsedComponents(SecondaryMap<Value, u16>);

/// Whether a component of the result needs only the same component of each operand.
pub(crate) fn can_narrow(op: Op) -> bool {
    op.has(Traits::COMPONENTWISE) && !op.has(Traits::CONVERGENT)
}

pub(crate) fn components_in(mask: u16, count: u32) -> impl Iterator<Item = u8> {
    (0..count as u8).filter(move |component| mask >> component & 1 == 1)
}

impl UsedComponents {
    pub fn new(types: &Types, function: &Function) -> UsedComponents {
        let mut used = UsedComponents(value_table(function));
        used.region(types, function, Region::BODY);
        used
    }

    /// Also counts all of a value as used if a debugger shows it as a variable's.
    pub fn with_recorded(types: &Types, function: &Function) -> UsedComponents {
        let mut used = UsedComponents(value_table(function));
        for record in function.debug.iter().flat_map(|debug| debug.all_records()) {
            if let Held::Value(value) = record.held {
                used.0[value] = u16::MAX;
            }
        }
        used.region(types, function, Region::BODY);
        used
    }

    pub fn mask(&self, value: Value) -> u16 {
        self.0[value]
    }

    pub fn is_used(&self, value: Value, component: u32) -> bool {
        self.0[value].checked_shr(component).is_none_or(|bits| bits & 1 == 1)
    }

    /// Goes backwards, so that all of a value's users come before it.
    fn region(&mut self, types: &Types, function: &Function, region: Region) {
        for &user in function[region].instructions.iter().rev() {
            let operation = &function[user];
            let operands = function.operands(user);
            let used = self.0[user];
            let part = || 1_u16.unbounded_shl(operation.index());
            match operation.op {
                Op::Extract => self.0[operands[0]] |= part(),
                Op::Insert => {
                    self.0[operands[0]] |= used & !part();
                    self.0[operands[1]] = u16::MAX;
                }
                Op::Swizzle => {
                    let positions = components_in(used, types.components(operation.ty));
                    let picked = positions.map(|at| operation.components().get(at.into()));
                    self.0[operands[0]] |= picked.fold(0, |mask, component| mask | 1 << component);
                }
                op => {
                    let needed = if can_narrow(op) { used } else { u16::MAX };
                    operands.iter().for_each(|&operand| self.0[operand] |= needed);
                    if op.has(Traits::CONSTRUCT) {
                        let regions = function[operation.construct()].regions.iter().rev();
                        regions.for_each(|&inner| self.region(types, function, inner));
                    }
                }
            }
        }
    }
}
