//! Reading, writing and measuring images. A `pixel` is an integer coordinate and a `point` a
//! floating one. See
//! <https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_C.html#image-read-and-write-functions>.

use lanec_ir::Op;
use spirv::Capability::{ImageMipmap, LiteralSampler};
use spirv::{ImageOperands, Op as Core};

use crate::Operand::{self, *};
use crate::plain::memory as plain;
use crate::row::sets::*;
use crate::row::{Row, row};
use crate::{Adaptation, Number};

// Sets of `ImageKind::NAMES`.
const COLOR: u16 = 0b11_1111;
const BUFFER: u16 = 1 << 2;
const VOLUME: u16 = 1 << 5;
const DEPTH: u16 = 0b11 << 6;
const MSAA: u16 = 0b11 << 8;
const MSAA_DEPTH: u16 = 0b11 << 10;
const ALL: u16 = 0xfff;
const FLAT: u16 = ALL & !0b111 & !VOLUME;
const ARRAYS: u16 = 0b1010_1001_0010;

const TEXELS: u16 = INT32 | FLOAT | only(Number::Half);
const LOD: Operand = ImageMask(ImageOperands::LOD.bits());
const BASE_LEVEL: &[Operand] = &[SampledImage(0, 1), Argument(2), LOD, FloatZero];
const AT_LEVEL: &[Operand] = &[SampledImage(0, 1), Argument(2), LOD, Argument(3)];
const BY_GRADIENTS: &[Operand] = &[
    SampledImage(0, 1),
    Argument(2),
    ImageMask(ImageOperands::GRAD.bits()),
    Gradient(3),
    Gradient(4),
];
const ONE_SAMPLE: &[Operand] =
    &[Argument(0), Argument(1), ImageMask(ImageOperands::SAMPLE.bits()), Argument(2)];
const WRITE_LEVEL: &[Operand] = &[Argument(0), Argument(1), Argument(3), LOD, Argument(2)];

const fn read(signature: &'static str, kinds: u16) -> Row {
    let row = row("read_image{texel}", signature).types(if kinds & (COLOR | MSAA) == 0 {
        FLOAT
    } else {
        TEXELS
    });
    row.images(kinds, MAY_READ)
        .core(Core::ImageRead)
        .operands(&[Argument(0), Argument(1), ImageMask(0)])
        .reads()
}

const fn sample(signature: &'static str, kinds: u16, operands: &'static [Operand]) -> Row {
    let row =
        read(signature, kinds & !BUFFER).core(Core::ImageSampleExplicitLod).operands(operands);
    row.adapts(if kinds == DEPTH { Adaptation::FirstComponent } else { Adaptation::None })
}

const fn write(signature: &'static str, kinds: u16) -> Row {
    let row =
        row("write_image{texel}", signature).types(if kinds == DEPTH { FLOAT } else { TEXELS });
    let row = row.images(kinds, MAY_WRITE).core(Core::ImageWrite);
    row.operands(&[Argument(0), Argument(1), Argument(2), ImageMask(0)]).effect()
}

const fn query(name: &'static str, signature: &'static str, kinds: u16) -> Row {
    row(name, signature).images(kinds, ANY_ACCESS)
}

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    sample("T.4 (image, sampler, pixel)", COLOR, BASE_LEVEL).images(COLOR & !BUFFER, READ_ONLY),
    sample("T.4 (image, sampler, point)", COLOR, BASE_LEVEL).images(COLOR & !BUFFER, READ_ONLY),
    sample("T.4 (image, sampler, point, float)", COLOR, AT_LEVEL).needs(&[ImageMipmap]),
    sample("T.4 (image, sampler, point, gradient, gradient)", COLOR, BY_GRADIENTS).needs(&[ImageMipmap]),
    sample("T (image, sampler, pixel)", DEPTH, BASE_LEVEL).images(DEPTH, READ_ONLY),
    sample("T (image, sampler, point)", DEPTH, BASE_LEVEL).images(DEPTH, READ_ONLY),
    sample("T (image, sampler, point, float)", DEPTH, AT_LEVEL).needs(&[ImageMipmap]),
    sample("T (image, sampler, point, gradient, gradient)", DEPTH, BY_GRADIENTS).needs(&[ImageMipmap]),
    read("T.4 (image, pixel)", COLOR),
    read("T (image, pixel)", DEPTH),
    read("T.4 (image, pixel, int)", MSAA).operands(ONE_SAMPLE),
    read("T (image, pixel, int)", MSAA_DEPTH).operands(ONE_SAMPLE),
    write("void (image, pixel, T.4)", COLOR),
    write("void (image, pixel, T)", DEPTH),
    write("void (image, pixel, int, T.4)", COLOR & !BUFFER).operands(WRITE_LEVEL).needs(&[ImageMipmap]),
    write("void (image, pixel, int, T)", DEPTH).operands(WRITE_LEVEL).needs(&[ImageMipmap]),

    query("get_image_width", "int (image)", ALL).lowers(|call| plain::image_size(call, Some(0))),
    query("get_image_height", "int (image)", FLAT | VOLUME).lowers(|call| plain::image_size(call, Some(1))),
    query("get_image_depth", "int (image)", VOLUME).lowers(|call| plain::image_size(call, Some(2))),
    query("get_image_array_size", "size (image)", ARRAYS).lowers(|call| plain::image_size(call, None)),
    query("get_image_dim", "int.2 (image)", FLAT).lowers(plain::image_dimensions),
    query("get_image_dim", "int.4 (image)", VOLUME).lowers(plain::image_dimensions),
    query("get_image_num_samples", "int (image)", MSAA | MSAA_DEPTH).core(Core::ImageQuerySamples)
        .is(Op::ImageSampleCount),
    query("get_image_num_mip_levels", "int (image)", COLOR & !BUFFER | DEPTH).core(Core::ImageQueryLevels)
        .is(Op::ImageLevelCount),
    query("get_image_channel_data_type", "int (image)", ALL).core(Core::ImageQueryFormat)
        .adapts(Adaptation::Add(0x10d0)),
    query("get_image_channel_order", "int (image)", ALL).core(Core::ImageQueryOrder).adapts(Adaptation::Add(0x10b0)),

    // The argument is a constant made of `CLK_` flags, which the instruction has as three literals.
    row("__translate_sampler_initializer", "sampler (int)").core(Core::ConstantSampler).needs(&[LiteralSampler]),
];
