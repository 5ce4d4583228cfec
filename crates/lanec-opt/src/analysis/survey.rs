//! A glance at a function that tells which passes have nothing to do in it.

use lanec_ir::{AddressSpace, Function, Hint, ImageOperands, Op, Types, Value};

use crate::lower_overruns::index_out_of_range;

/// Errs on the side of work: it also sees instructions that were removed in place.
pub(crate) struct Survey {
    ops: [bool; Op::ALL.len()],
    pub(crate) merges_aggregates: bool,
    /// A handle, or a pointer into a resource, may come from elsewhere than straight from the
    /// resource.
    pub(crate) chooses_handles: bool,
    pub(crate) merges_handles: bool,
    pub(crate) asks_for_unrolling: bool,
    pub(crate) casts_to_generic: bool,
    pub(crate) has_index_out_of_range: bool,
    pub(crate) has_variable_texel_offset: bool,
}

impl Survey {
    pub(crate) fn new(types: &Types, function: &Function) -> Survey {
        let mut survey = Survey {
            ops: [false; Op::ALL.len()],
            merges_aggregates: false,
            chooses_handles: false,
            merges_handles: false,
            asks_for_unrolling: false,
            casts_to_generic: false,
            has_index_out_of_range: false,
            has_variable_texel_offset: false,
        };
        for (value, instruction) in &function.instructions {
            let operation = &instruction.operation;
            survey.ops[operation.op as usize] = true;
            let ty = operation.ty;
            match operation.op {
                Op::Parameter | Op::Select | Op::Undefined | Op::Zero | Op::Extract | Op::Load
                    if !ty.is_scalar() =>
                {
                    survey.merges_aggregates |=
                        operation.op == Op::Parameter && types.is_aggregate(ty);
                    survey.chooses_handles |=
                        types.is_handle(ty) || super::pointers::is_into_resource(types, ty);
                    survey.merges_handles |= types.is_handle(ty)
                        && matches!(operation.op, Op::Parameter | Op::Select)
                        && !function.parameters().contains(&value);
                }
                Op::Loop => {
                    survey.asks_for_unrolling |=
                        matches!(operation.hint(), Hint::Unroll | Hint::UnrollBy(_))
                }
                Op::Element | Op::ExtractComponent | Op::InsertComponent => {
                    survey.has_index_out_of_range |=
                        index_out_of_range(types, function, value).is_some()
                }
                Op::ImageSample | Op::ImageSampleLevel | Op::ImageLoad => {
                    survey.has_variable_texel_offset |=
                        variable_texel_offset(function, value).is_some()
                }
                Op::SpaceCast => {
                    survey.casts_to_generic |= types.space(ty) == Some(AddressSpace::Generic)
                }
                _ => {}
            }
        }
        survey
    }

    pub(crate) fn has(&self, op: Op) -> bool {
        self.ops[op as usize]
    }
}

/// The offset of a sample or a load, unless it is a constant.
pub(crate) fn variable_texel_offset(function: &Function, instruction: Value) -> Option<Value> {
    let takes_offset =
        matches!(function[instruction].op, Op::ImageSample | Op::ImageSampleLevel | Op::ImageLoad);
    let offset = takes_offset.then(|| ImageOperands::unpack(function, instruction).1.offset)??;
    (!function[offset].op.is_constant()).then_some(offset)
}
