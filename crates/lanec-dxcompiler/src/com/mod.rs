//! As much of COM as DXC's interfaces need: vtables, reference counts and `QueryInterface`.
//!
//! A method is a Rust function whose first parameter is `&self` and whose others have the layout of
//! the C++ parameters. [`slots!`] lists such functions in the order of the C++ declaration, and
//! makes for each a thunk that finds `self`, catches panics and converts the result.
//!
//! Every interface pointer that this library hands out points to a [`Face`].

mod foreign;
mod parameters;
mod status;

use std::ffi::c_ulong;
use std::marker::PhantomData;
use std::mem::offset_of;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, Ordering};

pub(crate) use self::foreign::{Allocation, AnyAllocator, AnyBlob, AnyIncludeHandler};
pub(crate) use self::foreign::{Com, allocate_basic_string, allocate_string, allocate_wide_string};
pub(crate) use self::parameters::{Array, Bool, Buffer, NarrowText, Out, WideText};
pub(crate) use self::status::{Answer, HResult, Status};
use crate::ids::{self, Guid};

/// An entry of a vtable whose methods take a `T`.
#[repr(transparent)]
pub(crate) struct Slot<T>(*const (), PhantomData<fn(&T)>);

// SAFETY: a slot holds the address of a function.
unsafe impl<T> Sync for Slot<T> {}

/// A vtable, and the IDs of the interface that it implements and of that interface's bases.
pub(crate) struct Interface<T: 'static>(pub(crate) &'static [Guid], pub(crate) &'static [Slot<T>]);

/// Makes the vtable of an interface that has no base.
macro_rules! slots {
    ($($method:expr),* $(,)?) => { &[$($crate::com::slot($method)),*] };
}

/// Makes an [`Interface`] that derives from `IUnknown`.
macro_rules! interface {
    ([$($id:ident),*] $($method:expr),* $(,)?) => {
        $crate::com::Interface(&[$($crate::ids::$id),*], &[
            $crate::com::Slot::QUERY_INTERFACE,
            $crate::com::Slot::ADD_REF,
            $crate::com::Slot::RELEASE,
            $($crate::com::slot($method)),*
        ])
    };
}

pub(crate) use {interface, slots};

/// A function that can stand in a vtable.
pub(crate) trait Method<T, Parameters>: Copy {
    const THUNK: *const ();
}

pub(crate) const fn slot<T, Parameters, F: Method<T, Parameters>>(_method: F) -> Slot<T> {
    assert!(size_of::<F>() == 0, "a method must be known by its type alone");
    Slot(F::THUNK, PhantomData)
}

/// Implements [`Method`] for functions with these parameters, and for all with fewer.
macro_rules! methods {
    ($($name:ident: $Parameter:ident),*) => {
        impl<T: 'static, F, R: Answer, $($Parameter),*> Method<T, ($($Parameter,)*)> for F
        where
            F: Fn(&T, $($Parameter),*) -> R + Copy,
        {
            const THUNK: *const () = {
                unsafe extern "system" fn thunk<T, F, R: Answer, $($Parameter),*>(
                    this: *const Face<T>,
                    $($name: $Parameter),*
                ) -> R::Raw
                where
                    F: Fn(&T, $($Parameter),*) -> R,
                {
                    // SAFETY: `slot` has checked that `F` has no bytes, and has seen a value of it.
                    // The caller found this thunk through `this`, so that is a live face of a `T`.
                    let (method, value): (F, &T) = unsafe { (std::mem::zeroed(), &*value_of(this)) };
                    lanec_ffi::guarded(|| method(value, $($name),*)).map_or(R::AFTER_PANIC, R::into_raw)
                }
                thunk::<T, F, R, $($Parameter),*> as *const ()
            };
        }
        methods!(@fewer $($name: $Parameter),*);
    };
    (@fewer) => {};
    (@fewer $_name:ident: $_Parameter:ident $(, $name:ident: $Parameter:ident)*) => {
        methods!($($name: $Parameter),*);
    };
}

methods!(a: P0, b: P1, c: P2, d: P3, e: P4, f: P5, g: P6, h: P7, i: P8, j: P9, k: P10, l: P11);

/// What an interface pointer points to. C++ reads only the first field.
#[repr(C)]
struct Face<T: 'static> {
    slots: &'static Slot<T>,
    /// How far behind this face the value lies.
    bytes_to_value: usize,
}

/// # Safety
///
/// `face` lies in a live [`Object`] or [`Uncounted`].
unsafe fn value_of<T>(face: *const Face<T>) -> *const T {
    // SAFETY: the face and the value lie in one allocation.
    unsafe { face.byte_add((*face).bytes_to_value).cast() }
}

/// A value with one interface that does not derive from `IUnknown`. It lives as long as its owner.
#[repr(C)]
pub(crate) struct Uncounted<T: 'static> {
    face: Face<T>,
    value: T,
}

impl<T> Uncounted<T> {
    pub(crate) const fn new(slots: &'static [Slot<T>], value: T) -> Self {
        let face = Face { slots: &slots[0], bytes_to_value: offset_of!(Self, value) };
        Uncounted { face, value }
    }
}

const MOST_INTERFACES: usize = 4;

/// A value on the heap that counts its references.
#[repr(C)]
struct Object<T: 'static> {
    /// There is one for each interface, and any that are left over repeat the first.
    faces: [Face<T>; MOST_INTERFACES],
    interfaces: &'static [Interface<T>],
    references: AtomicU32,
    value: T,
}

/// Moves a value to the heap, and gives the only reference to its first interface.
pub(crate) fn create<T: Send + Sync>(interfaces: &'static [Interface<T>], value: T) -> Com {
    assert!(interfaces.len() <= MOST_INTERFACES);
    let faces = std::array::from_fn(|index| Face {
        slots: &interfaces.get(index).unwrap_or(&interfaces[0]).1[0],
        bytes_to_value: offset_of!(Object<T>, value) - index * size_of::<Face<T>>(),
    });
    let object = Box::new(Object { faces, interfaces, references: AtomicU32::new(1), value });
    // SAFETY: the object starts with a face, and its one reference passes to the result.
    unsafe { Com::from_raw(NonNull::from(Box::leak(object)).cast()) }
}

impl<T: 'static> Slot<T> {
    pub(crate) const QUERY_INTERFACE: Self =
        Slot(Object::<T>::query_interface as *const (), PhantomData);
    pub(crate) const ADD_REF: Self = Slot(Object::<T>::add_ref as *const (), PhantomData);
    pub(crate) const RELEASE: Self = Slot(Object::<T>::release as *const (), PhantomData);
}

/// These are the methods of `IUnknown`. Each takes a face of a live object.
impl<T> Object<T> {
    unsafe fn of(face: *const Face<T>) -> *mut Self {
        // SAFETY: the value lies in an object.
        unsafe { value_of(face).byte_sub(offset_of!(Self, value)).cast_mut().cast() }
    }

    unsafe extern "system" fn query_interface(
        this: *const Face<T>,
        id: Option<&Guid>,
        found: Out<Option<Com>>,
    ) -> HResult {
        // SAFETY: the caller holds a reference, and the result gets one of its own.
        let find = || unsafe {
            let object = Self::of(this);
            let id = id.ok_or(HResult::INVALID_ARGUMENT)?;
            let has_id = |interface: &Interface<T>| *id == ids::UNKNOWN || interface.0.contains(id);
            let index =
                (*object).interfaces.iter().position(has_id).ok_or(HResult::NO_INTERFACE)?;
            Self::add_ref(this);
            Ok(Com::from_raw(NonNull::new_unchecked(&raw mut (*object).faces[index]).cast()))
        };
        found.fill(find).into_raw()
    }

    unsafe extern "system" fn add_ref(this: *const Face<T>) -> c_ulong {
        // SAFETY: the caller holds a reference.
        let references = unsafe { &(*Self::of(this)).references };
        (references.fetch_add(1, Ordering::Relaxed) + 1) as c_ulong
    }

    unsafe extern "system" fn release(this: *const Face<T>) -> c_ulong {
        // SAFETY: the caller gives up a reference. After the last, nothing else reaches the object.
        unsafe {
            let object = Self::of(this);
            let left = (*object).references.fetch_sub(1, Ordering::AcqRel) - 1;
            if left == 0 {
                drop(Box::from_raw(object));
            }
            left as c_ulong
        }
    }
}
