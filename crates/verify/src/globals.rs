//! The order of a module's sections, and every instruction outside a function.

use hashbrown::HashMap;
use spirelet_grammar::Opcode as Op;
use spirelet_words::{Header, Id, Inst};

use crate::context::Context;
use crate::ids;
use crate::report::{Report, Verdict, ensure, fail};
use crate::rules::Rule;
use crate::section::Section;
use crate::site::Site;

struct GlobalsWalk<'a> {
    cx: &'a Context<'a>,
    current: Section,
    has_memory_model: bool,
    /// The types that may be declared only once, by their first word and operands.
    types: HashMap<(u32, &'a [u32]), Id>,
}

pub(crate) fn check<'a>(cx: &'a Context<'a>, report: &mut Report) {
    let mut walk = GlobalsWalk {
        cx,
        current: Section::Capabilities,
        has_memory_model: false,
        types: HashMap::new(),
    };
    let mut start = Header::WORDS;
    for function in cx.functions() {
        walk.run(start..function.start, report);
        start = function.end;
        let mut insts = cx.insts_in(function.clone());
        if let Some(head) = insts.next() {
            let has_body = insts.any(|inst| inst.opcode() == Op::Label);
            report.note(
                head,
                walk.enter(if has_body { Section::Definitions } else { Section::Declarations }),
            );
        }
    }
    walk.run(start..cx.words().len(), report);
    if !walk.has_memory_model {
        report.add(0, "the module has no OpMemoryModel");
    }
}

impl<'a> GlobalsWalk<'a> {
    fn run(&mut self, range: std::ops::Range<usize>, report: &mut Report) {
        for inst in self.cx.insts_in(range) {
            let (site, rule) = self.cx.site(inst, 0);
            report.note(inst, self.instruction(site, rule));
        }
    }

    fn instruction(&mut self, site: Site<'a>, rule: &Rule) -> Verdict {
        let inst = site.inst;
        if inst.opcode() == Op::MemoryModel {
            ensure!(
                !std::mem::replace(&mut self.has_memory_model, true),
                "the module already has a memory model"
            );
        }
        match rule.section {
            Section::Block if self.current == Section::Graphs => {}
            Section::Block | Section::FunctionRemarks => {
                fail!("this instruction belongs in a function")
            }
            Section::Remarks => self.current = self.current.max(Section::Globals),
            Section::GlobalsOrBlock => self.enter(Section::Globals)?,
            section => self.enter(section)?,
        }
        ids::check(&site, rule, |_, _, _| Ok(()))?;
        rule.apply(&site)?;
        self.unique_type(inst)
    }

    fn enter(&mut self, section: Section) -> Verdict {
        // Moving on even after an error keeps one stray instruction from condemning all the rest.
        let previous = std::mem::replace(&mut self.current, section);
        ensure!(
            section >= previous,
            "the {} must come before the {}",
            section.contents(),
            previous.contents()
        );
        Ok(())
    }

    fn unique_type(&mut self, inst: Inst<'a>) -> Verdict {
        let may_repeat = matches!(
            inst.opcode(),
            Op::TypeArray
                | Op::TypeRuntimeArray
                | Op::TypeStruct
                | Op::TypePointer
                | Op::TypeUntypedPointerKHR
                | Op::TypeNodePayloadArrayAMDX
        );
        let Some(id) = inst.result().filter(|&id| !may_repeat && self.cx.traits.is_type(id)) else {
            return Ok(());
        };
        let first = *self.types.entry((inst.word(0), inst.words_from(2))).or_insert(id);
        ensure!(
            first == id,
            "{} is already declared, as {}",
            self.cx.show_type(id),
            self.cx.show(first)
        );
        Ok(())
    }
}
