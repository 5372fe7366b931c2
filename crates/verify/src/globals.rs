//! The order of a module's sections, and every instruction outside a function.

use hashbrown::{HashMap, HashSet};
use spirelet_grammar::{ModuleSection, Opcode as Op};
use spirelet_words::{Header, Id, Inst};

use crate::context::ModuleFacts;
use crate::context::traits::IS_FORWARD_POINTER;
use crate::ids;
use crate::report::{Report, Verdict, ensure, fail};
use crate::rules::OpcodeRule;
use crate::site::Site;

struct GlobalsWalk<'a> {
    cx: &'a ModuleFacts<'a>,
    current: ModuleSection,
    has_memory_model: bool,
    /// The types that may be declared only once, by their first word and operands.
    types: HashMap<(u32, &'a [u32]), Id>,
    /// The pointer types that have been declared forward so far.
    announced: HashSet<Id>,
}

pub(crate) fn check<'a>(cx: &'a ModuleFacts<'a>, report: &mut Report) {
    let mut walk = GlobalsWalk {
        cx,
        current: ModuleSection::Capabilities,
        has_memory_model: false,
        types: HashMap::new(),
        announced: HashSet::new(),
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
                walk.enter(if has_body {
                    ModuleSection::Definitions
                } else {
                    ModuleSection::Declarations
                }),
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

    fn instruction(&mut self, site: Site<'a>, rule: &OpcodeRule) -> Verdict {
        let inst = site.inst;
        if inst.opcode() == Op::MemoryModel {
            ensure!(
                !std::mem::replace(&mut self.has_memory_model, true),
                "the module already has a memory model"
            );
        }
        match rule.section {
            ModuleSection::Block if self.current == ModuleSection::Graphs => {}
            ModuleSection::Block | ModuleSection::FunctionRemarks => {
                fail!("this instruction belongs in a function")
            }
            ModuleSection::Remarks => self.current = self.current.max(ModuleSection::Globals),
            ModuleSection::GlobalsOrBlock => self.enter(ModuleSection::Globals)?,
            section => self.enter(section)?,
        }
        let is_new = inst.opcode() != Op::TypeForwardPointer || self.announced.insert(inst.word(1));
        ensure!(is_new, "the pointer type is already declared forward");
        ids::check(&site, rule, |id, offset, _| self.is_announced(&site, id, offset))?;
        rule.apply(&site)?;
        self.unique_type(inst)
    }

    fn enter(&mut self, section: ModuleSection) -> Verdict {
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

    /// Checks that a type which is made from a later one comes after that one's forward declaration.
    fn is_announced(&self, site: &Site<'_>, id: Id, offset: usize) -> Verdict {
        let is_early = offset > site.inst.offset()
            && self.current == ModuleSection::Globals
            && site.traits.any(id, IS_FORWARD_POINTER);
        ensure!(
            !is_early || self.announced.contains(&id),
            "{} is used before its OpTypeForwardPointer",
            site.show(id)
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
        let is_excused = || {
            !self.cx.is_strict && self.cx.names_extension("SPV_VALIDATOR_ignore_type_decl_unique")
        };
        ensure!(
            first == id || is_excused(),
            "{} is already declared, as {}",
            self.cx.show_type(id),
            self.cx.show(first)
        );
        Ok(())
    }
}
