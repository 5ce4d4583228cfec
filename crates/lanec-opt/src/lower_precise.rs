//! Takes the float freedoms from all that a `Precise` or a precise output depends on, and removes
//! the markers.
//!
//! ```text
//! %a = fmul %x, %y [ALLOW_CONTRACTION]        %a = fmul %x, %y
//! store %local, %a                      =>    store %local, %a
//! %b = load %local                            %b = load %local
//! %c = precise %b; use %c                     use %b
//! ```

use cranelift_entity::packed_option::PackedOption;
use lanec_ir::{AddressSpace, Flags, Function, FunctionId, GlobalKind, Module, Op, Value};

use crate::analysis::outline::Outline;
use crate::analysis::pointers::written_variable;
use crate::analysis::slice::backward_slice;
use crate::analysis::value_table;

pub(crate) fn is_precise_output(kind: &GlobalKind) -> bool {
    matches!(kind, GlobalKind::Varying(varying) if varying.is_output && varying.is_precise)
}

pub(crate) fn lower_precise(module: &mut Module, id: FunctionId) {
    let function = &module.functions[id];
    let outline = Outline::new(function);
    let is_exact = backward_slice(function, &outline, |value| is_root(module, function, value));

    let function = &mut module.functions[id];
    let mut marked = value_table::<PackedOption<Value>>(function);
    for &value in outline.order.iter().filter(|&&value| is_exact[value]) {
        function[value].flags -= Flags::FLOAT_FREEDOMS;
        if function[value].op == Op::Precise {
            let operand = function.operands(value)[0];
            marked[value] = marked[operand].expand().unwrap_or(operand).into();
        }
    }
    function.map_operands(|operand| marked[operand].expand().unwrap_or(operand));
    function
        .regions
        .values_mut()
        .for_each(|region| region.instructions.retain(|&each| marked[each].is_none()));
}

fn is_root(module: &Module, function: &Function, value: Value) -> bool {
    match (function[value].op, written_variable(function, value).map(|variable| function[variable]))
    {
        (Op::Precise, _) => true,
        (_, Some(variable)) => {
            variable.op == Op::Address && is_precise_output(&module.globals[variable.global()].kind)
        }
        // It may reach any variable.
        (Op::Store, None) => matches!(
            module.types.space(function[function.operands(value)[0]].ty),
            Some(AddressSpace::Function | AddressSpace::Private | AddressSpace::Generic)
        ),
        _ => false,
    }
}
