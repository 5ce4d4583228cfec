//! Calls of built-in functions, by the names and with the conventions that clang gives them.

use lanec_cl_builtins::{ClType, Element, Number, Operand as Part, Overload, SpaceNumbers};
use lanec_ir::{Op, Value};

use crate::write::{Operand, Writer, list, quoted};

const GENERIC: &str = "ptr addrspace(4)";
/// Where the sizes of a block's local arguments begin, among the arguments of `__enqueue_kernel`.
const FIRST_SIZE: usize = 10;

/// The attribute of a number that is narrower than a register, with a space after it.
pub(super) fn extension(number: Number) -> &'static str {
    match number {
        Number::Char | Number::Short => "signext ",
        Number::UChar | Number::UShort | Number::Bool => "zeroext ",
        _ => "",
    }
}

fn extension_of(ty: &ClType) -> &'static str {
    match *ty {
        ClType { element: Element::Number(number), lanes: 1, pointer: None, .. } => {
            extension(number)
        }
        _ => "",
    }
}

pub(super) fn call(writer: &mut Writer, instruction: Value, address_bits: u32) -> Option<Operand> {
    let (operation, mut arguments) = (writer.function[instruction], writer.operands(instruction));
    let overload = Overload::of(&operation)?;
    let (signature, mut symbol) =
        (overload.signature(address_bits), overload.mangled(SpaceNumbers::Spir, address_bits));
    let block = overload.form().and_then(|form| {
        form.operands.iter().find_map(|&part| {
            if let Part::Kernel(index) = part { Some(usize::from(index)) } else { None }
        })
    });
    if let Some(index) = block {
        let kernel = writer.function.scalar(writer.function.operands(instruction)[index]);
        let entry = writer.module.entry_points.get(kernel?.bits as usize)?;
        arguments[index] = Operand::new(
            GENERIC,
            format_args!("addrspacecast (ptr @{} to {GENERIC})", quoted(&entry.name)),
        );
        let sizes = arguments.split_off(FIRST_SIZE.min(arguments.len()));
        arguments.truncate(index + 2);
        if let Some(first) = sizes.first() {
            arguments.extend([Operand::new("i32", sizes.len()), first.clone()]);
        }
        symbol += match symbol.as_str() {
            "__enqueue_kernel" if sizes.is_empty() => "_basic_events",
            "__enqueue_kernel" => "_events_varargs",
            _ => "",
        };
    }
    for (argument, parameter) in arguments.iter_mut().zip(&signature.parameters) {
        argument.ty = format!("{} {}", argument.ty, extension_of(parameter)).trim_end().into();
    }
    let (ty, attributes) = (
        writer.ty(operation.ty),
        match operation.op {
            Op::Library => " convergent nounwind willreturn memory(none)",
            Op::LibraryRead => " convergent nounwind willreturn memory(read)",
            _ => " convergent nounwind",
        },
    );
    let result = format!("spir_func {}{ty}", extension_of(&signature.result));
    if signature.result.element == Element::NdRange {
        let memory = writer.emit("ptr", format_args!("alloca {ty}, align 8"));
        arguments.insert(0, Operand::new(format_args!("ptr sret({ty}) align 8"), &memory.text));
        writer.declare(
            "spir_func void",
            &symbol,
            || list(arguments.iter().map(|argument| &argument.ty)),
            attributes,
        );
        writer.emit("void", format_args!("call spir_func void @{symbol}({})", list(arguments)));
        return Some(writer.emit(&ty, format_args!("load {ty}, {memory}, align 8")));
    } else if signature.is_variadic && block.is_none() {
        let parameters = format!("{}, ...", arguments[0].ty);
        writer.declare(&result, &symbol, || parameters.clone(), attributes);
        return Some(writer.emit(
            &ty,
            format_args!("call {result} ({parameters}) @{symbol}({})", list(arguments)),
        ));
    }
    writer.declare(
        &result,
        &symbol,
        || list(arguments.iter().map(|argument| &argument.ty)),
        attributes,
    );
    Some(writer.emit(&ty, format_args!("call {result} @{symbol}({})", list(arguments))))
}
