//! Names that may be used before they are defined.

use lanec_source::Span;
use rustc_hash::FxHashMap;

use super::{Parsed, fail};
use crate::tree::Symbol;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Name {
    Text(Symbol),
    Number(u32),
}

impl Name {
    pub(super) fn symbol(self) -> Option<Symbol> {
        match self {
            Name::Text(symbol) => Some(symbol),
            Name::Number(_) => None,
        }
    }
}

struct Entry<Handle> {
    handle: Handle,
    defined: bool,
    /// The definition, or else the first use.
    span: Span,
}

pub(super) struct Scope<Handle>(FxHashMap<Name, Entry<Handle>>);

impl<Handle> Default for Scope<Handle> {
    fn default() -> Self {
        Scope(FxHashMap::default())
    }
}

impl<Handle: Copy> Scope<Handle> {
    pub(super) fn refer(&mut self, name: Name, span: Span, create: impl FnOnce() -> Handle) -> Handle {
        self.0.entry(name).or_insert_with(|| Entry { handle: create(), defined: false, span }).handle
    }

    pub(super) fn define(&mut self, name: Name, span: Span, create: impl FnOnce() -> Handle) -> Parsed<Handle> {
        let entry = self.0.entry(name).or_insert_with(|| Entry { handle: create(), defined: false, span });
        if entry.defined {
            return fail(span, "this name is already defined");
        }
        (entry.defined, entry.span) = (true, span);
        Ok(entry.handle)
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (Handle, Span)> {
        self.0.values().map(|entry| (entry.handle, entry.span))
    }

    /// Reports the first use of a name that was never defined.
    pub(super) fn check_defined(&self, what: &str) -> Parsed<()> {
        let undefined = self.0.values().filter(|entry| !entry.defined).min_by_key(|entry| entry.span.start);
        undefined.map_or(Ok(()), |entry| fail(entry.span, format!("this {what} is never defined")))
    }
}
