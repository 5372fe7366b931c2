//! Checks functions: their parameters, their blocks, and each instruction in its place.

mod blocks;
mod flow;
mod headers;
mod memo;
mod mentions;
mod structure;
mod switch;
mod walk;

use std::ops::Range;

use spirelet_grammar::Opcode as Op;
use spirelet_words::{Id, Inst, Type};

use self::flow::BlockFlow;
use self::headers::Headers;
use self::memo::Memo;
pub(crate) use self::mentions::{Mention, Mentions};
use crate::context::ModuleFacts;
use crate::report::{Report, Verdict, ensure};

/// What checking some functions has found.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) report: Report,
    pub(crate) mentions: Mentions,
}

/// Checks function after function, with the same memory.
pub(crate) struct Checker<'a> {
    cx: &'a ModuleFacts<'a>,
    flow: BlockFlow<'a>,
    headers: Headers,
    structure: structure::Scratch,
    memo: Memo,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(cx: &'a ModuleFacts<'a>) -> Self {
        let (headers, structure) = Default::default();
        let memo = Memo::for_words(cx.words().len() - cx.globals_end());
        Self { cx, flow: BlockFlow::new(cx), headers, structure, memo }
    }

    pub(crate) fn check_all(&mut self, functions: &[Range<usize>]) -> Findings {
        let mut findings = Findings::default();
        for range in functions {
            let has_flow = self.outline(range.clone(), &mut findings.report);
            if has_flow {
                self.constructs(&mut findings.report);
            }
            let flow = has_flow.then_some(&self.flow);
            walk::check(self.cx, range.clone(), flow, &mut self.memo, &mut findings);
            findings.mentions.end_function();
        }
        findings
    }

    /// Checks a function's parameters and blocks, and says whether `flow` now holds its graph.
    #[inline(never)]
    fn outline(&mut self, range: Range<usize>, report: &mut Report) -> bool {
        let Self { cx, flow, .. } = self;
        let Some(head) = cx.inst_at(range.start) else { return false };
        let is_split = blocks::split(cx, range.clone(), &mut flow.blocks, report);
        let has_body = !flow.blocks.is_empty();
        if is_split {
            report.note(head, linkage(cx, head.word(2), has_body));
        }
        parameters(cx, head, range.end, report);
        is_split && has_body && flow.connect(report)
    }

    #[inline(never)]
    fn constructs(&mut self, report: &mut Report) {
        if self.headers.read(&self.flow, report) && self.cx.is_shader() {
            structure::check(&self.flow, &self.headers.headings, &mut self.structure, report);
        }
    }
}

fn linkage(cx: &ModuleFacts<'_>, function: Id, has_body: bool) -> Verdict {
    let is_imported = cx.is_imported(function);
    ensure!(has_body || is_imported, "a function without a body needs Import linkage");
    ensure!(!has_body || !is_imported, "an imported function cannot have a body");
    Ok(())
}

fn parameters<'a>(cx: &'a ModuleFacts<'a>, head: Inst<'a>, end: usize, report: &mut Report) {
    let Type::Function { parameters, .. } = cx.ty(head.word(4)) else { return };
    let before_body = cx.insts_in(head.end()..end).take_while(|inst| inst.opcode() != Op::Label);
    let mut count = 0;
    for inst in before_body.filter(|inst| inst.opcode() == Op::FunctionParameter) {
        if let Some(&ty) = parameters.get(count) {
            report.note(
                inst,
                cx.site(inst, 0).0.expect_type(crate::site::RESULT, ty, "from the function's type"),
            );
        }
        count += 1;
    }
    if count > parameters.len() || cx.is_strict && count < parameters.len() {
        report.add(
            head.offset(),
            format!(
                "the function's type has {} parameters, but the function has {count}",
                parameters.len()
            ),
        );
    }
}
