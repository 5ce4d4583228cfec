//! From the checked program to IR: one function for each entry point, and those of [`functions`].
//!
//! HLSL has no recursion and no pointers, so other calls are inlined here, and every local but an array
//! goes straight into SSA variables. Read-only memory is not loaded until a scalar or vector of it
//! is needed (see [`place`]), so passing a large constant buffer from function to function costs
//! nothing.

mod call;
mod convert;
mod copy;
mod debug;
mod entry;
mod expression;
mod functions;
mod globals;
mod inline_spirv;
mod nodes;
mod passed;
mod place;
mod semantic_rules;
mod statement;
mod statics;
mod switch;
mod varying;

use lanec_ir::{self as ir, Builder, Construct, Module, Scalar};
use lanec_source::{Diagnostic, Interner, Span};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::convert::conversion;
pub(crate) use self::functions::{symbol, why_not_callable};
use self::globals::Globals;
pub(crate) use self::place::{Address, Memory, Operand, Place, View};
use crate::Options;
use crate::layout::{TypeCache, TypeMaker};
use crate::select_entry::Selection;
use crate::tree::{ExprId, FunctionId, Program, VariableId};
use crate::types::{Kind, Ty};

/// The most expressions that are lowered, and instructions that are made, for one entry point.
const MAX_WORK: usize = 4_000_000;
/// The deepest that statements and expressions may nest, counted through all calls.
const MAX_DEPTH: u32 = 20_000;

/// What lowering reads and never changes.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) program: &'a Program,
    pub(crate) names: &'a Interner,
    pub(crate) options: &'a Options,
}

/// What the functions of one module share.
#[derive(Default)]
pub(crate) struct Shared {
    types: TypeCache,
    globals: Globals,
    descriptions: debug::Descriptions,
    /// The static variables that each function writes, itself or through its callees.
    written_statics: FxHashMap<FunctionId, Vec<VariableId>>,
    /// The pixel inputs, by semantic, of which `GetAttributeAtVertex` reads all three vertices.
    pub(crate) per_vertex_inputs: Vec<(String, u32)>,
    lasting: statics::Lasting,
    /// The real functions that have been made, and those that are being made.
    callees: FxHashMap<FunctionId, functions::Callee>,
    open_callees: Vec<FunctionId>,
    /// The functions that are exported under their own names.
    exported: FxHashSet<FunctionId>,
    /// The stage of the module, if it is one shader and nothing else.
    only_stage: Option<ir::Stage>,
    errors: Vec<Diagnostic>,
    error_spans: FxHashSet<Span>,
}

pub(crate) struct Lowerer<'a, 'm> {
    pub(crate) program: &'a Program,
    pub(crate) options: &'a Options,
    pub(crate) ir: Builder<'m>,
    pub(crate) shared: &'a mut Shared,
    pub(crate) stage: ir::Stage,
    pub(crate) interface: entry::Interface,
    /// Whether the code being made is a hull shader's patch-constant function.
    is_per_patch: bool,
    names: &'a Interner,
    /// Sparse, since evaluating one constant makes a lowerer too.
    places: FxHashMap<VariableId, Place>,
    frame: Frame,
    /// The functions being inlined, from the outside in.
    callers: Vec<FunctionId>,
    /// The same functions, if they are being described to a debugger.
    activations: Vec<debug::Activation>,
    work: usize,
    depth: u32,
    is_abandoned: bool,
}

/// Where the jumps of the function being inlined go.
#[derive(Default)]
struct Frame {
    result: Option<Place>,
    on_return: OnReturn,
    breaks: Vec<Construct>,
    /// The loop, or the block around the body of a `do` loop.
    continues: Vec<(ir::Op, Construct)>,
}

#[derive(Clone, Copy, Default)]
enum OnReturn {
    /// The only return is the last statement.
    #[default]
    FallOut,
    Exit(Construct),
    EndShader,
}

pub(crate) fn lower(source: Source, selection: &Selection) -> Result<Module, Vec<Diagnostic>> {
    let mut per_vertex_inputs = Vec::new();
    loop {
        let known_inputs = per_vertex_inputs.len();
        let mut module = Module::default();
        module.debug = source.options.debugging.map(|it| Box::new(ir::DebugInfo::new(it)));
        let mut shared = Shared { per_vertex_inputs, ..Shared::default() };
        if let ([only], []) = (&selection.entries[..], &selection.exports[..]) {
            shared.only_stage = Some(only.stage);
        }
        let keeps_name = |(id, name): &&(FunctionId, String)| {
            source.names.resolve(source.program.functions[*id].name) == name
        };
        shared.exported =
            selection.exports.iter().filter(keeps_name).map(|export| export.0).collect();
        let mut declarer = Lowerer::new(source, &mut module, &mut shared, String::new());
        declarer.declare_globals();
        declarer.declare_lasting_statics(selection);
        for (id, name) in &selection.exports {
            functions::export(source, &mut module, &mut shared, *id, name);
        }
        for entry in &selection.entries {
            entry::lower(source, &mut module, &mut shared, entry);
        }
        // An input's type depends on how it is used, so a newly found use starts over.
        if shared.per_vertex_inputs.len() == known_inputs {
            module.payload_accesses = shared.types.payload_accesses;
            return if shared.errors.is_empty() { Ok(module) } else { Err(shared.errors) };
        }
        per_vertex_inputs = shared.per_vertex_inputs;
    }
}

/// The value of a scalar expression that depends only on constants.
pub(crate) fn evaluate(source: Source, expression: ExprId) -> Option<Scalar> {
    let (mut module, mut shared) = Default::default();
    let mut lowerer = Lowerer::new(source, &mut module, &mut shared, String::new());
    let mut value = lowerer.value(expression);
    if source
        .program
        .type_of(expression)
        .numeric()
        .is_some_and(|number| matches!(number.kind, Kind::Min10Float | Kind::Min16Float))
    {
        value = lowerer.resize_float(value, Kind::Min16Float.ir());
    }
    lowerer.ir.function.scalar(value)
}

impl<'a, 'm> Lowerer<'a, 'm> {
    fn new(
        source: Source<'a>,
        module: &'m mut Module,
        shared: &'a mut Shared,
        name: String,
    ) -> Self {
        let Source { program, names, options } = source;
        let mut builder = Builder::new(module, ir::Function::new(name, ir::Type::VOID));
        builder.float_freedoms = options.float_freedoms;
        Lowerer {
            program,
            options,
            ir: builder,
            shared,
            stage: ir::Stage::Compute,
            interface: entry::Interface::default(),
            is_per_patch: false,
            names,
            places: FxHashMap::default(),
            frame: Frame::default(),
            callers: Vec::new(),
            activations: Vec::new(),
            work: 0,
            depth: 0,
            is_abandoned: false,
        }
    }

    pub(crate) fn types(&mut self) -> TypeMaker<'_> {
        TypeMaker {
            source: &self.program.types,
            names: self.names,
            options: self.options,
            target: &mut self.ir.module.types,
            cache: &mut self.shared.types,
            errors: &mut self.shared.errors,
        }
    }

    pub(crate) fn plain(&mut self, ty: Ty) -> ir::Type {
        self.types().plain(ty)
    }

    pub(crate) fn undefined(&mut self, ty: Ty) -> Place {
        let ty = self.plain(ty);
        Place::Value(self.ir.undefined(ty))
    }

    /// Code is lowered once for each call that reaches it, but its faults are told once.
    pub(crate) fn report(&mut self, diagnostic: Diagnostic) {
        if self.shared.error_spans.insert(diagnostic.span) {
            self.shared.errors.push(diagnostic);
        }
    }

    pub(crate) fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    /// Counts work against the limits, and says whether it may be done.
    fn afford(&mut self, work: u32) -> bool {
        self.work += work as usize;
        let is_too_deep = self.depth > MAX_DEPTH;
        if !self.is_abandoned
            && (is_too_deep || self.work + self.ir.function.instructions.len() > MAX_WORK)
        {
            self.is_abandoned = true;
            let message = match is_too_deep {
                true => format!(
                    "with its calls inlined, this code is nested more than {MAX_DEPTH} deep"
                ),
                false => format!(
                    "with its calls inlined, this shader passes the limit of {MAX_WORK} operations"
                ),
            };
            self.report(Diagnostic::limit(self.ir.span, message));
        }
        !self.is_abandoned
    }
}
