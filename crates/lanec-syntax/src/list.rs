//! Lists that live side by side in one vector.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Index;
use std::sync::Arc;

/// A run of elements in a [`Pool`].
pub struct List<T> {
    start: u32,
    length: u32,
    element: PhantomData<fn() -> T>,
}

impl<T> List<T> {
    pub const EMPTY: Self = List { start: 0, length: 0, element: PhantomData };

    pub fn len(self) -> usize {
        self.length as usize
    }

    pub fn is_empty(self) -> bool {
        self.length == 0
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<T> fmt::Debug for List<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "list{}+{}", self.start, self.length)
    }
}

/// Owns the elements of many [`List`]s. Its clones share those that it had when it was last frozen.
#[derive(Clone)]
pub struct Pool<T> {
    /// The elements that each freezing found new, with the position of the first.
    frozen: Vec<(u32, Arc<[T]>)>,
    frozen_count: u32,
    recent: Vec<T>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Pool { frozen: Vec::new(), frozen_count: 0, recent: Vec::new() }
    }
}

impl<T: Copy> Pool<T> {
    pub(crate) fn element_count(&self) -> usize {
        self.frozen_count as usize + self.recent.len()
    }

    #[inline]
    pub fn add(&mut self, elements: &[T]) -> List<T> {
        let start = self.element_count() as u32;
        // Most lists are too short to be worth a call of `memcpy`.
        match *elements {
            [] => {}
            [only] => self.recent.push(only),
            _ => self.recent.extend_from_slice(elements),
        }
        List { start, length: elements.len() as u32, element: PhantomData }
    }

    pub(crate) fn clear(&mut self) {
        self.frozen.clear();
        self.recent.clear();
        self.frozen_count = 0;
    }

    /// Makes all elements shared with the clones that are made from now on. It gives the size in
    /// bytes of what earlier clones do not share.
    pub fn freeze(&mut self) -> usize {
        let new_bytes = size_of_val(&*self.recent);
        if !self.recent.is_empty() {
            self.frozen.push((self.frozen_count, self.recent[..].into()));
            self.frozen_count += self.recent.len() as u32;
            self.recent.clear();
        }
        new_bytes
    }
}

impl<T> Pool<T> {
    #[cold]
    fn frozen(&self, list: List<T>) -> &[T] {
        let part = self.frozen.partition_point(|&(start, _)| start <= list.start) - 1;
        let (start, elements) = &self.frozen[part];
        &elements[(list.start - start) as usize..][..list.len()]
    }
}

impl<T> Index<List<T>> for Pool<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        match list.start.checked_sub(self.frozen_count) {
            Some(start) => &self.recent[start as usize..][..list.len()],
            None if list.is_empty() => &[],
            None => self.frozen(list),
        }
    }
}

/// Lets `owner[handle]` reach into the arena or pool that holds the handle's kind of node.
#[macro_export]
macro_rules! index_by_handle {
    ($generics:tt $owner:ty { $($handle:ty => $($field:ident).+: $output:ty,)* }) => {
        $($crate::index_by_handle!(@one $generics $owner, $handle, $($field).+, $output);)*
    };
    (@one [$($generics:tt)*] $owner:ty, $handle:ty, $($field:ident).+, $output:ty) => {
        impl<$($generics)*> std::ops::Index<$handle> for $owner {
            type Output = $output;

            #[inline]
            fn index(&self, handle: $handle) -> &$output {
                &self.$($field).+[handle]
            }
        }
    };
}
