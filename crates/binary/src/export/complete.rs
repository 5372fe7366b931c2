//! Fills in what written text leaves out: layout, `Block`, the `requires` clause and interfaces.

use spirelet_dialect::attrs::VceTriple;
use spirelet_dialect::layout::{self, LayoutPolicy};
use spirelet_dialect::target_env::Allowance;
use spirelet_environment::Target;
use spirelet_grammar::{Decoration, ModuleSection, Opcode, Version};
use spirelet_ir::{Attr, Ir, Op, Result};
use spirelet_words::Module;

use super::sections::Encoded;
use super::{ExportOptions, encode_whole, trace};
use crate::TranslateQuirks;
use crate::gaps::{VERBATIM, changed_interfaces, missing_decorations, unmarked_blocks};

const REQUIRES: &str = "vce_triple";

/// The target in the text, which holds when no other is given.
pub(super) fn written_target(ir: &Ir, module: Op) -> Option<Target> {
    Allowance::lookup(ir, module).map(|env| Target::from_vce(env.vce))
}

/// Completes `module` and encodes it. A deduced `requires` clause does not stay in the IR, so
/// that the module can be edited and exported again.
pub(super) fn encode(ir: &mut Ir, module: Op, options: &ExportOptions<'_>) -> Result<Encoded> {
    let is_written = !options.quirks.trusts_the_text && ir.attr(module, VERBATIM).is_none();
    if is_written {
        layout::complete(ir, module, LayoutPolicy::EXPORT)?;
    }
    let given = ir.attr(module, REQUIRES);
    let requires = match given {
        None if !options.quirks.trusts_the_text => Some(deduce(ir, module, options.target)?),
        _ => given,
    };
    if is_written && let Some(requires) = requires.and_then(|it| VceTriple::from_attr(ir, it)) {
        complete_interfaces(ir, module, requires.version);
    }
    ir.set_attr(module, REQUIRES, requires);
    let encoded = encode_whole(ir, module, options.quirks);
    ir.set_attr(module, REQUIRES, given);
    encoded
}

fn complete_interfaces(ir: &mut Ir, module: Op, version: Version) {
    for (entry_point, names) in changed_interfaces(ir, module, version) {
        let symbols = Vec::from_iter(names.into_iter().map(|name| ir.symbol_attr(name)));
        let interface = ir.array_attr(symbols);
        ir.set_attr(entry_point, "interface", interface);
    }
}

/// The needs of a module show in its binary, so it is first encoded without a clause.
fn deduce(ir: &mut Ir, module: Op, target: Option<&Target>) -> Result<Attr> {
    let (words, origins) = super::export_draft(ir, module)?;
    let traced = |problems| trace(ir, &origins, problems);
    let parsed = Module::parse(&words).map_err(|problem| traced(vec![problem]))?;
    let vce = spirelet_needs::deduce(&parsed, target).map_err(traced)?;
    let extensions = vce.extensions.iter().map(|extension| ir.ident(extension.name())).collect();
    let capabilities = vce.capabilities.iter().collect();
    Ok(VceTriple { version: vce.version, capabilities, extensions }.to_attr(ir))
}

/// Adds the decorations that go on shared types, which only the binary has. Says whether there
/// were any.
pub(super) fn decorate(
    ir: &Ir,
    module: Op,
    binary: &Module<'_>,
    encoded: &mut Encoded,
    quirks: TranslateQuirks,
) -> Result<bool> {
    let decorations: Vec<Vec<u32>> = match ir.attr(module, VERBATIM) {
        Some(_) => Vec::new(),
        None if quirks.marks_blocks => {
            unmarked_blocks(binary).map(|ty| vec![ty, Decoration::Block.0]).collect()
        }
        None => missing_decorations(binary)
            .map_err(|it| trace(ir, &encoded.origins(binary.words()), vec![it]))?,
    };
    for words in &decorations {
        // Only an overlong instruction can fail.
        _ = encoded.section(ModuleSection::Annotations).push(module, Opcode::Decorate, words);
    }
    Ok(!decorations.is_empty())
}
