//! Pointers and access chains.
//!
//! A chain takes no step. Its indices are kept apart until the pointer is used, so that the access
//! can check each against its own array and name the one at fault. Only a pointer that is stored,
//! chosen or cast becomes two registers, an offset and a region.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};
use spirelet_dispatch::Result;
use spirelet_eval::{LaneType, Modifiers, Operation, Primitive};
use spirelet_grammar::{Decoration, Opcode, StorageClass};
use spirelet_words::{Id, Inst, Type};

use super::emit::scalars;
use super::types::Packing;
use super::{Decoded, Decoder};
use crate::routine::{Addressing, ELEMENT_BITS, Fragment, Register, Space, Subscript};

#[derive(Clone)]
pub(super) struct Pointing {
    pub space: Space,
    pub packing: Packing,
    pub pointee: Id,
    pub region: Register,
    /// The number of the variable that it points into, if that is known.
    pub root: Option<usize>,
    pub offset: i64,
    pub indices: SmallVec<[(Register, Subscript); 2]>,
    /// The bytes between the columns and between the rows of a matrix that has decorations.
    pub matrix_strides: [Option<u32>; 2],
    pub is_descriptor_array: bool,
    pub is_input: bool,
}

impl<'a> Decoder<'a> {
    /// The pointer of type `ty` to the start of a region.
    pub(super) fn pointing(&mut self, ty: Id, region: Register) -> Result<Pointing> {
        let Type::Pointer { class, pointee: Some(pointee) } = self.module.ty(ty) else {
            return Err(self.refusal(self.definition(ty)?.name()));
        };
        let (space, packing) = match class {
            StorageClass::Function | StorageClass::Private | StorageClass::Input => {
                (Space::Private, Packing::Words)
            }
            StorageClass::Workgroup if self.has_workgroup_blocks => {
                (Space::Workgroup, Packing::Explicit)
            }
            StorageClass::Workgroup => (Space::Workgroup, Packing::Tight),
            StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::UniformConstant => {
                (Space::Descriptor, Packing::Explicit)
            }
            StorageClass::PhysicalStorageBuffer | StorageClass::Image => {
                (Space::Address, Packing::Explicit)
            }
            StorageClass::PushConstant => (Space::PushConstants, Packing::Explicit),
            _ => return Err(self.refusal(format!("the storage class {class}"))),
        };
        Ok(Pointing {
            space,
            packing,
            pointee,
            region,
            root: None,
            offset: 0,
            indices: SmallVec::new(),
            matrix_strides: [None; 2],
            is_descriptor_array: false,
            is_input: false,
        })
    }

    pub(super) fn pointer(&mut self, id: Id) -> Result<Rc<Pointing>> {
        match self.value(id)? {
            Decoded::Pointer(pointer) => Ok(pointer),
            Decoded::Words(words) => {
                let &[offset, region] = &*words else { return Err(self.malformed()) };
                let indices = smallvec![(offset, Subscript { stride: 1, length: None })];
                Ok(Pointing { indices, ..self.pointing(self.module.type_of(id), region)? }.into())
            }
        }
    }

    pub(super) fn pointer_words(&mut self, pointer: &Pointing) -> [Register; 2] {
        let mut offset = self.constant(pointer.offset as u32);
        for &(index, Subscript { stride, .. }) in &pointer.indices {
            let scaled = self.int_with(Primitive::IMul, index, stride);
            offset = self.int(Primitive::IAdd, offset, scaled);
        }
        [offset, pointer.region]
    }

    /// An index as a 32-bit integer. One that does not fit stays out of every bound.
    pub(super) fn index(&mut self, id: Id) -> Result<Register> {
        let ty = self.lane_type(self.module.type_of(id))?;
        let index = scalars(&self.words(id)?, ty).next().ok_or_else(|| self.malformed())?;
        if ty == LaneType::I32 {
            return Ok(index[0]);
        }
        let modifiers = Modifiers { saturate: true, ..Default::default() };
        let convert = Operation { modifiers, ..Primitive::SConvert.between(ty, LaneType::I32) };
        Ok(self.operate(convert, [index; 3])[0])
    }

    pub(super) fn access_chain(&mut self, inst: Inst<'a>) -> Result<Pointing> {
        let mut pointer = Pointing::clone(&*self.pointer(inst.word(3))?);
        let mut indices = inst.words_from(4);
        if matches!(inst.opcode(), Opcode::PtrAccessChain | Opcode::InBoundsPtrAccessChain) {
            let stated =
                self.module.decoration(self.module.type_of(inst.word(3)), Decoration::ArrayStride);
            let stride = match stated.filter(|_| pointer.packing == Packing::Explicit) {
                Some(stride) => stride,
                None => self.footprint(pointer.pointee, pointer.packing)?.bytes,
            };
            let element = self.index(inst.word(4))?;
            self.advance(&mut pointer, element, Subscript { stride, length: None });
            indices = inst.words_from(5);
        }
        for &index in indices {
            let index = self.index(index)?;
            self.descend(&mut pointer, index)?;
        }
        Ok(pointer)
    }

    pub(super) fn advance(&self, pointer: &mut Pointing, index: Register, subscript: Subscript) {
        match self.known(index).filter(|&it| subscript.length.is_none_or(|length| it < length)) {
            Some(known) => {
                let bytes = i64::from(known as i32) * i64::from(subscript.stride);
                pointer.offset = pointer.offset.saturating_add(bytes);
            }
            None => pointer.indices.push((index, subscript)),
        }
    }

    /// Moves a pointer to one part of its pointee.
    pub(super) fn descend(&mut self, pointer: &mut Pointing, index: Register) -> Result<()> {
        let (module, ty) = (self.module, pointer.pointee);
        if let Type::Struct { members } = module.ty(ty) {
            let at = self.known(index).filter(|&it| (it as usize) < members.len());
            let at = at.ok_or_else(|| self.malformed())?;
            let decoration = |it| module.member_decoration(ty, at, it);
            pointer.pointee = members[at as usize];
            pointer.offset += i64::from(match pointer.packing {
                Packing::Explicit => {
                    decoration(Decoration::Offset).ok_or_else(|| self.malformed())?
                }
                packing => self.footprint(ty, packing)?.offsets[at as usize],
            });
            let stride = decoration(Decoration::MatrixStride)
                .filter(|_| pointer.packing == Packing::Explicit);
            let is_row_major = decoration(Decoration::RowMajor).is_some();
            pointer.matrix_strides = if is_row_major { [None, stride] } else { [stride, None] };
            return Ok(());
        }
        let (element, length) = match (self.elements(ty)?, module.ty(ty)) {
            (Some((element, length)), _) => (element, Some(length)),
            (_, Type::RuntimeArray { element }) => (element, None),
            _ => return Err(self.malformed()),
        };
        pointer.pointee = element;
        if std::mem::take(&mut pointer.is_descriptor_array) {
            let index = self.int_with(Primitive::UMin, index, (1 << ELEMENT_BITS) - 1);
            pointer.region = self.int(Primitive::IAdd, pointer.region, index);
            return Ok(());
        }
        let stride = match (module.ty(ty), pointer.matrix_strides) {
            (Type::Matrix { .. }, [Some(stride), _]) | (Type::Vector { .. }, [_, Some(stride)]) => {
                stride
            }
            (Type::Matrix { .. }, [None, Some(_)]) => {
                self.footprint(module.scalar_of(element), Packing::Tight)?.bytes
            }
            (Type::Array { .. } | Type::RuntimeArray { .. }, _)
                if pointer.packing == Packing::Explicit =>
            {
                module.decoration(ty, Decoration::ArrayStride).ok_or_else(|| self.malformed())?
            }
            _ => self.footprint(element, pointer.packing)?.bytes,
        };
        // Within a buffer, Vulkan's robust access lets an index leave its array.
        let is_held =
            matches!(pointer.space, Space::Private | Space::Workgroup) || self.routine.is_checked;
        self.advance(pointer, index, Subscript { stride, length: length.filter(|_| is_held) });
        Ok(())
    }

    /// What an access of the whole pointee touches.
    pub(super) fn addressing_of(&mut self, pointer: &Pointing) -> Result<Addressing> {
        let mut pieces = Vec::new();
        self.add_pieces(
            &Pointing { offset: 0, indices: SmallVec::new(), ..pointer.clone() },
            &mut pieces,
        )?;
        Ok(Addressing {
            space: pointer.space,
            offset: pointer.offset,
            subscripts: pointer.indices.iter().map(|it| it.1).collect(),
            extent: pieces.iter().map(|it| it.offset.saturating_add(it.bytes)).max().unwrap_or(0),
            alignment: pieces.iter().map(|it| it.bytes).max().unwrap_or(1),
            pieces,
        })
    }

    fn add_pieces(&mut self, pointer: &Pointing, pieces: &mut Vec<Fragment>) -> Result<()> {
        self.spend(1)?;
        let parts = match (self.elements(pointer.pointee)?, self.module.ty(pointer.pointee)) {
            _ if pointer.packing == Packing::Words => None,
            (Some((_, count)), _) => Some(count),
            (_, Type::Struct { members }) => Some(members.len() as u32),
            _ => None,
        };
        let Some(parts) = parts else {
            let bytes = self.footprint(pointer.pointee, pointer.packing)?.bytes;
            let start = u32::try_from(pointer.offset).unwrap_or(u32::MAX);
            let piece = |at| Fragment { offset: start.saturating_add(at), bytes: bytes.min(4) };
            pieces.extend((0..bytes).step_by(4).map(piece));
            return Ok(());
        };
        for at in 0..parts {
            let (mut part, index) = (pointer.clone(), self.constant(at));
            self.descend(&mut part, index)?;
            self.nested(|decoder| decoder.add_pieces(&part, pieces))?;
        }
        Ok(())
    }
}
