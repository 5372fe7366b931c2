//! What a host program must know about a module, as sentences that two modules can be compared by.

use spirelet_layout::{BlockLayout, MemberLayout};
use spirelet_needs::{Needed, Needs, Status};
use spirelet_reflect::{Descriptor, EntryPoint};

/// The entry points, bindings, layouts and requirements of a binary.
pub fn facts(words: &[u32], with_names: bool) -> Vec<String> {
    let Ok(module) = spirelet_words::Module::parse(words) else { return Vec::new() };
    let all =
        spirelet_reflect::reflect(&module).unwrap_or_else(|_| spirelet_reflect::outline(&module));
    let mut facts = HostFacts { lines: Vec::new(), with_names };
    all.entry_points.iter().for_each(|it| facts.entry_point(it));
    all.descriptors.iter().for_each(|it| facts.descriptor(it));
    for it in &all.push_constants {
        facts.add("push constants", &it.name, format!("{} bytes at offset {}", it.size, it.offset));
        facts.block("push constants", &it.block);
    }
    for it in &all.spec_constants {
        let subject = format!("specialization constant {}", it.id);
        facts.add(&subject, &it.name, format!("{} = {}", it.type_name, it.default));
    }
    // Limits follow from the facts above, or from the code.
    for entry in Needs::of(&module).entries {
        let verb = if entry.status == Status::Unused { "declares" } else { "needs" };
        facts.lines.extend(
            (!matches!(entry.item, Needed::Limit(..))).then(|| format!("{verb} {}", entry.item)),
        );
    }
    facts.lines
}

struct HostFacts {
    lines: Vec<String>,
    with_names: bool,
}

impl HostFacts {
    fn add(&mut self, subject: &str, name: &Option<String>, fact: String) {
        let name = name
            .as_ref()
            .filter(|it| self.with_names && !it.is_empty())
            .map(|it| format!(" ({it})"));
        self.lines.push(format!("{subject}{}: {fact}", name.unwrap_or_default()));
    }

    fn entry_point(&mut self, entry: &EntryPoint) {
        let subject = format!("{} entry point {}", entry.stage, entry.name);
        self.lines.push(match entry.workgroup_size {
            Some([x, y, z]) => format!("{subject}: workgroup {x} x {y} x {z}"),
            None => subject.clone(),
        });
        if entry.workgroup_bytes > 0 {
            self.add(
                &subject,
                &None,
                format!("{} bytes of workgroup memory", entry.workgroup_bytes),
            );
        }
        for (direction, variables) in [("input", &entry.inputs), ("output", &entry.outputs)] {
            for it in variables {
                let component =
                    if it.component > 0 { format!(".{}", it.component) } else { String::new() };
                let subject = format!("{subject}, {direction} {}{component}", it.location);
                self.add(&subject, &it.name, it.type_name.clone());
            }
        }
    }

    fn descriptor(&mut self, it: &Descriptor) {
        let binding = it.binding.map(|binding| format!(", binding {binding}"));
        let subject = format!("set {}{}", it.set, binding.unwrap_or_default());
        let mut parts = vec![match it.count {
            Some(1) => it.kind.to_string(),
            Some(count) => format!("{}[{count}]", it.kind),
            None => format!("{}[]", it.kind),
        }];
        parts.extend(it.size.filter(|&size| size > 0).map(|size| format!("{size} bytes")));
        if let Some(image) = &it.image {
            parts.push(format!("{}{}", image.dim, if image.arrayed { " array" } else { "" }));
            parts.extend(image.multisampled.then(|| "multisampled".into()));
            parts.push(image.vulkan_format().unwrap_or_else(|| image.sampled_type.clone()));
        }
        parts.extend(it.access.writes.then(|| "written".into()));
        parts.extend(it.entry_points.is_empty().then(|| "unused".into()));
        self.add(&subject, &it.name, parts.join(", "));
        self.block(&subject, &it.block);
    }

    fn block(&mut self, subject: &str, block: &Option<BlockLayout>) {
        let mut pending =
            Vec::<&MemberLayout>::from_iter(block.iter().flat_map(|it| &it.members).rev());
        while let Some(member) = pending.pop() {
            let strides =
                member.arrays.iter().chain(&member.matrix).map(|(_, it)| format!(", stride {it}"));
            let order = if member.row_major { ", row major" } else { "" };
            let fact = format!("{}{}{order}", member.type_name, String::from_iter(strides));
            self.add(&format!("{subject}, offset {}", member.offset), &member.name, fact);
            pending.extend(member.members.iter().rev());
        }
    }
}
