//! The built-in passes, and running them on a module.

use spirelet_passes::Registry;

/// Every pass, and every dialect's folds.
pub(crate) static REGISTRY: Registry = Registry {
    passes: &[spirelet_transforms::PASSES, spirelet_lower::PASSES, spirelet_lower::compile::PASSES],
    rules: &[&spirelet_sources::RULES],
};
