//! What one compilation leaves for later ones.
//!
//! Two things are kept, and each is found by a hash of all that it depends on:
//!
//! - The preprocessor's *passages*: the tokens that a stretch of text between two directives
//!   expands to. See `preprocessor::passage`.
//! - The front end's *checkpoints*: its state after some number of tokens. See [`checkpoint`].
//!
//! Neither stands in for a directive. Every compilation searches for its includes and reads them,
//! so no name of a file and no time stamp is ever trusted.

mod checkpoint;
mod layout_question;
mod outline;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lru::LruCache;
use rustc_hash::{FxBuildHasher, FxHashSet};

use self::checkpoint::Checkpoint;
pub use self::checkpoint::{Checkpoints, run_front_end};
pub use self::layout_question::LayoutQuestion;
pub(crate) use self::outline::Outline;
use self::outline::TokenHasher;
use crate::preprocessor::Passages;

/// A hash that is wide enough to stand for what was hashed.
pub(crate) type Key = u128;

/// What a key and its place in the order of use cost, beside the value.
const BYTES_PER_ENTRY: usize = 160;
/// What a hash table spends on each prefix that has been seen, when it is at its emptiest.
const BYTES_PER_SEEN_PREFIX: usize = 20;
/// The prefixes that have been seen may take this fraction of the limit.
const SEEN_PREFIXES_SHARE: usize = 64;
/// The entries usually take only this fraction of the limit. More seldom pays, unless one source's
/// headers are so large that they would not fit: then there is room for twice those.
const USUAL_SHARE: usize = 4;

/// Holds what compilations leave, and drops what was used longest ago when it is full. Any number
/// of threads may use it at once. It is locked only to find or add an entry, and entries never
/// change.
pub struct Cache {
    limit_bytes: usize,
    pub(crate) hasher: TokenHasher,
    store: Mutex<Store>,
}

/// Totals over all compilations that have used a [`Cache`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CacheStatistics {
    /// An estimate of the memory that the cache holds now.
    pub bytes: usize,
    /// The tokens that have left the preprocessor.
    pub tokens: u64,
    /// The number of those tokens that came from a recorded passage.
    pub replayed_tokens: u64,
    /// The number of those tokens that lay before a checkpoint, and so were neither parsed nor
    /// checked.
    pub skipped_tokens: u64,
}

struct Store {
    entries: LruCache<Key, Entry, FxBuildHasher>,
    /// The low bits of the key of each prefix of declarations that some compilation has had.
    /// They only tell where a checkpoint would pay, so a collision does no harm.
    seen_prefixes: FxHashSet<u64>,
    /// The most that one checkpoint has taken, with those before it.
    largest_checkpoint_bytes: usize,
    statistics: CacheStatistics,
}

enum Entry {
    Passages(Arc<Passages>),
    Checkpoint(Arc<Checkpoint>),
}

impl Entry {
    fn bytes(&self) -> usize {
        BYTES_PER_ENTRY
            + match self {
                Entry::Passages(passages) => passages.bytes(),
                Entry::Checkpoint(checkpoint) => checkpoint.own_bytes,
            }
    }
}

impl Cache {
    /// Gives `None` if the limit is 0, or if the system has no random numbers for the hash.
    pub fn new(limit_bytes: usize) -> Option<Cache> {
        if limit_bytes == 0 {
            return None;
        }
        let store = Store {
            entries: LruCache::unbounded_with_hasher(FxBuildHasher),
            seen_prefixes: FxHashSet::default(),
            largest_checkpoint_bytes: 0,
            statistics: CacheStatistics::default(),
        };
        Some(Cache { limit_bytes, hasher: TokenHasher::new()?, store: Mutex::new(store) })
    }

    pub fn statistics(&self) -> CacheStatistics {
        let store = self.lock();
        let bytes = store.statistics.bytes + store.seen_prefixes.len() * BYTES_PER_SEEN_PREFIX;
        CacheStatistics { bytes, ..store.statistics }
    }

    pub(crate) fn passages(&self, file: Key) -> Option<Arc<Passages>> {
        match self.lock().entries.get(&file)? {
            Entry::Passages(passages) => Some(passages.clone()),
            Entry::Checkpoint(_) => None,
        }
    }

    pub(crate) fn keep_passages(&self, file: Key, passages: Passages) {
        self.keep([(file, Entry::Passages(Arc::new(passages)))]);
    }

    pub(crate) fn count_tokens(&self, all: usize, replayed: usize) {
        let statistics = &mut self.lock().statistics;
        statistics.tokens += all as u64;
        statistics.replayed_tokens += replayed as u64;
    }

    /// The checkpoint of the last of `keys` that has one.
    fn last_checkpoint(
        &self,
        keys: impl DoubleEndedIterator<Item = Key>,
    ) -> Option<Arc<Checkpoint>> {
        let store = self.lock();
        keys.rev().find_map(|key| match store.entries.peek(&key)? {
            Entry::Checkpoint(checkpoint) => Some(checkpoint.clone()),
            Entry::Passages(_) => None,
        })
    }

    /// Keeps a checkpoint and those before it, whose memory it shares. They count as used after
    /// it, so that they leave after it, and the memory is freed when it stops being counted.
    fn keep_checkpoint(&self, last: &Arc<Checkpoint>) {
        let mut store = self.lock();
        store.largest_checkpoint_bytes = store.largest_checkpoint_bytes.max(last.all_bytes);
        drop(store);
        self.keep(last.ancestry().map(|each| (each.key, Entry::Checkpoint(each.clone()))));
    }

    /// Notes that a compilation has had these prefixes, and gives how many an earlier one had too.
    fn see_prefixes(&self, keys: impl ExactSizeIterator<Item = Key>) -> usize {
        let most = self.limit_bytes / SEEN_PREFIXES_SHARE / BYTES_PER_SEEN_PREFIX;
        let seen = &mut self.lock().seen_prefixes;
        let mut keys = keys.map(|key| key as u64).peekable();
        let known = std::iter::from_fn(|| keys.next_if(|key| seen.contains(key))).count();
        if seen.len() + keys.len() > most {
            seen.clear();
        }
        seen.extend(keys.take(most));
        known
    }

    fn keep(&self, entries: impl IntoIterator<Item = (Key, Entry)>) {
        // Freeing takes long, so these are dropped after the lock, which is declared after them.
        let mut removed = Vec::new();
        let mut store = self.lock();
        for (key, entry) in entries {
            store.statistics.bytes += entry.bytes();
            if let Some(replaced) = store.entries.put(key, entry) {
                store.statistics.bytes -= replaced.bytes();
                removed.push(replaced);
            }
        }
        let room = (2 * store.largest_checkpoint_bytes).clamp(
            self.limit_bytes / USUAL_SHARE,
            self.limit_bytes - self.limit_bytes / SEEN_PREFIXES_SHARE,
        );
        while store.statistics.bytes > room
            && let Some((_, oldest)) = store.entries.pop_lru()
        {
            store.statistics.bytes -= oldest.bytes();
            removed.push(oldest);
        }
    }

    /// Whether something of this size leaves room for enough else to be worth keeping.
    pub(crate) fn has_room_for(&self, bytes: usize) -> bool {
        bytes <= self.limit_bytes / 4 * 3
    }

    fn lock(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
