//! Images and samplers, by the texels that kernels read and write.

use lanec_emulator::{Addressing, Argument, Image, ImageShape, Sampler, TexelFormat};

use crate::gpu::Gpu;

/// Channel `c` of texel `t` holds `4t + c`.
pub(crate) fn ramp(gpu: &mut Gpu, shape: ImageShape, size: [u32; 3]) -> (u64, Argument) {
    let channels =
        (0..4 * size.iter().product::<u32>()).flat_map(|index| (index as f32).to_le_bytes());
    let address = gpu.device.allocate(&channels.collect::<Vec<_>>());
    let image = Image { shape, format: TexelFormat::Float32, size, address };
    (address, Argument::address(gpu.device.describe_image(&image)))
}

/// The value of an expression in a ramp `image`, and in `given`, a normalised linear sampler.
fn value(kind: &str, shape: ImageShape, size: [u32; 3], expression: &str) -> f32 {
    let text = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
        constant sampler_t mirror = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;
        kernel void k(read_only {kind} image, sampler_t given, global float *out) {{ *out = {expression}; }}"
    );
    let [from_llvm, from_native] = crate::opencl_twice(&text, "-cl-std=CL2.0").map(|mut gpu| {
        let sampler =
            Sampler { addressing: Addressing::Repeat, is_normalized: true, is_linear: true };
        let arguments = [
            ramp(&mut gpu, shape, size).1,
            Argument::address(gpu.device.describe_sampler(&sampler)),
        ];
        let mut words = [0];
        gpu.run("k", [&[1], &[1]], &arguments, &mut words);
        f32::from_bits(words[0])
    });
    assert_eq!(from_llvm, from_native, "{expression}");
    from_native
}

#[test]
fn samplers_address_and_filter_as_their_flags_say() {
    let plane = |expression| value("image2d_t", ImageShape::Plane, [5, 4, 1], expression);
    assert_eq!(plane("read_imagef(image, (int2)(2, 1)).y"), 29.0);
    assert_eq!(plane("read_imageh(image, edge, (int2)(9, -1)).w"), 19.0);
    assert_eq!(plane("read_imagef(image, edge, (float2)(1.9999f, 0)).x"), 4.0);
    assert_eq!(plane("read_imagef(image, border, (float2)(5, 0.5f)).x"), 8.0);
    assert_eq!(plane("read_imagef(image, mirror, (float2)(1.3f, 0.2499f)).x"), 12.0);
    assert_eq!(plane("read_imagef(image, given, (float2)(0, 0.125f)).x"), 8.0);
    assert_eq!(plane("read_imagef(image, given, (float2)(0.5f, 0.125f), 0.0f).x"), 8.0);
    assert_eq!(
        plane("read_imagef(image, given, (float2)(0.5f, 0.125f), (float2)1, (float2)1).x"),
        8.0
    );
    assert_eq!(
        plane("read_imagef(image, get_local_id(0) ? given : edge, (float2)(2.5f, 0)).x"),
        8.0
    );
}

#[test]
fn each_shape_has_its_coordinates_and_sizes() {
    use ImageShape::*;
    assert_eq!(value("image1d_t", Line, [5, 1, 1], "read_imagef(image, edge, 3.5f).x"), 12.0);
    assert_eq!(
        value(
            "image1d_buffer_t",
            Buffer,
            [5, 1, 1],
            "read_imagef(image, 3).z + get_image_width(image)"
        ),
        19.0
    );
    assert_eq!(
        value(
            "image1d_array_t",
            LineArray,
            [5, 1, 3],
            "read_imagef(image, edge, (float2)(1, 1.6f)).x"
        ),
        44.0
    );
    assert_eq!(
        value("image2d_array_t", PlaneArray, [5, 4, 3], "read_imagef(image, (int4)(1, 1, 2, 9)).x"),
        184.0
    );
    assert_eq!(value("image2d_array_t", PlaneArray, [5, 4, 3], "get_image_array_size(image)"), 3.0);
    assert_eq!(
        value("image2d_depth_t", Plane, [5, 4, 1], "read_imagef(image, (int2)(1, 1))"),
        24.0
    );
    let volume = |expression| value("image3d_t", Volume, [5, 4, 3], expression);
    assert_eq!(volume("read_imagef(image, border, (float4)(0.5f, 0.5f, 1, 0)).x"), 40.0);
    assert_eq!(volume("dot(convert_float4(get_image_dim(image)), (float4)(100, 10, 1, 7))"), 543.0);
    assert_eq!(
        volume(
            "get_image_channel_order(image) == CLK_RGBA && get_image_channel_data_type(image) == CLK_FLOAT"
        ),
        1.0
    );
}

#[test]
fn a_write_changes_its_own_texel() {
    let text = "kernel void k(write_only image2d_t plane, write_only image1d_buffer_t line, global int *unused) {
        write_imageui(plane, (int2)(1, 1), (uint4)(1, 2, 3, 0xffffffff));
        write_imagef(line, 2, (float4)(-1));
    }";
    for mut gpu in crate::opencl_twice(text, "") {
        let (plane, first) = ramp(&mut gpu, ImageShape::Plane, [2, 2, 1]);
        let (line, second) = ramp(&mut gpu, ImageShape::Buffer, [3, 1, 1]);
        gpu.run("k", [&[1], &[1]], &[first, second], &mut [0]);
        assert_eq!(
            gpu.device.contents(plane)[44..],
            [11f32.to_bits(), 1, 2, 3, u32::MAX].map(u32::to_le_bytes).concat()
        );
        assert_eq!(
            gpu.device.contents(line)[28..],
            [7f32, -1.0, -1.0, -1.0, -1.0].map(f32::to_le_bytes).concat()
        );
    }
}
