//! Operators.

use lanec_ir::{Op, Scalar};
use lanec_source::{Diagnostic, Span, TokenKind};
use lanec_syntax::{BinaryOp, LogicalOp, StepOp, UnaryOp};

use super::Checker;
use crate::tree::{ExprId, ExprKind, Operator};
use crate::types::{Kind, Numeric, NumericShape, Ty};
use crate::{Version, ast};

fn operator(op: BinaryOp, kind: Kind) -> Operator {
    let chosen = match op {
        BinaryOp::Add => kind.choose(Op::Add, Op::Add, Op::FloatAdd),
        BinaryOp::Subtract => kind.choose(Op::Subtract, Op::Subtract, Op::FloatSubtract),
        BinaryOp::Multiply => kind.choose(Op::Multiply, Op::Multiply, Op::FloatMultiply),
        BinaryOp::Divide => kind.choose(Op::SignedDivide, Op::UnsignedDivide, Op::FloatDivide),
        BinaryOp::Remainder => {
            kind.choose(Op::SignedRemainder, Op::UnsignedRemainder, Op::FloatRemainder)
        }
        BinaryOp::ShiftLeft => Op::ShiftLeft,
        BinaryOp::ShiftRight if kind.is_signed() => Op::SignedShiftRight,
        BinaryOp::ShiftRight => Op::UnsignedShiftRight,
        BinaryOp::BitAnd => Op::And,
        BinaryOp::BitOr => Op::Or,
        BinaryOp::BitXor => Op::Xor,
        BinaryOp::Less | BinaryOp::Greater => {
            kind.choose(Op::SignedLess, Op::UnsignedLess, Op::FloatLess)
        }
        BinaryOp::LessEqual | BinaryOp::GreaterEqual => {
            kind.choose(Op::SignedLessEqual, Op::UnsignedLessEqual, Op::FloatLessEqual)
        }
        BinaryOp::Equal => kind.choose(Op::Equal, Op::Equal, Op::FloatEqual),
        BinaryOp::NotEqual => kind.choose(Op::NotEqual, Op::NotEqual, Op::FloatNotEqual),
    };
    Operator { op: chosen, is_reversed: matches!(op, BinaryOp::Greater | BinaryOp::GreaterEqual) }
}

/// Arithmetic is not done on booleans.
fn promoted(kind: Kind) -> Kind {
    if kind == Kind::Bool { Kind::Int } else { kind }
}

impl Checker<'_> {
    /// Converts an operand to a number. It gives `None` after an error.
    #[inline]
    fn number_operand(&mut self, value: ExprId, operator: TokenKind) -> Option<Numeric> {
        let number = self.program.types.arithmetic(self.type_of(value));
        if number.is_none() {
            self.refuse_operand(value, operator);
        }
        number
    }

    #[cold]
    fn refuse_operand(&mut self, value: ExprId, operator: TokenKind) {
        let ty = self.type_of(value);
        let spelling = operator.punctuation().unwrap_or_default();
        if ty != Ty::Error {
            self.error(
                self.span_of(value),
                format!("`{spelling}` cannot be applied to {}", self.quote(ty)),
            );
        }
    }

    /// Converts an operand that has been found to fit, and warns if that drops components.
    #[inline]
    fn as_operand(&mut self, value: ExprId, number: Numeric) -> ExprId {
        match self.type_of(value) {
            Ty::Numeric(own) if own == number => value,
            Ty::Enum(_) => self.converted(value, number.into()),
            // An operator's own change of kind, such as that of a shift's count, is no mistake.
            Ty::Numeric(own)
                if own.shape.count() <= number.shape.count()
                    && own.shape.converts_to(number.shape) =>
            {
                self.converted(value, number.into())
            }
            _ => self.implicit(value, number.into()),
        }
    }

    fn common_shape(&mut self, left: Numeric, right: Numeric, span: Span) -> Option<NumericShape> {
        let shape = left.shape.common(right.shape);
        if shape.is_none() {
            self.error(
                span,
                format!(
                    "{} and {} have no shape in common",
                    self.quote(left.into()),
                    self.quote(right.into())
                ),
            );
        }
        shape
    }

    /// The type in which a binary operation is done. `None` after an error.
    fn operation_type(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<Numeric> {
        let (first, second) =
            self.number_operand(left, op.token()).zip(self.number_operand(right, op.token()))?;
        let shape = self.common_shape(first, second, span)?;
        if op.is_bitwise() && (first.kind.is_float() || second.kind.is_float()) {
            self.error(span, format!("`{}` takes integers", op.spelling()));
            return None;
        }
        let kind = match first.kind.common(second.kind) {
            common
                if common.is_literal()
                    && (!op.is_comparison()
                        || self.scalar_of(left).is_some() && self.scalar_of(right).is_some()) =>
            {
                common
            }
            common if common.is_literal() => {
                self.concrete_kind(left, first.kind).common(self.concrete_kind(right, second.kind))
            }
            // A literal takes even the count's type, as in DXC.
            _ if op.is_shift() && !first.kind.is_literal() => promoted(first.kind),
            Kind::Bool if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) => Kind::Bool,
            common => promoted(common),
        };
        Some(Numeric { kind, shape })
    }

    /// Float arithmetic, or a comparison, between a literal and a choice among literals.
    fn binary_on_choice(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<ExprId> {
        let [first, second] = [left, right].map(|operand| {
            self.type_of(operand)
                .numeric()
                .map(|number| number.kind)
                .filter(|kind| kind.is_literal())
        });
        let is_float = first?.common(second?).is_float();
        if op.is_bitwise() || !is_float && !op.is_comparison() {
            return None;
        }
        let (choice, is_left) = match [left, right].map(|operand| self.scalar_of(operand)) {
            [None, Some(_)] => (self.as_choice(left)?, true),
            [Some(_), None] => (self.as_choice(right)?, false),
            _ => return None,
        };
        self.for_each_choice(choice, &|this, arm| {
            let (left, right) = if is_left { (arm, right) } else { (left, arm) };
            Some(this.binary(op, left, right, span))
        })
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> ExprId {
        if let Some(call) = self.overloaded_operator(op.token(), &[left, right], span) {
            return call;
        }
        if let Some(choice) = self.binary_on_choice(op, left, right, span) {
            return choice;
        }
        let Some(number) = self.operation_type(op, left, right, span) else {
            return self.poison(span);
        };
        let (left, right) = (self.as_operand(left, number), self.as_operand(right, number));
        let operator = operator(op, number.kind);
        let result = if op.is_comparison() { number.with_kind(Kind::Bool) } else { number }.into();
        if let (Some(first), Some(second)) = (self.scalar_of(left), self.scalar_of(right)) {
            let operands = if operator.is_reversed { [second, first] } else { [first, second] };
            if let Some(folded) = self.fold(operator.op, &operands, result, span) {
                return folded;
            }
            if number.kind.is_literal() {
                let (left, right) = (self.concrete(left), self.concrete(right));
                return self.binary(op, left, right, span);
            }
            self.report(Diagnostic::warning(
                "division-by-zero",
                span,
                "this division has no defined result",
            ));
        }
        self.add(ExprKind::Binary(operator, left, right), result, span)
    }

    #[inline(never)]
    pub(super) fn unary(&mut self, op: UnaryOp, operand: ast::ExprId, span: Span) -> ExprId {
        let operand = self.expression(operand);
        if let Some(call) = self.overloaded_operator(op.token(), &[operand], span) {
            return call;
        }

        let Some(number) = self.number_operand(operand, op.token()) else {
            return self.poison(span);
        };
        let number =
            number.with_kind(if op == UnaryOp::Not { Kind::Bool } else { promoted(number.kind) });
        let operand = self.as_operand(operand, number);
        let op = match op {
            UnaryOp::Plus => return operand,
            UnaryOp::Complement if number.kind.is_float() => {
                return self.invalid(span, "`~` takes integers");
            }
            UnaryOp::Not | UnaryOp::Complement => Op::Not,
            UnaryOp::Negate if number.kind.is_float() => Op::FloatNegate,
            UnaryOp::Negate => {
                let zero = self.constant(Ty::scalar(number.kind), 0, span);
                return self.binary(BinaryOp::Subtract, zero, operand, span);
            }
        };
        let folded = self
            .scalar_of(operand)
            .and_then(|constant| self.fold(op, &[constant], number.into(), span));
        if let Some(folded) = folded.filter(|_| self.float_literals.contains(operand)) {
            self.float_literals.insert(folded);
        }
        folded.unwrap_or_else(|| self.add(ExprKind::Unary(op, operand), number.into(), span))
    }

    #[inline(never)]
    pub(super) fn step(
        &mut self,
        op: StepOp,
        is_postfix: bool,
        operand: ast::ExprId,
        span: Span,
    ) -> ExprId {
        let target = self.expression(operand);
        let (op, token) = match op {
            StepOp::Increment => (BinaryOp::Add, TokenKind::PlusPlus),
            StepOp::Decrement => (BinaryOp::Subtract, TokenKind::MinusMinus),
        };
        let Some(number) = self.number_operand(target, token) else { return self.poison(span) };
        if number.kind == Kind::Bool {
            self.refuse_operand(target, token);
            return self.poison(span);
        }
        let one =
            if number.kind.is_float() { Scalar::from_float(number.kind.ir(), 1.0).bits } else { 1 };
        let one = self.constant(Ty::scalar(number.kind), one, span);
        self.update(op, target, one, is_postfix, span)
    }

    #[inline(never)]
    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: ast::ExprId,
        value: ast::ExprId,
        span: Span,
    ) -> ExprId {
        let (target, value) = (self.expression(target), self.expression(value));
        if let Some(op) = op {
            return self.update(op, target, value, false, span);
        }
        let ty = self.type_of(target);
        if self.program.types.object(ty).is_some_and(|object| object.kind.is_interface()) {
            return self.invalid(span, format!("{} cannot be assigned to", self.quote(ty)));
        }
        self.write_to(target);
        let value = self.implicit(value, ty);
        if let Ty::Object(_) = ty
            && let Some(root) = self.program.root_variable(target)
        {
            self.lint_coherence(root, value);
        }
        self.add(ExprKind::Assign(target, value), ty, span)
    }

    fn update(
        &mut self,
        op: BinaryOp,
        target: ExprId,
        value: ExprId,
        gives_old_value: bool,
        span: Span,
    ) -> ExprId {
        let ty = self.type_of(target);
        let (Some(common), Some(own)) =
            (self.operation_type(op, target, value, span), self.program.types.arithmetic(ty))
        else {
            return self.poison(span);
        };
        self.write_to(target);
        if let Some(given) = self.type_of(value).numeric()
            && !op.is_shift()
            && self.scalar_of(value).is_none()
        {
            self.lint_conversion(value, given, own);
        }
        let number = own.with_kind(common.kind);
        let value = self.as_operand(value, number);
        self.add(
            ExprKind::Update {
                target,
                operator: operator(op, number.kind),
                value,
                gives_old_value,
            },
            ty,
            span,
        )
    }

    /// From HLSL 2021 on, `&&`, `||` and `?:` take a scalar condition and evaluate only what they
    /// need.
    fn short_circuits(&mut self, shape: NumericShape, replacement: &str, span: Span) -> bool {
        let short_circuits = self.options.version >= Version::V2021;
        if short_circuits && shape.count() > 1 {
            let error =
                Diagnostic::error(span, "in HLSL 2021 this operator takes only a scalar condition");
            self.report(error.with_help(format!("for a vector or matrix, use `{replacement}`")));
        }
        short_circuits
    }

    #[inline(never)]
    pub(super) fn logical(
        &mut self,
        op: LogicalOp,
        left: ast::ExprId,
        right: ast::ExprId,
        span: Span,
    ) -> ExprId {
        let (left, right) = (self.expression(left), self.expression(right));
        let (token, name, op) = match op {
            LogicalOp::And => (TokenKind::AmpersandAmpersand, "and", Op::And),
            LogicalOp::Or => (TokenKind::PipePipe, "or", Op::Or),
        };
        if let Some(call) = self.overloaded_operator(token, &[left, right], span) {
            return call;
        }
        let operands = self.number_operand(left, token).zip(self.number_operand(right, token));
        let Some(shape) = operands.and_then(|(left, right)| self.common_shape(left, right, span))
        else {
            return self.poison(span);
        };
        if !self.short_circuits(shape, name, span) {
            let truths = Numeric { kind: Kind::Bool, shape };
            let (left, right) = (self.as_operand(left, truths), self.as_operand(right, truths));
            return self.add(
                ExprKind::Binary(Operator { op, is_reversed: false }, left, right),
                truths.into(),
                span,
            );
        }
        let (left, right) = (self.converted(left, Ty::BOOL), self.converted(right, Ty::BOOL));
        let decided = self.constant(Ty::BOOL, (op == Op::Or).into(), span);
        let (yes, no) = if op == Op::And { (right, decided) } else { (decided, right) };
        self.either(left, yes, no, span)
    }

    fn either(&mut self, condition: ExprId, yes: ExprId, no: ExprId, span: Span) -> ExprId {
        let chosen = self.scalar_of(condition).map(|truth| if truth.bits == 1 { yes } else { no });
        let constant = chosen.filter(|&chosen| self.scalar_of(chosen).is_some());
        constant.unwrap_or_else(|| {
            self.add(ExprKind::Conditional(condition, yes, no), self.type_of(yes), span)
        })
    }

    #[inline(never)]
    pub(super) fn conditional(
        &mut self,
        condition: ast::ExprId,
        yes: ast::ExprId,
        no: ast::ExprId,
        span: Span,
    ) -> ExprId {
        self.lint_choice(condition);
        let [condition, yes, no] = [condition, yes, no].map(|operand| self.expression(operand));
        let Some(test) = self
            .number_operand(condition, TokenKind::Question)
            .filter(|_| !self.any_poisoned(&[yes, no]))
        else {
            return self.poison(span);
        };
        let short_circuits = self.short_circuits(test.shape, "select", span);
        let (first, second) = (self.type_of(yes), self.type_of(no));
        let ty = match (self.program.types.arithmetic(first), self.program.types.arithmetic(second))
        {
            _ if first == second => first,
            (Some(first), Some(second)) => match self.common_shape(first, second, span) {
                Some(shape) => Numeric { kind: first.kind.common(second.kind), shape }.into(),
                None => return self.poison(span),
            },
            _ if self.converts_implicitly(first, second) => second,
            _ if self.converts_implicitly(second, first) => first,
            _ => {
                return self.invalid(
                    span,
                    format!("the two choices are {} and {}", self.quote(first), self.quote(second)),
                );
            }
        };
        if let Some(arms) = ty.numeric().filter(|_| !short_circuits) {
            let Some(shape) = self.common_shape(arms, test, span) else { return self.poison(span) };
            let condition = self.as_operand(condition, Numeric { kind: Kind::Bool, shape });
            let arms = Numeric { shape, ..arms };
            let (yes, no) = (self.as_operand(yes, arms), self.as_operand(no, arms));
            let are_constants =
                [condition, yes, no].iter().all(|&operand| self.scalar_of(operand).is_some());
            return if are_constants {
                self.either(condition, yes, no, span)
            } else {
                self.add(ExprKind::Select(condition, yes, no), arms.into(), span)
            };
        }
        let is_interface =
            self.program.types.object(ty).is_some_and(|object| object.kind.is_interface());
        let is_incomplete = ty != Ty::Void && !self.is_complete(ty);
        if is_interface || is_incomplete {
            return self.invalid(span, format!("`?` cannot choose {}", self.quote(ty)));
        }
        let condition = self.converted(condition, Ty::BOOL);
        let yes = self.converted(yes, ty);
        let no = self.converted(no, ty);
        self.either(condition, yes, no, span)
    }
}
