//! Links what a module calls from ROCm's device libraries.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::llvm::Module;
use crate::{Error, Options, WaveSize};

/// What the libraries' math may assume. The default is exact.
#[derive(Clone, Copy, Debug, Default)]
pub struct MathMode {
    pub flush_denormals: bool,
    pub finite_only: bool,
    pub unsafe_math: bool,
    pub approximate_sqrt: bool,
}

/// The libraries, each before those that it calls.
const LINK_ORDER: [&str; 4] = ["opencl.bc", "ocml.bc", "ockl.bc", "ocml.bc"];

/// Whether a library may define a name. OpenCL's built-ins are mangled, and its helpers have
/// reserved names.
fn may_define(library: &str, name: &str) -> bool {
    match name.get(..6) {
        Some("__ocml") => library == "ocml.bc",
        Some("__ockl") => library == "ockl.bc",
        Some("__oclc") => false,
        // This function has moved between ROCm's releases.
        _ if name == "__printf_alloc" => library != "ocml.bc",
        _ => library == "opencl.bc" && (name.starts_with("__") || name.starts_with("_Z")),
    }
}

fn locate(named: Option<&Path>, needed: &str) -> Result<PathBuf, Error> {
    let named = named
        .map(PathBuf::from)
        .or_else(|| std::env::var_os("ROCM_DEVICE_LIBS").map(PathBuf::from));
    let roots = std::env::var_os("ROCM_PATH").map(PathBuf::from).into_iter();
    let roots = roots.chain(
        ["/opt/rocm", "/usr/lib", "/usr/lib64", "/usr/lib/x86_64-linux-gnu"].map(PathBuf::from),
    );
    let mut usual = roots
        .flat_map(|root| ["amdgcn/bitcode", "lib/amdgcn/bitcode"].map(|folder| root.join(folder)));
    named.or_else(|| usual.find(|folder| folder.is_dir())).ok_or_else(|| {
        Error::Unavailable(format!(
            "`{needed}` needs ROCm's device libraries; install rocm-device-libs, \
             or name their folder with --device-libs or ROCM_DEVICE_LIBS"
        ))
    })
}

fn control_constant(name: &str, options: &Options, abi_version: u64) -> Option<u64> {
    let Options { math, target, .. } = options;
    Some(match name.strip_prefix("__oclc_")? {
        "daz_opt" => math.flush_denormals.into(),
        "finite_only_opt" => math.finite_only.into(),
        "unsafe_math_opt" => math.unsafe_math.into(),
        "correctly_rounded_sqrt32" => (!math.approximate_sqrt).into(),
        "wavefrontsize64" => (target.wave_size() == WaveSize::Wave64).into(),
        "wavefrontsize_log2" => (target.wave_size() as u32).ilog2().into(),
        "ISA_version" => target.processor().isa_version(),
        "ABI_version" => abi_version,
        _ => return None,
    })
}

/// Links the libraries that the module needs, and gives their files. No file is touched if it needs
/// none.
pub(crate) fn link(
    module: &mut Module,
    options: &Options,
    abi_version: u64,
) -> Result<Vec<PathBuf>, Error> {
    let globals = module.functions().chain(module.variables());
    let own: HashSet<String> =
        globals.filter(|global| global.is_defined()).map(|global| global.name()).collect();
    let mut linked = Vec::new();
    for library in LINK_ORDER {
        let wanted = module
            .functions()
            .filter(|it| !it.is_defined() && it.is_used())
            .map(|function| function.name());
        let Some(needed) = { wanted }.find(|name| may_define(library, name)) else { continue };
        let file = locate(options.device_libraries.as_deref(), &needed)?.join(library);
        module.link_library(&file)?;
        linked.push(file);
    }
    for variable in module.variables().filter(|variable| !variable.is_defined()) {
        if let Some(value) = control_constant(&variable.name(), options, abi_version) {
            variable.define_constant(value);
        }
    }
    for global in module.functions().chain(module.variables()).filter(|global| global.is_defined())
    {
        let name = global.name();
        if !own.contains(&name) && !name.starts_with("llvm.") {
            global.internalise();
        }
    }
    Ok(linked)
}
