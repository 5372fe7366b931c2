//! Reads each block's merge instruction.

use spirelet_grammar::Opcode as Op;
use spirelet_graph::Heading;
use spirelet_words::Inst;

use super::flow::BlockFlow;
use crate::report::{Report, Verdict, ensure};

/// The merge block and continue target of each block of a function.
#[derive(Default)]
pub(super) struct Headers {
    pub(super) headings: Vec<Heading>,
    is_merge: Vec<bool>,
}

impl Headers {
    /// Becomes those of `flow`, and says whether they are all fit.
    pub(super) fn read(&mut self, flow: &BlockFlow<'_>, report: &mut Report) -> bool {
        self.headings.clear();
        self.headings.extend(flow.blocks.iter().map(|block| Heading {
            is_switch: block.terminator.opcode == Op::Switch,
            ..Heading::default()
        }));
        self.is_merge.clear();
        self.is_merge.resize(flow.blocks.len(), false);
        let mut is_whole = true;
        for (node, block) in flow.blocks.iter().enumerate() {
            if let Some(inst) = block.merge.and_then(|merge| flow.cx.inst_at(merge.offset())) {
                is_whole &= report.note(inst, self.add(flow, node, inst));
            }
        }
        is_whole
    }

    fn add(&mut self, flow: &BlockFlow<'_>, node: usize, inst: Inst<'_>) -> Verdict {
        let merge = flow.labelled(inst.word(1))?;
        let continue_target =
            (inst.opcode() == Op::LoopMerge).then(|| flow.labelled(inst.word(2))).transpose()?;
        let is_excused = continue_target.is_none() && !flow.cx.is_shader() && !flow.cx.is_strict;
        ensure!(merge as usize != node || is_excused, "a header cannot be its own merge block");
        ensure!(
            Some(merge) != continue_target,
            "the merge block cannot be the continue target too"
        );
        ensure!(
            !std::mem::replace(&mut self.is_merge[merge as usize], true),
            "another header already has this merge block"
        );
        self.headings[node] =
            Heading { merge: Some(merge), continue_target, ..self.headings[node] };
        Ok(())
    }
}
