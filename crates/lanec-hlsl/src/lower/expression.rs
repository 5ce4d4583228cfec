//! Expressions.

use lanec_ir::{AddressSpace, BufferKind, Flags, Hint, ImageOperands, Major, Op, Value, Values};

use super::place::is_leaf;
use super::statement::MAX_NESTED_CHAIN;
use super::{Address, Lowerer, Memory, Operand, Place, View};
use crate::layout::Rules;
use crate::tree::{Expr, ExprId, ExprKind, Operator, Picks};
use crate::types::{Kind, Numeric, NumericShape, ObjectKind, Ty};

/// Whether a place is wanted for writing, which keeps its components apart, or only for reading.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Read,
    Write,
}

/// The operands of one `?:`.
type Link = (ExprId, ExprId, ExprId);

impl<'a> Lowerer<'a, '_> {
    /// A scalar, vector or handle.
    pub(crate) fn value(&mut self, expression: ExprId) -> Value {
        let place = self.place(expression, Purpose::Read);
        self.load(&place, self.program.type_of(expression))
    }

    /// The expression's value now, whatever is evaluated later.
    pub(super) fn operand(&mut self, expression: ExprId) -> Operand {
        let place = self.place(expression, Purpose::Read);
        let ty = self.program.type_of(expression);
        Operand { place: self.snapshot(&place, ty), ty }
    }

    fn rows_of(&mut self, expression: ExprId) -> Values {
        let place = self.place(expression, Purpose::Read);
        self.rows(&place, self.program.expressions[expression].numeric(&self.program.types))
    }

    pub(super) fn place(&mut self, expression: ExprId, purpose: Purpose) -> Place {
        let expression = &self.program.expressions[expression];
        let outer_span = std::mem::replace(&mut self.ir.span, expression.span);
        self.depth += 1;
        let is_cut_short = !self.afford(1) && !matches!(expression.ty, Ty::Object(_));
        let place = if is_cut_short {
            self.undefined(expression.ty)
        } else {
            self.expression(expression, purpose)
        };
        self.depth -= 1;
        self.ir.span = outer_span;
        place
    }

    fn expression(&mut self, expression: &Expr, purpose: Purpose) -> Place {
        let program = self.program;
        let ty = expression.ty;
        match expression.kind {
            ExprKind::Error => self.undefined(ty),
            ExprKind::Constant(bits) => {
                let kind = expression.numeric(&program.types).kind;
                let constant = self.ir.int(kind.ir(), bits);
                Place::Value(self.limit_precision(constant, kind))
            }
            ExprKind::String(index) => Place::Value(self.ir.i32(index)),
            ExprKind::Variable(variable) => self.variable(variable),
            ExprKind::Slot(base, slot) => {
                let place = self.place(base, purpose);
                if let Ty::Struct(id) = program.type_of(base)
                    && let Some(decorations) =
                        &program.types.structs[id].slots[slot as usize].decorations.0
                {
                    self.interface.require(decorations);
                }
                self.part(&place, program.type_of(base), slot)
            }
            ExprKind::BitField(word, bits) => {
                let place = self.place(word, purpose);
                self.bit_field(place, program.type_of(word), Some(bits))
            }
            ExprKind::Index(base, index) => {
                let place = self.place(base, purpose);
                let index = self.value(index);
                self.index(&place, program.type_of(base), index)
            }
            ExprKind::Swizzle(base, picks) => self.swizzle(base, picks, purpose),
            ExprKind::Contents(object) => Place::Memory(self.object_contents(object)),
            ExprKind::Element { object, index, detail } => {
                self.element(object, index, detail.expand(), ty)
            }
            ExprKind::Convert(operand) => {
                let place = self.place(operand, purpose);
                let from = program.type_of(operand);
                match (purpose, from, ty) {
                    (Purpose::Write, Ty::Numeric(from), Ty::Numeric(to)) if from != to => {
                        self.truncated_place(&place, from, to)
                    }
                    (
                        Purpose::Write,
                        Ty::Array(_) | Ty::Struct(_),
                        Ty::Array(_) | Ty::Struct(_),
                    ) if program.types.contents(ty).objects == 0 => {
                        self.prefix_place(&place, from, ty)
                    }
                    _ => self.convert(&place, from, ty),
                }
            }
            ExprKind::Fresh => self.allocate(ty, false),
            ExprKind::Temporary(operand) => {
                let place = self.place(operand, Purpose::Read);
                self.duplicate(&place, ty, false)
            }
            ExprKind::Flatten(list) => {
                let operands: Vec<Operand> =
                    program.list(list).iter().map(|&operand| self.operand(operand)).collect();
                self.flatten(&operands, ty)
            }
            ExprKind::Unary(op, operand) => {
                let rows: Values =
                    self.rows_of(operand).into_iter().map(|row| self.ir.unary(op, row)).collect();
                Place::of_rows(&rows, expression.numeric(&program.types).shape)
            }
            ExprKind::Binary(operator, left, right) => {
                let (left_rows, right_rows) = (self.rows_of(left), self.rows_of(right));
                self.arithmetic(
                    operator,
                    &left_rows,
                    &right_rows,
                    program.expressions[left].numeric(&program.types),
                )
            }
            ExprKind::Conditional(condition, yes, no)
                if ty != Ty::Void && self.links_from(no).nth(MAX_NESTED_CHAIN).is_some() =>
            {
                self.flat_conditional_chain((condition, yes, no))
            }
            ExprKind::Conditional(condition, yes, no) => self.conditional(condition, yes, no),
            ExprKind::Select(condition, yes, no) => {
                let [conditions, yes, no] =
                    [condition, yes, no].map(|operand| self.rows_of(operand));
                let rows: Values = (0..yes.len())
                    .map(|row| self.ir.select(conditions[row], yes[row], no[row]))
                    .collect();
                Place::of_rows(&rows, expression.numeric(&program.types).shape)
            }
            ExprKind::Assign(target, value) => {
                let value = match ty {
                    Ty::Object(_) if let Some(declared) = program.decorations_of(target) => {
                        self.operand_for(value, declared)
                    }
                    _ => self.operand(value),
                };
                let value = value.place;
                let target = self.place(target, Purpose::Write);
                self.assign(target, ty, value, purpose)
            }
            ExprKind::Update { target, operator, value, gives_old_value } => {
                let work_type = program.expressions[value].numeric(&program.types);
                let right = self.rows_of(value);
                let target = self.place(target, Purpose::Write);
                let old = self.snapshot(&target, ty);
                let left = self.convert(&old, ty, work_type.into());
                let left = self.rows(&left, work_type);
                let result = self.arithmetic(operator, &left, &right, work_type);
                let new = self.convert(&result, work_type.into(), ty);
                let new = self.assign(target, ty, new, purpose);
                if gives_old_value { old } else { new }
            }
            ExprKind::Comma(first, second) => {
                self.place(first, Purpose::Read);
                self.place(second, purpose)
            }
            ExprKind::Call(function, arguments) => self.call(function, program.list(arguments)),
            ExprKind::Intrinsic(intrinsic, arguments) => {
                self.intrinsic(intrinsic, program.list(arguments), ty)
            }
        }
    }

    /// Gives the target if that is to be written again, and else what it holds: for a bit-field,
    /// the bits that fit.
    fn assign(&mut self, target: Place, ty: Ty, value: Place, purpose: Purpose) -> Place {
        self.store(&target, ty, &value);
        match &target {
            _ if purpose == Purpose::Write => target,
            Place::View(view) if matches!(**view, View::Bits { .. }) => self.snapshot(&target, ty),
            _ => value,
        }
    }

    fn swizzle(&mut self, base: ExprId, picks: Picks, purpose: Purpose) -> Place {
        let place = self.place(base, purpose);
        let numeric = self.program.expressions[base].numeric(&self.program.types);
        let is_in_memory = matches!(place, Place::Memory(_) | Place::Parts(_));
        match picks.as_slice() {
            &[only] if purpose == Purpose::Write || is_in_memory => {
                self.scalar_at(&place, numeric, only.into())
            }
            components if purpose == Purpose::Read && !numeric.shape.is_matrix() => {
                let vector = self.load(&place, numeric.into());
                Place::Value(self.ir.swizzle(vector, components))
            }
            components
                if !numeric.shape.is_matrix()
                    && components.iter().copied().eq(0..numeric.shape.count() as u8) =>
            {
                place
            }
            &[only] => self.scalar_at(&place, numeric, only.into()),
            components => components
                .iter()
                .map(|&component| self.scalar_at(&place, numeric, component.into()))
                .collect(),
        }
    }

    fn object_contents(&mut self, object: ExprId) -> Memory {
        let handle = self.value(object);
        match self.program.types.object(self.program.type_of(object)) {
            Some(pointer) if pointer.kind == ObjectKind::Pointer => {
                self.at_address(handle, pointer.element, pointer.number)
            }
            _ => self.contents(handle),
        }
    }

    /// The memory at a device address. An alignment of 0 means the type's own.
    pub(crate) fn at_address(&mut self, address: Value, ty: Ty, alignment: u32) -> Memory {
        let rules = Rules::of_buffer(BufferKind::Structured, self.options);
        let laid = self.types().laid(ty, Major::Column, rules);
        let pointer = self.ir.module.types.pointer(AddressSpace::Global);
        let pointer = Address::Pointer(self.ir.emit(Op::IntToPointer, pointer, &[address]));
        let alignment = if alignment == 0 { laid.extent.alignment } else { alignment };
        if !alignment.is_power_of_two() {
            self.error(self.ir.span, "an alignment is a power of two");
        }
        Memory { alignment, ..Memory::external(pointer, laid.ty, false) }
    }

    fn element(&mut self, object: ExprId, index: ExprId, detail: Option<ExprId>, ty: Ty) -> Place {
        let kind = self
            .program
            .types
            .object(self.program.type_of(object))
            .expect("only objects have elements")
            .kind;
        if let ObjectKind::Heap { .. } = kind {
            return Place::Value(self.value(index));
        }
        let handle = self.value(object);
        let detail = detail.map(|detail| self.value(detail));
        let index = self.value(index);
        if let ObjectKind::Node { .. } = kind {
            return self.node_element(handle, index, ty);
        }
        let ObjectKind::Texture(texture) = kind else {
            let array = self.contents(handle);
            return Place::Memory(self.element_of(array, index));
        };
        let detail = Some(detail.unwrap_or_else(|| self.ir.i32(0)));
        let level = detail.filter(|_| texture.has_levels());
        let sample = detail.filter(|_| texture.multisampled);
        let operands =
            ImageOperands { coordinate: Some(index), level, sample, ..ImageOperands::default() };
        View::Texel { image: handle, operands }.into()
    }

    /// Runs `emit` with the precision that a kind asks for.
    pub(crate) fn with_precision<T>(&mut self, kind: Kind, emit: impl FnOnce(&mut Self) -> T) -> T {
        let is_relaxed = kind.is_minimum_precision() && self.options.target.relaxes_precision;
        self.ir.float_freedoms.set(Flags::RELAXED_PRECISION, is_relaxed);
        let result = emit(self);
        self.ir.float_freedoms.remove(Flags::RELAXED_PRECISION);
        result
    }

    fn arithmetic(
        &mut self,
        operator: Operator,
        left: &[Value],
        right: &[Value],
        numeric: Numeric,
    ) -> Place {
        let rows = self.with_precision(numeric.kind, |this| {
            let rows = left.iter().zip(right).map(|(&left, &right)| match operator.op {
                op if operator.is_reversed => this.ir.compare(op, right, left),
                op if op.info().result == lanec_ir::Pattern::Bools => {
                    this.ir.compare(op, left, right)
                }
                op @ (Op::ShiftLeft | Op::SignedShiftRight | Op::UnsignedShiftRight) => {
                    let count =
                        this.ir.binary_with(Op::And, right, (numeric.kind.ir().bits() - 1).into());
                    this.ir.binary(op, left, count)
                }
                op => this.ir.binary(op, left, right),
            });
            rows.collect::<Values>()
        });
        let is_comparison = operator.op.info().result == lanec_ir::Pattern::Bools;
        let kind = if is_comparison { Kind::Bool } else { numeric.kind };
        let rows: Values = rows.iter().map(|&row| self.limit_precision(row, kind)).collect();
        Place::of_rows(&rows, numeric.shape)
    }

    fn conditional(&mut self, condition: ExprId, yes: ExprId, no: ExprId) -> Place {
        let condition = self.value(condition);
        let ty = self.program.type_of(yes);
        if let Some(truth) = self.ir.function.scalar(condition) {
            return self.place(if truth.bits == 1 { yes } else { no }, Purpose::Read);
        }
        let is_number = matches!(
            ty,
            Ty::Numeric(Numeric { shape: NumericShape::Scalar | NumericShape::Vector(_), .. })
        );
        if is_number && self.is_cheap(yes, 3) && self.is_cheap(no, 3) {
            let (yes, no) = (self.value(yes), self.value(no));
            return Place::Value(self.ir.select(condition, yes, no));
        }
        let result = (ty != Ty::Void).then(|| self.allocate(ty, false));
        self.ir.begin_if(condition, Hint::None);
        for arm in [yes, no] {
            if arm == no {
                self.ir.begin_else();
            }
            let value = self.place(arm, Purpose::Read);
            result.iter().for_each(|result| self.store(result, ty, &value));
        }
        self.ir.end();
        result.unwrap_or_else(|| self.undefined(ty))
    }

    /// The choices that each are the last operand of the one before.
    fn links_from(&self, first: ExprId) -> impl Iterator<Item = Link> + use<'a> {
        let program = self.program;
        let link = move |expression: ExprId| match program.expressions[expression].kind {
            ExprKind::Conditional(condition, yes, no) => Some((condition, yes, no)),
            _ => None,
        };
        std::iter::successors(link(first), move |&(_, _, no)| link(no))
    }

    fn flat_conditional_chain(&mut self, first @ (_, _, mut last): Link) -> Place {
        let ty = self.program.type_of(last);
        let result = self.allocate(ty, false);
        let block = self.ir.begin_block();
        let give = |this: &mut Self, arm| {
            let value = this.place(arm, Purpose::Read);
            this.store(&result, ty, &value);
        };
        for (condition, yes, no) in std::iter::once(first).chain(self.links_from(last)) {
            self.link_of_chain(condition, Hint::None, block, |this| give(this, yes));
            last = no;
        }
        if self.ir.is_reachable() {
            give(self, last);
        }
        self.ir.end();
        result
    }

    /// Whether an expression is small, and harmless to evaluate when it is not needed.
    fn is_cheap(&self, expression: ExprId, depth: u32) -> bool {
        let Expr { kind, ty, .. } = self.program.expressions[expression];
        let cheap = |operand| depth > 0 && self.is_cheap(operand, depth - 1);
        match kind {
            ExprKind::Constant(_) => true,
            ExprKind::Variable(variable) => {
                is_leaf(ty)
                    && matches!(
                        self.places.get(&variable),
                        Some(Place::Value(_) | Place::Variable { .. })
                    )
            }
            ExprKind::Swizzle(operand, _)
            | ExprKind::Convert(operand)
            | ExprKind::Unary(_, operand) => cheap(operand),
            ExprKind::Binary(operator, left, right) => {
                !operator.op.has(lanec_ir::Traits::PARTIAL) && cheap(left) && cheap(right)
            }
            _ => false,
        }
    }
}
