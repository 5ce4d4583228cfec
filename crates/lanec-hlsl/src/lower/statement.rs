//! Statements.

use lanec_ir::{self as ir, Construct, Hint, Op, Stage, Type, Value};

use super::copy::variables_of;
use super::expression::Purpose;
use super::{Lowerer, OnReturn, Place};
use crate::tree::{Effect, ExprId, ExprKind, Loop, Statement, Storage, Switch, VariableId};
use crate::types::ObjectKind;

impl Lowerer<'_, '_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        self.depth += 1;
        for statement in statements {
            if !self.ir.is_reachable() || !self.afford(1) {
                break;
            }
            self.statement(statement);
        }
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Expression(expression) => drop(self.place(expression, Purpose::Read)),
            Statement::Declare(variable) => self.declare(variable),
            Statement::If { condition, ref yes, ref no, hint } => {
                self.ir.span = self.program.expressions[condition].span;
                let condition = self.value(condition);
                if let Some(truth) = self.ir.function.scalar(condition) {
                    return self.statements(if truth.bits == 1 { yes } else { no });
                }
                self.ir.begin_if(condition, hint);
                self.statements(yes);
                self.ir.begin_else();
                self.statements(no);
                self.ir.end();
            }
            Statement::Loop(ref repeated) => self.loop_statement(repeated),
            Statement::Switch(ref switch) => self.switch(switch),
            Statement::Break => {
                self.ir.exit(*self.frame.breaks.last().expect("a break has been checked"), &[])
            }
            Statement::Continue => {
                match *self.frame.continues.last().expect("a continue has been checked") {
                    (Op::Loop, construct) => self.ir.continue_loop(construct, &[]),
                    (_, block) => self.ir.exit(block, &[]),
                }
            }
            Statement::Return(value) => self.return_statement(value),
            Statement::Discard(span) => {
                self.ir.span = span;
                self.discard();
            }
        }
    }

    pub(crate) fn discard(&mut self) {
        if self.stage != Stage::Pixel {
            self.error(self.ir.span, "only a pixel shader can discard");
        }
        self.ir.emit(Op::Discard, Type::VOID, &[]);
    }

    pub(super) fn declare(&mut self, id: VariableId) {
        let variable = &self.program.variables[id];
        if variable.is_known {
            return;
        }
        self.ir.span = variable.span;
        // An initialiser may name its own variable.
        let is_precise =
            variable.decorations.is_precise || self.program.types.holds_precise(variable.ty);
        let needs_storage = variable.is_written() || is_precise || variable.initializer.is_none();
        let place = if needs_storage {
            self.allocate(variable.ty, variable.decorations.is_precise)
        } else {
            self.undefined(variable.ty)
        };
        self.places.insert(id, place.clone());
        let Some(initializer) = variable.initializer else { return };
        let value =
            match self.descriptor_in(initializer).filter(|_| variable.decorations.is_coherent) {
                Some(descriptor) => {
                    let index = self.value(descriptor);
                    Place::Value(self.heap_resource(index, variable.ty, true))
                }
                None => self.operand(initializer).place,
            };
        if needs_storage {
            self.store(&place, variable.ty, &value);
        } else {
            let settled = self.settle(&value, variable.ty);
            self.places.insert(id, settled);
        }
    }

    /// The element of a descriptor heap that an expression converts to a resource.
    fn descriptor_in(&self, expression: ExprId) -> Option<ExprId> {
        let ExprKind::Convert(operand) = self.program.expressions[expression].kind else {
            return None;
        };
        let object = self.program.types.object(self.program.type_of(operand))?;
        matches!(object.kind, ObjectKind::Descriptor { .. }).then_some(operand)
    }

    fn return_statement(&mut self, value: Option<ExprId>) {
        if let Some(value) = value.map(|value| self.operand(value)) {
            match self.frame.result.clone() {
                Some(result) => self.store(&result, value.ty, &value.place),
                None => self.frame.result = Some(value.place),
            }
        }
        match self.frame.on_return {
            OnReturn::FallOut => {}
            OnReturn::Exit(block) => self.ir.exit(block, &[]),
            OnReturn::EndShader => drop(self.ir.emit(Op::Return, Type::VOID, &[])),
        }
    }

    fn loop_statement(&mut self, repeated: &Loop) {
        let written = self.written_in(repeated);
        self.ir.span = repeated.span;
        let (construct, _) = self.ir.begin_loop(&[], &written, repeated.hint);
        if repeated.tests_first {
            self.leave_unless(repeated.condition, construct);
        }
        self.frame.breaks.push(construct);
        // Nothing may leave a continuing region, so a `do` loop has its test at the end of its body.
        let on_continue = if repeated.tests_first {
            (Op::Loop, construct)
        } else {
            (Op::Block, self.ir.begin_block())
        };
        self.frame.continues.push(on_continue);
        self.statements(&repeated.body);
        self.frame.continues.pop();
        self.frame.breaks.pop();
        if !repeated.tests_first {
            self.ir.end();
            self.leave_unless(repeated.condition, construct);
        }
        self.ir.begin_continuing();
        if let Some(step) = repeated.step.filter(|_| self.ir.is_reachable()) {
            self.place(step, Purpose::Read);
        }
        self.ir.end();
    }

    fn leave_unless(&mut self, condition: Option<ExprId>, construct: Construct) {
        let Some(condition) = condition.filter(|_| self.ir.is_reachable()) else { return };
        let condition = self.value(condition);
        match self.ir.function.scalar(condition) {
            Some(truth) if truth.bits == 1 => {}
            Some(_) => self.ir.exit(construct, &[]),
            None => {
                self.ir.begin_if(condition, Hint::None);
                self.ir.begin_else();
                self.ir.exit(construct, &[]);
                self.ir.end();
            }
        }
    }

    /// The builder's variables from before a loop that it may write.
    fn written_in(&mut self, repeated: &Loop) -> Vec<ir::Variable> {
        let program = self.program;
        let function = &program.functions[*self.callers.last().expect("a loop is in a function")];
        let mut sources = Vec::new();
        for &effect in &function.effects[repeated.effects.clone()] {
            match effect {
                Effect::Writes(id)
                    if id < repeated.first_variable
                        || program.variables[id].storage == Storage::Static =>
                {
                    sources.push(id);
                }
                Effect::Calls(callee) => sources.extend(self.statics_written_by(callee)),
                _ => {}
            }
        }
        sources.sort_unstable();
        sources.dedup();
        let mut written = Vec::new();
        sources
            .into_iter()
            .filter_map(|id| self.places.get(&id))
            .for_each(|place| variables_of(place, &mut written));
        written.sort_unstable();
        written.dedup();
        written
    }

    /// An arm that falls through has the next one's statements lowered again, which keeps the arms apart.
    fn switch(&mut self, switch: &Switch) {
        let selector: Value = self.value(switch.selector);
        let chosen = self.ir.function.scalar(selector).map(|constant| {
            let with_case = switch.arms.iter().position(|arm| arm.cases.contains(&constant.bits));
            with_case.or_else(|| switch.arms.iter().position(|arm| arm.is_default))
        });
        // A jump to a label passes over the declarations before it, whose variables it may still use.
        let skippable = &switch.body[..switch.arms.last().map_or(0, |arm| arm.start)];
        let skipped = skippable.iter().enumerate().filter_map(|(at, statement)| {
            let Statement::Declare(id) = *statement else { return None };
            let variable = &self.program.variables[id];
            (!variable.is_known)
                .then(|| (at, id, self.allocate(variable.ty, variable.decorations.is_precise)))
        });
        let mut skipped = skipped.collect::<Vec<_>>().into_iter().peekable();
        let construct = if chosen.is_some() {
            self.ir.begin_block()
        } else {
            self.ir.begin_switch(selector, switch.hint)
        };
        self.frame.breaks.push(construct);
        for (index, arm) in switch.arms.iter().enumerate() {
            match chosen {
                Some(chosen) if chosen != Some(index) => continue,
                Some(_) => {}
                None => self.ir.begin_case(if arm.is_default { &[] } else { &arm.cases }),
            }
            while let Some((_, id, place)) = skipped.next_if(|&(at, ..)| at < arm.start) {
                self.places.insert(id, place);
            }
            self.statements(&switch.body[arm.start..]);
        }
        self.frame.breaks.pop();
        self.ir.end();
    }
}
