//! What is known about a value, beyond its type.
//!
//! A broken promise (no wrap, exact, in bounds, no NaN, no infinity, a range) makes the value
//! *unspecified*: any bits of its type, and not necessarily the same at each use. Accessing memory
//! through such a value, or breaking a promise about memory (invariant, alignment, dereferenceable,
//! alias type), makes the whole run undefined. A pass may always drop a promise or a freedom, and
//! must when it moves an instruction to where the promise may not hold. It may never drop one of
//! [`Flags::DEMANDS`].

use cranelift_entity::EntityRef;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NO_SIGNED_WRAP = 1 << 0;
        const NO_UNSIGNED_WRAP = 1 << 1;
        /// A division or right shift that drops no set bits.
        const EXACT = 1 << 2;
        const IN_BOUNDS = 1 << 3;

        const NO_NANS = 1 << 4;
        const NO_INFINITIES = 1 << 5;
        const NO_SIGNED_ZEROS = 1 << 6;
        const ALLOW_RECIPROCAL = 1 << 7;
        /// Float arithmetic without this is `precise`.
        const ALLOW_CONTRACTION = 1 << 8;
        const ALLOW_APPROXIMATION = 1 << 9;
        const ALLOW_REASSOCIATION = 1 << 10;

        /// A read of memory that nothing writes while the program runs.
        const INVARIANT = 1 << 11;
        /// The same in all lanes of a wave.
        const UNIFORM = 1 << 12;
        /// Sixteen bits of precision are enough.
        const RELAXED_PRECISION = 1 << 13;
        /// A pointer parameter through which alone its memory is reached.
        const NO_ALIAS = 1 << 14;

        /// A resource chosen by an index that may differ between lanes.
        const NON_UNIFORM = 1 << 15;
        /// An access that is neither removed, merged nor moved past another volatile one.
        const VOLATILE = 1 << 16;

        /// Marks an index, and the local that it indexes, in a loop that was unrolled unasked. Such
        /// an iteration may never run, so what it would do wrong is no fault of the source.
        const SPECULATIVE = 1 << 17;
    }
}

impl Flags {
    pub const FLOAT_FREEDOMS: Flags = Flags::from_bits_retain(0x7f << 4);
    /// The flags that ask for something, where the others allow something.
    pub const DEMANDS: Flags = Flags::NON_UNIFORM.union(Flags::VOLATILE);

    /// The flags of one instruction that stands for two.
    pub fn merge(self, other: Flags) -> Flags {
        (self & other) | ((self | other) & Flags::DEMANDS)
    }
}

/// The facts that carry a number. Few values have any, so instructions hold a [`FactSet`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Facts {
    /// The least and the greatest unsigned value.
    pub range: Option<(u64, u64)>,
    /// Of the address that a pointer holds.
    pub alignment: Option<u32>,
    pub dereferenceable_bytes: Option<u64>,
    /// The scalar or pointer type by which an access obeys C's aliasing rules.
    pub alias_type: Option<crate::Type>,
    /// The error allowed to a float operation, in tenths of a unit in the last place.
    pub accuracy: Option<u16>,
}

impl Facts {
    /// What holds for one instruction that stands for two.
    pub fn merge(self, other: Facts) -> Facts {
        fn both<T>(a: Option<T>, b: Option<T>, join: impl FnOnce(T, T) -> T) -> Option<T> {
            a.zip(b).map(|(a, b)| join(a, b))
        }
        Facts {
            range: both(self.range, other.range, |a, b| (a.0.min(b.0), a.1.max(b.1))),
            alignment: both(self.alignment, other.alignment, u32::min),
            dereferenceable_bytes: both(
                self.dereferenceable_bytes,
                other.dereferenceable_bytes,
                u64::min,
            ),
            alias_type: self.alias_type.filter(|_| self.alias_type == other.alias_type),
            accuracy: both(self.accuracy, other.accuracy, u16::min),
        }
    }
}

/// [`Facts`] interned in a module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FactSet(u16);

impl FactSet {
    pub const NONE: FactSet = FactSet(0);
}

impl EntityRef for FactSet {
    /// Facts past the last handle are forgotten, which is always safe.
    fn new(index: usize) -> Self {
        u16::try_from(index).map_or(FactSet::NONE, FactSet)
    }

    fn index(self) -> usize {
        self.0.into()
    }
}
