//! Direct3D's rule for an element outside its buffer: a read gives zero, and a write is lost.
//! Shaders rely on it.
//!
//! Such an access goes to a spare variable instead. That takes no branch, so the accesses to one
//! element still merge.
//!
//! ```text
//! %e = element (contents %buffer), %i     =>    %e = select (ult %i, (buffer_length %buffer)), %e, @zeros
//! %x = load (member %e, 1)                      %x = load (member %e, 1)
//! ```

use std::collections::HashMap;

use lanec_ir::{
    AddressSpace, ArrayType, Builder, Constant, Copier, Function, Global, GlobalData, GlobalKind,
    Module,
};
use lanec_ir::{Op, Type, TypeData, Value, rewrite_function};
use lanec_source::Span;

use super::typed_buffers;

/// The least size of the memory that takes accesses out of bounds. It holds any scalar or vector.
const LEAST_SPARE_BYTES: u32 = 32;

pub(super) fn check_bounds(module: &mut Module) {
    let mut spares = HashMap::new();
    for id in module.functions.keys() {
        rewrite_function(
            module,
            id,
            &mut |copier: &mut Copier, builder: &mut Builder, access: Value| {
                let source = copier.source;
                let operation = copier.source[access];
                let is_read = match operation.op {
                    Op::Load | Op::AtomicLoad => true,
                    Op::Store | Op::AtomicStore | Op::Atomic | Op::CompareExchange => false,
                    _ => return None,
                };
                let (root, steps) = path(source, source.operands(access)[0])?;
                let accessed = source
                    .operands(access)
                    .get(1)
                    .filter(|_| !is_read)
                    .map_or(operation.ty, |&it| source[it].ty);
                let root = copier.get(builder, root);
                let (is_inside, bytes) = is_inside(builder, root, accessed)?;
                let key = (is_read, bytes.max(LEAST_SPARE_BYTES));
                let spare =
                    *spares.entry(key).or_insert_with(|| spare(builder.module, key.0, key.1));
                let spare = builder.address(spare);
                let mut address = builder.select(is_inside, root, spare);
                for &instruction in steps.iter().rev().chain([&access]) {
                    let mut operands = copier.operands(builder, instruction);
                    operands[0] = address;
                    address = builder.instruction(source[instruction], &operands);
                }
                Some(address)
            },
        );
    }
}

/// The place in a buffer from which an address is reached, and the steps from there, the last one
/// first.
fn path(function: &Function, mut address: Value) -> Option<(Value, Vec<Value>)> {
    let mut steps = Vec::new();
    loop {
        let base = *function.operands(address).first()?;
        match (function[address].op, function[base].op) {
            (Op::ByteAddress, _) | (Op::Element, Op::Contents) => return Some((address, steps)),
            (Op::Element | Op::Member, _) => steps.push(std::mem::replace(&mut address, base)),
            _ => return None,
        }
    }
}

/// Whether an element, or a number at a byte address, lies wholly inside its buffer. Also gives its
/// size.
fn is_inside(builder: &mut Builder, root: Value, accessed: Type) -> Option<(Value, u32)> {
    let operation = builder.function[root];
    let types = &builder.module.types;
    let &[base, position] = builder.function.operands(root) else { return None };
    if operation.op == Op::Element {
        let TypeData::Array(ArrayType { length: None, stride, .. }) =
            types[operation.accessed_type()]
        else {
            return None;
        };
        let length =
            builder.emit(Op::BufferLength, Type::I32, &[builder.function.operands(base)[0]]);
        let length = builder.resize(length, builder.type_of(position), false);
        return Some((builder.compare(Op::UnsignedLess, position, length), stride?));
    }
    let bytes = types.components(accessed) * types.component_type(accessed).bits() / 8;
    let unit =
        typed_buffers::element(types, builder.function[base].ty).map_or(1, |(_, bytes)| bytes);
    let length = builder.emit(Op::BufferLength, Type::I32, &[base]);
    let size = builder.binary_with(Op::Multiply, length, unit.into());
    let last_byte = builder.i32(bytes - 1);
    let size = builder.binary(Op::UnsignedMax, size, last_byte);
    let starts = builder.binary(Op::Subtract, size, last_byte);
    Some((builder.compare(Op::UnsignedLess, position, starts), bytes))
}

/// Gives the memory that takes an access out of bounds: zeros for a read, and a dummy for a write.
fn spare(module: &mut Module, is_read: bool, bytes: u32) -> Global {
    let space = AddressSpace::Storage;
    let initializer = Some(Constant::Zero);
    module.globals.push(GlobalData {
        name: if is_read { "zeros" } else { "sink" }.into(),
        ty: module.types.array(Type::I8, bytes),
        kind: GlobalKind::Variable { space, initializer, is_constant: is_read, alignment: 16 },
        span: Span::NONE,
    })
}
