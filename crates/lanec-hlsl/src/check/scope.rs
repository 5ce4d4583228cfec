//! What names mean: local variables on a stack, and everything else in a tree of scopes.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use lanec_source::{Diagnostic, Interner, Span, Symbol};
use rustc_hash::FxHashMap;

use super::Checker;
use super::builtin_names::{BuiltinTemplate, COMMON_TYPES};
use super::template::TemplateId;
use super::type_name::Qualified;
use crate::ast::{List, Name, Path, PathSegment, TemplateArgument};
use crate::intrinsics::{FUNCTIONS, UNSUPPORTED};
use crate::tree::VariableId;
use crate::types::{StructId, Ty, handles};

handles!(ScopeId, OverloadsId);

impl ScopeId {
    /// Holds each built-in name from when it is first used.
    pub(super) const BUILTIN: ScopeId = ScopeId(0);
    pub(super) const GLOBAL: ScopeId = ScopeId(1);
    /// The built-in part of the namespace `vk`.
    pub(super) const VULKAN: ScopeId = ScopeId(2);
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entity {
    Variable(VariableId),
    /// An enumerator, or the argument of a template's value parameter.
    Constant(Ty, u64),
    /// By its index among the struct's fields.
    Field(StructId, u32),
    Functions(OverloadsId),
    Type(Qualified),
    Template(TemplateId),
    BuiltinTemplate(BuiltinTemplate),
    Namespace(ScopeId),
}

/// What a path names, with the template arguments at its end if they are a function's.
#[derive(Clone, Copy)]
pub(super) struct Resolved {
    pub(super) entity: Entity,
    pub(super) name: Name,
    pub(super) arguments: Option<List<TemplateArgument>>,
}

pub(super) struct Scope {
    parent: Option<ScopeId>,
    /// The struct whose members it holds.
    pub(super) record: Option<StructId>,
    /// Base classes, and namespaces named by `using`.
    pub(super) imports: Vec<ScopeId>,
}

pub(super) struct Scopes {
    pub(super) tree: PrimaryMap<ScopeId, Scope>,
    pub(super) names: FxHashMap<(ScopeId, Symbol), (Entity, Span)>,
}

impl Default for Scopes {
    fn default() -> Self {
        let parents = [None, Some(ScopeId::BUILTIN), None];
        let tree = parents
            .into_iter()
            .map(|parent| Scope { parent, record: None, imports: Vec::new() })
            .collect();
        Scopes { tree, names: FxHashMap::default() }
    }
}

impl Scopes {
    pub(super) fn create(&mut self, parent: ScopeId) -> ScopeId {
        self.tree.push(Scope { parent: Some(parent), record: None, imports: Vec::new() })
    }

    pub(super) fn declared_in(&self, scope: ScopeId, name: Symbol) -> Option<Entity> {
        self.names.get(&(scope, name)).map(|entry| entry.0)
    }

    /// A scope and all that it imports, nearest first.
    fn with_imports(&self, scope: ScopeId) -> Vec<ScopeId> {
        let (mut scopes, mut next) = (vec![scope], 0);
        while let Some(&importer) = scopes.get(next) {
            for &import in &self.tree[importer].imports {
                if !scopes.contains(&import) {
                    scopes.push(import);
                }
            }
            next += 1;
        }
        scopes
    }
}

/// The local names of all function bodies being checked.
pub(super) struct Locals {
    stack: Vec<Local>,
    /// One more than the index of the innermost local of each name, or 0.
    innermost: SecondaryMap<Symbol, u32>,
    /// Those below belong to functions whose checking has been interrupted.
    floor: usize,
    /// Those from here on belong to the innermost block.
    block_start: usize,
    /// The scope that holds the innermost block's types, if it has declared any.
    block_scope: Option<ScopeId>,
}

struct Local {
    name: Name,
    entity: Entity,
    shadowed: u32,
}

impl Locals {
    pub(super) fn new(names: &Interner) -> Self {
        let mut innermost = SecondaryMap::new();
        innermost.resize(names.len());
        Locals { stack: Vec::new(), innermost, floor: 0, block_start: 0, block_scope: None }
    }

    /// Most names are of local variables, and need no wider search.
    pub(super) fn variable(&self, name: Symbol) -> Option<VariableId> {
        if let Entity::Variable(id) = self.find(name, self.floor)?.entity { Some(id) } else { None }
    }

    fn find(&self, name: Symbol, from: usize) -> Option<&Local> {
        (self.innermost[name] as usize)
            .checked_sub(1)
            .filter(|&index| index >= from)
            .map(|index| &self.stack[index])
    }
}

impl Checker<'_> {
    /// Runs `inner` in a new block, whose names end with it.
    pub(super) fn in_block<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let (height, scope, block_scope) =
            (self.locals.stack.len(), self.scope, self.locals.block_scope.take());
        let outer_start = std::mem::replace(&mut self.locals.block_start, height);
        let result = inner(self);
        for local in self.locals.stack[height..].iter().rev() {
            self.locals.innermost[local.name.symbol] = local.shadowed;
        }
        self.locals.stack.truncate(height);
        (self.locals.block_start, self.locals.block_scope, self.scope) =
            (outer_start, block_scope, scope);
        result
    }

    /// Runs `inner` as if it stood in `scope`, outside any function.
    pub(super) fn in_scope<T>(&mut self, scope: ScopeId, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (
            std::mem::replace(&mut self.scope, scope),
            std::mem::replace(&mut self.locals.floor, self.locals.stack.len()),
            std::mem::take(&mut self.body),
            self.block.take(),
        );
        let result = inner(self);
        (self.scope, self.locals.floor, self.body, self.block) = outer;
        result
    }

    pub(super) fn declare(&mut self, name: Name, entity: Entity) {
        let previous = match self.body.declares_locals {
            _ if name.symbol == Symbol::EMPTY => None,
            true => self.declare_local(name, entity),
            false => self.scopes.names.insert((self.scope, name.symbol), (entity, name.span)),
        };
        // As in C, a variable may have the name of a struct.
        let is_tag = |known| {
            matches!(known, Entity::Type(Qualified { ty: Ty::Struct(_) | Ty::Enum(_), .. }))
        };
        if let Some((known, span)) = previous
            && known != entity
            && !(is_tag(known) && matches!(entity, Entity::Variable(_) | Entity::Field(..)))
        {
            let error = Diagnostic::error(
                name.span,
                format!("`{}` is declared twice", self.text(name.symbol)),
            );
            self.report(error.with_label(span, "first declared here"));
        }
    }

    /// Gives what the name meant in the same block, if anything.
    fn declare_local(&mut self, name: Name, entity: Entity) -> Option<(Entity, Span)> {
        // The methods of a local struct see the function's types through a scope.
        if !matches!(entity, Entity::Variable(_)) {
            if self.locals.block_scope != Some(self.scope) {
                self.scope = *self.locals.block_scope.insert(self.scopes.create(self.scope));
            }
            self.scopes.names.insert((self.scope, name.symbol), (entity, name.span));
        }
        let previous = self
            .locals
            .find(name.symbol, self.locals.block_start)
            .map(|local| (local.entity, local.name.span));
        let shadowed = std::mem::replace(
            &mut self.locals.innermost[name.symbol],
            self.locals.stack.len() as u32 + 1,
        );
        self.locals.stack.push(Local { name, entity, shadowed });
        previous.filter(
            |(known, _)| !matches!(known, Entity::Variable(id) if self.body.loop_variables.binary_search(id).is_ok()),
        )
    }

    /// What a name means in the innermost block or scope alone.
    pub(super) fn declared_here(&self, name: Symbol) -> Option<Entity> {
        match self.body.declares_locals {
            true => self.locals.find(name, self.locals.block_start).map(|local| local.entity),
            false => self.scopes.declared_in(self.scope, name),
        }
    }

    pub(super) fn lookup(&mut self, name: Symbol) -> Option<Entity> {
        self.lookup_where(name, |_| true)
    }

    fn lookup_where(&mut self, name: Symbol, is_wanted: fn(&Entity) -> bool) -> Option<Entity> {
        let local = self.locals.find(name, self.locals.floor).map(|local| local.entity);
        let (mut found, mut scope) = (local.filter(is_wanted), Some(self.scope));
        while let (None, Some(current)) = (found, scope) {
            (found, scope) =
                (self.lookup_in(current, name).filter(is_wanted), self.scopes.tree[current].parent);
        }
        found
    }

    /// What a name means in a scope or those that it imports. The overloads of all namespaces among them are joined.
    #[inline]
    pub(super) fn lookup_in(&mut self, scope: ScopeId, name: Symbol) -> Option<Entity> {
        match self.scopes.tree[scope].imports.is_empty() {
            true => self.lookup_only_in(scope, name),
            false => self.lookup_with_imports(scope, name),
        }
    }

    #[inline]
    fn lookup_only_in(&mut self, scope: ScopeId, name: Symbol) -> Option<Entity> {
        match self.scopes.declared_in(scope, name) {
            None if matches!(scope, ScopeId::BUILTIN | ScopeId::VULKAN) => {
                self.builtin(scope, name)
            }
            found => found,
        }
    }

    fn lookup_with_imports(&mut self, scope: ScopeId, name: Symbol) -> Option<Entity> {
        let mut found = None;
        for each in self.scopes.with_imports(scope) {
            match (found, self.lookup_only_in(each, name)) {
                (None, entity) => found = entity,
                (Some(Entity::Functions(first)), Some(Entity::Functions(more)))
                    if !self.are_methods(first) =>
                {
                    let joined = [&self.overloads[first][..], &self.overloads[more]].concat();
                    found = Some(Entity::Functions(self.overloads.push(joined.into())));
                }
                _ => {}
            }
        }
        found
    }

    /// Reports a name that means nothing here, or within `scope`.
    #[cold]
    pub(super) fn report_unknown(&mut self, name: Name, scope: Option<ScopeId>) {
        // The search for a likely name is slow, and nobody would read its result.
        if self.trial.is_some() || self.context.diagnostics.is_full() {
            return self.error(name.span, "unknown name");
        }
        let text = self.text(name.symbol);
        let is_vulkan =
            scope.is_some_and(|scope| self.scopes.with_imports(scope).contains(&ScopeId::VULKAN));
        let qualified = if is_vulkan { format!("vk::{text}") } else { text.to_owned() };
        if UNSUPPORTED.contains(&qualified.as_str()) {
            return self.report(Diagnostic::unsupported(name.span, format_args!("`{qualified}`")));
        }
        let outwards =
            std::iter::successors(Some(self.scope), |&inner| self.scopes.tree[inner].parent);
        let searched: Vec<ScopeId> = scope.map_or_else(|| outwards.collect(), |scope| vec![scope]);
        let searched: Vec<ScopeId> =
            searched.into_iter().flat_map(|scope| self.scopes.with_imports(scope)).collect();
        let mut known: Vec<&str> = self
            .scopes
            .names
            .keys()
            .filter(|key| searched.contains(&key.0))
            .map(|key| self.text(key.1))
            .collect();
        known.sort_unstable();
        if scope.is_none() {
            known.splice(
                0..0,
                self.locals.stack[self.locals.floor..]
                    .iter()
                    .rev()
                    .map(|local| self.text(local.name.symbol)),
            );
            known.extend(FUNCTIONS.iter().map(|intrinsic| intrinsic.name).chain(COMMON_TYPES));
        }
        let message = if scope.is_some() {
            format!("there is no member named `{text}`")
        } else {
            format!("`{text}` is not declared")
        };
        self.report(Diagnostic::error(name.span, message).with_suggestion(text, known));
    }

    /// `None` after an error.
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

    /// The scope that a declaration's qualifier names, or `Some(None)` if it has none. `None` after an error.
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
        Entity::Type(_) | Entity::Template(_) | Entity::BuiltinTemplate(_) | Entity::Namespace(_)
    )
}
