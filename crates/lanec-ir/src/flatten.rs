//! Lays a structured function out as basic blocks, for the targets whose control flow is flat.
//!
//! In a flat graph the code before a `break` lies outside its loop, so a driver may run it once,
//! for all the lanes together, after the loop has ended. That changes what a wave operation there
//! sees. Such an exit therefore keeps an edge back into the loop, which is never taken:
//!
//! ```text
//! %sum = wave_reduce %x            %sum = wave_reduce %x
//! exit ^loop (%sum)         =>     guard onward, continuing
//!                                  onward: jump after(%sum)
//! ```
//!
//! A bare `if (c) break` has no such code, and gets no edge: with one, dxil-spirv may pull all that
//! follows the loop into it.

use smallvec::{SmallVec, smallvec};

use crate::{Construct, Function, Op, Record, Region, Traits, Value, Values};

/// Jumps are led past an empty block only while this few meet, since each is compared with the
/// rest.
const MOST_THREADED_EDGES: usize = 16;

/// A block that is reached. Blocks are listed so that only a `Repeat` leads to an earlier one.
#[derive(Debug, Default)]
pub struct BasicBlock {
    /// Its phis, which take the arguments of the edges that lead here.
    pub parameters: Values,
    /// The `Loop` of which it is the header.
    pub heads: Option<Value>,
    pub steps: Vec<Step>,
    /// Each debug record, with the number of steps before it.
    pub records: Vec<(usize, Record)>,
    /// The construct or the terminator to which the ending is owed, for its place in the source.
    pub ended_by: Option<Value>,
    pub ending: Ending,
    pub edges: SmallVec<[Edge; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// An instruction that is neither a construct nor a terminator.
    Run(Value),
    /// A parameter that only one value reaches needs no phi.
    Alias { parameter: Value, value: Value },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    /// One edge.
    #[default]
    Jump,
    /// An `If` or a `Switch`, with an edge for each of its regions.
    Choice(Value),
    /// The one edge back to the header of a `Loop`. `has_guards` says whether any `Guard` leads
    /// into it.
    Repeat { of: Value, has_guards: bool },
    /// The first edge is always taken, under a condition that the driver must not see through. The
    /// second has no arguments, and its target's parameters may take any value.
    Guard,
    /// A `Return`, or another terminator that ends the function.
    Leave(Value),
}

#[derive(Clone, Debug, Default)]
pub struct Edge {
    /// The position of a block in the list.
    pub target: usize,
    pub arguments: Values,
}

/// `depends_on_lanes` tells the instructions that must stay in their loops. A target that keeps
/// them there by itself answers no to all.
pub fn flatten(function: &Function, depends_on_lanes: &dyn Fn(Value) -> bool) -> Vec<BasicBlock> {
    let mut flattener = Flattener {
        function,
        depends_on_lanes,
        blocks: vec![BasicBlock::default()],
        open: Vec::new(),
        wave_operations: 0,
        latest_merge: Vec::new(),
    };
    flattener.region(Region::BODY);
    flattener.blocks
}

/// Names an edge by its block and its position there.
#[derive(Clone, Copy)]
struct EdgeId {
    from: usize,
    position: usize,
}

struct OpenConstruct {
    construct: Construct,
    /// The edges that wait for the block after the construct.
    exits: Vec<EdgeId>,
    /// Absent unless it is a loop that can repeat, and its body is being laid out.
    repetition: Option<Repetition>,
}

#[derive(Default)]
struct Repetition {
    /// The edges that wait for the continuing region.
    continues: Vec<EdgeId>,
    earlier_wave_operations: u32,
    has_guards: bool,
}

struct Flattener<'a> {
    function: &'a Function,
    depends_on_lanes: &'a dyn Fn(Value) -> bool,
    /// Code goes to the last.
    blocks: Vec<BasicBlock>,
    /// The constructs around the code at hand, the innermost last.
    open: Vec<OpenConstruct>,
    /// How many instructions so far depend on the lanes.
    wave_operations: u32,
    /// The edges into the last block, if that follows a construct.
    latest_merge: Vec<EdgeId>,
}

impl Flattener<'_> {
    fn current(&mut self) -> &mut BasicBlock {
        self.blocks.last_mut().expect("the entry block is always there")
    }

    fn edge(&mut self, id: EdgeId) -> &mut Edge {
        &mut self.blocks[id.from].edges[id.position]
    }

    /// Adds an edge from the current block, whose target is not yet known.
    fn add_edge(&mut self, arguments: &[Value]) -> EdgeId {
        self.current().edges.push(Edge { target: 0, arguments: arguments.into() });
        EdgeId { from: self.blocks.len() - 1, position: self.current().edges.len() - 1 }
    }

    fn start_block(&mut self, incoming: &[EdgeId], parameters: &[Value]) {
        let target = self.blocks.len();
        incoming.iter().for_each(|&edge| self.edge(edge).target = target);
        self.blocks.push(BasicBlock { parameters: parameters.into(), ..BasicBlock::default() });
        self.latest_merge.clear();
    }

    fn alias(&mut self, parameters: &[Value], values: &[Value]) {
        let pairs = parameters.iter().zip(values);
        self.current()
            .steps
            .extend(pairs.map(|(&parameter, &value)| Step::Alias { parameter, value }));
    }

    /// Gives the `Repeat` that ends a continuing region, if that is reached.
    fn region(&mut self, region: Region) -> Option<Value> {
        let function = self.function;
        let records = function.records(&function[region].instructions);
        for (position, &value) in function[region].instructions.iter().enumerate() {
            for &record in records.before(position) {
                let block = self.current();
                block.records.push((block.steps.len(), record));
            }
            if function[value].op.has(Traits::CONSTRUCT | Traits::TERMINATOR) {
                self.current().ended_by = Some(value);
            }
            match function[value].op {
                Op::Repeat => return Some(value),
                op if op.has(Traits::TERMINATOR) => self.terminate(value),
                op if op.has(Traits::CONSTRUCT) => {
                    if !self.construct(value) {
                        break;
                    }
                }
                _ => {
                    self.wave_operations += u32::from((self.depends_on_lanes)(value));
                    self.current().steps.push(Step::Run(value));
                }
            }
        }
        None
    }

    /// Gives whether the code after it is reached.
    fn construct(&mut self, instruction: Value) -> bool {
        let function = self.function;
        let construct = function[instruction].construct();
        self.open.push(OpenConstruct { construct, exits: Vec::new(), repetition: None });
        match function[instruction].op {
            Op::Block => _ = self.region(function[construct].regions[0]),
            Op::Loop => self.repetition(instruction),
            _ => self.choice(instruction),
        }
        let exits = self.open.pop().expect("it was pushed above").exits;
        self.merge(exits, &function[construct].results)
    }

    /// Goes on where edges meet, and gives whether any does.
    fn merge(&mut self, incoming: Vec<EdgeId>, parameters: &[Value]) -> bool {
        match incoming[..] {
            [] => return false,
            [only] if self.blocks[only.from].ending != Ending::Guard => {
                let arguments = std::mem::take(&mut self.edge(only).arguments);
                if only.from + 1 == self.blocks.len() && self.current().ending == Ending::Jump {
                    self.current().edges.clear();
                } else {
                    self.start_block(&incoming, &[]);
                    self.latest_merge = incoming;
                }
                self.alias(parameters, &arguments);
            }
            _ => {
                self.start_block(&incoming, parameters);
                self.latest_merge = incoming;
            }
        }
        true
    }

    fn choice(&mut self, instruction: Value) {
        let function = self.function;
        let arms = &function[function[instruction].construct()].regions;
        self.current().ending = Ending::Choice(instruction);
        let mut with_code: SmallVec<[(Region, EdgeId); 2]> = smallvec![];
        for &arm in arms {
            match function[arm].instructions[..] {
                [jump] if self.may_branch_directly(jump, arm, arms) => self.add_jump(jump),
                _ => with_code.push((arm, self.add_edge(&[]))),
            }
        }
        for (arm, edge) in with_code {
            self.start_block(&[edge], &[]);
            self.region(arm);
        }
    }

    /// Whether an arm that only jumps needs no block of its own.
    fn may_branch_directly(&mut self, jump: Value, arm: Region, arms: &[Region]) -> bool {
        let function = self.function;
        // A phi cannot tell apart two edges from one block, and each case is an edge.
        if !matches!(function[jump].op, Op::Exit | Op::Continue) || function[arm].cases.len() > 1 {
            return false;
        }
        let only_leaves_a_loop = |&other: &Region| matches!(function[other].instructions[..], [jump] if self.loops_left(jump).next().is_some());
        // The other arm then keeps the branch in the one loop.
        let is_bare_break = arms.len() == 2
            && self.loops_left(jump).count() == 1
            && !arms.iter().filter(|&&other| other != arm).any(only_leaves_a_loop);
        let needs_no_guard = is_bare_break || !self.loops_left(jump).any(|it| self.needs_guard(it));
        let current = self.blocks.len() - 1;
        needs_no_guard && self.waiting(jump).last().is_none_or(|edge| edge.from != current)
    }

    fn repetition(&mut self, instruction: Value) {
        let function = self.function;
        let regions = &function[function[instruction].construct()].regions;
        let (body, continuing) = (&function[regions[0]], &function[regions[1]]);
        let can_repeat =
            continuing.instructions.last().is_some_and(|&it| function[it].op == Op::Repeat);
        let header = self.blocks.len();
        if can_repeat {
            let entry = self.add_edge(function.operands(instruction));
            self.start_block(&[entry], &body.parameters);
            self.current().heads = Some(instruction);
        } else {
            self.alias(&body.parameters, function.operands(instruction));
        }
        // A loop that cannot repeat needs no guards, so it never seems to have a wave operation.
        let earlier_wave_operations = if can_repeat { self.wave_operations } else { u32::MAX };
        let depth = self.open.len() - 1;
        self.open[depth].repetition =
            Some(Repetition { earlier_wave_operations, ..Repetition::default() });
        self.region(regions[0]);

        let Repetition { continues, has_guards, .. } =
            self.open[depth].repetition.take().unwrap_or_default();
        if self.merge(continues, &continuing.parameters)
            && let Some(repeat) = self.region(regions[1])
        {
            let back = self.add_edge(function.operands(repeat));
            self.edge(back).target = header;
            self.current().ending = Ending::Repeat { of: instruction, has_guards };
        } else if can_repeat {
            self.blocks[header].heads = None;
        }
    }

    /// The position among the open constructs of the one that a terminator names, or else 0.
    fn depth(&self, terminator: Value) -> usize {
        let operation = &self.function[terminator];
        let target = operation.op.is_jump().then(|| operation.construct());
        target
            .and_then(|target| self.open.iter().rposition(|open| open.construct == target))
            .unwrap_or(0)
    }

    /// The positions of the open loops that a terminator leaves, from the inside out.
    fn loops_left(&self, terminator: Value) -> impl Iterator<Item = usize> {
        let first =
            self.depth(terminator) + usize::from(self.function[terminator].op == Op::Continue);
        (first..self.open.len()).rev().filter(|&depth| self.open[depth].repetition.is_some())
    }

    fn needs_guard(&self, depth: usize) -> bool {
        let repetition = self.open[depth].repetition.as_ref();
        repetition.is_some_and(|it| it.earlier_wave_operations < self.wave_operations)
    }

    /// The edges that wait for the target of an `Exit` or a `Continue`.
    fn waiting(&mut self, jump: Value) -> &mut Vec<EdgeId> {
        let depth = self.depth(jump);
        let open = &mut self.open[depth];
        match &mut open.repetition {
            Some(repetition) if self.function[jump].op == Op::Continue => &mut repetition.continues,
            _ => &mut open.exits,
        }
    }

    fn add_jump(&mut self, jump: Value) {
        let edge = self.add_edge(self.function.operands(jump));
        self.waiting(jump).push(edge);
    }

    fn terminate(&mut self, terminator: Value) {
        let guarded: SmallVec<[usize; 4]> =
            self.loops_left(terminator).filter(|&depth| self.needs_guard(depth)).collect();
        for depth in guarded {
            let (onward, back) = (self.add_edge(&[]), self.add_edge(&[]));
            self.current().ending = Ending::Guard;
            let repetition = self.open[depth].repetition.as_mut().expect("it is a loop");
            repetition.continues.push(back);
            repetition.has_guards = true;
            self.start_block(&[onward], &[]);
        }
        if !self.function[terminator].op.is_jump() {
            self.current().ending = Ending::Leave(terminator);
        } else if !self.thread_past_merge(terminator) {
            self.add_jump(terminator);
        }
    }

    /// If the current block holds only phis, sends its edges straight to where it would jump. The
    /// code of nested early returns would otherwise repeat each phi at every level.
    fn thread_past_merge(&mut self, jump: Value) -> bool {
        let incoming = std::mem::take(&mut self.latest_merge);
        let is_empty = !incoming.is_empty() && self.current().steps.is_empty();
        let waiting = self.waiting(jump);
        let is_new = |edge: &EdgeId| waiting.iter().all(|known| known.from != edge.from);
        if !is_empty
            || incoming.len().max(waiting.len()) > MOST_THREADED_EDGES
            || !incoming.iter().all(is_new)
        {
            return false;
        }
        waiting.extend(&incoming);
        let parameters = self.blocks.pop().expect("a merge has a block").parameters;
        let outgoing = self.function.operands(jump);
        for id in incoming {
            let edge = self.edge(id);
            let on_this_edge = |&value: &Value| {
                parameters.binary_search(&value).map_or(value, |position| edge.arguments[position])
            };
            edge.arguments = outgoing.iter().map(on_this_edge).collect();
        }
        true
    }
}
