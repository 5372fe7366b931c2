//! NumPy's `.npy` files, in either byte order and either element order.

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use spirelet_ir::FloatKind;

use crate::kernel::array::Array;
use crate::kernel::number::Dtype;

/// How a file stores its array. Results are saved in the same way.
pub struct Npy {
    header: Vec<u8>,
    is_big_endian: bool,
    /// The extents of an array in Fortran order.
    fortran_shape: Option<Vec<usize>>,
    /// The size of an element, which for a complex number is two scalars.
    element_bytes: usize,
}

impl Npy {
    pub fn read(bytes: &[u8]) -> Result<(Self, Array), String> {
        let mut data = bytes;
        let header = NpyHeader::from_reader(&mut data)
            .map_err(|cause| format!("expected a .npy file, as `numpy.save` writes: {cause}"))?;
        let unusable =
            || format!("a kernel cannot take elements of dtype {}", header.dtype().descr());
        let (scalars, is_big_endian) = match header.dtype() {
            DType::Plain(it) => {
                (format(it.type_char(), it.size_field()), it.endianness() == Endianness::Big)
            }
            // A structured array stands for structs, so its bytes are passed as they are.
            other if !other.descr().contains("'>") => {
                (other.num_bytes().filter(|&it| it > 0).map(|it| (Dtype::BYTE, it)), false)
            }
            _ => (None, false),
        };
        let (format, parts) = scalars.ok_or_else(unusable)?;
        let mut shape: Vec<usize> = header.shape().iter().map(|&size| size as usize).collect();
        let element_bytes = parts * format.bytes();
        if shape.iter().try_fold(element_bytes, |all, &it| all.checked_mul(it)) != Some(data.len())
        {
            let found = data.len();
            return Err(format!("its {found} bytes of data are not an array of shape {shape:?}"));
        }
        let file = Self {
            header: bytes[..bytes.len() - data.len()].to_vec(),
            is_big_endian,
            fortran_shape: (header.order() == Order::Fortran).then(|| shape.clone()),
            element_bytes,
        };
        // Fortran order is row-major order of the reversed shape.
        let reversed =
            file.fortran_shape.as_ref().map(|it| Vec::from_iter(it.iter().copied().rev()));
        let bytes = file.converted(data, format, reversed.as_deref());
        shape.extend((parts > 1).then_some(parts));
        let mut array = Array::new(format, Some(shape), bytes);
        array.ty.is_raw = !matches!(header.dtype(), DType::Plain(_));
        Ok((file, array))
    }

    /// The file for an array that came from none.
    pub fn plain(array: &Array) -> Vec<u8> {
        let (dtype, length) = (array.ty.dtype, [array.ty.len]);
        let letter = match dtype {
            Dtype::Bool => 'b',
            Dtype::Signed(_) => 'i',
            Dtype::Unsigned(_) | Dtype::Float(FloatKind::BF16) => 'u',
            Dtype::Float(_) => 'f',
        };
        let sizes = array.ty.shape.as_deref().unwrap_or(&length).iter().map(|it| format!("{it},"));
        let (bytes, shape) = (dtype.bytes(), String::from_iter(sizes));
        let fields = format!(
            "{{'descr': '<{letter}{bytes}', 'fortran_order': False, 'shape': ({shape}), }}"
        );
        // The data start at a multiple of 64 bytes, after 10 of magic, version and length.
        let padded = (fields.len() + 11).next_multiple_of(64) - 11;
        let (header, length) = (format!("{fields:padded$}\n"), (padded as u16 + 1).to_le_bytes());
        [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), &array.bytes].concat()
    }

    /// The file, with other contents of the same shape.
    pub fn with(&self, array: &Array) -> Vec<u8> {
        let data = self.converted(&array.bytes, array.ty.dtype, self.fortran_shape.as_deref());
        [&self.header[..], &data].concat()
    }

    /// Swaps the bytes if the file needs it, and reverses the axes of a `shape`. Either step
    /// undoes itself.
    fn converted(&self, data: &[u8], format: Dtype, shape: Option<&[usize]>) -> Vec<u8> {
        let mut converted = data.to_vec();
        for (from, element) in
            data.chunks(self.element_bytes).enumerate().filter(|_| shape.is_some())
        {
            let axes = shape.unwrap_or_default().iter().rev();
            let (to, _) =
                axes.fold((0, from), |(to, rest), size| (to * size + rest % size, rest / size));
            converted[to * element.len()..][..element.len()].copy_from_slice(element);
        }
        if self.is_big_endian {
            converted.chunks_mut(format.bytes()).for_each(<[u8]>::reverse);
        }
        converted
    }
}

/// The scalar of a dtype, and how many make one element.
fn format(kind: TypeChar, bytes: u64) -> Option<(Dtype, usize)> {
    Some(match (kind, bytes) {
        (TypeChar::Bool, 1) => (Dtype::Bool, 1),
        (TypeChar::Int, 1 | 2 | 4 | 8) => (Dtype::Signed(bytes as usize), 1),
        (TypeChar::Uint, 1 | 2 | 4 | 8) => (Dtype::Unsigned(bytes as usize), 1),
        (TypeChar::Float, 2) => (Dtype::Float(FloatKind::F16), 1),
        (TypeChar::Float, 4) => (Dtype::Float(FloatKind::F32), 1),
        (TypeChar::Float, 8) => (Dtype::Float(FloatKind::F64), 1),
        (TypeChar::Complex, 8) => (Dtype::Float(FloatKind::F32), 2),
        (TypeChar::Complex, 16) => (Dtype::Float(FloatKind::F64), 2),
        // How the `ml_dtypes` package saves `bfloat16`.
        (TypeChar::RawData, 2) => (Dtype::Float(FloatKind::BF16), 1),
        _ => return None,
    })
}
