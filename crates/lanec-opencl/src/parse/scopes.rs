//! What each name means here: one entry for each symbol, and a log that restores those that a scope
//! hides.

use cranelift_entity::SecondaryMap;
use lanec_source::{Diagnostic, Span, Symbol};
use lanec_syntax::{Name, Parse};

use super::{Parser, words};
use crate::program::{FunctionId, NodeId, VariableId};
use crate::types::Ty;

#[derive(Clone, Copy, Default)]
pub(crate) enum Meaning {
    /// The name has not been compared with the built-in names yet.
    #[default]
    Unseen,
    Nothing,
    Type(Ty),
    Variable(VariableId),
    Enumerator(NodeId),
    /// A function, by the last of its overloads.
    Function(FunctionId),
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    pub(crate) meaning: Meaning,
    /// The span of the declaration, or `Span::NONE` for a built-in name.
    span: Span,
    depth: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum Namespace {
    Ordinary,
    Tags,
}

#[derive(Clone, Default)]
pub(crate) struct Scopes {
    entries: [SecondaryMap<Symbol, Entry>; 2],
    hidden: Vec<(Namespace, Symbol, Entry)>,
    /// For each open scope, the length of `hidden` and whether contraction was allowed when it
    /// began.
    open: Vec<(usize, bool)>,
    /// The functions and variables with linkage, also those that only a block has declared.
    pub(crate) linked: SecondaryMap<Symbol, Meaning>,
}

impl Scopes {
    /// The memory that a clone takes.
    pub(super) fn bytes(&self) -> usize {
        let entries: usize = self.entries.iter().map(|entries| entries.values().len()).sum();
        entries * size_of::<Entry>() + self.linked.values().len() * size_of::<Meaning>()
    }

    pub(crate) fn depth(&self) -> usize {
        self.open.len()
    }

    pub(super) fn enter(&mut self, may_contract: bool) {
        self.open.push((self.hidden.len(), may_contract));
    }

    /// Closes the innermost scope, and gives the `may_contract` with which it was entered.
    pub(super) fn leave(&mut self) -> bool {
        let (length, may_contract) = self.open.pop().expect("a scope is open");
        for (namespace, symbol, entry) in self.hidden.drain(length..).rev() {
            self.entries[namespace as usize][symbol] = entry;
        }
        may_contract
    }

    pub(super) fn get(&self, namespace: Namespace, symbol: Symbol) -> Meaning {
        self.entries[namespace as usize][symbol].meaning
    }

    /// What the program has declared by this name in the innermost scope.
    pub(super) fn declared_here(&self, namespace: Namespace, symbol: Symbol) -> Option<Meaning> {
        let entry = self.entries[namespace as usize][symbol];
        (entry.span != Span::NONE && entry.depth as usize == self.depth()).then_some(entry.meaning)
    }

    pub(super) fn set(&mut self, namespace: Namespace, name: Name, meaning: Meaning) {
        let entry = Entry { meaning, span: name.span, depth: self.depth() as u32 };
        let old = std::mem::replace(&mut self.entries[namespace as usize][name.symbol], entry);
        self.hidden.extend((entry.depth > 0).then_some((namespace, name.symbol, old)));
    }

    pub(crate) fn declared_names(&self) -> impl Iterator<Item = Symbol> {
        self.entries[0]
            .iter()
            .filter(|(_, entry)| entry.span != Span::NONE)
            .map(|(symbol, _)| symbol)
    }
}

impl Parser<'_> {
    pub(crate) fn meaning(&mut self, symbol: Symbol) -> Meaning {
        if let Meaning::Unseen = self.scopes.get(Namespace::Ordinary, symbol) {
            let name = self.text(symbol);
            let options = self.options;
            let type_kind = words::builtin_type(name, options.version, options.address_bits);
            self.scopes.entries[0][symbol].meaning =
                match (type_kind, words::builtin_enumerator(name)) {
                    (Some(type_kind), _) => Meaning::Type(self.program.types.intern(type_kind)),
                    (_, Some(value)) => Meaning::Enumerator(self.integer(
                        crate::types::INT,
                        value.into(),
                        Span::NONE,
                    )),
                    _ => Meaning::Nothing,
                };
        }
        self.scopes.get(Namespace::Ordinary, symbol)
    }

    /// Gives a name its meaning, unless the innermost scope has given it one.
    pub(super) fn declare(&mut self, name: Name, meaning: Meaning) -> Parse<()> {
        if self.scopes.declared_here(Namespace::Ordinary, name.symbol).is_some() {
            return Err(self.redefinition(Namespace::Ordinary, name, "is declared twice"));
        }
        self.scopes.set(Namespace::Ordinary, name, meaning);
        Ok(())
    }

    pub(super) fn redefinition(
        &mut self,
        namespace: Namespace,
        name: Name,
        complaint: &str,
    ) -> lanec_syntax::Reported {
        let error =
            Diagnostic::error(name.span, format!("`{}` {complaint}", self.text(name.symbol)));
        let earlier = self.scopes.entries[namespace as usize][name.symbol].span;
        self.cursor.report(if earlier == Span::NONE {
            error
        } else {
            error.with_label(earlier, "the earlier declaration")
        })
    }
}
