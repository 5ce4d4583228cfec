//! The built-ins that are plain operations of the IR, or a few of them.

pub(crate) mod amdgcn;
pub(crate) mod arithmetic;
pub(crate) mod bits;
pub(crate) mod bytes;
pub(crate) mod groups;
pub(crate) mod memory;

use lanec_ir::{Builder, Builtin, Op, Type, Value, Values};

use crate::Overload;
use crate::variant::Axis;

pub(crate) struct Call<'a, 'm> {
    pub(crate) builder: &'a mut Builder<'m>,
    pub(crate) overload: Overload,
    pub(crate) result: Type,
    pub(crate) arguments: &'a [Value],
}

/// Builds a call's result, or gives `None` to leave the call to the library.
pub(crate) type Lowering = fn(&mut Call) -> Option<Value>;

#[derive(Clone, Copy)]
pub(crate) enum Plain {
    None,
    /// One operation each for a signed, an unsigned and a floating-point `T`.
    Op([Op; 3]),
    Variable(Builtin),
    Splat,
    Intrinsic(Op, &'static str),
    With(Lowering),
}

pub(crate) fn lower(call: &mut Call) -> Option<Value> {
    match call.overload.data().plain {
        Plain::None => None,
        Plain::Op(ops) => {
            Some(call.builder.emit(call.overload.number().choose(ops), call.result, call.arguments))
        }
        Plain::Variable(builtin) => Some(groups::variable(call, builtin)),
        Plain::Intrinsic(op, name) => Some(amdgcn::intrinsic(call, op, name)),
        Plain::With(lowering) => lowering(call),
        Plain::Splat => {
            let builder = &mut *call.builder;
            let components = call.overload.variant.components(Axis::N).into();
            let widen = |&each: &Value| {
                if builder.type_of(each).is_scalar() {
                    builder.splat(each, components)
                } else {
                    each
                }
            };
            let arguments: Values = call.arguments.iter().map(widen).collect();
            Some(Overload { row: call.overload.row - 1, ..call.overload }.build(
                builder,
                call.result,
                &arguments,
            ))
        }
    }
}

/// Converts booleans to OpenCL's integers, where true is 1 in a scalar and -1 in a vector.
pub(crate) fn widen_truth(builder: &mut Builder, truth: Value, ty: Type) -> Value {
    let yes = builder.int(ty, if ty.is_scalar() { 1 } else { u64::MAX });
    let no = builder.zero(ty);
    builder.select(truth, yes, no)
}

pub(crate) fn is_nonzero(builder: &mut Builder, value: Value) -> Value {
    let zero = builder.zero(builder.type_of(value));
    builder.compare(Op::NotEqual, value, zero)
}

/// Reinterprets a value as integers of the same width.
pub(crate) fn bits_of(builder: &mut Builder, value: Value) -> Value {
    let ty = builder.function[value].ty;
    let types = &mut builder.module.types;
    let integers = Type::int(types.component_type(ty).bits())
        .map_or(ty, |component| types.with_component_type(ty, component));
    builder.bitcast(value, integers)
}
