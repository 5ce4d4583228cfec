//! Rewrites the operations that LLVM and the machine lack, in terms of those that they have.
//!
//! ```text
//! %s = saturate %x             =>    %s = fmin (fmax %x, 0.0), 1.0
//! %n = wave_count %c           =>    %n = count_bits (wave_ballot %c)
//! ```

mod bounds;
mod coherence;
mod conversions;
mod integers;
mod long_copies;
mod overloads;
mod sub_groups;
pub(crate) mod typed_buffers;
mod waves;

use lanec_cl_builtins::{Overload, raise};
use lanec_ir::{
    Builder, Category, Copier, Flags, Module, Op, Type, Value, Values, rewrite_function,
};

use self::waves::Wave;
use crate::Target;

const EXPANDED: &[Op] = {
    use Op::*;
    &[
        Saturate,
        Fraction,
        Power,
        Dot,
        PackHalf,
        UnpackHalf,
        SignedHighestBit,
        SignedDot4Add,
        UnsignedDot4Add,
    ]
};

pub(crate) fn lower(module: &mut Module, target: &Target) {
    for id in module.functions.keys() {
        rewrite_function(
            module,
            id,
            &mut |copier: &mut Copier, builder: &mut Builder, instruction: Value| {
                lower_instruction(copier, builder, instruction, target)
            },
        );
    }
    // Typed buffers have become byte addresses by now.
    if module.has_logical_pointers() {
        coherence::mark_coherent_accesses(module);
        long_copies::roll_up_copies(module);
        bounds::check_bounds(module);
    }
}

fn lower_instruction(
    copier: &mut Copier,
    builder: &mut Builder,
    instruction: Value,
    target: &Target,
) -> Option<Value> {
    let (operation, operands) = (copier.source[instruction], copier.operands(builder, instruction));
    builder.float_freedoms = operation.flags & Flags::FLOAT_FREEDOMS;
    if let Some(overload) = Overload::of(&operation) {
        return lower_built_in(builder, overload, operation.ty, &operands, target);
    }
    let is_kernel = !builder.module.has_logical_pointers();
    match operation.op {
        Op::ImageSize | Op::ImageLevelCount | Op::ImageSampleCount if is_kernel => {
            raise(builder, &operation, &operands)
        }
        Op::ImageSize | Op::ImageLoad | Op::ImageStore | Op::TexelAddress => {
            typed_buffers::lower(copier, builder, instruction)
        }
        // No memory is sparse.
        Op::BufferStatus => Some(builder.i32(0)),
        Op::IsResident => Some(builder.bool(true)),
        op if op.category() == Category::Wave => {
            Wave { builder, target }.lower(&operation, &operands)
        }
        op if op == Op::InverseSquareRoot || is_library_math(op) => {
            Some(each_lane(builder, &operands, |builder, scalars| {
                builder.emit(op, builder.type_of(scalars[0]), scalars)
            }))
        }
        op if EXPANDED.contains(&op) => Some(lanec_opt::expand(builder, op, &operands)),
        _ => None,
    }
}

fn lower_built_in(
    builder: &mut Builder,
    overload: Overload,
    ty: Type,
    operands: &[Value],
    target: &Target,
) -> Option<Value> {
    let (name, number) = (overload.name(), overload.number());
    if let Some(conversion) = overload.as_conversion() {
        conversions::convert(builder, conversion, operands[0])
    } else if name.starts_with('v') && name.contains("_half") {
        conversions::access_halves(builder, overload, &name, ty, operands)
    } else if let Some(name) = name.strip_prefix("get_").unwrap_or(&name).strip_prefix("sub_group_")
    {
        Wave { builder, target }.sub_group(name, number.is_signed(), ty, operands)
    } else {
        integers::lower(builder, number, &name, operands)
            .or_else(|| overloads::lower(builder, overload, &name, ty, operands))
    }
}

pub(crate) fn is_library_math(op: Op) -> bool {
    use Op::*;
    matches!(op, Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh)
}

/// Makes a value from the same lane of each operand in turn.
fn each_lane(
    builder: &mut Builder,
    operands: &[Value],
    mut make: impl FnMut(&mut Builder, &[Value]) -> Value,
) -> Value {
    let lanes = (0..builder.module.types.components(builder.type_of(operands[0]))).map(|lane| {
        let scalars: Values =
            operands.iter().map(|&operand| builder.extract(operand, lane)).collect();
        make(builder, &scalars)
    });
    let lanes: Values = lanes.collect();
    builder.vector(&lanes)
}
