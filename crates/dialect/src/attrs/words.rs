//! Enums that MLIR has and the grammar lacks. Their values count up through each list.

use spirelet_form::Enumeration;
use spirelet_ir::{Attr, AttrData, DialectId, Ir, Parser, Printer, Result};

pub(crate) struct KeywordSet {
    pub mnemonic: &'static str,
    pub names: &'static [&'static str],
    first: u32,
}

const fn words(mnemonic: &'static str, names: &'static [&'static str]) -> KeywordSet {
    KeywordSet { mnemonic, names, first: 0 }
}

/// TOSA's enums have no value 0.
const fn tosa(mnemonic: &'static str, names: &'static [&'static str]) -> KeywordSet {
    KeywordSet { mnemonic, names, first: 1 }
}

pub(crate) const DEPTH: KeywordSet =
    words("image_depth_info", &["NoDepth", "IsDepth", "DepthUnknown"]);
pub(crate) const ARRAYED: KeywordSet = words("image_arrayed_info", &["NonArrayed", "Arrayed"]);
pub(crate) const SAMPLING: KeywordSet =
    words("image_sampling_info", &["SingleSampled", "MultiSampled"]);
pub(crate) const SAMPLER_USE: KeywordSet =
    words("image_sampler_use_info", &["SamplerUnknown", "NeedSampler", "NoSampler"]);
pub(super) const CLIENT_API: KeywordSet =
    words("client_api", &["Unknown", "Metal", "OpenCL", "Vulkan", "WebGPU"]);
pub(super) const DEVICE_TYPE: KeywordSet =
    words("device_type", &["Unknown", "CPU", "DiscreteGPU", "IntegratedGPU", "Other"]);
#[rustfmt::skip]
pub(super) const VENDOR: KeywordSet = words("vendor", &[
    "Unknown", "AMD", "Apple", "ARM", "Broadcom", "Imagination", "Intel", "NVIDIA", "Qualcomm",
    "SwiftShader",
]);
pub(super) const VERSION: KeywordSet =
    words("version", &["v1.0", "v1.1", "v1.2", "v1.3", "v1.4", "v1.5", "v1.6"]);
const MATRIX_LAYOUT: KeywordSet =
    words("matrixLayout", &["ColumnMajor", "RowMajor", "PackedA", "PackedB"]);

pub(crate) const QUAD_DIRECTION: KeywordSet =
    words("quad_swap_direction", &["Horizontal", "Vertical", "Diagonal"]);
pub(crate) const ACCUMULATOR: KeywordSet =
    tosa("tosa_ext_acc_type", &["INT32", "FP16", "FP32", "INT48"]);
pub(crate) const RESIZING: KeywordSet =
    tosa("tosa_ext_resize_mode_type", &["NearestNeighbor", "Bilinear"]);
pub(crate) const NANS: KeywordSet =
    tosa("tosa_ext_nan_propagation_mode_type", &["Propagate", "Ignore"]);
pub(crate) const ROUNDING: KeywordSet =
    tosa("tosa_ext_rounding_mode_type", &["SingleRound", "InexactRound", "DoubleRound"]);

pub(super) const ALL: [KeywordSet; 14] = [
    QUAD_DIRECTION,
    ACCUMULATOR,
    RESIZING,
    NANS,
    ROUNDING,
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

impl KeywordSet {
    /// Reads a name, or the number that a broken binary has in its place.
    pub fn parse(&self, p: &mut Parser<'_>) -> Result<u32> {
        if p.at_number() { p.integer() } else { Ok(p.one_of(self.names)? as u32 + self.first) }
    }

    pub fn print<'p, 'a>(&self, p: &'p mut Printer<'a>, value: u32) -> &'p mut Printer<'a> {
        match self.names.get(value.wrapping_sub(self.first) as usize) {
            Some(name) => p.text(name),
            None => p.int(value),
        }
    }
}

/// In an op, they are written `<Name>`.
impl Enumeration for KeywordSet {
    fn attr(&self, ir: &mut Ir, value: u32) -> Attr {
        ir.intern_attr(AttrData::Enum { dialect: DialectId::Spirv, name: self.mnemonic, value })
    }

    fn value(&self, ir: &Ir, attr: Attr) -> Option<u32> {
        match *ir.attr_data(attr) {
            AttrData::Enum { dialect: DialectId::Spirv, name, value } if name == self.mnemonic => {
                Some(value)
            }
            _ => None,
        }
    }

    fn describe(&self) -> String {
        format!("a `#spirv.{}<…>`", self.mnemonic)
    }

    fn is_next(&self, p: &Parser<'_>) -> bool {
        p.at("<") || p.at("#")
    }

    fn parse(&self, p: &mut Parser<'_>) -> Result<Attr> {
        if p.at("#") {
            return p.attr();
        }
        p.between("<", ">", |p| KeywordSet::parse(self, p)).map(|value| self.attr(p.ir, value))
    }

    fn print(&self, p: &mut Printer<'_>, value: u32) {
        KeywordSet::print(self, p.text("<"), value).text(">");
    }
}
