//! Reading and writing texels. They lie in a buffer, so they are checked for races as its words are.

use spirelet_dispatch::Resource;
use spirelet_grammar::Dim;

use super::Stepped;
use super::places::{Aim, Area};
use super::races::Touch;
use super::texels::{TexelGrid, TexelPlace, TexelWords};
use super::worker::Worker;
use crate::routine::{ImageTask, ImageUse, RowStep, Space};

/// One lane's image.
pub(super) struct Viewed<'a> {
    pub lane: usize,
    region: u32,
    area: Area<'a>,
    pub grid: TexelGrid,
}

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

impl<'a> Worker<'a> {
    fn view(&self, step: &RowStep, usage: &ImageUse, lane: usize) -> Stepped<Viewed<'a>> {
        let (region, reachable) = (self.rows.get(step.inputs[0], lane), &self.launch.reachable);
        let viewed = || match reachable.resource(region)? {
            Resource::Image(texels) | Resource::SampledImage(texels, _) => {
                let (area, layout) = (self.buffer(texels.buffer)?, reachable.layout(texels)?);
                Some(Viewed {
                    lane,
                    region,
                    area,
                    grid: TexelGrid::new(texels, layout, usage.component),
                })
            }
            _ => None,
        };
        viewed().ok_or_else(|| {
            self.fault(step.offset, lane, self.why_absent(Space::Descriptor, region))
        })
    }

    #[inline(never)]
    pub fn image(&mut self, step: &RowStep, usage: &ImageUse) -> Stepped {
        let is_wide = usage.component.width() > 32;
        let mut image = self.view(step, usage, self.active.first())?;
        for lane in self.active.detached() {
            if image.region != self.rows.get(step.inputs[0], lane) {
                image = self.view(step, usage, lane)?;
            }
            image.lane = lane;
            let (results, is_wide) = match usage.task {
                ImageTask::Read => {
                    let place = self.place(step, usage, &image)?;
                    (self.texel(step, &image, place)?, is_wide)
                }
                ImageTask::Sample | ImageTask::Gather(_) => {
                    (self.sample(step, usage, &image)?, is_wide)
                }
                ImageTask::Write => {
                    self.write_texel(step, usage, &image)?;
                    continue;
                }
                ImageTask::Size => {
                    let layers =
                        image.grid.texels.layers / if usage.dim == Dim::Cube { 6 } else { 1 };
                    let size =
                        |at| if at < usage.axes() { image.grid.texels.extent[at] } else { layers };
                    (std::array::from_fn(|at| size(at).into()), false)
                }
                ImageTask::Locate => {
                    // A texel that the image lacks gets an address beyond its buffer.
                    let offset = image.grid.offset(self.place(step, usage, &image)?).unwrap_or(-8);
                    let number = self.launch.dispatch.buffers[image.grid.texels.buffer].number;
                    ([offset as u64, number.into(), 0, 0], false)
                }
            };
            for (at, &output) in step.outputs.iter().enumerate() {
                let word = if is_wide { results[at / 2] >> (at % 2 * 32) } else { results[at] };
                self.rows.spoil(output)[lane] = word as u32;
            }
        }
        Ok(())
    }

    /// The texel that integer coordinates name. One beyond the image is reported.
    #[inline(always)]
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
        let level = if usage.task == ImageTask::Read { input(1) } else { 0 };
        if level != 0 {
            self.overstep(step, image.lane, |it| {
                let name = it.name_of(Space::Descriptor, image.region);
                format!("mip level {level} is out of bounds of {name}, which has 1")
            })?;
            return Ok([-1; 4]);
        }
        if image.grid.offset(place).is_none() {
            self.overstep(step, image.lane, |it| {
                let ([x, y, z, layer], [width, height, depth]) = (place, image.grid.texels.extent);
                let name = it.name_of(Space::Descriptor, image.region);
                let mut what = format!("texel ({x}, {y}, {z}) is out of bounds of {name}, which is {width}x{height}x{depth}");
                if layer as u32 >= image.grid.texels.layers {
                    what = format!("layer {layer} is out of bounds of {name}, which has {}", image.grid.texels.layers);
                }
                what
            })?;
        }
        Ok(place)
    }

    #[inline(always)]
    fn aim_at(&self, image: &Viewed<'a>, place: TexelPlace) -> Option<Aim<'a>> {
        let &Viewed { lane, region, area, .. } = image;
        Some(Aim {
            lane,
            space: Space::Descriptor,
            region,
            area,
            offset: image.grid.offset(place)?,
        })
    }

    /// The components of a texel. One that the image lacks is all zero bits.
    #[inline(always)]
    pub fn texel(
        &mut self,
        step: &RowStep,
        image: &Viewed<'a>,
        place: TexelPlace,
    ) -> Stepped<[u64; 4]> {
        let mut words = TexelWords::default();
        if let Some(aim) = self.aim_at(image, place) {
            for (word, piece) in words.iter_mut().zip(image.grid.pieces()) {
                let at = self.admit(step, &aim, piece, Touch::Read)?;
                *word = at.map_or(0, |at| self.read(&aim, at, piece.bytes));
            }
        }
        Ok(image.grid.decode(words))
    }

    fn write_texel(&mut self, step: &RowStep, usage: &ImageUse, image: &Viewed<'a>) -> Stepped {
        let place = self.place(step, usage, image)?;
        let Some(aim) = self.aim_at(image, place) else { return Ok(()) };
        let (size, lane) = (usage.component.width().div_ceil(32) as usize, aim.lane);
        let components = step.inputs[6..].chunks(size).take(image.grid.layout.channels);
        for halves in components.clone().filter(|_| self.taints.is_some()) {
            self.require_known(step.offset, "the stored value", halves, lane..lane + 1)?;
        }
        let words = image.grid.encode(components.map(|halves| self.rows.scalar(halves, lane)));
        for (word, piece) in words.into_iter().zip(image.grid.pieces()) {
            if let Some(at) = self.admit(step, &aim, piece, Touch::Write(word))? {
                self.write(&aim, at, piece.bytes, word);
            }
        }
        Ok(())
    }
}
