//! Ray tracing and ray queries.

use lanec_ir::{AddressSpace, Builder, Op, Operation, RayProperty, Type, Value, Values};

use super::{Call, Passing, nothing};
use crate::lower::{Lowerer, Operand, Place};
use crate::types::{NumericShape, Ty};

/// A system value as an HLSL type. The IR's transforms are four columns, which a `float3x4` must
/// turn over.
pub(super) fn shaped(
    lowerer: &mut Lowerer,
    ty: Ty,
    read: impl FnOnce(&mut Builder, Type) -> Value,
) -> Place {
    match ty.numeric() {
        Some(matrix) if matrix.shape == NumericShape::Matrix(3, 4) => {
            let column = lowerer.ir.module.types.vector(Type::F32, 3);
            let stored = lowerer.ir.module.types.array(column, 4);
            let transform = read(&mut lowerer.ir, stored);
            let columns = lowerer.ir.parts(transform);
            Place::of_rows(&lowerer.transpose(&columns), matrix.shape)
        }
        _ => {
            let plain = lowerer.plain(ty);
            Place::Value(read(&mut lowerer.ir, plain))
        }
    }
}

/// The values of the first `count` arguments, with a `RayDesc` as its four members.
pub(super) fn leading_values(lowerer: &mut Lowerer, call: &Call, count: usize) -> Values {
    let mut values = Values::new();
    for Operand { place, ty } in &call.arguments[..count] {
        let whole = lowerer.load(place, *ty);
        if matches!(ty, Ty::Struct(_)) {
            values.extend(lowerer.ir.parts(whole))
        } else {
            values.push(whole)
        }
    }
    values
}

/// Runs an operation with a copy of the last argument in a variable of `space`, and copies it back
/// if it can change.
pub(super) fn with_ray_data(
    lowerer: &mut Lowerer,
    call: &Call,
    op: Op,
    space: AddressSpace,
) -> Place {
    let last = call.arguments.len() - 1;
    let data = &call.arguments[last];
    let mut operands = leading_values(lowerer, call, last);
    lowerer.check_payload(data.ty, lowerer.ir.span);
    let memory = lowerer.exchange_variable(space, data.ty).1;
    lowerer.store(&Place::Memory(memory), data.ty, &data.place);
    operands.push(lowerer.pointer_to(memory));
    let result_type = lowerer.plain(call.result);
    let result = lowerer.ir.emit(op, result_type, &operands);
    if call.parameters[last].passing != Passing::In {
        lowerer.store(&data.place, data.ty, &Place::Memory(memory));
    }
    Place::Value(result)
}

pub(super) fn trace(lowerer: &mut Lowerer, call: &Call) -> Place {
    with_ray_data(lowerer, call, Op::TraceRay, AddressSpace::RayPayload)
}

pub(super) fn report_hit(lowerer: &mut Lowerer, call: &Call) -> Place {
    with_ray_data(lowerer, call, Op::ReportHit, AddressSpace::HitAttribute)
}

pub(super) fn call_shader(lowerer: &mut Lowerer, call: &Call) -> Place {
    with_ray_data(lowerer, call, Op::CallShader, AddressSpace::CallableData)
}

pub(super) fn start_query(lowerer: &mut Lowerer, call: &Call) -> Place {
    let mut operands = leading_values(lowerer, call, call.arguments.len());
    operands[2] = lowerer.ir.binary_with(
        Op::Or,
        operands[2],
        call.object.map_or(0, |query| (query.number & 0xffff).into()),
    );
    lowerer.ir.emit(Op::RayQueryStart, Type::VOID, &operands);
    nothing(lowerer)
}

pub(super) fn query_property(lowerer: &mut Lowerer, call: &Call, property: RayProperty) -> Place {
    let query = call.value(lowerer, 0);
    let is_committed = call.intrinsic.name.starts_with("Committed");
    shaped(lowerer, call.result, |builder, ty| {
        builder.instruction(
            Operation::new(Op::RayQueryGet, ty)
                .with_ray_property(property)
                .with_committed(is_committed),
            &[query],
        )
    })
}

pub(super) fn candidate_is_not_opaque(lowerer: &mut Lowerer, call: &Call) -> Place {
    let is_opaque = query_property(lowerer, call, RayProperty::ProceduralIsOpaque);
    let is_opaque = lowerer.load(&is_opaque, Ty::BOOL);
    Place::Value(lowerer.ir.unary(Op::Not, is_opaque))
}
