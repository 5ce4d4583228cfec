//! The `lanec` command.

fn main() -> std::process::ExitCode {
    lanec::run_command()
}
