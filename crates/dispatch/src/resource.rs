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
    /// The format, which always has a [`TexelLayout`](spirelet_grammar::TexelLayout).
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
