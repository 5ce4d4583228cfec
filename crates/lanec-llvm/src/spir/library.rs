//! Calls of built-in functions, by the names and with the conventions that clang gives them.

use lanec_cl_builtins::{ClType, Element, Identity, Number, Overload, SpaceNumbers, spirv};
use lanec_ir::{AddressSpace, Op, Value};

use crate::tree::{Attribute, Cast, Interface, Opcode};
use crate::write::{Emitter, Operand, Writer};

/// Where the sizes of a block's local arguments begin, among the arguments of `__enqueue_kernel`.
const FIRST_SIZE: usize = 10;
const RANGE_ALIGNMENT: u32 = 8;

/// Gives `signext` or `zeroext` for an integer that is narrower than a register.
pub(super) fn extension(out: &mut Emitter, number: Number) -> Vec<Attribute> {
    out.keywords(match number {
        Number::Char | Number::Short => &["signext"],
        Number::UChar | Number::UShort | Number::Bool => &["zeroext"],
        _ => &[],
    })
}

fn interface(out: &mut Emitter, op: Op, result: &ClType, parameters: &[ClType]) -> Interface {
    let mut attributes_of = |ty: &ClType| match *ty {
        ClType { element: Element::Number(number), components: 1, pointer: None, .. } => {
            let attributes = extension(out, number);
            out.attributes(&attributes)
        }
        _ => None,
    };
    let result_attributes = attributes_of(result);
    let parameter_attributes = parameters.iter().map(attributes_of).collect();
    let mut attributes = out.keywords(&["convergent", "nounwind"]);
    if op != Op::LibraryEffect {
        attributes.extend(out.keywords(&["willreturn"]));
        attributes
            .push(out.keyword_with("memory", if op == Op::Library { "none" } else { "read" }));
    }
    Interface {
        calling_convention: Some(out.symbol("spir_func")),
        function_attributes: out.attributes(&attributes),
        result_attributes,
        parameter_attributes,
    }
}

pub(super) fn call(writer: &mut Writer, instruction: Value) -> Option<Operand> {
    let operation = writer.function[instruction];
    let overload = Overload::of(&operation)?;
    let address_bits = writer.module.address_bits();
    let signature = overload.signature(address_bits);
    let mut symbol = overload.mangled(SpaceNumbers::Spir, address_bits);
    let mut arguments = writer.operands(instruction);
    let mut fixed = signature.is_variadic.then_some(signature.parameters.len());
    if let Some(position) = overload.block_position() {
        let kernel = writer.function.scalar(writer.function.operands(instruction)[position])?;
        arguments[position] = kernel_address(writer, kernel.bits as usize)?;
        // clang leaves out the size and the alignment of the captures, and counts the local sizes.
        let sizes = arguments.split_off(FIRST_SIZE.min(arguments.len()));
        arguments.truncate(position + 2);
        if let Some(&first) = sizes.first() {
            arguments.extend([writer.out.integer(32, sizes.len() as i64), first]);
        }
        if overload.identity() == Some(Identity::Core(spirv::Op::EnqueueKernel)) {
            symbol += if sizes.is_empty() { "_basic_events" } else { "_events_varargs" };
        }
        fixed = None;
    }
    let ty = writer.ty(operation.ty);
    let out = &mut writer.out;
    let mut interface = interface(out, operation.op, &signature.result, &signature.parameters);
    if signature.result.element != Element::NdRange {
        return Some(out.call_named(&symbol, ty, interface, fixed, &arguments));
    }
    let pointer = out.tree.types.pointer(0);
    let result = out.allocate(ty, RANGE_ALIGNMENT, pointer);
    let attributes = out.passed_in_memory("sret", ty, RANGE_ALIGNMENT);
    interface.parameter_attributes.insert(0, out.attributes(&attributes));
    arguments.insert(0, result);
    let void = out.void_type();
    out.call_named(&symbol, void, interface, None, &arguments);
    Some(out.load(ty, result, RANGE_ALIGNMENT))
}

/// The generic address of an entry point, whose definition replaces the declaration made here.
fn kernel_address(writer: &mut Writer, index: usize) -> Option<Operand> {
    let entry = writer.module.entry_points.get(index)?;
    let generic = writer.pointer_type(AddressSpace::Generic);
    let void = writer.out.void_type();
    let ty = writer.out.function_type(void, &[], false);
    let kernel = writer.out.declare(&entry.name, ty, &Interface::default());
    Some(writer.out.expression(generic, Opcode::Cast(Cast::AddrSpaceCast), &[kernel]))
}
