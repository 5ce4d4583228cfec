//! A table of nodes whose clones share the nodes that it had when it was last frozen.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use cranelift_entity::EntityRef;

/// About how large a page is. Changing a frozen node copies its page.
const PAGE_BYTES: usize = 8192;

/// Nodes by 32-bit handle, as in a `PrimaryMap`. One that is never frozen is a plain vector.
#[derive(Clone)]
pub struct Arena<Handle, Node> {
    /// The frozen nodes. Each page but the last is full.
    pages: Vec<Arc<[Node]>>,
    frozen_count: usize,
    /// The nodes that have been added since.
    recent: Vec<Node>,
    /// The size of the pages that have been copied since.
    copied_bytes: usize,
    handle: PhantomData<Handle>,
}

impl<Handle, Node> Default for Arena<Handle, Node> {
    fn default() -> Self {
        Arena::from(Vec::new())
    }
}

impl<Handle, Node> From<Vec<Node>> for Arena<Handle, Node> {
    fn from(recent: Vec<Node>) -> Self {
        Arena { pages: Vec::new(), frozen_count: 0, recent, copied_bytes: 0, handle: PhantomData }
    }
}

impl<Handle: EntityRef, Node> Arena<Handle, Node> {
    const PAGE_LENGTH: usize = (PAGE_BYTES / size_of::<Node>()).next_power_of_two();

    #[inline]
    pub fn len(&self) -> usize {
        self.frozen_count + self.recent.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn next_key(&self) -> Handle {
        Handle::new(self.len())
    }

    #[inline]
    pub fn push(&mut self, node: Node) -> Handle {
        let handle = self.next_key();
        self.recent.push(node);
        handle
    }

    pub fn reserve(&mut self, more: usize) {
        self.recent.reserve(more);
    }

    pub fn clear(&mut self) {
        self.pages.clear();
        self.recent.clear();
        self.frozen_count = 0;
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = Handle> + use<Handle, Node> {
        (0..self.len()).map(Handle::new)
    }

    pub fn values(&self) -> impl Iterator<Item = &Node> {
        self.pages.iter().flat_map(|page| &**page).chain(&self.recent)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Handle, &Node)> {
        self.values().enumerate().map(|(index, node)| (Handle::new(index), node))
    }

    #[inline(never)]
    fn frozen(&self, index: usize) -> &Node {
        &self.pages[index / Self::PAGE_LENGTH][index % Self::PAGE_LENGTH]
    }
}

impl<Handle: EntityRef, Node: Clone> Arena<Handle, Node> {
    /// Makes all nodes shared with the clones that are made from now on. It gives the size in
    /// bytes of what earlier clones do not share.
    pub fn freeze(&mut self) -> usize {
        let mut new_bytes = std::mem::take(&mut self.copied_bytes) + size_of_val(&*self.pages);
        if self.recent.is_empty() {
            return new_bytes;
        }
        if let Some(last) = self.pages.pop_if(|page| page.len() < Self::PAGE_LENGTH) {
            self.frozen_count -= last.len();
            self.recent.splice(0..0, last.iter().cloned());
        }
        self.frozen_count += self.recent.len();
        new_bytes += size_of_val(&*self.recent);
        let mut nodes = self.recent.drain(..);
        while nodes.len() > 0 {
            self.pages.push(nodes.by_ref().take(Self::PAGE_LENGTH).collect());
        }
        new_bytes
    }

    #[cold]
    fn thaw(&mut self, index: usize) -> &mut Node {
        let page = &mut self.pages[index / Self::PAGE_LENGTH];
        if Arc::strong_count(page) > 1 {
            self.copied_bytes += size_of_val(&**page);
        }
        &mut Arc::make_mut(page)[index % Self::PAGE_LENGTH]
    }
}

impl<Handle: EntityRef, Node> Index<Handle> for Arena<Handle, Node> {
    type Output = Node;

    #[inline]
    fn index(&self, handle: Handle) -> &Node {
        // The difference wraps for a frozen node, so the vector's own bounds check tells frozen
        // nodes from recent ones.
        match self.recent.get(handle.index().wrapping_sub(self.frozen_count)) {
            Some(node) => node,
            None => self.frozen(handle.index()),
        }
    }
}

impl<Handle: EntityRef, Node: Clone> IndexMut<Handle> for Arena<Handle, Node> {
    #[inline]
    fn index_mut(&mut self, handle: Handle) -> &mut Node {
        match handle.index().wrapping_sub(self.frozen_count) {
            recent if recent < self.recent.len() => &mut self.recent[recent],
            _ => self.thaw(handle.index()),
        }
    }
}
