//! Development tasks, run as `cargo xtask TASK`.

mod bench;
mod generate;
mod grammar;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Rewrite the generated tables from the SPIR-V grammars and the Vulkan registry
    Generate(generate::Options),
    /// Time Spirelet beside its peers, and print the tables
    Bench(bench::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Generate(options) => generate::run(&options),
        Task::Bench(options) => bench::run(&options),
    }
}
