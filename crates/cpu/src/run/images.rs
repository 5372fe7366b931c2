//! Reading and writing texels. They lie in a buffer, so they are checked for races as its words are.

use spirelet_dispatch::{Channel, Resource, TexelLayout, Texels};
use spirelet_eval::{FloatFormat, Lane, LaneType, Rounding};
use spirelet_grammar::Dim;

use super::Stepped;
use super::access::Aim;
use super::areas::Area;
use super::races::Touch;
use super::worker::Worker;
use crate::routine::{Fragment, ImageTask, ImageUse, RowStep, Space};

/// One lane's image.
pub(super) struct Viewed<'a> {
    pub lane: usize,
    region: u32,
    area: Area<'a>,
    pub texels: Texels,
    pub layout: TexelLayout,
}

/// The coordinates of a texel along x, y and z, and its layer.
pub(super) type TexelPlace = [i32; 4];

impl ImageUse {
    /// How many coordinates place a texel within one layer.
    pub(super) fn axes(&self) -> usize {
        match self.dim {
            Dim::Dim1D | Dim::Buffer => 1,
            Dim::Dim3D => 3,
            _ => 2,
        }
    }
}

impl Viewed<'_> {
    /// Where a texel starts, if the image has it.
    pub fn offset(&self, place: TexelPlace) -> Option<i64> {
        let [width, height, depth] = self.texels.extent;
        let mut axes = place.into_iter().zip([width, height, depth, self.texels.layers]).rev();
        let number = axes.try_fold(0_i64, |outer, (at, size)| {
            ((at as u32) < size)
                .then(|| outer.saturating_mul(size.into()).saturating_add(at.into()))
        })?;
        Some(number.saturating_mul(self.layout.bytes() as i64))
    }

    /// The type of a channel's bits.
    fn stored(&self) -> LaneType {
        let width = 8 * self.layout.channel_bytes as u32;
        let format = FloatFormat::of(width, None).filter(|_| self.layout.channel == Channel::Float);
        format.map_or(LaneType::Int(width), LaneType::Float)
    }

    /// The bits that a shader sees, as `ty`, for those of a channel.
    fn decode(&self, bits: u64, ty: LaneType) -> u64 {
        let stored = Lane { bits, ty: self.stored() };
        match self.layout.channel {
            Channel::Float => ty.bits_of(stored.f()),
            Channel::Unorm => ty.bits_of(bits as f64 / stored.ty.mask() as f64),
            Channel::Snorm => {
                ty.bits_of((stored.s() as f64 / (stored.ty.sign_bit() - 1) as f64).max(-1.0))
            }
            Channel::Signed => stored.s() as u64 & ty.mask(),
            Channel::Unsigned => bits & ty.mask(),
        }
    }

    fn encode(&self, value: Lane) -> u64 {
        let stored = self.stored();
        let scaled = |least: f64, scale: u64| {
            (value.f().clamp(least, 1.0) * scale as f64).round_ties_even() as i64
        };
        let limit = (stored.sign_bit() - 1) as i64;
        stored.mask()
            & match (self.layout.channel, stored.format()) {
                (_, Some(format)) => format.encode(value.f(), Rounding::NearestEven),
                (Channel::Unorm, _) => scaled(0.0, stored.mask()) as u64,
                (Channel::Snorm, _) => scaled(-1.0, limit as u64) as u64,
                (Channel::Signed, _) => value.s().clamp(!limit, limit) as u64,
                _ => value.u().min(stored.mask()),
            }
    }

    /// The pieces of one channel, each with the shift of its bits.
    fn pieces(&self, channel: usize) -> impl Iterator<Item = (Fragment, usize)> + use<> {
        let size = self.layout.channel_bytes;
        let piece =
            move |at| Fragment { offset: (channel * size + at) as u32, bytes: size.min(4) as u32 };
        (0..size).step_by(4).map(move |at| (piece(at), 8 * at))
    }
}

impl<'a> Worker<'a> {
    fn view(&self, step: &RowStep, lane: usize) -> Stepped<Viewed<'a>> {
        let (region, reachable) = (self.rows.get(step.inputs[0], lane), &self.launch.reachable);
        let viewed = || match reachable.resource(region)? {
            Resource::Image(texels) | Resource::SampledImage(texels, _) => {
                let (area, layout) = (self.buffer(texels.buffer)?, reachable.layout(texels)?);
                Some(Viewed { lane, region, area, texels, layout })
            }
            _ => None,
        };
        viewed().ok_or_else(|| {
            self.fault(step.offset, lane, self.why_absent(Space::Descriptor, region))
        })
    }

    #[inline(never)]
    pub fn image(&mut self, step: &RowStep, usage: &ImageUse) -> Stepped {
        let words = usage.component.width().div_ceil(32) as usize;
        for lane in self.active.detached() {
            let image = self.view(step, lane)?;
            let (results, words) = match usage.task {
                ImageTask::Read => {
                    let place = self.place(step, usage, &image)?;
                    (self.texel(step, &image, place, usage.component)?, words)
                }
                ImageTask::Sample | ImageTask::Gather(_) => {
                    (self.sample(step, usage, &image)?, words)
                }
                ImageTask::Write => {
                    self.write_texel(step, usage, &image)?;
                    continue;
                }
                ImageTask::Size => {
                    let layers = image.texels.layers / if usage.dim == Dim::Cube { 6 } else { 1 };
                    let size =
                        |at| if at < usage.axes() { image.texels.extent[at] } else { layers };
                    (std::array::from_fn(|at| size(at).into()), 1)
                }
                ImageTask::Locate => {
                    // A texel that the image lacks gets an address beyond its buffer.
                    let offset = image.offset(self.place(step, usage, &image)?).unwrap_or(-8);
                    let number = self.launch.dispatch.buffers[image.texels.buffer].number;
                    ([offset as u64, number.into(), 0, 0], 1)
                }
            };
            step.outputs
                .chunks(words)
                .zip(results)
                .for_each(|(halves, bits)| self.rows.set_scalar(halves, lane, bits));
        }
        Ok(())
    }

    /// The texel that integer coordinates name. One beyond the image is reported.
    fn place(
        &mut self,
        step: &RowStep,
        usage: &ImageUse,
        image: &Viewed<'a>,
    ) -> Stepped<TexelPlace> {
        let input = |at: usize| self.rows.get(step.inputs[at], image.lane) as i32;
        let mut place = [0; 4];
        for (axis, coordinate) in place.iter_mut().enumerate().take(usage.axes()) {
            let offset = if usage.task == ImageTask::Read { input(6 + axis) } else { 0 };
            *coordinate = input(2 + axis).wrapping_add(offset);
        }
        if usage.is_arrayed || usage.dim == Dim::Cube {
            place[3] = input(2 + usage.axes());
        }
        if image.offset(place).is_none() {
            self.overstep(step, image.lane, |it| {
                let ([x, y, z, layer], [width, height, depth]) = (place, image.texels.extent);
                let name = it.name_of(Space::Descriptor, image.region);
                let mut what = format!("texel ({x}, {y}, {z}) is out of bounds of {name}, which is {width}x{height}x{depth}");
                if layer as u32 >= image.texels.layers {
                    what = format!("layer {layer} is out of bounds of {name}, which has {}", image.texels.layers);
                }
                what
            })?;
        }
        Ok(place)
    }

    fn aim_at(&self, image: &Viewed<'a>, place: TexelPlace) -> Option<Aim<'a>> {
        let &Viewed { lane, region, area, .. } = image;
        Some(Aim { lane, space: Space::Descriptor, region, area, offset: image.offset(place)? })
    }

    /// The components of a texel. Those that its format lacks are 0, and 1 for alpha.
    pub fn texel(
        &mut self,
        step: &RowStep,
        image: &Viewed<'a>,
        place: TexelPlace,
        ty: LaneType,
    ) -> Stepped<[u64; 4]> {
        let mut components = [0, 0, 0, ty.bits_of(1.0)];
        let aim = self.aim_at(image, place);
        for (channel, component) in components.iter_mut().enumerate().take(image.layout.channels) {
            let mut bits = 0;
            for (aim, (piece, shift)) in aim.iter().cycle().zip(image.pieces(channel)) {
                let at = self.admit(step, aim, piece, Touch::Read)?;
                bits |= u64::from(at.map_or(0, |at| self.read(aim, at, piece.bytes))) << shift;
            }
            *component = image.decode(bits, ty);
        }
        Ok(components)
    }

    fn write_texel(&mut self, step: &RowStep, usage: &ImageUse, image: &Viewed<'a>) -> Stepped {
        let place = self.place(step, usage, image)?;
        let Some(aim) = self.aim_at(image, place) else { return Ok(()) };
        let components = step.inputs[6..].chunks(usage.component.width().div_ceil(32) as usize);
        for (channel, halves) in components.enumerate().take(image.layout.channels) {
            let bits = image
                .encode(Lane { bits: self.rows.scalar(halves, aim.lane), ty: usage.component });
            for (piece, shift) in image.pieces(channel) {
                let word = (bits >> shift) as u32;
                if let Some(at) = self.admit(step, &aim, piece, Touch::Write(word))? {
                    self.write(&aim, at, piece.bytes, word);
                }
            }
        }
        Ok(())
    }
}
