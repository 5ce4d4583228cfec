//! Equal values share one handle.

use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::Index;
use std::sync::Arc;

use cranelift_entity::EntityRef;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

#[derive(Debug)]
pub struct Interner<Handle, T: ?Sized>(IndexSet<Arc<T>, FxBuildHasher>, PhantomData<Handle>);

impl<Handle: EntityRef, T: ?Sized + Hash + Eq + ToOwned<Owned: Into<Arc<T>>>> Interner<Handle, T> {
    /// Gives the value's handle, and allocates only if the value is new.
    pub fn intern(&mut self, value: &T) -> Handle {
        self.find(value)
            .unwrap_or_else(|| Handle::new(self.0.insert_full(value.to_owned().into()).0))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|value| &**value)
    }

    pub fn find(&self, value: &T) -> Option<Handle> {
        self.0.get_index_of(value).map(Handle::new)
    }
}

impl<Handle: EntityRef, T: ?Sized> Index<Handle> for Interner<Handle, T> {
    type Output = T;

    fn index(&self, handle: Handle) -> &T {
        &self.0[handle.index()]
    }
}

impl<Handle, T: ?Sized> Default for Interner<Handle, T> {
    fn default() -> Self {
        Interner(IndexSet::default(), PhantomData)
    }
}

impl<Handle, T: ?Sized> Clone for Interner<Handle, T> {
    fn clone(&self) -> Self {
        Interner(self.0.clone(), PhantomData)
    }
}
