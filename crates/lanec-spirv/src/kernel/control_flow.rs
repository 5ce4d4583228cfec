//! Writes the blocks that [`lanec_ir::flatten`] lays out. A kernel may branch anywhere, so each
//! edge is one branch and each parameter one phi.

use cranelift_entity::EntityRef;
use lanec_ir::{self as ir, BasicBlock, Edge, Ending, Step, Value, flatten};
use spirv::{LoopControl, Op};

use super::KernelWriter;
use super::limits::MOST_CASES;
use crate::writer::{Id, Words, literal};

/// The blocks of a function, while they are being written.
struct Graph {
    blocks: Vec<BasicBlock>,
    labels: Vec<Id>,
    /// For each block, the label that each edge so far comes from, and then its values.
    incoming: Vec<Vec<Id>>,
    /// For each open loop, the positions of the phi operands that its back edge will fill in.
    open_phis: Vec<Vec<usize>>,
    /// The labels that merge instructions name, though nothing leads there.
    unreached: Vec<Id>,
}

impl KernelWriter<'_> {
    pub(super) fn flat_body(&mut self, first_block: Id) {
        // A driver keeps the sub-group functions in their loops by itself.
        let blocks = flatten(self.function, &|_| false);
        let later_labels = blocks[1..].iter().map(|_| self.new_id());
        let labels = [first_block].into_iter().chain(later_labels).collect();
        let incoming = vec![Vec::new(); blocks.len()];
        let mut graph =
            Graph { blocks, labels, incoming, open_phis: Vec::new(), unreached: Vec::new() };
        self.block = first_block;
        self.last_line = None;
        for index in 0..graph.blocks.len() {
            if index > 0 {
                self.open_block(&mut graph, index);
            }
            graph.blocks[index].steps.iter().for_each(|&step| self.step(step));
            self.ending(&mut graph, index);
        }
        for label in graph.unreached {
            self.begin_block(label);
            self.end_block(Op::Unreachable, &[]);
        }
    }

    fn open_block(&mut self, graph: &mut Graph, index: usize) {
        self.begin_block(graph.labels[index]);
        let BasicBlock { parameters, heads, .. } = &graph.blocks[index];
        let mut back_edge_positions = Vec::new();
        for (position, &parameter) in parameters.iter().enumerate() {
            let edges = graph.incoming[index].chunks(1 + parameters.len());
            let mut operands: Words =
                edges.flat_map(|edge| [edge[1 + position], edge[0]]).collect();
            operands.extend(heads.iter().flat_map(|_| [0, 0]));
            let ty = self.phi_type(parameter);
            self.values[parameter.index()] = self.value(Op::Phi, ty, &operands);
            back_edge_positions.push(self.code.len() - 2);
        }
        if let Some(repetition) = *heads {
            graph.open_phis.push(back_edge_positions);
            self.loop_hint(graph, index, repetition);
        }
    }

    fn step(&mut self, step: Step) {
        match step {
            Step::Run(instruction) => {
                self.move_to(instruction);
                self.values[instruction.index()] = self.instruction(instruction);
            }
            Step::Alias { parameter, value } => {
                self.values[parameter.index()] = self.pointing_to(value, self.pointee(parameter));
            }
        }
    }

    /// Converts the arguments of an edge to the types of the parameters that take them.
    fn passed(&mut self, graph: &Graph, edge: &Edge) -> Words {
        let pairs = edge.arguments.iter().zip(&graph.blocks[edge.target].parameters);
        pairs.map(|(&given, &receiver)| self.pointing_to(given, self.pointee(receiver))).collect()
    }

    /// Notes that the current block takes an edge, whose values `passed` has given.
    fn take_edge(&self, graph: &mut Graph, edge: &Edge, values: &[Id]) {
        graph.incoming[edge.target].extend([self.block].iter().chain(values));
    }

    fn ending(&mut self, graph: &mut Graph, index: usize) {
        let edges = std::mem::take(&mut graph.blocks[index].edges);
        let values: Vec<Words> = edges.iter().map(|edge| self.passed(graph, edge)).collect();
        let labels: Words = edges.iter().map(|edge| graph.labels[edge.target]).collect();
        let (op, operands) = match graph.blocks[index].ending {
            Ending::Jump | Ending::Guard => (Op::Branch, labels),
            Ending::Repeat { .. } => {
                let positions = graph.open_phis.pop().expect("the loop's header came first");
                for (position, &value) in positions.into_iter().zip(&values[0]) {
                    self.code.patch(position, &[value, self.block]);
                }
                (Op::Branch, labels)
            }
            Ending::Choice(choice) if self.function[choice].op == ir::Op::If => {
                self.move_to(choice);
                (
                    Op::BranchConditional,
                    Words::from_slice(&[self.operand(choice, 0), labels[0], labels[1]]),
                )
            }
            Ending::Choice(switch) => return self.switch(graph, switch, &edges, &values),
            Ending::Leave(terminator) => {
                self.move_to(terminator);
                match (self.function[terminator].op, self.function.operands(terminator)) {
                    (ir::Op::Return, &[result]) => {
                        (Op::ReturnValue, Words::from_slice(&[self.as_stored(result)]))
                    }
                    (ir::Op::Return, _) => (Op::Return, Words::new()),
                    _ => (Op::Unreachable, Words::new()),
                }
            }
        };
        edges.iter().zip(&values).for_each(|(edge, values)| self.take_edge(graph, edge, values));
        self.end_block(op, &operands);
    }

    /// Ends the block with an `OpSwitch`. Where the cases exceed the limit, its default leads to
    /// another one.
    fn switch(&mut self, graph: &mut Graph, switch: Value, edges: &[Edge], values: &[Words]) {
        let function = self.function;
        self.move_to(switch);
        let selector = self.operand(switch, 0);
        let bits = function[function.operands(switch)[0]].ty.bits();
        let default = edges.len() - 1;
        let arms = function[function[switch].construct()].regions[..default].iter().enumerate();
        let cases = arms
            .flat_map(|(arm, &region)| function[region].cases.iter().map(move |&case| (case, arm)));
        let cases: Vec<(u64, usize)> = cases.collect();
        let mut rest = &cases[..];
        loop {
            let some;
            (some, rest) = rest.split_at(rest.len().min(MOST_CASES));
            let next =
                if rest.is_empty() { graph.labels[edges[default].target] } else { self.new_id() };
            let mut operands = vec![selector, next];
            // Only an arm with one case leads straight to a phi, so no edge is noted there twice.
            for &(case, arm) in some {
                operands.extend(literal(case, bits).chain([graph.labels[edges[arm].target]]));
                self.take_edge(graph, &edges[arm], &values[arm]);
            }
            if rest.is_empty() {
                self.take_edge(graph, &edges[default], &values[default]);
                self.end_block(Op::Switch, &operands);
                return;
            }
            self.end_block(Op::Switch, &operands);
            self.begin_block(next);
        }
    }

    fn phi_type(&mut self, value: Value) -> Id {
        if self.module.types.is_handle(self.function[value].ty) {
            self.error("in OpenCL, which image or sampler is used cannot be chosen at run time");
        }
        self.value_type(value)
    }

    /// A hint needs a merge instruction, which names the loop's latch and the block after that.
    fn loop_hint(&mut self, graph: &mut Graph, header: usize, repetition: Value) {
        let control = self.loop_control(self.function[repetition].hint());
        if control[0] == LoopControl::NONE.bits() {
            return;
        }
        let is_latch = |block: &BasicBlock| matches!(block.ending, Ending::Repeat { of, .. } if of == repetition);
        let latch = header + graph.blocks[header..].iter().position(is_latch).expect("it repeats");
        let after = graph.labels.get(latch + 1).copied().unwrap_or_else(|| {
            graph.unreached.push(self.new_id());
            graph.unreached[graph.unreached.len() - 1]
        });
        let first = self.new_id();
        let continuing = if latch == header { first } else { graph.labels[latch] };
        self.code.push_parts(Op::LoopMerge, &[after, continuing], &control);
        self.end_block(Op::Branch, &[first]);
        self.begin_block(first);
    }

    /// `OpSelect` takes only numbers and pointers.
    pub(super) fn select_by_branch(&mut self, instruction: Value) -> Id {
        let operands = self.ids(self.function.operands(instruction));
        let before = self.block;
        let [taken, after] = [(); 2].map(|()| self.new_id());
        self.end_block(Op::BranchConditional, &[operands[0], taken, after]);
        self.begin_block(taken);
        self.end_block(Op::Branch, &[after]);
        self.begin_block(after);
        value!(self, Phi, self.phi_type(instruction), operands[1], taken, operands[2], before)
    }
}
