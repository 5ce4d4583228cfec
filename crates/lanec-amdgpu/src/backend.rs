//! From LLVM IR text to a code object.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};

use crate::llvm::{Api, Context, Entry, Machine, Module, guard_exit, isolated};
use crate::target::Generation;
use crate::{Error, MathMode, Statistics, Target, device_libraries, link, statistics};

/// The passes before code generation. They are few, since the module is already optimised. A loop
/// that is not rotated to test at its end takes more branches on this machine. The attributor frees
/// the registers of unused implicit inputs.
const PIPELINE: &str = "always-inline,function(sroa,loop-mssa(loop-rotate,licm),simplifycfg,\
    early-cse<memssa>,instcombine<no-verify-fixpoint>),globaldce,amdgpu-attributor";

/// LLVM 22 miscompiles vectors that cross blocks in two ways. Its structuriser loses the components
/// of a merge with three or more ways in (<https://github.com/llvm/llvm-project/pull/183792>), and
/// it folds `x | -1` to `x` where the -1 is a component. So they are split into words first, with
/// those that it would make of local arrays.
const PIPELINE_FOR_22: &str =
    "always-inline,function(sroa,amdgpu-promote-alloca-to-vector,scalarizer<min-bits=32>)";

/// Folds the libraries' control constants before the inliner weighs their functions.
const LIBRARY_PIPELINE: &str = "globalopt,ipsccp,globaldce,cgscc(inline,function(sroa,early-cse,\
    instcombine<no-verify-fixpoint>,simplifycfg)),globaldce";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Emit {
    /// What the module's driver loads: a shared object for HSA, a relocatable one for Mesa and PAL.
    #[default]
    CodeObject,
    Relocatable,
    Assembly,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub target: Target,
    pub emit: Emit,
    /// Runs LLVM's verifier. Without it, invalid IR can crash LLVM.
    pub verify: bool,
    /// If absent, `ROCM_DEVICE_LIBS`, `ROCM_PATH` and the usual places are tried.
    pub device_libraries: Option<PathBuf>,
    pub math: MathMode,
}

impl Options {
    pub fn new(target: Target) -> Self {
        Options {
            target,
            emit: Emit::default(),
            verify: false,
            device_libraries: None,
            math: MathMode::default(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Output {
    pub bytes: Vec<u8>,
    pub warnings: Vec<String>,
    /// The statistics of each kernel and shader, unless the output is assembly.
    pub statistics: Vec<Statistics>,
    /// The files of the device libraries that were linked.
    pub libraries: Vec<PathBuf>,
}

type IdleMachines = HashMap<(String, Target), Vec<Machine>>;

/// An open libLLVM and the target machines of earlier compiles. Many threads may share one.
#[derive(Clone)]
pub struct Backend {
    api: Arc<Api>,
    file: Option<PathBuf>,
    idle: Arc<Mutex<IdleMachines>>,
}

impl Backend {
    /// Opens the given libLLVM, or else the system's, or else the Rust toolchain's.
    pub fn load(library: Option<&Path>) -> Result<Backend, Error> {
        let _entry = Entry::new()?;
        let api = Arc::new(Api::load(library)?);
        Ok(Backend { file: api.file().or(library.map(Path::to_owned)), api, idle: Arc::default() })
    }

    /// The libLLVM that is open.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    pub fn bitcode_to_text(&self, bitcode: &[u8]) -> Result<String, Error> {
        let api = self.api.clone();
        let bitcode = bitcode.to_vec();
        isolated(move || Context::with(&api, |context| Ok(context.parse(&bitcode)?.text())))
    }

    /// Links modules, and gives the text of the result.
    pub fn link_to_text(&self, texts: Vec<String>, options: &Options) -> Result<String, Error> {
        let _entry = Entry::new()?;
        let (backend, target) = (self.clone(), options.target.clone());
        isolated(move || {
            Context::with(&backend.api, |context| {
                backend.with_linked(context, &texts, &target, |_, module| Ok(module.text()))
            })
        })
    }

    pub fn compile(&self, text: &str, options: &Options) -> Result<Output, Error> {
        self.compile_all(vec![text.to_owned()], options)
    }

    /// Links one or more modules, and compiles the result.
    pub fn compile_all(&self, texts: Vec<String>, options: &Options) -> Result<Output, Error> {
        // LLVM constructs some statics in its first compile. A tiny one gets them guarded before
        // long ones start.
        static FIRST_COMPILE: Once = Once::new();
        FIRST_COMPILE.call_once(|| {
            // Any error recurs in the real compile.
            let Ok(_entry) = Entry::new() else { return };
            _ = self.compile_isolated(
                vec!["define amdgpu_kernel void @first() { ret void }".into()],
                options,
            );
            guard_exit();
        });
        let _entry = Entry::new()?;
        let output = self.compile_isolated(texts, options);
        // Later compiles construct a few more. Each guard costs an exit handler, so they come ever
        // more rarely.
        static COMPILES: AtomicU64 = AtomicU64::new(1);
        if COMPILES.fetch_add(1, Ordering::Relaxed).is_power_of_two() {
            guard_exit();
        }
        output
    }

    fn idle(&self) -> MutexGuard<'_, IdleMachines> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn compile_isolated(&self, texts: Vec<String>, options: &Options) -> Result<Output, Error> {
        let (backend, options) = (self.clone(), options.clone());
        isolated(move || {
            Context::with(&backend.api, |context| {
                let output =
                    backend.with_linked(context, &texts, &options.target, |machine, module| {
                        generate(machine, module, &options)
                    })?;
                Ok(Output { warnings: context.warnings(), ..output })
            })
        })
    }

    /// Parses and links modules, and lends the result with a machine for the first one's triple.
    fn with_linked<T>(
        &self,
        context: &Context,
        texts: &[String],
        target: &Target,
        work: impl FnOnce(&mut Machine, Module) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let modules = texts.iter().map(|text| context.parse(text.as_bytes()));
        let mut modules: Vec<Module> = modules.collect::<Result<_, _>>()?;
        let mut triples = modules.iter().map(Module::triple).filter(|triple| !triple.is_empty());
        if let Some(triple) = triples.clone().find(|triple| !triple.starts_with("amdgcn")) {
            return Err(Error::Target(format!("the module is for {triple}, not amdgcn")));
        }
        let key = (triples.next().unwrap_or_else(|| Target::HSA_TRIPLE.into()), target.clone());
        let kept = self.idle().get_mut(&key).and_then(Vec::pop);
        let mut machine =
            kept.map_or_else(|| Machine::new(self.api.clone(), &key.0, &key.1), Ok)?;
        modules.iter_mut().try_for_each(|module| machine.adopt(module, &key.0))?;
        let mut linked = modules.remove(0);
        modules.into_iter().try_for_each(|module| linked.link(module))?;
        let outcome = work(&mut machine, linked);
        self.idle().entry(key).or_default().push(machine);
        outcome
    }
}

fn generate(machine: &mut Machine, mut module: Module, options: &Options) -> Result<Output, Error> {
    let is_for_hsa = module.triple().contains("amdhsa");
    if options.verify {
        module.verify()?;
    }
    check_functions(&module, &options.target)?;
    let wanted = 100 * u64::from(options.target.code_object_version());
    let abi_version = module.flag_or_insert("amdhsa_code_object_version", wanted);
    // The code finds its hidden arguments where its own version has them.
    if abi_version != wanted && options.target.names_code_object_version() {
        let [own, wanted] = [abi_version, wanted].map(|version| version / 100);
        return Err(Error::Target(format!(
            "the module was made for code object version {own}, not {wanted}"
        )));
    }
    // Only LLVM IR from elsewhere calls `printf`. This pass turns that into calls of the libraries,
    // so it goes before they are linked.
    if module.functions().any(|function| function.name() == "printf") {
        machine.run_passes(&mut module, "amdgpu-printf-runtime-binding")?;
    }
    let libraries = device_libraries::link(&mut module, options, abi_version)?;
    complete_features(&module, &options.target)?;
    if !libraries.is_empty() {
        machine.run_passes(&mut module, LIBRARY_PIPELINE)?;
    }
    // This spares the scratch of a large value that is loaded only to be stored. Unused loads go
    // first, since they would have the value split into its scalars.
    if module.functions().any(|function| function.name().starts_with("llvm.memcpy.p5")) {
        machine.run_passes(&mut module, "function(dce,memcpyopt)")?;
    }
    if machine.major_version() == 22 {
        machine.run_passes(&mut module, PIPELINE_FOR_22)?;
    }
    machine.run_passes(&mut module, PIPELINE)?;
    let defined = module.functions().filter(|function| function.is_defined());
    let entries = defined
        .filter_map(|function| Some((function.name(), function.scalar_parameters()?)))
        .collect();
    let is_object = options.emit != Emit::Assembly;
    let bytes = machine.emit(module, is_object)?;
    Ok(Output {
        statistics: if is_object {
            statistics::gather(&bytes, entries, &options.target)?
        } else {
            Vec::new()
        },
        bytes: if options.emit == Emit::CodeObject && is_for_hsa { link(&bytes)? } else { bytes },
        warnings: Vec::new(),
        libraries,
    })
}

/// Adds the target's features to each function that lists its own, since such a list replaces the
/// machine's.
fn complete_features(module: &Module, target: &Target) -> Result<(), Error> {
    let ours = target.llvm_features();
    for function in module.functions() {
        let Some(own) = function.attribute("target-features").filter(|own| !own.is_empty()) else {
            continue;
        };
        let unset = ours
            .split(',')
            .filter(|feature| !own.contains(feature[1..].trim_end_matches(char::is_numeric)));
        function.set_attribute(
            "target-features",
            &unset.chain([&*own]).collect::<Vec<_>>().join(","),
        )?;
    }
    Ok(())
}

/// Refuses functions for another processor or wave size. LLVM would follow their attributes, and
/// label the object with the target all the same.
fn check_functions(module: &Module, target: &Target) -> Result<(), Error> {
    let processor = target.processor().name;
    // LLVM 22 crashes on this one, where it reports the other intrinsics that a processor lacks.
    let swaps_halves = |name: String| name.starts_with("llvm.amdgcn.permlane64");
    if target.processor().generation < Generation::Rdna3
        && module.functions().map(|it| it.name()).any(swaps_halves)
    {
        return Err(Error::Target(format!("{processor} lacks `llvm.amdgcn.permlane64`")));
    }
    let wave = format!("+wavefrontsize{}", target.wave_size() as u32);
    for function in module.functions().filter(|function| function.is_defined()) {
        let features = function.attribute("target-features").unwrap_or_default();
        let other_wave =
            features.split(',').find(|&it| it.starts_with("+wavefrontsize") && it != wave);
        let other_processor = function.attribute("target-cpu").filter(|name| name != processor);
        if let Some(other) = other_processor.as_deref().or(other_wave) {
            return Err(Error::Target(format!(
                "`{}` was made for {other}, not for {processor} with {wave}",
                function.name()
            )));
        }
    }
    Ok(())
}
