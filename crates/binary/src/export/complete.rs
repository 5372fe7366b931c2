//! Fills in what written text leaves out: layout, `Block`, the `requires` clause and interfaces.
//!
//! An imported module must come back as it was. If any step here would change it, import marks it
//! `verbatim`, and all of them are skipped.

use hashbrown::HashSet;
use spirelet_dialect::attrs::VceTriple;
use spirelet_dialect::interface::{Interfaces, is_listed, variable_class};
use spirelet_dialect::layout::{self, LayoutPolicy};
use spirelet_dialect::op;
use spirelet_dialect::target_env::TargetEnv;
use spirelet_environment::{Target, Vce};
use spirelet_grammar::{Capability, Decoration, Opcode, StorageClass, Version};
use spirelet_ir::{Attr, Ident, Ir, Op, Result, SymbolTable};
use spirelet_layout::LayoutRule;
use spirelet_words::{Id, Module, Type};

use super::sections::{Encoded, Part};
use super::{ExportOptions, encode_whole, trace};

/// The attribute on a `spirv.module` that turns completion off.
const VERBATIM: &str = "verbatim";
const REQUIRES: &str = "vce_triple";

/// Marks an imported `module` if exporting it would otherwise add to `binary`, or refuse it.
pub(crate) fn mark_if_incomplete(ir: &mut Ir, module: Op, binary: &Module<'_>) {
    let is_complete = layout::is_complete(ir, module)
        && changed_interfaces(ir, module, binary.header().version).is_empty()
        && missing_decorations(binary).is_ok_and(|it| it.is_empty());
    if !is_complete {
        ir.set_attr(module, VERBATIM, Attr::UNIT);
    }
}

/// The target in the text, which holds when no other is given.
pub(super) fn written_target(ir: &Ir, module: Op) -> Option<Target> {
    TargetEnv::lookup(ir, module).map(|env| Target::from_vce(env.vce))
}

/// Completes `module` and encodes it. A deduced `requires` clause does not stay in the IR, so
/// that the module can be edited and exported again.
pub(super) fn encode(ir: &mut Ir, module: Op, options: &ExportOptions<'_>) -> Result<Encoded> {
    let is_written = !options.like_mlir && ir.attr(module, VERBATIM).is_none();
    if is_written {
        layout::complete(ir, module, LayoutPolicy::EXPORT)?;
    }
    let given = ir.attr(module, REQUIRES);
    let requires = match given {
        None if !options.like_mlir => Some(deduce(ir, module, options.target)?),
        _ => given,
    };
    if is_written && let Some(requires) = requires.and_then(|it| VceTriple::from_attr(ir, it)) {
        complete_interfaces(ir, module, requires.version);
    }
    ir.set_attr(module, REQUIRES, requires);
    let encoded = encode_whole(ir, module, options.like_mlir);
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

/// Each entry point whose list is wrong for `version`, with the right one: what it lists and may,
/// then what else it uses.
fn changed_interfaces(ir: &Ir, module: Op, version: Version) -> Vec<(Op, Vec<Ident>)> {
    let globals = || ir.body(module).into_iter().flat_map(|body| ir.ops(body));
    let entry_points = Vec::from_iter(globals().filter(|&op| ir.kind(op) == op::EntryPoint));
    if entry_points.is_empty() {
        return Vec::new();
    }
    let fits = |global| variable_class(ir, global).map(|class| is_listed(class, version));
    let listable = globals().filter(|&global| fits(global) == Some(true)).count();
    let (symbols, mut interfaces) = (SymbolTable::new(ir, module), Interfaces::default());
    let changed = |entry_point| {
        let written =
            ir.attr(entry_point, "interface").map_or(Some(&[][..]), |it| ir.as_array(it))?;
        let written: Vec<Ident> =
            written.iter().map(|&it| ir.as_symbol(it)).collect::<Option<_>>()?;
        let mut names = written.clone();
        names.retain(|&name| symbols.get(name).and_then(fits) != Some(false));
        let listed: HashSet<Ident> = names.iter().copied().collect();
        // Most entry points list every variable there is, and their code need not be read.
        if listed.len() < listable {
            let function = symbols.get(ir.as_symbol(ir.attr(entry_point, "fn")?)?)?;
            let used = interfaces.of(ir, &symbols, function, version);
            names.extend(used.into_iter().filter(|name| !listed.contains(name)));
        }
        (names != written).then_some((entry_point, names))
    };
    entry_points.into_iter().filter_map(changed).collect()
}

/// Adds the decorations that go on shared types, which only the binary has. Says whether there
/// were any.
pub(super) fn decorate(
    ir: &Ir,
    module: Op,
    binary: &Module<'_>,
    encoded: &mut Encoded,
    like_mlir: bool,
) -> Result<bool> {
    let decorations: Vec<Vec<u32>> = match ir.attr(module, VERBATIM) {
        Some(_) => Vec::new(),
        None if like_mlir => {
            unmarked_blocks(binary).map(|ty| vec![ty, Decoration::Block.0]).collect()
        }
        None => missing_decorations(binary)
            .map_err(|it| trace(ir, &encoded.origins(binary.words()), vec![it]))?,
    };
    for words in &decorations {
        // Only an overlong instruction can fail.
        _ = encoded.section(Part::Decorations).push(module, Opcode::Decorate, words);
    }
    Ok(!decorations.is_empty())
}

/// The operands of an `OpDecorate` for each thing that physical or variable pointers call for:
/// `Block` on a struct that ends in a runtime array, and the stride that a pointer steps by.
fn missing_decorations(
    binary: &Module<'_>,
) -> std::result::Result<Vec<Vec<u32>>, spirelet_words::Error> {
    let enabling =
        [Capability::PhysicalStorageBufferAddresses, Capability::VariablePointersStorageBuffer];
    if !Vce::declared(binary).capabilities.contains_any(&enabling) {
        return Ok(Vec::new());
    }
    let is_unbounded = |&ty: &Id| matches!(binary.ty(ty), Type::Struct { members: &[.., last] } if binary.opcode_of(last) == Opcode::TypeRuntimeArray);
    let blocks =
        unmarked_blocks(binary).filter(is_unbounded).map(|ty| vec![ty, Decoration::Block.0]);
    let strides = spirelet_layout::pointer_strides(binary)?.into_iter();
    Ok(blocks
        .chain(strides.map(|(ty, stride)| vec![ty, Decoration::ArrayStride.0, stride]))
        .collect())
}

/// The structs that `mlir-translate` marks: whatever a buffer pointer points to. Unlike it, this
/// leaves out a struct that is only ever a member, since blocks cannot nest.
fn unmarked_blocks(binary: &Module<'_>) -> impl Iterator<Item = Id> {
    let (mut pointees, mut members, mut variables) = (Vec::new(), HashSet::new(), HashSet::new());
    for inst in binary.globals() {
        match inst.opcode() {
            Opcode::TypePointer if LayoutRule::for_class(StorageClass(inst.word(2))).is_some() => {
                pointees.push(inst.word(3))
            }
            Opcode::TypeStruct => {
                members.extend(inst.words_from(2).iter().map(|&ty| binary.without_arrays(ty)))
            }
            Opcode::Variable => variables.extend(binary.pointee(inst.word(1))),
            _ => {}
        }
    }
    pointees.sort_unstable();
    pointees.dedup();
    pointees.retain(|&ty| {
        matches!(binary.ty(ty), Type::Struct { .. })
            && !binary.has_decoration(ty, Decoration::Block)
            && !binary.has_decoration(ty, Decoration::BufferBlock)
            && (variables.contains(&ty) || !members.contains(&ty))
    });
    pointees.into_iter()
}
