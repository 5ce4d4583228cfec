//! Functions and calls, and what is known of how lanes run them.

use std::fmt::Write;

use lanec_cl_builtins::Overload;
use lanec_ir::{
    AddressSpace, Builtin, EntryPoint, Flags, Function, FunctionId, Linkage, Op, Region, Traits,
    TypeData, Value,
};

use super::control_flow::Flow;
use super::{Operand, Writer, list, quoted};

/// The parts of a function's first line.
#[derive(Default)]
pub struct Header {
    /// Linkage, visibility and calling convention.
    pub kind: &'static str,
    pub parameters: Vec<String>,
    /// Attributes and then metadata, each after a space.
    pub trailer: String,
}

impl<'m> Writer<'m> {
    /// A function that is an entry point is written as that, and again as a plain function if it is called.
    pub(super) fn functions(&mut self) -> String {
        let (module, mut texts) = (self.module, Vec::new());
        let mut is_plain: Vec<bool> =
            module.functions.values().map(|each| each.linkage == Linkage::Exported).collect();
        for function in module.functions.values() {
            function.walk(Region::BODY, &mut |each| {
                if function[each].op == Op::Call {
                    is_plain[function[each].callee().as_u32() as usize] = true;
                } else {
                    self.has_wave_operations |= self.depends_on_lanes(function, each);
                }
            });
        }
        texts.extend(
            module.entry_points.iter().map(|entry| self.definition(entry.function, Some(entry))),
        );
        for ((id, function), is_plain) in module.functions.iter().zip(is_plain) {
            if is_plain && function.linkage != Linkage::Imported {
                texts.push(self.definition(id, None));
            }
        }
        texts.join("\n")
    }

    fn function_name(&self, id: FunctionId) -> String {
        let function = &self.module.functions[id];
        match function.linkage {
            Linkage::Internal => quoted(format!("{}.f{}", function.name, id.as_u32())),
            _ => quoted(&function.name),
        }
    }

    fn definition(&mut self, id: FunctionId, entry: Option<&'m EntryPoint>) -> String {
        let (function, dialect) = (&self.module.functions[id], self.dialect);
        (self.function, self.span, self.flow, self.next_name) =
            (function, function.span, Flow::new(), 0);
        self.entry = entry;
        self.values.clear();
        self.held.clear();
        self.lifetimes = self.find_lifetimes();
        self.is_uniform.clear();
        self.starts_at_null.clear();
        self.allocations.clear();
        function
            .parameters()
            .iter()
            .for_each(|&parameter| self.is_uniform[parameter] = entry.is_some());
        let Header { kind, parameters, trailer } = match entry {
            Some(entry) => dialect.kernel_header(self, entry),
            None => Header {
                kind: match function.linkage {
                    Linkage::Exported if dialect.is_portable() => "dso_local",
                    Linkage::Exported => "protected",
                    _ => "internal",
                },
                parameters: function
                    .parameters()
                    .iter()
                    .map(|&parameter| self.parameter(parameter))
                    .collect(),
                // A call costs a stack and the registers of the worst case.
                trailer: match function.inline {
                    Some(false) => " noinline",
                    None if dialect.is_portable() => "",
                    _ => " alwaysinline",
                }
                .into(),
            },
        };
        self.region(Region::BODY);
        let name = entry.map_or_else(|| self.function_name(id), |entry| quoted(&entry.name));
        let (result, body) = (self.ty(function.result), self.flow.text(&self.allocations));
        let convention = if entry.is_some() { "" } else { dialect.calling_convention() };
        format!(
            "define {kind} {convention}{result} @{name}({}) #0{trailer} {{\n{body}}}\n",
            list(parameters)
        )
    }

    /// Names a parameter of the function, and declares it with its facts.
    pub fn parameter(&mut self, parameter: Value) -> String {
        let operation = self.function[parameter];
        let (operand, facts) = (
            Operand { ty: self.ty(operation.ty), text: self.fresh("%v") },
            self.module.facts(operation.facts),
        );
        let mut text = operand.ty.clone();
        if self.module.types.space(operation.ty).is_some() {
            text += if operation.flags.contains(Flags::NO_ALIAS) { " noalias" } else { "" };
            text.extend(facts.alignment.map(|alignment| format!(" align {alignment}")));
            text.extend(
                facts.dereferenceable_bytes.map(|bytes| format!(" dereferenceable({bytes})")),
            );
        }
        text.extend(
            self.range(&operation)
                .map(|(least, beyond)| format!(" range({least}, {})", beyond.text)),
        );
        _ = write!(text, " {}", operand.text);
        self.define(parameter, operand);
        text
    }

    pub(super) fn direct_call(&mut self, call: Value) -> Operand {
        let (operation, arguments) = (self.function[call], self.operands(call));
        let (ty, name) = (self.ty(operation.ty), self.function_name(operation.callee()));
        let result = format!("{}{ty}", self.dialect.calling_convention());
        if self.module.functions[operation.callee()].linkage == Linkage::Imported {
            self.declare(
                &result,
                &name,
                || list(arguments.iter().map(|argument| &argument.ty)),
                " convergent nounwind",
            );
        }
        self.emit(&ty, format_args!("call {result} @{name}({})", list(arguments)))
    }

    pub(super) fn inline_assembly(&mut self, instruction: Value) -> Operand {
        let (module, operation, arguments) =
            (self.module, self.function[instruction], self.operands(instruction));
        let [text, constraints] =
            operation.immediates.map(|index| quoted(&module.strings[index as usize]));
        let outputs: Option<Vec<String>> = match &module.types[operation.ty] {
            TypeData::Struct(fields) => {
                Some(fields.members.iter().map(|member| self.ty(member.ty)).collect())
            }
            _ => None,
        };
        let ty = outputs
            .as_ref()
            .map_or_else(|| self.ty(operation.ty), |outputs| format!("{{ {} }}", list(outputs)));
        let effect = if operation.flags.contains(Flags::VOLATILE) || ty == "void" {
            "sideeffect "
        } else {
            ""
        };
        let result = self.emit(
            &ty,
            format_args!(
                "call {ty} asm {effect}{text}, {constraints}({}) convergent",
                list(arguments)
            ),
        );
        let Some(outputs) = outputs else { return result };
        let parts = outputs
            .iter()
            .enumerate()
            .map(|(at, ty)| self.emit(ty, format_args!("extractvalue {result}, {at}")));
        let parts: Vec<Operand> = parts.collect();
        self.aggregate(operation.ty, &parts)
    }

    /// Whether an instruction's result depends on which lanes run it. All must reach a barrier or a group's function.
    pub(super) fn depends_on_lanes(&self, function: &Function, instruction: Value) -> bool {
        let operation = &function[instruction];
        match operation.op {
            Op::Barrier => false,
            Op::LibraryEffect => {
                Overload::of(operation).is_some_and(|it| it.name().contains("sub_group"))
            }
            Op::Call => self.has_wave_operations,
            op => op.has(Traits::CONVERGENT),
        }
    }

    /// Whether all lanes agree on a result. None that merges paths or iterations is known to.
    pub(super) fn finds_uniform(&self, instruction: Value) -> bool {
        let (function, operation) = (self.function, &self.function[instruction]);
        let is_uniform =
            |&value: &Value| self.is_uniform[value] || function[value].op.has(Traits::FLOATING);
        match operation.op {
            _ if operation.flags.contains(Flags::UNIFORM) => true,
            Op::Builtin => {
                use Builtin::*;
                matches!(
                    operation.builtin(),
                    GroupId
                        | GroupCount
                        | GroupSize
                        | EnqueuedGroupSize
                        | GlobalSize
                        | GlobalOffset
                        | Dimensions
                )
            }
            // Each lane may have its own memory at one address.
            Op::Load if !self.is_device_memory(function.operands(instruction)[0]) => false,
            _ => operation.is_pure() && function.operands(instruction).iter().all(is_uniform),
        }
    }

    pub(super) fn is_device_memory(&self, pointer: Value) -> bool {
        use AddressSpace::*;
        matches!(
            self.module.types.space(self.function[pointer].ty),
            Some(Global | Constant | Uniform | Storage)
        )
    }
}
