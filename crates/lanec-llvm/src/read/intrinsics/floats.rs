//! Intrinsics whose first argument is a float, and the constrained forms of float instructions.

use lanec_cl_builtins::{Overload, Rounding};
use lanec_ir::{self as ir, Op, Value};

use super::Intrinsic;
use crate::read::operation::float_operation;
use crate::read::types::container;
use crate::read::{Code, Read, unsupported};
use crate::tree::{BinaryOperator, Cast, FloatPredicate};

fn counterpart(name: &str) -> Option<Op> {
    Some(match name {
        "fmuladd" => Op::MultiplyAdd,
        "fma" => Op::FusedMultiplyAdd,
        "fabs" => Op::FloatAbs,
        "sqrt" => Op::SquareRoot,
        "floor" => Op::Floor,
        "ceil" => Op::Ceiling,
        "trunc" => Op::RoundToZero,
        "rint" | "nearbyint" | "roundeven" => Op::RoundToEven,
        "minnum" => Op::FloatMin,
        "maxnum" => Op::FloatMax,
        _ => return None,
    })
}

impl Code<'_, '_, '_> {
    pub(super) fn float_intrinsic(&mut self, call: &Intrinsic) -> Option<Value> {
        let (builder, &Intrinsic { name, arguments, ty, .. }) = (&mut *self.builder, call);
        if let Some(op) = counterpart(name) {
            return builder.try_emit(op, ty, arguments);
        }
        let own = builder.type_of(*arguments.first()?);
        match (name, arguments) {
            ("canonicalize", &[value]) => Some(value),
            ("minimum" | "maximum" | "minimumnum" | "maximumnum", &[a, b]) => {
                self.extreme(name.starts_with("max"), !name.ends_with("num"), a, b)
            }
            ("powi" | "ldexp", &[value, exponent])
                if builder.module.types.component_type(builder.type_of(exponent)).is_int() =>
            {
                let mut exponent = builder.resize(exponent, ir::Type::I32, true);
                if builder.type_of(exponent).is_scalar() {
                    exponent = builder.splat(exponent, builder.module.types.components(ty));
                }
                Overload::build_matching(
                    builder,
                    if name == "powi" { "pown" } else { name },
                    true,
                    ty,
                    &[value, exponent],
                )
            }
            ("frexp" | "modf" | "sincos", &[value]) => {
                let second = builder.module.types.part(ty, 1)?;
                let held = if name == "frexp" {
                    builder.module.types.with_component_type(own, ir::Type::I32)
                } else {
                    own
                };
                let memory = builder.local(held);
                let first = Overload::build_matching(builder, name, true, own, &[value, memory])?;
                let mut loaded = builder.load(memory, held, ir::Flags::empty());
                if let Some(component) = Some(builder.module.types.component_type(second))
                    .filter(|component| component.is_int() && name == "frexp")
                {
                    loaded = builder.resize(loaded, component, true);
                }
                builder.try_emit(Op::Construct, ty, &[first, loaded])
            }
            ("lround" | "llround" | "lrint" | "llrint", &[value]) => {
                let whole = Overload::build_matching(
                    builder,
                    if name.ends_with("round") { "round" } else { "rint" },
                    true,
                    own,
                    &[value],
                )?;
                builder.try_emit(Op::FloatToSigned, ty, &[whole])
            }
            ("fptosi.sat" | "fptoui.sat", &[value]) => {
                self.convert(value, call.types, name == "fptosi.sat", true, Rounding::Default)
            }
            ("is.fpclass", &[value, classes]) => {
                let classes = builder.function.scalar(classes)?.bits;
                Some(self.is_in_classes(value, classes))
            }
            (
                "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "atan2" | "sinh" | "cosh"
                | "tanh",
                _,
            )
            | (
                "exp" | "exp2" | "exp10" | "log" | "log2" | "log10" | "pow" | "round" | "copysign",
                _,
            ) => Overload::build_matching(builder, name, true, ty, arguments),
            _ => None,
        }
    }

    /// Builds a minimum or a maximum for which -0 is less than +0.
    pub(in crate::read) fn extreme(
        &mut self,
        is_maximum: bool,
        keeps_nan: bool,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        let ty = self.builder.type_of(a);
        let builder = &mut *self.builder;
        let plain =
            builder.try_emit(if is_maximum { Op::FloatMax } else { Op::FloatMin }, ty, &[a, b])?;
        let component = container(builder.module.types.component_type(ty).bits());
        let [a_bits, b_bits] = [a, b].map(|value| builder.convert(Op::Bitcast, value, component));
        let tied = builder.binary(if is_maximum { Op::And } else { Op::Or }, a_bits, b_bits);
        let tied = builder.bitcast(tied, ty);
        let is_tie = builder.compare(Op::FloatEqual, a, b);
        let ordered = builder.select(is_tie, tied, plain);
        if !keeps_nan {
            return Some(ordered);
        }
        let has_nan = builder.try_compare_floats(FloatPredicate::Uno as u8, a, b)?;
        let nan = builder.float(ty, f64::NAN);
        Some(builder.select(has_nan, nan, ordered))
    }

    /// Builds `llvm.is.fpclass`. Each class is a range of magnitudes, and all but the NaNs have a
    /// sign.
    fn is_in_classes(&mut self, value: Value, classes: u64) -> Value {
        let builder = &mut *self.builder;
        let width = builder.module.types.component_type(builder.type_of(value)).bits();
        let sign = 1u64 << (width - 1);
        let least_normal = 1u64 << [10, 23, 52][width.ilog2() as usize - 4];
        let infinity = sign - least_normal;
        let bits = builder.convert(Op::Bitcast, value, container(width));
        let magnitude = builder.binary_with(Op::And, bits, sign - 1);
        let quiet = infinity + least_normal / 2;
        let signed = [0..1, 1..least_normal, least_normal..infinity, infinity..infinity + 1];
        let negative =
            signed.iter().rev().map(|range| (bits, sign + range.start..sign + range.end));
        let nans = [(magnitude, infinity + 1..quiet), (magnitude, quiet..sign)];
        let ranges = nans
            .into_iter()
            .chain(negative)
            .chain(signed.iter().map(|range| (bits, range.clone())));
        let truths =
            builder.module.types.with_component_type(builder.function[bits].ty, ir::Type::BOOL);
        ranges.zip(0..).filter(|(_, class)| classes >> class & 1 == 1).fold(
            builder.zero(truths),
            |so_far, ((tested, range), _)| {
                let above = builder.binary_with(Op::Subtract, tested, range.start);
                let count = builder.int(builder.type_of(tested), range.end - range.start);
                let is_inside = builder.compare(Op::UnsignedLess, above, count);
                builder.binary(Op::Or, so_far, is_inside)
            },
        )
    }

    /// Kernels have no exception flags, and only their conversions can round in another way than to
    /// nearest.
    pub(super) fn constrained(&mut self, call: &Intrinsic, texts: &[&str]) -> Read<Option<Value>> {
        let modes = [
            ("round.towardzero", Rounding::ToZero),
            ("round.upward", Rounding::Up),
            ("round.downward", Rounding::Down),
        ];
        let rounding = modes
            .iter()
            .find(|mode| texts.contains(&mode.0))
            .map_or(Rounding::Default, |mode| mode.1);
        Ok(
            match (
                Cast::from_keyword(call.name),
                BinaryOperator::from_keyword(call.name),
                call.arguments,
            ) {
                _ if texts.contains(&"round.tonearestaway") => {
                    return unsupported("rounding ties away from zero");
                }
                (Some(cast), _, &[value]) if call.name != "trunc" => self.convert(
                    value,
                    call.types,
                    !matches!(cast, Cast::FpToUi | Cast::UiToFp),
                    false,
                    rounding,
                ),
                _ if rounding != Rounding::Default => {
                    return unsupported("arithmetic that does not round to nearest");
                }
                (_, Some(operator), arguments) if operator.is_float() => {
                    self.builder.try_emit(float_operation(operator), call.ty, arguments)
                }
                (.., &[a, b]) if call.name.starts_with("fcmp") => {
                    let predicate =
                        texts.first().and_then(|text| FloatPredicate::from_keyword(text));
                    predicate.and_then(|predicate| {
                        self.builder.try_compare_floats(predicate as u8, a, b)
                    })
                }
                (.., &[first, ..])
                    if self
                        .builder
                        .module
                        .types
                        .component_type(self.builder.type_of(first))
                        .is_float() =>
                {
                    self.float_intrinsic(call)
                }
                _ => None,
            },
        )
    }
}
