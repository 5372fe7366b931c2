//! Entry points, with their workgroups.

use hashbrown::HashMap;
use spirelet_grammar::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Opcode, StorageClass};
use spirelet_words::{Id, Inst};

use crate::stage_variable::{LocationWalk, StageVariable};
use crate::usage::{GlobalVariable, Reflector};

/// An entry point.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntryPoint {
    /// The name that a pipeline selects it by.
    pub name: String,
    /// Its stage.
    pub stage: ExecutionModel,
    /// The invocations in a workgroup along each axis, for a stage that has workgroups.
    pub workgroup_size: Option<[u32; 3]>,
    /// For each axis, the id of the specialization constant that is its size.
    pub workgroup_size_ids: [Option<u32>; 3],
    /// The most workgroup memory that a Vulkan driver may count for it.
    pub workgroup_bytes: u64,
    /// Its inputs that have a location, in order of location.
    pub inputs: Vec<StageVariable>,
    /// Its outputs that have a location, in order of location.
    pub outputs: Vec<StageVariable>,
    /// The built-ins among its inputs and outputs.
    pub built_ins: Vec<BuiltIn>,
    /// Its `OpFunction`.
    #[doc(hidden)]
    pub function: Id,
    /// That function and all that it calls.
    #[doc(hidden)]
    pub functions: Vec<Id>,
    /// The global variables that it statically uses, in order of id.
    #[doc(hidden)]
    pub variables: Vec<Id>,
    /// The word offset of its `OpEntryPoint`.
    #[doc(hidden)]
    pub offset: usize,
    /// The word offset of what sets its workgroup size, or else of its `OpEntryPoint`.
    #[doc(hidden)]
    pub size_offset: usize,
    pub(crate) is_cut_short: bool,
}

impl EntryPoint {
    /// Its stage as a `VK_SHADER_STAGE_…` name, if Vulkan has the stage.
    pub fn vulkan_stage(&self) -> Option<&'static str> {
        crate::formats::stage_bit(self.stage)
    }
}

pub(crate) fn all(reflector: &mut Reflector<'_>) -> Vec<EntryPoint> {
    let module = reflector.module;
    let is_size = |inst: &Inst<'_>| {
        matches!(inst.opcode(), Opcode::ExecutionMode | Opcode::ExecutionModeId)
            && matches!(
                ExecutionMode(inst.word(2)),
                ExecutionMode::LocalSize | ExecutionMode::LocalSizeId
            )
    };
    let modes: HashMap<Id, Inst<'_>> =
        module.declarations().filter(is_size).map(|it| (it.word(1), it)).collect();
    let mut built_ins =
        module.all_decorations().iter().filter(|it| it.is_built_in(BuiltIn::WorkgroupSize));
    // A constant with this built-in overrides every execution mode. In OpenCL it is a variable.
    let constant = built_ins
        .find_map(|it| module.def(it.target).filter(|def| def.opcode() != Opcode::Variable));
    let entry_point = |inst: Inst<'_>| {
        let (stage, function) = (ExecutionModel(inst.word(1)), inst.word(2));
        let size = constant.or(modes.get(&function).copied()).filter(|_| stage.has_workgroups());
        let spec_id = |axis: usize| {
            let listing = size.filter(|it| {
                matches!(it.opcode(), Opcode::ExecutionModeId | Opcode::SpecConstantComposite)
            })?;
            module.decoration(listing.word(3 + axis), Decoration::SpecId)
        };
        let (functions, variables) = reflector.reach(function);
        let mut walk = LocationWalk::new(reflector.types, stage);
        module.for_each_operand(inst, |operand| {
            let listed = module.def(operand.word()).filter(|_| operand.is_id());
            listed
                .and_then(|def| GlobalVariable::of(module, def))
                .into_iter()
                .for_each(|it| walk.add(it));
        });
        let LocationWalk { inputs, outputs, built_ins, budget, .. } = walk.sorted();
        EntryPoint {
            name: inst.string(3).to_text(),
            stage,
            workgroup_size: size.and_then(|size| workgroup_size(reflector, size)),
            workgroup_size_ids: [0, 1, 2].map(spec_id),
            workgroup_bytes: workgroup_bytes(reflector, &variables),
            inputs,
            outputs,
            built_ins,
            function,
            functions,
            variables,
            offset: inst.offset(),
            size_offset: size.unwrap_or(inst).offset(),
            is_cut_short: budget == 0,
        }
    };
    module
        .declarations()
        .filter(|inst| inst.opcode() == Opcode::EntryPoint)
        .map(entry_point)
        .collect()
}

/// The size that an execution mode or a constant gives.
fn workgroup_size(reflector: &Reflector<'_>, inst: Inst<'_>) -> Option<[u32; 3]> {
    let constants = &reflector.types.constants;
    let sizes: Vec<u64> = match inst.opcode() {
        Opcode::ExecutionMode => return inst.words_from(3).try_into().ok(),
        Opcode::ExecutionModeId => {
            inst.words_from(3).iter().map(|&id| constants.int(id)).collect::<Option<_>>()?
        }
        _ => constants.lanes(inst.word(2))?,
    };
    Some(<[u64; 3]>::try_from(sizes).ok()?.map(|size| size.try_into().unwrap_or(u32::MAX)))
}

/// Blocks in workgroup memory alias each other. A driver may lay out the other variables as it
/// likes, in no more room than std430 takes.
fn workgroup_bytes(reflector: &mut Reflector<'_>, variables: &[Id]) -> u64 {
    let module = reflector.module;
    let globals = variables.iter().filter_map(|&id| GlobalVariable::of(module, module.def(id)?));
    let (mut largest_block, mut plain) = (0, Vec::new());
    for variable in globals.filter(|it| it.class == StorageClass::Workgroup) {
        let extent = reflector.extent(variable.ty);
        if module.has_decoration(variable.ty, Decoration::Block) {
            largest_block = extent.size.max(largest_block);
        } else {
            plain.push(extent);
        }
    }
    plain.iter().fold(largest_block, |used, extent| {
        extent.end(used.checked_next_multiple_of(extent.alignment).unwrap_or(u64::MAX))
    })
}
