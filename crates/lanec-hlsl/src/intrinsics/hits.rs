//! Hit objects, and the reordering of threads by them.
//!
//! See <https://microsoft.github.io/hlsl-specs/proposals/0027-shader-execution-reordering/>.

use lanec_ir::{AddressSpace, HitProperty, Op, Operation, Type, TypeData};

use super::rays::{leading_values, shaped, with_ray_data};
use super::{Call, nothing};
use crate::lower::{Lowerer, Place};

pub(super) fn miss(lowerer: &mut Lowerer, call: &Call) -> Place {
    let operands = leading_values(lowerer, call, call.arguments.len());
    let ty = lowerer.plain(call.result);
    Place::Value(lowerer.ir.emit(Op::HitMiss, ty, &operands))
}

pub(super) fn from_query(lowerer: &mut Lowerer, call: &Call) -> Place {
    with_ray_data(lowerer, call, Op::HitFromQuery, AddressSpace::HitAttribute)
}

pub(super) fn trace(lowerer: &mut Lowerer, call: &Call) -> Place {
    with_ray_data(lowerer, call, Op::HitTrace, AddressSpace::RayPayload)
}

pub(super) fn invoke(lowerer: &mut Lowerer, call: &Call) -> Place {
    with_ray_data(lowerer, call, Op::HitInvoke, AddressSpace::RayPayload)
}

pub(super) fn attributes(lowerer: &mut Lowerer, call: &Call) -> Place {
    with_ray_data(lowerer, call, Op::HitAttributes, AddressSpace::HitAttribute)
}

pub(super) fn property(lowerer: &mut Lowerer, call: &Call, property: HitProperty) -> Place {
    let hit = call.value(lowerer, 0);
    shaped(lowerer, call.result, |builder, ty| {
        builder.instruction(Operation::new(Op::HitGet, ty).with_hit_property(property), &[hit])
    })
}

pub(super) fn set_shader(lowerer: &mut Lowerer, call: &Call) -> Place {
    let [hit, index] = call.values(lowerer);
    let changed = lowerer.ir.binary(Op::HitWithShader, hit, index);
    call.write(lowerer, 0, &Place::Value(changed));
    nothing(lowerer)
}

/// Without a hit it takes one that is no hit, and without a hint one of no bits.
pub(super) fn reorder(lowerer: &mut Lowerer, call: &Call) -> Place {
    let mut operands = leading_values(lowerer, call, call.arguments.len());
    if operands.len() == 2 {
        let hit = lowerer.ir.module.types.intern(TypeData::HitObject);
        operands.insert(0, lowerer.ir.emit(Op::HitNop, hit, &[]));
    }
    operands.resize(3, lowerer.ir.i32(0));
    lowerer.ir.emit(Op::Reorder, Type::VOID, &operands);
    nothing(lowerer)
}
