//! Arithmetic that shaders get from `GLSL.std.450` or from an extension.

use lanec_ir::{Flags, Op, Type, Value};
use spirv::{Capability, GlslStd450Op as Glsl, PackedVectorFormat};

use super::Shader;
use crate::writer::{Id, Numbers};

fn counterpart(op: Op, may_meet_nan: bool) -> Option<Glsl> {
    Some(match op {
        Op::Abs => Glsl::SAbs,
        Op::SignedMin => Glsl::SMin,
        Op::SignedMax => Glsl::SMax,
        Op::UnsignedMin => Glsl::UMin,
        Op::UnsignedMax => Glsl::UMax,
        Op::LowestBit => Glsl::FindILsb,
        Op::UnsignedHighestBit => Glsl::FindUMsb,
        Op::SignedHighestBit => Glsl::FindSMsb,
        Op::FloatAbs => Glsl::FAbs,
        Op::FloatMin if may_meet_nan => Glsl::NMin,
        Op::FloatMax if may_meet_nan => Glsl::NMax,
        Op::Saturate if may_meet_nan => Glsl::NClamp,
        Op::FloatMin => Glsl::FMin,
        Op::FloatMax => Glsl::FMax,
        Op::Saturate => Glsl::FClamp,
        Op::FusedMultiplyAdd | Op::MultiplyAdd => Glsl::Fma,
        Op::Floor => Glsl::Floor,
        Op::Ceiling => Glsl::Ceil,
        Op::RoundToZero => Glsl::Trunc,
        Op::RoundToEven => Glsl::RoundEven,
        Op::Fraction => Glsl::Fract,
        Op::SquareRoot => Glsl::Sqrt,
        Op::InverseSquareRoot => Glsl::InverseSqrt,
        Op::Exp2 => Glsl::Exp2,
        Op::Log2 => Glsl::Log2,
        Op::Exp => Glsl::Exp,
        Op::Log => Glsl::Log,
        Op::Power => Glsl::Pow,
        Op::Sin => Glsl::Sin,
        Op::Cos => Glsl::Cos,
        Op::Tan => Glsl::Tan,
        Op::Asin => Glsl::Asin,
        Op::Acos => Glsl::Acos,
        Op::Atan => Glsl::Atan,
        Op::Atan2 => Glsl::Atan2,
        Op::Sinh => Glsl::Sinh,
        Op::Cosh => Glsl::Cosh,
        Op::Tanh => Glsl::Tanh,
        _ => return None,
    })
}

impl Shader<'_> {
    pub(super) fn glsl(&mut self, function: Glsl, result: Numbers, operands: &[Id]) -> Id {
        let ty = self.number_type(result);
        self.extended("GLSL.std.450", function as u32, ty, operands)
    }

    pub(super) fn math(&mut self, instruction: Value) -> Option<Id> {
        let operation = &self.function[instruction];
        let function = match operation.op {
            Op::PackHalf | Op::UnpackHalf => return Some(self.convert_halves(instruction)),
            Op::SignedDot4Add | Op::UnsignedDot4Add => return Some(self.dot_of_bytes(instruction)),
            op => counterpart(op, !operation.flags.contains(Flags::NO_NANS))?,
        };
        let result = self.numbers(operation.ty);
        let mut operands = self.ids(self.function.operands(instruction));
        if operation.op == Op::Saturate {
            operands.extend([self.float(result, 0.0), self.float(result, 1.0)]);
        }
        Some(self.glsl(function, result, &operands))
    }

    /// SPIR-V converts a pair at a time, of which only the first is wanted.
    fn convert_halves(&mut self, instruction: Value) -> Id {
        let operand = self.function.operands(instruction)[0];
        let source = self.id(operand);
        let pair = Numbers::new(Type::F32, 2);
        self.gather(self.numbers_of(instruction), |writer, component| {
            let scalar = writer.component(source, writer.numbers_of(operand), component);
            if writer.function[instruction].op == Op::PackHalf {
                let both = value!(
                    writer,
                    CompositeConstruct,
                    writer.number_type(pair),
                    scalar,
                    writer.scalar(Type::F32, 0)
                );
                writer.glsl(Glsl::PackHalf2x16, Numbers::new(Type::I32, 1), &[both])
            } else {
                let both = writer.glsl(Glsl::UnpackHalf2x16, pair, &[scalar]);
                writer.component(both, pair, 0)
            }
        })
    }

    fn dot_of_bytes(&mut self, instruction: Value) -> Id {
        self.require(Capability::DotProduct);
        self.require(Capability::DotProductInput4x8BitPacked);
        let op = if self.function[instruction].op == Op::SignedDot4Add {
            spirv::Op::SDot
        } else {
            spirv::Op::UDot
        };
        let word = self.ty(Type::I32);
        let operands = self.ids(self.function.operands(instruction));
        let dot = self.value(
            op,
            word,
            &[operands[0], operands[1], PackedVectorFormat::PackedVectorFormat4x8Bit as u32],
        );
        value!(self, IAdd, word, dot, operands[2])
    }
}
