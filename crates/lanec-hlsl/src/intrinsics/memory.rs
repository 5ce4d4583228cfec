//! Buffers and atomics.

use lanec_ir::{Access, AddressSpace, AtomicOp, BufferKind, Major, Op, Operation, Ordering, Scope};
use lanec_ir::{Type, TypeData, Value};

use super::{Call, Role, nothing};
use crate::layout::Rules;
use crate::lower::{Address, Lowerer, Memory, Operand, Place, View};
use crate::types::{ObjectKind, Ty};

/// The address of an atomic's target with the scope that shares it, and the position of the
/// argument after it.
fn atomic_target(lowerer: &mut Lowerer, call: &Call) -> Option<(Value, Value, usize)> {
    let (pointer, next) = match &call.arguments[0].place {
        _ if call.object.is_some() => {
            let memory = bytes_at(lowerer, call, Ty::UINT, Major::Row);
            (Some(lowerer.pointer_to(memory)), 2)
        }
        &Place::Memory(memory) => (Some(lowerer.pointer_to(memory)), 1),
        Place::View(view) if let View::Texel { image, operands } = **view => {
            let pointer = lowerer.ir.module.types.pointer(AddressSpace::Texel);
            (Some(lowerer.ir.image(Operation::new(Op::TexelAddress, pointer), image, &operands)), 1)
        }
        _ => (None, 1),
    };
    let scope = match pointer
        .and_then(|pointer| lowerer.ir.module.types.space(lowerer.ir.type_of(pointer)))
    {
        Some(AddressSpace::Workgroup | AddressSpace::TaskPayload) => Scope::Workgroup,
        Some(
            AddressSpace::Storage
            | AddressSpace::Texel
            | AddressSpace::Global
            | AddressSpace::NodeRecord,
        ) => Scope::Device,
        _ => {
            let message = "an atomic needs groupshared memory, an element of a buffer, or a texel of one scalar";
            lowerer.error(lowerer.ir.span, message);
            return None;
        }
    };
    Some((pointer?, lowerer.ir.i32(scope as u32), next))
}

/// `operations` are the signed and the unsigned one, or one for both.
pub(super) fn atomic(lowerer: &mut Lowerer, call: &Call, operations: &[AtomicOp]) -> Place {
    if let Some((pointer, scope, next)) = atomic_target(lowerer, call) {
        let operand = call.value(lowerer, next);
        let kind = call.numeric(next).kind;
        let operation = operations[usize::from(!kind.is_signed()) % operations.len()];
        let relaxed = lowerer.ir.i32(Ordering::Relaxed as u32);
        let operation = Operation::new(Op::Atomic, kind.ir()).with_atomic_op(operation);
        let old = lowerer.ir.instruction(operation, &[pointer, operand, scope, relaxed]);
        call.write(lowerer, next + 1, &Place::Value(old));
    }
    nothing(lowerer)
}

pub(super) fn compare_exchange(lowerer: &mut Lowerer, call: &Call) -> Place {
    if let Some((pointer, scope, next)) = atomic_target(lowerer, call) {
        let (expected, desired) = (call.value(lowerer, next), call.value(lowerer, next + 1));
        let relaxed = lowerer.ir.i32(Ordering::Relaxed as u32);
        let operands = [pointer, expected, desired, scope, relaxed, relaxed];
        let old = lowerer.ir.emit(Op::CompareExchange, lowerer.ir.type_of(expected), &operands);
        call.write(lowerer, next + 2, &Place::Value(old));
    }
    nothing(lowerer)
}

pub(super) fn constant_argument(
    lowerer: &mut Lowerer,
    call: &Call,
    position: usize,
) -> Option<u64> {
    let value = call.value(lowerer, position);
    let constant = lowerer.ir.function.scalar(value).map(|scalar| scalar.bits);
    if constant.is_none() {
        let message =
            format!("argument {} of `{}` must be a constant", position + 1, call.intrinsic.name);
        lowerer.error(lowerer.ir.span, message);
    }
    constant
}

pub(super) fn mark_non_uniform(lowerer: &mut Lowerer, call: &Call) -> Place {
    call.by_rows(lowerer, |builder, _, x| match builder.function[x[0]].op.is_constant() {
        true => x[0],
        false => builder.unary(Op::NonUniform, x[0]),
    })
}

pub(super) fn is_resident(lowerer: &mut Lowerer, call: &Call) -> Place {
    call.operation(lowerer, Op::IsResident)
}

fn element_at(lowerer: &mut Lowerer, buffer: Value, index: Value) -> Place {
    let array = lowerer.contents(buffer);
    Place::Memory(lowerer.element_of(array, index))
}

fn write_status(lowerer: &mut Lowerer, call: &Call) {
    let Some(position) = call.with_role(Role::Status).next() else { return };
    if !lowerer.options.target.has_buffer_status {
        return lowerer.error(
            lowerer.ir.span,
            "Vulkan gives no status for a structured or byte-address load",
        );
    }
    let size = lowerer.types().laid(call.result, Major::Column, Rules::PACKED).extent.size;
    let place: [Value; 2] = call.values(lowerer);
    let status = lowerer
        .ir
        .instruction(Operation::new(Op::BufferStatus, Type::I32).with_byte_count(size), &place);
    call.write(lowerer, position, &Place::Value(status));
}

pub(super) fn load_element(lowerer: &mut Lowerer, call: &Call) -> Place {
    let [buffer, index] = call.values(lowerer);
    let element = element_at(lowerer, buffer, index);
    write_status(lowerer, call);
    // DXC's DXIL loads a lone matrix by rows here too, although `buffer[index]` goes by columns.
    if let Some(matrix) = call.result.numeric().filter(|number| number.shape.is_matrix())
        && !lowerer.options.target.follows_vulkan()
        && lowerer.options.matrix_order == Major::Column
    {
        let rows = lowerer.rows(&element, matrix);
        let ty = Ty::vector(matrix.kind, matrix.shape.rows() as _);
        let columns = lowerer.transpose(&rows).into_iter();
        let stored: Vec<_> = columns.map(|it| Operand { place: Place::Value(it), ty }).collect();
        return lowerer.flatten(&stored, call.result);
    }
    lowerer.snapshot(&element, call.result)
}

fn counted_element(lowerer: &mut Lowerer, call: &Call, step: Op) -> Place {
    let buffer = call.value(lowerer, 0);
    let index = lowerer.ir.emit(step, Type::I32, &[buffer]);
    element_at(lowerer, buffer, index)
}

pub(super) fn append(lowerer: &mut Lowerer, call: &Call) -> Place {
    let element = counted_element(lowerer, call, Op::IncrementCounter);
    lowerer.store(&element, call.arguments[1].ty, &call.arguments[1].place);
    nothing(lowerer)
}

pub(super) fn consume(lowerer: &mut Lowerer, call: &Call) -> Place {
    let element = counted_element(lowerer, call, Op::DecrementCounter);
    lowerer.snapshot(&element, call.result)
}

pub(super) fn dimensions(lowerer: &mut Lowerer, call: &Call) -> Place {
    let buffer = call.value(lowerer, 0);
    let length = lowerer.ir.emit(Op::BufferLength, Type::I32, &[buffer]);
    call.write(lowerer, 1, &Place::Value(length));
    let types = &lowerer.ir.module.types;
    if let TypeData::Buffer(data) = types[lowerer.ir.type_of(buffer)]
        && let TypeData::Array(elements) = types[data.contents]
    {
        let stride = lowerer.ir.i32(elements.stride.unwrap_or(0));
        call.write(lowerer, 2, &Place::Value(stride));
    }
    nothing(lowerer)
}

/// The memory of a type at the offset in a byte-address method's first argument. `order` is that
/// of a matrix outside any struct, unless the target is Vulkan.
fn bytes_at(lowerer: &mut Lowerer, call: &Call, ty: Ty, order: Major) -> Memory {
    let [buffer, offset] = call.values(lowerer);
    let rules = Rules::of_buffer(BufferKind::Bytes, lowerer.options);
    let stored = lowerer.types().laid(ty, order, rules).ty;
    let is_read_only = call
        .object
        .is_some_and(|object| object.kind == ObjectKind::Buffer(BufferKind::Bytes, Access::Read));
    Memory::external(Address::Byte { buffer, offset }, stored, is_read_only)
}

pub(super) fn load_bytes(lowerer: &mut Lowerer, call: &Call) -> Place {
    // DXC's DXIL loads a lone matrix by rows, whatever order it stores one in.
    let is_matrix = call.result.numeric().is_some();
    let order = if is_matrix { Major::Row } else { lowerer.options.matrix_order };
    let memory = Place::Memory(bytes_at(lowerer, call, call.result, order));
    write_status(lowerer, call);
    lowerer.snapshot(&memory, call.result)
}

pub(super) fn store_bytes(lowerer: &mut Lowerer, call: &Call) -> Place {
    let value = &call.arguments[2];
    let memory = Place::Memory(bytes_at(lowerer, call, value.ty, lowerer.options.matrix_order));
    lowerer.store(&memory, value.ty, &value.place);
    nothing(lowerer)
}

/// The memory at the address in the first argument, with the alignment in the one at `position`, or
/// else 4.
fn at_address(lowerer: &mut Lowerer, call: &Call, ty: Ty, position: usize) -> Place {
    let given = (position < call.arguments.len())
        .then(|| constant_argument(lowerer, call, position))
        .flatten();
    let address = call.value(lowerer, 0);
    Place::Memory(lowerer.at_address(address, ty, given.map_or(4, |alignment| alignment as u32)))
}

pub(super) fn load_at_address(lowerer: &mut Lowerer, call: &Call) -> Place {
    let memory = at_address(lowerer, call, call.result, 1);
    lowerer.snapshot(&memory, call.result)
}

pub(super) fn store_at_address(lowerer: &mut Lowerer, call: &Call) -> Place {
    let value = &call.arguments[1];
    let memory = at_address(lowerer, call, value.ty, 2);
    lowerer.store(&memory, value.ty, &value.place);
    nothing(lowerer)
}

pub(super) fn read_clock(lowerer: &mut Lowerer, call: &Call) -> Place {
    const SUBGROUP_SCOPE: u64 = 3;
    let scope = if constant_argument(lowerer, call, 0) == Some(SUBGROUP_SCOPE) {
        Scope::Wave
    } else {
        Scope::Device
    };
    let scope = lowerer.ir.i32(scope as u32);
    Place::Value(lowerer.ir.emit(Op::ReadClock, Type::I64, &[scope]))
}
