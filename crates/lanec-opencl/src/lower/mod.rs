//! Makes IR of the kernels, and of the functions and variables that they reach.
//!
//! Scalars, vectors and pointers whose address is never taken become SSA values at once. Arrays and
//! records live in memory, and cross a call as the address of a private copy.

mod call;
mod constants;
mod debug;
mod expression;
mod flat;
mod function;
mod globals;
mod initializer;
mod lvalue;
mod operators;
mod statement;
mod types;

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    Builder, Construct, DebugInfo, FunctionScopes, Global, Module, SourceType, Type, Value,
};
use lanec_source::{Context, Diagnostic, Span};
use rustc_hash::FxHashMap;

use self::lvalue::{Lvalue, Memory};
use crate::Options;
use crate::program::{FunctionId, NodeId, Program, Storage, VariableId};
use crate::types::TypeId;

/// The state that lasts while one program is lowered.
struct Unit<'p> {
    program: &'p Program,
    options: &'p Options,
    context: &'p mut Context,
    is_library: bool,
    types: SecondaryMap<TypeId, Option<Type>>,
    source_types: SecondaryMap<TypeId, Option<SourceType>>,
    globals: FxHashMap<VariableId, Global>,
    /// The IR function of each function, and of each kernel or block as an entry point.
    functions: FxHashMap<(FunctionId, bool), lanec_ir::FunctionId>,
    pending_functions: Vec<(FunctionId, bool)>,
    pending_globals: Vec<VariableId>,
}

/// Lowers one function, or one initialiser.
struct Lowerer<'a, 'p, 'm> {
    unit: &'a mut Unit<'p>,
    program: &'p Program,
    builder: &'a mut Builder<'m>,
    frame: &'a mut Frame,
}

#[derive(Default)]
struct Frame {
    /// Only a function with debug information has them.
    scopes: Option<FunctionScopes>,
    variables: FxHashMap<VariableId, Lvalue>,
    /// All automatic variables have their memory from the start, since a jump may pass a
    /// declaration.
    is_flat: bool,
    /// Whether a constant initialiser is being lowered, so that constant objects are read from
    /// their own initialisers.
    is_constant: bool,
    /// The value of each of those initialisers that has been read, and how many are being read now.
    initial_values: FxHashMap<NodeId, Value>,
    open_reads: u32,
    /// The memory that receives the function's result, if that is an aggregate.
    result: Option<Memory>,
    /// The captured variables, if this function is a block.
    captures: Option<(Memory, VariableId)>,
    breaks: Vec<Construct>,
    /// The target of `continue` in each open loop, with whether it is the loop itself or a block
    /// around its body.
    continues: Vec<(Construct, bool)>,
    /// The target of each open assignment, with its lvalue and its old value once they are needed.
    assignments: Vec<(NodeId, Option<(Lvalue, Value)>)>,
}

pub(crate) fn lower(
    context: &mut Context,
    program: &Program,
    options: &Options,
    kernel: Option<&str>,
) -> Module {
    let mut module = Module::with_addresses(options.address_bits);
    module.opencl_version = Some(options.version);
    module.debug = options.debugging.map(|debugging| Box::new(DebugInfo::new(debugging)));
    let defined = || program.functions.iter().filter(|(_, function)| function.definition.is_some());
    let is_library = options.is_library || !defined().any(|(_, function)| function.is_kernel);
    let (types, globals, functions, pending_functions, pending_globals) = Default::default();
    let mut unit = Unit {
        program,
        options,
        context,
        is_library,
        types,
        source_types: SecondaryMap::new(),
        globals,
        functions,
        pending_functions,
        pending_globals,
    };
    for (id, function) in defined() {
        let is_chosen =
            kernel.is_none_or(|name| name == unit.context.names.resolve(function.name.symbol));
        let is_root =
            if function.is_kernel { is_chosen } else { is_library && function.is_visible_outside };
        if is_root {
            unit.function(&mut module, id, function.is_kernel);
        }
    }
    if let Some(name) = kernel.filter(|_| module.entry_points.is_empty()) {
        unit.report(Diagnostic::error(Span::NONE, format!("there is no kernel `{name}`")));
    }
    for (id, variable) in program.variables.iter().filter(|_| is_library) {
        if variable.is_visible_outside && variable.storage == Storage::Static && unit.has_memory(id)
        {
            unit.global(&mut module, id);
        }
    }
    while !unit.pending_functions.is_empty() || !unit.pending_globals.is_empty() {
        for (function, is_entry) in std::mem::take(&mut unit.pending_functions) {
            unit.define_function(&mut module, function, is_entry);
        }
        for variable in std::mem::take(&mut unit.pending_globals) {
            unit.define_global(&mut module, variable);
        }
    }
    module
}

impl<'p> Unit<'p> {
    fn lowerer<'a, 'm>(
        &'a mut self,
        builder: &'a mut Builder<'m>,
        frame: &'a mut Frame,
    ) -> Lowerer<'a, 'p, 'm> {
        Lowerer { program: self.program, unit: self, builder, frame }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.context.diagnostics.push(diagnostic);
    }
}
