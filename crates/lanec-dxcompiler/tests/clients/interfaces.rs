//! Each interface's behaviour, threads, and memory.

use std::process::Command;

use crate::support::System::{self, Linux, Windows};
use crate::support::{assert_same_lines, run};

fn behaves_as_dxc(system: System) {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("disk.hlsli"), "#define VALUE 3\n").unwrap();
    let program = system.program("interfaces", folder);
    let [ours, theirs] = [system.library(), system.dxc_library()]
        .map(|library| run(system.command(&program, folder).arg(system.spell(&library))));
    assert_same_lines(&ours, &theirs, "what a client observes");
}

#[test]
fn a_client_observes_what_it_would_of_dxc() {
    behaves_as_dxc(Linux);
}

#[test]
fn a_client_on_windows_observes_what_it_would_of_dxc() {
    behaves_as_dxc(Windows);
}

#[test]
fn bad_arguments_give_an_hresult_and_the_callers_state_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for system in [Linux, Windows] {
        let program = system.program("promises", folder.path());
        run(system.command(program, folder.path()).arg(system.spell(&system.library())));
    }
}

#[test]
fn threads_get_the_same_bytes_and_memory_stays_level() {
    let folder = tempfile::tempdir().unwrap();
    let program = Linux.program("threads", folder.path());
    let sizes = run(Command::new(program).arg(Linux.library()).args(["1000", "8"]));
    let sizes: Vec<u32> = sizes.lines().map(|line| line.parse().unwrap()).collect();
    assert!(sizes[3] < sizes[1] + sizes[1] / 10, "KiB after each quarter: {sizes:?}");
}

#[test]
fn nothing_leaks_and_the_library_unloads() {
    let folder = tempfile::tempdir().unwrap();
    let program = Linux.program("threads", folder.path());
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["-q", "--error-exitcode=1", "--leak-check=full"]);
    valgrind.args(["--errors-for-leak-kinds=all", "--show-leak-kinds=all"]);
    run(valgrind.arg(program).arg(Linux.library()).args(["12", "3"]));
}
