//! How a stage's inputs and outputs lie in locations, which hold four components of 32 bits each.

use spirelet_grammar::{Decoration, ExecutionModel as Stage, StorageClass};
use spirelet_words::{Id, Module, Type};

/// What a variable of `stage` that holds a `ty` puts in its locations: that type without the outer
/// array that has an element for each vertex or primitive. One that is `per_patch` has no such array.
pub fn located_type(
    module: &Module<'_>,
    stage: Stage,
    variable: Id,
    class: StorageClass,
    ty: Id,
    per_patch: bool,
) -> Id {
    let (is_input, has) = (class == StorageClass::Input, |it| module.has_decoration(variable, it));
    let is_arrayed = match stage {
        Stage::TessellationControl => !per_patch,
        Stage::TessellationEvaluation | Stage::Geometry => is_input && !per_patch,
        Stage::MeshEXT | Stage::MeshNV => !is_input && !has(Decoration::PerTaskNV),
        _ => has(Decoration::PerVertexKHR),
    };
    match module.ty(ty) {
        Type::Array { element, .. } | Type::RuntimeArray { element } if is_arrayed => element,
        _ => ty,
    }
}

/// The components that `count` scalars of `width` bits take.
pub fn component_count(width: u32, count: u32) -> u32 {
    count.min(16) << u32::from(width == 64)
}

/// The locations that a vector of them takes.
pub fn location_count(width: u32, count: u32) -> u32 {
    component_count(width, count).div_ceil(4)
}
