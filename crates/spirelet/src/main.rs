//! The `spirelet` command.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod huge_pages;

fn main() -> std::process::ExitCode {
    spirelet::cli::main()
}
