//! The specialization constants that a host can set, and the value that each starts with.
//!
//! Several constants may share one `SpecId`, and the host then sets them together. GLSL's
//! `local_size_x_id` makes such a constant, and gives it a default of 1 where the source gives none.
//! That placeholder takes the default of the constant that it shares its id with. Otherwise a
//! shader written for a workgroup of `WIDTH` would run with `WIDTH` 32 and a workgroup of 1.

use hashbrown::{HashMap, HashSet};
use spirelet_grammar::{Decoration, ExecutionMode, Opcode};
use spirelet_words::{Id, Module};

use crate::number::{SpecValue, read_scalar};

/// A specialization constant with a `SpecId`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpecConstant {
    /// Its `SpecId`. Other constants may have the same one.
    pub id: u32,
    /// Its name.
    pub name: Option<String>,
    /// Its type, spelled like `u32`, `f16` or `bool`.
    pub type_name: String,
    /// The bytes that it takes in a `VkSpecializationInfo`.
    pub size: u32,
    /// Its default.
    pub default: SpecValue,
    pub(crate) result: Id,
    pub(crate) bits: u64,
}

/// The constants of `module` that have a `SpecId`, in order of that id.
pub fn spec_constants(module: &Module<'_>) -> Vec<SpecConstant> {
    let decorations = module.all_decorations().iter();
    let constants = decorations.filter(|it| it.decoration == Decoration::SpecId).filter_map(|it| {
        let (result, ty) = (it.target, module.type_of(it.target));
        let bits = read_scalar(module, module.def(result)?.words())?;
        Some(SpecConstant {
            id: it.value(),
            name: module.given_name(result),
            type_name: module.type_name(ty),
            size: module.scalar_width(ty).map_or(4, |width| width.div_ceil(8)),
            default: SpecValue::from_bits(module, ty, bits)?,
            result,
            bits,
        })
    });
    let mut constants = Vec::from_iter(constants);
    constants.sort_by_key(|it| (it.id, it.name.is_none()));
    if disagreement(&constants).is_some() {
        settle_placeholders(module, &mut constants);
    }
    constants
}

fn settle_placeholders(module: &Module<'_>, constants: &mut [SpecConstant]) {
    // For SPIR-V 1.6, glslang makes one set for the mode and another for `gl_WorkGroupSize`.
    let sizes = module.globals().filter(|inst| match inst.opcode() {
        Opcode::ExecutionModeId => inst.word(2) == ExecutionMode::LocalSizeId.0,
        opcode => opcode == Opcode::SpecConstantComposite && inst.words_from(3).len() == 3,
    });
    let sizes: HashSet<Id> = sizes.flat_map(|inst| inst.words_from(3)).copied().collect();
    let is_placeholder =
        |it: &SpecConstant| it.bits == 1 && it.name.is_none() && sizes.contains(&it.result);
    for group in constants.chunk_by_mut(|a, b| a.id == b.id) {
        let stated = group.iter().find(|it| !is_placeholder(it)).map(|it| (it.size, it.bits));
        let Some((size, bits)) = stated else { continue };
        for it in group.iter_mut().filter(|it| is_placeholder(it) && it.size == size) {
            let default = SpecValue::from_bits(module, module.type_of(it.result), bits);
            (it.bits, it.default) = (bits, default.unwrap_or(it.default));
        }
    }
}

/// Two of these constants, which are in order of id, that have one id and different defaults.
pub(crate) fn disagreement(constants: &[SpecConstant]) -> Option<&[SpecConstant]> {
    constants.windows(2).find(|pair| pair[0].id == pair[1].id && pair[0].bits != pair[1].bits)
}

/// The bits of each constant's default, by its result id.
pub(crate) fn defaults(constants: &[SpecConstant]) -> HashMap<Id, u64> {
    constants.iter().map(|it| (it.result, it.bits)).collect()
}
