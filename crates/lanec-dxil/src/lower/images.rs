//! Textures and typed buffers.

use lanec_ir::{Access, Dimension, ImageOperands, ImageType, Op, Operation, TypeData, Value};
use smallvec::{SmallVec, smallvec};

use super::{Lanes, Lowerer, Note};
use crate::features::Features;
use crate::llvm::{Ty, Val};
use crate::operations::DxOp;

type Arguments = SmallVec<[Val; 20]>;

impl Lowerer<'_, '_> {
    pub(super) fn image(&mut self, value: Value) -> Lanes {
        let (operation, operands) = (self.function[value], self.function.operands(value));
        match operation.op {
            Op::IsResident => {
                let status = self.scalar(operands[0]);
                return smallvec![self.code.is_nonzero(status)];
            }
            Op::SamplePosition => {
                let arguments: Lanes = self.all_lanes(operands).into_iter().rev().collect();
                let op = if operands.len() == 1 {
                    DxOp::RenderTargetSamplePosition
                } else {
                    DxOp::TextureSamplePosition
                };
                let position = self.call(op, Ty::VOID, &arguments);
                return (0..2).map(|axis| self.code.extract(position, axis)).collect();
            }
            _ => {}
        }
        let (handle, given) = ImageOperands::unpack(self.function, value);
        let TypeData::Image(image) = self.types[self.function[handle].ty] else {
            self.error("Direct3D has no texture that brings its own sampler");
            return Lanes::new();
        };
        let mut arguments: Arguments = smallvec![self.scalar(handle)];
        arguments.extend(given.sampler.map(|sampler| self.scalar(sampler)));
        match operation.op {
            Op::ImageSize | Op::ImageLevelCount | Op::ImageSampleCount => {
                let first_level = (operation.op == Op::ImageLevelCount).then(|| self.code.i32(0));
                arguments.extend(first_level);
                self.pad(&mut arguments, given.level, usize::from(first_level.is_none()), Ty::I32);
                let dimensions = self.call(DxOp::GetDimensions, Ty::VOID, &arguments);
                let lanes = if operation.op == Op::ImageSize {
                    0..self.types.lanes(operation.ty)
                } else {
                    3..4
                };
                lanes.map(|lane| self.code.extract(dimensions, lane as usize)).collect()
            }
            Op::ImageLevelOfDetail => {
                self.pad(&mut arguments, given.coordinate, 3, Ty::F32);
                arguments[2 + image.axes() as usize..].fill(self.code.undefined(Ty::F32));
                let level = |is_clamped| {
                    let arguments = [&arguments[..], &[self.code.bool(is_clamped)]].concat();
                    self.call(DxOp::CalculateLevelOfDetail, Ty::F32, &arguments)
                };
                [true, false].into_iter().map(level).collect()
            }
            Op::ImageStore => self.store_texel(image, given, arguments),
            _ => self.read_texel(operation, (handle, image), given, arguments),
        }
    }

    /// Adds `count` arguments: the lanes of a value, if there is one, and `undef` for the rest.
    fn pad(&mut self, arguments: &mut Arguments, value: Option<Value>, count: usize, ty: Ty) {
        let end = arguments.len() + count;
        arguments.extend(self.all_lanes(value.as_slice()));
        arguments.resize(end, self.code.undefined(ty));
    }

    fn read_texel(
        &mut self,
        operation: Operation,
        (handle, image): (Value, ImageType),
        given: ImageOperands,
        mut arguments: Arguments,
    ) -> Lanes {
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
        let is_gather = operation.op == Op::ImageGather;
        let mut features =
            if is_gather { Features::empty() } else { self.check_offset(given.offset) };
        if !is_gather && operation.op != Op::ImageLoad && !ty.is_float() {
            self.require(7, "sampling a texture of integers");
        }
        if given.min_level.is_some() && self.shared.options.validator >= 8 {
            features |= Features::TILED_RESOURCES;
        }
        if image.access != Access::Read
            && self.types.lanes(image.texel) > 1
            && self.is_traceable(handle)
        {
            features |= Features::TYPED_UAV_LOADS;
        }

        // A texel holds 64-bit numbers as pairs of words.
        let moved = if ty.bits() == 64 { Ty::I32 } else { ty };
        let result = self.call(op, moved, &arguments);
        self.note(result, Note::Needs(features));
        let count = self.types.lanes(texel) as usize;
        let words: Lanes = (0..count).map(|lane| self.code.extract(result, lane)).collect();
        let mut lanes = self.reinterpret(&words, ty);
        lanes.resize(count, self.code.unspecified(ty));
        lanes.extend(has_status.then(|| self.status_of(result)));
        lanes
    }

    fn check_offset(&mut self, offset: Option<Value>) -> Features {
        let mut features = Features::empty();
        for lane in self.all_lanes(offset.as_slice()) {
            match self.code.as_number(lane) {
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
        let (is_gather, compares) = (operation.op == Op::ImageGather, given.compare.is_some());
        self.pad(arguments, given.coordinate, 4, Ty::F32);
        let first_offset = arguments.len();
        self.pad(arguments, given.offset, if is_gather { 2 } else { 3 }, Ty::I32);
        if given.offset.is_none() && image.dimension != Dimension::Cube {
            arguments[first_offset..][..image.axes() as usize].fill(self.code.i32(0));
        }
        arguments.extend(is_gather.then(|| self.code.i32(operation.immediates[1])));
        arguments.extend(self.all_lanes(given.compare.as_slice()));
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

    /// The validator refuses a constant outside the range to which the device clamps a bias.
    fn bias(&mut self, bias: Value) -> Val {
        let bias = self.scalar(bias);
        let clamped = self.code.as_number(bias).map(|number| number.float().clamp(-16.0, 15.99));
        clamped.map_or(bias, |number| self.code.float(Ty::F32, number))
    }

    /// A typed store must give all four lanes.
    fn store_texel(
        &mut self,
        image: ImageType,
        given: ImageOperands,
        mut arguments: Arguments,
    ) -> Lanes {
        let is_buffer = image.dimension == Dimension::Buffer;
        self.pad(&mut arguments, given.coordinate, if is_buffer { 2 } else { 3 }, Ty::I32);
        let mut lanes = self.all_lanes(given.texel.as_slice());
        if self.code.type_of(lanes[0]).bits() == 64 {
            lanes = self.reinterpret(&lanes, Ty::I32);
        }
        arguments.extend(lanes.iter().copied().cycle().take(4));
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
        self.call(op, self.code.type_of(lanes[0]), &arguments);
        Lanes::new()
    }
}
