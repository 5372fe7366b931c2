//! Generates, from the Vulkan registry, what enables each capability and extension on a device.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Context, Result};
use roxmltree::{Document, Node};

use super::{Sources, slice};

/// Features that shaders depend on and no capability stands for: (struct, feature, requires).
const OTHER_FEATURES: &[(&str, &str, &str)] = &[
    ("Features", "fragmentStoresAndAtomics", "VK_VERSION_1_0"),
    ("Features", "vertexPipelineStoresAndAtomics", "VK_VERSION_1_0"),
    ("Vulkan12Features", "scalarBlockLayout", "VK_VERSION_1_2,VK_EXT_scalar_block_layout"),
    (
        "Vulkan12Features",
        "uniformBufferStandardLayout",
        "VK_VERSION_1_2,VK_KHR_uniform_buffer_standard_layout",
    ),
    (
        "Vulkan12Features",
        "shaderSubgroupExtendedTypes",
        "VK_VERSION_1_2,VK_KHR_shader_subgroup_extended_types",
    ),
    ("Vulkan13Features", "maintenance4", "VK_VERSION_1_3,VK_KHR_maintenance4"),
    (
        "Vulkan13Features",
        "shaderZeroInitializeWorkgroupMemory",
        "VK_VERSION_1_3,VK_KHR_zero_initialize_workgroup_memory",
    ),
    ("MeshShaderFeaturesEXT", "taskShader", "VK_EXT_mesh_shader"),
    ("MeshShaderFeaturesEXT", "meshShader", "VK_EXT_mesh_shader"),
    ("ShaderAtomicFloatFeaturesEXT", "shaderBufferFloat32Atomics", "VK_EXT_shader_atomic_float"),
    ("ShaderAtomicFloatFeaturesEXT", "shaderBufferFloat64Atomics", "VK_EXT_shader_atomic_float"),
    ("ShaderAtomicFloatFeaturesEXT", "shaderSharedFloat32Atomics", "VK_EXT_shader_atomic_float"),
    ("ShaderAtomicFloatFeaturesEXT", "shaderSharedFloat64Atomics", "VK_EXT_shader_atomic_float"),
    ("ShaderAtomicFloatFeaturesEXT", "shaderImageFloat32Atomics", "VK_EXT_shader_atomic_float"),
    ("ShaderAtomicFloat2FeaturesEXT", "shaderBufferFloat16Atomics", "VK_EXT_shader_atomic_float2"),
    ("ShaderAtomicFloat2FeaturesEXT", "shaderSharedFloat16Atomics", "VK_EXT_shader_atomic_float2"),
];

pub fn tables(Sources { grammar, registry }: &Sources, out: &mut String) -> Result<()> {
    let capabilities = grammar.kinds.iter().find(|kind| kind.name == "Capability");
    let capabilities = &capabilities.context("the grammar has no capabilities")?.enumerants;
    writeln!(out, "use super::{{C, E, V}};\nuse crate::vulkan::{{Enable, feature, property}};\n")?;
    writeln!(out, "pub(crate) static CAPABILITIES: &[(C, &[Enable])] = &[")?;
    for (name, node) in named(registry, "spirvcapability") {
        // The registry can be ahead of the grammar.
        if capabilities.iter().any(|c| c.name == name || c.aliases.iter().any(|a| a == name)) {
            writeln!(out, "    (C::{name}, {}),", enables(registry, node)?)?;
        }
    }
    writeln!(out, "];\n\npub(crate) static EXTENSIONS: &[(E, &[Enable])] = &[")?;
    for (name, node) in named(registry, "spirvextension") {
        writeln!(out, "    (E::{name}, {}),", enables(registry, node)?)?;
    }
    writeln!(out, "];\n\npub(crate) static OTHER_FEATURES: &[Enable] = &[")?;
    for (structure, name, requires) in OTHER_FEATURES {
        let structure = format!("VkPhysicalDevice{structure}");
        writeln!(out, "    {},", feature(registry, &structure, name, requires)?)?;
    }
    writeln!(out, "];\n\npub(crate) static MANDATORY_FEATURES: &[(&str, V)] = &[")?;
    for (name, number) in mandatory_features(registry) {
        writeln!(out, "    ({name:?}, V::V{}),", number.replace('.', "_"))?;
    }
    Ok(writeln!(out, "];")?)
}

fn named<'a>(
    registry: &'a Document,
    tag: &'a str,
) -> impl Iterator<Item = (&'a str, Node<'a, 'a>)> {
    let nodes = registry.descendants().filter(move |node| node.has_tag_name(tag));
    nodes.filter_map(|node| Some((node.attribute("name")?, node)))
}

fn enables(registry: &Document, parent: Node) -> Result<String> {
    let enable = |node: Node| {
        let get = |name| node.attribute(name).with_context(|| format!("{node:?} has no {name}"));
        if let Ok(name) = get("version").or(get("extension")) {
            return Ok(provider(name));
        }
        if let Ok(name) = get("feature") {
            return feature(registry, get("struct")?, name, get("requires")?);
        }
        let requires = slice(get("requires")?.split(','), provider);
        Ok(format!("property({:?}, {:?}, {requires})", get("member")?, get("value")?))
    };
    let all = parent.children().filter(Node::is_element).map(enable);
    Ok(slice(all.collect::<Result<Vec<_>>>()?, |row| row))
}

fn provider(name: &str) -> String {
    match name.strip_prefix("VK_VERSION_") {
        Some(version) => format!("Enable::Version(V::V{version})"),
        None => format!("Enable::Extension({name:?})"),
    }
}

fn feature(registry: &Document, structure: &str, name: &str, requires: &str) -> Result<String> {
    let find = |wanted: &str| {
        let found = named(registry, "type")
            .find(|&(name, node)| name == wanted && node.has_attribute("category"));
        Ok::<_, anyhow::Error>(found.with_context(|| format!("no struct {wanted}"))?.1)
    };
    let definition = find(find(structure)?.attribute("alias").unwrap_or(structure))?;
    let members = || definition.children().filter(|node| node.has_tag_name("member"));
    let names = members().filter_map(|m| m.children().find(|n| n.has_tag_name("name"))?.text());
    let names: Vec<_> = names.filter(|name| !matches!(*name, "sType" | "pNext")).collect();
    let index = names.iter().position(|member| *member == name);
    let index = index.with_context(|| format!("{structure} has no {name}"))?;
    let tag = members().find_map(|member| member.attribute("values"));
    let tag =
        tag.map(|tag| enum_value(registry, tag).with_context(|| format!("no value for {tag}")));
    let (tag, count, requires) =
        (tag.transpose()?, names.len(), slice(requires.split(','), provider));
    Ok(format!("feature({name:?}, {structure:?}, {tag:?}, {index}, {count}, {requires})"))
}

/// The registry gives each extension a block of 1,000 values above one billion.
fn enum_value(registry: &Document, wanted: &str) -> Option<i32> {
    named(registry, "enum").filter(|&(name, _)| name == wanted).find_map(|(_, node)| {
        if let Some(value) = node.attribute("value") {
            return value.parse().ok();
        }
        let enclosing = || node.ancestors().find_map(|parent| parent.attribute("number"));
        let extension: i32 = node.attribute("extnumber").or_else(enclosing)?.parse().ok()?;
        Some(
            1_000_000_000
                + (extension - 1) * 1000
                + node.attribute("offset")?.parse::<i32>().ok()?,
        )
    })
}

/// Each feature that a core version requires of every device, with the first such version.
fn mandatory_features<'a>(registry: &'a Document) -> BTreeMap<&'a str, &'a str> {
    let mut first = BTreeMap::new();
    for (name, node) in named(registry, "feature").filter(|(name, _)| !name.contains(',')) {
        let Some(list) = node.parent().filter(|list| list.has_tag_name("require")) else {
            continue;
        };
        let version = list.parent().filter(|version| {
            version.attribute("api").is_some_and(|apis| apis.split(',').any(|api| api == "vulkan"))
        });
        if let Some(number) = version.and_then(|version| version.attribute("number"))
            && !list.has_attribute("depends")
        {
            first.entry(name).or_insert(number);
        }
    }
    first
}
