//! Textures and typed buffers.

use lanec_spirv::vulkan::{Environment, Options};

use crate::{compile, compute, current, dispatch, floats, on, refusal, run, words};

const PLANE: &str = "image{dimension=D2, texel=f32, texel_kind=Float}";

#[test]
fn offsets_known_at_run_time_move_by_texels_of_the_level() {
    let items =
        format!("global @image: {PLANE} = resource {{}}\nglobal @near: sampler = resource {{}}");
    let description = "Shaders: [{Stage: Compute, Entry: main}]
Buffers:
- {Name: data, Format: Int32, Data: [-1, 0]}
- {Name: image, Format: Float32, Data: [0, 1, 2, 3, 4, 5, 6, 7, 10, 11], OutputProps: {Width: 4, Height: 2, MipLevels: 2}}
Samplers: [{Name: near, MinFilter: Nearest, MagFilter: Nearest}]
DescriptorSets:
- Resources:
  - {Name: data, Kind: RWByteAddressBuffer, VulkanBinding: {Binding: 0}}
  - {Name: image, Kind: Texture2D, VulkanBinding: {Binding: 1}}
  - {Name: near, Kind: Sampler, VulkanBinding: {Binding: 2}}";
    let at = "%image, %near, <0.8:f32, 0.25:f32>:f32x2";
    for (read, expected) in [
        (
            format!("image_sample_level<[sampler, coordinate, level, offset]> {at}, 0.0:f32, %by"),
            2.0,
        ),
        (
            format!("image_sample_level<[sampler, coordinate, level, offset]> {at}, 1.0:f32, %by"),
            10.0,
        ),
        (
            format!(
                "image_sample_level<[sampler, coordinate, level, offset]> {at}, 0.0:f32, <-2:i32, 1:i32>:i32x2"
            ),
            5.0,
        ),
        (
            format!(
                "image_sample_level<[sampler, coordinate, gradient_x, gradient_y, offset]> {at}, <0.5:f32, 0.0:f32>:f32x2, <0.0:f32, 0.0:f32>:f32x2, %by"
            ),
            10.0,
        ),
        (format!("image_gather<[sampler, coordinate, offset]> {at}, %by"), 5.0),
        (
            "image_load<[coordinate, level, offset]> %image, <2:i32, 1:i32>:i32x2, 0:i32, %by"
                .into(),
            5.0,
        ),
    ] {
        let body = format!(
            "%image: {PLANE} = resource<@image>\n%near: sampler = resource<@near>\n%by: i32x2 = load %own
            %texel: f32x4 = {read}\n%red: f32 = extract %texel\nstore %own, %red"
        );
        let shader = compile(&compute(&items, 1, 8, &body), &current());
        assert_eq!(floats(&run(description, &[&shader]), "data")[0], expected, "{read}");
    }
}

#[test]
fn typed_buffers_hold_every_width() {
    for (texel, kind, format, before, after) in [
        ("i32", "Signed", "Int32", "[-5]", vec![-10i32 as u32]),
        ("i16", "Signed", "Int32", "[-5]", vec![-10i32 as u32]),
        (
            "i64x2",
            "Unsigned",
            "UInt32, Channels: 4",
            "[4294967295, 1, 2, 3]",
            vec![u32::MAX - 1, 3, 4, 6],
        ),
    ] {
        let image = format!(
            "image{{dimension=Buffer, access=ReadWrite, texel={texel}, texel_kind={kind}}}"
        );
        let scalar = &texel[..3];
        let body = format!(
            "%image: {image} = resource<@typed>
            %old: {scalar}x4 = image_load<[coordinate]> %image, 0:i32
            %new: {scalar}x4 = add %old, %old
            image_store<[coordinate, texel]> %image, 0:i32, %new
            %size: i32 = image_size<[]> %image
            store %own, %size"
        );
        let shader = compile(
            &compute(&format!("global @typed: {image} = resource {{}}"), 1, 4, &body),
            &current(),
        );
        let pipeline = dispatch(
            &shader,
            &[0],
            &[("typed", "RWBuffer", &format!("Format: {format}, Data: {before}"))],
        );
        assert_eq!(
            (words(&pipeline, "typed"), words(&pipeline, "data")),
            (after, vec![1]),
            "{texel}"
        );
    }
}

#[test]
fn texels_take_atomics_if_their_format_is_known() {
    let image = "image{dimension=Buffer, access=ReadWrite, texel=i32, texel_kind=Signed}";
    let body = format!(
        "%image: {image} = resource<@typed>
        %texel: *Texel = texel_address<[coordinate]> %image, 1:i32
        %old: i32 = atomic<Add> %texel, %lane, 3:i32, 0:i32"
    );
    let text = compute(&format!("global @typed: {image} = resource {{}}"), 4, 0, &body);
    let pipeline = dispatch(
        &compile(&text, &current()),
        &[0],
        &[("typed", "RWBuffer", "Format: Int32, Data: [0, 1]")],
    );
    assert_eq!(words(&pipeline, "typed"), [0, 7]);
    assert!(
        refusal(&text, &Options { unknown_image_format: true, ..current() })
            .contains("whose format")
    );
    compile(
        &text.replace("Signed} = resource {}", r#"Signed} = resource {format="r32i"}"#),
        &current(),
    )
    .has(&["R32i"]);
    assert!(
        refusal(
            &text.replace("Signed} = resource {}", r#"Signed} = resource {format="rgba8"}"#),
            &current()
        )
        .contains("does not hold")
    );
}

#[test]
fn every_kind_of_access_is_valid_in_a_pixel_shader() {
    let cube = "image{dimension=Cube, arrayed=true, texel=f16x4, texel_kind=Float}";
    let samples = "image{dimension=D2, multisampled=true, texel=i32x2, texel_kind=Signed}";
    let input = "image{dimension=Subpass, texel=f32x4, texel_kind=Float}";
    let ordered = "image{dimension=D1, access=RasterizerOrdered, texel=f32x3, texel_kind=Float}";
    let text = format!(
        r#"type $0 = struct {{members=[{{ty=f16x4}}, {{ty=i32}}]}}
        global @cubes: {cube} = resource {{count=unbounded}}
        global @samples: {samples} = resource {{}}
        global @input: {input} = resource {{input_attachment=2}}
        global @ordered: {ordered} = resource {{}}
        global @pair: {PLANE} = resource {{is_combined=true, binding=(9, ?)}}
        global @own: comparison_sampler = resource {{is_combined=true, binding=(9, ?)}}
        entry "main" Pixel @main [] {{}}
        function @main() -> void {{
          %samples: {samples} = resource<@samples>
          %texel: i32x4 = image_load<[coordinate, sample]> %samples, undefined:i32x2, 1:i32
          %index: i32 = extract %texel
          %by: i32x2 = swizzle<[0, 1]> %texel
          %at: f32x2 = sample_position %index, %samples
          %cube: {cube} = resource<@cubes> %index [NON_UNIFORM]
          %any: sampler = heap_resource %index [NON_UNIFORM]
          %sparse: $0 = image_sample<[sampler, coordinate, bias, min_level]> %cube, %any, undefined:f32x4, 1.0:f32, 2.0:f32
          %status: i32 = extract<1> %sparse
          %resident: bool = is_resident %status
          %size: i32x3 = image_size<[level]> %cube, 0:i32
          %pair: {PLANE} = resource<@pair>
          %own: comparison_sampler = resource<@own>
          %lit: f32 = image_sample<[sampler, coordinate, compare, offset]> %pair, %own, %at, 0.5:f32, %by
          %four: f32x4 = image_gather<[sampler, coordinate, compare]> %pair, %own, %at, 0.5:f32
          %input: {input} = resource<@input>
          %below: f32x4 = image_load<[]> %input
          %ordered: {ordered} = resource<@ordered>
          image_store<[coordinate, texel]> %ordered, 0:i32, %below
          return
        }}"#
    );
    for environment in [Environment::Vulkan1_0, Environment::Vulkan1_4] {
        let shader = compile(&text, &on(environment));
        shader.has(&[
            "SampledImageArrayNonUniformIndexing",
            "PixelInterlockOrderedEXT",
            "InputAttachmentIndex 2",
        ]);
        shader.lacks(&["\"own\""]);
        let pair = shader.assembly.lines().find(|line| line.contains("= OpSampledImage")).unwrap();
        shader.has(&[&format!("OpDecorate {} NonUniform", pair.split(' ').next().unwrap())]);
    }
}
