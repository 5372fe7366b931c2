//! An entry point's list of variables, against the variables that it uses.

use hashbrown::HashSet;
use spirelet_grammar::{Decoration, StorageClass as Class, Version};
use spirelet_words::Id;

use crate::context::Context;
use crate::entry_point::{EntryPoint, GlobalUse, Stages as S};
use crate::report::{Report, Verdict, ensure};
use crate::vulkan;

pub(super) fn check<'a>(
    cx: &'a Context<'a>,
    entry: &EntryPoint<'a>,
    uses: &[GlobalUse<'a>],
    report: &mut Report,
) {
    let (mut listed, mut variables, mut built_in_blocks) = (HashSet::new(), Vec::new(), Vec::new());
    for &id in entry.interface.iter().filter(|&&id| cx.def(id).is_some()) {
        let is_new = listed.insert(id);
        if report.note(entry.inst, may_list(cx, entry, id, is_new)) {
            variables.extend(is_new.then_some(id));
            report.note(entry.inst, built_in_block(cx, entry, id, &mut built_in_blocks));
        }
    }
    for &(variable, inst) in uses {
        report.note(inst, may_use(cx, entry, variable, listed.contains(&variable)));
    }
    if cx.is_vulkan() {
        vulkan::entry_point(cx, entry, &variables, uses, report);
    }
}

/// Before SPIR-V 1.4 only inputs and outputs are listed.
fn is_listed(cx: &Context<'_>, class: Class) -> bool {
    class != Class::Function
        && (cx.version >= Version::V1_4 || matches!(class, Class::Input | Class::Output))
}

fn may_list(cx: &Context<'_>, entry: &EntryPoint<'_>, id: Id, is_new: bool) -> Verdict {
    ensure!(cx.is_variable(id), "{entry} lists {}, which is not a variable", cx.show(id));
    let class = cx.class_of(id);
    ensure!(
        is_listed(cx, class),
        "{entry} lists {}, but SPIR-V {} lists no variables in {class} storage",
        cx.show(id),
        cx.version
    );
    ensure!(is_new || cx.version < Version::V1_4, "{entry} lists {} twice", cx.show(id));
    Ok(())
}

/// `classes` holds the storage class of each block of built-ins so far.
fn built_in_block(
    cx: &Context<'_>,
    entry: &EntryPoint<'_>,
    variable: Id,
    classes: &mut Vec<Class>,
) -> Verdict {
    let (ty, class) = (cx.held_type(variable), cx.class_of(variable));
    if cx.is_built_in_block(ty) && matches!(class, Class::Input | Class::Output) {
        ensure!(
            cx.has_decoration(ty, Decoration::Block),
            "{} holds built-ins, so it must be a Block",
            cx.show_type(ty)
        );
        ensure!(
            !classes.contains(&class),
            "{entry} has two blocks of built-ins in {class} storage"
        );
        classes.push(class);
    }
    Ok(())
}

fn may_use(cx: &Context<'_>, entry: &EntryPoint<'_>, variable: Id, is_in_list: bool) -> Verdict {
    let class = cx.class_of(variable);
    ensure!(
        is_in_list || !is_listed(cx, class),
        "{entry} uses {}, but its interface does not list it",
        cx.show(variable)
    );
    let stages = match class {
        Class::RayPayloadKHR | Class::HitObjectAttributeNV | Class::HitObjectAttributeEXT => {
            S::TRACING
        }
        Class::IncomingRayPayloadKHR => S::ANY_HIT.and(S::CLOSEST_HIT).and(S::MISS),
        Class::HitAttributeKHR => S::HIT,
        Class::CallableDataKHR => S::TRACING.and(S::CALLABLE),
        Class::IncomingCallableDataKHR => S::CALLABLE,
        Class::ShaderRecordBufferKHR => S::RAY_TRACING,
        Class::TaskPayloadWorkgroupEXT => S::TASK.and(S::MESH),
        Class::Workgroup if cx.is_vulkan() => S::WORKGROUPS,
        Class::Output if cx.is_vulkan() => S::ALL.without(S::COMPUTE).without(S::RAY_TRACING),
        _ => S::ALL,
    };
    entry.expect(stages, format_args!("a variable in {class} storage"))
}
