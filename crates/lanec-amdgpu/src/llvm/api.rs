//! Finds libLLVM and its functions.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use libloading::Library;

use super::process;
use crate::Error;

const OLDEST: c_uint = 19;
const NEWEST_SOUGHT: c_uint = 30;

/// Any of LLVM's opaque references.
pub(super) type Ref = *mut c_void;
type Text = *const c_char;
type Message = *mut c_char;

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        /// The library is never unloaded, so these stay valid.
        #[allow(non_snake_case)]
        pub(crate) struct Api { $(pub(super) $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)* }

        impl Api {
            fn resolve(library: &Library) -> Result<Api, libloading::Error> {
                // SAFETY: these are the signatures in LLVM's C headers.
                unsafe { Ok(Api { $($name: *library.get(concat!("LLVM", stringify!($name), "\0").as_bytes())?,)* }) }
            }
        }
    };
}

functions! {
    GetVersion(*mut c_uint, *mut c_uint, *mut c_uint);
    InitializeAMDGPUTargetInfo();
    InitializeAMDGPUTarget();
    InitializeAMDGPUTargetMC();
    InitializeAMDGPUAsmPrinter();
    InitializeAMDGPUAsmParser();
    InstallFatalErrorHandler(extern "C" fn(Text));
    DisposeMessage(Message);
    GetErrorMessage(Ref) -> Message;
    DisposeErrorMessage(Message);
    ContextCreate() -> Ref;
    ContextDispose(Ref);
    ContextSetDiagnosticHandler(Ref, extern "C" fn(Ref, Ref), Ref);
    GetDiagInfoDescription(Ref) -> Message;
    GetDiagInfoSeverity(Ref) -> c_int;
    CreateMemoryBufferWithMemoryRangeCopy(*const u8, usize, Text) -> Ref;
    CreateMemoryBufferWithContentsOfFile(Text, *mut Ref, *mut Message) -> c_int;
    GetBufferStart(Ref) -> *const u8;
    GetBufferSize(Ref) -> usize;
    DisposeMemoryBuffer(Ref);
    ParseIRInContext(Ref, Ref, *mut Ref, *mut Message) -> c_int;
    GetBitcodeModuleInContext2(Ref, Ref, *mut Ref) -> c_int;
    LinkModules2(Ref, Ref) -> c_int;
    VerifyModule(Ref, c_int, *mut Message) -> c_int;
    PrintModuleToString(Ref) -> Message;
    DisposeModule(Ref);
    GetTarget(Ref) -> Text;
    SetTarget(Ref, Text);
    GetDataLayoutStr(Ref) -> Text;
    SetDataLayout(Ref, Text);
    SetModuleDataLayout(Ref, Ref);
    GetModuleFlag(Ref, *const u8, usize) -> Ref;
    AddModuleFlag(Ref, c_int, *const u8, usize, Ref);
    MetadataAsValue(Ref, Ref) -> Ref;
    ValueAsMetadata(Ref) -> Ref;
    GetOperand(Ref, c_uint) -> Ref;
    GetNumOperands(Ref) -> c_int;
    IsAConstantInt(Ref) -> Ref;
    ConstIntGetZExtValue(Ref) -> u64;
    Int32TypeInContext(Ref) -> Ref;
    GetTypeKind(Ref) -> c_int;
    ConstInt(Ref, u64, c_int) -> Ref;
    GetFirstFunction(Ref) -> Ref;
    GetNextFunction(Ref) -> Ref;
    GetFirstGlobal(Ref) -> Ref;
    GetNextGlobal(Ref) -> Ref;
    GetValueName2(Ref, *mut usize) -> *const u8;
    GetFirstUse(Ref) -> Ref;
    IsDeclaration(Ref) -> c_int;
    GlobalGetValueType(Ref) -> Ref;
    SetInitializer(Ref, Ref);
    SetGlobalConstant(Ref, c_int);
    SetLinkage(Ref, c_int);
    GetFunctionCallConv(Ref) -> c_uint;
    CountParams(Ref) -> c_uint;
    GetParam(Ref, c_uint) -> Ref;
    GetEnumAttributeKindForName(*const u8, usize) -> c_uint;
    GetEnumAttributeAtIndex(Ref, c_uint, c_uint) -> Ref;
    GetStringAttributeAtIndex(Ref, c_uint, *const u8, c_uint) -> Ref;
    GetStringAttributeValue(Ref, *mut c_uint) -> *const u8;
    AddTargetDependentFunctionAttr(Ref, Text, Text);
    GetTargetFromTriple(Text, *mut Ref, *mut Message) -> c_int;
    CreateTargetMachine(Ref, Text, Text, Text, c_int, c_int, c_int) -> Ref;
    DisposeTargetMachine(Ref);
    CreateTargetDataLayout(Ref) -> Ref;
    DisposeTargetData(Ref);
    CreatePassBuilderOptions() -> Ref;
    DisposePassBuilderOptions(Ref);
    RunPasses(Ref, Text, Ref, Ref) -> Ref;
    TargetMachineEmitToMemoryBuffer(Ref, Ref, c_int, *mut Message, *mut Ref) -> c_int;
}

impl Api {
    /// Opens the given library, or else the system's, or else the Rust toolchain's.
    pub(crate) fn load(path: Option<&Path>) -> Result<Api, Error> {
        let advice = format!(
            "install LLVM {OLDEST} or later (such as Debian's libllvm22), or name one with --llvm or LANEC_LLVM"
        );
        if let Some(path) = path {
            return Api::open(path).map_err(|why| {
                Error::Unavailable(format!("cannot use {}: {why}; {advice}", path.display()))
            });
        }
        let versioned = (OLDEST..=NEWEST_SOUGHT)
            .rev()
            .flat_map(|major| [format!("libLLVM.so.{major}.1"), format!("libLLVM-{major}.so")]);
        let system = versioned
            .chain(["libLLVM.so", "libLLVM.dylib", "LLVM-C.dll"].map(String::from))
            .map(PathBuf::from);
        let mut candidates = system.chain(std::iter::once_with(toolchain_library).flatten());
        let found = candidates.find_map(|candidate| Api::open(&candidate).ok());
        found.ok_or_else(|| {
            Error::Unavailable(format!("found no libLLVM with the AMDGPU target; {advice}"))
        })
    }

    fn open(path: &Path) -> Result<Api, String> {
        static REGISTRATION: Mutex<()> = Mutex::new(());
        // SAFETY: loading runs the library's initialisers, which the user trusts by naming or
        // installing it.
        let library = unsafe { open(path) }.map_err(|error| error.to_string())?;
        let api = Api::resolve(&library).map_err(|error| error.to_string())?;
        let major = api.major_version();
        if major < OLDEST {
            return Err(format!("it is LLVM {major}"));
        }
        std::mem::forget(library);
        let _one_at_a_time = REGISTRATION.lock();
        // SAFETY: registration may be repeated, and the lock keeps it from racing with itself.
        unsafe {
            (api.InitializeAMDGPUTargetInfo)();
            (api.InitializeAMDGPUTarget)();
            (api.InitializeAMDGPUTargetMC)();
            (api.InitializeAMDGPUAsmPrinter)();
            (api.InitializeAMDGPUAsmParser)();
            (api.InstallFatalErrorHandler)(process::on_fatal_error);
        }
        process::guard_exit();
        Ok(api)
    }

    /// The file that the loader found for the library's name.
    #[cfg(unix)]
    pub(crate) fn file(&self) -> Option<PathBuf> {
        use std::os::unix::ffi::OsStrExt;
        // SAFETY: all zeros is a valid `Dl_info`, and a call that succeeds leaves a C string in it.
        unsafe {
            let mut place: libc::Dl_info = std::mem::zeroed();
            (libc::dladdr(self.GetVersion as *const c_void, &mut place) != 0).then(|| {
                std::ffi::OsStr::from_bytes(CStr::from_ptr(place.dli_fname).to_bytes()).into()
            })
        }
    }

    #[cfg(not(unix))]
    pub(crate) fn file(&self) -> Option<PathBuf> {
        None
    }

    pub(super) fn major_version(&self) -> c_uint {
        let [mut major, mut minor, mut patch] = [0; 3];
        // SAFETY: the three pointers are valid for writing.
        unsafe { (self.GetVersion)(&mut major, &mut minor, &mut patch) };
        major
    }

    /// Copies a message and frees it.
    ///
    /// # Safety
    /// `message` is null, or LLVM gave it away.
    pub(super) unsafe fn take_message(&self, message: Message) -> String {
        // SAFETY: by the contract above.
        unsafe {
            let text = copy_text(message);
            (self.DisposeMessage)(message);
            text
        }
    }
}

/// # Safety
/// `text` is null or a C string.
pub(super) unsafe fn copy_text(text: Text) -> String {
    if text.is_null() {
        String::new()
    } else {
        // SAFETY: by the contract above.
        unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
    }
}

pub(super) fn c_string(text: impl Into<Vec<u8>>) -> Result<CString, Error> {
    CString::new(text).map_err(|_| Error::Llvm("a name holds a zero byte".to_owned()))
}

fn toolchain_library() -> Option<PathBuf> {
    let output = Command::new("rustc").args(["--print", "sysroot"]).output().ok()?;
    let folder = Path::new(str::from_utf8(&output.stdout).ok()?.trim()).join("lib");
    let mut files = folder.read_dir().ok()?.flatten();
    files
        .find(|file| file.file_name().to_string_lossy().starts_with("libLLVM."))
        .map(|file| file.path())
}

/// Opens a library so that it uses its own symbols, even where the process already shows those of
/// another LLVM. PoCL makes its own visible to all, and libLLVM would crash in them.
///
/// # Safety
///
/// The library's initialisers must be safe to run.
unsafe fn open(path: &Path) -> Result<Library, libloading::Error> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use libloading::os::unix;
        // SAFETY: the symbol is only looked for.
        let other = unsafe { unix::Library::this().get::<*const ()>(b"LLVMContextCreate\0") };
        // Sanitisers refuse this flag, so it is given only where it is needed.
        if other.is_ok() {
            let flags = libc::RTLD_LAZY | libc::RTLD_LOCAL | libc::RTLD_DEEPBIND;
            // SAFETY: the caller vouches for the library.
            return unsafe { unix::Library::open(Some(path), flags) }.map(Library::from);
        }
    }
    // SAFETY: the caller vouches for the library.
    unsafe { Library::new(path) }
}
