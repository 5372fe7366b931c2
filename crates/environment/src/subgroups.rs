//! What code needs of the size of a subgroup.
//!
//! A Vulkan shader has no instruction that says so, and only a clustered instruction shows it. So a
//! compiled kernel carries an `OpSourceExtension` for each need, which drivers ignore:
//! `spirelet.subgroup_size=32 NAME` or `spirelet.least_subgroup_size=16 NAME`, where `NAME` is that
//! of its entry point.

use spirelet_grammar::Opcode;
use spirelet_grammar::limits::INSTRUCTION_WORDS;
use spirelet_words::{Inst, Module, encode, encode_string};

const EXACTLY: &str = "spirelet.subgroup_size";
const AT_LEAST: &str = "spirelet.least_subgroup_size";

/// No device has subgroups this wide, and the next power of two still fits in a word.
const MOST_LANES: u32 = 1 << 30;

/// The subgroups that a kernel, or one of its instructions, must run in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SubgroupNeeds {
    /// The size that it states.
    pub exactly: Option<u32>,
    /// The most lanes that it names together.
    pub at_least: u32,
}

impl SubgroupNeeds {
    /// What one instruction shows. A note counts if it is about `entry`, or if that is `None`.
    pub fn of(module: &Module<'_>, inst: Inst<'_>, entry: Option<&str>) -> Option<Self> {
        let at_least =
            |lanes: u64| Self { exactly: None, at_least: lanes.min(MOST_LANES.into()) as u32 };
        let reductions = Opcode::GroupNonUniformIAdd.0..=Opcode::GroupNonUniformLogicalXor.0;
        match inst.opcode() {
            Opcode::SourceExtension => {
                let text = inst.string(1).to_string_lossy();
                let (setting, name) = text.split_once(' ')?;
                let (key, size) = setting.split_once('=')?;
                let size: u32 = size.parse().ok().filter(|_| entry.is_none_or(|it| it == name))?;
                match key {
                    EXACTLY => Some(Self { exactly: Some(size), at_least: 1 }),
                    AT_LEAST => Some(at_least(size.into())),
                    _ => None,
                }
            }
            it if reductions.contains(&it.0) || it == Opcode::GroupNonUniformRotateKHR => {
                module.int_constant(inst.get(6)?).map(at_least)
            }
            _ => None,
        }
    }

    /// What code needs that has both needs.
    pub fn and(self, other: Self) -> Self {
        Self {
            exactly: self.exactly.or(other.exactly),
            at_least: self.at_least.max(other.at_least),
        }
    }

    /// The narrowest subgroup that can do.
    pub fn lanes(self) -> u32 {
        self.at_least.max(self.exactly.unwrap_or(1))
    }

    /// The words of `module` with notes of what the entry points of these names need.
    pub fn noted(module: &Module<'_>, entries: &[(String, Self)]) -> Vec<u32> {
        let notes = entries.iter().flat_map(|(name, it)| {
            let sizes = [(EXACTLY, it.exactly), (AT_LEAST, Some(it.at_least).filter(|&it| it > 1))];
            sizes.into_iter().filter_map(move |(key, size)| Some(format!("{key}={} {name}", size?)))
        });
        let is_mode = |it: &Inst<'_>| {
            matches!(
                it.opcode(),
                Opcode::EntryPoint | Opcode::ExecutionMode | Opcode::ExecutionModeId
            )
        };
        let mut words = module.words().to_vec();
        if let Some(at) = module.declarations().filter(is_mode).last().map(Inst::end) {
            let notes =
                notes.map(|it| encode(Opcode::SourceExtension, encode_string(it.as_bytes())));
            words.splice(at..at, notes.filter(|it| it.len() <= INSTRUCTION_WORDS).flatten());
        }
        words
    }
}
