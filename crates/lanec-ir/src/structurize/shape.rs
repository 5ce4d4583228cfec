//! Finds a flat graph's loops and dominators, and from them the place of each block.
//!
//! A cycle with several entries first gets a dispatcher: a new block through which every edge to those entries goes.
//! Its parameters are the number of the entry that is meant, then those of all entries.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::{Block, Branch, FlatBlock, FlatGraph, TooTangled};
use crate::Type;

/// Each dispatcher costs another walk over the graph.
pub(super) const MOST_DISPATCHERS: usize = 256;

type Blocks = SmallVec<[Block; 2]>;

#[derive(Clone, Default)]
pub(super) struct Node {
    pub(super) is_header: bool,
    /// The blocks that follow this one's branch because several edges lead to them, in order.
    pub(super) merges: Blocks,
    /// The blocks that follow the loop that this one heads, in order.
    pub(super) after_loop: Blocks,
    /// The entries between which this block chooses, if it is a dispatcher.
    pub(super) dispatches: Blocks,
    pub(super) dispatcher: Option<Block>,
    predecessors: Blocks,
    /// The numbers, in postorder, of the blocks that the search reached through this one. Its own is the last.
    descendants: Range<u32>,
    /// The header of the innermost loop that holds it, which for a header is not its own.
    enclosing_loop: Option<Block>,
    dominator: Block,
    /// How many blocks are placed under it, itself included.
    size: u32,
    is_nested: bool,
}

#[derive(Default)]
pub(super) struct Shape {
    pub(super) nodes: SecondaryMap<Block, Node>,
    /// The blocks that can be reached, in reverse postorder.
    order: Vec<Block>,
}

impl Shape {
    pub(super) fn new(graph: &mut FlatGraph) -> Result<Shape, TooTangled> {
        let mut shape = Shape::default();
        for _ in 0..=MOST_DISPATCHERS {
            shape.search(graph);
            match shape.find_loops() {
                Some(entries) => shape.add_dispatcher(graph, entries),
                None => {
                    shape.place_blocks();
                    return Ok(shape);
                }
            }
        }
        Err(TooTangled)
    }

    /// How many blocks the edge from `from` to `to` would bring with it.
    pub(super) fn nested_size(&self, from: Block, to: Block) -> u32 {
        let node = &self.nodes[self.destination(from, to)];
        if node.is_nested && node.dominator == from { node.size } else { 0 }
    }

    /// If `dispatcher` chooses `entry`: by which number, and where among its parameters those of the entry are.
    pub(super) fn slots(
        &self,
        graph: &FlatGraph,
        dispatcher: Block,
        entry: Block,
    ) -> Option<(u32, Range<usize>)> {
        let entries = &self.nodes[dispatcher].dispatches;
        let case = entries.iter().position(|&each| each == entry)?;
        let start =
            1 + entries[..case].iter().map(|&each| graph[each].parameters.len()).sum::<usize>();
        Some((case as u32, start..start + graph[entry].parameters.len()))
    }

    fn destination(&self, from: Block, to: Block) -> Block {
        let onward =
            |&block: &Block| self.nodes[block].dispatcher.filter(|&dispatcher| dispatcher != from);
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
            let Node { dispatches, dispatcher, .. } = std::mem::take(&mut self.nodes[block]);
            self.nodes[block] = Node { dispatches, dispatcher, ..Node::default() };
        }
        self.order.clear();
        let mut path = vec![(Block(0), self.successors(graph, Block(0)))];
        while let Some((block, successors)) = path.last_mut() {
            let (block, finished) = (*block, self.order.len() as u32);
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

    /// Marks loops from the outside in. Stops at the first with several entries, and gives those.
    fn find_loops(&mut self) -> Option<Blocks> {
        for index in 0..self.order.len() {
            let header = self.order[index];
            let mut pending = self.nodes[header].predecessors.clone();
            pending.retain(|latch| self.descends_from(*latch, header));
            self.nodes[header].is_header = !pending.is_empty();
            let mut entries = Blocks::from_slice(&[header]);
            while let Some(block) = pending.pop() {
                if block == header
                    || self.nodes[block].enclosing_loop.replace(header) == Some(header)
                {
                    continue;
                }
                let (predecessors, count) = (&self.nodes[block].predecessors, pending.len());
                pending.extend(
                    predecessors.iter().copied().filter(|&each| self.descends_from(each, header)),
                );
                if pending.len() - count < predecessors.len() {
                    entries.push(block);
                }
            }
            if entries.len() > 1 {
                return Some(entries);
            }
        }
        None
    }

    fn add_dispatcher(&mut self, graph: &mut FlatGraph, entries: Blocks) {
        let parameters = entries.iter().flat_map(|&entry| graph[entry].parameters.clone());
        let parameters = std::iter::once(Type::I32).chain(parameters).collect();
        let branch = Branch::Switch((0..).zip(entries.iter().copied()).collect(), entries[0]);
        let dispatcher = graph.push(FlatBlock { parameters, branch, ..FlatBlock::default() });
        entries.iter().for_each(|&entry| self.nodes[entry].dispatcher = Some(dispatcher));
        self.nodes[dispatcher].dispatches = entries;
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
            let mut forward = self.nodes[block].predecessors.clone();
            forward.retain(|each| !self.descends_from(*each, block));
            let dominator =
                forward[1..].iter().fold(forward[0], |a, &b| self.common_dominator(a, b));
            self.nodes[block].dominator = dominator;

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
                None if forward.len() > 1 => self.nodes[dominator].merges.push(block),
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
