//! The operations on numbers and composites in which kernels differ from shaders.

use lanec_ir::{self as ir, Flags, Value};
use spirv::{Capability, Decoration, FPFastMathMode, Op, OpenclStd100Op as Std};

use super::KernelWriter;
use crate::writer::{Id, Version, Words};

fn library_counterpart(op: ir::Op) -> Option<Std> {
    use ir::Op::*;
    Some(match op {
        Abs => Std::s_abs,
        SignedMin => Std::s_min,
        SignedMax => Std::s_max,
        UnsignedMin => Std::u_min,
        UnsignedMax => Std::u_max,
        FloatAbs => Std::fabs,
        FloatMin => Std::fmin,
        FloatMax => Std::fmax,
        FusedMultiplyAdd => Std::fma,
        MultiplyAdd => Std::mad,
        Floor => Std::floor,
        Ceiling => Std::ceil,
        RoundToZero => Std::trunc,
        RoundToEven => Std::rint,
        SquareRoot => Std::sqrt,
        InverseSquareRoot => Std::rsqrt,
        Exp2 => Std::exp2,
        Log2 => Std::log2,
        Exp => Std::exp,
        Log => Std::log,
        Power => Std::powr,
        Sin => Std::sin,
        Cos => Std::cos,
        Tan => Std::tan,
        Asin => Std::asin,
        Acos => Std::acos,
        Atan => Std::atan,
        Atan2 => Std::atan2,
        Sinh => Std::sinh,
        Cosh => Std::cosh,
        Tanh => Std::tanh,
        _ => return None,
    })
}

impl KernelWriter<'_> {
    pub(super) fn standard(&mut self, instruction: Std, ty: Id, operands: &[Id]) -> Id {
        self.extended("OpenCL.std", instruction as u32, ty, operands)
    }

    pub(super) fn computation(&mut self, instruction: Value) -> Id {
        let operation = self.function[instruction];
        let operands = self.function.operands(instruction);
        let types = &self.module.types;
        if let Some(counterpart) = library_counterpart(operation.op) {
            let ty = self.result_type(instruction);
            let operands = self.ids(operands);
            return self.standard(counterpart, ty, &operands);
        }
        match (operation.op, operands) {
            (ir::Op::Construct, _) if types.is_aggregate(operation.ty) => {
                let parts: Words = operands.iter().map(|&part| self.as_stored(part)).collect();
                let parts = self.with_padding(operation.ty, &parts, Self::undefined);
                let ty = self.ty(operation.ty);
                self.value(Op::CompositeConstruct, ty, &parts)
            }
            (ir::Op::Extract, &[whole]) if types.is_aggregate(self.function[whole].ty) => {
                let index = self.part_index(self.function[whole].ty, operation.index());
                let part =
                    value!(self, CompositeExtract, self.ty(operation.ty), self.id(whole), index);
                self.as_inferred(instruction, part)
            }
            (ir::Op::Insert, &[whole, part]) if types.is_aggregate(operation.ty) => {
                let index = self.part_index(operation.ty, operation.index());
                value!(
                    self,
                    CompositeInsert,
                    self.ty(operation.ty),
                    self.as_stored(part),
                    self.id(whole),
                    index
                )
            }
            (ir::Op::Select, &[condition, yes, no]) if types.space(operation.ty).is_some() => {
                let [yes, no] =
                    [yes, no].map(|choice| self.pointing_to(choice, self.pointee(instruction)));
                value!(self, Select, self.value_type(instruction), self.id(condition), yes, no)
            }
            (ir::Op::Select, _) if !types.component_type(operation.ty).is_scalar() => {
                self.select_by_branch(instruction)
            }
            // Drivers call `popcount`, whose result has its operand's type.
            (ir::Op::CountBits, &[value]) => {
                let count = value!(self, BitCount, self.result_type(value), self.id(value));
                self.convert(count, self.numbers_of(value), self.numbers(operation.ty))
            }
            _ => match self.arithmetic(instruction) {
                Some(id) => self.with_facts(id, operation.op, operation.flags),
                None => self.unsupported(format_args!(
                    "the operation `{}` in a kernel",
                    operation.op.info().name
                )),
            },
        }
    }

    fn with_facts(&mut self, id: Id, op: ir::Op, flags: Flags) -> Id {
        use ir::Op::*;
        let is_exact = !flags.contains(Flags::ALLOW_CONTRACTION);
        match op {
            ReverseBits => self.need(Capability::BitInstructions),
            FloatMultiply => self.usage().has_exact_product |= is_exact,
            FloatAdd | FloatSubtract => self.usage().has_exact_sum |= is_exact,
            Add | Subtract | Multiply | ShiftLeft if self.version >= Version(4) => {
                flags
                    .contains(Flags::NO_SIGNED_WRAP)
                    .then(|| self.decorate(id, Decoration::NoSignedWrap, &[]));
                flags
                    .contains(Flags::NO_UNSIGNED_WRAP)
                    .then(|| self.decorate(id, Decoration::NoUnsignedWrap, &[]));
            }
            _ => {}
        }
        let mut mode = FPFastMathMode::empty();
        mode.set(FPFastMathMode::NOT_NAN, flags.contains(Flags::NO_NANS));
        mode.set(FPFastMathMode::NOT_INF, flags.contains(Flags::NO_INFINITIES));
        mode.set(FPFastMathMode::NSZ, flags.contains(Flags::NO_SIGNED_ZEROS));
        mode.set(FPFastMathMode::ALLOW_RECIP, flags.contains(Flags::ALLOW_RECIPROCAL));
        mode.set(FPFastMathMode::FAST, flags.contains(Flags::FLOAT_FREEDOMS));
        if !mode.is_empty()
            && matches!(op, FloatAdd | FloatSubtract | FloatMultiply | FloatDivide | FloatRemainder)
        {
            self.decorate(id, Decoration::FPFastMathMode, &[mode.bits()]);
        }
        id
    }

    pub(super) fn image_query(&mut self, instruction: Value) -> Id {
        let operation = self.function[instruction];
        let operands = self.function.operands(instruction);
        let level = operands.get(1).map(|&level| self.function.scalar(level));
        if operation.op == ir::Op::ImageLevelCount
            || level.is_some_and(|level| level.is_none_or(|level| level.bits != 0))
        {
            self.need(Capability::ImageMipmap);
        }
        let op = match operation.op {
            ir::Op::ImageLevelCount => Op::ImageQueryLevels,
            ir::Op::ImageSampleCount => Op::ImageQuerySamples,
            _ if level.is_some() => Op::ImageQuerySizeLod,
            _ => Op::ImageQuerySize,
        };
        self.as_is(op, instruction)
    }
}
