//! A hash map whose clones share most of the entries that it had when it was last frozen.

use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;

/// The recent entries join the shared ones when there is one of them for this many of those.
/// Until then, each clone copies them.
const SHARED_PER_RECENT: usize = 4;

/// A map from which nothing is ever removed. One that is never frozen is a plain hash map.
#[derive(Clone)]
pub struct SharedMap<Key, Value> {
    shared: Option<Arc<FxHashMap<Key, Value>>>,
    /// These hide shared entries of the same key.
    recent: FxHashMap<Key, Value>,
}

impl<Key, Value> Default for SharedMap<Key, Value> {
    fn default() -> Self {
        SharedMap { shared: None, recent: FxHashMap::default() }
    }
}

impl<Key: Copy + Eq + Hash, Value: Copy> SharedMap<Key, Value> {
    pub fn reserve(&mut self, more: usize) {
        self.recent.reserve(more);
    }

    #[inline]
    pub fn get(&self, key: &Key) -> Option<&Value> {
        self.recent.get(key).or_else(|| self.shared.as_ref()?.get(key))
    }

    /// Sets a key's value to what `change` makes of the old one, and gives the old one.
    #[inline]
    pub fn update(
        &mut self,
        key: Key,
        change: impl FnOnce(Option<Value>) -> Value,
    ) -> Option<Value> {
        match self.recent.entry(key) {
            Entry::Occupied(mut known) => Some(known.insert(change(Some(*known.get())))),
            Entry::Vacant(free) => {
                let old = self.shared.as_ref().and_then(|shared| shared.get(&key).copied());
                free.insert(change(old));
                old
            }
        }
    }

    /// Each key once, in an order that depends on when the map was frozen.
    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        let shared = self.shared.iter().flat_map(|shared| shared.keys());
        shared.filter(|key| !self.recent.contains_key(key)).chain(self.recent.keys())
    }

    /// Prepares the map to be cloned. It gives the size in bytes of what a clone will not share
    /// with earlier clones.
    pub fn freeze(&mut self) -> usize {
        let shared_count = self.shared.as_ref().map_or(0, |shared| shared.len());
        let unshared = if self.recent.len() * SHARED_PER_RECENT > shared_count {
            let shared = Arc::make_mut(self.shared.get_or_insert_default());
            shared.extend(std::mem::take(&mut self.recent));
            &*shared
        } else {
            self.recent.shrink_to_fit();
            &self.recent
        };
        unshared.capacity() * (size_of::<(Key, Value)>() + 1) * 8 / 7
    }
}
