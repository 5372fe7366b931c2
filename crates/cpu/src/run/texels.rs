//! Where an image keeps a texel, and what its bits mean.

use spirelet_dispatch::Texels;
use spirelet_eval::{FloatFormat, Lane, LaneType, Rounding};
use spirelet_grammar::{Channel, TexelLayout};

use super::places::covered;
use crate::routine::Fragment;

/// The coordinates of a texel along x, y and z, and its layer.
pub(super) type TexelPlace = [i32; 4];

/// The words of a texel, as they lie in memory.
pub(super) type TexelWords = [u32; 4];

/// The size and format of an image.
pub(super) struct TexelGrid {
    pub texels: Texels,
    pub layout: TexelLayout,
    /// The size of a texel.
    bytes: u32,
    /// The type of a channel's bits.
    stored: LaneType,
    /// The type of a component in the shader.
    seen: LaneType,
    /// The alpha of a format that has none.
    opaque: u64,
}

impl TexelGrid {
    pub fn new(texels: Texels, layout: TexelLayout, seen: LaneType) -> Self {
        let width = 8 * layout.channel_bytes as u32;
        let format = FloatFormat::of(width, None).filter(|_| layout.channel == Channel::Float);
        let stored = format.map_or(LaneType::Int(width), LaneType::Float);
        Self {
            texels,
            layout,
            bytes: layout.bytes() as u32,
            stored,
            seen,
            opaque: seen.bits_of(1.0),
        }
    }

    /// Where a texel starts, if the image has it.
    #[inline(always)]
    pub fn offset(&self, [x, y, z, layer]: TexelPlace) -> Option<i64> {
        let [width, height, depth] = self.texels.extent;
        let inward = |outer: i64, at: i32, size: u32| {
            ((at as u32) < size).then(|| outer.wrapping_mul(size.into()).wrapping_add(at.into()))
        };
        let slice = inward(inward(0, layer, self.texels.layers)?, z, depth)?;
        Some(inward(inward(slice, y, height)?, x, width)?.wrapping_mul(self.bytes.into()))
    }

    /// The words of a texel, or all of a smaller one.
    #[inline(always)]
    pub fn pieces(&self) -> impl Iterator<Item = Fragment> + use<> {
        let size = self.bytes;
        (0..size.div_ceil(4)).map(move |at| Fragment { offset: 4 * at, bytes: size.min(4) })
    }

    /// The components that a shader sees. Those that the format lacks are 0, and 1 for alpha.
    #[inline(always)]
    pub fn decode(&self, words: TexelWords) -> [u64; 4] {
        let (mut components, size) = ([0, 0, 0, self.opaque], self.layout.channel_bytes);
        for (channel, component) in components.iter_mut().enumerate().take(self.layout.channels) {
            let at = channel * size;
            *component = self.decode_channel(match size {
                8 => u64::from(words[0]) | u64::from(words[1]) << 32,
                _ => ((words[at / 4] & covered(at, size as u32)) >> (at % 4 * 8)).into(),
            });
        }
        components
    }

    #[inline(always)]
    fn decode_channel(&self, bits: u64) -> u64 {
        let (stored, seen) = (Lane { bits, ty: self.stored }, self.seen);
        match self.layout.channel {
            Channel::Unorm if seen == LaneType::F32 => {
                (bits as u32 as f32 / stored.ty.mask() as u32 as f32).to_bits().into()
            }
            Channel::Unorm => seen.bits_of(bits as f64 / stored.ty.mask() as f64),
            Channel::Float if seen == stored.ty => bits,
            Channel::Float => seen.bits_of(stored.f()),
            Channel::Snorm => {
                seen.bits_of((stored.s() as f64 / (stored.ty.sign_bit() - 1) as f64).max(-1.0))
            }
            Channel::Signed => stored.s() as u64 & seen.mask(),
            Channel::Unsigned => bits & seen.mask(),
        }
    }

    pub fn encode(&self, components: impl Iterator<Item = u64>) -> TexelWords {
        let (mut texel, width) = (0_u128, 8 * self.layout.channel_bytes);
        for (channel, bits) in components.take(self.layout.channels).enumerate() {
            let stored = self.encode_channel(Lane { bits, ty: self.seen }) & self.stored.mask();
            texel |= u128::from(stored) << (channel * width);
        }
        [texel as u32, (texel >> 32) as u32, (texel >> 64) as u32, (texel >> 96) as u32]
    }

    #[inline(always)]
    fn encode_channel(&self, value: Lane) -> u64 {
        let stored = self.stored;
        let scaled = |least: f64, scale: u64| {
            (value.f().clamp(least, 1.0) * scale as f64).round_ties_even() as i64
        };
        let limit = (stored.sign_bit() - 1) as i64;
        match (self.layout.channel, stored.format()) {
            (_, Some(_)) if stored == value.ty => value.bits,
            (_, Some(format)) => format.encode(value.f(), Rounding::NearestEven),
            (Channel::Unorm, _) => scaled(0.0, stored.mask()) as u64,
            (Channel::Snorm, _) => scaled(-1.0, limit as u64) as u64,
            (Channel::Signed, _) => value.s().clamp(!limit, limit) as u64,
            _ => value.u().min(stored.mask()),
        }
    }
}
