//! The IR, or LLVM's, to AMDGPU code objects.

use std::path::PathBuf;
use std::sync::OnceLock;

use lanec_amdgpu::{Backend, Error, MathMode, WaveSize};
use lanec_ir::{Flags, Module};
use lanec_source::{Diagnostic, Predefined, Span};

use crate::Emit;
use crate::compilation::Compilation;
use crate::reflection::Placement;

/// An AMD processor with the settings of its features. [`Target`](crate::Target) parses one from a target ID such as
/// `gfx1100` or `gfx90a:xnack-`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AmdgpuTarget(pub(crate) lanec_amdgpu::Target);

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) wave_size: Option<u32>,
    pub(crate) device_libraries: Option<PathBuf>,
    pub(crate) verify: bool,
}

/// libLLVM, which is opened when it is first needed.
#[derive(Default)]
pub(crate) struct Llvm {
    pub(crate) path: Option<PathBuf>,
    backend: OnceLock<Result<Backend, Error>>,
}

pub(crate) fn with_llvm<T>(
    compilation: &mut Compilation,
    pass: &'static str,
    work: impl FnOnce(&Backend) -> Result<T, Error>,
) -> Option<T> {
    let Llvm { path, backend } = &compilation.compiler.llvm;
    let load = || {
        Backend::load(
            path.clone().or_else(|| std::env::var_os("LANEC_LLVM").map(PathBuf::from)).as_deref(),
        )
    };
    let outcome = compilation
        .timed(pass, |_| work(backend.get_or_init(load).as_ref().map_err(Error::clone)?));
    let file = backend.get().and_then(|backend| backend.as_ref().ok()?.file());
    compilation.libraries.extend(file.map(PathBuf::from));
    let source = compilation.source.name.display();
    match outcome {
        Ok(made) => Some(made),
        Err(Error::Llvm(reason) | Error::Fatal(reason)) => {
            compilation.fail(format!("LLVM cannot compile `{source}`: {reason}"))
        }
        Err(error) => compilation.fail(error.to_string()),
    }
}

pub(super) fn predefined_macro(target: &AmdgpuTarget, name: &str) -> Option<Predefined> {
    let word = name.strip_prefix("__")?.strip_suffix("__")?;
    (matches!(word, "AMDGPU" | "AMDGCN") || word == target.0.processor().name)
        .then(|| Predefined::Object("1".into()))
}

pub(super) fn write(
    compilation: &mut Compilation,
    mut module: Module,
    target: &AmdgpuTarget,
) -> Option<Vec<u8>> {
    compilation.reflect(&module, || Ok(Placement::default()))?;
    let mut options = backend_options(
        compilation,
        target,
        lanec_amdgpu::preferred_wave_size(&module, &target.0),
    )?;
    let entries = &module.entry_points;
    options.math.flush_denormals |=
        !entries.is_empty() && entries.iter().all(|entry| entry.modes.flushes_denormals);
    let text = compilation.timed("LLVM writer", |_| {
        lanec_amdgpu::write_llvm(&mut module, &options).map(|tree| lanec_llvm::print(&tree))
    });
    let text = compilation.accept(text)?;
    generate(compilation, text, &options)
}

/// LLVM trusts its input, so IR from elsewhere is always verified.
#[cfg(feature = "llvm")]
pub(super) fn write_foreign(
    compilation: &mut Compilation,
    tree: &lanec_llvm::tree::Module,
    text: String,
    target: &AmdgpuTarget,
) -> Option<Vec<u8>> {
    let required = lanec_llvm::required_wave_sizes(tree);
    let wants_64 =
        text.contains("+wavefrontsize64") || required.iter().any(|kernel| kernel.1 == 64);
    let wave_size = if wants_64 { WaveSize::Wave64 } else { target.0.wave_size() };
    let options = backend_options(compilation, target, wave_size)?;
    let lanes = options.target.wave_size() as u32;
    if let Some((name, _)) = required.iter().find(|kernel| kernel.1 != lanes) {
        return compilation.fail(format!("`{name}` does not allow waves of {lanes} lanes"));
    }
    generate(compilation, text, &lanec_amdgpu::Options { verify: true, ..options })
}

fn generate(
    compilation: &mut Compilation,
    text: String,
    options: &lanec_amdgpu::Options,
) -> Option<Vec<u8>> {
    if compilation.options.emit == Emit::Llvm {
        return Some(text.into_bytes());
    }
    let output = with_llvm(compilation, "LLVM", |backend| backend.compile(&text, options))?;
    for warning in output.warnings {
        compilation.context.diagnostics.push(Diagnostic::warning("llvm", Span::NONE, warning));
    }
    compilation.libraries.extend(output.libraries);
    compilation.statistics = output.statistics.iter().map(describe).collect();
    Some(output.bytes)
}

fn describe(kernel: &lanec_amdgpu::Statistics) -> String {
    format!(
        "{}: wave{}, {} VGPRs, {} AGPRs, {} SGPRs, {} spilled; bytes: {} LDS, {} scratch, {} code; parameters in SGPRs: {}\n",
        kernel.name,
        kernel.wave_size,
        kernel.vector_registers,
        kernel.accumulation_registers,
        kernel.scalar_registers,
        kernel.spilled_registers,
        kernel.lds_bytes,
        kernel.scratch_bytes,
        kernel.code_bytes,
        if kernel.scalar_parameters.is_empty() {
            "none".into()
        } else {
            kernel.scalar_parameters.join(", ")
        },
    )
}

fn backend_options(
    compilation: &mut Compilation,
    target: &AmdgpuTarget,
    preferred: WaveSize,
) -> Option<lanec_amdgpu::Options> {
    let given = compilation.options;
    let wave_size = match given.amdgpu.wave_size {
        None => preferred,
        Some(32) => WaveSize::Wave32,
        Some(64) => WaveSize::Wave64,
        Some(other) => return compilation.fail(format!("a wave has 32 or 64 lanes, not {other}")),
    };
    let target = target.0.clone().with_wave_size(wave_size);
    let freedoms = given.floats.granted;
    Some(lanec_amdgpu::Options {
        target: target.map_or_else(|error| compilation.fail(error.to_string()), Some)?,
        emit: if given.emit == Emit::Assembly {
            lanec_amdgpu::Emit::Assembly
        } else {
            lanec_amdgpu::Emit::CodeObject
        },
        verify: given.amdgpu.verify || cfg!(debug_assertions),
        device_libraries: given.amdgpu.device_libraries.clone(),
        math: MathMode {
            flush_denormals: given.floats.may_flush_denormals || given.floats.flushes_denormals,
            finite_only: freedoms.contains(Flags::NO_NANS | Flags::NO_INFINITIES),
            unsafe_math: freedoms.contains(Flags::ALLOW_APPROXIMATION),
            approximate_sqrt: !given.floats.exact_division_and_square_root,
        },
    })
}
