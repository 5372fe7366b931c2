//! Holds an argument against its parameter, and lays it out as the kernel expects it.

use std::fmt;

use spirelet_ir::FloatKind;
use spirelet_lower::compile::{Buffer, Scalar};

use super::Parameter;
use super::parameter::Known;

/// Why an argument does not fit: a clause that can follow "argument 1 (x: f32)".
type Fit<T> = Result<T, String>;

/// The type of the scalars in an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Bool,
    /// Of this many bytes.
    Signed(usize),
    Unsigned(usize),
    Float(FloatKind),
}

/// One scalar.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    Int(i128),
    Float(f64),
}

/// Scalars in row-major order and little-endian bytes.
#[derive(Clone, Debug)]
pub struct Array {
    pub format: Format,
    /// `None` leaves the shape to the parameter.
    pub shape: Option<Vec<usize>>,
    pub bytes: Vec<u8>,
}

/// An argument, from a caller or from the command line.
#[derive(Clone, Debug)]
pub enum Value {
    Scalar(Number),
    Array(Array),
}

impl Format {
    pub fn bytes(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Signed(bytes) | Self::Unsigned(bytes) => bytes,
            Self::Float(kind) => kind.width() as usize / 8,
        }
    }

    pub fn read(self, bytes: &[u8]) -> Number {
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let spare = 64 - 8 * bytes.len();
        match self {
            Self::Signed(_) => Number::Int(((bits as i64) << spare >> spare).into()),
            Self::Bool | Self::Unsigned(_) => Number::Int(bits.into()),
            Self::Float(kind) => Number::Float(kind.decode(bits).unwrap_or(f64::NAN)),
        }
    }

    fn suits(self, scalar: Scalar) -> bool {
        match (self, scalar) {
            (Self::Signed(bytes) | Self::Unsigned(bytes), Scalar::Int(_)) => {
                bytes == scalar.bytes()
            }
            (Self::Signed(4 | 8) | Self::Unsigned(4 | 8), Scalar::Index) => true,
            (Self::Float(kind), Scalar::Float(wanted)) => kind == wanted,
            // NumPy has no type of its own for these.
            (Self::Unsigned(2), Scalar::Float(FloatKind::BF16)) => true,
            (Self::Unsigned(1), Scalar::Float(kind)) => kind.width() == 8,
            _ => (self, scalar) == (Self::Bool, Scalar::Bool),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Signed(bytes) => write!(f, "i{}", 8 * bytes),
            Self::Unsigned(bytes) => write!(f, "u{}", 8 * bytes),
            Self::Float(kind) => f.write_str(kind.name()),
        }
    }
}

impl Number {
    /// The bits of the scalar with this value. An integer may be of either sign.
    pub fn bits(self, scalar: Scalar) -> Fit<u64> {
        let width = 8 * scalar.bytes();
        let range =
            if scalar == Scalar::Bool { 0..2 } else { -(1 << (width - 1))..1_i128 << width };
        match (self, scalar) {
            (Self::Int(value), Scalar::Float(_)) => Self::Float(value as f64).bits(scalar),
            (Self::Float(value), Scalar::Float(kind)) => {
                let is_kept = |&bits: &u64| {
                    kind.decode(bits).is_some_and(|it| it.is_finite() == value.is_finite())
                };
                kind.encode(value).filter(is_kept).ok_or_else(|| format!("cannot hold {value:?}"))
            }
            (Self::Int(value), _) if range.contains(&value) => Ok(value as u64),
            (Self::Int(value), _) => Err(format!("cannot hold {value}")),
            (Self::Float(value), _) => Err(format!("needs an integer, but got {value:?}")),
        }
    }
}

/// An array as its kernel sees it.
pub(super) struct Placed {
    pub bytes: Vec<u8>,
    /// The values of its push constants.
    pub dynamic: Vec<u64>,
    /// Where each element went, unless the array's own bytes did.
    addresses: Option<Vec<usize>>,
}

impl Array {
    fn len(&self) -> usize {
        self.bytes.len() / self.format.bytes()
    }

    pub(super) fn place(&self, parameter: &Parameter, buffer: &Buffer) -> Fit<Placed> {
        let scalar = parameter.abi.scalar;
        if parameter.known != Known::Nothing && !self.format.suits(scalar) {
            return Err(format!("needs elements of type {scalar}, but got {}", self.format));
        }
        let Some(wanted) = parameter.shape() else {
            return Ok(Placed { bytes: self.bytes.clone(), dynamic: Vec::new(), addresses: None });
        };
        let sizes = match scalar {
            Scalar::Int(4) => buffer
                .sizes_in_nibbles(self.shape.as_deref().unwrap_or(&[self.len()]))
                .ok_or("needs an array of bytes, each with two of its elements")?,
            _ => self.shape_as(&wanted)?,
        };
        let sizes = &sizes[..buffer.shape.len()];
        let (offset, strides) = (buffer.layout.offset.unwrap_or(0), strides(buffer, sizes));
        let dynamic = buffer.dynamic(offset, sizes, &strides).into_iter();
        let dynamic =
            dynamic.map(|it| Number::Int(it.into()).bits(Scalar::Index)).collect::<Fit<_>>()?;
        if !buffer.layout.is_written && self.format.bytes() == scalar.bytes() {
            return Ok(Placed { bytes: self.bytes.clone(), dynamic, addresses: None });
        }
        let addresses = addresses(offset, sizes, &strides, buffer.lanes(), scalar.bytes() as i64)
            .ok_or("has a layout that reaches outside any buffer")?;
        let mut bytes = vec![0; addresses.iter().max().map_or(0, |last| last + scalar.bytes())];
        for (element, &address) in self.bytes.chunks(self.format.bytes()).zip(&addresses) {
            if scalar == Scalar::Index {
                self.format.read(element).bits(scalar)?;
            }
            bytes[address..][..scalar.bytes()].copy_from_slice(&element[..scalar.bytes()]);
        }
        Ok(Placed { bytes, dynamic, addresses: Some(addresses) })
    }

    /// Takes over what a kernel left in its buffer.
    pub(super) fn update(&mut self, placed: Placed, scalar: Scalar) {
        let Some(addresses) = placed.addresses else { return self.bytes = placed.bytes };
        for (element, address) in self.bytes.chunks_mut(self.format.bytes()).zip(addresses) {
            let stored = &placed.bytes[address..][..scalar.bytes()];
            let is_negative =
                matches!(self.format, Format::Signed(_)) && stored.last() >= Some(&0x80);
            element.fill(if is_negative { 0xff } else { 0 });
            element[..stored.len()].copy_from_slice(stored);
        }
    }

    /// The array's shape, which must match `wanted`. Without one, its length fills in a lone `?`.
    fn shape_as(&self, wanted: &[Option<usize>]) -> Fit<Vec<i64>> {
        let count = |sizes: &mut dyn Iterator<Item = &usize>| {
            sizes.fold(1, |all, it| it.saturating_mul(all))
        };
        let shape = match (&self.shape, wanted.iter().filter(|it| it.is_none()).count()) {
            (Some(shape), _) => shape.clone(),
            (None, 0 | 1) => {
                let open = self.len() / count(&mut wanted.iter().flatten()).max(1);
                wanted.iter().map(|size| size.unwrap_or(open)).collect()
            }
            (None, _) => {
                return Err("has several dynamic sizes, so its argument needs a shape".into());
            }
        };
        let matches = |(wanted, &found): (&Option<usize>, _)| wanted.is_none_or(|it| it == found);
        if shape.len() != wanted.len() || !wanted.iter().zip(&shape).all(matches) {
            return Err(format!("cannot take an array of shape {shape:?}"));
        }
        if count(&mut shape.iter()) != self.len() {
            return Err(format!("cannot take {} elements as the shape {shape:?}", self.len()));
        }
        Ok(shape.into_iter().map(|size| size as i64).collect())
    }
}

/// The strides that the type fixes, and for the others the tightest ones in row-major order.
fn strides(buffer: &Buffer, sizes: &[i64]) -> Vec<i64> {
    let axes = || buffer.layout.strides.iter().zip(sizes);
    let reach = |(stride, size): (&Option<i64>, &i64)| {
        Some((*stride)?.saturating_abs().saturating_mul(size - 1))
    };
    let mut span = axes().filter_map(reach).fold(1, i64::saturating_add);
    let mut next = |size| {
        let longer = span.saturating_mul(size);
        std::mem::replace(&mut span, longer)
    };
    let mut strides: Vec<i64> =
        axes().rev().map(|(fixed, &size)| fixed.unwrap_or_else(|| next(size))).collect();
    strides.reverse();
    strides
}

/// The byte address of each scalar of a strided array, if all are within Vulkan's 4 GiB.
fn addresses(
    offset: i64,
    sizes: &[i64],
    strides: &[i64],
    lanes: i64,
    bytes: i64,
) -> Option<Vec<usize>> {
    if sizes.contains(&0) {
        return Some(Vec::new());
    }
    let mut elements = vec![offset];
    for (&size, &stride) in sizes.iter().zip(strides) {
        let along =
            |start: i64| (0..size).map(move |at| start.saturating_add(stride.saturating_mul(at)));
        elements = elements.into_iter().flat_map(along).collect();
    }
    let scalars = elements
        .into_iter()
        .flat_map(|it| (0..lanes).map(move |lane| it.saturating_mul(lanes).saturating_add(lane)));
    scalars.map(|it| u32::try_from(it.saturating_mul(bytes)).ok().map(|it| it as usize)).collect()
}
