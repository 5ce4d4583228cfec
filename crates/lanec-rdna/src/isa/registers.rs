//! Registers, numbered as a source operand encodes them.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Register(pub(crate) u16);

impl Register {
    /// The last two scalar registers are never allocated. Moves, calls and long branches use them
    /// for a moment.
    pub(crate) const SPARE: [Register; 2] = [Register(104), Register(105)];
    pub(crate) const VCC: Register = Register(106);
    /// It reads as zero, and takes any result. As an address it stands for none.
    pub(crate) const NULL: Register = Register(124);
    pub(crate) const EXEC: Register = Register(126);
    /// Read as 64 bits, this and the next are the flat addresses at which LDS and scratch begin.
    pub(crate) const SHARED_BASE: Register = Register(235);
    pub(crate) const PRIVATE_BASE: Register = Register(237);

    pub(crate) const NAMED: [(Register, &str); 5] = [
        (Register::VCC, "vcc_lo"),
        (Register::NULL, "null"),
        (Register::EXEC, "exec_lo"),
        (Register::SHARED_BASE, "src_shared_base"),
        (Register::PRIVATE_BASE, "src_private_base"),
    ];

    const FIRST_VECTOR: u16 = 256;

    pub(crate) const fn scalar(index: u32) -> Register {
        Register(index as u16)
    }

    pub(crate) const fn vector(index: u32) -> Register {
        Register(Register::FIRST_VECTOR + index as u16)
    }

    pub(crate) fn is_vector(self) -> bool {
        self.0 >= Register::FIRST_VECTOR
    }

    /// Its number among the registers of its own file.
    pub(crate) fn index(self) -> u32 {
        u32::from(self.0 % Register::FIRST_VECTOR)
    }

    pub(crate) fn name(self) -> Option<&'static str> {
        Register::NAMED.iter().find(|(named, _)| *named == self).map(|(_, name)| *name)
    }
}

impl fmt::Display for Register {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.name() {
            Some(name) => formatter.write_str(name),
            None => {
                write!(formatter, "{}{}", if self.is_vector() { 'v' } else { 's' }, self.index())
            }
        }
    }
}

/// Some registers of one file, by their indices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegisterSet([u64; 4]);

impl RegisterSet {
    pub(crate) const SIZE: u32 = 256;

    /// The first `count` registers.
    pub(crate) fn below(count: u32) -> RegisterSet {
        RegisterSet(std::array::from_fn(|word| {
            let bits = count.saturating_sub(64 * word as u32).min(64);
            u64::MAX.unbounded_shr(64 - bits)
        }))
    }

    /// Every register whose index is `remainder` modulo `step`, which is 1, 2 or 4.
    pub(crate) fn every(step: u32, remainder: u32) -> RegisterSet {
        RegisterSet([(u64::MAX / ((1 << step) - 1)) << remainder; 4])
    }

    pub(crate) fn contains(&self, index: u32) -> bool {
        index < RegisterSet::SIZE && self.0[index as usize / 64] >> (index % 64) & 1 == 1
    }

    pub(crate) fn insert(&mut self, index: u32) {
        self.0[index as usize / 64] |= 1 << (index % 64);
    }

    pub(crate) fn lowest(&self) -> Option<u32> {
        let word = self.0.iter().position(|&bits| bits != 0)?;
        Some(64 * word as u32 + self.0[word].trailing_zeros())
    }

    /// The registers that lie `distance` below one of the set, for a distance under 64.
    pub(crate) fn lowered(self, distance: u32) -> RegisterSet {
        RegisterSet(std::array::from_fn(|word| {
            let above = self.0.get(word + 1).copied().unwrap_or(0);
            self.0[word] >> distance | above.unbounded_shl(64 - distance)
        }))
    }
}

impl BitOr for RegisterSet {
    type Output = RegisterSet;

    fn bitor(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign for RegisterSet {
    fn bitor_assign(&mut self, other: RegisterSet) {
        *self = *self | other;
    }
}

impl BitAnd for RegisterSet {
    type Output = RegisterSet;

    fn bitand(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl Not for RegisterSet {
    type Output = RegisterSet;

    fn not(self) -> RegisterSet {
        RegisterSet(self.0.map(|bits| !bits))
    }
}
