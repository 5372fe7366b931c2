//! The `spirelet` command.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod huge_pages;

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    huge_pages::grow_heaps_in_steps();
    spirelet::cli::main()
}
