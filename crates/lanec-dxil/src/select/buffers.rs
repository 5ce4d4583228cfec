//! The loads, stores and counters of buffers.

use lanec_ir::{BufferKind, Op, TypeData, Value};
use smallvec::{SmallVec, smallvec};

use super::{Scalars, Selector};
use crate::llvm::{Binary, Ty, Val};
use crate::operations::DxOp;

const REGISTER_BYTES: u32 = 16;

/// The handle and the two coordinates that start each access to a structured or byte-address
/// buffer.
pub(super) type RawArguments = SmallVec<[Val; 10]>;

impl Selector<'_, '_> {
    pub(super) fn raw_arguments(&mut self, pointer: Value) -> RawArguments {
        let mut arguments =
            RawArguments::from_slice(&self.all_scalars(self.function.operands(pointer)));
        arguments.resize(3, self.code.undefined(Ty::I32));
        arguments
    }

    pub(super) fn load_buffer(&mut self, load: Value, pointer: Value) -> Scalars {
        let ty = self.function[load].ty;
        if self.types.is_long_vector(ty) {
            let (mut arguments, vector) = (self.raw_arguments(pointer), self.scalar_type(ty));
            arguments.push(self.code.i32(self.types.component_type(ty).bits() / 8));
            let loaded = self.call(DxOp::RawBufferVectorLoad, vector, &arguments);
            return smallvec![self.code.extract(loaded, 0)];
        }
        // The load stops at the last component that is used.
        let count = (0..self.types.components(ty))
            .rfind(|&at| self.used.is_used(load, at))
            .map_or(1, |at| at + 1);
        let arguments = self.raw_arguments(pointer);
        let scalar = self.scalar_type(ty);
        let loaded = self.load_raw(arguments, scalar, count);
        self.extract_used(load, loaded)
    }

    fn load_raw(&mut self, mut arguments: RawArguments, ty: Ty, count: u32) -> Val {
        if self.shared.options.model < 2 {
            return self.call(DxOp::BufferLoad, ty, &arguments);
        }
        arguments.extend([self.code.i8((1 << count) - 1), self.code.i32(ty.bits() / 8)]);
        self.call(DxOp::RawBufferLoad, ty, &arguments)
    }

    /// What one load reads lies in at most two tiles, so its first and last words tell of all.
    pub(super) fn buffer_status(&mut self, operands: &[Value], size: u32) -> Val {
        let (handle, index) = (self.scalar(operands[0]), self.scalar(operands[1]));
        let has_elements = self.buffer_kind(operands[0]) != Some(BufferKind::Bytes);
        let ty = if size.is_multiple_of(4) { Ty::I32 } else { Ty::I16 };
        let [first, last] = [0, size.saturating_sub(ty.bits() / 8)].map(|further| {
            let arguments = match has_elements {
                true => smallvec![handle, index, self.code.i32(further)],
                false => {
                    smallvec![handle, self.code.plus(index, further), self.code.undefined(Ty::I32)]
                }
            };
            let loaded = self.load_raw(arguments, ty, 1);
            self.status_of(loaded)
        });
        self.code.binary(Binary::And, first, last)
    }

    fn buffer_kind(&self, handle: Value) -> Option<BufferKind> {
        match self.types[self.function[handle].ty] {
            TypeData::Buffer(buffer) => Some(buffer.kind),
            _ => None,
        }
    }

    /// The validator lets a read's status go only to the check, so the program sees only the
    /// answer.
    pub(super) fn status_of(&mut self, loaded: Val) -> Val {
        let status = self.code.extract(loaded, 4);
        let is_resident = self.call(DxOp::CheckAccessFullyMapped, Ty::I32, &[status]);
        self.code.widen_boolean(is_resident)
    }

    pub(super) fn store_buffer(&mut self, pointer: Value, values: &[Val]) {
        let mut arguments = self.raw_arguments(pointer);
        let ty = self.code.type_of(values[0]);
        arguments.extend_from_slice(values);
        let scalar = self.code.module.component(ty);
        if scalar != ty {
            arguments.push(self.code.i32(scalar.bits() / 8));
            self.call(DxOp::RawBufferVectorStore, ty, &arguments);
            return;
        }
        arguments.resize(7, self.code.undefined(ty));
        arguments.push(self.code.i8((1 << values.len()) - 1));
        let op =
            if self.shared.options.model < 2 { DxOp::BufferStore } else { DxOp::RawBufferStore };
        arguments.extend((op == DxOp::RawBufferStore).then(|| self.code.i32(ty.bits() / 8)));
        self.call(op, ty, &arguments);
    }

    pub(super) fn load_register(&mut self, load: Value) -> Scalars {
        let operation = self.function[load];
        let operands = self.function.operands(load);
        let (handle, register) = (self.scalar(operands[0]), self.scalar(operands[1]));
        let register = self.code.plus(register, operation.first_register());
        let ty = Ty::of(self.types.part(operation.ty, 0).unwrap_or_default());
        let loaded = if self.buffer_kind(operands[0]) == Some(BufferKind::Texture) {
            let unused = self.code.undefined(Ty::I32);
            self.call(DxOp::BufferLoad, ty, &[handle, register, unused])
        } else {
            self.call(DxOp::CBufferLoadLegacy, ty, &[handle, register])
        };
        if let Some(position) = self.position_of(operands[0]) {
            let first = operation.first_register().wrapping_mul(REGISTER_BYTES);
            let used = (0..self.types.part_count(operation.ty).unwrap_or(0))
                .filter(|&at| self.used.is_used(load, at));
            let ranges = used.map(|at| (first.wrapping_add(at * ty.bits() / 8), ty.bits() / 8));
            self.shared.bindings.resources[position].bytes_read.extend(ranges);
        }
        self.extract_used(load, loaded)
    }

    pub(super) fn buffer_state(&mut self, op: Op, buffer: Value) -> Val {
        let handle = self.scalar(buffer);
        if op == Op::BufferLength {
            let level = self.code.undefined(Ty::I32);
            let dimensions = self.call(DxOp::GetDimensions, Ty::VOID, &[handle, level]);
            return self.code.extract(dimensions, 0);
        }
        let global =
            (self.function[buffer].op == Op::Resource).then(|| self.function[buffer].global());
        if global
            .is_some_and(|global| *self.shared.counter_directions.entry(global).or_insert(op) != op)
        {
            self.error("a shader may increment a buffer's counter or decrement it, but not both");
        }
        let step = self.code.i8(if op == Op::IncrementCounter { 1 } else { u8::MAX.into() });
        self.call(DxOp::BufferUpdateCounter, Ty::VOID, &[handle, step])
    }
}
