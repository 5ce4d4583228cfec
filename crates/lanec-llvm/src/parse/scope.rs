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

/// Compilers number their values from 0, so most names need no hashing.
const SMALL_NUMBERS: u32 = 1 << 14;

pub(super) struct Scope<Handle> {
    numbered: Vec<Option<Entry<Handle>>>,
    others: FxHashMap<Name, Entry<Handle>>,
}

impl<Handle> Default for Scope<Handle> {
    fn default() -> Self {
        Scope { numbered: Vec::new(), others: FxHashMap::default() }
    }
}

impl<Handle: Copy> Scope<Handle> {
    #[inline]
    fn entry(
        &mut self,
        name: Name,
        span: Span,
        create: impl FnOnce() -> Handle,
    ) -> &mut Entry<Handle> {
        let new = || Entry { handle: create(), defined: false, span };
        let Name::Number(number @ ..SMALL_NUMBERS) = name else {
            return self.others.entry(name).or_insert_with(new);
        };
        if self.numbered.len() <= number as usize {
            self.numbered.resize_with(number as usize + 32, || None);
        }
        self.numbered[number as usize].get_or_insert_with(new)
    }

    pub(super) fn refer(
        &mut self,
        name: Name,
        span: Span,
        create: impl FnOnce() -> Handle,
    ) -> Handle {
        self.entry(name, span, create).handle
    }

    pub(super) fn define(
        &mut self,
        name: Name,
        span: Span,
        create: impl FnOnce() -> Handle,
    ) -> Parsed<Handle> {
        let entry = self.entry(name, span, create);
        if entry.defined {
            return fail(span, "this name is already defined");
        }
        (entry.defined, entry.span) = (true, span);
        Ok(entry.handle)
    }

    pub(super) fn clear(&mut self) {
        self.numbered.clear();
        self.others = FxHashMap::default();
    }

    fn all(&self) -> impl Iterator<Item = &Entry<Handle>> {
        self.numbered.iter().flatten().chain(self.others.values())
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (Handle, Span)> {
        self.all().map(|entry| (entry.handle, entry.span))
    }

    /// Reports the first use of a name that was never defined.
    pub(super) fn check_defined(&self, what: &str) -> Parsed<()> {
        let undefined =
            self.all().filter(|entry| !entry.defined).min_by_key(|entry| entry.span.start);
        undefined.map_or(Ok(()), |entry| fail(entry.span, format!("this {what} is never defined")))
    }
}
