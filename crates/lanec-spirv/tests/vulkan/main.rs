//! Writes IR text as SPIR-V, has `spirv-val` judge all of it, and runs it on a Vulkan device.

mod arithmetic;
mod bindings;
mod control_flow;
mod images;
mod memory;
mod rays;
mod stages;
mod waves;

use std::process::Command;
use std::sync::LazyLock;

use lanec_ir::Module;
use lanec_run::{Device, DeviceOptions, Pipeline};
use lanec_spirv::vulkan::{self, Environment, Options};

static DEVICE: LazyLock<Device> =
    LazyLock::new(|| Device::open(&DeviceOptions::default()).unwrap());

fn module(text: &str) -> Module {
    let module = lanec_ir::parse(text)
        .unwrap_or_else(|error| panic!("{} at {:.80}", error.message, &text[error.offset..]));
    lanec_ir::verify(&module).unwrap();
    module
}

fn on(environment: Environment) -> Options {
    Options { environment, ..Options::default() }
}

fn current() -> Options {
    on(Environment::Vulkan1_3)
}

struct Compiled {
    bytes: Vec<u8>,
    assembly: String,
}

impl Compiled {
    #[track_caller]
    fn has(&self, parts: &[&str]) -> &Self {
        parts.iter().for_each(|part| {
            assert!(self.assembly.contains(part), "no `{part}` in\n{}", self.assembly)
        });
        self
    }

    #[track_caller]
    fn lacks(&self, parts: &[&str]) -> &Self {
        parts.iter().for_each(|part| {
            assert!(!self.assembly.contains(part), "`{part}` in\n{}", self.assembly)
        });
        self
    }
}

fn compile(text: &str, options: &Options) -> Compiled {
    let mut module = module(text);
    let words = vulkan::write(&mut module, options, None).unwrap();
    lanec_ir::verify(&module).unwrap();
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    let assembly = lanec_spirv::disassemble(&words);
    std::fs::write(&file, &bytes).unwrap();
    let names =
        ["vulkan1.0", "vulkan1.1", "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3", "vulkan1.4"];
    let mut validator = Command::new("spirv-val");
    validator.args(["--target-env", names[options.environment as usize]]).arg(file.path());
    let judged = validator.output().expect("spirv-val must be on PATH; scripts/test installs it");
    assert!(judged.status.success(), "{}\n{assembly}", String::from_utf8_lossy(&judged.stderr));
    Compiled { bytes, assembly }
}

/// The messages of the errors, a line each.
fn refusal(text: &str, options: &Options) -> String {
    let errors = vulkan::write(&mut module(text), options, None).unwrap_err();
    errors.into_iter().map(|error| error.message).collect::<Vec<_>>().join("\n")
}

fn run(description: &str, shaders: &[&Compiled]) -> Pipeline {
    let mut pipeline = Pipeline::parse(description).unwrap();
    DEVICE
        .run(&mut pipeline, &shaders.iter().map(|shader| &shader.bytes[..]).collect::<Vec<_>>())
        .unwrap();
    pipeline
}

fn words(pipeline: &Pipeline, name: &str) -> Vec<u32> {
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
    words(pipeline, name).into_iter().map(f32::from_bits).collect()
}

const BYTES: &str = "buffer{kind=Bytes, access=ReadWrite}";

/// A compute shader whose `body` sees its `%lane`, the buffer `%data`, and the address `%own` of
/// the lane's share of it.
fn compute(items: &str, lanes: usize, share_bytes: usize, body: &str) -> String {
    format!(
        r#"global @data: {BYTES} = resource {{}}
        {items}
        entry "main" Compute @main [] {{group_size=[{lanes}, 1, 1]}}
        function @main() -> void {{
          %lane: i32 = builtin<LocalIndex>
          %data: {BYTES} = resource<@data>
          %share: i32 = mul %lane, {share_bytes}:i32
          %own: *Storage = byte_address %data, %share
          {body}
          return
        }}"#
    )
}

/// Runs a shader from `compute`. Each of `others` is a buffer's name, its kind and the rest of its
/// description.
fn dispatch(shader: &Compiled, data: &[u32], others: &[(&str, &str, &str)]) -> Pipeline {
    let mut buffers = format!("{{Name: data, Format: UInt32, Data: {data:?}}}");
    let mut resources =
        "{Name: data, Kind: RWByteAddressBuffer, VulkanBinding: {Binding: 0}}".to_owned();
    for ((name, kind, description), binding) in others.iter().zip(1..) {
        buffers += &format!(", {{Name: {name}, {description}}}");
        resources +=
            &format!(", {{Name: {name}, Kind: {kind}, VulkanBinding: {{Binding: {binding}}}}}");
    }
    let shaders = "Shaders: [{Stage: Compute, Entry: main}]";
    run(
        &format!(
            "{shaders}\nBuffers: [{buffers}]\nDescriptorSets: [{{Resources: [{resources}]}}]\n"
        ),
        &[shader],
    )
}

/// What `body` leaves in the buffer, of which each lane has `share` words.
fn computed(options: &Options, share: usize, data: &[u32], body: &str) -> Vec<u32> {
    words(
        &dispatch(&compile(&compute("", data.len() / share, 4 * share, body), options), data, &[]),
        "data",
    )
}
