//! Where a module may run: a version of SPIR-V, Vulkan or OpenCL, or one device.
//!
//! A [`Target`] allows a [`Vce`], which is a version with capabilities and extensions. A
//! [`Requirement`] is one condition on such a triple.

mod device;
mod limits;
mod opencl;
mod requirement;
mod subgroups;
mod target;
mod vce;

pub use device::{DeviceProfile, MatrixElement, MatrixProduct, version_enables};
pub use limits::Limits;
pub use requirement::{Requirement, Requirements, either};
pub use subgroups::SubgroupNeeds;
pub use target::{Target, TargetError};
pub use vce::{Vce, declarations, declared_extension};
