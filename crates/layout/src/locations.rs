//! How a stage's inputs and outputs lie in locations, which hold four components of 32 bits each.

use spirelet_grammar::{Decoration, ExecutionModel as Stage, StorageClass};
use spirelet_words::{Id, Module, Type};

/// What an input or output variable puts in its locations.
#[derive(Clone, Copy, Debug)]
pub struct Located {
    /// Its type, without the outer array that has an element for each vertex or primitive.
    pub ty: Id,
    /// Whether a tessellation stage has one for each patch, and not for each vertex.
    pub per_patch: bool,
}

impl Located {
    /// For a variable of `stage` that holds a `ty`.
    pub fn of(
        module: &Module<'_>,
        stage: Stage,
        variable: Id,
        class: StorageClass,
        ty: Id,
    ) -> Self {
        let (is_input, has) =
            (class == StorageClass::Input, |it| module.has_decoration(variable, it));
        let of_members = module.all_member_decorations(module.without_arrays(ty));
        let per_patch = has(Decoration::Patch)
            || of_members.iter().any(|it| it.decoration == Decoration::Patch);
        let is_arrayed = match stage {
            Stage::TessellationControl => !per_patch,
            Stage::TessellationEvaluation | Stage::Geometry => is_input && !per_patch,
            Stage::MeshEXT | Stage::MeshNV => !is_input && !has(Decoration::PerTaskNV),
            _ => has(Decoration::PerVertexKHR),
        };
        match module.ty(ty) {
            Type::Array { element, .. } | Type::RuntimeArray { element } if is_arrayed => {
                Self { ty: element, per_patch }
            }
            _ => Self { ty, per_patch },
        }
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
