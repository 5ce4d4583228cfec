//! Whole pipelines, each from one source with several entry points. The description beside it has the expected results.

use std::path::Path;
use std::process::Command;

fn check(name: &str) {
    let stem = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/hlsl/stages").join(name);
    for flags in ["-O0", "-O3", "-O0 -- -fspv-debug=vulkan"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lanec"));
        command
            .args(["run", "--quiet"])
            .arg(stem.with_extension("yaml"))
            .arg(stem.with_extension("hlsl"))
            .args(flags.split(' '));
        let outcome = command.output().unwrap();
        assert!(
            outcome.status.success(),
            "{name} with {flags}: {}",
            String::from_utf8_lossy(&outcome.stderr)
        );
    }
}

tests_of_files!(geometry mesh pixel rays tessellation textures);
