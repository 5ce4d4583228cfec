//! Writes the blocks that [`lanec_ir::flatten`] lays out.
//!
//! A guard keeps a wave operation inside its loop by an edge that is never taken. Its condition
//! comes from an empty piece of assembly, which LLVM cannot see through:
//!
//! ```text
//! %leaves = call i32 asm sideeffect "", "=v,0"(i32 1)
//! br (%leaves != 0), label %onward, label %continuing
//! ```
//!
//! The latch of a loop with a wave operation also holds an empty piece of assembly. LLVM would fold
//! an empty latch away, and then take the two branches to the header for two nested loops.

use cranelift_entity::EntityRef;
use lanec_ir::{BasicBlock, Edge, Ending, Op, Step, Traits, Value, flatten};

use super::{Operand, Writer};
use crate::tree::{
    self, Block, BlockData, Cast, ConstantKind, InlineAssembly, Instruction, Local, Opcode,
    Operation,
};

/// A block's phis, with each predecessor and its values for them.
struct Phis {
    results: Vec<Local>,
    incoming: Vec<(Block, Vec<Operand>)>,
}

impl Writer<'_> {
    /// Whether an instruction's result depends on which lanes run it. A barrier's does not, since
    /// all lanes must reach it.
    pub(super) fn depends_on_lanes(&self, op: Op) -> bool {
        self.dialect.code_generator().is_some()
            && match op {
                Op::Barrier => false,
                Op::Call => self.has_wave_operations,
                _ => op.has(Traits::CONVERGENT),
            }
    }

    /// Writes the function's body. Its entry block is already open.
    pub(super) fn body(&mut self) {
        let function = self.function;
        let blocks = flatten(function, &|value| self.depends_on_lanes(function[value].op));
        self.plan_variables(&blocks);
        let mut phis = Vec::with_capacity(blocks.len());
        for block in &blocks {
            let results = block.parameters.iter().map(|&parameter| {
                let ty = self.type_of(parameter);
                let result = self.out.new_local(ty);
                self.define(parameter, Operand::Local(result));
                result
            });
            phis.push(Phis { results: results.collect(), incoming: Vec::new() });
        }
        for _ in 1..blocks.len() {
            self.out.function.blocks.push(BlockData::default());
        }
        for (index, block) in blocks.iter().enumerate() {
            self.out.block = Some(Block::new(index));
            self.steps(block);
            self.ending(block, &mut phis);
        }
        self.out.function.layout = self.out.function.blocks.keys().collect();
        for (block, phis) in self.out.function.blocks.keys().zip(phis) {
            self.prepend_phis(block, phis);
        }
    }

    fn steps(&mut self, block: &BasicBlock) {
        self.state.open_loops.extend(block.heads.map(|_| false));
        let mut records = block.records.iter().peekable();
        for (position, &step) in block.steps.iter().enumerate() {
            while let Some(&(_, record)) = records.next_if(|it| it.0 == position) {
                self.record(record);
            }
            match step {
                Step::Alias { parameter, value } => {
                    let operand = self.operand(value);
                    self.define(parameter, operand);
                }
                Step::Run(instruction) => {
                    if self.depends_on_lanes(self.function[instruction].op) {
                        self.state.open_loops.fill(true);
                    }
                    self.instruction(instruction);
                }
            }
        }
        records.for_each(|&(_, record)| self.record(record));
        block.ended_by.into_iter().for_each(|ending| self.locate(ending));
    }

    /// Notes the values that an edge from the current block carries, and gives its target.
    fn follow(&mut self, edge: &Edge, phis: &mut [Phis]) -> Block {
        let values = edge.arguments.iter().map(|&argument| self.operand(argument)).collect();
        phis[edge.target].incoming.extend(self.out.block.map(|from| (from, values)));
        Block::new(edge.target)
    }

    fn ending(&mut self, block: &BasicBlock, phis: &mut [Phis]) {
        let edges = &block.edges;
        let (opcode, operands) = match block.ending {
            Ending::Jump => (Opcode::Branch(self.follow(&edges[0], phis)), Vec::new()),
            Ending::Repeat { .. } => {
                if self.state.open_loops.pop() == Some(true) {
                    let void = self.out.void_type();
                    self.anchor("", void, &[]);
                }
                (Opcode::Branch(self.follow(&edges[0], phis)), Vec::new())
            }
            Ending::Choice(choice) if self.function[choice].op == Op::If => {
                let targets = [0, 1].map(|arm| self.follow(&edges[arm], phis));
                (Opcode::BranchIf(targets), self.operands(choice))
            }
            Ending::Choice(switch) => self.switch(switch, edges, phis),
            Ending::Guard => self.guard(edges, phis),
            Ending::Leave(terminator) => match self.function[terminator].op {
                Op::Return => (Opcode::Return, self.operands(terminator)),
                Op::Unreachable => (Opcode::Unreachable, Vec::new()),
                op => {
                    self.span = self.function.span_of(terminator);
                    self.unsupported(format_args!("`{}` on this target", op.info().name));
                    (Opcode::Unreachable, Vec::new())
                }
            },
        };
        self.out.effect(opcode, &operands);
    }

    fn switch(
        &mut self,
        switch: Value,
        edges: &[Edge],
        phis: &mut [Phis],
    ) -> (Opcode, Vec<Operand>) {
        let function = self.function;
        let selector_type = function[function.operands(switch)[0]].ty;
        let (default, with_cases) = edges.split_last().expect("a switch has a default");
        let mut operands = self.operands(switch);
        let mut targets = Vec::new();
        for (edge, &arm) in with_cases.iter().zip(&function[function[switch].construct()].regions) {
            for &case in &function[arm].cases {
                operands.push(self.splat(selector_type, case));
                targets.push(self.follow(edge, phis));
            }
        }
        (Opcode::Switch { default: self.follow(default, phis), targets: targets.into() }, operands)
    }

    fn guard(&mut self, edges: &[Edge], phis: &mut [Phis]) -> (Opcode, Vec<Operand>) {
        let generator = self.dialect.code_generator().expect("only its loops get guards");
        let word = self.out.integer_type(32);
        let [zero, one] = [0, 1].map(|number| self.out.integer(32, number));
        let flag = self.anchor(generator.opaque_constraints, word, &[one]);
        // LLVM removes an edge that leads to an access through `undef`, or a division by it.
        let back = &mut phis[edges[1].target];
        let values = back.results.iter().map(|&result| {
            let ty = self.out.function.locals[result].ty;
            match self.out.tree.types[ty] {
                tree::TypeKind::Integer(_) => self.out.resize(flag, ty),
                tree::TypeKind::Pointer { .. } => self.out.cast(Cast::IntToPtr, flag, ty),
                _ => self.out.constant(ty, ConstantKind::Undef),
            }
        });
        let values = values.collect();
        back.incoming.extend(self.out.block.map(|from| (from, values)));
        let targets = [self.follow(&edges[0], phis), Block::new(edges[1].target)];
        (Opcode::BranchIf(targets), vec![self.out.is_unequal(flag, zero)])
    }

    /// Calls empty assembly that must stay where it is, and touches none of the program's memory.
    fn anchor(&mut self, constraints: &str, result: tree::Type, arguments: &[Operand]) -> Operand {
        let assembly = InlineAssembly {
            text: self.out.symbol(""),
            constraints: self.out.symbol(constraints),
            side_effects: true,
            options: None,
        };
        let mut attributes = self.out.keywords(&["convergent", "nounwind"]);
        attributes.push(self.out.keyword_with("memory", "inaccessiblemem: readwrite"));
        self.out.assembly(assembly, result, &attributes, arguments)
    }

    fn prepend_phis(&mut self, block: Block, Phis { results, incoming }: Phis) {
        let predecessors: Box<[Block]> = incoming.iter().map(|&(from, _)| from).collect();
        let phis = results.iter().enumerate().map(|(position, &result)| {
            let values: Vec<Operand> =
                incoming.iter().map(|(_, values)| values[position]).collect();
            let operation = Operation::new(Opcode::Phi(predecessors.clone()), &values);
            Instruction::new(Some(result), operation, lanec_source::Span::NONE)
        });
        // The `alloca`s open the entry block, which is the first to get here and has no phis.
        let opening: Vec<Instruction> = self.out.allocations.drain(..).chain(phis).collect();
        self.out.function.blocks[block].instructions.splice(..0, opening);
    }
}
