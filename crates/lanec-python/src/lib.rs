//! The native half of the Python package. `python/lanec/__init__.py` is the half that users see.

use std::path::PathBuf;
use std::sync::LazyLock;

use lanec::{Compiler, Emit, Error, FileSystem, Language, Options, Output, Severity, Source};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// All threads share it, so libLLVM is opened once and headers are reused.
static COMPILER: LazyLock<Compiler> = LazyLock::new(Compiler::new);

/// The arguments of `lanec.compile`, in plain types.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Request {
    target: String,
    name: PathBuf,
    language: Option<String>,
    emit: String,
    backend: String,
    entry: Option<String>,
    defines: Vec<(String, String)>,
    include_folders: Vec<PathBuf>,
    optimization: Option<u8>,
    options_text: String,
    options: Vec<String>,
    dxc_flags: Vec<String>,
}

/// The fields of a `lanec.Diagnostic`.
#[derive(IntoPyObject)]
struct Diagnostic {
    severity: &'static str,
    name: Option<String>,
    message: String,
    file: Option<String>,
    line: Option<u32>,
    column: Option<u32>,
    rendered: String,
}

impl Diagnostic {
    fn new(made: &lanec::Diagnostic) -> Diagnostic {
        Diagnostic {
            severity: if made.severity() == Severity::Error { "error" } else { "warning" },
            name: made.name().map(str::to_owned),
            message: made.message().to_owned(),
            file: made.file().map(|path| path.display().to_string()),
            line: made.line(),
            column: made.column(),
            rendered: made.rendered().to_owned(),
        }
    }
}

impl Request {
    fn options(&self) -> Result<Options, Error> {
        let mut options = Options::new(self.target.parse()?).emit(self.emit.parse::<Emit>()?);
        options = options.backend(self.backend.parse()?);
        if let Some(language) = &self.language {
            options = options.language(language.parse::<Language>()?);
        }
        options = self.entry.iter().fold(options, Options::entry);
        options = self.optimization.into_iter().fold(options, Options::optimization);
        options = self.include_folders.iter().fold(options, Options::include_folder);
        options = self.defines.iter().fold(options, |all, (name, body)| all.define(name, body));
        options
            .build_options(&self.options_text)?
            .opencl_flags(&self.options)?
            .dxc_flags(&self.dxc_flags)
    }
}

/// Gives the output, which is `None` if there are errors, and the diagnostics.
#[pyfunction]
fn compile(
    python: Python,
    source: &[u8],
    request: Request,
) -> PyResult<(Option<Vec<u8>>, Vec<Diagnostic>)> {
    let options = request
        .options()
        .map_err(|error| PyValueError::new_err(error.diagnostics()[0].message().to_owned()))?;
    let source = Source::new(request.name, source).files(&FileSystem);
    // Numerical libraries may have set the thread to flush denormals.
    let outcome = python.detach(|| lanec_ffi::guarded(|| COMPILER.compile(&source, &options)));
    let outcome = outcome.ok_or_else(|| PyRuntimeError::new_err("internal error in lanec"))?;
    let diagnostics = outcome.as_ref().map_or_else(Error::diagnostics, Output::diagnostics);
    let diagnostics = diagnostics.iter().map(Diagnostic::new).collect();
    Ok((outcome.ok().map(Output::into_bytes), diagnostics))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(compile, module)?)
}
