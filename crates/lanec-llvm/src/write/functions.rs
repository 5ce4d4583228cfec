//! Functions and calls.

use cranelift_entity::SecondaryMap;
use lanec_ir::{EntryPoint, Flags, FunctionId, Linkage, Op, Region, Scope, TypeData, Value};
use lanec_opt::Divergence;

use super::{FunctionState, Operand, Writer};
use crate::tree::{
    self, Align, Attachment, Attribute, BlockData, GlobalData, GlobalKind, InlineAssembly,
    Interface, Local, TypeKind, Visibility,
};

pub struct Parameter {
    pub local: Local,
    pub attributes: Vec<Attribute>,
}

/// What a function's first line says, apart from its name and its result.
#[derive(Default)]
pub struct Header {
    pub calling_convention: Option<&'static str>,
    pub is_protected: bool,
    pub parameters: Vec<Parameter>,
    pub attributes: Vec<Attribute>,
    pub attachments: Vec<Attachment>,
}

impl<'m> Writer<'m> {
    /// A function that is an entry point is written as that, and again as a plain function if it is
    /// called.
    pub(super) fn functions(&mut self) {
        let module = self.module;
        let mut is_called = SecondaryMap::new();
        for function in module.functions.values() {
            function.walk(Region::BODY, &mut |value| match function[value].op {
                Op::Call => is_called[function[value].callee()] = true,
                op => self.has_wave_operations |= self.depends_on_lanes(op),
            });
        }
        module.entry_points.iter().for_each(|entry| self.definition(entry.function, Some(entry)));
        for (id, function) in &module.functions {
            if function.linkage == Linkage::Exported
                || function.linkage == Linkage::Internal && is_called[id]
            {
                self.definition(id, None);
            }
        }
    }

    fn function_name(&self, id: FunctionId) -> String {
        let function = &self.module.functions[id];
        match function.linkage {
            Linkage::Internal => format!("{}.f{}", function.name, id.as_u32()),
            _ => function.name.clone(),
        }
    }

    fn definition(&mut self, id: FunctionId, entry: Option<&'m EntryPoint>) {
        let function = &self.module.functions[id];
        let dialect = self.dialect;
        self.function = function;
        self.span = function.span;
        let analyse =
            |_| Divergence::new(&self.module.types, function, Scope::Wave, entry.is_some());
        self.state = FunctionState {
            divergence: dialect.code_generator().map(analyse),
            ..FunctionState::default()
        };
        self.out.block = Some(self.out.function.blocks.push(BlockData::default()));
        let subprogram = self.describe_function();
        let header = match entry {
            Some(entry) => dialect.kernel_header(self, entry),
            None => self.plain_header(),
        };
        self.body();

        let parameters: Vec<Local> = header.parameters.iter().map(|it| it.local).collect();
        let operands: Vec<Operand> = parameters.iter().copied().map(Operand::Local).collect();
        let result = self.ty(function.result);
        let name = entry.map_or_else(|| self.function_name(id), |entry| entry.name.clone());
        let out = &mut self.out;
        let ty = out.function_type(result, &operands, false);
        let interface = Interface {
            calling_convention: header.calling_convention.map(|name| out.symbol(name)),
            function_attributes: out
                .attributes(&[&[Attribute::Group(0)], &header.attributes[..]].concat()),
            result_attributes: None,
            parameter_attributes: header
                .parameters
                .iter()
                .map(|it| out.attributes(&it.attributes))
                .collect(),
        };
        let body = tree::Function { interface, parameters, ..std::mem::take(&mut out.function) };
        let defined = GlobalData {
            visibility: if header.is_protected {
                Visibility::Protected
            } else {
                Visibility::Default
            },
            attachments: header.attachments.into_iter().chain(subprogram).collect(),
            ..GlobalData::new(Some(out.symbol(&name)), ty, GlobalKind::Function(body))
        };
        // An earlier call may have declared it.
        let global = out.global(&name, |name| {
            GlobalData::new(name, ty, GlobalKind::Function(Default::default()))
        });
        out.tree.globals[global] = defined;
        if entry.is_none() {
            self.set_linkage(global, function.linkage);
        }
    }

    fn plain_header(&mut self) -> Header {
        let function = self.function;
        let inlining: &[&str] = match function.inline {
            Some(false) => &["noinline"],
            None if self.dialect.code_generator().is_none() => &[],
            // A call costs a stack, and the registers of the worst case.
            _ => &["alwaysinline"],
        };
        Header {
            calling_convention: self.dialect.calling_convention(),
            parameters: function.parameters().iter().map(|&value| self.parameter(value)).collect(),
            attributes: self.out.keywords(inlining),
            ..Header::default()
        }
    }

    /// Defines a parameter of the function, with its facts as attributes.
    pub fn parameter(&mut self, parameter: Value) -> Parameter {
        let operation = self.function[parameter];
        let facts = self.module.facts(operation.facts);
        let ty = self.ty(operation.ty);
        let local = self.out.new_local(ty);
        self.define(parameter, Operand::Local(local));
        let mut attributes = Vec::new();
        if self.module.types.space(operation.ty).is_some() {
            if operation.flags.contains(Flags::NO_ALIAS) {
                attributes = self.out.keywords(&["noalias"]);
            }
            attributes.extend(
                facts.alignment.and_then(|bytes| Align::new(bytes.into())).map(Attribute::Align),
            );
            let bytes = facts.dereferenceable_bytes;
            attributes.extend(
                bytes.map(|bytes| self.out.keyword_with("dereferenceable", &bytes.to_string())),
            );
        }
        if let Some([least, beyond]) = self.range(&operation) {
            let argument = format!("i{} {}, {}", least.ty.bits(), least.signed(), beyond.signed());
            attributes.push(self.out.keyword_with("range", &argument));
        }
        Parameter { local, attributes }
    }

    pub(super) fn direct_call(&mut self, call: Value) -> Operand {
        let name = self.function_name(self.function[call].callee());
        let result = self.type_of(call);
        let arguments = self.operands(call);
        let attributes = self.out.keywords(&["convergent", "nounwind"]);
        let interface = Interface {
            calling_convention: self.dialect.calling_convention().map(|name| self.out.symbol(name)),
            function_attributes: self.out.attributes(&attributes),
            ..Interface::default()
        };
        self.out.call_named(&name, result, interface, None, &arguments)
    }

    pub(super) fn inline_assembly(&mut self, instruction: Value) -> Operand {
        let module = self.module;
        let operation = self.function[instruction];
        // Several outputs come as a plain struct, where ours are packed.
        let outputs: Option<Vec<tree::Type>> = match &module.types[operation.ty] {
            TypeData::Struct(fields) => {
                Some(fields.members.iter().map(|member| self.ty(member.ty)).collect())
            }
            _ => None,
        };
        let ty = match &outputs {
            Some(outputs) => self.out.struct_type(outputs, false),
            None => self.ty(operation.ty),
        };
        let assembly = InlineAssembly {
            text: self.out.symbol(&module.strings[operation.text() as usize]),
            constraints: self.out.symbol(&module.strings[operation.constraints() as usize]),
            side_effects: operation.flags.contains(Flags::VOLATILE)
                || self.out.tree.types[ty] == TypeKind::Void,
            options: None,
        };
        let arguments = self.operands(instruction);
        let attributes = self.out.keywords(&["convergent"]);
        let result = self.out.assembly(assembly, ty, &attributes, &arguments);
        let Some(outputs) = outputs else { return result };
        let parts =
            (0..).zip(outputs).map(|(index, ty)| self.out.extract_value(ty, result, &[index]));
        let parts: Vec<Operand> = parts.collect();
        self.assemble(operation.ty, &parts)
    }
}
