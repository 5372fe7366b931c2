//! All that a host program must know to use a shader, as `spirelet reflect` reports it.
//!
//! ```
//! use spirelet::reflection::DescriptorKind;
//!
//! let module = spirelet::Module::from_text(
//!     r#"spirv.module Logical GLSL450 {
//!       spirv.GlobalVariable @data bind(0, 2) : !spirv.ptr<!spirv.struct<(vector<4xf32>)>, Uniform>
//!     }"#,
//! )?;
//! let data = &module.reflect()?.descriptors[0];
//! assert_eq!((data.binding, data.kind, data.size), (Some(2), DescriptorKind::UniformBuffer, Some(16)));
//! # Ok::<(), spirelet::Error>(())
//! ```

use spirelet_grammar::vulkan::Enable;
pub use spirelet_layout::{BlockLayout, MemberLayout};
use spirelet_reflect::Misfit;
pub use spirelet_reflect::{
    Descriptor, DescriptorAccess, DescriptorImage, DescriptorKind, EntryPoint, PushConstants,
    Reflection, StageVariable,
};
use spirelet_specialize::{Setting, with_defaults};
pub use spirelet_specialize::{SpecConstant, SpecValue};

use crate::source::Source;
use crate::{Error, Module, Result, Target};

/// Reflection.
impl Module {
    /// The interface of the module's binary. This fails if the module cannot be exported.
    pub fn reflect(&self) -> Result<Reflection> {
        of_binary(&self.to_binary()?, &[])
    }
}

/// The interface of a binary, with values for some specialization constants by id or name, as in
/// `&[("TILE", "32")]`. The others have their defaults.
pub fn of_binary(bytes: &[u8], spec: &[(&str, &str)]) -> Result<Reflection> {
    let source = Source::unnamed(bytes);
    let setting = |&(constant, value): &(&str, &str)| Setting {
        constant: constant.into(),
        value: value.into(),
    };
    let reflect = |words: &[u32]| {
        let settings = Vec::from_iter(spec.iter().map(setting));
        let specialized = with_defaults(&spirelet_words::Module::parse(words)?, &settings)?;
        spirelet_reflect::reflect(&spirelet_words::Module::parse(&specialized)?)
    };
    reflect(&source.words()?).map_err(|problem| source.binary_error([problem]))
}

/// The one pipeline layout that serves all `modules`, each given with the name that errors call it.
/// It fails if two of them use one binding for different types of descriptor.
pub fn merge(modules: &[(&str, &Reflection)]) -> Result<Reflection> {
    spirelet_reflect::merge(modules).map_err(|misfits| misfit_error(modules, misfits))
}

/// Checks that `modules` fit each other as the stages of a pipeline, as `check --pipeline` does.
pub fn check_pipeline(modules: &[(&str, &Reflection)], target: Option<&Target>) -> Result<()> {
    check_stages(modules, target.map(|target| &target.0))
}

pub(crate) fn check_stages(
    modules: &[(&str, &Reflection)],
    target: Option<&spirelet_environment::Target>,
) -> Result<()> {
    let feature = target.zip(Enable::feature("maintenance4"));
    let misfits = spirelet_reflect::check_pipeline(
        modules,
        feature.is_none_or(|(target, it)| target.allows_feature(it)),
    );
    if misfits.is_empty() { Ok(()) } else { Err(misfit_error(modules, misfits)) }
}

fn misfit_error(modules: &[(&str, &Reflection)], misfits: Vec<Misfit>) -> Error {
    let mut errors =
        misfits.into_iter().map(|it| Error::new(it.message).in_file(modules[it.module].0));
    let mut first =
        errors.next().unwrap_or_else(|| Error::new("the modules do not fit each other"));
    first.0.further = errors.collect();
    first
}
