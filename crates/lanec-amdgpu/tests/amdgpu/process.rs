//! How the process ends. Each test runs again in a child, which is the one to end.

use std::process::{Command, Output};

use lanec_amdgpu::{Backend, Emit, Options, set_fatal_error_hook};

use super::{KERNEL, compile};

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
    let (backend, options) =
        (Backend::load(None).unwrap(), Options::new("gfx1100".parse().unwrap()));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| while backend.compile(KERNEL, &options).is_ok() {});
        }
        _ = backend.compile(KERNEL, &options);
        std::process::exit(7)
    })
}

#[test]
fn fatal_errors_reach_the_hook() {
    if let Some(child) = run_in_child("fatal_errors_reach_the_hook") {
        assert!(
            String::from_utf8_lossy(&child.stderr).contains("hook: Cannot select"),
            "{child:?}"
        );
        return assert_eq!(child.status.code(), Some(1));
    }
    set_fatal_error_hook(|reason| {
        eprintln!("hook: {reason}");
        std::process::exit(1)
    });
    let foreign = "define amdgpu_kernel void @k() { call void @llvm.x86.sse2.pause()\nret void }";
    _ = compile(foreign, "gfx1100", Emit::CodeObject);
}
