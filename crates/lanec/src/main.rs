//! The `lanec` command, which lives in the library so that it shares the library's private parts.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "this module calls the C library")]
mod heap;

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    heap::reserve();
    lanec::run_command()
}
