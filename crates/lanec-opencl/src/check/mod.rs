//! Gives expressions their types, folding those of constant scalars as it goes.

mod access;
mod call;
mod clang_calls;
mod constants;
mod conversion;
mod initializer;
mod operators;
mod overloads;
mod special_calls;
mod statement;

use lanec_cl_builtins::Number;
use lanec_ir::AddressSpace;
use lanec_source::{Span, Symbol};
use lanec_syntax::literal::{FloatLiteral, FloatSuffix, IntegerLiteral};
use lanec_syntax::{BinaryOp, Expr, ExprId, ExprKind, Name, Parse, StepOp};

pub(crate) use self::overloads::Builtins;
pub(crate) use self::statement::Jumps;
use crate::parse::{OwnExpr, Parser};
use crate::program::{Kind, Node, NodeId, Storage};
use crate::types::{INT, Ty, TypeKind, VOID, scalar};

impl Parser<'_> {
    pub(crate) fn node(&mut self, kind: Kind, ty: Ty, span: Span) -> NodeId {
        self.program.nodes.push(Node { kind, ty, span })
    }

    fn type_kind_of(&self, node: NodeId) -> TypeKind {
        self.program.types.kind(self.program[node].ty)
    }

    /// Checks an expression as a value: an object is read, and an array decays to a pointer.
    pub(crate) fn value(&mut self, expression: ExprId) -> Parse<NodeId> {
        let node = self.check(expression)?;
        self.read(node)
    }

    /// Checks an expression. If it names an object, the object is not read.
    pub(crate) fn check(&mut self, expression: ExprId) -> Parse<NodeId> {
        let Expr { kind, span } = self.tree[expression];
        match kind {
            ExprKind::Extension(OwnExpr::Checked(node)) => Ok(node),
            ExprKind::Integer(literal) => Ok(self.integer_literal(literal, span)),
            ExprKind::Float(literal) => Ok(self.float_literal(literal, span)),
            ExprKind::Char(value) => Ok(self.integer(INT, value.into(), span)),
            ExprKind::String(bytes) => self.string_object(self.tree[bytes].to_vec(), span),
            ExprKind::Unary { op, operand } => {
                self.value(operand).and_then(|operand| self.unary(op, operand, span))
            }
            ExprKind::Step { op, is_postfix, operand } => {
                let target = self.check(operand)?;
                let one = self.integer(scalar(Number::Char), 1, span);
                let op = if op == StepOp::Increment { BinaryOp::Add } else { BinaryOp::Subtract };
                self.assignment(Some(op), target, one, is_postfix, span)
            }
            ExprKind::AddressOf(operand) => {
                self.check(operand).and_then(|object| self.address_of(object, span))
            }
            ExprKind::Dereference(operand) => {
                self.value(operand).and_then(|pointer| self.dereference(pointer, span))
            }
            ExprKind::Binary { op, left, right } => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.binary(op, left, right, span)
            }
            ExprKind::Logical { op, left, right } => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.logical(op, left, right, span)
            }
            ExprKind::Assign { op, target, value } => {
                let target = self.check(target)?;
                let value = self.value(value)?;
                self.assignment(op, target, value, false, span)
            }
            ExprKind::Conditional { condition, if_true, if_false } => {
                let condition = self.value(condition)?;
                let if_true = self.value(if_true)?;
                let if_false = self.value(if_false)?;
                self.conditional(condition, if_true, if_false, span)
            }
            ExprKind::Comma { left, right } => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                Ok(self.node(Kind::Comma(left, right), self.program[right].ty, span))
            }
            ExprKind::Call { callee, arguments } => self.call(callee, arguments, span),
            ExprKind::Index { base, index } => {
                let base = self.check(base)?;
                let index = self.value(index)?;
                self.index(base, index, span)
            }
            ExprKind::Member { base, name } => {
                self.check(base).and_then(|base| self.member_of(base, name, span))
            }
            ExprKind::Cast { ty, operand } => {
                self.value(operand).and_then(|operand| self.cast(operand, ty, span))
            }
            ExprKind::SizeOfType(ty) => self.size_of(ty, span),
            ExprKind::SizeOfExpr(operand) => {
                self.check(operand).and_then(|node| self.size_of(self.program[node].ty, span))
            }
            ExprKind::Extension(OwnExpr::Function(..)) | ExprKind::Name(_) => Err(self.error(
                span,
                "a function can only be called: OpenCL C does not allow pointers to functions",
            )),
            ExprKind::InitializerList(_) | ExprKind::Extension(OwnExpr::Designated(..)) => {
                Err(self.error(span, "a list in braces or a designator cannot stand here"))
            }
        }
    }

    fn size_of(&mut self, ty: Ty, span: Span) -> Parse<NodeId> {
        let size = if ty.id == VOID.id { 1 } else { self.complete_layout(ty, span)?.size };
        Ok(self.integer(self.program.types.address(false), size.into(), span))
    }

    fn integer_literal(&mut self, literal: IntegerLiteral, span: Span) -> NodeId {
        let fits = |number: &Number| {
            let has_sign = if number.is_signed() {
                !literal.is_unsigned
            } else {
                literal.is_unsigned || literal.radix != 10
            };
            let is_wide_enough = literal.longs == 0 || number.bits() == 64;
            has_sign
                && is_wide_enough
                && u128::from(literal.value) >> (number.bits() - u32::from(number.is_signed())) == 0
        };
        let number = [Number::Int, Number::UInt, Number::Long]
            .into_iter()
            .find(fits)
            .unwrap_or(Number::ULong);
        self.integer(scalar(number), literal.value.into(), span)
    }

    fn float_literal(&mut self, literal: FloatLiteral, span: Span) -> NodeId {
        let number = match literal.suffix {
            FloatSuffix::Half => Number::Half,
            FloatSuffix::Float => Number::Float,
            _ if self.options.single_precision_constants || !self.options.has_doubles() => {
                Number::Float
            }
            _ => Number::Double,
        };
        self.node(
            Kind::Number(lanec_ir::Scalar::from_float(number.ir(), literal.value).bits),
            scalar(number),
            span,
        )
    }

    /// Makes a constant array of the bytes and a terminating zero.
    pub(crate) fn string_object(&mut self, bytes: Vec<u8>, span: Span) -> Parse<NodeId> {
        let ty = self.program.types.array(
            scalar(Number::Char).in_space(AddressSpace::Constant),
            Some(bytes.len() as u32 + 1),
        );
        let variable = self.new_variable(Name { symbol: Symbol::EMPTY, span }, ty, Storage::Static);
        self.program.variables[variable].initializer =
            Some(self.characters(&bytes, scalar(Number::Char), span));
        Ok(self.node(Kind::Temporary(variable), ty, span))
    }
}
