//! Functions of the pixel, geometry and amplification stages, and `printf`.

use lanec_ir::{
    AddressSpace, FencedMemory, GlobalKind, Hint, Interpolation, NumberKind, Op, Operation, Rate,
    Stage, Type, Value, Values,
};

use super::math::{constant, reduce};
use super::{Call, barriers, nothing};
use crate::lower::{Address, Lowerer, Memory, Place, View};

pub(super) fn refuse(lowerer: &mut Lowerer, complaint: &str) -> Place {
    lowerer.error(lowerer.ir.span, complaint);
    nothing(lowerer)
}

pub(super) fn clip(lowerer: &mut Lowerer, call: &Call) -> Place {
    let rows = call.rows(lowerer, 0);
    let builder = &mut lowerer.ir;
    let zero = constant(builder, rows[0], 0.0);
    let negatives: Values =
        rows.iter().map(|&row| builder.compare(Op::FloatLess, row, zero)).collect();
    let any_negative = reduce(builder, Op::Or, &negatives);
    builder.begin_if(any_negative, Hint::None);
    lowerer.discard();
    lowerer.ir.end();
    nothing(lowerer)
}

pub(super) fn is_helper_lane(lowerer: &mut Lowerer, _: &Call) -> Place {
    let has_helpers = lowerer.stage == Stage::Pixel;
    Place::Value(if has_helpers {
        lowerer.ir.emit(Op::IsHelperLane, Type::BOOL, &[])
    } else {
        lowerer.ir.bool(false)
    })
}

/// Makes a value again with `reread` in place of each load of a pixel input. It must be made of
/// nothing else but constants, so the value may have come through any variables, calls and
/// swizzles.
fn from_inputs(
    lowerer: &mut Lowerer,
    value: Value,
    reread: &mut dyn FnMut(&mut Lowerer, Value, Type) -> Value,
) -> Value {
    let operation = lowerer.ir.function[value];
    let operands = Values::from(lowerer.ir.function.operands(value));
    let space = operands
        .first()
        .and_then(|&first| lowerer.ir.module.types.space(lowerer.ir.type_of(first)));
    match operation.op {
        Op::Load if space == Some(AddressSpace::Input) && lowerer.stage == Stage::Pixel => {
            reread(lowerer, operands[0], operation.ty)
        }
        Op::Construct
        | Op::Extract
        | Op::Swizzle
        | Op::NotEqual
        | Op::FloatConvert
        | Op::Truncate
        | Op::ZeroExtend
        | Op::SignExtend => {
            let operands: Values =
                operands.into_iter().map(|part| from_inputs(lowerer, part, reread)).collect();
            lowerer.ir.instruction(operation, &operands)
        }
        op if op.is_constant() => value,
        _ => {
            lowerer.error(lowerer.ir.span, "this must be an input of the pixel shader, unchanged");
            value
        }
    }
}

fn each_row_from_inputs(
    lowerer: &mut Lowerer,
    call: &Call,
    reread: &mut dyn FnMut(&mut Lowerer, Value, Type) -> Value,
) -> Place {
    let rows: Values =
        call.rows(lowerer, 0).into_iter().map(|row| from_inputs(lowerer, row, reread)).collect();
    Place::of_rows(&rows, call.numeric(0).shape)
}

/// An integer is the same all over its primitive.
pub(super) fn interpolate(lowerer: &mut Lowerer, call: &Call, op: Op) -> Place {
    if !call.numeric(0).kind.is_float() {
        return call.arguments[0].place.clone();
    }
    let position = (call.arguments.len() > 1).then(|| call.value(lowerer, 1));
    each_row_from_inputs(lowerer, call, &mut |lowerer, pointer, ty| {
        lowerer.ir.emit(op, ty, &std::iter::once(pointer).chain(position).collect::<Values>())
    })
}

pub(super) fn attribute_at_vertex(lowerer: &mut Lowerer, call: &Call) -> Place {
    /// The same address in another vertex's copy of the input, if the input has copies yet.
    fn at_vertex(lowerer: &mut Lowerer, pointer: Value, vertex: Value) -> Option<Value> {
        let operation = lowerer.ir.function[pointer];
        let mut operands = Values::from(lowerer.ir.function.operands(pointer));
        let base = lowerer.ir.function[operands.first().copied().unwrap_or(pointer)];
        if base.op != Op::Address {
            operands[0] = at_vertex(lowerer, operands[0], vertex)?;
        } else if let GlobalKind::Varying(input) = &lowerer.ir.module.globals[base.global()].kind {
            if input.interpolation != Interpolation::Flat && input.kind == NumberKind::Float {
                lowerer.error(
                    lowerer.ir.span,
                    "an input that is read at its vertices must be `nointerpolation`",
                );
                return None;
            }
            if input.rate != Rate::PerVertex {
                lowerer
                    .shared
                    .per_vertex_inputs
                    .push((input.semantic.clone(), input.semantic_index));
                return None;
            }
            operands[1] = vertex;
        }
        Some(lowerer.ir.instruction(operation, &operands))
    }
    let vertex = call.value(lowerer, 1);
    each_row_from_inputs(lowerer, call, &mut |lowerer, pointer, ty| {
        let pointer = at_vertex(lowerer, pointer, vertex).unwrap_or(pointer);
        lowerer.ir.load(pointer, ty, lanec_ir::Flags::INVARIANT)
    })
}

fn on_stream(lowerer: &mut Lowerer, call: &Call, op: Op) -> Place {
    match &call.arguments[0].place {
        Place::View(view) if let View::Stream { index, outputs } = &**view => {
            call.arguments
                .get(1)
                .iter()
                .for_each(|vertex| lowerer.store(outputs, vertex.ty, &vertex.place));
            lowerer.ir.instruction(Operation::new(op, Type::VOID).with_stream(*index), &[]);
        }
        _ => lowerer.error(lowerer.ir.span, "this is not one of the geometry shader's streams"),
    }
    nothing(lowerer)
}

pub(super) fn emit_vertex(lowerer: &mut Lowerer, call: &Call) -> Place {
    on_stream(lowerer, call, Op::EmitVertex)
}

pub(super) fn end_primitive(lowerer: &mut Lowerer, call: &Call) -> Place {
    on_stream(lowerer, call, Op::EndPrimitive)
}

pub(super) fn dispatch_mesh(lowerer: &mut Lowerer, call: &Call) -> Place {
    let ([x, y, z], payload) = (call.values(lowerer), &call.arguments[3]);
    barriers::barrier(lowerer, FencedMemory::WORKGROUP, true);
    let pointer = match payload.place {
        Place::Memory(Memory { address: Address::Pointer(pointer), .. })
            if lowerer.ir.function[pointer].op == Op::Address
                && lowerer.ir.module.types.space(lowerer.ir.type_of(pointer))
                    == Some(AddressSpace::TaskPayload) =>
        {
            pointer
        }
        _ => {
            lowerer.check_payload(payload.ty, lowerer.ir.span);
            let memory = lowerer.exchange_variable(AddressSpace::TaskPayload, payload.ty).1;
            lowerer.store(&Place::Memory(memory), payload.ty, &payload.place);
            lowerer.pointer_to(memory)
        }
    };
    lowerer.ir.emit(Op::DispatchMesh, Type::VOID, &[x, y, z, pointer]);
    lowerer.ir.emit(Op::Return, Type::VOID, &[]);
    nothing(lowerer)
}

pub(super) fn print(lowerer: &mut Lowerer, call: &Call) -> Place {
    if !lowerer.options.target.follows_vulkan() {
        return refuse(lowerer, "Direct3D has no `printf`");
    }
    let format = call.value(lowerer, 0);
    let Some(format) = lowerer.ir.function.scalar(format) else {
        lowerer.error(lowerer.ir.span, "the format must be a constant string");
        return nothing(lowerer);
    };
    let index = lowerer.ir.module.strings.len() as u32;
    lowerer.ir.module.strings.push(lowerer.program.strings[format.bits as usize].clone());
    let operands: Values =
        (1..call.arguments.len()).flat_map(|position| call.rows(lowerer, position)).collect();
    lowerer.ir.instruction(Operation::new(Op::DebugPrint, Type::VOID).with_text(index), &operands);
    nothing(lowerer)
}
