//! Arithmetic, comparisons, conversions and composites.

use lanec_ir::{Constant, Flags, Op, Operation, Type, Value};

use super::{Operand, Writer, list};

const FLAG_WORDS: [(Flags, &str); 10] = [
    (Flags::NO_UNSIGNED_WRAP, "nuw "),
    (Flags::NO_SIGNED_WRAP, "nsw "),
    (Flags::EXACT, "exact "),
    (Flags::NO_NANS, "nnan "),
    (Flags::NO_INFINITIES, "ninf "),
    (Flags::NO_SIGNED_ZEROS, "nsz "),
    (Flags::ALLOW_RECIPROCAL, "arcp "),
    (Flags::ALLOW_CONTRACTION, "contract "),
    (Flags::ALLOW_APPROXIMATION, "afn "),
    (Flags::ALLOW_REASSOCIATION, "reassoc "),
];

enum Form {
    /// With the flags that it takes.
    Binary(&'static str, Flags),
    Compare(&'static str),
    Cast(&'static str),
    Intrinsic(&'static str),
}

fn form(op: Op) -> Option<Form> {
    use Form::*;
    let (wraps, floats, none) =
        (Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP, Flags::FLOAT_FREEDOMS, Flags::empty());
    Some(match op {
        Op::Add => Binary("add", wraps),
        Op::Subtract => Binary("sub", wraps),
        Op::Multiply => Binary("mul", wraps),
        Op::ShiftLeft => Binary("shl", wraps),
        Op::SignedDivide | Op::UnsignedDivide | Op::SignedShiftRight | Op::UnsignedShiftRight => {
            Binary(op.info().name, Flags::EXACT)
        }
        Op::SignedRemainder | Op::UnsignedRemainder | Op::And | Op::Or | Op::Xor => {
            Binary(op.info().name, none)
        }
        Op::FloatAdd
        | Op::FloatSubtract
        | Op::FloatMultiply
        | Op::FloatDivide
        | Op::FloatRemainder => Binary(op.info().name, floats),
        Op::Equal => Compare("icmp eq"),
        Op::NotEqual => Compare("icmp ne"),
        Op::SignedLess => Compare("icmp slt"),
        Op::SignedLessEqual => Compare("icmp sle"),
        Op::UnsignedLess => Compare("icmp ult"),
        Op::UnsignedLessEqual => Compare("icmp ule"),
        Op::FloatEqual => Compare("fcmp oeq"),
        Op::FloatNotEqual => Compare("fcmp une"),
        Op::FloatLess => Compare("fcmp olt"),
        Op::FloatLessEqual => Compare("fcmp ole"),
        Op::IsNan => Compare("fcmp uno"),
        Op::Truncate => Cast("trunc"),
        Op::ZeroExtend => Cast("zext"),
        Op::SignExtend => Cast("sext"),
        Op::SignedToFloat => Cast("sitofp"),
        Op::UnsignedToFloat => Cast("uitofp"),
        Op::Bitcast => Cast("bitcast"),
        Op::SignedMin | Op::SignedMax | Op::UnsignedMin | Op::UnsignedMax => {
            Intrinsic(op.info().name)
        }
        Op::FloatAbs | Op::FusedMultiplyAdd | Op::Floor | Op::Ceiling | Op::SquareRoot => {
            Intrinsic(op.info().name)
        }
        Op::Exp2 | Op::Log2 | Op::Exp | Op::Log | Op::Sin | Op::Cos => Intrinsic(op.info().name),
        Op::ReverseBits => Intrinsic("bitreverse"),
        Op::FloatMin => Intrinsic("minnum"),
        Op::FloatMax => Intrinsic("maxnum"),
        Op::MultiplyAdd => Intrinsic("fmuladd"),
        Op::RoundToZero => Intrinsic("trunc"),
        Op::RoundToEven => Intrinsic("roundeven"),
        _ => return None,
    })
}

fn flag_words(flags: Flags) -> String {
    FLAG_WORDS.iter().filter(|(flag, _)| flags.contains(*flag)).map(|(_, word)| *word).collect()
}

impl Writer<'_> {
    /// Calls the intrinsic that is overloaded on an operation's result, with the operation's float freedoms.
    pub fn intrinsic(
        &mut self,
        name: &str,
        operation: &Operation,
        arguments: &[Operand],
    ) -> Operand {
        let is_float = self.module.types.component_type(operation.ty).is_float();
        let flags = if is_float {
            flag_words(operation.flags & Flags::FLOAT_FREEDOMS)
        } else {
            String::new()
        };
        let (ty, name) =
            (self.ty(operation.ty), format!("llvm.{name}.{}", self.suffix(operation.ty)));
        self.call_with(&flags, &ty, &name, arguments)
    }

    /// The same bits in each lane of a scalar or vector type.
    pub fn splat(&mut self, ty: Type, bits: u64) -> Operand {
        match self.module.types.components(ty) {
            1 => self.constant(ty, &Constant::Scalar(bits)),
            lanes => self
                .constant(ty, &Constant::Composite(vec![Constant::Scalar(bits); lanes as usize])),
        }
    }

    pub(super) fn arithmetic(&mut self, instruction: Value) -> Option<Operand> {
        let (operation, operands) = (self.function[instruction], self.operands(instruction));
        self.regular(&operation, &operands).or_else(|| self.irregular(instruction))
    }

    /// Writes an operation that is one instruction or intrinsic of LLVM.
    pub fn regular(&mut self, operation: &Operation, operands: &[Operand]) -> Option<Operand> {
        let (form, ty) = (form(operation.op)?, self.ty(operation.ty));
        let (first, last) = (&operands[0], &operands[operands.len() - 1].text);
        let result = match form {
            Form::Binary(opcode, allowed) => self.emit(
                &ty,
                format_args!("{opcode} {}{first}, {last}", flag_words(operation.flags & allowed)),
            ),
            Form::Compare(opcode) => self.emit(&ty, format_args!("{opcode} {first}, {last}")),
            Form::Cast(opcode) => self.cast(opcode, first, &ty),
            Form::Intrinsic(name) => self.intrinsic(name, operation, operands),
        };
        if let (Op::FloatDivide | Op::SquareRoot, Some(tenths)) =
            (operation.op, self.module.facts(operation.facts).accuracy)
        {
            self.attach(
                "fpmath",
                format!("float 0x{:016X}", f64::from(f32::from(tenths) / 10.0).to_bits()),
            );
        }
        Some(result)
    }

    fn irregular(&mut self, instruction: Value) -> Option<Operand> {
        let (operation, types) = (self.function[instruction], &self.module.types);
        let source = self.function[*self.function.operands(instruction).first()?].ty;
        let (from_bits, to_bits) =
            (types.component_type(source).bits(), types.component_type(operation.ty).bits());
        let (ty, operands) = (self.ty(operation.ty), self.operands(instruction));
        let (first, on_source, no) =
            (&operands[0], Operation { ty: source, ..operation }, Operand::new("i1", false));
        let resize = if to_bits < from_bits { "trunc" } else { "sext" };
        Some(match operation.op {
            Op::Select => self.select(first, &operands[1], &operands[2].text),
            Op::ExtractComponent => {
                self.emit(&ty, format_args!("extractelement {}", list(&operands)))
            }
            Op::InsertComponent => {
                self.emit(&ty, format_args!("insertelement {}", list(&operands)))
            }
            Op::FloatNegate => self.emit(&ty, format_args!("fneg {first}")),
            Op::FloatConvert => {
                self.cast(if to_bits < from_bits { "fptrunc" } else { "fpext" }, first, &ty)
            }
            // Out of range, ours give any value, where LLVM's give poison.
            Op::FloatToSigned | Op::FloatToUnsigned => {
                let whole = self.cast(
                    if operation.op == Op::FloatToSigned { "fptosi" } else { "fptoui" },
                    first,
                    &ty,
                );
                self.emit(&ty, format_args!("freeze {whole}"))
            }
            Op::Not => {
                let ones = self.splat(source, u64::MAX);
                self.binary("xor", first, ones.text)
            }
            Op::Abs => self.intrinsic("abs", &operation, &[first.clone(), no]),
            Op::IsInfinite => {
                let name = format!("llvm.is.fpclass.{}", self.suffix(source));
                self.call(&ty, &name, &[first.clone(), Operand::new("i32", 0x204)])
            }
            Op::CountBits => {
                let count = self.intrinsic("ctpop", &on_source, &operands);
                self.cast(resize, &count, &ty)
            }
            Op::LowestBit => {
                let trailing =
                    self.intrinsic("cttz", &on_source, &[first.clone(), Operand::new("i1", true)]);
                let (lanes, none) = (types.components(source), self.splat(source, u64::MAX));
                let truths = if lanes == 1 { "i1".into() } else { format!("<{lanes} x i1>") };
                let exists = self.emit(&truths, format_args!("icmp ne {first}, zeroinitializer"));
                let position = self.select(&exists, &trailing, none.text);
                self.cast(resize, &position, &ty)
            }
            Op::UnsignedHighestBit => {
                let leading = self.intrinsic("ctlz", &on_source, &[first.clone(), no]);
                let top = self.splat(source, u64::from(from_bits) - 1);
                let position = self.binary("sub", &top, leading.text);
                self.cast(resize, &position, &ty)
            }
            _ => return None,
        })
    }

    pub(super) fn aggregate(&mut self, ty: Type, parts: &[Operand]) -> Operand {
        let empty = Operand::new(self.ty(ty), "undef");
        parts.iter().zip(0..).fold(empty, |whole, (part, index)| {
            let indices = self.part_indices(ty, index);
            self.emit(&whole.ty, format_args!("insertvalue {whole}, {part}, {indices}"))
        })
    }

    pub(super) fn composite(&mut self, instruction: Value) -> Operand {
        let (operation, types) = (self.function[instruction], &self.module.types);
        let (ty, operands, index) =
            (self.ty(operation.ty), self.operands(instruction), operation.immediates[0]);
        match operation.op {
            Op::Construct if types.is_aggregate(operation.ty) => {
                self.aggregate(operation.ty, &operands)
            }
            Op::Construct => self.vector(&operands),
            Op::Swizzle => {
                let (vector, count) = (&operands[0], types.components(operation.ty));
                let lanes = list(
                    (0..count).map(|lane| format!("i32 {}", operation.components().get(lane))),
                );
                self.emit(
                    &ty,
                    format_args!(
                        "shufflevector {vector}, {} poison, <{count} x i32> <{lanes}>",
                        vector.ty
                    ),
                )
            }
            op => {
                let whole = self.function[self.function.operands(instruction)[0]].ty;
                let (noun, place) = match types.is_aggregate(whole) {
                    true => ("value", self.part_indices(whole, index)),
                    false => ("element", format!("i32 {index}")),
                };
                self.emit(&ty, format_args!("{}{noun} {}, {place}", op.info().name, list(operands)))
            }
        }
    }
}
