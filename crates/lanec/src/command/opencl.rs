//! The arguments that only kernels take.

use std::ffi::OsString;

use crate::{Error, Options};

#[derive(clap::Args)]
#[command(next_help_heading = "OpenCL")]
pub(super) struct KernelArguments {
    /// An option of OpenCL or clang. It may also stand alone, as may `-cl-*`, `-std=`, `-include`,
    /// `-c`, `-ffp-contract=`, `-mcumode`, `-mwavefrontsize64` and `-mcode-object-version=`
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    build_option: Vec<String>,
    /// Such options in one string, as `clBuildProgram` takes them
    #[arg(long, value_name = "STRING", allow_hyphen_values = true)]
    build_options: Vec<String>,
    /// The version of SPIR-V, from 1.0 to 1.6 [default: the lowest that serves]
    #[arg(long, value_name = "VERSION")]
    spirv_version: Option<String>,
    /// The width of an address: 32 or 64 [default: 64]
    #[arg(long, value_name = "BITS")]
    address_bits: Option<String>,
    /// Set a specialisation constant of a source in SPIR-V
    #[arg(long, value_name = "ID=VALUE")]
    spec_constant: Vec<String>,
}

impl KernelArguments {
    pub(super) fn apply(&self, options: Options) -> Result<Options, Error> {
        let version = self.spirv_version.iter().flat_map(|version| ["--spirv-version", version]);
        let others = self
            .build_option
            .iter()
            .map(String::as_str)
            .chain(self.address_bits.iter().flat_map(|bits| ["--address-bits", bits]));
        let constants =
            self.spec_constant.iter().flat_map(|constant| ["--spec-constant", constant]);
        let options = options.opencl_flags(version.chain(constants).chain(others))?;
        self.build_options.iter().try_fold(options, |options, text| options.build_options(text))
    }
}

/// The starts of the options that clap would read as runs of letters, since they have one dash.
const PREFIXES: [&str; 9] =
    ["-cl-", "-create-", "-enable-", "-std=", "-include", "-f", "-m", "-Xclang", "-nogpulib"];

/// Gives such options to `--build-option`, and an argument that holds several to `--build-options`.
pub(super) fn normalise(arguments: &mut [OsString]) {
    let mut previous = OsString::new();
    for argument in arguments.iter_mut().take_while(|argument| *argument != "--") {
        let previous = std::mem::replace(&mut previous, argument.clone());
        let Some(text) = argument.to_str() else { continue };
        let is_option = text == "-c" || PREFIXES.iter().any(|prefix| text.starts_with(prefix));
        // `-DNAME=a b` and `-Ia folder` are single options.
        let is_list = text.trim().split_once(char::is_whitespace).is_some_and(|(first, _)| {
            is_option || matches!(first, "-D" | "-I" | "-U" | "-w" | "-Werror")
        });
        if previous == "--build-option" || previous == "--build-options" {
            continue;
        } else if is_list {
            *argument = format!("--build-options={text}").into();
        } else if is_option || previous == "-include" {
            *argument = format!("--build-option={text}").into();
        }
    }
}
