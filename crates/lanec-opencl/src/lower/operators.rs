//! Arithmetic and conversions.

use lanec_cl_builtins::Number;
use lanec_ir::{Facts, Flags, Op, Operation, Type, Value};
use lanec_syntax::{BinaryOp, UnaryOp};

use super::Lowerer;
use crate::program::{Kind, NodeId};
use crate::types::{Ty, TypeKind};

/// What OpenCL allows to single-precision division and square roots, in tenths of a unit in the
/// last place.
const DIVISION_ACCURACY: u16 = 25;
pub(super) const SQUARE_ROOT_ACCURACY: u16 = 30;

impl Lowerer<'_, '_, '_> {
    fn numbers(&self, node: NodeId) -> (Number, u8) {
        self.program
            .types
            .numbers(self.program[node].ty)
            .expect("an operand of arithmetic is a number")
    }

    pub(super) fn is_nonzero(&mut self, value: Value) -> Value {
        let ty = self.builder.type_of(value);
        let zero = self.builder.zero(ty);
        let is_float = self.builder.module.types.component_type(ty).is_float();
        self.builder.compare(if is_float { Op::FloatNotEqual } else { Op::NotEqual }, value, zero)
    }

    /// Converts booleans to integers, where true is 1 in a scalar and all ones in a vector.
    pub(super) fn truth_as(&mut self, truth: Value, ty: Type) -> Value {
        let yes = if ty.is_float() {
            self.builder.float(ty, 1.0)
        } else {
            self.builder.int(ty, if ty.is_scalar() { 1 } else { !0 })
        };
        let no = self.builder.zero(ty);
        self.builder.select(truth, yes, no)
    }

    pub(super) fn convert(&mut self, value: Value, from: Ty, to: Ty) -> Value {
        let types = &self.program.types;
        let ty = self.value_type(to);
        let address = Number::integer(self.unit.options.address_bits, false).ir();
        match (types.kind(from), types.kind(to)) {
            (TypeKind::Number(Number::Bool, _), TypeKind::Number(..)) => self.truth_as(value, ty),
            (TypeKind::Number(..), TypeKind::Number(Number::Bool, _)) => self.is_nonzero(value),
            (TypeKind::Number(from, _), TypeKind::Number(to, _)) => {
                from.convert(self.builder, value, to)
            }
            (TypeKind::Number(from, _), _) => {
                let value = if from == Number::Bool {
                    self.truth_as(value, address)
                } else {
                    self.builder.resize(value, address, from.is_signed())
                };
                self.builder.emit(Op::IntToPointer, ty, &[value])
            }
            (_, TypeKind::Number(Number::Bool, _)) => {
                let null = self.builder.zero(self.builder.type_of(value));
                let [value, null] = [value, null]
                    .map(|pointer| self.builder.emit(Op::PointerToInt, address, &[pointer]));
                self.builder.compare(Op::NotEqual, value, null)
            }
            (_, TypeKind::Number(..)) => {
                let bits = self.builder.emit(Op::PointerToInt, address, &[value]);
                self.builder.resize(bits, ty, false)
            }
            _ if self.builder.type_of(value) == ty => value,
            _ => self.builder.emit(Op::SpaceCast, ty, &[value]),
        }
    }

    /// Reinterprets a value's bits. A vector of three components has the size of one of four.
    pub(super) fn reinterpret(&mut self, mut value: Value, ty: Type) -> Value {
        let from = self.builder.function[value].ty;
        let types = &mut self.builder.module.types;
        let (from_components, to_components) = (types.components(from), types.components(ty));
        let padded = if to_components == 3 && from_components != 3 {
            types.vector(types.component_type(ty), 4)
        } else {
            ty
        };
        if from_components == 3 && to_components != 3 {
            value = self.builder.swizzle(value, &[0, 1, 2, 2]);
        }
        let value = self.builder.bitcast(value, padded);
        if padded == ty { value } else { self.builder.shorten(value, 3) }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: NodeId) -> Value {
        let value = self.value(operand);
        let numbers = self.numbers(operand);
        match op {
            UnaryOp::Plus => value,
            UnaryOp::Not | UnaryOp::Complement => self.builder.unary(Op::Not, value),
            UnaryOp::Negate if numbers.0.is_float() => self.builder.unary(Op::FloatNegate, value),
            UnaryOp::Negate => {
                let zero = self.builder.zero(self.builder.type_of(value));
                self.builder.binary(Op::Subtract, zero, value)
            }
        }
    }

    /// The target of a compound assignment is read last, as in clang.
    pub(super) fn operands(&mut self, left: NodeId, right: NodeId) -> [Value; 2] {
        if self.is_current(left) {
            let right = self.value(right);
            return [self.value(left), right];
        }
        [self.value(left), self.value(right)]
    }

    fn is_current(&self, node: NodeId) -> bool {
        match self.program[node].kind {
            Kind::Convert(inner) | Kind::Splat(inner) => self.is_current(inner),
            kind => matches!(kind, Kind::Current),
        }
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: NodeId,
        right: NodeId,
        may_contract: bool,
    ) -> Value {
        use Op::*;
        let (number, components) = self.numbers(left);
        if may_contract
            && number.is_float()
            && let Some(fused) = self.multiply_add(op, left, right)
        {
            return fused;
        }
        let [mut a, mut b] = self.operands(left, right);
        match op {
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
                b = self.builder.binary_with(And, b, u64::from(number.bits()) - 1)
            }
            BinaryOp::Greater | BinaryOp::GreaterEqual => (a, b) = (b, a),
            _ => {}
        }
        let ops = match op {
            BinaryOp::Add => [Add, Add, FloatAdd],
            BinaryOp::Subtract => [Subtract, Subtract, FloatSubtract],
            BinaryOp::Multiply => [Multiply, Multiply, FloatMultiply],
            BinaryOp::Divide => [SignedDivide, UnsignedDivide, FloatDivide],
            BinaryOp::Remainder => [SignedRemainder, UnsignedRemainder, FloatRemainder],
            BinaryOp::ShiftLeft => [ShiftLeft; 3],
            BinaryOp::ShiftRight => [SignedShiftRight, UnsignedShiftRight, UnsignedShiftRight],
            BinaryOp::BitAnd => [And; 3],
            BinaryOp::BitOr => [Or; 3],
            BinaryOp::BitXor => [Xor; 3],
            BinaryOp::Less | BinaryOp::Greater => [SignedLess, UnsignedLess, FloatLess],
            BinaryOp::LessEqual | BinaryOp::GreaterEqual => {
                [SignedLessEqual, UnsignedLessEqual, FloatLessEqual]
            }
            BinaryOp::Equal => [Equal, Equal, FloatEqual],
            BinaryOp::NotEqual => [NotEqual, NotEqual, FloatNotEqual],
        };
        if op.is_comparison() {
            return self.builder.compare(number.choose(ops), a, b);
        }
        let mut operation = Operation::new(number.choose(ops), self.builder.type_of(a));
        if number.is_float() {
            operation.flags = self.builder.float_freedoms
                - if may_contract { Flags::empty() } else { Flags::ALLOW_CONTRACTION };
        }
        // Only scalars are promoted, so only their overflow is undefined.
        operation.flags.set(
            Flags::NO_SIGNED_WRAP,
            number.is_signed()
                && components == 1
                && matches!(operation.op, Add | Subtract | Multiply),
        );
        if operation.op == FloatDivide {
            operation.facts = self.accuracy(number, DIVISION_ACCURACY);
        }
        self.builder.instruction(operation, &[a, b])
    }

    pub(super) fn accuracy(&mut self, number: Number, tenths: u16) -> lanec_ir::FactSet {
        let is_loose = number == Number::Float && !self.unit.options.exact_division_and_square_root;
        self.builder
            .module
            .intern_facts(Facts { accuracy: is_loose.then_some(tenths), ..Facts::default() })
    }

    /// C lets a product be fused with the sum that it is an operand of, and with no other.
    fn multiply_add(&mut self, op: BinaryOp, left: NodeId, right: NodeId) -> Option<Value> {
        let factors = |node: NodeId| match (op, self.program[node].kind) {
            (
                BinaryOp::Add | BinaryOp::Subtract,
                Kind::Binary { op: BinaryOp::Multiply, left, right, .. },
            ) => Some([left, right]),
            _ => None,
        };
        let (mut operands, subtracted) = match (factors(left), factors(right)) {
            (Some([a, b]), _) => ([a, b, right].map(|each| self.value(each)), 2),
            (_, Some([a, b])) if self.is_current(left) => {
                ([a, b, left].map(|each| self.value(each)), 0)
            }
            (_, Some([a, b])) => {
                let [addend, a, b] = [left, a, b].map(|each| self.value(each));
                ([a, b, addend], 0)
            }
            _ => return None,
        };
        if op == BinaryOp::Subtract {
            operands[subtracted] = self.builder.unary(Op::FloatNegate, operands[subtracted]);
        }
        Some(self.builder.emit(Op::MultiplyAdd, self.builder.type_of(operands[0]), &operands))
    }
}
