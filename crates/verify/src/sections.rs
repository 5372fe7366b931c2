//! The order of a module's sections, and every instruction outside a function.

use hashbrown::HashMap;
use spirelet_grammar::{Capability, Class, ExtSet, Instruction, MemoryModel, Opcode as Op};
use spirelet_words::{Definition, Header, Id, Inst};

use crate::context::Context;
use crate::ids;
use crate::memo::{Memo, Signature};
use crate::report::{Report, Verdict, ensure, fail};
use crate::rules::Rule;
use crate::site::Site;

/// Where an instruction belongs. Sections come in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Sources,
    Names,
    Processes,
    Annotations,
    Globals,
    Declarations,
    Definitions,
    Graphs,
    /// Among the globals, or in a block.
    GlobalsOrBlock,
    /// In or between functions too: it only describes the code.
    Remarks,
    /// Anywhere in a function, even between its blocks.
    FunctionRemarks,
    Block,
}

impl Section {
    pub(crate) const fn of(instruction: Instruction) -> Self {
        match (instruction.set(), instruction.number()) {
            (None, _) => Self::of_core(instruction),
            (
                Some(
                    ExtSet::DebugInfo
                    | ExtSet::OpenClDebugInfo
                    | ExtSet::ShaderDebugInfo100
                    | ExtSet::ShaderDebugInfo,
                ),
                number,
            ) => {
                if crate::rules::debug_info::is_local(number) {
                    Self::FunctionRemarks
                } else {
                    Self::Globals
                }
            }
            (
                Some(
                    ExtSet::DebugPrintf
                    | ExtSet::DebugBreak
                    | ExtSet::ClspvReflection
                    | ExtSet::VkspReflection
                    | ExtSet::GraphDebugInfo,
                ),
                _,
            ) => Self::Remarks,
            _ => Self::Block,
        }
    }

    const fn of_core(instruction: Instruction) -> Self {
        match instruction.opcode() {
            Op::Capability | Op::ConditionalCapabilityINTEL => Self::Capabilities,
            Op::Extension | Op::ConditionalExtensionINTEL => Self::Extensions,
            Op::ExtInstImport => Self::Imports,
            Op::MemoryModel | Op::SamplerImageAddressingModeNV => Self::MemoryModel,
            Op::EntryPoint | Op::ConditionalEntryPointINTEL => Self::EntryPoints,
            Op::ExecutionMode | Op::ExecutionModeId => Self::ExecutionModes,
            Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Self::Sources,
            Op::Name | Op::MemberName => Self::Names,
            Op::ModuleProcessed => Self::Processes,
            Op::Variable | Op::UntypedVariableKHR | Op::Undef | Op::PoisonKHR => {
                Self::GlobalsOrBlock
            }
            Op::ConditionalCopyObjectINTEL | Op::AsmTargetINTEL | Op::AsmINTEL => {
                Self::GlobalsOrBlock
            }
            // These two stand for the instructions of an unknown non-semantic set.
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => Self::Remarks,
            Op::Line | Op::NoLine => Self::Remarks,
            Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => {
                Self::Annotations
            }
            Op::ConstantFunctionPointerINTEL | Op::ConstantPipeStorage | Op::GraphConstantARM => {
                Self::Globals
            }
            Op::ConstantStringAMDX | Op::SpecConstantStringAMDX => Self::Globals,
            _ => match instruction.class() {
                Class::Annotation => Self::Annotations,
                Class::ConstantCreation => Self::Globals,
                Class::Graph => Self::Graphs,
                _ if matches!(
                    instruction.name().as_bytes(),
                    [b'O', b'p', b'T', b'y', b'p', b'e', ..]
                ) =>
                {
                    Self::Globals
                }
                _ => Self::Block,
            },
        }
    }

    fn contents(self) -> &'static str {
        match self {
            Self::Capabilities => "capabilities",
            Self::Extensions => "extensions",
            Self::Imports => "imports",
            Self::MemoryModel => "memory model",
            Self::EntryPoints => "entry points",
            Self::ExecutionModes => "execution modes",
            Self::Sources => "sources and strings",
            Self::Names => "names",
            Self::Processes => "records of processing",
            Self::Annotations => "decorations",
            Self::Declarations => "function declarations",
            Self::Definitions => "function definitions",
            Self::Graphs => "graphs",
            _ => "types, constants and global variables",
        }
    }
}

/// Constants have few types, so their memo need not grow past the size for this many words.
const CONSTANT_WORDS: usize = 1 << 10;

struct Walk<'a> {
    cx: &'a Context<'a>,
    current: Section,
    has_memory_model: bool,
    /// The types that may be declared only once, by their first word and operands.
    types: HashMap<(u32, &'a [u32]), Id>,
    constants: Memo,
}

pub(crate) fn check<'a>(cx: &'a Context<'a>, report: &mut Report) {
    let mut walk = Walk {
        cx,
        current: Section::Capabilities,
        has_memory_model: false,
        types: HashMap::new(),
        constants: Memo::for_words(cx.globals_end().min(CONSTANT_WORDS)),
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

impl<'a> Walk<'a> {
    fn run(&mut self, range: std::ops::Range<usize>, report: &mut Report) {
        for inst in self.cx.insts_in(range) {
            if self.is_sound_name(inst) {
                continue;
            }
            let signature = self.constant_signature(inst);
            if signature.is_some_and(|signature| self.constants.has(signature)) {
                continue;
            }
            let (site, rule) = self.cx.site(inst, 0);
            if report.note(inst, self.instruction(site, rule))
                && let Some(signature) = signature
            {
                self.constants.add(signature, &site, rule);
            }
        }
    }

    /// A name can be on any id, so it is enough that the id is defined.
    fn is_sound_name(&self, inst: Inst<'_>) -> bool {
        inst.opcode() == Op::Name
            && self.current == Section::Names
            && self.cx.def_offset(inst.word(1)).is_some()
    }

    /// Constants are most of a large module's globals, and their types alone decide for most.
    #[inline]
    fn constant_signature(&self, inst: Inst<'a>) -> Option<Signature> {
        let rule = || Rule::of(self.cx.kind(inst));
        match inst.opcode() {
            _ if self.current != Section::Globals => None,
            Op::Constant => Some(Signature::with(inst, rule(), [0; 2])),
            Op::ConstantComposite => Signature::of(inst, rule(), |id| {
                let Definition { offset, opcode, ty } = self.cx.definition(id)?;
                let is_fixed = matches!(opcode, Op::Constant | Op::ConstantComposite);
                (is_fixed && offset < inst.offset() && ty != 0).then_some(ty)
            }),
            _ => None,
        }
    }

    #[inline(never)]
    fn instruction(&mut self, site: Site<'a>, rule: &Rule) -> Verdict {
        let inst = site.inst;
        if inst.opcode() == Op::MemoryModel {
            self.memory_model()?;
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

    fn memory_model(&mut self) -> Verdict {
        ensure!(
            !std::mem::replace(&mut self.has_memory_model, true),
            "the module already has a memory model"
        );
        let (model, is_declared) =
            (self.cx.memory_model, self.cx.capabilities.contains(Capability::VulkanMemoryModel));
        ensure!(
            !is_declared || model == MemoryModel::Vulkan,
            "the VulkanMemoryModel capability needs the Vulkan memory model, not {model}"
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
