//! The names of an instruction's two immediates. The operation table lists them for each operation,
//! and each gives [`Operation`] a typed accessor and a setter.

use crate::{
    AtomicOp, BarrierMemory, BarrierScope, Builtin, Construct, DerivativeKind, FunctionId, Global,
    Hint, HitProperty, Immediate, Operation, QuadDirection, RayProperty, Reduction, Type,
};

/// What an immediate's 32 bits can hold.
trait Word: Sized {
    const KIND: Immediate;

    fn from_word(word: u32) -> Self;
    fn to_word(self) -> u32;
}

macro_rules! words {
    ($($ty:ty: $kind:expr, $from:expr, $to:expr;)*) => {$(
        impl Word for $ty {
            const KIND: Immediate = $kind;

            fn from_word(word: u32) -> Self {
                $from(word)
            }

            fn to_word(self) -> u32 {
                $to(self)
            }
        }
    )*};
    ($($name:ident),*) => {
        words!($($name: Immediate::Named($name::NAMES), |word| $name::ALL[word as usize], |it| it as u32;)*);
    };
}

words!(AtomicOp, Builtin, DerivativeKind, HitProperty, QuadDirection, RayProperty, Reduction);
words! {
    u32: Immediate::Number, u32::from, u32::from;
    bool: Immediate::Number, |word| word != 0, u32::from;
    Type: Immediate::Type, Type::from_u32, Type::as_u32;
    Global: Immediate::Global, Global::from_u32, Global::as_u32;
    FunctionId: Immediate::Function, FunctionId::from_u32, FunctionId::as_u32;
    Construct: Immediate::Construct, Construct::from_u32, Construct::as_u32;
    BarrierMemory: Immediate::Number, BarrierMemory::from_bits_retain, |it: Self| it.bits();
    BarrierScope: Immediate::Number, BarrierScope::from_bits_retain, |it: Self| it.bits();
    Hint: Immediate::Hint, Hint::from_bits, Hint::to_bits;
}

macro_rules! fields {
    (@kind $ty:ty) => { <$ty as Word>::KIND };
    (@kind $ty:ty, $kind:ident) => { Immediate::$kind };
    ($($(#[$doc:meta])* $slot:literal $field:ident $get:ident $set:ident: $ty:ty $(as $kind:ident)?;)*) => {
        /// The name of an immediate.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Field {
            /// Both words are the bits of a scalar.
            Bits,
            /// Both words list the components that a swizzle picks.
            Components,
            $($(#[$doc])* $field),*
        }

        impl Field {
            pub const fn kind(self) -> Immediate {
                match self {
                    Field::Bits => Immediate::Bits,
                    Field::Components => Immediate::Components,
                    $(Field::$field => fields!(@kind $ty $(, $kind)?)),*
                }
            }

            /// Checks at compile time that a row of the table lists each field at its own word.
            pub(crate) const fn in_order(fields: &'static [Field]) -> &'static [Field] {
                let mut position = 0;
                while position < fields.len() {
                    let slot = match fields[position] {
                        Field::Bits | Field::Components => 0,
                        $(Field::$field => $slot),*
                    };
                    assert!(slot == position);
                    position += 1;
                }
                fields
            }
        }

        impl Operation {$(
            $(#[$doc])*
            #[cfg_attr(debug_assertions, track_caller)]
            pub fn $get(&self) -> $ty {
                debug_assert!(self.op.info().fields.contains(&Field::$field), "{:?}", self.op);
                Word::from_word(self.immediates.0[$slot])
            }

            #[cfg_attr(debug_assertions, track_caller)]
            pub fn $set(mut self, $get: $ty) -> Operation {
                debug_assert!(self.op.info().fields.contains(&Field::$field), "{:?}", self.op);
                self.immediates.0[$slot] = $get.to_word();
                self
            }
        )*}
    };
}

fields! {
    /// The construct that this is, or that it jumps to.
    0 Construct construct with_construct: Construct;
    1 Hint hint with_hint: Hint;
    0 Callee callee with_callee: FunctionId;
    0 Global global with_global: Global;
    /// The component, element or member that is extracted or inserted.
    0 Index index with_index: u32;

    /// The type that a `Local` holds, or that an access step goes through.
    0 AccessedType accessed_type with_accessed_type: Type;
    1 Member member with_member: u32;
    /// The alignment of the address, or of a copy's target. 0 means that of the type's scalars.
    0 Alignment alignment with_alignment: u32;
    1 SourceAlignment source_alignment with_source_alignment: u32;
    1 LocalAlignment local_alignment with_local_alignment: u32;
    0 AtomicOp atomic_op with_atomic_op: AtomicOp;

    /// Whether writes to the resource are visible to the whole device after a fence.
    0 IsCoherent is_coherent with_coherence: bool;
    0 ByteCount byte_count with_byte_count: u32;
    /// What is added to the operand to give the number of a register.
    0 FirstRegister first_register with_first_register: u32;
    /// Says which [`crate::ImageOperands`] follow the image.
    0 ImageMask image_mask with_image_mask: u32 as ImageMask;
    /// The component of each texel that a gather takes.
    1 Gathered gathered with_gathered: u32;

    0 Builtin builtin with_builtin: Builtin;
    0 Reduction reduction with_reduction: Reduction;
    0 QuadDirection quad_direction with_quad_direction: QuadDirection;
    0 DerivativeKind derivative_kind with_derivative_kind: DerivativeKind;
    0 Stream stream with_stream: u32;
    /// The ray flags that every trace of a query has.
    0 RayFlags ray_flags with_ray_flags: u32;
    /// The flags of the query itself, such as whether it may meet opacity micromaps.
    1 QueryFlags query_flags with_query_flags: u32;
    0 HitProperty hit_property with_hit_property: HitProperty;
    0 BarrierMemory barrier_memory with_barrier_memory: BarrierMemory;
    1 BarrierScope barrier_scope with_barrier_scope: BarrierScope;
    /// Whether each thread acts for itself, and not the group as one.
    0 IsPerThread is_per_thread with_per_thread: bool;
    0 RayProperty ray_property with_ray_property: RayProperty;
    /// Whether the property is that of the committed hit, and not of the candidate.
    1 IsCommitted is_committed with_committed: bool;

    /// The index of a format, or of a piece of assembly, among the module's strings.
    0 Text text with_text: u32;
    /// The index of the assembly's constraints among the module's strings.
    1 Constraints constraints with_constraints: u32;
    /// The function's row in the table of the kernel languages' library.
    0 LibraryRow library_row with_library_row: u32;
    /// Which of the row's overloads it is, as that table encodes them.
    1 LibraryVariant library_variant with_library_variant: u32;
}
