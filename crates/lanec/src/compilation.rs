//! One compilation: the order of its steps, and the services that languages and targets share.
//!
//! A step that fails gives `None`, and has then reported an error.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use lanec_ir::Module;
use lanec_source::{Context, PreprocessOptions, Preprocessed, Span, Token};

use crate::ends::Ends;
use crate::reflection::{self, Placement, Reflection};
use crate::source::{Caller, Includes};
use crate::{
    Compiler, Diagnostic, Emit, Error, Language, Options, Output, Part, Source, Target, language,
    target, unused,
};

pub(crate) struct Compilation<'a> {
    pub(crate) source: &'a Source<'a>,
    pub(crate) options: &'a Options,
    pub(crate) compiler: &'a Compiler,
    pub(crate) ends: &'static Ends,
    caller: &'a Caller,
    pub(crate) context: Context,
    /// Whether the source at hand is one of several.
    pub(crate) is_linking: bool,
    /// What the macro of the root signature expands to, once the source is preprocessed.
    pub(crate) root_signature: Vec<Token>,
    /// Likewise for the macro of the binding table.
    pub(crate) binding_table: Vec<Token>,
    pub(crate) parts: Vec<(Part, Vec<u8>)>,
    reflection: Option<Reflection>,
    pass_times: PassTimes,
    /// The registers, memory and code size of each AMDGPU kernel, one kernel on each line.
    pub(crate) statistics: String,
    /// The files of libLLVM and of the device libraries, once they have been used.
    pub(crate) libraries: BTreeSet<PathBuf>,
}

/// A source that has been read.
pub(crate) enum Unit {
    Ir(Module),
    /// LLVM IR that reaches its target without becoming our IR.
    #[cfg(feature = "llvm")]
    Whole(lanec_llvm::tree::Module),
}

/// The total time of each pass, in the order first run.
#[derive(Clone, Debug, Default)]
pub(crate) struct PassTimes(pub(crate) Vec<(&'static str, Duration)>);

impl PassTimes {
    fn add(&mut self, pass: &'static str, time: Duration) {
        match self.0.iter_mut().find(|(known, _)| *known == pass) {
            Some((_, total)) => *total += time,
            None => self.0.push((pass, time)),
        }
    }
}

impl<'a> Compilation<'a> {
    pub(crate) fn new(
        compiler: &'a Compiler,
        ends: &'static Ends,
        source: &'a Source<'a>,
        options: &'a Options,
        caller: &'a Caller,
    ) -> Self {
        let mut context = Context::default();
        context.diagnostics.policy = unused::policy(options);
        Compilation {
            source,
            options,
            compiler,
            ends,
            caller,
            context,
            is_linking: false,
            root_signature: Vec::new(),
            binding_table: Vec::new(),
            parts: Vec::new(),
            reflection: None,
            pass_times: PassTimes::default(),
            statistics: String::new(),
            libraries: BTreeSet::new(),
        }
    }

    pub(crate) fn run(mut self) -> Result<Output, Error> {
        let bytes = self.produce();
        let Compilation { context, options, reflection, pass_times, statistics, libraries, .. } =
            self;
        let diagnostics = context
            .diagnostics
            .iter()
            .map(|made| Diagnostic::new(made, &context, options.style))
            .collect();
        let files_read = context.sources.files_read().map(Path::to_owned);
        let files_read = files_read.chain(libraries.iter().cloned()).collect();
        match bytes.filter(|_| !context.diagnostics.has_errors()) {
            Some(bytes) => Ok(Output {
                bytes,
                parts: self.parts,
                diagnostics,
                files_read,
                reflection,
                pass_times,
                statistics,
                libraries,
            }),
            None => Err(Error { diagnostics, files_read }),
        }
    }

    fn produce(&mut self) -> Option<Vec<u8>> {
        let source = self.source;
        if !source.parts.is_empty() {
            return (self.ends.link)(self);
        }
        if self.options.emit == Emit::Preprocessed {
            if source.module.is_some() {
                return self.fail("a built module has no text to preprocess");
            }
            let bytes = self.source_bytes()?;
            let tokens =
                (self.ends.preprocess)(self, &bytes)?.tokens.to_vec(&mut self.context.names);
            return Some(lanec_source::print_tokens(&self.context, &tokens, true).into_bytes());
        }
        #[cfg(feature = "dxil")]
        if self.options.is_root_signature {
            let bytes = self.source_bytes()?;
            return target::dxil::write_root_signature(self, &bytes);
        }
        match self.read()? {
            Unit::Ir(module) => self.finish(module),
            #[cfg(feature = "llvm")]
            Unit::Whole(tree) => (self.ends.write_whole)(self, tree),
        }
    }

    /// Reads a file that a flag names as an include is read, so that builds depend on it.
    #[cfg(feature = "dxil")]
    pub(crate) fn read_text(&mut self, path: &Path) -> Option<(String, lanec_source::Span)> {
        use lanec_source::FileSystem as _;
        match (Includes { source: self.source, caller: self.caller }).read(path) {
            Ok(text) => Some((
                text.as_str().into(),
                self.context.sources.add_file(path, text).unwrap_or_default(),
            )),
            Err(cause) => self.fail(format!("cannot read `{}`: {cause}", path.display())),
        }
    }

    fn source_bytes(&mut self) -> Option<Cow<'a, [u8]>> {
        let source = self.source;
        let name = source.name.display();
        self.caller
            .on_parent_stack(|| source.bytes())
            .map_or_else(|cause| self.fail(format!("cannot read `{name}`: {cause}")), Some)
    }

    /// Takes the source through its front end.
    pub(crate) fn read(&mut self) -> Option<Unit> {
        if let Some(built) = self.source.module {
            if built.0.entry_points.is_empty() {
                return self.fail("the module has no kernel");
            }
            unused::warn_of_options(self, None);
            return Some(Unit::Ir(built.0.clone()));
        }
        let bytes = self.source_bytes()?;
        let language = language::choose(self)?;
        if language != Language::Spirv
            && !self.is_linking
            && !self.options.specializations.is_empty()
        {
            return self.fail("only a source in SPIR-V has specialisation constants to set");
        }
        unused::warn_of_options(self, Some(language));
        (self.ends.read)(self, language, bytes)
    }

    pub(crate) fn finish(&mut self, mut module: Module) -> Option<Vec<u8>> {
        self.optimize(&mut module)?;
        if self.options.emit == Emit::Ir {
            return Some(lanec_ir::print(&module).into_bytes());
        }
        unused::warn_of_modes(self, &module);
        for entry in &mut module.entry_points {
            entry.modes.flushes_denormals |= self.options.floats.flushes_denormals;
            entry.modes.keeps_denormals |= self.options.floats.keeps_denormals;
        }
        (self.ends.write)(self, module)
    }

    pub(crate) fn optimize(&mut self, module: &mut Module) -> Option<()> {
        // A translation is not optimised by default: another compiler has optimised its source, and
        // a driver will optimise its result.
        let is_translation = !self.is_linking
            && matches!(language::choose(self)?, Language::Llvm | Language::Spirv)
            && matches!(self.options.target, Target::OpenCl | Target::Llvm);
        let level = self.options.optimization.unwrap_or(if is_translation { 0 } else { 3 });
        let target = (self.ends.describe)(self.options);
        let options = lanec_opt::Options { level, target: &target };

        let outcome = match self.options.time_passes {
            true => lanec_opt::optimize_observed(module, &options, &mut |pass, time| {
                self.pass_times.add(pass, time)
            }),
            false => lanec_opt::optimize(module, &options),
        };
        self.accept(outcome)?
            .into_iter()
            .for_each(|finding| self.context.diagnostics.push(finding));
        (!self.context.diagnostics.has_errors()).then_some(())
    }

    /// Preprocesses the source with the caller's macros and folders, and the rest of `language`.
    pub(crate) fn preprocess(
        &mut self,
        bytes: &[u8],
        language: PreprocessOptions,
    ) -> Option<Preprocessed> {
        let Compilation { source, options, caller, compiler, .. } = *self;
        let predefined = |name: &str| {
            options.target.predefined_macro(options, name).or_else(|| language.predefined?(name))
        };
        let epilogue = [options.macro_of_root_signature(), options.binding_table_macro.as_deref()];
        let options = PreprocessOptions {
            macros: &options.macros,
            include_folders: &options.include_folders,
            first_includes: &options.first_includes,
            predefined: Some(&predefined),
            epilogue: &epilogue,
            cache: compiler.cache(),
            ..language
        };
        let mut preprocessed = self.timed("preprocess", |context| {
            lanec_source::preprocess(
                context,
                &source.name,
                bytes,
                &options,
                &Includes { source, caller },
            )
        });
        self.binding_table = preprocessed.epilogue.pop().unwrap_or_default();
        self.root_signature = preprocessed.epilogue.pop().unwrap_or_default();
        (!self.context.diagnostics.has_errors()).then_some(preprocessed)
    }

    /// Describes the module's interface, if that was asked for. A target calls this before it
    /// changes the module.
    pub(crate) fn reflect(
        &mut self,
        module: &Module,
        place: impl FnOnce() -> Result<Placement, Vec<lanec_source::Diagnostic>>,
    ) -> Option<()> {
        if self.options.reflect {
            self.reflection = Some(
                self.accept(place().and_then(|placement| reflection::gather(module, &placement)))?,
            );
        }
        Some(())
    }

    pub(crate) fn timed<T>(
        &mut self,
        pass: &'static str,
        run: impl FnOnce(&mut Context) -> T,
    ) -> T {
        let start = self.options.time_passes.then(Instant::now);
        let result = run(&mut self.context);
        if let Some(start) = start {
            self.pass_times.add(pass, start.elapsed());
        }
        result
    }

    /// Gives what a step made, or reports its errors.
    pub(crate) fn accept<T>(
        &mut self,
        outcome: Result<T, Vec<lanec_source::Diagnostic>>,
    ) -> Option<T> {
        outcome
            .map_err(|errors| {
                errors.into_iter().for_each(|error| self.context.diagnostics.push(error))
            })
            .ok()
    }

    #[cfg(not(feature = "all"))]
    pub(crate) fn lack<T>(&mut self, feature: &str) -> Option<T> {
        self.fail(format!("lanec was built without its feature `{feature}`"))
    }

    /// Reports a warning that has no place in the source.
    pub(crate) fn warn(&mut self, name: &'static str, message: impl Into<String>) {
        self.context.diagnostics.push(lanec_source::Diagnostic::warning(name, Span::NONE, message));
    }

    /// Reports an error that has no place in the source.
    pub(crate) fn fail<T>(&mut self, message: impl Into<String>) -> Option<T> {
        self.accept(Err(vec![lanec_source::Diagnostic::error(Span::NONE, message)]))
    }
}
