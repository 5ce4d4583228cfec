//! Bindings that others wrote for DXC, unchanged.

use std::os::unix::fs::symlink;
use std::process::Command;

use hassle_rs::{Dxc, DxcIncludeHandler};

use crate::support::System::Linux;
use crate::support::{dxc_folder, fixture, run};

struct Sizes;

impl DxcIncludeHandler for Sizes {
    fn load_source(&mut self, path: String) -> Option<String> {
        (path == "./sizes.hlsli").then(|| "#define WIDTH 8".into())
    }
}

#[test]
fn hassle_compiles_and_reflects() {
    let dxc = Dxc::new(Some(Linux.library())).unwrap();
    let (compiler, library) = (dxc.create_compiler().unwrap(), dxc.create_library().unwrap());
    let compile = |text: &str| {
        let source = library.create_blob_with_encoding_from_str(text).unwrap();
        let defines = [("HEIGHT", Some("4"))];
        compiler.compile(&source, "a.hlsl", "fill", "cs_6_0", &[], Some(&mut Sizes), &defines)
    };
    let text = "#include \"sizes.hlsli\"\n[numthreads(WIDTH, HEIGHT, 2)] void fill() {}";
    let container = compile(text).ok().unwrap().get_result().unwrap();
    let listing = library.get_blob_as_string(&compiler.disassemble(&container).unwrap().into());
    assert!(listing.unwrap().contains("define void @fill()"));
    let reflection = dxc.create_reflector().unwrap().reflect(container).unwrap();
    assert_eq!(reflection.thread_group_size(), [8, 4, 2]);

    let errors = compile("void fill() { nothing(); }").err().unwrap().0.get_error_buffer().unwrap();
    assert!(
        library.get_blob_as_string(&errors.into()).unwrap().starts_with("a.hlsl:1:15: error: ")
    );
}

#[test]
fn compushady_compiles_and_dispatches() {
    let folder = tempfile::tempdir().unwrap();
    run(Command::new("cp").arg("-rs").arg(dxc_folder().join("../../.")).arg(folder.path()));
    let library =
        folder.path().join("compushady/backends").join(Linux.dxc_library().file_name().unwrap());
    std::fs::remove_file(&library).unwrap();
    symlink(Linux.library(), library).unwrap();
    let mut python = Command::new("python3");
    let printed = run(python.env("PYTHONPATH", folder.path()).arg(fixture("programs/squares.py")));
    assert_eq!(printed, "[0, 1, 4, 9, 16, 25, 36, 49] by libdxcompiler.so\n");
}
