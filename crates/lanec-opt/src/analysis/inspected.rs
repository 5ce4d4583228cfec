//! Finds the dead code that is worth keeping for a debugger when nothing is optimised: the stops,
//! and whatever computes a variable.
//!
//! Keeping it must not make the shader ask more of the pipeline or the device. So dead code goes
//! all the same if it needs a resource, an input, a type or a kind of operation that live code does
//! without, or if it depends on code that does.

use cranelift_entity::SecondaryMap;
use lanec_ir::Builtin::{GlobalId, GroupId, LocalId, LocalIndex};
use lanec_ir::{AddressSpace, Category, Function, Held, Module, Op, Stage, Type, Value};
use rustc_hash::FxHashSet;

use super::outline::Outline;
use super::slice::Dependences;
use super::survey::variable_texel_offset;
use super::value_table;
use crate::lower_overruns::index_out_of_range;

/// Adds to `is_live`. `has_effect` tells the values from which that was found.
pub(crate) fn keep_inspected(
    module: &Module,
    function: &Function,
    outline: &Outline,
    has_effect: impl Fn(Value) -> bool,
    is_live: &mut SecondaryMap<Value, bool>,
) {
    let Some(debug) = function.debug.as_ref().filter(|_| module.is_debugged_exhaustively()) else {
        return;
    };
    let dependences = Dependences::new(function, outline, |value| !has_effect(value));
    let is_harmful = harmful_values(module, function, outline, &dependences, is_live);

    let mut is_listed = value_table::<bool>(function);
    outline.order.iter().for_each(|&value| is_listed[value] = true);
    let held = debug.all_records().filter_map(|record| match record.held {
        Held::Value(value) | Held::Memory(value) => Some(value),
        _ => None,
    });
    let stops = outline.order.iter().copied().filter(|&value| function[value].op == Op::Stop);
    let mut wanted: Vec<Value> = held.chain(stops).collect();
    let mut roots = Vec::new();
    while let Some(value) = wanted.pop() {
        if !std::mem::take(&mut is_listed[value]) {
            continue;
        }
        if !is_harmful[value] {
            roots.push(value);
        } else if function[value].op == Op::Construct {
            wanted.extend(function.operands(value));
        }
    }
    dependences.mark_from(roots, is_live);
}

/// The dead values that cannot be kept.
fn harmful_values(
    module: &Module,
    function: &Function,
    outline: &Outline,
    dependences: &Dependences,
    is_live: &SecondaryMap<Value, bool>,
) -> SecondaryMap<Value, bool> {
    let mut is_harmful = value_table(function);
    if !module.has_logical_pointers() {
        return is_harmful;
    }
    let needs = |value| Need::of(module, function, value).into_iter().flatten();
    let live = function.instructions.keys().filter(|&value| is_live[value]);
    let met: FxHashSet<Need> = live.flat_map(needs).filter(|&it| it != Need::Refusal).collect();
    let floating = function.instructions.keys().filter(|&it| function[it].op == Op::Address);
    let dead = outline.order.iter().copied().chain(floating).filter(|&value| !is_live[value]);

    let mut pending = Vec::new();
    let mut users = Vec::new();
    for value in dead {
        pending.extend(needs(value).any(|need| !met.contains(&need)).then_some(value));
        dependences.visit(value, &mut |needed| users.push((needed, value)));
    }
    users.sort_unstable();
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_harmful[value], true) {
            let own = users[users.partition_point(|pair| pair.0 < value)..].iter();
            pending.extend(own.take_while(|pair| pair.0 == value).map(|pair| pair.1));
        }
    }
    is_harmful
}

/// What an instruction asks of the pipeline, the device or the target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need {
    Scalar(Type),
    /// An operation with its immediates, which name a global or a system value.
    Operation(Op, u64),
    /// The target might refuse it.
    Refusal,
}

impl Need {
    fn of(module: &Module, function: &Function, value: Value) -> [Option<Need>; 2] {
        let types = &module.types;
        let operation = &function[value];
        let scalar = types.component_type(operation.ty);
        let is_optional = scalar.is_scalar() && !matches!(scalar.bits(), 1 | 32);
        let is_handle = types.holds_handle(operation.ty);
        let is_compute = || module.entry_points.iter().all(|it| it.stage == Stage::Compute);
        let divides_by_zero = || {
            let divisor = function.operands(function.operands(value)[1]).iter().copied();
            let mut parts = divisor.chain([function.operands(value)[1]]);
            parts.any(|part| function.scalar(part).is_some_and(|it| it.bits == 0))
        };
        let need = match (operation.op, operation.op.category()) {
            (Op::Builtin, _)
                if matches!(operation.builtin(), GlobalId | GroupId | LocalId | LocalIndex) =>
            {
                None
            }
            (Op::Resource | Op::HeapResource | Op::Builtin, _) => {
                Some(Need::Operation(operation.op, operation.bits()))
            }
            _ if is_handle
                || index_out_of_range(types, function, value).is_some()
                || variable_texel_offset(function, value).is_some() =>
            {
                Some(Need::Refusal)
            }
            (Op::Address, _) => match types.space(operation.ty) {
                Some(AddressSpace::Private) => None,
                Some(AddressSpace::Input) if is_compute() => None,
                _ => Some(Need::Operation(operation.op, operation.bits())),
            },
            (op, Category::Integer) if op.has(lanec_ir::Traits::PARTIAL) => {
                divides_by_zero().then_some(Need::Refusal)
            }
            (Op::IntToPointer | Op::SamplePosition | Op::ImageSample, _) => {
                Some(Need::Operation(operation.op, 0))
            }
            (Op::Stop, _) => None,
            (_, Category::Image) if operation.is_pure() => None,
            (
                _,
                Category::Floating
                | Category::Control
                | Category::Composite
                | Category::Integer
                | Category::Comparison
                | Category::Float
                | Category::Transcendental
                | Category::Conversion
                | Category::Memory
                | Category::Buffer,
            ) => None,
            (op, _) => Some(Need::Operation(op, 0)),
        };
        [need, is_optional.then_some(Need::Scalar(scalar))]
    }
}
