//! Addresses, loads and stores, with their facts as metadata.

use lanec_ir::{AddressSpace, Constant, Flags, Op, Operation, Scalar, Type, TypeData, Value};

use super::arithmetic::llvm_flags;
use super::emitter::aligned;
use super::large_values::AlignedAddress;
use super::{Operand, Writer, metadata_of};
use crate::tree::{self, Attribute, BinaryOperator, Cast, Metadata, Opcode};

/// Set in the integer of a narrow pointer that is not null, since zero is a valid address there.
const NARROW_MARK: i64 = 1 << 32;

impl Writer<'_> {
    pub(super) fn address(&mut self, instruction: Value) -> Operand {
        let operation = self.function[instruction];
        let accessed = operation.accessed_type();
        let Some(distance) = self.module.types.step_unit(&operation) else {
            return self.allocate(accessed, operation.local_alignment());
        };
        if operation.op == Op::Element
            && matches!(self.module.types[accessed], TypeData::Vector(Type::BOOL, _))
        {
            return self.unsupported("the address of a boolean in a vector");
        }
        let operands = self.operands(instruction);
        let (unit, count) = match operands.get(1) {
            Some(&count) => (distance as u64, count),
            None => (1, self.out.integer(64, distance)),
        };
        let base = self.function.operands(instruction)[0];
        let starts_at_null = self.state.starts_at_null[base] || self.function[base].op == Op::Zero;
        self.state.starts_at_null[instruction] = starts_at_null;
        let is_inside = operation.op == Op::Member || operation.flags.contains(Flags::IN_BOUNDS);
        let flags = if is_inside && !starts_at_null {
            tree::Flags::IN_BOUNDS
        } else {
            tree::Flags::empty()
        };
        let address = self.out.offset(operands[0], unit, count, flags);
        if let Some(generator) =
            self.dialect.code_generator().filter(|_| self.is_uniform_address(instruction))
        {
            self.out.attach(generator.uniform_attachment, Vec::new());
        }
        address
    }

    /// Whether an address may be marked as uniform. One in a loop never is, since LLVM may sink it
    /// with its mark to where lanes meet that left in different iterations. LLVM needs no mark on
    /// those of its own intrinsics.
    fn is_uniform_address(&self, address: Value) -> bool {
        use AddressSpace::*;
        let space = self.module.types.space(self.function[address].ty);
        let is_in_device_memory = matches!(space, Some(Global | Constant | Uniform | Storage));
        let is_from_intrinsic =
            || self.function[self.function.operands(address)[0]].op == Op::Intrinsic;
        let is_uniform = self.state.divergence.as_ref().is_some_and(|it| !it.is_divergent(address));
        is_in_device_memory
            && is_uniform
            && self.state.open_loops.is_empty()
            && !is_from_intrinsic()
    }

    /// The address of a load or a store.
    pub(super) fn accessed(&mut self, access: Value) -> AlignedAddress {
        let sources = self.function.operands(access);
        let ty = self.function[sources.get(1).copied().unwrap_or(access)].ty;
        let alignment = self.alignment_or_natural(self.function[access].alignment(), ty);
        AlignedAddress { address: self.operand(sources[0]), alignment }
    }

    /// Calls an intrinsic whose first arguments are addresses, and whose last says if it is
    /// volatile.
    fn memory_intrinsic(
        &mut self,
        name: &str,
        addresses: &[AlignedAddress],
        others: &[Operand],
        is_volatile: bool,
    ) -> Operand {
        let mut arguments: Vec<Operand> = addresses.iter().map(|it| it.address).collect();
        arguments.extend(others.iter().copied().chain([self.out.boolean(is_volatile)]));
        let void = self.out.void_type();
        let result = self.out.intrinsic(name, void, tree::Flags::empty(), &arguments);
        let alignments: Vec<_> =
            addresses.iter().map(|it| aligned(it.alignment).align.map(Attribute::Align)).collect();
        self.out.describe_arguments(&alignments.iter().map(Option::as_slice).collect::<Vec<_>>());
        result
    }

    pub(super) fn copy_bytes(
        &mut self,
        target: AlignedAddress,
        source: AlignedAddress,
        count: Operand,
        is_volatile: bool,
    ) -> Operand {
        self.memory_intrinsic("memcpy.$0.$1.$2", &[target, source], &[count], is_volatile)
    }

    pub(super) fn access(&mut self, instruction: Value) -> Operand {
        let operation = self.function[instruction];
        let is_volatile = operation.flags.contains(Flags::VOLATILE);
        if let &[target, source, count] = self.function.operands(instruction) {
            let [target, source] =
                [(target, operation.alignment()), (source, operation.source_alignment())].map(
                    |(address, stated)| AlignedAddress {
                        address: self.operand(address),
                        alignment: stated.max(1),
                    },
                );
            let count = self.operand(count);
            return self.copy_bytes(target, source, count, is_volatile);
        }
        let accessed = self.accessed(instruction);
        let access = aligned(accessed.alignment);
        let (opcode, operands) = match self.function.operands(instruction).get(1) {
            Some(&stored) if self.is_zeroed_aggregate(stored) => {
                let count = self.size(self.function[stored].ty) as i64;
                let others = [self.out.integer(8, 0), self.out.integer(64, count)];
                return self.memory_intrinsic("memset.$0.$2", &[accessed], &others, is_volatile);
            }
            Some(&stored) => (Opcode::Store(access), vec![self.operand(stored), accessed.address]),
            None => (Opcode::Load(access), vec![accessed.address]),
        };
        let ty = self.ty(operation.ty);
        let result =
            self.out.emit(ty, opcode, llvm_flags(operation.flags & Flags::VOLATILE), &operands);
        if operation.op == Op::Load && operation.is_pure() {
            self.out.attach("invariant.load", Vec::new());
        }
        self.attach_range(&operation);
        self.attach_alias_type(&operation);
        result
    }

    fn is_zeroed_aggregate(&self, value: Value) -> bool {
        let Operation { op, ty, .. } = self.function[value];
        op == Op::Zero && self.module.types.is_aggregate(ty) && self.has_plain_zero(ty)
    }

    /// The half-open range that an integer is known to lie in, if any is known.
    pub(super) fn range(&self, operation: &Operation) -> Option<[Scalar; 2]> {
        let (least, greatest) = self.module.facts(operation.facts).range?;
        let scalar =
            Some(self.module.types.component_type(operation.ty)).filter(|ty| ty.is_int())?;
        let bounds = [least, greatest.wrapping_add(1)].map(|bits| Scalar::new(scalar, bits));
        (bounds[0].bits != bounds[1].bits).then_some(bounds)
    }

    pub(super) fn attach_range(&mut self, operation: &Operation) {
        if let Some(bounds) = self.range(operation) {
            let bounds = bounds.map(|bound| metadata_of(self.splat(bound.ty, bound.bits)));
            self.out.attach("range", bounds.into());
        }
    }

    /// The tree of types is clang's: <https://llvm.org/docs/LangRef.html#tbaa-metadata>.
    fn attach_alias_type(&mut self, operation: &Operation) {
        let alias_type = self.module.facts(operation.facts).alias_type;
        let Some(alias_type) = alias_type.filter(|&ty| ty != Type::I8) else { return };
        let name =
            lanec_cl_builtins::Number::of(alias_type, true).map_or("any pointer", |it| it.name());
        let out = &mut self.out;
        let offset = out.number_metadata(64, 0);
        let root = vec![out.text_metadata("Simple C/C++ TBAA")];
        let root = Metadata::Node(out.node(root));
        let own = ["omnipotent char", name].into_iter().fold(root, |parent, name| {
            let operands = vec![out.text_metadata(name), parent, offset];
            Metadata::Node(out.node(operands))
        });
        out.attach("tbaa", vec![own, own, offset]);
    }

    /// Programs compare pointers as integers, and take the null pointer to be zero.
    pub(super) fn pointer_conversion(&mut self, instruction: Value) -> Operand {
        let operation = self.function[instruction];
        let source = self.function.operands(instruction)[0];
        let source_type = self.function[source].ty;
        let ty = self.ty(operation.ty);
        let value = self.operand(source);
        let [word, wide] = [32, 64].map(|bits| self.out.integer_type(bits));
        match operation.op {
            Op::SpaceCast => self.out.cast(Cast::AddrSpaceCast, value, ty),
            Op::PointerToInt
                if self.is_narrow(source_type) && self.state.starts_at_null[source] =>
            {
                let null = self.constant(source_type, &Constant::Zero);
                let [end, start] = [value, null].map(|it| self.out.cast(Cast::PtrToInt, it, word));
                let distance = self.out.binary(BinaryOperator::Sub, end, start);
                self.out.resize(distance, ty)
            }
            Op::PointerToInt if self.is_narrow(source_type) => {
                let null = self.constant(source_type, &Constant::Zero);
                let [zero, mark] = [0, NARROW_MARK].map(|number| self.out.integer(64, number));
                let exists = self.out.is_unequal(value, null);
                let address = self.out.cast(Cast::PtrToInt, value, wide);
                let marked = self.out.binary(BinaryOperator::Or, address, mark);
                let number = self.out.select(exists, marked, zero);
                self.out.resize(number, ty)
            }
            Op::PointerToInt => self.out.cast(Cast::PtrToInt, value, ty),
            _ if self.is_narrow(operation.ty) => {
                let null = self.constant(operation.ty, &Constant::Zero);
                let zero = self.splat(source_type, 0);
                let exists = self.out.is_unequal(value, zero);
                let pointer = self.out.cast(Cast::IntToPtr, value, ty);
                self.out.select(exists, pointer, null)
            }
            _ => self.out.cast(Cast::IntToPtr, value, ty),
        }
    }
}
