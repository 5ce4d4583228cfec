//! Memory with no declared type: byte-address buffers, and device memory reached by address.

use lanec_ir::{AddressSpace, Op, Type, Value};
use spirv::{Capability, MemoryAccess, StorageClass};

use super::Shader;
use super::block_types::Form;
use super::descriptors::View;
use super::memory::TypedChain;
use super::memory_model::Coherence;
use crate::writer::{Id, Numbers, Word, Words};

/// The integers as which a byte-address buffer holds some numbers. 64 bits need only the alignment
/// of a word.
fn units(numbers: Numbers) -> Numbers {
    match numbers.scalar.bits() {
        64 => Numbers::new(Type::I32, 2 * numbers.components),
        _ => numbers.as_bits(),
    }
}

impl Shader<'_> {
    /// Consecutive scalars from a `ByteAddress` on.
    pub(super) fn scalars_at(
        &mut self,
        pointer: Value,
        scalar: Type,
        count: u32,
    ) -> Vec<TypedChain> {
        let (Op::ByteAddress, &[handle, offset]) =
            (self.function[pointer].op, self.function.operands(pointer))
        else {
            self.unsupported("a member or element of a byte address");
            return Vec::new();
        };
        if scalar.bits() < 8 {
            self.unsupported("anything but numbers at a byte address");
            return Vec::new();
        }
        let descriptor = self.descriptor(handle);
        let array = self.descriptor_chain(&descriptor, View::Scalars(scalar)).then(self.word(0));
        let shift = (scalar.bits() / 8).ilog2();
        let word = self.ty(Type::I32);
        let first = match self.function.scalar(offset) {
            Some(known) => Word::Known(known.bits as u32 >> shift),
            None => Word::Computed(value!(
                self,
                ShiftRightLogical,
                word,
                self.id(offset),
                self.word(shift)
            )),
        };
        let places = (0..count).map(|step| {
            let index = match first {
                Word::Known(known) => self.word(known.wrapping_add(step)),
                Word::Computed(id) if step == 0 => id,
                Word::Computed(id) => value!(self, IAdd, word, id, self.word(step)),
            };
            TypedChain { chain: array.then(index), ty: scalar, form: Form::default() }
        });
        places.collect()
    }

    pub(super) fn load_bytes(&mut self, instruction: Value) -> Id {
        let wanted = self.numbers_of(instruction);
        if wanted.scalar.bits() == 16 {
            return self.load_halves(instruction);
        }
        let component = wanted.with_components(1);
        let units = units(wanted);
        let places =
            self.scalars_at(self.function.operands(instruction)[0], units.scalar, units.components);
        let memory_operands = self.memory_operands(instruction);
        let mut places = places.iter();
        let mut next = |writer: &mut Self, _| {
            places.next().map_or(0, |place| writer.load_from(place, place.ty, memory_operands))
        };
        if units.components == wanted.components {
            let bits = self.gather(units, next);
            return self.reinterpret(bits, units, wanted);
        }
        self.gather(wanted, |writer, _| {
            let pair = writer.gather(units.with_components(2), &mut next);
            writer.reinterpret(pair, units.with_components(2), component)
        })
    }

    pub(super) fn store_bytes(&mut self, instruction: Value) {
        let &[pointer, value] = self.function.operands(instruction) else { return };
        let id = self.id(value);
        let numbers = self.numbers_of(value);
        if numbers.scalar.bits() == 16 {
            return self.store_halves(instruction);
        }
        let units_of_component = units(numbers.with_components(1));
        let places = self.scalars_at(pointer, units_of_component.scalar, units(numbers).components);
        for (places, component) in places.chunks(units_of_component.components as usize).zip(0..) {
            let scalar = self.component(id, numbers, component);
            let bits = self.reinterpret(scalar, numbers.with_components(1), units_of_component);
            for (place, unit) in places.iter().zip(0..) {
                let unit = self.component(bits, units_of_component, unit);
                self.store_to(place, unit, place.ty, self.memory_operands(instruction));
            }
        }
    }

    pub(super) fn is_device_address(&self, pointer: Value) -> bool {
        self.module.types.space(self.function[pointer].ty) == Some(AddressSpace::Global)
    }

    pub(super) fn address_cast(&mut self, instruction: Value) -> Id {
        let operand = self.function.operands(instruction)[0];
        if !self.is_device_address(instruction) && !self.is_device_address(operand) {
            return self.error("in Vulkan only device memory has addresses");
        }
        let [from, to] = [operand, instruction].map(|each| match self.function[each].ty {
            ty if ty.is_int() => Numbers::new(ty, 1),
            _ => Numbers::new(Type::I64, 1),
        });
        let id = self.id(operand);
        self.convert(id, from, to)
    }

    pub(super) fn address_step(&mut self, instruction: Value) -> Id {
        let step = &self.function[instruction];
        let long = Numbers::new(Type::I64, 1);

        let types = &self.module.types;
        let bytes =
            types.step_unit(step).filter(|_| types.has_visible_layout(step.accessed_type()));
        let Some(bytes) = bytes else {
            return self.error("a type with no layout cannot lie in device memory");
        };
        let ty = self.number_type(long);
        let mut offset = self.splat(long, bytes as u64);
        if let Some(&index) = self.function.operands(instruction).get(1) {
            let mut steps = self.id(index);
            if self.function[index].ty != Type::I64 {
                steps = value!(self, SConvert, ty, steps);
            }
            offset = value!(self, IMul, ty, steps, offset);
        }
        value!(self, IAdd, ty, self.operand(instruction, 0), offset)
    }

    pub(super) fn typed_address(&mut self, address: Value, pointee: Numbers) -> Id {
        self.require(Capability::PhysicalStorageBufferAddresses);
        match pointee.scalar.bits() {
            16 => self.require(Capability::StorageBuffer16BitAccess),
            // A type of inline SPIR-V has no width.
            0 | 32 | 64 => {}
            _ => _ = self.unsupported("reaching this type by its address"),
        }
        let pointee = self.number_type(pointee);
        value!(
            self,
            ConvertUToPtr,
            self.pointer_type(StorageClass::PhysicalStorageBuffer, pointee),
            self.id(address)
        )
    }

    /// The memory operands of a load or store by address.
    fn alignment(&self, instruction: Value, numbers: Numbers) -> [u32; 2] {
        let mask =
            MemoryAccess::ALIGNED.bits() | self.memory_operands(instruction).first().unwrap_or(&0);
        [mask, self.function[instruction].alignment().max(numbers.scalar.bits() / 8)]
    }

    pub(super) fn load_at_address(&mut self, instruction: Value) -> Id {
        let numbers = self.numbers_of(instruction);
        let pointer = self.typed_address(self.function.operands(instruction)[0], numbers);
        let mut operands = Words::from_slice(&[pointer]);
        self.push_memory_operands(
            &mut operands,
            &self.alignment(instruction, numbers),
            Coherence::AtBarriers,
            false,
        );
        let ty = self.result_type(instruction);
        self.value(spirv::Op::Load, ty, &operands)
    }

    pub(super) fn store_at_address(&mut self, instruction: Value) -> Id {
        let &[address, value] = self.function.operands(instruction) else { return 0 };
        let numbers = self.numbers_of(value);
        let mut operands =
            Words::from_slice(&[self.typed_address(address, numbers), self.id(value)]);
        self.push_memory_operands(
            &mut operands,
            &self.alignment(instruction, numbers),
            Coherence::AtBarriers,
            true,
        );
        self.effect(spirv::Op::Store, &operands)
    }
}
