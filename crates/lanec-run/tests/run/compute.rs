//! Compute pipelines, with each kind of resource.

use crate::{COMPUTE, bind, compile, floats, integers, run, try_run};
use lanec_run::{Device, DeviceOptions};

#[test]
fn buffers_and_constants_reach_every_group() {
    let description = "
Shaders: [{Stage: Compute, Entry: main, SpecializationConstants: [{ConstantID: 7, Type: UInt32, Value: 10000}]}]
DispatchParameters: {DispatchGroupCount: [2, 1, 1]}
PushConstants: [{Stage: Compute, Values: [{Format: UInt32, Offset: 4, Data: [1000]}]}]
Buffers:
- {Name: Out, Format: UInt32, FillSize: 8}
- {Name: Constant, Format: UInt32, Data: [100]}
- {Name: Typed, Format: UInt16, Channels: 2, Data: [0, 1, 0, 2]}
- {Name: Written, Format: Float32, FillSize: 8}";
    let set = bind(&[
        ("Out", "RWStructuredBuffer"),
        ("Constant", "ConstantBuffer"),
        ("Typed", "Buffer"),
        ("Written", "RWBuffer"),
    ]);
    let shader = "
        layout(binding = 0) buffer Out { uint sums[]; };
        layout(binding = 1) uniform Constant { uint constant; };
        layout(binding = 2) uniform utextureBuffer typed;
        layout(binding = 3, r32f) uniform imageBuffer written;
        layout(push_constant) uniform Pushed { uint skipped, pushed; };
        layout(constant_id = 7) const uint special = 0;
        void main() {
            int group = int(gl_WorkGroupID.x);
            sums[group] = special + pushed + constant + texelFetch(typed, group).y;
            imageStore(written, group, vec4(group + 0.5));
        }";
    let pipeline = run(&(description.to_owned() + &set), &[compile("comp", shader)]);
    assert_eq!(integers(&pipeline, "Out"), [11101, 11102]);
    assert_eq!(floats(&pipeline, "Written"), [0.5, 1.5]);
}

#[test]
fn each_element_of_an_array_has_its_counter() {
    let description = "
Buffers: [{Name: Out, Format: UInt32, ArraySize: 2, Data: [[1], [2]]}]
DescriptorSets:
- Resources: []
- Resources: [{Name: Out, Kind: RWStructuredBuffer, HasCounter: true, VulkanBinding: {Binding: 0, CounterBinding: 3}}]";
    let shader = "
        layout(set = 1, binding = 0) buffer Out { uint value; } outs[2];
        layout(set = 1, binding = 3) buffer Counter { uint value; } counters[2];
        void main() { outs[0].value += outs[1].value; counters[1].value += 5; }";
    let pipeline = run(&format!("{COMPUTE}{description}"), &[compile("comp", shader)]);
    assert_eq!(integers(&pipeline, "Out"), [3, 2]);
    assert!(pipeline.to_yaml().contains("Counters:        [ 0, 5 ]"));
}

#[test]
fn textures_keep_their_slices_and_mips_and_samplers_their_state() {
    let description = "
Buffers:
- {Name: Out, Format: Float32, FillSize: 16, OutputProps: {Width: 4, Height: 1}}
- {Name: Slices, Format: Float32, Data: [1, 2, 3, 4, 5, 6],
   OutputProps: {Width: 2, Height: 1, MipLevels: 2, ArraySlices: 2}}
- {Name: Cube, Format: Float32, Data: [1, 2, 3, 4, 5, 6], OutputProps: {Width: 1, Height: 1, ArraySlices: 6}}
- {Name: Depth, Format: Depth32, Data: [0.5], OutputProps: {Width: 1, Height: 1}}
Samplers:
- {Name: Wrap, Address: Repeat}
- {Name: Depth, Kind: SamplerComparison, ComparisonOp: Greater}";
    let set = bind(&[
        ("Out", "RWTexture2D"),
        ("Slices", "Texture2DArray"),
        ("Cube", "TextureCube"),
        ("Wrap", "Sampler"),
        ("Depth", "SampledTexture2D"),
    ]);
    let shader = "
        layout(binding = 0, r32f) uniform image2D result;
        layout(binding = 1) uniform texture2DArray slices;
        layout(binding = 2) uniform textureCube cube;
        layout(binding = 3) uniform sampler wrap;
        layout(binding = 4) uniform sampler2DShadow depth;
        void main() {
            imageStore(result, ivec2(0, 0), textureLod(sampler2DArray(slices, wrap), vec3(0, 0.5, 1), 0));
            imageStore(result, ivec2(1, 0), texelFetch(sampler2DArray(slices, wrap), ivec3(0, 0, 0), 1));
            imageStore(result, ivec2(2, 0), textureLod(samplerCube(cube, wrap), vec3(0, -1, 0), 0));
            imageStore(result, ivec2(3, 0), vec4(textureLod(depth, vec3(0.5, 0.5, 0.75), 0)));
        }";
    let pipeline = run(&format!("{COMPUTE}{description}{set}"), &[compile("comp", shader)]);
    assert_eq!(floats(&pipeline, "Out"), [4.5, 3.0, 4.0, 1.0]);
}

#[test]
fn the_heap_holds_descriptors_of_several_kinds() {
    let description = "
Buffers: [{Name: Out, Format: UInt32, FillSize: 4}, {Name: In, Format: UInt32, Data: [42]}]
DescriptorSets:
- Resources: [{Name: Out, Kind: RWStructuredBuffer, HeapIndex: 5}, {Name: In, Kind: Buffer, HeapIndex: 2}]";
    let shader = "#extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 4) buffer Out { uint value; } raw[];
        layout(binding = 4) uniform utextureBuffer typed[];
        void main() { raw[gl_WorkGroupID.x + 5].value = texelFetch(typed[gl_WorkGroupID.x + 2], 0).x; }";
    assert_eq!(
        integers(&run(&format!("{COMPUTE}{description}"), &[compile("comp", shader)]), "Out"),
        [42]
    );
}

#[test]
fn half_precision_functions_find_the_math_library() {
    let description = format!(
        "{COMPUTE}Buffers: [{{Name: A, Format: Float16, Data: [3.0, 0]}}]{}",
        bind(&[("A", "RWStructuredBuffer")])
    );
    let shader = "#extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 0) buffer A { float16_t power, angle; };
        void main() { power = exp2(power); angle = cos(angle); }";
    assert_eq!(integers(&run(&description, &[compile("comp", shader)]), "A"), [0x3C00_4800]);
}

#[test]
fn a_shader_that_does_not_fit_never_reaches_the_driver() {
    let shader = compile(
        "comp",
        "layout(binding = 0) buffer A { uint value; } a[2]; void main() { a[1].value = 1; }",
    );
    let with = |kind| {
        format!(
            "{COMPUTE}Buffers: [{{Name: A, Format: UInt32, FillSize: 4}}]{}",
            bind(&[("A", kind)])
        )
    };
    let too_many_groups =
        format!("{COMPUTE}DispatchParameters: {{DispatchGroupCount: [1, 0xFFFFFFFF, 1]}}");
    let volume = compile(
        "comp",
        "layout(binding = 0, r32ui) uniform uimage3D a; void main() { imageStore(a, ivec3(0), uvec4(0)); }",
    );
    let plane = with("RWTexture2D")
        .replace("FillSize: 4", "FillSize: 4, OutputProps: {Width: 1, Height: 1}");
    for (description, shaders, error) in [
        (plane, vec![volume], "uses 'A' as another Kind of texture"),
        (
            COMPUTE.into(),
            vec![shader.clone()],
            "'a' at binding 0 of set 0, where the description has nothing",
        ),
        (
            with("RWBuffer"),
            vec![shader.clone()],
            "where the description has a STORAGE_TEXEL_BUFFER",
        ),
        (
            with("RWStructuredBuffer"),
            vec![shader.clone()],
            "with 2 elements, but its ArraySize is 1",
        ),
        (
            COMPUTE.replace("main", "other"),
            vec![shader.clone()],
            "no Compute entry point named 'other'",
        ),
        (COMPUTE.into(), vec![shader[..shader.len() - 4].to_vec()], "is not SPIR-V"),
        (COMPUTE.into(), vec![Vec::new()], "is not SPIR-V"),
        (COMPUTE.into(), vec![b"DXBC".to_vec()], "is DXIL"),
        (COMPUTE.into(), vec![], "1 shader(s), but 0 were given"),
        (too_many_groups, vec![compile("comp", "void main() {}")], "DispatchGroupCount exceeds"),
    ] {
        let found = try_run(&description, &shaders).unwrap_err().to_string();
        assert!(found.contains(error), "expected {error}, found {found}");
    }
}

#[test]
fn an_unknown_adapter_lists_the_known_ones() {
    let error =
        Device::open(&DeviceOptions { adapter: Some("^abacus$".into()), ..Default::default() })
            .err()
            .unwrap();
    assert!(error.message().contains(crate::DEVICE.name()), "{error}");
}
