//! An output is written whole or not at all, and nothing else is lost.

use std::fs;

use crate::{Answer, Project, STORE};

#[test]
fn a_failure_leaves_the_old_output_and_nothing_else() {
    let project =
        Project::with(&[("bad.hlsl", "void main( {"), ("a.hlsl", STORE), ("a.spv", "old")]);
    project.lanec("compile bad.hlsl -o a.spv").fails("bad.hlsl:1:");
    project.lanec("dxc -spirv -T cs_6_0 bad.hlsl -Fo a.spv").fails("bad.hlsl:1:");
    project
        .lanec("dxc -spirv -T cs_6_0 a.hlsl -Fo a.spv -Fh a.h -Vn 'a;b'")
        .fails("cannot name a variable");
    project.lanec("compile a.hlsl -o missing/a.spv").fails("cannot write `missing/a.spv`");
    assert_eq!(project.text("a.spv"), "old");
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 3);
}

#[test]
fn a_source_is_never_overwritten() {
    let project = Project::with(&[("a.hlsl", "#include \"sub/store.h\""), ("sub/store.h", STORE)]);
    project.lanec("compile a.hlsl -o ./a.hlsl").fails("it is one of the sources");
    project.lanec("compile a.hlsl -o sub/../sub/store.h").fails("it is one of the sources");
    assert_eq!(project.text("sub/store.h"), STORE);
}

#[cfg(unix)]
#[test]
fn an_output_is_an_ordinary_file_and_a_link_to_it_stays() {
    let project = Project::with(&[("a.hlsl", STORE), ("real.spv", "old")]);
    std::os::unix::fs::symlink("real.spv", project.path("link.spv")).unwrap();
    project.lanec("compile a.hlsl -o link.spv").succeeds();
    assert!(project.path("link.spv").is_symlink());
    project.stores("real.spv", 7);
    let permissions = |name| fs::metadata(project.path(name)).unwrap().permissions();
    assert_eq!(permissions("real.spv"), permissions("a.hlsl"));
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_old_output() {
    let project = Project::with(&[("a.hlsl", STORE), ("a.spv", "old")]);
    let script = format!(
        "-c 'trap \"\" XFSZ; ulimit -f 0; exec \"$0\" compile a.hlsl -o a.spv' '{}'",
        crate::LANEC
    );
    Answer::of(&mut project.command("bash", &script)).fails("cannot write `a.spv`");
    assert_eq!(project.text("a.spv"), "old");
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 2);
}

/// The limit on a file's size sends its signal in the middle of the write, where Ctrl-C would do most harm.
#[cfg(unix)]
#[test]
fn a_signal_leaves_the_old_output() {
    let project =
        Project::with(&[("a.hlsl", &format!("{STORE} {}", ";".repeat(4096))), ("a.i", "old")]);
    let script = "ulimit -c 0 -f 1; exec \"$0\" compile a.hlsl --emit preprocessed -o a.i";
    let answer = Answer::of(project.command("bash", "-c").args([script, crate::LANEC]));
    assert_eq!((answer.status, project.text("a.i").as_str()), (None, "old"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let project = Project::with(&[("a.hlsl", STORE)]);
    let (_, writer) = std::io::pipe().unwrap();
    let answer =
        Answer::of(project.command(crate::LANEC, "compile a.hlsl --emit asm").stdout(writer));
    assert_eq!((answer.status, answer.err.as_str()), (Some(0), ""));
}

#[test]
fn odd_names_stay_names_in_a_dependency_file() {
    let project = Project::with(&[("a b.hlsl", "#include \"#1 $x.h\""), ("#1 $x.h", STORE)]);
    project.lanec("compile 'a b.hlsl' -o 'a b.spv' --depfile a.d").succeeds();
    assert_eq!(project.text("a.d"), "a\\ b.spv: \\\n  a\\ b.hlsl \\\n  \\#1\\ $$x.h\n");
    project
        .lanec("compile 'a b.hlsl' -o 'a\nb.spv' --depfile a.d")
        .fails("a dependency file cannot name");
}

#[cfg(unix)]
#[test]
fn no_command_replaces_a_file_that_it_reads() {
    let files = [
        ("a.hlsl", "#include \"link.h\""),
        ("bad.hlsl", "#include \"link.h\"\nerror"),
        ("store.h", STORE),
        ("flags", "-T cs_6_0 a.hlsl"),
        ("k.cl", "kernel void k() {}"),
        ("p.yaml", &crate::pipeline_expecting(7)),
    ];
    let project = Project::with(&files);
    std::os::unix::fs::symlink("store.h", project.path("link.h")).unwrap();
    project.lanec("compile k.cl -t opencl -o k.spv").succeeds();
    for command in [
        "compile a.hlsl -o store.h",
        "compile a.hlsl -o new --depfile link.h",
        "compile k.spv -t llvm -o k.spv",
        "dxc @flags -Fo flags",
        "dxc @flags -Fo new -Fe store.h",
        "dxc -T cs_6_0 bad.hlsl -Fe store.h",
        "run p.yaml a.hlsl -o p.yaml",
        "run p.yaml a.hlsl -o a.hlsl",
        "run p.yaml a.hlsl -o store.h",
    ] {
        project.lanec(command).fails("it is one of the sources");
    }
    let mut piped = project.command(crate::LANEC, "compile - -o store.h");
    Answer::of(piped.stdin(fs::File::open(project.path("store.h")).unwrap()))
        .fails("it is one of the sources");
    files.iter().for_each(|(name, text)| assert_eq!(project.text(name), *text));
    assert!(!project.path("new").exists());
}

#[test]
fn two_outputs_cannot_share_a_file() {
    let project = Project::with(&[("sub/a.hlsl", STORE)]);
    project.lanec("compile sub/a.hlsl -o x --reflect sub/../x").fails("is an output too");
    project.lanec("dxc -T cs_6_0 sub/a.hlsl -Fo x -Fc ./x").fails("is an output too");
    assert!(!project.path("x").exists());
}
