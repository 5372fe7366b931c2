//! Encodes the operands of any instruction, as its signature says.

use std::slice::Iter;

use smallvec::smallvec;
use spirelet_dialect::signature::{Appearance, OperandSpec, SIGNED_CONSTANTS};
use spirelet_dialect::{enums, op, types};
use spirelet_grammar::{
    Category, Class, ExtSet, Instruction, MemoryAccess, ModuleSection, Opcode, OperandKind,
    Quantifier,
};
use spirelet_ir::{Attr, AttrData, Dict, Op, Result, Type, Value, ValueDef};
use spirelet_words::Id;

use super::sections::push_string;
use super::{Exporter, Words};
use crate::classes::all_slots;
use crate::names::{FORWARD_REFS, IMPORT_NAME};

/// What an instruction's operands are taken from.
struct OperandSources<'a> {
    attrs: Dict,
    values: Iter<'a, Value>,
    result_type: Type,
    /// Whether the operands make up a constant of the result type.
    are_constituents: bool,
    value_words: ValueWords,
}

/// A bit for each of an instruction's first words that is the id of an SSA operand.
type ValueWords = u32;

impl<'a> Exporter<'a> {
    /// Appends the words of the current op as `instruction`, with `result` as the result id.
    pub(super) fn instruction(
        &mut self,
        instruction: Instruction,
        result_type: Type,
        result: Id,
        words: &mut Words,
    ) -> Result<(Opcode, ValueWords)> {
        let mut opcode = instruction.opcode();
        if instruction.has_result_type() {
            words.push(self.type_id(result_type)?);
        }
        if instruction.has_result() {
            words.push(result);
        }
        if opcode == Opcode::ExtInst {
            words.push(self.import_id(instruction)?);
            words.extend(instruction.set().map(|_| instruction.number()));
            if self.ir.attr(self.op, FORWARD_REFS).is_some() {
                opcode = Opcode::ExtInstWithForwardRefsKHR;
            }
        }
        if let (Opcode::MaskedGatherINTEL | Opcode::MaskedScatterINTEL, &[a, b, c, d]) =
            (opcode, self.ir.operands(self.op))
        {
            return self.masked_access(opcode, [a, b, c, d], words).map(|()| (opcode, 0));
        }
        self.operands(instruction, result_type, words).map(|value_words| (opcode, value_words))
    }

    /// MLIR gives these the alignment as a value, and puts what a scatter stores last.
    fn masked_access(
        &mut self,
        opcode: Opcode,
        operands: [Value; 4],
        words: &mut Words,
    ) -> Result<()> {
        let [pointers, alignment, mask, values] = operands;
        let constant =
            self.ir.defining_op(alignment).filter(|&it| self.ir.kind(it) == op::Constant);
        let alignment = constant.and_then(|it| self.ir.attr(it, "value"));
        let alignment = alignment.ok_or_else(|| self.error("needs a constant as its alignment"))?;
        let mut all = [
            self.value_id(pointers)?,
            self.word(alignment)?,
            self.value_id(mask)?,
            self.value_id(values)?,
        ];
        all.rotate_right(usize::from(opcode == Opcode::MaskedScatterINTEL));
        words.extend(all);
        Ok(())
    }

    fn import_id(&mut self, instruction: Instruction) -> Result<Id> {
        match (self.ir.attr(self.op, IMPORT_NAME), instruction.set()) {
            (None, Some(set)) => self.set_id(set),
            _ => self.import_named(self.text(self.required(IMPORT_NAME)?)?),
        }
    }

    #[inline]
    pub(super) fn set_id(&mut self, set: ExtSet) -> Result<Id> {
        if let Some(&id @ 1..) = self.known.import_ids.get(set as usize) {
            return Ok(id);
        }
        let revision = self.declared.revisions.get(&set).map(|&name| self.ir.bytes(name));
        let id = self.import_named(revision.unwrap_or(set.import_name().as_bytes()))?;
        self.known.import_ids.resize(ExtSet::all().count(), 0);
        self.known.import_ids[set as usize] = id;
        Ok(id)
    }

    pub(super) fn import_named(&mut self, name: &[u8]) -> Result<Id> {
        self.shared_text(ModuleSection::Imports, Opcode::ExtInstImport, name)
    }

    /// The instruction with this opcode whose only operand is `text`.
    pub(super) fn shared_text(
        &mut self,
        part: ModuleSection,
        opcode: Opcode,
        text: &[u8],
    ) -> Result<Id> {
        let mut words = smallvec![opcode.0.into()];
        self.string(text, &mut words)?;
        let (id, is_new) = self.declaration_id(&words);
        words[0] = id;
        if is_new { self.emit(part, opcode, &words).map(|()| id) } else { Ok(id) }
    }

    /// Appends the operands that follow the result id, or an extended instruction's number.
    #[inline]
    pub(super) fn operands(
        &mut self,
        instruction: Instruction,
        result_type: Type,
        words: &mut Words,
    ) -> Result<ValueWords> {
        let (attrs, values) = (self.ir.attrs(self.op), self.ir.operands(self.op));
        let are_constituents = instruction.class() == Class::ConstantCreation;
        let mut inputs = OperandSources {
            attrs,
            values: values.iter(),
            result_type,
            are_constituents,
            value_words: 0,
        };
        let mut skipped = None;
        for slot in all_slots(instruction) {
            let before = words.len();
            self.slot(&slot, &mut inputs, words)?;
            match skipped {
                _ if words.len() == before => skipped = skipped.or(Some(slot.name)),
                Some(name) => {
                    return Err(self.error(format!("has `{}` but no `{name}`", slot.name)));
                }
                None => {}
            }
        }
        match inputs.values.len() {
            0 => Ok(inputs.value_words),
            extra => {
                let (found, wanted) = (values.len(), values.len() - extra);
                Err(self.error(format!("has too many operands: expected {wanted}, found {found}")))
            }
        }
    }

    fn slot(
        &mut self,
        slot: &OperandSpec,
        inputs: &mut OperandSources<'a>,
        words: &mut Words,
    ) -> Result<()> {
        let Some(attr) = self.ir.lookup(inputs.attrs, slot.name) else {
            return self.slot_without_attribute(slot, inputs, words);
        };
        if slot.quantifier == Quantifier::Variadic {
            for (index, &item) in self.items(attr)?.iter().enumerate() {
                match self.member_of(inputs, index) {
                    None if item == Attr::UNIT => self.next_value(slot.name, inputs, words)?,
                    expected => self.attribute(slot.kind, item, expected, words)?,
                }
            }
            return Ok(());
        }
        match (slot.form, slot.kind.category()) {
            (Appearance::Enumerant(kind), _) if self.is_signed(inputs.attrs, slot.name) => {
                let value = self.enumerant(kind, attr)?;
                words.push(self.word_constant(value, true)?);
            }
            (_, Category::ValueEnum | Category::BitEnum) => {
                let value = self.enumerant(slot.kind, attr)?;
                words.push(value);
                self.parameters(slot, value, inputs, words)?;
            }
            _ if slot.kind == OperandKind::LiteralContextDependentNumber => {
                self.attribute(slot.kind, attr, Some(inputs.result_type), words)?
            }
            _ => self.attribute(slot.kind, attr, self.member_of(inputs, 0), words)?,
        }
        Ok(())
    }

    fn slot_without_attribute(
        &mut self,
        slot: &OperandSpec,
        inputs: &mut OperandSources<'a>,
        words: &mut Words,
    ) -> Result<()> {
        if slot.form == Appearance::ResultStorageClass {
            let class = types::storage_class(self.ir, inputs.result_type);
            words.push(class.ok_or_else(|| self.error("needs a pointer as its result"))?.0);
            return Ok(());
        }
        let count = match (slot.quantifier, slot.is_id()) {
            (Quantifier::One, false) => return self.required(slot.name).map(|_| ()),
            (_, false) => 0,
            (Quantifier::One, true) => 1,
            (Quantifier::Optional, true) => inputs.values.len().min(1),
            (Quantifier::Variadic, true) => inputs.values.len(),
        };
        (0..count).try_for_each(|_| self.next_value(slot.name, inputs, words))
    }

    fn member_of(&self, inputs: &OperandSources<'a>, index: usize) -> Option<Type> {
        inputs
            .are_constituents
            .then(|| types::member_type(self.ir, inputs.result_type, index as u32))?
    }

    fn is_signed(&self, attrs: Dict, name: &str) -> bool {
        let names = self.ir.lookup(attrs, SIGNED_CONSTANTS).and_then(|it| self.ir.as_array(it));
        let mut names = names.into_iter().flatten().filter_map(|&it| self.ir.as_string(it));
        names.any(|it| self.ir.bytes(it) == name.as_bytes())
    }

    fn next_value(
        &mut self,
        name: &str,
        inputs: &mut OperandSources<'a>,
        words: &mut Words,
    ) -> Result<()> {
        let value = inputs.values.next();
        let value = value.ok_or_else(|| self.error(format!("lacks its operand `{name}`")))?;
        inputs.value_words |= 1u32.checked_shl(words.len() as u32).unwrap_or(0);
        words.push(self.value_id(*value)?);
        Ok(())
    }

    /// Appends the parameters of the enumerants that `value` selects.
    fn parameters(
        &mut self,
        slot: &OperandSpec,
        value: u32,
        inputs: &mut OperandSources<'a>,
        words: &mut Words,
    ) -> Result<()> {
        let list = slot.parameters_name().unwrap_or_default();
        let listed = self.ir.lookup(inputs.attrs, list).map(|it| self.items(it)).transpose()?;
        let mut listed = listed.unwrap_or_default().iter().copied();
        for enumerant in slot.kind.selected(value) {
            let is_aligned = enumerant.value == MemoryAccess::Aligned.0;
            for parameter in enumerant.parameters {
                let attr = match slot.alignment_name() {
                    Some(name) if is_aligned => Some(self.required(name)?),
                    _ => listed.next().filter(|&item| item != Attr::UNIT),
                };
                match attr {
                    Some(attr) => self.attribute(parameter.kind, attr, None, words)?,
                    None if parameter.kind.category() == Category::Id => {
                        self.next_value(enumerant.name, inputs, words)?
                    }
                    None => {
                        let (name, count) = (enumerant.name, enumerant.parameters.len());
                        return Err(self.error(format!("needs {count} `{list}` for {name}")));
                    }
                }
            }
        }
        match listed.next() {
            Some(extra) => Err(self.unexpected(extra, format!("the end of `{list}`"))),
            None => Ok(()),
        }
    }

    /// Appends one operand that an attribute spells.
    pub(super) fn attribute(
        &mut self,
        kind: OperandKind,
        attr: Attr,
        expected: Option<Type>,
        words: &mut Words,
    ) -> Result<()> {
        match (kind.category(), kind, self.ir.attr_data(attr)) {
            (Category::Id | Category::Composite, ..) => words.push(self.reference(attr, expected)?),
            (Category::ValueEnum | Category::BitEnum, ..) => {
                words.push(self.enumerant(kind, attr)?)
            }
            (_, OperandKind::LiteralString, _) => self.string(self.text(attr)?, words)?,
            (_, OperandKind::LiteralContextDependentNumber, &AttrData::Int { ty, value }) => {
                self.number(expected.unwrap_or(ty), value as u128, words)?
            }
            (_, OperandKind::LiteralContextDependentNumber, &AttrData::Float { ty, bits }) => {
                self.number(expected.unwrap_or(ty), bits.into(), words)?
            }
            (_, OperandKind::LiteralContextDependentNumber, AttrData::Array(items)) => {
                items.iter().try_for_each(|&item| self.word(item).map(|word| words.push(word)))?
            }
            (_, OperandKind::LiteralFloat, &AttrData::Float { ty: Type::F32, bits }) => {
                words.push(bits as u32)
            }
            (_, OperandKind::LiteralFloat, _) => return Err(self.unexpected(attr, "an `f32`")),
            _ => words.push(self.word(attr)?),
        }
        Ok(())
    }

    pub(super) fn word(&self, attr: Attr) -> Result<u32> {
        match *self.ir.attr_data(attr) {
            AttrData::Int { value, .. } if (i32::MIN.into()..=u32::MAX.into()).contains(&value) => {
                Ok(value as u32)
            }
            _ => Err(self.unexpected(attr, "a 32-bit integer")),
        }
    }

    /// An enumerant or a mask: from its attribute, its number, or a string such as `"A|B"`.
    pub(super) fn enumerant(&self, wanted: OperandKind, attr: Attr) -> Result<u32> {
        let unexpected = || self.unexpected(attr, format!("a {wanted}"));
        match *self.ir.attr_data(attr) {
            AttrData::SpirvEnum { kind, value } if kind == wanted => Ok(value),
            AttrData::Int { .. } => self.word(attr),
            AttrData::String(text) => self.ir.text(text).split('|').try_fold(0, |mask, name| {
                let value = wanted.by_name(name).map(|it| it.value);
                let value = value.or_else(|| enums::value(wanted, name));
                let names = wanted.enumerants().iter().map(|it| it.name);
                value.map(|it| mask | it).ok_or_else(|| unexpected().suggest(name, names))
            }),
            _ => Err(unexpected()),
        }
    }

    pub(super) fn items(&self, attr: Attr) -> Result<&'a [Attr]> {
        self.ir.as_array(attr).ok_or_else(|| self.unexpected(attr, "an array"))
    }

    pub(super) fn text(&self, attr: Attr) -> Result<&'a [u8]> {
        let text = self.ir.as_string(attr).ok_or_else(|| self.unexpected(attr, "a string"))?;
        Ok(self.ir.bytes(text))
    }

    pub(super) fn string(&self, text: &[u8], words: &mut Words) -> Result<()> {
        if text.contains(&0) {
            return Err(self.error("has a name or a string with a zero byte, which would end it"));
        }
        push_string(words, text);
        Ok(())
    }

    #[inline]
    pub(super) fn value_id(&mut self, value: Value) -> Result<Id> {
        match self.value_ids[value.index()] {
            0 => self.first_value_id(value),
            id => Ok(id),
        }
    }

    /// The id of a value that is met for the first time, which may be before its definition.
    fn first_value_id(&mut self, value: Value) -> Result<Id> {
        let origin = self.yielded_origin(value)?;
        if self.value_ids[origin.index()] == 0 {
            let user = self.op;
            self.op = self.ir.defining_op(origin).unwrap_or(user);
            let shared = match self.ir.defining_op(origin) {
                Some(op) => self.nested(|this| this.shared_value(op))?,
                None => None,
            };
            self.op = user;
            self.value_ids[origin.index()] = shared.unwrap_or_else(|| self.out.fresh_id());
        }
        self.value_ids[value.index()] = self.value_ids[origin.index()];
        Ok(self.value_ids[value.index()])
    }

    /// The value behind the result of a selection or a loop, and any other value itself.
    fn yielded_origin(&self, mut value: Value) -> Result<Value> {
        for _ in 0..self.ir.value_count() {
            let ValueDef::Result(op, number) = self.ir.value_def(value) else { return Ok(value) };
            let is_construct = matches!(self.ir.kind(op), op::mlir::Selection | op::mlir::Loop);
            if !is_construct || self.value_ids[value.index()] != 0 {
                return Ok(value);
            }
            let yielded = self.last_op_in(op).and_then(|it| self.ir.operands(it).get(number));
            value = *yielded.ok_or_else(|| self.ir.error(op, "has more results than it yields"))?;
        }
        Err(self.error("uses a value that is defined in terms of itself"))
    }

    fn last_op_in(&self, op: Op) -> Option<Op> {
        self.ir.last_op(*self.ir.blocks(*self.ir.regions(op).first()?).last()?)
    }
}
