//! The texels of each image format, which the grammar states only in its name.

use crate::ImageFormat;

/// What the bits of a channel mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// An IEEE 754 float.
    Float,
    /// An unsigned integer that stands for 0 to 1.
    Unorm,
    /// A signed integer that stands for -1 to 1.
    Snorm,
    /// A signed integer.
    Signed,
    /// An unsigned integer.
    Unsigned,
}

/// A texel of equal channels in the order red, green, blue, alpha, each little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TexelLayout {
    /// How many channels there are: 1, 2 or 4.
    pub channels: usize,
    /// The size of each.
    pub channel_bytes: usize,
    /// What each means.
    pub channel: Channel,
}

impl TexelLayout {
    /// The layout of a format, read from its name. `Unknown` and the packed formats have none.
    pub fn of(format: ImageFormat) -> Option<Self> {
        let name = format.name()?;
        let rest = name.trim_start_matches(['R', 'g', 'b', 'a']);
        let suffix = rest.trim_start_matches(|it: char| it.is_ascii_digit());
        let bits: usize = rest[..rest.len() - suffix.len()].parse().ok()?;
        let channel = match suffix {
            "f" => Channel::Float,
            "" => Channel::Unorm,
            "Snorm" => Channel::Snorm,
            "i" => Channel::Signed,
            "ui" => Channel::Unsigned,
            _ => return None,
        };
        Some(Self { channels: name.len() - rest.len(), channel_bytes: bits / 8, channel })
    }

    /// The format with this layout, if SPIR-V has one.
    pub fn format(self) -> Option<ImageFormat> {
        let mut formats = (0..=ImageFormat::R64i.0).map(ImageFormat);
        formats.find(|&format| Self::of(format) == Some(self))
    }

    /// The size of a texel.
    pub fn bytes(self) -> usize {
        self.channels * self.channel_bytes
    }
}
