//! Reading profiles.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use serde_json::{Value, json};
use spirelet_environment::Target;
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
    let target = read(PROFILES, Some("new"), Vec::new).unwrap();
    let has = |it| target.allowed().capabilities.contains(it);
    assert!(has(C::Float64) && has(C::Int8) && has(C::GroupNonUniformVote));
    assert!(!has(C::Int64) && !has(C::Int16));
    assert_eq!(target.allowed().version, Version::V1_3);
}

#[test]
fn a_file_that_is_no_single_profile_says_why() {
    let error = |json| read(json, None, Vec::new).unwrap_err().to_string();
    assert!(error(PROFILES).ends_with("the file has new, old"));
    assert!(error("[]").contains("vulkaninfo --json"));
    assert!(error("{").starts_with("not JSON"));
}

fn file(name: &str, api: &str, block: Value, parents: &[&str]) -> String {
    let profile = json!({ "api-version": api, "capabilities": ["all"], "profiles": parents });
    json!({ "capabilities": { "all": block }, "profiles": { name: profile } }).to_string()
}

fn device(api: &str, block: Value) -> Result<Target, String> {
    read(&file("one", api, block, &[]), None, Vec::new)
}

fn limit(target: &Target, name: &str) -> Option<u64> {
    target.device().unwrap().limits.get(name)
}

fn allows(target: &Target, capability: C) -> bool {
    target.allowed().capabilities.contains(capability)
}

#[test]
fn members_count_in_wrappers_and_in_older_structs() {
    let block = json!({
        "features": {
            "VkPhysicalDeviceFeatures2KHR": { "features": { "shaderInt64": true } },
            "VkPhysicalDevice16BitStorageFeatures": { "storagePushConstant16": true },
        },
        "properties": { "VkPhysicalDeviceProperties2": { "properties": { "limits": { "maxPushConstantsSize": 192 } } } },
    });
    let target = device("1.1.0", block.clone()).unwrap();
    assert!(allows(&target, C::Int64) && allows(&target, C::StoragePushConstant16));
    assert_eq!(limit(&target, "maxPushConstantsSize"), Some(192));
    assert!(!allows(&device("1.0.0", block).unwrap(), C::StoragePushConstant16));
}

#[test]
fn an_omitted_limit_is_what_the_version_promises() {
    let of = |api| limit(&device(api, json!({})).unwrap(), "maxComputeWorkGroupInvocations");
    assert_eq!([of("1.3.0"), of("1.4.0")], [Some(128), Some(256)]);
}

#[test]
fn a_limit_is_read_or_refused_but_never_ignored() {
    let with = |size: Value| {
        let limits = json!({ "limits": { "maxComputeWorkGroupSize": size } });
        device("1.1.0", json!({ "properties": { "VkPhysicalDeviceProperties": limits } }))
    };
    let target = with(json!([512.0, "300", 70])).unwrap();
    let sizes = [0, 1, 2].map(|axis| limit(&target, &format!("maxComputeWorkGroupSize[{axis}]")));
    assert_eq!(sizes, [512, 300, 70].map(Some));
    for bad in [json!([1.5]), json!([-1]), json!(["many"]), json!(64)] {
        assert!(with(bad).unwrap_err().contains("maxComputeWorkGroupSize"));
    }
}

#[test]
fn a_vendor_feature_does_not_stand_for_the_standard_one() {
    let block = json!({
        "extensions": { "VK_NV_cooperative_matrix": 1, "VK_KHR_cooperative_matrix": 1 },
        "features": { "VkPhysicalDeviceCooperativeMatrixFeaturesNV": { "cooperativeMatrix": true } },
    });
    let target = device("1.3.0", block).unwrap();
    assert!(allows(&target, C::CooperativeMatrixNV) && !allows(&target, C::CooperativeMatrixKHR));
}

#[test]
fn a_parent_may_be_in_another_file() {
    let doubles = json!({ "features": { "VkPhysicalDeviceFeatures": { "shaderFloat64": true } } });
    let child = file("child", "1.1.0", json!({}), &["parent"]);
    let others = || vec!["not JSON".to_owned(), file("parent", "1.1.0", doubles, &[])];
    assert!(allows(&read(&child, None, others).unwrap(), C::Float64));
    assert!(read(&child, None, Vec::new).unwrap_err().contains("parent"));
}

#[test]
fn alternatives_promise_what_they_have_in_common() {
    let block = |doubles, sets| {
        json!({
            "features": { "VkPhysicalDeviceFeatures": { "shaderInt64": true, "shaderFloat64": doubles } },
            "properties": { "VkPhysicalDeviceProperties": { "limits": { "maxBoundDescriptorSets": sets } } },
        })
    };
    let file = json!({
        "capabilities": { "a": block(true, 8), "b": block(false, 32) },
        "profiles": { "either": { "api-version": "1.1.0", "capabilities": [["a", "b"]] } },
    });
    let target = read(&file.to_string(), None, Vec::new).unwrap();
    assert!(allows(&target, C::Int64) && !allows(&target, C::Float64));
    assert_eq!(limit(&target, "maxBoundDescriptorSets"), Some(8));
}
