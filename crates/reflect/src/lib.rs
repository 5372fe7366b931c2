//! All that a host program must know to use a binary: its entry points, descriptors, push
//! constants, inputs, outputs and specialization constants.
//!
//! Sizes and counts are those at the defaults of the specialization constants. The types here are
//! also the `spirelet` crate's, so what only the other crates need is `#[doc(hidden)]`.

mod descriptor;
mod entry_point;
mod formats;
mod merge;
mod pipeline;
mod stage_variable;
mod usage;

use hashbrown::HashMap;
use spirelet_grammar::{Capability, ExecutionModel, Opcode, StorageClass};
use spirelet_layout::{BinaryTypes, BlockLayout};
use spirelet_specialize::{SpecConstant, spec_constants};
use spirelet_words::{Error, Inst, Module};

pub use descriptor::{
    Descriptor, DescriptorAccess, DescriptorImage, DescriptorKind, PushConstants,
};
pub use entry_point::EntryPoint;
pub use merge::{Misfit, merge};
pub use pipeline::check_pipeline;
pub use stage_variable::StageVariable;

/// The interface of a module, or of several that make one pipeline.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reflection {
    /// The entry points, in the order declared.
    pub entry_points: Vec<EntryPoint>,
    /// The descriptors, in order of set and binding. Variables that alias one binding each have one.
    pub descriptors: Vec<Descriptor>,
    /// The blocks of push constants.
    pub push_constants: Vec<PushConstants>,
    /// The specialization constants that have an id, in order of id.
    pub spec_constants: Vec<SpecConstant>,
}

impl Reflection {
    /// The stages of these entry points, each once. It takes the `entry_points` of a
    /// [`Descriptor`] or of [`PushConstants`].
    pub fn stages(&self, entry_points: &[usize]) -> Vec<ExecutionModel> {
        let users = entry_points.iter().filter_map(|&index| self.entry_points.get(index));
        let mut stages = Vec::from_iter(users.map(|it| it.stage));
        stages.sort_by_key(|stage| stage.0);
        stages.dedup();
        stages
    }
}

/// The interface of `module`, which need not be valid. It fails only if it is cut short, or past a
/// limit on input.
pub fn reflect(module: &Module<'_>) -> Result<Reflection, Error> {
    refuse_fragment(module)?;
    let mut reflection = outline(module);
    if let Some(entry) = reflection.entry_points.iter().find(|it| it.is_cut_short) {
        let message = format!(
            "the inputs and outputs are over the limit of {} parts",
            stage_variable::MOST_PARTS
        );
        return Err(module.error_at(entry.offset, message));
    }
    let blocks = spirelet_layout::blocks(module)?.into_iter();
    let mut blocks: HashMap<_, BlockLayout> = blocks.map(|it| (it.variable, it)).collect();
    for it in &mut reflection.descriptors {
        it.block = blocks.remove(&Some(it.variable));
    }
    for it in &mut reflection.push_constants {
        it.block = blocks.remove(&Some(it.variable));
    }
    Ok(reflection)
}

/// A binary that is cut between two instructions still parses, and would seem to have less than it did.
fn refuse_fragment(module: &Module<'_>) -> Result<(), Error> {
    let is_lost = |function| module.opcode_of(function) != Opcode::Function;
    let names_lost_function = |inst: &Inst<'_>| match inst.opcode() {
        Opcode::EntryPoint => is_lost(inst.word(2)),
        Opcode::FunctionCall => is_lost(inst.word(3)),
        _ => false,
    };
    let is_usable = |inst: Inst<'_>| match inst.opcode() {
        Opcode::Capability => inst.word(1) == Capability::Linkage.0,
        opcode => matches!(opcode, Opcode::EntryPoint | Opcode::GraphEntryPointARM),
    };
    let last_function = module.functions().last().cloned();
    let end = last_function.and_then(|range| module.insts_in(range).last());
    let (offset, lack) = if let Some(inst) = module.insts().find(names_lost_function) {
        (inst.offset(), "this names a function that is not there")
    } else if let Some(end) = end.filter(|inst| inst.opcode() != Opcode::FunctionEnd) {
        (end.offset(), "its last function has no end")
    } else if !module.globals().any(is_usable) {
        (0, "it has no entry point and is no library")
    } else {
        return Ok(());
    };
    Err(module.error_at(offset, format!("the binary is cut short or damaged: {lack}")))
}

/// As [`reflect`], without the members of blocks, which can far outnumber the module's words.
pub fn outline(module: &Module<'_>) -> Reflection {
    let types = BinaryTypes::new(module);
    let mut reflector = usage::Reflector::new(&types);
    let entry_points = entry_point::all(&mut reflector);
    let (mut descriptors, mut push_constants) = (Vec::new(), Vec::new());
    let mut users: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, entry) in entry_points.iter().enumerate() {
        entry.variables.iter().for_each(|&id| users.entry(id).or_default().push(index));
    }
    for variable in module.declarations().filter_map(|inst| usage::GlobalVariable::of(module, inst))
    {
        let users = users.remove(&variable.id).unwrap_or_default();
        match variable.class {
            StorageClass::PushConstant => {
                push_constants.push(PushConstants::of(&mut reflector, variable, users))
            }
            _ => descriptors.extend(Descriptor::of(&mut reflector, variable, users)),
        }
    }
    descriptors.sort_by_key(|it: &Descriptor| (it.set, it.binding));
    // The host sets all constants with one id at once, so another is news only for its default.
    let mut spec_constants = spec_constants(module);
    spec_constants.dedup_by_key(|it| (it.id, it.default.to_string()));
    Reflection { entry_points, descriptors, push_constants, spec_constants }
}
