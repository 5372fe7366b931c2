//! Image instructions. An image has one level and one sample, so all sampling is from those.

use smallvec::smallvec;
use spirelet_dispatch::Result;
use spirelet_eval::{LaneType, Primitive};
use spirelet_grammar::{Dim, ImageOperands, Opcode as Op};
use spirelet_words::{Id, ImageDeclaration, Inst, Type};

use super::Decoder;
use super::emit::{scalars, word_count};
use crate::routine::{ELEMENT_BITS, ImageTask, ImageUse, Register, Registers, Work};

/// The offsets among an instruction's image operands, which start with their mask.
fn offsets(operands: &[u32]) -> Option<Id> {
    let (&mask, rest) = operands.split_first()?;
    let has = |flag: ImageOperands| usize::from(mask & flag.0 != 0);
    let before = has(ImageOperands::Bias) + has(ImageOperands::Lod) + 2 * has(ImageOperands::Grad);
    let kinds = [ImageOperands::ConstOffset, ImageOperands::Offset, ImageOperands::ConstOffsets];
    rest.get(before).copied().filter(|_| kinds.into_iter().any(|it| has(it) == 1))
}

impl<'a> Decoder<'a> {
    fn image_type(&self, ty: Id) -> Result<ImageDeclaration> {
        match self.module.ty(ty) {
            Type::Image(image) if image.dim <= Dim::Buffer => Ok(image),
            Type::Image(image) => Err(self.refusal(format!("images of the kind {}", image.dim))),
            Type::SampledImage { image: inner } | Type::Pointer { pointee: Some(inner), .. } => {
                self.image_type(inner)
            }
            _ => Err(self.malformed()),
        }
    }

    pub(super) fn image_instruction(&mut self, inst: Inst<'a>) -> Result<Registers> {
        let (task, rest) = match inst.opcode() {
            Op::SampledImage => {
                return Ok(smallvec![self.word(inst.word(3))?, self.word(inst.word(4))?]);
            }
            Op::Image => return Ok(smallvec![self.word(inst.word(3))?]),
            Op::ImageQueryLevels | Op::ImageQuerySamples => return Ok(smallvec![self.constant(1)]),
            Op::ImageQuerySize | Op::ImageQuerySizeLod => (ImageTask::Size, &[][..]),
            Op::ImageRead | Op::ImageFetch => (ImageTask::Read, inst.words_from(5)),
            Op::ImageWrite => (ImageTask::Write, &[][..]),
            Op::ImageTexelPointer => (ImageTask::Locate, &[][..]),
            Op::ImageSampleExplicitLod | Op::ImageSampleProjExplicitLod => {
                (ImageTask::Sample, inst.words_from(5))
            }
            Op::ImageGather => {
                (ImageTask::Gather(self.literal(inst.word(5))?.min(3) as usize), inst.words_from(6))
            }
            _ => return Err(self.refusal(inst.name())),
        };
        let first = if task == ImageTask::Write { 1 } else { 3 };
        let image = self.image_type(self.module.type_of(inst.word(first)))?;
        let component = self.lane_type(image.sampled_type)?;
        let handle = self.words(inst.word(first))?;
        let mut inputs: Registers = match (task, &*handle) {
            (ImageTask::Locate, &[_, region]) => smallvec![region; 2],
            _ => handle.iter().copied().cycle().take(2).collect(),
        };
        if task != ImageTask::Size {
            inputs.extend(self.coordinates(inst.word(first + 1))?.into_iter().take(4));
        }
        inputs.resize(6, Register::ZERO);
        if inst.opcode() == Op::ImageSampleProjExplicitLod {
            let axes =
                if image.dim == Dim::Dim3D { 3 } else { 2 - usize::from(image.dim == Dim::Dim1D) };
            for at in 2..2 + axes {
                inputs[at] =
                    self.binary(Primitive::FDiv.on(LaneType::F32), inputs[at], inputs[2 + axes]);
            }
        }
        let work = || {
            Work::Image(
                ImageUse { task, dim: image.dim, is_arrayed: image.arrayed, component }.into(),
            )
        };
        if task == ImageTask::Read {
            inputs[1] = match *rest {
                [mask, level, ..] if mask & ImageOperands::Lod.0 != 0 => self.index(level)?,
                _ => Register::ZERO,
            };
        }
        if task == ImageTask::Write {
            // A texel is written whole, and only the launch knows its size.
            let variable = self.known(inputs[0]).map(|region| (region >> ELEMENT_BITS) as usize);
            self.note_write(variable, u32::MAX);
            inputs.extend_from_slice(&self.words(inst.word(3))?);
            return Ok(self.step(work(), inputs, 0));
        }
        let (size, offsets) =
            (self.size(inst.word(1))?, offsets(rest).map(|it| self.words(it)).transpose()?);
        let with = |offsets: &[Register]| {
            let mut inputs = inputs.clone();
            inputs.extend(offsets.iter().copied().chain([Register::ZERO; 3]).take(3));
            inputs
        };
        match offsets.as_deref().unwrap_or_default() {
            // A gather with four offsets takes the first corner, which is its last result, at each.
            four @ [_, _, _, _, ..] => {
                let last = size.saturating_sub(word_count(component));
                Ok(four
                    .chunks(2)
                    .flat_map(|it| self.step(work(), with(it), size).into_iter().skip(last))
                    .collect())
            }
            one => Ok(self.step(work(), with(one), size)),
        }
    }

    /// Coordinates as 32-bit floats or integers.
    fn coordinates(&mut self, id: Id) -> Result<Registers> {
        let (ty, words) = (self.numeric_type(self.module.type_of(id))?.lane, self.words(id)?);
        let convert = match ty {
            _ if ty.width() == 32 => return Ok(words[..].into()),
            LaneType::Float(_) => Primitive::FConvert.between(ty, LaneType::F32),
            _ => Primitive::SConvert.between(ty, LaneType::I32),
        };
        Ok(scalars(&words, ty).map(|it| self.operate(convert, [it; 3])[0]).collect())
    }
}
