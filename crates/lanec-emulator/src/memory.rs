//! Device memory: allocations that lie far apart, so that a stray access hits none.

use crate::{Result, fault};

/// Each allocation has its own range of this many address bits.
const RANGE_BITS: u32 = 36;
/// An allocation starts just below a multiple of 2^32, so that a lost carry shows.
const START: u64 = 0xffff_ff00;
/// A compiler may widen an aligned load to this many bytes.
const READ_GRANULE: usize = 16;

struct Allocation {
    bytes: Vec<u8>,
    length: usize,
    is_writable: bool,
}

#[derive(Default)]
pub(crate) struct Memory(Vec<Allocation>);

impl Memory {
    pub(crate) fn next_address(&self) -> u64 {
        (self.0.len() as u64 + 1) << RANGE_BITS | START
    }

    pub(crate) fn allocate(&mut self, mut bytes: Vec<u8>, is_writable: bool) -> u64 {
        let address = self.next_address();
        let length = bytes.len();
        bytes.resize(length.next_multiple_of(READ_GRANULE), 0xcd);
        self.0.push(Allocation { bytes, length, is_writable });
        address
    }

    /// Frees the allocation at an address, and all later ones.
    pub(crate) fn free_from(&mut self, address: u64) {
        self.0.truncate(split(address).0);
    }

    pub(crate) fn contents(&self, address: u64) -> &[u8] {
        let allocation = &self.0[split(address).0];
        &allocation.bytes[..allocation.length]
    }

    pub(crate) fn bytes(&mut self, address: u64, count: usize, writes: bool) -> Result<&mut [u8]> {
        let (index, offset) = split(address);
        let reachable = self.0.get_mut(index).and_then(|allocation| match writes {
            true => allocation.is_writable.then(|| &mut allocation.bytes[..allocation.length]),
            false => (offset < allocation.length).then(|| &mut allocation.bytes[..]),
        });
        match reachable.and_then(|bytes| bytes.get_mut(offset..)?.get_mut(..count)) {
            Some(bytes) => Ok(bytes),
            None => fault(format_args!("no allocation allows {count} bytes at {address:#x}")),
        }
    }
}

/// The number of an address's allocation, and the offset there.
fn split(address: u64) -> (usize, usize) {
    let index = (address >> RANGE_BITS).wrapping_sub(1);
    (index as usize, (address % (1 << RANGE_BITS)).wrapping_sub(START) as usize)
}

/// A word that a program cannot count on. Equal seeds give equal words.
pub(crate) fn garbage(seed: u64) -> u32 {
    let mixed = (seed ^ seed >> 29 ^ 0x5bd1_e995).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed >> 32) as u32
}

pub(crate) fn garbage_bytes(count: usize) -> Vec<u8> {
    (0..count as u64).map(|index| garbage(index) as u8).collect()
}

/// Reads up to eight bytes, the least significant first.
pub(crate) fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}
