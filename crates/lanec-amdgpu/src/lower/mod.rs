//! Rewrites the operations that LLVM and the machine lack, in terms of those that they have.
//!
//! ```text
//! %s = saturate %x             =>    %s = fmin (fmax %x, 0.0), 1.0
//! %n = wave_count %c           =>    %n = count_bits (intrinsic_wave<amdgcn.ballot> %c)
//! ```

mod bounds;
mod coherence;
mod lifetimes;
mod long_copies;
mod scans;
mod sizes;
mod sub_groups;
pub(crate) mod typed_buffers;
mod waves;
mod work_items;

use lanec_cl_builtins::Overload;
use lanec_device_library::Machine;
use lanec_ir::{
    Action, Builder, Category, Copier, EntryPoint, Function, FunctionId, Linkage, MachineFeatures,
    Module, Op, Operations, Stage, TargetDescription, Type, Value,
};
use lanec_opt::Lowering;

use self::waves::Wave;
pub(crate) use self::work_items::{Dispatch, GROUP_LIMIT};
use crate::Target;

pub const DESCRIPTION: TargetDescription = {
    use Op::*;
    let expanded = [
        Saturate,
        Fraction,
        Power,
        Dot,
        PackHalf,
        UnpackHalf,
        SignedHighestBit,
        SignedDot4Add,
        UnsignedDot4Add,
    ];
    // LLVM forgets the accuracy that these need when it moves a shuffle past them.
    let approximate = [FloatDivide, SquareRoot];
    let operations =
        Operations::NATIVE.with(Action::Expand, &expanded).with(Action::Scalarize, &approximate);
    TargetDescription {
        has_calls: true,
        operations,
        machine_size: Some(sizes::machine_size),
        ..TargetDescription::BASIC
    }
};

/// Gives the formats of `printf`, for the metadata's list `amdhsa.printf`.
pub(crate) fn lower(module: &mut Module, target: &Target) -> Vec<String> {
    // The library comes first, since its functions are made of work-item values and wave
    // operations.
    let print_buffer_argument = if target.code_object_version() == 4 { 24 } else { 72 };
    let machine = Machine { images: target.processor().image_unit(), print_buffer_argument };
    let print_formats = lanec_device_library::link(module, machine);
    let mut callees = Vec::new();
    for function in module.functions.values() {
        let calls = function.instructions.values().filter(|it| it.operation.op == Op::Call);
        callees.extend(calls.map(|call| call.operation.callee()));
    }
    callees.sort_unstable();
    for id in module.functions.keys() {
        let dispatch = dispatch_of(module, id, callees.binary_search(&id).is_ok(), target);
        lanec_opt::legalize(module, id, &DESCRIPTION, &mut MachineOperations { target, dispatch });
        // Most axes of an ID are never used, nor most second results of the library's routines.
        lanec_opt::remove_dead_code(module, id);
    }
    if module.has_logical_pointers() {
        // Typed buffers come first, since they become the byte addresses that the other three
        // passes look for.
        typed_buffers::lower_typed_buffers(module);
        coherence::mark_coherent_accesses(module);
        long_copies::roll_up_copies(module);
        bounds::check_bounds(module);
    }
    // This comes last, since no later pass would keep an access between its markers.
    module.functions.keys().for_each(|id| lifetimes::mark_lifetimes(module, id));
    print_formats
}

/// An entry point's promises hold for a function only if nothing else runs it.
fn dispatch_of(module: &Module, id: FunctionId, is_called: bool, target: &Target) -> Dispatch {
    let mut entries = module.entry_points.iter().filter(|entry| entry.function == id);
    let is_shared = is_called || module.functions[id].linkage == Linkage::Exported;
    let only_entry = entries.next().filter(|_| !is_shared && entries.next().is_none());
    let reads_quads = || {
        let mut all = module.functions.values().flat_map(|it| it.instructions.values());
        all.any(|it| matches!(it.operation.op, Op::QuadRead | Op::QuadSwap))
    };
    let has_squares =
        |entry: &EntryPoint| entry.stage != Stage::Kernel && entry.modes.has_square_quads();
    let mut dispatch = Dispatch::new(only_entry, target);
    dispatch.has_square_quads = only_entry.is_some_and(has_squares) && reads_quads();
    let is_alone = |entry| Dispatch::new(Some(entry), target).group_limit == 1;
    dispatch.may_run_alone =
        only_entry.map_or_else(|| module.entry_points.iter().any(is_alone), is_alone);
    dispatch
}

/// The processor's own instruction for a dot product of bytes, if it has one.
fn dot_product(
    builder: &mut Builder,
    target: &Target,
    op: Op,
    operands: &[Value],
) -> Option<Value> {
    let &[a, b, addend] = operands else { return None };
    let [saturates, is_signed] = [false, true].map(|truth| builder.bool(truth));
    let has = |features| target.features().contains(features);
    let (name, operands): (_, &[Value]) = match op {
        _ if !has(MachineFeatures::DOT) => return None,
        Op::UnsignedDot4Add => ("amdgcn.udot4", &[a, b, addend, saturates]),
        _ if has(MachineFeatures::SIGNED_DOT) => ("amdgcn.sdot4", &[a, b, addend, saturates]),
        _ => ("amdgcn.sudot4", &[is_signed, a, is_signed, b, addend, saturates]),
    };
    Some(builder.intrinsic(Op::Intrinsic, name, Type::I32, operands))
}

fn is_builtin(function: &Function, value: Value) -> bool {
    match function[value].op {
        Op::Extract => is_builtin(function, function.operands(value)[0]),
        op => op == Op::Builtin,
    }
}

/// Most kernels keep an ID in an `int`, and LLVM would add it up in 64 bits all the same.
fn low_bits(builder: &mut Builder, wide: Value, ty: Type) -> Value {
    match (builder.function[wide].op, builder.function.operands(wide)) {
        (op @ (Op::Add | Op::Multiply), &[left, right]) => {
            let [left, right] = [left, right].map(|operand| low_bits(builder, operand, ty));
            builder.binary(op, left, right)
        }
        _ => builder.resize(wide, builder.module.types.component_type(ty), false),
    }
}

struct MachineOperations<'a> {
    target: &'a Target,
    dispatch: Dispatch,
}

impl Lowering for MachineOperations<'_> {
    /// Nearly every kernel asks for an ID, so nothing is gained by looking first.
    fn applies(&self, _: &Module, _: &Function, _: Value) -> bool {
        true
    }

    fn lower(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        let operation = copier.source[instruction];
        match operation.op {
            Op::Builtin => {
                return self.dispatch.builtin(builder, operation.builtin(), operation.ty);
            }
            Op::SignedDot4Add | Op::UnsignedDot4Add => {
                let operands = copier.operands(builder, instruction);
                return dot_product(builder, self.target, operation.op, &operands);
            }
            Op::Truncate if is_builtin(copier.source, copier.source.operands(instruction)[0]) => {
                let wide = copier.operands(builder, instruction)[0];
                return Some(low_bits(builder, wide, operation.ty));
            }
            // No memory is sparse.
            Op::BufferStatus => return Some(builder.i32(0)),
            Op::IsResident => return Some(builder.bool(true)),
            op if matches!(op.category(), Category::Wave | Category::Special) => {}
            _ => return None,
        }
        let operands = copier.operands(builder, instruction);
        let mut wave = Wave { builder, target: self.target, dispatch: self.dispatch };
        match Overload::of(&operation) {
            Some(overload) => wave.sub_group(overload, &operands),
            None => wave.lower(&operation, &operands),
        }
    }
}
