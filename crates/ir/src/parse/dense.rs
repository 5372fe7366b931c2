//! `dense<…>`, `dense_resource<…>` and `array<…>` constants.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Parser;
use super::numbers::Literal;
use crate::types::{Shape, element_count};
use crate::{Attr, AttrData, Error, Place, Result, Type, limits};

/// What stands between the angle brackets of `dense`, before its type is known.
#[derive(Default)]
struct Elements {
    literals: SmallVec<[Literal; 4]>,
    /// The length of the lists at each depth. A lone element has none.
    shape: SmallVec<[Option<i64>; 2]>,
    /// How deep the elements lie.
    rank: Option<usize>,
    raw_bytes: Option<Vec<u8>>,
}

impl Parser<'_> {
    pub(super) fn dense(&mut self, ty: Option<Type>) -> Result<Attr> {
        let (place, mut elements) = (self.place(), Elements::default());
        self.between("<", ">", |p| match p.peek() {
            b'>' => Ok(()),
            b'"' => p.hex_bytes().map(|bytes| elements.raw_bytes = Some(bytes)),
            _ => p.elements(&mut elements, 0),
        })?;
        self.typed_dense(&elements, ty, place)
    }

    /// Reads a constant whose bytes stand at the end of the file. It becomes a `dense` one.
    pub(super) fn dense_resource(&mut self, ty: Option<Type>) -> Result<Attr> {
        const ALIGNMENT_BYTES: usize = 4;
        let (place, rest) = (self.place(), self.rest());
        let name = self.between("<", ">", |p| p.keyword("the name of a resource"))?;
        let start = self.text.len() - rest.len();
        let found = self.resources.get_or_insert_with(|| resources(rest, start)).get(name).copied();
        let missing = || Error::new(format!("no `{{-# … #-}}` section defines `{name}`")).at(place);
        let resume = self.place();
        self.advance_to(found.ok_or_else(missing)?);
        let raw_bytes = self.hex_bytes()?.get(ALIGNMENT_BYTES..).map(<[u8]>::to_vec);
        self.rewind(resume);
        self.typed_dense(&Elements { raw_bytes, ..Elements::default() }, ty, place)
    }

    fn typed_dense(&mut self, elements: &Elements, ty: Option<Type>, place: Place) -> Result<Attr> {
        let ty = match ty {
            Some(ty) => ty,
            None => self.colon_type()?,
        };
        let bits = self.dense_bits(elements, ty).map_err(|error| error.at(place))?;
        Ok(self.ir.dense_attr(ty, &bits))
    }

    fn elements(&mut self, elements: &mut Elements, depth: usize) -> Result<()> {
        let place = self.place();
        let ragged = || Error::new("the lists in this constant differ in shape").at(place);
        if self.peek() != b'[' {
            if *elements.rank.get_or_insert(depth) != depth {
                return Err(ragged());
            }
            if self.peek() == b'(' {
                elements.literals.extend(self.list("(", ")", Self::literal)?);
            } else {
                elements.literals.push(self.literal()?);
            }
            return Ok(());
        }
        let items = self.nested(|p| p.list("[", "]", |p| p.elements(elements, depth + 1)))?;
        if elements.shape.len() <= depth {
            elements.shape.resize(depth + 1, None);
        }
        let length = items.len() as i64;
        if *elements.shape[depth].get_or_insert(length) == length { Ok(()) } else { Err(ragged()) }
    }

    fn hex_bytes(&mut self) -> Result<Vec<u8>> {
        let (place, text) = (self.place(), self.string()?);
        let byte = |pair: &[u8]| {
            let digit = |at: usize| char::from(*pair.get(at)?).to_digit(16);
            Some((digit(0)? << 4 | digit(1)?) as u8)
        };
        let bytes =
            text.strip_prefix(b"0x").and_then(|digits| digits.chunks(2).map(byte).collect());
        bytes.ok_or_else(|| {
            Error::new("expected `0x` and pairs of hex digits in this string").at(place)
        })
    }

    fn dense_bits(&self, elements: &Elements, ty: Type) -> Result<SmallVec<[u64; 4]>> {
        let ir = &*self.ir;
        let refuse = |why: &str| Error::new(format!("a constant of `{}` {why}", ir.type_text(ty)));
        let shape =
            ir.static_shape(ty).ok_or_else(|| refuse("is not dense: that needs a known shape"))?;
        let (scalar, parts) = ir.dense_scalar(ty);
        let width = ir.bit_width(scalar).filter(|width| (1..=64).contains(width));
        let width =
            width.ok_or_else(|| refuse("is not dense: that needs numbers of up to 64 bits"))?;
        let count = element_count(&shape).filter(|&count| count <= limits::CONSTANT_ELEMENTS);
        let count = count
            .ok_or_else(|| refuse(&format!("has over {} elements", limits::CONSTANT_ELEMENTS)))?;
        let unpacked = elements.raw_bytes.as_ref().map(|bytes| unpack(bytes, width, count));
        let mut bits = unpacked.map_or_else(SmallVec::new, SmallVec::from_vec);
        for literal in &elements.literals {
            bits.push(literal.convert(ir, scalar)? as u64);
        }
        let written = || elements.shape.iter().flatten().copied();
        let fills = match written().next() {
            None => bits.len() == parts || bits.len() == count * parts,
            Some(_) => bits.len() == count * parts && written().eq(shape.iter().copied()),
        };
        if !fills {
            let written = Shape::from_iter(written());
            let found = if written.is_empty() {
                vec![(bits.len() / parts) as i64]
            } else {
                written.to_vec()
            };
            return Err(refuse(&format!("needs the shape {shape:?}, found {found:?}")));
        }
        Ok(if count == 0 { SmallVec::new() } else { bits })
    }

    /// Reads the inside of `array<i32: 1, 2>`.
    pub(super) fn dense_array(&mut self) -> Result<AttrData> {
        let (place, element): (Place, _) = (self.place(), self.ty()?);
        if !matches!(self.ir.bit_width(element), Some(1 | 8 | 16 | 32 | 64)) {
            return Err(Error::new("an array holds booleans or numbers of 8 to 64 bits").at(place));
        }
        let mut values = Vec::new();
        if self.eat(":") {
            self.separated(|p| {
                values.push(p.literal()?.convert(p.ir, element)? as i64);
                Ok(())
            })?;
        }
        Ok(AttrData::DenseArray { element, values: values.into() })
    }
}

/// Finds each `name: "0x…"` after a `{-#` in `text`, which stands at offset `start`.
fn resources(text: &str, start: usize) -> HashMap<&str, usize> {
    let metadata = text.find("{-#").unwrap_or(text.len());
    let strings = text.match_indices("\"0x").filter(|&(at, _)| at > metadata);
    let entry = |(at, _)| {
        let before = text[..at].trim_end().strip_suffix(':')?.trim_end();
        Some((before.rsplit([' ', '\t', '\n', '{', ',', '"']).next()?, start + at))
    };
    strings.filter_map(entry).collect()
}

/// Splits little-endian bytes into elements. Booleans are packed eight to a byte.
fn unpack(bytes: &[u8], width: u32, count: usize) -> Vec<u64> {
    if width == 1 && bytes.len() == count.div_ceil(8) {
        return (0..count).map(|at| u64::from(bytes[at / 8] >> (at % 8) & 1)).collect();
    }
    let size = width.div_ceil(8) as usize;
    if !bytes.len().is_multiple_of(size) {
        return Vec::new();
    }
    let element = |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
    bytes.chunks(size).map(element).collect()
}
