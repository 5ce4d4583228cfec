//! Variables in functions, access chains, loads, stores and copies.

use lanec_ir::{self as ir, AddressSpace, Flags, Layout, Operation, Type, TypeData, Value};
use spirv::{MemoryAccess, Op};

use super::binary::{Id, Instruction};
use super::{Code, Fault, Read};

/// The flags and the alignment that memory operands give, and the words after them.
fn access(words: &[u32]) -> Read<(Flags, Option<u32>, &[u32])> {
    let Some((&mask, rest)) = words.split_first() else { return Ok((Flags::empty(), None, words)) };
    let mask = MemoryAccess::from_bits_truncate(mask);
    let plain =
        MemoryAccess::VOLATILE | MemoryAccess::NONTEMPORAL | MemoryAccess::NON_PRIVATE_POINTER;
    let (operands, rest) = rest
        .split_at_checked((mask - plain).bits().count_ones() as usize)
        .ok_or(Fault::Operands)?;
    let alignment = operands
        .first()
        .copied()
        .filter(|bytes| mask.contains(MemoryAccess::ALIGNED) && bytes.is_power_of_two());
    Ok((
        if mask.contains(MemoryAccess::VOLATILE) { Flags::VOLATILE } else { Flags::empty() },
        alignment,
        rest,
    ))
}

impl Code<'_, '_, '_> {
    fn allocate(&mut self, layout: Layout) -> Value {
        let pointer = self.builder.module.types.pointer(AddressSpace::Function);
        self.builder.instruction(
            Operation::new(ir::Op::Local, pointer)
                .with_accessed_type(layout.ty)
                .with_local_alignment(layout.alignment),
            &[],
        )
    }

    /// Makes the private copy that a `ByVal` parameter stands for. A kernel is given the value, and
    /// any other function its address.
    pub(super) fn private_copy(
        &mut self,
        given: Value,
        layout: Layout,
        is_value: bool,
    ) -> Read<Value> {
        let copy = self.allocate(layout);
        let size = self.size(layout.size);
        let made = match is_value {
            true => self.builder.try_instruction(
                Operation::new(ir::Op::Store, Type::VOID).with_alignment(layout.alignment),
                &[copy, given],
            ),
            false => self.builder.try_instruction(
                Operation::new(ir::Op::CopyBytes, Type::VOID)
                    .with_alignment(layout.alignment)
                    .with_source_alignment(layout.alignment),
                &[copy, given, size],
            ),
        };
        made.map(|_| copy).ok_or(Fault::Operands)
    }

    fn size(&mut self, bytes: u32) -> Value {
        self.builder.int(self.builder.module.address_type(), bytes.into())
    }

    fn layout(&mut self, ty: Id) -> Read<Layout> {
        self.reader.value_layout(self.builder.module, ty)
    }

    /// Reads an instruction on memory, or gives `None` for one of another kind.
    pub(super) fn memory(&mut self, instruction: &Instruction, ty: Type) -> Read<Option<Value>> {
        let value = match (instruction.op, instruction.operands) {
            (Op::Variable | Op::UntypedVariableKHR, _) => {
                let (held, first) = self.reader.held_by(instruction)?;
                let mut layout = self.layout(held)?;
                layout.alignment =
                    self.binary.alignment(instruction.id).unwrap_or(layout.alignment);
                match first.map(|first| self.value(first)).transpose()? {
                    Some(first) if self.builder.type_of(first) == layout.ty => {
                        Some(self.private_copy(first, layout, true)?)
                    }
                    Some(_) => None,
                    None => Some(self.allocate(layout)),
                }
            }
            (Op::Load, &[pointer, ref rest @ ..]) => {
                match self.builtin_value(self.binary.definition(pointer)?)? {
                    Some(value) => Some(value),
                    None => self.load_or_store(&[pointer], instruction.ty, rest)?,
                }
            }
            (Op::Store, &[pointer, value, ref rest @ ..]) => {
                self.load_or_store(&[pointer, value], self.binary.definition(value)?.ty, rest)?
            }
            (Op::CopyMemory, &[target, source, ref rest @ ..]) => {
                let layout =
                    self.layout(self.target_of(target).or_else(|_| self.target_of(source))?)?;
                let size = self.size(layout.size);
                self.copy([target, source], size, layout.alignment, rest)?
            }
            (Op::CopyMemorySized, &[target, source, size, ref rest @ ..]) => {
                let size = self.value(size)?;
                self.copy([target, source], size, 1, rest)?
            }
            (Op::SizeOf, &[pointer]) if ty.is_int() => {
                let size = self.layout(self.target_of(pointer)?)?.size;
                Some(self.builder.int(ty, size.into()))
            }
            (Op::PtrDiff, &[end, start]) => {
                let size = self
                    .target_of(end)
                    .map_or(Ok(1), |target| self.layout(target).map(|layout| layout.size.max(1)))?;
                let size = self.size(size);
                let pointers = self.values(&[end, start])?;
                let whole = self.builder.type_of(size);
                let [end, start] = [0, 1].map(|index| {
                    self.builder.try_emit(ir::Op::PointerToInt, whole, &[pointers[index]])
                });
                end.zip(start).filter(|_| ty.is_int()).map(|(end, start)| {
                    let bytes = self.builder.binary(ir::Op::Subtract, end, start);
                    let count = self.builder.binary(ir::Op::SignedDivide, bytes, size);
                    self.builder.resize(count, ty, true)
                })
            }
            (
                Op::AccessChain
                | Op::InBoundsAccessChain
                | Op::PtrAccessChain
                | Op::InBoundsPtrAccessChain,
                &[base, ref indices @ ..],
            ) => Some(self.chain(instruction.op, self.target_of(base)?, base, indices)?),
            (
                Op::UntypedAccessChainKHR
                | Op::UntypedInBoundsAccessChainKHR
                | Op::UntypedPtrAccessChainKHR
                | Op::UntypedInBoundsPtrAccessChainKHR,
                &[whole, base, ref indices @ ..],
            ) => Some(self.chain(instruction.op, whole, base, indices)?),
            _ => return Ok(None),
        };
        value.map(Some).ok_or(Fault::Operands)
    }

    fn load_or_store(&mut self, operands: &[Id], held: Id, rest: &[u32]) -> Read<Option<Value>> {
        let ((mut flags, alignment, _), layout) = (access(rest)?, self.layout(held)?);
        let (op, ty) = if operands.len() == 1 {
            (ir::Op::Load, layout.ty)
        } else {
            (ir::Op::Store, Type::VOID)
        };
        flags
            .set(Flags::VOLATILE, !flags.is_empty() || self.binary.volatile.contains(&operands[0]));
        let operands = self.values(operands)?;
        let is_constant = self.builder.module.types.space(self.builder.type_of(operands[0]))
            == Some(AddressSpace::Constant);
        flags.set(Flags::INVARIANT, op == ir::Op::Load && is_constant && flags.is_empty());
        Ok(self.builder.try_instruction(
            Operation::new(op, ty)
                .with_alignment(alignment.unwrap_or(layout.alignment))
                .with_flags(flags),
            &operands,
        ))
    }

    /// From SPIR-V 1.4 the source may have memory operands of its own.
    fn copy(
        &mut self,
        pointers: [Id; 2],
        size: Value,
        alignment: u32,
        rest: &[u32],
    ) -> Read<Option<Value>> {
        let is_volatile = pointers.iter().any(|pointer| self.binary.volatile.contains(pointer));
        let mut target = access(rest)?;
        let pointers = self.values(&pointers)?;
        target.0.set(Flags::VOLATILE, is_volatile || !target.0.is_empty());
        let source = if target.2.is_empty() { target } else { access(target.2)? };
        let operation = Operation::new(ir::Op::CopyBytes, Type::VOID)
            .with_alignment(target.1.unwrap_or(alignment))
            .with_source_alignment(source.1.unwrap_or(alignment));
        Ok(self.builder.try_instruction(
            operation.with_flags(target.0 | source.0),
            &[pointers[0], pointers[1], size],
        ))
    }

    fn chain(&mut self, op: Op, mut whole: Id, base: Id, indices: &[Id]) -> Read<Value> {
        // The first index of a `Ptr` chain steps over whole objects.
        let (flags, steps_over_objects) = match op {
            Op::AccessChain | Op::UntypedAccessChainKHR => (Flags::empty(), false),
            Op::InBoundsAccessChain | Op::UntypedInBoundsAccessChainKHR => {
                (Flags::IN_BOUNDS, false)
            }
            Op::PtrAccessChain | Op::UntypedPtrAccessChainKHR => (Flags::empty(), true),
            _ => (Flags::IN_BOUNDS, true),
        };
        let mut pointer = self.value(base)?;
        for (position, &index) in indices.iter().enumerate() {
            let ty = self.layout(whole)?.ty;
            let index = self.value(index)?;
            let definition = self.binary.definition(whole)?;
            let mut step = Operation::new(ir::Op::Offset, self.builder.type_of(pointer))
                .with_accessed_type(ty)
                .with_flags(flags);
            let mut operands = &[pointer, index][..];
            match definition.op {
                _ if position == 0 && steps_over_objects => {}
                Op::TypeStruct => {
                    let field = self
                        .builder
                        .function
                        .scalar(index)
                        .and_then(|field| u32::try_from(field.bits).ok())
                        .ok_or(Fault::Operands)?;
                    whole = definition.operand(field as usize)?;
                    operands = &operands[..1];
                    step.op = ir::Op::Member;
                    step = step.with_member(field);
                }
                Op::TypeArray | Op::TypeRuntimeArray | Op::TypeVector => {
                    whole = definition.operand(0)?;
                    match self.builder.module.types[ty] {
                        // The struct is opaque, so it has no members to index.
                        TypeData::Struct(_) => step = step.with_accessed_type(self.ty(whole)?),
                        _ => step.op = ir::Op::Element,
                    }
                }
                _ => return Err(Fault::Operands),
            }
            pointer = self.builder.try_instruction(step, operands).ok_or(Fault::Operands)?;
        }
        Ok(pointer)
    }
}
