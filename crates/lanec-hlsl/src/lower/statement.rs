//! Statements.

use lanec_ir::{self as ir, Construct, Hint, Op, Stage, Type, Value};

use super::copy::variables_of;
use super::expression::Purpose;
use super::{Lowerer, OnReturn, Operand, Place};
use crate::tree::{Decorations, Effect, ExprId, ExprKind, Loop, Statement, Storage, VariableId};
use crate::types::ObjectKind;

/// A longer chain of `else if` or `?:` is not nested, since SPIR-V and drivers limit nesting.
pub(super) const MAX_NESTED_CHAIN: usize = 32;

fn is_long_chain(otherwise: &[Statement]) -> bool {
    let links = std::iter::successors(Some(otherwise), |rest| match rest {
        [Statement::If { no, .. }] => Some(no),
        _ => None,
    });
    links.take(MAX_NESTED_CHAIN + 1).count() > MAX_NESTED_CHAIN
}

impl Lowerer<'_, '_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        self.depth += 1;
        for statement in statements {
            if !self.ir.is_reachable() || !self.afford(1) {
                break;
            }
            match self.activations.is_empty() {
                true => self.statement(statement),
                false => self.described_statement(statement),
            }
        }
        if let (Some(last), false) = (statements.last(), self.activations.is_empty()) {
            self.stop_after(last);
        }
        self.depth -= 1;
    }

    pub(super) fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Expression(expression) => drop(self.place(expression, Purpose::Read)),
            Statement::Declare(variable) => self.declare(variable),
            Statement::If { ref no, .. } if is_long_chain(no) => self.flat_if_chain(statement),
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
            Statement::Break(_) => {
                self.ir.exit(*self.frame.breaks.last().expect("a break has been checked"), &[])
            }
            Statement::Continue(_) => {
                match *self.frame.continues.last().expect("a continue has been checked") {
                    (Op::Loop, construct) => self.ir.continue_loop(construct, &[]),
                    (_, block) => self.ir.exit(block, &[]),
                }
            }
            Statement::Return(value, _) => self.return_statement(value),
            Statement::Discard(span) => {
                self.ir.span = span;
                self.discard();
            }
        }
    }

    /// Lowers `if`s that each lie in the `else` of the last, one after another in a block.
    fn flat_if_chain(&mut self, first: &Statement) {
        let block = self.ir.begin_block();
        let mut rest = std::slice::from_ref(first);
        while let [Statement::If { condition, yes, no, hint }] = rest {
            self.link_of_chain(*condition, *hint, block, |this| this.statements(yes));
            rest = no;
        }
        self.statements(rest);
        self.ir.end();
    }

    /// Where the condition holds, runs `arm` and leaves the chain's block.
    pub(super) fn link_of_chain(
        &mut self,
        condition: ExprId,
        hint: Hint,
        block: Construct,
        arm: impl FnOnce(&mut Self),
    ) {
        if !self.ir.is_reachable() {
            return;
        }
        self.ir.span = self.program.expressions[condition].span;
        let condition = self.value(condition);
        self.when(condition, hint, |this| {
            arm(this);
            this.ir.exit(block, &[]);
        });
    }

    /// An `if` with no `else`. Code that a constant condition rules out is not lowered.
    pub(super) fn when(&mut self, condition: Value, hint: Hint, then: impl FnOnce(&mut Self)) {
        match self.ir.function.scalar(condition) {
            Some(truth) if truth.bits == 1 => then(self),
            Some(_) => {}
            None => {
                self.ir.begin_if(condition, hint);
                then(self);
                self.ir.end();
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
        self.interface.require(&variable.decorations);
        let place = match needs_storage {
            true if variable.needs_address
                && self.program.types.contents(variable.ty).objects == 0 =>
            {
                self.allocate_in_memory(variable.ty, is_precise)
            }
            true => self.allocate(variable.ty, variable.decorations.is_precise),
            false => self.undefined(variable.ty),
        };
        self.places.insert(id, place.clone());
        let Some(initializer) = variable.initializer else { return };
        let value = self.operand_for(initializer, &variable.decorations).place;
        if needs_storage {
            self.store(&place, variable.ty, &value);
        } else {
            let settled = self.settle(&value, variable.ty);
            self.places.insert(id, settled);
        }
    }

    /// The value for a variable, parameter or result. A resource from a heap takes its coherence
    /// there.
    pub(super) fn operand_for(&mut self, value: ExprId, target: &Decorations) -> Operand {
        match self.descriptor_in(value).filter(|_| target.is_coherent) {
            Some(descriptor) => {
                let index = self.value(descriptor);
                let ty = self.program.type_of(value);
                Operand { place: Place::Value(self.heap_resource(index, ty, true)), ty }
            }
            None => self.operand(value),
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
        let function =
            &self.program.functions[*self.callers.last().expect("a return is in a function")];
        if let Some(value) =
            value.map(|value| self.operand_for(value, &function.result_decorations))
        {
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
        let mut written = self.written_in(repeated);
        self.ir.span = repeated.span;
        // For Direct3D, the count of `[unroll]` is the most iterations that the loop runs.
        let remaining = match repeated.hint {
            Hint::UnrollBy(count) if !self.options.target.follows_vulkan() => {
                let count = self.ir.i32(count.into());
                Some(self.ir.declare(count))
            }
            _ => None,
        };
        written.extend(remaining);
        let hint = if remaining.is_some() { Hint::Unroll } else { repeated.hint };
        let (construct, _) = self.ir.begin_loop(&[], &written, hint);
        if let Some(remaining) = remaining {
            let (count, zero) = (self.ir.read(remaining), self.ir.i32(0));
            let is_spent = self.ir.compare(Op::Equal, count, zero);
            self.when(is_spent, Hint::None, |this| this.ir.exit(construct, &[]));
            let fewer = self.ir.binary_with(Op::Subtract, count, 1);
            self.ir.write(remaining, fewer);
        }
        if repeated.tests_first {
            self.leave_unless(repeated.condition, construct);
        }
        self.frame.breaks.push(construct);
        // Nothing may leave a continuing region, so a `do` loop has its test at the end of its
        // body.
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
}
