//! Calls of OpenCL's built-in functions, written as their rows in the table say.

use lanec_cl_builtins::{
    Adaptation, Conversion, Encoding, Form, Number, Opcode, Operand, Overload, Rounding,
};
use lanec_ir::{Type, Value};
use spirv::{Capability, Decoration, ImageOperands, Op};

use super::KernelWriter;

use crate::writer::{Id, Numbers, Version, Word, Words};

struct Call<'a> {
    overload: Overload,
    form: Form,
    arguments: &'a [Value],
}

impl KernelWriter<'_> {
    pub(super) fn library_call(&mut self, instruction: Value) -> Id {
        let operation = self.function[instruction];
        let arguments = self.function.operands(instruction);
        let Some((overload, mut form)) =
            Overload::of(&operation).and_then(|overload| Some((overload, overload.form()?)))
        else {
            return self.unsupported("this library function in SPIR-V");
        };
        // Before 1.5 a broadcast takes only a constant component.
        if form.opcode == Opcode::Core(Op::GroupNonUniformBroadcast)
            && self.version < Version(5)
            && self.function.scalar(arguments[1]).is_none()
        {
            (form.opcode, form.capabilities) =
                (Opcode::Core(Op::GroupNonUniformShuffle), &[Capability::GroupNonUniformShuffle]);
        }
        form.capabilities.iter().for_each(|&capability| self.need(capability));
        match form.opcode {
            Opcode::Variable(variable) => return self.input(variable, self.numbers(operation.ty)),
            Opcode::Core(Op::ConstantSampler) => return self.constant_sampler(instruction),
            _ => {}
        }
        if let Some(conversion) = overload.as_conversion() {
            return self.conversion(instruction, conversion);
        }
        let call = Call { overload, form, arguments };
        let mut operands = Words::new();
        form.operands
            .iter()
            .for_each(|&operand| self.library_operand(&call, operand, &mut operands));
        let own = self.numbers(operation.ty);
        let ty = match form.adaptation {
            Adaptation::Truth => self.number_type(Numbers::new(Type::BOOL, own.components)),
            Adaptation::FirstComponent => self.number_type(own.with_components(4)),
            _ => self.ty(operation.ty),
        };
        let result = match form.opcode {
            Opcode::Extended(instruction) => self.standard(instruction, ty, &operands),
            Opcode::Core(op) if operation.ty == Type::VOID => return self.effect(op, &operands),
            Opcode::Core(op) => self.value(op, ty, &operands),
            Opcode::Variable(_) | Opcode::Conversion => 0,
        };
        match form.adaptation {
            Adaptation::None => self.as_inferred(instruction, result),
            Adaptation::Truth => {
                let yes =
                    if own.components == 1 { 1 } else { u64::MAX >> (64 - own.scalar.bits()) };
                value!(
                    self,
                    Select,
                    self.number_type(own),
                    result,
                    self.splat(own, yes),
                    self.splat(own, 0)
                )
            }
            Adaptation::FirstComponent => self.component(result, own.with_components(4), 0),
            Adaptation::Add(number) => value!(self, IAdd, ty, result, self.word(number)),
            Adaptation::FenceFlags => {
                let flags =
                    self.recoded(Encoding::SPIRV_FENCE.decoding_terms(), Word::Computed(result));
                self.word_id(flags)
            }
        }
    }

    fn argument(&mut self, call: &Call, index: usize) -> Id {
        let value = call.arguments[index];
        if self.pointee(value) == Type::VOID {
            return self.id(value);
        }
        let parameter =
            call.overload.signature(self.flavour.address_bits).parameters.get(index).copied();
        match parameter.and_then(|parameter| self.library_pointee(parameter)) {
            Some(pointee) => self.cast_pointer(value, pointee),
            None => self.id(value),
        }
    }

    fn library_operand(&mut self, call: &Call, operand: Operand, words: &mut Words) {
        let form = &call.form;
        let given = |index: u8| call.arguments[usize::from(index)];
        let word = match operand {
            Operand::Argument(index) => self.argument(call, index.into()),
            Operand::Rest(first) => {
                return words.extend(
                    (first.into()..call.arguments.len()).map(|index| self.argument(call, index)),
                );
            }
            Operand::Truth(index) => {
                value!(self, INotEqual, self.ty(Type::BOOL), self.id(given(index)), self.word(0))
            }
            Operand::Vector(first) => {
                let components = &call.arguments[first.into()..];
                self.gather(
                    self.numbers_of(components[0]).with_components(components.len() as u32),
                    |writer, component| writer.id(components[component as usize]),
                )
            }
            Operand::Gradient(index) => {
                let gradient = self.id(given(index));
                let numbers = self.numbers_of(given(index));
                self.resize(gradient, numbers, numbers.components.min(3))
            }
            Operand::Constant(number) => self.word(number),
            Operand::Literal(number) => number,
            Operand::SizeOne => self.scalar(self.size_type(), 1),
            Operand::FloatZero => self.scalar(Type::F32, 0),
            Operand::SampledImage(image, sampler) => {
                self.joined(Op::TypeSampledImage, Op::SampledImage, given(image), given(sampler))
            }
            Operand::VmeImage(image, sampler) => {
                self.joined(Op::TypeVmeImageINTEL, Op::VmeImageINTEL, given(image), given(sampler))
            }
            Operand::ImageMask(mask) => {
                let extension = match call.overload.number() {
                    Number::Int if self.version >= Version(4) => ImageOperands::SIGN_EXTEND,
                    Number::UInt if self.version >= Version(4) => ImageOperands::ZERO_EXTEND,
                    _ => ImageOperands::NONE,
                };
                return words.extend(Some(mask | extension.bits()).filter(|&mask| mask != 0));
            }
            Operand::MemoryScope(index) => {
                let word = self.word_of(given(index));
                let scope = self.recoded(Encoding::OPENCL_SCOPE.decoding_terms(), word);
                let scope = self.recoded(Encoding::SPIRV_SCOPE.encoding_terms(), scope);
                self.word_id(scope)
            }
            Operand::Semantics(index, ordering) => {
                let fenced = self.encoded(Encoding::SPIRV_FENCE, given(index));
                let semantics = self.either(fenced, Word::Known(ordering));
                self.word_id(semantics)
            }
            Operand::Sizes(index) => {
                let ty = self.sizes_type(form);
                value!(self, Load, ty, self.cast_pointer(given(index), ty))
            }
            Operand::NoSizes => {
                let ty = self.sizes_type(form);
                self.constant(Op::ConstantNull, &[ty])
            }
            Operand::Kernel(index) => {
                let entry = self
                    .function
                    .scalar(given(index))
                    .and_then(|index| self.module.entry_points.get(index.bits as usize));
                let id = entry.map(|entry| self.flavour.function_ids[entry.function]);
                id.unwrap_or_else(|| self.error("the block to enqueue must be known"))
            }
            Operand::GroupScope => self.word(form.scope()),
            Operand::GroupOperation => form.group_operation(),
            Operand::Components => form.components(),
            Operand::RoundingMode => form.rounding_mode(),
        };
        words.push(word);
    }

    fn joined(&mut self, type_op: Op, op: Op, image: Value, sampler: Value) -> Id {
        let image_type = self.result_type(image);
        let ty = self.declare(type_op, &[image_type]);
        let operands = self.ids(&[image, sampler]);
        self.value(op, ty, &operands)
    }

    fn sizes_type(&mut self, form: &Form) -> Id {
        let size = self.ty(self.size_type());
        if form.components() == 1 { size } else { self.array_type(size, Some(form.components())) }
    }

    fn constant_sampler(&mut self, instruction: Value) -> Id {
        let Some(flags) = self
            .function
            .scalar(self.function.operands(instruction)[0])
            .map(|flags| flags.bits as u32)
        else {
            return self.error("a sampler must be initialised by a constant");
        };
        let addressing = flags >> 1 & 7;
        let is_normalized = flags & 1;
        let is_linear = u32::from(flags & 0x20 != 0);
        if spirv::SamplerAddressingMode::from_u32(addressing).is_none() {
            return self.error("this sampler has no valid addressing mode");
        }
        let ty = self.result_type(instruction);
        self.constant(Op::ConstantSampler, &[ty, addressing, is_normalized, is_linear])
    }

    fn conversion(&mut self, instruction: Value, conversion: Conversion) -> Id {
        let op = conversion.opcode();
        let id = self.as_is(op, instruction);
        if conversion.saturates && !matches!(op, Op::SatConvertSToU | Op::SatConvertUToS) {
            self.decorate(id, Decoration::SaturatedConversion, &[]);
        }
        if conversion.rounding != Rounding::Default {
            self.decorate(id, Decoration::FPRoundingMode, &[conversion.rounding as u32 - 1]);
        }
        id
    }
}
