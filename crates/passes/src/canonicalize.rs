//! `--canonicalize`: every dialect's folds and patterns, applied until none applies.

use spirelet_ir::{Ir, Op, Result};

use crate::OptionKind::{Choice, Flag, Int};
use crate::{Config, Pass, PassContext, PassOption, RewriteDriver, Simplify};

const LEVELS: &[&str] = &["disabled", "normal", "aggressive"];

pub(crate) const PASS: Pass = Pass {
    name: "canonicalize",
    summary: "Fold constants, simplify ops and remove dead code",
    options: &[
        PassOption::new("top-down", Flag, "true", "Visit ops first to last"),
        PassOption::new("region-simplify", Choice(LEVELS), "normal", "What is done to blocks"),
        PassOption::new("max-iterations", Int, "10", "The most rounds, or -1"),
        PassOption::new("max-num-rewrites", Int, "-1", "The most patterns in a round, or -1"),
        PassOption::new("test-convergence", Flag, "false", "Fail if the rounds do not suffice"),
    ],
    anchor: None,
    run,
};

fn run(ir: &mut Ir, root: Op, context: &PassContext<'_>) -> Result<()> {
    let options = context.options;
    let limit = |name| usize::try_from(options.int(name)).unwrap_or(usize::MAX);
    let mut driver = RewriteDriver::new(context.registry.all_rules());
    driver.config = Config {
        top_down: options.flag("top-down"),
        simplify: match options.text("region-simplify") {
            "disabled" => Simplify::Disabled,
            "aggressive" => Simplify::Aggressive,
            _ => Simplify::Normal,
        },
        max_rounds: limit("max-iterations"),
        max_rewrites: limit("max-num-rewrites"),
    };
    if !driver.run(ir, root) && options.flag("test-convergence") {
        let message = format!("still changed in round {}", driver.config.max_rounds);
        return Err(ir.error(root, message).with_help("raise `max-iterations`"));
    }
    Ok(())
}
