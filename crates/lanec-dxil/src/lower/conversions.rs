//! Conversions between numbers, and the same bits read as other numbers.

use lanec_ir::Op;

use super::{Lanes, Lowerer};
use crate::llvm::{Binary, Cast, Ty, Val};
use crate::operations::DxOp;

impl Lowerer<'_, '_> {
    pub(super) fn convert(&mut self, op: Op, value: Val, ty: Ty) -> Val {
        let cast = match op {
            Op::PackHalf => return self.call(DxOp::F32ToF16, Ty::VOID, &[value]),
            Op::UnpackHalf => return self.call(DxOp::F16ToF32, Ty::VOID, &[value]),
            Op::Truncate | Op::ZeroExtend | Op::FloatConvert => {
                return self.code.resize(value, ty, Cast::ZExt);
            }
            Op::SignExtend => Cast::SExt,
            Op::FloatToSigned => Cast::FpToSi,
            Op::FloatToUnsigned => Cast::FpToUi,
            Op::SignedToFloat => Cast::SiToFp,
            Op::UnsignedToFloat => Cast::UiToFp,
            _ => {
                self.unsupported(format_args!("the operation `{}`", op.info().name));
                return self.code.unspecified(ty);
            }
        };
        self.code.cast(cast, value, ty)
    }

    /// The same bits as lanes of another type, the first lane lowest.
    pub(super) fn reinterpret(&mut self, lanes: &[Val], ty: Ty) -> Lanes {
        let source = self.code.type_of(lanes[0]);
        if source.bits() < ty.bits() {
            return lanes
                .chunks((ty.bits() / source.bits()) as usize)
                .map(|parts| self.join(parts, ty))
                .collect();
        }
        lanes.iter().flat_map(|&lane| self.split(lane, ty)).collect()
    }

    /// A double is made without 64-bit integers, which are another feature of the device.
    fn join(&mut self, parts: &[Val], ty: Ty) -> Val {
        if ty == Ty::F64 {
            let words = self.reinterpret(parts, Ty::I32);
            return self.call(DxOp::MakeDouble, ty, &words);
        }
        let (part_type, wide) = (self.code.type_of(parts[0]).as_integer(), ty.as_integer());
        let zero = self.code.module.number(wide, 0);
        let whole = (0..).zip(parts).fold(zero, |whole, (position, &part)| {
            let bits = self.code.cast(Cast::Bitcast, part, part_type);
            let bits = self.code.cast(Cast::ZExt, bits, wide);
            let distance = self.code.module.number(wide, position * u64::from(part_type.bits()));
            let moved = self.compute(Op::ShiftLeft, wide, &[bits, distance]);
            self.compute(Op::Or, wide, &[whole, moved])
        });
        self.code.cast(Cast::Bitcast, whole, ty)
    }

    fn split(&mut self, whole: Val, ty: Ty) -> Lanes {
        let source = self.code.type_of(whole);
        if source == ty {
            return Lanes::from_slice(&[whole]);
        }
        if source == Ty::F64 && ty.bits() < 64 {
            let halves = self.call(DxOp::SplitDouble, source, &[whole]);
            let words = [0, 1].map(|half| self.code.extract(halves, half));
            return self.reinterpret(&words, ty);
        }
        let bits = self.code.cast(Cast::Bitcast, whole, source.as_integer());
        let parts = (0..source.bits()).step_by(ty.bits() as usize).map(|distance| {
            let moved = if distance == 0 {
                bits
            } else {
                self.code.binary_with(Binary::LShr, bits, distance.into())
            };
            let part = self.code.cast(Cast::Trunc, moved, ty.as_integer());
            self.code.cast(Cast::Bitcast, part, ty)
        });
        parts.collect()
    }
}
