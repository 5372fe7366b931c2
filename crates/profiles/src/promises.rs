//! What blocks of capabilities promise about a device.
//!
//! Vulkan offers most features and properties in several structs: an extension's, the core's, and
//! a wrapper such as `VkPhysicalDeviceFeatures2`. A member has one name in all of them, so members
//! are read at any depth and known by name.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use spirelet_environment::{DeviceProfile, Limits};
use spirelet_grammar::Version;

/// The features that an NVIDIA struct names like the standard ones that replaced them.
const NAMESAKES: &[&str] = &["cooperativeMatrix", "meshShader", "taskShader"];

/// The members that say which stages have subgroup operations. Other members list stages too.
const SUBGROUP_STAGES: &[&str] = &["subgroupSupportedStages", "supportedStages"];

const GRAPHICS_STAGES: &[&str] = &[
    "VERTEX_BIT",
    "TESSELLATION_CONTROL_BIT",
    "TESSELLATION_EVALUATION_BIT",
    "GEOMETRY_BIT",
    "FRAGMENT_BIT",
];

#[derive(Default)]
pub(crate) struct Promises {
    extensions: BTreeSet<String>,
    features: BTreeSet<String>,
    properties: BTreeSet<String>,
    limits: BTreeMap<String, u64>,
}

fn entries(json: &Value) -> impl Iterator<Item = (&str, &Value)> {
    json.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value))
}

/// Each member of each struct in `section`, with the name of the outermost struct around it.
fn members(section: &Value) -> Vec<(&str, &str, &Value)> {
    let mut pending = Vec::from_iter(entries(section));
    let mut found = Vec::new();
    while let Some((structure, json)) = pending.pop() {
        for (name, value) in entries(json) {
            if value.is_object() {
                pending.push((structure, value));
            } else {
                found.push((structure, name, value));
            }
        }
    }
    found
}

/// JSON does not tell 128 from 128.0, and some writers put quotes around large numbers.
fn whole_number(json: &Value) -> Option<u64> {
    let float = json.as_f64().filter(|it| it.fract() == 0.0 && *it >= 0.0);
    json.as_u64().or(float.map(|it| it as u64)).or_else(|| json.as_str()?.parse().ok())
}

impl Promises {
    pub fn of_block(block: &Value) -> Result<Self, String> {
        let extensions = entries(&block["extensions"]).map(|(name, _)| name.to_owned()).collect();
        let mut promises = Self { extensions, ..Self::default() };
        for (structure, name, value) in members(&block["features"]) {
            let is_namesake = structure.ends_with("NV") && NAMESAKES.contains(&name);
            match value {
                Value::Bool(true) if is_namesake => {
                    promises.features.insert(format!("{structure}::{name}"))
                }
                Value::Bool(has) => *has && promises.features.insert(name.to_owned()),
                _ => {
                    return Err(format!(
                        "expected true or false for the feature {name}, found {value}"
                    ));
                }
            };
        }
        for (structure, name, value) in members(&block["properties"]) {
            // NVIDIA's mesh shaders have limits of their own, under the standard names.
            if structure != "VkPhysicalDeviceMeshShaderPropertiesNV" {
                promises.add_property(name, value)?;
            }
        }
        Ok(promises)
    }

    fn add_property(&mut self, name: &str, value: &Value) -> Result<(), String> {
        match value {
            Value::Array(all) => {
                all.iter().enumerate().try_for_each(|(index, it)| match it.as_str() {
                    Some(flag) if flag.starts_with("VK_") => {
                        self.add_flag(name, flag);
                        Ok(())
                    }
                    _ => self.add_property(&format!("{name}[{index}]"), it),
                })
            }
            _ if Limits::is_checked(&format!("{name}[0]")) => {
                Err(format!("expected a list for the limit {name}, found {value}"))
            }
            _ => {
                let number = match Limits::is_negative(name) {
                    true => value.as_f64().and_then(|it| whole_number(&Value::from(-it))),
                    false => whole_number(value),
                };
                match number {
                    Some(number) => self.raise(name.to_owned(), number),
                    None if Limits::is_checked(name) => {
                        return Err(format!(
                            "expected a whole number{} for the limit {name}, found {value}",
                            if Limits::is_negative(name) { " of at most 0" } else { "" }
                        ));
                    }
                    None => self.properties.extend((*value == true).then(|| name.to_owned())),
                }
                Ok(())
            }
        }
    }

    fn add_flag(&mut self, member: &str, flag: &str) {
        let stages: &[&str] = match flag.strip_prefix("VK_SHADER_STAGE_") {
            None => return self.properties.extend([flag.to_owned()]),
            Some(_) if !SUBGROUP_STAGES.contains(&member) => &[],
            Some("ALL_GRAPHICS") => GRAPHICS_STAGES,
            Some("ALL") => {
                &[GRAPHICS_STAGES, &["COMPUTE_BIT", "TASK_BIT_EXT", "MESH_BIT_EXT"]].concat()
            }
            Some(one) => &[one],
        };
        self.properties.extend(stages.iter().map(|stage| format!("VK_SHADER_STAGE_{stage}")));
    }

    /// Each block states a minimum, so the largest holds.
    fn raise(&mut self, name: String, value: u64) {
        let known = self.limits.entry(name).or_insert(value);
        *known = value.max(*known);
    }

    /// Adds what `other` promises.
    pub fn add(&mut self, other: Self) {
        self.extensions.extend(other.extensions);
        self.features.extend(other.features);
        self.properties.extend(other.properties);
        other.limits.into_iter().for_each(|(name, value)| self.raise(name, value));
    }

    /// What a device has if it keeps either set of promises.
    pub fn in_common(self, other: Self) -> Self {
        let lower =
            |(name, value): (String, u64)| other.limits.get(&name).map(|&it| (name, it.min(value)));
        Self {
            extensions: &self.extensions & &other.extensions,
            features: &self.features & &other.features,
            properties: &self.properties & &other.properties,
            limits: self.limits.into_iter().filter_map(lower).collect(),
        }
    }

    /// The device that has these, and in all else what Vulkan `api` requires.
    pub fn into_device(mut self, api: Version) -> DeviceProfile {
        // A device that cannot vary the size of its subgroups states only this one.
        if let Some(&size) = self.limits.get("subgroupSize") {
            self.raise("maxSubgroupSize".to_owned(), size);
        }
        let mut device =
            DeviceProfile { limits: Limits::promised(api), ..DeviceProfile::minimal(api) };
        device.extensions.extend(self.extensions);
        device.features.extend(self.features);
        device.properties.extend(self.properties);
        device.limits.0.extend(self.limits);
        device
    }
}
