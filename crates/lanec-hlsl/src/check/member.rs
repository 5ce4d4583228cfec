//! Members, swizzles and subscripts.

use lanec_ir::{BufferKind, Dimension};
use lanec_source::{Diagnostic, Span, TokenKind};

use super::Checker;
use super::scope::{Entity, Resolved};
use crate::Version;
use crate::ast::{self, Name, Path, PathSegment};
use crate::tree::{ExprId, ExprKind, Picks};
use crate::types::{Kind, Numeric, NumericShape, Object, ObjectKind, StructId, Ty};

impl Checker<'_> {
    #[inline(never)]
    pub(super) fn member(&mut self, base: ExprId, name: Name, span: Span) -> ExprId {
        let base = self.unwrapped(base);
        match self.type_of(base) {
            Ty::Error => base,
            Ty::Struct(id)
                if let Some(Entity::Field(owner, index)) =
                    self.scopes.declared_in(self.records[id].scope, name.symbol) =>
            {
                self.field_of(base, owner, index, span)
            }
            Ty::Struct(id) => {
                match self.resolve_segment(
                    Some(self.records[id].scope),
                    &PathSegment { name, arguments: None },
                    |_| true,
                ) {
                    Some(resolved) => self.member_value(base, resolved, span),
                    None => self.poison(span),
                }
            }
            Ty::Numeric(numeric) => self.swizzle(base, numeric, name, span),
            ty if let Some(patch) = self
                .program
                .types
                .object(ty)
                .filter(|object| object.kind.is_interface() && object.number > 0)
                && self.text(name.symbol) == "Length" =>
            {
                self.constant(Ty::UINT, patch.number.into(), span)
            }
            ty @ Ty::Array(_)
                if self.options.version == Version::V2016 && self.text(name.symbol) == "Length" =>
            {
                self.constant(Ty::UINT, self.program.types.part_count(ty).into(), span)
            }
            other => self.invalid(
                name.span,
                format!("{} has no member named `{}`", self.quote(other), self.text(name.symbol)),
            ),
        }
    }

    /// Finds what `base.path` names in a struct. It gives `None` after an error.
    pub(super) fn resolve_member(&mut self, owner: StructId, path: Path) -> Option<Resolved> {
        let scope = self.records[owner].scope;
        match &self.unit[path.segments] {
            [only] => self.resolve_segment(Some(scope), only, |_| true),
            [first, ..] if self.lookup_in(scope, first.name.symbol).is_some() => {
                let outer = std::mem::replace(&mut self.scope, scope);
                let resolved = self.resolve(path);
                self.scope = outer;
                resolved
            }
            _ => self.resolve(path),
        }
    }

    #[inline(never)]
    pub(super) fn qualified_member(&mut self, base: ExprId, path: Path, span: Span) -> ExprId {
        let base = self.unwrapped(base);
        match self.type_of(base) {
            Ty::Struct(id) if let Some(resolved) = self.resolve_member(id, path) => {
                self.member_value(base, resolved, span)
            }
            Ty::Struct(_) | Ty::Error => self.poison(span),
            other => self.invalid(span, format!("{} has no such member", self.quote(other))),
        }
    }

    pub(super) fn member_value(&mut self, base: ExprId, resolved: Resolved, span: Span) -> ExprId {
        match resolved.entity {
            Entity::Field(owner, index) => self.field_of(base, owner, index, span),
            _ => self.named_value(resolved, span),
        }
    }

    pub(super) fn field_of(
        &mut self,
        base: ExprId,
        owner: StructId,
        index: u32,
        span: Span,
    ) -> ExprId {
        let base = self.upcast(base, owner);
        let field = self.program.types.structs[owner].fields[index as usize];
        if self.type_of(base) == Ty::Error {
            return base;
        }
        let slot = self.add(
            ExprKind::Slot(base, field.slot),
            self.program.types.part(Ty::Struct(owner), field.slot),
            span,
        );
        field.bits.map_or(slot, |bits| self.add(ExprKind::BitField(slot, bits), field.ty, span))
    }

    fn swizzle(&mut self, base: ExprId, numeric: Numeric, name: Name, span: Span) -> ExprId {
        if numeric.shape.is_long() {
            return self.invalid(
                name.span,
                "a vector of more than four components has no swizzles; index it with `[]`",
            );
        }
        let text = self.text(name.symbol);
        let Some(picks) = (if numeric.shape.is_matrix() {
            matrix_picks(text, numeric.shape)
        } else {
            vector_picks(text, numeric.shape)
        }) else {
            return self.invalid(
                name.span,
                format!("`{text}` is not a swizzle of {}", self.quote(numeric.into())),
            );
        };
        let shape = NumericShape::of_components(picks.count.into());
        if numeric.shape == NumericShape::Scalar {
            return self.converted(base, Numeric { shape, ..numeric }.into());
        }

        self.add(ExprKind::Swizzle(base, picks), Numeric { shape, ..numeric }.into(), span)
    }

    #[inline(never)]
    pub(super) fn subscript(
        &mut self,
        written_base: ast::ExprId,
        written_index: ast::ExprId,
        span: Span,
    ) -> ExprId {
        // `texture.mips[level][position]` and `texture.sample[index][position]`.
        if let ast::ExprKind::Index { base, index: detail } = self.unit[written_base].kind
            && let ast::ExprKind::Member { base, name } = self.unit[base].kind
            && matches!(self.text(name.symbol), "mips" | "sample")
        {
            let [object, detail, index] =
                [base, detail, written_index].map(|operand| self.expression(operand));
            let texture = self.program.types.object(self.type_of(object)).and_then(Object::texture);
            if texture.is_some_and(|texture| {
                if self.text(name.symbol) == "mips" {
                    texture.has_levels()
                } else {
                    texture.multisampled
                }
            }) {
                let detail = self.implicit(detail, Ty::UINT);
                return self.index_into(object, index, Some(detail), span);
            }
            let member = self.member(object, name, span);
            let inner = self.index_into(member, detail, None, span);
            return self.index_into(inner, index, None, span);
        }
        let (base, index) = (self.expression(written_base), self.expression(written_index));
        self.index_into(base, index, None, span)
    }

    fn index_into(
        &mut self,
        base: ExprId,
        index: ExprId,
        detail: Option<ExprId>,
        span: Span,
    ) -> ExprId {
        let base = self.unwrapped(base);
        let ty = self.type_of(base);
        let (element, index_type) = match (ty, self.program.types.object(ty)) {
            _ if self.any_poisoned(&[base, index]) => return self.poison(span),
            (Ty::Struct(_), _) => {
                let call = self.overloaded_operator(TokenKind::OpenBracket, &[base, index], span);
                return call.unwrap_or_else(|| {
                    self.invalid(span, format!("{} has no `operator[]`", self.quote(ty)))
                });
            }
            (
                Ty::Array(_)
                | Ty::Numeric(Numeric {
                    shape: NumericShape::Vector(_) | NumericShape::Matrix(..),
                    ..
                }),
                _,
            ) => {
                return self.plain_index(base, index, self.program.types.part_count(ty), span);
            }
            (_, Some(patch))
                if matches!(patch.kind, ObjectKind::InputPatch | ObjectKind::OutputPatch) =>
            {
                return self.plain_index(base, index, patch.number, span);
            }
            (
                _,
                Some(Object {
                    kind: ObjectKind::Buffer(BufferKind::Structured, _), element, ..
                }),
            ) => (element, Ty::UINT),
            (_, Some(Object { kind: ObjectKind::Texture(texture), element, .. }))
                if !matches!(texture.dimension, Dimension::Cube | Dimension::Subpass) =>
            {
                (
                    element,
                    Numeric {
                        kind: Kind::Uint,
                        shape: NumericShape::of_components(texture.coordinate_components()),
                    }
                    .into(),
                )
            }
            (_, Some(object)) if let Some(element) = self.node_element(object) => {
                (element, Ty::UINT)
            }
            (_, Some(Object { kind: ObjectKind::Heap { of_samplers }, .. })) => (
                self.program.types.object_type(Object::new(
                    ObjectKind::Descriptor { of_sampler: of_samplers },
                    Ty::Void,
                )),
                Ty::UINT,
            ),
            _ => return self.invalid(span, format!("{} cannot be indexed", self.quote(ty))),
        };
        let index = self.implicit(index, index_type);
        self.add(ExprKind::Element { object: base, index, detail: detail.into() }, element, span)
    }

    /// Indexes something that has `count` elements, or an unknown number if `count` is 0.
    fn plain_index(&mut self, base: ExprId, index: ExprId, count: u32, span: Span) -> ExprId {
        let index = match self.program.types.arithmetic(self.type_of(index)) {
            Some(number) if number.shape.count() == 1 => {
                self.converted(index, number.kind.choose(Ty::INT, Ty::UINT, Ty::INT))
            }
            _ => {
                return self.invalid(
                    self.span_of(index),
                    format!(
                        "an index is a scalar, and this is {}",
                        self.quote(self.type_of(index))
                    ),
                );
            }
        };
        let index = if self.is_known(index) { self.folded(index) } else { index };
        if let Some(constant) =
            self.scalar_of(index).filter(|constant| count > 0 && constant.bits >= count.into())
        {
            let message = format!(
                "index {} is outside {}",
                constant.signed(),
                self.quote(self.type_of(base))
            );
            // An array of one that ends a struct stands for as many as its buffer holds.
            let is_open_ended = count == 1
                && matches!(self.type_of(base), Ty::Array(_))
                && matches!(self.program.expressions[base].kind, ExprKind::Slot(whole, slot)
                    if slot + 1 == self.program.types.part_count(self.type_of(whole)));
            if !is_open_ended {
                self.report(Diagnostic::error_by_default("array-bounds", span, message));
            }
        }
        self.add(ExprKind::Index(base, index), self.program.types.part(self.type_of(base), 0), span)
    }
}

fn collect_picks(indices: impl Iterator<Item = Option<u32>>) -> Option<Picks> {
    let mut picks = Picks { indices: [0; 4], count: 0 };
    for index in indices {
        *picks.indices.get_mut(usize::from(picks.count))? = index? as u8;
        picks.count += 1;
    }
    (picks.count > 0).then_some(picks)
}

fn vector_picks(text: &str, shape: NumericShape) -> Option<Picks> {
    let letters = if text.starts_with(['x', 'y', 'z', 'w']) { b"xyzw" } else { b"rgba" };
    let component = |letter| {
        letters[..shape.count() as usize]
            .iter()
            .position(|&known| known == letter)
            .map(|component| component as u32)
    };
    collect_picks(text.bytes().map(component))
}

/// `_m00_m11` counts from 0, and `_11_22` from 1.
fn matrix_picks(text: &str, shape: NumericShape) -> Option<Picks> {
    let (separator, first) = if text.starts_with("_m") { ("_m", b'0') } else { ("_", b'1') };
    collect_picks(text.strip_prefix(separator)?.split(separator).map(|position| {
        let &[row, column] = position.as_bytes() else { return None };
        let [row, column] = [row, column].map(|digit| u32::from(digit.wrapping_sub(first)));
        (row < shape.rows() && column < shape.columns()).then(|| row * shape.columns() + column)
    }))
}
