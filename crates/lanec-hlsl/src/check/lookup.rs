//! Finds names by the rules of C++: <https://eel.is/c++draft/basic.lookup>.
//!
//! A template is checked once for each instance, long after it was written. Two things give that
//! the result of two-phase lookup (<https://eel.is/c++draft/temp.res>): its scope has a horizon,
//! beyond which namespaces show nothing, and the checker counts its uses of the template's
//! parameters, which tells the dependent bases and arguments from the others.

use lanec_source::Symbol;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Checker;
use super::overload::{Candidate, Candidates};
use super::scope::{Entity, Moment, OverloadsId, Scope, ScopeId};
use super::template::Argument;
use crate::tree::ExprId;
use crate::types::{NumericShape, Ty};

type ScopeList = SmallVec<[ScopeId; 8]>;

impl Checker<'_> {
    /// Runs `inner`, and says whether what it checked depends on a template's parameters.
    #[inline]
    pub(super) fn with_dependence<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let before = self.body.dependent_uses;
        let result = inner(self);
        (result, self.body.dependent_uses != before)
    }

    fn horizon(&self) -> Moment {
        self.scopes.tree[self.scope].horizon
    }

    pub(super) fn lookup(&mut self, name: Symbol) -> Option<Entity> {
        self.lookup_where(name, |_| true)
    }

    /// Unqualified lookup: <https://eel.is/c++draft/basic.lookup.unqual>.
    pub(super) fn lookup_where(
        &mut self,
        name: Symbol,
        is_wanted: fn(&Entity) -> bool,
    ) -> Option<Entity> {
        match self.locals.entity(name).filter(is_wanted) {
            Some(local) => {
                let is_generic = self.scopes.tree[self.scope].is_generic;
                self.body.dependent_uses +=
                    u32::from(is_generic && !matches!(local, Entity::Variable(_)));
                Some(local)
            }
            None => self.lookup_outwards(name, is_wanted, true),
        }
    }

    /// An operator's other candidates are not hidden by the methods of the struct that uses it.
    pub(super) fn lookup_outside_structs(&mut self, name: Symbol) -> Option<Entity> {
        self.lookup_outwards(name, |_| true, false)
    }

    fn lookup_outwards(
        &mut self,
        name: Symbol,
        is_wanted: fn(&Entity) -> bool,
        sees_members: bool,
    ) -> Option<Entity> {
        let mut scope = self.scope;
        let mut nominated = ScopeList::new();
        let sees_dependent_bases = !self.scopes.tree[scope].is_generic;
        loop {
            let Scope { parent, record, is_generic, ref imports, .. } = self.scopes.tree[scope];
            let found = match record {
                Some(_) if !sees_members => None,
                Some(_) => self.lookup_member(scope, name, sees_dependent_bases).filter(is_wanted),
                None if imports.is_empty() && nominated.is_empty() => {
                    self.visible_in(scope, name, self.horizon()).filter(is_wanted)
                }
                None => self.lookup_with_directives(scope, name, is_wanted, &mut nominated),
            };
            if found.is_some() {
                self.body.dependent_uses += u32::from(is_generic);
                return found;
            }
            scope = parent?;
        }
    }

    /// What a using-directive brings in appears in the nearest namespace that encloses both the
    /// directive and the namespace that it names: <https://eel.is/c++draft/namespace.udir>.
    /// `nominated` holds the namespaces that wait for such a scope.
    fn lookup_with_directives(
        &mut self,
        scope: ScopeId,
        name: Symbol,
        is_wanted: fn(&Entity) -> bool,
        nominated: &mut ScopeList,
    ) -> Option<Entity> {
        let horizon = self.horizon();
        nominated.extend(self.scopes.with_imports(scope, horizon));
        let mut found = None;
        for each in std::mem::take(nominated) {
            if self.scopes.outwards(each).any(|outer| outer == scope) {
                let more = self.visible_in(each, name, horizon).filter(is_wanted);
                found = self.joined(found, more);
            } else {
                nominated.push(each);
            }
        }
        found
    }

    /// Qualified lookup. A scope's own declaration hides those of the scopes that it imports.
    pub(super) fn lookup_in(&mut self, scope: ScopeId, name: Symbol) -> Option<Entity> {
        if self.scopes.tree[scope].record.is_some() {
            return self.lookup_member(scope, name, true);
        }
        let horizon = self.horizon();
        let mut scopes = ScopeList::from_slice(&[scope]);
        let mut next = 0;
        let mut found = None;
        while let Some(&each) = scopes.get(next) {
            next += 1;
            let own = self.visible_in(each, name, horizon);
            found = self.joined(found, own);
            for import in self.scopes.tree[each].imports.iter().filter(|_| own.is_none()) {
                if import.since <= horizon && !scopes.contains(&import.scope) {
                    scopes.push(import.scope);
                }
            }
        }
        found
    }

    fn lookup_member(
        &self,
        record: ScopeId,
        name: Symbol,
        sees_dependent_bases: bool,
    ) -> Option<Entity> {
        self.scopes.declared_in(record, name).or_else(|| {
            let bases = self.scopes.tree[record].imports.iter();
            bases
                .filter(|base| sees_dependent_bases || !base.is_dependent)
                .find_map(|base| self.lookup_member(base.scope, name, true))
        })
    }

    /// Finds a name that the scope itself declares. In a namespace, only declarations up to
    /// `horizon` count.
    #[inline]
    fn visible_in(&mut self, scope: ScopeId, name: Symbol, horizon: Moment) -> Option<Entity> {
        let is_builtin = scope.builtin_prefix().is_some();
        let Some(&declared) = self.scopes.names.get(&(scope, name)) else {
            return if is_builtin { self.builtin(scope, name) } else { None };
        };
        match declared.entity {
            entity if horizon == Moment::END || is_builtin => Some(entity),
            entity if !self.scopes.tree[scope].is_namespace => Some(entity),
            _ if declared.since > horizon => None,
            Entity::Functions(all) => Some(Entity::Functions(self.overloads_by(all, horizon))),
            entity => Some(entity),
        }
    }

    fn overloads_by(&mut self, all: OverloadsId, horizon: Moment) -> OverloadsId {
        let later = self.scopes.later_overloads.get(&all).map_or(&[][..], Vec::as_slice);
        match later.partition_point(|&since| since <= horizon) {
            count if count == later.len() => all,
            count => self.overloads.push(self.overloads[all][..=count].into()),
        }
    }

    /// What a name means if lookup finds it twice, and neither hides the other.
    fn joined(&mut self, first: Option<Entity>, second: Option<Entity>) -> Option<Entity> {
        match (first, second) {
            (None, only) | (only, None) => only,
            _ if first == second => first,
            (Some(Entity::Functions(first)), Some(Entity::Functions(second))) => {
                let both = [first, second].map(|functions| &self.overloads[functions]);
                let mut joined: Candidates = both.into_iter().flatten().copied().collect();
                joined.sort_by_key(|candidate| matches!(candidate, Candidate::Intrinsic(_)));
                Some(Entity::Functions(self.overloads.push(joined)))
            }
            _ => Some(Entity::Ambiguous),
        }
    }

    /// Adds the functions of the arguments' namespaces to those that ordinary lookup has found:
    /// <https://eel.is/c++draft/basic.lookup.argdep>. Only arguments that depend on a template's
    /// parameters find what was declared after the template.
    pub(super) fn add_associated_functions(
        &mut self,
        candidates: &mut SmallVec<[Candidate; 8]>,
        name: Symbol,
        arguments: &[ExprId],
        are_dependent: bool,
    ) {
        if !self.scopes.has_namespaces && !are_dependent {
            return;
        }
        let horizon = if are_dependent { Moment::END } else { self.horizon() };
        for namespace in self.associated_namespaces(arguments) {
            if let Some(Entity::Functions(more)) = self.visible_in(namespace, name, horizon) {
                // The intrinsics of the name are tried in any case.
                candidates.retain(|candidate| !matches!(candidate, Candidate::Intrinsic(_)));
                // Ordinary lookup has usually found the same. Ranking allows for other repeats.
                if candidates[..] != self.overloads[more][..] {
                    candidates.extend_from_slice(&self.overloads[more]);
                }
            }
        }
    }

    fn associated_namespaces(&self, arguments: &[ExprId]) -> ScopeList {
        let types = &self.program.types;
        let mut pending: SmallVec<[Ty; 8]> =
            arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let mut namespaces = ScopeList::new();
        let mut seen = FxHashSet::default();
        while let Some(ty) = pending.pop() {
            let home = match types.innermost(ty).0 {
                // To DXC, vectors, matrices and objects are templates of the global namespace.
                Ty::Numeric(number) if number.shape != NumericShape::Scalar => ScopeId::GLOBAL,
                Ty::Object(id) => {
                    pending.push(types.objects[id].element);
                    ScopeId::GLOBAL
                }
                Ty::Enum(id) => self.enum_scopes[id],
                Ty::Struct(id) if seen.insert(id) => {
                    pending.extend(types.structs[id].bases.iter().map(|base| Ty::Struct(base.1)));
                    for argument in self.records[id].instance.iter().flat_map(|made| &made.1) {
                        if let Argument::Type(named) = argument {
                            pending.push(named.ty);
                        }
                    }
                    self.records[id].scope
                }
                _ => continue,
            };
            let namespace = (self.scopes.outwards(home))
                .find(|&scope| self.scopes.tree[scope].is_namespace && scope != ScopeId::BUILTIN)
                .unwrap_or(ScopeId::GLOBAL);
            if !namespaces.contains(&namespace) {
                namespaces.push(namespace);
            }
        }
        namespaces
    }
}
