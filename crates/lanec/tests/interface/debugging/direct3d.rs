//! Where debug information goes, by DXC's flags. The tests of `lanec-dxcompiler` have DXC and PIX
//! read it.

use std::collections::BTreeMap;

use super::{TOUR, project};
use crate::Project;

const PDB_MAGIC: &[u8] = b"Microsoft C/C++ MSF 7.00";

/// The parts of the container, by their tags.
fn compile(project: &Project, flags: &str) -> BTreeMap<String, Vec<u8>> {
    project.lanec(&format!("dxc -T cs_6_0 tour.hlsl -Fo out {flags}")).succeeds();
    let bytes = project.bytes("out");
    let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    let starts = (0..word(28)).map(|index| word(32 + 4 * index));
    let tag = |start: usize| String::from_utf8_lossy(&bytes[start..start + 4]).into_owned();
    starts.map(|start| (tag(start), bytes[start + 8..][..word(start + 4)].into())).collect()
}

#[test]
fn debug_information_is_embedded_unless_a_pdb_takes_it() {
    let project = project();
    let plain = compile(&project, "");
    for (flags, is_embedded) in [
        ("-Zi", true),
        ("-Zi -Qembed_debug", true),
        ("-Zi -Fd a.pdb", false),
        ("-Zi -Fd a.pdb -Qembed_debug", true),
        ("-Zi -Qstrip_debug", false),
        ("-Zs -Fd a.pdb", false),
    ] {
        let parts = compile(&project, flags);
        assert_eq!(parts.contains_key("ILDB"), is_embedded, "{flags}");
        assert!(parts.contains_key("ILDN"), "{flags}");
        assert!(parts["DXIL"] == plain["DXIL"], "{flags} has changed the code");
    }
    assert!(project.bytes("a.pdb").starts_with(PDB_MAGIC));
}

#[test]
fn a_pdb_in_a_folder_is_named_by_the_hash() {
    let project = project();
    project.write("symbols/.keep", "");
    let parts = compile(&project, "-Zi -Fd symbols/");
    let hash: String = parts["HASH"][4..].iter().map(|byte| format!("{byte:02x}")).collect();
    assert!(project.bytes(&format!("symbols/{hash}.pdb")).starts_with(PDB_MAGIC));
    assert!(parts["ILDN"][4..].starts_with(format!("{hash}.pdb\0").as_bytes()));
}

#[test]
fn the_hash_covers_the_source_only_if_asked() {
    let project = project();
    let hashes = || ["-Zi -Zsb", "-Zi -Zss"].map(|flags| compile(&project, flags).remove("HASH"));
    let before = hashes();
    project.write("tour.hlsl", format!("// A remark.\n{TOUR}"));
    let after = hashes();
    assert!(before[0] == after[0] && before[1] != after[1]);
}

#[test]
fn flags_that_contradict_each_other_are_refused() {
    let project = project();
    for (flags, message) in [("-Zi -Zs", "-Zs"), ("-Fd a.pdb", "-Zi")] {
        project.lanec(&format!("dxc -T cs_6_0 tour.hlsl -Fo out {flags}")).fails(message);
    }
}
