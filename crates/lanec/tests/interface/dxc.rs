//! `lanec dxc`: how it reads its arguments, and the files that it writes.

use crate::{Answer, Project, STORE, WARNS, assert_contains};

const COMPUTE: &str = "dxc -spirv -T cs_6_0";

#[test]
fn flags_take_either_prefix_and_joined_values() {
    let project = Project::with(&[("a.hlsl", STORE)]);
    let input = project.path("a.hlsl");
    let spellings = [
        "-spirv -T cs_6_0 -E main -D VALUE=3 -HV 2018 '' -Fo a.spv",
        "/spirv /Tcs_6_0 /Emain /DVALUE=3 /nologo /Foa.spv",
    ];
    for flags in spellings {
        project.write("a.spv", "");
        project.lanec(&format!("dxc {flags} '{}'", input.display())).succeeds();
        project.stores("a.spv", 3);
    }
}

#[cfg(unix)]
#[test]
fn the_binary_is_dxc_under_that_name() {
    let project = Project::with(&[("a.hlsl", STORE)]);
    std::os::unix::fs::symlink(crate::LANEC, project.path("dxc")).unwrap();
    Answer::of(&mut project.command(project.path("dxc"), "-spirv -T cs_6_0 a.hlsl -Fo a.spv"))
        .succeeds();
    assert_contains(&project.validated("a.spv", "vulkan1.0"), "Version: 1.0");
}

#[test]
fn what_cannot_be_obeyed_is_refused_by_name() {
    let project = Project::with(&[("a.hlsl", STORE)]);
    let refusals = [
        ("-fcgl", "`-fcgl` is not supported"),
        ("/Fd a.pdb", "`/Fd` cannot be used with `-spirv`"),
        ("-fvk-invert-z", "did you mean `-fvk-invert-y`?"),
        ("/frobnicate", "`/frobnicate`"),
        ("-HV 2015", "`-HV` takes 2016, 2017, 2018, 2021 or 202x, not `2015`"),
        ("-Tcs_7_0", "not `cs_7_0`"),
        ("-fspv-target-env=opengl", "`-fspv-target-env` takes"),
        ("-fvk-t-shift -1 0", "not `-1 0`"),
        ("-fvk-t-shift 1", "`-fvk-t-shift` needs 2 values"),
        ("-Fo", "`-Fo` needs a value"),
    ];
    for (flags, message) in refusals {
        project.lanec(&format!("{COMPUTE} a.hlsl {flags}")).fails(message);
    }
    project.lanec("dxc -spirv a.hlsl").fails("no target profile");
    project.lanec(COMPUTE).fails("no input file");
}

#[test]
fn response_files_nest_and_come_from_any_editor() {
    let project = Project::with(&[
        ("my shader.hlsl", STORE),
        ("inner", "-D \"VALUE=2 + 3\"\r\n"),
        ("loop", "@loop"),
    ]);
    project.write("outer", "\u{feff}-spirv -T cs_6_0\r\n@inner \"my shader.hlsl\"\r\n");
    project.lanec("dxc @outer -Fo a.spv").succeeds();
    project.stores("a.spv", 5);
    project.lanec("dxc @loop").fails("the limit is 100");
    project.lanec("dxc @missing").fails("the response file `missing`");
}

#[test]
fn errors_have_the_form_that_build_tools_match() {
    let project =
        Project::with(&[("a.hlsl", "[numthreads(1, 1, 1)]\nvoid main() { nothing(); }\n")]);
    let answer = project.lanec(&format!("{COMPUTE} a.hlsl"));
    assert!(answer.err.starts_with("a.hlsl:2:15: error: "), "{}", answer.err);
    project.lanec(&format!("{COMPUTE} a.hlsl -Fe errors")).fails("see `errors`");
    assert_eq!(project.text("errors"), answer.err);
}

#[test]
fn warning_flags_act_as_in_dxc() {
    let project = Project::with(&[("a.hlsl", WARNS)]);
    let outcomes = [
        ("-WX", "error"),
        ("-Werror=macro-redefined", "error"),
        ("-WX -Wno-error=macro-redefined", "warning"),
        ("-Wno-macro-redefined -Wmacro-redefined -Wno-unheard-of", "warning"),
        ("-WX -Wno-macro-redefined", ""),
        ("-no-warnings", ""),
    ];
    for (flags, level) in outcomes {
        let answer = project.lanec(&format!("{COMPUTE} a.hlsl {flags}"));
        assert_eq!(answer.err.split(": ").nth(1).unwrap_or_default(), level, "{flags}");
        assert_eq!(answer.status, Some((level == "error").into()), "{flags}");
    }
}

#[test]
fn one_run_writes_every_output() {
    let project = Project::with(&[("a.hlsl", "#include \"store.h\""), ("store.h", STORE)]);
    project
        .lanec(&format!(
            "{COMPUTE} a.hlsl -Fo a.spv -Fc a.txt -Fh a.h -Vn shader -MD -MF deps --reflect a.json"
        ))
        .succeeds();
    project.stores("a.spv", 7);
    assert_eq!(project.text("a.txt"), project.lanec(&format!("{COMPUTE} a.hlsl")).succeeds());
    assert_eq!(project.text("deps"), "a.spv: \\\n  a.hlsl \\\n  store.h\n");
    assert_contains(&project.text("a.json"), "\"name\": \"result\"");

    project.write(
        "dump.c",
        "#include <stdio.h>\n#include \"a.h\"\nint main() { fwrite(shader, sizeof shader, 1, stdout); }",
    );
    Answer::of(&mut project.command("cc", "dump.c -o dump")).succeeds();
    assert_eq!(
        Answer::of(&mut project.command(project.path("dump"), "")).out,
        project.bytes("a.spv")
    );
}

#[test]
fn dependencies_and_preprocessing_need_no_profile() {
    let project = Project::with(&[
        ("a.hlsl", "#include \"b.h\"\nB __spirv__"),
        ("b.h", "#define B not hlsl"),
    ]);
    assert_eq!(project.lanec("dxc -M a.hlsl").succeeds(), "a.hlsl: \\\n  a.hlsl \\\n  b.h\n");
    let forms = [
        ("-P a.hlsl", "a.i"),
        ("-P -Fi b.i a.hlsl", "b.i"),
        ("-P c.i a.hlsl", "c.i"),
        ("a.hlsl -P d.i", "d.i"),
    ];
    for (flags, output) in forms {
        project.lanec(&format!("dxc {flags}")).succeeds();
        assert_contains(&project.text(output), "not hlsl __spirv__");
    }
    assert_contains(&project.lanec("dxc -spirv -P -Fi - a.hlsl").succeeds(), "not hlsl 1");
}

#[test]
fn a_flag_and_its_value_may_be_one_argument() {
    let project = Project::with(&[("a.hlsl", STORE)]);
    let flags = "'-T cs_6_0' '-E  main' '-HV 2018' '-auto-binding-space 0' '-Fo a b.spv'";
    project.lanec(&format!("dxc -spirv {flags} '-D VALUE=__HLSL_VERSION' a.hlsl")).succeeds();
    project.stores("'a b.spv'", 2018);
    project.lanec("dxc '-fvk-t-shift 1 0' a.hlsl").fails("unknown flag");
}

#[test]
fn response_files_keep_their_backslashes() {
    let flags = r#"-P -Fi - # a comment
        -D A=x\y\\z -D "B=\"p q\"" '-DC=r s' "-DD=t u\\"v a.hlsl"#;
    let project = Project::with(&[("a.hlsl", "A;B;C;D"), ("flags", flags), ("open", "a\n\"b\\\"")]);
    crate::assert_contains(&project.lanec("dxc @flags").succeeds(), r#"x\y\\z;"p q";r s;t u\v"#);
    project.lanec("dxc @open").fails("a quotation is not closed in line 2");
}

const ROOTED: &str = "cbuffer Frame { float4 tint; };
    [RootSignature(\"CBV(b0)\")] float4 main() : SV_Target { return tint; }";

#[test]
fn parts_are_dxcs_whether_they_come_from_a_source_or_a_binary() {
    let project = Project::with(&[("a.hlsl", ROOTED), ("b.hlsl", STORE)]);
    let strips = "-Qstrip_reflect -Qstrip_rootsignature";
    let parts = |to: &str| format!("-Fo {to}.dxil -Fre {to}.refl -Frs {to}.root -Fsh {to}.hash");
    project.lanec("dxc -T ps_6_0 a.hlsl -Fo whole.dxil -Fc whole.ll").succeeds();
    project.lanec(&format!("dxc -T ps_6_0 a.hlsl {strips} {}", parts("compiled"))).succeeds();
    project.lanec(&format!("dxc -dumpbin whole.dxil {strips} {}", parts("dumped"))).succeeds();
    for part in ["dxil", "refl", "root", "hash"] {
        let [compiled, dumped] =
            ["compiled", "dumped"].map(|by| project.bytes(&format!("{by}.{part}")));
        assert_eq!(compiled, dumped, "{part}");
    }
    let dxc = |flags: &str| Answer::of(&mut project.command("dxc19", flags)).succeeds();
    assert_eq!(dxc("--validate dumped.dxil"), "valid\n");
    let hash: String =
        project.bytes("dumped.hash")[4..].iter().map(|it| format!("{it:02x}")).collect();
    assert_contains(&dxc("--disasm whole.dxil"), &format!("; shader hash: {hash}\n"));
    project.write("root.hlsl", "#define ROOT \"CBV(b0)\"");
    dxc("-T rootsig_1_1 -E ROOT root.hlsl -Fo dxc.root");
    assert_eq!(project.bytes("dumped.root"), project.bytes("dxc.root"));

    let listing = |name| project.lanec(&format!("dxc -dumpbin {name}")).succeeds();
    assert_eq!(listing("whole.dxil"), project.text("whole.ll"));
    assert_contains(&listing("dumped.refl"), "tint  float4  0       16    yes");
    assert!(!listing("dumped.dxil").contains("tint"));
    project.lanec("dxc -T cs_6_0 b.hlsl -Frs b.root").fails("there is no root signature to write");
    project.lanec("dxc -spirv -T cs_6_0 b.hlsl -Fre b.refl").fails("`-Fre` cannot be used with");
}

#[test]
fn a_root_signature_and_private_data_go_in_and_come_out() {
    let roots = "#define OTHER \"CBV(b0), SRV(t5)\"\n#define WRONG CBV(b1)";
    let project = Project::with(&[("a.hlsl", ROOTED), ("roots.hlsl", roots), ("notes", "odd")]);
    project.lanec("dxc -T ps_6_0 a.hlsl -Fo a.dxil").succeeds();
    project.lanec("dxc -T rootsig_1_1 -E OTHER roots.hlsl -Fo other").succeeds();
    project.lanec("dxc -T rootsig_1_1 -E WRONG roots.hlsl -Fo wrong").succeeds();
    project.lanec("dxc -dumpbin a.dxil -verifyrootsignature other").succeeds();
    project.lanec("dxc -dumpbin a.dxil -verifyrootsignature wrong").fails("does not bind");
    project
        .lanec("dxc -dumpbin a.dxil -setrootsignature other -setprivate notes -Fo b.dxil")
        .succeeds();
    assert_eq!(
        Answer::of(&mut project.command("dxc19", "--validate b.dxil")).succeeds(),
        "valid\n"
    );
    project
        .lanec("dxc -dumpbin b.dxil -extractrootsignature -getprivate found -Fo taken")
        .succeeds();
    assert_eq!(
        (project.bytes("taken"), project.text("found")),
        (project.bytes("other"), "odd".into())
    );
    project.lanec("dxc -dumpbin b.dxil -getprivate b.dxil").fails("b.dxil");
}

#[test]
fn a_pdb_is_compiled_again_without_its_sources() {
    let text = "#include \"inner/tint.h\"\nfloat4 main() : SV_Target { return TINT * SCALE; }";
    for flags in [
        "-Zi -Fd kept",
        "-Zs -Fd kept",
        "-Zi -Qsource_in_debug_module -Fd kept",
        "-Zi -Qpdb_in_private",
    ] {
        let project = Project::with(&[("a.hlsl", text), ("inner/tint.h", "#define TINT 3")]);
        project.lanec(&format!("dxc -T ps_6_0 -DSCALE=7 a.hlsl -Fo a.dxil {flags}")).succeeds();
        if flags.contains("private") {
            project.lanec("dxc -dumpbin a.dxil -getprivate kept").succeeds();
        }
        project.write("a.hlsl", "");
        project.write("inner/tint.h", "");
        assert_contains(&project.lanec("dxc -recompile kept").succeeds(), "float 21.0");
    }
}

#[test]
fn a_binding_table_is_read_from_a_file() {
    let text = "Buffer<float> data; float main() : SV_Target { return data[0]; }";
    let project = Project::with(&[
        ("a.hlsl", text),
        ("good", "ResourceName,Binding,Space\r\ndata,t4,2\r\n"),
        ("bad", "ResourceName,Binding,Space\ndata,x4,2"),
    ]);
    assert_contains(
        &project.lanec("dxc -T ps_6_0 a.hlsl -import-binding-table good").succeeds(),
        "t4",
    );
    project.lanec("dxc -T ps_6_0 a.hlsl -import-binding-table bad").fails("`x4` is not a register");
}

#[test]
fn line_directives_can_be_ignored() {
    let project = Project::with(&[("a.hlsl", "#line 70 \"other\"\nwrong")]);
    project.lanec("dxc -T ps_6_0 a.hlsl").fails("other:70");
    project.lanec("dxc -T ps_6_0 a.hlsl -ignore-line-directives").fails("a.hlsl:2");
}

#[test]
fn a_damaged_binary_is_an_error_and_is_never_signed() {
    let project = Project::with(&[("a.hlsl", ROOTED)]);
    project.lanec("dxc -T ps_6_0 a.hlsl -Fo a.dxil").succeeds();
    let mut bytes = project.bytes("a.dxil");
    project.write("short", &bytes[..bytes.len() - 1]);
    project.lanec("dxc -dumpbin short").fails("it is cut short");
    project
        .lanec("dxc -dumpbin a.hlsl -Fo out")
        .fails("`a.hlsl`: the input cannot be read as DXIL");
    bytes[4] ^= 1;
    project.write("forged", bytes);
    project.lanec("dxc -dumpbin forged -Qstrip_reflect -Fo out").succeeds();
    assert_eq!(project.bytes("out")[4..20], [0; 16]);
}
