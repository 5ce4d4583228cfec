//! Turns a flat graph of blocks into structured control flow, after Ramsey's "Beyond Relooper".
//!
//! ```text
//! a: if %c goto b else goto d              a; if %c {
//! b: if %e goto b else goto d       =>         loop { b; if %e { continue } exit ^if }
//! d: return                                } { exit ^if }
//!                                          d; return
//! ```
//!
//! The caller gives the graph's shape first, and is then asked for the code of each block that can
//! be reached, once, after all the blocks that dominate it. That code may use any value of those
//! blocks: where the structure hides one, [`visibility`] passes it out through the results of the
//! constructs between. What follows a loop is placed outside it, so the lanes that leave at
//! different times run together again.

mod shape;
mod visibility;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use self::shape::GraphShape;
use crate::{Builder, Construct, Hint, Op, Type, Value, Values};

/// How deep constructs may nest, since every pass walks them by recursion.
const MOST_DEPTH: usize = 8192;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// The first block is the entry. It has no parameters, and nothing branches to it.
pub type FlatGraph = PrimaryMap<Block, FlatBlock>;

#[derive(Clone, Debug, Default)]
pub struct FlatBlock {
    /// The types of its phis.
    pub parameters: SmallVec<[Type; 4]>,
    pub branch: Branch,
    /// The hint for the loop that this block heads, if it heads one.
    pub loop_hint: Hint,
}

#[derive(Clone, Debug, Default)]
pub enum Branch {
    /// The block's code ends with a return or another terminator.
    #[default]
    None,
    Jump(Block),
    If(Block, Block),
    /// The cases, which are distinct and zero above the selector's width, and the default.
    Switch(Vec<(u64, Block)>, Block),
}

/// Makes the code of a [`FlatGraph`]. A variable of the builder must not be written outside the
/// block that declares it.
pub trait FlatCode {
    /// Makes a block's instructions, and gives the condition or the selector if its branch has one.
    fn block(&mut self, builder: &mut Builder, block: Block, parameters: &[Value])
    -> Option<Value>;

    /// What the edge from one block to another gives to the latter's parameters.
    fn arguments(&mut self, builder: &mut Builder, from: Block, to: Block) -> Values;
}

/// The graph has too many loops with several entries, or its structure would nest too deeply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooTangled;

impl std::fmt::Display for TooTangled {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let limits = format!(
            "{MOST_DEPTH} levels, or of {} nested loops with several entries",
            shape::MOST_DISPATCHER_DEPTH
        );
        write!(formatter, "the jumps of this function pass the limit of {limits}")
    }
}

/// Makes the rest of the builder's function. After an error the function must be thrown away.
pub fn structurize(
    builder: &mut Builder,
    mut graph: FlatGraph,
    code: &mut dyn FlatCode,
) -> Result<(), TooTangled> {
    let shape = GraphShape::new(&mut graph)?;
    let (labels, loops) = Default::default();
    Structurizer { builder, graph: &graph, shape: &shape, code, labels, loops }
        .sequence(Block(0), Values::new())?;
    visibility::pass_hidden_values_out(builder);
    Ok(())
}

struct Structurizer<'a, 'm> {
    builder: &'a mut Builder<'m>,
    graph: &'a FlatGraph,
    shape: &'a GraphShape,
    code: &'a mut dyn FlatCode,
    /// The construct whose exit leads to each block that follows one.
    labels: SecondaryMap<Block, Option<Construct>>,
    /// The loop that each header begins, once it is open.
    loops: SecondaryMap<Block, Option<Construct>>,
}

/// A block whose code comes next, with its arguments.
type Next = Option<(Block, Values)>;
type Step = Result<Next, TooTangled>;

impl Structurizer<'_, '_> {
    /// Makes a block and everything that is placed under it. Afterwards the builder is unreachable.
    fn sequence(&mut self, block: Block, arguments: Values) -> Result<(), TooTangled> {
        self.run(Some((block, arguments)))
    }

    fn run(&mut self, mut next: Next) -> Result<(), TooTangled> {
        if self.builder.depth() > MOST_DEPTH {
            return Err(TooTangled);
        }
        while let Some((block, arguments)) = next.filter(|_| self.builder.is_reachable()) {
            next = match self.shape.nodes[block].is_header {
                true => self.whole_loop(block, &arguments)?,
                false => self.plain_block(block, &arguments)?,
            };
        }
        self.builder.emit(Op::Unreachable, Type::VOID, &[]);
        Ok(())
    }

    fn whole_loop(&mut self, header: Block, arguments: &[Value]) -> Step {
        let followers = &self.shape.nodes[header].after_loop;
        self.open_labels(followers.get(1..).unwrap_or_default());
        let (construct, parameters) =
            self.builder.begin_loop(arguments, &[], self.graph[header].loop_hint);
        self.loops[header] = Some(construct);
        if let Some(&first) = followers.first() {
            self.labels[first] = Some(construct);
        }
        let next = self.plain_block(header, &parameters)?;
        self.run(next)?;
        let values = self.builder.begin_continuing();
        self.builder.repeat(&values);
        self.close_labels(followers)
    }

    fn plain_block(&mut self, block: Block, parameters: &[Value]) -> Step {
        let node = &self.shape.nodes[block];
        let branch = &self.graph[block].branch;
        let selector = match node.is_dispatcher {
            true => Some(parameters[0]),
            false => self.code.block(self.builder, block, parameters),
        };
        let edge = |this: &mut Self, to| this.edge(block, parameters, to);
        let merges = &node.merges[..];
        self.open_labels(merges.get(1..).unwrap_or_default());
        let construct = match (branch, selector) {
            (&Branch::If(then, otherwise), Some(condition)) if merges.is_empty() => {
                // The arms never meet here, so the larger need not be nested.
                let nests_then =
                    self.shape.nested_size(block, then) <= self.shape.nested_size(block, otherwise);
                let (inner, outer) = if nests_then { (then, otherwise) } else { (otherwise, then) };
                self.builder.begin_if(condition, Hint::None);
                if !nests_then {
                    self.builder.begin_else();
                }
                let next = edge(self, inner);
                self.run(next)?;
                self.builder.end();
                return Ok(edge(self, outer));
            }
            (Branch::If(..), Some(condition)) => self.builder.begin_if(condition, Hint::None),
            (Branch::Switch(..), Some(selector)) => self.builder.begin_switch(selector, Hint::None),
            (&Branch::Jump(to), _) if merges.is_empty() => return Ok(edge(self, to)),
            _ => self.builder.begin_block(),
        };
        if let Some(&first) = merges.first() {
            self.labels[first] = Some(construct);
        }
        let arm = |this: &mut Self, to| {
            let next = edge(this, to);
            this.run(next)
        };
        match (branch, selector) {
            (&Branch::If(then, otherwise), Some(_)) => {
                arm(self, then)?;
                self.builder.begin_else();
                arm(self, otherwise)?;
            }
            (Branch::Switch(cases, default), Some(_)) => {
                let mut cases: Vec<_> = cases.iter().filter(|case| case.1 != *default).collect();
                cases.sort_by_key(|case| case.1);
                for same_target in cases.chunk_by(|a, b| a.1 == b.1) {
                    self.builder
                        .begin_case(&same_target.iter().map(|case| case.0).collect::<Vec<_>>());
                    arm(self, same_target[0].1)?;
                }
                self.builder.begin_case(&[]);
                arm(self, *default)?;
            }
            (&Branch::Jump(to), _) => arm(self, to)?,
            _ => self.run(None)?,
        }
        self.close_labels(merges)
    }

    fn open_labels(&mut self, blocks: &[Block]) {
        for &block in blocks.iter().rev() {
            self.labels[block] = Some(self.builder.begin_block());
        }
    }

    /// Ends the innermost construct, and makes each of `blocks` after the construct that leads to
    /// it.
    fn close_labels(&mut self, blocks: &[Block]) -> Step {
        let mut arguments = self.builder.end();
        let Some((&last, earlier)) = blocks.split_last() else { return Ok(None) };
        for &block in earlier {
            self.sequence(block, arguments)?;
            arguments = self.builder.end();
        }
        Ok(Some((last, arguments)))
    }

    /// Jumps to `to`, or gives it back if its code belongs right here.
    fn edge(&mut self, from: Block, parameters: &[Value], mut to: Block) -> Next {
        if !self.builder.is_reachable() {
            return None;
        }
        let shape = self.shape;
        let mut arguments: Values = match &shape.nodes[to].route {
            Some(route) if route.dispatcher == from => {
                route.slots.iter().map(|&slot| parameters[slot]).collect()
            }
            _ => self.code.arguments(self.builder, from, to),
        };
        while let Some(route) = shape.detour(from, to) {
            let types = &self.graph[route.dispatcher].parameters;
            let mut all: Values = types.iter().map(|&ty| self.builder.zero(ty)).collect();
            all[0] = self.builder.i32(route.case);
            route.slots.iter().zip(arguments).for_each(|(&slot, argument)| all[slot] = argument);
            (to, arguments) = (route.dispatcher, all);
        }
        match (self.loops[to], self.labels[to]) {
            (Some(construct), _) => self.builder.continue_loop(construct, &arguments),
            (None, Some(construct)) => self.builder.exit(construct, &arguments),
            (None, None) => return Some((to, arguments)),
        }
        None
    }
}
