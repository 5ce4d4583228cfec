//! Resolves paths such as `a::b<c>::d`, and reports the names that mean nothing.

use lanec_source::{Diagnostic, Symbol};

use super::Checker;
use super::builtin_names::COMMON_TYPES;
use super::scope::{Entity, Moment, Resolved, ScopeId};
use super::type_name::Qualified;
use crate::ast::{Name, Path, PathSegment};
use crate::intrinsics::FUNCTIONS;
use crate::types::{ObjectKind, Ty};

impl Checker<'_> {
    /// Reports a name that means nothing here, or within `scope`.
    #[cold]
    pub(super) fn report_unknown(&mut self, name: Name, scope: Option<ScopeId>) {
        // The search for a likely name is slow, and nobody would read its result.
        if self.trial.is_some() || self.context.diagnostics.is_full() {
            return self.error(name.span, "unknown name");
        }
        let text = self.text(name.symbol);
        let outwards = self.scopes.outwards(self.scope);
        let searched: Vec<ScopeId> = scope.map_or_else(|| outwards.collect(), |scope| vec![scope]);
        let searched: Vec<ScopeId> = searched
            .into_iter()
            .flat_map(|scope| self.scopes.with_imports(scope, Moment::END))
            .collect();
        let mut known: Vec<&str> = self
            .scopes
            .names
            .keys()
            .filter(|key| searched.contains(&key.0))
            .map(|key| self.text(key.1))
            .collect();
        known.sort_unstable();
        if scope.is_none() {
            known.splice(0..0, self.locals.in_scope().map(|(name, _)| self.text(name.symbol)));
            known.extend(FUNCTIONS.iter().map(|intrinsic| intrinsic.name).chain(COMMON_TYPES));
        }
        let message = if scope.is_some() {
            format!("there is no member named `{text}`")
        } else {
            format!("`{text}` is not declared")
        };
        let error = Diagnostic::error(name.span, message);
        self.report(
            if self.scopes.tree[self.scope].horizon != Moment::END && known.contains(&text) {
                error.with_help(
                "a name binds where it is written: declare it earlier, or if it is a member of a \
                 base that depends on the template, write `this.` or the base's name before it",
            )
            } else {
                error.with_suggestion(text, known)
            },
        );
    }

    /// Finds what a path names. It gives `None` after an error.
    pub(super) fn resolve(&mut self, path: Path) -> Option<Resolved> {
        self.resolve_where(path, |_| true)
    }

    /// Passes over the variables and functions that hide a type.
    pub(super) fn resolve_type_path(&mut self, path: Path) -> Option<Resolved> {
        self.resolve_where(path, is_type_or_namespace)
    }

    fn resolve_where(&mut self, path: Path, is_wanted: fn(&Entity) -> bool) -> Option<Resolved> {
        let (last, qualifier) = self.unit[path.segments].split_last()?;
        let scope = self.qualifier_scope(path.is_global, qualifier)?;
        self.resolve_segment(scope, last, is_wanted)
    }

    /// The scope that a declaration's qualifier names, or `Some(None)` if it has none. `None` after
    /// an error.
    pub(super) fn scope_of(&mut self, qualifier: Path) -> Option<Option<ScopeId>> {
        self.qualifier_scope(qualifier.is_global, &self.unit[qualifier.segments])
    }

    pub(super) fn qualifier_scope(
        &mut self,
        is_global: bool,
        segments: &[PathSegment],
    ) -> Option<Option<ScopeId>> {
        segments.iter().try_fold(is_global.then_some(ScopeId::GLOBAL), |scope, segment| match self
            .resolve_segment(scope, segment, is_type_or_namespace)?
            .entity
        {
            Entity::Namespace(inner) => Some(Some(inner)),
            Entity::Type(Qualified { ty: Ty::Struct(id), .. }) => {
                Some(Some(self.records[id].scope))
            }
            Entity::Type(Qualified { ty: Ty::Enum(id), .. }) => Some(Some(self.enum_scopes[id])),
            Entity::Type(Qualified { ty: Ty::Object(id), .. })
                if self.program.types.objects[id].kind == ObjectKind::Hit =>
            {
                Some(Some(ScopeId::HIT_OBJECT))
            }
            Entity::Type(Qualified { ty: Ty::Error, .. }) => None,
            _ => {
                self.error(
                    segment.name.span,
                    format!("`{}` has no members", self.text(segment.name.symbol)),
                );
                None
            }
        })
    }

    /// Within a scope, or else from here outwards.
    pub(super) fn lookup_qualified(
        &mut self,
        scope: Option<ScopeId>,
        name: Symbol,
        is_wanted: fn(&Entity) -> bool,
    ) -> Option<Entity> {
        match scope {
            Some(ScopeId::GLOBAL) => self
                .lookup_in(ScopeId::GLOBAL, name)
                .or_else(|| self.lookup_in(ScopeId::BUILTIN, name)),
            Some(scope) => self.lookup_in(scope, name),
            None => self.lookup_where(name, is_wanted),
        }
    }

    pub(super) fn resolve_segment(
        &mut self,
        scope: Option<ScopeId>,
        &PathSegment { name, arguments }: &PathSegment,
        is_wanted: fn(&Entity) -> bool,
    ) -> Option<Resolved> {
        let Some(entity) = self.lookup_qualified(scope, name.symbol, is_wanted) else {
            self.report_unknown(name, scope);
            return None;
        };
        let entity = match (entity, arguments) {
            (Entity::Functions(_), _) => return Some(Resolved { entity, name, arguments }),
            (Entity::Ambiguous, _) => {
                let message = format!("several namespaces declare `{}`", self.text(name.symbol));
                self.report(
                    Diagnostic::error(name.span, message).with_help("say which, with `::`"),
                );
                return None;
            }
            (Entity::BuiltinTemplate(template), _) => {
                Entity::Type(self.builtin_instance(template, arguments, name.span))
            }
            (Entity::Template(template), _) => self.instance_of(template, arguments, name.span)?,
            (_, None) => entity,
            _ if let Some(template) = self.template_of(entity) => {
                self.instance_of(template, arguments, name.span)?
            }
            _ => {
                self.error(name.span, format!("`{}` is not a template", self.text(name.symbol)));
                return None;
            }
        };
        Some(Resolved { entity, name, arguments: None })
    }
}

fn is_type_or_namespace(entity: &Entity) -> bool {
    matches!(
        entity,
        Entity::Type(_)
            | Entity::Template(_)
            | Entity::BuiltinTemplate(_)
            | Entity::Namespace(_)
            | Entity::Ambiguous
    )
}
