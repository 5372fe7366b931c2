//! Reads a Vulkan Profiles file, such as `vulkaninfo --json` writes.
//!
//! A file has named blocks of capabilities, and profiles that list blocks and other profiles. The
//! device of a profile has all that those promise, and all that its version of Vulkan requires.

mod promises;

use serde_json::Value;
use spirelet_environment::Target;
use spirelet_grammar::Version;

use promises::Promises;

/// The profile called `wanted`, or the file's only one.
///
/// A profile that it builds on may be in another file. `neighbours` gives the text of those files,
/// and is called only if one is needed.
pub fn read(
    json: &str,
    wanted: Option<&str>,
    neighbours: impl FnOnce() -> Vec<String>,
) -> Result<Target, String> {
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
    // A neighbour that is not JSON is just another file in the folder.
    let others = std::cell::LazyCell::new(|| {
        Vec::<Value>::from_iter(
            neighbours().iter().filter_map(|text| serde_json::from_str(text).ok()),
        )
    });
    let (mut lineage, mut done, mut promises) = (vec![name], 0, Promises::default());
    while let Some(&name) = lineage.get(done) {
        let has_it = |file: &&Value| file["profiles"].get(name).is_some();
        let file = Some(&root).filter(has_it).or_else(|| others.iter().find(has_it));
        let file = file.ok_or_else(|| {
            format!("the required profile {name} is in neither this file nor one beside it")
        })?;
        let profile = &file["profiles"][name];
        for parent in elements(&profile["profiles"]).filter_map(Value::as_str) {
            if !lineage.contains(&parent) {
                lineage.push(parent);
            }
        }
        for entry in elements(&profile["capabilities"]) {
            promises.add(promises_of(file, entry)?);
        }
        done += 1;
    }
    Ok(Target::from_device(name.escape_debug().to_string(), promises.into_device(api)))
}

fn api_version(text: &str) -> Option<Version> {
    let mut numbers = text.split('.').map(|number| number.parse().ok());
    Some(Version::new(numbers.next()??, numbers.next()??)).filter(|version| version.major == 1)
}

fn elements(json: &Value) -> impl Iterator<Item = &Value> {
    json.as_array().into_iter().flatten()
}

/// An entry is the name of a block, or a list of blocks of which a device has at least one.
fn promises_of(file: &Value, entry: &Value) -> Result<Promises, String> {
    let block = |name: &Value| {
        let found = name.as_str().and_then(|name| file["capabilities"].get(name));
        Promises::of_block(found.ok_or_else(|| format!("the capabilities {name} are missing"))?)
    };
    let Some(alternatives) = entry.as_array() else { return block(entry) };
    let all = alternatives.iter().map(block).collect::<Result<Vec<_>, _>>()?;
    Ok(all.into_iter().reduce(Promises::in_common).unwrap_or_default())
}
