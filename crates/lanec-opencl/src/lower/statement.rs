//! Statements, in a function whose jumps all fit the IR's constructs.

use lanec_ir::{Construct, Flags, Hint, Op, Operation, Type, Value, Values, Variable};

use super::Lowerer;
use super::lvalue::Lvalue;
use crate::program::{Assembly, Kind, Loop, NodeId, Statement};

impl Lowerer<'_, '_, '_> {
    pub(super) fn statement(&mut self, statement: &Statement) {
        if !self.builder.is_reachable() {
            return;
        }
        self.stop_before(statement);
        match statement {
            &Statement::Evaluate(node) => self.discard(node),
            &Statement::Declare(variable) => self.declare(variable, false),
            Statement::Sequence(items) => items.iter().for_each(|item| self.statement(item)),
            Statement::If(condition, arms) => {
                let condition = self.value(*condition);
                if let Some(constant) = self.builder.function.scalar(condition) {
                    return self.statement(&arms[usize::from(constant.bits == 0)]);
                }
                self.builder.begin_if(condition, Hint::None);
                self.statement(&arms[0]);
                self.builder.begin_else();
                self.statement(&arms[1]);
                self.builder.end();
            }
            Statement::Loop(data) => self.any_loop(data),
            Statement::Switch(selector, items) => self.switch(*selector, items),
            Statement::Break(_) => self
                .builder
                .exit(*self.frame.breaks.last().expect("a `break` has its construct"), &[]),
            Statement::Continue(_) => {
                match *self.frame.continues.last().expect("a `continue` has its loop") {
                    (construct, true) => self.builder.continue_loop(construct, &[]),
                    (construct, false) => self.builder.exit(construct, &[]),
                }
            }
            &Statement::Return(node, _) => {
                let value = match (node, self.frame.result) {
                    (Some(node), Some(result)) => {
                        let source = self.aggregate(node);
                        self.copy(result, source, self.program[node].ty);
                        None
                    }
                    _ => node.map(|node| self.value(node)),
                };
                self.builder.emit(Op::Return, Type::VOID, value.as_slice());
            }
            Statement::Assembly(assembly) => self.assembly(assembly),
            Statement::Label(_) => {}
            Statement::Case(_) | Statement::Goto(_) => unreachable!("the function would be flat"),
        }
    }

    fn written_in(&self, data: &Loop) -> Vec<Variable> {
        let writes = &self.program.writes;
        let inside = writes[writes.partition_point(|write| write.0 < data.places.start)..]
            .iter()
            .take_while(|write| write.0 < data.places.end);
        let in_values = inside.filter_map(|write| match self.frame.variables.get(&write.1) {
            Some(&Lvalue::Variable(variable)) => Some(variable),
            _ => None,
        });
        let mut written: Vec<Variable> = in_values.collect();
        written.sort_unstable();
        written.dedup();
        written
    }

    /// The continuing region cannot leave the loop. So a last test, or a step that may hold a
    /// `return`, follows a block around the body, and a `continue` leaves that block.
    fn any_loop(&mut self, data: &Loop) {
        let runs_once = !data.tests_first
            && data
                .condition
                .is_some_and(|each| matches!(self.program[each].kind, Kind::Number(0)));
        let construct = if runs_once {
            self.builder.begin_block()
        } else {
            self.builder.begin_loop(&[], &self.written_in(data), data.hint).0
        };
        if data.tests_first {
            self.leave_unless(data.condition, construct);
        }
        let runs_statements = |kind| matches!(kind, Kind::Statements(..));
        let step_may_leave =
            data.step.is_some_and(|step| self.program.any_within(step, &runs_statements));
        let has_continuing = data.tests_first && !step_may_leave;
        let target =
            if has_continuing || runs_once { construct } else { self.builder.begin_block() };
        self.frame.breaks.push(construct);
        self.frame.continues.push((target, has_continuing));
        self.statement(&data.body);
        self.frame.breaks.pop();
        self.frame.continues.pop();
        if target != construct {
            self.builder.end();
            self.leave_unless(data.condition.filter(|_| !data.tests_first), construct);
        }
        if let Some(step) = data.step {
            if has_continuing {
                self.builder.begin_continuing();
            }
            self.loop_step(step);
        }
        self.builder.end();
    }

    pub(super) fn loop_step(&mut self, step: NodeId) {
        self.stop_at(self.program[step].span);
        self.discard(step);
    }

    /// The value by which control chooses its way.
    pub(super) fn selector(&mut self, node: NodeId) -> Value {
        self.stop_at(self.program[node].span);
        self.value(node)
    }

    fn leave_unless(&mut self, condition: Option<NodeId>, construct: Construct) {
        let Some(condition) =
            condition.filter(|&each| !matches!(self.program[each].kind, Kind::Number(1)))
        else {
            return;
        };
        let condition = self.selector(condition);
        self.builder.begin_if(condition, Hint::None);
        self.builder.begin_else();
        self.builder.exit(construct, &[]);
        self.builder.end();
    }

    fn switch(&mut self, selector: NodeId, items: &[Statement]) {
        let selector = self.value(selector);
        self.frame.breaks.push(self.builder.begin_switch(selector, Hint::None));
        let label =
            |item: &Statement| if let &Statement::Case(value) = item { Some(value) } else { None };
        for run in items.chunk_by(|a, b| label(a).is_some() == label(b).is_some()) {
            match label(&run[0]) {
                // An arm that is also the default needs no cases.
                Some(_) => self.builder.begin_case(
                    &run.iter().filter_map(label).collect::<Option<Vec<u64>>>().unwrap_or_default(),
                ),
                None => run.iter().for_each(|item| self.statement(item)),
            }
        }
        self.frame.breaks.pop();
        self.builder.end();
    }

    fn assembly(&mut self, assembly: &Assembly) {
        let places: Vec<Lvalue> =
            assembly.outputs.iter().map(|&output| self.lvalue(output)).collect();
        let inputs: Values = assembly.inputs.iter().map(|&input| self.value(input)).collect();
        let types: Vec<Type> = assembly
            .outputs
            .iter()
            .map(|&output| self.value_type(self.program[output].ty))
            .collect();
        let ty = match types[..] {
            [] => Type::VOID,
            [only] => only,
            _ => self.builder.module.types.tuple(&types),
        };
        let first_string = self.builder.module.strings.len() as u32;
        self.builder.module.strings.extend([assembly.text.clone(), assembly.constraints.clone()]);
        let mut operation = Operation::new(Op::InlineAssembly, ty)
            .with_text(first_string)
            .with_constraints(first_string + 1);
        operation.flags.set(Flags::VOLATILE, assembly.is_volatile);
        let result = self.builder.instruction(operation, &inputs);
        for ((place, &output), index) in places.iter().zip(&assembly.outputs).zip(0..) {
            let value =
                if places.len() == 1 { result } else { self.builder.extract(result, index) };
            self.write(place, self.program[output].ty, value);
        }
    }
}
