//! Holds an array against an image, and converts between its numbers and the image's texels.
//!
//! The array's axes are the layers if there are any, then the depth, height and width that the image
//! has, then optionally the channels. Where an image holds real numbers, an array of integers stands
//! for 0 to 1, or -1 to 1, as the pixels of a PNG file do.

use spirelet_dispatch::Texels;
use spirelet_grammar::{Channel, Dim, ImageFormat, TexelLayout};
use spirelet_ir::FloatKind;
use spirelet_words::ImageDeclaration;

use super::array::{Array, ArrayType};
use super::number::{Dtype, Fit, Number};

/// How an array and an image correspond.
#[derive(Clone, Copy)]
pub struct TexelMap {
    /// Its buffer is yet to be chosen.
    pub texels: Texels,
    layout: TexelLayout,
    dtype: Dtype,
    rank: usize,
    channels: usize,
}

/// How many axes an array has for this image, without its channels.
pub fn rank(image: ImageDeclaration) -> usize {
    match image.dim {
        Dim::Dim1D | Dim::Buffer => 1 + usize::from(image.arrayed),
        Dim::Dim3D | Dim::Cube => 3,
        _ => 2 + usize::from(image.arrayed),
    }
}

/// The type of an array that holds such texels as they are.
pub fn dtype_of(layout: TexelLayout) -> Dtype {
    match (layout.channel, layout.channel_bytes) {
        (Channel::Float, 2) => Dtype::Float(FloatKind::F16),
        (Channel::Float, _) => Dtype::Float(FloatKind::F32),
        (Channel::Snorm | Channel::Signed, bytes) => Dtype::Signed(bytes),
        (Channel::Unorm | Channel::Unsigned, bytes) => Dtype::Unsigned(bytes),
    }
}

/// For an image that states no format, the one that is closest to an array.
fn closest_layout(sampled: Dtype, dtype: Dtype, channels: usize) -> TexelLayout {
    let (channel, channel_bytes) = match (sampled, dtype) {
        (Dtype::Float(_), Dtype::Unsigned(bytes @ (1 | 2))) => (Channel::Unorm, bytes),
        (Dtype::Float(_), Dtype::Signed(bytes @ (1 | 2))) => (Channel::Snorm, bytes),
        (Dtype::Float(_), Dtype::Float(FloatKind::F16)) => (Channel::Float, 2),
        (Dtype::Float(_), _) => (Channel::Float, 4),
        (Dtype::Signed(8), _) => (Channel::Signed, 8),
        (Dtype::Unsigned(8), _) => (Channel::Unsigned, 8),
        (Dtype::Signed(_), Dtype::Signed(bytes @ (1 | 2))) => (Channel::Signed, bytes),
        (Dtype::Signed(_), _) => (Channel::Signed, 4),
        (_, Dtype::Unsigned(bytes @ (1 | 2))) => (Channel::Unsigned, bytes),
        _ => (Channel::Unsigned, 4),
    };
    TexelLayout { channels: channels.next_power_of_two(), channel_bytes, channel }
}

impl TexelMap {
    /// `sampled` is the type that the kernel sees each channel as.
    pub fn new(array: &ArrayType, image: ImageDeclaration, sampled: Dtype) -> Fit<Self> {
        let (rank, stated) = (rank(image), TexelLayout::of(image.format));
        if image.multisampled || (stated.is_none() && image.format != ImageFormat::Unknown) {
            return Err("is multisampled or has a packed format, which no array stands for".into());
        }
        let shape = array.shape.clone().unwrap_or_else(|| {
            let channels = stated.filter(|_| rank == 1).map_or(1, |it| it.channels);
            [array.len / channels].into_iter().chain((channels > 1).then_some(channels)).collect()
        });
        let (sizes, channels) = match shape.split_at_checked(rank) {
            Some((sizes, [])) => (sizes, 1),
            Some((sizes, &[channels @ 1..=4])) => (sizes, channels),
            _ => {
                let wanted = format!("needs {rank} axes, and then up to 4 channels");
                return Err(format!("{wanted}, but got the shape {shape:?}"));
            }
        };
        let count = shape.iter().try_fold(1, |all: usize, &it| all.checked_mul(it));
        if count != Some(array.len) || array.len == 0 || u32::try_from(array.len).is_err() {
            return Err(format!("cannot take {} elements as the shape {shape:?}", array.len));
        }
        let has_layers = image.arrayed || image.dim == Dim::Cube;
        let (layers, sizes) = sizes.split_at(has_layers.into());
        let layers = layers.first().map_or(1, |&it| it as u32);
        let mut sizes = sizes.iter().rev().map(|&it| it as u32);
        let extent = [(); 3].map(|()| sizes.next().unwrap_or(1));
        let faces = if image.arrayed { layers.next_multiple_of(6) } else { 6 };
        if image.dim == Dim::Cube && (layers != faces || extent[0] != extent[1]) {
            return Err(format!("needs 6 square faces for each cube, but got the shape {shape:?}"));
        }
        let layout = stated.unwrap_or_else(|| closest_layout(sampled, array.dtype, channels));
        let format = layout.format().filter(|_| channels <= layout.channels);
        let format = format.ok_or_else(|| format!("cannot take {channels} channels"))?;
        let texels = Texels { buffer: 0, format, extent, layers };
        Ok(Self { texels, layout, dtype: array.dtype, rank, channels })
    }

    /// Whether the array's own bytes are the texels.
    pub fn is_identity(&self) -> bool {
        (self.dtype, self.channels) == (dtype_of(self.layout), self.layout.channels)
    }

    fn is_real(&self) -> bool {
        !matches!(self.layout.channel, Channel::Signed | Channel::Unsigned)
    }

    /// The texels as an array of their own type. Missing channels are 0, and a missing alpha is 1.
    pub fn encode(&self, array: &Array) -> Fit<Array> {
        let (to, channels) = (dtype_of(self.layout), self.layout.channels);
        let (mut numbers, mut bytes) = (array.numbers(), Vec::new());
        for _ in 0..array.ty.len / self.channels {
            for channel in 0..channels {
                let missing = || match self.is_real() {
                    true => Number::Float((channel == 3).into()),
                    false => Number::Int((channel == 3).into()),
                };
                let number = (channel < self.channels).then(|| numbers.next()).flatten();
                self.convert(number.unwrap_or_else(missing), self.dtype, to, &mut bytes)?;
            }
        }
        let shape = array.ty.shape.as_ref().map(|shape| {
            shape
                .iter()
                .copied()
                .take(self.rank)
                .chain((channels > 1).then_some(channels))
                .collect()
        });
        Ok(Array::new(to, shape, bytes))
    }

    /// The bytes of the array that has these texels.
    pub fn decode(&self, texels: &[u8]) -> Fit<Vec<u8>> {
        let (from, mut bytes) = (dtype_of(self.layout), Vec::new());
        for texel in texels.chunks(self.layout.bytes()) {
            for channel in texel.chunks(from.bytes()).take(self.channels) {
                self.convert(from.read(channel), from, self.dtype, &mut bytes)?;
            }
        }
        Ok(bytes)
    }

    fn convert(&self, number: Number, from: Dtype, to: Dtype, bytes: &mut Vec<u8>) -> Fit<()> {
        let bits = match (number, to.range()) {
            _ if self.is_real() => real_bits(as_real(number, from), to),
            (Number::Int(value), Some(range)) if range.contains(&value) => value as u64,
            (Number::Int(value), Some(_)) => return Err(format!("has {value}, which is no {to}")),
            _ => return Err(format!("needs integers, but got {}", self.dtype)),
        };
        bytes.extend(&bits.to_le_bytes()[..to.bytes()]);
        Ok(())
    }
}

/// The real number that a channel stands for.
pub fn as_real(number: Number, dtype: Dtype) -> f64 {
    match number {
        Number::Float(value) => value,
        Number::Int(value) => {
            (value as f64 / dtype.range().map_or(1, |it| *it.end()) as f64).max(-1.0)
        }
    }
}

/// The channel that comes closest to a real number.
pub fn real_bits(value: f64, dtype: Dtype) -> u64 {
    match (dtype, dtype.range()) {
        (Dtype::Float(kind), _) => kind.encode(value).unwrap_or(0),
        (_, range) => {
            let (least, most) = range.map_or((0, 1), |it| it.into_inner());
            (value.clamp(least.signum() as f64, 1.0) * most as f64).round() as i128 as u64
        }
    }
}
