//! Which blocks every path to another must pass, in both graphs at once.
//!
//! This follows Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". The blocks are in
//! order and each loop has one entry, so one pass over the forward edges is enough.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use super::{BlockId, Function};

/// For each block, the numbers that it and the blocks it dominates have in a walk of the tree.
pub(crate) struct Dominators(SecondaryMap<BlockId, Range<u32>>);

impl Dominators {
    pub(crate) fn new(function: &Function) -> Dominators {
        let entry = BlockId::new(0);
        let mut predecessors = SecondaryMap::<BlockId, SmallVec<[BlockId; 4]>>::new();
        let mut parents = SecondaryMap::<BlockId, Option<BlockId>>::new();
        for (id, block) in &function.blocks {
            // With the latest first, a chain of early exits is climbed once, not once for each.
            parents[id] = predecessors[id].iter().copied().rev().reduce(|first, second| {
                let mut pair = [first, second];
                while pair[0] != pair[1] {
                    let later = usize::from(pair[1] > pair[0]);
                    pair[later] = parents[pair[later]].unwrap_or(entry);
                }
                pair[0]
            });
            for &target in block.ending.targets().iter().chain(&block.lane_targets) {
                predecessors[target].push(id);
            }
        }
        let mut sizes = SecondaryMap::<BlockId, u32>::with_default(1);
        for id in function.blocks.keys().rev() {
            if let Some(parent) = parents[id] {
                sizes[parent] += sizes[id];
            }
        }
        let mut numbers = SecondaryMap::<BlockId, Range<u32>>::new();
        let mut taken = SecondaryMap::<BlockId, u32>::with_default(1);
        for id in function.blocks.keys() {
            let start = parents[id].map_or(0, |parent| {
                taken[parent] += sizes[id];
                numbers[parent].start + taken[parent] - sizes[id]
            });
            numbers[id] = start..start + sizes[id];
        }
        Dominators(numbers)
    }

    /// A block dominates itself.
    pub(crate) fn dominates(&self, earlier: BlockId, later: BlockId) -> bool {
        self.0[earlier].contains(&self.0[later].start)
    }
}
