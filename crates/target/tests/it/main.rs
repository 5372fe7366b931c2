//! Targets, profiles and the layout arithmetic. Whole modules are tested through the command line.

use spirelet_grammar::{
    Capability as C, Extension as E, Instruction, Opcode, OperandKind, StorageClass, Version,
};
use spirelet_target::layout::{Extent, Rule, StructLayout};
use spirelet_target::types::Scalar;
use spirelet_target::{Requirement, Requirements, Target, Vce};

fn allows(target: &str, capability: C) -> bool {
    Target::from_name(target).is_ok_and(|it| it.allowed().capabilities.contains(capability))
}

#[test]
fn each_name_allows_its_newest_spirv() {
    let version = |name: &&str| Target::from_name(name).unwrap().allowed().version.minor;
    let versions = Vec::from_iter(Target::NAMES.iter().map(version));
    assert_eq!(versions, [0, 1, 2, 3, 4, 5, 6, 0, 3, 4, 5, 6, 6, 0, 0, 0, 2, 6]);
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

const PROFILES: &str = r#"{
  "capabilities": {
    "doubles": { "features": { "VkPhysicalDeviceFeatures": { "shaderFloat64": true, "shaderInt64": false } } },
    "bytes": {
      "extensions": { "VK_KHR_shader_float16_int8": 1 },
      "features": { "VkPhysicalDeviceShaderFloat16Int8FeaturesKHR": { "shaderInt8": true } },
      "properties": { "VkPhysicalDeviceSubgroupProperties": { "supportedOperations": ["VK_SUBGROUP_FEATURE_VOTE_BIT"] } }
    },
    "shorts": { "features": { "VkPhysicalDeviceFeatures": { "shaderInt16": true } } }
  },
  "profiles": {
    "old": { "api-version": "1.0.0", "capabilities": ["doubles"], "profiles": ["old"] },
    "new": { "api-version": "1.1.0", "capabilities": ["bytes", ["shorts", "doubles"]], "profiles": ["old"] }
  }
}"#;

#[test]
fn a_profile_has_its_own_blocks_and_those_it_builds_on() {
    let target = Target::from_profile(PROFILES, Some("new")).unwrap();
    let has = |it| target.allowed().capabilities.contains(it);
    assert!(has(C::Float64) && has(C::Int8) && has(C::GroupNonUniformVote));
    assert!(!has(C::Int64) && !has(C::Int16));
    assert_eq!(target.allowed().version, Version::V1_3);
}

#[test]
fn a_file_that_is_no_single_profile_says_why() {
    let error = |json| Target::from_profile(json, None).unwrap_err().to_string();
    assert!(error(PROFILES).ends_with("the file has new, old"));
    assert!(error("[]").contains("vulkaninfo --json"));
    assert!(error("{").starts_with("not JSON"));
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
    assert_eq!(
        (removed.min_version(), removed.max_version()),
        (Version::V1_0, Some(Version::V1_5))
    );
}

#[test]
fn a_narrow_scalar_needs_what_its_storage_class_says() {
    let needs = |scalar: Scalar, class| scalar.for_storage(class).collect::<Vec<_>>().concat();
    assert_eq!(needs(Scalar::Int(8), Some(StorageClass::PushConstant)), [C::StoragePushConstant8]);
    assert_eq!(needs(Scalar::Float(16), Some(StorageClass::Input)), [C::StorageInputOutput16]);
    assert_eq!(needs(Scalar::Int(8), Some(StorageClass::Input)), [C::Int8]);
    assert_eq!(needs(Scalar::Int(16), None), [C::Int16]);
    assert_eq!(needs(Scalar::Int(64), Some(StorageClass::Uniform)), [C::Int64]);
}

#[test]
fn the_rules_place_a_float_after_two_vec3() {
    let place = |rule: Rule| {
        let vec3 = rule.vector(Extent::scalar(4), 3);
        let mut layout = StructLayout::new(rule);
        layout.add(rule.array(vec3, rule.stride(vec3), 2), 0);
        (rule.stride(Extent::scalar(4)), layout.next_offset(Extent::scalar(4)))
    };
    assert_eq!([Rule::Extended, Rule::Base, Rule::Scalar].map(place), [(16, 32), (4, 32), (4, 24)]);
}
