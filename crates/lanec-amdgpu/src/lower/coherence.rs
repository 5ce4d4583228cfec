//! Makes the accesses to `globallycoherent` buffers volatile, which LLVM neither moves nor lets
//! stop at a cache that other groups do not share:
//! <https://llvm.org/docs/AMDGPUUsage.html#memory-model>.

use lanec_ir::{AddressSpace, Flags, Function, GlobalKind, Module, Op, Region, Value};

pub(super) fn mark_coherent_accesses(module: &mut Module) {
    let is_coherent =
        |kind: &GlobalKind| matches!(kind, GlobalKind::Resource(it) if it.is_coherent);
    if !module.globals.values().any(|global| is_coherent(&global.kind)) {
        return;
    }
    for function in module.functions.values_mut() {
        let mut accesses = Vec::new();
        function.walk(Region::BODY, &mut |each| {
            if !matches!(function[each].op, Op::Load | Op::Store) {
                return;
            }
            let address = function.operands(each)[0];
            let origin = &function[origin(function, address)];
            let may_be_coherent = match origin.op {
                Op::Resource => is_coherent(&module.globals[origin.global()].kind),
                // An address that was chosen among several may lie in any buffer.
                _ => module.types.space(function[address].ty) == Some(AddressSpace::Storage),
            };
            accesses.extend(may_be_coherent.then_some(each));
        });
        accesses.into_iter().for_each(|access| function[access].flags |= Flags::VOLATILE);
    }
}

fn origin(function: &Function, mut address: Value) -> Value {
    while let Op::Element | Op::Member | Op::Offset | Op::Contents | Op::ByteAddress =
        function[address].op
    {
        address = function.operands(address)[0];
    }
    address
}
