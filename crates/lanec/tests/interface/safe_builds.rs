//! A build loses nothing: neither a file that it reads, nor the work that it has done.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::symlink;

use crate::{Answer, LANEC, Project, STORE, assert_contains};

const KERNEL: &str = "kernel void k(global float *out) { *out = tan(*out); }";

#[test]
fn an_output_replaces_nothing_that_another_job_reads() {
    for victim in ["lanec.toml", "b.hlsl", "b.h"] {
        let manifest = format!(
            "output-folder = '.'
            shader = [{{ sources = ['a.hlsl'], output = '{victim}' }}, {{ sources = ['b.hlsl'] }}]"
        );
        let files = [
            ("lanec.toml", &*manifest),
            ("a.hlsl", STORE),
            ("b.hlsl", "#include \"b.h\""),
            ("b.h", STORE),
        ];
        let project = Project::with(&files);
        for _ in 0..2 {
            project.lanec("build -j1").fails("it is one of the sources");
        }
        files.iter().for_each(|(name, text)| assert_eq!(project.text(name), *text));
    }
}

#[test]
fn a_source_on_which_llvm_gives_up_fails_alone() {
    let foreign = "define amdgpu_kernel void @k() { call void @llvm.x86.sse2.pause()\nret void }
        declare void @llvm.x86.sse2.pause()";
    let manifest = "shader = [{ sources = ['*.ll', 'z.cl'], targets = ['gfx1100'] }]";
    let project = Project::with(&[
        ("a.ll", foreign),
        ("b.ll", foreign),
        ("z.cl", KERNEL),
        ("lanec.toml", manifest),
    ]);
    let answer = project.lanec("build -j2");
    answer.fails("LLVM cannot compile `a.ll`");
    answer.fails("LLVM cannot compile `b.ll`");
    answer.fails("1 built, 0 up to date, 2 failed");
}

#[test]
fn an_interrupted_build_keeps_its_work_and_is_cleared_up() {
    let table = format!(
        "static const uint t[] = {{{}}};",
        (0..3000).map(|at| format!("{at},")).collect::<String>()
    );
    let large = table + &STORE.replace("= VALUE", "= t[result[0]]");
    let manifest = "shader = [{ sources = ['*.hlsl'] }]";
    let project = Project::with(&[("a.hlsl", STORE), ("b.hlsl", &large), ("lanec.toml", manifest)]);
    // The second output passes this limit, and the signal ends the build halfway through it.
    let script = format!("-c 'ulimit -c 0 -f 4; exec \"$0\" build -j1' '{LANEC}'");
    assert_eq!(Answer::of(&mut project.command("bash", &script)).status, None);
    let count = || fs::read_dir(project.path("build/vulkan")).unwrap().count();
    assert!(count() == 2 && !project.path("build/vulkan/b.spv").exists());

    let in_use = File::create(project.path("build/vulkan/.lanec-in-use.tmp")).unwrap();
    in_use.lock().unwrap();
    assert_contains(&project.lanec("build").err, "1 built, 1 up to date");
    assert_eq!(count(), 3);
    project.stores("build/vulkan/a.spv", 7);
}

#[test]
fn a_library_replaced_in_place_makes_outputs_stale() {
    let manifest = "shader = [{ sources = ['k.ll'], targets = ['gfx1100', 'opencl'] }]";
    let project = Project::with(&[("k.ll", crate::CALLS_OCML), ("lanec.toml", manifest)]);
    project.lanec("compile k.ll -t gfx1100 -o k --depfile k.d").succeeds();
    for file in project.text("k.d").split_whitespace().filter(|word| word.starts_with('/')) {
        match file.rsplit('/').next().unwrap() {
            name if name.ends_with(".bc") => symlink(file, project.path(name)).unwrap(),
            _ => _ = fs::copy(file, project.path("llvm.so")).unwrap(),
        }
    }
    let lanec = |arguments| {
        let mut command = project.command(LANEC, arguments);
        Answer::of(command.env("LANEC_LLVM", "./llvm.so").env("ROCM_DEVICE_LIBS", "."))
    };
    assert_contains(&lanec("build").err, "2 built");
    assert_contains(&lanec("build").err, "0 built");
    File::options().append(true).open(project.path("llvm.so")).unwrap().write_all(b"\0").unwrap();
    assert_contains(&lanec("build").err, "1 built, 1 up to date");
    project.write("copy", project.bytes("ocml.bc"));
    fs::rename(project.path("copy"), project.path("ocml.bc")).unwrap();
    assert_contains(&lanec("build").err, "1 built, 1 up to date");
    for command in ["compile k.ll -t gfx1100 -o llvm.so", "compile k.ll -t gfx1100 -o ocml.bc"] {
        lanec(command).fails("it is one of the sources");
    }
}
