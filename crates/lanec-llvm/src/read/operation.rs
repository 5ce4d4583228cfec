//! Sorts instructions by their kind, and reads those on floats, composites and pointers as values.

use lanec_cl_builtins::{Conversion, Number, Overload, Rounding};
use lanec_ir::{self as ir, Facts, Op};

use super::vectors::is_split;
use super::{Code, Fault, Read, kernels, unsupported};
use crate::tree::{
    Attachment, BinaryOperator, Cast, ConstantKind, Flags, FloatType, Instruction, Metadata,
    Opcode, Operation, Piece, Type, TypeKind, Value,
};

const FLAGS: [(Flags, ir::Flags); 12] = [
    (Flags::REASSOCIATE, ir::Flags::ALLOW_REASSOCIATION),
    (Flags::NO_NANS, ir::Flags::NO_NANS),
    (Flags::NO_INFINITIES, ir::Flags::NO_INFINITIES),
    (Flags::NO_SIGNED_ZEROS, ir::Flags::NO_SIGNED_ZEROS),
    (Flags::RECIPROCAL, ir::Flags::ALLOW_RECIPROCAL),
    (Flags::CONTRACT, ir::Flags::ALLOW_CONTRACTION),
    (Flags::APPROXIMATE, ir::Flags::ALLOW_APPROXIMATION),
    (Flags::IN_BOUNDS, ir::Flags::IN_BOUNDS),
    (Flags::NO_UNSIGNED_WRAP, ir::Flags::NO_UNSIGNED_WRAP),
    (Flags::NO_SIGNED_WRAP, ir::Flags::NO_SIGNED_WRAP),
    (Flags::EXACT, ir::Flags::EXACT),
    (Flags::VOLATILE, ir::Flags::VOLATILE),
];

/// SPIR-V's numbers for the decorations that change a conversion.
const SATURATED_CONVERSION: i128 = 28;
const ROUNDING_MODE: i128 = 39;

pub(super) fn flags(given: Flags) -> ir::Flags {
    if given.is_empty() {
        return ir::Flags::empty();
    }
    FLAGS.iter().filter(|pair| given.contains(pair.0)).map(|pair| pair.1).collect()
}

impl Code<'_, '_, '_> {
    pub(super) fn instruction(&mut self, instruction: &Instruction) -> Read<ir::Value> {
        let operation = &instruction.operation;
        let ty = self.result_type(instruction)?;
        let first_new = self.builder.function.instructions.next_key();
        self.builder.float_freedoms = flags(operation.flags) & ir::Flags::FLOAT_FREEDOMS;
        let value = match (&operation.opcode, instruction.result) {
            (Opcode::Foreign { pieces, .. }, _) => return self.refuse_foreign(pieces),
            (Opcode::Call(call), _) if let Some((name, _)) = call.jump => {
                return unsupported(format_args!("`{name}`"));
            }
            (Opcode::Call(call), _) => self.call(instruction, call, ty)?,
            (Opcode::Load(access) | Opcode::Store(access), _) if access.atomicity.is_none() => {
                self.access(instruction, access, ty)?
            }
            (
                Opcode::Load(_)
                | Opcode::Store(_)
                | Opcode::Fence(_)
                | Opcode::CompareExchange { .. }
                | Opcode::AtomicUpdate(..),
                _,
            ) => self.atomic(operation, ty)?,
            (_, Some(result)) => self.computation(
                operation,
                self.type_of(Value::Local(result)),
                ty,
                &instruction.attachments,
            )?,
            (_, None) => return Err(Fault::Types),
        };
        if value >= first_new
            && !instruction.attachments.is_empty()
            && !self.builder.function[value].op.is_constant()
        {
            self.note_facts(value, instruction);
        }
        Ok(value)
    }

    pub(super) fn refuse_foreign<T>(&self, pieces: &[Piece]) -> Read<T> {
        let Some(&Piece::Text(name)) = pieces.first() else { return Err(Fault::Types) };
        unsupported(format_args!("`{}`", &self.tree.symbols[name]))
    }

    fn note_facts(&mut self, value: ir::Value, instruction: &Instruction) {
        let tree = self.tree;
        let mut operation = self.builder.function[value];
        let mut facts: Facts = self.builder.module.facts(operation.facts);
        let is_access = matches!(instruction.operation.opcode, Opcode::Load(_) | Opcode::Store(_));
        for attachment in &instruction.attachments {
            let operands = &tree.nodes[attachment.node].operands[..];
            let number = |index: usize| kernels::number(tree, operands.get(index)?);
            match (&tree.symbols[attachment.kind], operation.op) {
                ("amdgpu.uniform", _) => operation.flags |= ir::Flags::UNIFORM,
                ("invariant.load", Op::Load) if is_access => {
                    operation.flags |= ir::Flags::INVARIANT
                }
                ("align", Op::Load) => {
                    facts.alignment = number(0)
                        .and_then(|bytes| u32::try_from(bytes).ok())
                        .filter(|bytes| bytes.is_power_of_two())
                }
                ("dereferenceable", Op::Load) => {
                    facts.dereferenceable_bytes = number(0).map(|bytes| bytes as u64)
                }
                ("range", Op::Load | Op::Call) if operation.ty.is_int() && operands.len() == 2 => {
                    let bounds =
                        number(0).zip(number(1)).filter(|&(least, end)| 0 <= least && least < end);
                    facts.range = bounds.map(|(least, end)| (least as u64, end as u64 - 1));
                }
                ("fpmath", Op::FloatDivide | Op::SquareRoot) => {
                    if let [Metadata::Constant(error)] = operands
                        && let ConstantKind::Float(bits) = tree.constants[*error].kind
                    {
                        facts.accuracy = Some((f32::from_bits(bits as u32) * 10.0) as u16);
                    }
                }
                ("tbaa", Op::Load | Op::Store) if is_access => {
                    let name = operands.get(1).and_then(|access| {
                        kernels::text(tree, kernels::operands(tree, access).first()?)
                    });
                    facts.alias_type =
                        name.and_then(Number::from_name).map(Number::ir).filter(|ty| ty.bits() > 8);
                }
                _ => {}
            }
        }
        operation.facts = self.builder.module.intern_facts(facts);
        self.builder.function[value] = operation;
    }

    /// Reads an operation that a constant expression may hold too. `result` is LLVM's type, and
    /// `ty` ours.
    pub(super) fn computation(
        &mut self,
        operation: &Operation,
        result: Type,
        ty: ir::Type,
        attachments: &[Attachment],
    ) -> Read<ir::Value> {
        let given = &operation.operands[..];
        let source = self.type_of(*given.first().ok_or(Fault::Types)?);
        if let &Opcode::GetElementPointer(stepped) = &operation.opcode {
            return self.element_pointer(
                stepped,
                given,
                flags(operation.flags) & ir::Flags::IN_BOUNDS,
            );
        }
        let types = &self.tree.types;
        if let Opcode::ExtractElement | Opcode::InsertElement | Opcode::ShuffleVector =
            operation.opcode
            && [source, result]
                .iter()
                .any(|&ty| is_split(types, ty) || types.vector_length(ty) == Some(1))
        {
            return self.move_components(operation, result);
        }
        let values = self.values(given)?;
        match (&operation.opcode, &values[..]) {
            (&Opcode::Binary(operator), &[a, b]) => match self.integer_bits(source) {
                Some(bits) => self.integer_binary(operator, flags(operation.flags), bits, a, b),
                None => self.builder.try_emit(float_operation(operator), ty, &values),
            },
            (Opcode::FloatNegate, _) => self.builder.try_emit(Op::FloatNegate, ty, &values),
            (Opcode::Freeze, &[value]) if self.builder.function[value].op == Op::Undefined => {
                Some(self.builder.zero(ty))
            }
            (Opcode::Freeze, &[value]) => {
                use ir::Flags as F;
                self.builder.function[value].flags -= F::NO_SIGNED_WRAP
                    | F::NO_UNSIGNED_WRAP
                    | F::EXACT
                    | F::NO_NANS
                    | F::NO_INFINITIES;
                Some(value)
            }
            (&Opcode::IntegerCompare(predicate), &[a, b]) => {
                self.compare_integers(predicate, self.integer_bits(source), a, b)
            }
            (&Opcode::FloatCompare(predicate), &[a, b]) => {
                self.builder.try_compare_floats(predicate as u8, a, b)
            }
            (Opcode::Select, &[condition, yes, no]) => {
                let ty = Some(self.builder.type_of(yes))
                    .filter(|&own| own == self.builder.type_of(no))
                    .unwrap_or(ty);
                let (yes, no) = (self.coerce(yes, ty)?, self.coerce(no, ty)?);
                self.builder.try_select(condition, yes, no)
            }
            (&Opcode::Cast(cast), &[value]) => {
                return self.cast(cast, value, [source, result], ty, attachments);
            }
            (Opcode::ExtractElement, &[vector, _]) => {
                let index = self.index(given[1], false)?;
                self.builder.try_emit(Op::ExtractComponent, ty, &[vector, index])
            }
            (Opcode::InsertElement, &[vector, component, _]) => {
                let index = self.index(given[2], false)?;
                self.builder.try_emit(Op::InsertComponent, ty, &[vector, component, index])
            }
            (Opcode::ShuffleVector, &[a, b, mask]) => {
                let picks = self.builder.parts(mask);
                let picks: Vec<_> = picks
                    .iter()
                    .map(|&pick| Some(self.builder.function.scalar(pick)?.bits as u32))
                    .collect();
                self.builder.try_shuffle([a, b], &picks)
            }
            (Opcode::ExtractValue(path), &[whole]) => self.builder.try_extract(whole, path),
            (Opcode::InsertValue(path), &[whole, part]) => {
                self.builder.try_insert(whole, path, part)
            }
            _ => None,
        }
        .ok_or(Fault::Types)
    }

    fn cast(
        &mut self,
        cast: Cast,
        value: ir::Value,
        [from, to]: [Type; 2],
        ty: ir::Type,
        attachments: &[Attachment],
    ) -> Read<ir::Value> {
        let types = &self.builder.module.types;
        let source = self.builder.type_of(value);
        let is_pointer = types.space(ty).is_some();
        let is_from_pointer = types.space(source).is_some();
        match cast {
            Cast::Trunc | Cast::ZExt | Cast::SExt => {
                let widths = self.integer_bits(from).zip(self.integer_bits(to));
                widths.and_then(|(from, to)| self.resize(value, from, to, cast == Cast::SExt))
            }
            Cast::Bitcast if self.tree.types.bits(from).is_some() => {
                self.reinterpret(value, from, to, ty)
            }
            Cast::Bitcast if is_pointer || !is_from_pointer => Some(value),
            Cast::AddrSpaceCast if !is_from_pointer => Some(value),
            Cast::AddrSpaceCast if is_pointer => self.builder.try_cast_pointer(value, ty),
            Cast::Bitcast | Cast::AddrSpaceCast => return self.coerce(value, ty),
            Cast::PtrToInt | Cast::PtrToAddr => {
                let address_bits = self.reader.address_bits;
                let bits = self.integer_bits(to).ok_or(Fault::Types)?;
                let address = self.builder.try_emit(Op::PointerToInt, self.size_type(), &[value]);
                address.and_then(|address| self.resize(address, address_bits, bits, false))
            }
            Cast::IntToPtr if self.reader.is_narrow_pointer(to) => {
                return unsupported("making a 32-bit pointer of AMDGPU from an integer");
            }
            Cast::IntToPtr if !is_pointer => {
                self.builder.function.scalar(value).map(|_| self.builder.zero(ty))
            }
            Cast::IntToPtr => {
                let address = self
                    .integer_bits(from)
                    .and_then(|bits| self.resize(value, bits, self.reader.address_bits, false));
                address.and_then(|address| self.builder.try_emit(Op::IntToPointer, ty, &[address]))
            }
            _ => {
                let mut saturates = false;
                let mut rounding = Rounding::Default;
                let tree = self.tree;
                for decoration in tree
                    .attachment(attachments, "spirv.Decorations")
                    .iter()
                    .flat_map(|&list| &tree.nodes[list].operands)
                {
                    let numbers: Vec<_> = kernels::operands(tree, decoration)
                        .iter()
                        .filter_map(|each| kernels::number(tree, each))
                        .collect();
                    match numbers[..] {
                        [SATURATED_CONVERSION] => saturates = true,
                        [ROUNDING_MODE, mode] => {
                            rounding = Rounding::of_mode(mode as u32).ok_or(Fault::Types)?
                        }
                        _ => {}
                    }
                }
                self.convert(
                    value,
                    [from, to],
                    !matches!(cast, Cast::FpToUi | Cast::UiToFp),
                    saturates,
                    rounding,
                )
            }
        }
        .ok_or(Fault::Types)
    }

    /// A conversion to or from floats.
    pub(super) fn convert(
        &mut self,
        mut value: ir::Value,
        [from, to]: [Type; 2],
        is_signed: bool,
        saturates: bool,
        rounding: Rounding,
    ) -> Option<ir::Value> {
        let ty = self.ty(to).ok()?;
        match [from, to].map(|ty| self.tree.types.scalar(ty)) {
            [TypeKind::Float(FloatType::BFloat), _] | [_, TypeKind::Float(FloatType::BFloat)] => {
                return None;
            }
            [TypeKind::Integer(65..), _] | [_, TypeKind::Integer(65..)]
                if rounding != Rounding::Default =>
            {
                return None;
            }
            [&TypeKind::Integer(bits @ 65..), _] => {
                return self.wide_to_float(value, bits, is_signed, ty);
            }
            [_, &TypeKind::Integer(bits @ 65..)] => {
                return self.float_to_wide(value, bits, is_signed, saturates);
            }
            _ => {}
        }
        if let Some(bits) = self.integer_bits(from) {
            value = self.widened(value, bits, is_signed)?;
        }
        let bits = self.integer_bits(to);
        let types = &mut self.builder.module.types;
        let component = Some(types.component_type(ty))
            .filter(|&component| component != ir::Type::BOOL)
            .unwrap_or(ir::Type::I8);
        let conversion = Conversion {
            from: Number::of(types.component_type(self.builder.function[value].ty), is_signed)?,
            to: Number::of(component, is_signed)?,
            components: types.components(ty) as u8,
            saturates,
            rounding,
        };
        let whole = types.with_component_type(ty, component);
        let mut converted = Overload::conversion(conversion)?.build(self.builder, whole, &[value]);
        let Some(bits) = bits.filter(|&bits| bits != component.bits()) else {
            return Some(converted);
        };
        if saturates {
            let most = u64::MAX >> (63 - bits) >> (1 + u32::from(is_signed));
            converted = self.builder.binary_with(
                if is_signed { Op::SignedMin } else { Op::UnsignedMin },
                converted,
                most,
            );
            converted = if is_signed {
                self.builder.binary_with(Op::SignedMax, converted, !most)
            } else {
                converted
            };
        }
        Some(self.narrowed(converted, bits))
    }
}

pub(super) fn float_operation(operator: BinaryOperator) -> Op {
    match operator {
        BinaryOperator::FAdd => Op::FloatAdd,
        BinaryOperator::FSub => Op::FloatSubtract,
        BinaryOperator::FMul => Op::FloatMultiply,
        BinaryOperator::FDiv => Op::FloatDivide,
        _ => Op::FloatRemainder,
    }
}
