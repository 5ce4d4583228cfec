//! What names mean: local variables on a stack, and everything else in a tree of scopes.

use cranelift_entity::{SecondaryMap, entity_impl};
use lanec_source::{Diagnostic, Interner, Span, Symbol};
use lanec_syntax::{Arena, SharedMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Checker;
use super::builtin_names::BuiltinTemplate;
use super::template::TemplateId;
use super::type_name::Qualified;
use crate::ast::{List, Name, TemplateArgument, TemplateParameter};
use crate::tree::{Storage, VariableId};
use crate::types::{Home, StructId, Ty, handles};

handles!(ScopeId, OverloadsId);

impl ScopeId {
    /// Holds each built-in name from when it is first used.
    pub(super) const BUILTIN: ScopeId = ScopeId(0);
    pub(super) const GLOBAL: ScopeId = ScopeId(1);
    /// The built-in part of the namespace `vk`.
    pub(super) const VULKAN: ScopeId = ScopeId(2);
    /// The built-in part of the namespace `dx`.
    pub(super) const DIRECTX: ScopeId = ScopeId(3);
    /// The static methods of `dx::HitObject`.
    pub(super) const HIT_OBJECT: ScopeId = ScopeId(4);

    /// What comes before a name of this scope in the tables, if it is a built-in one.
    pub(super) fn builtin_prefix(self) -> Option<&'static str> {
        match self {
            ScopeId::BUILTIN => Some(""),
            ScopeId::VULKAN => Some("vk::"),
            ScopeId::DIRECTX => Some("dx::"),
            ScopeId::HIT_OBJECT => Some("dx::HitObject::"),
            _ => None,
        }
    }
}

impl Default for ScopeId {
    fn default() -> Self {
        ScopeId::GLOBAL
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entity {
    Variable(VariableId),
    /// An enumerator, or the argument of a template's value parameter.
    Constant(Ty, u64),
    /// A field, by its index among the struct's fields.
    Field(StructId, u32),
    Functions(OverloadsId),
    Type(Qualified),
    Template(TemplateId),
    BuiltinTemplate(BuiltinTemplate),
    Namespace(ScopeId),
    /// Using-directives bring in several things of this name.
    Ambiguous,
}

/// What a path names, with the template arguments at its end if they are a function's.
#[derive(Clone, Copy)]
pub(super) struct Resolved {
    pub(super) entity: Entity,
    pub(super) name: Name,
    pub(super) arguments: Option<List<TemplateArgument>>,
}

/// A place in the source's order of declarations.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Moment(u32);

impl Moment {
    /// The horizon of code that is checked where it stands, and so sees all there is.
    pub(super) const END: Moment = Moment(u32::MAX);
}

#[derive(Clone)]
pub(super) struct Scope {
    pub(super) parent: Option<ScopeId>,
    /// The struct whose members it holds.
    pub(super) record: Option<StructId>,
    pub(super) is_namespace: bool,
    pub(super) home: Home,
    pub(super) imports: Vec<Import>,
    /// Templates and default arguments are checked later than they are written. Code in this scope
    /// does not see what namespaces declare after this moment.
    pub(super) horizon: Moment,
    /// Whether it lies within a template that has parameters.
    pub(super) is_generic: bool,
    /// The template parameters that it binds.
    pub(super) parameters: List<TemplateParameter>,
}

impl Scope {
    fn namespace(parent: Option<ScopeId>) -> Scope {
        Scope {
            parent,
            record: None,
            is_namespace: true,
            home: Home::Global,
            imports: Vec::new(),
            horizon: Moment::END,
            is_generic: false,
            parameters: List::EMPTY,
        }
    }
}

/// A base class, or a namespace that a using-directive names.
#[derive(Clone, Copy)]
pub(super) struct Import {
    pub(super) scope: ScopeId,
    pub(super) since: Moment,
    /// Whether it is a base that depends on a template's parameters.
    pub(super) is_dependent: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Declared {
    pub(super) entity: Entity,
    span: Span,
    pub(super) since: Moment,
}

#[derive(Clone)]
pub(super) struct Scopes {
    pub(super) tree: Arena<ScopeId, Scope>,
    pub(super) names: SharedMap<(ScopeId, Symbol), Declared>,
    /// When each function of an overload set but the first was declared.
    pub(super) later_overloads: FxHashMap<OverloadsId, Vec<Moment>>,
    pub(super) now: Moment,
    pub(super) has_namespaces: bool,
}

impl Default for Scopes {
    fn default() -> Self {
        let parents = [
            None,
            Some(ScopeId::BUILTIN),
            Some(ScopeId::GLOBAL),
            Some(ScopeId::GLOBAL),
            Some(ScopeId::DIRECTX),
        ];
        Scopes {
            tree: parents.map(Scope::namespace).to_vec().into(),
            names: SharedMap::default(),
            later_overloads: FxHashMap::default(),
            now: Moment::default(),
            has_namespaces: false,
        }
    }
}

impl Scopes {
    /// Freezes the tree, and estimates the memory that a clone will not share with earlier ones.
    pub(super) fn freeze_tables(&mut self) -> usize {
        self.tree.freeze()
            + self.names.freeze()
            + self.later_overloads.capacity() * 2 * size_of::<(OverloadsId, Vec<Moment>)>()
    }

    pub(super) fn create(&mut self, parent: ScopeId) -> ScopeId {
        let Scope { horizon, is_generic, home, .. } = self.tree[parent];
        self.tree.push(Scope {
            home,
            is_namespace: false,
            horizon,
            is_generic,
            ..Scope::namespace(Some(parent))
        })
    }

    /// Gives a scope a new parent, for a struct that is defined away from where it was declared.
    pub(super) fn move_into(&mut self, scope: ScopeId, parent: ScopeId) {
        let Scope { horizon, is_generic, .. } = self.tree[parent];
        let moved = &mut self.tree[scope];
        (moved.parent, moved.horizon, moved.is_generic) = (Some(parent), horizon, is_generic);
    }

    pub(super) fn create_namespace(&mut self, parent: ScopeId, home: Home) -> ScopeId {
        self.has_namespaces = true;
        self.tree.push(Scope { home, ..Scope::namespace(Some(parent)) })
    }

    /// A scope within `parent` that sees nothing declared from now on.
    pub(super) fn freeze(&mut self, parent: ScopeId) -> ScopeId {
        let scope = self.create(parent);
        self.tree[scope].horizon = self.horizon_now(parent);
        self.advance();
        scope
    }

    /// How far code that is being declared in `scope` sees.
    pub(super) fn horizon_now(&self, scope: ScopeId) -> Moment {
        self.tree[scope].horizon.min(self.now)
    }

    pub(super) fn advance(&mut self) {
        self.now.0 += 1;
    }

    pub(super) fn import(&mut self, into: ScopeId, scope: ScopeId) {
        self.tree[into].imports.push(Import { scope, since: self.now, is_dependent: false });
    }

    /// Gives what the name meant in that scope before, and where that was declared.
    pub(super) fn insert(
        &mut self,
        scope: ScopeId,
        name: Name,
        entity: Entity,
    ) -> Option<(Entity, Span)> {
        let declare = |previous: Option<Declared>| {
            let since = previous.map_or(self.now, |previous| previous.since);
            Declared { entity, span: name.span, since }
        };
        let previous = self.names.update((scope, name.symbol), declare)?;
        Some((previous.entity, previous.span))
    }

    pub(super) fn declared_in(&self, scope: ScopeId, name: Symbol) -> Option<Entity> {
        self.names.get(&(scope, name)).map(|declared| declared.entity)
    }

    /// A scope and those around it, innermost first.
    pub(super) fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&inner| self.tree[inner].parent)
    }

    /// A scope and all that it has imported by `horizon`, nearest first.
    pub(super) fn with_imports(&self, scope: ScopeId, horizon: Moment) -> SmallVec<[ScopeId; 8]> {
        let mut scopes = SmallVec::from_slice(&[scope]);
        let mut next = 0;
        while let Some(&importer) = scopes.get(next) {
            for import in &self.tree[importer].imports {
                if import.since <= horizon && !scopes.contains(&import.scope) {
                    scopes.push(import.scope);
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
    /// The locals below this index belong to functions whose checking has been interrupted.
    floor: usize,
    /// The locals from this index on belong to the innermost block.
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

    pub(super) fn entity(&self, name: Symbol) -> Option<Entity> {
        self.find(name, self.floor).map(|local| local.entity)
    }

    /// The function's local names that are in scope, innermost first.
    pub(super) fn in_scope(&self) -> impl Iterator<Item = (Name, Entity)> {
        self.stack[self.floor..].iter().rev().map(|local| (local.name, local.entity))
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
        let height = self.locals.stack.len();
        let scope = self.scope;
        let block_scope = self.locals.block_scope.take();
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

    /// Where a member that is defined here, outside `owner`, looks for names. It sees as far as
    /// this place does, and knows the template's parameters by the names that they have here.
    pub(super) fn scope_within(&mut self, owner: ScopeId) -> ScopeId {
        let Scope { horizon, is_generic, .. } = self.scopes.tree[self.scope];
        if horizon == Moment::END && self.scopes.tree[owner].horizon == Moment::END {
            return owner;
        }
        let scope = self.scopes.create(owner);
        let inner = &mut self.scopes.tree[scope];
        (inner.horizon, inner.is_generic) = (horizon, is_generic);
        for outer in self.scopes.outwards(self.scope).collect::<Vec<_>>() {
            for &TemplateParameter { name, .. } in &self.unit[self.scopes.tree[outer].parameters] {
                if let Some(entity) = self.scopes.declared_in(outer, name.symbol) {
                    self.scopes.insert(scope, name, entity);
                }
            }
        }
        scope
    }

    /// A scope for a local struct, whose methods see the function's constants and static variables.
    pub(super) fn scope_with_lasting_locals(&mut self) -> ScopeId {
        let scope = self.scopes.create(self.scope);
        for (name, entity) in self.locals.in_scope() {
            if let Entity::Variable(id) = entity
                && self.locals.entity(name.symbol) == Some(entity)
                && let variable = &self.program.variables[id]
                && (variable.is_known || variable.storage == Storage::Static)
            {
                self.scopes.insert(scope, name, entity);
            }
        }
        scope
    }

    pub(super) fn declare(&mut self, name: Name, entity: Entity) {
        let previous = match self.body.declares_locals {
            _ if name.symbol == Symbol::EMPTY => None,
            true => self.declare_local(name, entity),
            false => self.scopes.insert(self.scope, name, entity),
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
            self.scopes.insert(self.scope, name, entity);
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
}
