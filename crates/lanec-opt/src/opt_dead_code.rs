//! Removes, in place, all that no effect depends on.
//!
//! ```text
//! %sum, %n = loop 0, 0 (%s, %i) { ... }      %n = loop 0 (%i) { ... }
//! %a = local; store %a, %sum            =>   store @out, %n
//! if %c { %x = add %n, 1 } { }
//! store @out, %n
//! ```
//!
//! A loop without effects is taken to end, unless it has no exit of its own.

use cranelift_entity::SecondaryMap;
use lanec_ir::{Flags, Function, FunctionId, Linkage, Module, Op, Region, Traits, Value, Values};

use crate::analysis::inspected::keep_inspected;
use crate::analysis::outline::{Join, Outline, Point};
use crate::analysis::pointers::written_variable;
use crate::analysis::slice::backward_slice;
use crate::opt_parameters::bypass_redundant_parameters;

/// Removes unused values, parameters and constructs, parameters that always hold one value, and
/// stores to locals that nothing reads.
pub fn remove_dead_code(module: &mut Module, id: FunctionId) {
    let function = &mut module.functions[id];
    if function.linkage == Linkage::Imported {
        return;
    }
    let outline = Outline::new(function);
    bypass_redundant_parameters(function, &outline);
    let function = &module.functions[id];
    let has_effect = |value| must_stay(function, &outline, value);
    let mut is_live = backward_slice(function, &outline, has_effect);
    keep_inspected(module, function, &outline, has_effect, &mut is_live);
    sweep(&mut module.functions[id], &is_live);
}

fn sweep(function: &mut Function, is_live: &SecondaryMap<Value, bool>) {
    let mut regions = vec![Region::BODY];
    let mut constructs = Vec::new();
    while let Some(region) = regions.pop() {
        let mut instructions = std::mem::take(&mut function[region].instructions);
        instructions.retain(|&instruction| {
            let operation = function[instruction];
            if !is_live[instruction] {
                return operation.op == Op::Unreachable;
            }
            if let Some(join) = Join::fed_by(&operation) {
                let pairs = function.operands(instruction).iter().zip(join.parameters(function));
                let kept: Values =
                    pairs.filter(|pair| is_live[*pair.1]).map(|pair| *pair.0).collect();
                function.set_operands(instruction, &kept);
            }
            if operation.op.has(Traits::CONSTRUCT) {
                regions.extend_from_slice(&function[operation.construct()].regions);
                constructs.push(operation.construct());
            }
            true
        });
        function[region].instructions = instructions;
    }
    for construct in constructs {
        function[construct].results.retain(|result| is_live[*result]);
        for &region in &function.constructs[construct].regions {
            function.regions[region].parameters.retain(|parameter| is_live[*parameter]);
        }
    }
}

fn must_stay(function: &Function, outline: &Outline, value: Value) -> bool {
    let operation = &function[value];
    match operation.op {
        Op::Exit | Op::Continue | Op::Repeat | Op::Unreachable => false,
        Op::Loop => outline.jumps(operation.construct(), Point::End).next().is_none(),
        Op::Store | Op::CopyBytes if !operation.flags.contains(Flags::VOLATILE) => {
            written_variable(function, value)
                .is_none_or(|variable| function[variable].op != Op::Local)
        }
        _ => operation.has_effect(),
    }
}
