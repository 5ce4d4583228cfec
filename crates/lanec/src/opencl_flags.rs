//! The build options of OpenCL's specification, and those of clang that builds of kernels pass.

use lanec_source::MacroOption;

use crate::Options;
use crate::unused::Reach;

/// The options whose value is joined to them, or else is the next word.
const WITH_VALUES: [&str; 7] =
    ["-D", "-U", "-I", "-include", "--spirv-version", "--address-bits", "--spec-constant"];

/// These ask clang for what lanec always does.
const IDLE: [&str; 4] =
    ["-Xclang", "-finclude-default-header", "-fdeclare-opencl-builtins", "-nogpulib"];

pub(crate) fn apply(
    flags: &mut dyn Iterator<Item = &str>,
    options: &mut Options,
) -> Result<(), String> {
    while let Some(flag) = flags.next() {
        let Some((name, joined)) =
            WITH_VALUES.into_iter().find_map(|name| Some((name, flag.strip_prefix(name)?)))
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
            ("-U", ..) => options.macros.push(MacroOption::Undefine(value.into())),
            ("-I", ..) => options.include_folders.push(value.into()),
            ("-include", ..) => options.first_includes.push(value.into()),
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
        "-g" => options.debug.is_on = true,
        "-cl-opt-disable" => options.optimization = Some(0),
        "-c" => options.is_relocatable = true,
        "-O0" | "-O1" | "-O2" | "-O3" => options.optimization = flag[2..].parse().ok(),
        _ if flag.starts_with("-W") || flag.starts_with("-fdebug-prefix-map=") => {
            _ = crate::dxc::apply(&[flag], options)?
        }
        _ if IDLE.contains(&flag) || options.floats.apply_opencl_option(flag) => {}
        #[cfg(feature = "amdgpu")]
        _ if flag.starts_with("-m") => options.amdgpu.apply(flag)?,
        _ => options.opencl.apply(flag)?,
    }
    let reach = match flag.split('=').next().unwrap_or(flag) {
        "-cl-fp32-correctly-rounded-divide-sqrt" | "-cl-denorms-are-zero" => Reach::AmdgpuKernels,
        "-cl-single-precision-constant" | "-cl-std" | "-std" | "-cl-ext" | "-ffp-contract" => {
            Reach::OpenClC
        }
        "-mcumode" | "-mno-cumode" | "-mcode-object-version" => Reach::Amdgpu,
        // The other options are obeyed by every target, or only permit an optimisation.
        _ => return Ok(()),
    };
    options.narrow_flags.push((flag.into(), reach));
    Ok(())
}
