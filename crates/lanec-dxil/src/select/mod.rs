//! Selects DXIL's instructions for a function that is legal.
//!
//! A vector, array or struct is the list of its scalars, so making one or taking one apart is no
//! code. Only a long vector stays one value, and counts as one scalar here.

mod arithmetic;
mod atomics;
mod barriers;
mod buffers;
mod built_ins;
mod calls;
mod control;
mod debug;
mod handles;
mod hits;
mod images;
mod needs;
mod nodes;
mod payloads;
mod pointers;
mod rays;
mod routines;
mod scalars;
mod stages;
mod varyings;
mod waves;

use std::fmt::Display;

use cranelift_entity::{EntityRef, SecondaryMap};
use indexmap::IndexMap;
use lanec_ir::{self as ir, Category, Global, Op, Stage, Type, Value};
use lanec_opt::UsedComponents;
use lanec_source::{Diagnostic, Span};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

pub(crate) use self::calls::handle_type;
pub(crate) use self::needs::Needs;
pub(crate) use self::payloads::shaped_type;
pub(crate) use self::routines::passed_type;
use crate::Options;
use crate::bindings::Bindings;
use crate::features::Features;
use crate::llvm::{self, Body, Builder, Kind, Ty, Val};
use crate::model::Demands;
use crate::operations::DxOp;
use crate::routines::Routine;
use crate::signature::Signatures;

type Scalars = SmallVec<[Val; 4]>;

/// What all the functions of a module share.
pub(crate) struct Shared<'a> {
    pub(crate) ir: &'a ir::Module,
    pub(crate) options: &'a Options,
    pub(crate) bindings: Bindings,
    /// In a library, the variable of each resource.
    pub(crate) symbols: Vec<Val>,
    pub(crate) demands: &'a mut Demands,
    pub(crate) errors: Vec<Diagnostic>,
    pub(crate) payload_structs: FxHashMap<Type, Ty>,
    /// In the order of their declarations in the module.
    pub(crate) routines: IndexMap<ir::FunctionId, Routine, FxBuildHasher>,
    declarations: FxHashMap<(DxOp, Ty), (Val, Ty)>,
    /// The private and groupshared variables, and the payloads of amplification shaders.
    variables: FxHashMap<Global, Val>,
    /// One more than each type's number of scalars, once that is known.
    scalar_counts: SecondaryMap<Type, u32>,
    counter_directions: FxHashMap<Global, Op>,
    always_zero: Option<Val>,
    /// The variable that a stop reads.
    nothing: Option<Val>,
}

impl<'a> Shared<'a> {
    pub(crate) fn new(
        ir: &'a ir::Module,
        options: &'a Options,
        bindings: Bindings,
        symbols: Vec<Val>,
        demands: &'a mut Demands,
    ) -> Self {
        Shared {
            ir,
            options,
            bindings,
            symbols,
            demands,
            errors: Vec::new(),
            payload_structs: FxHashMap::default(),
            routines: IndexMap::default(),
            declarations: FxHashMap::default(),
            variables: FxHashMap::default(),
            scalar_counts: SecondaryMap::new(),
            counter_directions: FxHashMap::default(),
            always_zero: None,
            nothing: None,
        }
    }
}

struct Selector<'a, 'm> {
    shared: &'m mut Shared<'a>,
    types: &'a ir::Types,
    function: &'a ir::Function,
    /// It is `None` in a function that is no entry point.
    stage: Option<Stage>,
    node: Option<&'m ir::Node>,
    domain: Option<ir::Domain>,
    signatures: &'m Signatures,
    needs: &'m mut Needs,
    code: Builder<'m>,
    /// Where each value's scalars lie in `scalars`.
    ranges: Vec<Option<(u32, u32)>>,
    scalars: Vec<Val>,
    used: UsedComponents,
    locals: FxHashMap<Value, Val>,
    /// The handle of each resource that is no array, which is made before all the code.
    handles: FxHashMap<Global, Val>,
    payloads: FxHashMap<Global, Val>,
    /// The handles from the heap whose counters are used.
    counted_handles: Vec<Value>,
    /// Before Shader Model 6.6, the variable that says whether this is a helper lane.
    helper_flag: Option<Val>,
    notes: Option<Box<llvm::Notes>>,
    /// The locals that hold variables, each with the instruction before which that was said.
    noted_locals: Vec<(u32, ir::VariablePart, Value)>,
    /// The address that this function's stops read.
    nothing: Option<Val>,

    span: Span,
    is_precise: bool,
}

pub(crate) fn select(
    shared: &mut Shared,
    module: &mut llvm::Module,
    (entry, function): (Option<&ir::EntryPoint>, ir::FunctionId),
    signatures: &Signatures,
    needs: &mut Needs,
) -> Body {
    let types = &shared.ir.types;
    let function = &shared.ir.functions[function];
    let size = function.instructions.len();
    let blocks = ir::flatten(function, &|value| function[value].op.category() == Category::Wave);
    let used = match shared.ir.is_debugged_exhaustively() {
        true => UsedComponents::with_recorded(types, function),
        false => UsedComponents::new(types, function),
    };
    let mut selector = Selector {
        shared,
        types,
        function,
        stage: entry.map(|entry| entry.stage),
        node: entry.and_then(|entry| entry.modes.node.as_deref()),
        domain: entry.and_then(|entry| entry.modes.domain),
        signatures,
        needs,
        code: Builder::new(module, size, blocks.len()),
        ranges: vec![None; size],
        scalars: Vec::with_capacity(size),
        used,
        handles: FxHashMap::default(),
        locals: FxHashMap::default(),
        payloads: FxHashMap::default(),
        counted_handles: Vec::new(),
        helper_flag: None,
        notes: function.debug.as_ref().map(|debug| {
            Box::new(llvm::Notes { root: debug.root, origins: Vec::new(), variables: Vec::new() })
        }),
        noted_locals: Vec::new(),
        nothing: None,

        span: entry.map_or(function.span, |entry| entry.span),
        is_precise: false,
    };

    match entry {
        Some(entry) => selector.receive_payloads(entry),
        None => selector.receive_parameters(),
    }
    selector.survey(&blocks);
    selector.blocks(&blocks);

    let notes = selector.finish_notes();
    let mut body = selector.code.finish();
    body.notes = notes;
    needs.features |= Features::of_code(module, &body);
    needs.model = needs.model.max(oldest_model(&body, shared.options));
    body
}

/// The oldest model that has a function's operations, once the runtime's linker has translated
/// them.
fn oldest_model(body: &Body, options: &Options) -> u32 {
    let models = body.order.iter().map(|&value| match body.instruction(value) {
        llvm::Instruction { kind: Kind::Call { op, .. }, ty, .. } => match op {
            DxOp::AtomicBinOp | DxOp::AtomicCompareExchange if ty == Ty::I64 => 6,
            DxOp::AnnotateHandle if options.validator == 6 => 6,
            // The validator counts these as old, and `select` has noted when a barrier is not.
            DxOp::Dot | DxOp::BarrierByMemoryType => 0,
            _ => op.info().model,
        },
        _ => 0,
    });
    models.max().unwrap_or(0)
}

impl Selector<'_, '_> {
    /// Finds the few things that must be known before their instructions are reached.
    fn survey(&mut self, blocks: &[ir::BasicBlock]) {
        let function = self.function;
        for step in blocks.iter().flat_map(|block| &block.steps) {
            let &ir::Step::Run(value) = step else { continue };
            match function[value].op {
                Op::IncrementCounter | Op::DecrementCounter => {
                    self.counted_handles.push(function.operands(value)[0])
                }
                Op::IsHelperLane if self.shared.options.model < 6 && self.helper_flag.is_none() => {
                    self.track_helpers()
                }
                _ => {}
            }
        }
    }

    /// Keeps the first error at each place, since each component of a vector meets the same one.
    fn report(&mut self, error: Diagnostic) {
        const MOST_ERRORS: usize = 20;
        let errors = &mut self.shared.errors;
        if errors.len() < MOST_ERRORS && errors.iter().all(|known| known.span != error.span) {
            errors.push(error);
        }
    }

    fn error(&mut self, message: impl Into<String>) {
        self.report(Diagnostic::error(self.span, message));
    }

    /// Whether the threads may run in groups, as far as this function can tell.
    fn has_group(&self) -> bool {
        self.stage.is_none_or(Stage::has_groups)
            && self.node.is_none_or(|node| node.launch != ir::Launch::Thread)
    }

    fn unsupported(&mut self, what: impl Display) {
        self.report(Diagnostic::unsupported(self.span, format_args!("{what} in DXIL")));
    }

    fn require(&mut self, model: u32, what: impl Display) {
        self.shared.demands.require(model, what, self.span);
    }

    /// Selects an instruction that is not control flow, or a constant at its first use.
    fn instruction(&mut self, value: Value) {
        let operation = self.function[value];
        let operands = self.function.operands(value);
        if operation.op == Op::Extract && !self.types.is_long_vector(self.function[operands[0]].ty)
        {
            let start = self.range(operands[0]).start
                + self.first_scalar(self.function[operands[0]].ty, operation.index());
            self.ranges[value.index()] = Some((start as u32, self.scalar_count(operation.ty)));
            return;
        }
        let mut scalars = self.operation(value, operation, operands);
        // An error leaves no result, and what follows must still find one.
        if scalars.len() != self.scalar_count(operation.ty) as usize {
            debug_assert!(
                !self.shared.errors.is_empty(),
                "{:?} gave {} scalars",
                operation.op,
                scalars.len()
            );
            scalars.clear();
            self.fill(operation.ty, &llvm::Constant::Unspecified, &mut scalars);
        }
        self.define(value, &scalars);
    }

    fn operation(&mut self, value: Value, operation: ir::Operation, operands: &[Value]) -> Scalars {
        use Op::*;
        match operation.op {
            Scalar => smallvec![self.code.module.number(Ty::of(operation.ty), operation.bits())],
            Specialized => match self.shared.ir.globals[operation.global()].kind {
                ir::GlobalKind::Specialization { default_bits, .. } => {
                    smallvec![self.code.module.number(Ty::of(operation.ty), default_bits)]
                }
                _ => Scalars::new(),
            },
            Zero | Undefined => {
                let constant = if operation.op == Zero {
                    llvm::Constant::Number(0)
                } else {
                    llvm::Constant::Unspecified
                };
                let mut scalars = Scalars::new();
                self.fill(operation.ty, &constant, &mut scalars);
                scalars
            }
            Composite | Construct if self.types.is_long_vector(operation.ty) => {
                self.require(9, "a vector of more than four components");
                let components = self.all_scalars(operands);
                smallvec![self.code.vector(&components)]
            }
            Extract => {
                let vector = self.scalar(operands[0]);
                smallvec![self.code.component(vector, operation.index())]
            }
            Insert if self.types.is_long_vector(operation.ty) => {
                let (vector, component) = (self.scalar(operands[0]), self.scalar(operands[1]));
                smallvec![self.code.with_component(vector, operation.index(), component)]
            }
            Call => self.call_routine(value),
            ScopedBarrier => self.scoped_barrier(operation, operands.first().copied()),
            Composite | Construct => self.all_scalars(operands),
            Insert | Swizzle => self.rearrange(operation, operands),
            Address | Local | Member | Element | ByteAddress | ElementByteAddress
            | TexelAddress => Scalars::new(),
            Load => self.load(value, operands[0]),
            Store => self.store(operands[0], operands[1]),
            Atomic | CompareExchange => self.atomic(operation, operands).into_iter().collect(),
            Barrier | Fence => self.barrier(operation.op == Barrier, operands),
            Bitcast => self.bitcast(value, operands[0]),
            Resource | HeapResource => smallvec![self.handle(value)],
            LoadRegister => self.load_register(value),
            BufferLength | IncrementCounter | DecrementCounter => {
                smallvec![self.buffer_state(operation.op, operands[0])]
            }
            BufferStatus => smallvec![self.buffer_status(operands, operation.byte_count())],
            Builtin => self.builtin(value),
            Stop => {
                self.stop();
                Scalars::new()
            }
            op => match op.category() {
                Category::Image => self.image(value),
                Category::Wave | Category::Derivative => self.wave(value),
                Category::Stage => self.stage_operation(value),
                Category::Ray => self.ray_operation(value),
                Category::Hit => self.hit_operation(value),
                Category::Graph => self.node_operation(value),
                _ => self.arithmetic(operation, operands).into_iter().collect(),
            },
        }
    }
}
