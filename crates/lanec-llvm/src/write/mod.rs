//! Our IR as a syntax tree of LLVM IR. A [`Dialect`] supplies what depends on the machine.
//!
//! Addresses are worked out in bytes from our own layouts, so LLVM's idea of a type's size never
//! matters.

mod arithmetic;
mod atomics;
mod constants;
mod control_flow;
mod debug;
mod emitter;
mod functions;
mod large_values;
mod memory;
mod types;

use std::fmt::Display;

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use lanec_ir::{
    AddressSpace, Category, EntryPoint, Function, Global, Module, Op, Scope, Type, TypeData, Value,
};
use lanec_opt::Divergence;
use lanec_source::{DebugSources, Diagnostic, Span};

use self::debug::Describer;
pub use self::emitter::{Emitter, metadata_of};
pub use self::functions::{Header, Parameter};
use self::large_values::AlignedAddress;
pub use crate::tree::Value as Operand;
use crate::tree::{self, Attribute, ConstantKind, GlobalKind};

/// What a machine decides. An operation or a type for which it gives `None` is reported as
/// unsupported.
pub trait Dialect {
    fn triple(&self) -> &'static str;
    fn data_layout(&self) -> &'static str;
    /// A named list of metadata with one node for each text.
    fn named_texts(&self) -> Option<(&'static str, &[String])> {
        None
    }
    /// The name and the value of each module flag.
    fn module_flags(&self) -> Vec<(&'static str, u32)> {
        Vec::new()
    }
    fn space_number(&self, space: AddressSpace) -> Option<u32>;
    /// Whether pointers into a space have 32 bits, and a null whose bits are all set.
    fn is_narrow(&self, space: AddressSpace) -> bool;
    /// The space of the pointer that stands for an image, a sampler or another object.
    fn object_space(&self, module: &Module, ty: Type) -> Option<AddressSpace>;
    /// The type of an object, where that is not a pointer.
    fn object_type(&self, _out: &mut Emitter, _object: &TypeData) -> Option<tree::Type> {
        None
    }
    /// The calling convention of the functions that are not kernels, unless it is the default.
    fn calling_convention(&self) -> Option<&'static str> {
        None
    }
    /// What LLVM's own code generator needs to be told. It is absent where another compiler takes
    /// the module, which then decides what to inline and how to keep lanes together.
    fn code_generator(&self) -> Option<&'static CodeGenerator>;
    /// The name of a synchronisation scope. The widest has none.
    fn sync_scope(&self, scope: Scope) -> Option<&'static str>;
    /// The attributes that every function has.
    fn attributes(&self, out: &mut Emitter) -> Vec<Attribute>;
    /// Describes a kernel, and may write code at its start.
    fn kernel_header(&self, writer: &mut Writer, entry: &EntryPoint) -> Header;
    /// Writes an instruction for which LLVM has no portable form.
    fn instruction(&self, writer: &mut Writer, instruction: Value) -> Option<Operand>;
}

pub struct CodeGenerator {
    /// The attachment that marks an address on which all lanes agree.
    pub uniform_attachment: &'static str,
    /// The constraints of an empty piece of assembly that gives back an `i32`, as if each lane had
    /// its own.
    pub opaque_constraints: &'static str,
    /// The constraint of an input that may differ between lanes.
    pub input_constraint: &'static str,
    /// An instruction that does nothing.
    pub no_operation: &'static str,
}

pub struct Writer<'m> {
    pub module: &'m Module,
    pub function: &'m Function,
    pub out: Emitter,
    /// Where errors are reported.
    pub span: Span,
    dialect: &'m dyn Dialect,
    state: FunctionState,
    describer: Option<Describer<'m>>,
    /// Whether any call may reach a wave operation.
    has_wave_operations: bool,
    types: SecondaryMap<Type, Option<tree::Type>>,
    /// The variables that have been used, each with its place in the tree.
    variables: IndexMap<Global, tree::Global>,
    errors: Vec<Diagnostic>,
}

/// What the writer knows of the function at hand.
#[derive(Default)]
struct FunctionState {
    values: SecondaryMap<Value, Option<Operand>>,
    /// The memory that holds each large value. These are not among `values`.
    in_memory: SecondaryMap<Value, Option<AlignedAddress>>,
    /// This is absent if the module is not for a code generator, which alone would use it.
    divergence: Option<Divergence>,
    /// The addresses that are steps from the null pointer, as in `offsetof`.
    starts_at_null: SecondaryMap<Value, bool>,
    /// For each loop around the code at hand, whether it has had a wave operation so far.
    open_loops: Vec<bool>,
}

/// Writes a module that has been made legal for the dialect. Debug information needs the sources.
pub fn write(
    module: &Module,
    dialect: &dyn Dialect,
    sources: Option<&DebugSources>,
) -> Result<tree::Module, Vec<Diagnostic>> {
    let none = Function::default();
    let mut out = Emitter::default();
    let describer = sources.and_then(|sources| Describer::new(&mut out, module, sources, dialect));
    let mut writer = Writer {
        module,
        function: &none,
        out,
        describer,
        span: Span::NONE,
        dialect,
        state: FunctionState::default(),
        has_wave_operations: false,
        types: SecondaryMap::new(),
        variables: IndexMap::new(),
        errors: Vec::new(),
    };
    writer.functions();
    writer.define_variables();
    writer.describe_module();
    if writer.errors.is_empty() { Ok(writer.out.tree) } else { Err(writer.errors) }
}

impl Writer<'_> {
    fn describe_module(&mut self) {
        let mut flags = self.dialect.module_flags();
        flags.extend(self.finish_description());
        let out = &mut self.out;
        out.tree.triple = Some(out.symbol(self.dialect.triple()));
        out.tree.data_layout = Some(out.symbol(self.dialect.data_layout()));
        let attributes = self.dialect.attributes(out);
        let shared = out.attributes(&attributes);
        out.tree.attribute_groups.extend(shared.map(|list| (0, list)));

        // The first operand of a flag says that modules which disagree on it cannot be linked.
        let flags = flags.into_iter().map(|(name, value)| {
            let operands = vec![
                out.number_metadata(32, 1),
                out.text_metadata(name),
                out.number_metadata(32, value.into()),
            ];
            out.node(operands)
        });
        let flags: Vec<_> = flags.collect();
        let version = self.module.opencl_version.map(|version| {
            let operands =
                [version / 100, version / 10 % 10].map(|part| out.number_metadata(32, part.into()));
            out.node(operands.into())
        });
        let texts = self.dialect.named_texts().map(|(name, texts)| {
            let nodes = texts.iter().map(|text| {
                let text = out.text_metadata(text);
                out.node(vec![text])
            });
            (name, nodes.collect())
        });
        let standard =
            [("llvm.module.flags", flags), ("opencl.ocl.version", Vec::from_iter(version))];
        for (name, nodes) in standard.into_iter().chain(texts) {
            let name = out.symbol(name);
            out.tree.named_metadata.extend((!nodes.is_empty()).then_some((name, nodes)));
        }

        let tree::Module { order, globals, .. } = &mut out.tree;
        order.sort_by_key(|&global| match &globals[global].kind {
            GlobalKind::Function(function) => 1 + u8::from(function.layout.is_empty()),
            _ => 0,
        });
    }

    /// Reports what cannot be written, and gives a placeholder so that writing can go on.
    pub fn unsupported(&mut self, what: impl Display) -> Operand {
        self.report(Diagnostic::unsupported(self.span, what));
        let pointer = self.out.tree.types.pointer(0);
        self.out.constant(pointer, ConstantKind::Poison)
    }

    pub fn report(&mut self, error: Diagnostic) {
        if self.errors.last().is_none_or(|last| last.span != error.span) {
            self.errors.push(error);
        }
    }

    pub fn operand(&mut self, value: Value) -> Operand {
        if let Some(AlignedAddress { address, alignment }) = self.state.in_memory[value] {
            let ty = self.type_of(value);
            return self.out.load(ty, address, alignment);
        }
        self.state.values[value].unwrap_or_else(|| self.floating(value))
    }

    pub fn operands(&mut self, instruction: Value) -> Vec<Operand> {
        self.function.operands(instruction).iter().map(|&value| self.operand(value)).collect()
    }

    pub fn type_of(&mut self, value: Value) -> tree::Type {
        self.ty(self.function[value].ty)
    }

    pub fn define(&mut self, value: Value, operand: Operand) {
        self.state.values[value] = Some(operand);
    }

    fn instruction(&mut self, instruction: Value) {
        let op = self.function[instruction].op;
        self.span = self.function.span_of(instruction);
        self.locate(instruction);
        if self.large_value(instruction).is_some() {
            return;
        }
        let dialect = self.dialect;
        let result = dialect.instruction(self, instruction).or_else(|| self.portable(instruction));
        let result = result.unwrap_or_else(|| {
            self.unsupported(format_args!("`{}` on this target", op.info().name))
        });
        self.define(instruction, result);
    }

    fn portable(&mut self, instruction: Value) -> Option<Operand> {
        let op = self.function[instruction].op;
        Some(match op {
            Op::Call => self.direct_call(instruction),
            Op::Stop => self.stop(instruction),
            Op::InlineAssembly => self.inline_assembly(instruction),
            Op::PointerToInt | Op::IntToPointer | Op::SpaceCast => {
                self.pointer_conversion(instruction)
            }
            Op::Local | Op::Member | Op::Element | Op::Offset => self.address(instruction),
            _ => match op.category() {
                Category::Composite => self.composite(instruction)?,
                Category::Memory => self.access(instruction),
                Category::Synchronization => self.synchronization(instruction)?,
                Category::Intrinsic => self.machine_intrinsic(instruction),
                _ => self.arithmetic(instruction)?,
            },
        })
    }
}
