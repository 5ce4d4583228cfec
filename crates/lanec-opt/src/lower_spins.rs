//! Makes the reads of `globallycoherent` resources in loops volatile. Such a loop may be waiting
//! for another group, so it must stay even if nothing uses what it read.

use lanec_ir::{AddressSpace, Flags, Function, GlobalKind, Module, Op, Region, Traits, Value};

use crate::analysis::memory::Sharing;

pub(crate) fn keep_spins(module: &mut Module) {
    let declares = (module.globals.values())
        .any(|global| matches!(&global.kind, GlobalKind::Resource(it) if it.is_coherent));
    for id in module.functions.keys() {
        let function = &module.functions[id];
        let mut reads = Vec::new();
        let is_from_heap =
            |value: Value| function[value].op == Op::HeapResource && function[value].is_coherent();
        if declares || function.instructions.keys().any(is_from_heap) {
            find_reads(module, function, Region::BODY, false, &mut reads);
        }
        reads.into_iter().for_each(|read| module.functions[id][read].flags |= Flags::VOLATILE);
    }
}

fn find_reads(
    module: &Module,
    function: &Function,
    region: Region,
    repeats: bool,
    reads: &mut Vec<Value>,
) {
    for &instruction in &function[region].instructions {
        let operation = &function[instruction];
        let operands = function.operands(instruction);
        let sharing = match operation.op {
            op if op.has(Traits::CONSTRUCT) => {
                for &inner in &function[operation.construct()].regions {
                    find_reads(module, function, inner, repeats || op == Op::Loop, reads);
                }
                continue;
            }
            Op::Load
                if module.types.space(function[operands[0]].ty) == Some(AddressSpace::Storage) =>
            {
                Sharing::of_pointer(module, function, operands[0])
            }
            Op::ImageLoad => Sharing::of_handle(module, function, operands[0]),
            _ => continue,
        };
        reads.extend((repeats && sharing == Sharing::Coherent).then_some(instruction));
    }
}
