//! Reading profiles.

use spirelet_grammar::{Capability as C, Version};
use spirelet_profiles::read;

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
    let target = read(PROFILES, Some("new")).unwrap();
    let has = |it| target.allowed().capabilities.contains(it);
    assert!(has(C::Float64) && has(C::Int8) && has(C::GroupNonUniformVote));
    assert!(!has(C::Int64) && !has(C::Int16));
    assert_eq!(target.allowed().version, Version::V1_3);
}

#[test]
fn a_file_that_is_no_single_profile_says_why() {
    let error = |json| read(json, None).unwrap_err().to_string();
    assert!(error(PROFILES).ends_with("the file has new, old"));
    assert!(error("[]").contains("vulkaninfo --json"));
    assert!(error("{").starts_with("not JSON"));
}
