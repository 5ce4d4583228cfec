//! Where each temporary is alive, as ranges of *slots*.
//!
//! Each block has a slot for its start, and one for the moment after each instruction. So a source
//! that dies at an instruction and that instruction's result share no slot, and may share a
//! register. This follows Wimmer and Franz, "Linear Scan Register Allocation on SSA Form" (CGO
//! 2010): one pass backwards, in which whatever is alive at a loop's start is alive throughout it.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::isa::Traits;
use crate::mir::{Bank, BlockId, Function, Operand, Temp, temps};

pub(crate) struct Liveness {
    /// The latest comes first.
    pub(super) ranges: SecondaryMap<Temp, SmallVec<[Range<u32>; 2]>>,
    starts: SecondaryMap<BlockId, u32>,
    pub(super) slot_count: u32,
}

/// The temporaries that are alive at the place that a walk backwards through a block has reached.
struct Alive {
    /// The slot before which each one's range ends, or 0.
    until: SecondaryMap<Temp, u32>,
    /// All that have been alive in this block.
    seen: Vec<Temp>,
}

impl Alive {
    fn read(&mut self, temps: impl Iterator<Item = Temp>, slot: u32) {
        for temp in temps {
            if self.until[temp] == 0 {
                self.seen.push(temp);
            }
            self.until[temp] = self.until[temp].max(slot);
        }
    }
}

impl Liveness {
    pub(crate) fn new(function: &Function) -> Liveness {
        let mut liveness =
            Liveness { ranges: SecondaryMap::new(), starts: SecondaryMap::new(), slot_count: 0 };
        liveness.ranges.resize(function.temps.len());
        for (id, block) in &function.blocks {
            liveness.starts[id] = liveness.slot_count;
            liveness.slot_count += 1 + block.instructions.len() as u32;
        }
        let loop_ends = function.loop_ends();
        let end_of = |starts: &SecondaryMap<_, u32>, id| {
            starts[id] + 1 + function.blocks[id].instructions.len() as u32
        };
        let mut on_entry = SecondaryMap::<BlockId, Vec<Temp>>::new();
        let mut alive =
            Alive { until: SecondaryMap::with_capacity(function.temps.len()), seen: Vec::new() };
        for (id, block) in function.blocks.iter().rev() {
            let start = liveness.starts[id];
            let end = end_of(&liveness.starts, id);
            for (targets, is_per_lane) in
                [(block.ending.targets(), false), (&block.lane_targets[..], true)]
            {
                let later = targets.iter().flat_map(|&target| &on_entry[target]).copied();
                alive.read(
                    later.filter(|&temp| function[temp].bank.is_per_lane() == is_per_lane),
                    end,
                );
            }
            alive.read(temps(&block.arguments), end);
            for (instruction, slot) in block.instructions.iter().zip(start + 1..end).rev() {
                liveness.define(instruction.results(), slot, &mut alive);
                let overlap = u32::from(instruction.opcode.has(Traits::EARLY_CLOBBER));
                alive.read(temps(instruction.sources()), slot + overlap);
            }
            liveness.define(&block.parameters, start, &mut alive);
            let loop_end = loop_ends[id].map_or(0, |last| end_of(&liveness.starts, last));
            for temp in alive.seen.drain(..) {
                if let until @ 1.. = std::mem::take(&mut alive.until[temp]) {
                    liveness.add(temp, start..until.max(loop_end));
                    on_entry[id].push(temp);
                }
            }
        }
        liveness
    }

    /// A result that is never read still takes a register for one slot.
    fn define(&mut self, results: &[Operand], slot: u32, alive: &mut Alive) {
        for temp in temps(results) {
            self.add(temp, slot..std::mem::take(&mut alive.until[temp]).max(slot + 1));
        }
    }

    fn add(&mut self, temp: Temp, mut range: Range<u32>) {
        let ranges = &mut self.ranges[temp];
        while let Some(touched) = ranges.last().filter(|later| later.start <= range.end) {
            range.end = range.end.max(touched.end);
            ranges.pop();
        }
        ranges.push(range);
    }

    /// The slot of a block's start. Those of its instructions follow.
    pub(crate) fn start(&self, block: BlockId) -> u32 {
        self.starts[block]
    }

    /// How many temporaries of a bank are alive in each slot. One more entry follows the last.
    pub(crate) fn demand(&self, function: &Function, bank: Bank) -> Vec<u32> {
        let mut changes = vec![0u32; self.slot_count as usize + 1];
        for (_, ranges) in self.ranges.iter().filter(|(temp, _)| function[*temp].bank == bank) {
            for range in ranges {
                changes[range.start as usize] = changes[range.start as usize].wrapping_add(1);
                changes[range.end as usize] = changes[range.end as usize].wrapping_sub(1);
            }
        }
        let mut total = 0u32;
        for change in &mut changes {
            total = total.wrapping_add(*change);
            *change = total;
        }
        changes
    }

    /// Whether the instruction at a slot is the last to read a temporary, for now.
    pub(super) fn dies_at(&self, temp: Temp, slot: u32) -> bool {
        let ranges = &self.ranges[temp];
        ranges
            .get(ranges.partition_point(|range| range.end > slot))
            .is_some_and(|range| range.end == slot)
    }
}
