//! Keeping each entry point's name, workgroup size and interface right in a linked module.

use hashbrown::HashSet;
use spirelet_dialect::interface::Interfaces;
use spirelet_dialect::op;
use spirelet_grammar::{ExecutionMode, ExecutionModel, OperandKind, Version};
use spirelet_ir::{Attr, Error, Ident, Ir, Op, OpState, Result, SymbolTable};

use super::Linker;
use crate::symbols::{children, extend_interface, without_number};

impl Linker<'_> {
    /// Spells out each name that the function's symbol no longer gives, and renames clashes.
    pub(super) fn name_entry_points(&mut self) -> Vec<String> {
        let entries = self.ops_of_kind(op::EntryPoint);
        let wanted = Vec::from_iter(entries.iter().map(|&entry| self.entry_name(entry)));
        let mut taken = HashSet::new();
        let mut claim = |ir: &Ir, entry, name: &[u8]| {
            taken.insert((ir.attr(entry, "execution_model"), name.to_vec()))
        };
        let is_first =
            Vec::from_iter(entries.iter().zip(&wanted).map(|(&it, name)| claim(self.ir, it, name)));
        let mut notes = Vec::new();
        for ((entry, wanted), is_first) in entries.into_iter().zip(wanted).zip(is_first) {
            let mut name = wanted.clone();
            if !is_first {
                let mut others =
                    (1..).map(|number| [&wanted, format!("_{number}").as_bytes()].concat());
                name = others.find(|other| claim(self.ir, entry, other)).unwrap_or_default();
                let [old, new] = [&wanted, &name].map(|it| String::from_utf8_lossy(it));
                notes.push(format!(
                    "the entry point {old:?} of {} is now {new:?}",
                    self.origin(entry)
                ));
            }
            if !is_first
                || function_of(self.ir, entry).is_some_and(|it| self.former_names.contains_key(&it))
            {
                let name = self.ir.string_attr(name);
                self.ir.set_attr(entry, "entry_name", name);
            }
        }
        notes
    }

    /// The name that the entry point had in its input.
    fn entry_name(&self, entry: Op) -> Vec<u8> {
        let ir = &*self.ir;
        let default = || {
            let symbol = function_of(ir, entry)?;
            let symbol = ir.bytes(*self.former_names.get(&symbol).unwrap_or(&symbol));
            Some(without_number(symbol).and_then(|it| it.strip_suffix(b"$")).unwrap_or(symbol))
        };
        let given = ir.attr(entry, "entry_name").and_then(|it| ir.as_string(it));
        given.map(|it| ir.bytes(it)).or_else(default).unwrap_or_default().to_vec()
    }

    /// A `WorkgroupSize` constant overrides the size of every entry point in its module. So where
    /// another input has workgroups too, it becomes an execution mode of its own entry points.
    pub(super) fn localize_workgroup_sizes(&mut self) -> Result<()> {
        let mut entries = self.ops_of_kind(op::EntryPoint);
        entries.retain(|&entry| has_workgroups(self.ir, entry));
        let is_size = |&op: &Op| {
            self.ir.attr(op, "built_in").is_some() && self.ir.attr(op, "constituents").is_some()
        };
        for constant in Vec::from_iter(children(self.ir, self.module).filter(is_size)) {
            let input = self.origins[&constant];
            let (own, foreign): (Vec<Op>, Vec<Op>) =
                entries.iter().partition(|it| self.origins[*it] == input);
            let Some(&other) = foreign.first() else { continue };
            let is_fixed = |&sizes: &Attr| {
                self.ir
                    .as_array(sizes)
                    .is_some_and(|all| all.iter().all(|&it| self.ir.as_int(it).is_some()))
            };
            let sizes =
                self.ir.attr(constant, "constituents").filter(is_fixed).ok_or_else(|| {
                    let (input, other) = (self.origin(constant), self.origin(other));
                    Error::new(format!(
                        "the specialized workgroup size of {input} would apply to {other} too"
                    ))
                    .with_help("compile it for SPIR-V 1.6, which sets the size with `LocalSizeId`")
                })?;
            self.ir.set_attr(constant, "built_in", None);
            self.set_local_sizes(&own, sizes, input);
        }
        Ok(())
    }

    fn set_local_sizes(&mut self, entries: &[Op], sizes: Attr, input: usize) {
        let modes = [ExecutionMode::LocalSize, ExecutionMode::LocalSizeId];
        let modes =
            modes.map(|mode| Some(self.ir.spirv_enum_attr(OperandKind::ExecutionMode, mode.0)));
        for op in Vec::from_iter(children(self.ir, self.module)) {
            if self.origins[&op] == input && modes.contains(&self.ir.attr(op, "execution_mode")) {
                self.ir.erase(op);
            }
        }
        for &entry in entries {
            let mode = OpState::new(op::ExecutionMode).attr("fn", self.ir.attr(entry, "fn"));
            let mode = self.ir.create(&mode.attr("execution_mode", modes[0]).attr("values", sizes));
            self.append(mode, input);
        }
    }

    /// Lists the variables that an entry point now reaches through other inputs' functions, and
    /// those that a later version of SPIR-V wants listed.
    pub(super) fn complete_interfaces(&mut self) {
        let version = self.requirements(self.module).map_or(Version::V1_0, |it| it.version);
        let (symbols, mut interfaces) =
            (SymbolTable::new(self.ir, self.module), Interfaces::default());
        for entry in self.ops_of_kind(op::EntryPoint) {
            if let Some(function) = function_of(self.ir, entry).and_then(|name| symbols.get(name)) {
                let used = interfaces.of(self.ir, &symbols, function, version);
                extend_interface(self.ir, entry, used);
            }
        }
    }
}

fn function_of(ir: &Ir, entry: Op) -> Option<Ident> {
    ir.as_symbol(ir.attr(entry, "fn")?)
}

fn has_workgroups(ir: &Ir, entry: Op) -> bool {
    use ExecutionModel as Model;
    let model = ir
        .attr(entry, "execution_model")
        .and_then(|it| ir.as_spirv_enum(it, OperandKind::ExecutionModel));
    [Model::GLCompute, Model::TaskNV, Model::MeshNV, Model::TaskEXT, Model::MeshEXT]
        .iter()
        .any(|it| Some(it.0) == model)
}
