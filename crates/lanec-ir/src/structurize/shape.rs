//! Finds a flat graph's loops and dominators, and from them the place of each block.
//!
//! A cycle with several entries first gets a dispatcher: a new block through which every edge to
//! those entries goes. Its parameters are the number of the entry that is meant, and then slots
//! that the entries share.
//!
//! Every block of the cycle that no other one dominates counts as an entry. That leaves dominance
//! as it is, and a state machine of any size needs one dispatcher.

use std::collections::BTreeMap;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Block, Branch, FlatBlock, FlatGraph, TooTangled};
use crate::Type;

/// How deep cycles with several entries may nest. Each level costs another walk over the graph.
pub(super) const MOST_DISPATCHER_DEPTH: usize = 1024;

type Blocks = SmallVec<[Block; 2]>;

#[derive(Clone)]
pub(super) struct Route {
    pub(super) dispatcher: Block,
    pub(super) case: u32,
    /// The dispatcher's parameter that holds each of the entry's.
    pub(super) slots: SmallVec<[usize; 4]>,
}

#[derive(Clone, Default)]
pub(super) struct Node {
    pub(super) is_header: bool,
    /// The blocks that follow this one's branch because several edges lead to them, in order.
    pub(super) merges: Blocks,
    /// The blocks that follow the loop that this one heads, in order.
    pub(super) after_loop: Blocks,
    pub(super) is_dispatcher: bool,
    /// How this block is reached, if it is one of several entries of a cycle.
    pub(super) route: Option<Box<Route>>,
    /// Whether it heads a cycle that has other entries too.
    is_tangled: bool,
    predecessors: Blocks,
    /// The numbers, in postorder, of the blocks that the search reached through this one. Its own
    /// is the last.
    descendants: Range<u32>,
    /// The header of the innermost loop that holds it, which for a header is not its own.
    enclosing_loop: Option<Block>,
    dominator: Block,
    /// How many blocks are placed under it, itself included.
    size: u32,
    is_nested: bool,
}

#[derive(Default)]
pub(super) struct GraphShape {
    pub(super) nodes: SecondaryMap<Block, Node>,
    /// The blocks that can be reached, in reverse postorder.
    order: Vec<Block>,
}

impl GraphShape {
    pub(super) fn new(graph: &mut FlatGraph) -> Result<GraphShape, TooTangled> {
        let mut shape = GraphShape::default();
        for _ in 0..=MOST_DISPATCHER_DEPTH {
            shape.search(graph);
            shape.find_loops();
            shape.find_dominators();
            let cycles = shape.entries_of_tangled_cycles();
            if cycles.is_empty() {
                shape.place_blocks();
                return Ok(shape);
            }
            cycles.into_values().for_each(|entries| shape.add_dispatcher(graph, entries));
        }
        Err(TooTangled)
    }

    /// How many blocks the edge from `from` to `to` would bring with it.
    pub(super) fn nested_size(&self, from: Block, to: Block) -> u32 {
        let node = &self.nodes[self.destination(from, to)];
        if node.is_nested && node.dominator == from { node.size } else { 0 }
    }

    /// The dispatcher that the edge from `from` to `to` must pass last, if there is one.
    pub(super) fn detour(&self, from: Block, to: Block) -> Option<&Route> {
        self.nodes[to].route.as_deref().filter(|route| route.dispatcher != from)
    }

    fn destination(&self, from: Block, to: Block) -> Block {
        let onward = |&block: &Block| Some(self.detour(from, block)?.dispatcher);
        std::iter::successors(Some(to), onward).last().unwrap_or(to)
    }

    /// One for each arm that the branch will have.
    fn successors(&self, graph: &FlatGraph, block: Block) -> Blocks {
        let targets = match &graph[block].branch {
            Branch::None => Blocks::new(),
            &Branch::Jump(to) => Blocks::from_slice(&[to]),
            &Branch::If(then, otherwise) => Blocks::from_slice(&[then, otherwise]),
            Branch::Switch(cases, default) => {
                let mut targets: Blocks =
                    cases.iter().map(|case| case.1).chain([*default]).collect();
                targets.sort_unstable();
                targets.dedup();
                targets
            }
        };
        targets.into_iter().map(|to| self.destination(block, to)).collect()
    }

    fn search(&mut self, graph: &FlatGraph) {
        for block in graph.keys() {
            let Node { is_dispatcher, route, .. } = std::mem::take(&mut self.nodes[block]);
            self.nodes[block] = Node { is_dispatcher, route, ..Node::default() };
        }
        self.order.clear();
        let mut path = vec![(Block(0), self.successors(graph, Block(0)))];
        while let Some((block, successors)) = path.last_mut() {
            let block = *block;
            let finished = self.order.len() as u32;
            let Some(successor) = successors.pop() else {
                self.nodes[block].descendants.end = finished + 1;
                self.order.push(block);
                path.pop();
                continue;
            };
            let node = &mut self.nodes[successor];
            node.predecessors.push(block);
            if node.predecessors.len() == 1 && successor != Block(0) {
                node.descendants.start = finished;
                path.push((successor, self.successors(graph, successor)));
            }
        }
        self.order.reverse();
    }

    fn descends_from(&self, block: Block, ancestor: Block) -> bool {
        self.nodes[ancestor].descendants.contains(&(self.nodes[block].descendants.end - 1))
    }

    fn is_in_tangle(&self, block: Block) -> bool {
        self.nodes[block].enclosing_loop.is_some_and(|header| self.nodes[header].is_tangled)
    }

    /// Marks loops from the outside in, but none inside a cycle with several entries.
    fn find_loops(&mut self) {
        for index in 0..self.order.len() {
            let header = self.order[index];
            if self.is_in_tangle(header) {
                continue;
            }
            let mut pending = self.nodes[header].predecessors.clone();
            pending.retain(|latch| self.descends_from(*latch, header));
            self.nodes[header].is_header = !pending.is_empty();
            while let Some(block) = pending.pop() {
                if block == header
                    || self.nodes[block].enclosing_loop.replace(header) == Some(header)
                {
                    continue;
                }
                let predecessors = &self.nodes[block].predecessors;
                let count = pending.len();
                pending.extend(
                    predecessors.iter().copied().filter(|&each| self.descends_from(each, header)),
                );
                let is_entry = pending.len() - count < predecessors.len();
                self.nodes[header].is_tangled |= is_entry;
            }
        }
    }

    /// Follows Cooper, Harvey and Kennedy's "A Simple, Fast Dominance Algorithm". The first round
    /// takes only forward edges, and is the last unless a cycle has several entries.
    fn find_dominators(&mut self) {
        let is_reducible = !self.order.iter().any(|&block| self.nodes[block].is_tangled);
        for round in 0.. {
            let mut has_changed = round == 0;
            for index in 1..self.order.len() {
                let block = self.order[index];
                let predecessors = self.nodes[block].predecessors.iter().copied();
                let known =
                    predecessors.filter(|&each| round > 0 || !self.descends_from(each, block));
                let dominator =
                    known.reduce(|a, b| self.common_dominator(a, b)).unwrap_or(Block(0));
                has_changed |=
                    std::mem::replace(&mut self.nodes[block].dominator, dominator) != dominator;
            }
            if is_reducible || !has_changed {
                break;
            }
        }
    }

    /// Gives the entries by their cycle's header, which is the first of them.
    fn entries_of_tangled_cycles(&self) -> BTreeMap<Block, Blocks> {
        let cycle_of = |block: Block| match &self.nodes[block] {
            node if node.is_tangled => Some(block),
            node => node.enclosing_loop.filter(|_| self.is_in_tangle(block)),
        };
        let mut cycles = BTreeMap::<Block, Blocks>::new();
        for &block in &self.order {
            if let Some(header) = cycle_of(block)
                && cycle_of(self.nodes[block].dominator) != Some(header)
            {
                cycles.entry(header).or_default().push(block);
            }
        }
        cycles
    }

    fn add_dispatcher(&mut self, graph: &mut FlatGraph, entries: Blocks) {
        let dispatcher = graph.next_key();
        let mut parameters = SmallVec::from_slice(&[Type::I32]);
        let mut slots_by_type = FxHashMap::<(Type, usize), usize>::default();
        for (case, &entry) in (0..).zip(&entries) {
            let mut taken = FxHashMap::<Type, usize>::default();
            let slots = graph[entry].parameters.iter().map(|&ty| {
                let count = taken.entry(ty).or_default();
                *count += 1;
                *slots_by_type.entry((ty, *count)).or_insert_with(|| {
                    parameters.push(ty);
                    parameters.len() - 1
                })
            });
            self.nodes[entry].route =
                Some(Box::new(Route { dispatcher, case, slots: slots.collect() }));
        }
        let branch = Branch::Switch((0..).zip(entries.iter().copied()).collect(), entries[0]);
        graph.push(FlatBlock { parameters, branch, ..FlatBlock::default() });
        self.nodes[dispatcher].is_dispatcher = true;
    }

    fn common_dominator(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            let is_a_later = self.nodes[a].descendants.end < self.nodes[b].descendants.end;
            let later = if is_a_later { &mut a } else { &mut b };
            *later = self.nodes[*later].dominator;
        }
        a
    }

    fn place_blocks(&mut self) {
        let mut parents = Vec::with_capacity(self.order.len());
        for index in 1..self.order.len() {
            let block = self.order[index];
            let Node { dominator, ref predecessors, .. } = self.nodes[block];
            let forward_edges =
                predecessors.iter().filter(|&&each| !self.descends_from(each, block)).count();

            let enclosing = |&header: &Block| self.nodes[header].enclosing_loop;
            let innermost = if self.nodes[dominator].is_header {
                Some(dominator)
            } else {
                enclosing(&dominator)
            };
            let left_loops = std::iter::successors(innermost, enclosing);
            let outermost_left =
                left_loops.take_while(|&header| Some(header) != enclosing(&block)).last();
            match outermost_left {
                Some(header) => self.nodes[header].after_loop.push(block),
                None if forward_edges > 1 => self.nodes[dominator].merges.push(block),
                None => self.nodes[block].is_nested = true,
            }
            parents.push((block, outermost_left.unwrap_or(dominator)));
        }
        for (block, parent) in parents.into_iter().rev() {
            self.nodes[block].size += 1;
            self.nodes[parent].size += self.nodes[block].size;
        }
    }
}
