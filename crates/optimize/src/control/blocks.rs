//! Questions about blocks, and the two rules that remove one: joining it to its only predecessor,
//! and branching past it when it is empty.

use spirelet_flat::{Body, Globals, Label, Local, Usage};
use spirelet_grammar::Opcode as Op;
use spirelet_graph::Constructs;

/// Which blocks lie in which construct: in the layout, those from its header up to its merge block.
pub(crate) struct ConstructSpans {
    pub(crate) layout: Vec<Label>,
    positions: Vec<usize>,
}

impl ConstructSpans {
    pub(crate) fn new(constructs: &Constructs) -> Self {
        let layout = Vec::from_iter(constructs.dominators().reverse_postorder().map(Label));
        let mut positions = vec![usize::MAX; constructs.dominators().node_count()];
        (0..).zip(&layout).for_each(|(position, block)| positions[block.index()] = position);
        Self { layout, positions }
    }

    /// A block that was added later is in no construct.
    fn position(&self, block: Label) -> usize {
        self.positions.get(block.index()).copied().unwrap_or(usize::MAX)
    }

    pub(crate) fn blocks(&self, header: Label, merge: Label) -> &[Label] {
        self.layout.get(self.position(header)..self.position(merge)).unwrap_or_default()
    }

    pub(crate) fn contains(&self, header: Label, merge: Label, block: Label) -> bool {
        (self.position(header)..self.position(merge)).contains(&self.position(block))
    }
}

/// The block where a value must be available. For a phi, that is the block that it comes from.
pub(crate) fn block_of_use(body: &Body, usage: Usage) -> Label {
    let block = match body.opcode(usage.user) {
        Op::Phi => body.arg(usage.user, usage.index + 1).label(),
        _ => body.block_of(usage.user),
    };
    block.unwrap_or(Label::ENTRY)
}

/// Gives the phis of `target` an undefined value for a new edge from `source`.
pub(crate) fn add_undefined_incoming(
    body: &mut Body,
    globals: &Globals,
    source: Label,
    target: Label,
) {
    for phi in Vec::from_iter(body.phis(target)) {
        let edge = [globals.undef(body.ty(phi)).into(), source.into()];
        body.set_args(phi, &[body.args(phi), &edge].concat());
    }
}

/// The merge instruction of another block that names `block`, as its merge block or continue target.
pub(super) fn naming_merge(body: &Body, block: Label) -> Option<Usage> {
    let mut merges = body.uses(block).take_while(|usage| body.is_merge(usage.user));
    merges.find(|usage| body.block_of(usage.user) != Some(block))
}

/// The block that has the only edge to `block`.
pub(super) fn only_predecessor(body: &Body, block: Label) -> Option<Label> {
    let mut predecessors = body.predecessors(block);
    predecessors.next().filter(|_| predecessors.next().is_none())
}

/// The terminator of a block, if it has this opcode.
pub(super) fn ending(body: &Body, block: Label, opcode: Op) -> Option<Local> {
    body.last(block).filter(|&last| body.opcode(last) == opcode)
}

/// Where a block goes, if it ends in an unconditional branch.
pub(super) fn jump_target(body: &Body, block: Label) -> Option<Label> {
    body.arg(ending(body, block, Op::Branch)?, 0).label()
}

/// Joins a block with the one that it jumps to, if nothing else leads there.
pub(super) fn absorb_successor(body: &mut Body, block: Label) -> Option<()> {
    let next = jump_target(body, block).filter(|&next| next != block)?;
    only_predecessor(body, next)?;
    let own_merge = body.merge_instruction(block);
    if own_merge.is_some() {
        // A loop's header cannot also head a selection, and must end in a branch.
        let can_end_header =
            matches!(body.opcode(body.last(next)?), Op::Branch | Op::BranchConditional);
        (can_end_header && body.merge_instruction(next).is_none()).then_some(())?;
    }
    match naming_merge(body, next) {
        None => {}
        Some(Usage { index: 0, .. }) => return None,
        Some(usage) if Some(usage.user) == own_merge => {
            // The loop becomes one block, so the continue construct must be one too.
            body.successors(next).any(|target| target == block).then_some(())?;
        }
        // The block becomes the continue target, so it can have no other role.
        Some(_) => {
            let source = only_predecessor(body, block)?;
            let has_role =
                naming_merge(body, block).is_some() || ending(body, source, Op::Switch).is_some();
            (!has_role && own_merge.is_none()).then_some(())?;
        }
    }
    while let Some(phi) = body.first(next).filter(|&first| body.opcode(first) == Op::Phi) {
        body.replace(phi, body.arg(phi, 0));
    }
    body.erase(body.last(block)?);
    body.move_tail(body.first(next)?, block);
    body.replace_uses(next, block);
    if let Some(merge) = own_merge {
        body.move_before(merge, body.last(block)?);
    }
    Some(())
}

/// Removes a block that only jumps on, by making the branch that leads to it go straight there.
pub(super) fn skip_if_empty(body: &mut Body, block: Label) -> Option<()> {
    let jump = body.first(block).filter(|&first| body.opcode(first) == Op::Branch)?;
    let (source, target) = (only_predecessor(body, block)?, jump_target(body, block)?);
    let is_allowed = match body.opcode(body.last(source)?) {
        // A case may lead straight to the merge block, but to no other case and no outer construct.
        Op::Switch => {
            body.merge_block(source) == Some(target) && body.phis(target).next().is_none()
        }
        Op::BranchConditional => {
            body.successors(source).all(|it| it != target) && !is_case(body, target)
        }
        _ => false,
    };
    (is_allowed && target != block && naming_merge(body, block).is_none()).then_some(())?;
    body.rename_incoming(block, source);
    body.erase(jump);
    body.replace_uses(block, target);
    Some(())
}

/// Whether a switch leads to a block that is not its merge block.
fn is_case(body: &Body, block: Label) -> bool {
    naming_merge(body, block).is_none() && body.users(block).any(|it| body.opcode(it) == Op::Switch)
}
