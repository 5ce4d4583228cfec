//! The counts of instructions that reflection reports, sorted as DXC sorts its own.

use rustc_hash::FxHashSet;

use crate::Program;
use crate::llvm::{Binary, Body, Cast, GROUP_SHARED_SPACE, Kind, Module, Type, Val};
use crate::operations::DxOp;

macro_rules! counters {
    ($($counter:ident = $name:literal,)*) => {
        #[derive(Clone, Copy)]
        enum Counter { $($counter),* }

        const NAMES: &[&str] = &[$($name),*];
    };
}

counters! {
    LocalArrayBytes = "array_local_bytes",
    LocalArrayAccesses = "array_local_ldst",
    StaticArrayBytes = "array_static_bytes",
    StaticArrayAccesses = "array_static_ldst",
    SharedArrayBytes = "array_tgsm_bytes",
    SharedArrayAccesses = "array_tgsm_ldst",
    Atomics = "atomic",
    Barriers = "barrier",
    Branches = "branches",
    Floats = "floats",
    Cuts = "gs_cut",
    Emits = "gs_emit",
    Instructions = "insts",
    Integers = "ints",
    BiasedSamples = "tex_bias",
    Comparisons = "tex_cmp",
    GradientSamples = "tex_grad",
    Loads = "tex_load",
    Samples = "tex_norm",
    Stores = "tex_store",
    UnsignedIntegers = "uints",
}

type Counts = [u32; NAMES.len()];

pub(super) fn describe(reflection: &mut Module, program: &Program) {
    let (code, mut counts, mut variables) =
        (&program.code, Counts::default(), FxHashSet::default());
    for &function in program.shaders.iter().flat_map(|shader| &shader.functions) {
        let Some(body) = &code.function(function).body else { continue };
        for &value in &body.order {
            count(code, body, value, &mut counts, &mut variables);
        }
    }
    let counted = NAMES.iter().zip(counts).filter(|&(_, count)| count > 0);
    let operands =
        counted.flat_map(|(name, count)| [reflection.md_string(name), reflection.md_i32(count)]);
    let operands: Vec<_> = operands.collect();
    let counters = reflection.md_node(operands);
    reflection.name_metadata("dx.counters", vec![counters]);
}

/// Counts one instruction. An array's bytes count when it is first met, which `arrays` records.
fn count(code: &Module, body: &Body, value: Val, counts: &mut Counts, arrays: &mut FxHashSet<Val>) {
    let (instruction, operands) = (body.instruction(value), body.operands(value));
    let mut add = |counter: Counter, amount: u32| {
        counts[counter as usize] = counts[counter as usize].saturating_add(amount);
    };
    let array_bytes = |ty| match code.type_data(ty) {
        Type::Array(..) => code.size_and_alignment(ty).0 as u32,
        _ => 0,
    };
    match instruction.kind {
        Kind::Argument | Kind::Label => return,
        Kind::Alloca => add(Counter::LocalArrayBytes, array_bytes(code.part(instruction.ty, 0))),
        Kind::ElementPointer => {
            if let Some(variable) = code.variable(operands[0])
                && !variable.is_constant
                && arrays.insert(operands[0])
            {
                let is_shared = variable.space == GROUP_SHARED_SPACE;
                let counter =
                    if is_shared { Counter::SharedArrayBytes } else { Counter::StaticArrayBytes };
                add(counter, array_bytes(variable.ty));
            }
        }
        Kind::Load | Kind::Store => {
            array_access(code, body, operands[0]).into_iter().for_each(|it| add(it, 1))
        }
        Kind::Branch | Kind::Switch if operands.len() > 1 => add(Counter::Branches, 1),
        Kind::Call { op, .. } => of_operation(op).iter().for_each(|&counter| add(counter, 1)),
        kind => of_computation(kind).into_iter().for_each(|counter| add(counter, 1)),
    }
    add(Counter::Instructions, 1);
}

/// The counter for a load or a store at an address, if that lies in an array that can be written.
fn array_access(code: &Module, body: &Body, address: Val) -> Option<Counter> {
    let kind = |value: Val| value.is_instruction().then(|| body.instruction(value).kind);
    let base = (kind(address) == Some(Kind::ElementPointer)).then(|| body.operands(address)[0])?;
    match code.variable(base) {
        Some(variable) if variable.space == GROUP_SHARED_SPACE => {
            Some(Counter::SharedArrayAccesses)
        }
        Some(variable) => (!variable.is_constant).then_some(Counter::StaticArrayAccesses),
        None => (kind(base) == Some(Kind::Alloca)).then_some(Counter::LocalArrayAccesses),
    }
}

fn of_computation(kind: Kind) -> Option<Counter> {
    use Binary::{AShr, Add, FAdd, FDiv, FMul, FRem, FSub, Mul, SDiv, SRem, Sub};
    Some(match kind {
        Kind::Binary { op: FAdd | FSub | FMul | FDiv | FRem, .. } => Counter::Floats,
        Kind::Binary { op: Add | Sub | Mul | SDiv | SRem | AShr, .. }
        | Kind::Cast(Cast::Trunc | Cast::SExt) => Counter::Integers,
        Kind::Binary { .. } | Kind::Cast(Cast::ZExt) => Counter::UnsignedIntegers,
        Kind::Cast(cast) if cast != Cast::Bitcast => Counter::Floats,
        Kind::Compare(predicate) if predicate.is_float() => Counter::Floats,
        Kind::Compare(_) => Counter::Integers,
        Kind::Update(_) | Kind::CompareExchange => Counter::Atomics,
        _ => return None,
    })
}

/// The numbers are those of the operations in DXIL's specification.
fn of_operation(op: DxOp) -> &'static [Counter] {
    match op.info().number {
        6..=29 | 35 | 36 | 47 | 54..=56 | 162 => &[Counter::Floats],
        37 | 38 | 41 | 48 | 51 | 163 => &[Counter::Integers],
        30..=34 | 39 | 40 | 42..=45 | 49 | 50 | 52 | 53 | 164 => &[Counter::UnsignedIntegers],
        60 | 62 | 73 | 223 => &[Counter::Samples],
        61 => &[Counter::BiasedSamples],
        63 => &[Counter::GradientSamples],
        64 | 65 | 74 | 224 => &[Counter::Comparisons],
        66 | 68 | 139 => &[Counter::Loads],
        67 | 69 | 140 | 174..=177 | 225 => &[Counter::Stores],
        70 | 78 | 79 => &[Counter::Atomics],
        80 => &[Counter::Barriers],
        97 => &[Counter::Emits],
        98 => &[Counter::Cuts],
        99 => &[Counter::Emits, Counter::Cuts],
        _ => &[],
    }
}
