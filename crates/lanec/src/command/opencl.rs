//! The arguments that only kernels take.

use std::ffi::OsString;

use crate::{Error, Options};

#[derive(clap::Args)]
#[command(next_help_heading = "OpenCL")]
pub(super) struct KernelArguments {
    /// A build option of OpenCL. One such as `-cl-std=CL2.0` or `-cl-fast-relaxed-math` may also
    /// stand alone
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    build_option: Vec<String>,
    /// The version of SPIR-V, from 1.0 to 1.6 [default: the lowest that serves]
    #[arg(long, value_name = "VERSION")]
    spirv_version: Option<String>,
    /// The width of an address: 32 or 64
    #[arg(long, value_name = "BITS", default_value = "64")]
    address_bits: String,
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
            .chain(["--address-bits", &self.address_bits]);
        let constants =
            self.spec_constant.iter().flat_map(|constant| ["--spec-constant", constant]);
        options.opencl_flags(version.chain(constants).chain(others))
    }
}

/// clap would read OpenCL's options, which have one dash, as runs of letters.
pub(super) fn normalise(arguments: &mut [OsString]) {
    let mut is_value = false;
    for argument in arguments.iter_mut().take_while(|argument| *argument != "--") {
        let is_option = |text: &&str| {
            text.starts_with("-cl-") || matches!(*text, "-create-library" | "-enable-link-options")
        };
        if let Some(option) = argument.to_str().filter(is_option).filter(|_| !is_value) {
            *argument = format!("--build-option={option}").into();
        }
        is_value = argument == "--build-option";
    }
}
