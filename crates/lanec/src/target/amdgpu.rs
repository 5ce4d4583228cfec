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

/// What makes AMDGPU machine code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AmdgpuBackend {
    /// libLLVM, which serves every processor.
    #[default]
    Llvm,
    /// lanec's own, which is many times faster and needs nothing installed. It serves gfx11 in
    /// waves of 32 lanes, and its code has never run on a GPU.
    Native,
}

impl std::str::FromStr for AmdgpuBackend {
    type Err = crate::Error;

    fn from_str(name: &str) -> Result<Self, crate::Error> {
        match name {
            "llvm" => Ok(AmdgpuBackend::Llvm),
            "native" => Ok(AmdgpuBackend::Native),
            _ => Err(crate::Error::new(format!("a back end is `llvm` or `native`, not `{name}`"))),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) backend: AmdgpuBackend,
    pub(crate) vector_registers: Option<u32>,
    pub(crate) wave_size: Option<u32>,
    pub(crate) device_libraries: Option<PathBuf>,
    pub(crate) verify: bool,
    is_in_cu_mode: bool,
    code_object_version: Option<u8>,
}

impl Options {
    /// Takes one of clang's options for the machine.
    pub(crate) fn apply(&mut self, option: &str) -> Result<(), String> {
        match option.split_once('=').unwrap_or((option, "")) {
            ("-mwavefrontsize64", "") => self.wave_size = Some(64),
            ("-mno-wavefrontsize64", "") => self.wave_size = Some(32),
            ("-mcumode", "") => self.is_in_cu_mode = true,
            ("-mno-cumode", "") => self.is_in_cu_mode = false,
            ("-mcode-object-version", version @ ("4" | "5" | "6")) => {
                self.code_object_version = version.parse().ok()
            }
            ("-mcode-object-version", other) => {
                return Err(format!("a code object's version is 4, 5 or 6, not `{other}`"));
            }
            ("-mcpu", name) => return Err(format!("a processor is a target: pass `-t {name}`")),
            _ => return Err(format!("`{option}` is not an option that lanec has for AMDGPU")),
        }
        Ok(())
    }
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

/// The target with the caller's choices. Where the caller names no wave size, `preferred` does.
pub(super) fn configured(
    target: &AmdgpuTarget,
    options: &crate::Options,
    preferred: Option<WaveSize>,
) -> Result<lanec_amdgpu::Target, Error> {
    let Options { wave_size, is_in_cu_mode, code_object_version, .. } = options.amdgpu;
    let wave_size = match wave_size {
        None => preferred.unwrap_or(target.0.wave_size()),
        Some(32) => WaveSize::Wave32,
        Some(64) => WaveSize::Wave64,
        Some(other) => {
            return Err(Error::Target(format!("a wave has 32 or 64 lanes, not {other}")));
        }
    };
    let target = target.0.clone().with_wave_size(wave_size)?.with_cu_mode(is_in_cu_mode);
    code_object_version.into_iter().try_fold(target, lanec_amdgpu::Target::with_code_object_version)
}

pub(super) fn predefined_macro(
    target: &AmdgpuTarget,
    options: &crate::Options,
    name: &str,
) -> Option<Predefined> {
    if !name.starts_with("__") && !name.starts_with("FP_") {
        return None;
    }
    // Options that do not fit the target are reported when its code is written.
    let configured = configured(target, options, None);
    let body = configured.as_ref().unwrap_or(&target.0).predefined_macro(name)?;
    Some(Predefined::Object(body.into()))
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
    let given = compilation.options;
    for limits in module.entry_points.iter_mut().map(|entry| &mut entry.modes.limits) {
        limits.vector_registers = limits.vector_registers.or(given.amdgpu.vector_registers);
    }
    if given.amdgpu.backend == AmdgpuBackend::Llvm {
        let text = as_llvm(compilation, module, &options)?;
        return generate(compilation, vec![text], &options);
    } else if given.emit == Emit::Llvm {
        return compilation.fail("the native back end makes no LLVM IR: pass `--backend llvm`");
    }
    let output = compilation.timed("native back end", |context| {
        let sources = given.debug.sources(&context.sources);
        lanec_amdgpu::compile_natively(&mut module, &options, sources.as_ref())
    });
    let output = compilation.accept(output)?;
    compilation.statistics = output.statistics.iter().map(describe).collect();
    Some(output.bytes)
}

fn as_llvm(
    compilation: &mut Compilation,
    mut module: Module,
    options: &lanec_amdgpu::Options,
) -> Option<String> {
    let given = compilation.options;
    let text = compilation.timed("LLVM writer", |context| {
        let sources = given.debug.sources(&context.sources);
        lanec_amdgpu::write_llvm(&mut module, options, sources.as_ref())
            .map(|tree| lanec_llvm::print(&tree))
    });
    compilation.accept(text)
}

/// Has LLVM link modules from elsewhere, and perhaps one of ours. It trusts its input, so they are
/// always verified.
#[cfg(feature = "llvm")]
pub(super) fn write_foreign(
    compilation: &mut Compilation,
    trees: &[lanec_llvm::tree::Module],
    module: Option<Module>,
    target: &AmdgpuTarget,
) -> Option<Vec<u8>> {
    let mut texts: Vec<String> = trees.iter().map(lanec_llvm::print).collect();
    let required: Vec<_> = trees.iter().flat_map(lanec_llvm::required_wave_sizes).collect();
    let wants_64 = texts.iter().any(|text| text.contains("+wavefrontsize64"))
        || required.iter().any(|kernel| kernel.1 == 64);
    let wave_size = if wants_64 { WaveSize::Wave64 } else { target.0.wave_size() };
    let options = backend_options(compilation, target, wave_size)?;
    let lanes = options.target.wave_size() as u32;
    if let Some((name, _)) = required.iter().find(|kernel| kernel.1 != lanes) {
        return compilation.fail(format!("`{name}` does not allow waves of {lanes} lanes"));
    }
    if let Some(mut module) = module {
        compilation.optimize(&mut module)?;
        texts.push(as_llvm(compilation, module, &options)?);
    }
    generate(compilation, texts, &lanec_amdgpu::Options { verify: true, ..options })
}

fn generate(
    compilation: &mut Compilation,
    mut texts: Vec<String>,
    options: &lanec_amdgpu::Options,
) -> Option<Vec<u8>> {
    if compilation.options.emit == Emit::Llvm {
        return match texts.len() {
            1 => texts.pop(),
            _ => with_llvm(compilation, "LLVM", |backend| backend.link_to_text(texts, options)),
        }
        .map(String::into_bytes);
    }
    let output = with_llvm(compilation, "LLVM", |backend| backend.compile_all(texts, options))?;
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
    let target = configured(target, given, Some(preferred));
    let freedoms = given.floats.granted;
    Some(lanec_amdgpu::Options {
        target: target.map_or_else(|error| compilation.fail(error.to_string()), Some)?,
        emit: if given.emit == Emit::Assembly {
            lanec_amdgpu::Emit::Assembly
        } else if given.is_relocatable {
            lanec_amdgpu::Emit::Relocatable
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
