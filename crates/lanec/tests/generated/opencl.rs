//! OpenCL C: the source through PoCL's own clang, lanec's SPIR-V on PoCL with and without the
//! optimiser, and lanec's AMDGPU code in the emulator.

#[path = "../opencl/device.rs"]
mod device;
mod generator;
#[path = "../amdgpu/gpu.rs"]
mod gpu;

use std::panic::catch_unwind;

use lanec::{Compiler, Options, Source, Target};

use crate::device::{Code, run};
use crate::generator::{LANES, Language, Outcomes, Tally, difference, generate, inputs, seeds};

/// The driver takes long to start on a kernel, so one calls several programs.
const BATCH: usize = 10;
/// For the results, and then for each program's memory.
const REGION_WORDS: usize = 8192;

fn outcomes(programs: &str, seeds: &[u64]) -> Outcomes {
    let calls = (1..).zip(seeds).map(|(region, seed)| {
        format!(
            "data[{} + lane] = p{seed}_run(lane, data + {});",
            (region - 1) * LANES,
            region * REGION_WORDS
        )
    });
    let calls: String = calls.collect();
    // This keeps the programs from PoCL's work-group passes, which move loads past stores and crash on some loops.
    let apart =
        |seed| format!("__attribute__((noinline)) uint p{seed}_run(uint, global uint *);\n");
    let programs = seeds.iter().map(apart).collect::<String>() + programs;
    let text = format!(
        "{programs}\nkernel void test(global uint *data) {{ uint lane = get_global_id(0); {calls} }}"
    );
    let words = |code: Code| {
        let launch = || {
            let mut words = inputs(REGION_WORDS).repeat(seeds.len() + 1);
            run::<()>(code, "test", [LANES, 1], &mut words, None);
            words[..seeds.len() * LANES].to_vec()
        };
        catch_unwind(launch).map_err(|_| "the driver cannot build it".to_owned())
    };
    let lanec = |level| {
        let output = Compiler::new().compile(
            &Source::new("a.cl", &text),
            &Options::new(Target::OpenCl).optimization(level),
        );
        words(Code::Module(output.map_err(|error| error.to_string())?.bytes()))
    };
    let emulated = || {
        let mut words = inputs(REGION_WORDS).repeat(seeds.len() + 1);
        let mut gpu = gpu::Gpu::compile(&Source::new("a.cl", &text), &gpu::options(""));
        gpu.run("test", [&[LANES as u32]; 2], &[], &mut words);
        words[..seeds.len() * LANES].to_vec()
    };
    let amdgpu = || catch_unwind(emulated).map_err(|_| "it has a fault".to_owned());
    match words(Code::Source(&text, "-w")) {
        refusal @ Err(_) => vec![("clang", refusal)],
        words => {
            vec![("clang", words), ("-O0", lanec(0)), ("-O3", lanec(3)), ("gfx1100", amdgpu())]
        }
    }
}

#[test]
fn lanec_and_clang_agree() {
    let mut tally = Tally::default();
    for batch in seeds(0..20).collect::<Vec<_>>().chunks(BATCH) {
        let programs: Vec<String> =
            batch.iter().map(|&seed| generate(Language::OpenCl, seed)).collect();
        let together = outcomes(&programs.concat(), batch);
        if together[0].1.is_ok() && difference(&together).is_none() {
            tally.compared += batch.len();
            continue;
        }
        let known = tally.different.len();
        for (&seed, program) in batch.iter().zip(&programs) {
            tally.judge(seed, program, |text| outcomes(text, &[seed]));
        }
        assert!(
            difference(&together).is_none() || tally.different.len() > known,
            "{batch:?} differ only together"
        );
    }
    tally.conclude();
}
