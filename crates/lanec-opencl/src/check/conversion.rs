//! Reading objects, and conversions: implicit ones, casts, `as_` functions and vector literals.

use lanec_cl_builtins::{Number, Overload};
use lanec_ir::AddressSpace;
use lanec_source::{Diagnostic, Span};
use lanec_syntax::{ExprId, List, Parse};
use smallvec::SmallVec;

use super::constants::kind_of;
use crate::parse::Parser;
use crate::program::{Initializer, Kind, Node, NodeId};
use crate::types::{BOOL, INT, Ty, TypeKind, VOID, scalar, space_name};

/// How well a value converts to a type, from the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Exact,
    Qualified,
    WiderSpace,
    Promoted,
    Converted,
    ConvertedAndQualified,
    Splatted,
    /// This conversion and the next are allowed, but draw a warning.
    LessQualified,
    OtherPointee,
}

pub(super) fn space_holds(outer: Option<AddressSpace>, inner: Option<AddressSpace>) -> bool {
    match (outer, inner) {
        (Some(AddressSpace::Generic), _) => inner != Some(AddressSpace::Constant),
        (
            Some(AddressSpace::Global),
            Some(AddressSpace::GlobalDevice | AddressSpace::GlobalHost),
        ) => true,
        _ => outer == inner,
    }
}

impl Parser<'_> {
    pub(crate) fn read(&mut self, node: NodeId) -> Parse<NodeId> {
        let Node { kind, ty, span } = self.program[node];
        let value_type = match self.program.types.kind(ty) {
            TypeKind::Array(..) => {
                let first = self.integer(INT, 0, span);
                return self
                    .index(node, first, span)
                    .and_then(|first| self.address_of(first, span));
            }
            _ if ty.space.is_none() => return Ok(node),
            TypeKind::Void => return Ok(self.node(Kind::Convert(node), VOID, span)),
            TypeKind::Atomic(_) => {
                return Err(
                    self.error(span, "an atomic object is read only by the atomic functions")
                );
            }
            TypeKind::Record(_) => self.complete_layout(ty, span).map(|_| ty.unqualified())?,
            _ => ty.unqualified(),
        };
        let known = match kind {
            Kind::Variable(variable, _) if ty.is_const && !ty.is_volatile => {
                self.program[variable].initializer.as_ref()
            }
            _ => self.program.known_initializer(node),
        };
        // A sampler or a block with static storage has no memory, so its initialiser always
        // replaces it.
        let is_plain = |value: NodeId| match self.program[value].kind {
            Kind::Block(block) => self.program[block]
                .captures
                .is_some_and(|captures| self.program.types.size(self.program[captures].ty) == 4),
            Kind::Builtin(..) => self.type_kind_of(value) == TypeKind::Sampler,
            kind => matches!(kind, Kind::Number(_)),
        };
        let kind = match known {
            Some(&Initializer::Value(value)) if is_plain(value) => self.program[value].kind,
            _ => Kind::Read(node),
        };
        Ok(self.node(kind, value_type, span))
    }

    pub(super) fn is_null(&self, node: NodeId) -> bool {
        let points_to_void = self
            .program
            .types
            .pointee(self.program[node].ty)
            .is_some_and(|pointee| pointee.id == VOID.id);
        self.integer_value(node) == Some(0)
            || points_to_void && matches!(self.program[node].kind, Kind::Zero)
    }

    /// Tells how well a value fits a type, or gives `None` if there is no implicit conversion.
    pub(super) fn fit(&self, node: NodeId, to: Ty) -> Option<Fit> {
        let types = &self.program.types;
        let from = self.program[node].ty;
        Some(match (types.kind(from), types.kind(to)) {
            _ if from.id == to.id && to.id != VOID.id => Fit::Exact,
            (TypeKind::Number(from, 1), TypeKind::Number(to, 1)) => match (from, to) {
                (Number::Float, Number::Double) => Fit::Promoted,
                (_, Number::Int) if !from.is_float() && from.bits() < 32 => Fit::Promoted,
                _ => Fit::Converted,
            },
            (TypeKind::Number(_, 1), TypeKind::Number(..)) => Fit::Splatted,
            (_, TypeKind::Pointer(_) | TypeKind::Opaque(_)) if self.is_null(node) => Fit::Converted,
            (TypeKind::Pointer(_), TypeKind::Number(Number::Bool, 1)) => Fit::Converted,
            (TypeKind::Number(..), TypeKind::Sampler) if self.integer_value(node).is_some() => {
                Fit::Converted
            }
            (TypeKind::Pointer(from), TypeKind::Pointer(to))
                if space_holds(to.space, from.space) =>
            {
                let is_const = to.is_const || to.space == Some(AddressSpace::Constant);
                match (from.id == to.id, from.id == VOID.id || to.id == VOID.id) {
                    (false, false) => Fit::OtherPointee,
                    _ if from.is_const && !is_const || from.is_volatile && !to.is_volatile => {
                        Fit::LessQualified
                    }
                    (false, true) if to.is_const && !from.is_const => Fit::ConvertedAndQualified,
                    (false, true) => Fit::Converted,
                    _ if from.space != to.space => Fit::WiderSpace,
                    _ => Fit::Qualified,
                }
            }
            _ => return None,
        })
    }

    /// Converts a value as an assignment does.
    pub(super) fn convert(&mut self, node: NodeId, to: Ty) -> Parse<NodeId> {
        let Node { ty: from, span, .. } = self.program[node];
        let spelling = |this: &Self| format!("`{}` to `{}`", this.spell(from), this.spell(to));
        match self.fit(node, to) {
            None => return Err(self.no_conversion(from, to, span, "implicit conversion")),
            Some(Fit::OtherPointee) => self.warn(
                "incompatible-pointer-types",
                span,
                format!("this converts {}", spelling(self)),
            ),
            Some(Fit::LessQualified) => {
                let message = format!("converting {} drops a qualifier", spelling(self));
                self.warn("incompatible-pointer-types-discards-qualifiers", span, message);
            }
            Some(_) => {}
        }
        Ok(self.converted(node, to))
    }

    fn no_conversion(
        &mut self,
        from: Ty,
        to: Ty,
        span: Span,
        what: &str,
    ) -> lanec_syntax::Reported {
        let types = &self.program.types;
        let spelling = self.spell(to);
        let error = Diagnostic::error(
            span,
            format!("there is no {what} from `{}` to `{spelling}`", self.spell(from)),
        );
        let error = match (types.kind(from), types.kind(to)) {
            (TypeKind::Number(_, 2..), TypeKind::Number(_, 2..)) => {
                error.with_help(format!("use `convert_{spelling}` or `as_{spelling}`"))
            }
            (TypeKind::Pointer(from), TypeKind::Pointer(to)) => error.with_note(format!(
                "a pointer cannot move from the `{}` to the `{}` address space",
                space_name(from.space),
                space_name(to.space)
            )),
            (_, TypeKind::Sampler) => {
                error.with_note("a sampler is initialised by a constant integer")
            }
            _ => error,
        };
        self.cursor.report(error)
    }

    /// Makes a conversion that is known to be allowed.
    pub(super) fn converted(&mut self, node: NodeId, to: Ty) -> NodeId {
        let (Node { kind, ty: from, span }, to) = (self.program[node], to.unqualified());
        let kind = match (self.program.types.kind(from), self.program.types.kind(to)) {
            _ if from.id == to.id => return node,
            (TypeKind::Number(_, 1), TypeKind::Number(number, 2..)) => {
                let component = self.converted(node, scalar(number));
                // In a vector, true has all bits set.
                let is_truth = from.id == BOOL.id && !number.is_float() && number != Number::Bool;
                let component = if is_truth {
                    self.node(
                        Kind::Unary(lanec_syntax::UnaryOp::Negate, component),
                        scalar(number),
                        span,
                    )
                } else {
                    component
                };
                Kind::Splat(component)
            }
            (_, TypeKind::Number(number, 1)) => match (self.constant(node), kind) {
                (Some(constant), _) => Kind::Number(constant.convert(kind_of(number)).bits),
                (_, Kind::Convert(truth)) if to == BOOL && self.program[truth].ty == BOOL => {
                    return truth;
                }
                _ => {
                    match self.program.types.pointee(from).and_then(|_| self.offset_from_null(node))
                    {
                        Some(offset) => return self.integer(to, offset, span),
                        None => Kind::Convert(node),
                    }
                }
            },
            (_, TypeKind::Pointer(_) | TypeKind::Opaque(_))
                if self.is_null(node) || matches!(kind, Kind::Zero) =>
            {
                Kind::Zero
            }
            (_, TypeKind::Sampler) => {
                let flags = self.converted(node, INT);
                let overloads = Overload::named("__translate_sampler_initializer", 64);
                let overload = self.program.overloads.push(overloads[0].0);
                Kind::Builtin(overload, self.program.node_lists.add(&[flags]))
            }
            _ => Kind::Convert(node),
        };
        self.node(kind, to, span)
    }

    pub(super) fn cast(&mut self, node: NodeId, to: Ty, span: Span) -> Parse<NodeId> {
        let types = &self.program.types;
        let from = self.program[node].ty;
        let is_allowed = match (types.kind(from), types.kind(to)) {
            (_, TypeKind::Void) => true,
            (TypeKind::Pointer(from), TypeKind::Pointer(to))
                if space_holds(from.space, to.space) =>
            {
                true
            }
            (TypeKind::Pointer(_), TypeKind::Number(..)) => types.is_integer(to),
            (TypeKind::Number(..), TypeKind::Pointer(_)) => types.is_integer(from),
            _ => self.fit(node, to).is_some(),
        };
        if !is_allowed {
            return Err(self.no_conversion(from, to, span, "cast"));
        }
        let converted = self.converted(node, to);
        Ok(self.node(self.program[converted].kind, to.unqualified(), span))
    }

    /// Converts a scalar or a pointer to a boolean.
    pub(super) fn truth(&mut self, node: NodeId) -> Parse<NodeId> {
        let Node { ty, span, .. } = self.program[node];
        match self.program.types.kind(ty) {
            TypeKind::Number(_, 1) | TypeKind::Pointer(_) => Ok(self.converted(node, BOOL)),
            _ => Err(self.error(
                span,
                format!("a condition must be a scalar, and this is a `{}`", self.spell(ty)),
            )),
        }
    }

    pub(crate) fn reinterpret(&mut self, node: NodeId, to: Ty, span: Span) -> Parse<NodeId> {
        let (types, from) = (&self.program.types, self.program[node].ty);
        let node = match types.kind(from) {
            _ if to == BOOL || types.numbers(to).is_none() => {
                return Err(self.error(span, "bits can be read only as a number or a vector"));
            }
            TypeKind::Pointer(_) if types.size(from) == types.size(to) => {
                self.converted(node, types.address(false))
            }
            TypeKind::Number(..) if types.size(from) == types.size(to) && from != BOOL => node,
            _ => {
                return Err(self.error(
                    span,
                    format!(
                        "`{}` cannot be read as `{}`, which has another size",
                        self.spell(from),
                        self.spell(to)
                    ),
                ));
            }
        };
        let constant = self.constant(node).filter(|_| self.program.types.as_scalar(to).is_some());
        Ok(self.node(
            constant.map_or(Kind::Reinterpret(node), |constant| Kind::Number(constant.bits)),
            to,
            span,
        ))
    }

    pub(crate) fn vector_literal(
        &mut self,
        ty: Ty,
        parts: List<ExprId>,
        span: Span,
    ) -> Parse<NodeId> {
        let parts = (0..parts.len())
            .map(|index| self.value(self.tree[parts][index]))
            .collect::<Parse<SmallVec<[NodeId; 4]>>>()?;
        if let [only] = parts[..] {
            self.cast(only, ty, span)
        } else {
            self.vector_of(ty, &parts, span)
        }
    }

    pub(super) fn vector_of(&mut self, ty: Ty, parts: &[NodeId], span: Span) -> Parse<NodeId> {
        let (number, wanted) = self.program.types.numbers(ty).expect("the type is a vector's");
        let mut converted = SmallVec::<[NodeId; 4]>::new();
        let mut given = 0;
        for &part in parts {
            let components = self
                .program
                .types
                .numbers(self.program[part].ty)
                .map_or(1, |(_, components)| components);
            let part_type = self.program.types.vector(number, components);
            converted.push(self.convert(part, part_type)?);
            given += usize::from(components);
        }
        if given != usize::from(wanted) {
            return Err(self.error(
                span,
                format!("a `{}` has {wanted} components, and this has {given}", self.spell(ty)),
            ));
        }
        let parts = self.program.node_lists.add(&converted);
        Ok(self.node(Kind::Vector(parts), ty.unqualified(), span))
    }
}
