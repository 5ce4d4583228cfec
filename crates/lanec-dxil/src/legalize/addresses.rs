//! The steps that lead to a pointer, and the sums that they come to.

use lanec_ir::{Builder, Copier, Op, Type, Value};
use smallvec::SmallVec;

/// One step into a struct, an array or a vector.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) through: Type,
    pub(super) index: Index,
}

#[derive(Clone, Copy)]
pub(super) enum Index {
    Constant(u32),
    /// An `i32` of the new function.
    Varying(Value),
}

impl Index {
    pub(super) fn of(builder: &mut Builder, index: Value) -> Index {
        match builder.function.scalar(index) {
            Some(constant) => Index::Constant(constant.signed() as u32),
            None => Index::Varying(builder.resize(index, Type::I32, true)),
        }
    }

    pub(super) fn value(self, builder: &mut Builder) -> Value {
        match self {
            Index::Constant(number) => builder.i32(number),
            Index::Varying(value) => value,
        }
    }
}

pub(super) struct Chain {
    /// The pointer of the source function at which the steps start.
    pub(super) root: Value,
    pub(super) steps: SmallVec<[Step; 4]>,
}

impl Chain {
    pub(super) fn new(copier: &mut Copier, builder: &mut Builder, pointer: Value) -> Chain {
        let source = copier.source;
        let mut chain = Chain { root: pointer, steps: SmallVec::new() };
        loop {
            let operation = &source[chain.root];
            let operands = source.operands(chain.root);
            let index = match operation.op {
                Op::Member => Index::Constant(operation.member()),
                Op::Element if let Some(constant) = source.scalar(operands[1]) => {
                    Index::Constant(constant.signed() as u32)
                }
                Op::Element => {
                    let index = copier.get(builder, operands[1]);
                    Index::of(builder, index)
                }
                _ => break,
            };
            chain.steps.push(Step { through: operation.accessed_type(), index });
            chain.root = operands[0];
        }
        chain.steps.reverse();
        chain
    }
}

/// A sum whose constant term is kept apart, so that neighbouring accesses share the rest.
#[derive(Clone, Copy, Default)]
pub(super) struct Offset {
    pub(super) varying: Option<Value>,
    pub(super) fixed: u32,
}

impl Offset {
    pub(super) fn plus(self, number: u32) -> Offset {
        Offset { fixed: self.fixed.wrapping_add(number), ..self }
    }

    /// Adds `index * stride`.
    pub(super) fn advance(self, builder: &mut Builder, index: Index, stride: u32) -> Offset {
        match index {
            Index::Constant(number) => self.plus(number.wrapping_mul(stride)),
            Index::Varying(index) => {
                let distance = builder.binary_with(Op::Multiply, index, stride.into());
                let sum = self.varying.map_or(distance, |it| builder.binary(Op::Add, it, distance));
                Offset { varying: Some(sum), ..self }
            }
        }
    }

    pub(super) fn scale(self, builder: &mut Builder, factor: u32) -> Offset {
        let varying = self.varying.map(|it| builder.binary_with(Op::Multiply, it, factor.into()));
        Offset { varying, fixed: self.fixed.wrapping_mul(factor) }
    }

    pub(super) fn total(self, builder: &mut Builder) -> Value {
        match self.varying {
            Some(varying) => builder.binary_with(Op::Add, varying, self.fixed.into()),
            None => builder.i32(self.fixed),
        }
    }
}
