//! The digest, reflection, root signatures on their own, and what the code must say to a driver.

use lanec::{Compiler, Source};

use super::{compile, dxc, listing, options, parts, tool, try_compile, word};

const LIT: &str = "struct Light { float3 colour; row_major float2x3 turn; };
    cbuffer Frame : register(b3, space1) { float time; Light lights[2]; int4 unread; }
    RWStructuredBuffer<float3> results;
    [numthreads(1, 1, 1)] void main() { results[0] = lights[1].colour * time; }";

#[test]
fn the_digest_is_right_whether_or_not_its_last_block_has_room() {
    let digests = [1, 7].map(|count| {
        let clauses: String = (0..count).map(|register| format!("SRV(t{register}),")).collect();
        let container =
            try_compile(&format!("#define ROOT \"{clauses}\""), &options("-T rootsig_1_0 -E ROOT"))
                .unwrap();
        format!("{:032x}", u128::from_be_bytes(container[4..20].try_into().unwrap()))
    });
    assert_eq!(digests, ["719bd472b295d5159bf58b09bf8daac8", "d184fcb7e1fec9f6853998334e5b0e6d"]);
}

#[test]
fn a_root_signature_alone_equals_dxcs() {
    let text = "#define TABLE \"DescriptorTable(Sampler(s0, numDescriptors = 2))\"\n#define ROOT \"UAV(u1), \" TABLE";
    for flags in ["-T rootsig_1_0 -E ROOT", "-T rootsig_1_1 -E ROOT"] {
        assert_eq!(try_compile(text, &options(flags)).unwrap()[20..], dxc(text, flags)[20..]);
    }
}

#[test]
fn a_shader_that_undefines_the_macro_keeps_its_own_root_signature() {
    let text = "#define ROOT \"CBV(b0)\"\n#undef ROOT\n[RootSignature(\"UAV(u1)\")] void main() {}";
    let flags = "-T vs_6_0 -rootsig-define ROOT";
    assert_eq!(parts(&compile(text, flags))["RTS0"], parts(&dxc(text, flags))["RTS0"]);
}

#[test]
fn dxc_reads_the_members_of_buffers_unless_they_are_stripped() {
    let comments = |flags| {
        let text =
            String::from_utf8(tool("dxc19 --disasm IN", &compile(LIT, flags), flags)).unwrap();
        text.lines()
            .filter(|line| line.starts_with(';'))
            .flat_map(str::split_whitespace)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let (full, stripped) = (comments("-T cs_6_0"), comments("-T cs_6_0 -Qstrip_reflect"));
    for wanted in [
        "float time; ; Offset: 0",
        "row_major float2x3 turn; ; Offset: 32",
        "int4 unread; ; Offset: 112",
        "results",
    ] {
        assert!(full.contains(wanted) && !stripped.contains(wanted), "{wanted} in {full}");
    }
}

#[test]
fn reflection_gives_registers_and_spaces() {
    let output = Compiler::new()
        .compile(&Source::new("lit.hlsl", LIT), &options("-T cs_6_0").reflect(true))
        .unwrap();
    let resources = output.reflection().unwrap().resources.iter();
    let places: Vec<_> =
        resources.map(|it| (it.name.as_str(), it.binding.map(|at| (at.set, at.index)))).collect();
    assert_eq!(places, [("Frame", Some((1, 3))), ("results", Some((0, 0)))]);
}

#[test]
fn helper_lanes_join_waves_on_request() {
    let text = "[WaveOpsIncludeHelperLanes] uint main() : SV_Target { return WaveActiveSum(1); }";
    let code =
        String::from_utf8(tool("dxc19 --disasm IN", &compile(text, "-T ps_6_7"), text)).unwrap();
    assert!(
        code.contains("@main() #") && code.contains("\"waveops-include-helper-lanes\""),
        "{code}"
    );
}

#[test]
fn precise_arithmetic_is_marked() {
    let text = "float2 main(float x : X) : Y { precise float exact = sin(x) * x; return float2(exact, cos(x) + x); }";
    let code = listing(text, "-T vs_6_0");
    let line = |part: &str| code.lines().find(|line| line.contains(part)).unwrap();
    assert!(line("; Sin").contains("!dx.precise") && !line("fmul").contains("fast"));
    assert!(!line("; Cos").contains("!dx.precise") && line("fadd").contains("fast"));
}

/// DXC's own output for this shader is invalid.
#[test]
fn minimum_precision_is_valid_wherever_it_is_used() {
    for flags in ["-T ps_6_5", "-T ps_6_6 -Gis"] {
        compile(include_str!("shaders/precision_in_pixels.hlsl"), flags);
    }
}

#[test]
fn a_branch_that_only_unused_components_need_is_removed() {
    let text = "Texture2D picture; float main(float4 colour : C, int n : N) : SV_Target {
        [branch] if (n > 0) colour.rgb *= picture.Load(n).rgb;
        return colour.a;
    }";
    compile(text, "-T ps_6_0");
    let code = listing(text, "-T ps_6_0");
    assert!(
        !code.contains(" br ") && !code.contains("icmp") && !code.contains("textureLoad"),
        "{code}"
    );
}

#[test]
fn nested_early_returns_share_their_phis() {
    let text = "Buffer<float> data; float first(int n) {
        if (n < 0) return 1;
        if (data[n] < 0) return 2;
        if (data[n + 1] < 0) return 3;
        return data[n + 2];
    }
    float main(int n : N) : SV_Target { return first(n); }";
    compile(text, "-T ps_6_0");
    assert_eq!(listing(text, "-T ps_6_0").matches(" phi ").count(), 1);
}

#[test]
fn only_an_exit_after_a_wave_operation_keeps_an_edge_into_its_loop() {
    let text = |value| {
        format!("uint main(uint x : X) : Y {{ for (;; x /= 3) if (x % 5 == 0) return {value}; }}")
    };
    assert!(listing(&text("WaveActiveSum(x)"), "-T vs_6_0").contains("dx.break.cond"));
    assert!(!listing(&text("x"), "-T vs_6_0").contains("dx.break.cond"));
    let bare = "uint main(uint x : X) : Y { do x = WaveActiveSum(x); while (x % 5); return x; }";
    assert!(!listing(bare, "-T vs_6_0").contains("dx.break.cond"));
}

#[test]
fn outputs_depend_on_the_view_and_the_inputs_as_dxc_finds() {
    let text = "float4 main(float4 at : AT, uint view : SV_ViewID) : SV_Position {
        float carried = 0, next = 0;
        for (uint step = 0; step < at.w; ++step) { carried = next; next += view; }
        return float4(at.y, 1, carried, at.x * at.z);
    }";
    let [ours, theirs] = [compile(text, "-T vs_6_1"), dxc(text, "-T vs_6_1")].map(|container| {
        let state = parts(&container)["PSV0"];
        [5, 4, 3, 2, 1].map(|from_end| word(state, state.len() - 4 * from_end))
    });
    assert_eq!(ours[..4], theirs[..4]);
    assert_eq!(
        ours[4] & theirs[4],
        theirs[4],
        "the loop's bound may reach more outputs, and never fewer"
    );
}
