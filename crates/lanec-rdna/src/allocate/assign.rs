//! Gives each bundle the lowest registers that are free throughout its life.
//!
//! Each slot has the set of the registers that are taken there. The widest bundles choose first,
//! and the single words then fill the holes in the order of the code. A life is never split, so no
//! move is added, and the time is that of the code times the registers that it uses.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;

use super::bundles::{Bundle, Bundles};
use super::{Liveness, Settings};
use crate::isa::{Kind, LANES, Opcode, Register, RegisterSet};
use crate::mir::{Bank, Clobbers, Function, Temp};

pub(super) struct Assignment {
    bundles: Bundles,
    /// For each leader, the index of its register, or of its slot if it is spilled.
    bases: SecondaryMap<Temp, Option<i32>>,
    pub(super) used: Clobbers,
    /// The vector registers whose lanes hold the spilled scalars.
    pub(super) lane_registers: Vec<Register>,
    /// Through these, moves reach the spilled vector temporaries, if there are any.
    pub(super) spare_vectors: Vec<Register>,
    pub(super) scratch_slots: u32,
    pub(super) lane_slots: u32,
}

/// For each slot, the registers of one file that are taken.
struct Occupancy(Vec<RegisterSet>);

impl Occupancy {
    /// The registers at which a bundle's lowest offset could lie.
    fn starts_for(&self, bundle: &Bundle, usable: RegisterSet) -> RegisterSet {
        let phase = (bundle.offsets.start - bundle.anchor).rem_euclid(bundle.alignment);
        let mut starts = RegisterSet::every(bundle.alignment as u32, phase as u32);
        for piece in &bundle.pieces {
            let slots = &self.0[piece.start as usize..piece.end as usize];
            let taken = slots.iter().fold(!usable, |taken, &more| taken | more);
            starts = starts & (!taken).lowered((piece.offset - bundle.offsets.start) as u32);
        }
        starts
    }

    fn take(&mut self, bundle: &Bundle, base: i32) {
        for piece in &bundle.pieces {
            let slots = &mut self.0[piece.start as usize..piece.end as usize];
            slots.iter_mut().for_each(|taken| taken.insert((base + piece.offset) as u32));
        }
    }
}

struct Assigner<'a> {
    function: &'a Function,
    assignment: Assignment,
    /// For each leader, its members that wish for the register of another temporary, and that one.
    wishes: SecondaryMap<Temp, smallvec::SmallVec<[(i32, Temp); 2]>>,
    /// The leaders of the lane masks that have short encodings if they are in `vcc_lo`.
    likes_vcc: SecondaryMap<Temp, bool>,
    scalars: Occupancy,
    vectors: Occupancy,
}

/// Fails with the bank whose registers ran out.
pub(super) fn assign(
    function: &Function,
    liveness: &Liveness,
    settings: &Settings,
) -> Result<Assignment, Bank> {
    let empty = || Occupancy(vec![RegisterSet::default(); liveness.slot_count as usize]);
    let assignment = Assignment {
        bundles: Bundles::new(function, liveness),
        bases: SecondaryMap::with_capacity(function.temps.len()),
        used: Clobbers::default(),
        lane_registers: Vec::new(),
        spare_vectors: Vec::new(),
        scratch_slots: 0,
        lane_slots: 0,
    };
    let mut assigner = Assigner {
        function,
        assignment,
        wishes: SecondaryMap::new(),
        likes_vcc: SecondaryMap::new(),
        scalars: empty(),
        vectors: empty(),
    };
    assigner.survey(liveness);
    assigner.run(settings)?;
    Ok(assigner.assignment)
}

impl Assigner<'_> {
    /// Notes what calls overwrite, and which registers would spare a move or shorten an
    /// instruction.
    fn survey(&mut self, liveness: &Liveness) {
        let Assignment { bundles, used, .. } = &mut self.assignment;
        for (id, block) in &self.function.blocks {
            for (instruction, slot) in
                block.instructions.iter().zip(liveness.start(id) as usize + 1..)
            {
                if instruction.opcode == Opcode::p_call {
                    let callee = self.function.clobbers(instruction);
                    let scalars = callee.scalars.max(2);
                    self.scalars.0[slot] |= RegisterSet::below(scalars);
                    self.scalars.0[slot].insert(Register::VCC.index());
                    self.vectors.0[slot] |= RegisterSet::below(callee.vectors);
                    used.scalars = used.scalars.max(scalars);
                    used.vectors = used.vectors.max(callee.vectors);
                    used.whole_wave |= callee.whole_wave;
                } else if instruction.opcode.info().results.last() == Some(&Kind::Sgpr)
                    && instruction.opcode.format() != crate::isa::Format::Vop1
                    && let Some(mask) = instruction.results().last().and_then(|last| last.temp())
                {
                    self.likes_vcc[bundles.find(mask).0] = true;
                }
            }
        }
        for [first, second] in std::mem::take(&mut bundles.wishes) {
            for [own, other] in [[first, second], [second, first]] {
                let (leader, offset) = bundles.find(own);
                self.wishes[leader].push((offset, other));
            }
        }
    }

    fn run(&mut self, settings: &Settings) -> Result<(), Bank> {
        let function = self.function;
        let mut by_bank: [Vec<_>; 5] = Default::default();
        for (leader, bundle) in
            self.assignment.bundles.bundles.iter().filter(|(_, it)| !it.pieces.is_empty())
        {
            let is_fixed = |&(_, other): &(i32, Temp)| function[other].fixed.is_some();
            let urgency = match function[leader].fixed {
                Some(_) => 0,
                None if self.wishes[leader].iter().any(is_fixed) => 1,
                None => 2,
            };
            let start = bundle.pieces.iter().map(|piece| piece.start).min().unwrap_or(0);
            by_bank[function[leader].bank as usize].push((
                urgency,
                Reverse(bundle.offsets.len() as u8),
                start,
                leader,
            ));
        }
        let [scalars, vectors, whole_wave, lanes, scratch] = by_bank.map(|mut keys| {
            keys.sort_unstable();
            keys.into_iter().map(|(.., leader)| leader).collect::<Vec<_>>()
        });
        self.assignment.lane_slots = self.assign_slots(&lanes);
        self.assignment.scratch_slots = self.assign_slots(&scratch);

        // What is kept in inactive lanes too lies above all that calls pass and overwrite.
        let lowest_kept = settings.first_unpassed_register.max(self.assignment.used.vectors);
        let mut unused = !RegisterSet::below(lowest_kept);
        let mut kept = self.assignment.used.whole_wave;
        let mut keep_next = || {
            let index = unused.lowest().ok_or(Bank::Vector)?;
            unused = !RegisterSet::below(index + 1);
            kept.insert(index);
            Ok(Register::vector(index))
        };
        let lane_registers = self.assignment.lane_slots.div_ceil(LANES);
        self.assignment.lane_registers =
            (0..lane_registers).map(|_| keep_next()).collect::<Result<_, _>>()?;
        let spare_vectors = if scratch.is_empty() { 0 } else { 2 };
        self.assignment.spare_vectors =
            (0..spare_vectors).map(|_| keep_next()).collect::<Result<_, _>>()?;
        let mut top = lowest_kept + lane_registers + spare_vectors;
        for leader in whole_wave {
            top = top.max(self.place(leader, unused)?);
        }
        if top > lowest_kept {
            kept |= RegisterSet::below(top) & !RegisterSet::below(lowest_kept);
            self.assignment.used.vectors = top;
        }
        self.assignment.used.whole_wave = kept;

        for leader in vectors {
            self.assignment.used.vectors =
                self.assignment.used.vectors.max(self.place(leader, !kept)?);
        }
        for leader in scalars {
            let end = self.place(leader, RegisterSet::below(Register::SPARE[0].index()))?;
            if end <= Register::VCC.index() {
                self.assignment.used.scalars = self.assignment.used.scalars.max(end);
            }
        }
        Ok(())
    }

    /// Gives the index after the bundle's last register.
    fn place(&mut self, leader: Temp, mut usable: RegisterSet) -> Result<u32, Bank> {
        let data = self.function[leader];
        let bundle = &self.assignment.bundles.bundles[leader];
        let occupancy =
            if data.bank == Bank::Scalar { &mut self.scalars } else { &mut self.vectors };
        let vcc = Some(Register::VCC.index())
            .filter(|_| self.likes_vcc[leader] && data.bank == Bank::Scalar);
        vcc.into_iter().for_each(|vcc| usable.insert(vcc));
        let start = match data.fixed {
            Some(register) => register.index(),
            None => {
                let starts = occupancy.starts_for(bundle, usable);
                let wished = self.wishes[leader].iter().filter_map(|&(offset, other)| {
                    u32::try_from(self.assignment.index_of(other)? - offset + bundle.offsets.start)
                        .ok()
                });
                let mut choices = wished.chain(vcc).filter(|&start| starts.contains(start));
                choices.next().or(starts.lowest()).ok_or(if data.bank == Bank::Scalar {
                    Bank::Scalar
                } else {
                    Bank::Vector
                })?
            }
        };
        let base = start as i32 - bundle.offsets.start;
        occupancy.take(bundle, base);
        self.assignment.bases[leader] = Some(base);
        Ok(start + bundle.offsets.len() as u32)
    }

    /// Gives spilled bundles, which are single words, their slots. Gives how many slots there are.
    fn assign_slots(&mut self, leaders: &[Temp]) -> u32 {
        let mut lives: Vec<_> = (leaders.iter())
            .map(|&leader| {
                let pieces = &self.assignment.bundles.bundles[leader].pieces;
                (
                    pieces.iter().map(|it| it.start).min(),
                    pieces.iter().map(|it| it.end).max(),
                    leader,
                )
            })
            .collect();
        lives.sort_unstable();
        // Each slot, with when it becomes free.
        let mut slots = BinaryHeap::new();
        for (start, end, leader) in lives {
            let is_free = slots.peek().is_some_and(|&Reverse((free_from, _))| free_from <= start);
            let reused = is_free.then(|| slots.pop()).flatten();
            let slot = reused.map_or(slots.len() as i32, |Reverse((_, slot))| slot);
            slots.push(Reverse((end, slot)));
            self.assignment.bases[leader] = Some(slot);
        }
        slots.len() as u32
    }
}

impl Assignment {
    /// The index of a temporary's register or slot, once it has one.
    pub(super) fn index_of(&self, temp: Temp) -> Option<i32> {
        let (leader, offset) = self.bundles.find(temp);
        Some(self.bases[leader]? + offset)
    }
}
