//! Turns the `Private` globals that only entry points touch into locals, which promotion can then
//! take apart.
//!
//! ```text
//! global @count = variable Private = 0        function @main() {
//! function @main() {                    =>      %count = local; store %count, 0
//!   store @count, 1                             store %count, 1
//! ```

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    AddressSpace, Builder, Constant, Copier, Function, FunctionId, Global, GlobalKind, Module, Op,
    Operation,
};
use lanec_ir::{Region, Value, rewrite_function};

use crate::analysis::pointers::is_step;
use crate::analysis::value_table;
use crate::lower_calls::entry_functions;

pub(crate) fn lower_privates(module: &mut Module) {
    let mut is_movable = SecondaryMap::<Global, bool>::new();
    for (global, data) in &module.globals {
        if let GlobalKind::Variable { space: AddressSpace::Private, is_constant: false, .. } =
            data.kind
        {
            is_movable[global] = true;
        }
    }
    if !is_movable.values().any(|&movable| movable) {
        return;
    }
    for (global, data) in &module.globals {
        if let GlobalKind::Variable { initializer: Some(constant), .. } = &data.kind {
            for_each_address(constant, &mut |target| {
                (is_movable[global], is_movable[target]) = (false, false)
            });
        }
    }
    let mut runs_once = SecondaryMap::<FunctionId, bool>::new();
    entry_functions(module).for_each(|function| runs_once[*function] = true);
    let instructions =
        module.functions.values().flat_map(|function| function.instructions.values());
    instructions
        .filter(|each| each.operation.op == Op::Call)
        .for_each(|call| runs_once[call.operation.callee()] = false);
    for (id, function) in &module.functions {
        rule_out_escapes(function, runs_once[id], &mut is_movable);
    }

    for id in module.functions.keys().filter(|&id| runs_once[id]) {
        let function = &module.functions[id];
        let is_moved = |&value: &Value| {
            function[value].op == Op::Address && is_movable[function[value].global()]
        };
        let addresses: Vec<Value> = function.instructions.keys().filter(is_moved).collect();
        if !addresses.is_empty() {
            move_into(module, id, addresses);
        }
    }
}

fn for_each_address(constant: &Constant, visit: &mut impl FnMut(Global)) {
    match constant {
        Constant::Address { global, .. } => visit(*global),
        Constant::Composite(parts) => parts.iter().for_each(|part| for_each_address(part, visit)),
        _ => {}
    }
}

/// A pointer that changes its space may only be stepped from and accessed.
fn rule_out_escapes(
    function: &Function,
    runs_once: bool,
    is_movable: &mut SecondaryMap<Global, bool>,
) {
    let mut stepped_from = value_table::<Option<Global>>(function);
    function.walk(Region::BODY, &mut |user| {
        let op = function[user].op;
        for (index, &operand) in function.operands(user).iter().enumerate() {
            let address = (function[operand].op == Op::Address).then(|| function[operand].global());
            let Some(global) = address.or(stepped_from[operand]) else { continue };
            match (op, index) {
                _ if !runs_once => is_movable[global] = false,
                (Op::Member | Op::Element | Op::Offset, 0) => stepped_from[user] = Some(global),
                (Op::Load | Op::Store, 0) | (Op::CopyBytes, _) => {}
                _ => is_movable[global] = false,
            }
        }
    });
}

fn move_into(module: &mut Module, id: FunctionId, mut addresses: Vec<Value>) {
    rewrite_function(module, id, &mut |copier: &mut Copier,
                                       builder: &mut Builder,
                                       instruction: Value| {
        for address in addresses.drain(..) {
            let local = declare(builder, copier.source[address].global());
            copier.set(address, local);
        }
        let operation = copier.source[instruction];
        (is_step(operation.op) && operation.op != Op::SpaceCast).then(|| {
            let operands = copier.operands(builder, instruction);
            builder
                .instruction(Operation { ty: builder.type_of(operands[0]), ..operation }, &operands)
        })
    });
}

fn declare(builder: &mut Builder, global: Global) -> Value {
    let data = builder.module.globals[global].clone();
    let local = builder.local(data.ty);
    if let GlobalKind::Variable { initializer, alignment, .. } = data.kind {
        builder.function[local] = builder.function[local].with_local_alignment(alignment);
        if let Some(value) = initializer.and_then(|constant| builder.constant(data.ty, &constant)) {
            builder.store(local, value);
        }
    }
    local
}
