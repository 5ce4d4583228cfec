//! Which names are types, templates or namespaces, in each scope.

use cranelift_entity::SecondaryMap;
use lanec_source::{Interner, Symbol};
use lanec_syntax::SharedMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::builtin_names::builtin_meaning;
use crate::ast::{NumericShape, Scalar};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ScopeId(u32);

pub(super) const GLOBAL: ScopeId = ScopeId(0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    /// A variable, function or enumerator, or a name that is not known.
    Value,
    /// A template of a function or variable.
    ValueTemplate,
    Numeric(Scalar, NumericShape),
    /// A type, with the scope of its members if that is known.
    Type(Option<ScopeId>),
    /// The members of all its specialisations share the scope.
    TypeTemplate(Option<ScopeId>),
    Namespace(ScopeId),
}

impl Meaning {
    pub(super) fn is_type(self) -> bool {
        matches!(self, Meaning::Numeric(..) | Meaning::Type(_) | Meaning::TypeTemplate(_))
    }

    pub(super) fn is_template(self) -> bool {
        matches!(self, Meaning::ValueTemplate | Meaning::TypeTemplate(_))
    }

    pub(super) fn members(self) -> Option<ScopeId> {
        match self {
            Meaning::Type(scope) | Meaning::TypeTemplate(scope) => scope,
            Meaning::Namespace(scope) => Some(scope),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScopeKind {
    Namespace,
    Record,
    Block,
    /// What is declared while this is innermost is a template, and belongs to the scope around it.
    TemplateParameters,
}

/// What is known of a name across all scopes, so that most names never touch a hash table.
#[derive(Clone, Copy, Default)]
struct Summary {
    builtin: Option<Meaning>,
    /// Whether some declaration makes it other than a plain value, or hides a built-in.
    needs_lookup: bool,
    is_template_somewhere: bool,
}

#[derive(Clone)]
pub(super) struct Scopes {
    /// The scopes around the cursor, the innermost last.
    pub(super) open: Vec<(ScopeId, ScopeKind)>,
    declared: SharedMap<(ScopeId, Symbol), Meaning>,
    /// The bases of a record, and the namespaces that a scope is `using`.
    imports: FxHashMap<ScopeId, Vec<ScopeId>>,
    summaries: SecondaryMap<Symbol, Summary>,
    count: u32,
}

impl Scopes {
    pub(super) fn new(names: &Interner) -> Self {
        let mut summaries = SecondaryMap::new();
        summaries.resize(names.len());
        let mut declared = SharedMap::default();
        declared.reserve(names.len() / 3);
        Scopes {
            open: vec![(GLOBAL, ScopeKind::Namespace)],
            declared,
            imports: FxHashMap::default(),
            summaries,
            count: 1,
        }
    }

    /// Prepares for a clone, and gives the memory that it will not share with earlier ones.
    pub(super) fn freeze(&mut self) -> usize {
        self.declared.freeze() + self.summaries.values().len() * size_of::<Summary>()
    }

    pub(super) fn create(&mut self) -> ScopeId {
        self.count += 1;
        ScopeId(self.count - 1)
    }

    pub(super) fn enter_new(&mut self, kind: ScopeKind) {
        let scope = self.create();
        self.open.push((scope, kind));
    }

    pub(super) fn is_declaring_template(&self) -> bool {
        matches!(self.open.last(), Some((_, ScopeKind::TemplateParameters)))
    }

    pub(super) fn is_in_record(&self) -> bool {
        self.home().1 == ScopeKind::Record
    }

    pub(super) fn innermost(&self) -> ScopeId {
        self.open.last().map_or(GLOBAL, |&(scope, _)| scope)
    }

    /// The scope to which a declaration here belongs.
    fn home(&self) -> (ScopeId, ScopeKind) {
        *self
            .open
            .iter()
            .rfind(|(_, kind)| *kind != ScopeKind::TemplateParameters)
            .unwrap_or(&self.open[0])
    }

    /// Declares `name` here; after a template's parameters, as a template.
    pub(super) fn declare(&mut self, name: Symbol, meaning: Meaning, names: &Interner) {
        let (scope, kind) = self.home();
        let meaning = match meaning {
            Meaning::Value if self.is_declaring_template() => Meaning::ValueTemplate,
            Meaning::Type(members) if self.is_declaring_template() => {
                Meaning::TypeTemplate(members)
            }
            _ => meaning,
        };
        // A plain value matters only if it hides something. A scope that can be entered again may
        // yet come to.
        let is_transient = kind == ScopeKind::Block || scope == GLOBAL;
        if meaning != Meaning::Value || !is_transient || self.is_notable(name, names) {
            self.declare_in(scope, name, meaning, names);
        }
    }

    pub(super) fn declare_in(
        &mut self,
        scope: ScopeId,
        name: Symbol,
        meaning: Meaning,
        names: &Interner,
    ) {
        if name == Symbol::EMPTY {
            return;
        }
        self.summaries[name].needs_lookup =
            meaning != Meaning::Value || self.is_notable(name, names);
        self.summaries[name].is_template_somewhere |= meaning.is_template();
        self.declared.update((scope, name), |previous| match (previous, meaning) {
            // An overload does not hide a template of its name.
            (Some(Meaning::ValueTemplate), Meaning::Value) => Meaning::ValueTemplate,
            _ => meaning,
        });
    }

    /// The members of the record or namespace that the current scope itself has declared as `name`.
    pub(super) fn members_declared_here(&self, name: Symbol) -> Option<ScopeId> {
        self.declared.get(&(self.home().0, name))?.members()
    }

    pub(super) fn import(&mut self, into: ScopeId, from: ScopeId) {
        let imports = self.imports.entry(into).or_default();
        if !imports.contains(&from) {
            imports.push(from);
        }
    }

    #[inline]
    pub(super) fn lookup(&mut self, name: Symbol, names: &Interner) -> Meaning {
        match self.summaries[name] {
            Summary { needs_lookup: false, builtin: Some(meaning), .. } => meaning,
            _ => self.search(name, names),
        }
    }

    #[inline(never)]
    fn search(&mut self, name: Symbol, names: &Interner) -> Meaning {
        if self.summaries[name].needs_lookup
            && let Some(meaning) =
                self.open.iter().rev().find_map(|&(scope, _)| self.find(scope, name))
        {
            return meaning;
        }
        self.builtin(name, names)
    }

    /// The meaning of `name` before `::` or in a type, where values are passed over.
    pub(super) fn lookup_qualifier(&mut self, name: Symbol, names: &Interner) -> Meaning {
        let mut found = self.open.iter().rev().filter_map(|&(scope, _)| self.find(scope, name));
        found
            .find(|meaning| !matches!(meaning, Meaning::Value | Meaning::ValueTemplate))
            .unwrap_or_else(|| self.builtin(name, names))
    }

    /// The meaning of `name` after `qualifier::`. The built-in namespaces are not declared, so they
    /// read as values.
    pub(super) fn lookup_member(
        &mut self,
        qualifier: Meaning,
        name: Symbol,
        names: &Interner,
    ) -> Meaning {
        match qualifier.members().and_then(|scope| self.find(scope, name)) {
            Some(meaning) => meaning,
            None if qualifier.is_type() => Meaning::Value,
            None => self.builtin(name, names),
        }
    }

    pub(super) fn may_be_template(&mut self, name: Symbol, names: &Interner) -> bool {
        self.summaries[name].is_template_somewhere || self.builtin(name, names).is_template()
    }

    fn is_notable(&mut self, name: Symbol, names: &Interner) -> bool {
        self.summaries[name].needs_lookup || self.builtin(name, names) != Meaning::Value
    }

    #[inline]
    fn builtin(&mut self, name: Symbol, names: &Interner) -> Meaning {
        *self.summaries[name].builtin.get_or_insert_with(|| builtin_meaning(names.resolve(name)))
    }

    fn find(&self, scope: ScopeId, name: Symbol) -> Option<Meaning> {
        if let Some(&meaning) = self.declared.get(&(scope, name)) {
            return Some(meaning);
        }
        let mut waiting = self.imports.get(&scope)?.clone();
        let mut seen = FxHashSet::default();
        while let Some(scope) = waiting.pop() {
            if let Some(&meaning) = self.declared.get(&(scope, name)) {
                return Some(meaning);
            } else if seen.insert(scope) {
                waiting.extend(self.imports.get(&scope).into_iter().flatten());
            }
        }
        None
    }
}
