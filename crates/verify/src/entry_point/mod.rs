//! An entry point, as the rules that depend on one see it.

mod stages;

use std::fmt;

use spirelet_grammar::{ExecutionMode, ExecutionModel};
use spirelet_words::{Id, Inst, Str};

pub(crate) use self::stages::Stages;
use crate::report::{Verdict, ensure};

/// The modes that order overlapping fragments.
pub(crate) const INTERLOCKS: &[ExecutionMode] = &[
    ExecutionMode::PixelInterlockOrderedEXT,
    ExecutionMode::PixelInterlockUnorderedEXT,
    ExecutionMode::SampleInterlockOrderedEXT,
    ExecutionMode::SampleInterlockUnorderedEXT,
    ExecutionMode::ShadingRateInterlockOrderedEXT,
    ExecutionMode::ShadingRateInterlockUnorderedEXT,
];

/// An `OpEntryPoint` with its execution modes.
pub(crate) struct StageEntry<'a> {
    pub(crate) inst: Inst<'a>,
    pub(crate) model: ExecutionModel,
    pub(crate) stage: Stages,
    pub(crate) function: Id,
    pub(crate) name: Str<'a>,
    /// The variables that it lists.
    pub(crate) interface: &'a [Id],
    pub(crate) modes: &'a [Inst<'a>],
}

/// A global variable that an entry point uses, with the first instruction found to do so.
pub(crate) type GlobalUse<'a> = (Id, Inst<'a>);

impl StageEntry<'_> {
    pub(crate) fn is_in(&self, stages: Stages) -> bool {
        self.stage.overlaps(stages)
    }

    /// Checks that `what` is allowed in this entry point's stage.
    pub(crate) fn expect(&self, stages: Stages, what: impl fmt::Display) -> Verdict {
        ensure!(self.is_in(stages), "{what} needs the {stages} stage, but is in {self}");
        Ok(())
    }

    pub(crate) fn has_mode(&self, any: &[ExecutionMode]) -> bool {
        any.iter().any(|&mode| self.mode_value(mode).is_some())
    }

    /// A mode's first parameter, or 0 when it has none.
    pub(crate) fn mode_value(&self, mode: ExecutionMode) -> Option<u32> {
        self.modes.iter().find(|inst| inst.word(2) == mode.0).map(|inst| inst.word(3))
    }
}

impl fmt::Display for StageEntry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} entry point \"{}\"", self.model, self.name)
    }
}
