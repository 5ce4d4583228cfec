//! Removes what splitting vectors leaves behind: lanes that nothing reads, and the branches around those.
//!
//! ```text
//! br %c, a, b
//! a: %dead = fadd ..; br m       =>      use %x
//! b: br m
//! m: use %x
//! ```
//!
//! Only phis in loop headers use later values, and only latches branch backwards, so one backward walk finds all.

use super::{Body, Kind, Val};

/// What the backward walk has learnt of a block.
#[derive(Clone, Copy, Default)]
struct Block {
    /// Where a branch to it may go instead, since it does nothing.
    leads_to: Option<Val>,
    has_been_walked: bool,
    has_phis: bool,
    is_loop_header: bool,
    predecessors: u32,
    /// The block that it has become the end of.
    joined_to: Option<Val>,
}

impl Body {
    pub(super) fn clean_up(&mut self) {
        let mut blocks = vec![Block::default(); self.block_count as usize];
        self.is_live = vec![false; self.instructions.len()];
        self.mark_carried_values();
        self.walk_backwards(&mut blocks);
        self.join_blocks(&mut blocks);
    }

    /// Marks what live phis take from later code, on the assumption that every branch stays.
    fn mark_carried_values(&mut self) {
        let is_carried = |phi: Val, operand: &Val| operand.is_instruction() && *operand > phi;
        let is_phi = |value: Val| self.instruction(value).kind == Kind::Phi;
        if !self.order.iter().any(|&it| {
            is_phi(it) && self.operands(it).iter().any(|operand| is_carried(it, operand))
        }) {
            return;
        }
        let (mut is_needed, mut carried) = (vec![false; self.instructions.len()], Vec::new());
        let mut pending: Vec<Val> = Vec::new();
        for &root in
            self.order.iter().rev().filter(|&&value| self.instruction(value).kind.has_effect())
        {
            pending.push(root);
            while let Some(value) = pending.pop() {
                for operand in
                    self.operands(value).iter().filter(|operand| operand.is_instruction())
                {
                    if is_carried(value, operand) {
                        carried.push(*operand);
                    }
                    if !std::mem::replace(&mut is_needed[operand.index()], true) {
                        pending.push(*operand);
                    }
                }
            }
        }
        carried.into_iter().for_each(|value| self.is_live[value.index()] = true);
    }

    fn walk_backwards(&mut self, blocks: &mut [Block]) {
        let (mut only_successor, mut has_phis) = (None, false);
        for position in (0..self.order.len()).rev() {
            let value = self.order[position];
            match self.instruction(value).kind {
                Kind::Label => {
                    let block = &mut blocks[self.operands(value)[0].index()];
                    block.leads_to = only_successor.take().filter(|_| !block.is_loop_header);
                    (block.has_been_walked, block.has_phis) = (true, std::mem::take(&mut has_phis));
                }
                Kind::Branch | Kind::Switch => only_successor = self.shorten(value, blocks),
                kind if self.is_live[value.index()] || kind.has_effect() => {
                    (only_successor, has_phis) = (None, has_phis || kind == Kind::Phi);
                }
                _ => continue,
            }
            self.is_live[value.index()] = true;
            for &operand in &self.operand_pool[self.instruction(value).operand_range()] {
                if operand.is_instruction() {
                    self.is_live[operand.index()] = true;
                }
            }
        }
    }

    /// Leads a branch past empty blocks. Gives its one target, if others may branch there in its place.
    fn shorten(&mut self, branch: Val, blocks: &mut [Block]) -> Option<Val> {
        let instruction = &mut self.instructions[branch.index()];
        let (mut last, mut are_all_equal) = (None, true);
        for target in self.operand_pool[instruction.operand_range()]
            .iter_mut()
            .filter(|operand| operand.is_block())
        {
            let block = &mut blocks[target.index()];
            block.is_loop_header |= !block.has_been_walked;
            *target = block.leads_to.unwrap_or(*target);
            are_all_equal &= last.replace(*target).is_none_or(|earlier| earlier == *target);
        }
        let only = last.filter(|_| are_all_equal)?;
        (instruction.kind, instruction.operand_count) = (Kind::Branch, 1);
        self.operand_pool[instruction.first_operand as usize] = only;
        let block = &blocks[only.index()];
        (!block.has_phis && !block.is_loop_header).then_some(only)
    }

    /// Drops dead code and the blocks that nothing reaches, and joins each block to the one before if it can.
    fn join_blocks(&mut self, blocks: &mut [Block]) {
        let mut order = std::mem::take(&mut self.order);
        let (mut current, mut is_reached, mut length) = (None, true, 0);
        for position in 0..order.len() {
            let value = order[position];
            match (self.instruction(value).kind, self.operands(value)) {
                (Kind::Label, &[block]) => {
                    let Block { predecessors, is_loop_header, .. } = blocks[block.index()];
                    is_reached = predecessors > 0 || current.is_none();
                    if is_reached
                        && predecessors == 1
                        && !is_loop_header
                        && self.operands(order[length - 1]) == [block]
                    {
                        blocks[block.index()].joined_to = current;
                        length -= 1;
                        continue;
                    }
                    current = if is_reached { Some(block) } else { current };
                }
                (Kind::Branch | Kind::Switch, operands) if is_reached => {
                    operands
                        .iter()
                        .filter(|it| it.is_block())
                        .for_each(|it| blocks[it.index()].predecessors += 1);
                }
                _ => {}
            }
            if is_reached && self.is_live[value.index()] {
                order[length] = value;
                length += 1;
            }
        }
        order.truncate(length);
        for phi in order
            .iter()
            .map(|value| self.instructions[value.index()])
            .filter(|it| it.kind == Kind::Phi)
        {
            for from in self.operand_pool[phi.operand_range()]
                .iter_mut()
                .filter(|operand| operand.is_block())
            {
                *from = blocks[from.index()].joined_to.unwrap_or(*from);
            }
        }
        self.order = order;
    }
}
