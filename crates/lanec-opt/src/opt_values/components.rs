//! Computes only the components of a vector that are used.
//!
//! ```text
//! %v: f32x4 = fmul %a, %b               =>    %v: f32x2 = fmul %a.xz, %b.xz
//! use %v.x, %v.z                              use %v.x, %v.y
//! ```

use lanec_ir::{Builder, Op, Operation, Value, Values};
use smallvec::SmallVec;

use super::combine;
use crate::analysis::used_components::{can_narrow, components_in};

/// Gives a vector whose unused components are undefined, if there are any. Its users see through it
/// to the narrow operation.
pub(super) fn narrow(
    builder: &mut Builder,
    used: u16,
    operation: Operation,
    operands: &[Value],
) -> Option<Value> {
    let count = builder.module.types.components(operation.ty);
    if count == 1
        || builder.module.types.is_long_vector(operation.ty)
        || used.trailing_ones() >= count
    {
        return None;
    }
    if operation.op == Op::Insert && used >> operation.index() & 1 == 0 {
        return Some(operands[0]);
    }
    let mut components: SmallVec<[u8; 16]> =
        can_narrow(operation.op).then(|| components_in(used, count).collect())?;
    if components.is_empty() {
        return Some(builder.undefined(operation.ty));
    }
    // Targets have no vectors between four, eight and sixteen components.
    if components.len() > 4 {
        components.resize(components.len().next_power_of_two(), components[0]);
    }
    let component_type = builder.module.types.component_type(operation.ty);
    let ty = builder.module.types.vector(component_type, components.len() as u32);
    let operands: Values =
        operands.iter().map(|&operand| builder.swizzle(operand, &components)).collect();
    let narrow = combine(builder, Operation { ty, ..operation }, &operands);
    let mut parts = Values::from_elem(builder.undefined(component_type), count as usize);
    components
        .iter()
        .zip(0..)
        .for_each(|(&component, at)| parts[usize::from(component)] = builder.extract(narrow, at));
    Some(builder.vector(&parts))
}
