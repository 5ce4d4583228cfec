//! Marks the handles whose indices depend on a `NonUniformResourceIndex`, and removes the markers.
//!
//! ```text
//! %i = non_uniform %x                   =>     %h = resource @textures, (add %x, 1) [NON_UNIFORM]
//! %h = resource @textures, (add %i, 1)
//! ```

use lanec_ir::{Flags, Function, Op, Region, Value};

use crate::analysis::divergence::{Divergence, Uniformity};
use crate::analysis::value_table;

/// Leaves the markers in place, unused.
pub(crate) fn lower_non_uniform(function: &mut Function) {
    let classify = |value: Value| match function[value].op {
        Op::NonUniform => Uniformity::Divergent,
        // As in DXC, what is read from memory needs a marker of its own.
        op if op.has(lanec_ir::Traits::READS) => Uniformity::Uniform,
        _ => Uniformity::AsOperands,
    };
    let divergence = Divergence::from_sources(function, false, &classify);
    let mut marked = value_table::<Option<_>>(function);
    let mut handles = Vec::new();
    function.walk(Region::BODY, &mut |value| match function[value].op {
        Op::NonUniform => {
            let operand = function.operands(value)[0];
            marked[value] = marked[operand].or(Some(operand));
        }
        Op::Resource | Op::HeapResource if divergence.is_divergent(value) => handles.push(value),
        _ => {}
    });
    handles.into_iter().for_each(|handle| function[handle].flags |= Flags::NON_UNIFORM);
    function.map_operands(|operand| marked[operand].unwrap_or(operand));
}
