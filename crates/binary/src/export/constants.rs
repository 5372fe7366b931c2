//! Declares the constants that attributes spell, each once.

use spirelet_dialect::types::{as_tensor, component, member_count, member_type};
use spirelet_grammar::limits::INSTRUCTION_WORDS;
use spirelet_grammar::{Capability, ModuleSection, Opcode};
use spirelet_ir::{Attr, AttrData, Ident, Result, Signedness, Type};
use spirelet_words::Id;

use super::{Exporter, Words};

/// The most constituents that one `OpConstantComposite` holds.
const MOST_CONSTITUENTS: usize = INSTRUCTION_WORDS - 3;

impl Exporter<'_> {
    /// The id that an attribute stands for. An array is a composite of the `expected` type.
    #[inline]
    pub(super) fn reference(&mut self, attr: Attr, expected: Option<Type>) -> Result<Id> {
        match *self.ir.attr_data(attr) {
            AttrData::Int { ty, value } => self.scalar(ty, value as u128),
            AttrData::Float { ty, bits } => self.scalar(ty, bits.into()),
            AttrData::Dense { ty, ref bits }
                if self.ir.as_vector_type(expected.unwrap_or(ty)).is_some_and(|it| it.0 <= 4) =>
            {
                self.dense(expected.unwrap_or(ty), bits, component(self.ir, ty))
            }
            _ => self.other_reference(attr, expected),
        }
    }

    /// The same for what is worth remembering.
    fn other_reference(&mut self, attr: Attr, expected: Option<Type>) -> Result<Id> {
        if let Some(&id) = self.known.constants.get(&(attr, expected)) {
            return Ok(id);
        }
        let id = match (self.ir.attr_data(attr), expected) {
            (AttrData::Symbol { root, .. }, Some(_)) => return self.defined_symbol(*root),
            (AttrData::Symbol { root, .. }, None) => return self.symbol_id(*root),
            (AttrData::Type(ty), _) => return self.type_id(*ty),
            (AttrData::String(text), _) => return self.string_id(*text),
            (AttrData::SpirvEnum { value, .. } | AttrData::Enum { value, .. }, _) => {
                self.word_constant(*value, false)?
            }
            (AttrData::Dense { ty, bits }, _) => {
                self.dense(expected.unwrap_or(*ty), bits, component(self.ir, *ty))?
            }
            (AttrData::Array(items), Some(ty)) => self.nested(|this| this.listed(ty, items))?,
            (AttrData::Unit, Some(ty)) => self.null(ty)?,
            _ => return Err(self.unexpected(attr, "a constant, a symbol, a type or a string")),
        };
        self.known.constants.insert((attr, expected), id);
        Ok(id)
    }

    pub(super) fn string_id(&mut self, text: Ident) -> Result<Id> {
        if let Some(&id) = self.known.strings.get(&text) {
            return Ok(id);
        }
        let id = self.shared_text(ModuleSection::Sources, Opcode::String, self.ir.bytes(text))?;
        self.known.strings.insert(text, id);
        Ok(id)
    }

    /// The constant with this opcode, type and operands.
    pub(super) fn shared_constant(&mut self, opcode: Opcode, ty: Id, rest: &[u32]) -> Result<Id> {
        let mut words = Words::new();
        [opcode.0.into(), ty].iter().chain(rest).for_each(|&word| words.push(word));
        let (id, is_new) = self.declaration_id(&words);
        words[..2].copy_from_slice(&[ty, id]);
        if is_new { self.emit_global(opcode, &words).map(|()| id) } else { Ok(id) }
    }

    /// Writes a module-level instruction, in several parts if it is a composite that needs them.
    pub(super) fn emit_global(&mut self, opcode: Opcode, words: &[u32]) -> Result<()> {
        let continued = match opcode {
            Opcode::ConstantComposite => Opcode::ConstantCompositeContinuedINTEL,
            Opcode::SpecConstantComposite => Opcode::SpecConstantCompositeContinuedINTEL,
            _ => return self.emit(ModuleSection::Globals, opcode, words),
        };
        self.check_length(words.len().saturating_sub(2))?;
        self.emit_continued(opcode, continued, words)
    }

    pub(super) fn emit_continued(
        &mut self,
        first: Opcode,
        rest: Opcode,
        words: &[u32],
    ) -> Result<()> {
        let opcodes = std::iter::once(first).chain(std::iter::repeat(rest));
        let mut parts = opcodes.zip(words.chunks(INSTRUCTION_WORDS - 1));
        parts.try_for_each(|(opcode, part)| self.emit(ModuleSection::Globals, opcode, part))
    }

    pub(super) fn check_length(&self, count: usize) -> Result<()> {
        if count <= MOST_CONSTITUENTS || self.declares(Capability::LongCompositesINTEL) {
            return Ok(());
        }
        let message = format!(
            "has a constant of {count} elements, over the {MOST_CONSTITUENTS} that one instruction holds"
        );
        Err(self.error(message).with_help(
            "put the data in a buffer, or require `LongCompositesINTEL`; if all elements are equal, \
             `ReplicatedCompositesEXT` will also do",
        ))
    }

    /// A 32-bit integer constant.
    pub(super) fn word_constant(&mut self, value: u32, is_signed: bool) -> Result<Id> {
        let ty = self.plain_type(Opcode::TypeInt, &[32, is_signed.into()])?;
        self.shared_constant(Opcode::Constant, ty, &[value])
    }

    /// The array that holds the shape of a tensor type.
    pub(super) fn shape_constant(&mut self, extents: &[Attr]) -> Result<Id> {
        let element = extents.first().and_then(|&first| self.ir.attr_type(first));
        let element = self.type_id(element.unwrap_or(Type::I32))?;
        let length = self.word_constant(extents.len() as u32, false)?;
        let ty = self.plain_type(Opcode::TypeArray, &[element, length])?;
        let ids = extents.iter().map(|&it| self.reference(it, None)).collect::<Result<Words>>()?;
        self.shared_constant(Opcode::ConstantComposite, ty, &ids)
    }

    /// Appends a number as a literal of type `ty`: extended to whole words as its sign says.
    pub(super) fn number(&self, ty: Type, bits: u128, words: &mut Words) -> Result<()> {
        let width = self.ir.bit_width(ty).filter(|width| (1..=u128::BITS).contains(width));
        let width = width.ok_or_else(|| {
            self.error(format!("needs a number, but has the type {}", self.ir.type_text(ty)))
        })?;
        let spare = u128::BITS - width;
        let bits = match self.ir.as_int_type(ty) {
            Some((_, Signedness::Signed)) => ((bits << spare) as i128 >> spare) as u128,
            _ => bits << spare >> spare,
        };
        (0..width.div_ceil(32)).for_each(|word| words.push((bits >> (32 * word)) as u32));
        Ok(())
    }

    pub(super) fn scalar(&mut self, ty: Type, bits: u128) -> Result<Id> {
        let (id, mut words) = (self.type_id(ty)?, Words::new());
        let opcode = match self.ir.bit_width(ty) {
            Some(1) if bits == 0 => Opcode::ConstantFalse,
            Some(1) => Opcode::ConstantTrue,
            _ => self.number(ty, bits, &mut words).map(|()| Opcode::Constant)?,
        };
        self.shared_constant(opcode, id, &words)
    }

    fn null(&mut self, ty: Type) -> Result<Id> {
        let ty = self.type_id(ty)?;
        self.shared_constant(Opcode::ConstantNull, ty, &[])
    }

    /// A constant of type `ty` from the bits of all its scalars, or of one that is repeated.
    fn dense(&mut self, ty: Type, bits: &[u64], scalar: Type) -> Result<Id> {
        if let Some((element, extents)) = as_tensor(self.ir, ty).filter(|it| it.0 == scalar) {
            return self.tensor(element, extents, bits);
        }
        let Some(first) = member_type(self.ir, ty, 0) else {
            return match *bits {
                [bits] if self.type_id(ty)? == self.type_id(scalar)? => {
                    self.scalar(ty, bits.into())
                }
                _ => Err(self.mismatch(ty)),
            };
        };
        // A cooperative matrix has no fixed count, and is made from one value.
        let count = member_count(self.ir, ty).unwrap_or(1) as usize;
        if let [only] = bits {
            let member = self.nested(|this| this.dense(first, bits, scalar))?;
            return self.repeated(ty, member, count, *only == 0);
        }
        if count == 0 || bits.is_empty() || !bits.len().is_multiple_of(count) {
            return Err(self.mismatch(ty));
        }
        self.check_length(count)?;
        let mut ids = Words::new();
        for part in bits.chunks(bits.len() / count) {
            ids.push(match *part {
                [bits] if first == scalar => self.scalar(first, bits.into())?,
                _ => self.nested(|this| this.dense(first, part, scalar))?,
            });
        }
        self.composite(ty, &ids)
    }

    fn listed(&mut self, ty: Type, items: &[Attr]) -> Result<Id> {
        let mut ids = Words::new();
        for (&item, index) in items.iter().zip(0..) {
            let member = member_type(self.ir, ty, index).ok_or_else(|| self.mismatch(ty))?;
            ids.push(self.reference(item, Some(member))?);
        }
        match items {
            [first, rest @ ..] if rest.iter().all(|item| item == first) => {
                self.repeated(ty, ids[0], items.len(), self.is_zero(*first))
            }
            _ => self.composite(ty, &ids),
        }
    }

    fn is_zero(&self, attr: Attr) -> bool {
        match self.ir.attr_data(attr) {
            AttrData::Unit | AttrData::Int { value: 0, .. } | AttrData::Float { bits: 0, .. } => {
                true
            }
            AttrData::Dense { bits, .. } => **bits == [0],
            AttrData::Array(items) => {
                items.iter().all(|it| *it == items[0])
                    && items.first().is_some_and(|&it| self.is_zero(it))
            }
            _ => false,
        }
    }

    /// A composite of equal members. One that is too long to spell out has two shorter forms.
    fn repeated(&mut self, ty: Type, member: Id, count: usize, is_zero: bool) -> Result<Id> {
        if count > MOST_CONSTITUENTS && is_zero {
            return self.null(ty);
        }
        if count > MOST_CONSTITUENTS && self.declares(Capability::ReplicatedCompositesEXT) {
            let ty = self.type_id(ty)?;
            return self.shared_constant(Opcode::ConstantCompositeReplicateEXT, ty, &[member]);
        }
        self.check_length(count)?;
        if count > spirelet_ir::limits::CONSTANT_ELEMENTS {
            let limit = spirelet_ir::limits::CONSTANT_ELEMENTS;
            return Err(self.error(format!("has a constant over the limit of {limit} elements")));
        }
        self.composite(ty, &vec![member; count])
    }

    fn composite(&mut self, ty: Type, members: &[Id]) -> Result<Id> {
        let ty = self.type_id(ty)?;
        self.shared_constant(Opcode::ConstantComposite, ty, members)
    }

    fn mismatch(&self, ty: Type) -> spirelet_ir::Error {
        self.error(format!("has a value that does not fit the type {}", self.ir.type_text(ty)))
    }
}
