//! What a kernel takes.

use std::fmt;

use spirelet_dispatch::Holds;
use spirelet_grammar::TexelLayout;
use spirelet_ir::FloatKind;
use spirelet_lower::compile as abi;

use super::number::{Dtype, Fit, Number};

/// The type of a scalar parameter, or of a buffer's elements. Integers have no sign, as in MLIR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scalar {
    /// `i1`, which takes one byte in a buffer.
    Bool,
    /// An 8-bit integer.
    I8,
    /// A 16-bit integer.
    I16,
    /// A 32-bit integer.
    I32,
    /// A 64-bit integer.
    I64,
    /// `index`, which has 32 bits on a device.
    Index,
    /// An IEEE 16-bit float.
    F16,
    /// The upper half of an `f32`.
    BF16,
    /// A 32-bit float.
    F32,
    /// A 64-bit float.
    F64,
}

/// One parameter of a [`Kernel`](crate::Kernel): a scalar, a buffer, an image or an address.
#[derive(Clone)]
pub struct Parameter {
    pub(crate) name: Option<String>,
    pub(crate) passing: Passing,
    /// The scalar that it is, holds or points to, if there is just one kind.
    pub(crate) element: Option<abi::StoredScalar>,
    /// The type of a new array for it. For an image, what the kernel sees each channel as.
    pub(crate) dtype: Dtype,
    /// For a member of a buffer, its offset there.
    pub(crate) push_offsets: Vec<u32>,
    /// Whether the kernel can do without it.
    pub(crate) is_optional: bool,
}

/// How an argument reaches the kernel.
#[derive(Clone)]
pub(crate) enum Passing {
    /// As a number in the push constants, or in the buffer that is parameter `block`. `has_sign`
    /// says that the source language tells signed integers from unsigned ones.
    Number { block: Option<usize>, has_sign: bool },
    /// As the address of a buffer, in the same places.
    Address { block: Option<usize> },
    /// Through `count` descriptors, or through a runtime array of them.
    Descriptor {
        place: (u32, u32),
        holds: Holds,
        count: Option<usize>,
        least_bytes: u64,
        memref: Option<abi::MemrefArgument>,
    },
}

impl Parameter {
    /// A parameter of a `gpu` kernel.
    pub(super) fn of_source(source: &abi::KernelArgument) -> Self {
        let passing = match &source.buffer {
            None => Passing::Number { block: None, has_sign: false },
            Some(memref) => Passing::Descriptor {
                place: (memref.set, memref.binding),
                holds: Holds::Buffer { is_uniform: false },
                count: Some(1),
                least_bytes: 0,
                memref: Some(memref.clone()),
            },
        };
        Self {
            name: source.name.clone(),
            passing,
            element: Some(source.scalar),
            dtype: Dtype::of(source.scalar),
            push_offsets: source.push_offsets.clone(),
            is_optional: false,
        }
    }

    /// Its name in the source.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The scalar that it is, holds or points to. A block with members of several types has none,
    /// and nor has an image.
    pub fn scalar(&self) -> Option<Scalar> {
        Some(match self.element? {
            abi::StoredScalar::Bool => Scalar::Bool,
            abi::StoredScalar::Int(4 | 8) => Scalar::I8,
            abi::StoredScalar::Float(kind) if kind.width() == 8 => Scalar::I8,
            abi::StoredScalar::Int(16) => Scalar::I16,
            abi::StoredScalar::Int(32) => Scalar::I32,
            abi::StoredScalar::Int(_) => Scalar::I64,
            abi::StoredScalar::Index => Scalar::Index,
            abi::StoredScalar::Float(FloatKind::F16) => Scalar::F16,
            abi::StoredScalar::Float(FloatKind::BF16) => Scalar::BF16,
            abi::StoredScalar::Float(FloatKind::F32) => Scalar::F32,
            abi::StoredScalar::Float(_) => Scalar::F64,
        })
    }

    /// The descriptor set and binding of a buffer or an image. A scalar has none.
    pub fn binding(&self) -> Option<(u32, u32)> {
        match self.passing {
            Passing::Descriptor { place, .. } => Some(place),
            _ => None,
        }
    }

    /// The shape of the array that a memref takes, with `None` for `?`. The lanes of a vector
    /// element are its last axes. Scalars, and the buffers of a binary, have no shape.
    pub fn shape(&self) -> Option<Vec<Option<usize>>> {
        let memref = self.memref()?;
        let lanes = memref.element_shape.iter().copied().map(Some);
        let extents = memref.shape.iter().copied().chain(lanes);
        Some(extents.map(|extent| extent.map(|it| it as usize)).collect())
    }

    /// The byte offsets of its push constants. A scalar has one. A memref has a `u32` for each
    /// `?` in its type: the sizes, then the offset, then the strides.
    pub fn push_offsets(&self) -> &[u32] {
        &self.push_offsets
    }

    pub(crate) fn holds(&self) -> Option<Holds> {
        match self.passing {
            Passing::Descriptor { holds, .. } => Some(holds),
            _ => None,
        }
    }

    /// How many arguments fill it, unless it is a runtime array of descriptors.
    pub(crate) fn count(&self) -> Option<usize> {
        match self.passing {
            Passing::Descriptor { count, .. } => count,
            _ => Some(1),
        }
    }

    pub(super) fn least_bytes(&self) -> u64 {
        match self.passing {
            Passing::Descriptor { least_bytes, .. } => least_bytes,
            _ => 0,
        }
    }

    pub(super) fn memref(&self) -> Option<&abi::MemrefArgument> {
        match &self.passing {
            Passing::Descriptor { memref, .. } => memref.as_ref(),
            _ => None,
        }
    }

    /// The position of the buffer that it is a member of.
    pub(super) fn block(&self) -> Option<usize> {
        match self.passing {
            Passing::Number { block, .. } | Passing::Address { block } => block,
            Passing::Descriptor { .. } => None,
        }
    }

    /// The type of a number for it. An address is one too.
    pub(crate) fn number(&self) -> abi::StoredScalar {
        let is_number = matches!(self.passing, Passing::Number { .. });
        self.element.filter(|_| is_number).unwrap_or(abi::StoredScalar::Int(64))
    }

    pub(super) fn bits(&self, number: Number) -> Fit<u64> {
        match (&self.passing, number, self.dtype.range()) {
            (Passing::Number { has_sign: true, .. }, Number::Int(value), Some(range))
                if !range.contains(&value) =>
            {
                Err(format!("cannot hold {value}"))
            }
            _ => number.bits(self.number()),
        }
    }

    pub(crate) fn type_text(&self) -> String {
        let element = self.element.map(|it| it.to_string());
        let of_element = element.as_ref().map(|it| format!(" of {it}")).unwrap_or_default();
        let one = match (self.holds(), self.shape()) {
            (_, Some(shape)) => {
                let extent = |it: &Option<usize>| it.map_or("?x".into(), |it| format!("{it}x"));
                let extents = String::from_iter(shape.iter().map(extent));
                format!("memref<{extents}{}>", element.unwrap_or_default())
            }
            (Some(Holds::Buffer { .. }), _) => format!("buffer{of_element}"),
            (Some(Holds::Sampler), _) => "sampler".into(),
            (Some(Holds::Image(image) | Holds::SampledImage(image)), _) => {
                let layers = if image.arrayed { " with layers" } else { "" };
                let format = TexelLayout::of(image.format).map(|_| image.format.to_string());
                let texel = format.unwrap_or_else(|| self.dtype.to_string());
                format!("{} image of {texel}{layers}", image.dim)
            }
            _ if matches!(self.passing, Passing::Address { .. }) => format!("address{of_element}"),
            _ if matches!(self.passing, Passing::Number { has_sign: true, .. }) => {
                self.dtype.to_string()
            }
            _ => element.unwrap_or_default(),
        };
        match self.count() {
            Some(1) => one,
            Some(count) => format!("{count} descriptors, each a {one}"),
            None => format!("descriptors, each a {one}"),
        }
    }
}

/// The name and type, such as `x: memref<?x4xf32>`.
impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = self.name() {
            write!(f, "{name}: ")?;
        }
        f.write_str(&self.type_text())
    }
}

impl fmt::Debug for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Parameter({self})")
    }
}
