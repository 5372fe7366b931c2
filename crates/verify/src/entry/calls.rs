//! Walks the call graph from each entry point.

use hashbrown::HashSet;
use spirelet_words::{Id, Inst};

use crate::context::ModuleFacts;
use crate::entry_point::{GlobalUse, StageEntry};
use crate::function::{Mention, Mentions};
use crate::report::{Cite, Fault, Report, Verdict};

/// How far the walk from one entry point has come with a function.
#[derive(Clone, Copy, Default)]
struct Progress {
    /// The number of that walk, from 1. Any other walk has not reached the function yet.
    walk: u32,
    is_on_stack: bool,
}

/// All that one entry point reaches.
#[derive(Default)]
pub(super) struct ReachedCode<'a> {
    /// By index.
    pub(super) functions: Vec<usize>,
    pub(super) uses: Vec<GlobalUse<'a>>,
}

pub(super) struct CallGraph<'a> {
    cx: &'a ModuleFacts<'a>,
    mentions: &'a Mentions,
    /// By function.
    progress: Vec<Progress>,
    walks: u32,
}

impl<'a> CallGraph<'a> {
    pub(super) fn new(cx: &'a ModuleFacts<'a>, mentions: &'a Mentions) -> Self {
        Self { cx, mentions, progress: vec![Progress::default(); cx.functions().len()], walks: 0 }
    }

    /// Checks what depends on the entry point in all that it reaches, and says what that is.
    pub(super) fn reach(&mut self, entry: &StageEntry<'_>, report: &mut Report) -> ReachedCode<'a> {
        let (cx, mentions) = (self.cx, self.mentions);
        let (mut uses, mut used) = (Vec::new(), HashSet::<Id>::new());
        let root = cx.function_at(cx.def_offset(entry.function).unwrap_or(0));
        self.walks += 1;
        let entered = Progress { walk: self.walks, is_on_stack: true };
        let Some(progress) = self.progress.get_mut(root) else { return ReachedCode::default() };
        let mut functions = vec![root];
        *progress = entered;
        let mut stack = vec![(root, mentions.of(root).iter())];
        while let Some(&mut (function, ref mut rest)) = stack.last_mut() {
            let Some(&(offset, mention)) = rest.next() else {
                self.progress[function].is_on_stack = false;
                stack.pop();
                continue;
            };
            let inst = || cx.inst_at(offset as usize);
            match mention {
                Mention::Global(variable) if used.contains(&variable) => {}
                Mention::Global(variable) => {
                    used.insert(variable);
                    uses.extend(inst().map(|inst| (variable, inst)));
                }
                Mention::Staged => {
                    if let Some(inst) = inst() {
                        report.note(inst, staged(cx, entry, inst, function));
                    }
                }
                Mention::Call(callee) => {
                    let (callee, progress) = (callee as usize, &mut self.progress[callee as usize]);
                    if progress.walk != self.walks {
                        *progress = entered;
                        functions.push(callee);
                        stack.push((callee, mentions.of(callee).iter()));
                    } else if progress.is_on_stack && cx.is_vulkan() {
                        let refusal = Err(Fault::new("Vulkan does not allow recursion".into()));
                        report.note_at(offset as usize, refusal.cite("None-04634"));
                    }
                }
            }
        }
        ReachedCode { functions, uses }
    }
}

fn staged<'a>(
    cx: &'a ModuleFacts<'a>,
    entry: &StageEntry<'_>,
    inst: Inst<'a>,
    function: usize,
) -> Verdict {
    let head = cx.inst_at(cx.functions()[function].start);
    let (site, rule) = cx.site(inst, head.map_or(0, |head| head.word(2)));
    entry.expect(rule.row.stages, "this instruction")?;
    rule.row.entry_check.map_or(Ok(()), |check| check(&site, entry))
}
