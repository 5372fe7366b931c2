//! Sets of execution models.

use std::fmt;

use spirelet_grammar::ExecutionModel as Model;

use spirelet_typing::one_of;

/// A set of execution models, with a bit for each position in the grammar.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stages(u32);

impl Stages {
    pub(crate) const ALL: Self = Self(u32::MAX);
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const VERTEX: Self = Self::of(Model::Vertex);
    pub(crate) const TESSELLATION_CONTROL: Self = Self::of(Model::TessellationControl);
    pub(crate) const TESSELLATION_EVALUATION: Self = Self::of(Model::TessellationEvaluation);
    pub(crate) const TESSELLATION: Self =
        Self::TESSELLATION_CONTROL.and(Self::TESSELLATION_EVALUATION);
    pub(crate) const GEOMETRY: Self = Self::of(Model::Geometry);
    pub(crate) const FRAGMENT: Self = Self::of(Model::Fragment);
    pub(crate) const COMPUTE: Self = Self::of(Model::GLCompute);
    pub(crate) const KERNEL: Self = Self::of(Model::Kernel);
    pub(crate) const TASK: Self = Self::of(Model::TaskEXT).and(Self::of(Model::TaskNV));
    pub(crate) const TASK_EXT: Self = Self::of(Model::TaskEXT);
    pub(crate) const MESH_EXT: Self = Self::of(Model::MeshEXT);
    pub(crate) const MESH: Self = Self::of(Model::MeshEXT).and(Self::of(Model::MeshNV));
    pub(crate) const WORKGROUPS: Self =
        Self::COMPUTE.and(Self::KERNEL).and(Self::TASK).and(Self::MESH);
    pub(crate) const RAY_GENERATION: Self = Self::of(Model::RayGenerationKHR);
    pub(crate) const INTERSECTION: Self = Self::of(Model::IntersectionKHR);
    pub(crate) const ANY_HIT: Self = Self::of(Model::AnyHitKHR);
    pub(crate) const CLOSEST_HIT: Self = Self::of(Model::ClosestHitKHR);
    pub(crate) const MISS: Self = Self::of(Model::MissKHR);
    pub(crate) const CALLABLE: Self = Self::of(Model::CallableKHR);
    /// The stages that see a hit.
    pub(crate) const HIT: Self = Self::INTERSECTION.and(Self::ANY_HIT).and(Self::CLOSEST_HIT);
    /// The stages that can trace a ray.
    pub(crate) const TRACING: Self = Self::RAY_GENERATION.and(Self::CLOSEST_HIT).and(Self::MISS);
    pub(crate) const RAY_TRACING: Self = Self::TRACING.and(Self::HIT).and(Self::CALLABLE);

    pub(crate) const fn of(model: Model) -> Self {
        let (models, mut index) = (Model::KIND.enumerants(), 0);
        while index < models.len() && models[index].value != model.0 {
            index += 1;
        }
        Self(1 << index)
    }

    pub(crate) const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl fmt::Display for Stages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let models = Model::KIND
            .enumerants()
            .iter()
            .filter(|model| self.overlaps(Self::of(Model(model.value))));
        f.write_str(&one_of(models.map(|model| model.name)))
    }
}
