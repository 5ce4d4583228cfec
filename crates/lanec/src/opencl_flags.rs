//! The build options of OpenCL's specification.

use lanec_source::MacroOption;

use crate::Options;
use crate::unused::Reach;

pub(crate) fn apply(
    flags: &mut dyn Iterator<Item = &str>,
    options: &mut Options,
) -> Result<(), String> {
    while let Some(flag) = flags.next() {
        let names = ["-D", "-I", "--spirv-version", "--address-bits", "--spec-constant"];
        let Some((name, joined)) =
            names.into_iter().find_map(|name| Some((name, flag.strip_prefix(name)?)))
        else {
            apply_switch(flag, options)?;
            continue;
        };
        let value = match joined {
            "" => flags.next().ok_or(format!("`{name}` needs a value"))?,
            _ => joined.strip_prefix('=').filter(|_| name.starts_with("--")).unwrap_or(joined),
        };
        match (name, value.strip_prefix("1.").and_then(|minor| minor.parse().ok()), value) {
            ("-D", ..) => options.macros.push(MacroOption::Define(value.into())),
            ("-I", ..) => options.include_folders.push(value.into()),
            ("--spirv-version", Some(minor @ 0..=6), _) => {
                options.kernel_spirv_version = Some(minor)
            }
            ("--spirv-version", ..) => {
                return Err(format!("`{value}` is not a version of SPIR-V from 1.0 to 1.6"));
            }
            ("--spec-constant", ..) => {
                let given = value
                    .split_once('=')
                    .and_then(|(id, value)| Some((id.parse().ok()?, value.into())));
                options
                    .specializations
                    .push(given.ok_or(format!("`{name}` takes `ID=VALUE`, not `{value}`"))?);
            }
            (.., "32") => options.opencl.address_bits = 32,
            (.., "64") => options.opencl.address_bits = 64,
            _ => return Err(format!("addresses have 32 or 64 bits, not `{value}`")),
        }
    }
    Ok(())
}

fn apply_switch(flag: &str, options: &mut Options) -> Result<(), String> {
    match flag {
        "-w" => options.warnings.ignore_all = true,
        "-Werror" => options.warnings.as_errors = true,
        "-g" => options.debug.is_on = true,
        "-cl-opt-disable" => options.optimization = Some(0),
        _ if options.floats.apply_opencl_option(flag) => {}
        _ => options.opencl.apply(flag)?,
    }
    let reach = match flag {
        "-cl-fp32-correctly-rounded-divide-sqrt" | "-cl-denorms-are-zero" => Reach::AmdgpuKernels,
        "-cl-single-precision-constant" => Reach::OpenClC,
        _ if flag.starts_with("-cl-std=") => Reach::OpenClC,
        // The other options are obeyed by every target, or only permit an optimisation.
        _ => return Ok(()),
    };
    options.narrow_flags.push((flag.into(), reach));
    Ok(())
}
