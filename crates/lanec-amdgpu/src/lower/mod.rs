//! Rewrites the operations that LLVM and the machine lack, in terms of those that they have.
//!
//! ```text
//! %s = saturate %x             =>    %s = fmin (fmax %x, 0.0), 1.0
//! %n = wave_count %c           =>    %n = count_bits (wave_ballot %c)
//! ```

mod integers;
mod sub_groups;
mod waves;

use lanec_cl_builtins::{Overload, raise};
use lanec_ir::{Builder, Copier, Module, Op, Value, Values, rewrite_function};

use self::waves::Wave;
use crate::{Generation, Target, WaveSize};

pub(crate) fn lower(module: &mut Module, target: &Target) {
    let permutes_whole_wave =
        target.wave_size() == WaveSize::Wave32 || target.processor().generation < Generation::Rdna1;
    let lanes = target.wave_size() as u32;
    for id in module.functions.keys() {
        rewrite_function(module, id, &mut |copier: &mut Copier, builder: &mut Builder, instruction: Value| {
            let (operation, operands) = (copier.source[instruction], copier.operands(builder, instruction));
            builder.float_freedoms = operation.flags & lanec_ir::Flags::FLOAT_FREEDOMS;
            if let Some(overload) = Overload::of(&operation) {
                let (name, is_signed) = (overload.name(), overload.number().is_signed());
                return match name.strip_prefix("get_").unwrap_or(&name).strip_prefix("sub_group_") {
                    Some(name) => {
                        Wave { builder, lanes, permutes_whole_wave }.sub_group(name, is_signed, operation.ty, &operands)
                    }
                    None => integers::lower(builder, overload, &name, operation.ty, &operands),
                };
            }
            match operation.op {
                Op::ImageSize | Op::ImageLevelCount | Op::ImageSampleCount => raise(builder, &operation, &operands),
                op if (Op::WaveIsFirst..=Op::QuadSwap).contains(&op) => {
                    Wave { builder, lanes, permutes_whole_wave }.lower(&operation, &operands)
                }
                op if op == Op::InverseSquareRoot || is_library_math(op) => {
                    Some(each_lane(builder, &operands, |builder, scalars| {
                        builder.emit(op, builder.type_of(scalars[0]), scalars)
                    }))
                }
                op => builder.expand(op, &operands),
            }
        });
    }
}

pub(crate) fn is_library_math(op: Op) -> bool {
    (Op::Tan..=Op::Tanh).contains(&op)
}

/// Makes a value from the same lane of each operand in turn.
fn each_lane(
    builder: &mut Builder,
    operands: &[Value],
    mut make: impl FnMut(&mut Builder, &[Value]) -> Value,
) -> Value {
    let lanes = (0..builder.module.types.lanes(builder.type_of(operands[0]))).map(|lane| {
        let scalars: Values = operands.iter().map(|&operand| builder.extract(operand, lane)).collect();
        make(builder, &scalars)
    });
    let lanes: Values = lanes.collect();
    builder.vector(&lanes)
}
