//! What a compute entry point must be given.

use spirelet_grammar::{Dim, ExecutionModel};
use spirelet_reflect::{Descriptor, DescriptorKind, PushConstants, Reflection};
use spirelet_words::{ImageDeclaration, Module, Type};

use crate::{Error, Result};

/// A binding that an entry point uses, through one variable or through several that alias.
#[derive(Clone, Copy, Debug)]
pub struct BindingPoint {
    /// The descriptor set.
    pub set: u32,
    /// The number in that set.
    pub binding: u32,
    /// What each of its descriptors is.
    pub holds: Holds,
    /// How many descriptors it has, or `None` for a runtime array.
    pub count: Option<u64>,
    /// Whether the kernel may write through it.
    pub is_writable: bool,
}

/// The kind of [`Resource`](crate::Resource) that a descriptor is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// A buffer.
    Buffer {
        /// Whether it is a uniform buffer, and not a storage buffer.
        is_uniform: bool,
    },
    /// A storage image, a sampled image or a texel buffer.
    Image(ImageDeclaration),
    /// A sampler on its own.
    Sampler,
    /// A combined image and sampler.
    SampledImage(ImageDeclaration),
}

impl Holds {
    /// What a variable holds, if it is something that can be passed.
    pub fn of(module: &Module<'_>, descriptor: &Descriptor) -> Option<Self> {
        let pointee = module.pointee(module.type_of(descriptor.variable)).unwrap_or(0);
        let image = |ty| if let Type::Image(image) = module.ty(ty) { Some(image) } else { None };
        Some(match (descriptor.kind, module.ty(module.without_arrays(pointee))) {
            (DescriptorKind::UniformBuffer, _) => Self::Buffer { is_uniform: true },
            (DescriptorKind::StorageBuffer, _) => Self::Buffer { is_uniform: false },
            (_, Type::Sampler) => Self::Sampler,
            (_, Type::Image(image)) => Self::Image(image),
            (_, Type::SampledImage { image: ty }) => match image(ty)? {
                image if image.dim == Dim::Buffer => Self::Image(image),
                image => Self::SampledImage(image),
            },
            _ => return None,
        })
    }

    /// The type of its image, if it has one.
    pub fn image(self) -> Option<ImageDeclaration> {
        match self {
            Self::Image(image) | Self::SampledImage(image) => Some(image),
            Self::Buffer { .. } | Self::Sampler => None,
        }
    }

    /// The one descriptor that serves two variables at the same binding.
    fn merged(self, other: Self) -> Option<Self> {
        match (self, other, self.image().or(other.image())) {
            _ if self == other => Some(self),
            (Self::Buffer { .. }, ..) | (_, Self::Buffer { .. }, _) => None,
            (.., Some(image))
                if image.sampled != 2 && other.image().is_none_or(|it| it == image) =>
            {
                Some(Self::SampledImage(image))
            }
            _ => None,
        }
    }
}

/// The index of the compute entry point that has this name, or of the only one.
pub fn compute_entry(reflection: &Reflection, wanted: Option<&str>) -> Result<usize> {
    let entries = reflection.entry_points.iter().enumerate();
    let entries = Vec::from_iter(entries.filter(|it| it.1.stage == ExecutionModel::GLCompute));
    let found = match wanted {
        Some(wanted) => entries.iter().find(|it| it.1.name == wanted),
        None => entries.first().filter(|_| entries.len() == 1),
    };
    found.map(|it| it.0).ok_or_else(|| {
        let names = Vec::from_iter(entries.iter().map(|it| &*it.1.name));
        let choices = format!("name one of `{}`", names.join("`, `"));
        Error::new(match wanted {
            _ if names.is_empty() => "the module has no `GLCompute` entry point".to_owned(),
            Some(name) => format!("no kernel is called `{name}`: {choices}"),
            None => format!("the module has {} kernels: {choices}", names.len()),
        })
    })
}

/// The push constants that an entry point uses.
pub fn push_block(reflection: &Reflection, entry: usize) -> Option<&PushConstants> {
    reflection.push_constants.iter().find(|it| it.entry_points.contains(&entry))
}

/// The bindings that an entry point uses, in order.
pub fn binding_points(
    module: &Module<'_>,
    reflection: &Reflection,
    entry: usize,
) -> Result<Vec<BindingPoint>> {
    let mut points: Vec<BindingPoint> = Vec::new();
    for it in reflection.descriptors.iter().filter(|it| it.entry_points.contains(&entry)) {
        let refusal = |why: &str| {
            let name = it.name.clone().unwrap_or_else(|| format!("%{}", it.variable));
            let error = Error::new(format!("the {} `{name}` {why}", it.kind));
            error.at(module.def_offset(it.variable).unwrap_or(0))
        };
        let holds = Holds::of(module, it).ok_or_else(|| refusal("cannot be passed"))?;
        let (set, binding) = (it.set, it.binding.ok_or_else(|| refusal("has no binding"))?);
        let (count, is_writable) = (it.count, it.access.writes);
        match points.last_mut().filter(|last| (last.set, last.binding) == (set, binding)) {
            None => points.push(BindingPoint { set, binding, holds, count, is_writable }),
            Some(last) => {
                let merged = last.holds.merged(holds).filter(|_| last.count == count);
                last.holds =
                    merged.ok_or_else(|| refusal("shares its binding with another kind"))?;
                last.is_writable |= is_writable;
            }
        }
    }
    Ok(points)
}

/// The subgroup sizes that a device has: the powers of two in a range.
#[derive(Clone, Copy, Debug)]
pub struct SubgroupSizes {
    /// What a kernel gets unless it asks.
    pub usual: u32,
    /// The smallest.
    pub least: u32,
    /// The largest.
    pub most: u32,
}

impl SubgroupSizes {
    /// Fails unless the device with this name has subgroups of `size`.
    pub fn admit(self, size: u32, device: &str) -> Result<()> {
        let Self { least, most, .. } = self;
        if size.is_power_of_two() && (least..=most).contains(&size) {
            return Ok(());
        }
        let sizes = match least == most {
            true => least.to_string(),
            false => format!("the powers of two from {least} to {most}"),
        };
        Err(Error::new(format!(
            "the kernel needs subgroups of {size}, but {device} has only {sizes}"
        )))
    }
}
