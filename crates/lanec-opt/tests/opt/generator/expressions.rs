//! Expressions, with the shapes and constants that the combining rules look for.

use lanec_ir::Op::*;
use lanec_ir::{FunctionId, Operation, Reduction, Type, Value};

use super::Generator;

impl Generator<'_> {
    fn constant(&mut self) -> Value {
        let bits = self.pick(&[0, 1, 2, 3, 4, 7, 8, 16, 31, 255, 1 << 31, u32::MAX, u32::MAX - 1]);
        self.builder.i32(bits)
    }

    /// A word below `limit`, which is a power of two.
    pub(super) fn index(&mut self, limit: u32) -> Value {
        let word = match (self.random.u8(..8), self.counters.last()) {
            (0..3, Some(&counter)) => counter,
            (0..6, _) => self.builder.i32(self.random.u32(..)),
            _ => self.word(1),
        };
        self.builder.binary_with(And, word, u64::from(limit) - 1)
    }

    pub(super) fn word(&mut self, depth: u32) -> Value {
        let below = depth.saturating_sub(1);
        match self.random.u8(if depth == 0 { 0..5 } else { 0..24 }) {
            0 if !self.counters.is_empty() => self.pick(&self.counters.clone()),
            0..4 => {
                let variable = self.pick(&self.words.clone());
                self.builder.read(variable)
            }
            4 => self.constant(),
            5..11 => {
                let op = self.pick(&[
                    Add,
                    Add,
                    Subtract,
                    Multiply,
                    And,
                    Or,
                    Xor,
                    SignedMin,
                    UnsignedMin,
                    UnsignedMax,
                ]);
                let (left, right) = (self.word(below), self.word(below));
                self.builder.binary(op, left, right)
            }
            11 | 12 => {
                let divisions = [UnsignedDivide, UnsignedRemainder, SignedDivide, SignedRemainder];
                let op = self.pick(
                    &[&divisions[..], &[ShiftLeft, UnsignedShiftRight, SignedShiftRight]].concat(),
                );
                (0..self.random.u8(1..3)).fold(self.word(below), |left, _| {
                    let right = self.pick(&[1, 2, 3, 8, 16, 31]);
                    self.builder.binary_with(op, left, right)
                })
            }
            13 => {
                let condition = self.condition(below);
                let yes = self.word(below);
                let no = self.word(0);
                self.builder.select(condition, yes, no)
            }
            14 => {
                let widths = [
                    self.pick(&[Type::I8, Type::I16, Type::I64]),
                    self.pick(&[Type::I8, Type::I64]),
                    Type::I32,
                ];
                widths.into_iter().fold(self.word(below), |value, ty| {
                    self.builder.resize(value, ty, self.random.bool())
                })
            }
            15 => {
                let vector = self.vector(depth);
                self.builder.extract(vector, self.random.u32(..4))
            }
            16 => self.wave_sum(below),
            17 => {
                // Scaled, so that fractions count. Nothing here can make a NaN, whose bits would
                // not be defined.
                let float = self.float(depth);
                let scale = self.builder.float(Type::F32, 64.0);
                let scaled = self.builder.binary(FloatMultiply, float, scale);
                self.builder.convert(FloatToSigned, scaled, Type::I32)
            }
            18 if !self.builder.module.functions.is_empty() && self.random.bool() => {
                let callee = FunctionId::from_u32(
                    self.random.u32(..self.builder.module.functions.len() as u32),
                );
                let arguments = [self.word(below), self.pick(&self.arrays.clone())];
                self.builder
                    .instruction(Operation::new(Call, Type::I32).with_callee(callee), &arguments)
            }
            _ => self.loaded_word(),
        }
    }

    pub(super) fn wave_sum(&mut self, depth: u32) -> Value {
        let word = self.word(depth);
        self.builder.instruction(
            Operation::new(WaveReduce, Type::I32).with_reduction(Reduction::Add),
            &[word],
        )
    }

    fn float(&mut self, depth: u32) -> Value {
        if depth == 0 {
            let word = self.word(0);
            let small = self.builder.binary_with(SignedRemainder, word, 5);
            return self.builder.convert(SignedToFloat, small, Type::F32);
        }
        let left = self.float(depth - 1);
        let number = self.pick(&[1.0, -1.0, 4.0, 3.0, 0.1]);
        let (op, right) = match self.random.u8(..5) {
            0 | 1 => {
                let op = self.pick(&[FloatNegate, FloatNegate, FloatAbs, Saturate, Floor, Ceiling]);
                return self.builder.unary(op, left);
            }
            2 => (self.pick(&[FloatAdd, FloatSubtract, FloatMultiply]), self.float(depth - 1)),
            3 => (
                self.pick(&[FloatAdd, FloatSubtract, FloatMultiply, FloatMax]),
                self.builder.zero(Type::F32),
            ),
            _ => (
                self.pick(&[FloatAdd, FloatMultiply, FloatDivide, FloatMin]),
                self.builder.float(Type::F32, number),
            ),
        };
        self.builder.binary(op, left, right)
    }

    pub(super) fn condition(&mut self, depth: u32) -> Value {
        match self.random.u8(if depth == 0 { 0..4 } else { 0..7 }) {
            0..4 => {
                let op = self.pick(&[
                    Equal,
                    NotEqual,
                    SignedLess,
                    SignedLessEqual,
                    UnsignedLess,
                    UnsignedLessEqual,
                ]);
                let (left, right) = (self.word(depth), self.word(0));
                self.builder.compare(op, left, right)
            }
            4 => {
                let opposite = self.condition(depth - 1);
                self.builder.unary(Not, opposite)
            }
            _ => {
                let op = self.pick(&[And, Or, Xor, Equal, NotEqual]);
                let left = self.condition(depth - 1);
                let right = if self.random.bool() {
                    self.condition(0)
                } else {
                    self.builder.bool(self.random.bool())
                };
                self.builder.binary(op, left, right)
            }
        }
    }

    pub(super) fn vector(&mut self, depth: u32) -> Value {
        if depth == 0 {
            return self.builder.read(self.vector);
        }
        let inner = self.vector(depth - 1);
        match self.random.u8(..5) {
            0 => self.builder.swizzle(inner, &[0; 4].map(|_| self.random.u8(..4))),
            1 => {
                let word = self.word(depth - 1);
                self.builder.insert(inner, self.random.u32(..4), word)
            }
            2 => {
                let other = self.vector(0);
                let divisor = self.builder.binary_with(Or, inner, 1);
                self.builder.binary(UnsignedDivide, other, divisor)
            }
            _ => {
                let op = self.pick(&[Add, Subtract, Multiply, Xor]);
                let other = self.vector(depth - 1);
                self.builder.binary(op, inner, other)
            }
        }
    }
}
