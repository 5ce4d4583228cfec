//! Opening and closing constructs, and joining the values that jumps carry.
//!
//! A construct's results are first the values that its exits name, then one for each variable on
//! which they differ.

use cranelift_entity::EntityRef;

use super::variables::{Mark, Snapshot};
use super::{Builder, Variable};
use crate::{
    Construct, ConstructData, Hint, Op, Operation, Region, RegionData, Traits, Type, Value, Values,
};

pub(super) struct Frame {
    op: Op,
    construct: Construct,
    /// `None` if the construct began in unreachable code.
    instruction: Option<Value>,
    parent: Region,
    pub(super) mark: Mark,
    exits: Vec<Jump>,
    continues: Vec<Jump>,
    /// Each variable that a loop carries, with the body's parameter for it.
    carried: Snapshot,
}

struct Jump {
    instruction: Value,
    variables: Snapshot,
}

impl Builder<'_> {
    /// Opens the then region.
    pub fn begin_if(&mut self, condition: Value, hint: Hint) -> Construct {
        let construct = self.begin(Op::If, &[condition], hint);
        self.open_region();
        construct
    }

    pub fn begin_else(&mut self) {
        self.close_region();
        self.open_region();
    }

    /// Opens no region: [`Builder::begin_case`] does.
    pub fn begin_switch(&mut self, selector: Value, hint: Hint) -> Construct {
        let construct = self.begin(Op::Switch, &[selector], hint);
        self.is_reachable = false;
        construct
    }

    /// An arm with no cases is the default; there is at most one, in any position.
    pub fn begin_case(&mut self, cases: &[u64]) {
        self.close_region();
        self.open_region();
        self.function[self.region].cases = cases.to_vec();
    }

    /// A block that turns out to be left only at its end leaves no trace.
    pub fn begin_block(&mut self) -> Construct {
        let construct = self.begin(Op::Block, &[], Hint::None);
        self.open_region();
        construct
    }

    /// Opens the body and gives its parameters for `initial`. `written` names, once each, the
    /// variables from outside that the loop may write.
    pub fn begin_loop(
        &mut self,
        initial: &[Value],
        written: &[Variable],
        hint: Hint,
    ) -> (Construct, Values) {
        let operands: Values =
            initial.iter().copied().chain(written.iter().map(|&each| self.read(each))).collect();
        let construct = self.begin(Op::Loop, &operands, hint);
        self.open_region();
        let body = self.region;
        let mut parameters: Values =
            operands.iter().map(|&each| self.new_parameter(self.type_of(each), body)).collect();
        self.function[body].parameters = parameters.clone();
        self.frame().carried =
            written.iter().copied().zip(parameters.drain(initial.len()..)).collect();
        self.enter_carried();
        (construct, parameters)
    }

    /// Ends the body, continuing if control reaches its end, and gives the values that the
    /// continues name.
    pub fn begin_continuing(&mut self) -> Values {
        let construct = self.frame().construct;
        let body = self.region;
        self.continue_loop(construct, &[]);
        self.close_region();
        self.open_region();
        // The body's parameters stay in sight.
        for parameter in self.function[body].parameters.clone() {
            self.function.instructions[parameter].region = self.region;
        }
        self.enter_carried();

        let continues = std::mem::take(&mut self.frame().continues);
        if continues.is_empty() {
            self.emit(Op::Unreachable, Type::VOID, &[]);
            return Values::new();
        }
        let loop_instruction =
            self.frame().instruction.expect("a loop that continues is reachable");
        let last_visible =
            self.function[body].parameters.last().copied().unwrap_or(loop_instruction);
        let (parameters, named) = self.join(&continues, last_visible);
        self.function[self.region].parameters = parameters;
        named
    }

    pub fn exit(&mut self, construct: Construct, results: &[Value]) {
        self.jump(Op::Exit, construct, results);
    }

    pub fn continue_loop(&mut self, construct: Construct, values: &[Value]) {
        self.jump(Op::Continue, construct, values);
    }

    /// Ends the innermost loop's continuing region, with the next values of the parameters that
    /// `begin_loop` gave.
    pub fn repeat(&mut self, next: &[Value]) {
        if !self.is_reachable {
            return;
        }
        let frame = self.frames.last().expect("a loop is open");
        debug_assert!(
            self.variables.written_since(frame.mark).len() == frame.carried.len(),
            "a loop writes a variable that it does not carry"
        );
        let operands: Values = next
            .iter()
            .copied()
            .chain(frame.carried.iter().map(|each| self.read(each.0)))
            .collect();
        self.append(
            Operation::new(Op::Repeat, Type::VOID).with_construct(frame.construct),
            &operands,
        );
        self.is_reachable = false;
    }

    /// Closes the innermost construct, supplying the regions that it lacks, and gives the values
    /// that its exits name. If nothing exits it there are none, and the builder is unreachable.
    pub fn end(&mut self) -> Values {
        self.complete_regions();
        let frame = self.frames.pop().expect("a construct is open");
        let body = std::mem::replace(&mut self.region, frame.parent);
        let Some(instruction) = frame.instruction else { return Values::new() };
        self.is_reachable = true;

        let last = self.function[body].instructions.last().copied();
        match &frame.exits[..] {
            [] if frame.op == Op::Block => {
                self.dissolve_block(body);
                self.is_reachable = false;
                Values::new()
            }
            [only] if frame.op == Op::Block && Some(only.instruction) == last => {
                self.dissolve_block(body);
                self.function[frame.parent].instructions.pop();
                only.variables.iter().for_each(|&(variable, value)| self.write(variable, value));
                self.function.operands(only.instruction).into()
            }
            [] => {
                self.emit(Op::Unreachable, Type::VOID, &[]);
                Values::new()
            }
            exits => {
                let (results, named) = self.join(exits, instruction);
                self.function[frame.construct].results = results;
                named
            }
        }
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a construct is open")
    }

    fn begin(&mut self, op: Op, operands: &[Value], hint: Hint) -> Construct {
        let construct = self.function.constructs.push(ConstructData::default());
        let operation = Operation::new(op, Type::VOID).with_construct(construct).with_hint(hint);
        let instruction = self.is_reachable.then(|| self.append(operation, operands));
        let parent = self.region;
        let mark = self.variables.mark();
        let (exits, continues, carried) = Default::default();
        self.frames.push(Frame {
            op,
            construct,
            instruction,
            parent,
            mark,
            exits,
            continues,
            carried,
        });
        construct
    }

    fn open_region(&mut self) {
        // This is room for most regions, which would otherwise grow several times.
        let region = RegionData { instructions: Vec::with_capacity(16), ..RegionData::default() };
        self.region = self.function.regions.push(region);
        self.is_open.push(true);
        self.is_reachable = self.frame().instruction.is_some();
        let construct = self.frame().construct;
        self.function.constructs[construct].regions.push(self.region);
    }

    fn close_region(&mut self) {
        let &mut Frame { construct, parent, mark, .. } = self.frame();
        if self.region != parent {
            self.exit(construct, &[]);
            self.is_open[self.region.index()] = false;
            self.variables.undo(mark);
        }
    }

    fn complete_regions(&mut self) {
        let &mut Frame { op, construct, .. } = self.frame();
        let regions = &self.function[construct].regions;
        match op {
            Op::If if regions.len() == 1 => self.begin_else(),
            Op::Switch => match regions.iter().position(|&arm| self.function[arm].cases.is_empty())
            {
                Some(default) => self.function[construct].regions[default..].rotate_left(1),
                None => self.begin_case(&[]),
            },
            Op::Loop => {
                if regions.len() == 1 {
                    self.begin_continuing();
                }
                self.repeat(&[]);
            }
            _ => {}
        }
        self.close_region();
        if op == Op::Loop {
            let body = self.function[construct].regions[0];
            for parameter in self.function[body].parameters.clone() {
                self.function.instructions[parameter].region = body;
            }
        }
    }

    fn enter_carried(&mut self) {
        for index in 0..self.frame().carried.len() {
            let (variable, parameter) = self.frame().carried[index];
            self.write(variable, parameter);
        }
    }

    fn jump(&mut self, op: Op, construct: Construct, operands: &[Value]) {
        if !self.is_reachable {
            return;
        }
        let instruction =
            self.append(Operation::new(op, Type::VOID).with_construct(construct), operands);
        self.is_reachable = false;
        let frame = self.frames.iter_mut().rev().find(|frame| frame.construct == construct);
        let frame = frame.expect("a jump names an enclosing construct");
        let jump = Jump { instruction, variables: self.variables.written_since(frame.mark) };
        if op == Op::Exit { &mut frame.exits } else { &mut frame.continues }.push(jump);
    }

    /// Gives the parameters of the point where `jumps` meet, and what stands for each value that
    /// they name. A value needs no parameter if all agree on it and it was made no later than
    /// `last_visible`.
    fn join(&mut self, jumps: &[Jump], last_visible: Value) -> (Values, Values) {
        let named_count = self.function.operands(jumps[0].instruction).len();
        let mut written: Vec<Variable> =
            jumps.iter().flat_map(|jump| &jump.variables).map(|each| each.0).collect();
        written.sort_unstable();
        written.dedup();

        let (mut parameters, mut named) = (Values::new(), Values::new());
        let mut operands = vec![Values::new(); jumps.len()];
        let mut incoming = Values::new();
        for slot in 0..named_count + written.len() {
            let variable = slot.checked_sub(named_count).map(|index| written[index]);
            incoming.clear();
            incoming.extend(jumps.iter().map(|jump| match variable {
                None => self.function.operands(jump.instruction)[slot],
                Some(variable) => {
                    match jump.variables.binary_search_by_key(&variable, |each| each.0) {
                        Ok(index) => jump.variables[index].1,
                        Err(_) => self.read(variable),
                    }
                }
            }));
            let mut joined = incoming[0];
            let is_visible =
                joined <= last_visible || self.function[joined].op.has(Traits::FLOATING);
            if !is_visible || incoming.iter().any(|&other| other != joined) {
                joined = self.new_parameter(self.type_of(joined), self.region);
                parameters.push(joined);
                operands.iter_mut().zip(&incoming).for_each(|(list, &value)| list.push(value));
            }
            match variable {
                None => named.push(joined),
                Some(variable) => self.write(variable, joined),
            }
        }
        jumps
            .iter()
            .zip(&operands)
            .for_each(|(jump, list)| self.function.set_operands(jump.instruction, list));
        (parameters, named)
    }

    /// Puts a block's instructions in the place of the block, which is the last thing in the
    /// current region.
    fn dissolve_block(&mut self, body: Region) {
        let instructions = std::mem::take(&mut self.function[body].instructions);
        for &instruction in &instructions {
            self.function.instructions[instruction].region = self.region;
            if self.function[instruction].op.has(Traits::CONSTRUCT) {
                for &result in
                    &self.function.constructs[self.function[instruction].construct()].results
                {
                    self.function.instructions[result].region = self.region;
                }
            }
        }
        let list = &mut self.function[self.region].instructions;
        list.pop();
        list.extend(instructions);
        self.function.debug.iter_mut().for_each(|debug| debug.move_records(body, self.region));
    }
}
