//! The `spirelet` command.

fn main() -> std::process::ExitCode {
    spirelet::cli::main()
}
