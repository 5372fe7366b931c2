//! One pass over a binary that finds each requirement and the first place that has it.
//!
//! This file applies what the grammar states. Its neighbours add the rules that only the prose of
//! the specifications has.

mod built_ins;
mod code;
pub(crate) mod declarations;
pub(crate) mod features;
pub(crate) mod limits;
mod narrow;

use std::fmt;

use spirelet_grammar::{
    Capability as C, Category, Class, ExecutionModel, Extension, GroupOperation, Instruction,
    MemorySemantics, Opcode, OperandKind as K, Scope,
};
use spirelet_words::{Header, Inst, Module, Operand};

use crate::types::AnyOf;
use crate::{Requirement, Vce};

/// How sure a need is, and who enforces it. Weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strength {
    /// The module may depend on it: a declaration stays, but none is added.
    Possible,
    /// The specification asks for it, but compilers leave it out and validators let them.
    Specified,
    /// A Vulkan module is invalid without it.
    CheckedInVulkan,
    /// Any module is invalid without it.
    Checked,
}

/// A requirement, and the first place that has it at this strength.
#[derive(Debug)]
pub(crate) struct Need {
    pub requirement: Requirement,
    pub strength: Strength,
    pub offset: usize,
    /// A noun phrase, such as `a 64-bit float` or `BuiltIn SubgroupId`.
    pub cause: String,
}

/// Every need of a module that declares `declared`, in order of first appearance. What the
/// declarations themselves need comes from [`declarations::own_needs`].
pub(crate) fn scan(module: &Module<'_>, declared: &Vce) -> Vec<Need> {
    let mut scan = Scan {
        module,
        declared,
        needs: Vec::new(),
        at: Header::WORDS,
        is_shader: declared.capabilities.contains(C::Shader),
        is_logical: true,
        has_vulkan_memory: false,
        stages: Vec::new(),
        has_lazy_members: false,
        narrow: narrow::Narrow::default(),
    };
    let mut plans = [None; Instruction::COUNT];
    for inst in module.insts() {
        let Some(instruction) = module.instruction(inst) else { continue };
        scan.at = inst.offset();
        let plan = *plans[instruction.index()].get_or_insert_with(|| scan.first_of(instruction));
        if inst.words().len() > usize::from(plan.plain_words) {
            module.for_each_operand(inst, |operand| scan.operand(instruction, inst, operand));
        }
        if plan.is_declaration {
            scan.declaration(inst);
        } else {
            scan.code(instruction, inst);
        }
        scan.narrow_values(instruction, inst);
    }
    if scan.stages.is_empty() {
        scan.at = Header::WORDS;
        let any = &[C::Linkage, C::GraphARM];
        scan.capability(Strength::Checked, any, "a module with no entry point");
    }
    scan.needs
}

/// What to look at in every instruction of one kind.
#[derive(Clone, Copy)]
struct Plan {
    /// How many words come before the first operand that can need something.
    plain_words: u16,
    is_declaration: bool,
}

struct Scan<'m, 'a> {
    module: &'m Module<'a>,
    declared: &'m Vce,
    needs: Vec<Need>,
    /// The offset of the current instruction.
    at: usize,
    is_shader: bool,
    is_logical: bool,
    has_vulkan_memory: bool,
    /// The execution models of the entry points, each once.
    stages: Vec<ExecutionModel>,
    /// Whether a struct member is a built-in that needs something only when it is accessed.
    has_lazy_members: bool,
    narrow: narrow::Narrow,
}

impl<'a> Scan<'_, 'a> {
    fn need(&mut self, strength: Strength, requirement: Requirement, cause: impl fmt::Display) {
        if !self.needs.iter().any(|old| old.strength >= strength && old.requirement == requirement)
        {
            let (offset, cause) = (self.at, cause.to_string());
            self.needs.push(Need { requirement, strength, offset, cause });
        }
    }

    fn capability(&mut self, strength: Strength, any: AnyOf, cause: impl fmt::Display) {
        self.need(strength, Requirement::Capability(any), cause);
    }

    /// `SPV_AMD_shader_ballot` enables the group operations with no capability.
    fn has_amd_ballot(&self) -> bool {
        self.declared.extensions.contains(Extension::SPV_AMD_shader_ballot)
    }

    fn first_of(&mut self, instruction: Instruction) -> Plan {
        let availability = instruction.availability();
        // Validators take a capability as proof of the version or extension that goes with it.
        let checks_version = instruction.opcode() == Opcode::TerminateInvocation
            || availability.capabilities.is_empty() && instruction.set().is_none();
        let is_amd_group = availability.extensions == [Extension::SPV_AMD_shader_ballot];
        for requirement in Requirement::stated(availability) {
            let strength = match requirement {
                Requirement::Since(..) if !checks_version => Strength::Specified,
                Requirement::Capability(_) if is_amd_group && self.has_amd_ballot() => {
                    Strength::Possible
                }
                _ => Strength::Checked,
            };
            self.need(strength, requirement, instruction);
        }
        let can_need = |kind: K| {
            matches!(kind.category(), Category::ValueEnum | Category::BitEnum)
                || matches!(kind, K::IdScope | K::IdMemorySemantics)
        };
        let first_need = instruction.operands().iter().position(|operand| can_need(operand.kind));
        let results =
            u16::from(instruction.has_result()) + u16::from(instruction.has_result_type());
        let is_declaration = matches!(
            instruction.class(),
            Class::TypeDeclaration | Class::ModeSetting | Class::Extension | Class::Annotation
        );
        Plan {
            plain_words: first_need.map_or(u16::MAX, |index| 1 + results + index as u16),
            is_declaration: is_declaration || instruction.opcode() == Opcode::Variable,
        }
    }

    fn operand(&mut self, instruction: Instruction, inst: Inst<'a>, operand: Operand<'a>) {
        let (kind, word) = (operand.kind, operand.word());
        match kind {
            K::IdRef | K::LiteralInteger | K::Capability => {}
            K::IdScope => self.scope(instruction, operand),
            K::IdMemorySemantics => self.semantics(word),
            K::BuiltIn => self.built_in_decoration(inst, word),
            K::GroupOperation if word <= GroupOperation::ExclusiveScan.0 => {
                let strength =
                    if self.has_amd_ballot() { Strength::Possible } else { Strength::Checked };
                self.enumerants(strength, kind, word);
                if instruction.availability().capabilities.contains(&C::GroupNonUniformArithmetic) {
                    self.capability(
                        Strength::Specified,
                        &[C::GroupNonUniformArithmetic],
                        instruction,
                    );
                }
            }
            _ => self.enumerants(Strength::Checked, kind, word),
        }
    }

    fn enumerants(&mut self, strength: Strength, kind: K, word: u32) {
        for enumerant in kind.selected(word) {
            for requirement in Requirement::stated(enumerant.availability) {
                self.need(strength, requirement, format_args!("{kind} {}", enumerant.name));
            }
        }
    }

    fn scope(&mut self, instruction: Instruction, operand: Operand<'a>) {
        let scope = self.module.int_constant(operand.word()).map(|value| Scope(value as u32));
        if let Some(scope) = scope {
            self.enumerants(Strength::Specified, K::Scope, scope.0);
        }
        let is_memory = operand.is_parameter
            || matches!(instruction.class(), Class::Atomic | Class::Barrier)
                && operand.name != "execution";
        let device = &[C::VulkanMemoryModelDeviceScope];
        match scope {
            _ if !is_memory => {}
            Some(Scope::QueueFamily) => {
                self.capability(Strength::Checked, &[C::VulkanMemoryModel], "Scope QueueFamily");
            }
            Some(Scope::Device) if self.has_vulkan_memory => {
                self.capability(
                    Strength::Checked,
                    device,
                    "Scope Device in the Vulkan memory model",
                );
            }
            Some(Scope::Subgroup) => {
                // Vulkan 1.0 has subgroups only through these.
                let any = &[C::SubgroupBallotKHR, C::SubgroupVoteKHR];
                self.capability(Strength::Possible, any, "Scope Subgroup");
            }
            None => self.capability(Strength::Possible, device, "a scope that is not constant"),
            _ => {}
        }
    }

    fn semantics(&mut self, id: u32) {
        let Some(mask) = self.module.int_constant(id) else { return };
        // GLSL compilers set this bit in every barrier, with or without atomic counters.
        let counters = mask as u32 & MemorySemantics::AtomicCounterMemory.0;
        self.enumerants(Strength::Possible, K::MemorySemantics, counters);
        self.enumerants(Strength::Checked, K::MemorySemantics, mask as u32 ^ counters);
    }
}
