//! Links the command at a fixed address on Linux, as GCC is linked. Relocating its tables at each start would otherwise
//! take a tenth of the time of compiling a small shader.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name| env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if setting("OS") == "linux"
        && setting("ENV") == "gnu"
        && !setting("FEATURE").contains("crt-static")
        && env::var_os("CARGO_FEATURE_CLI").is_some()
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
