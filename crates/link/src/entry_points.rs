//! Keeps each entry point's workgroup size, name and interface right in a linked module.

use hashbrown::HashSet;
use spirelet_environment::SubgroupNeeds;
use spirelet_grammar::limits::INSTRUCTION_WORDS;
use spirelet_grammar::{BuiltIn, ExecutionMode, ExecutionModel, Opcode};
use spirelet_ir::{Error, Result};
use spirelet_words::{Id, Inst, Module, encode};

use crate::{Linked, Linker};

impl<'a> Linker<'a> {
    pub(crate) fn entry_points(&self) -> impl Iterator<Item = Inst<'a>> + use<'a> {
        self.module.globals().filter(|inst| inst.opcode() == Opcode::EntryPoint)
    }

    /// A `WorkgroupSize` constant overrides the size of every entry point in its module. So where
    /// another input has workgroups too, it becomes an execution mode of its own entry points.
    pub(crate) fn localize_workgroup_sizes(&mut self) -> Result<()> {
        let module = self.module;
        let entries = self.entry_points().filter(|it| ExecutionModel(it.word(1)).has_workgroups());
        let functions = Vec::from_iter(entries.map(|entry| entry.word(2)));
        for it in module.all_decorations() {
            let is_size = it.is_built_in(BuiltIn::WorkgroupSize);
            let constant =
                module.def(it.target).filter(|def| is_size && def.name().contains("Constant"));
            let Some(constant) = constant else { continue };
            let input = self.origin(it.target);
            let (mut own, foreign): (Vec<Id>, Vec<Id>) =
                functions.iter().partition(|&&function| self.origin(function) == input);
            let Some(&other) = foreign.first() else { continue };
            let sizes = constant.words_from(3).iter().filter_map(|&id| module.int_constant(id));
            let [x, y, z] = Vec::from_iter(sizes.map(|size| size as u32))[..] else {
                let (input, other) = (input.1, self.origin(other).1);
                let message =
                    format!("the specialized workgroup size of {input} would apply to {other} too");
                let help = "compile it for SPIR-V 1.6, which sets the size with `LocalSizeId`";
                return Err(Error::new(message).with_help(help));
            };
            self.leave_out(it.inst);
            own.sort_unstable();
            own.dedup();
            let is_overridden = |inst: &Inst<'_>| {
                matches!(inst.opcode(), Opcode::ExecutionMode | Opcode::ExecutionModeId)
                    && matches!(
                        ExecutionMode(inst.word(2)),
                        ExecutionMode::LocalSize | ExecutionMode::LocalSizeId
                    )
                    && own.binary_search(&inst.word(1)).is_ok()
            };
            module.declarations().filter(is_overridden).for_each(|mode| self.leave_out(mode));
            let mode =
                |&id: &Id| encode(Opcode::ExecutionMode, [id, ExecutionMode::LocalSize.0, x, y, z]);
            self.new_modes.extend(own.iter().flat_map(mode));
        }
        Ok(())
    }

    /// The `linked` binary, with a name of its own for each entry point and a whole interface. That
    /// can grow through other inputs' functions, and because a later version wants more listed.
    pub(crate) fn finish_entry_points(&self, linked: &Module<'_>) -> Result<Linked> {
        let entries = spirelet_reflect::outline(linked).entry_points;
        let key = |entry: Inst<'_>| (entry.word(1), entry.string(3).to_vec());
        let (mut taken, mut met) =
            (HashSet::<_>::from_iter(self.entry_points().map(key)), HashSet::new());
        let (mut words, mut notes, mut copied) = (Vec::new(), Vec::new(), 0);
        let subgroup_notes = Vec::from_iter(
            linked.globals().filter(|&it| SubgroupNeeds::of(linked, it, None).is_some()),
        );
        for (entry, original) in entries.iter().zip(self.entry_points()) {
            let Some(inst) = linked.inst_at(entry.offset) else { continue };
            let (stage, mut name) = key(inst);
            if !met.insert(key(inst)) {
                refuse_noted_twin(linked, &subgroup_notes, &entry.name)?;
                let mut others =
                    (1..).map(|number| [&name, format!("_{number}").as_bytes()].concat());
                name =
                    others.find(|other| taken.insert((stage, other.clone()))).unwrap_or_default();
                let (new, input) =
                    (String::from_utf8_lossy(&name), self.origin(original.word(2)).1);
                notes.push(format!("the entry point {:?} of {input} is now {new:?}", entry.name));
            }
            let name = spirelet_words::encode_string(&name);
            let interface = interface(linked, inst, &entry.variables);
            let new = encode(
                Opcode::EntryPoint,
                [stage, entry.function].into_iter().chain(name).chain(interface),
            );
            if new.len() > INSTRUCTION_WORDS {
                let name = &entry.name;
                return Err(Error::new(format!(
                    "{name:?} uses more variables than an entry point can list"
                )));
            }
            words.extend(linked.words()[copied..inst.offset()].iter().chain(&new));
            copied = inst.end();
        }
        words.extend(self.new_modes.iter().chain(&linked.words()[copied..]));
        Ok(Linked { words, notes })
    }
}

/// A note finds its kernel by name, so it cannot say which of two with one name it is about.
fn refuse_noted_twin(module: &Module<'_>, notes: &[Inst<'_>], name: &str) -> Result<()> {
    if notes.iter().all(|&note| SubgroupNeeds::of(module, note, Some(name)).is_none()) {
        return Ok(());
    }
    let message = format!("two kernels are named {name:?}, and one needs subgroups of some size");
    Err(Error::new(message).with_help("rename one of them before it is compiled"))
}

/// What an entry point lists, then what else it must list of the variables that it uses.
fn interface(module: &Module<'_>, entry: Inst<'_>, used: &[Id]) -> Vec<Id> {
    let listed = entry.words_from(3 + entry.string(3).words().len());
    let mut seen = HashSet::new();
    let mut all = Vec::from_iter(listed.iter().chain(used).copied().filter(|&id| seen.insert(id)));
    // A variable also uses one that it is initialized to point to.
    let mut next = 0;
    while let Some(&id) = all.get(next) {
        let initializer = module.def(id).and_then(|def| def.get(4));
        all.extend(
            initializer.filter(|&it| module.opcode_of(it) == Opcode::Variable && seen.insert(it)),
        );
        next += 1;
    }
    let class = |&id: &Id| module.storage_class(module.type_of(id));
    all.retain(|id| class(id).is_some_and(|it| it.is_listed_in(module.header().version)));
    all
}
