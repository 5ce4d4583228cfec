//! Constant buffers, which are read a 16-byte register at a time, and structured and byte-address
//! buffers, which move up to four scalars at a byte offset.

use lanec_ir::{
    AddressSpace, BufferKind, Builder, Copier, Op, Operation, Type, TypeData, Types, Value, Values,
};
use lanec_opt::{emit_legal, reinterpret};

use super::addresses::{Chain, Index, Offset, Step};
use super::{DXIL, MemoryLowering, atomic_at};

const REGISTER_BYTES: u32 = 16;
const MOST_SCALARS_MOVED: usize = 4;

/// An address in a structured or byte-address buffer.
struct RawAddress {
    handle: Value,
    /// Only a structured buffer has elements.
    element: Option<Value>,
    bytes: Offset,
}

impl RawAddress {
    fn new(copier: &mut Copier, builder: &mut Builder, chain: &Chain) -> RawAddress {
        let operands = copier.operands(builder, chain.root);
        let mut bytes = Offset::default();
        let (element, steps) = match (operands.get(1), &chain.steps[..]) {
            (Some(&start), steps) => {
                let start = Index::of(builder, start);
                bytes = bytes.advance(builder, start, 1);
                (None, steps)
            }
            (None, [first, steps @ ..]) => (Some(first.index.value(builder)), steps),
            (None, steps) => (Some(builder.i32(0)), steps),
        };
        for step in steps {
            let (stride, offset) = stride_and_offset(&builder.module.types, step);
            bytes = bytes.advance(builder, step.index, stride).plus(offset);
        }
        RawAddress { handle: operands[0], element, bytes }
    }

    fn pointer(&self, builder: &mut Builder, further: u32) -> Value {
        let bytes = self.bytes.plus(further).total(builder);
        let ty = builder.module.types.pointer(AddressSpace::Storage);
        match self.element {
            Some(element) => {
                builder.emit(Op::ElementByteAddress, ty, &[self.handle, element, bytes])
            }
            None => builder.emit(Op::ByteAddress, ty, &[self.handle, bytes]),
        }
    }
}

/// The bytes from one part to the next of an array or a vector, and those before a struct's member.
fn stride_and_offset(types: &Types, step: &Step) -> (u32, u32) {
    match (&types[step.through], step.index) {
        (TypeData::Struct(fields), Index::Constant(member)) => {
            (0, fields.members[member as usize].offset)
        }
        (TypeData::Array(array), _) => (array.stride.unwrap_or(0), 0),
        _ => (types.component_type(step.through).bits() / 8, 0),
    }
}

impl MemoryLowering {
    pub(super) fn access_buffer(
        &self,
        copier: &mut Copier,
        builder: &mut Builder,
        access: Value,
        chain: &Chain,
    ) -> Option<Value> {
        let source = copier.source;
        let operation = copier.source[access];
        let handle = source.operands(chain.root)[0];
        if let TypeData::Buffer(buffer) = builder.module.types[source[handle].ty]
            && buffer.kind.has_registers()
        {
            let handle = copier.get(builder, handle);
            let registers =
                Registers { handle, has_only_words: buffer.kind == BufferKind::Texture };
            return Some(registers.load(builder, chain, operation.ty));
        }
        let address = RawAddress::new(copier, builder, chain);
        match operation.op {
            Op::Load => Some(self.load_raw(builder, operation, &address)),
            Op::Store => {
                let value = copier.get(builder, source.operands(access)[1]);
                self.store_raw(builder, operation, &address, value);
                None
            }
            _ => {
                let pointer = address.pointer(builder, 0);
                Some(atomic_at(copier, builder, access, pointer))
            }
        }
    }

    fn moved_type(&self, scalar: Type) -> Type {
        if scalar.bits() == 64 && !self.moves_64_bits { Type::I32 } else { scalar }
    }

    fn load_raw(&self, builder: &mut Builder, load: Operation, address: &RawAddress) -> Value {
        if builder.module.types.is_long_vector(load.ty) {
            let pointer = address.pointer(builder, 0);
            return builder.instruction(load, &[pointer]);
        }
        let scalar = builder.module.types.component_type(load.ty);
        let count = builder.module.types.components(load.ty);
        let moved = self.moved_type(scalar);
        let count = count * scalar.bits() / moved.bits();
        let mut scalars = Values::new();
        for first in (0..count).step_by(MOST_SCALARS_MOVED) {
            let ty =
                builder.module.types.vector(moved, (count - first).min(MOST_SCALARS_MOVED as u32));
            let pointer = address.pointer(builder, first * moved.bits() / 8);
            let loaded = builder.instruction(Operation { ty, ..load }, &[pointer]);
            if ty == load.ty {
                return loaded;
            }
            scalars.extend(builder.parts(loaded));
        }
        let components = reinterpret(builder, &scalars, scalar);
        builder.vector(&components)
    }

    fn store_raw(
        &self,
        builder: &mut Builder,
        store: Operation,
        address: &RawAddress,
        value: Value,
    ) {
        if builder.module.types.is_long_vector(builder.type_of(value)) {
            let pointer = address.pointer(builder, 0);
            builder.instruction(store, &[pointer, value]);
            return;
        }
        let components = builder.parts(value);
        let moved = self.moved_type(builder.type_of(components[0]));
        let scalars = reinterpret(builder, &components, moved);
        for (first, group) in
            (0..).step_by(MOST_SCALARS_MOVED).zip(scalars.chunks(MOST_SCALARS_MOVED))
        {
            let pointer = address.pointer(builder, first * moved.bits() / 8);
            let group = builder.vector(group);
            builder.instruction(store, &[pointer, group]);
        }
    }
}

/// A constant buffer, or a `tbuffer`.
struct Registers {
    handle: Value,
    /// A `tbuffer` is a typed buffer of four words.
    has_only_words: bool,
}

impl Registers {
    fn load(&self, builder: &mut Builder, chain: &Chain, ty: Type) -> Value {
        let mut register = Offset::default();
        let mut bytes = 0_u32;
        let (mut whole, mut chosen_component) = (ty, None);
        for step in &chain.steps {
            let (stride, offset) = stride_and_offset(&builder.module.types, step);
            match step.index {
                Index::Constant(index) => {
                    bytes = bytes.wrapping_add(offset).wrapping_add(stride.wrapping_mul(index))
                }
                Index::Varying(_) if builder.module.types.is_aggregate(step.through) => {
                    register = register.advance(builder, step.index, stride / REGISTER_BYTES);
                }
                Index::Varying(index) => (whole, chosen_component) = (step.through, Some(index)),
            }
        }
        let scalar = builder.module.types.component_type(ty);
        let count = builder.module.types.components(whole);
        let register = register.total(builder);
        let component = |at| {
            self.load_scalar(builder, register, bytes.wrapping_add(at * scalar.bits() / 8), scalar)
        };
        let components: Values = (0..count).map(component).collect();
        let vector = builder.vector(&components);
        chosen_component.map_or(vector, |index| {
            emit_legal(&DXIL, builder, Operation::new(Op::ExtractComponent, ty), &[vector, index])
        })
    }

    fn load_scalar(
        &self,
        builder: &mut Builder,
        register: Value,
        bytes: u32,
        scalar: Type,
    ) -> Value {
        let size = scalar.bits() / 8;
        let within = bytes % REGISTER_BYTES;
        let mut read = |scalar: Type| {
            let ty = builder.module.types.array(scalar, REGISTER_BYTES * 8 / scalar.bits());
            let load =
                Operation::new(Op::LoadRegister, ty).with_first_register(bytes / REGISTER_BYTES);
            builder.instruction(load, &[self.handle, register])
        };
        // DXC's layout may leave the scalars of a small matrix unaligned.
        if !self.has_only_words && within.is_multiple_of(size) {
            let loaded = read(scalar);
            return builder.extract(loaded, within / size);
        }
        let loaded = read(Type::I32);
        let mut pieces: Values = (within / 4..(within + size).div_ceil(4))
            .map(|at| builder.extract(loaded, at))
            .collect();
        if !within.is_multiple_of(4) {
            pieces = reinterpret(builder, &pieces, Type::I16)[1..][..size as usize / 2].into();
        }
        reinterpret(builder, &pieces, scalar)[0]
    }
}
