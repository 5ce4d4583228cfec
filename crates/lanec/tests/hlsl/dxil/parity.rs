//! What an application sees of a container must equal DXC's. Each `// flags:` line of a shader is one compilation.

use std::path::Path;

use super::{compile, dxc, listing, parts, tool, validate, word};

/// How the shader runs, and its resources.
fn pipeline_state(part: &[u8]) -> &[u8] {
    let resources = 4 + word(part, 0);
    let count = word(part, resources);
    &part[..resources + if count == 0 { 4 } else { 8 + count * word(part, resources + 4) }]
}

fn library_table(part: &[u8], kind: usize) -> &[u8] {
    let mut tables = (0..word(part, 4)).map(|index| &part[word(part, 8 + 4 * index)..]);
    tables.find(|table| word(table, 0) == kind).map_or(&[], |table| &table[8..][..word(table, 4)])
}

/// A library's resources, without the places of their names.
fn library_resources(part: &[u8]) -> Vec<Vec<usize>> {
    let records = library_table(part, 3)[8..].chunks(32);
    records.map(|record| [0, 1, 2, 3, 4, 5, 7].map(|at| word(record, 4 * at)).into()).collect()
}

fn check(name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/hlsl/dxil/shaders").join(name);
    let text = std::fs::read_to_string(path.with_extension("hlsl")).unwrap();
    let variants: Vec<&str> =
        text.lines().filter_map(|line| line.strip_prefix("// flags:")).collect();
    assert!(!variants.is_empty());
    for flags in variants {
        compile(&text, &format!("{flags} -Od -Zi"));
        let (ours, theirs) = (compile(&text, flags), dxc(&text, flags));
        assert!(
            ours.len() <= theirs.len(),
            "{flags}: {} bytes against DXC's {}",
            ours.len(),
            theirs.len()
        );
        let (ours, theirs) = (parts(&ours), parts(&theirs));
        for part in ["SFI0", "ISG1", "OSG1", "PSG1", "RTS0"] {
            assert_eq!(ours.get(part), theirs.get(part), "{part} with {flags}");
        }
        let [our_state, their_state] =
            [&ours, &theirs].map(|all| all.get("PSV0").map(|part| pipeline_state(part)));
        assert_eq!(our_state, their_state, "PSV0 with {flags}");
        let [our_list, their_list] =
            [&ours, &theirs].map(|all| all.get("RDAT").map(|part| library_resources(part)));
        assert_eq!(our_list, their_list, "RDAT with {flags}");

        let [our_roots, their_roots] =
            [&ours, &theirs].map(|all| all.get("RDAT").map(|part| library_table(part, 5)));
        assert_eq!(our_roots, their_roots, "the root signatures in RDAT with {flags}");

        compile(&text, &format!("{flags} -Od"));
        validate(
            &tool("dxc19 --assemble IN OUT", listing(&text, flags).as_bytes(), flags),
            "the listing",
        );
    }
}

tests_of_files!(bindings distances features graphs hits libraries meshes precision root_signatures signatures tessellation textures);
