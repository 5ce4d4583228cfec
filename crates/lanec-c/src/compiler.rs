//! Sources, and the functions that make results.

use std::ffi::{CString, c_char, c_void};
use std::io;
use std::path::Path;

use lanec::{Compiler, FileSystem, Files, Source};

use crate::options::LanecOptions;
use crate::result::LanecResult;
use crate::string;

/// Compiles sources. Keep one and share it: any number of threads may use it at once.
pub struct LanecCompiler(Compiler);

/// Receives the contents of a file from a `LanecReadFile`.
pub struct LanecFile(Vec<u8>);

/// Hands a file to `lanec_file_append` and gives true, or gives false if there is no such file. It
/// is called on the thread that compiles, and must not throw or `longjmp`.
pub type LanecReadFile = Option<
    unsafe extern "C" fn(context: *mut c_void, path: *const c_char, file: *mut LanecFile) -> bool,
>;

/// A program to compile. Set to zero the fields that you do not need.
#[repr(C)]
pub struct LanecSource {
    /// The name that diagnostics show. Its extension tells the language.
    pub name: *const c_char,
    /// The contents, or null to read the file of that name.
    pub bytes: *const c_void,
    pub size: usize,
    /// The function that reads files, or null for the file system.
    pub read_file: LanecReadFile,
    /// What `read_file` is given as its first argument.
    pub context: *mut c_void,
}

// SAFETY: a compilation reads its files on the caller's thread.
unsafe impl Sync for LanecSource {}

impl Files for LanecSource {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let read_file = self.read_file.ok_or(io::ErrorKind::NotFound)?;
        let path = CString::new(path.as_os_str().as_encoded_bytes())?;
        let mut file = LanecFile(Vec::new());
        // SAFETY: the caller vouches for the function and its context.
        let is_found = unsafe { read_file(self.context, path.as_ptr(), &mut file) };
        is_found.then_some(file.0).ok_or(io::ErrorKind::NotFound.into())
    }
}

impl LanecSource {
    /// # Safety
    ///
    /// The pointers are as their comments say.
    unsafe fn to_source(&self) -> Result<Source<'_>, String> {
        // SAFETY: the caller vouches for the name and for the bytes.
        let (name, bytes) = unsafe {
            (
                string(self.name, "the source's name")?,
                lanec_ffi::slice(self.bytes.cast::<u8>(), self.size),
            )
        };
        let source = match bytes {
            _ if self.bytes.is_null() => Source::file(name),
            Some(bytes) => Source::new(name, bytes),
            None => return Err(format!("no source has {} bytes", self.size)),
        };
        Ok(source.files(if self.read_file.is_some() { self } else { &FileSystem }))
    }
}

fn guarded(make: impl FnOnce() -> Result<LanecResult, String>) -> Box<LanecResult> {
    let made = lanec_ffi::guarded(make).unwrap_or_else(|| Err("internal error".into()));
    Box::new(made.unwrap_or_else(|message| LanecResult::refusal(&message)))
}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_compiler_new() -> Box<LanecCompiler> {
    Box::new(LanecCompiler(Compiler::new()))
}

/// Results outlive the compiler that made them.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_compiler_free(compiler: Option<Box<LanecCompiler>>) {
    drop(compiler);
}

/// Copies bytes to the end of a file that is being read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanec_file_append(
    file: Option<&mut LanecFile>,
    bytes: *const c_void,
    size: usize,
) {
    // SAFETY: the caller vouches for the bytes.
    if let Some((file, bytes)) = file.zip(unsafe { lanec_ffi::slice(bytes.cast::<u8>(), size) }) {
        file.0.extend_from_slice(bytes);
    }
}

/// Compiles one source. The result is never null, whatever goes wrong.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanec_compile(
    compiler: Option<&LanecCompiler>,
    source: Option<&LanecSource>,
    options: Option<&LanecOptions>,
) -> Box<LanecResult> {
    guarded(|| {
        let LanecCompiler(compiler) = compiler.ok_or("the compiler is null")?;
        let options = options.ok_or("the options are null")?.0.as_ref()?;
        // SAFETY: the caller vouches for the source.
        let source = unsafe { source.ok_or("the source is null")?.to_source() }?;
        Ok(LanecResult::of_compilation(compiler.compile(&source, options)))
    })
}

/// Gives a result whose bytes are the text of a SPIR-V module or of a DXIL container.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanec_disassemble(bytes: *const c_void, size: usize) -> Box<LanecResult> {
    guarded(|| {
        // SAFETY: the caller vouches for the bytes.
        let binary = unsafe { lanec_ffi::slice(bytes.cast(), size) }.ok_or("the binary is null")?;
        Ok(LanecResult::of_disassembly(lanec::disassemble(binary)))
    })
}
