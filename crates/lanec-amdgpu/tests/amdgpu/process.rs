//! How the process ends. A test that ends it runs again in a child.

use std::process::{Command, Output};

use lanec_amdgpu::{Backend, Error, Options};

use super::KERNEL;

/// Gives the child's output in the parent, and nothing in the child.
fn run_in_child(test: &str) -> Option<Output> {
    const MARK: &str = "LANEC_TEST_CHILD";
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args([test, "--nocapture"]).env(MARK, "1");
    std::env::var_os(MARK).is_none().then(|| child.output().unwrap())
}

#[test]
fn exit_while_compiling() {
    if let Some(child) = run_in_child("exit_while_compiling") {
        return assert_eq!(child.status.code(), Some(7), "{child:?}");
    }
    let backend = Backend::load(None).unwrap();
    let options = Options::new("gfx1100".parse().unwrap());
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| while backend.compile(KERNEL, &options).is_ok() {});
        }
        _ = backend.compile(KERNEL, &options);
        std::process::exit(7)
    })
}

#[test]
fn threads_outlive_fatal_errors() {
    let backend = Backend::load(None).unwrap();
    let options = Options::new("gfx1100".parse().unwrap());
    let foreign = "define amdgpu_kernel void @k() { call void @llvm.x86.sse2.pause()\nret void }";
    let before = backend.compile(KERNEL, &options).unwrap().bytes;
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let error = backend.compile(foreign, &options).unwrap_err();
                assert!(matches!(error, Error::Fatal(why) if why.contains("Cannot select")));
                assert_eq!(backend.compile(KERNEL, &options).unwrap().bytes, before);
            });
        }
    });
}
