//! DXC's linker joins a library of ours with one of its own, and the result runs.

use std::process::Command;

use super::{compile, dxc, tool, validate};

/// `theirs` and `ours` are the macros that choose each compiler's half of the text.
fn linked(text: &str, flags: &str, theirs: &str, ours: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let flags_for = |half| format!("-T lib_6_6 -D{half} {flags}");
    std::fs::write(folder.path().join("THEIRS"), dxc(text, &flags_for(theirs))).unwrap();
    std::fs::write(folder.path().join("OURS"), compile(text, &flags_for(ours))).unwrap();
    // The linker holds each library to the version of the first, unless a later one names none.
    let arguments = ["--link", "cs_6_6", "main", "OUT", "THEIRS", "OURS"];
    let outcome = Command::new("dxc19").args(arguments).current_dir(&folder).output().unwrap();
    assert!(outcome.status.success(), "{flags}: {}", String::from_utf8_lossy(&outcome.stderr));
    let container = std::fs::read(folder.path().join("OUT")).unwrap();
    validate(&container, flags);
    container
}

fn link(theirs: &str, ours: &str) {
    crate::programs::run("calls", &|path, flags| {
        let checks = std::fs::read_to_string(path.with_file_name("check.hlsli")).unwrap();
        let text = std::fs::read_to_string(path)
            .unwrap()
            .replace(r#"#include "check.hlsli""#, &format!("{checks}#line 2"));
        tool("dxil2spv IN OUT", &linked(&text, flags, theirs, ours), flags)
    });
}

#[test]
fn our_shader_calls_dxcs_functions() {
    link("CALLEE", "CALLER");
}

#[test]
fn dxcs_shader_calls_our_functions() {
    link("CALLER", "CALLEE");
}

#[test]
fn both_libraries_may_use_each_kind_of_resource() {
    let text = r#"namespace N { struct Q { int a; }; }
        struct M { float2x3 m; float1 o; }; struct P { min16float p; bool b; };
        Texture2D a; Texture2DMS<float4, 4> b; TextureCube<half3> c; Buffer<uint2> d; Texture1D<float1> e;
        RWTexture2D<int> f; StructuredBuffer<N::Q> g; RWStructuredBuffer<M> h; StructuredBuffer<float4x3> j;
        Texture2DArray<float> k[3]; SamplerState s; ConstantBuffer<M> m; ConstantBuffer<N::Q> q; cbuffer C { P p; }; float loose;
        #define ALL(i) a.SampleLevel(s, 0, 0).x + b.Load(0, i).x + c.SampleLevel(s, 0, 0).x + d[i].x + e[i].x \
            + f[i.xx] + g[i].a + h[i].m._11 + j[i]._11 + k[i][i.xxx] + m.o.x + q.a + p.p + loose
        #ifdef CALLEE
        export float other(uint i) { return ALL(i); }
        #else
        float other(uint i);
        [shader("compute")] [numthreads(1, 1, 1)] void main(uint i : SV_GroupID) { h[0].o = other(i + 1) + ALL(i); }
        #endif"#;
    linked(text, "", "CALLEE", "CALLER");
}
