//! The table of passes. A row here gives a pass its flag and its line in `--help`.

use spirelet_flat::{Body, FlatModule};

use crate::facts::{Facts, Goal};
use crate::{control, dead, hoist, inline, memory, number, propagate, signs};

/// A pass on one body. It says whether it changed anything.
pub(crate) type BodyPass = fn(&mut Body, &Facts<'_>) -> bool;

/// What a step does.
#[derive(Clone, Copy)]
pub(crate) enum StepWork {
    OnModule(fn(&mut FlatModule, Goal)),
    OnBody(BodyPass),
    /// Runs these on each body, round after round, until none of them changes it.
    Rounds(&'static [Step]),
}

macro_rules! steps {
    ($(#[doc = $summary:literal] $step:ident = $flag:literal, $work:expr;)*) => {
        /// One pass of the optimizer.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Step {
            $(#[doc = $summary] $step,)*
        }

        impl Step {
            /// Every step.
            pub const ALL: &[Self] = &[$(Self::$step),*];

            /// Its name on the command line, without the dashes.
            pub fn flag(self) -> &'static str {
                match self { $(Self::$step => $flag,)* }
            }

            /// The step with this name.
            pub fn from_flag(flag: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|step| step.flag() == flag)
            }

            /// What it does, in one line.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$step => $summary.trim().trim_end_matches('.'),)* }
            }

            pub(crate) fn work(self) -> StepWork {
                use StepWork::*;
                match self { $(Self::$step => $work,)* }
            }
        }
    };
}

steps! {
    /// Inline every call, early returns included.
    Inline = "inline-all", OnModule(inline::run);
    /// Make the private variables of entry points local.
    PrivateToLocal = "private-to-local", OnModule(memory::privates::run);
    /// Split local structs and arrays into their members.
    Sroa = "sroa", OnBody(memory::split::run);
    /// Turn local variables into values.
    Mem2Reg = "mem2reg", OnBody(memory::promote::run);
    /// Read a local copy of constant memory from its source.
    ForwardCopies = "forward-copies", OnBody(memory::copies::run);
    /// Load input vectors whole, so that their lanes share a load.
    WidenInputs = "widen-input-loads", OnBody(memory::inputs::run);
    /// Propagate constants through branches and loops.
    Sccp = "sccp", OnBody(propagate::run);
    /// Fold instructions, and reuse equal values and loads.
    NumberValues = "number-values", OnBody(number::run);
    /// Remove stores that a later store overwrites.
    DeadStores = "remove-dead-stores", OnBody(dead::stores::run);
    /// Remove the members and lanes of values that nothing reads.
    DeadMembers = "remove-dead-members", OnBody(dead::members::run);
    /// Remove values, variables, selections and loops that have no effect.
    DeadCode = "remove-dead-values", OnBody(dead::code::run);
    /// Turn short selections into selects.
    IfConversion = "if-conversion", OnBody(control::select::run);
    /// Fold constant branches, and remove needless blocks and constructs.
    SimplifyControl = "simplify-control-flow", OnBody(control::run);
    /// Unroll counted loops that ask for it, or that get no longer.
    Unroll = "loop-unroll", OnBody(control::unroll::run);
    /// Move what does not change in a loop out of it.
    HoistInvariants = "loop-invariant-code-motion", OnBody(hoist::run);
    /// Repeat all the passes on function bodies while they pay.
    SimplifyBodies = "simplify-functions", Rounds(ROUND);
    /// Use one constant for a signed and an unsigned number with the same bits.
    ShareConstants = "share-constants", OnModule(signs::share_constants);
    /// Remove unused functions, private variables, types and constants.
    DeadGlobals = "remove-dead-globals", OnModule(dead::globals::run);
    /// Number the ids without gaps, as every other pass here also does.
    CompactIds = "compact-ids", OnModule(|_, _| ());
}

const ROUND: &[Step] = &[
    Step::Sroa,
    Step::Mem2Reg,
    Step::ForwardCopies,
    Step::WidenInputs,
    Step::Sccp,
    Step::NumberValues,
    Step::DeadStores,
    Step::DeadMembers,
    Step::DeadCode,
    Step::IfConversion,
    Step::SimplifyControl,
    Step::Unroll,
    Step::HoistInvariants,
];
