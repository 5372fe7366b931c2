//! A version, capabilities and extensions: what a module declares, or what a target allows.

use spirelet_grammar::{Capability, CapabilitySet, Extension as E, ExtensionSet, Opcode, Version};
use spirelet_words::{Inst, Module};

use crate::Requirement;

/// The extensions that each version took into the core.
const ABSORBED: &[(Version, &[E])] = &[
    (
        Version::V1_3,
        &[
            E::SPV_KHR_16bit_storage,
            E::SPV_KHR_device_group,
            E::SPV_KHR_multiview,
            E::SPV_KHR_shader_draw_parameters,
            E::SPV_KHR_storage_buffer_storage_class,
            E::SPV_KHR_variable_pointers,
        ],
    ),
    (
        Version::V1_4,
        &[
            E::SPV_GOOGLE_decorate_string,
            E::SPV_GOOGLE_hlsl_functionality1,
            E::SPV_KHR_float_controls,
            E::SPV_KHR_no_integer_wrap_decoration,
        ],
    ),
    (
        Version::V1_5,
        &[
            E::SPV_EXT_descriptor_indexing,
            E::SPV_EXT_physical_storage_buffer,
            E::SPV_KHR_8bit_storage,
            E::SPV_KHR_physical_storage_buffer,
            E::SPV_KHR_vulkan_memory_model,
        ],
    ),
    (
        Version::V1_6,
        &[
            E::SPV_EXT_demote_to_helper_invocation,
            E::SPV_KHR_integer_dot_product,
            E::SPV_KHR_non_semantic_info,
            E::SPV_KHR_terminate_invocation,
        ],
    ),
];

/// A version, capabilities and extensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vce {
    /// The SPIR-V version.
    pub version: Version,
    /// The capabilities, with all that they imply.
    pub capabilities: CapabilitySet,
    /// The extensions.
    pub extensions: ExtensionSet,
}

impl Vce {
    /// The triple with these members and every capability that they imply.
    pub fn new(
        version: Version,
        capabilities: impl IntoIterator<Item = Capability>,
        extensions: impl IntoIterator<Item = E>,
    ) -> Self {
        let capabilities = CapabilitySet::from_iter(capabilities).with_implied();
        Self { version, capabilities, extensions: extensions.into_iter().collect() }
    }

    /// What a module declares, less any extension that the tables do not know.
    pub fn declared(module: &Module<'_>) -> Self {
        let (capabilities, extensions) = Default::default();
        let mut declared = Self { version: module.header().version, capabilities, extensions };
        for inst in declarations(module) {
            match inst.opcode() {
                Opcode::Capability => {
                    declared.capabilities.insert_with_implied(Capability(inst.word(1)));
                }
                _ => declared.extensions.extend(declared_extension(inst)),
            }
        }
        declared
    }

    /// Adds the extensions that the version has absorbed, as a device of that version would.
    #[must_use]
    pub fn with_absorbed_extensions(mut self) -> Self {
        let absorbed = ABSORBED.iter().filter(|(version, _)| *version <= self.version);
        self.extensions.extend(absorbed.flat_map(|(_, extensions)| extensions.iter().copied()));
        self
    }

    /// Whether a module that declares exactly this meets `requirement`.
    pub fn meets(&self, requirement: Requirement) -> bool {
        match requirement {
            Requirement::Capability(any) => self.capabilities.contains_any(any),
            Requirement::Since(min, any) => {
                min.is_some_and(|min| min <= self.version) || self.extensions.contains_any(any)
            }
            Requirement::Until(max) => self.version <= max,
        }
    }

    /// Whether a module that declares some part of this can meet `requirement`.
    pub fn allows(&self, requirement: Requirement) -> bool {
        matches!(requirement, Requirement::Until(_)) || self.meets(requirement)
    }
}

/// A module's `OpCapability` and `OpExtension` instructions.
pub fn declarations<'a>(module: &Module<'a>) -> impl Iterator<Item = Inst<'a>> + use<'a> {
    let preamble = module.insts().take_while(|inst| inst.opcode() != Opcode::MemoryModel);
    preamble.filter(|inst| matches!(inst.opcode(), Opcode::Capability | Opcode::Extension))
}

/// The extension that an `OpExtension` names, if the tables know it.
pub fn declared_extension(inst: Inst<'_>) -> Option<E> {
    E::from_name(&inst.string(1).to_string_lossy())
}
