//! The arguments that every subcommand which compiles shares, and the names of the library's
//! choices.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use lanec_source::MacroOption;

use crate::{Error, FloatMode, Options, Stage, Target};

pub(super) const FLOAT_MODES: &[(&str, FloatMode)] = &[
    ("default", FloatMode::Default),
    ("relaxed", FloatMode::Relaxed),
    ("flush-denormals", FloatMode::FlushDenormals),
];
pub(super) const STAGES: &[(&str, Stage)] = &[
    ("compute", Stage::Compute),
    ("vertex", Stage::Vertex),
    ("hull", Stage::Hull),
    ("domain", Stage::Domain),
    ("geometry", Stage::Geometry),
    ("pixel", Stage::Pixel),
    ("amplification", Stage::Amplification),
    ("mesh", Stage::Mesh),
    ("ray-generation", Stage::RayGeneration),
    ("intersection", Stage::Intersection),
    ("any-hit", Stage::AnyHit),
    ("closest-hit", Stage::ClosestHit),
    ("miss", Stage::Miss),
    ("callable", Stage::Callable),
];

/// Parses a choice by its name. Deriving this would put clap into the library's interface.
pub(super) fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| *name)).try_map(|given| {
        choices
            .iter()
            .find(|(name, _)| *name == given)
            .map(|(_, value)| *value)
            .ok_or("unknown name")
    })
}

pub(super) fn parse_target(name: &str) -> Result<Target, String> {
    name.parse().map_err(|error: Error| error.diagnostics[0].message().to_owned())
}

#[derive(clap::Args)]
#[command(next_help_heading = "Compilation")]
pub(super) struct SourceArguments {
    /// Define a macro, as 1 if it has no body
    #[arg(short = 'D', value_name = "NAME[=BODY]")]
    defines: Vec<String>,
    /// Undefine a macro, after all the definitions
    #[arg(short = 'U', value_name = "NAME")]
    undefines: Vec<String>,
    /// Search this folder for includes
    #[arg(short = 'I', value_name = "FOLDER")]
    include_folders: Vec<PathBuf>,
    /// The optimiser's effort, from 0 to 3 [default: 3, and 0 between LLVM IR and SPIR-V]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(..=3), overrides_with = "optimization")]
    optimization: Option<u8>,
    /// Add debug information
    #[arg(short = 'g')]
    debug_info: bool,
    /// `-Werror` makes warnings errors, and `-Wno-NAME` silences one
    #[arg(short = 'W', value_name = "WARNING")]
    warnings: Vec<String>,
    /// Silence all warnings
    #[arg(short = 'w')]
    no_warnings: bool,
    /// Flags as DXC spells them, such as `-HV 2018` or `-fvk-use-dx-layout`
    #[arg(last = true, value_name = "DXC_FLAGS")]
    dxc_flags: Vec<String>,
}

impl SourceArguments {
    pub(super) fn apply(&self, mut options: Options) -> Result<Options, Error> {
        options.macros.extend(self.defines.iter().cloned().map(MacroOption::Define));
        options.macros.extend(self.undefines.iter().cloned().map(MacroOption::Undefine));
        options.include_folders.clone_from(&self.include_folders);
        options.warnings.ignore_all = self.no_warnings;
        options.style = super::messages::MessageFormat::Human.style();
        if let Some(level) = self.optimization {
            options = options.optimization(level);
        }
        let warnings = self.warnings.iter().map(|warning| format!("-W{warning}"));
        options.debug_info(self.debug_info).dxc_flags(warnings)?.dxc_flags(&self.dxc_flags)
    }
}
