//! Flattens constructs into blocks.
//!
//! To LLVM, code that always goes on to leave a loop is no part of the loop, so lanes that reach it in different
//! iterations would run it together. Where that code may hold a wave operation, the way out is guarded by a branch
//! back to the loop's latch, which is never taken but which LLVM cannot see through:
//!
//! ```text
//! %sum = wave_reduce %x          %sum = ...
//! exit ^loop (%sum)        =>    %leaves = call i32 asm sideeffect "", "=v,0"(i32 1)
//!                                br (%leaves != 0), label %after, label %latch
//! ```
//!
//! The latch of such a loop also holds an empty piece of assembly. LLVM would fold an empty latch away, and then take
//! the two branches to the header for two loops, one inside the other.

use std::fmt::Write;

use lanec_ir::{Construct, Op, Region, Scalar, Traits, Value};

use super::{Operand, Writer, list};

/// Those of assembly that must stay where it is, and that touches none of the program's memory.
const ANCHOR_ATTRIBUTES: &str = "convergent nounwind memory(inaccessiblemem: readwrite)";

#[derive(Default)]
pub(super) struct Flow {
    blocks: Vec<Block>,
    /// The blocks that have been entered. Code goes to the last.
    order: Vec<usize>,
    frames: Vec<Frame>,
}

#[derive(Default)]
struct Block {
    parameters: Vec<Operand>,
    /// Each predecessor, with its values for the parameters.
    incoming: Vec<(usize, Vec<Operand>)>,
    code: String,
}

struct Frame {
    construct: Construct,
    after: usize,
    repetition: Option<Repetition>,
}

struct Repetition {
    header: usize,
    continuing: usize,
    latch: usize,
    /// Whether the code so far has an operation that depends on which lanes are active.
    depends_on_lanes: bool,
}

impl Flow {
    pub(super) fn new() -> Flow {
        Flow { blocks: vec![Block::default()], order: vec![0], frames: Vec::new() }
    }

    fn current(&self) -> usize {
        self.order[self.order.len() - 1]
    }

    pub(super) fn code(&mut self) -> &mut String {
        let current = self.current();
        &mut self.blocks[current].code
    }

    fn add_edge(&mut self, target: usize, values: Vec<Operand>) {
        let current = self.current();
        self.blocks[target].incoming.push((current, values));
    }

    fn branch(&mut self, target: usize, values: Vec<Operand>) {
        self.add_edge(target, values);
        _ = writeln!(self.code(), "  br label %b{target}");
    }

    /// The function's body, which `allocations` opens.
    pub(super) fn text(&self, allocations: &str) -> String {
        let mut text = String::new();
        for &index in &self.order {
            let Block { parameters, incoming, code } = &self.blocks[index];
            _ = write!(text, "b{index}:\n{}", if index == 0 { allocations } else { "" });
            for (position, Operand { ty, text: name }) in parameters.iter().enumerate() {
                let edges = incoming
                    .iter()
                    .map(|(from, values)| format!("[ {}, %b{from} ]", values[position].text));
                _ = match incoming.is_empty() {
                    true => writeln!(text, "  {name} = freeze {ty} poison"),
                    false => writeln!(text, "  {name} = phi {ty} {}", list(edges)),
                };
            }
            text += code;
        }
        text
    }
}

impl Writer<'_> {
    pub(super) fn region(&mut self, region: Region) {
        for &instruction in &self.function[region].instructions {
            self.mark_lifetimes("start", self.lifetimes.starts[instruction].clone());
            self.instruction(instruction);
            self.mark_lifetimes("end", self.lifetimes.ends[instruction].clone());
        }
    }

    /// The values stand for the new block's parameters from now on.
    fn new_block(&mut self, values: &[Value]) -> usize {
        let mut parameters = Vec::new();
        for &value in values {
            let parameter =
                Operand { ty: self.ty(self.function[value].ty), text: self.fresh("%v") };
            self.define(value, parameter.clone());
            parameters.push(parameter);
        }
        self.flow.blocks.push(Block { parameters, ..Block::default() });
        self.flow.blocks.len() - 1
    }

    fn region_at(&mut self, block: usize, region: Region) {
        self.flow.order.push(block);
        self.region(region);
    }

    pub(super) fn note_lane_dependence(&mut self, instruction: Value) {
        if !self.dialect.is_portable() && self.depends_on_lanes(self.function, instruction) {
            let loops = self.flow.frames.iter_mut().filter_map(|frame| frame.repetition.as_mut());
            loops.for_each(|repetition| repetition.depends_on_lanes = true);
        }
    }

    pub(super) fn control_flow(&mut self, instruction: Value) {
        let (operation, operands) = (self.function[instruction], self.operands(instruction));
        match operation.op {
            op if op.has(Traits::CONSTRUCT) => self.construct(instruction, operands),
            op if op.is_jump() => self.jump(op, operation.construct(), operands),
            Op::Return => {
                self.guard_leaving(0);
                self.emit(
                    "void",
                    format_args!(
                        "ret {}",
                        operands.first().map_or("void".into(), Operand::to_string)
                    ),
                );
            }
            Op::Unreachable => _ = self.emit("void", "unreachable"),
            op => _ = self.unsupported(format_args!("`{}` on this target", op.info().name)),
        }
    }

    fn construct(&mut self, instruction: Value, operands: Vec<Operand>) {
        let (function, op) = (self.function, self.function[instruction].op);
        let construct = function[instruction].construct();
        let (regions, after) =
            (&function[construct].regions, self.new_block(&function[construct].results));
        self.flow.frames.push(Frame { construct, after, repetition: None });
        match op {
            Op::Block => self.region(regions[0]),
            Op::Loop => self.repetition(regions[0], regions[1], operands),
            _ => {
                let arms: Vec<(usize, Region)> =
                    regions.iter().map(|&arm| (self.new_block(&[]), arm)).collect();
                let (selector, last) = (&operands[0], arms[arms.len() - 1].0);
                let ty = function[function.operands(instruction)[0]].ty;
                let cases = arms.iter().flat_map(|&(block, arm)| {
                    let case = move |&bits| {
                        format!(
                            " {} {}, label %b{block}",
                            selector.ty,
                            Scalar::new(ty, bits).signed()
                        )
                    };
                    function[arm].cases.iter().map(case)
                });
                let branch = match op {
                    Op::If => format!("br {selector}, label %b{}, label %b{last}", arms[0].0),
                    _ => format!(
                        "switch {selector}, label %b{last} [{} ]",
                        cases.collect::<String>()
                    ),
                };
                self.emit("void", branch);
                arms.into_iter().for_each(|(block, arm)| self.region_at(block, arm));
            }
        }
        self.flow.frames.pop();
        self.flow.order.push(after);
    }

    fn repetition(&mut self, body: Region, continuing_region: Region, initial: Vec<Operand>) {
        let function = self.function;
        // The header comes second, so that its parameters are the ones that the body sees.
        let [latch, header, continuing] = [body, body, continuing_region]
            .map(|region| self.new_block(&function[region].parameters));
        let frame = self.flow.frames.last_mut().expect("the loop has its frame");
        frame.repetition = Some(Repetition { header, continuing, latch, depends_on_lanes: false });
        self.flow.branch(header, initial);
        self.region_at(header, body);
        self.region_at(continuing, continuing_region);
        self.flow.order.push(latch);
        if let Some(Frame { repetition: Some(Repetition { depends_on_lanes: true, .. }), .. }) =
            self.flow.frames.last()
        {
            self.emit(
                "void",
                format_args!("call void asm sideeffect \"\", \"\"() {ANCHOR_ATTRIBUTES}"),
            );
        }
        self.flow.branch(header, self.flow.blocks[latch].parameters.clone());
    }

    fn jump(&mut self, op: Op, construct: Construct, values: Vec<Operand>) {
        let depth = self.flow.frames.iter().rposition(|frame| frame.construct == construct);
        let depth = depth.expect("a jump names an enclosing construct");
        self.guard_leaving(depth + usize::from(op != Op::Exit));
        let frame = &self.flow.frames[depth];
        let target = match (op, &frame.repetition) {
            (Op::Continue, Some(repetition)) => repetition.continuing,
            (Op::Repeat, Some(repetition)) => repetition.latch,
            _ => frame.after,
        };
        self.flow.branch(target, values);
    }

    /// Keeps the code so far inside each loop from the frame at `depth` inwards.
    fn guard_leaving(&mut self, depth: usize) {
        for index in (depth..self.flow.frames.len()).rev() {
            let Some(Repetition { header, latch, depends_on_lanes: true, .. }) =
                self.flow.frames[index].repetition
            else {
                continue;
            };
            let (constraints, onwards) = (self.dialect.opaque_constraints(), self.new_block(&[]));
            let flag = self.emit(
                "i32",
                format_args!(
                    "call i32 asm sideeffect \"\", \"{constraints}\"(i32 1) {ANCHOR_ATTRIBUTES}"
                ),
            );
            let leaves = self.emit("i1", format_args!("icmp ne {flag}, 0"));
            self.emit("void", format_args!("br {leaves}, label %b{onwards}, label %b{latch}"));
            self.flow.add_edge(latch, self.flow.blocks[header].parameters.clone());
            self.flow.order.push(onwards);
        }
    }
}
