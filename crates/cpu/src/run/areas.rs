//! What the region of a pointer stands for in one launch.

use std::sync::atomic::AtomicU32;

use spirelet_dispatch::{Dispatch, Error, Resource, Result, Texels};
use spirelet_grammar::TexelLayout;

use super::places::{Area, Owner};
use super::worker::Worker;
use crate::buffer::{CpuBuffer, write_bytes, zeros};
use crate::routine::{ELEMENT_BITS, Home, Register, Routine, Space};

/// The memory that a launch was given.
pub(super) struct Reachable<'a> {
    /// By variable, the descriptors at its binding.
    descriptors: Vec<&'a [Resource]>,
    /// The number of each buffer and its place among the dispatch's, in order of number.
    numbers: Vec<(u32, usize)>,
    /// The layout of each format that an image has.
    layouts: Vec<(Texels, TexelLayout)>,
    push_constants: Box<[AtomicU32]>,
}

impl<'a> Reachable<'a> {
    pub fn new(routine: &Routine, dispatch: &Dispatch<'a, CpuBuffer>) -> Result<Self> {
        let bound = |home| {
            let Home::Binding { set, binding } = home else { return None };
            dispatch.bindings.iter().find(|it| (it.set, it.binding) == (set, binding))
        };
        let descriptors =
            routine.variables.iter().map(|it| bound(it.home).map_or(&[][..], |it| &it.resources));
        let mut numbers = Vec::from_iter(dispatch.buffers.iter().map(|it| it.number).zip(0..));
        numbers.sort_unstable();
        let mut layouts = Vec::<(Texels, TexelLayout)>::new();
        for &resource in dispatch.bindings.iter().flat_map(|it| &it.resources) {
            if let Resource::Image(texels) | Resource::SampledImage(texels, _) = resource
                && layouts.iter().all(|it| it.0.format != texels.format)
            {
                let unknown = || {
                    Error::new(format!(
                        "the CPU device has no images of the format {}",
                        texels.format
                    ))
                };
                layouts.push((texels, TexelLayout::of(texels.format).ok_or_else(unknown)?));
            }
        }
        let push_constants = zeros(dispatch.push_constants.len().div_ceil(4))?;
        write_bytes(&push_constants, dispatch.push_constants);
        Ok(Self { descriptors: descriptors.collect(), numbers, layouts, push_constants })
    }

    /// The descriptors of the variable with this number.
    pub fn descriptors(&self, variable: usize) -> &'a [Resource] {
        self.descriptors.get(variable).copied().unwrap_or_default()
    }

    #[inline]
    pub fn resource(&self, region: u32) -> Option<Resource> {
        let (variable, element) = split(region);
        self.descriptors(variable).get(element).copied()
    }

    pub fn layout(&self, texels: Texels) -> Option<TexelLayout> {
        self.layouts.iter().find(|it| it.0.format == texels.format).map(|it| it.1)
    }

    fn buffer_at(&self, number: u32) -> Option<usize> {
        Some(self.numbers[self.numbers.binary_search_by_key(&number, |it| it.0).ok()?].1)
    }
}

/// The variable and the element of its array that the region of a descriptor names.
fn split(region: u32) -> (usize, usize) {
    ((region >> ELEMENT_BITS) as usize, (region % (1 << ELEMENT_BITS)) as usize)
}

impl<'a> Worker<'a> {
    #[inline]
    pub fn buffer(&self, index: usize) -> Option<Area<'a>> {
        Some(Area::Words(&self.launch.dispatch.buffers.get(index)?.words, Owner::Buffer(index)))
    }

    /// The memory that a region stands for in a lane.
    #[inline(always)]
    pub fn area(&self, space: Space, region: u32, lane: usize) -> Option<Area<'a>> {
        let reachable = &self.launch.reachable;
        match space {
            Space::Private | Space::Workgroup => {
                match self.launch.routine.variables.get(region as usize)?.home {
                    Home::Rows { first, words } => Some(Area::Rows { first, words }),
                    Home::Workgroup { first, words } => {
                        let place = self.rows.get(Register::PLACE_IN_BATCH, lane) as usize;
                        let start = place * self.launch.routine.workgroup_stride() + first;
                        Some(Area::Words(
                            &self.workgroup_memory[start..][..words],
                            Owner::Workgroup(first),
                        ))
                    }
                    Home::Binding { .. } => None,
                }
            }
            Space::Descriptor => match reachable.resource(region)? {
                Resource::Buffer(index) => self.buffer(index),
                _ => None,
            },
            Space::Address => self.buffer(reachable.buffer_at(region)?),
            Space::PushConstants => {
                Some(Area::Words(&reachable.push_constants, Owner::PushConstants))
            }
        }
    }

    /// A region, as a message names it.
    pub fn name_of(&self, space: Space, region: u32) -> String {
        let variable = |number: usize| {
            self.launch.routine.variables.get(number).map_or("memory", |it| &it.name)
        };
        match (space, split(region)) {
            (Space::Private | Space::Workgroup, _) => variable(region as usize).into(),
            (Space::Descriptor, (number, element))
                if self.launch.reachable.descriptors(number).len() > 1 =>
            {
                format!("element {element} of {}", variable(number))
            }
            (Space::Descriptor, (number, _)) => variable(number).into(),
            (Space::Address, _) => format!("the buffer at {:#x}", u64::from(region) << 32),
            (Space::PushConstants, _) => "the push constants".into(),
        }
    }

    /// Why a region has no memory.
    pub fn why_absent(&self, space: Space, region: u32) -> String {
        let (number, element) = split(region);
        let (variable, count) = (
            self.launch.routine.variables.get(number),
            self.launch.reachable.descriptors(number).len(),
        );
        match (space, variable) {
            (Space::Descriptor, Some(variable)) if element >= count => {
                format!(
                    "index {element} is out of bounds of {}, which has {count} descriptors",
                    variable.name
                )
            }
            (Space::Descriptor, Some(variable)) => {
                format!("{} holds the wrong kind of descriptor", variable.name)
            }
            (Space::Address, _) if region == 0 => "the pointer is null, or close to it".into(),
            _ => format!(
                "the address from {:#x} is in no buffer of this launch",
                u64::from(region) << 32
            ),
        }
    }
}
