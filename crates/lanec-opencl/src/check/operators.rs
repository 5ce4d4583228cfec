//! The operators, by C's rules for scalars and pointers and OpenCL's for vectors.

use lanec_cl_builtins::Number;
use lanec_source::Span;
use lanec_syntax::{BinaryOp, LogicalOp, Parse, Reported, UnaryOp};

use super::conversion::space_holds;
use crate::parse::Parser;
use crate::program::{Kind, NodeId};
use crate::types::{BOOL, INT, Ty, TypeKind, VOID, scalar};

pub(super) fn promoted(number: Number) -> Number {
    if number.is_float() || number.bits() >= 32 { number } else { Number::Int }
}

/// Compares conversion ranks. [`Number`] lists the types in their order, except for `bool`.
fn outranks(a: Number, b: Number) -> bool {
    a != Number::Bool && a > b
}

impl Parser<'_> {
    fn numbers_of(&self, node: NodeId) -> Option<(Number, u8)> {
        self.program.types.numbers(self.program[node].ty)
    }

    fn misfit(&mut self, operator: &str, operands: &[NodeId], span: Span) -> Reported {
        let types: Vec<String> = operands
            .iter()
            .map(|&each| format!("`{}`", self.spell(self.program[each].ty)))
            .collect();
        self.error(span, format!("`{operator}` cannot be applied to {}", types.join(" and ")))
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: NodeId, span: Span) -> Parse<NodeId> {
        let operand = match (op, self.numbers_of(operand)) {
            (UnaryOp::Not, Some((number, 2..))) => {
                let zero = self.integer(scalar(number), 0, span);
                return self.binary(BinaryOp::Equal, operand, zero, span);
            }
            (UnaryOp::Not, _) => self.truth(operand)?,
            (UnaryOp::Complement, Some((number, _))) if number.is_float() => {
                return Err(self.misfit("~", &[operand], span));
            }
            (_, Some((number, 1))) => self.converted(operand, scalar(promoted(number))),
            (_, Some(_)) => operand,
            (_, None) => return Err(self.misfit(op.spelling(), &[operand], span)),
        };
        let folded = self.constant(operand).and_then(|constant| constant.unary(op).ok());
        let node = self.node(
            folded.map_or(Kind::Unary(op, operand), |each| Kind::Number(each.bits)),
            self.program[operand].ty,
            span,
        );
        Ok(if op == UnaryOp::Not { self.converted(node, INT) } else { node })
    }

    /// The type to which two scalars or vectors are converted.
    fn common_type(
        &mut self,
        operator: &str,
        left: NodeId,
        right: NodeId,
        span: Span,
    ) -> Parse<Ty> {
        let (vector, other) = match (self.numbers_of(left), self.numbers_of(right)) {
            (Some((a, 1)), Some((b, 1))) => return Ok(scalar(promoted(a).max(promoted(b)))),
            (Some(a), Some(b)) if a == b => return Ok(self.program[left].ty),
            (Some(_), Some((_, 1))) => (left, right),
            (Some((_, 1)), Some(_)) => (right, left),
            _ => return Err(self.misfit(operator, &[left, right], span)),
        };
        let [(component, _), (number, _)] =
            [vector, other].map(|each| self.numbers_of(each).expect("both are numbers"));
        // Drivers let a constant pass, such as the `1` in `uchar4 + 1`.
        if outranks(number, component)
            && (self.constant(other).is_none() || number.is_float() && !component.is_float())
        {
            let message = format!(
                "a `{}` has a greater rank than the components of the `{}` that it meets",
                number.name(),
                self.spell(self.program[vector].ty)
            );
            return Err(self.error(span, message));
        }
        Ok(self.program[vector].ty)
    }

    /// Converts an operand to `ty`. A scalar counts as a number, even if it is a `bool`.
    fn operand_as(&mut self, node: NodeId, ty: Ty) -> NodeId {
        let node = if self.program[node].ty == BOOL { self.converted(node, INT) } else { node };
        self.converted(node, ty)
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: NodeId,
        right: NodeId,
        span: Span,
    ) -> Parse<NodeId> {
        let (Some((a, components)), Some((b, right_components))) =
            (self.numbers_of(left), self.numbers_of(right))
        else {
            return self.pointer_binary(op, left, right, span);
        };
        let takes_integers = op.is_bitwise() || op == BinaryOp::Remainder;
        if takes_integers && (a.is_float() || b.is_float())
            || op.is_shift() && right_components != 1 && right_components != components
        {
            return Err(self.misfit(op.spelling(), &[left, right], span));
        }
        let ty = match op.is_shift() {
            true if components == 1 => scalar(promoted(a)),
            true => self.program[left].ty,
            false => self.common_type(op.spelling(), left, right, span)?,
        };
        let (left, right) = (self.operand_as(left, ty), self.operand_as(right, ty));
        let node = self.same_type_binary(op, left, right, span);
        Ok(if op.is_comparison() { self.widened_truth(node, ty) } else { node })
    }

    fn same_type_binary(
        &mut self,
        op: BinaryOp,
        left: NodeId,
        right: NodeId,
        span: Span,
    ) -> NodeId {
        let components = self.numbers_of(left).map_or(1, |(_, components)| components);
        let ty = if op.is_comparison() {
            self.program.types.vector(Number::Bool, components)
        } else {
            self.program[left].ty
        };
        let kind = match self
            .constant(left)
            .zip(self.constant(right))
            .and_then(|(a, b)| a.binary(op, b).ok())
        {
            Some(folded) => Kind::Number(folded.bits),
            None => Kind::Binary { op, left, right, may_contract: self.may_contract },
        };
        self.node(kind, ty, span)
    }

    /// Converts booleans to the integers that a comparison of values of type `compared` gives.
    fn widened_truth(&mut self, truth: NodeId, compared: Ty) -> NodeId {
        let ty = match self.program.types.numbers(compared) {
            Some((number, components @ 2..)) => {
                self.program.types.vector(Number::integer(number.bits(), true), components)
            }
            _ => INT,
        };
        self.converted(truth, ty)
    }

    fn pointer_binary(
        &mut self,
        op: BinaryOp,
        left: NodeId,
        right: NodeId,
        span: Span,
    ) -> Parse<NodeId> {
        let types = &self.program.types;
        let address = self.program.types.address(true);
        let [left_type, right_type] = [left, right].map(|each| self.program[each].ty);
        match (op, types.pointee(left_type), types.pointee(right_type)) {
            (BinaryOp::Add, None, Some(_)) => self.pointer_binary(op, right, left, span),
            (BinaryOp::Add | BinaryOp::Subtract, Some(pointee), None)
                if types.is_integer(right_type) =>
            {
                self.step_size(pointee, span)?;
                let count = self.converted(right, address);
                let count = if op == BinaryOp::Add {
                    count
                } else {
                    self.unary(UnaryOp::Negate, count, span)?
                };
                Ok(self.node(Kind::Offset(left, count), left_type, span))
            }
            (BinaryOp::Subtract, Some(a), Some(b)) if a.id == b.id => {
                let size = self.step_size(a, span)?.max(1);
                let ([left, right], size) = (
                    self.addresses(op, left, right, address, span)?,
                    self.integer(address, size.into(), span),
                );
                let bytes = self.same_type_binary(op, left, right, span);
                Ok(self.same_type_binary(BinaryOp::Divide, bytes, size, span))
            }
            (_, a, b) if op.is_comparison() && a.or(b).is_some() => {
                let [left, right] = self.addresses(op, left, right, types.address(false), span)?;
                let truth = self.same_type_binary(op, left, right, span);
                Ok(self.converted(truth, INT))
            }
            _ => Err(self.misfit(op.spelling(), &[left, right], span)),
        }
    }

    fn step_size(&mut self, pointee: Ty, span: Span) -> Parse<u64> {
        if pointee.id == VOID.id { Ok(1) } else { Ok(self.complete_layout(pointee, span)?.size) }
    }

    /// Converts two pointers to integers that can be compared.
    fn addresses(
        &mut self,
        op: BinaryOp,
        left: NodeId,
        right: NodeId,
        integer: Ty,
        span: Span,
    ) -> Parse<[NodeId; 2]> {
        let ty = self
            .common_pointer(left, right)
            .ok_or_else(|| self.misfit(op.spelling(), &[left, right], span))?;
        Ok([left, right].map(|each| {
            // A null pointer need not be the address 0, so it is not folded.
            let pointer = self.converted(each, ty);
            self.node(Kind::Convert(pointer), integer, span)
        }))
    }

    fn common_pointer(&mut self, left: NodeId, right: NodeId) -> Option<Ty> {
        let [left_type, right_type] = [left, right].map(|each| self.program[each].ty);
        match (self.program.types.pointee(left_type), self.program.types.pointee(right_type)) {
            (Some(_), _) if self.is_null(right) => Some(left_type),
            (_, Some(_)) if self.is_null(left) => Some(right_type),
            (Some(a), Some(b)) => {
                let space = [a.space, b.space]
                    .into_iter()
                    .find(|&outer| space_holds(outer, a.space) && space_holds(outer, b.space))?;
                let pointee =
                    Ty { id: if a.id == b.id { a.id } else { VOID.id }, space, ..a.within(b) };
                Some(self.program.types.pointer(pointee))
            }
            _ => None,
        }
    }

    pub(super) fn logical(
        &mut self,
        op: LogicalOp,
        left: NodeId,
        right: NodeId,
        span: Span,
    ) -> Parse<NodeId> {
        if [left, right].iter().any(|&each| matches!(self.numbers_of(each), Some((_, 2..)))) {
            let ty = self.common_type(
                if op == LogicalOp::And { "&&" } else { "||" },
                left,
                right,
                span,
            )?;
            let zero = self.integer(INT, 0, span);
            let [left, right] = [left, right].map(|each| {
                let each = self.operand_as(each, ty);
                let zero = self.converted(zero, ty);
                self.same_type_binary(BinaryOp::NotEqual, each, zero, span)
            });
            let truth = self.same_type_binary(
                if op == LogicalOp::And { BinaryOp::BitAnd } else { BinaryOp::BitOr },
                left,
                right,
                span,
            );
            return Ok(self.widened_truth(truth, ty));
        }
        let (left, right) = (self.truth(left)?, self.truth(right)?);
        let truth = match self.constant(left) {
            Some(constant) if constant.is_true() == (op == LogicalOp::Or) => left,
            Some(_) => right,
            None => self.node(Kind::Logical(op, left, right), BOOL, span),
        };
        Ok(self.converted(truth, INT))
    }

    pub(super) fn conditional(
        &mut self,
        condition: NodeId,
        yes: NodeId,
        no: NodeId,
        span: Span,
    ) -> Parse<NodeId> {
        let [yes_type, no_type] = [yes, no].map(|each| self.program[each].ty);
        if let Some((number, components @ 2..)) = self.numbers_of(condition) {
            return self.vector_conditional(condition, number, components, [yes, no], span);
        }
        let ty = match (self.numbers_of(yes), self.numbers_of(no)) {
            (Some(_), Some(_)) => self.common_type("?:", yes, no, span)?,
            _ if yes_type == VOID || no_type == VOID => VOID,
            _ if yes_type == no_type && !matches!(self.type_kind_of(yes), TypeKind::Block(_)) => {
                yes_type
            }
            _ => self.common_pointer(yes, no).ok_or_else(|| self.misfit("?:", &[yes, no], span))?,
        };
        let condition = self.truth(condition)?;
        let yes = self.operand_as(yes, ty);
        let no = self.operand_as(no, ty);
        Ok(match self.constant(condition) {
            Some(constant) => [no, yes][usize::from(constant.is_true())],
            None => self.node(Kind::Conditional(condition, yes, no), ty, span),
        })
    }

    /// Chooses each component by the sign of the condition's.
    fn vector_conditional(
        &mut self,
        condition: NodeId,
        number: Number,
        components: u8,
        [yes, no]: [NodeId; 2],
        span: Span,
    ) -> Parse<NodeId> {
        let ty = match (self.numbers_of(yes), self.numbers_of(no)) {
            (Some((a, 1)), Some((b, 1))) => {
                self.program.types.vector(if outranks(a, b) { a } else { b }, components)
            }
            _ => self.common_type("?:", yes, no, span)?,
        };
        if number.is_float()
            || self.program.types.numbers(ty).map(|(component, count)| (component.bits(), count))
                != Some((number.bits(), components))
        {
            return Err(self.error(
                span,
                "a vector condition must be of integers, as many and as wide as the components that it chooses",
            ));
        }
        let signed = self.program.types.vector(Number::integer(number.bits(), true), components);
        let truth = match self.program[condition].kind {
            Kind::Convert(truth) if self.numbers_of(truth) == Some((Number::Bool, components)) => {
                truth
            }
            _ => {
                let zero = self.integer(INT, 0, span);
                let condition = self.converted(condition, signed);
                let zero = self.converted(zero, signed);
                self.same_type_binary(BinaryOp::Less, condition, zero, span)
            }
        };
        let (yes, no) = (self.operand_as(yes, ty), self.operand_as(no, ty));
        Ok(self.node(Kind::Conditional(truth, yes, no), ty, span))
    }

    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: NodeId,
        mut value: NodeId,
        gives_old: bool,
        span: Span,
    ) -> Parse<NodeId> {
        self.require_modifiable(target)?;
        let ty = self.program[target].ty.unqualified();
        if let Some(op) = op {
            let current = self.node(Kind::Current, ty, span);
            value = self.binary(op, current, value, span)?;
        }
        let value = self.convert(value, ty)?;
        Ok(self.node(Kind::Assign { target, value, gives_old }, ty, span))
    }
}
