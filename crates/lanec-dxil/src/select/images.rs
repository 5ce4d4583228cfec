//! Textures and typed buffers.

use lanec_ir::{Access, Dimension, ImageOperands, ImageType, Op, Operation, TypeData, Value};
use smallvec::{SmallVec, smallvec};

use super::{Scalars, Selector};
use crate::features::Features;
use crate::llvm::{Ty, Val};
use crate::operations::DxOp;

type Arguments = SmallVec<[Val; 20]>;

impl Selector<'_, '_> {
    pub(super) fn image(&mut self, value: Value) -> Scalars {
        let operation = self.function[value];
        let operands = self.function.operands(value);
        match operation.op {
            Op::IsResident => {
                let status = self.scalar(operands[0]);
                return smallvec![self.code.is_nonzero(status)];
            }
            Op::SamplePosition => {
                let arguments: Scalars = self.all_scalars(operands).into_iter().rev().collect();
                let op = if operands.len() == 1 {
                    DxOp::RenderTargetSamplePosition
                } else {
                    DxOp::TextureSamplePosition
                };
                let position = self.call(op, Ty::VOID, &arguments);
                return self.extract_used(value, position);
            }
            _ => {}
        }
        let (handle, given) = ImageOperands::unpack(self.function, value);
        let TypeData::Image(image) = self.types[self.function[handle].ty] else {
            self.error("Direct3D has no texture that brings its own sampler");
            return Scalars::new();
        };
        let mut arguments: Arguments = smallvec![self.scalar(handle)];
        arguments.extend(given.sampler.map(|sampler| self.scalar(sampler)));
        match operation.op {
            Op::ImageSize | Op::ImageLevelCount | Op::ImageSampleCount => {
                let first_level = (operation.op == Op::ImageLevelCount).then(|| self.code.i32(0));
                arguments.extend(first_level);
                self.pad(&mut arguments, given.level, usize::from(first_level.is_none()), Ty::I32);
                let dimensions = self.call(DxOp::GetDimensions, Ty::VOID, &arguments);
                match operation.op {
                    Op::ImageSize => self.extract_used(value, dimensions),
                    _ => smallvec![self.code.extract(dimensions, 3)],
                }
            }
            Op::ImageLevelOfDetail => {
                self.pad(&mut arguments, given.coordinate, 3, Ty::F32);
                arguments[2 + image.axes() as usize..].fill(self.code.undefined(Ty::F32));
                self.each_used(value, |selector, component| {
                    let arguments =
                        [&arguments[..], &[selector.code.bool(component == 0)]].concat();
                    selector.call(DxOp::CalculateLevelOfDetail, Ty::F32, &arguments)
                })
            }
            Op::ImageFeedback => self.write_feedback(given, arguments),
            Op::ImageStore => self.store_texel(image, given, arguments),
            _ => self.read_texel(value, (handle, image), given, arguments),
        }
    }

    /// Adds `count` arguments: the components of a value, if there is one, and `undef` for the
    /// rest.
    fn pad(&mut self, arguments: &mut Arguments, value: Option<Value>, count: usize, ty: Ty) {
        let end = arguments.len() + count;
        arguments.extend(self.all_scalars(value.as_slice()));
        arguments.resize(end, self.code.undefined(ty));
    }

    fn read_texel(
        &mut self,
        value: Value,
        (handle, image): (Value, ImageType),
        given: ImageOperands,
        mut arguments: Arguments,
    ) -> Scalars {
        let operation = self.function[value];
        let has_status = self.types.is_aggregate(operation.ty);
        let texel = if has_status {
            self.types.part(operation.ty, 0).unwrap_or_default()
        } else {
            operation.ty
        };
        let ty = self.scalar_type(texel);
        let op = match operation.op {
            Op::ImageLoad => self.load_arguments(image, given, &mut arguments),
            _ => self.sample_arguments(operation, image, given, &mut arguments),
        };
        let is_gather = matches!(operation.op, Op::ImageGather | Op::ImageGatherRaw);
        let mut features =
            if is_gather { Features::empty() } else { self.check_offset(given.offset) };
        if !is_gather && operation.op != Op::ImageLoad && !ty.is_float() {
            self.require(7, "sampling a texture of integers");
        }
        if given.min_level.is_some() && self.shared.options.validator >= 8 {
            features |= Features::TILED_RESOURCES;
        }
        if image.access != Access::Read
            && self.types.components(image.texel) > 1
            && self.is_traceable(handle)
        {
            features |= Features::TYPED_UAV_LOADS;
        }

        self.needs.features |= features;
        let result = self.call(op, ty, &arguments);
        if !has_status {
            return self.extract_used(value, result);
        }
        let mut scalars: Scalars = (0..self.types.components(texel))
            .map(|at| self.code.extract(result, at as usize))
            .collect();
        scalars.push(if self.used.is_used(value, 1) {
            self.status_of(result)
        } else {
            self.code.undefined(Ty::I32)
        });
        scalars
    }

    fn check_offset(&mut self, offset: Option<Value>) -> Features {
        let mut features = Features::empty();
        for component in self.all_scalars(offset.as_slice()) {
            match self.code.as_number(component) {
                Some(number) if (-8..8).contains(&number.signed()) => {}
                // From Shader Model 6.7 on, the device takes the low four bits of any offset.
                Some(_) if self.shared.options.model >= 7 => {}
                Some(_) => self.error("a texel offset must lie between -8 and 7"),
                None => {
                    self.require(7, "a texel offset that is not a constant");
                    features = Features::ADVANCED_TEXTURE_OPERATIONS;
                }
            }
        }
        features
    }

    fn load_arguments(
        &mut self,
        image: ImageType,
        given: ImageOperands,
        arguments: &mut Arguments,
    ) -> DxOp {
        if image.dimension == Dimension::Buffer {
            self.pad(arguments, given.coordinate, 2, Ty::I32);
            return DxOp::BufferLoad;
        }
        match given.sample.or(given.level) {
            None if image.access == Access::Read || image.multisampled => {
                arguments.push(self.code.i32(0))
            }
            level => self.pad(arguments, level, 1, Ty::I32),
        }
        self.pad(arguments, given.coordinate, 3, Ty::I32);
        self.pad(arguments, given.offset, 3, Ty::I32);
        DxOp::TextureLoad
    }

    fn sample_arguments(
        &mut self,
        operation: Operation,
        image: ImageType,
        given: ImageOperands,
        arguments: &mut Arguments,
    ) -> DxOp {
        let is_gather = matches!(operation.op, Op::ImageGather | Op::ImageGatherRaw);
        let compares = given.compare.is_some();
        self.pad(arguments, given.coordinate, 4, Ty::F32);
        let first_offset = arguments.len();
        self.pad(arguments, given.offset, if is_gather { 2 } else { 3 }, Ty::I32);
        if given.offset.is_none() && image.dimension != Dimension::Cube {
            arguments[first_offset..][..image.axes() as usize].fill(self.code.i32(0));
        }
        if operation.op == Op::ImageGatherRaw {
            return DxOp::TextureGatherRaw;
        }
        arguments.extend(is_gather.then(|| self.code.i32(operation.gathered())));
        arguments.extend(self.all_scalars(given.compare.as_slice()));
        let is_first_level = given
            .level
            .and_then(|level| self.function.scalar(level))
            .is_some_and(|it| it.bits == 0);
        let ops = if is_gather {
            [DxOp::TextureGather, DxOp::TextureGatherCmp]
        } else if compares && is_first_level {
            return DxOp::SampleCmpLevelZero;
        } else if given.level.is_some() {
            self.pad(arguments, given.level, 1, Ty::F32);
            [DxOp::SampleLevel, DxOp::SampleCmpLevel]
        } else {
            arguments.extend(given.bias.map(|bias| self.bias(bias)));
            for gradient in given.gradient_x.into_iter().chain(given.gradient_y) {
                self.pad(arguments, Some(gradient), 3, Ty::F32);
            }
            self.pad(arguments, given.min_level, 1, Ty::F32);
            match (given.bias, given.gradient_x) {
                (Some(_), _) => [DxOp::SampleBias, DxOp::SampleCmpBias],
                (_, Some(_)) => [DxOp::SampleGrad, DxOp::SampleCmpGrad],
                _ => [DxOp::Sample, DxOp::SampleCmp],
            }
        };
        ops[usize::from(compares)]
    }

    fn write_feedback(&mut self, given: ImageOperands, mut arguments: Arguments) -> Scalars {
        arguments.insert_many(0, self.all_scalars(given.texel.as_slice()));
        self.pad(&mut arguments, given.coordinate, 4, Ty::F32);
        arguments.extend(given.bias.map(|bias| self.bias(bias)));
        for gradient in given.gradient_x.into_iter().chain(given.gradient_y) {
            self.pad(&mut arguments, Some(gradient), 3, Ty::F32);
        }
        self.pad(&mut arguments, given.level.or(given.min_level), 1, Ty::F32);
        let op = match (given.bias, given.level, given.gradient_x) {
            (Some(_), ..) => DxOp::WriteSamplerFeedbackBias,
            (_, Some(_), _) => DxOp::WriteSamplerFeedbackLevel,
            (.., Some(_)) => DxOp::WriteSamplerFeedbackGrad,
            _ => DxOp::WriteSamplerFeedback,
        };
        self.call(op, Ty::VOID, &arguments);
        Scalars::new()
    }

    /// The validator refuses a constant outside the range to which the device clamps a bias.
    fn bias(&mut self, bias: Value) -> Val {
        let bias = self.scalar(bias);
        let clamped = self.code.as_number(bias).map(|number| number.float().clamp(-16.0, 15.99));
        clamped.map_or(bias, |number| self.code.float(Ty::F32, number))
    }

    /// A typed store must give all four components.
    fn store_texel(
        &mut self,
        image: ImageType,
        given: ImageOperands,
        mut arguments: Arguments,
    ) -> Scalars {
        let is_buffer = image.dimension == Dimension::Buffer;
        self.pad(&mut arguments, given.coordinate, if is_buffer { 2 } else { 3 }, Ty::I32);
        let texel = self.all_scalars(given.texel.as_slice());
        arguments.extend(texel.iter().copied().cycle().take(4));
        arguments.push(self.code.i8(0b1111));
        let op = match given.sample {
            _ if is_buffer => DxOp::BufferStore,
            _ if !image.multisampled => DxOp::TextureStore,
            sample => {
                arguments.push(if let Some(sample) = sample {
                    self.scalar(sample)
                } else {
                    self.code.i32(0)
                });
                DxOp::TextureStoreSample
            }
        };
        self.call(op, self.code.type_of(texel[0]), &arguments);
        Scalars::new()
    }
}
