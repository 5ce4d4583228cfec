//! Functions: their signatures, their calls, and their blocks as a flat graph for the structuriser.

use cranelift_entity::PrimaryMap;
use lanec_ir::{
    self as ir, Block, Branch, Builder, Facts, Flags, FlatBlock, FlatCode, FlatGraph, FunctionId,
    Hint, Layout, Linkage, Module, Operation, Type, Value, Values,
};
use rustc_hash::FxHashMap;
use spirv::{FunctionControl, FunctionParameterAttribute, LoopControl, Op};

use super::binary::{Id, Instruction};
use super::{Code, Fault, Read, Reader, invalid};

/// The instructions of each block, from its label to its terminator.
type Bodies<'w> = PrimaryMap<Block, &'w [Instruction<'w>]>;

fn phis<'a, 'w>(block: &'a [Instruction<'w>]) -> impl Iterator<Item = &'a Instruction<'w>> {
    block.iter().filter(|each| each.op == Op::Phi)
}

impl<'w> Reader<'w> {
    /// The instructions between a function's `OpFunction` and its `OpFunctionEnd`.
    fn contents(&self, id: Id) -> Read<&'w [Instruction<'w>]> {
        let [Instruction { op: Op::Function, .. }, rest @ ..] = self.binary.starting_at(id)? else {
            return invalid(format_args!("%{id} is used as a function"));
        };
        match rest.iter().position(|each| matches!(each.op, Op::FunctionEnd | Op::Function)) {
            Some(end) if rest[end].op == Op::FunctionEnd => Ok(&rest[..end]),
            _ => invalid(format_args!("the function %{id} has no end")),
        }
    }

    pub(super) fn parameters(&self, id: Id) -> Read<&'w [Instruction<'w>]> {
        let rest = &self.binary.starting_at(id)?[1..];
        Ok(&rest[..rest.iter().take_while(|each| each.op == Op::FunctionParameter).count()])
    }

    /// The layout of the copy that a pointer parameter points to.
    fn passed_by_value(
        &mut self,
        module: &mut Module,
        parameter: &Instruction,
    ) -> Read<Option<Layout>> {
        let pointee = self
            .pointee(parameter.ty)
            .filter(|_| self.has_attribute(parameter.id, FunctionParameterAttribute::ByVal));
        let layout = pointee.map(|pointee| self.value_layout(module, pointee)).transpose()?;
        Ok(layout.map(|mut layout| {
            layout.alignment = self.binary.alignment(parameter.id).unwrap_or(layout.alignment);
            layout
        }))
    }

    /// Declares a function. A kernel takes its structs as values.
    pub(super) fn function(&mut self, module: &mut Module, id: Id) -> Read<FunctionId> {
        if let Some(&known) = self.functions.get(&id) {
            return Ok(known);
        }
        let contents = self.contents(id)?;
        let parameters = self.parameters(id)?;
        let definition = self.binary.definition(id)?;
        let ((linkage, name), is_kernel) = (self.linkage(module, id)?, self.is_kernel(id));
        if (linkage == Linkage::Imported) != (contents.len() == parameters.len()) {
            return invalid(format_args!(
                "the function %{id} must either have code or be imported"
            ));
        }
        let control = FunctionControl::from_bits_truncate(definition.operand(0)?);
        let mut declared = ir::Function::new(name, self.layout(module, definition.ty)?.ty);
        declared.linkage = linkage;
        declared.inline = if control.contains(FunctionControl::INLINE) {
            Some(true)
        } else {
            control.contains(FunctionControl::DONT_INLINE).then_some(false)
        };
        let mut builder = Builder::new(module, declared);
        for parameter in parameters {
            let copied = self.passed_by_value(builder.module, parameter)?.filter(|_| is_kernel);
            let ty = copied.map_or_else(|| self.value_layout(builder.module, parameter.ty), Ok)?.ty;
            let value = builder.parameter(ty);
            if builder.module.types.space(ty).is_some() {
                builder.function[value].facts = builder.module.intern_facts(Facts {
                    alignment: self.binary.alignment(parameter.id),
                    ..Facts::default()
                });
                builder.function[value].flags.set(
                    Flags::NO_ALIAS,
                    self.has_attribute(parameter.id, FunctionParameterAttribute::NoAlias),
                );
            }
        }
        let declared = builder.function;
        self.reached.extend((linkage != Linkage::Imported).then_some(id));
        Ok(*self.functions.entry(id).or_insert(module.functions.push(declared)))
    }

    pub(super) fn define_function(&mut self, module: &mut Module, id: Id) -> Read<()> {
        let function = self.function(module, id)?;
        let parameters = self.parameters(id)?;
        let start = self.position;
        let bodies: Bodies = self.contents(id)?[parameters.len()..]
            .chunk_by(|_, next| next.op != Op::Label)
            .collect();
        let declared = module.functions[function].clone();
        let mut values = FxHashMap::default();
        let mut builder = Builder::new(module, declared);
        let is_kernel = self.is_kernel(id);
        let mut code = self.code(&mut builder, &mut values);
        for (index, parameter) in parameters.iter().enumerate() {
            let mut value = code.builder.function.parameters()[index];
            if let Some(layout) = code.reader.passed_by_value(code.builder.module, parameter)? {
                value = code.private_copy(value, layout, is_kernel)?;
            }
            code.values.insert(parameter.id, value);
        }
        let graph = code.graph(&bodies)?;
        let mut blocks = Blocks { reader: self, values, bodies, graph: graph.clone(), fault: None };
        let outcome = ir::structurize(&mut builder, graph, &mut blocks);
        blocks.fault.map_or(Ok(()), Err)?;
        self.position = start;
        outcome.or_else(invalid)?;
        module.functions[function] = builder.finish();
        Ok(())
    }
}

impl Code<'_, '_, '_> {
    pub(super) fn call(&mut self, instruction: &Instruction, ty: Type) -> Read<Option<Value>> {
        let id = instruction.operand(0)?;
        let mut arguments = self.values(instruction.after(1))?;
        let callee = self.reader.function(self.builder.module, id)?;
        for (argument, parameter) in arguments.iter_mut().zip(self.reader.parameters(id)?) {
            let Some(layout) = self.reader.passed_by_value(self.builder.module, parameter)? else {
                continue;
            };
            // A callee that is defined in this module copies its own `ByVal` arguments.
            if self.builder.module.functions[callee].linkage == Linkage::Imported {
                *argument = self.private_copy(*argument, layout, false)?;
            } else if self.reader.is_kernel(id) {
                let load = Operation::new(ir::Op::Load, layout.ty).with_alignment(layout.alignment);
                *argument =
                    self.builder.try_instruction(load, &[*argument]).ok_or(Fault::Operands)?;
            }
        }
        Ok(self
            .builder
            .try_instruction(Operation::new(ir::Op::Call, ty).with_callee(callee), &arguments))
    }

    fn graph(&mut self, bodies: &Bodies) -> Read<FlatGraph> {
        let labels: FxHashMap<Id, Block> =
            bodies.iter().skip(1).map(|(block, body)| (body[0].id, block)).collect();
        let target = |label: u32| {
            labels.get(&label).copied().map_or_else(
                || invalid(format_args!("%{label} is no block that can be branched to")),
                Ok,
            )
        };
        let mut graph = FlatGraph::new();
        for body in bodies.values() {
            let mut block = FlatBlock::default();
            let last = &body[body.len() - 1];
            self.reader.position = body[0].position;
            if body[0].op != Op::Label || graph.is_empty() && phis(body).next().is_some() {
                return invalid("a function must open with a label, and with no phi");
            }
            for phi in phis(body) {
                block.parameters.push(self.reader.value_layout(self.builder.module, phi.ty)?.ty);
            }
            block.loop_hint = body
                .iter()
                .rev()
                .nth(1)
                .filter(|merge| merge.op == Op::LoopMerge)
                .map_or(Hint::None, loop_hint);
            self.reader.position = last.position;
            block.branch = match (last.op, last.operands) {
                (Op::Branch, &[to]) => Branch::Jump(target(to)?),
                (Op::BranchConditional, &[_, yes, no, ..]) if yes == no => {
                    Branch::Jump(target(yes)?)
                }
                (Op::BranchConditional, &[_, yes, no, ..]) => Branch::If(target(yes)?, target(no)?),
                (Op::Switch, &[selector, default, ref cases @ ..]) => {
                    let ty = Some(self.ty(self.binary.definition(selector)?.ty)?)
                        .filter(|ty| ty.is_int())
                        .ok_or(Fault::Operands)?;
                    let cases =
                        cases.chunks(1 + ty.bits().div_ceil(32) as usize).map(|case| match *case {
                            [low, to] if ty != Type::I64 => {
                                Ok((ir::Scalar::new(ty, low.into()).bits, target(to)?))
                            }
                            [low, high, to] => {
                                Ok((u64::from(high) << 32 | u64::from(low), target(to)?))
                            }
                            _ => Err(Fault::Operands),
                        });
                    let mut cases: Vec<(u64, Block)> = cases.collect::<Read<_>>()?;
                    cases.sort_unstable();
                    if !cases.is_sorted_by(|a, b| a.0 < b.0) {
                        return invalid("a case is repeated");
                    }
                    Branch::Switch(cases, target(default)?)
                }
                (Op::Return | Op::ReturnValue | Op::Unreachable, _) => Branch::None,
                _ => return invalid("a block must end with a branch or a return"),
            };
            graph.push(block);
        }
        Ok(graph)
    }

    /// Reads a block, and gives the condition or selector of its terminator.
    fn block(&mut self, body: &[Instruction], parameters: &[Value]) -> Read<Option<Value>> {
        self.values.extend(phis(body).map(|phi| phi.id).zip(parameters.iter().copied()));
        let [_, middle @ .., last] = body else { return Err(Fault::Operands) };
        for instruction in middle.iter().filter(|each| each.op != Op::Phi) {
            self.reader.position = instruction.position;
            self.instruction(instruction)?;
        }
        self.reader.position = last.position;
        let operand = last
            .operands
            .first()
            .filter(|_| last.op != Op::Branch)
            .map(|&id| self.value(id))
            .transpose()?;
        match (last.op, operand) {
            (Op::Branch | Op::Switch, _) => Ok(operand),
            (Op::BranchConditional, Some(condition))
                if self.builder.type_of(condition) == Type::BOOL =>
            {
                Ok(operand)
            }
            (Op::Unreachable, None) => Ok(None),
            (Op::Return | Op::ReturnValue, _) => self
                .builder
                .try_emit(ir::Op::Return, Type::VOID, operand.as_slice())
                .map(|_| None)
                .ok_or(Fault::Operands),
            _ => Err(Fault::Operands),
        }
    }

    fn phi_argument(&mut self, phi: &Instruction, from: Id, ty: Type) -> Read<Value> {
        self.reader.position = phi.position;
        let Some(&[value, _]) = phi.operands.as_chunks::<2>().0.iter().find(|pair| pair[1] == from)
        else {
            return invalid(format_args!("it has no value for the predecessor %{from}"));
        };
        Some(self.value(value)?)
            .filter(|&value| self.builder.type_of(value) == ty)
            .ok_or(Fault::Operands)
    }
}

fn loop_hint(merge: &Instruction) -> Hint {
    let control = LoopControl::from_bits_truncate(merge.operand(2).unwrap_or(0));
    let counts_before = (control.bits()
        & (LoopControl::PARTIAL_COUNT.bits() - LoopControl::DEPENDENCY_LENGTH.bits()))
    .count_ones();
    match merge.operand(3 + counts_before as usize) {
        Ok(count) if control.contains(LoopControl::PARTIAL_COUNT) => {
            count.try_into().map_or(Hint::Unroll, Hint::UnrollBy)
        }
        _ if control.contains(LoopControl::DONT_UNROLL) => Hint::KeepLoop,
        _ if control.contains(LoopControl::UNROLL) => Hint::Unroll,
        _ => Hint::None,
    }
}

/// Supplies each block's code to the structuriser, until the first fault.
struct Blocks<'a, 'w> {
    reader: &'a mut Reader<'w>,
    values: FxHashMap<Id, Value>,
    bodies: Bodies<'w>,
    graph: FlatGraph,
    fault: Option<Fault>,
}

impl Blocks<'_, '_> {
    fn attempt<T>(
        &mut self,
        builder: &mut Builder,
        step: impl FnOnce(&mut Code) -> Read<T>,
    ) -> Option<T> {
        if self.fault.is_some() {
            return None;
        }
        step(&mut self.reader.code(builder, &mut self.values))
            .map_err(|fault| self.fault = Some(fault))
            .ok()
    }
}

impl FlatCode for Blocks<'_, '_> {
    fn block(
        &mut self,
        builder: &mut Builder,
        block: Block,
        parameters: &[Value],
    ) -> Option<Value> {
        let body = self.bodies[block];
        self.attempt(builder, |code| code.block(body, parameters))?
    }

    fn arguments(&mut self, builder: &mut Builder, from: Block, to: Block) -> Values {
        let label = self.bodies[from][0].id;
        let pairs = phis(self.bodies[to]).zip(self.graph[to].parameters.clone());
        let arguments = pairs.map(|(phi, ty)| {
            let argument = self.attempt(builder, |code| code.phi_argument(phi, label, ty));
            argument.unwrap_or_else(|| builder.undefined(ty))
        });
        arguments.collect()
    }
}
