//! SPIR-V for OpenCL: physical addresses, typed pointers, calls, and control flow that needs no
//! structure.

mod arithmetic;
mod control_flow;
mod functions;
mod globals;
mod library;
mod limits;
mod lower_operations;
mod memory;
mod pointees;
mod requirements;
mod synchronization;
mod types;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use lanec_ir::{self as ir, Function, FunctionId, Global, Module, Type, Value};
use lanec_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;
use spirv::{AddressingModel, BuiltIn, Capability, MemoryModel, Op, SourceLanguage};

use self::functions::Usage;
pub use self::lower_operations::DESCRIPTION;
use self::pointees::Pointees;
use self::types::StructLayout;
use crate::writer::{Flavour, Id, Version, Writer};

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// The minor version of SPIR-V 1. Without one, the lowest that serves.
    pub version: Option<u8>,
    /// If this is given, the module gets line information.
    pub lines: Option<&'a lanec_source::DebugSources<'a>>,
}

/// Writes a module that the optimiser has made legal. It is changed on the way.
pub fn write(module: &mut Module, options: &Options) -> Result<Vec<u32>, Vec<Diagnostic>> {
    let address_bits = module.address_bits();
    if module.has_logical_pointers() {
        return Err(vec![Diagnostic::unsupported(Span::NONE, "compiling a shader for OpenCL")]);
    }
    lower_operations::lower_operations(module);
    let pointees = pointees::infer(module);
    let none = Function::default();
    let kernel = Kernel {
        address_bits,
        is_version_fixed: options.version.is_some(),
        pointees,
        ..Kernel::default()
    };
    let mut writer = Writer::new(module, &none, Version(options.version.unwrap_or(0)), kernel);
    writer.lines = options.lines;
    writer.whole_module();
    writer.finish()
}

#[derive(Default)]
struct Kernel {
    address_bits: u32,
    is_version_fixed: bool,
    pointees: PrimaryMap<FunctionId, Pointees>,
    /// The function being written.
    current: Option<FunctionId>,

    function_ids: SecondaryMap<FunctionId, Id>,
    usage: SecondaryMap<FunctionId, Usage>,
    global_ids: SecondaryMap<Global, Id>,
    /// The globals whose initialisers are being written.
    open_globals: Vec<Global>,
    /// The globals whose addresses initialisers hold, which any kernel may reach.
    pointed_to: Vec<Id>,
    input_variables: FxHashMap<BuiltIn, Id>,
    layouts: FxHashMap<Type, StructLayout>,
}

type KernelWriter<'m> = Writer<'m, Kernel>;

impl KernelWriter<'_> {
    fn whole_module(&mut self) {
        self.require(Capability::Addresses);
        self.require(Capability::Kernel);
        let is_wide = self.flavour.address_bits == 64;
        let addressing =
            if is_wide { AddressingModel::Physical64 } else { AddressingModel::Physical32 };
        self.sections
            .memory_model
            .push(Op::MemoryModel, &[addressing as u32, MemoryModel::OpenCL as u32]);
        if let Some(version) = self.module.opencl_version {
            let encoded = version / 100 * 100_000 + version % 100 * 100;
            self.sections.sources.push(Op::Source, &[SourceLanguage::OpenCL_C as u32, encoded]);
        }
        self.exported_globals();
        self.functions();
        self.entry_points();
        let globals = self.flavour.global_ids.values().filter(|&&id| id != 0).count();
        self.check_limit(globals, limits::MOST_GLOBALS, "variables outside functions");
    }

    /// Writes any instruction but control flow, and gives its result if it has one.
    fn instruction(&mut self, instruction: Value) -> Id {
        use ir::Op::*;
        match self.function[instruction].op {
            Local | Member | Element | Offset | Load | Store | CopyBytes => {
                self.memory(instruction)
            }
            PointerToInt | IntToPointer | SpaceCast => self.pointer_conversion(instruction),
            AtomicLoad | AtomicStore | Atomic | CompareExchange => self.kernel_atomic(instruction),
            Fence | Barrier => self.fence_or_barrier(instruction),
            Library | LibraryRead | LibraryEffect => self.library_call(instruction),
            ImageSize | ImageLevelCount | ImageSampleCount => self.image_query(instruction),
            Builtin => self.builtin(instruction),
            Call => self.call(instruction),
            Intrinsic | IntrinsicAccess | IntrinsicWave => {
                self.error("this built-in function needs an AMDGPU target")
            }
            InlineAssembly => {
                self.error("SPIR-V cannot hold inline assembly: it needs an AMDGPU target")
            }
            _ => self.computation(instruction),
        }
    }

    fn size_type(&self) -> Type {
        if self.flavour.address_bits == 64 { Type::I64 } else { Type::I32 }
    }
}

impl<'m> Flavour<'m> for Kernel {
    fn reference_type(writer: &mut KernelWriter<'m>, ty: Type) -> Id {
        writer.pointer_or_object_type(ty)
    }

    fn own_type(writer: &mut KernelWriter<'m>, ty: Type) -> Option<Id> {
        writer.laid_out_type(ty)
    }

    fn own_constant(writer: &mut KernelWriter<'m>, value: Value) -> Option<Id> {
        let operation = writer.function[value];
        let function = writer.function;
        match operation.op {
            ir::Op::Address => Some(writer.used_global(operation.global())),
            ir::Op::Composite if writer.module.types.is_aggregate(operation.ty) => {
                let parts = writer.ids(function.operands(value));
                Some(writer.constant_composite(Op::ConstantComposite, operation.ty, &parts))
            }
            ir::Op::Specialized => {
                writer.require_version(1, "a specialisation constant");
                None
            }
            _ => None,
        }
    }
}
