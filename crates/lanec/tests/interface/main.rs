//! The command and the library, as a user meets them.

mod amdgpu;
mod build;
mod clang_flags;
mod compile;
mod debugging;
mod dxc;
mod dxc_flags;
mod ignored;
mod kernel_limits;
mod library;
mod limits;
mod llvm;
mod manifest;
mod outputs;
mod reflection;
mod run;
#[cfg(unix)]
mod safe_builds;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const LANEC: &str = env!("CARGO_BIN_EXE_lanec");

/// LLVM IR that needs ROCm's device libraries.
const CALLS_OCML: &str = "declare float @__ocml_tan_f32(float)
    define amdgpu_kernel void @k(ptr addrspace(1) %p, float %x) {
        %y = call float @__ocml_tan_f32(float %x)
        store float %y, ptr addrspace(1) %p
        ret void
    }";
/// Stores `VALUE`, which is 7 unless it is defined.
const STORE: &str = "
#ifndef VALUE
#define VALUE 7
#endif
RWStructuredBuffer<uint> result;
[numthreads(1, 1, 1)] void main() { result[0] = VALUE; }
";

const WARNS: &str = "#define A 1\n#define A 2\n[numthreads(1, 1, 1)] void main() {}\n";

fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name)
}

/// A scratch folder in which commands run.
struct Project(tempfile::TempDir);

struct Answer {
    status: Option<i32>,
    out: Vec<u8>,
    err: String,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(shlex::split(arguments).unwrap()).current_dir(&self.0).stdin(Stdio::null());
        command
    }

    fn lanec(&self, arguments: &str) -> Answer {
        Answer::of(&mut self.command(LANEC, arguments))
    }

    /// The disassembly of a module that `spirv-val` accepts.
    fn validated(&self, name: &str, environment: &str) -> String {
        Answer::of(&mut self.command(
            "spirv-val",
            &format!("--target-env {environment} --scalar-block-layout {name}"),
        ))
        .succeeds();
        Answer::of(&mut self.command("spirv-dis", name)).succeeds()
    }

    /// Runs a shader that binds one buffer, and requires that it stores `value` there.
    #[track_caller]
    fn stores(&self, shader: &str, value: u32) {
        self.write("store.yaml", pipeline_expecting(value));
        self.lanec(&format!("run store.yaml {shader}")).succeeds();
    }
}

fn pipeline_expecting(value: u32) -> String {
    format!(
        "Shaders: [{{Stage: Compute, Entry: main}}]
Buffers: [{{Name: Out, Format: UInt32, FillSize: 4}}, {{Name: Wanted, Format: UInt32, Data: [{value}]}}]
Results: [{{Result: Stored, Rule: BufferExact, Actual: Out, Expected: Wanted}}]
DescriptorSets: [{{Resources: [{{Name: Out, Kind: RWStructuredBuffer, VulkanBinding: {{Binding: 0}}}}]}}]"
    )
}

impl Answer {
    fn of(command: &mut Command) -> Answer {
        let done = command.output().unwrap_or_else(|cause| {
            panic!("{command:?}: {cause}; scripts/test installs the tools")
        });
        Answer {
            status: done.status.code(),
            out: done.stdout,
            err: String::from_utf8(done.stderr).unwrap(),
        }
    }

    /// Gives standard output.
    #[track_caller]
    fn succeeds(&self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.err);
        String::from_utf8_lossy(&self.out).into_owned()
    }

    #[track_caller]
    fn fails(&self, message: &str) {
        assert_eq!(self.status, Some(1), "{}", self.err);
        assert_contains(&self.err, message);
    }
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
