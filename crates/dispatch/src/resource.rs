//! What a descriptor can hold: a buffer, an image, a sampler, or an image with a sampler.

use std::str::FromStr;

use spirelet_grammar::ImageFormat;

/// The descriptors at one binding.
#[derive(Clone, Debug)]
pub struct Bound {
    /// The descriptor set.
    pub set: u32,
    /// The number in that set.
    pub binding: u32,
    /// One for each element of an array of descriptors, or else just one.
    pub resources: Vec<Resource>,
}

/// One descriptor.
#[derive(Clone, Copy, Debug)]
pub enum Resource {
    /// A storage or uniform buffer, by its index in the dispatch's buffers.
    Buffer(usize),
    /// A storage image, a sampled image or a texel buffer.
    Image(Texels),
    /// A sampler on its own.
    Sampler(Sampler),
    /// A combined image and sampler.
    SampledImage(Texels, Sampler),
}

/// An image of one mip level and one sample, whose texels lie in a buffer with no padding: along
/// x, then y, then z, then by layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texels {
    /// An index into the dispatch's buffers.
    pub buffer: usize,
    /// The format, which always has a [`TexelLayout`].
    pub format: ImageFormat,
    /// The width, height and depth, with 1 for an axis that the image lacks.
    pub extent: [u32; 3],
    /// The number of layers, or 1. Each face of a cube is a layer.
    pub layers: u32,
}

/// How an image is read between and beyond its texels. Coordinates run from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sampler {
    /// What lies between texels.
    pub filter: Filter,
    /// What lies beyond the edges, on every axis.
    pub wrap: Wrap,
}

/// What a sampler gives between the centres of texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The nearest texel.
    Nearest,
    /// A weighted mean of the texels around.
    #[default]
    Linear,
}

/// What a sampler gives beyond the edges of an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The texel at the edge.
    #[default]
    Clamp,
    /// The image again.
    Repeat,
    /// The image again, mirrored each time.
    Mirror,
    /// Zero in every channel.
    Border,
}

impl FromStr for Filter {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "nearest" => Ok(Self::Nearest),
            "linear" => Ok(Self::Linear),
            _ => Err(format!("expected `nearest` or `linear`, found `{name}`")),
        }
    }
}

impl FromStr for Wrap {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "clamp" => Ok(Self::Clamp),
            "repeat" => Ok(Self::Repeat),
            "mirror" => Ok(Self::Mirror),
            "border" => Ok(Self::Border),
            _ => Err(format!("expected `clamp`, `repeat`, `mirror` or `border`, found `{name}`")),
        }
    }
}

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
        let name = format.to_string();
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
