//! `lanec run`, and the examples.

use std::fs;

use crate::{Answer, LANEC, Project, STORE, assert_contains, example, pipeline_expecting};

fn with_example(name: &str) -> Project {
    let project = Project::with(&[]);
    for extension in ["hlsl", "yaml"] {
        project.write(
            &format!("a.{extension}"),
            fs::read(example(name).with_extension(extension)).unwrap(),
        );
    }
    project
}

#[test]
fn the_compute_example_gives_its_sums() {
    assert_contains(
        &with_example("prefix_sum").lanec("run a.yaml a.hlsl").succeeds(),
        "[ 3, 4, 8, 9, 14, 23, 25, 31 ]",
    );
}

#[test]
fn the_graphics_example_draws_the_picture_in_the_docs() {
    let pixels = |file: Vec<u8>| {
        let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        pixels
    };
    let project = with_example("lanes");
    project.lanec("run a.yaml a.hlsl a.hlsl -r Picture -o a.png").succeeds();
    let (drawn, shown) =
        (pixels(project.bytes("a.png")), pixels(fs::read(example("../docs/lanes.png")).unwrap()));
    assert_eq!(drawn.len(), shown.len());
    assert!(drawn.iter().zip(shown).all(|(&drawn, shown)| drawn.abs_diff(shown) <= 4));
}

#[test]
fn a_source_is_compiled_with_the_given_options() {
    let project = Project::with(&[("a.hlsl", STORE), ("bad.hlsl", "void main() { oops; }")]);
    project.stores("a.hlsl -O0 -DVALUE=__HLSL_VERSION -- -HV 2018", 2018);
    project.lanec("run store.yaml a.hlsl").fails("Stored");
    project.lanec("run store.yaml bad.hlsl").fails("bad.hlsl:1:15");
    project.lanec("run store.yaml missing.spv").fails("cannot read missing.spv");
}

#[test]
fn with_no_driver_it_says_how_to_get_one() {
    let project = Project::with(&[("a.hlsl", STORE), ("a.yaml", &pipeline_expecting(7))]);
    Answer::of(project.command(LANEC, "run a.yaml a.hlsl").env("VK_DRIVER_FILES", "missing.json"))
        .fails("mesa-vulkan-drivers");
}
