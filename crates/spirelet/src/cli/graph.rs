//! `graph`: a picture of a function's control flow.

use std::path::PathBuf;
use std::sync::Arc;

use spirelet_ir::{Locations, Op, ParseOptions, PrintOptions};
use spirelet_picture::PictureFormat;

use super::{Failure, Outcome, io};
use crate::source::Source;
use crate::{Module, Result};

const EXAMPLES: &str = "\
Examples:
  spirelet graph shader.spv -o main.svg
  spirelet graph shader.mlir --function shade -o shade.dot";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A binary or a text file
    input: Option<PathBuf>,
    /// The function to draw. The default is the first entry point or kernel, or else the first function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Where the picture goes: DOT for a name that ends in `.dot` or `.gv`, and otherwise SVG
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write DOT, whatever the output is called
    #[arg(long)]
    dot: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let output = arguments.output.as_deref();
    let extension = output.and_then(|path| path.extension()?.to_str()).map(str::to_ascii_lowercase);
    let format = match extension.as_deref() {
        Some("png" | "pdf" | "jpg" | "jpeg") => {
            return Err(Failure::Usage(
                "a picture is SVG or DOT: end its name in `.svg` or `.dot`".into(),
            ));
        }
        Some("dot" | "gv") => PictureFormat::Dot,
        _ if arguments.dot => PictureFormat::Dot,
        _ => PictureFormat::Svg,
    };
    let source = Arc::new(io::read(arguments.input.as_deref())?);
    let module = match source.stands_for_binary() {
        true => Module::import(source.clone(), &Default::default())?,
        false => Module::parse(source.clone(), &ParseOptions::default())?,
    };
    // Printed and read again, each op has a line of its own and knows where that is.
    let options = PrintOptions { locations: Locations::Hidden, ..PrintOptions::readable() };
    let text = spirelet_ir::print(&module.ir, module.root, options);
    let printed = Module::from_text(&text).map_err(|error| source.error(error.message()))?;
    let function = choose(&printed, &source, arguments.function.as_deref())?;
    let picture = spirelet_picture::draw(&printed.ir, function, &text, format);
    io::write_text(output, picture.map_err(|error| source.error(error.message()))?.as_bytes())
}

fn choose(module: &Module, source: &Source, wanted: Option<&str>) -> Result<Op> {
    const MOST_LISTED: usize = 20;
    let ir = &module.ir;
    let has_code = |&op: &Op| ir.body(op).is_some() && ir.attr(op, "function_type").is_some();
    let named = |op| Some((ir.text(ir.symbol_name(op)?), op));
    let functions = Vec::from_iter(ir.walk(module.root).filter(has_code).filter_map(named));
    let called = |name: &str| functions.iter().find(|(own, _)| own == name).map(|&(_, op)| op);
    let Some(wanted) = wanted.map(|name| name.strip_prefix('@').unwrap_or(name)) else {
        let mut entries =
            ir.walk(module.root).filter(|&op| ir.kind(op) == spirelet_dialect::op::EntryPoint);
        let entry = entries.find_map(|op| called(&ir.text(ir.as_symbol(ir.attr(op, "fn")?)?)));
        let mut ops = functions.iter().map(|&(_, op)| op);
        let first = ops.clone().find(|&op| ir.attr(op, "gpu.kernel").is_some()).or(ops.next());
        return entry
            .or(first)
            .ok_or_else(|| source.error("there is no function with a body here"));
    };
    // glslang adds the parameters to a name, as in `shade(vf3;`, and import may add `$0`.
    let is_meant =
        |own: &str| own.strip_prefix(wanted).is_some_and(|rest| rest.starts_with(['(', '$']));
    let meant = Vec::from_iter(functions.iter().filter(|(own, _)| is_meant(own)));
    let (fault, choices) = match (called(wanted), &meant[..]) {
        (Some(function), _) | (None, &[&(_, function)]) => return Ok(function),
        (None, []) => ("no function is", functions.iter().collect()),
        (None, _) => ("several functions are", meant),
    };
    let mut listed =
        Vec::from_iter(choices.iter().take(MOST_LISTED).map(|(name, _)| format!("`{name}`")));
    listed.extend(
        (choices.len() > MOST_LISTED).then(|| format!("and {} more", choices.len() - MOST_LISTED)),
    );
    Err(source
        .error(format!("{fault} called `{wanted}`"))
        .with_help(format!("name one of {}", listed.join(", "))))
}
