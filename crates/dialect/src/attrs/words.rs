//! Enums that MLIR has and the grammar lacks. A value is its position in its list.

use spirelet_ir::{Parser, Printer, Result};

pub(crate) struct Words {
    pub mnemonic: &'static str,
    pub names: &'static [&'static str],
}

const fn words(mnemonic: &'static str, names: &'static [&'static str]) -> Words {
    Words { mnemonic, names }
}

pub(crate) const DEPTH: Words = words("image_depth_info", &["NoDepth", "IsDepth", "DepthUnknown"]);
pub(crate) const ARRAYED: Words = words("image_arrayed_info", &["NonArrayed", "Arrayed"]);
pub(crate) const SAMPLING: Words = words("image_sampling_info", &["SingleSampled", "MultiSampled"]);
pub(crate) const SAMPLER_USE: Words =
    words("image_sampler_use_info", &["SamplerUnknown", "NeedSampler", "NoSampler"]);
pub(super) const CLIENT_API: Words =
    words("client_api", &["Unknown", "Metal", "OpenCL", "Vulkan", "WebGPU"]);
pub(super) const DEVICE_TYPE: Words =
    words("device_type", &["Unknown", "CPU", "DiscreteGPU", "IntegratedGPU", "Other"]);
#[rustfmt::skip]
pub(super) const VENDOR: Words = words("vendor", &[
    "Unknown", "AMD", "Apple", "ARM", "Broadcom", "Imagination", "Intel", "NVIDIA", "Qualcomm",
    "SwiftShader",
]);
pub(super) const VERSION: Words =
    words("version", &["v1.0", "v1.1", "v1.2", "v1.3", "v1.4", "v1.5", "v1.6"]);
const MATRIX_LAYOUT: Words =
    words("matrixLayout", &["ColumnMajor", "RowMajor", "PackedA", "PackedB"]);

pub(super) const ALL: [Words; 9] = [
    DEPTH,
    ARRAYED,
    SAMPLING,
    SAMPLER_USE,
    CLIENT_API,
    DEVICE_TYPE,
    VENDOR,
    VERSION,
    MATRIX_LAYOUT,
];

impl Words {
    /// Reads a name, or the number that a broken binary has in its place.
    pub fn parse(&self, p: &mut Parser<'_>) -> Result<u32> {
        if p.at_number() { p.integer() } else { Ok(p.one_of(self.names)? as u32) }
    }

    pub fn print<'p, 'a>(&self, p: &'p mut Printer<'a>, value: u32) -> &'p mut Printer<'a> {
        match self.names.get(value as usize) {
            Some(name) => p.text(name),
            None => p.int(value),
        }
    }
}
