//! What a mode or a stage forbids anywhere in the code that an entry point reaches. These rules
//! are for few modules, so each reads that code again only when it applies.

use hashbrown::{HashMap, HashSet};
use spirelet_grammar::{Decoration, ExecutionMode as Mode, FPFastMathMode, Opcode as Op};
use spirelet_words::{Id, Inst};

use crate::context::ModuleFacts;
use crate::entry_point::{StageEntry, Stages};
use crate::report::{Cite, Report};

pub(super) fn check<'a>(
    cx: &'a ModuleFacts<'a>,
    entry: &StageEntry<'_>,
    functions: &[usize],
    report: &mut Report,
) {
    let code = || functions.iter().flat_map(|&index| cx.insts_in(cx.functions()[index].clone()));
    if entry.has_mode(&[Mode::MaximallyReconvergesKHR]) {
        reconvergence(cx, entry, code(), report);
    }
    if entry.has_mode(&[Mode::FPFastMathDefault]) {
        let older = cx.all_decorations().iter().filter(|it| match it.decoration {
            Decoration::FPFastMathMode => FPFastMathMode(it.value()).contains(FPFastMathMode::Fast),
            decoration => decoration == Decoration::NoContraction,
        });
        if let Some(inst) = first_use(cx, older.map(|it| it.target).collect(), code()) {
            let message = format!(
                "{entry} has the FPFastMathDefault mode, so it cannot use NoContraction or Fast"
            );
            report.add(inst.offset(), message);
        }
    }
    if cx.is_vulkan()
        && !entry.is_in(Stages::WORKGROUPS)
        && let Some(size) = cx.workgroup_size_constant
        && let Some(inst) = first_use(cx, HashSet::from([size]), code())
    {
        let verdict = entry.expect(Stages::WORKGROUPS, "WorkgroupSize");
        report.note(inst, verdict.cite("WorkgroupSize-WorkgroupSize-04425"));
    }
}

/// The first instruction of `code` that defines or uses one of `ids`, or a constant made from one.
fn first_use<'a>(
    cx: &'a ModuleFacts<'a>,
    mut ids: HashSet<Id>,
    mut code: impl Iterator<Item = Inst<'a>>,
) -> Option<Inst<'a>> {
    let involves = |ids: &HashSet<Id>, inst: Inst<'a>| {
        let mut found = inst.result().is_some_and(|id| ids.contains(&id));
        cx.for_each_id(inst, |id| found |= ids.contains(&id));
        found && !cx.is_non_semantic(inst)
    };
    for inst in cx.globals().filter(|inst| inst.result_type().is_some()) {
        if involves(&ids, inst) {
            ids.extend(inst.result());
        }
    }
    code.find(|&inst| involves(&ids, inst))
}

/// Invocations can then meet again only where a construct says so.
fn reconvergence<'a>(
    cx: &'a ModuleFacts<'a>,
    entry: &StageEntry<'_>,
    code: impl Iterator<Item = Inst<'a>>,
    report: &mut Report,
) {
    let because = format!("{entry} has the MaximallyReconvergesKHR mode");
    let (mut arrivals, mut meeting_places, mut block) =
        (HashMap::<Id, u32>::new(), HashSet::new(), 0);
    for inst in code {
        match inst.opcode() {
            Op::Label => block = inst.word(1),
            Op::LoopMerge => meeting_places.extend([block, inst.word(1), inst.word(2)]),
            Op::SelectionMerge | Op::Switch => {
                cx.for_each_id(inst, |id| _ = meeting_places.insert(id))
            }
            Op::Branch => *arrivals.entry(inst.word(1)).or_default() += 1,
            Op::BranchConditional if inst.word(2) == inst.word(3) => {
                report.add(inst.offset(), format!("the two targets must differ, as {because}"));
            }
            Op::BranchConditional => {
                [2, 3]
                    .into_iter()
                    .for_each(|word| *arrivals.entry(inst.word(word)).or_default() += 1);
            }
            _ => {}
        }
    }
    for (label, count) in arrivals {
        if let Some(offset) =
            cx.def_offset(label).filter(|_| count > 1 && !meeting_places.contains(&label))
        {
            report.add(offset, format!("only one block can branch here, as {because}"));
        }
    }
}
