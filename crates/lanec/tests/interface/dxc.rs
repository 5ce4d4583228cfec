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
        ("-fspv-use-vulkan-memory-model", "`-fspv-use-vulkan-memory-model` is not supported"),
        ("/Fd a.pdb", "`/Fd` is not supported"),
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
