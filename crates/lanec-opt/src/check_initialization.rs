//! Finds the values of a shader that are never initialised, and reach a store, a sample or an
//! output.
//!
//! It finds what DXC's validator refuses, and no more, since engines rely on the rest. So a value
//! that some path initialises passes, as does one that integer arithmetic or a constant absorbs,
//! and a plain output may stay unwritten.

use cranelift_entity::{EntitySet, SecondaryMap};
use lanec_ir::{
    AddressSpace, Flags, Function, FunctionId, Global, GlobalKind, ImageOperands, Module, Op, Rate,
    Stage, SystemValue, Traits, Value, Varying,
};
use lanec_source::{Diagnostic, Severity, Span};
use rustc_hash::FxHashMap;

use crate::analysis::outline::Outline;
use crate::analysis::pointers::{is_step, root};
use crate::analysis::value_table;

const WARNING: &str = "uninitialized";

/// One bit for each component of a value.
type Components = u32;

#[derive(Clone, Copy, Default)]
struct State {
    undefined: Components,
    /// The components that float arithmetic has made from undefined ones.
    spoilt: Components,
}

impl State {
    const UNDEFINED: State = State { undefined: Components::MAX, spoilt: 0 };

    /// Moves one component to a position, and clears the rest.
    fn moved(self, from: u32, to: u32) -> State {
        let moved = |mask: Components| (mask.unbounded_shr(from) & 1).unbounded_shl(to);
        State { undefined: moved(self.undefined), spoilt: moved(self.spoilt) }
    }

    fn union(self, other: State) -> State {
        State { undefined: self.undefined | other.undefined, spoilt: self.spoilt | other.spoilt }
    }

    /// The state of a value that is one of the two, depending on the path.
    fn either(self, other: State) -> State {
        State { undefined: self.undefined & other.undefined, spoilt: self.spoilt | other.spoilt }
    }
}

/// With `is_strict` it gives errors that `-Wno-error` can turn into warnings, and otherwise
/// warnings.
pub(crate) fn check_initialization(
    module: &Module,
    id: FunctionId,
    is_strict: bool,
) -> Vec<Diagnostic> {
    let function = &module.functions[id];
    let outline = Outline::new(function);
    let mut checker = Checker {
        module,
        function,
        states: value_table(function),
        written_locals: EntitySet::new(),
        unwritten_outputs: FxHashMap::default(),
        findings: Vec::new(),
    };
    for &value in &outline.order {
        if function[value].op != Op::Load && !is_step(function[value].op) {
            let pointers = function.operands(value).iter().map(|&operand| root(function, operand));
            checker.written_locals.extend(pointers.filter(|&root| function[root].op == Op::Local));
        }
    }
    for &value in &outline.order {
        checker.check_use(value);
        checker.states[value] = match function[value].op {
            Op::Parameter => {
                let incoming = outline.incoming(function, value).map(|value| checker.state(value));
                incoming.reduce(State::either).unwrap_or_default()
            }
            _ => checker.result(value),
        };
    }
    checker.check_outputs(id);
    let severity = if is_strict { Severity::Error } else { Severity::Warning };
    checker.findings.into_iter().map(|finding| Diagnostic { severity, ..finding }).collect()
}

struct Checker<'a> {
    module: &'a Module,
    function: &'a Function,
    states: SecondaryMap<Value, State>,
    /// The locals that anything but a load uses.
    written_locals: EntitySet<Value>,
    /// For each output that is stored to, the components that no store has given a value.
    unwritten_outputs: FxHashMap<Global, Components>,
    findings: Vec<Diagnostic>,
}

impl Checker<'_> {
    fn state(&self, value: Value) -> State {
        match self.function[value].op {
            Op::Undefined => State::UNDEFINED,
            Op::Composite => self.result(value),
            _ => self.states[value],
        }
    }

    fn components(&self, value: Value) -> Components {
        !Components::MAX.unbounded_shl(self.module.types.components(self.function[value].ty))
    }

    fn constant_components(&self, value: Value) -> Components {
        let is_constant = |&value: &Value| self.function[value].op.is_constant();
        match self.function[value].op {
            Op::Construct => (self.function.operands(value).iter().rev())
                .fold(0, |mask, part| mask << 1 | Components::from(is_constant(part))),
            _ if is_constant(&value) => Components::MAX,
            _ => 0,
        }
    }

    fn result(&self, value: Value) -> State {
        let types = &self.module.types;
        let function = self.function;
        let operation = &function[value];
        let operands = function.operands(value);
        let state = |position: usize| self.state(operands[position]);
        let spoilt = || operands.iter().fold(0, |mask, &operand| mask | self.state(operand).spoilt);
        match operation.op {
            _ if types.is_aggregate(operation.ty) => State::default(),
            Op::Composite | Op::Construct => {
                (0..).zip(operands).fold(State::default(), |all, (to, &part)| {
                    all.union(self.state(part).moved(0, to))
                })
            }
            Op::Extract if !types.is_aggregate(function[operands[0]].ty) => {
                state(0).moved(operation.index(), 0)
            }
            Op::Insert => {
                let whole = state(0);
                let position = operation.index();
                let others = !1_u32.unbounded_shl(position);
                let kept =
                    State { undefined: whole.undefined & others, spoilt: whole.spoilt & others };
                kept.union(state(1).moved(0, position))
            }
            Op::Swizzle => (0..types.components(operation.ty)).fold(State::default(), |all, to| {
                all.union(state(0).moved(operation.components().get(to).into(), to))
            }),
            Op::Select => state(1).either(state(2)),
            Op::Bitcast if self.components(value) == self.components(operands[0]) => state(0),
            Op::FloatAdd | Op::FloatSubtract | Op::FloatMultiply | Op::FloatDivide => {
                let left = state(0).undefined & !self.constant_components(operands[1]);
                let right = state(1).undefined & !self.constant_components(operands[0]);
                State { undefined: 0, spoilt: spoilt() | left | right }
            }
            Op::Dot => State {
                undefined: 0,
                spoilt: (spoilt() & self.components(operands[0]) != 0).into(),
            },
            Op::Load => {
                let local = root(function, operands[0]);
                let is_unwritten = function[local].op == Op::Local
                    && !function[local].flags.contains(Flags::SPECULATIVE)
                    && !self.written_locals.contains(local);
                if is_unwritten { State::UNDEFINED } else { State::default() }
            }
            op if op.has(Traits::COMPONENTWISE) => State { undefined: 0, spoilt: spoilt() },
            _ => State::default(),
        }
    }

    fn check_use(&mut self, user: Value) {
        let function = self.function;
        let operands = self.function.operands(user);
        let (value, may_be_undefined, what) = match function[user].op {
            Op::Store => match self.module.types.space(function[operands[0]].ty) {
                Some(AddressSpace::Storage) => (Some(operands[1]), false, "stored here"),
                Some(AddressSpace::Output) => {
                    self.note_output(operands[0], operands[1]);
                    (Some(operands[1]), true, "written to this output")
                }
                Some(AddressSpace::Function) => return,
                _ => (Some(operands[1]), true, "stored here"),
            },
            Op::ImageStore => (ImageOperands::unpack(function, user).1.texel, false, "stored here"),
            Op::ImageSample | Op::ImageSampleLevel | Op::ImageGather | Op::ImageLevelOfDetail => {
                (ImageOperands::unpack(function, user).1.coordinate, false, "sampled at here")
            }
            _ => return,
        };
        let Some(value) = value else { return };
        let State { undefined, spoilt } = self.state(value);
        if (spoilt | if may_be_undefined { 0 } else { undefined }) & self.components(value) != 0 {
            let message =
                format!("the value that is {what} depends on one that is never initialised");
            self.report(
                function.span_of(user),
                message,
                "give the variable a first value, as in `= 0`",
            );
        }
    }

    fn note_output(&mut self, pointer: Value, value: Value) {
        let types = &self.module.types;
        let function = self.function;
        let output = function[root(function, pointer)];
        if output.op != Op::Address {
            return;
        }
        let step = function[pointer];
        let mut defined = !self.state(value).undefined & self.components(value);
        let mut whole = self.components(value);
        if step.op == Op::Element && !types.is_aggregate(step.accessed_type()) {
            whole = !Components::MAX.unbounded_shl(types.components(step.accessed_type()));
            let component = function.scalar(function.operands(pointer)[1]);
            defined = component.map_or(whole, |it| defined.unbounded_shl(it.bits as u32));
        }
        *self.unwritten_outputs.entry(output.global()).or_insert(whole) &= !defined;
    }

    fn check_outputs(&mut self, id: FunctionId) {
        let module = self.module;
        let runs = |entry: &&lanec_ir::EntryPoint| {
            entry.function == id || entry.modes.patch_function == Some(id)
        };
        let Some(entry) = module.entry_points.iter().find(runs) else { return };
        for &global in &entry.interface {
            let data = &module.globals[global];
            if let GlobalKind::Varying(varying) = &data.kind
                && system_reads(entry.stage, varying)
                && self.unwritten_outputs.get(&global).is_some_and(|&unwritten| unwritten != 0)
            {
                let message = format!("not all of `{}` is written", varying.semantic);
                self.report(data.span, message, "give each of its components a value");
            }
        }
    }

    fn report(&mut self, span: Span, message: String, help: &str) {
        if self.findings.last().is_none_or(|last| last.span != span) {
            self.findings
                .push(Diagnostic::error_by_default(WARNING, span, message).with_help(help));
        }
    }
}

/// Whether the fixed-function stages read all of an output.
fn system_reads(stage: Stage, output: &Varying) -> bool {
    match output.system_value {
        Some(SystemValue::TessFactor | SystemValue::InsideTessFactor) => true,
        None | Some(SystemValue::Target | SystemValue::InstanceId) => false,
        Some(_) => {
            stage != Stage::Hull && output.rate != Rate::PerPrimitive && !output.semantic.is_empty()
        }
    }
}
