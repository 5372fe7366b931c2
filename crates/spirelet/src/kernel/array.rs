//! Holds an array against a memref, and works out where the kernel expects its elements.

use spirelet_lower::compile::{MemrefArgument, StoredScalar};

use super::number::{Dtype, Fit, Number};

/// What an array holds, without its contents.
#[derive(Clone, Debug)]
pub struct ArrayType {
    pub dtype: Dtype,
    /// `None` leaves the shape to the parameter.
    pub shape: Option<Vec<usize>>,
    /// The number of scalars.
    pub len: usize,
    /// Whether its elements are the bytes of structs, which suit any buffer of a binary.
    pub is_raw: bool,
}

/// Scalars in row-major order and little-endian bytes.
#[derive(Clone, Debug)]
pub struct Array {
    pub ty: ArrayType,
    pub bytes: Vec<u8>,
}

/// Where a memref has the elements of an array.
pub(super) struct ElementPlaces {
    /// The values of its push constants.
    pub dynamic: Vec<u64>,
    /// The byte address of each scalar, unless the array's own bytes will do.
    pub addresses: Option<Vec<usize>>,
}

impl Array {
    pub fn new(dtype: Dtype, shape: Option<Vec<usize>>, bytes: Vec<u8>) -> Self {
        Self {
            ty: ArrayType { dtype, shape, len: bytes.len() / dtype.bytes(), is_raw: false },
            bytes,
        }
    }

    pub fn numbers(&self) -> impl Iterator<Item = Number> {
        self.bytes.chunks(self.ty.dtype.bytes()).map(|it| self.ty.dtype.read(it))
    }

    /// The bytes of a buffer that has each scalar at its address.
    pub(super) fn scattered(&self, addresses: &[usize], scalar: StoredScalar) -> Vec<u8> {
        let mut bytes = vec![0; addresses.iter().max().map_or(0, |last| last + scalar.bytes())];
        for (element, &address) in self.bytes.chunks(self.ty.dtype.bytes()).zip(addresses) {
            bytes[address..][..scalar.bytes()].copy_from_slice(&element[..scalar.bytes()]);
        }
        bytes
    }

    /// Takes over what a kernel left in such a buffer.
    pub(super) fn gather(&mut self, bytes: &[u8], addresses: &[usize], scalar: StoredScalar) {
        let dtype = self.ty.dtype;
        for (element, &address) in self.bytes.chunks_mut(dtype.bytes()).zip(addresses) {
            let stored = &bytes[address..][..scalar.bytes()];
            let is_negative = matches!(dtype, Dtype::Signed(_)) && stored.last() >= Some(&0x80);
            element.fill(if is_negative { 0xff } else { 0 });
            element[..stored.len()].copy_from_slice(stored);
        }
    }
}

impl ArrayType {
    /// `wanted` is the memref's shape, with the lanes of a vector element as its last axes.
    pub(super) fn spread(
        &self,
        memref: &MemrefArgument,
        scalar: StoredScalar,
        wanted: &[Option<usize>],
    ) -> Fit<ElementPlaces> {
        let sizes = match scalar {
            StoredScalar::Int(4) => memref
                .sizes_in_nibbles(self.shape.as_deref().unwrap_or(&[self.len]))
                .ok_or("needs an array of bytes, each with two of its elements")?,
            _ => self.shape_as(wanted)?,
        };
        let sizes = &sizes[..memref.shape.len()];
        let (offset, strides) = (memref.layout.offset.unwrap_or(0), strides(memref, sizes));
        let dynamic = memref.dynamic(offset, sizes, &strides).into_iter();
        let dynamic = dynamic
            .map(|it| Number::Int(it.into()).bits(StoredScalar::Index))
            .collect::<Fit<_>>()?;
        let has_width = self.dtype.bytes() == scalar.bytes();
        if !memref.layout.is_written && has_width {
            return Ok(ElementPlaces { dynamic, addresses: None });
        }
        let addresses = addresses(offset, sizes, &strides, memref.lanes(), scalar.bytes() as i64)
            .ok_or("has a layout that reaches outside any buffer")?;
        let is_dense = addresses.iter().enumerate().all(|(at, &it)| it == at * scalar.bytes());
        Ok(ElementPlaces { dynamic, addresses: (!is_dense || !has_width).then_some(addresses) })
    }

    /// The array's shape, which must match `wanted`. Without one, its length fills in a lone `?`.
    fn shape_as(&self, wanted: &[Option<usize>]) -> Fit<Vec<i64>> {
        let count = |sizes: &mut dyn Iterator<Item = &usize>| {
            sizes.fold(1, |all, it| it.saturating_mul(all))
        };
        let shape = match (&self.shape, wanted.iter().filter(|it| it.is_none()).count()) {
            (Some(shape), _) => shape.clone(),
            (None, 0 | 1) => {
                let open = self.len / count(&mut wanted.iter().flatten()).max(1);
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
        if count(&mut shape.iter()) != self.len {
            return Err(format!("cannot take {} elements as the shape {shape:?}", self.len));
        }
        Ok(shape.into_iter().map(|size| size as i64).collect())
    }
}

/// The strides that the type fixes, and for the others the tightest ones in row-major order.
fn strides(buffer: &MemrefArgument, sizes: &[i64]) -> Vec<i64> {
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
