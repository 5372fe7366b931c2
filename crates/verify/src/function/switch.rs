//! Where one case of a switch may fall through to another.

use hashbrown::{HashMap, HashSet};

use super::flow::BlockFlow;
use crate::report::{Report, Verdict, ensure};
use spirelet_graph::Node;

/// A branch out of the case that starts at `from`, to the case that starts at `to`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fallthrough {
    pub(super) header: Node,
    pub(super) from: Node,
    pub(super) to: Node,
}

pub(super) fn check(flow: &BlockFlow<'_>, all: &mut Vec<Fallthrough>, report: &mut Report) {
    all.sort_unstable();
    all.dedup();
    for of_switch in all.chunk_by(|a, b| a.header == b.header) {
        let header = of_switch[0].header;
        report.note_at(
            flow.block(header).terminator.offset(),
            one_switch(flow.successors.edges(header), of_switch),
        );
    }
}

/// `targets` are the default, then the cases in the order written.
fn one_switch(targets: &[Node], fallthroughs: &[Fallthrough]) -> Verdict {
    let (mut next, mut entered) = (HashMap::new(), HashSet::new());
    for &Fallthrough { from, to, .. } in fallthroughs {
        ensure!(next.insert(from, to).is_none(), "a case can fall through to only one other");
        ensure!(entered.insert(to), "only one case can fall through to another");
    }
    let Some((default, cases)) = targets.split_first() else { return Ok(()) };
    // A default that shares no case's block has no place in the order, so chains pass through it.
    let is_unplaced = !cases.contains(default);
    for (index, case) in cases.iter().enumerate() {
        let to = next
            .get(case)
            .and_then(|to| if to == default && is_unplaced { next.get(default) } else { Some(to) });
        let following = cases.get(index + 1);
        ensure!(
            to.is_none() || following == to || following == Some(case),
            "a case that falls through must be listed right before the one that it falls into"
        );
    }
    Ok(())
}
