//! Functions: their signatures, and their blocks as a flat graph for the structuriser.

use cranelift_entity::{EntityRef, SecondaryMap};
use lanec_ir::{
    self as ir, Branch, Builder, Facts, FlatBlock, FlatCode, FlatGraph, FunctionId, Hint, Op,
    Values,
};

use super::objects::Holder;
use super::{Code, Fault, Frame, Read, Reader, invalid, kernels, unsupported};
use crate::tree::{
    Attribute, Attributes, Block, Function, Global, GlobalKind, Instruction, Module, Opcode, Type,
    TypeKind, Value,
};

fn listed(tree: &Module, list: Option<Attributes>) -> impl Iterator<Item = &Attribute> {
    list.into_iter().flat_map(|list| tree.expand(list))
}

pub(super) fn has_keyword(tree: &Module, list: Option<Attributes>, word: &str) -> bool {
    listed(tree, list)
        .any(|each| matches!(*each, Attribute::Keyword { name, .. } if &tree.symbols[name] == word))
}

pub(super) fn alignment_of(tree: &Module, list: Option<Attributes>) -> Option<u32> {
    listed(tree, list).find_map(|each| {
        if let Attribute::Align(align) = each { align.bytes().try_into().ok() } else { None }
    })
}

pub(super) fn typed_attribute(tree: &Module, list: Option<Attributes>, word: &str) -> Option<Type> {
    listed(tree, list).find_map(|each| match *each {
        Attribute::Typed { name, ty } if &tree.symbols[name] == word => Some(ty),
        _ => None,
    })
}

/// The type of the copy that a pointer parameter points to.
pub(super) fn passed_by_value(tree: &Module, list: Option<Attributes>) -> Option<Type> {
    typed_attribute(tree, list, "byval").or_else(|| typed_attribute(tree, list, "byref"))
}

pub(super) fn parameter_attributes(function: &Function, index: usize) -> Option<Attributes> {
    function.interface.parameter_attributes.get(index).copied().flatten()
}

fn phis(function: &Function, block: Block) -> impl Iterator<Item = &Instruction> {
    function.blocks[block]
        .instructions
        .iter()
        .take_while(|each| matches!(each.operation.opcode, Opcode::Phi(_)))
}

impl<'t> Reader<'t> {
    pub(super) fn type_at(
        &mut self,
        module: &mut ir::Module,
        place: Holder,
        ty: Type,
    ) -> Read<ir::Type> {
        match self.objects.get(place) {
            Some(object) => Ok(module.types.intern(object.clone())),
            None => Ok(self.layout(module, ty)?.ty),
        }
    }

    /// Declares a function. A kernel takes its structs as values.
    pub(super) fn function(&mut self, module: &mut ir::Module, global: Global) -> Read<FunctionId> {
        if let Some(known) = self.functions[global] {
            return Ok(known);
        }
        let tree = self.tree;
        let data = &self.tree.globals[global];
        let name = self.tree.name_of(global);
        let (
            GlobalKind::Function(function),
            &TypeKind::Function { result, ref parameters, variadic: false },
        ) = (&data.kind, &tree.types[data.ty])
        else {
            return unsupported(format_args!(
                "`{name}`, which is no function of a fixed number of parameters,"
            ));
        };
        let is_kernel = kernels::is_kernel(tree, global) && !function.layout.is_empty();
        let mut declared =
            ir::Function::new(name.into(), self.type_at(module, Holder::Result(global), result)?);
        declared.linkage = if is_kernel { ir::Linkage::Internal } else { self.linkage(global) };
        declared.span = data.span;
        let has = |word| has_keyword(tree, function.interface.function_attributes, word);
        declared.inline =
            if has("alwaysinline") { Some(true) } else { has("noinline").then_some(false) };
        let mut builder = Builder::new(module, declared);
        for (index, &ty) in parameters.iter().enumerate() {
            let attributes = parameter_attributes(function, index);
            let ty = match (passed_by_value(tree, attributes), function.parameters.get(index)) {
                (Some(copied), _) if is_kernel => self.layout(builder.module, copied)?.ty,
                (_, Some(&local)) => {
                    self.type_at(builder.module, Holder::Value(global, local), ty)?
                }
                _ => self.layout(builder.module, ty)?.ty,
            };
            let parameter =
                builder.parameter(Some(ty).filter(|&ty| ty != ir::Type::VOID).ok_or(Fault::Types)?);
            if builder.module.types.space(ty).is_some() {
                let facts = Facts { alignment: alignment_of(tree, attributes), ..Facts::default() };
                builder.function[parameter].facts = builder.module.intern_facts(facts);
                builder.function[parameter]
                    .flags
                    .set(ir::Flags::NO_ALIAS, has_keyword(tree, attributes, "noalias"));
            }
        }
        let declared = builder.function;
        if is_kernel && declared.result != ir::Type::VOID {
            return invalid(format_args!("the kernel `{name}` returns a value"));
        }
        let id = module.functions.push(declared);
        if is_kernel {
            let modes = self.modes(module, global, function)?;
            let stage = ir::Stage::Kernel;
            module.entry_points.push(ir::EntryPoint {
                name: name.into(),
                function: id,
                stage,
                interface: Vec::new(),
                modes,
                span: data.span,
            });
        }
        self.reached.extend((!function.layout.is_empty()).then_some(global));
        Ok(*self.functions[global].insert(id))
    }

    pub(super) fn define_function(
        &mut self,
        module: &mut ir::Module,
        global: Global,
        function: &'t Function,
    ) -> Read<()> {
        let id = self.function(module, global)?;
        let mut declared = module.functions[id].clone();
        let mut frame = Frame::new(global, function);
        declared.reserve(function.locals.len() + 2 * function.blocks.len());
        let mut builder = Builder::new(module, declared);
        frame.values.resize(function.locals.len());
        let mut code = self.code(&mut builder, &mut frame);
        code.prologue()?;
        let graph = code.graph()?;
        let mut blocks = Blocks { reader: self, frame, graph: graph.clone(), fault: None };
        let outcome = ir::structurize(&mut builder, graph, &mut blocks);
        blocks.fault.map_or(Ok(()), Err)?;
        if let Err(limit) = outcome {
            self.span = builder.function.span;
            return invalid(limit);
        }
        module.functions[id] = builder.finish();
        Ok(())
    }
}

impl Code<'_, '_, '_> {
    pub(super) fn value(&mut self, value: Value) -> Read<ir::Value> {
        if let Some(index) = self.frame.component.take() {
            let whole = self.value(value)?;
            let length = self.tree.types.vector_length(self.type_of(value));
            self.frame.component = Some(index);
            return Ok(if length > Some(1) { self.builder.extract(whole, index) } else { whole });
        }
        match value {
            Value::Local(local) => self.frame.values[local].map_or_else(
                || invalid("the definition of an operand does not dominate this use"),
                Ok,
            ),
            Value::Constant(constant) => self.constant(constant),
        }
    }

    pub(super) fn values(&mut self, values: &[Value]) -> Read<Values> {
        let mut read = Values::new();
        for &value in values {
            read.push(self.value(value)?);
        }
        Ok(read)
    }

    pub(super) fn value_as(&mut self, value: Value, ty: ir::Type) -> Read<ir::Value> {
        let value = self.value(value)?;
        self.coerce(value, ty)
    }

    pub(super) fn result_type(&mut self, instruction: &Instruction) -> Read<ir::Type> {
        let Some(local) = instruction.result else { return Ok(ir::Type::VOID) };
        if self.frame.component.is_some() {
            return self.component_result(self.frame.function.locals[local].ty);
        }
        self.reader.type_at(
            self.builder.module,
            Holder::Value(self.frame.global, local),
            self.frame.function.locals[local].ty,
        )
    }

    /// Binds the parameters, and makes the locals of all `alloca`s here, since a local of our IR
    /// ends with its region.
    fn prologue(&mut self) -> Read<()> {
        let tree = self.tree;
        let function = self.frame.function;
        for (index, &local) in function.parameters.iter().enumerate() {
            let mut value = self.builder.function.parameters()[index];
            let attributes = parameter_attributes(function, index);
            if kernels::is_kernel(tree, self.frame.global)
                && let Some(copied) = passed_by_value(tree, attributes)
            {
                let layout = self.reader.layout(self.builder.module, copied)?;
                let given = value;
                let alignment = alignment_of(tree, attributes).unwrap_or(layout.alignment);
                value = self.allocate(layout.ty, alignment);
                self.builder.instruction(
                    ir::Operation::new(Op::Store, ir::Type::VOID).with_alignment(alignment),
                    &[value, given],
                );
            } else if let Some(copied) = typed_attribute(tree, attributes, "byval") {
                value = self.private_copy(value, copied, alignment_of(tree, attributes))?;
            }
            self.frame.values[local] = Some(value);
        }
        for instruction in
            function.layout.iter().flat_map(|&block| &function.blocks[block].instructions)
        {
            if let (&Opcode::Alloca { ty, align }, Some(result)) =
                (&instruction.operation.opcode, instruction.result)
            {
                (self.reader.span, self.builder.span) = (instruction.span, instruction.span);
                self.frame.values[result] = Some(self.alloca(
                    result,
                    ty,
                    align,
                    instruction.operation.operands.first().copied(),
                )?);
            }
        }
        Ok(())
    }

    fn graph(&mut self) -> Read<FlatGraph> {
        let tree = self.tree;
        let function = self.frame.function;
        let mut positions = SecondaryMap::new();
        function
            .layout
            .iter()
            .enumerate()
            .for_each(|(index, &block)| positions[block] = ir::Block::new(index));
        let mut graph: FlatGraph = function.layout.iter().map(|_| FlatBlock::default()).collect();
        for &block in &function.layout {
            let Some(last) = function.blocks[block].instructions.last() else { continue };
            for phi in phis(function, block) {
                self.reader.span = phi.span;
                if block == function.layout[0] {
                    return invalid("the entry block cannot have a `phi`");
                }
                graph[positions[block]].parameters.push(self.result_type(phi)?);
            }
            self.reader.span = last.span;
            let (branch, targets) = match &last.operation.opcode {
                Opcode::Branch(to) => (Branch::Jump(positions[*to]), vec![*to]),
                &Opcode::BranchIf([yes, no]) if yes == no => {
                    (Branch::Jump(positions[yes]), vec![yes])
                }
                &Opcode::BranchIf([yes, no]) => {
                    (Branch::If(positions[yes], positions[no]), vec![yes, no])
                }
                Opcode::Switch { default, targets } => {
                    let cases = self
                        .cases(&last.operation.operands)?
                        .into_iter()
                        .zip(targets.iter().map(|&to| positions[to]));
                    (
                        Branch::Switch(cases.collect(), positions[*default]),
                        [&targets[..], &[*default]].concat(),
                    )
                }
                _ => (Branch::None, Vec::new()),
            };
            if targets.contains(&function.layout[0]) {
                return invalid("nothing may branch to the entry block");
            }
            if let Some(hint) = loop_hint(tree, last) {
                let header = targets.iter().map(|&to| positions[to]).min();
                header.into_iter().for_each(|header| graph[header].loop_hint = hint);
            }
            graph[positions[block]].branch = branch;
        }
        Ok(graph)
    }

    fn cases(&self, operands: &[Value]) -> Read<Vec<u64>> {
        let bits = self
            .integer_bits(self.type_of(operands[0]))
            .filter(|&bits| bits <= 64)
            .ok_or(Fault::Types)?;
        let cases = operands[1..]
            .iter()
            .filter_map(|&case| Some(self.tree.integer(case)? as u64 & u64::MAX >> (64 - bits)));
        let cases: Vec<u64> = cases.collect();
        let mut sorted = cases.clone();
        sorted.sort_unstable();
        if sorted.is_sorted_by(|a, b| a < b) {
            Ok(cases)
        } else {
            invalid("a case of this `switch` is repeated")
        }
    }

    /// Reads a block, and gives the condition or selector of its terminator.
    fn block(&mut self, block: Block, parameters: &[ir::Value]) -> Read<Option<ir::Value>> {
        let instructions = &self.frame.function.blocks[block].instructions;
        for (index, instruction) in instructions.iter().enumerate() {
            (self.reader.span, self.builder.span) = (instruction.span, instruction.span);
            let value =
                match (&instruction.operation.opcode, instruction.operation.operands.first()) {
                    (Opcode::Phi(_), _) => *parameters
                        .get(index)
                        .map_or_else(|| invalid("a `phi` must open its block"), Ok)?,
                    (Opcode::Alloca { .. } | Opcode::Branch(_), _) => continue,
                    (Opcode::BranchIf(_), Some(&condition)) => {
                        return self.value_as(condition, ir::Type::BOOL).map(Some);
                    }
                    (Opcode::Switch { .. }, Some(&selector)) => {
                        return self.index(selector, false).map(Some);
                    }
                    (Opcode::Unreachable, _) => {
                        self.builder.emit(Op::Unreachable, ir::Type::VOID, &[])
                    }
                    (Opcode::Return, given) => {
                        let result = given
                            .map(|&given| self.value_as(given, self.builder.function.result))
                            .transpose()?;
                        self.builder.emit(Op::Return, ir::Type::VOID, result.as_slice())
                    }
                    _ if let Some(count) = self.split_count(instruction) => {
                        self.by_components(instruction, count)?
                    }
                    _ => self.instruction(instruction)?,
                };
            if let Some(result) = instruction.result {
                self.frame.values[result] = Some(value);
            }
        }
        Ok(None)
    }

    fn phi_argument(&mut self, phi: &Instruction, from: Block, ty: ir::Type) -> Read<ir::Value> {
        self.reader.span = phi.span;
        let Opcode::Phi(sources) = &phi.operation.opcode else { return Err(Fault::Types) };
        match sources.iter().position(|&source| source == from) {
            Some(index) => self.value_as(phi.operation.operands[index], ty),
            None => invalid("this `phi` has no value for one of its block's predecessors"),
        }
    }
}

fn loop_hint(tree: &Module, branch: &Instruction) -> Option<Hint> {
    let properties = &tree.nodes[tree.attachment(&branch.attachments, "llvm.loop")?].operands;
    properties.iter().find_map(|property| {
        let (name, rest) = kernels::operands(tree, property).split_first()?;
        match kernels::text(tree, name)?.strip_prefix("llvm.loop.unroll.")? {
            "disable" => Some(Hint::KeepLoop),
            "enable" | "full" => Some(Hint::Unroll),
            "count" => kernels::number(tree, rest.first()?)?.try_into().ok().map(Hint::UnrollBy),
            _ => None,
        }
    })
}

/// Supplies each block's code to the structuriser, until the first fault.
struct Blocks<'a, 't> {
    reader: &'a mut Reader<'t>,
    frame: Frame<'t>,
    graph: FlatGraph,
    fault: Option<Fault>,
}

impl<'t> Blocks<'_, 't> {
    fn attempt<T>(
        &mut self,
        builder: &mut Builder,
        step: impl FnOnce(&mut Code<'_, 't, '_>) -> Read<T>,
    ) -> Option<T> {
        if self.fault.is_some() {
            return None;
        }
        step(&mut self.reader.code(builder, &mut self.frame))
            .map_err(|fault| self.fault = Some(fault))
            .ok()
    }
}

impl FlatCode for Blocks<'_, '_> {
    fn block(
        &mut self,
        builder: &mut Builder,
        block: ir::Block,
        parameters: &[ir::Value],
    ) -> Option<ir::Value> {
        let block = self.frame.function.layout[block.index()];
        self.attempt(builder, |code| code.block(block, parameters))?
    }

    fn arguments(&mut self, builder: &mut Builder, from: ir::Block, to: ir::Block) -> Values {
        let function = self.frame.function;
        let pairs =
            phis(function, function.layout[to.index()]).zip(self.graph[to].parameters.clone());
        let arguments = pairs.map(|(phi, ty)| {
            let argument = self
                .attempt(builder, |code| code.phi_argument(phi, function.layout[from.index()], ty));
            argument.unwrap_or_else(|| builder.undefined(ty))
        });
        arguments.collect()
    }
}
