//! Gathers the temporaries that are to get their registers together.
//!
//! In a *bundle*, each member has a fixed distance from the others. The words of a tuple must form
//! one. The two sides of a copy, or of a jump's argument, join one if their lives allow, and that
//! move then vanishes.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::Liveness;
use crate::isa::Opcode;
use crate::mir::{Bank, Function, Operand, Temp, temps, tuples};

/// A bundle with more ranges than this takes no more members by choice, which keeps the time
/// linear.
const MOST_PIECES: usize = 256;

/// One range of a member's life, at the member's distance from the bundle's leader.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Piece {
    pub(super) offset: i32,
    pub(super) start: u32,
    pub(super) end: u32,
}

#[derive(Clone, Default)]
pub(super) struct Bundle {
    pub(super) pieces: SmallVec<[Piece; 2]>,
    pub(super) offsets: Range<i32>,
    /// The register at the offset `anchor` must be a multiple of `alignment`.
    pub(super) alignment: i32,
    pub(super) anchor: i32,
}

pub(super) struct Bundles {
    /// Each temporary's way to its leader, with its offset from that step.
    parents: SecondaryMap<Temp, Option<(Temp, i32)>>,
    /// Only those of the leaders have pieces.
    pub(super) bundles: SecondaryMap<Temp, Bundle>,
    /// Pairs that could not join, or need not, but gain from having one register.
    pub(super) wishes: Vec<[Temp; 2]>,
}

impl Bundles {
    pub(super) fn new(function: &Function, liveness: &Liveness) -> Bundles {
        let mut all = Bundles {
            parents: SecondaryMap::new(),
            bundles: SecondaryMap::new(),
            wishes: Vec::new(),
        };
        all.bundles.resize(function.temps.len());
        for (temp, ranges) in liveness.ranges.iter().filter(|(_, ranges)| !ranges.is_empty()) {
            let pieces =
                ranges.iter().rev().map(|it| Piece { offset: 0, start: it.start, end: it.end });
            all.bundles[temp] =
                Bundle { pieces: pieces.collect(), offsets: 0..1, alignment: 1, anchor: 0 };
        }
        let mut moves = Vec::new();
        let pairs = |takers: &[Operand], givers: &[Operand], moves: &mut Vec<[Temp; 2]>| {
            moves.extend(
                takers.iter().zip(givers).filter_map(|(a, b)| Some([a.temp()?, b.temp()?])),
            );
        };
        for block in function.blocks.values() {
            for instruction in &block.instructions {
                tuples(instruction.operands())
                    .filter(|it| it.len() > 1)
                    .for_each(|it| all.bind(function, it));
                let [results, sources] = [instruction.results(), instruction.sources()];
                match instruction.opcode {
                    Opcode::p_copy => pairs(results, sources, &mut moves),
                    Opcode::v_fma_f32 => pairs(results, &sources[2..], &mut all.wishes),
                    _ => {}
                }
            }
            for &target in &block.lane_targets {
                pairs(&function.blocks[target].parameters, &block.arguments, &mut moves);
            }
        }
        // The moves at the ends of loops, which run most often, tend to come last.
        for pair in moves.into_iter().rev() {
            let [first, second] = pair.map(|temp| function[temp]);
            let is_free = first.fixed.is_none() && second.fixed.is_none();
            if first.bank == second.bank && !(is_free && all.try_join(pair)) {
                all.wishes.push(pair);
            }
        }
        all
    }

    /// A temporary's leader, and its offset from that.
    pub(super) fn find(&self, mut temp: Temp) -> (Temp, i32) {
        let mut offset = 0;
        while let Some((parent, step)) = self.parents[temp] {
            (temp, offset) = (parent, offset + step);
        }
        (temp, offset)
    }

    fn bind(&mut self, function: &Function, tuple: &[Operand]) {
        let Some(first) = tuple[0].temp().filter(|&it| function[it].fixed.is_none()) else {
            return;
        };
        for (temp, position) in temps(tuple).zip(0..) {
            let [(leader, offset), (other, other_offset)] = [first, temp].map(|it| self.find(it));
            if leader != other {
                self.join(leader, other, offset + position - other_offset);
            }
        }
        let (leader, offset) = self.find(first);
        let bundle = &mut self.bundles[leader];
        let alignment =
            if function[first].bank == Bank::Scalar { tuple.len().min(4) as i32 } else { 1 };
        if alignment > bundle.alignment {
            (bundle.alignment, bundle.anchor) = (alignment, offset);
        }
    }

    /// Joins two bundles so that two temporaries share a register, if nothing speaks against it.
    fn try_join(&mut self, pair: [Temp; 2]) -> bool {
        let [(leader, offset), (other, other_offset)] = pair.map(|temp| self.find(temp));
        let distance = offset - other_offset;
        if leader == other {
            return distance == 0;
        } else if self.bundles[leader].pieces.len() + self.bundles[other].pieces.len() > MOST_PIECES
        {
            return false;
        }
        // The pieces are a few sorted runs, which this sort merges.
        [leader, other].into_iter().for_each(|it| self.bundles[it].pieces.sort());
        let [ours, theirs] = [leader, other].map(|it| &self.bundles[it]);
        let width = ours.offsets.end.max(theirs.offsets.end + distance)
            - ours.offsets.start.min(theirs.offsets.start + distance);
        let fits = width as usize <= ours.offsets.len().max(theirs.offsets.len())
            && (ours.anchor - theirs.anchor - distance) % ours.alignment.min(theirs.alignment) == 0
            && !overlap(&ours.pieces, &theirs.pieces, distance);
        if fits {
            self.join(leader, other, distance);
        }
        fits
    }

    /// Puts the leader `other` at a distance from `leader`. The larger bundle's leader stays.
    fn join(&mut self, leader: Temp, other: Temp, distance: i32) {
        if self.bundles[other].pieces.len() > self.bundles[leader].pieces.len() {
            return self.join(other, leader, -distance);
        }
        self.parents[other] = Some((leader, distance));
        let theirs = std::mem::take(&mut self.bundles[other]);
        let ours = &mut self.bundles[leader];
        ours.pieces
            .extend(theirs.pieces.iter().map(|it| Piece { offset: it.offset + distance, ..*it }));
        ours.offsets.start = ours.offsets.start.min(theirs.offsets.start + distance);
        ours.offsets.end = ours.offsets.end.max(theirs.offsets.end + distance);
        if theirs.alignment > ours.alignment {
            (ours.alignment, ours.anchor) = (theirs.alignment, theirs.anchor + distance);
        }
    }
}

/// Whether two sorted lists need one register at one time, with the second moved by `distance`.
fn overlap(mut ours: &[Piece], mut theirs: &[Piece], distance: i32) -> bool {
    while let ([a, later_ours @ ..], [b, later_theirs @ ..]) = (ours, theirs) {
        if (a.offset, a.end) <= (b.offset + distance, b.start) {
            ours = later_ours;
        } else if (b.offset + distance, b.end) <= (a.offset, a.start) {
            theirs = later_theirs;
        } else {
            return true;
        }
    }
    false
}
