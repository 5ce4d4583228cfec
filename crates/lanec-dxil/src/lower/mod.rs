//! One walk over a function that splits every value into scalars and flattens its control flow.
//!
//! A vector, array or struct is the list of its scalars, so taking one apart makes no code. A pointer makes none
//! either: each access follows its chain of steps back to the variable, buffer or signature element.

mod arithmetic;
mod atomics;
mod buffers;
mod built_ins;
mod calls;
mod control;
mod conversions;
mod handles;
mod images;
mod payloads;
mod pointers;
mod rays;
mod scalars;
mod stages;
mod variables;
mod varyings;
mod waves;

use std::fmt::Display;

use cranelift_entity::{EntityRef, SecondaryMap};
use lanec_ir::{self as ir, Global, Op, Region, Stage, Traits, Type, Value};
use lanec_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

pub(crate) use self::calls::handle_type;
use crate::Options;
use crate::bindings::Bindings;
use crate::features::Features;
use crate::llvm::{self, Body, Builder, Kind, Ty, Val};
use crate::model::Demands;
use crate::operations::DxOp;
use crate::signature::Signatures;

type Lanes = SmallVec<[Val; 4]>;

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
    declarations: FxHashMap<(DxOp, Ty), (Val, Ty)>,
    columns: FxHashMap<(Global, u32), Val>,
    task_payloads: FxHashMap<Global, Val>,
    /// One more than each type's number of scalars, once that is known.
    scalar_counts: SecondaryMap<Type, u32>,
    counter_directions: FxHashMap<Global, Op>,
    always_zero: Option<Val>,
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
            declarations: FxHashMap::default(),
            columns: FxHashMap::default(),
            task_payloads: FxHashMap::default(),
            scalar_counts: SecondaryMap::new(),
            counter_directions: FxHashMap::default(),
            always_zero: None,
        }
    }
}

/// What an instruction means for the container, if it stays.
#[derive(Clone, Copy)]
enum Note {
    Needs(Features),
    /// The position of a resource in the bindings.
    Uses(usize),
    Reads(usize, u32),
    Has64BitAtomics(usize),
    Shares(Val),
}

/// What the container must say about a function, or about a hull shader's two.
#[derive(Default)]
pub(crate) struct Needs {
    pub(crate) features: Features,
    /// The minor number of the oldest Shader Model that has all its operations.
    pub(crate) model: u32,
    /// Positions in the bindings, with repeats.
    pub(crate) resources: Vec<usize>,
    /// Groupshared variables, with repeats.
    pub(crate) shared_variables: Vec<Val>,
    pub(crate) parameters: Vec<Ty>,
    pub(crate) payload_bytes: u32,
    pub(crate) attribute_bytes: u32,
    /// A bit for each stream to which a geometry shader emits.
    pub(crate) streams: u32,
}

struct Lowerer<'a, 'm> {
    shared: &'m mut Shared<'a>,
    types: &'a ir::Types,
    function: &'a ir::Function,
    stage: Stage,
    domain: Option<ir::Domain>,
    signatures: &'m Signatures,
    needs: &'m mut Needs,
    code: Builder<'m>,
    /// Where each value's scalars lie in `scalars`.
    ranges: Vec<Option<(u32, u32)>>,
    scalars: Vec<Val>,
    flow: control::Flow,
    locals: FxHashMap<(Value, u32), Val>,
    payloads: FxHashMap<Global, Val>,
    /// The handles from the heap whose counters are used.
    counted_handles: Vec<Value>,
    /// Before Shader Model 6.6, the variable that says whether this is a helper lane.
    helper_flag: Option<Val>,
    notes: Vec<(Val, Note)>,
    span: Span,
    is_precise: bool,
}

pub(crate) fn lower(
    shared: &mut Shared,
    module: &mut llvm::Module,
    (entry, function): (&ir::EntryPoint, ir::FunctionId),
    signatures: &Signatures,
    needs: &mut Needs,
) -> Body {
    let (types, function) = (&shared.ir.types, &shared.ir.functions[function]);
    let size = function.instructions.len();
    let mut lowerer = Lowerer {
        shared,
        types,
        function,
        stage: entry.stage,
        domain: entry.modes.domain,
        signatures,
        needs,
        code: Builder::new(module, size * 2),
        ranges: vec![None; size],
        scalars: Vec::with_capacity(size * 2),
        flow: control::Flow::default(),
        locals: FxHashMap::default(),
        payloads: FxHashMap::default(),
        counted_handles: Vec::new(),
        helper_flag: None,
        notes: Vec::new(),
        span: entry.span,
        is_precise: false,
    };
    lowerer.receive_payloads(entry);
    lowerer.survey();
    lowerer.region(Region::BODY);

    let Lowerer { code, notes, .. } = lowerer;
    let body = code.finish();
    needs.features |= Features::of_code(module, &body);
    needs.model = needs.model.max(oldest_model(&body, shared.options));
    for (_, note) in
        notes.into_iter().filter(|&(value, _)| !value.is_instruction() || body.is_live(value))
    {
        match note {
            Note::Needs(features) => needs.features |= features,
            Note::Uses(position) => needs.resources.push(position),
            Note::Reads(position, member) => {
                shared.bindings.resources[position].used_members.insert(member);
            }
            Note::Has64BitAtomics(position) => {
                shared.bindings.resources[position].has_64_bit_atomics = true
            }
            Note::Shares(variable) => needs.shared_variables.push(variable),
        }
    }
    body
}

/// The oldest model that has a function's operations, once the runtime's linker has translated them.
fn oldest_model(body: &Body, options: &Options) -> u32 {
    let models = body.order.iter().map(|&value| match body.instruction(value) {
        llvm::Instruction { kind: Kind::Call { op, .. }, ty, .. } => match op {
            DxOp::AtomicBinOp | DxOp::AtomicCompareExchange if ty == Ty::I64 => 6,
            DxOp::AnnotateHandle if options.validator == 6 => 6,
            _ => op.info().model,
        },
        _ => 0,
    });
    models.max().unwrap_or(0)
}

impl Lowerer<'_, '_> {
    /// Finds the few things that must be known before their instructions are reached.
    fn survey(&mut self) {
        let function = self.function;
        for (value, instruction) in &function.instructions {
            match instruction.operation.op {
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

    /// Keeps the first error at each place, since each lane of a vector meets the same one.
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

    fn unsupported(&mut self, what: impl Display) {
        self.report(Diagnostic::unsupported(self.span, format_args!("{what} in DXIL")));
    }

    fn require(&mut self, model: u32, what: impl Display) {
        self.shared.demands.require(model, what, self.span);
    }

    fn note(&mut self, value: Val, note: Note) {
        self.notes.push((value, note));
    }

    /// Lowers an instruction that is not control flow, or a constant at its first use.
    fn instruction(&mut self, value: Value) {
        let (operation, operands) = (self.function[value], self.function.operands(value));
        if operation.op == Op::Extract {
            let start = self.range(operands[0]).start
                + self.first_scalar(self.function[operands[0]].ty, operation.immediates[0]);
            self.ranges[value.index()] = Some((start as u32, self.scalar_count(operation.ty)));
            return;
        }
        let mut lanes = self.operation(value, operation, operands);
        // An error leaves no result, and what follows must still find one.
        if lanes.len() != self.scalar_count(operation.ty) as usize {
            debug_assert!(
                !self.shared.errors.is_empty(),
                "{:?} gave {} lanes",
                operation.op,
                lanes.len()
            );
            lanes.clear();
            self.fill(operation.ty, &llvm::Constant::Unspecified, &mut lanes);
        }
        self.define(value, &lanes);
    }

    fn operation(&mut self, value: Value, operation: ir::Operation, operands: &[Value]) -> Lanes {
        use Op::*;
        match operation.op {
            Scalar => smallvec![self.code.module.number(Ty::of(operation.ty), operation.bits())],
            Specialized => match self.shared.ir.globals[operation.global()].kind {
                ir::GlobalKind::Specialization { default_bits, .. } => {
                    smallvec![self.code.module.number(Ty::of(operation.ty), default_bits)]
                }
                _ => Lanes::new(),
            },
            Zero | Undefined => {
                let constant = if operation.op == Zero {
                    llvm::Constant::Number(0)
                } else {
                    llvm::Constant::Unspecified
                };
                let mut lanes = Lanes::new();
                self.fill(operation.ty, &constant, &mut lanes);
                lanes
            }
            Composite | Construct | Precise => self.all_lanes(operands),
            Insert | Swizzle | ExtractLane | InsertLane => self.rearrange(operation, operands),
            Address | Local | Member | Element | Contents | ByteAddress | TexelAddress => {
                Lanes::new()
            }
            Load => self.load(operands[0], operation.ty),
            Store => self.store(operands[0], operands[1]),
            Atomic | CompareExchange => self.atomic(operation, operands).into_iter().collect(),
            Barrier | Fence => self.barrier(operation.op == Barrier, operands),
            Bitcast => {
                let source = self.lanes(operands[0]);
                self.reinterpret(&source, self.scalar_type(operation.ty))
            }
            Dot | SignedDot4Add | UnsignedDot4Add => smallvec![self.dot(operation, operands)],
            Resource if operands.is_empty() => {
                let scope = self.code.enter_prologue();
                let handle = self.handle(value);
                self.code.leave_prologue(scope);
                smallvec![handle]
            }
            Resource | HeapResource => smallvec![self.handle(value)],
            BufferLength | IncrementCounter | DecrementCounter => {
                smallvec![self.buffer_state(operation.op, operands[0])]
            }
            BufferStatus => smallvec![self.buffer_status(operands, operation.immediates[0])],
            Builtin => self.builtin(operation),
            op if (ImageSample..=IsResident).contains(&op) => self.image(value),
            op if (WaveIsFirst..=Derivative).contains(&op) => self.wave(operation, operands),
            op if (Discard..=DispatchMesh).contains(&op) => {
                self.stage_operation(operation, operands)
            }
            op if (TraceRay..=RayQueryGet).contains(&op) => self.ray_operation(operation, operands),
            op if op.has(Traits::LANEWISE) => self.lanewise(operation, operands),
            op => {
                self.unsupported(format_args!("the operation `{}`", op.info().name));
                Lanes::new()
            }
        }
    }
}
