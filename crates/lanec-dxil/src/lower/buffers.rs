//! Constant buffers, which are read a 16-byte register at a time, and structured and byte-address buffers.

use lanec_ir::{BufferKind, Op, Type, TypeData, Value};
use smallvec::{SmallVec, smallvec};

use super::pointers::{Chain, Offset, Step};
use super::{Lanes, Lowerer, Note};
use crate::llvm::{Binary, Cast, Ty, Val};
use crate::operations::DxOp;

const REGISTER_BYTES: u32 = 16;

/// A place in a structured or byte-address buffer.
#[derive(Clone, Copy)]
pub(super) struct RawPlace {
    pub(super) handle: Val,
    /// In a structured buffer.
    element: Option<Val>,
    bytes: Offset,
}

impl Lowerer<'_, '_> {
    /// The bytes from one part to the next of an array or vector, and those before a member of a struct.
    fn layout_of(&self, step: Step) -> (u32, u32) {
        match &self.types[step.through] {
            TypeData::Struct(fields) => (0, fields.members[self.member_of(step)].offset),
            TypeData::Array(array) => (array.stride.unwrap_or(0), 0),
            _ => (self.types.lane_type(step.through).bits() / 8, 0),
        }
    }

    pub(super) fn raw_place(&mut self, chain: &Chain) -> RawPlace {
        let operands = self.function.operands(chain.root);
        let (handle, mut bytes) = (self.scalar(operands[0]), Offset::default());
        let (element, steps) = match (operands.get(1), &chain.steps[..]) {
            (Some(&start), steps) => {
                let start = self.scalar(start);
                bytes = self.advance(bytes, start, 1);
                (None, steps)
            }
            (None, [first, steps @ ..]) => (Some(first.index), steps),
            (None, steps) => (Some(self.code.i32(0)), steps),
        };
        for &step in steps {
            bytes = match self.layout_of(step) {
                (0, offset) => bytes.plus(offset),
                (stride, _) => self.advance(bytes, step.index, stride),
            };
        }
        RawPlace { handle, element, bytes }
    }

    /// The handle and the two coordinates that every access starts with.
    pub(super) fn raw_arguments(&mut self, place: RawPlace, further: u32) -> SmallVec<[Val; 10]> {
        let bytes = self.total(place.bytes.plus(further));
        match place.element {
            Some(element) => smallvec![place.handle, element, bytes],
            None => smallvec![place.handle, bytes, self.code.undefined(Ty::I32)],
        }
    }

    /// Before Shader Model 6.3 a 64-bit number moves as two words.
    fn moved_type(&self, ty: Ty) -> Ty {
        if ty.bits() == 64 && self.shared.options.model < 3 { Ty::I32 } else { ty }
    }

    pub(super) fn load_buffer(&mut self, chain: &Chain, ty: Type) -> Lanes {
        let (lane, count) = (self.scalar_type(ty), self.types.lanes(ty));
        if let TypeData::Buffer(buffer) =
            self.types[self.function[self.function.operands(chain.root)[0]].ty]
            && buffer.kind <= BufferKind::ShaderRecord
        {
            return self.load_constants(chain, lane, count, buffer.kind == BufferKind::Texture);
        }
        let (place, moved) = (self.raw_place(chain), self.moved_type(lane));
        let (size, count) = (moved.bits() / 8, count * lane.bits() / moved.bits());
        let mut lanes = Lanes::new();
        for first in (0..count).step_by(4) {
            let wanted = (count - first).min(4);
            let loaded = self.load_raw(place, first * size, moved, wanted);
            lanes.extend((0..wanted as usize).map(|at| self.code.extract(loaded, at)));
        }
        self.reinterpret(&lanes, lane)
    }

    fn load_raw(&mut self, place: RawPlace, further: u32, ty: Ty, lanes: u32) -> Val {
        let mut arguments = self.raw_arguments(place, further);
        if self.shared.options.model < 2 {
            return self.call(DxOp::BufferLoad, ty, &arguments);
        }
        arguments.extend([self.code.i8((1 << lanes) - 1), self.code.i32(ty.bits() / 8)]);
        self.call(DxOp::RawBufferLoad, ty, &arguments)
    }

    /// What one load reads lies in at most two tiles, so its first and last words tell of all.
    pub(super) fn buffer_status(&mut self, operands: &[Value], size: u32) -> Val {
        let (handle, index) = (self.scalar(operands[0]), self.scalar(operands[1]));
        let place = match self.types[self.function[operands[0]].ty] {
            TypeData::Buffer(buffer) if buffer.kind == BufferKind::Bytes => {
                RawPlace { handle, element: None, bytes: self.advance(Offset::default(), index, 1) }
            }
            _ => RawPlace { handle, element: Some(index), bytes: Offset::default() },
        };
        let ty = if size.is_multiple_of(4) { Ty::I32 } else { Ty::I16 };
        let [first, last] = [0, size.saturating_sub(ty.bits() / 8)].map(|further| {
            let loaded = self.load_raw(place, further, ty, 1);
            self.status_of(loaded)
        });
        self.code.binary(Binary::And, first, last)
    }

    /// The validator lets a read's status go only to the check, so the program sees only the answer.
    pub(super) fn status_of(&mut self, loaded: Val) -> Val {
        let status = self.code.extract(loaded, 4);
        let is_resident = self.call(DxOp::CheckAccessFullyMapped, Ty::I32, &[status]);
        self.code.widen_boolean(is_resident)
    }

    pub(super) fn store_buffer(&mut self, chain: &Chain, lanes: &[Val]) {
        let (place, moved) = (self.raw_place(chain), self.moved_type(self.code.type_of(lanes[0])));
        let size = moved.bits() / 8;
        for (first, values) in (0..).step_by(4).zip(self.reinterpret(lanes, moved).chunks(4)) {
            let mut arguments = self.raw_arguments(place, first * size);
            arguments.extend_from_slice(values);
            arguments.resize(7, self.code.undefined(moved));
            arguments.push(self.code.i8((1 << values.len()) - 1));
            let op = if self.shared.options.model < 2 {
                DxOp::BufferStore
            } else {
                DxOp::RawBufferStore
            };
            arguments.extend((op == DxOp::RawBufferStore).then(|| self.code.i32(size)));
            self.call(op, moved, &arguments);
        }
    }

    fn load_constants(&mut self, chain: &Chain, ty: Ty, mut count: u32, is_texture: bool) -> Lanes {
        let buffer = self.function.operands(chain.root)[0];
        let (handle, mut register, mut bytes, mut chosen_lane) =
            (self.scalar(buffer), Offset::default(), 0_u32, None);
        for &step in &chain.steps {
            match (self.layout_of(step), self.code.as_number(step.index)) {
                ((stride, offset), Some(index)) => {
                    bytes = bytes
                        .wrapping_add(offset)
                        .wrapping_add(stride.wrapping_mul(index.bits as u32));
                }
                ((stride, _), _) if self.types.is_aggregate(step.through) => {
                    register = self.advance(register, step.index, stride / REGISTER_BYTES);
                }
                _ => (chosen_lane, count) = (Some(step.index), self.types.lanes(step.through)),
            }
        }
        let member = self
            .position_of(buffer)
            .zip(chain.steps.first().map(|&step| self.member_of(step) as u32));
        let lanes = (0..count).map(|lane| {
            let bytes = bytes.wrapping_add(lane * ty.bits() / 8);
            let (register, within) =
                (self.total(register.plus(bytes / REGISTER_BYTES)), bytes % REGISTER_BYTES);
            let value = if is_texture || !within.is_multiple_of(ty.bits() / 8) {
                self.load_from_words(handle, register, within, ty, is_texture)
            } else {
                let loaded = self.call(DxOp::CBufferLoadLegacy, ty, &[handle, register]);
                self.code.extract(loaded, (within * 8 / ty.bits()) as usize)
            };
            member
                .into_iter()
                .for_each(|(position, member)| self.note(value, Note::Reads(position, member)));
            value
        });
        let lanes: Lanes = lanes.collect();
        chosen_lane
            .map_or_else(|| lanes.clone(), |index| smallvec![self.code.choose(index, &lanes)])
    }

    /// Reads a scalar from the four words of a register. A `tbuffer` is a typed buffer of those,
    /// and DXC's layout may leave the scalars of a small matrix unaligned in them.
    fn load_from_words(
        &mut self,
        handle: Val,
        register: Val,
        bytes: u32,
        ty: Ty,
        is_texture: bool,
    ) -> Val {
        let loaded = if is_texture {
            let unused = self.code.undefined(Ty::I32);
            self.call(DxOp::BufferLoad, Ty::I32, &[handle, register, unused])
        } else {
            self.call(DxOp::CBufferLoadLegacy, Ty::I32, &[handle, register])
        };
        let end = bytes + ty.bits() / 8;
        let words: Lanes =
            (bytes / 4..end.div_ceil(4)).map(|at| self.code.extract(loaded, at as usize)).collect();
        if bytes.is_multiple_of(4) {
            return self.reinterpret(&words, ty)[0];
        }
        let halves = self.reinterpret(&words, Ty::I16);
        self.reinterpret(&halves[1..][..ty.bits() as usize / 16], ty)[0]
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
        let step = self.code.i32(if op == Op::IncrementCounter { 1 } else { u32::MAX });
        let step = self.code.cast(Cast::Trunc, step, Ty::I8);
        self.call(DxOp::BufferUpdateCounter, Ty::VOID, &[handle, step])
    }
}
