//! Entry points, with their modes and what a host can ask about their arguments.

use lanec_cl_builtins::{Number, apply_execution_mode};
use lanec_ir::{EntryPoint, KernelArgument, Linkage, Modes, Module, NumberKind, Stage, Type};
use lanec_source::Span;
use spirv::{Decoration, ExecutionMode, ExecutionModel, FunctionParameterAttribute, Op};

use super::binary::{Id, Instruction, string};
use super::{Read, Reader, invalid, unsupported};

/// Splits `int*,pair<a, b>,` at the commas that end its items.
fn items(list: &str) -> Vec<&str> {
    let mut depth = 0i32;
    let ends_item = |character| {
        depth += i32::from("<(".contains(character)) - i32::from(">)".contains(character));
        character == ',' && depth == 0
    };
    list.split_terminator(ends_item).collect()
}

impl Reader<'_> {
    pub(super) fn entry_point(&mut self, module: &mut Module, entry: &Instruction) -> Read<()> {
        self.position = entry.position;
        if entry.operand(0)? != ExecutionModel::Kernel as u32 {
            return unsupported("an entry point that is no kernel");
        }
        let (id, (name, _)) = (entry.operand(1)?, string(entry.after(2))?);
        if module.entry_points.iter().any(|other| other.name == name) {
            return invalid(format_args!("two kernels are named `{name}`"));
        }
        self.add_kernel(module, id, name).map(drop)
    }

    /// The index of the entry point that a function is. One that is enqueued need not have been
    /// declared as one.
    pub(super) fn kernel_index(&mut self, module: &mut Module, id: Id) -> Read<usize> {
        let function = self.functions.get(&id).copied();
        match module.entry_points.iter().position(|entry| Some(entry.function) == function) {
            Some(index) => Ok(index),
            None => self.add_kernel(module, id, format!("{}.block{id}", self.binary.name(id))),
        }
    }

    pub(super) fn is_kernel(&self, id: Id) -> bool {
        self.binary.declared(Op::EntryPoint).any(|entry| entry.operands.get(1) == Some(&id))
    }

    fn add_kernel(&mut self, module: &mut Module, id: Id, name: String) -> Read<usize> {
        let binary = self.binary;
        let function = self.function(module, id)?;
        let mut modes = Modes::default();
        if module.functions[function].result != Type::VOID
            || module.functions[function].linkage == Linkage::Imported
        {
            return invalid(format_args!("the kernel `{name}` returns a value, or has no code"));
        }
        if self.is_kernel(id) {
            module.functions[function].linkage = Linkage::Internal;
        }
        for instruction in binary
            .declared(Op::ExecutionMode)
            .chain(binary.declared(Op::ExecutionModeId))
            .filter(|each| each.operands.first() == Some(&id))
        {
            self.position = instruction.position;
            let mode = instruction.operand(1)?;
            let mut literals = instruction.after(2).to_vec();
            if [ExecutionMode::LocalSizeId, ExecutionMode::LocalSizeHintId]
                .iter()
                .any(|&by_id| by_id as u32 == mode)
            {
                literals = literals
                    .iter()
                    .map(|&id| Ok(self.number(module, id)? as u32))
                    .collect::<Read<_>>()?;
            }
            if mode == ExecutionMode::DenormFlushToZero as u32 && literals == [32] {
                modes.flushes_denormals = true;
            } else if apply_execution_mode(&mut module.types, &mut modes, mode, &literals).is_none()
            {
                return unsupported(
                    ExecutionMode::from_u32(mode).map_or("this execution mode".into(), |mode| {
                        format!("the execution mode {mode:?} {literals:?}")
                    }),
                );
            }
        }
        let [types, qualifiers] = ["type", "type_qual"].map(|topic| {
            let prefix = format!("kernel_arg_{topic}.{name}.");
            let mut strings =
                binary.declared(Op::String).filter_map(|each| string(each.operands).ok());
            strings
                .find_map(|(text, _)| text.strip_prefix(&prefix).map(str::to_owned))
                .unwrap_or_default()
        });
        let (types, qualifiers) = (items(&types), items(&qualifiers));
        for (index, parameter) in self.parameters(id)?.iter().enumerate() {
            let [type_name, qualifiers] =
                [&types, &qualifiers].map(|list| list.get(index).copied().unwrap_or(""));
            modes.arguments.push(self.argument(module, parameter, type_name, qualifiers)?);
        }
        module.entry_points.push(EntryPoint {
            name,
            function,
            stage: Stage::Kernel,
            interface: Vec::new(),
            modes,
            span: Span::NONE,
        });
        Ok(module.entry_points.len() - 1)
    }

    pub(super) fn has_attribute(
        &self,
        parameter: Id,
        attribute: FunctionParameterAttribute,
    ) -> bool {
        self.binary
            .decorations(parameter)
            .any(|found| found == (Decoration::FuncParamAttr, &[attribute as u32]))
    }

    fn argument(
        &mut self,
        module: &mut Module,
        parameter: &Instruction,
        type_name: &str,
        qualifiers: &str,
    ) -> Read<KernelArgument> {
        use FunctionParameterAttribute::{ByVal, NoAlias, NoWrite, Sext, Zext};
        let id = parameter.id;
        let pointee =
            self.pointee(parameter.ty).map(|pointee| self.layout(module, pointee)).transpose()?;
        let extension = [(Sext, NumberKind::Signed), (Zext, NumberKind::Unsigned)]
            .into_iter()
            .find(|row| self.has_attribute(id, row.0));
        Ok(KernelArgument {
            name: self.binary.name(id),
            type_name: type_name.into(),
            is_const: qualifiers.contains("const")
                || type_name.is_empty() && self.has_attribute(id, NoWrite),
            is_volatile: qualifiers.contains("volatile")
                || self.binary.decoration(id, Decoration::Volatile).is_some(),
            is_restrict: qualifiers.contains("restrict") || self.has_attribute(id, NoAlias),
            pointee: pointee
                .filter(|pointee| {
                    pointee.ty != Type::VOID && pointee.size > 0 && !self.has_attribute(id, ByVal)
                })
                .map(|pointee| pointee.ty),
            alignment: self.binary.alignment(id).or(pointee
                .filter(|_| self.has_attribute(id, ByVal))
                .map(|pointee| pointee.alignment)),
            kind: extension
                .map(|row| row.1)
                .or(Number::with_components_from_name(type_name).map(|numbers| numbers.0.kind())),
        })
    }
}
