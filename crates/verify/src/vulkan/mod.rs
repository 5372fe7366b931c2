//! Vulkan's rules for variables, decorations and interfaces. Its rules for single instructions
//! stand beside the universal ones in `rules`.

mod built_ins;
mod locations;
mod resources;

use spirelet_grammar::{Decoration as D, FPRoundingMode, StorageClass as Class};
use spirelet_words::{Decorated, Id};

pub(crate) use self::resources::variable;
use crate::context::Context;
use crate::entry_point::{EntryPoint, GlobalUse};
use crate::report::{Report, Verdict, ensure, fail};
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
pub(crate) fn decoration<'a>(cx: &'a Context<'a>, decorated: &Decorated<'a>) -> Verdict {
    let &Decorated { target, decoration, .. } = decorated;
    let classes = match decoration {
        D::GLSLShared | D::GLSLPacked => fail!("Vulkan has no {decoration} layout"),
        D::FPRoundingMode => return rounding(FPRoundingMode(decorated.value())),
        D::BuiltIn => return built_ins::declaration(cx, decorated),
        D::Component => locations::component(cx, decorated).map(|()| VARYING)?,
        D::Location => LOCATED,
        D::Index => &[Class::Output],
        D::Binding | D::DescriptorSet => resources::DESCRIPTORS,
        D::InputAttachmentIndex => &[Class::UniformConstant],
        D::Flat | D::NoPerspective | D::Centroid | D::Sample | D::Invariant => VARYING,
        D::PerVertexKHR => &[Class::Input],
        _ => return Ok(()),
    };
    if let Some(class) = cx.storage_class(cx.type_of(target)) {
        ensure!(
            classes.contains(&class),
            "{decoration} needs {} storage, but {} is in {class}",
            one_of(classes),
            cx.show(target)
        );
    }
    Ok(())
}

fn rounding(mode: FPRoundingMode) -> Verdict {
    ensure!(
        matches!(mode, FPRoundingMode::RTE | FPRoundingMode::RTZ),
        "Vulkan rounds by RTE or RTZ, not {mode}"
    );
    Ok(())
}

/// `listed` are the variables in the entry point's interface, each once.
pub(crate) fn entry_point<'a>(
    cx: &'a Context<'a>,
    entry: &EntryPoint<'a>,
    listed: &[Id],
    uses: &[GlobalUse<'a>],
    report: &mut Report,
) {
    resources::in_use(cx, entry, uses, report);
    built_ins::in_use(cx, entry, listed, uses, report);
    locations::check(cx, entry, listed, report);
}
