//! The SPIR-V that each version of OpenCL accepts.

use spirelet_grammar::{Capability as C, CapabilitySet, Extension, Version};

use crate::Vce;

/// What every full-profile device has.
const REQUIRED: &[C] = &[
    C::Addresses,
    C::Float16Buffer,
    C::Int8,
    C::Int16,
    C::Int64,
    C::Kernel,
    C::Linkage,
    C::Vector16,
];

/// Required in 2.x, and optional again in 3.0.
const SINCE_2_0: &[C] = &[C::DeviceEnqueue, C::GenericPointer, C::Groups, C::Pipes];

/// What a device of any version may add, by a query or an OpenCL extension.
const OPTIONAL: &[C] = &[
    C::Float16,
    C::Float64,
    C::Groups,
    C::Image1D,
    C::ImageBasic,
    C::ImageBuffer,
    C::Int64Atomics,
    C::LiteralSampler,
];

const OPTIONAL_SINCE_2_0: &[C] = &[C::ImageMipmap, C::ImageReadWrite];

const OPTIONAL_SINCE_2_2: &[C] = &[C::NamedBarrier, C::PipeStorage, C::SubgroupDispatch];

/// What every device of a version accepts.
pub(crate) fn baseline(opencl: Version) -> Vce {
    let version = if opencl == Version::new(2, 2) { Version::V1_2 } else { Version::V1_0 };
    let more = if opencl.major == 2 { SINCE_2_0 } else { &[] };
    Vce::new(version, REQUIRED.iter().chain(more).copied(), [])
}

/// What some device of a version may accept.
pub(crate) fn allowed(opencl: Version) -> Vce {
    let since = |major, minor, list: &'static [C]| {
        if opencl >= Version::new(major, minor) { list } else { &[] }
    };
    let core = [
        REQUIRED,
        OPTIONAL,
        since(2, 0, SINCE_2_0),
        since(2, 0, OPTIONAL_SINCE_2_0),
        since(2, 2, OPTIONAL_SINCE_2_2),
    ];
    // A 3.0 device lists the SPIR-V versions that it takes, and can take any.
    let version = if opencl.major >= 3 { Version::LATEST } else { baseline(opencl).version };
    let added = C::all().filter(|&capability| is_later_addition(capability, version));
    Vce::new(version, core.concat().into_iter().chain(added), Extension::all())
}

/// Whether an extension, or a version from 1.3 to `version`, adds `capability` for kernels.
fn is_later_addition(capability: C, version: Version) -> bool {
    let is_for_shaders = CapabilitySet::from_iter([capability]).with_implied().contains(C::Shader);
    let is_later = capability.enumerant().is_some_and(|enumerant| {
        let availability = enumerant.availability;
        !availability.extensions.is_empty()
            || availability.min.is_some_and(|min| (Version::V1_3..=version).contains(&min))
    });
    is_later && !is_for_shaders
}
