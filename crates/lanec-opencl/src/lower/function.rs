//! Functions, and the entry points of kernels and enqueued blocks.

use lanec_cl_builtins::{SpaceNumbers, mangle};
use lanec_ir::{
    AddressSpace, Builder, EntryPoint, Facts, Flags, Function, KernelArgument, Linkage, Modes,
    Module, Stage,
};
use lanec_ir::{Type, Value, VariableRole};
use lanec_source::Symbol;

use super::lvalue::{Lvalue, Memory};
use super::{Frame, Lowerer, Unit};
use crate::program::{Definition, FunctionId, Storage, VariableId};
use crate::types::{Ty, TypeKind};

impl Unit<'_> {
    /// The name by which another module would know a function.
    pub(super) fn symbol(&self, id: FunctionId) -> String {
        let function = &self.program[id];
        let types = &self.program.types;
        let name = self.context.names.resolve(function.name.symbol);
        if !function.is_overloadable || function.is_kernel {
            return name.into();
        }
        let parameters =
            types.signatures[function.signature].parameters.iter().map(|&ty| types.as_builtin(ty));
        match parameters.collect::<Option<Vec<_>>>() {
            Some(parameters) => mangle(name, &parameters, SpaceNumbers::Spir),
            None => format!("{name}.{}", id.as_u32()),
        }
    }

    /// A kernel that is also called is lowered twice, since an entry point takes its structs as
    /// values.
    pub(super) fn function(
        &mut self,
        module: &mut Module,
        id: FunctionId,
        is_entry: bool,
    ) -> lanec_ir::FunctionId {
        if let Some(&known) = self.functions.get(&(id, is_entry)) {
            return known;
        }
        let function = module.functions.push(Function::default());
        if is_entry {
            let name = self.symbol(id);
            let modes = self.modes(module, id);
            let span = self.program[id].name.span;
            module.entry_points.push(EntryPoint {
                name,
                function,
                stage: Stage::Kernel,
                interface: Vec::new(),
                modes,
                span,
            });
        }
        self.pending_functions.push((id, is_entry));
        *self.functions.entry((id, is_entry)).or_insert(function)
    }

    fn modes(&mut self, module: &mut Module, id: FunctionId) -> Modes {
        let function = &self.program[id];
        let types = &self.program.types;
        let parameters = function
            .definition
            .as_ref()
            .filter(|_| function.is_kernel)
            .map_or(&[][..], |each| &each.parameters);
        let hinted = function.attributes.vector_type_hint.and_then(|ty| types.numbers(ty));
        Modes {
            group_size: function.attributes.group_size,
            group_size_hint: function.attributes.group_size_hint,
            wave_size: function.attributes.sub_group_size.map(|size| [size; 3]),
            limits: function.attributes.limits,
            vector_type_hint: hinted.map(|(number, components)| {
                (module.types.vector(number.ir(), components.into()), number.kind())
            }),
            has_uniform_groups: self.options.uniform_groups || self.options.version < 200,
            arguments: parameters
                .iter()
                .map(|&(variable, alias)| self.argument(module, variable, alias))
                .collect(),
            ..Modes::default()
        }
    }

    fn argument(&mut self, module: &mut Module, id: VariableId, alias: Symbol) -> KernelArgument {
        let types = &self.program.types;
        let variable = &self.program[id];
        let names = &self.context.names;
        let pointee = types.pointee(variable.ty);
        let mut named = if let TypeKind::Pipe(packet, _) = types.kind(variable.ty) {
            packet
        } else {
            variable.ty
        };
        let mut stars = 0;
        while let Some(inner) = types.pointee(named) {
            (named, stars) = (inner, stars + 1);
        }
        let base = if alias == Symbol::EMPTY {
            types.spell(named, names)
        } else {
            names.resolve(alias).into()
        };
        KernelArgument {
            name: names.resolve(variable.name.symbol).into(),
            type_name: base + &"*".repeat(stars),
            is_const: pointee.is_some_and(|pointee| {
                pointee.is_const || pointee.space == Some(AddressSpace::Constant)
            }),
            is_volatile: pointee.is_some_and(|pointee| pointee.is_volatile),
            is_restrict: pointee.is_some() && variable.ty.is_restrict,
            pointee: pointee
                .filter(|&pointee| types.size(pointee) > 0)
                .map(|pointee| self.memory_type(&mut module.types, pointee)),
            alignment: pointee
                .or(Some(variable.ty).filter(|&ty| types.is_aggregate(ty)))
                .map(|ty| types.alignment(ty)),
            kind: types.numbers(variable.ty).map(|(number, _)| number.kind()),
        }
    }

    pub(super) fn define_function(&mut self, module: &mut Module, id: FunctionId, is_entry: bool) {
        let data = &self.program[id];
        let types = &self.program.types;
        let signature = &types.signatures[data.signature];
        let returns_aggregate = types.is_aggregate(signature.result);
        let result = if returns_aggregate {
            Type::VOID
        } else {
            self.value_type(&mut module.types, signature.result)
        };
        let is_twin =
            !is_entry && (data.is_kernel || data.captures.is_some()) && data.definition.is_some();
        let mut function =
            Function::new(self.symbol(id) + if is_twin { ".body" } else { "" }, result);
        (function.inline, function.span) = (data.inline, data.name.span);
        function.linkage = match data.definition {
            None => Linkage::Imported,
            Some(_) if self.is_library && data.is_visible_outside && !data.is_kernel => {
                Linkage::Exported
            }
            Some(_) => Linkage::Internal,
        };

        let mut builder = Builder::new(module, function);
        let mut frame = Frame::default();
        (builder.span, builder.float_freedoms) = (data.name.span, self.options.float_freedoms);
        let [private, generic] = [AddressSpace::Function, AddressSpace::Generic]
            .map(|space| builder.module.types.pointer(space));
        frame.result = returns_aggregate
            .then(|| Memory::new(builder.parameter(private), types.alignment(signature.result)));
        frame.captures = data.captures.map(|captures| {
            (Memory::new(builder.parameter(generic), self.variable_alignment(captures)), captures)
        });
        let parameters: Vec<Value> = (signature.parameters.iter())
            .map(|&ty| {
                let ty = if types.is_aggregate(ty) && !is_entry {
                    private
                } else {
                    self.value_type(&mut builder.module.types, ty)
                };
                builder.parameter(ty)
            })
            .collect();
        let function = match &data.definition {
            Some(definition) => {
                let mut lowerer = self.lowerer(&mut builder, &mut frame);
                lowerer.describe_function(id, definition);
                lowerer.body(definition, &parameters, is_entry);
                builder.finish()
            }
            None => builder.function,
        };
        module.functions[self.functions[&(id, is_entry)]] = function;
    }
}

impl Lowerer<'_, '_, '_> {
    fn body(&mut self, definition: &Definition, parameters: &[Value], is_entry: bool) {
        self.frame.is_flat = definition.is_flat;
        for ((&(variable, _), &value), position) in
            definition.parameters.iter().zip(parameters).zip(1..)
        {
            let lvalue = self.parameter_lvalue(variable, value, is_entry);
            self.settle(variable, VariableRole::Parameter(position), lvalue);
        }
        let end = definition.blocks[0].last();
        if !definition.is_flat {
            self.statement(&definition.body);
            return self.stop_at(end);
        }
        let mut variables = definition.variables.clone().map(VariableId::from_u32).peekable();
        let nesting = variables.peek().map_or(0, |&first| self.program[first].nesting);
        for id in variables {
            let variable = &self.program[id];
            if variable.storage == Storage::Automatic
                && variable.nesting <= nesting
                && !self.frame.variables.contains_key(&id)
            {
                self.allocate(id);
            }
        }
        self.flat_body(&definition.body, end);
    }

    fn parameter_lvalue(&mut self, id: VariableId, value: Value, is_entry: bool) -> Lvalue {
        let variable = &self.program[id];
        let types = &self.program.types;
        if let Some(pointee) = types.pointee(variable.ty) {
            self.describe_pointer(value, variable.ty, pointee, is_entry);
        }
        if types.is_aggregate(variable.ty) && !is_entry {
            Lvalue::Memory(Memory::new(value, types.alignment(variable.ty.unqualified())))
        } else if types.is_aggregate(variable.ty) {
            let memory = self.local(variable.ty, self.unit.variable_alignment(id));
            self.store_whole(memory, value);
            Lvalue::Memory(memory)
        } else if self.needs_memory(id) || variable.is_assigned && self.frame.is_flat {
            let lvalue = Lvalue::Memory(self.local(variable.ty, self.unit.variable_alignment(id)));
            self.write(&lvalue, variable.ty, value);
            lvalue
        } else if variable.is_assigned {
            Lvalue::Variable(self.builder.declare(value))
        } else {
            Lvalue::Value(value)
        }
    }

    fn describe_pointer(&mut self, parameter: Value, ty: Ty, pointee: Ty, is_entry: bool) {
        let alignment = Some(self.program.types.alignment(pointee))
            .filter(|&alignment| is_entry && alignment > 1);
        let facts = self.builder.module.intern_facts(Facts { alignment, ..Facts::default() });
        let operation = &mut self.builder.function[parameter];
        operation.facts = facts;
        operation.flags.set(Flags::NO_ALIAS, ty.is_restrict);
    }
}
