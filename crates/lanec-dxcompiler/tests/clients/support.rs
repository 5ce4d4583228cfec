//! Builds lanec and the test programs, for Linux and for Windows, and runs them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

/// The tests of the C interface build the same packages, so that one build serves both.
const PACKAGES: [&str; 3] = ["-planec", "-planec-c", "-planec-dxcompiler"];

#[derive(Clone, Copy, Debug)]
pub(crate) enum System {
    Linux,
    /// Programs for it run under Wine.
    Windows,
}

/// Runs a command, and gives what it prints.
#[track_caller]
pub(crate) fn run(command: &mut Command) -> String {
    let done = command.output();
    let done = done
        .unwrap_or_else(|cause| panic!("{command:?}: {cause}; scripts/test installs the tools"));
    assert!(
        done.status.success(),
        "{command:?}: {}\n{}",
        done.status,
        String::from_utf8_lossy(&done.stderr)
    );
    String::from_utf8_lossy(&done.stdout).into_owned()
}

/// The path of a file among these tests.
pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients").join(name)
}

/// The folder of the wheel from which the tools take DXC for Linux. It has DXC's headers too.
pub(crate) fn dxc_folder() -> PathBuf {
    System::Linux.dxc_library().parent().unwrap().into()
}

/// Compares two long texts, and shows only the first line that differs.
#[track_caller]
pub(crate) fn assert_same_lines(ours: &str, theirs: &str, context: &str) {
    for (number, (ours, theirs)) in (1..).zip(ours.lines().zip(theirs.lines())) {
        assert_eq!(ours, theirs, "line {number} of {context}");
    }
    assert_eq!(ours.lines().count(), theirs.lines().count(), "the lines of {context}");
    assert!(!ours.is_empty(), "{context} is empty");
}

impl System {
    /// Builds lanec once, since Cargo builds no shared library for tests, and gives the folder.
    fn built(self) -> &'static Path {
        static FOLDERS: [OnceLock<PathBuf>; 2] = [OnceLock::new(), OnceLock::new()];
        FOLDERS[self as usize].get_or_init(|| {
            let (cargo, folder) = match self {
                System::Linux => (env!("CARGO"), "debug"),
                System::Windows => ("cargo-win", "x86_64-pc-windows-gnu/debug"),
            };
            let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
            run(Command::new(cargo).arg("build").args(PACKAGES).arg("--target-dir").arg(target));
            target.join(folder)
        })
    }

    pub(crate) fn lanec(self) -> PathBuf {
        self.built().join(["lanec", "lanec.exe"][self as usize])
    }

    pub(crate) fn library(self) -> PathBuf {
        self.built().join(["libdxcompiler.so", "dxcompiler.dll"][self as usize])
    }

    /// DXC's own library, which is 1.8 on Linux and 1.9 on Windows.
    pub(crate) fn dxc_library(self) -> PathBuf {
        let variable = ["DXC_LIB", "DXC_DLL"][self as usize];
        std::env::var_os(variable).unwrap_or_else(|| panic!("scripts/test sets {variable}")).into()
    }

    /// Spells an absolute path as a program for this system takes it.
    pub(crate) fn spell(self, path: &Path) -> String {
        match self {
            System::Linux => path.display().to_string(),
            System::Windows => format!("Z:{}", path.display()).replace('/', "\\"),
        }
    }

    pub(crate) fn command(self, program: impl AsRef<OsStr>, folder: &Path) -> Command {
        let mut command = match self {
            System::Linux => Command::new(program),
            System::Windows => {
                let mut wine = Command::new("on-wine");
                wine.arg(program).env("LC_ALL", "C.UTF-8");
                wine
            }
        };
        command.current_dir(folder);
        command
    }

    /// Builds one of the C++ programs into a folder.
    pub(crate) fn program(self, name: &str, folder: &Path) -> PathBuf {
        let (compiler, flag, extension) = match self {
            System::Linux => ("g++", "-pthread", ""),
            System::Windows => ("x86_64-w64-mingw32-g++", "-static", "exe"),
        };
        let mut command = Command::new(compiler);
        if let System::Linux = self {
            // Direct3D's headers include these, whose contents DXC's own headers supply.
            for header in ["rpc.h", "rpcndr.h", "oaidl.h", "ocidl.h"] {
                std::fs::write(folder.join(header), "").unwrap();
            }
            command.arg("-I").arg(folder);
        }
        let program = folder.join(name).with_extension(extension);
        command.args(["-std=c++20", flag, "-I"]).arg(dxc_folder());
        command.arg(fixture(&format!("programs/{name}.cpp"))).arg("-o").arg(&program);
        run(command.args(matches!(self, System::Windows).then_some("-lole32")));
        program
    }
}
