//! Implicit conversions and casts.

use lanec_ir::{BufferKind, Scalar};
use lanec_source::{Diagnostic, Span};

use super::Checker;
use super::constant::converted_scalar;
use crate::Version;
use crate::tree::{Expr, ExprId, ExprKind};
use crate::types::{Kind, Numeric, NumericShape, ObjectKind, StructId, Ty};

impl Checker<'_> {
    /// The struct in a `ConstantBuffer` or `TextureBuffer`.
    #[inline]
    pub(super) fn block_contents(&self, ty: Ty) -> Option<Ty> {
        let object = self.program.types.object(ty)?;
        matches!(object.kind, ObjectKind::Buffer(BufferKind::Constant | BufferKind::Texture, _))
            .then_some(object.element)
    }

    /// A `ConstantBuffer<T>` as its `T`, and anything else as it is.
    #[inline]
    pub(super) fn unwrapped(&mut self, value: ExprId) -> ExprId {
        self.block_contents(self.type_of(value))
            .map_or(value, |ty| self.add(ExprKind::Contents(value), ty, self.span_of(value)))
    }

    pub(super) fn converts_implicitly(&self, from: Ty, to: Ty) -> bool {
        let types = &self.program.types;
        match (from, to) {
            (Ty::Numeric(from), Ty::Numeric(to)) => from.shape.converts_to(to.shape),
            _ if types.are_alike(from, to) || from == Ty::Error || to == Ty::Error => true,
            (Ty::Enum(id), Ty::Numeric(_)) => !types.enums[id].is_scoped,
            (Ty::Struct(derived), Ty::Struct(base))
                if types.path_to_base(derived, base).is_some() =>
            {
                true
            }
            (Ty::Numeric(number), Ty::Enum(id)) => {
                !types.enums[id].is_scoped
                    && number.shape == NumericShape::Scalar
                    && number.kind.is_integer()
            }
            (Ty::Array(from), Ty::Array(to)) if types.arrays[to].length.is_none() => {
                types.are_alike(types.arrays[from].element, types.arrays[to].element)
                    && types.contents(Ty::Array(to)).objects > 0
            }
            (Ty::Array(from), Ty::Array(to)) if types.arrays[from].length.is_none() => {
                types.are_alike(types.arrays[from].element, types.arrays[to].element)
                    && types.object(types.arrays[to].element).is_some()
            }
            // Arrays with the same scalars are interchangeable, and so were structs before HLSL
            // 2021.
            (Ty::Struct(_), Ty::Struct(_)) | (Ty::Array(_), Ty::Array(_)) => {
                (self.options.version < Version::V2021 || matches!(to, Ty::Array(_)))
                    && self.leaves(from).is_some()
                    && self.leaves(from) == self.leaves(to)
            }
            (Ty::Object(from), Ty::Object(to)) => {
                let to = types.objects[to].kind;
                to.is_resource()
                    && types.objects[from].kind
                        == ObjectKind::Descriptor {
                            of_sampler: matches!(to, ObjectKind::Sampler { .. }),
                        }
            }
            (Ty::Object(_), Ty::Struct(_)) => self
                .block_contents(from)
                .is_some_and(|contents| self.converts_implicitly(contents, to)),
            _ => false,
        }
    }

    /// The types of the scalars and objects in a type, in order, unless there are very many.
    #[inline(never)]
    pub(super) fn leaves(&self, ty: Ty) -> Option<Vec<Ty>> {
        const MAX_LEAVES: u32 = 1 << 16;
        let types = &self.program.types;
        match ty {
            _ if types.contents(ty).total() > MAX_LEAVES => None,
            _ if types.contents(ty).total() == 0 => Some(Vec::new()),
            Ty::Numeric(numeric) => {
                Some(vec![Ty::scalar(numeric.kind); numeric.shape.count() as usize])
            }
            Ty::Array(_) => {
                Some(self.leaves(types.part(ty, 0))?.repeat(types.part_count(ty) as usize))
            }
            Ty::Struct(id) => types.structs[id]
                .fields
                .iter()
                .map(|field| self.leaves(field.ty))
                .collect::<Option<Vec<_>>>()
                .map(|all| all.concat()),
            _ => Some(vec![ty]),
        }
    }

    /// Whether the leaves of `sources` can be poured into `to`: each object must meet one of its
    /// own type.
    pub(super) fn objects_line_up(&self, sources: &[Ty], to: Ty) -> bool {
        let holds_objects = |&ty: &Ty| self.program.types.contents(ty).objects > 0;
        if !sources.iter().chain([&to]).any(holds_objects) {
            return true;
        }
        let given: Option<Vec<Vec<Ty>>> =
            sources.iter().map(|&source| self.leaves(source)).collect();
        let fits = |(from, to): (Ty, Ty)| {
            !holds_objects(&from) && !holds_objects(&to) || self.converts_implicitly(from, to)
        };
        given
            .zip(self.leaves(to))
            .is_some_and(|(given, wanted)| given.concat().into_iter().zip(wanted).all(fits))
    }

    #[inline]
    pub(super) fn implicit(&mut self, value: ExprId, to: Ty) -> ExprId {
        if self.type_of(value) == to { value } else { self.implicit_to_another(value, to) }
    }

    fn implicit_to_another(&mut self, value: ExprId, to: Ty) -> ExprId {
        let Expr { ty: from, span, .. } = self.program.expressions[value];
        match (from, to) {
            (Ty::Numeric(source), Ty::Numeric(target))
                if source.shape.converts_to(target.shape) =>
            {
                if source.shape.count() > target.shape.count() {
                    self.report_truncation(from, to, span);
                }
                if source.kind != target.kind {
                    self.lint_conversion(value, source, target);
                }
                self.converted_number(value, source.kind, target, to)
            }
            _ if self.converts_implicitly(from, to) => self.converted(value, to),
            _ => self.refuse_conversion(from, to, span),
        }
    }

    #[cold]
    fn report_truncation(&mut self, from: Ty, to: Ty, span: Span) {
        let message = format!("{} is truncated to {}", self.quote(from), self.quote(to));
        self.report(Diagnostic::warning("conversion", span, message));
    }

    #[cold]
    fn refuse_conversion(&mut self, from: Ty, to: Ty, span: Span) -> ExprId {
        let error = Diagnostic::error(
            span,
            format!("{} cannot be converted to {}", self.quote(from), self.quote(to)),
        );
        self.report(if self.can_cast(from, to) {
            error.with_help("a cast can do it")
        } else {
            error
        });
        self.poison(span)
    }

    fn can_cast(&self, from: Ty, to: Ty) -> bool {
        let types = &self.program.types;
        let is_pointer =
            |ty| types.object(ty).is_some_and(|object| object.kind == ObjectKind::Pointer);
        let from = self.block_contents(from).filter(|_| from != to).unwrap_or(from);
        match (types.arithmetic(from), types.arithmetic(to)) {
            _ if to == Ty::Void || self.converts_implicitly(from, to) => true,
            (Some(from), Some(to)) => from.shape.converts_to(to.shape),
            (source, target)
                if (is_pointer(from) || is_pointer(to)) && !matches!(to, Ty::Struct(_)) =>
            {
                source.or(target).is_some_and(|number| {
                    number.shape == NumericShape::Scalar && number.kind.is_integer()
                })
            }
            _ if !self.is_complete(to)
                || !self.is_complete(from)
                || matches!(to, Ty::Object(_) | Ty::String) =>
            {
                false
            }
            (Some(scalar), None) if scalar.shape.count() == 1 => true,
            _ => {
                types.contents(from).total() >= types.contents(to).total()
                    && self.objects_line_up(&[from], to)
            }
        }
    }

    pub(super) fn cast(&mut self, value: ExprId, to: Ty, span: Span) -> ExprId {
        let from = self.type_of(value);
        if !self.can_cast(from, to) {
            return self.invalid(
                span,
                format!("{} cannot be cast to {}", self.quote(from), self.quote(to)),
            );
        }
        self.converted(value, to)
    }

    /// Makes a conversion that has been found to be allowed.
    pub(super) fn converted(&mut self, value: ExprId, to: Ty) -> ExprId {
        let (Expr { ty: from, span, .. }, types) =
            (self.program.expressions[value], &self.program.types);
        match (from, to, types.arithmetic(from), types.arithmetic(to)) {
            _ if from == to => value,
            (_, _, Some(source), Some(target)) => {
                self.converted_number(value, source.kind, target, to)
            }
            (Ty::Error, ..) | (_, Ty::Error, ..) => self.poison(span),
            (_, _, Some(source), None)
                if source.kind.is_literal() && self.scalar_of(value).is_none() =>
            {
                let retyped = self.retype_literal(value, source.kind.concrete());
                self.add(ExprKind::Convert(retyped), to, span)
            }
            (Ty::Struct(derived), Ty::Struct(base), ..)
                if types.path_to_base(derived, base).is_some() =>
            {
                self.upcast(value, base)
            }
            _ if self.block_contents(from).is_some() && !types.are_alike(from, to) => {
                let contents = self.unwrapped(value);
                self.converted(contents, to)
            }
            _ => self.add(ExprKind::Convert(value), to, span),
        }
    }

    /// `to` is `target` or an enum of it, and not the value's own type.
    fn converted_number(&mut self, value: ExprId, from: Kind, target: Numeric, to: Ty) -> ExprId {
        let Expr { kind, span, .. } = self.program.expressions[value];
        let operand = match kind {
            ExprKind::Constant(bits) => {
                match converted_scalar(Scalar { ty: from.ir(), bits }, from, target.kind) {
                    Some(constant) if target.shape == NumericShape::Scalar => {
                        return self.constant(to, constant.bits, span);
                    }
                    Some(constant) => self.constant(Ty::scalar(target.kind), constant.bits, span),
                    None => value,
                }
            }
            _ if from.is_literal() => match self.retype_literal(value, target.kind) {
                retyped if self.type_of(retyped) == to => return retyped,
                retyped => retyped,
            },
            _ => value,
        };
        self.add(ExprKind::Convert(operand), to, span)
    }

    /// Converts a number to another kind, and keeps its shape.
    pub(super) fn with_kind(&mut self, value: ExprId, kind: Kind) -> ExprId {
        let ty = self.type_of(value);
        match self.program.types.arithmetic(ty) {
            Some(number) if number.kind != kind || matches!(ty, Ty::Enum(_)) => {
                let target = number.with_kind(kind);
                self.converted_number(value, number.kind, target, target.into())
            }
            _ => value,
        }
    }

    /// The part of a struct that is one of its bases.
    pub(super) fn upcast(&mut self, mut value: ExprId, base: StructId) -> ExprId {
        let derived = match self.type_of(value) {
            Ty::Struct(derived) if derived != base => derived,
            _ => return value,
        };
        let Some(path) = self.program.types.path_to_base(derived, base) else {
            let message = format!(
                "this member belongs to {}, not to {}",
                self.quote(Ty::Struct(base)),
                self.quote(Ty::Struct(derived))
            );
            return self.invalid(self.span_of(value), message);
        };
        for slot in path {
            value = self.add(
                ExprKind::Slot(value, slot),
                self.program.types.part(self.type_of(value), slot),
                self.span_of(value),
            );
        }
        value
    }
}
