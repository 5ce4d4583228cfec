//! What the caller decides about a compilation.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use lanec_ir::Debugging;
use lanec_options::{FloatPolicy, debug, dxil, hlsl, opencl, vulkan};
use lanec_source::{MacroOption, Style, WarningPolicy};

use crate::unused::Reach;
use crate::{Error, Language, Part, Stage, Target, dxc};

/// The form of the output. It parses from the names that `lanec compile --emit` takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Emit {
    /// The binary that a driver loads.
    #[default]
    Binary,
    /// The binary's code as assembly text.
    Assembly,
    /// lanec's own IR after the optimiser, as text. Its form may change in any release.
    Ir,
    /// For AMDGPU, the LLVM IR that libLLVM would be given, as text. It needs no LLVM installed.
    Llvm,
    /// The source after the preprocessor.
    Preprocessed,
}

impl Emit {
    pub(crate) const NAMES: &[(&str, Emit)] = &[
        ("binary", Emit::Binary),
        ("asm", Emit::Assembly),
        ("llvm", Emit::Llvm),
        ("ir", Emit::Ir),
        ("preprocessed", Emit::Preprocessed),
    ];
}

impl FromStr for Emit {
    type Err = Error;

    fn from_str(name: &str) -> Result<Emit, Error> {
        choice("form of output", Emit::NAMES, name)
    }
}

/// The one of some choices that has a name. `what` says in an error what they are.
pub(crate) fn choice<T: Copy>(what: &str, choices: &[(&str, T)], name: &str) -> Result<T, Error> {
    choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
        Error::new(format!("unknown {what} `{name}`: expected one of {}", names.join(", ")))
    })
}

/// What float arithmetic may do, beyond what its language allows. HLSL's `precise` values stay
/// exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatMode {
    /// Arithmetic has only the freedoms that its language gives.
    #[default]
    Default,
    /// The sign of a zero may change, and a division may multiply by the reciprocal.
    Relaxed,
    /// The device counts denormal 32-bit floats as zero. For SPIR-V, it must have the float
    /// controls.
    FlushDenormals,
}

/// How to compile. One value serves any number of compilations.
///
/// ```
/// use lanec::{Options, Stage, Target};
///
/// let options = Options::new("vulkan1.3".parse::<Target>()?)
///     .entry("shade")
///     .stage(Stage::Pixel)
///     .define("SHADOWS", "1")
///     .include_folder("shaders/common")
///     .dxc_flags(["-enable-16bit-types", "-fvk-t-shift", "100", "0"])?;
/// # Ok::<(), lanec::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Options {
    pub(crate) target: Target,
    pub(crate) language: Option<Language>,
    pub(crate) emit: Emit,
    pub(crate) entry: Option<String>,
    pub(crate) stage: Option<Stage>,
    pub(crate) is_library: bool,
    pub(crate) macros: Vec<MacroOption>,
    pub(crate) include_folders: Vec<PathBuf>,
    /// The files that are included before the source.
    pub(crate) first_includes: Vec<String>,
    /// The output is for a linker, as `-c` asks.
    pub(crate) is_relocatable: bool,
    /// The default depends on the language and the target.
    pub(crate) optimization: Option<u8>,
    pub(crate) debug: debug::Options,
    pub(crate) reflect: bool,
    pub(crate) parts: Vec<Part>,
    pub(crate) floats: FloatPolicy,
    pub(crate) warnings: WarningPolicy,
    pub(crate) style: Style,
    pub(crate) time_passes: bool,
    pub(crate) hlsl: hlsl::Options,
    #[cfg(feature = "amdgpu")]
    pub(crate) amdgpu: crate::target::amdgpu::Options,
    pub(crate) vulkan: vulkan::Options,
    pub(crate) dxil: dxil::Options,
    /// The macro that holds the root signature.
    pub(crate) root_signature_macro: Option<String>,
    pub(crate) binding_table_macro: Option<String>,
    pub(crate) binding_table_file: Option<PathBuf>,
    /// The output is only the root signature in the macro that the entry point's name gives.
    pub(crate) is_root_signature: bool,
    pub(crate) opencl: opencl::Options,
    /// The minor version of SPIR-V that the OpenCL target writes.
    pub(crate) kernel_spirv_version: Option<u8>,
    /// The ID and the value, as text, of each specialisation constant to set in a SPIR-V source.
    pub(crate) specializations: Vec<(u32, String)>,
    /// The flags that were given and that only some languages or targets obey.
    pub(crate) narrow_flags: Vec<(String, Reach)>,
}

impl Options {
    /// Asks for a fully optimised binary. The language, the entry point and its stage are inferred.
    pub fn new(target: Target) -> Options {
        Options {
            target,
            language: None,
            emit: Emit::Binary,
            entry: None,
            stage: None,
            is_library: false,
            macros: Vec::new(),
            include_folders: Vec::new(),
            first_includes: Vec::new(),
            is_relocatable: false,
            optimization: None,
            debug: debug::Options::default(),
            reflect: false,
            parts: Vec::new(),
            floats: FloatPolicy::default(),
            warnings: WarningPolicy::default(),
            style: Style::Rich { colour: false },
            time_passes: false,
            hlsl: hlsl::Options::default(),
            #[cfg(feature = "amdgpu")]
            amdgpu: Default::default(),
            vulkan: vulkan::Options::default(),
            dxil: dxil::Options::default(),
            root_signature_macro: None,
            binding_table_macro: None,
            binding_table_file: None,
            is_root_signature: false,
            opencl: opencl::Options::default(),
            kernel_spirv_version: None,
            specializations: Vec::new(),
            narrow_flags: Vec::new(),
        }
    }

    /// Sets the language, which otherwise follows the extension of the source's name.
    pub fn language(self, language: Language) -> Self {
        Options { language: Some(language), ..self }
    }

    /// Sets the form of the output.
    pub fn emit(self, emit: Emit) -> Self {
        Options { emit, ..self }
    }

    /// Names the function to compile.
    pub fn entry(self, name: impl Into<String>) -> Self {
        Options { entry: Some(name.into()), ..self }
    }

    /// Sets the entry point's stage.
    pub fn stage(self, stage: Stage) -> Self {
        Options { stage: Some(stage), ..self }
    }

    /// Compiles every function that has a `[shader("...")]` attribute into one module, as ray
    /// tracing needs.
    pub fn library(self, is_library: bool) -> Self {
        Options { is_library, ..self }
    }

    /// Defines a macro. `name` may end in a list of parameters.
    pub fn define(mut self, name: &str, body: &str) -> Self {
        self.macros.push(MacroOption::Define(format!("{name}={body}")));
        self
    }

    /// Adds a folder to those that `#include` searches.
    pub fn include_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.include_folders.push(folder.into());
        self
    }

    /// Sets the optimiser's effort, from 0 to 3. More counts as 3. The default is 3, but a
    /// translation between LLVM IR and SPIR-V is not optimised unless this is set.
    pub fn optimization(self, level: u8) -> Self {
        Options { optimization: Some(level.min(3)), ..self }
    }

    /// Asks for debug information, with the text of the source. SPIR-V gets only lines, unless
    /// [`debug_variables`](Self::debug_variables) asks for more.
    pub fn debug_info(mut self, debug_info: bool) -> Self {
        self.debug.is_on = debug_info;
        self.debug.has_text = debug_info;
        self
    }

    /// Asks for debug information with scopes, calls and variables on Vulkan too, as RenderDoc
    /// reads them. Before Vulkan 1.3 the device then needs `VK_KHR_shader_non_semantic_info`.
    pub fn debug_variables(mut self) -> Self {
        self.debug.has_variables = true;
        self.debug_info(true)
    }

    /// Replaces the start of each path in debug information, so that an output does not depend on
    /// where it was built. The last prefix that fits a path is used.
    pub fn map_path_prefix(mut self, old: impl Into<String>, new: impl Into<String>) -> Self {
        self.debug.path_prefixes.push((old.into(), new.into()));
        self
    }

    /// Asks for [`Output::reflection`](crate::Output::reflection).
    pub fn reflect(self, reflect: bool) -> Self {
        Options { reflect, ..self }
    }

    /// Asks for an [`Output::part`](crate::Output::part) beside a container for Direct3D.
    pub fn part(mut self, part: Part) -> Self {
        self.parts.push(part);
        self
    }

    /// Sets the mode of a source's float arithmetic. A [built](crate::build) kernel relaxes its
    /// own.
    pub fn float_mode(mut self, float_mode: FloatMode) -> Self {
        self.floats.is_relaxed = float_mode == FloatMode::Relaxed;
        self.floats.flushes_denormals = float_mode == FloatMode::FlushDenormals;
        self
    }

    /// Sets the lanes of a wave on AMDGPU: 32 or 64. Otherwise the source chooses, or else the
    /// processor.
    #[cfg(feature = "amdgpu")]
    pub fn wave_size(mut self, lanes: u32) -> Self {
        self.amdgpu.wave_size = Some(lanes);
        self
    }

    /// Chooses what makes AMDGPU machine code. The default is LLVM.
    #[cfg(feature = "amdgpu")]
    pub fn backend(mut self, backend: crate::AmdgpuBackend) -> Self {
        self.amdgpu.backend = backend;
        self
    }

    /// Asks that each AMDGPU kernel use at most this many vector registers, unless it names a
    /// number of its own. What does not fit is spilled to scratch.
    #[cfg(feature = "amdgpu")]
    pub fn vector_registers(mut self, count: u32) -> Self {
        self.amdgpu.vector_registers = Some(count);
        self
    }

    /// Names the folder of ROCm's device libraries. Otherwise `ROCM_DEVICE_LIBS` or `ROCM_PATH`
    /// does.
    #[cfg(feature = "amdgpu")]
    pub fn device_libraries(mut self, folder: impl Into<PathBuf>) -> Self {
        self.amdgpu.device_libraries = Some(folder.into());
        self
    }

    /// Silences the warning of this [name](crate::Diagnostic::name).
    pub fn allow(mut self, warning: impl Into<String>) -> Self {
        self.warnings.ignored.push(warning.into());
        self
    }

    /// Makes every warning an error.
    pub fn warnings_as_errors(mut self, as_errors: bool) -> Self {
        self.warnings.as_errors = as_errors;
        self
    }

    /// Applies build options as OpenCL and clang spell them (`-cl-std=CL2.0`, `-D NAME`, `-w`,
    /// ...), and for [`Target::OpenCl`] also `--spirv-version 1.4` and `--address-bits 32`. For a
    /// source in SPIR-V, `--spec-constant ID=VALUE` sets a specialisation constant.
    ///
    /// # Errors
    ///
    /// For an option that is unknown, or has a wrong value.
    pub fn opencl_flags(
        mut self,
        flags: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Self, Error> {
        let flags: Vec<_> = flags.into_iter().collect();
        crate::opencl_flags::apply(&mut flags.iter().map(AsRef::as_ref), &mut self)
            .map_err(Error::new)?;
        Ok(self)
    }

    /// Applies the options of [`opencl_flags`](Self::opencl_flags) from one string, as
    /// `clBuildProgram` takes them. Quotes keep spaces within a word.
    ///
    /// # Errors
    ///
    /// As for that function, and for a quotation that is not closed.
    pub fn build_options(self, text: &str) -> Result<Self, Error> {
        let words = crate::words::split(text);
        self.opencl_flags(
            words.ok_or_else(|| Error::new("a quotation in the options is not closed"))?,
        )
    }

    /// Applies flags as DXC spells them: the language's version, layouts, binding shifts and all
    /// the rest.
    ///
    /// # Errors
    ///
    /// For a flag that is unknown, is not supported, has a wrong value, or names an input or output
    /// file.
    pub fn dxc_flags(mut self, flags: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        let flags: Vec<_> = flags.into_iter().collect();
        let flags: Vec<&str> = flags.iter().map(AsRef::as_ref).collect();
        match dxc::apply(&flags, &mut self).map_err(Error::new)?.first() {
            Some(request) => {
                Err(Error::new(format!("`{}` is taken only by `lanec dxc`", request.spelling)))
            }
            None => Ok(self),
        }
    }
}

impl Options {
    /// What a front end is to do for a debugger.
    pub(crate) fn debugging(&self) -> Option<Debugging> {
        let is_exhaustive = self.optimization == Some(0);
        self.debug.is_on.then_some(if is_exhaustive {
            Debugging::Exhaustive
        } else {
            Debugging::Optimized
        })
    }

    /// Whether the functions and variables of kernels that are not `static` stay visible.
    pub(crate) fn is_library(&self) -> bool {
        self.is_library || self.opencl.is_library || self.is_relocatable
    }

    /// The macro that is expanded at the end of the source, to give a root signature.
    pub(crate) fn macro_of_root_signature(&self) -> Option<&str> {
        match self.is_root_signature {
            true => self.entry.as_deref().or(Some("main")),
            false => self.root_signature_macro.as_deref(),
        }
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = formatter.debug_struct("Options");
        fields
            .field("target", &self.target)
            .field("entry", &self.entry)
            .field("stage", &self.stage)
            .finish_non_exhaustive()
    }
}
