//! The methods of textures and typed buffers.

use lanec_ir::{Dimension, ImageOperands, NumberKind, Op, Operation, Type, Value, Values};

use super::{Call, Role, nothing};
use crate::lower::{Lowerer, Place};
use crate::types::TextureKind;

impl Call<'_> {
    fn texture(&self) -> TextureKind {
        self.object.and_then(|object| object.texture()).expect("the receiver is a texture")
    }

    fn values_with_role(&self, lowerer: &mut Lowerer, role: Role) -> Values {
        self.with_role(role).map(|position| self.value(lowerer, position)).collect()
    }

    fn image_operands(&self, lowerer: &mut Lowerer) -> ImageOperands {
        let gradients = self.values_with_role(lowerer, Role::Gradient);
        let mut first =
            |role| self.with_role(role).next().map(|position| self.value(lowerer, position));
        let operands = ImageOperands {
            sampler: first(Role::Sampler),
            coordinate: first(Role::Coordinate),
            texel: None,
            compare: first(Role::Compare),
            bias: first(Role::Bias),
            level: first(Role::Level),
            gradient_x: gradients.first().copied(),
            gradient_y: gradients.get(1).copied(),
            offset: first(Role::Offset),
            sample: first(Role::Sample),
            min_level: first(Role::Clamp),
        };
        // Shaders write zeros here just to reach the arguments after them.
        let is_zero = |value: &Value| {
            lowerer.ir.function.splat_scalar(*value).is_some_and(|scalar| scalar.bits == 0)
        };
        let [offset, min_level] = [operands.offset, operands.min_level]
            .map(|value| value.filter(|value| !is_zero(value)));
        ImageOperands { offset, min_level, ..operands }
    }

    fn read(&self, lowerer: &mut Lowerer, operation: Operation, operands: &ImageOperands) -> Value {
        let status = self.with_role(Role::Status).next().map(|position| &self.arguments[position]);
        let image = self.value(lowerer, 0);
        lowerer.read_image(operation, image, operands, self.result, status)
    }
}

pub(super) fn sample(lowerer: &mut Lowerer, call: &Call) -> Place {
    let operands = call.image_operands(lowerer);
    let op = if operands.level.or(operands.gradient_x).is_some() {
        Op::ImageSampleLevel
    } else {
        Op::ImageSample
    };
    Place::Value(call.read(lowerer, Operation::new(op, Type::VOID), &operands))
}

pub(super) fn sample_level_zero(lowerer: &mut Lowerer, call: &Call) -> Place {
    let operands =
        ImageOperands { level: Some(lowerer.ir.zero(Type::F32)), ..call.image_operands(lowerer) };
    Place::Value(call.read(lowerer, Operation::new(Op::ImageSampleLevel, Type::VOID), &operands))
}

/// With an offset for each component it is four gathers, of which each gives its own component.
pub(super) fn gather(lowerer: &mut Lowerer, call: &Call, component: u32) -> Place {
    let operation = Operation::new(Op::ImageGather, Type::VOID).with_gathered(component);
    let operands = call.image_operands(lowerer);
    let offsets = call.values_with_role(lowerer, Role::Offset);
    if offsets.len() < 4 {
        return Place::Value(call.read(lowerer, operation, &operands));
    }
    if call.texture().dimension == Dimension::Cube {
        lowerer.error(lowerer.ir.span, "a cube takes no offsets");
    }
    let components = offsets.into_iter().zip(0..).map(|(offset, texel)| {
        let gathered =
            call.read(lowerer, operation, &ImageOperands { offset: Some(offset), ..operands });
        lowerer.ir.extract(gathered, texel)
    });
    let components: Values = components.collect();
    Place::Value(lowerer.ir.vector(&components))
}

pub(super) fn gather_raw(lowerer: &mut Lowerer, call: &Call) -> Place {
    let texel = call.object.and_then(|texture| texture.element.numeric());
    if !texel.is_some_and(|it| it.shape.count() == 1 && it.kind.class() == NumberKind::Unsigned) {
        lowerer.error(lowerer.ir.span, "`GatherRaw` needs texels that are one unsigned integer");
    }
    let operands = call.image_operands(lowerer);
    Place::Value(call.read(lowerer, Operation::new(Op::ImageGatherRaw, Type::VOID), &operands))
}

pub(super) fn write_feedback(lowerer: &mut Lowerer, call: &Call) -> Place {
    let [map, texture] = call.values(lowerer);
    let operands = ImageOperands { texel: Some(map), ..call.image_operands(lowerer) };
    lowerer.ir.image(Operation::new(Op::ImageFeedback, Type::VOID), texture, &operands);
    nothing(lowerer)
}

pub(super) fn load(lowerer: &mut Lowerer, call: &Call) -> Place {
    let texture = call.texture();
    if texture.dimension == Dimension::Subpass && lowerer.stage != lanec_ir::Stage::Pixel {
        lowerer.error(lowerer.ir.span, "only a pixel shader can read a subpass input");
    }
    let mut operands = call.image_operands(lowerer);
    let components = texture.coordinate_components();
    match operands.coordinate {
        Some(with_level) if texture.has_levels() => {
            operands.level = Some(lowerer.ir.extract(with_level, components));
            operands.coordinate = Some(lowerer.ir.shorten(with_level, components));
        }
        Some(_) => {}
        None => {
            let here = lowerer.ir.i32(0);
            operands.coordinate = Some(lowerer.ir.splat(here, components));
        }
    }
    Place::Value(call.read(lowerer, Operation::new(Op::ImageLoad, Type::VOID), &operands))
}

pub(super) fn level_of_detail(lowerer: &mut Lowerer, call: &Call, component: u32) -> Place {
    let image = call.value(lowerer, 0);
    let operands = call.image_operands(lowerer);
    let pair = lowerer.ir.module.types.vector(Type::F32, 2);
    let levels = lowerer.ir.image(Operation::new(Op::ImageLevelOfDetail, pair), image, &operands);
    Place::Value(lowerer.ir.extract(levels, component))
}

pub(super) fn dimensions(lowerer: &mut Lowerer, call: &Call) -> Place {
    let image = call.value(lowerer, 0);
    let texture = call.texture();
    let given_level = call.values_with_role(lowerer, Role::Level).first().copied();
    let level = texture.has_levels().then(|| given_level.unwrap_or_else(|| lowerer.ir.i32(0)));
    let ty = lowerer.ir.module.types.vector(Type::I32, call.with_role(Role::Extent).count() as u32);
    let size = lowerer.ir.image(
        Operation::new(Op::ImageSize, ty),
        image,
        &ImageOperands { level, ..Default::default() },
    );
    for (position, extent) in call.with_role(Role::Extent).zip(lowerer.ir.parts(size)) {
        call.write(lowerer, position, &Place::Value(extent));
    }
    if given_level.is_some() || texture.multisampled {
        let op = if texture.multisampled { Op::ImageSampleCount } else { Op::ImageLevelCount };
        let count = lowerer.ir.emit(op, Type::I32, &[image]);
        call.write(lowerer, call.arguments.len() - 1, &Place::Value(count));
    }
    nothing(lowerer)
}

/// Only Direct3D tells a shader about its render target.
fn require_direct3d(lowerer: &mut Lowerer, call: &Call) {
    if lowerer.options.target.follows_vulkan() && !call.intrinsic.is_method() {
        lowerer.error(lowerer.ir.span, format!("only Direct3D has `{}`", call.intrinsic.name));
    }
}

pub(super) fn target_sample_count(lowerer: &mut Lowerer, call: &Call) -> Place {
    require_direct3d(lowerer, call);
    Place::Value(lowerer.ir.builtin(lanec_ir::Builtin::RenderTargetSampleCount, Type::I32))
}

pub(super) fn sample_position(lowerer: &mut Lowerer, call: &Call) -> Place {
    require_direct3d(lowerer, call);
    let operands: Values =
        (0..call.arguments.len()).rev().map(|position| call.value(lowerer, position)).collect();
    let ty = lowerer.plain(call.result);
    Place::Value(lowerer.ir.emit(Op::SamplePosition, ty, &operands))
}
