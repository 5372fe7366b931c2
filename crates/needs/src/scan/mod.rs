//! One pass over a binary that finds each requirement and the first place that has it.
//!
//! This file applies what the grammar states. Its neighbours add the rules that only the prose of
//! the specifications has.

mod built_ins;
mod code;
pub(crate) mod declarations;
mod narrow;
mod plan;

use std::fmt;

use spirelet_environment::{Requirement, Vce};
use spirelet_grammar::{
    Capability as C, Class, ExecutionModel, Extension, GroupOperation, Instruction,
    MemorySemantics, Opcode, OperandKind as K, Scope,
};
use spirelet_words::{DecodedOperand, Header, Inst, Module};

use self::plan::{OperandPlan, SeenEnumerants};
use crate::types::AnyOf;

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
pub struct Need {
    /// What is needed.
    pub requirement: Requirement,
    pub(crate) strength: Strength,
    /// The word offset of the instruction that needs it.
    pub offset: usize,
    /// A noun phrase, such as `a 64-bit float` or `BuiltIn SubgroupId`.
    pub cause: String,
}

impl Need {
    /// A need that a module is invalid without.
    pub fn new(requirement: Requirement, offset: usize, cause: String) -> Self {
        Self { requirement, strength: Strength::Checked, offset, cause }
    }
}

/// Every need of a module that declares `declared`, in order of first appearance. What the
/// declarations themselves need comes from [`declarations::own_needs`].
pub(crate) fn scan(module: &Module<'_>, declared: &Vce) -> Vec<Need> {
    let mut scan = NeedsScan {
        module,
        declared,
        needs: Vec::new(),
        at: Header::WORDS,
        is_shader: declared.capabilities.contains(C::Shader),
        is_logical: true,
        has_vulkan_memory: false,
        stages: Vec::new(),
        has_lazy_members: false,
        has_non_uniform: false,
        narrow: narrow::Narrow::default(),
        met: [false; Instruction::COUNT],
        seen: SeenEnumerants::default(),
    };
    module.insts().for_each(|inst| scan.instruction(inst));
    if scan.stages.is_empty() {
        scan.at = Header::WORDS;
        let any = &[C::Linkage, C::GraphARM];
        scan.capability(Strength::Checked, any, "a module with no entry point");
    }
    if scan.is_shader && declared.capabilities.contains(C::CooperativeMatrixKHR) {
        // Validators overlook the capability where another one implies it.
        let is_named = spirelet_environment::declarations(module)
            .any(|it| it.opcode() == Opcode::Capability && it.word(1) == C::CooperativeMatrixKHR.0);
        scan.at = Header::WORDS;
        scan.capability(
            if is_named { Strength::Checked } else { Strength::Specified },
            &[C::VulkanMemoryModel],
            "a shader with CooperativeMatrixKHR",
        );
    }
    scan.needs
}

/// The needs of at least some strength that `declared` does not meet, each requirement once.
pub(crate) fn unmet<'a>(
    needs: impl IntoIterator<Item = &'a Need>,
    declared: &Vce,
    weakest: Strength,
) -> Vec<&'a Need> {
    let mut found: Vec<&Need> = Vec::new();
    for need in needs.into_iter().filter(|need| need.strength >= weakest) {
        if !declared.meets(need.requirement)
            && found.iter().all(|old| old.requirement != need.requirement)
        {
            found.push(need);
        }
    }
    found
}

struct NeedsScan<'m, 'a> {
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
    /// Whether anything is decorated `NonUniform`.
    has_non_uniform: bool,
    narrow: narrow::Narrow,
    /// For each instruction of the grammar, whether one has been met.
    met: [bool; Instruction::COUNT],
    seen: SeenEnumerants,
}

impl<'a> NeedsScan<'_, 'a> {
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

    #[inline]
    fn instruction(&mut self, inst: Inst<'a>) {
        let Some(instruction) = self.module.instruction(inst) else { return };
        let plan = OperandPlan::of(instruction);
        self.at = inst.offset();
        if !std::mem::replace(&mut self.met[instruction.index()], true) {
            self.first_of(instruction);
        }
        match plan.enumerant(inst) {
            Some(sole) if self.seen.contains(sole) => {}
            Some(sole) if sole.is_whole() => {
                self.enumerants(Strength::Checked, sole.kind, sole.word);
                self.seen.insert(sole);
            }
            _ if plan.has_operands(inst) => self.operands(instruction, inst),
            _ => {}
        }
        if plan.is_declaration {
            self.declaration(inst);
        } else {
            self.code(instruction, inst);
        }
        self.narrow_values(instruction, inst);
    }

    #[inline(never)]
    fn operands(&mut self, instruction: Instruction, inst: Inst<'a>) {
        self.module.for_each_operand(inst, |operand| self.operand(instruction, inst, operand));
    }

    #[inline(never)]
    fn first_of(&mut self, instruction: Instruction) {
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
    }

    fn operand(&mut self, instruction: Instruction, inst: Inst<'a>, operand: DecodedOperand<'a>) {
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

    fn scope(&mut self, instruction: Instruction, operand: DecodedOperand<'a>) {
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
