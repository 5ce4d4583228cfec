//! The syntax tree to our IR: the kernels, what the module exports, and all that those reach.
//!
//! A value's type in our IR follows from its operands, and is checked where it is used. So a
//! variable may live in another space than LLVM's type names, and a pointer may turn out to be an
//! image.

mod atomics;
mod calls;
mod function;
mod globals;
mod integers;
mod intrinsics;
mod kernels;
mod memory;
mod objects;
mod operation;
mod types;
mod vectors;
mod wide;

use std::fmt::Display;

use cranelift_entity::SecondaryMap;
use lanec_cl_builtins::{SpaceNumbers, SpirvReader};
use lanec_ir::{self as ir, Builder, FunctionId, Layout};
use lanec_source::{Diagnostic, Span};

use self::calls::Callee;
pub(crate) use self::globals::PIPE_STORAGE;
pub use self::kernels::required_wave_sizes;
use self::objects::Objects;
pub(crate) use self::types::OPAQUE_NAMES;
use crate::tree::{Constant, Function, Global, GlobalKind, Linkage, Local, Module, Type};

/// Why something cannot be translated. It is reported at the reader's current span.
enum Fault {
    Unsupported(String),
    Invalid(String),
    /// The types are valid in LLVM, but their counterparts in our IR do not fit together.
    Types,
}

type Read<T> = Result<T, Fault>;

fn unsupported<T>(what: impl Display) -> Read<T> {
    Err(Fault::Unsupported(what.to_string()))
}

fn invalid<T>(message: impl Display) -> Read<T> {
    Err(Fault::Invalid(message.to_string()))
}

/// The state that lasts while one module is read.
struct Reader<'t> {
    tree: &'t Module,
    spaces: SpaceNumbers,
    address_bits: u32,
    span: Span,
    layouts: SecondaryMap<Type, Option<Layout>>,
    callees: SecondaryMap<Global, Callee<'t>>,
    objects: Objects,
    /// What stands for each constant in the function or initialiser that last used it.
    constants: SecondaryMap<Constant, Option<(Global, ir::Value)>>,
    functions: SecondaryMap<Global, Option<FunctionId>>,
    variables: SecondaryMap<Global, Option<ir::Global>>,
    /// The globals that have been declared so far. They are defined in this order.
    reached: Vec<Global>,
    spirv: SpirvReader,
    warnings: Vec<Diagnostic>,
}

/// Reads one function, or one initialiser.
struct Code<'a, 't, 'm> {
    reader: &'a mut Reader<'t>,
    tree: &'t Module,
    builder: &'a mut Builder<'m>,
    frame: &'a mut Frame<'t>,
}

struct Frame<'t> {
    global: Global,
    function: &'t Function,
    values: SecondaryMap<Local, Option<ir::Value>>,
    /// While an instruction is read for one component, its vectors stand for that component.
    component: Option<u32>,
}

impl<'t> Frame<'t> {
    fn new(global: Global, function: &'t Function) -> Self {
        Frame { global, function, values: SecondaryMap::new(), component: None }
    }
}

/// Translates a module, and also gives its warnings.
pub fn read(tree: &Module) -> Result<(ir::Module, Vec<Diagnostic>), Box<Diagnostic>> {
    let triple = tree.triple.map_or("", |triple| &tree.symbols[triple]);
    let (spaces, address_bits) = match triple.split('-').next().unwrap_or("") {
        name if name == "spir" || name.starts_with("spirv32") => (SpaceNumbers::Spir, 32),
        name if name == "spir64" || name.starts_with("spirv64") => (SpaceNumbers::Spir, 64),
        "amdgcn" => (SpaceNumbers::Amdgpu, 64),
        "" if tree.order.iter().any(|&each| kernels::convention(tree, each) == "amdgpu_kernel") => {
            (SpaceNumbers::Amdgpu, 64)
        }
        "" => (SpaceNumbers::Spir, 64),
        _ => {
            return Err(Diagnostic::error(
                Span::NONE,
                format!("the module is for `{triple}`, not for SPIR, SPIR-V or AMDGPU"),
            )
            .into());
        }
    };
    let (layouts, callees, objects, constants, functions, variables, reached, spirv, warnings) =
        Default::default();
    let span = Span::NONE;
    let mut reader = Reader {
        tree,
        spaces,
        address_bits,
        span,
        layouts,
        callees,
        objects,
        constants,
        functions,
        variables,
        reached,
        spirv,
        warnings,
    };
    match reader.module() {
        Ok(module) => Ok((module, reader.warnings)),
        Err(Fault::Unsupported(what)) => Err(Diagnostic::unsupported(reader.span, what).into()),
        Err(Fault::Invalid(message)) => Err(Diagnostic::error(reader.span, message).into()),
        Err(Fault::Types) => {
            Err(Diagnostic::unsupported(reader.span, "this operation on these types").into())
        }
    }
}

/// Whether the module is for SPIR or SPIR-V, so that no machine can take it as it is.
pub fn is_portable(tree: &Module) -> bool {
    tree.triple.is_some_and(|triple| tree.symbols[triple].starts_with("spir"))
}

impl<'t> Reader<'t> {
    fn module(&mut self) -> Read<ir::Module> {
        let tree = self.tree;
        let mut module = ir::Module::with_addresses(self.address_bits);
        module.opencl_version = kernels::opencl_version(tree);
        tree.order.iter().for_each(|&global| self.callees[global] = self.identify(global));
        self.objects = Objects::infer(self);
        for &global in &tree.order {
            let data = &tree.globals[global];
            let name = tree.name_of(global);
            self.span = data.span;
            let is_exported = self.linkage(global) == ir::Linkage::Exported;
            let is_kernel = kernels::is_kernel(tree, global);
            match &data.kind {
                _ if matches!(name, "llvm.global_ctors" | "llvm.global_dtors") => {
                    return unsupported("a global constructor or destructor");
                }
                _ if name.starts_with("llvm.") => {}
                GlobalKind::Function(function)
                    if is_exported || is_kernel && !function.layout.is_empty() =>
                {
                    self.function(&mut module, global)?;
                }
                GlobalKind::Variable(_) if is_exported => _ = self.variable(&mut module, global)?,
                GlobalKind::Alias(_) if is_exported => {
                    let message =
                        format!("SPIR-V has no aliases, so other modules will not see `{name}`");
                    self.warnings.push(Diagnostic::warning("llvm-alias", data.span, message));
                }
                _ => {}
            }
        }
        for index in 0.. {
            let Some(&global) = self.reached.get(index) else { break };
            self.span = tree.globals[global].span;
            if tree.globals[global].section.is_some() {
                self.ignore(format_args!("the section of `{}`", tree.name_of(global)));
            }
            if !tree.globals[global].trailer.is_empty() {
                self.ignore(format_args!(
                    "what `{}` says for other machines",
                    tree.name_of(global)
                ));
            }
            if matches!(tree.globals[global].linkage, Linkage::Weak | Linkage::Common) {
                self.ignore(format_args!("the weak linkage of `{}`", tree.name_of(global)));
            }
            match &tree.globals[global].kind {
                GlobalKind::Function(function) => {
                    self.define_function(&mut module, global, function)?
                }
                _ => self.define_variable(&mut module, global)?,
            }
        }
        Ok(module)
    }

    fn ignore(&mut self, what: impl Display) {
        let message = format!("{what} is ignored");
        self.warnings.push(Diagnostic::warning("ignored-attributes", self.span, message));
    }

    fn linkage(&self, global: Global) -> ir::Linkage {
        let data = &self.tree.globals[global];
        match (&data.kind, data.linkage) {
            (GlobalKind::Function(function), _) if function.layout.is_empty() => {
                ir::Linkage::Imported
            }
            (GlobalKind::Variable(variable), _) if variable.initializer.is_none() => {
                ir::Linkage::Imported
            }
            _ if data.name.is_none() => ir::Linkage::Internal,
            (_, Linkage::External | Linkage::Weak | Linkage::WeakOdr | Linkage::Common) => {
                ir::Linkage::Exported
            }
            _ => ir::Linkage::Internal,
        }
    }

    fn code<'a, 'm>(
        &'a mut self,
        builder: &'a mut Builder<'m>,
        frame: &'a mut Frame<'t>,
    ) -> Code<'a, 't, 'm> {
        Code { tree: self.tree, reader: self, builder, frame }
    }
}
