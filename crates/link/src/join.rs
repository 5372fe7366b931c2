//! Puts the inputs side by side in one binary.

use std::collections::BTreeMap;
use std::fmt::Display;

use spirelet_grammar::{AddressingModel, MAGIC, MemoryModel, ModuleSection, Opcode, Version};
use spirelet_ir::{Error, Result};
use spirelet_words::{Inst, Module, encode};

use crate::{InputStart, parse, renumbered};

/// The joined binary, and where each input starts. It has the latest of their
/// versions, and ids with no gaps.
pub(crate) fn join(inputs: &[(String, Vec<u32>)]) -> Result<(Vec<u32>, Vec<InputStart<'_>>)> {
    let (mut version, mut generator, mut bound) = (Version::V1_0, None, 1);
    let (mut origins, mut models) = (Vec::new(), None);
    // The flag is false for forward pointers. They go first, since merging can move their users up.
    let mut sections = BTreeMap::<(ModuleSection, bool), Vec<u32>>::new();
    for (name, words) in inputs {
        let module = &parse(words)?;
        version = version.max(module.header().version);
        generator.get_or_insert(module.header().generator);
        origins.push((bound, &name[..]));
        let mut new_ids = vec![0; module.header().bound as usize];
        for id in module.insts().filter_map(Inst::result) {
            (new_ids[id as usize], bound) = (bound, bound + 1);
        }
        for (section, inst) in with_sections(module) {
            if inst.opcode() == Opcode::MemoryModel {
                models = Some(common_models(models, inst, name)?);
            } else {
                let place = (section, inst.opcode() != Opcode::TypeForwardPointer);
                let words = renumbered(module, inst, |id| new_ids[id as usize]);
                sections.entry(place).or_default().extend(words);
            }
        }
        // A line holds until the next one, and so would reach into the next input's globals.
        if module.globals().any(|inst| inst.opcode() == Opcode::Line) {
            sections
                .entry((ModuleSection::Globals, true))
                .or_default()
                .extend(encode(Opcode::NoLine, []));
        }
    }
    let (addressing, memory) = models.ok_or_else(|| Error::new("there is no module to link"))?;
    let models = encode(Opcode::MemoryModel, [addressing.0, memory.0]);
    sections.insert((ModuleSection::MemoryModel, false), models);
    let header = [MAGIC, version.word(), generator.unwrap_or(0), bound, 0];
    Ok((header.into_iter().chain(sections.into_values().flatten()).collect(), origins))
}

/// Each instruction with its section. What follows the functions counts as the last section.
fn with_sections<'a>(module: &Module<'a>) -> Vec<(ModuleSection, Inst<'a>)> {
    let (mut all, mut section) =
        (Vec::<(ModuleSection, Inst<'a>)>::new(), ModuleSection::Capabilities);
    let mut functions = module.functions().iter().peekable();
    for inst in module.insts() {
        functions.next_if(|function| function.end <= inst.offset());
        match functions.peek() {
            Some(&function) if function.start == inst.offset() => {
                let mut code = module.insts_in(function.clone());
                let has_body = code.any(|it| it.opcode() == Opcode::Label);
                section =
                    if has_body { ModuleSection::Definitions } else { ModuleSection::Declarations };
                if let Some(line) = all.last_mut().filter(|it| it.1.opcode() == Opcode::Line) {
                    line.0 = section;
                }
            }
            _ if section <= ModuleSection::Globals => {
                let own =
                    module.instruction(inst).map_or(ModuleSection::Globals, ModuleSection::of);
                section = if own == ModuleSection::Graphs {
                    own
                } else {
                    own.min(ModuleSection::Globals)
                };
            }
            None => section = ModuleSection::Graphs,
            Some(_) => {}
        }
        all.push((section, inst));
    }
    all
}

/// The models that serve both the earlier inputs and the one that has this `OpMemoryModel`.
fn common_models(
    earlier: Option<(AddressingModel, MemoryModel)>,
    inst: Inst<'_>,
    input: &str,
) -> Result<(AddressingModel, MemoryModel)> {
    use AddressingModel as A;
    let new = (A(inst.word(1)), MemoryModel(inst.word(2)));
    let old = earlier.unwrap_or(new);
    let clash = |what, new: &dyn Display, old: &dyn Display| {
        Err(Error::new(format!(
            "{input} has the {what} model {new}, but an earlier input has {old}"
        )))
    };
    // Physical storage buffers only add to logical addressing.
    let addressing = match (old.0, new.0) {
        (A::Logical, wider @ A::PhysicalStorageBuffer64)
        | (wider @ A::PhysicalStorageBuffer64, A::Logical) => wider,
        (old, new) if old == new => new,
        (old, new) => return clash("addressing", &new, &old),
    };
    if old.1 == new.1 { Ok((addressing, new.1)) } else { clash("memory", &new.1, &old.1) }
}
