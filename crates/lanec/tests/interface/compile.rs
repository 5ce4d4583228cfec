//! `lanec compile`, and what the command says of itself.

use std::fs::File;

use expect_test::expect;

use crate::{Answer, LANEC, Project, STORE, WARNS, assert_contains};

#[test]
fn each_target_gets_its_version_of_spirv_and_says_so_in_macros() {
    let project = Project::with(&[("a.hlsl", STORE)]);
    let targets = [("1.0", 0), ("1.1", 3), ("1.2", 5), ("1.3", 6), ("1.4", 6)];
    for (version, minor) in targets {
        let value = "__spirv__*100+__SPIRV_MAJOR_VERSION__*10+__SPIRV_MINOR_VERSION__";
        project
            .lanec(&format!("compile a.hlsl -t vulkan{version} -D VALUE={value} -o a.spv"))
            .succeeds();
        assert_contains(
            &project.validated("a.spv", &format!("vulkan{version}")),
            &format!("Version: 1.{minor}"),
        );
        if version == "1.1" {
            project.stores("a.spv", 110 + minor);
        }
    }
    project.lanec("compile a.hlsl -t vulkan2 -o a.spv").fails("unknown target `vulkan2`");
}

#[test]
fn a_flag_may_be_repeated_and_the_last_counts() {
    let project = Project::with(&[("a.hlsl", STORE)]);
    project.lanec("compile a.hlsl -w -w -t dxil -t vulkan -DVALUE=A -DA=7 -o a.spv").succeeds();
    project.stores("a.spv", 7);
}

#[test]
fn every_level_gives_the_same_result() {
    let source = "#include <lib/sum.hlsli>\n#define VALUE sum(N)\n".to_owned() + STORE;
    let header = "uint sum(uint n) { uint total = 0; for (uint i = 1; i <= n; i++) total += i; return total; }";
    let project = Project::with(&[("src/a.hlsl", &source), ("include/lib/sum.hlsli", header)]);
    for level in 0..=3 {
        project
            .lanec(&format!("compile src/a.hlsl -O{level} -Iinclude -DN=10 -o a.spv"))
            .succeeds();
        project.stores("a.spv", 55);
    }
    project.lanec("compile src/a.hlsl -O4 -o a.spv").fails("-O <LEVEL>");
}

#[test]
fn each_target_can_flush_denormals() {
    let helpers =
        "[WaveOpsIncludeHelperLanes] float main(float x : X) : SV_Target { return x * x; }";
    let kernel = "kernel void k(global float *x) { *x *= *x; }";
    let project = Project::with(&[("a.hlsl", STORE), ("helpers.hlsl", helpers), ("k.cl", kernel)]);
    for (mode, is_flushed) in [("flush-denormals", true), ("default", false)] {
        let compile = |what: &str| {
            project.lanec(&format!("compile {what} --float-mode {mode} -o out")).succeeds()
        };
        for (what, environment) in [
            ("a.hlsl -t vulkan1.0", "vulkan1.0"),
            ("a.hlsl", "vulkan1.2"),
            ("k.cl -t opencl", "spv1.0"),
        ] {
            compile(what);
            assert_eq!(
                project.validated("out", environment).contains("DenormFlushToZero 32"),
                is_flushed
            );
        }
        for what in ["a.hlsl -t dxil", "helpers.hlsl -t dxil"] {
            compile(what);
            Answer::of(&mut project.command("dxc19", "--validate out")).succeeds();
            let listing = Answer::of(&mut project.command("dxc19", "--disasm out")).succeeds();
            assert_eq!(listing.contains(r#""fp32-denorm-mode"="ftz""#), is_flushed);
            assert_eq!(
                listing.contains("waveops-include-helper-lanes"),
                what.starts_with("helpers")
            );
        }
    }
    project
        .lanec("compile a.hlsl -t dxil --float-mode flush-denormals -o out -- -T cs_6_0")
        .fails("Model 6.2");
    assert_contains(
        &project.lanec("dxc -T cs_6_2 -denorm ftz a.hlsl").succeeds(),
        r#""fp32-denorm-mode"="ftz""#,
    );
    assert_contains(
        &project.lanec("dxc -T cs_6_2 -denorm preserve a.hlsl").succeeds(),
        r#""fp32-denorm-mode"="preserve""#,
    );
}

#[test]
fn a_dash_is_a_standard_stream() {
    let project = Project::with(&[("a.hlsl", STORE)]);
    let mut command = project.command(LANEC, "compile - -x hlsl -o -");
    let answer = Answer::of(command.stdin(File::open(project.path("a.hlsl")).unwrap()));
    answer.succeeds();
    project.write("a.spv", answer.out);
    project.stores("a.spv", 7);
}

#[test]
fn text_goes_to_standard_output_and_a_binary_needs_a_place() {
    let project = Project::with(&[("a.hlsl", STORE)]);
    assert_contains(
        &project.lanec("compile a.hlsl --emit asm").succeeds(),
        "OpEntryPoint GLCompute",
    );
    assert_contains(
        &project.lanec("compile a.hlsl --emit ir").succeeds(),
        "entry \"main\" Compute",
    );
    assert_contains(
        &project.lanec("compile a.hlsl --emit preprocessed").succeeds(),
        "result[0] = 7;",
    );
    project.lanec("compile a.hlsl").fails("no `-o FILE`");
}

#[test]
fn an_entry_point_is_inferred_only_beyond_doubt() {
    let two =
        "float4 place() : SV_Position { return 0; }\nfloat4 shade() : SV_Target { return 1; }";
    let rays =
        "[shader(\"raygeneration\")] void first() {}\n[shader(\"raygeneration\")] void second() {}";
    let project = Project::with(&[("two.hlsl", two), ("rays.hlsl", rays)]);
    project.lanec("compile two.hlsl --emit asm").fails("shade");
    project.lanec("compile two.hlsl --entry shad --emit asm").fails("did you mean `shade`?");
    assert_contains(
        &project.lanec("compile two.hlsl --entry shade --emit asm").succeeds(),
        "OpEntryPoint Fragment",
    );
    assert_contains(
        &project.lanec("compile two.hlsl -e place -s vertex --emit asm").succeeds(),
        "OpEntryPoint Vertex",
    );
    project.lanec("compile rays.hlsl --library -o rays.spv").succeeds();
    assert_eq!(
        project.validated("rays.spv", "vulkan1.2").matches("OpEntryPoint RayGeneration").count(),
        2
    );
}

#[test]
fn errors_show_their_place_and_how_it_was_reached() {
    let header = "#define SCALE(x) (x * factr)\nstatic float factor = 2;\nfloat twice(float x) { return SCALE(x); }\n";
    let source = "#include \"a.hlsli\"\nfloat4 main() : SV_Target { return twic(1); }\n";
    let answer =
        Project::with(&[("a.hlsl", source), ("a.hlsli", header)]).lanec("compile a.hlsl -o a.spv");
    let parts = [
        "a.hlsli:3:31",
        "expanded from macro `SCALE`",
        "included from a.hlsl:1",
        "did you mean `factor`?",
        "a.hlsl:2:36",
        "did you mean `twice`?",
    ];
    parts.iter().for_each(|part| answer.fails(part));
}

#[test]
fn messages_can_be_json() {
    let project = Project::with(&[("a \"b\".hlsl", WARNS)]);
    let answer = project.lanec("compile 'a \"b\".hlsl' -o missing/a.spv --message-format json");
    assert_eq!(answer.status, Some(1));
    let lines: Vec<serde_json::Value> =
        answer.err.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let fields = |line: &serde_json::Value| {
        ["severity", "name", "file", "line", "column"].map(|key| line[key].to_string()).join(" ")
    };
    expect![[r#"
        "warning" "macro-redefined" "a \"b\".hlsl" 2 9
        "error" null null null null"#]]
    .assert_eq(&lines.iter().map(fields).collect::<Vec<_>>().join("\n"));
}

#[test]
fn warnings_can_be_silenced_or_made_errors() {
    let project = Project::with(&[("a.hlsl", WARNS)]);
    let compile = |flags: &str| project.lanec(&format!("compile a.hlsl -o a.spv {flags}"));
    assert_contains(&compile("").err, "warning: ");
    assert_eq!(compile("-w").err + &compile("-Werror -Wno-macro-redefined").err, "");
    compile("-Werror").fails("[-Wmacro-redefined]");
}

#[test]
fn files_from_other_systems_compile_as_clean_ones_do() {
    let source = format!("// caf\u{e9}\n#include \"Sub\\Value.h\"\n{STORE}");
    let project = Project::with(&[("sub/value.h", "#define VALUE 9")]);
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{source}").encode_utf16().flat_map(to_bytes).collect()
    };
    let forms: [Vec<u8>; 7] = [
        source.clone().into(),
        format!("\u{feff}{source}").into(),
        source.replace('\n', "\r\n").into(),
        source.replace('\n', "\r").into(),
        source.chars().map(|character| character as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let binaries = forms.map(|form| {
        project.write("a.hlsl", form);
        assert_contains(&project.lanec("compile a.hlsl -o a.spv").err, "differs in letter case");
        project.bytes("a.spv")
    });
    assert!(binaries.iter().all(|binary| *binary == binaries[0]));
    project.stores("a.spv", 9);
}

#[test]
fn inputs_that_are_no_source_are_errors() {
    let project = Project::with(&[("empty.hlsl", ""), ("folder/a", "")]);
    project.lanec("compile missing.hlsl -o a.spv").fails("cannot read `missing.hlsl`");
    project.lanec("compile folder -o a.spv").fails("cannot read `folder`");
    project.lanec("compile empty.hlsl -o a.spv").fails("`main`");
    project.write("noise.hlsl", (0..=255).collect::<Vec<u8>>());
    project.lanec("compile noise.hlsl -o a.spv").fails("noise.hlsl:");
}

#[test]
fn pass_times_add_up() {
    let answer = Project::with(&[("a.hlsl", STORE)]).lanec("compile a.hlsl -o a.spv --time-passes");
    for line in ["%  preprocess\n", "%  dead code\n", "%  SPIR-V writer\n", "100.0%  total\n"] {
        assert_contains(&answer.err, line);
    }
}

#[test]
fn the_command_explains_itself() {
    let project = Project::with(&[]);
    for command in ["", "compile", "dxc", "run"] {
        assert_contains(&project.lanec(&format!("{command} --help")).succeeds(), "\nExample");
    }
    assert_eq!(project.lanec("--version").succeeds(), project.lanec("dxc --version").succeeds());
    project.lanec("compil").fails("'compile'");
    project.write("complete.sh", project.lanec("completions bash").succeeds());
    assert_contains(
        &Answer::of(&mut project.command("bash", "-c 'source complete.sh; complete -p lanec'"))
            .succeeds(),
        "_lanec",
    );
}

#[test]
fn an_extension_tells_the_language_in_any_case() {
    let project = Project::with(&[("FILL.CL", "kernel void fill(global int *out) { *out = 7; }")]);
    project.lanec("compile FILL.CL -t llvm -o FILL.LL").succeeds();
    project.lanec("compile FILL.LL -t opencl -o FILL.Spv").succeeds();
    assert_contains(&project.lanec("compile FILL.Spv -t llvm -o -").succeeds(), "store i32 7");
}

#[test]
fn a_loop_that_only_waits_on_coherent_memory_stays() {
    for declaration in ["RWStructuredBuffer<uint>", "RWBuffer<uint>", "RWTexture1D<uint>"] {
        let source = format!(
            "globallycoherent {declaration} flags;
            [numthreads(1, 1, 1)] void main() {{ while (flags[0] == 0) {{}} }}"
        );
        let project = Project::with(&[("a.hlsl", &source)]);
        project.lanec("compile a.hlsl -o a.spv").succeeds();
        crate::assert_contains(&project.validated("a.spv", "vulkan1.2"), "OpLoopMerge");
        let dxil = project.lanec("compile a.hlsl -t dxil --emit asm").succeeds();
        crate::assert_contains(&dxil, "br i1");
    }
}
