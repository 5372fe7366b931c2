//! Reads a Vulkan Profiles file, such as `vulkaninfo --json` writes.

use serde_json::{Map, Value};
use spirelet_environment::{DeviceProfile, Limits, Target};
use spirelet_grammar::Version;

type Object = Map<String, Value>;

/// The profile called `wanted`, or the file's only one.
pub fn read(json: &str, wanted: Option<&str>) -> Result<Target, String> {
    let root: Value = serde_json::from_str(json).map_err(|error| format!("not JSON: {error}"))?;
    let profiles = root["profiles"].as_object().filter(|profiles| !profiles.is_empty()).ok_or(
        "expected a Vulkan Profiles file, with a \"profiles\" object; `vulkaninfo --json` writes one",
    )?;
    let names: Vec<&str> = profiles.keys().map(String::as_str).collect();
    let name = match (wanted, names.as_slice()) {
        (Some(name), _) if profiles.contains_key(name) => name,
        (None, [only]) => only,
        _ => return Err(format!("pick a profile as FILE#NAME; the file has {}", names.join(", "))),
    };
    let api = profiles[name]["api-version"].as_str().and_then(api_version);
    let api =
        api.ok_or_else(|| format!("expected an \"api-version\" like \"1.3.204\" in {name}"))?;
    let mut device = DeviceProfile::minimal(api);
    for profile in with_inherited(profiles, name)? {
        for entry in profile["capabilities"].as_array().into_iter().flatten() {
            // A nested list holds alternatives, so none of them is certain.
            let Some(block) = entry.as_str() else { continue };
            let found = root["capabilities"].get(block);
            add(
                &mut device,
                found.ok_or_else(|| format!("the capabilities \"{block}\" are missing"))?,
            );
        }
    }
    Ok(Target::from_device(name.escape_debug().to_string(), device))
}

fn api_version(text: &str) -> Option<Version> {
    let mut numbers = text.split('.').map(|number| number.parse().ok());
    Some(Version::new(numbers.next()??, numbers.next()??)).filter(|version| version.major == 1)
}

/// A profile and all those that it builds on.
fn with_inherited<'a>(profiles: &'a Object, name: &'a str) -> Result<Vec<&'a Value>, String> {
    let (mut names, mut found) = (vec![name], Vec::new());
    while let Some(&name) = names.get(found.len()) {
        let profile = profiles.get(name);
        let profile =
            profile.ok_or_else(|| format!("the required profile {name} is not in the file"))?;
        for parent in profile["profiles"].as_array().into_iter().flatten().filter_map(Value::as_str)
        {
            if !names.contains(&parent) {
                names.push(parent);
            }
        }
        found.push(profile);
    }
    Ok(found)
}

fn entries(json: &Value) -> impl Iterator<Item = (&String, &Value)> {
    json.as_object().into_iter().flatten()
}

fn add(device: &mut DeviceProfile, block: &Value) {
    let members = |section| entries(&block[section]).flat_map(|(_, structure)| entries(structure));
    let true_members =
        |section| members(section).filter(|(_, value)| **value == true).map(|m| m.0.clone());
    device.extensions.extend(entries(&block["extensions"]).map(|(name, _)| name.clone()));
    device.features.extend(true_members("features"));
    device.properties.extend(true_members("properties"));
    let flags = members("properties").filter_map(|(_, value)| value.as_array()).flatten();
    device.properties.extend(flags.filter_map(Value::as_str).map(str::to_owned));
    raise(&mut device.limits, &block["properties"]["VkPhysicalDeviceProperties"]["limits"]);
}

/// Each block states a minimum, so the largest holds.
fn raise(limits: &mut Limits, json: &Value) {
    let raise = |limit: &mut Option<u64>, json: &Value| *limit = json.as_u64().max(*limit);
    for (axis, limit) in limits.workgroup_size.iter_mut().enumerate() {
        raise(limit, &json["maxComputeWorkGroupSize"][axis]);
    }
    raise(&mut limits.workgroup_invocations, &json["maxComputeWorkGroupInvocations"]);
    raise(&mut limits.push_constant_bytes, &json["maxPushConstantsSize"]);
    raise(&mut limits.descriptor_sets, &json["maxBoundDescriptorSets"]);
}
