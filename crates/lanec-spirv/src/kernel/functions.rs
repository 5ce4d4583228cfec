//! Functions, calls, and entry points with what a host can ask about their arguments.

use cranelift_entity::EntityRef;
use lanec_ir::{
    self as ir, EntryPoint, Flags, FunctionId, KernelArgument, Linkage, NumberKind, Type, TypeData,
    Value,
};
use spirv::{
    Capability, Decoration, ExecutionMode, FunctionControl, FunctionParameterAttribute, Op,
    StorageClass,
};

use super::KernelWriter;
use crate::writer::{Id, Version, Words};

/// What an entry point must declare about each function that it reaches.
#[derive(Clone, Default)]
pub(super) struct Usage {
    pub(super) inputs: Vec<Id>,
    pub(super) globals: Vec<Id>,
    callees: Vec<FunctionId>,
    /// Where a kernel reaches both such a product and such a sum, it must forbid the driver to fuse
    /// them.
    pub(super) has_exact_product: bool,
    pub(super) has_exact_sum: bool,
}

impl<'m> KernelWriter<'m> {
    pub(super) fn current(&self) -> FunctionId {
        self.flavour.current.expect("a function is being written")
    }

    pub(super) fn usage(&mut self) -> &mut Usage {
        let current = self.current();
        &mut self.flavour.usage[current]
    }

    /// Writes all functions, with the declarations before the definitions.
    pub(super) fn functions(&mut self) {
        let module = self.module;
        module.functions.keys().for_each(|id| self.flavour.function_ids[id] = self.new_id());
        for is_imported in [true, false] {
            let ids = module
                .functions
                .keys()
                .filter(|&id| (module.functions[id].linkage == Linkage::Imported) == is_imported);
            ids.for_each(|id| {
                self.function(id, module.entry_points.iter().find(|entry| entry.function == id))
            });
        }
    }

    fn function(&mut self, id: FunctionId, entry: Option<&'m EntryPoint>) {
        let function = &self.module.functions[id];
        let own_id = self.flavour.function_ids[id];
        (self.flavour.current, self.span) = (Some(id), function.span);
        self.check_limit(function.parameters().len(), super::limits::MOST_PARAMETERS, "parameters");
        self.begin_function(function);
        let mut signature = Words::from_slice(&[self.ty(function.result)]);
        let mut parameter_ids = Words::new();
        for (index, &parameter) in function.parameters().iter().enumerate() {
            let argument =
                entry.map(|entry| entry.modes.arguments.get(index).cloned().unwrap_or_default());
            let (ty, parameter_id) = self.parameter(parameter, argument);
            signature.push(ty);
            parameter_ids.push(parameter_id);
        }
        let control = match function.inline {
            Some(true) => FunctionControl::INLINE,
            Some(false) if entry.is_none() => FunctionControl::DONT_INLINE,
            _ => FunctionControl::NONE,
        };
        let ty = self.declare(Op::TypeFunction, &signature);
        let first_block = self.new_id();
        self.name(own_id, &function.name);
        self.link(
            own_id,
            &function.name,
            if entry.is_some() { Linkage::Internal } else { function.linkage },
        );
        self.sections.functions.push(Op::Function, &[signature[0], own_id, control.bits(), ty]);
        for (&ty, &parameter) in signature[1..].iter().zip(&parameter_ids) {
            self.sections.functions.push(Op::FunctionParameter, &[ty, parameter]);
        }
        if function.linkage != Linkage::Imported {
            self.flat_body(first_block);
            self.sections.functions.push(Op::Label, &[first_block]);
            self.sections.functions.take_from(&mut self.locals);
            self.sections.functions.take_from(&mut self.code);
        }
        self.sections.functions.push(Op::FunctionEnd, &[]);
    }

    /// Declares a parameter, and gives its type and its ID. Drivers take a kernel's struct as the
    /// address of a copy.
    fn parameter(&mut self, parameter: Value, argument: Option<KernelArgument>) -> (Id, Id) {
        let operation = self.function[parameter];
        let id = self.new_id();
        let mut ty = self.value_type(parameter);
        let mut attribute = operation
            .flags
            .contains(Flags::NO_ALIAS)
            .then_some(FunctionParameterAttribute::NoAlias);
        let mut alignment = self.module.facts(operation.facts).alignment;
        self.values[parameter.index()] = id;
        if let Some(argument) = argument {
            if self.module.types.is_aggregate(operation.ty) {
                self.values[parameter.index()] = value!(self, Load, ty, id);
                (ty, attribute) = (
                    self.pointer_type(StorageClass::Function, ty),
                    Some(FunctionParameterAttribute::ByVal),
                );
                alignment = argument.alignment.or(Some(self.natural_layout(operation.ty).1));
            } else if let (Type::I8 | Type::I16, Some(kind)) = (operation.ty, argument.kind) {
                let is_signed = kind == NumberKind::Signed;
                attribute = Some(if is_signed {
                    FunctionParameterAttribute::Sext
                } else {
                    FunctionParameterAttribute::Zext
                });
            }
            argument.is_volatile.then(|| self.decorate(id, Decoration::Volatile, &[]));
            self.name(id, &argument.name);
        }
        attribute.into_iter().for_each(|attribute| {
            self.decorate(id, Decoration::FuncParamAttr, &[attribute as u32])
        });
        alignment.into_iter().for_each(|bytes| self.decorate(id, Decoration::Alignment, &[bytes]));
        (ty, id)
    }

    pub(super) fn call(&mut self, instruction: Value) -> Id {
        let function = self.function;
        let callee = self.function[instruction].callee();
        let mut operands = Words::from_slice(&[self.flavour.function_ids[callee]]);
        for (&argument, &parameter) in
            function.operands(instruction).iter().zip(self.module.functions[callee].parameters())
        {
            operands.push(self.pointing_to(argument, self.flavour.pointees[callee][parameter]));
        }
        self.usage().callees.push(callee);
        let ty = self.result_type(instruction);
        let result = self.value(Op::FunctionCall, ty, &operands);
        self.as_inferred(instruction, result)
    }

    pub(super) fn entry_points(&mut self) {
        if self.module.entry_points.is_empty() {
            self.need(Capability::Linkage);
        }
        // The modes may raise the version, on which the interfaces depend.
        self.module.entry_points.iter().for_each(|entry| self.modes(entry));
        for entry in &self.module.entry_points {
            let id = self.flavour.function_ids[entry.function];
            let mut usage = self.reached_usage(entry.function);
            usage.inputs.extend(
                usage
                    .globals
                    .iter()
                    .chain(&self.flavour.pointed_to)
                    .filter(|_| self.version >= Version(4)),
            );
            usage.inputs.sort_unstable();
            usage.inputs.dedup();
            let model = spirv::ExecutionModel::Kernel as u32;
            self.sections.entry_points.push_text(
                Op::EntryPoint,
                &[model, id],
                &entry.name,
                &usage.inputs,
            );
            if usage.has_exact_product && usage.has_exact_sum {
                self.sections
                    .execution_modes
                    .push(Op::ExecutionMode, &[id, ExecutionMode::ContractionOff as u32]);
            }
            self.argument_strings(entry);
        }
    }

    fn reached_usage(&self, root: FunctionId) -> Usage {
        let mut all = Usage { callees: vec![root], ..Usage::default() };
        let mut next = 0;
        while let Some(&function) = all.callees.get(next) {
            let usage = &self.flavour.usage[function];
            all.inputs.extend(&usage.inputs);
            all.globals.extend(&usage.globals);
            all.has_exact_product |= usage.has_exact_product;
            all.has_exact_sum |= usage.has_exact_sum;
            for callee in &usage.callees {
                all.callees.extend((!all.callees.contains(callee)).then_some(callee));
            }
            next += 1;
        }
        all
    }

    fn modes(&mut self, entry: &EntryPoint) {
        let modes = &entry.modes;
        let id = self.flavour.function_ids[entry.function];
        self.span = entry.span;
        if entry.stage != ir::Stage::Kernel {
            self.unsupported("compiling a shader for OpenCL");
        } else if modes.wave_size.is_some() {
            self.need(Capability::SubgroupDispatch);
        }
        if modes.flushes_denormals {
            self.need(Capability::DenormFlushToZero);
        }
        let hint = modes.vector_type_hint.map(|(ty, _)| {
            let scalar = self.module.types.component_type(ty);
            let components = self.module.types.components(ty);
            [(if components > 1 { components << 16 } else { 0 })
                | (scalar.bits().max(8).ilog2() - if scalar.is_float() { 0 } else { 3 })]
        });
        for (mode, operands) in [
            (ExecutionMode::LocalSize, modes.group_size.as_ref().map(|size| &size[..])),
            (ExecutionMode::LocalSizeHint, modes.group_size_hint.as_ref().map(|size| &size[..])),
            (ExecutionMode::SubgroupSize, modes.wave_size.as_ref().map(|sizes| &sizes[..1])),
            (ExecutionMode::DenormFlushToZero, modes.flushes_denormals.then_some(&[32])),
            (ExecutionMode::VecTypeHint, hint.as_ref().map(|hint| &hint[..])),
        ] {
            if let Some(operands) = operands {
                self.sections.execution_modes.push_parts(
                    Op::ExecutionMode,
                    &[id, mode as u32],
                    operands,
                );
            }
        }
    }

    /// Writes the arguments' types by the Khronos translator's convention, from which drivers
    /// answer `clGetKernelArgInfo`.
    fn argument_strings(&mut self, entry: &EntryPoint) {
        let arguments = &entry.modes.arguments;
        let function = &self.module.functions[entry.function];
        if arguments.is_empty() || arguments.iter().any(|argument| argument.type_name.is_empty()) {
            return;
        }
        let types: String =
            arguments.iter().map(|argument| argument.type_name.clone() + ",").collect();
        let qualifiers =
            arguments.iter().zip(function.parameters()).map(|(argument, &parameter)| {
                use ir::OpaqueType::{ReadPipe, WritePipe};
                let is_pipe = matches!(
                    self.module.types[function[parameter].ty],
                    TypeData::Opaque(ReadPipe | WritePipe)
                );
                let all = [
                    (argument.is_restrict, "restrict"),
                    (argument.is_const, "const"),
                    (argument.is_volatile, "volatile"),
                    (is_pipe, "pipe"),
                ];
                all.iter().filter(|word| word.0).map(|word| word.1).collect::<Vec<_>>().join(" ")
                    + ","
            });
        let qualifiers: String = qualifiers.collect();
        self.string(&format!("kernel_arg_type.{}.{types}", entry.name));
        self.string(&format!("kernel_arg_type_qual.{}.{qualifiers}", entry.name));
    }
}
