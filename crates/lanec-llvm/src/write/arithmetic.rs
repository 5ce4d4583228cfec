//! Arithmetic, comparisons, conversions and composites:
//! <https://llvm.org/docs/LangRef.html#instruction-reference>.

use lanec_ir::{Flags, Op, Value};

use super::{Operand, Writer, metadata_of};
use crate::tree::{
    self, BinaryOperator, Cast, ConstantKind, FloatPredicate, IntegerPredicate, Opcode,
};

const WRAPS: Flags = Flags::NO_SIGNED_WRAP.union(Flags::NO_UNSIGNED_WRAP);
/// The classes of `llvm.is.fpclass` that are the two infinities.
const INFINITIES: i64 = 0x204;

/// Translates the flags that LLVM has a counterpart of.
pub(super) fn llvm_flags(flags: Flags) -> tree::Flags {
    const PAIRS: [(Flags, tree::Flags); 12] = [
        (Flags::NO_UNSIGNED_WRAP, tree::Flags::NO_UNSIGNED_WRAP),
        (Flags::NO_SIGNED_WRAP, tree::Flags::NO_SIGNED_WRAP),
        (Flags::EXACT, tree::Flags::EXACT),
        (Flags::IN_BOUNDS, tree::Flags::IN_BOUNDS),
        (Flags::VOLATILE, tree::Flags::VOLATILE),
        (Flags::NO_NANS, tree::Flags::NO_NANS),
        (Flags::NO_INFINITIES, tree::Flags::NO_INFINITIES),
        (Flags::NO_SIGNED_ZEROS, tree::Flags::NO_SIGNED_ZEROS),
        (Flags::ALLOW_RECIPROCAL, tree::Flags::RECIPROCAL),
        (Flags::ALLOW_CONTRACTION, tree::Flags::CONTRACT),
        (Flags::ALLOW_APPROXIMATION, tree::Flags::APPROXIMATE),
        (Flags::ALLOW_REASSOCIATION, tree::Flags::REASSOCIATE),
    ];
    PAIRS.iter().filter(|(ours, _)| flags.contains(*ours)).map(|&(_, theirs)| theirs).collect()
}

/// The instruction with the same operands and result, and the flags that it takes.
fn counterpart(op: Op) -> Option<(Opcode, Flags)> {
    let binary = |operator, flags| (Opcode::Binary(operator), flags);
    let of_integers = |predicate| (Opcode::IntegerCompare(predicate), Flags::empty());
    let of_floats = |predicate| (Opcode::FloatCompare(predicate), Flags::empty());
    let cast = |cast| (Opcode::Cast(cast), Flags::empty());
    Some(match op {
        Op::Add => binary(BinaryOperator::Add, WRAPS),
        Op::Subtract => binary(BinaryOperator::Sub, WRAPS),
        Op::Multiply => binary(BinaryOperator::Mul, WRAPS),
        Op::ShiftLeft => binary(BinaryOperator::Shl, WRAPS),
        Op::SignedDivide => binary(BinaryOperator::SDiv, Flags::EXACT),
        Op::UnsignedDivide => binary(BinaryOperator::UDiv, Flags::EXACT),
        Op::SignedShiftRight => binary(BinaryOperator::AShr, Flags::EXACT),
        Op::UnsignedShiftRight => binary(BinaryOperator::LShr, Flags::EXACT),
        Op::SignedRemainder => binary(BinaryOperator::SRem, Flags::empty()),
        Op::UnsignedRemainder => binary(BinaryOperator::URem, Flags::empty()),
        Op::And => binary(BinaryOperator::And, Flags::empty()),
        Op::Or => binary(BinaryOperator::Or, Flags::empty()),
        Op::Xor => binary(BinaryOperator::Xor, Flags::empty()),
        Op::FloatAdd => binary(BinaryOperator::FAdd, Flags::FLOAT_FREEDOMS),
        Op::FloatSubtract => binary(BinaryOperator::FSub, Flags::FLOAT_FREEDOMS),
        Op::FloatMultiply => binary(BinaryOperator::FMul, Flags::FLOAT_FREEDOMS),
        Op::FloatDivide => binary(BinaryOperator::FDiv, Flags::FLOAT_FREEDOMS),
        Op::FloatRemainder => binary(BinaryOperator::FRem, Flags::FLOAT_FREEDOMS),
        Op::FloatNegate => (Opcode::FloatNegate, Flags::empty()),
        Op::Equal => of_integers(IntegerPredicate::Eq),
        Op::NotEqual => of_integers(IntegerPredicate::Ne),
        Op::SignedLess => of_integers(IntegerPredicate::Slt),
        Op::SignedLessEqual => of_integers(IntegerPredicate::Sle),
        Op::UnsignedLess => of_integers(IntegerPredicate::Ult),
        Op::UnsignedLessEqual => of_integers(IntegerPredicate::Ule),
        Op::FloatEqual => of_floats(FloatPredicate::Oeq),
        Op::FloatNotEqual => of_floats(FloatPredicate::Une),
        Op::FloatLess => of_floats(FloatPredicate::Olt),
        Op::FloatLessEqual => of_floats(FloatPredicate::Ole),
        Op::Truncate => cast(Cast::Trunc),
        Op::ZeroExtend => cast(Cast::ZExt),
        Op::SignExtend => cast(Cast::SExt),
        Op::SignedToFloat => cast(Cast::SiToFp),
        Op::UnsignedToFloat => cast(Cast::UiToFp),
        Op::Bitcast => cast(Cast::Bitcast),
        _ => return None,
    })
}

/// The intrinsic with the same operands and result.
fn intrinsic_name(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::SignedMin => "smin.$r",
        Op::SignedMax => "smax.$r",
        Op::UnsignedMin => "umin.$r",
        Op::UnsignedMax => "umax.$r",
        Op::ReverseBits => "bitreverse.$r",
        Op::FloatAbs => "fabs.$r",
        Op::FloatMin => "minnum.$r",
        Op::FloatMax => "maxnum.$r",
        Op::FusedMultiplyAdd => "fma.$r",
        Op::MultiplyAdd => "fmuladd.$r",
        Op::Floor => "floor.$r",
        Op::Ceiling => "ceil.$r",
        Op::RoundToZero => "trunc.$r",
        Op::RoundToEven => "roundeven.$r",
        Op::SquareRoot => "sqrt.$r",
        Op::Exp2 => "exp2.$r",
        Op::Log2 => "log2.$r",
        Op::Exp => "exp.$r",
        Op::Log => "log.$r",
        Op::Sin => "sin.$r",
        Op::Cos => "cos.$r",
        _ => return None,
    })
}

impl Writer<'_> {
    pub(super) fn arithmetic(&mut self, instruction: Value) -> Option<Operand> {
        let operation = self.function[instruction];
        let result = if let Some((opcode, allowed)) = counterpart(operation.op) {
            let ty = self.ty(operation.ty);
            let operands = self.operands(instruction);
            self.out.emit(ty, opcode, llvm_flags(operation.flags & allowed), &operands)
        } else if let Some(name) = intrinsic_name(operation.op) {
            self.call_intrinsic(name, instruction)
        } else {
            self.irregular(instruction)?
        };
        if let (Op::FloatDivide | Op::SquareRoot, Some(tenths)) =
            (operation.op, self.module.facts(operation.facts).accuracy)
        {
            let units =
                self.splat(lanec_ir::Type::F32, (f32::from(tenths) / 10.0).to_bits().into());
            self.out.attach("fpmath", vec![metadata_of(units)]);
        }
        Some(result)
    }

    fn call_intrinsic(&mut self, name: &str, instruction: Value) -> Operand {
        let operation = self.function[instruction];
        let is_float = self.module.types.component_type(operation.ty).is_float();
        let freedoms =
            if is_float { operation.flags & Flags::FLOAT_FREEDOMS } else { Flags::empty() };
        let ty = self.ty(operation.ty);
        let arguments = self.operands(instruction);
        self.out.intrinsic(name, ty, llvm_flags(freedoms), &arguments)
    }

    pub(super) fn machine_intrinsic(&mut self, instruction: Value) -> Operand {
        let operation = self.function[instruction];
        if operation.op == Op::HandleAddress {
            return self.operands(instruction)[0];
        }
        let name = &self.module.strings[operation.text() as usize];
        if self.dialect.code_generator().is_none() {
            return self.unsupported("a built-in function of AMD's processors on this target");
        }
        let result = self.call_intrinsic(name, instruction);
        self.attach_range(&operation);
        result
    }

    /// Writes an operation that takes more than one instruction, or other operands.
    fn irregular(&mut self, instruction: Value) -> Option<Operand> {
        let operation = self.function[instruction];
        let &[source] = self.function.operands(instruction) else { return None };
        let source_type = self.function[source].ty;
        let source_bits = self.module.types.component_type(source_type).bits();
        let ty = self.ty(operation.ty);
        let value = self.operand(source);
        let like_source = |writer: &mut Self, name, argument: &[Operand]| {
            let ty = writer.out.type_of(value);
            writer.out.intrinsic(name, ty, tree::Flags::empty(), &[&[value], argument].concat())
        };
        // The last three intrinsics take a flag that says whether their edge case gives poison.
        let [no, yes] = [false, true].map(|truth| self.out.boolean(truth));
        Some(match operation.op {
            Op::IsNan => {
                self.out.plain(ty, Opcode::FloatCompare(FloatPredicate::Uno), &[value, value])
            }
            Op::IsInfinite => {
                let classes = self.out.integer(32, INFINITIES);
                self.out.intrinsic("is.fpclass.$0", ty, tree::Flags::empty(), &[value, classes])
            }
            Op::FloatConvert => {
                let is_narrower =
                    self.module.types.component_type(operation.ty).bits() < source_bits;
                self.out.cast(if is_narrower { Cast::FpTrunc } else { Cast::FpExt }, value, ty)
            }
            // Our conversions give an arbitrary value when it is out of range, but LLVM's give
            // poison.
            Op::FloatToSigned | Op::FloatToUnsigned => {
                let cast =
                    if operation.op == Op::FloatToSigned { Cast::FpToSi } else { Cast::FpToUi };
                let whole = self.out.cast(cast, value, ty);
                self.out.plain(ty, Opcode::Freeze, &[whole])
            }
            Op::Not => {
                let ones = self.splat(source_type, u64::MAX);
                self.out.binary(BinaryOperator::Xor, value, ones)
            }
            Op::CountBits => {
                let count = like_source(self, "ctpop.$r", &[]);
                self.out.resize(count, ty)
            }
            Op::Abs => like_source(self, "abs.$r", &[no]),
            Op::LowestBit => {
                let trailing = like_source(self, "cttz.$r", &[yes]);
                let [zero, none] = [0, u64::MAX].map(|bits| self.splat(source_type, bits));
                let exists = self.out.is_unequal(value, zero);
                let position = self.out.select(exists, trailing, none);
                self.out.resize(position, ty)
            }
            Op::UnsignedHighestBit => {
                let leading = like_source(self, "ctlz.$r", &[no]);
                let top = self.splat(source_type, u64::from(source_bits) - 1);
                let position = self.out.binary(BinaryOperator::Sub, top, leading);
                self.out.resize(position, ty)
            }
            _ => return None,
        })
    }

    /// Makes a vector, an array or a struct.
    pub(super) fn assemble(&mut self, whole_type: lanec_ir::Type, parts: &[Operand]) -> Operand {
        let ty = self.ty(whole_type);
        let is_aggregate = self.module.types.is_aggregate(whole_type);
        // Padding is never set, and a store of poison there would poison what a union reads.
        let empty = self
            .out
            .constant(ty, if is_aggregate { ConstantKind::Undef } else { ConstantKind::Poison });
        (0..).zip(parts).fold(empty, |whole, (index, &part)| {
            self.at_part(whole_type, index, ty, &[whole, part])
        })
    }

    /// Extracts a part of the first operand, or inserts the second operand there.
    fn at_part(
        &mut self,
        whole_type: lanec_ir::Type,
        index: u32,
        result: tree::Type,
        operands: &[Operand],
    ) -> Operand {
        let inserts = operands.len() == 2;
        if self.module.types.is_aggregate(whole_type) {
            let path = self.part_path(whole_type, index);
            let opcode =
                if inserts { Opcode::InsertValue(path) } else { Opcode::ExtractValue(path) };
            return self.out.plain(result, opcode, operands);
        }
        let opcode = if inserts { Opcode::InsertElement } else { Opcode::ExtractElement };
        let index = self.out.integer(32, index.into());
        self.out.plain(result, opcode, &[operands, &[index]].concat())
    }

    pub(super) fn composite(&mut self, instruction: Value) -> Option<Operand> {
        let operation = self.function[instruction];
        let ty = self.ty(operation.ty);
        let operands = self.operands(instruction);
        Some(match operation.op {
            Op::Construct => self.assemble(operation.ty, &operands),
            Op::Extract | Op::Insert => {
                let whole = self.function.operands(instruction)[0];
                self.at_part(self.function[whole].ty, operation.index(), ty, &operands)
            }
            Op::Swizzle => {
                let count = self.module.types.components(operation.ty);
                let picks = (0..count)
                    .map(|at| self.out.integer(32, operation.components().get(at).into()));
                let picks: Vec<Operand> = picks.collect();
                let word = self.out.integer_type(32);
                let mask_type = self.out.tree.types.vector_or_scalar(Some(count), word);
                let mask = self.out.composite(mask_type, &picks);
                let unused = self.out.constant(self.out.type_of(operands[0]), ConstantKind::Poison);
                self.out.plain(ty, Opcode::ShuffleVector, &[operands[0], unused, mask])
            }
            Op::ExtractComponent => self.out.plain(ty, Opcode::ExtractElement, &operands),
            Op::InsertComponent => self.out.plain(ty, Opcode::InsertElement, &operands),
            Op::Select => self.out.plain(ty, Opcode::Select, &operands),
            _ => return None,
        })
    }
}
