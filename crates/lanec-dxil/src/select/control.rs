//! Writes the flattened function's blocks, phis and branches.

use lanec_ir::{BasicBlock, Ending, Flags, Hint, Op, Step, Traits, Value};
use lanec_source::Span;

use super::{Scalars, Selector};
use crate::llvm::{Attachment, Constant, Kind, Ty, Val, Variable};
use crate::operations::DxOp;

impl Selector<'_, '_> {
    pub(super) fn blocks(&mut self, blocks: &[BasicBlock]) {
        // For each block, the values and the block of each edge so far, and then its phis.
        let mut incoming: Vec<Vec<(Scalars, Val)>> = vec![Vec::new(); blocks.len()];
        let mut phis = vec![Scalars::new(); blocks.len()];
        for (position, block) in blocks.iter().enumerate() {
            if position > 0 {
                self.code.start_block(Val::block(position));
            }
            phis[position] = self.phis(&block.parameters, &incoming[position]);
            self.steps(block);
            for edge in &block.edges {
                let values = self.all_scalars(&edge.arguments);
                let from = Val::block(position);
                if let Ending::Repeat { .. } = block.ending {
                    let pairs = phis[edge.target].iter().zip(values);
                    pairs.for_each(|(&phi, value)| self.code.add_incoming(phi, value, from));
                } else if !blocks[edge.target].parameters.is_empty() {
                    incoming[edge.target].push((values, from));
                }
            }
            self.end_block(block);
        }
    }

    fn phis(&mut self, parameters: &[Value], incoming: &[(Scalars, Val)]) -> Scalars {
        let phi = |(slot, &parameter): (usize, &Value)| {
            let ty = self.scalar_type(self.function[parameter].ty);
            let pairs = incoming.iter().flat_map(|(values, from)| {
                // A guard's edge brings no values.
                [values.get(slot).copied().unwrap_or_else(|| self.code.unspecified(ty)), *from]
            });
            let pairs: Scalars = pairs.collect();
            let phi = self.code.emit(Kind::Phi, ty, &pairs);
            self.define(parameter, &[phi]);
            phi
        };
        parameters.iter().enumerate().map(phi).collect()
    }

    fn steps(&mut self, block: &BasicBlock) {
        let mut done = 0;
        for &(position, record) in &block.records {
            block.steps[done..position].iter().for_each(|&step| self.step(step));
            done = position;
            self.note_record(record);
        }
        block.steps[done..].iter().for_each(|&step| self.step(step));
        if let Some(last) = block.ended_by {
            self.note_origin(last);
        }
    }

    fn step(&mut self, step: Step) {
        match step {
            Step::Alias { parameter, value } => {
                let scalars = self.scalars_of(value);
                self.define(parameter, &scalars);
            }
            Step::Run(value) => {
                let operation = &self.function[value];
                let span = self.function.span_of(value);
                if span != Span::NONE {
                    self.span = span;
                }
                let is_arithmetic =
                    operation.op.has(Traits::COMPONENTWISE) || operation.op == Op::Dot;
                self.is_precise =
                    is_arithmetic && !operation.flags.contains(Flags::ALLOW_CONTRACTION);
                self.note_origin(value);
                self.instruction(value);
            }
        }
    }

    fn end_block(&mut self, block: &BasicBlock) {
        let mut targets: Scalars = block.edges.iter().map(|edge| Val::block(edge.target)).collect();
        match block.ending {
            Ending::Jump => _ = self.code.branch(&targets),
            Ending::Choice(choice) => self.choice(choice, &targets),
            Ending::Guard => {
                targets.push(self.opaque_truth());
                self.code.branch(&targets);
            }
            Ending::Repeat { of, .. } => {
                let branch = self.code.branch(&targets);
                if self.function[of].hint() == Hint::KeepLoop {
                    let request = self.code.module.md_string("llvm.loop.unroll.disable");
                    let request = self.code.module.md_node([request]);
                    self.code.hint(branch, Attachment::LoopHint, &[request]);
                }
            }
            Ending::Leave(terminator) => {
                let ending = match self.function[terminator].op {
                    Op::IgnoreHit => Some(DxOp::IgnoreHit),
                    Op::AcceptHitAndEndSearch => Some(DxOp::AcceptHitAndEndSearch),
                    _ => None,
                };
                let call = ending.map(|op| self.call(op, Ty::VOID, &[]));
                // Only a library may hold `unreachable`, so other code returns.
                let result = match self.function.operands(terminator) {
                    &[result] => Some(self.pack(result)),
                    _ if self.function.result == lanec_ir::Type::VOID => None,
                    _ => {
                        let ty =
                            super::passed_type(self.types, self.function.result, self.code.module);
                        Some(self.code.unspecified(ty))
                    }
                };
                match call {
                    Some(_) => self.code.emit(Kind::Unreachable, Ty::VOID, &[]),
                    None => self.code.emit(Kind::Return, Ty::VOID, result.as_slice()),
                };
            }
        }
    }

    fn choice(&mut self, choice: Value, targets: &[Val]) {
        let function = self.function;
        let operation = self.function[choice];
        let selector = self.scalar(function.operands(choice)[0]);
        let branch = if operation.op == Op::If {
            self.code.branch(&[targets[0], targets[1], selector])
        } else {
            let ty = self.code.type_of(selector);
            let mut operands = vec![selector, targets[targets.len() - 1]];
            for (&arm, &target) in function[operation.construct()].regions.iter().zip(targets) {
                let cases = function[arm].cases.iter();
                operands
                    .extend(cases.flat_map(|&case| [self.code.module.number(ty, case), target]));
            }
            self.code.emit(Kind::Switch, Ty::VOID, &operands)
        };
        let number = match operation.hint() {
            Hint::Branch => 1,
            Hint::Flatten => 2,
            _ => return,
        };
        let hint =
            [self.code.module.md_string("dx.controlflow.hints"), self.code.module.md_i32(number)];
        self.code.hint(branch, Attachment::BranchHint, &hint);
    }

    /// A condition that is always true, but that LLVM cannot fold. Drivers know the variable by its
    /// name.
    fn opaque_truth(&mut self) -> Val {
        let variable =
            self.shared.always_zero.unwrap_or_else(|| self.zero_variable("dx.break.cond"));
        self.shared.always_zero = Some(variable);
        let first = self.code.i32(0);
        let pointer = self.code.element_pointer(variable, &[first], Ty::I32);
        let zero = self.code.load(pointer);
        self.code.equals(zero, 0)
    }

    /// Adds a constant array that holds one zero.
    pub(super) fn zero_variable(&mut self, name: &str) -> Val {
        let module = &mut *self.code.module;
        let ty = module.ty(crate::llvm::Type::Array(Ty::I32, 1));
        let initializer = Some(module.constant(ty, Constant::Unspecified));
        let name = name.into();
        module.add_variable(Variable {
            name,
            ty,
            space: 0,
            is_constant: true,
            is_internal: true,
            initializer,
        })
    }
}
