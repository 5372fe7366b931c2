//! What targets allow, and what meets a requirement.

use spirelet_environment::{Requirement, Requirements, Target, Vce};
use spirelet_grammar::{
    Capability as C, Extension as E, Instruction, Opcode, OperandKind, StorageClass, Version,
};

fn allows(target: &str, capability: C) -> bool {
    Target::from_name(target).is_ok_and(|it| it.allowed().capabilities.contains(capability))
}

#[test]
fn each_name_allows_its_newest_spirv() {
    let version = |name: &&str| Target::from_name(name).unwrap().allowed().version.minor;
    let versions = Vec::from_iter(Target::NAMES.iter().map(version));
    let (spirv, vulkan) = ([0, 1, 2, 3, 4, 5, 6], [0, 3, 4, 5, 6, 6]);
    let (opencl, embedded, opengl) = ([0, 0, 0, 2, 6], [0, 0, 0, 2], [0; 5]);
    assert_eq!(versions, [&spirv[..], &vulkan, &opencl, &embedded, &opengl].concat());
    assert!(Target::from_name("vulkan1.5").unwrap_err().to_string().contains("vulkan1.4"));
}

#[test]
fn an_api_allows_its_optional_parts_and_no_other() {
    assert!(allows("vulkan1.0", C::Float64) && allows("vulkan1.0", C::Int8));
    assert!(allows("vulkan1.1", C::GroupNonUniform) && !allows("vulkan1.0", C::GroupNonUniform));
    assert!(allows("opencl2.0", C::Pipes) && !allows("opencl1.2", C::Pipes));
    assert!(!allows("vulkan1.4", C::Kernel) && !allows("opencl3.0", C::Shader));
}

#[test]
fn the_baseline_is_what_every_device_has() {
    let has = |name, it| Target::from_name(name).unwrap().baseline().capabilities.contains(it);
    assert!(has("vulkan1.1", C::GroupNonUniform) && !has("vulkan1.1", C::GroupNonUniformVote));
    assert!(has("vulkan1.4", C::Int8) && !has("vulkan1.3", C::Int8));
}

#[test]
fn a_version_stands_in_for_the_extension_that_it_absorbed() {
    let needs =
        Requirements::of_enumerant(OperandKind::StorageClass, StorageClass::StorageBuffer.0);
    let is_met = |vce: Vce| needs.iter().all(|&it| vce.meets(it));
    assert!(is_met(Vce::new(Version::V1_3, [C::Geometry], [])));
    assert!(is_met(Vce::new(Version::V1_0, [C::Shader], [E::SPV_KHR_variable_pointers])));
    assert!(!is_met(Vce::new(Version::V1_2, [C::Shader], [])));
}

#[test]
fn an_instruction_takes_the_extension_of_its_capability() {
    let demote = Instruction::core(Opcode::DemoteToHelperInvocation).unwrap();
    let since = Requirement::Since(Some(Version::V1_6), &[E::SPV_EXT_demote_to_helper_invocation]);
    assert!(Requirements::of_instruction(demote).contains(&since));
}

#[test]
fn a_removed_instruction_has_a_last_version() {
    let removed = Requirements::of_instruction(Instruction::core(Opcode::LessOrGreater).unwrap());
    assert!(removed.contains(&Requirement::Until(Version::V1_5)));
}
