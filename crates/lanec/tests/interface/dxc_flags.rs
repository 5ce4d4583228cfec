//! Each flag that shapes a module has the effect that it has in DXC.

use std::collections::BTreeSet;

use crate::{Answer, Project, STORE, assert_contains};

const SHADER: &str = "
cbuffer Constants : register(b1) { float first; float3 second; float2 third[2]; float fourth; float4x3 fifth; float sixth; };
float loose;
Texture2D picture : register(t2, space1);
SamplerState filter : register(s3);
RWStructuredBuffer<float> written : register(u4);
Texture2D unused[2];
cbuffer Around { Texture2D within; float beside; };
float4 main(float2 b : B, float a : A) : SV_Target {
    written[0] = a + loose + fifth[1][2] + within[b].x + beside;
    return picture.Sample(filter, b) * (first + second.x + third[1].y + fourth);
}";

/// The decorations that a pipeline's layout must agree with.
fn interface(assembly: &str) -> BTreeSet<&str> {
    let words = ["DescriptorSet", "Binding", "Location", "Offset", "MatrixStride"];
    assembly
        .lines()
        .map(str::trim)
        .filter(|line| line.split(' ').any(|word| words.contains(&word)))
        .collect()
}

#[test]
fn interfaces_equal_dxcs() {
    let project = Project::with(&[("a.hlsl", SHADER)]);
    let mut seen = BTreeSet::new();
    for flags in [
        "",
        "-Zpr",
        "-fvk-use-dx-layout",
        "-fvk-use-gl-layout",
        "-fvk-use-scalar-layout",
        "-fvk-b-shift 10 0 -fvk-t-shift 20 1 -fvk-s-shift 30 all -fvk-u-shift 40 0",
        "-fvk-b-shift 10 0 -fvk-auto-shift-bindings",
        "-fvk-bind-globals 7 2",
        "-auto-binding-space 3",
        "-fvk-stage-io-order=alpha",
        "-fspv-preserve-bindings",
    ] {
        let flags = format!("-spirv -T ps_6_0 {flags} a.hlsl -Fo");
        project.lanec(&format!("dxc {flags} ours.spv")).succeeds();
        Answer::of(&mut project.command("dxc19", &format!("{flags} theirs.spv"))).succeeds();
        let [ours, theirs] =
            ["ours.spv", "theirs.spv"].map(|name| project.validated(name, "vulkan1.1"));
        assert_eq!(interface(&ours), interface(&theirs), "{flags}");
        assert!(seen.insert(format!("{:?}", interface(&ours))), "{flags} changes nothing");
    }
}

#[test]
fn flags_reach_the_writer() {
    let project = Project::with(&[("a.hlsl", SHADER)]);
    let registers = "-vkbr b1 0 5 6 -vkbr t2 1 1 0 -fvk-bind-register s3 0 2 0 -vkbr u4 0 3 0 -fvk-bind-globals 4 0";
    project.write(
        "bound.hlsl",
        SHADER
            .replace("Texture2D unused[2];", "")
            .replace(" + within[b].x + beside", "")
            .replace("cbuffer Around", "//"),
    );
    for (flags, effect) in [
        ("a.hlsl -fspv-entrypoint-name=start", "\"start\""),
        ("a.hlsl -fspv-reflect", "UserSemantic \"SV_Target\""),
        ("a.hlsl -fspv-enable-maximal-reconvergence", "MaximallyReconvergesKHR"),
        ("a.hlsl -Gis", "NoContraction"),
        ("a.hlsl -Zi", "OpLine"),
        (&format!("bound.hlsl {registers}"), "%Constants DescriptorSet 6"),
    ] {
        project.lanec(&format!("dxc -spirv -T ps_6_0 {flags} -Fo a.spv")).succeeds();
        assert_contains(&project.validated("a.spv", "vulkan1.0"), effect);
    }
}

#[test]
fn flags_reach_the_language() {
    let project = Project::with(&[("a.hlsl", STORE)]);
    for (flags, value) in [
        ("-HV 2018 -DVALUE=__HLSL_VERSION", 2018),
        ("-DVALUE=__SHADER_TARGET_MINOR", 2),
        ("-DVALUE=sizeof(half)", 4),
        ("-DVALUE=sizeof(half) -enable-16bit-types", 2),
        ("-DVALUE=1 -UVALUE", 7),
    ] {
        project.lanec(&format!("dxc -spirv -T cs_6_2 a.hlsl -Fo a.spv {flags}")).succeeds();
        project.stores("a.spv", value);
    }
}
