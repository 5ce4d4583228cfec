//! Intrinsics whose first argument is an integer.

use lanec_cl_builtins::{Overload, reverse_groups};
use lanec_ir::{self as ir, Op, Value};

use super::Intrinsic;
use crate::read::Code;
use crate::read::integers::is_regular;

/// OpenCL's name for an intrinsic that counts bits.
pub(super) fn counter(intrinsic: &str) -> Option<&'static str> {
    let names = [("ctpop", "popcount"), ("ctlz", "clz"), ("cttz", "ctz")];
    names.iter().find(|row| row.0 == intrinsic).map(|row| row.1)
}

impl Code<'_, '_, '_> {
    pub(super) fn integer_intrinsic(&mut self, call: &Intrinsic, bits: u32) -> Option<Value> {
        let has_flag = matches!(call.name, "abs" | "ctlz" | "cttz");
        let arguments = call.arguments.get(..if has_flag { 1 } else { call.arguments.len() })?;
        let ty = self.ty(call.types[0]).ok()?;
        if arguments.iter().any(|&each| self.builder.type_of(each) != ty) {
            return None;
        }
        let direct = is_regular(bits).then(|| self.on_whole_integers(call, arguments));
        direct.flatten().or_else(|| self.on_any_width(call, bits))
    }

    /// The intrinsics that have a shorter way on the IR's own integers.
    fn on_whole_integers(&mut self, call: &Intrinsic, arguments: &[Value]) -> Option<Value> {
        let builder = &mut *self.builder;
        let name = call.name;
        let is_signed = call.name.starts_with('s');
        let ty = builder.type_of(arguments[0]);

        let function = match (name, arguments) {
            ("abs" | "smin" | "smax" | "umin" | "umax", _) => {
                return builder.try_emit(Op::from_name(name)?, ty, arguments);
            }
            ("bitreverse", &[value]) => return Some(reverse_groups(builder, value, 1)),
            ("bswap", &[value]) => return Some(reverse_groups(builder, value, 8)),
            _ if let Some(function) = counter(name) => function,
            ("sadd.sat" | "uadd.sat", _) => "add_sat",
            ("ssub.sat" | "usub.sat", _) => "sub_sat",
            (_, &[a, b]) => {
                return self.with_overflow(
                    name.strip_suffix(".with.overflow")?.get(1..)?,
                    is_signed,
                    call.ty,
                    a,
                    b,
                );
            }
            _ => return None,
        };
        Overload::build_matching(builder, function, is_signed, ty, arguments)
    }

    fn with_overflow(
        &mut self,
        name: &str,
        is_signed: bool,
        pair: ir::Type,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        let builder = &mut *self.builder;
        let op =
            Op::from_name(name).filter(|op| matches!(op, Op::Add | Op::Subtract | Op::Multiply))?;
        let ty = builder.type_of(a);
        let result = builder.binary(op, a, b);
        let zero = builder.zero(ty);
        let top = u64::from(builder.module.types.component_type(ty).bits() - 1);
        let overflows = match op {
            Op::Multiply => {
                let high = Overload::build_matching(builder, "mul_hi", is_signed, ty, &[a, b])?;
                let extension = if is_signed {
                    builder.binary_with(Op::SignedShiftRight, result, top)
                } else {
                    zero
                };
                builder.compare(Op::NotEqual, high, extension)
            }
            _ if is_signed => {
                let has_fallen = builder.compare(Op::SignedLess, result, a);
                let should_fall = if op == Op::Add {
                    builder.compare(Op::SignedLess, b, zero)
                } else {
                    builder.compare(Op::SignedLess, zero, b)
                };
                builder.binary(Op::Xor, has_fallen, should_fall)
            }
            _ => builder.compare(Op::UnsignedLess, if op == Op::Add { result } else { a }, b),
        };
        builder.try_emit(Op::Construct, pair, &[result, overflows])
    }
}
