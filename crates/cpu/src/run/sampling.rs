//! Filtering and wrapping, as Vulkan defines them for an image of one level.

use spirelet_dispatch::{Filter, Resource, Wrap};
use spirelet_eval::Lane;
use spirelet_grammar::Dim;

use super::Stepped;
use super::images::Viewed;
use super::texels::TexelPlace;
use super::worker::Worker;
use crate::routine::{ImageTask, ImageUse, RowStep, Space};

/// For each face of a cube: the axes of a direction that give its `s` and `t`, each with a sign.
const FACES: [[(usize, f64); 2]; 6] = [
    [(2, -1.0), (1, -1.0)],
    [(2, 1.0), (1, -1.0)],
    [(0, 1.0), (2, 1.0)],
    [(0, 1.0), (2, -1.0)],
    [(0, 1.0), (1, -1.0)],
    [(0, -1.0), (1, -1.0)],
];

/// The face that a direction points at, and the coordinates on it, from 0 to 1.
fn project(direction: [f64; 3]) -> (usize, [f64; 2]) {
    let major =
        (0..3).max_by(|&a, &b| direction[a].abs().total_cmp(&direction[b].abs())).unwrap_or(0);
    let face = 2 * major + usize::from(direction[major] < 0.0);
    (
        face,
        FACES[face]
            .map(|(axis, sign)| (sign * direction[axis] / direction[major].abs() + 1.0) / 2.0),
    )
}

/// The texel of a cube that lies where one beyond the edge of its face would.
fn across_edge([x, y, _, layer]: TexelPlace, size: u32) -> TexelPlace {
    let (face, size) = (layer as usize % 6, f64::from(size));
    let mut direction = [0.0; 3];
    direction[face / 2] = if face.is_multiple_of(2) { 1.0 } else { -1.0 };
    for ((axis, sign), at) in FACES[face].into_iter().zip([x, y]) {
        direction[axis] = sign * ((2.0 * f64::from(at) + 1.0) / size - 1.0);
    }
    let (other, coordinates) = project(direction);
    let [x, y] = coordinates.map(|it| (it * size).min(size - 1.0) as i32);
    [x, y, 0, layer - face as i32 + other as i32]
}

/// A border is left out of bounds, where texels are zero.
fn wrapped(at: i32, size: u32, wrap: Wrap) -> i32 {
    let (at, size) = (i64::from(at), i64::from(size.max(1)));
    (match wrap {
        _ if (0..size).contains(&at) => at,
        Wrap::Clamp => at.clamp(0, size - 1),
        Wrap::Repeat => at.rem_euclid(size),
        Wrap::Mirror => at.rem_euclid(2 * size).min((-1 - at).rem_euclid(2 * size)),
        Wrap::Border => at,
    }) as i32
}

impl<'a> Worker<'a> {
    pub fn sample(
        &mut self,
        step: &RowStep,
        usage: &ImageUse,
        image: &Viewed<'a>,
    ) -> Stepped<[u64; 4]> {
        let input = |at: usize| self.rows.get(step.inputs[at], image.lane);
        let Some(Resource::Sampler(sampler) | Resource::SampledImage(_, sampler)) =
            self.launch.reachable.resource(input(1))
        else {
            return Err(self.fault(
                step.offset,
                image.lane,
                self.why_absent(Space::Descriptor, input(1)),
            ));
        };
        let (ty, axes, is_cube, extent) =
            (usage.component, usage.axes(), usage.dim == Dim::Cube, image.grid.texels.extent);
        let mut coordinates = [2, 3, 4, 5].map(|at| f64::from(f32::from_bits(input(at))));
        let faces = if is_cube { 6 } else { 1 };
        let layer =
            if usage.is_arrayed { coordinates[(axes + usize::from(is_cube)).min(3)] } else { 0.0 };
        let mut layer = faces
            * (layer.round_ties_even() as u32).min((image.grid.texels.layers / faces).max(1) - 1);
        if is_cube {
            let (face, [s, t]) = project([coordinates[0], coordinates[1], coordinates[2]]);
            (layer, coordinates) = (layer + face as u32, [s, t, 0.0, 0.0]);
        }
        let mixes = usage.task != ImageTask::Sample
            || (sampler.filter == Filter::Linear && ty.format().is_some());
        let (mut first, mut weights) = ([0, 0, 0, layer as i32], [0.0; 3]);
        for axis in 0..axes {
            let position =
                coordinates[axis] * f64::from(extent[axis]) - if mixes { 0.5 } else { 0.0 };
            first[axis] = (position.floor() as i32).saturating_add(input(6 + axis) as i32);
            weights[axis] = position - position.floor();
        }
        // Bit `n` of a corner says whether it is the further texel along axis `n`.
        let mut corner = |corner: usize| {
            let mut place = first;
            for axis in 0..axes {
                let at = first[axis].saturating_add((corner >> axis & 1) as i32);
                place[axis] = if is_cube { at } else { wrapped(at, extent[axis], sampler.wrap) };
            }
            let place = if is_cube && image.grid.offset(place).is_none() {
                across_edge(place, extent[0])
            } else {
                place
            };
            self.texel(step, image, place)
        };
        if let ImageTask::Gather(component) = usage.task {
            return Ok(
                [corner(2)?, corner(3)?, corner(1)?, corner(0)?].map(|texel| texel[component])
            );
        }
        if !mixes {
            return corner(0);
        }
        let mut sums = [0.0; 4];
        for at in 0..1 << axes {
            let along =
                |axis: usize| if at >> axis & 1 == 1 { weights[axis] } else { 1.0 - weights[axis] };
            let weight: f64 = (0..axes).map(along).product();
            if weight != 0.0 {
                sums.iter_mut()
                    .zip(corner(at)?)
                    .for_each(|(sum, bits)| *sum += weight * Lane { bits, ty }.f());
            }
        }
        Ok(sums.map(|sum| ty.bits_of(sum)))
    }
}
