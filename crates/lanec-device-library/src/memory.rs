//! Asynchronous copies, and the spaces of generic pointers.

use lanec_cl_builtins::Overload;
use lanec_cl_builtins::spirv::Op as Core;
use lanec_ir::{AddressSpace, Builder, Builtin, FencedMemory, Flags, Op, Operation, Type, Value};

use crate::term::{Term, with_term};

impl<'c> Term<'c> {
    /// Moves a pointer by a number of objects of a type.
    pub(crate) fn offset(self, unit: Type, count: Term<'c>) -> Term<'c> {
        let step = Operation::new(Op::Offset, self.ty)
            .with_accessed_type(unit)
            .with_flags(Flags::IN_BOUNDS);
        self.make(|builder| builder.instruction(step, &[self.value, count.value]))
    }

    /// Loads what lies so many bytes from a pointer.
    pub(crate) fn load(self, bytes: i64, ty: Type, flags: Flags) -> Term<'c> {
        let address = self.offset(Type::I8, self.integer(Type::I32, bytes));
        self.make(|builder| builder.load(address.value, ty, flags))
    }
}

/// Each work-item copies its share of the elements at once, and the event stands for nothing.
pub(crate) fn copy(builder: &mut Builder, overload: Overload, operands: &[Value]) -> Value {
    let element = overload.signature(64).parameters[0].pointee(&mut builder.module.types, 64);
    // A vector of three components is copied as one of four.
    let scalar = builder.module.types.component_type(element);
    let count = builder.module.types.components(element).next_power_of_two();
    let element = builder.module.types.vector(scalar, count);
    let gathers =
        builder.module.types.space(builder.type_of(operands[0])) == Some(AddressSpace::Workgroup);
    let sizes_type = builder.module.types.vector(Type::I64, 3);
    let copied = with_term(builder, operands, |terms| {
        let &[target, source, count, ref stride @ .., event] = terms else { return None };
        let sizes = count.make(|builder| builder.builtin(Builtin::GroupSize, sizes_type));
        let work_items = sizes.components().into_iter().reduce(|product, size| product * size)?;
        let first = count.make(|builder| builder.builtin(Builtin::LocalIndex, Type::I64));
        Term::repeat(
            [first],
            |[index]| index.compare(Op::UnsignedLess, count),
            |[index]| {
                // The stride is that of the side in global memory.
                let strided = stride.first().map_or(index, |&stride| index * stride);
                let [to, from] = if gathers { [index, strided] } else { [strided, index] };
                let value = source.offset(element, from).load(0, element, Flags::empty());
                let address = target.offset(element, to);
                index.with_builder(|builder| builder.store(address.value, value.value));
                [index + work_items]
            },
        );
        Some(event)
    });
    copied.expect("a copy has these operands")
}

/// `to_global`, `to_local`, `to_private` and `get_fence`.
pub(crate) fn generic_pointer(
    builder: &mut Builder,
    op: Core,
    ty: Type,
    operands: &[Value],
) -> Option<Value> {
    if !matches!(op, Core::GenericCastToPtrExplicit | Core::GenericPtrMemSemantics) {
        return None;
    }
    let space = builder.module.types.space(ty);
    with_term(builder, operands, |terms| {
        let pointer = terms[0];
        let is_local = pointer.intrinsic("amdgcn.is.shared", Type::BOOL, &[]);
        let is_private = pointer.intrinsic("amdgcn.is.private", Type::BOOL, &[]);
        let is_there = match space {
            Some(AddressSpace::Workgroup) => is_local,
            Some(AddressSpace::Function) => is_private,
            Some(_) => !(is_local | is_private),
            None => {
                let [device, group] =
                    [FencedMemory::DEVICE, FencedMemory::WORKGROUP].map(|it| i64::from(it.bits()));
                return Some(pointer.integer(ty, device).unless(is_local, group));
            }
        };
        let cast = pointer.make(|builder| builder.emit(Op::SpaceCast, ty, &[pointer.value]));
        Some(pointer.make(|builder| builder.zero(ty)).unless(is_there, cast))
    })
}
