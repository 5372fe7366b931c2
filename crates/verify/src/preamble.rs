//! What a module declares as a whole: its imports, its models, and how much of everything it has.

use spirelet_grammar::{
    AddressingModel, Capability, ExecutionModel as Model, ExtSet, MemoryModel, Opcode as Op,
};
use spirelet_words::{Import, Inst};

use crate::context::ModuleFacts;
use crate::report::{Report, Verdict, ensure, fail};

pub(crate) fn check(cx: &ModuleFacts<'_>, report: &mut Report) {
    let (bound, most) = (cx.header().bound, cx.limits.id_bound);
    if bound as usize > most {
        report.add(0, format!("the id bound {bound} is over the limit of {most}"));
    }
    let (mut has_handle_width, mut has_ext_mesh, mut has_nv_mesh) = (false, false, false);
    for inst in cx.globals().take_while(|inst| !matches!(inst.opcode(), Op::Name | Op::Decorate)) {
        report.run(inst, || match inst.opcode() {
            Op::ExtInstImport => revision(cx, inst),
            Op::MemoryModel => models(cx),
            Op::SamplerImageAddressingModeNV => {
                let width = inst.word(1);
                ensure!(!std::mem::replace(&mut has_handle_width, true), "handles already have a width");
                ensure!(matches!(width, 32 | 64), "expected a width of 32 or 64, found {width}");
                Ok(())
            }
            Op::EntryPoint => {
                has_ext_mesh |= matches!(Model(inst.word(1)), Model::MeshEXT | Model::TaskEXT);
                has_nv_mesh |= matches!(Model(inst.word(1)), Model::MeshNV | Model::TaskNV);
                ensure!(
                    !(has_ext_mesh && has_nv_mesh),
                    "MeshEXT-07102" => "a module cannot have mesh or task entry points of both the EXT and the NV kind"
                );
                Ok(())
            }
            _ => Ok(()),
        });
    }
    if cx.declares(Capability::BindlessTextureNV) && !has_handle_width {
        report.add(0, "the BindlessTextureNV capability needs an OpSamplerImageAddressingModeNV");
    }
    variables(cx, report);
}

/// The name of the set of debug information ends in the number of their revision.
fn revision(cx: &ModuleFacts<'_>, inst: Inst<'_>) -> Verdict {
    let is_debug_info = cx.import(inst.word(1)) == Some(Import::Known(ExtSet::ShaderDebugInfo));
    let is_known = !is_debug_info || cx.revision_of(inst.word(1)) >= Some(100);
    ensure!(is_known, "expected the set's name to end in a revision of at least 100");
    Ok(())
}

fn models(cx: &ModuleFacts<'_>) -> Verdict {
    let (addressing, memory) = (cx.addressing, cx.memory_model);
    if cx.is_vulkan() && !cx.has_logical_pointers() {
        fail!("None-04635" => "Vulkan has no {addressing} addressing");
    }
    if cx.is_opencl {
        let is_physical =
            matches!(addressing, AddressingModel::Physical32 | AddressingModel::Physical64);
        ensure!(is_physical, "OpenCL needs Physical32 or Physical64 addressing, not {addressing}");
        ensure!(memory == MemoryModel::OpenCL, "OpenCL needs its own memory model, not {memory}");
    }
    ensure!(
        memory == MemoryModel::Vulkan || !cx.declares(Capability::VulkanMemoryModel),
        "the VulkanMemoryModel capability needs the Vulkan memory model, not {memory}"
    );
    Ok(())
}

fn variables(cx: &ModuleFacts<'_>, report: &mut Report) {
    let is_variable =
        |inst: &Inst<'_>| matches!(inst.opcode(), Op::Variable | Op::UntypedVariableKHR);
    let (globals, locals) = (cx.limits.global_variables, cx.limits.local_variables);
    if let Some(inst) = cx.declarations().filter(is_variable).nth(globals) {
        report.add(
            inst.offset(),
            format!("there are more global variables than the limit of {globals}"),
        );
    }
    // Each variable takes an id, so few modules can have too many.
    if cx.header().bound as usize > locals
        && let Some(inst) =
            cx.insts_in(cx.globals_end()..cx.words().len()).filter(is_variable).nth(locals)
    {
        report.add(
            inst.offset(),
            format!("there are more local variables than the limit of {locals}"),
        );
    }
}
