//! Reflection, as JSON. The library's types are what it is written from.

use serde_json::{Value, json};

use crate::Project;

fn reflect(source: &str, flags: &str) -> Value {
    let answer = Project::with(&[("a.hlsl", source)])
        .lanec(&format!("compile a.hlsl --reflect - -- {flags}"));
    serde_json::from_str(&answer.succeeds()).unwrap()
}

/// Some fields of each element of a list.
fn columns(list: &Value, pointers: &[&str]) -> Value {
    let row = |element: &Value| {
        Value::from_iter(pointers.iter().map(|pointer| element.pointer(pointer).cloned()))
    };
    list.as_array().unwrap().iter().map(row).collect()
}

#[test]
fn resources_have_their_kinds_and_bindings() {
    let source = "
        Texture2DArray<float2> layers[3] : register(t1, space2);
        SamplerState filter : register(s0);
        AppendStructuredBuffer<int> found : register(u0);
        [[vk::binding(9, 1)]] RWBuffer<uint> counts[];
        ByteAddressBuffer unused : register(t5);
        [numthreads(8, 4, 1)] void main() {
            found.Append(layers[1].SampleLevel(filter, 0, 0).x);
            Texture2D heaped = ResourceDescriptorHeap[3];
            counts[2][0] = heaped[uint2(0, 0)].x;
        }";
    let reflection = reflect(source, "-fvk-s-shift 20 0 -fvk-bind-resource-heap 0 4");
    let fields = [
        "/name",
        "/kind",
        "/access",
        "/count",
        "/binding/set",
        "/binding/index",
        "/counter/index",
        "/used",
    ];
    let expected = json!([
        ["layers", "texture", "read", 3, 2, 1, null, true],
        ["filter", "sampler", "read", 1, 0, 20, null, true],
        ["found", "structured-buffer", "read-write", 1, 0, 0, 1, true],
        ["counts", "texel-buffer", "read-write", null, 1, 9, null, true],
        ["unused", "byte-address-buffer", "read", 1, 0, 5, null, false],
        ["ResourceDescriptorHeap", "resource-heap", "read", null, 4, 0, null, true],
    ]);
    assert_eq!(columns(&reflection["resources"], &fields), expected);
    let layers = &reflection["resources"][0];
    assert_eq!(
        layers["image"],
        json!({"dimension": "two", "arrayed": true, "multisampled": false, "input_attachment": null})
    );
    assert_eq!(layers["contents"], json!({"kind": "vector", "scalar": "f32", "length": 2}));
    assert_eq!(reflection["resources"][2]["contents"]["element"]["scalar"], "i32");
    assert_eq!(
        columns(&reflection["entry_points"], &["/name", "/stage", "/group_size"]),
        json!([["main", "compute", [8, 4, 1]]])
    );
}

#[test]
fn constants_have_their_layouts() {
    let source = "
        struct Push { uint frame; bool paused; };
        [[vk::push_constant]] Push push;
        [[vk::constant_id(3)]] const float gain = 1.5;
        cbuffer Scene { float3 eye; int mode; float4x3 view; row_major float2x4 skew; float weights[2]; };
        float4 main() : SV_Target { return view[0].x * gain + push.frame; }";
    let reflection = reflect(source, "");
    let members = &reflection["resources"][0]["contents"]["members"];
    let expected = json!([
        ["eye", 0, {"kind": "vector", "scalar": "f32", "length": 3}],
        ["mode", 12, {"kind": "scalar", "scalar": "i32"}],
        ["view", 16, {"kind": "matrix", "scalar": "f32", "rows": 4, "columns": 3, "row_major": false, "stride": 16}],
        ["skew", 64, {"kind": "matrix", "scalar": "f32", "rows": 2, "columns": 4, "row_major": true, "stride": 16}],
        ["weights", 96, {"kind": "array", "element": {"kind": "scalar", "scalar": "f32"}, "length": 2, "stride": 16}],
    ]);
    assert_eq!(columns(members, &["/name", "/offset", "/type"]), expected);
    let pushed = &reflection["push_constants"][0]["contents"]["members"];
    assert_eq!(columns(pushed, &["/offset", "/type/scalar"]), json!([[0, "u32"], [4, "bool"]]));
    let gain =
        json!([{"name": "gain", "id": 3, "scalar": "f32", "default_bits": 1.5_f32.to_bits()}]);
    assert_eq!(reflection["specialization_constants"], gain);
}

#[test]
fn stages_have_their_inputs_and_outputs() {
    let source = "
        struct Out { float4 position : SV_Position; float2 uv : TEXCOORD1; };
        Out main(float2x4 rows : ROWS, int3 bones : BONES, uint id : SV_VertexID) { return (Out)0; }";
    let reflection = reflect(source, "-fspv-entrypoint-name=start");
    let entry = &reflection["entry_points"][0];
    let side = |name: &str| {
        columns(
            &entry[name],
            &["/semantic", "/semantic_index", "/location", "/built_in", "/type/scalar"],
        )
    };
    assert_eq!((&entry["name"], &entry["stage"]), (&json!("start"), &json!("vertex")));
    assert_eq!(
        side("inputs"),
        json!([
            ["ROWS", 0, 0, null, "f32"],
            ["BONES", 0, 2, null, "i32"],
            ["SV_VertexID", 0, null, "VertexIndex", "u32"]
        ])
    );
    assert_eq!(
        side("outputs"),
        json!([["SV_Position", 0, null, "Position", "f32"], ["TEXCOORD", 1, 0, null, "f32"]])
    );
}
