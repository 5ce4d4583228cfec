//! Both languages in the emulator: the native AMDGPU back end against LLVM's.
//!
//! If `LANEC_KEEP` names a folder, each source and its native code object are left there.

mod generator;

use std::path::Path;
use std::sync::LazyLock;

use lanec::{AmdgpuBackend, Compiler, Options, Source};
use lanec_emulator::{Argument, Device, Launch};

use crate::generator::{LANES, Language, Outcomes, Tally, generate, inputs, seeds};

const PRELUDE: &str = include_str!("prelude.hlsli");
const BUFFER_WORDS: usize = 8192;
/// Nearly every program needs more vector registers than this.
const FEW_REGISTERS: u32 = 12;

static COMPILER: LazyLock<Compiler> = LazyLock::new(Compiler::new);

/// Gives the name and the text of a file with an entry point that calls the program.
fn with_entry(language: Language, program: &str, seed: u64) -> (&'static str, String) {
    match language {
        Language::OpenCl => {
            let head = "kernel void test(global uint *results, global uint *memory)";
            let body = format!("uint i = get_global_id(0); results[i] = p{seed}_run(i, memory);");
            ("opencl.cl", format!("{program}\n{head} {{ {body} }}"))
        }
        Language::Hlsl => {
            let head = format!("[numthreads({LANES}, 1, 1)] void test(uint i : SV_GroupIndex)");
            let body = format!("results[i] = p{seed}_run(i);");
            ("shader.hlsl", format!("{PRELUDE}\n{program}\n{head} {{ {body} }}"))
        }
    }
}

/// Gives each work-item's result.
fn run(language: Language, code_object: &[u8]) -> Result<Vec<u32>, lanec_emulator::Fault> {
    let mut device = Device::default();
    let program = device.load(code_object)?;
    let contents: Vec<u8> = inputs(BUFFER_WORDS).into_iter().flat_map(u32::to_le_bytes).collect();
    let [results, constants, table, memory] = [(); 4].map(|()| device.allocate(&contents));
    let address = Argument::address;
    let size = || Argument::Bytes((contents.len() as u32).to_le_bytes().into());
    let arguments = match language {
        Language::OpenCl => vec![address(results), address(memory)],
        Language::Hlsl => {
            let sized = |buffer| vec![address(buffer), size()];
            [sized(results), vec![address(constants)], sized(table), sized(memory)].concat()
        }
    };
    let group = [LANES as u32];
    device.run(&program, &Launch::new("test", &group, &group, &arguments))?;
    let words = device.contents(results).as_chunks().0.iter().take(LANES);
    Ok(words.map(|&word| u32::from_le_bytes(word)).collect())
}

fn outcomes(language: Language, program: &str, seed: u64) -> Outcomes {
    let (name, text) = with_entry(language, program, seed);
    let source = Source::new(name, &text);
    // A quarter of the programs are not optimised, so their calls and locals reach the back ends.
    let level = if seed % 4 == 3 { 0 } else { 2 };
    let llvm = Options::new("gfx1100".parse().unwrap()).entry("test").optimization(level);
    let mut native = llvm.clone().backend(AmdgpuBackend::Native);
    if seed % 5 == 1 {
        native = native.vector_registers(FEW_REGISTERS);
    }
    let words = |options: &Options, folder: Option<&Path>| {
        let output = COMPILER.compile(&source, options).map_err(|error| error.to_string())?;
        if let Some(folder) = folder {
            std::fs::write(folder.join(format!("{seed}-{name}")), &text).unwrap();
            std::fs::write(folder.join(format!("{seed}-{name}.hsaco")), output.bytes()).unwrap();
        }
        run(language, output.bytes()).map_err(|fault| format!("error: {fault}"))
    };
    let folder = std::env::var_os("LANEC_KEEP");
    let ours = words(&native, folder.as_deref().map(Path::new));
    vec![("LLVM", words(&llvm, None)), ("native", ours)]
}

fn compare(language: Language) {
    let mut tally = Tally::default();
    for seed in seeds(0..20) {
        tally.judge(seed, &generate(language, seed), |text| outcomes(language, text, seed));
    }
    tally.conclude();
}

#[test]
fn the_back_ends_agree_on_opencl_c() {
    compare(Language::OpenCl);
}

#[test]
fn the_back_ends_agree_on_hlsl() {
    compare(Language::Hlsl);
}

#[test]
fn a_vector_survives_a_switch() {
    let ways = outcomes(Language::Hlsl, include_str!("lost_vector.hlsl"), 0);
    assert!(ways[0].1.is_ok() && ways[0].1 == ways[1].1, "{ways:x?}");
}
