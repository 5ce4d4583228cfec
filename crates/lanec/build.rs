//! Links the command on Linux so that it starts quickly, since a build starts it once for each shader.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name| env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if setting("OS") == "linux"
        && setting("ENV") == "gnu"
        && !setting("FEATURE").contains("crt-static")
        && env::var_os("CARGO_FEATURE_CLI").is_some()
    {
        // A fixed address, as GCC has. Relocating the tables would take a tenth of a small shader's time.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder inside, there is no libgcc_s to load, which would take a twentieth.
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    }
}
