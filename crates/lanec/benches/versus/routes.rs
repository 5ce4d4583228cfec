//! What is compiled to what, and by which commands.

use std::path::Path;
use std::process::Command;

use crate::shaders::{self, Shader};
use crate::{Arguments, Result};

pub(crate) const LANEC: &str = env!("CARGO_BIN_EXE_lanec");

/// The driver over DXC's library that `scripts/install-tools` builds.
pub(crate) const DXC: &str = "dxcdrv";

const CLANG_FLAGS: [&str; 4] = ["-O2", "-w", "-Wno-error=incompatible-pointer-types", "-c"];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Route {
    /// HLSL, beside DXC
    Hlsl,
    /// OpenCL C to SPIR-V, beside clang 22
    Opencl,
    /// What clang 22 makes of OpenCL C, from LLVM IR to SPIR-V, beside llc 22
    Llc,
    /// The same for clang 19, beside the Khronos translator, which reads no later module. Needs
    /// `clang-19`
    Translator,
}

impl Route {
    pub(crate) fn peer(self) -> &'static str {
        match self {
            Route::Hlsl => "DXC",
            Route::Opencl => "clang",
            Route::Llc => "llc",
            Route::Translator => "llvm-spirv",
        }
    }

    pub(crate) fn find(self, arguments: &Arguments) -> Result<Vec<Shader>> {
        if self == Route::Hlsl || arguments.folder.is_file() {
            return shaders::find(arguments);
        }
        let mut kernels = Vec::new();
        for entry in walkdir::WalkDir::new(&arguments.folder).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "cl") {
                kernels.push(Shader { path, flags: arguments.flags.clone() });
            }
        }
        Ok(kernels.into_iter().step_by(arguments.every.get()).collect())
    }

    /// lanec's command, then the peer's. The output's path is to follow.
    pub(crate) fn commands(self, source: &Shader, scratch: &Path) -> Result<Vec<Vec<String>>> {
        let path = source.path.to_string_lossy();
        let given: Vec<&str> = source.flags.iter().map(String::as_str).chain([&*path]).collect();
        let words =
            |parts: &[&[&str]]| parts.concat().into_iter().map(String::from).collect::<Vec<_>>();
        let lanec = [LANEC, "compile", "-t", "opencl", "-w"];
        Ok(match self {
            Route::Hlsl => vec![
                words(&[&[LANEC, "dxc"], &given, &["-Fo"]]),
                words(&[&[DXC], &given, &["-Fo"]]),
            ],
            Route::Opencl => vec![
                words(&[&lanec, &given, &["-o"]]),
                words(&[&["clang-22", "--target=spirv64"], &CLANG_FLAGS, &given, &["-o"]]),
            ],
            Route::Llc => {
                let text = emit_llvm(
                    &["clang-22", "--target=spirv64", "-S"],
                    &given,
                    &scratch.join("input.ll"),
                )?;
                vec![
                    words(&[&lanec, &[&text, "-o"]]),
                    words(&[&["llc-22", "-O0", "-filetype=obj", &text, "-o"]]),
                ]
            }
            Route::Translator => {
                let text = emit_llvm(
                    &["clang-19", "--target=spir64", "-S"],
                    &given,
                    &scratch.join("input.ll"),
                )?;
                let bitcode =
                    emit_llvm(&["clang-19", "--target=spir64"], &given, &scratch.join("input.bc"))?;
                vec![words(&[&lanec, &[&text, "-o"]]), words(&[&["llvm-spirv-19", &bitcode, "-o"]])]
            }
        })
    }
}

fn emit_llvm(clang: &[&str], given: &[&str], output: &Path) -> Result<String> {
    let mut command = Command::new(clang[0]);
    command.args(&clang[1..]).args(CLANG_FLAGS).args(given).arg("-emit-llvm").arg("-o").arg(output);
    match command.status().map_err(|cause| format!("cannot start {}: {cause}", clang[0]))?.success()
    {
        true => Ok(output.to_string_lossy().into_owned()),
        false => Err(format!("{} refuses it", clang[0]).into()),
    }
}
