//! Writes what a source spells by number: instructions, types, decorations and execution modes.
//!
//! Integers are unsigned here as everywhere else, since instructions decide the sign. The exception
//! is an instruction that reaches the signed integers of a buffer or an image.

use lanec_ir::{
    self as ir, Global, SpirvItem, SpirvOperand, SpirvRequirements, SpirvType, Type, TypeData,
    Value,
};
use spirv::{Capability, ExecutionMode, Op};

use super::Shader;
use super::block_types::Form;
use super::descriptors::View;
use crate::vulkan::usage::Path;
use crate::writer::{Id, Version, Words, literal};

impl<'m> Shader<'m> {
    pub(super) fn require_all(&mut self, requirements: &'m SpirvRequirements) {
        requirements.extensions.iter().for_each(|extension| self.declare_extension(extension));
        for &number in &requirements.capabilities {
            self.check_capability(number);
            match Capability::from_u32(number) {
                Some(capability) => self.require(capability),
                None => {
                    self.once(Op::Capability, &[number], |writer| {
                        writer.sections.capabilities.push(Op::Capability, &[number]);
                        number
                    });
                }
            }
        }
    }

    /// Gives the opcode, or `Nop` after an error.
    fn known_opcode(&mut self, number: u32) -> Op {
        Op::from_u32(number).unwrap_or_else(|| {
            self.error(format!("SPIR-V has no instruction with the opcode {number}"));
            Op::Nop
        })
    }

    /// Adds the words of an operand that is no value of the function.
    fn push_operand(&mut self, words: &mut Words, operand: &SpirvOperand) {
        match *operand {
            SpirvOperand::Literal(ty, bits) => words.extend(literal(bits, ty.bits())),
            SpirvOperand::Constant(ty, bits) => words.push(self.scalar(ty, bits)),
            SpirvOperand::Specialized(global) => words.push(self.specialized(global)),
            SpirvOperand::Type(ty) if self.module.types.is_handle(ty) => {
                let descriptor =
                    self.whole(super::descriptors::Source::Heap { ty, is_coherent: false });
                words.push(self.descriptor_type(&descriptor, View::Declared));
            }
            SpirvOperand::Type(ty) => words.push(self.ty(ty)),
            SpirvOperand::Text(ref text) => words.push(self.string(text)),
            SpirvOperand::Value | SpirvOperand::Reference(_) => {}
        }
    }

    fn operand_words(&mut self, start: &[u32], item: &SpirvItem) -> Words {
        let mut words = Words::from_slice(start);
        item.operands.iter().for_each(|operand| self.push_operand(&mut words, operand));
        words
    }

    pub(super) fn inline_type(&mut self, inline: &'m SpirvType) -> Id {
        self.require_all(&inline.requirements);
        let op = self.known_opcode(inline.declaration.number);
        let words = self.operand_words(&[], &inline.declaration);
        // SPIR-V allows one declaration of a scalar type, so the IR's own must serve.
        let own = match (op, &words[..]) {
            (Op::TypeVoid, []) => Some(Type::VOID),
            (Op::TypeBool, []) => Some(Type::BOOL),
            (Op::TypeInt, &[bits, 0]) => Type::int(bits),
            (Op::TypeFloat, &[bits]) => Type::float(bits),
            _ => None,
        };
        match own {
            Some(own) => self.ty(own),
            None => self.declare(op, &words),
        }
    }

    /// Decorates a target, which is an id, or a struct's id and a member.
    pub(super) fn decorate_inline(&mut self, target: &[u32], decorations: &[SpirvItem]) {
        let is_member = target.len() == 2;
        for decoration in decorations {
            let start: Words = target.iter().copied().chain([decoration.number]).collect();
            let op = match decoration.operands.first() {
                Some(SpirvOperand::Text(_)) => {
                    self.decorate_with_texts(is_member, &start, &decoration.operands);
                    continue;
                }
                Some(SpirvOperand::Constant(..)) if is_member => {
                    self.error("SPIR-V has no decoration of a member that takes an id");
                    continue;
                }
                Some(SpirvOperand::Constant(..)) => Op::DecorateId,
                _ if is_member => Op::MemberDecorate,
                _ => Op::Decorate,
            };
            let words = self.operand_words(&start, decoration);
            self.sections.decorations.push(op, &words);
        }
    }

    fn decorate_with_texts(&mut self, is_member: bool, start: &[u32], operands: &[SpirvOperand]) {
        if self.version < Version(4) {
            self.declare_extension("SPV_GOOGLE_hlsl_functionality1");
        }
        let texts = operands.iter().filter_map(|operand| match operand {
            // Each text ends with a zero, and starts at a word.
            SpirvOperand::Text(text) => Some(text.clone() + &"\0".repeat(4 - text.len() % 4)),
            _ => None,
        });
        let joined: String = texts.collect();
        let words = joined.as_bytes().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        let op = if is_member { Op::MemberDecorateString } else { Op::DecorateString };
        self.sections.decorations.push_parts(op, start, &words.collect::<Words>());
    }

    /// Declares the constants that a global's decorations name, which must come before it.
    pub(super) fn prepare_decorations(&mut self, global: Global) -> &'m [SpirvItem] {
        let variable = self.module.spirv_variables.get(&global);
        let decorations = variable.map_or(&[][..], |variable| &variable.decorations);
        for operand in decorations.iter().flat_map(|decoration| &decoration.operands) {
            if let SpirvOperand::Constant(ty, bits) = *operand {
                self.scalar(ty, bits);
            }
        }
        decorations
    }

    pub(super) fn inline_modes(&mut self, entry: Id, modes: &[SpirvItem]) {
        for mode in
            modes.iter().enumerate().filter(|(at, it)| !modes[..*at].contains(it)).map(|it| it.1)
        {
            capability_for(mode.number).into_iter().for_each(|capability| self.require(capability));
            let takes_ids = mode.operands.iter().any(|it| !matches!(it, SpirvOperand::Literal(..)));
            let words = self.operand_words(&[entry, mode.number], mode);
            self.sections
                .execution_modes
                .push(if takes_ids { Op::ExecutionModeId } else { Op::ExecutionMode }, &words);
        }
    }

    pub(super) fn inline_instruction(&mut self, instruction: Value) -> Id {
        let function = self.function;
        let inline = &self.module.spirv_instructions[function[instruction].index() as usize];
        let op =
            if inline.set.is_empty() { self.known_opcode(inline.item.number) } else { Op::ExtInst };
        let mut values = function.operands(instruction).iter().copied();
        let mut words = Words::new();
        let mut signed = None;
        for operand in &inline.item.operands {
            let word = match operand {
                // This instruction asks about a type, for which a source can only give a value.
                SpirvOperand::Value if op == Op::CooperativeMatrixLengthKHR => {
                    values.next().map(|value| self.result_type(value))
                }
                SpirvOperand::Value => {
                    values.next().map(|value| self.inline_value(value, &mut signed))
                }
                &SpirvOperand::Reference(pointee) => {
                    values.next().map(|value| self.inline_reference(value, pointee, &mut signed))
                }
                _ => None,
            };
            words.extend(word);
            self.push_operand(&mut words, operand);
        }
        let ty = function[instruction].ty;
        let stored = self.stored_type(ty, self.inline_form(ty, signed)).id;
        let id = match op {
            Op::ExtInst => self.extended(&inline.set, inline.item.number, stored, &words),
            _ if is_constant(op) => self.distinct_constant(op, stored, &words),
            _ if is_terminator(op) => {
                // The code after it needs a block to stand in.
                let always = self.scalar(Type::BOOL, 1);
                self.when(always, |writer| _ = writer.terminate(op, &words));
                return 0;
            }
            _ if ty == Type::VOID => return self.effect(op, &words),
            _ => self.value(op, stored, &words),
        };
        self.decorate_inline(&[id], &inline.decorations);
        let form = self.inline_form(ty, signed);
        self.change_form(id, ty, form, Form::default())
    }

    /// `signed` is the scalar that an earlier operand has with a sign.
    fn inline_form(&self, ty: Type, signed: Option<Type>) -> Form {
        let types = &self.module.types;
        let is_matrix = matches!(&types[ty], TypeData::Array(array) if array.matrix.is_some());
        Form {
            has_matrices: is_matrix,
            is_signed: signed == Some(types.component_type(ty)),
            ..Form::default()
        }
    }

    fn change_form(&mut self, id: Id, ty: Type, from: Form, to: Form) -> Id {
        let [source, target] = [from, to].map(|form| self.stored_type(ty, form).id);
        match self.module.types[ty] {
            _ if source == target => id,
            TypeData::Array(ir::ArrayType { element, length: Some(length), .. }) => {
                let row = self.ty(element);
                let rows: Words = (0..length)
                    .map(|index| value!(self, CompositeExtract, row, id, index))
                    .collect();
                self.value(Op::CompositeConstruct, target, &rows)
            }
            _ => value!(self, Bitcast, target, id),
        }
    }

    fn inline_value(&mut self, value: Value, signed: &mut Option<Type>) -> Id {
        let ty = self.function[value].ty;
        match self.module.types[ty] {
            TypeData::Buffer(_) => self.inline_reference(value, ty, signed),
            TypeData::RayQuery => self.id(value),
            _ if self.module.types.is_handle(ty) => {
                self.note_texel_sign(ty, signed);
                let descriptor = self.descriptor(value);
                self.load_handle(&descriptor)
            }
            // Scopes, semantics and the like must stay constants.
            _ if self.function[value].op == ir::Op::Scalar => {
                let numbers = self.inline_form(ty, *signed).apply(self.numbers(ty));
                self.splat(numbers, self.function[value].bits())
            }
            _ => {
                let id = self.id(value);
                self.change_form(id, ty, Form::default(), self.inline_form(ty, *signed))
            }
        }
    }

    fn inline_reference(&mut self, value: Value, pointee: Type, signed: &mut Option<Type>) -> Id {
        match self.module.types[self.function[value].ty] {
            _ if self.is_device_address(value) => self.typed_address(value, self.numbers(pointee)),
            TypeData::RayQuery => self.id(value),
            TypeData::Pointer(_) => {
                let Some(place) = self.place(&Path::of(self.function, value), View::Declared)
                else {
                    return 0;
                };
                if place.chain.column.is_some() {
                    return self.error(
                        "this column of a matrix does not lie in one piece, so it has no address",
                    );
                }
                let scalar = self.module.types.component_type(place.ty);
                *signed =
                    signed.or(place.form.is_signed.then_some(scalar).filter(|it| it.is_int()));
                self.pointer_to(&place).0
            }
            _ => {
                self.note_texel_sign(pointee, signed);
                let descriptor = self.descriptor(value);
                self.descriptor_pointer(&descriptor, View::Declared).0
            }
        }
    }

    fn note_texel_sign(&self, handle: Type, signed: &mut Option<Type>) {
        if let TypeData::Image(image) | TypeData::SampledImage(image) = self.module.types[handle]
            && image.texel_kind == ir::NumberKind::Signed
        {
            *signed = Some(self.module.types.component_type(image.texel));
        }
    }
}

/// DXC declares the capabilities of these modes by itself, so sources leave them out.
fn capability_for(mode: u32) -> Option<Capability> {
    Some(match ExecutionMode::from_u32(mode)? {
        ExecutionMode::DenormPreserve => Capability::DenormPreserve,
        ExecutionMode::DenormFlushToZero => Capability::DenormFlushToZero,
        ExecutionMode::SignedZeroInfNanPreserve => Capability::SignedZeroInfNanPreserve,
        ExecutionMode::RoundingModeRTE => Capability::RoundingModeRTE,
        ExecutionMode::RoundingModeRTZ => Capability::RoundingModeRTZ,
        ExecutionMode::PostDepthCoverage => Capability::SampleMaskPostDepthCoverage,
        _ => return None,
    })
}

fn is_constant(op: Op) -> bool {
    (Op::ConstantTrue as u32..=Op::SpecConstantOp as u32).contains(&(op as u32))
}

fn is_terminator(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Kill | Return
            | Unreachable
            | TerminateInvocation
            | IgnoreIntersectionKHR
            | TerminateRayKHR
            | EmitMeshTasksEXT
    )
}
