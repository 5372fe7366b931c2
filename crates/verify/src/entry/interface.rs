//! An entry point's list of variables, against the variables that it uses.

use hashbrown::HashSet;
use spirelet_grammar::{Capability, Decoration, Opcode as Op, StorageClass as Class, Version};
use spirelet_words::Id;

use crate::context::ModuleFacts;
use crate::context::traits::is_block;
use crate::entry_point::{GlobalUse, StageEntry, Stages as S};
use crate::report::{Cite, Report, Verdict, ensure, fail};
use crate::vulkan;

pub(super) fn check<'a>(
    cx: &'a ModuleFacts<'a>,
    entry: &StageEntry<'a>,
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
    for def in variables.iter().filter_map(|&variable| cx.def(variable)) {
        report.note(def, suits_mesh_shading(cx, entry, def.word(2)));
    }
    report.note(entry.inst, shared_memory(cx, entry, &variables));
    if cx.is_opengl {
        for &(variable, inst) in uses {
            report.note(inst, is_bound_in_opengl(cx, variable));
        }
    }
    if cx.is_vulkan() {
        vulkan::entry_point(cx, entry, &variables, uses, report);
    }
}

fn may_list(cx: &ModuleFacts<'_>, entry: &StageEntry<'_>, id: Id, is_new: bool) -> Verdict {
    ensure!(cx.is_variable(id), "{entry} lists {}, which is not a variable", cx.show(id));
    let class = cx.class_of(id);
    ensure!(
        class.is_listed_in(cx.version),
        "{entry} lists {}, but SPIR-V {} lists no variables in {class} storage",
        cx.show(id),
        cx.version
    );
    ensure!(is_new || cx.version < Version::V1_4, "{entry} lists {} twice", cx.show(id));
    Ok(())
}

/// `classes` holds the storage class of each block of built-ins so far.
fn built_in_block(
    cx: &ModuleFacts<'_>,
    entry: &StageEntry<'_>,
    variable: Id,
    classes: &mut Vec<Class>,
) -> Verdict {
    let (ty, class) = (cx.held_type(variable), cx.class_of(variable));
    if cx.is_built_in_block(ty) && matches!(class, Class::Input | Class::Output) {
        ensure!(
            cx.has_decoration(ty, Decoration::Block),
            "Location-04919" => "{} holds built-ins, so it must be a Block",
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

fn may_use(
    cx: &ModuleFacts<'_>,
    entry: &StageEntry<'_>,
    variable: Id,
    is_in_list: bool,
) -> Verdict {
    let class = cx.class_of(variable);
    ensure!(
        is_in_list || !class.is_listed_in(cx.version),
        "{entry} uses {}, but its interface does not list it",
        cx.show(variable)
    );
    let (stages, vuid) = match class {
        Class::RayPayloadKHR => (S::TRACING, "RayPayloadKHR-04698"),
        Class::IncomingRayPayloadKHR => {
            (S::ANY_HIT.and(S::CLOSEST_HIT).and(S::MISS), "IncomingRayPayloadKHR-04699")
        }
        Class::HitAttributeKHR => (S::HIT, "HitAttributeKHR-04701"),
        Class::CallableDataKHR => (S::TRACING.and(S::CALLABLE), "CallableDataKHR-04704"),
        Class::IncomingCallableDataKHR => (S::CALLABLE, "IncomingCallableDataKHR-04705"),
        Class::ShaderRecordBufferKHR => (S::RAY_TRACING, "ShaderRecordBufferKHR-07119"),
        Class::Workgroup if cx.is_vulkan() => (S::WORKGROUPS, "None-04645"),
        Class::Output if cx.is_vulkan() => {
            (S::ALL.without(S::COMPUTE).without(S::RAY_TRACING), "None-04644")
        }
        Class::TileImageEXT if cx.is_vulkan() => (S::FRAGMENT, "None-08720"),
        Class::HitObjectAttributeNV | Class::HitObjectAttributeEXT => (S::TRACING, ""),
        Class::TaskPayloadWorkgroupEXT => (S::TASK_EXT.and(S::MESH_EXT), ""),
        _ => return Ok(()),
    };
    let verdict = entry.expect(stages, format_args!("a variable in {class} storage"));
    if vuid.is_empty() { verdict } else { verdict.cite(vuid) }
}

fn suits_mesh_shading(cx: &ModuleFacts<'_>, entry: &StageEntry<'_>, variable: Id) -> Verdict {
    let class = cx.class_of(variable);
    if cx.declares(Capability::MeshShadingEXT)
        && cx.has_decoration(variable, Decoration::PerPrimitiveEXT)
    {
        ensure!(
            !entry.is_in(S::FRAGMENT) || class == Class::Input,
            "in {entry}, only an input can be PerPrimitiveEXT"
        );
        ensure!(
            !entry.is_in(S::MESH_EXT) || class == Class::Output,
            "PrimitiveId-PrimitiveId-04336" => "in {entry}, only an output can be PerPrimitiveEXT"
        );
    }
    ensure!(
        !entry.is_in(S::MESH_EXT)
            || class != Class::Output
            || cx.has_decoration(variable, Decoration::BuiltIn)
            || cx.opcode_of(cx.held_type(variable)) == Op::TypeArray,
        "each output of {entry} must be an array, with an element for each vertex or primitive"
    );
    Ok(())
}

/// Blocks in workgroup memory all start at its first byte, so they leave no room for other variables.
fn shared_memory(cx: &ModuleFacts<'_>, entry: &StageEntry<'_>, listed: &[Id]) -> Verdict {
    let in_class = |class| listed.iter().copied().filter(move |&it| cx.class_of(it) == class);
    ensure!(
        in_class(Class::TaskPayloadWorkgroupEXT).count() <= 1,
        "{entry} can list only one variable in TaskPayloadWorkgroupEXT storage"
    );
    let (blocks, others): (Vec<_>, Vec<_>) = in_class(Class::Workgroup)
        .partition(|&it| cx.has_decoration(cx.held_type(it), Decoration::Block));
    let untyped = others.iter().find(|&&it| cx.opcode_of(it) == Op::UntypedVariableKHR);
    if let Some(&variable) = untyped.filter(|_| cx.is_shader()) {
        fail!(
            "{} is an untyped variable in Workgroup storage, so it must hold a Block",
            cx.show(variable)
        );
    }
    if let Some(&block) = blocks.first() {
        ensure!(
            cx.declares(Capability::WorkgroupMemoryExplicitLayoutKHR),
            "{} is a Block in Workgroup storage, which needs the WorkgroupMemoryExplicitLayoutKHR capability",
            cx.show(block)
        );
        let may_mix = cx.declares(Capability::UntypedPointersKHR) && !cx.is_strict;
        ensure!(
            others.is_empty() || may_mix,
            "either all Workgroup variables of {entry} are blocks, or none"
        );
        ensure!(
            blocks.len() == 1
                || may_mix
                || blocks.iter().all(|&it| cx.has_decoration(it, Decoration::Aliased)),
            "{entry} has several blocks in Workgroup storage, so each must be Aliased"
        );
    }
    Ok(())
}

fn is_bound_in_opengl(cx: &ModuleFacts<'_>, variable: Id) -> Verdict {
    let is_buffer = matches!(cx.class_of(variable), Class::Uniform | Class::StorageBuffer)
        && is_block(cx, cx.without_arrays(cx.held_type(variable)));
    ensure!(
        !is_buffer || cx.has_decoration(variable, Decoration::Binding),
        "in OpenGL, the buffer {} needs a Binding",
        cx.show(variable)
    );
    Ok(())
}
