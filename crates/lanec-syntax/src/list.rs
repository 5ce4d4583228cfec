//! Lists that live side by side in one vector.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Index;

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

/// Owns the elements of many [`List`]s.
pub struct Pool<T>(Vec<T>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Pool(Vec::new())
    }
}

impl<T: Copy> Pool<T> {
    pub(crate) fn element_count(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn add(&mut self, elements: &[T]) -> List<T> {
        let start = self.0.len() as u32;
        // Most lists are too short to be worth a call of `memcpy`.
        match *elements {
            [] => {}
            [only] => self.0.push(only),
            _ => self.0.extend_from_slice(elements),
        }
        List { start, length: elements.len() as u32, element: PhantomData }
    }
}

impl<T> Index<List<T>> for Pool<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        &self.0[list.start as usize..][..list.len()]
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
