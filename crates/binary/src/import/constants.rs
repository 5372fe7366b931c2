//! Spells module-level ids as attributes: constants by value where they can be, the rest by symbol.
//!
//! A constant is spelled by value if it has no decoration, is not too large, and reads back with
//! its own type where it stands. Any other gets a symbol when it is first referred to, and is
//! *hoisted*: the module later gets an op that defines that symbol.

use smallvec::SmallVec;
use spirelet_dialect::types;
use spirelet_grammar::{Instruction, Opcode};
use spirelet_ir::{Attr, AttrData, Ident, Result, SpirvType, Type};
use spirelet_words::{Id, Inst};

use super::{Converted, Importer};
use crate::classes::is_constant;

/// A constant with more scalars than this is written once, under a symbol. That also keeps the text
/// linear in the binary, where composites share their parts.
const MOST_INLINE_SCALARS: u32 = 4096;

/// A constant that an attribute spells in full, given its type.
#[derive(Clone, Copy)]
pub struct Constant {
    pub ty: Type,
    /// A number, a dense vector, an array of members, or `unit` for a null.
    pub attr: Attr,
    /// Whether MLIR's `spirv.Constant` takes it.
    pub is_plain: bool,
    scalars: u32,
}

impl<'a> Importer<'a> {
    /// The attribute that stands for `id`, where the context may give its type.
    pub(super) fn reference(
        &mut self,
        id: Id,
        expected: Option<Type>,
        user: Inst<'a>,
    ) -> Result<Attr> {
        match self.module.def(id) {
            Some(def) if def.opcode() == Opcode::String => {
                let text = self.string(def);
                return Ok(self.ir.intern_attr(AttrData::String(text)));
            }
            Some(def) if def.grammar().is_some_and(Instruction::declares_type) => {
                return self.ty(id, user).map(|ty| self.ir.type_attr(ty));
            }
            _ => {}
        }
        let says_its_type =
            |ir: &spirelet_ir::Ir, it: &Constant| expected.or(ir.attr_type(it.attr)) == Some(it.ty);
        Ok(match self.constant(id)? {
            Some(constant) if says_its_type(self.ir, &constant) => constant.attr,
            _ => self.symbol_attr(id),
        })
    }

    pub(super) fn symbol_attr(&mut self, id: Id) -> Attr {
        let symbol = self.symbol(id);
        self.ir.symbol_attr(symbol)
    }

    /// The symbol of `id`. A constant or an import gets one when it is first needed. So does an id that has no
    /// module-level definition, and then the text shows the fault.
    fn symbol(&mut self, id: Id) -> Ident {
        if let Some(&symbol) = self.known.symbols.get(&id) {
            return symbol;
        }
        let has_no_op = |def: &Inst<'_>| {
            def.opcode() == Opcode::ExtInstImport || def.grammar().is_some_and(is_constant)
        };
        let def = self.module.def(id).filter(has_no_op);
        self.known.hoisted.extend(def);
        match def {
            Some(def) => self.name_symbol(def, None),
            None => {
                let is_local = self.module.def(id).is_some_and(|def| self.is_in_a_function(def));
                self.known.anchors.extend(is_local.then_some(id));
                let symbol = self.known.symbol_handles.invented(self.ir, b"undefined");
                self.known.symbols.insert(id, symbol);
                symbol
            }
        }
    }

    /// The value of `id`, if it is a constant that needs no symbol.
    pub(super) fn constant(&mut self, id: Id) -> Result<Option<Constant>> {
        let Some(inst) = self.module.def(id).filter(|_| !self.notes(id).is_decorated()) else {
            return Ok(None);
        };
        Ok(match inst.opcode() {
            Opcode::ConstantComposite => self.composite(inst)?,
            Opcode::Constant
            | Opcode::ConstantTrue
            | Opcode::ConstantFalse
            | Opcode::ConstantNull => {
                let ty = self.ty(inst.word(1), inst)?;
                let attr = if inst.opcode() == Opcode::ConstantNull {
                    Some(self.zero(ty))
                } else {
                    self.scalar(inst, ty)
                };
                attr.map(|attr| Constant { ty, attr, is_plain: attr != Attr::UNIT, scalars: 1 })
            }
            _ => None,
        })
    }

    /// The value of a scalar constant or specialization constant, if it suits the type.
    pub(super) fn scalar(&mut self, inst: Inst<'a>, ty: Type) -> Option<Attr> {
        match inst.opcode() {
            Opcode::ConstantTrue | Opcode::SpecConstantTrue => {
                (ty == Type::I1).then_some(Attr::TRUE)
            }
            Opcode::ConstantFalse | Opcode::SpecConstantFalse => {
                (ty == Type::I1).then_some(Attr::FALSE)
            }
            Opcode::Constant | Opcode::SpecConstant => self.number(ty, inst.words_from(3)),
            _ => None,
        }
    }

    pub(super) fn number(&mut self, ty: Type, words: &[u32]) -> Option<Attr> {
        let bits = words.iter().rev().fold(0, |bits: u128, &word| bits << 32 | u128::from(word));
        Some(match self.ir.as_float_type(ty) {
            Some(kind) => self.ir.scalar_attr(ty, bits as u64 & u64::MAX >> (64 - kind.width())),
            None => self.ir.as_int_type(ty).map(|_| self.ir.int_attr(ty, bits as i128))?,
        })
    }

    fn zero(&mut self, ty: Type) -> Attr {
        match self.ir.as_vector_type(ty).is_some() || self.is_dense_tensor(ty) {
            true => self.ir.dense_attr(ty, &[0]),
            false => self.number(ty, &[]).unwrap_or(Attr::UNIT),
        }
    }

    fn composite(&mut self, inst: Inst<'a>) -> Result<Option<Constant>> {
        let ty = self.ty(inst.word(1), inst)?;
        if let Some(bits) = self.vector_bits(ty, inst) {
            let (attr, scalars) = (self.ir.dense_attr(ty, &bits), bits.len() as u32);
            return Ok(Some(Constant { ty, attr, is_plain: true, scalars }));
        }
        if let Some(&known) = self.known.composites.get(&inst.word(2)) {
            return Ok(known);
        }
        let constant = self.nested(inst, |this| this.new_composite(ty, inst))?;
        self.known.composites.insert(inst.word(2), constant);
        Ok(constant)
    }

    fn new_composite(&mut self, ty: Type, inst: Inst<'a>) -> Result<Option<Constant>> {
        let ids: SmallVec<[Id; 4]> =
            self.with_continued(inst, 3, Opcode::ConstantCompositeContinuedINTEL).collect();
        if let Some(tensor) = self.tensor(ty, &ids)? {
            return Ok(Some(tensor));
        }
        let (mut scalars, mut is_plain) =
            (0, types::member_count(self.ir, ty) == Some(ids.len() as u32));
        let mut spelled = Vec::with_capacity(ids.len());
        for (&id, index) in ids.iter().zip(0..) {
            let member = self
                .constant(id)?
                .filter(|it| Some(it.ty) == types::member_type(self.ir, ty, index));
            scalars = member.map_or(1, |it| it.scalars).saturating_add(scalars);
            is_plain &= member.is_some_and(|it| it.is_plain);
            spelled.extend(member.map(|it| it.attr));
        }
        if scalars > MOST_INLINE_SCALARS
            && !(self.quirks.inlines_constants && scalars as usize == ids.len())
            || types::member_type(self.ir, ty, 0).is_none()
        {
            return Ok(None);
        }
        let members = match spelled.len() == ids.len() {
            true => spelled,
            false => self.constituents(ty, ids.into_iter(), inst)?,
        };
        let attr = if is_plain && self.ir.as_vector_type(ty).is_some() {
            let bits: SmallVec<[u64; 4]> =
                members.iter().filter_map(|&it| self.ir.scalar_bits(it)).collect();
            self.ir.dense_attr(ty, &bits)
        } else {
            is_plain &= matches!(self.ir.as_spirv_type(ty), Some(SpirvType::Array { .. }));
            self.ir.array_attr(members)
        };
        Ok(Some(Constant { ty, attr, is_plain, scalars }))
    }

    /// Whether `ty` is a tensor that a `dense` attribute can have as its type.
    fn is_dense_tensor(&self, ty: Type) -> bool {
        let is_number = |element| self.ir.bit_width(element).is_some_and(|width| width <= 64);
        types::as_tensor(self.ir, ty).is_some_and(|it| is_number(it.0))
            && self.ir.element_count(ty).is_some_and(|count| count > 0)
    }

    /// A tensor as a `dense` attribute, if export makes the same members from that.
    fn tensor(&mut self, ty: Type, ids: &[Id]) -> Result<Option<Constant>> {
        let count = self.ir.element_count(ty).filter(|&it| it <= MOST_INLINE_SCALARS as usize);
        let Some((count, (element, [_, inner @ ..]))) =
            count.zip(types::as_tensor(self.ir, ty)).filter(|_| self.is_dense_tensor(ty))
        else {
            return Ok(None);
        };
        let (inner, mut bits) = (inner.to_vec(), Vec::new());
        for &id in ids {
            let Some(member) = self.constant(id)?.filter(|it| it.is_plain) else { return Ok(None) };
            match types::as_tensor(self.ir, member.ty) {
                Some(part) if part == (element, &inner) && bits.len() < count => {
                    bits.extend(self.ir.dense_bits(member.attr).into_iter().flatten());
                }
                None if inner.is_empty() && member.ty == element => {
                    bits.extend(self.ir.scalar_bits(member.attr))
                }
                _ => return Ok(None),
            }
        }
        let attr = (bits.len() == count).then(|| self.ir.dense_attr(ty, &bits));
        Ok(attr.map(|attr| Constant { ty, attr, is_plain: true, scalars: count as u32 }))
    }

    /// The bits of the usual vector, whose 32-bit components then need no attribute each.
    fn vector_bits(&self, ty: Type, inst: Inst<'a>) -> Option<SmallVec<[u64; 4]>> {
        let (ids, (lanes, element)) = (inst.words_from(3), self.ir.as_vector_type(ty)?);
        let bits = |&id: &Id| {
            let def = self.module.def(id).filter(|def| def.opcode() == Opcode::Constant)?;
            let is_element =
                matches!(self.entry(def.word(1)), Converted::Type(it, _) if it == element);
            (is_element && !self.notes(id).is_decorated()).then(|| def.word(3).into())
        };
        let is_usual = lanes <= 4 && ids.len() == lanes as usize;
        (is_usual && self.ir.bit_width(element) == Some(32))
            .then(|| ids.iter().map(bits).collect())?
    }

    /// The members of a composite of type `ty`.
    pub(super) fn constituents(
        &mut self,
        ty: Type,
        ids: impl Iterator<Item = Id>,
        inst: Inst<'a>,
    ) -> Result<Vec<Attr>> {
        ids.zip(0..)
            .map(|(id, index)| self.reference(id, types::member_type(self.ir, ty, index), inst))
            .collect()
    }
}
