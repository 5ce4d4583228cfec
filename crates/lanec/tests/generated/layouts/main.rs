//! Generated declarations must have the layout that DXC 1.9 gives them, on each target.
//!
//! `LANEC_SEEDS=0..200` makes it a long hunt, of 5,000 declarations for each test.

mod declarations;
mod facts;
#[path = "../generator/seeds.rs"]
mod seeds;

use std::path::Path;
use std::process::Command;

use lanec::{Compiler, Options, Source, Target};
use lanec_run::{Device, DeviceOptions, Pipeline};

use crate::declarations::{DECLARATIONS, Shader, generate};
use crate::facts::Facts;
use crate::seeds::seeds;

/// Runs a tool in a folder, and gives what it prints.
fn tool(command: &[&str], folder: &Path) -> String {
    let outcome = Command::new(command[0]).args(&command[1..]).current_dir(folder).output();
    let outcome = outcome.expect("scripts/test installs the tools that this test needs");
    assert!(outcome.status.success(), "{command:?}: {}", String::from_utf8_lossy(&outcome.stderr));
    String::from_utf8_lossy(&outcome.stdout).into()
}

/// The hash of the scalars that each declaration loads from a buffer whose halves all differ.
fn loaded_values(device: &Device, module: &[u8]) -> Facts {
    let halves: Vec<u32> = (0x2000..0x6000).collect();
    let mut pipeline = Pipeline::parse(&format!(
        "Shaders: [{{Stage: Compute, Entry: main}}]
Buffers: [{{Name: R, Format: UInt32, Stride: 4, FillSize: {}}}, {{Name: B, Format: UInt16, Data: {halves:?}}}]
DescriptorSets:
  - Resources:
      - {{Name: R, Kind: RWStructuredBuffer, VulkanBinding: {{Binding: 0}}}}
      - {{Name: B, Kind: RWByteAddressBuffer, VulkanBinding: {{Binding: 1}}}}",
        4 * DECLARATIONS
    ))
    .unwrap();
    device.run(&mut pipeline, &[module]).unwrap();
    let hashes = pipeline.buffer("R").unwrap().chunks(4).enumerate();
    hashes.map(|(index, hash)| (format!("results[{index}]"), vec![format!("{hash:?}")])).collect()
}

/// `vulkan_layout` is a flag or the empty string, or `None` for DXIL.
fn compare(vulkan_layout: Option<&'static str>, is_raw: bool) {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let shaders: Vec<(u64, Shader)> =
        seeds(0..4).map(|seed| (seed, generate(seed, vulkan_layout, is_raw))).collect();
    // A module that is only read needs neither DXC's optimiser nor its validator.
    let (target, dxc_flags) = match vulkan_layout {
        Some(_) if is_raw => (Target::VULKAN, "-spirv"),
        Some(_) => (Target::VULKAN, "-spirv\t-fcgl\t-Vd"),
        None => (Target::Dxil, "-Vd"),
    };
    let jobs = shaders.iter().map(|(seed, shader)| {
        std::fs::write(folder.join(format!("{seed}.hlsl")), &shader.text).unwrap();
        format!("{}\t{dxc_flags}\t{seed}.hlsl\t-Fo\t{seed}.dxc\n", shader.flags.join("\t"))
    });
    std::fs::write(folder.join("jobs"), jobs.collect::<String>()).unwrap();
    let verdicts = tool(&["dxc19", "--batch", "jobs"], folder);

    let device = is_raw.then(|| Device::open(&DeviceOptions::default()).unwrap());
    let read = |file: &str| std::fs::read(folder.join(file)).unwrap();
    let facts_of = |file: &str| match (&device, vulkan_layout) {
        (None, None) => facts::of_listing(&tool(&["dxcdrv", "--disasm", file], folder)),
        (None, Some(_)) => facts::of_spirv(&read(file)),
        (Some(device), Some(_)) => loaded_values(device, &read(file)),
        (Some(device), None) => {
            tool(&["dxil2spv", file, "translated"], folder);
            loaded_values(device, &read("translated"))
        }
    };
    let (mut compared, mut different) = (0, 0);
    for ((seed, shader), verdict) in shaders.iter().zip(verdicts.lines()) {
        assert!(verdict.starts_with("ok"), "DXC refuses seed {seed}: {verdict}");
        let options = Options::new(target.clone()).dxc_flags(&shader.flags).unwrap();
        let ours = Compiler::new().compile(&Source::new("a.hlsl", &shader.text), &options);
        let ours = ours.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        std::fs::write(folder.join("ours"), ours.bytes()).unwrap();
        let validator: &[&str] = match vulkan_layout {
            None => &["dxcdrv", "--validate", "ours"],
            Some("" | "-fvk-use-gl-layout") => &["spirv-val", "--target-env", "vulkan1.3", "ours"],
            _ => &["spirv-val", "--target-env", "vulkan1.3", "--scalar-block-layout", "ours"],
        };
        tool(validator, folder);
        let ours = facts_of("ours");
        for (buffer, theirs) in facts_of(&format!("{seed}.dxc")) {
            compared += 1;
            if ours.get(&buffer) != Some(&theirs) {
                different += 1;
                println!("seed {seed} {:?} differs in {buffer}:", shader.flags);
                println!("{}", declaration_of(&buffer, &shader.text));
                println!("  DXC:   {theirs:?}\n  lanec: {:?}", ours[&buffer]);
            }
        }
    }
    println!("{compared} declarations compared, {different} differ");
    assert_eq!((compared, different), (shaders.len() * DECLARATIONS, 0));
}

/// The line that first names something, after those of the structs that it uses.
fn declaration_of(name: &str, text: &str) -> String {
    let names_it = |line: &&str| line.split([' ', ';']).any(|word| word == name);
    let line = text.lines().find(names_it).unwrap();
    let used = line.split(' ').filter(|word| {
        word.starts_with('S') && !word.contains('<') && !line.contains(&format!("struct {word} "))
    });
    used.map(|word| declaration_of(word, text) + "\n").chain([line.into()]).collect()
}

macro_rules! targets {
    ($($name:ident: $layout:expr,)*) => {$(
        mod $name {
            #[test]
            fn declared_layouts_are_those_of_dxc() {
                super::compare($layout, false);
            }

            #[test]
            fn byte_address_loads_read_what_those_of_dxc_do() {
                super::compare($layout, true);
            }
        }
    )*};
}

targets! {
    dxil: None,
    vulkan: Some(""),
    vulkan_dx: Some("-fvk-use-dx-layout"),
    vulkan_gl: Some("-fvk-use-gl-layout"),
    vulkan_scalar: Some("-fvk-use-scalar-layout"),
}
