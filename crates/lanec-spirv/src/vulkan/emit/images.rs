//! Sampling, reading, writing and querying images.

use lanec_ir::{self as ir, Dimension, ImageOperands, Type, TypeData, Value};
use spirv::{Capability, ImageFormat, ImageOperands as Mask, Op, StorageClass};

use super::Shader;
use super::descriptors::View;
use super::image_types::Image;
use crate::writer::{Id, Numbers, Words};

impl<'m> Shader<'m> {
    fn image_of(&mut self, handle: Value) -> Image<'m> {
        let descriptor = self.descriptor(handle);
        self.image(descriptor)
    }

    fn load_image(&mut self, image: &Image<'m>) -> Id {
        let handle = self.load_handle(&image.descriptor);
        if !image.has_sampler {
            return handle;
        }
        let alone = value!(self, Image, image.ty, handle);
        self.mark_non_uniform(alone, image.descriptor.is_non_uniform)
    }

    fn load_sampled_image(&mut self, image: &Image<'m>, sampler: Option<Value>) -> Id {
        let slot = |of: &ir::Resource| {
            of.binding.ok_or((of.register.map(|register| register.index), of.space))
        };
        let is_own = |sampler: &super::descriptors::Descriptor| {
            let both = sampler.resource.zip(image.descriptor.resource);
            both.is_some_and(|(sampler, image)| {
                sampler.is_combined && image.is_combined && slot(sampler) == slot(image)
            })
        };
        let Some(sampler) =
            sampler.map(|sampler| self.descriptor(sampler)).filter(|sampler| !is_own(sampler))
        else {
            return self.load_handle(&image.descriptor);
        };
        let is_combined =
            |of: &super::descriptors::Descriptor| of.resource.is_some_and(|it| it.is_combined);
        let lacks_image = |of: &ir::Resource| {
            !self.module.globals.values().any(|other| matches!((&other.kind, &self.module.types[other.ty]), (ir::GlobalKind::Resource(it), TypeData::Image(_)) if it.is_combined && slot(it) == slot(of)))
        };
        if is_combined(&sampler) && sampler.resource.is_some_and(lacks_image) {
            self.error(
                "this sampler has `vk::combinedImageSampler`, but no texture at its binding does",
            );
        }
        let ty = self.sampled_image_type(image);
        let pair =
            value!(self, SampledImage, ty, self.load_image(image), self.load_handle(&sampler));
        self.mark_non_uniform(pair, image.descriptor.is_non_uniform || sampler.is_non_uniform)
    }

    fn coordinate(&mut self, coordinate: Option<Value>) -> Id {
        match coordinate {
            Some(coordinate) => self.id(coordinate),
            None => self.splat(Numbers::new(Type::I32, 2), 0),
        }
    }

    /// Appends the mask and the operands that it names, if there are any.
    fn push_image_operands(
        &mut self,
        words: &mut Words,
        operands: &ImageOperands,
        (coherence, scope): (Mask, Option<Id>),
    ) {
        let is_constant =
            |offset: Value| matches!(self.function[offset].op, ir::Op::Scalar | ir::Op::Composite);
        let offset =
            if operands.offset.is_none_or(is_constant) { Mask::CONST_OFFSET } else { Mask::OFFSET };
        let present = [
            (Mask::BIAS, operands.bias),
            (Mask::LOD, operands.level),
            (Mask::GRAD, operands.gradient_x),
            (Mask::GRAD, operands.gradient_y),
            (offset, operands.offset),
            (Mask::SAMPLE, operands.sample),
            (Mask::MIN_LOD, operands.min_level),
        ];
        let present = || present.iter().filter_map(|&(bit, operand)| Some((bit, operand?)));
        let mask = present().fold(coherence, |mask, (bit, _)| mask | bit);
        if mask.contains(Mask::OFFSET) {
            self.require(Capability::ImageGatherExtended);
        }
        if mask.contains(Mask::MIN_LOD) {
            self.require(Capability::MinLod);
        }
        words.extend((!mask.is_empty()).then_some(mask.bits()));
        for (bit, operand) in present() {
            // Drivers extend an offset by the sign of its type.
            let is_offset = bit == Mask::CONST_OFFSET;
            words.push(if is_offset { self.signed_constant(operand) } else { self.id(operand) });
        }
        words.extend(scope);
    }

    pub(super) fn read_image(&mut self, instruction: Value) -> Id {
        let (handle, operands) = ImageOperands::unpack(self.function, instruction);
        let operation = &self.function[instruction];
        let image = self.image_of(handle);
        let is_fetched = !image.is_storage() && image.shape.dimension != Dimension::Subpass;
        let (plain, sparse) = match (operation.op, operands.compare.is_some()) {
            (ir::Op::ImageSample, false) => {
                (Op::ImageSampleImplicitLod, Op::ImageSparseSampleImplicitLod)
            }
            (ir::Op::ImageSample, true) => {
                (Op::ImageSampleDrefImplicitLod, Op::ImageSparseSampleDrefImplicitLod)
            }
            (ir::Op::ImageSampleLevel, false) => {
                (Op::ImageSampleExplicitLod, Op::ImageSparseSampleExplicitLod)
            }
            (ir::Op::ImageSampleLevel, true) => {
                (Op::ImageSampleDrefExplicitLod, Op::ImageSparseSampleDrefExplicitLod)
            }
            (ir::Op::ImageGather, false) => (Op::ImageGather, Op::ImageSparseGather),
            (ir::Op::ImageGather, true) => (Op::ImageDrefGather, Op::ImageSparseDrefGather),
            _ if is_fetched => (Op::ImageFetch, Op::ImageSparseFetch),
            _ => (Op::ImageRead, Op::ImageSparseRead),
        };
        if operation.op == ir::Op::ImageSample {
            self.take_derivatives();
        } else if plain == Op::ImageRead
            && image.is_storage()
            && image.format == ImageFormat::Unknown
        {
            self.require(Capability::StorageImageReadWithoutFormat);
        } else if plain == Op::ImageDrefGather && operation.gathered() != 0 {
            self.error("Vulkan can gather and compare only the first component");
        }
        let source = match operation.op {
            ir::Op::ImageLoad => self.load_image(&image),
            _ => self.load_sampled_image(&image, operands.sampler),
        };
        let mut words = Words::from_slice(&[source, self.coordinate(operands.coordinate)]);
        words.extend(operands.compare.map(|depth| self.id(depth)));
        words.extend((plain == Op::ImageGather).then(|| self.word(operation.gathered())));
        let level = operands.level.filter(|_| image.has_levels());
        let coherence = self.texel_coherence(self.coherence(&image.descriptor), false);
        self.push_image_operands(&mut words, &ImageOperands { level, ..operands }, coherence);

        let is_one_component = operands.compare.is_some() && operation.op != ir::Op::ImageGather;
        let components = image.component.with_components(if is_one_component { 1 } else { 4 });
        let components_type = self.number_type(components);
        let TypeData::Struct(with_status) = &self.module.types[operation.ty] else {
            let read = self.value(plain, components_type, &words);
            return self.texel_from_components(read, components, self.numbers(operation.ty));
        };
        self.require(Capability::SparseResidency);
        let word = self.ty(Type::I32);
        let pair_type = self.declare(Op::TypeStruct, &[word, components_type]);
        let pair = self.value(sparse, pair_type, &words);
        let read = value!(self, CompositeExtract, components_type, pair, 1);
        let texel =
            self.texel_from_components(read, components, self.numbers(with_status.members[0].ty));
        value!(
            self,
            CompositeConstruct,
            self.ty(operation.ty),
            texel,
            value!(self, CompositeExtract, word, pair, 0)
        )
    }

    pub(super) fn is_resident(&mut self, instruction: Value) -> Id {
        self.require(Capability::SparseResidency);
        self.as_is(Op::ImageSparseTexelsResident, instruction)
    }

    pub(super) fn write_image(&mut self, instruction: Value) -> Id {
        let (handle, operands) = ImageOperands::unpack(self.function, instruction);
        let (image, Some(texel)) = (self.image_of(handle), operands.texel) else { return 0 };
        if image.format == ImageFormat::Unknown {
            self.require(Capability::StorageImageWriteWithoutFormat);
        }
        let id = self.id(texel);
        let components = self.components_from_texel(id, self.numbers_of(texel), image.component);
        let mut words = Words::from_slice(&[
            self.load_image(&image),
            self.coordinate(operands.coordinate),
            components,
        ]);
        let coherence = self.texel_coherence(self.coherence(&image.descriptor), true);
        self.push_image_operands(
            &mut words,
            &ImageOperands { sample: operands.sample, ..ImageOperands::default() },
            coherence,
        );
        self.effect(Op::ImageWrite, &words)
    }

    /// The pointer that a `TexelAddress` stands for, and what it points to.
    pub(super) fn texel_pointer(&mut self, address: Value) -> (Id, Numbers) {
        use ImageFormat::{R32f, R32i, R32ui, R64i, R64ui};
        let (handle, operands) = ImageOperands::unpack(self.function, address);
        let image = self.image_of(handle);
        if !matches!(image.format, R32f | R32i | R32ui | R64i | R64ui) {
            self.error(
                "an atomic operation needs an image whose format is one component of 32 or 64 bits",
            );
        }
        let (variable, _) = self.descriptor_pointer(&image.descriptor, View::Declared);
        let component = self.number_type(image.component);
        let coordinate = self.coordinate(operands.coordinate);
        let sample = operands.sample.map(|sample| self.id(sample)).unwrap_or_else(|| self.word(0));
        let pointer = value!(
            self,
            ImageTexelPointer,
            self.pointer_type(StorageClass::Image, component),
            variable,
            coordinate,
            sample
        );
        (self.mark_non_uniform(pointer, image.descriptor.is_non_uniform), image.component)
    }

    pub(super) fn query_image(&mut self, instruction: Value) -> Id {
        self.require(Capability::ImageQuery);
        let (handle, operands) = ImageOperands::unpack(self.function, instruction);
        let image = self.image_of(handle);
        let ty = self.result_type(instruction);
        match self.function[instruction].op {
            ir::Op::ImageLevelCount if image.has_levels() => {
                value!(self, ImageQueryLevels, ty, self.load_image(&image))
            }
            ir::Op::ImageSampleCount if image.shape.multisampled => {
                value!(self, ImageQuerySamples, ty, self.load_image(&image))
            }
            ir::Op::ImageLevelCount | ir::Op::ImageSampleCount => self.word(1),
            ir::Op::ImageLevelOfDetail => {
                self.take_derivatives();
                let sampled = self.load_sampled_image(&image, operands.sampler);
                value!(self, ImageQueryLod, ty, sampled, self.coordinate(operands.coordinate))
            }
            _ => match operands.level {
                Some(level) => {
                    value!(self, ImageQuerySizeLod, ty, self.load_image(&image), self.id(level))
                }
                None => value!(self, ImageQuerySize, ty, self.load_image(&image)),
            },
        }
    }
}
