//! HLSL on lavapipe: DXC's DXIL and lanec's, through dxil-spirv, and lanec's SPIR-V with and without the optimiser.
//! DXC's own SPIR-V is no judge here, since it refuses or spoils most uses of integer matrices.

mod generator;

use std::process::Command;

use lanec::{Compiler, Options, Source, Target};
use lanec_run::{Device, DeviceOptions, Pipeline};

use crate::generator::{LANES, Language, Outcomes, Tally, generate, inputs, seeds};

const PRELUDE: &str = include_str!("prelude.hlsli");
const FLAGS: [&str; 3] = ["-Tcs_6_6", "-fspv-target-env=vulkan1.3", "-fvk-use-dx-layout"];

/// Runs a tool on the file `IN`, and gives what it writes to `OUT`. On some graphs dxil-spirv never ends.
fn tool(command: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("IN"), input).unwrap();
    let outcome =
        Command::new("timeout").arg("20").args(command).current_dir(&folder).output().unwrap();
    assert_ne!(
        outcome.status.code(),
        Some(127),
        "{} is needed; scripts/test installs it",
        command[0]
    );
    match outcome.status.success() {
        true => Ok(std::fs::read(folder.path().join("OUT")).unwrap_or_default()),
        false => Err(format!("{}: {}", command[0], String::from_utf8_lossy(&outcome.stderr))),
    }
}

fn pipeline() -> Pipeline {
    let words = format!("Format: UInt32, Data: {:?}", inputs(4096));
    let description = format!(
        "Shaders: [{{Stage: Compute, Entry: main}}]
Buffers: [{{Name: R, Format: UInt32, Stride: 4, FillSize: {}}}, {{Name: C, {words}}}, {{Name: T, Stride: 4, {words}}},
  {{Name: M, Stride: 4, {words}}}]
DescriptorSets:
  - Resources:
      - {{Name: R, Kind: RWStructuredBuffer, VulkanBinding: {{Binding: 0}}}}
      - {{Name: C, Kind: ConstantBuffer, VulkanBinding: {{Binding: 1}}}}
      - {{Name: T, Kind: StructuredBuffer, VulkanBinding: {{Binding: 2}}}}
      - {{Name: M, Kind: RWStructuredBuffer, VulkanBinding: {{Binding: 3}}}}",
        LANES * 4
    );
    Pipeline::parse(&description).unwrap()
}

fn outcomes(program: &str, seed: u64, device: &Device, fresh: &Pipeline) -> Outcomes {
    let entry = format!(
        "[numthreads({LANES}, 1, 1)] void main(uint i : SV_GroupIndex) {{ results[i] = p{seed}_run(i); }}"
    );
    let text = format!("{PRELUDE}\n{program}\n{entry}");
    let run = |module: Vec<u8>| {
        let mut pipeline = fresh.clone();
        device.run(&mut pipeline, &[&module]).map_err(|error| error.to_string())?;
        Ok(pipeline
            .buffer("R")
            .unwrap()
            .as_chunks()
            .0
            .iter()
            .map(|&word| u32::from_le_bytes(word))
            .collect())
    };
    let compile = |target, flags: &[&str], level| {
        let options = Options::new(target).dxc_flags(flags).unwrap().optimization(level);
        let output = Compiler::new().compile(&Source::new("a.hlsl", &text), &options);
        output.map(lanec::Output::into_bytes).map_err(|error| error.to_string())
    };
    let validated = |command: &[&str], code: Vec<u8>| tool(command, &code).map(|_| code);
    let valid_spirv = |code| {
        validated(&["spirv-val", "--target-env", "vulkan1.3", "--scalar-block-layout", "IN"], code)
    };
    // Half of the programs get debug information, which must change no result.
    let described = (seed % 2 == 1).then_some("-fspv-debug=vulkan");
    let flags: Vec<_> = FLAGS.into_iter().chain(described).collect();
    let spirv = |level| run(valid_spirv(compile(Target::VULKAN, &flags, level)?)?);
    let translated =
        |container: Vec<u8>| valid_spirv(tool(&["dxil2spv", "IN", "OUT"], &container)?);
    let theirs =
        tool(&["dxcdrv", FLAGS[0], "-DPEER", "-no-warnings", "IN", "-Fo", "OUT"], text.as_bytes());
    let theirs = match theirs.and_then(translated).and_then(run) {
        refusal @ Err(_) => return vec![("DXC", refusal)],
        Ok(words) if words == [0; LANES] => {
            return vec![("lavapipe", Err("error: nothing was written".into()))];
        }
        words => words,
    };
    let ours = compile(Target::Dxil, &FLAGS[..1], 3)
        .and_then(|ours| validated(&["dxc19", "--validate", "IN"], ours));
    // dxil-spirv does not read long vectors, so those are only validated.
    let long =
        || validated(&["dxc19", "--validate", "IN"], compile(Target::Dxil, &["-Tcs_6_9"], 3)?);
    let ours = ours
        .and_then(|ours| if program.contains("LONG") { long().map(|_| ours) } else { Ok(ours) });
    let dxil = match ours.map(translated) {
        // dxil-spirv cannot give a structure to every valid graph.
        Ok(refusal @ Err(_)) => return vec![("dxil-spirv", refusal.map(|_| Vec::new()))],
        module => module.flatten().and_then(run),
    };
    vec![("DXC", theirs), ("-O0", spirv(0)), ("-O3", spirv(3)), ("DXIL", dxil)]
}

#[test]
fn lanec_and_dxc_agree() {
    let (device, pipeline) = (Device::open(&DeviceOptions::default()).unwrap(), pipeline());
    let mut tally = Tally::default();
    for seed in seeds(0..12) {
        tally.judge(seed, &generate(Language::Hlsl, seed), |text| {
            outcomes(text, seed, &device, &pipeline)
        });
    }
    tally.conclude();
}
