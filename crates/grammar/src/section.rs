//! The sections of a module, and the one that each instruction belongs in.

use crate::{Class, ExtSet, Instruction, Opcode as Op, debug};

/// Where an instruction belongs. Sections come in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the sections are the specification's")]
pub enum ModuleSection {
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

impl ModuleSection {
    /// How many sections a module has. The variants after those name no one place.
    pub const COUNT: usize = Self::Graphs as usize + 1;

    /// The section of an instruction.
    pub const fn of(instruction: Instruction) -> Self {
        match (instruction.set(), instruction.number()) {
            (None, _) => Self::of_core(instruction),
            (Some(set), number) if set.is_debug_info() => {
                if describes_code(number) {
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
                _ if instruction.describes_type() => Self::Globals,
                _ => Self::Block,
            },
        }
    }

    /// What the section holds, for a message.
    pub fn contents(self) -> &'static str {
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

/// Whether the debug instruction with this number describes code, and so belongs in a function.
const fn describes_code(number: u32) -> bool {
    matches!(
        number,
        debug::DebugScope
            | debug::DebugNoScope
            | debug::DebugDeclare
            | debug::DebugValue
            | debug::DebugFunctionDefinition
            | debug::DebugLine
            | debug::DebugNoLine
    )
}
