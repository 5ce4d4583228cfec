//! Constants, initialisers and specialisation constants.

use lanec_ir::{self as ir, Constant, Global, GlobalKind, NumberKind, Scalar, Type, Value};
use spirv::{Decoration, Op};

use super::{Flavour, Id, Numbers, Words, Writer};

/// A 32-bit operand, which may be known while the module is written.
#[derive(Clone, Copy)]
pub(crate) enum Word {
    Known(u32),
    Computed(Id),
}

/// A number as an instruction spells it.
pub(crate) fn literal(bits: u64, width: u32) -> impl Iterator<Item = u32> {
    [bits as u32, (bits >> 32) as u32].into_iter().take(width.div_ceil(32) as usize)
}

impl<'m, F: Flavour<'m>> Writer<'m, F> {
    /// The first of `words` is the type.
    pub(crate) fn constant(&mut self, op: Op, words: &[u32]) -> Id {
        self.once(op, words, |writer| writer.distinct_constant(op, words[0], &words[1..]))
    }

    pub(crate) fn distinct_constant(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.sections.declarations.push_parts(op, &[ty, id], operands);
        id
    }

    pub(crate) fn word(&mut self, bits: u32) -> Id {
        self.scalar(Type::I32, bits.into())
    }

    pub(crate) fn word_of(&mut self, value: Value) -> Word {
        self.function
            .scalar(value)
            .map_or_else(|| Word::Computed(self.id(value)), |known| Word::Known(known.bits as u32))
    }

    pub(crate) fn word_id(&mut self, word: Word) -> Id {
        match word {
            Word::Known(bits) => self.word(bits),
            Word::Computed(id) => id,
        }
    }

    pub(crate) fn scalar(&mut self, scalar: Type, bits: u64) -> Id {
        self.splat(Numbers::new(scalar, 1), bits)
    }

    pub(crate) fn float(&mut self, numbers: Numbers, value: f64) -> Id {
        self.splat(numbers, Scalar::from_float(numbers.scalar, value).bits)
    }

    /// The same bits in every component.
    pub(crate) fn splat(&mut self, numbers: Numbers, bits: u64) -> Id {
        let mut words = Words::from_slice(&[self.number_type(numbers)]);
        let op = if numbers.components > 1 {
            words.extend(std::iter::repeat_n(
                self.splat(numbers.with_components(1), bits),
                numbers.components as usize,
            ));
            Op::ConstantComposite
        } else if numbers.scalar == Type::BOOL {
            if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }
        } else {
            words.extend(literal(bits, numbers.scalar.bits()));
            Op::Constant
        };
        self.constant(op, &words)
    }

    /// A constant of words, in a type with a sign.
    pub(crate) fn signed_constant(&mut self, value: Value) -> Id {
        let numbers = self.numbers_of(value).signed(true);
        if let Some(scalar) = self.function.splat_scalar(value) {
            return self.splat(numbers, scalar.bits);
        }
        let mut words = Words::from_slice(&[self.number_type(numbers)]);
        if self.function[value].op != ir::Op::Composite {
            return self.constant(Op::ConstantNull, &words);
        }
        words.extend(
            self.function.operands(value).iter().map(|&component| self.signed_constant(component)),
        );
        self.constant(Op::ConstantComposite, &words)
    }

    pub(crate) fn undefined(&mut self, ty: Id) -> Id {
        self.constant(Op::Undef, &[ty])
    }

    pub(crate) fn initializer(&mut self, ty: Type, constant: &Constant) -> Id {
        let mut words = Words::from_slice(&[self.ty(ty)]);
        match constant {
            Constant::Scalar(bits) => self.splat(self.numbers(ty), *bits),
            Constant::Zero | Constant::Undefined => self.constant(Op::ConstantNull, &words),
            Constant::Address { .. } => self.unsupported("an address in an initialiser"),
            Constant::Composite(parts) => {
                for (part, index) in parts.iter().zip(0..) {
                    words.push(self.initializer(
                        self.module.types.part(ty, index).unwrap_or(Type::VOID),
                        part,
                    ));
                }
                self.constant(Op::ConstantComposite, &words)
            }
        }
    }

    pub(super) fn floating(&mut self, value: Value) -> Id {
        let operation = self.function[value];
        let mut words = Words::from_slice(&[self.ty(operation.ty)]);
        match operation.op {
            ir::Op::Scalar => self.scalar(operation.ty, operation.bits()),
            ir::Op::Zero => self.constant(Op::ConstantNull, &words),
            ir::Op::Specialized => self.specialized(operation.global()),
            ir::Op::Composite => {
                words.extend(self.ids(self.function.operands(value)));
                self.constant(Op::ConstantComposite, &words)
            }
            // Also what is left of an instruction that was refused.
            _ => self.undefined(words[0]),
        }
    }

    pub(crate) fn specialized(&mut self, global: Global) -> Id {
        let data = &self.module.globals[global];
        let GlobalKind::Specialization { id: number, default_bits, kind } = data.kind else {
            return 0;
        };
        self.once(Op::SpecConstant, &[global.as_u32()], |writer| {
            let value = writer.numbers(data.ty);
            let shown = match kind {
                NumberKind::Bool => Numbers::new(Type::BOOL, 1),
                _ => value.signed(kind == NumberKind::Signed),
            };
            let (value_type, shown_type) = (writer.number_type(value), writer.number_type(shown));
            let default = Scalar::new(data.ty, default_bits);
            let bits =
                if kind == NumberKind::Signed { default.signed() as u64 } else { default.bits };
            let id = match (shown.scalar, bits) {
                (Type::BOOL, 0) => writer.distinct_constant(Op::SpecConstantFalse, shown_type, &[]),
                (Type::BOOL, _) => writer.distinct_constant(Op::SpecConstantTrue, shown_type, &[]),
                _ => {
                    let words: Words = literal(bits, data.ty.bits()).collect();
                    writer.distinct_constant(Op::SpecConstant, shown_type, &words)
                }
            };
            writer.decorate(id, Decoration::SpecId, &[number]);
            writer.name(id, &data.name);
            if shown == value {
                return id;
            }
            let zero = writer.splat(value, 0);
            let conversion: &[u32] = match shown.scalar {
                Type::BOOL => &[Op::Select as u32, id, writer.splat(value, 1), zero],
                _ => &[Op::IAdd as u32, id, zero],
            };
            writer.distinct_constant(Op::SpecConstantOp, value_type, conversion)
        })
    }
}
