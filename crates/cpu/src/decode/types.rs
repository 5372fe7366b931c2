//! What types take in registers and in memory.

use std::rc::Rc;

use spirelet_dispatch::Result;
use spirelet_eval::{FloatFormat, LaneType, NumericType};
use spirelet_grammar::Opcode;
use spirelet_words::{Id, Type};

use super::Decoder;
use crate::limits::VARIABLE_BYTES;

/// How the parts of a value lie in memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Packing {
    /// Each scalar has one or two words to itself, as in registers and private variables.
    Words,
    /// Each scalar is at the next multiple of its size.
    Tight,
    /// As the decorations say.
    Explicit,
}

/// The room that a type takes where no decoration says.
pub(super) struct Footprint {
    pub bytes: u32,
    alignment: u32,
    /// Where each member of a struct starts.
    pub offsets: Vec<u32>,
}

impl Decoder<'_> {
    pub(super) fn lane_type(&self, ty: Id) -> Result<LaneType> {
        match self.module.ty(ty) {
            Type::Bool => Ok(LaneType::Bool),
            Type::Int { width: width @ (8 | 16 | 32 | 64), .. } => Ok(LaneType::Int(width)),
            Type::Int { width, .. } => Err(self.refusal(format!("integers of {width} bits"))),
            Type::Float { width, encoding } => FloatFormat::of(width, encoding)
                .map(LaneType::Float)
                .ok_or_else(|| self.refusal(format!("this format of {width}-bit floats"))),
            Type::Pointer { .. } => Ok(LaneType::Int(64)),
            _ => Err(self.refusal(self.definition(ty)?.name())),
        }
    }

    /// The type and number of the parts of a composite other than a struct. Those of a cooperative
    /// matrix are the elements that one invocation holds.
    pub(super) fn elements(&mut self, ty: Id) -> Result<Option<(Id, u32)>> {
        Ok(Some(match self.module.ty(ty) {
            Type::Vector { element, count } => (element, count),
            Type::Matrix { column, count } => (column, count),
            Type::Array { element, length } => (element, self.literal(length)?),
            Type::Other(Opcode::TypeVectorIdEXT) => {
                let inst = self.definition(ty)?;
                (inst.word(2), self.literal(inst.word(3))?)
            }
            Type::Other(Opcode::TypeCooperativeMatrixKHR) => {
                let matrix = self.cooperative(ty)?;
                (matrix.component, matrix.share)
            }
            _ => return Ok(None),
        }))
    }

    /// A scalar, vector or matrix type. A pointer counts as a 64-bit integer.
    pub(super) fn numeric_type(&mut self, ty: Id) -> Result<NumericType> {
        let Some((part, count)) = self.elements(ty)? else {
            return self.lane_type(ty).map(NumericType::scalar);
        };
        Ok(match self.elements(part)? {
            Some((scalar, rows)) => NumericType::matrix(self.lane_type(scalar)?, rows, count),
            None => NumericType::vector(self.lane_type(part)?, count),
        })
    }

    pub(super) fn footprint(&mut self, ty: Id, packing: Packing) -> Result<Rc<Footprint>> {
        if let Some(known) = self.footprints.get(&(ty, packing)) {
            return Ok(known.clone());
        }
        let mut offsets = Vec::new();
        let (bytes, alignment) = match (self.elements(ty)?, self.module.ty(ty)) {
            (Some((element, count)), _) => {
                let element = self.nested(|it| it.footprint(element, packing))?;
                (u64::from(element.bytes) * u64::from(count), element.alignment)
            }
            (_, Type::Struct { members }) => {
                let (mut end, mut alignment) = (0_u64, 1);
                for &member in members {
                    let member = self.nested(|it| it.footprint(member, packing))?;
                    let start = end.next_multiple_of(member.alignment.into());
                    offsets.push(start as u32);
                    (end, alignment) =
                        (start + u64::from(member.bytes), alignment.max(member.alignment));
                }
                (end.next_multiple_of(alignment.into()), alignment)
            }
            (_, Type::Void) => (0, 1),
            (_, Type::Bool | Type::Image(_) | Type::Sampler) => (4, 4),
            (_, Type::SampledImage { .. }) => (8, 4),
            _ => match self.lane_type(ty)?.width() / 8 {
                bytes if packing == Packing::Words => (bytes.max(4).into(), 4),
                bytes => (bytes.into(), bytes),
            },
        };
        if bytes > VARIABLE_BYTES as u64 {
            return Err(self.error(format!(
                "a value of {bytes} bytes is over the CPU device's limit of {VARIABLE_BYTES}"
            )));
        }
        let footprint = Rc::new(Footprint { bytes: bytes as u32, alignment, offsets });
        self.footprints.insert((ty, packing), footprint.clone());
        Ok(footprint)
    }

    /// How many registers a value takes.
    pub(super) fn size(&mut self, ty: Id) -> Result<usize> {
        Ok(self.footprint(ty, Packing::Words)?.bytes as usize / 4)
    }

    /// Where the registers of a part start among those of a composite, and that part's type.
    pub(super) fn part(&mut self, mut ty: Id, path: &[u32]) -> Result<(usize, Id)> {
        let mut start = 0;
        for &index in path {
            let index = index as usize;
            (start, ty) = match (self.elements(ty)?, self.module.ty(ty)) {
                (Some((element, _)), _) => (start + index * self.size(element)?, element),
                (_, Type::Struct { members }) if index < members.len() => {
                    let offset = self.footprint(ty, Packing::Words)?.offsets[index];
                    (start + offset as usize / 4, members[index])
                }
                _ => return Err(self.malformed()),
            };
        }
        Ok((start, ty))
    }
}
