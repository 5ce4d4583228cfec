//! Our IR as the text of LLVM IR. A [`Dialect`] supplies what depends on the machine.
//!
//! Addresses are worked out in bytes from our own layouts, so LLVM's idea of a type's size never matters.

mod arithmetic;
mod atomics;
mod constants;
mod control_flow;
mod functions;
mod large_values;
mod lifetimes;
mod memory;
mod types;

use std::fmt::{self, Display, Write};

use cranelift_entity::SecondaryMap;
use indexmap::{IndexMap, IndexSet};
use lanec_ir::{
    AddressSpace, EntryPoint, Function, Global, Module, Op, Scope, Traits, Type, TypeData, Value,
};
use lanec_source::{Diagnostic, Span};

pub use self::constants::quoted;
use self::control_flow::Flow;
pub use self::functions::Header;
use self::large_values::Held;
use self::lifetimes::Lifetimes;

/// What a machine decides. An operation or type for which it gives `None` is reported as unsupported.
pub trait Dialect {
    /// The lines that open the module.
    fn preamble(&self) -> String;
    /// The operands of each.
    fn module_flags(&self) -> Vec<String>;
    fn space_number(&self, space: AddressSpace) -> Option<u32>;
    /// Whether pointers into a space have 32 bits, and a null whose bits are all set.
    fn is_narrow(&self, space: AddressSpace) -> bool;
    /// The space of the pointer that stands for an image, a sampler or another object.
    fn object_space(&self, module: &Module, ty: Type) -> Option<AddressSpace>;
    /// The type of an object, where that is not a pointer.
    fn object_type(&self, _object: &TypeData) -> Option<String> {
        None
    }
    /// What stands before the result in the definition, declaration and calls of a function that is no kernel.
    fn calling_convention(&self) -> &'static str {
        ""
    }
    /// Whether another compiler takes the text. It then decides what to inline and how to keep lanes together, so
    /// none of the hints and guards for LLVM's own code generator are written.
    fn is_portable(&self) -> bool {
        false
    }
    /// Empty for the widest.
    fn sync_scope(&self, scope: Scope) -> &'static str;
    /// The attachment that marks an address on which all lanes agree.
    fn uniform_attachment(&self) -> &'static str {
        ""
    }
    /// The constraints of an empty piece of assembly that gives back an `i32`, as if each lane had its own.
    fn opaque_constraints(&self) -> &'static str {
        ""
    }
    /// Those of every function.
    fn attributes(&self) -> String;
    /// Describes a kernel, and may write code at its start.
    fn kernel_header(&self, writer: &mut Writer, entry: &EntryPoint) -> Header;
    /// Writes an instruction, unless LLVM has a portable form for it.
    fn instruction(&self, writer: &mut Writer, instruction: Value) -> Option<Operand>;
}

/// A value with its type. It displays as both.
#[derive(Clone, Debug, Default)]
pub struct Operand {
    pub ty: String,
    pub text: String,
}

impl Operand {
    pub fn new(ty: impl Display, text: impl Display) -> Operand {
        Operand { ty: ty.to_string(), text: text.to_string() }
    }
}

impl Display for Operand {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.ty, self.text)
    }
}

pub struct Writer<'m> {
    pub module: &'m Module,
    pub function: &'m Function,
    /// Set while the function is written as a kernel.
    pub entry: Option<&'m EntryPoint>,
    /// Where errors are reported.
    pub span: Span,
    dialect: &'m dyn Dialect,
    values: SecondaryMap<Value, Option<Operand>>,
    /// Where each large value lies. These are not among `values`.
    held: SecondaryMap<Value, Option<Held>>,
    /// The definitions of the large constants that are stored.
    tables: String,
    lifetimes: Lifetimes,
    is_uniform: SecondaryMap<Value, bool>,
    /// The addresses that are steps from the null pointer, as in `offsetof`.
    starts_at_null: SecondaryMap<Value, bool>,
    /// Whether a call may reach one.
    has_wave_operations: bool,
    next_name: u32,
    flow: Flow,
    allocations: String,
    type_names: SecondaryMap<Type, Option<String>>,
    type_definitions: String,
    used_globals: IndexSet<Global>,
    declarations: IndexMap<String, String>,
    nodes: IndexSet<String>,
    errors: Vec<Diagnostic>,
}

/// Writes a module that the optimiser has made legal.
pub fn write(module: &Module, dialect: &dyn Dialect) -> Result<String, Vec<Diagnostic>> {
    let none = Function::default();
    let mut writer = Writer {
        module,
        function: &none,
        entry: None,
        span: Span::NONE,
        dialect,
        values: SecondaryMap::new(),
        held: SecondaryMap::new(),
        tables: String::new(),
        lifetimes: Lifetimes::default(),
        is_uniform: SecondaryMap::new(),
        starts_at_null: SecondaryMap::new(),
        has_wave_operations: false,
        next_name: 0,
        flow: Flow::default(),
        allocations: String::new(),
        type_names: SecondaryMap::new(),
        type_definitions: String::new(),
        used_globals: IndexSet::new(),
        declarations: IndexMap::new(),
        nodes: IndexSet::new(),
        errors: Vec::new(),
    };
    let functions = writer.functions();
    let globals = writer.globals();
    let version = module.opencl_version.map(|version| {
        let node = writer.node(format!("i32 {}, i32 {}", version / 100, version / 10 % 10));
        format!("!opencl.ocl.version = !{{{node}}}\n")
    });
    let flags = list(dialect.module_flags().into_iter().map(|flag| writer.node(flag)));
    let declarations = writer.declarations.into_values().collect();
    let nodes = writer
        .nodes
        .iter()
        .enumerate()
        .map(|(number, node)| format!("!{number} = !{{{node}}}\n"))
        .collect();
    let attributes = format!("attributes #0 = {{ {} }}\n", dialect.attributes());
    let sections = [
        dialect.preamble(),
        writer.type_definitions,
        globals,
        writer.tables,
        functions,
        declarations,
        attributes,
        format!("!llvm.module.flags = !{{{flags}}}\n{}", version.unwrap_or_default()),
        nodes,
    ];
    let sections: Vec<String> =
        sections.into_iter().filter(|section| !section.is_empty()).collect();
    if writer.errors.is_empty() { Ok(sections.join("\n")) } else { Err(writer.errors) }
}

/// Items with commas between them.
pub fn list(items: impl IntoIterator<Item: Display>) -> String {
    let mut text = String::new();
    for item in items {
        _ = write!(text, "{}{item}", if text.is_empty() { "" } else { ", " });
    }
    text
}

impl Writer<'_> {
    /// Reports what cannot be written, and gives a value to go on with.
    pub fn unsupported(&mut self, what: impl Display) -> Operand {
        self.report(Diagnostic::unsupported(self.span, what));
        Operand::default()
    }

    pub fn report(&mut self, error: Diagnostic) {
        if self.errors.last().is_none_or(|last| last.span != error.span) {
            self.errors.push(error);
        }
    }

    /// The name of the metadata tuple with these operands.
    pub fn node(&mut self, operands: String) -> String {
        format!("!{}", self.nodes.insert_full(operands).0)
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.next_name += 1;
        format!("{prefix}{}", self.next_name)
    }

    /// Writes an instruction, whose result has a type that may be `void`.
    pub fn emit(&mut self, ty: &str, instruction: impl Display) -> Operand {
        let name = if ty == "void" { String::new() } else { self.fresh("%v") };
        _ = writeln!(
            self.flow.code(),
            "  {name}{}{instruction}",
            if name.is_empty() { "" } else { " = " }
        );
        Operand { ty: ty.into(), text: name }
    }

    /// Adds metadata to the latest instruction.
    pub fn attach(&mut self, kind: &str, operands: String) {
        let (node, code) = (self.node(operands), self.flow.code());
        code.pop();
        _ = writeln!(code, ", !{kind} {node}");
    }

    pub fn binary(&mut self, opcode: &str, left: &Operand, right: impl Display) -> Operand {
        self.emit(&left.ty, format_args!("{opcode} {left}, {right}"))
    }

    pub fn cast(&mut self, opcode: &str, value: &Operand, ty: &str) -> Operand {
        if value.ty == ty {
            value.clone()
        } else {
            self.emit(ty, format_args!("{opcode} {value} to {ty}"))
        }
    }

    pub fn select(&mut self, condition: &Operand, yes: &Operand, no: impl Display) -> Operand {
        self.emit(&yes.ty, format_args!("select {condition}, {yes}, {} {no}", yes.ty))
    }

    /// Makes a vector.
    pub fn vector(&mut self, lanes: &[Operand]) -> Operand {
        let empty = Operand::new(format!("<{} x {}>", lanes.len(), lanes[0].ty), "poison");
        lanes.iter().enumerate().fold(empty, |vector, (index, lane)| {
            self.emit(&vector.ty, format_args!("insertelement {vector}, {lane}, i32 {index}"))
        })
    }

    /// Declares a function unless that was done, with attributes that an intrinsic does not need.
    pub fn declare(
        &mut self,
        ty: &str,
        name: &str,
        parameters: impl FnOnce() -> String,
        attributes: &str,
    ) {
        if !self.declarations.contains_key(name) {
            self.declarations.insert(
                name.into(),
                format!("declare {ty} @{name}({}){attributes}\n", parameters()),
            );
        }
    }

    /// Calls an intrinsic, or a function that has been declared.
    pub fn call(&mut self, ty: &str, name: &str, arguments: &[Operand]) -> Operand {
        self.call_with("", ty, name, arguments)
    }

    /// `flags` is empty, or ends in a space.
    pub fn call_with(
        &mut self,
        flags: &str,
        ty: &str,
        name: &str,
        arguments: &[Operand],
    ) -> Operand {
        self.declare(ty, name, || list(arguments.iter().map(|argument| &argument.ty)), "");
        self.emit(ty, format_args!("call {flags}{ty} @{name}({})", list(arguments)))
    }

    pub fn operand(&mut self, value: Value) -> Operand {
        if let Some(held) = self.held[value].clone() {
            return self.load_held(self.function[value].ty, &held);
        }
        self.values[value].clone().unwrap_or_else(|| self.floating(value))
    }

    pub fn operands(&mut self, instruction: Value) -> Vec<Operand> {
        self.function.operands(instruction).iter().map(|&value| self.operand(value)).collect()
    }

    pub fn define(&mut self, value: Value, operand: Operand) {
        self.values[value] = Some(operand);
    }

    fn instruction(&mut self, instruction: Value) {
        let (op, dialect) = (self.function[instruction].op, self.dialect);
        self.span = self.function.span_of(instruction);
        if op.has(Traits::CONSTRUCT | Traits::TERMINATOR) {
            return self.control_flow(instruction);
        }
        self.note_lane_dependence(instruction);
        self.is_uniform[instruction] = self.finds_uniform(instruction);
        if self.large_value(instruction).is_some() {
            return;
        }
        let result = match op {
            Op::Call => Some(self.direct_call(instruction)),
            Op::InlineAssembly => Some(self.inline_assembly(instruction)),
            Op::Construct | Op::Extract | Op::Insert | Op::Swizzle => {
                Some(self.composite(instruction))
            }
            Op::PointerToInt | Op::IntToPointer | Op::SpaceCast => {
                Some(self.pointer_conversion(instruction))
            }
            Op::Local | Op::Member | Op::Element | Op::Offset => Some(self.address(instruction)),
            Op::Load | Op::Store | Op::CopyBytes => Some(self.access(instruction)),
            Op::AtomicLoad | Op::AtomicStore | Op::Atomic | Op::CompareExchange => {
                Some(self.atomic(instruction))
            }
            _ => dialect.instruction(self, instruction).or_else(|| self.arithmetic(instruction)),
        };
        let result = result.unwrap_or_else(|| {
            self.unsupported(format_args!("`{}` on this target", op.info().name))
        });
        self.define(instruction, result);
    }
}
