//! Expressions: their values, and the memory of those that are aggregates.

use lanec_ir::{AddressSpace, Hint, Op, Type, Value, Values};
use lanec_syntax::LogicalOp;

use super::Lowerer;
use super::lvalue::{Lvalue, Memory};
use crate::program::{Initializer, Kind, Node, NodeId};
use crate::types::{TypeKind, VOID};

impl Lowerer<'_, '_, '_> {
    pub(super) fn discard(&mut self, node: NodeId) {
        let ty = self.program[node].ty;
        if ty.space.is_some() || self.program.types.is_aggregate(ty) {
            self.lvalue(node);
        } else {
            self.value(node);
        }
    }

    /// Lowers a node that is not an aggregate. The value of a `void` node must not be used.
    pub(super) fn value(&mut self, node: NodeId) -> Value {
        let outer = self.builder.span;
        self.move_to(self.program[node].span);
        let value = self.compute(node);
        self.move_to(outer);
        value
    }

    fn compute(&mut self, node: NodeId) -> Value {
        let (program, Node { kind, ty, span }) = (self.program, self.program[node]);
        match kind {
            Kind::Number(bits) => {
                let ty = self.value_type(ty);
                self.builder.int(ty, bits)
            }
            Kind::Zero => {
                let ty = self.value_type(ty);
                self.builder.zero(ty)
            }
            Kind::Read(object) => {
                match self.frame.is_constant.then(|| program.known_initializer(object)) {
                    Some(Some(&Initializer::Value(initial))) => self.initial_value(initial),
                    _ => {
                        let lvalue = self.lvalue(object);
                        self.read(&lvalue, program[object].ty)
                    }
                }
            }
            Kind::Variable(..)
            | Kind::Temporary(_)
            | Kind::Dereference(_)
            | Kind::Member(..)
            | Kind::Element(..)
            | Kind::Components(..) => {
                let lvalue = self.lvalue(node);
                self.read(&lvalue, ty)
            }
            Kind::Address(object) => self.memory(object).address,
            Kind::Convert(operand) if ty == VOID => {
                self.discard(operand);
                self.builder.undefined(Type::VOID)
            }
            Kind::Convert(operand) => {
                let value = self.value(operand);
                self.convert(value, program[operand].ty, ty)
            }
            Kind::Splat(operand) => {
                let component = self.value(operand);
                let ty = self.value_type(ty);
                self.builder.splat(component, self.builder.module.types.components(ty))
            }
            Kind::Reinterpret(operand) => {
                let value = self.value(operand);
                let ty = self.value_type(ty);
                self.reinterpret(value, ty)
            }
            Kind::Vector(parts) => {
                let mut components = Values::new();
                for &part in &program[parts] {
                    let part = self.value(part);
                    components.extend(self.builder.parts(part));
                }
                self.builder.vector(&components)
            }
            Kind::Unary(op, operand) => self.unary(op, operand),
            Kind::Binary { op, left, right, may_contract } => {
                self.binary(op, left, right, may_contract)
            }
            Kind::Offset(pointer, count) => {
                let [pointer, count] = self.operands(pointer, count);
                self.offset(
                    pointer,
                    program.types.pointee(ty).expect("an offset gives a pointer"),
                    count,
                )
            }
            Kind::Logical(op, left, right) => self.logical(op, left, right),
            Kind::Conditional(condition, yes, no) => self.conditional(condition, [yes, no]),
            Kind::Comma(left, right) => {
                self.discard(left);
                self.value(right)
            }
            Kind::Assign { target, value, gives_old } => self.assign(target, value, gives_old),
            Kind::Current => {
                let (target, _) = *self.frame.assignments.last().expect("an assignment is open");
                let lvalue = self.lvalue(target);
                let old = self.read(&lvalue, program[target].ty);
                self.frame.assignments.last_mut().expect("an assignment is open").1 =
                    Some((lvalue, old));
                old
            }
            Kind::Call(function, arguments) => self.call(function, arguments, None, span),
            Kind::Builtin(overload, arguments) => {
                self.builtin(self.program[overload], arguments, ty, span)
            }
            Kind::Block(function) => {
                let captures = program[function].captures.expect("a block has captures");
                self.declare(captures, true);
                let Lvalue::Memory(memory) = self.variable_lvalue(captures) else {
                    unreachable!("captures live in memory")
                };
                let generic = self.builder.module.types.pointer(AddressSpace::Generic);
                self.builder.emit(Op::SpaceCast, generic, &[memory.address])
            }
            Kind::BlockKernel(block) => {
                let function = self.unit.function(self.builder.module, block, true);
                let index = self
                    .builder
                    .module
                    .entry_points
                    .iter()
                    .position(|entry| entry.function == function);
                self.builder.i32(index.expect("the block has its entry point") as u32)
            }
            Kind::Statements(body, value) => {
                self.inner_statements(body);
                value
                    .map(|value| self.value(value))
                    .unwrap_or_else(|| self.builder.undefined(Type::VOID))
            }
        }
    }

    fn inner_statements(&mut self, body: crate::program::BodyId) {
        self.program.inner_bodies[body].iter().for_each(|statement| self.statement(statement));
    }

    /// The memory that holds an aggregate's value, until the next side effect.
    pub(super) fn aggregate(&mut self, node: NodeId) -> Memory {
        let Node { kind, ty, span } = self.program[node];
        let temporary = |this: &mut Self| this.local(ty, this.program.types.alignment(ty));
        match kind {
            Kind::Read(object) => {
                let mut memory = self.memory(object);
                memory.is_volatile = self.program[object].ty.is_volatile;
                memory
            }
            Kind::Comma(left, right) => {
                self.discard(left);
                self.aggregate(right)
            }
            Kind::Statements(body, Some(value)) => {
                self.inner_statements(body);
                self.aggregate(value)
            }
            Kind::Assign { target, value, .. } => {
                let source = self.aggregate(value);
                let memory = self.memory(target);
                self.copy(memory, source, self.program[target].ty);
                memory
            }
            Kind::Conditional(condition, yes, no) => {
                let memory = temporary(self);
                let condition = self.value(condition);
                self.builder.begin_if(condition, Hint::None);
                for arm in [yes, no] {
                    let source = self.aggregate(arm);
                    self.copy(memory, source, ty);
                    (arm == yes).then(|| self.builder.begin_else());
                }
                self.builder.end();
                memory
            }
            Kind::Call(function, arguments) => {
                let memory = temporary(self);
                self.call(function, arguments, Some(memory), span);
                memory
            }
            Kind::Builtin(..) | Kind::Zero => {
                let memory = temporary(self);
                let value = self.value(node);
                self.write(&Lvalue::Memory(memory), ty, value);
                memory
            }
            _ => self.memory(node),
        }
    }

    /// As in clang, the value is worked out before the target.
    fn assign(&mut self, target: NodeId, value: NodeId, gives_old: bool) -> Value {
        self.frame.assignments.push((target, None));
        let new = self.value(value);
        let (lvalue, old) = self
            .frame
            .assignments
            .pop()
            .and_then(|open| open.1)
            .unwrap_or_else(|| (self.lvalue(target), new));
        self.write(&lvalue, self.program[target].ty, new);
        if gives_old { old } else { new }
    }

    fn logical(&mut self, op: LogicalOp, left: NodeId, right: NodeId) -> Value {
        let left = self.value(left);
        let decided = self.builder.bool(op == LogicalOp::Or);
        let construct = self.builder.begin_if(left, Hint::None);
        for is_true in [true, false] {
            let value = if is_true == (op == LogicalOp::And) { self.value(right) } else { decided };
            self.builder.exit(construct, &[value]);
            is_true.then(|| self.builder.begin_else());
        }
        self.builder.end().first().copied().unwrap_or(decided)
    }

    fn conditional(&mut self, condition: NodeId, arms: [NodeId; 2]) -> Value {
        let is_per_component =
            matches!(self.program.types.kind(self.program[condition].ty), TypeKind::Number(_, 2..));
        let condition = self.value(condition);
        let ty = self.value_type(self.program[arms[0]].ty);
        if is_per_component || ty != Type::VOID && arms.iter().all(|&arm| self.is_at_hand(arm)) {
            let [yes, no] = arms.map(|arm| self.value(arm));
            return self.builder.select(condition, yes, no);
        } else if let Some(constant) = self.builder.function.scalar(condition) {
            return self.value(arms[usize::from(constant.bits == 0)]);
        }
        let construct = self.builder.begin_if(condition, Hint::None);
        for (index, arm) in arms.into_iter().enumerate() {
            let value = self.value(arm);
            self.builder.exit(construct, (ty != Type::VOID).then_some(value).as_slice());
            (index == 0).then(|| self.builder.begin_else());
        }
        self.builder.end().first().copied().unwrap_or_else(|| self.builder.undefined(ty))
    }

    /// Whether a number can be had without computing anything.
    fn is_at_hand(&self, node: NodeId) -> bool {
        match self.program[node].kind {
            Kind::Number(_) => true,
            Kind::Read(object) => {
                let Kind::Variable(variable, _) = self.program[object].kind else { return false };
                let is_number = self.program.types.numbers(self.program[node].ty).is_some();
                is_number
                    && matches!(
                        self.frame.variables.get(&variable),
                        Some(Lvalue::Variable(_) | Lvalue::Value(_))
                    )
            }
            _ => false,
        }
    }
}
