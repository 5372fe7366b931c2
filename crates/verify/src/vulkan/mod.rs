//! Vulkan's rules for variables, decorations and interfaces. Its rules for single instructions
//! stand beside the universal ones in `rules`.

mod built_in_table;
mod built_ins;
mod locations;
mod mesh;
mod resources;

use spirelet_grammar::{Capability, Decoration as D, FPRoundingMode, StorageClass as Class};
use spirelet_words::{Decorated, Id};

pub(crate) use self::resources::{is_bound, pointer_type, variable, without_layout};
use crate::context::ModuleFacts;
use crate::entry_point::{GlobalUse, StageEntry, Stages};
use crate::report::{Cite, Report, Verdict, ensure};
use spirelet_typing::one_of;

const VARYING: &[Class] = &[Class::Input, Class::Output];
const LOCATED: &[Class] = &[
    Class::Input,
    Class::Output,
    Class::RayPayloadKHR,
    Class::IncomingRayPayloadKHR,
    Class::HitAttributeKHR,
    Class::CallableDataKHR,
    Class::IncomingCallableDataKHR,
    Class::ShaderRecordBufferKHR,
    Class::HitObjectAttributeNV,
    Class::HitObjectAttributeEXT,
    Class::TileImageEXT,
];

/// Checks a decoration that has passed the universal rules.
pub(crate) fn decoration<'a>(cx: &'a ModuleFacts<'a>, decorated: &Decorated<'a>) -> Verdict {
    let &Decorated { target, decoration, .. } = decorated;
    let (classes, vuid) = match decoration {
        D::FPRoundingMode => return rounding(FPRoundingMode(decorated.value())),
        D::BuiltIn => return built_ins::declaration(cx, decorated),
        D::Component => (locations::component(cx, decorated).map(|()| VARYING)?, "Location-06672"),
        D::Location => (LOCATED, "Location-06672"),
        D::Index => (&[Class::Output][..], "Output-10587"),
        D::Binding | D::DescriptorSet => (resources::DESCRIPTORS, "DescriptorSet-06491"),
        D::InputAttachmentIndex => (&[Class::UniformConstant][..], "InputAttachmentIndex-06678"),
        D::Flat | D::NoPerspective | D::Centroid | D::Sample => (VARYING, "Flat-04670"),
        D::Invariant => (VARYING, "Invariant-04677"),
        D::PerVertexKHR => {
            let is_value =
                decorated.member.is_some() || cx.storage_class(cx.type_of(target)).is_some();
            ensure!(is_value, "PerVertexKHR-06777" => "PerVertexKHR belongs on an input");
            (&[Class::Input][..], "PerVertexKHR-06777")
        }
        _ => return Ok(()),
    };
    if let Some(class) = cx.storage_class(cx.type_of(target)) {
        ensure!(
            classes.contains(&class),
            vuid => "{decoration} needs {} storage, but {} is in {class}", one_of(classes), cx.show(target)
        );
    }
    Ok(())
}

fn rounding(mode: FPRoundingMode) -> Verdict {
    ensure!(
        matches!(mode, FPRoundingMode::RTE | FPRoundingMode::RTZ),
        "FPRoundingMode-04675" => "Vulkan rounds by RTE or RTZ, not {mode}"
    );
    Ok(())
}

/// `listed` are the variables in the entry point's interface, each once.
pub(crate) fn entry_point<'a>(
    cx: &'a ModuleFacts<'a>,
    entry: &StageEntry<'a>,
    listed: &[Id],
    uses: &[GlobalUse<'a>],
    report: &mut Report,
) {
    if cx.declares(Capability::TileShadingQCOM) {
        let verdict =
            entry.expect(Stages::COMPUTE.and(Stages::FRAGMENT), "the TileShadingQCOM capability");
        report.note(entry.inst, verdict.cite("TileShadingQCOM-10686"));
    }
    resources::in_use(cx, entry, listed, uses, report);
    mesh::check(cx, entry, listed, uses, report);
    built_ins::in_use(cx, entry, listed, uses, report);
    locations::check(cx, entry, listed, report);
}
