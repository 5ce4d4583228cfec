//! Reads descriptions, and runs small GLSL shaders through them on a Vulkan device.

#[cfg(feature = "cli")]
mod command;
mod compute;
mod descriptions;
mod raster;
mod rays;
mod rules;

use lanec_run::{Device, DeviceOptions, Error, Pipeline};
use std::process::Command;
use std::sync::LazyLock;

const COMPUTE: &str = "Shaders: [{Stage: Compute, Entry: main}]\n";

static DEVICE: LazyLock<Device> =
    LazyLock::new(|| Device::open(&DeviceOptions::default()).unwrap());

/// Compiles GLSL for the stage that glslang knows by the file extension `stage`. The entry point is named `entry`.
fn compile_as(stage: &str, entry: &str, source: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) =
        (folder.path().join(format!("shader.{stage}")), folder.path().join("shader.spv"));
    std::fs::write(&input, format!("#version 460\n{source}\n")).unwrap();
    let mut glslang = Command::new("glslang");
    glslang
        .args(["--target-env", "vulkan1.3", "-e", entry, "--source-entrypoint", "main", "-o"])
        .args([&output, &input]);
    let done = glslang.output().expect("glslang must be on PATH; scripts/test installs it");
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stdout));
    std::fs::read(output).unwrap()
}

fn compile(stage: &str, source: &str) -> Vec<u8> {
    compile_as(stage, "main", source)
}

fn try_run(description: &str, shaders: &[Vec<u8>]) -> Result<Pipeline, Error> {
    let mut pipeline = Pipeline::parse(description)?;
    DEVICE.run(&mut pipeline, &shaders.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
    Ok(pipeline)
}

fn run(description: &str, shaders: &[Vec<u8>]) -> Pipeline {
    try_run(description, shaders).unwrap()
}

/// A description's one descriptor set, from names and kinds, with bindings that count from 0.
fn bind(resources: &[(&str, &str)]) -> String {
    let entry = |(binding, (name, kind)): (usize, &(&str, &str))| {
        format!("{{Name: {name}, Kind: {kind}, VulkanBinding: {{Binding: {binding}}}}}")
    };
    format!(
        "\nDescriptorSets: [{{Resources: [{}]}}]\n",
        resources.iter().enumerate().map(entry).collect::<Vec<_>>().join(", ")
    )
}

fn integers(pipeline: &Pipeline, name: &str) -> Vec<u32> {
    pipeline
        .buffer(name)
        .unwrap()
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| u32::from_le_bytes(bytes))
        .collect()
}

fn floats(pipeline: &Pipeline, name: &str) -> Vec<f32> {
    integers(pipeline, name).into_iter().map(f32::from_bits).collect()
}
