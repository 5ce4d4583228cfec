//! PDBs, as DXC's readers and PIX see them.

use std::process::Command;

use crate::support::System::{Linux, Windows};
use crate::support::{assert_same_lines, fixture, run};

const KINDS: [&str; 6] = ["full", "named", "embedded", "old", "slim", "source"];

#[test]
fn each_library_reads_the_same_from_the_pdbs_of_both() {
    for system in [Linux, Windows] {
        let root = tempfile::tempdir().unwrap();
        let program = system.program("pdb", root.path());
        let libraries = [system.dxc_library(), system.library()].map(|it| system.spell(&it));
        let [of_dxcs, of_ours] = libraries.each_ref().map(|writer| {
            let folder = tempfile::tempdir().unwrap();
            let made = run(system.command(&program, folder.path()).args([writer, "make", "."]));
            let [by_dxc, by_us] = libraries.each_ref().map(|reader| {
                run(system.command(&program, folder.path()).args([reader, "read"]).args(KINDS))
            });
            assert_same_lines(&by_us, &by_dxc, "what the readers say");
            let common = by_dxc.lines().filter(|line| !line.starts_with("compiler"));
            made + &common.collect::<Vec<_>>().join("\n")
        });
        assert_same_lines(&of_ours, &of_dxcs, "what the PDBs hold");
    }
}

#[test]
fn pix_shows_the_same_lines_and_variables_as_for_dxc() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::copy(fixture("shaders/variables.hlsl"), folder.join("a.hlsl")).unwrap();
    let program = Windows.program("pix", folder);
    let flags = ["a.hlsl", "-T", "cs_6_0", "-Od", "-Zi", "-Qembed_debug", "-Fo", "a.dxil"];
    let shown = |file: &str| {
        run(Windows.command(&program, folder).args([&Windows.spell(&Windows.dxc_library()), file]))
    };
    run(Command::new("dxc19").current_dir(folder).args(flags));
    let theirs = shown("a.dxil");
    run(Linux.command(Linux.lanec(), folder).arg("dxc").args(flags).args(["-Fd", "a.pdb"]));
    // DXC has no stop at a declaration without an initialiser, or at a function's first line.
    let ours = shown("a.pdb");
    let common = ours
        .lines()
        .filter(|line| !["a.hlsl:015 ", "a.hlsl:019 "].iter().any(|own| line.starts_with(own)));
    assert_same_lines(&common.collect::<Vec<_>>().join("\n"), &theirs, "what PIX shows");
    assert!(theirs.contains("a.hlsl:012 in twice at depth 2: global.total x y\n"), "{theirs}");
}
