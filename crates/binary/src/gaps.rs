//! Finds what export would add to a module: interface variables, and decorations on shared types.
//!
//! An imported module must come back as it was. So import asks the same questions, and marks a
//! module that has such a gap `verbatim`, which turns all completion off.

use hashbrown::HashSet;
use spirelet_dialect::interface::{Interfaces, variable_class};
use spirelet_dialect::{layout, op};
use spirelet_environment::Vce;
use spirelet_grammar::{Capability, Decoration, Opcode, StorageClass, Version};
use spirelet_ir::{Attr, Ident, Ir, Op, SymbolTable};
use spirelet_layout::LayoutRule;
use spirelet_words::{Id, Module, Type};

/// The attribute on a `spirv.module` that turns completion off.
pub const VERBATIM: &str = "verbatim";

/// Marks an imported `module` if exporting it would otherwise add to `binary`, or refuse it.
pub fn mark_if_incomplete(ir: &mut Ir, module: Op, binary: &Module<'_>) {
    let is_complete = layout::is_complete(ir, module)
        && changed_interfaces(ir, module, binary.header().version).is_empty()
        && missing_decorations(binary).is_ok_and(|it| it.is_empty());
    if !is_complete {
        ir.set_attr(module, VERBATIM, Attr::UNIT);
    }
}

/// Each entry point whose list is wrong for `version`, with the right one: what it lists and may,
/// then what else it uses.
pub fn changed_interfaces(ir: &Ir, module: Op, version: Version) -> Vec<(Op, Vec<Ident>)> {
    let globals = || ir.body_ops(module);
    let entry_points = Vec::from_iter(globals().filter(|&op| ir.kind(op) == op::EntryPoint));
    if entry_points.is_empty() {
        return Vec::new();
    }
    let fits = |global| variable_class(ir, global).map(|class| class.is_listed_in(version));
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

/// The operands of an `OpDecorate` for each thing that physical or variable pointers call for:
/// `Block` on a struct that ends in a runtime array, and the stride that a pointer steps by.
pub fn missing_decorations(binary: &Module<'_>) -> Result<Vec<Vec<u32>>, spirelet_words::Error> {
    let enabling =
        [Capability::PhysicalStorageBufferAddresses, Capability::VariablePointersStorageBuffer];
    if !Vce::declared(binary).capabilities.contains_any(&enabling) {
        return Ok(Vec::new());
    }
    let is_unbounded = |&ty: &Id| match binary.ty(ty) {
        Type::Struct { members: &[.., last] } => binary.opcode_of(last) == Opcode::TypeRuntimeArray,
        _ => false,
    };
    let blocks =
        unmarked_blocks(binary).filter(is_unbounded).map(|ty| vec![ty, Decoration::Block.0]);
    let strides = spirelet_layout::pointer_strides(binary)?.into_iter();
    Ok(blocks
        .chain(strides.map(|(ty, stride)| vec![ty, Decoration::ArrayStride.0, stride]))
        .collect())
}

/// The structs that `mlir-translate` marks: whatever a buffer pointer points to. Unlike it, this
/// leaves out a struct that is only ever a member, since blocks cannot nest.
pub fn unmarked_blocks(binary: &Module<'_>) -> impl Iterator<Item = Id> {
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
