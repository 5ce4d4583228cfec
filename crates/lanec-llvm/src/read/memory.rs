//! Variables, addresses, loads and stores.

use lanec_ir::{self as ir, AddressSpace, Op, Operation, TypeData};

use super::globals::initializer_of;
use super::integers::is_regular;
use super::objects::Holder;
use super::operation::flags;
use super::types::container;
use super::vectors::is_split;
use super::wide::{LIMB, deposit, field, limb_count};
use super::{Code, Fault, Read, unsupported};
use crate::tree::{Access, Align, Instruction, Local, Type, TypeKind, Value};

pub(super) fn bytes(align: Option<Align>) -> Option<u32> {
    align.map(|align| align.bytes().min(1 << 30) as u32)
}

#[derive(Clone, Copy)]
enum Piece {
    Loaded(ir::Type),
    Stored(ir::Value),
}

impl Code<'_, '_, '_> {
    pub(super) fn allocate(&mut self, ty: ir::Type, alignment: u32) -> ir::Value {
        let pointer = self.builder.module.types.pointer(AddressSpace::Function);
        self.builder.instruction(
            Operation::new(Op::Local, pointer)
                .with_accessed_type(ty)
                .with_local_alignment(alignment),
            &[],
        )
    }

    pub(super) fn alloca(
        &mut self,
        result: Local,
        ty: Type,
        align: Option<Align>,
        count: Option<Value>,
    ) -> Read<ir::Value> {
        let Some(count) = count.map_or(Some(1), |count| self.tree.integer(count)) else {
            return unsupported("an `alloca` whose size is known only at run time");
        };
        let module = &mut *self.builder.module;
        let mut layout = self.reader.layout(module, ty)?;
        if let Some(object) = self.reader.objects.get(Holder::Held(self.frame.global, result)) {
            let object = module.types.intern(object.clone());
            layout = match self.tree.types[ty] {
                TypeKind::Array { length, .. } => {
                    module.array_layout(module.simple_layout(object), length).ok_or(Fault::Types)?
                }
                TypeKind::Pointer { .. } | TypeKind::Integer(_) => module.simple_layout(object),
                _ => layout,
            };
        }
        if count != 1 {
            layout = module.array_layout(layout, count as u64).ok_or(Fault::Types)?;
        }
        let held = Some(layout.ty).filter(|&ty| ty != ir::Type::VOID).ok_or(Fault::Types)?;
        Ok(self.allocate(held, bytes(align).unwrap_or(layout.alignment)))
    }

    /// Makes the private copy that a `byval` parameter stands for.
    pub(super) fn private_copy(
        &mut self,
        source: ir::Value,
        ty: Type,
        alignment: Option<u32>,
    ) -> Read<ir::Value> {
        let layout = self.reader.layout(self.builder.module, ty)?;
        let alignment = alignment.unwrap_or(layout.alignment);
        let copy = self.allocate(layout.ty, alignment);
        let size = self.builder.int(self.size_type(), layout.size.into());
        let operation = Operation::new(Op::CopyBytes, ir::Type::VOID)
            .with_alignment(alignment)
            .with_source_alignment(alignment);
        self.builder
            .try_instruction(operation, &[copy, source, size])
            .map(|_| copy)
            .ok_or(Fault::Types)
    }

    pub(super) fn element_pointer(
        &mut self,
        mut ty: Type,
        operands: &[Value],
        flags: ir::Flags,
    ) -> Read<ir::Value> {
        let mut pointer = self.value(operands[0])?;
        for (position, &given) in operands[1..].iter().enumerate() {
            let whole = self.ty(ty)?;
            let field = self.tree.field_index(given).unwrap_or(0);
            let step = |op, through: ir::Type| {
                Operation::new(op, self.builder.type_of(pointer))
                    .with_accessed_type(through)
                    .with_flags(flags)
            };
            if position > 0 && self.tree.types.as_struct(ty).is_some() {
                ty = self.tree.types.member(ty, field.into()).ok_or(Fault::Types)?;
                pointer = self
                    .builder
                    .try_instruction(step(Op::Member, whole).with_member(field), &[pointer])
                    .ok_or(Fault::Types)?;
                continue;
            }
            let mut operation = step(Op::Offset, whole);
            if position > 0 {
                ty = self.tree.types.member(ty, 0).ok_or(Fault::Types)?;
                match self.builder.module.types[whole] {
                    TypeData::Array(_) | TypeData::Vector(..) => operation.op = Op::Element,
                    // The type has no elements to index, or is a vector of one component.
                    _ => operation = operation.with_accessed_type(self.ty(ty)?),
                }
            }
            let index = self.index(given, true)?;
            if whole == ir::Type::VOID || self.reader.is_narrow_pointer(ty) {
                return Err(Fault::Types);
            }
            pointer =
                self.builder.try_instruction(operation, &[pointer, index]).ok_or(Fault::Types)?;
        }
        Ok(pointer)
    }

    pub(super) fn offset_by_bytes(&mut self, pointer: ir::Value, bytes: u64) -> ir::Value {
        let ty = self.builder.type_of(pointer);
        let count = self.builder.int(self.size_type(), bytes);
        self.builder.instruction(
            Operation::new(Op::Offset, ty).with_accessed_type(ir::Type::I8),
            &[pointer, count],
        )
    }

    /// A load or a store that is not atomic.
    pub(super) fn access(
        &mut self,
        instruction: &Instruction,
        access: &Access,
        ty: ir::Type,
    ) -> Read<ir::Value> {
        let operands = &instruction.operation.operands;
        let flags = flags(instruction.operation.flags);
        let address = operands[operands.len() - 1];
        let held = self.type_of(instruction.result.map_or(operands[0], Value::Local));
        // SPIR 1.2 keeps a sampler as a constant integer.
        if let (TypeData::Sampler { .. }, Value::Constant(address)) =
            (&self.builder.module.types[ty], address)
            && let Some(first) = initializer_of(self.tree, address)
        {
            return self.value_as(Value::Constant(first), ty);
        }
        let pointer = self.value(address)?;
        let layout = self.reader.layout(self.builder.module, held)?;
        let place = self.builder.function[pointer];
        let alignment = bytes(access.align).unwrap_or(layout.alignment);
        let mut stored = (operands.len() == 2).then(|| self.value(operands[0])).transpose()?;
        if self.builder.module.types.space(place.ty).is_none() {
            return Err(Fault::Types);
        } else if self.reader.is_narrow_pointer(held) && !self.is_whole_variable(pointer) {
            return unsupported("keeping a 32-bit pointer of AMDGPU in memory");
        }
        let is_split = is_split(&self.tree.types, held);
        let is_odd = |bits| !is_regular(bits) && (bits != 128 || is_split);
        if self.integer_bits(held).is_some_and(is_odd) {
            return self.access_bits(pointer, held, stored, alignment, flags).ok_or(Fault::Types);
        } else if is_split {
            let ty = self.ty(self.reader.component_type(held))?;
            let pieces = match stored {
                Some(vector) => {
                    self.components(vector, held).into_iter().map(Piece::Stored).collect()
                }
                None => vec![
                    Piece::Loaded(ty);
                    self.tree.types.vector_length(held).unwrap_or(1) as usize
                ],
            };
            let results = self.access_pieces(pointer, &pieces, alignment, flags);
            return if stored.is_some() { Ok(results[0]) } else { self.vector_of(&results, held) };
        }
        if let Some(value) = &mut stored
            && place.op == Op::Local
            && matches!(
                self.builder.module.types[place.accessed_type()],
                TypeData::Opaque(_) | TypeData::Sampler { .. }
            )
        {
            *value = self.coerce(*value, place.accessed_type())?;
        }
        let operation = Operation::new(if stored.is_some() { Op::Store } else { Op::Load }, ty)
            .with_alignment(alignment);
        let operands: ir::Values = std::iter::once(pointer).chain(stored).collect();
        self.builder.try_instruction(operation.with_flags(flags), &operands).ok_or(Fault::Types)
    }

    /// Whether the address is that of a private variable that is no aggregate.
    fn is_whole_variable(&self, mut pointer: ir::Value) -> bool {
        let function = &self.builder.function;
        while function[pointer].op == Op::SpaceCast {
            pointer = function.operands(pointer)[0];
        }
        function[pointer].op == Op::Local
            && !self.builder.module.types.is_aggregate(function[pointer].accessed_type())
    }

    /// Loads or stores pieces that follow each other in memory.
    fn access_pieces(
        &mut self,
        pointer: ir::Value,
        pieces: &[Piece],
        alignment: u32,
        flags: ir::Flags,
    ) -> ir::Values {
        let mut offset = 0;
        let results = pieces.iter().map(|&piece| {
            let address = self.offset_by_bytes(pointer, offset.into());
            let alignment = 1 << (alignment | offset).trailing_zeros();
            let access =
                |op, ty| Operation::new(op, ty).with_alignment(alignment).with_flags(flags);
            let (ty, result) = match piece {
                Piece::Loaded(ty) => {
                    (ty, self.builder.instruction(access(Op::Load, ty), &[address]))
                }
                Piece::Stored(value) => {
                    let store = access(Op::Store, ir::Type::VOID);
                    (
                        self.builder.type_of(value),
                        self.builder.instruction(store, &[address, value]),
                    )
                }
            };
            offset += self.builder.module.size_of(ty);
            result
        });
        results.collect()
    }

    /// Integers of odd widths take only the bytes that their bits reach.
    fn access_bits(
        &mut self,
        pointer: ir::Value,
        held: Type,
        stored: Option<ir::Value>,
        alignment: u32,
        flags: ir::Flags,
    ) -> Option<ir::Value> {
        let size = u32::try_from(self.tree.types.bits(held)?).ok()?.next_multiple_of(8);
        let width_at = |position: u32| 1 << (size - position).min(64).ilog2();
        let positions = std::iter::successors(Some(0), |&at| {
            Some(at + width_at(at)).filter(|&next| next < size)
        });
        let places: Vec<_> = positions.map(|at| (at, container(width_at(at)))).collect();
        if let Some(value) = stored {
            let limbs = self.pack(value, held)?;
            let pieces = places.iter().map(|&(position, ty)| {
                let bits = field(self.builder, &limbs, position);
                Piece::Stored(self.builder.resize(bits, ty, false))
            });
            let pieces: Vec<Piece> = pieces.collect();
            return self.access_pieces(pointer, &pieces, alignment, flags).pop();
        }
        let pieces: Vec<Piece> = places.iter().map(|place| Piece::Loaded(place.1)).collect();
        let mut limbs = vec![self.builder.zero(LIMB); limb_count(size)];
        for (bits, place) in
            self.access_pieces(pointer, &pieces, alignment, flags).into_iter().zip(places)
        {
            let bits = self.builder.resize(bits, LIMB, false);
            deposit(self.builder, &mut limbs, bits, place.0);
        }
        self.unpack(&limbs, held)
    }
}
