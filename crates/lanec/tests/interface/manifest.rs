//! `lanec build`

use std::fs;

use crate::{Answer, Project, STORE, WARNS, assert_contains};

const INCLUDES: &str = "#include \"value.h\"\n#include \"store.hlsl\"\n";

#[track_caller]
fn ends_with_counts(answer: &Answer, built: usize, fresh: usize, failed: usize) {
    assert_eq!(
        answer.err.lines().last(),
        Some(&*format!("{built} built, {fresh} up to date, {failed} failed"))
    );
    assert_eq!(answer.status, Some(i32::from(failed > 0)));
}

fn listed(project: &Project) -> Vec<String> {
    let lines = project.lanec("build --list").succeeds();
    lines.lines().map(|line| line.split_once("/build/").unwrap().1.to_owned()).collect()
}

#[test]
fn each_permutation_gets_its_own_values() {
    let manifest = r#"
        [defaults]
        defines = { BASE = 100, STEP = 1000 }
        [target.vulkan]
        defines = { STEP = 10 }
        [[shader]]
        sources = ["sum.hlsl"]
        permutations = { COUNT = [1, "1 + 1"], EXTRA = [false, true] }
        skip = [{ COUNT = 1, EXTRA = true }]"#;
    let sum = format!(
        "#ifndef EXTRA\n#define EXTRA 5\n#endif\n#define VALUE BASE + STEP * (COUNT) + EXTRA\n{STORE}"
    );
    let project = Project::with(&[("lanec.toml", manifest), ("sum.hlsl", &sum)]);
    assert_eq!(project.lanec("build").err, "3 built, 0 up to date, 0 failed\n");
    project.stores("build/vulkan/sum.COUNT=1.EXTRA=0.spv", 115);
    project.stores("build/vulkan/sum.COUNT=1_+_1.EXTRA=0.spv", 125);
    project.stores("build/vulkan/sum.COUNT=1_+_1.EXTRA=1.spv", 121);
}

#[test]
fn outputs_are_named_by_what_tells_them_apart() {
    let manifest = r#"
        format = 1
        [[shader]]
        sources = ["post/*.hlsl", "sky.comp"]
        exclude = ["post/old*"]
        targets = ["vulkan1.3", "dxil"]
        [[shader]]
        sources = ["sky.comp", "post/blur.hlsl"]
        entries = ["main"]
        permutations = { N = [2] }
        reflect = true
        output = "{folder}/{stem}_{entry}_{N}.{target}.{extension}""#;
    let sources = ["post/blur.hlsl", "post/old.hlsl", "sky.comp"].map(|name| (name, STORE));
    let project = Project::with(&[&sources[..], &[("lanec.toml", manifest)]].concat());
    let names = [
        "vulkan1.3/post/blur.spv",
        "vulkan1.3/sky.comp.spv",
        "dxil/post/blur.dxil",
        "dxil/sky.comp.dxil",
        "sky.comp_main_2.vulkan.spv",
        "sky.comp_main_2.vulkan.spv.json",
        "post/blur_main_2.vulkan.spv",
        "post/blur_main_2.vulkan.spv.json",
    ];
    assert_eq!(listed(&project), names);
    assert!(!project.path("build").exists());
    ends_with_counts(&project.lanec("build"), 6, 0, 0);
    assert!(project.bytes("build/dxil/post/blur.dxil").starts_with(b"DXBC"));
    assert_contains(&project.text("build/sky.comp_main_2.vulkan.spv.json"), "\"result\"");
}

#[test]
fn only_what_changed_is_built_again() {
    let manifest = "[[shader]]\nsources = ['a.hlsl', 'store.hlsl']\ninclude = ['near', 'far']";
    let files = [
        ("lanec.toml", manifest),
        ("a.hlsl", INCLUDES),
        ("store.hlsl", STORE),
        ("far/value.h", "#define VALUE 1"),
    ];
    let project = Project::with(&files);
    let builds = |built: usize, value: u32| {
        ends_with_counts(&project.lanec("build"), built, 2 - built, 0);
        project.stores("build/vulkan/a.spv", value);
    };
    builds(2, 1);
    builds(0, 1);
    project.write("store.hlsl", STORE);
    builds(0, 1);
    project.write("far/value.h", "#define VALUE 2");
    builds(1, 2);
    // A new header hides the old one.
    project.write("near/value.h", "#define VALUE 3");
    builds(1, 3);
    fs::remove_file(project.path("build/vulkan/a.spv")).unwrap();
    builds(1, 3);
    project.write("build/vulkan/a.spv", "damaged");
    builds(1, 3);
    project.write("lanec.toml", format!("{manifest}\nflags = ['-O1']"));
    builds(2, 3);
    project.write("build/.lanec.toml.state", "{ damaged");
    builds(2, 3);
    ends_with_counts(&project.lanec("build --force"), 2, 0, 0);
}

#[test]
fn a_header_found_in_another_letter_case_is_watched_too() {
    let files = [
        ("lanec.toml", "[[shader]]\nsources = ['a.hlsl']"),
        ("a.hlsl", INCLUDES),
        ("store.hlsl", STORE),
    ];
    let project = Project::with(&files);
    project.write("Value.h", "#define VALUE 1");
    ends_with_counts(&project.lanec("build"), 1, 0, 0);
    project.write("VALUE.h", "#define VALUE 2");
    ends_with_counts(&project.lanec("build"), 1, 0, 0);
    project.stores("build/vulkan/a.spv", 2);
}

#[test]
fn an_error_is_told_once_and_stops_nothing_else() {
    let manifest = "[[shader]]\nsources = ['*.hlsl']\npermutations = { N = [1, 2] }";
    let files = [
        ("lanec.toml", manifest),
        ("a.hlsl", INCLUDES),
        ("store.hlsl", STORE),
        ("warns.hlsl", WARNS),
    ];
    let project = Project::with(&files);
    project.write("value.h", "#define VALUE missing");
    let answer = project.lanec("build -j1");
    ends_with_counts(&answer, 4, 0, 2);
    assert_eq!(
        [answer.err.matches("`missing`").count(), answer.err.matches("is redefined").count()],
        [1, 1]
    );
    answer.fails("error: cannot build `build/vulkan/a.N=2.spv`");

    let lines = project.lanec("build --message-format json").err;
    let objects =
        lines.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let statuses: Vec<_> =
        objects.filter_map(|object| Some(object["status"].as_str()?.to_owned())).collect();
    assert_eq!(statuses, ["fresh", "fresh", "fresh", "fresh", "failed", "failed"]);
}

#[test]
fn the_bytes_depend_on_neither_threads_nor_folder_nor_command() {
    let manifest =
        "[[shader]]\nsources = ['a.hlsl']\nflags = ['-g']\npermutations = { N = [1, 2, 3, 4] }";
    let files = [("p/lanec.toml", manifest), ("p/a.hlsl", INCLUDES), ("p/store.hlsl", STORE)];
    let [here, there] = [(); 2]
        .map(|()| Project::with(&[&files[..], &[("p/value.h", "#define VALUE N")]].concat()));
    here.lanec("build p/lanec.toml -j1 -o out").succeeds();
    there.lanec(&format!("build {} -j4", there.path("p/lanec.toml").display())).succeeds();
    Answer::of(
        here.command(crate::LANEC, "compile a.hlsl -g -DN=3 -o ../alone.spv")
            .current_dir(here.path("p")),
    )
    .succeeds();
    assert_eq!(here.bytes("out/vulkan/a.N=3.spv"), there.bytes("p/build/vulkan/a.N=3.spv"));
    assert_eq!(here.bytes("out/vulkan/a.N=3.spv"), here.bytes("alone.spv"));
}

#[test]
fn a_fault_in_the_manifest_has_a_position() {
    let huge = (0..30).map(|axis| format!("M{axis} = [0, 1]")).collect::<Vec<_>>().join(", ");
    let cases = [
        ("sauces = []", "3:1: error: unknown field `sauces`"),
        ("exclude = ['a***']", "3:12: error: Pattern syntax error"),
        ("targets = ['metal']", "3:12: error: unknown target `metal`"),
        ("defines = { A = 1.5 }", "3:17: error: expected a string, an integer"),
        ("permutations = { A = [] }", "3:22: error: a permutation needs"),
        ("skip = [{ A = 1 }]", "3:9: error: no permutation gives `A` the value 1"),
        ("output = '{nothing}'", "3:10: error: `{nothing}` is neither"),
        ("output = '../a.hlsl'", "3:10: error: `../a.hlsl` is no file within"),
        (
            "output = 'one'\npermutations = { A = [1, 2] }",
            "1:1: error: `build/one` would be made twice",
        ),
        ("flags = ['--frobnicate']", "1:1: error: unexpected argument '--frobnicate'"),
        ("flags = ['--stats']", "1:1: error: `--stats` has no place"),
        ("dxc-flags = ['-Fo', 'x']", "1:1: error: `-Fo` is taken only by"),
        ("stage = 'fragment'", "1:1: error: invalid value 'fragment'"),
        ("[[shader]]\nsources = ['b.hlsl']", "4:12: error: no file has this name"),
        (
            &format!("permutations = {{ {huge} }}"),
            "1:1: error: the number of outputs exceeds the limit",
        ),
    ];
    let project = Project::with(&[("a.hlsl", STORE)]);
    project.lanec("build").fails("cannot read `lanec.toml`");
    for (line, message) in cases {
        project.write("lanec.toml", format!("[[shader]]\nsources = ['a.hlsl']\n{line}"));
        project.lanec("build --message-format dxc").fails(&format!("lanec.toml:{message}"));
    }
    project.write("lanec.toml", "format = 2\nnovelty = true");
    project.lanec("build").fails("reads manifests of format 1 only");
}

#[test]
fn a_manifest_can_choose_the_native_back_end() {
    let manifest =
        "[[shader]]\ntargets = ['gfx1100']\nflags = ['--backend=native']\nsources = ['k.cl']";
    let kernel = "kernel void k(global int *x) { *x = 1; }";
    let project = Project::with(&[("lanec.toml", manifest), ("k.cl", kernel)]);
    ends_with_counts(&project.lanec("build"), 1, 0, 0);
    project.lanec("compile k.cl -t gfx1100 --backend native -o native").succeeds();
    project.lanec("compile k.cl -t gfx1100 -o llvm").succeeds();
    let built = project.bytes("build/gfx1100/k.hsaco");
    assert!(built == project.bytes("native") && built != project.bytes("llvm"));
}
