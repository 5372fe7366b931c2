//! PNG files as arrays of height, width and channels. Their numbers are taken as they are, with no
//! change of gamma or colour space.

use std::io::Cursor;

use png::{BitDepth, ColorType, Decoder, Encoder, Transformations};
use spirelet_dispatch::Holds;
use spirelet_grammar::TexelLayout;
use spirelet_ir::limits::INPUT_BYTES;

use crate::Parameter;
use crate::kernel::array::{Array, ArrayType};
use crate::kernel::number::{Dtype, Fit};
use crate::kernel::texels::{self, TexelMap, as_real, real_bits};

pub fn is_png(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x89PNG")
}

pub fn read(bytes: &[u8]) -> Result<Array, String> {
    let damaged = |cause| format!("cannot read it as a PNG file: {cause}");
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(damaged)?;
    let size = reader.output_buffer_size().filter(|&it| it <= INPUT_BYTES);
    let too_large = || format!("it unpacks to over the limit of {} MiB", INPUT_BYTES >> 20);
    let mut pixels = vec![0; size.ok_or_else(too_large)?];
    let frame = reader.next_frame(&mut pixels).map_err(damaged)?;
    pixels.truncate(frame.buffer_size());
    let dtype = Dtype::Unsigned(if frame.bit_depth == BitDepth::Sixteen { 2 } else { 1 });
    pixels.chunks_mut(dtype.bytes()).for_each(<[u8]>::reverse);
    let shape = vec![frame.height as usize, frame.width as usize, frame.color_type.samples()];
    Ok(Array::new(dtype, Some(shape), pixels))
}

/// Pixels as the texels of the image that they are for. A buffer takes them as they are.
pub fn fitted(pixels: Array, parameter: &Parameter) -> Fit<Array> {
    let (Some(image), Some(&[height, width, channels])) =
        (parameter.holds().and_then(Holds::image), pixels.ty.shape.as_deref())
    else {
        return Ok(pixels);
    };
    // Grey fills red, green and blue. An image with fewer channels takes the first ones.
    let wanted = TexelLayout::of(image.format).map_or(4, |it| it.channels);
    let order: &[usize] = [&[0, 0, 0][..], &[0, 0, 0, 1], &[0, 1, 2], &[0, 1, 2, 3]][channels - 1];
    let (order, size) = (&order[..wanted.min(order.len())], pixels.ty.dtype.bytes());
    let mut bytes = Vec::new();
    for pixel in pixels.bytes.chunks(channels * size) {
        order.iter().for_each(|&channel| bytes.extend(&pixel[channel * size..][..size]));
    }
    let mut shape = vec![height, width, order.len()];
    match texels::rank(image) {
        1 if height == 1 => drop(shape.remove(0)),
        1 => return Err(format!("has one row, but got a picture of {height}")),
        3 => shape.insert(0, 1),
        _ => {}
    }
    let array = Array::new(pixels.ty.dtype, Some(shape), bytes);
    TexelMap::new(&array.ty, image, parameter.dtype)?.encode(&array)
}

/// The height, width and channels of the picture that an array makes.
pub fn dimensions(ty: &ArrayType) -> Result<[usize; 3], String> {
    let shape = ty.shape.as_deref().unwrap_or_default();
    match *shape {
        _ if !matches!(ty.dtype, Dtype::Float(_) | Dtype::Unsigned(1 | 2) | Dtype::Bool) => {
            Err(format!("a PNG file cannot hold {}: save it as .npy", ty.dtype))
        }
        [height @ (1..), width @ (1..)] => Ok([height, width, 1]),
        [height @ (1..), width @ (1..), channels @ 1..=4]
        | [1, height @ (1..), width @ (1..), channels @ 1..=4] => Ok([height, width, channels]),
        _ => Err(format!("an array of shape {shape:?} is no picture: save it as .npy")),
    }
}

/// Floats are clamped to the range from 0 to 1, and get 8 bits. Two channels are red and green.
pub fn write(array: &Array) -> Result<Vec<u8>, String> {
    let ([height, width, channels], from) = (dimensions(&array.ty)?, array.ty.dtype);
    let (to, depth) = match from {
        Dtype::Unsigned(2) => (from, BitDepth::Sixteen),
        _ => (Dtype::BYTE, BitDepth::Eight),
    };
    let mut pixels = Vec::new();
    for (index, number) in array.numbers().enumerate() {
        pixels.extend(&real_bits(as_real(number, from), to).to_be_bytes()[8 - to.bytes()..]);
        pixels.extend(&[0; 2][..if channels == 2 && index % 2 == 1 { to.bytes() } else { 0 }]);
    }
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_depth(depth);
    encoder.set_color(match channels {
        1 => ColorType::Grayscale,
        4 => ColorType::Rgba,
        _ => ColorType::Rgb,
    });
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(&pixels)?;
        writer.finish()
    });
    written.map_err(|cause| format!("cannot encode it: {cause}"))?;
    Ok(file)
}
