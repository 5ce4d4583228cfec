//! Initialisers: lists in braces, with designators and with the inner braces that C lets one leave
//! out.

use lanec_cl_builtins::Number;
use lanec_source::{Diagnostic, Span};
use lanec_syntax::{ExprId, ExprKind, List, Parse};

use crate::parse::{Designator, OwnExpr, Parser};
use crate::program::{Initializer, Kind, NodeId};
use crate::types::{Ty, TypeKind, scalar};

/// The most elements that one range designator may fill.
const LONGEST_RANGE: u32 = 1 << 16;

/// The indices that lead from the object in braces to its next part.
type Path = Vec<u32>;

impl Parser<'_> {
    /// Checks an initialiser. It also gives the object's type, which is completed if it is an array
    /// of unknown length.
    pub(crate) fn initializer(&mut self, ty: Ty, expression: ExprId) -> Parse<(Initializer, Ty)> {
        let initializer = self.whole_initializer(ty, expression)?;
        let span = self.tree[expression].span;
        let (TypeKind::Array(element, None), Initializer::Parts(parts)) =
            (self.program.types.kind(ty), &initializer)
        else {
            return Ok((initializer, ty));
        };
        let ty = self.program.types.array(
            element.within(ty),
            Some(parts.last().map_or(0, |last| last.0.saturating_add(1))),
        );
        self.within_limits(self.program.types.layout(ty), span).map(|()| (initializer, ty))
    }

    fn whole_initializer(&mut self, ty: Ty, expression: ExprId) -> Parse<Initializer> {
        if let Some(string) = self.string_initializer(ty, expression)? {
            return Ok(string);
        }
        match (self.tree[expression].kind, self.program.types.kind(ty)) {
            (ExprKind::InitializerList(list), TypeKind::Array(..) | TypeKind::Record(_)) => {
                self.list_initializer(ty, list)
            }
            (_, TypeKind::Atomic(number)) => self.whole_initializer(scalar(number), expression),
            (_, TypeKind::Array(..)) => Err(self
                .error(self.tree[expression].span, "an array is initialised by a list in braces")),
            _ => self.braced_value(ty, expression).map(Initializer::Value),
        }
    }

    /// Checks a value that may stand in braces. The braces of a vector may hold its components.
    pub(crate) fn braced_value(&mut self, ty: Ty, expression: ExprId) -> Parse<NodeId> {
        let span = self.tree[expression].span;
        let ExprKind::InitializerList(list) = self.tree[expression].kind else {
            return self.value(expression).and_then(|value| self.convert(value, ty));
        };
        match (&self.tree[list], self.program.types.numbers(ty)) {
            ([], _) => Ok(self.node(Kind::Zero, ty.unqualified(), span)),
            (&[only], None | Some((_, 1))) => self.braced_value(ty, only),
            (_, Some((number, components @ 2..))) => {
                let mut parts = (0..list.len())
                    .map(|index| self.value(self.tree[list][index]))
                    .collect::<Parse<Vec<_>>>()?;
                let count = |&part: &NodeId| {
                    self.program
                        .types
                        .numbers(self.program[part].ty)
                        .map_or(1, |each| usize::from(each.1))
                };
                let missing = usize::from(components).saturating_sub(parts.iter().map(count).sum());
                parts.extend(std::iter::repeat_n(self.integer(scalar(number), 0, span), missing));
                self.vector_of(ty, &parts, span)
            }
            _ => Err(self.error(span, format!("a `{}` has only one value", self.spell(ty)))),
        }
    }

    pub(super) fn characters(&mut self, bytes: &[u8], element: Ty, span: Span) -> Initializer {
        let parts = (0..).zip(bytes).map(|(index, &byte)| {
            (index, Initializer::Value(self.integer(element, byte.into(), span)))
        });
        Initializer::Parts(parts.collect())
    }

    /// Initialises an array of characters from a string literal. Gives `None` for any other pair.
    fn string_initializer(&mut self, ty: Ty, expression: ExprId) -> Parse<Option<Initializer>> {
        let (TypeKind::Array(element, length), span) =
            (self.program.types.kind(ty), self.tree[expression].span)
        else {
            return Ok(None);
        };
        let mut bytes = match self.tree[expression].kind {
            _ if !matches!(
                self.program.types.as_scalar(element),
                Some(Number::Char | Number::UChar)
            ) =>
            {
                return Ok(None);
            }
            ExprKind::String(bytes) => self.tree[bytes].to_vec(),
            ExprKind::InitializerList(list) if list.len() == 1 => {
                return self.string_initializer(ty, self.tree[list][0]);
            }
            _ => return Ok(None),
        };
        match length {
            Some(length) if bytes.len() > length as usize => {
                return Err(self.error(span, "this string is longer than its array"));
            }
            Some(_) => {}
            None => bytes.push(0),
        }
        Ok(Some(self.characters(&bytes, element.unqualified(), span)))
    }

    fn list_initializer(&mut self, ty: Ty, list: List<ExprId>) -> Parse<Initializer> {
        if let TypeKind::Record(_) = self.program.types.kind(ty) {
            let span =
                self.tree[list].first().map_or(self.cursor.span(), |&first| self.tree[first].span);
            self.complete_layout(ty, span)?;
        }
        let mut whole = Initializer::Parts(Vec::with_capacity(list.len()));
        let mut path = vec![0];
        for index in 0..list.len() {
            let element = self.tree[list][index];
            if let ExprKind::Extension(OwnExpr::Designated(..)) = self.tree[element].kind {
                path.clear();
            }
            self.place_element(ty, &mut whole, &mut path, element)?;
            self.advance(ty, &mut path);
        }
        Ok(whole)
    }

    fn type_at(&self, whole: Ty, path: &[u32]) -> Option<Ty> {
        path.iter().try_fold(whole, |ty, &index| self.program.types.part(ty, index))
    }

    /// Moves on to the next part, leaving those that are full. A union is full after one member.
    fn advance(&self, whole: Ty, path: &mut Path) {
        while let Some(index) = path.pop() {
            let is_union =
                self.type_at(whole, path).is_some_and(|ty| self.program.types.is_union(ty));
            path.push(if is_union { u32::MAX } else { index.saturating_add(1) });
            if path.len() == 1 || self.type_at(whole, path).is_some() {
                return;
            }
            path.pop();
        }
    }

    /// Puts one element of a list in its part of the object, and leaves `path` at that part.
    fn place_element(
        &mut self,
        ty: Ty,
        whole: &mut Initializer,
        path: &mut Path,
        element: ExprId,
    ) -> Parse<()> {
        let span = self.tree[element].span;
        let Some(mut part) = self.type_at(ty, path) else {
            self.warn(
                "excess-initializers",
                span,
                "this initialiser has nothing left to initialise",
            );
            return Ok(());
        };
        if let ExprKind::Extension(OwnExpr::Designated(designator, rest)) = self.tree[element].kind
        {
            return self.place_designated(ty, whole, path, designator, rest, span);
        }
        let initializer = loop {
            let is_whole = match self.tree[element].kind {
                _ if !matches!(
                    self.program.types.kind(part),
                    TypeKind::Array(..) | TypeKind::Record(_)
                ) =>
                {
                    true
                }
                ExprKind::InitializerList(_) => true,
                ExprKind::String(_) => self.string_initializer(part, element)?.is_some(),
                _ => {
                    let value = self.value(element)?;
                    self.tree.exprs[element].kind = ExprKind::Extension(OwnExpr::Checked(value));
                    self.program[value].ty.id == part.id
                }
            };
            match self.program.types.part(part, 0).filter(|_| !is_whole) {
                Some(first) => part = first,
                None => break self.whole_initializer(part, element)?,
            }
            path.push(0);
        };
        self.set_part(ty, whole, path, initializer);
        Ok(())
    }

    fn place_designated(
        &mut self,
        ty: Ty,
        whole: &mut Initializer,
        path: &mut Path,
        designator: Designator,
        rest: ExprId,
        span: Span,
    ) -> Parse<()> {
        let outer = self.type_at(ty, path).expect("the path leads to a part");
        match (designator, self.program.types.kind(outer)) {
            (Designator::Field(name), _) => {
                path.extend(
                    self.field_path(outer, name.symbol)
                        .ok_or_else(|| self.no_field(outer, name))?,
                );
                self.place_element(ty, whole, path, rest)
            }
            (Designator::Indices(first, last), _)
                if last.saturating_sub(first) >= LONGEST_RANGE >> (4 * path.len()).min(15) =>
            {
                Err(self
                    .cursor
                    .report(Diagnostic::limit(span, "this range of elements is too long")))
            }
            (Designator::Indices(first, last), TypeKind::Array(..))
                if first <= last && self.program.types.part(outer, last).is_some() =>
            {
                let depth = path.len();
                (first..=last).try_for_each(|index| {
                    path.truncate(depth);
                    path.push(index);
                    self.place_element(ty, whole, path, rest)
                })?;
                if first == last { Ok(()) } else { self.require_repeatable(whole, path) }
            }
            _ => Err(self.error(span, format!("a `{}` has no such element", self.spell(outer)))),
        }
    }

    /// Refuses side effects in the initialiser of a range. GNU C evaluates it once, but we copy it
    /// to each element.
    fn require_repeatable(&mut self, whole: &Initializer, path: &[u32]) -> Parse<()> {
        let has_effect = |kind| match kind {
            Kind::Builtin(overload, _) => self.program[overload].has_effect(),
            _ => matches!(kind, Kind::Assign { .. } | Kind::Call(..) | Kind::Statements(..)),
        };
        let repeated = path.iter().try_fold(whole, |outer, &index| outer.part(index));
        match repeated.and_then(|repeated| {
            repeated.find_value(&|value| self.program.any_within(value, &has_effect))
        }) {
            Some(value) => Err(self.cursor.report(Diagnostic::unsupported(
                self.program[value].span,
                "a side effect in the initialiser of a range",
            ))),
            None => Ok(()),
        }
    }

    fn set_part(&self, ty: Ty, whole: &mut Initializer, path: &[u32], value: Initializer) {
        let Some((&index, rest)) = path.split_first() else { return *whole = value };
        if let Initializer::Value(_) = whole {
            *whole = Initializer::Parts(Vec::new());
        }
        let (Initializer::Parts(parts), Some(part)) = (whole, self.program.types.part(ty, index))
        else {
            return;
        };
        if self.program.types.is_union(ty) {
            parts.retain(|each| each.0 == index);
        }
        let position = if parts.last().is_none_or(|last| last.0 < index) {
            parts.len()
        } else {
            parts.partition_point(|each| each.0 < index)
        };
        if parts.get(position).is_none_or(|each| each.0 != index) {
            parts.insert(position, (index, Initializer::Parts(Vec::new())));
        }
        self.set_part(part, &mut parts[position].1, rest, value);
    }
}
