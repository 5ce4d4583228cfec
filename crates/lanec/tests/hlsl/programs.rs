//! Shaders that check themselves. Each `CHECK` must run and hold, with and without the optimiser, and with its
//! operands known to the compiler and hidden from it. Each `// flags:` line of a program is one more way to compile it.

use std::path::Path;
use std::sync::LazyLock;

use lanec::{Compiler, Source};
use lanec_run::{Device, DeviceOptions, Pipeline};

static DEVICE: LazyLock<Device> =
    LazyLock::new(|| Device::open(&DeviceOptions::default()).unwrap());

const HELD: u32 = 1;

fn check(name: &str) {
    run(name, &|path, flags| {
        let options = crate::options(&format!("-T cs_6_8 {flags}"));
        let module = Compiler::new()
            .compile(&Source::file(path), &options)
            .unwrap_or_else(|error| panic!("{error}"));
        crate::validate(module.bytes());
        module.bytes().to_vec()
    });
}

/// `compile` gives the SPIR-V for a file and some flags.
pub(crate) fn run(name: &str, compile: &dyn Fn(&Path, &str) -> Vec<u8>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/hlsl/programs");
    let path = folder.join(name).with_extension("hlsl");
    let text = std::fs::read_to_string(&path).unwrap();
    let ramp = format!("{:?}", (0..256).collect::<Vec<_>>());
    let description =
        std::fs::read_to_string(folder.join("pipeline.yaml")).unwrap().replace("RAMP", &ramp);
    let variants: Vec<&str> =
        text.lines().filter_map(|line| line.strip_prefix("// flags:")).collect();
    for flags in if variants.is_empty() { vec![""] } else { variants } {
        for mode in ["-O0 -DHIDDEN", "-O3 -DHIDDEN", "-O3"] {
            let module = compile(&path, &format!("{flags} {mode}"));
            let mut pipeline = Pipeline::parse(&description).unwrap();
            DEVICE.run(&mut pipeline, &[&module]).unwrap();

            let outcomes = pipeline
                .buffer("Outcomes")
                .unwrap()
                .as_chunks()
                .0
                .iter()
                .map(|&word| u32::from_le_bytes(word));
            let lines = text.lines().map(str::trim).zip(outcomes.skip(1)).zip(1..);
            let checks: Vec<_> = lines
                .filter(|((line, _), _)| line.starts_with("CHECK") || line.starts_with("NEAR"))
                .collect();
            let failed: Vec<_> =
                checks.iter().filter(|((_, outcome), _)| *outcome != HELD).collect();
            assert!(
                !checks.is_empty() && failed.is_empty(),
                "{name} with {flags} {mode}: {failed:?}"
            );
        }
    }
}

tests_of_files! {
    arguments arithmetic bit_functions control_flow float_functions half_words initializers layout legacy literals loose_globals
    matrices numbered_builtins overloads precision products registers resources statics structs templates waves
    binding fall_through literal_choices lookup matrix_order outside_members calls inline_spirv long_vectors more_templates
    nested_labels quads whole_powers byte_atomics
}
