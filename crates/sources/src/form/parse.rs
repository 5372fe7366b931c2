//! Reading an op by its form's template.

use smallvec::SmallVec;
use spirelet_ir::{Error, OpState, Parser, Result, Type, Types, Uses};

use super::template::{Piece, pieces};
use super::{Count, Form, Kind, Slot, Text, TypeRule, set_segments, verify};
use crate::{gpu, shapes};

pub(super) fn op(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let form = crate::table::form(state.kind);
    match form.text {
        Text::Custom(syntax) => (syntax.parse)(p, state)?,
        Text::Template(template) => {
            let slots = form.slots().map(|_| Written::default()).collect();
            let mut reader = Reader { form, slots, signature: None };
            reader.read(p, state, template)?;
            reader.resolve(p, state)?;
        }
    }
    for property in form.properties {
        if state.get_attr(p.ir, property.name).is_none() {
            state.set_attr(property.name, property.default(p.ir));
        }
    }
    form.complete.map_or(Ok(()), |complete| complete(p, state))
}

/// What the text says about one slot.
#[derive(Default)]
struct Written<'a> {
    uses: Uses<'a>,
    types: Option<Types>,
    is_mentioned: bool,
}

struct Reader<'a> {
    form: &'static Form,
    slots: SmallVec<[Written<'a>; 4]>,
    signature: Option<(Types, Types)>,
}

impl<'a> Reader<'a> {
    fn read(&mut self, p: &mut Parser<'a>, state: &mut OpState, text: &'static str) -> Result<()> {
        for piece in pieces(text) {
            match piece {
                Piece::Space | Piece::Gap => {}
                Piece::Word(word) => p.expect_keyword(word)?,
                Piece::Punctuation(mark) => p.expect(mark)?,
                Piece::Item(name) => self.item(p, state, name)?,
                Piece::Types(name) => self.types(p, name)?,
                Piece::Signature => self.signature = Some(p.functional_type()?),
                Piece::Attributes => p.attr_dict(state)?,
                Piece::Edge => p.edge(state)?,
                Piece::Region => state.regions.push(p.region(&[])?),
                Piece::Optional(part) if self.is_next(p, part) => self.read(p, state, part)?,
                Piece::Optional(_) => {}
            }
        }
        Ok(())
    }

    fn is_next(&self, p: &mut Parser<'a>, part: &'static str) -> bool {
        match pieces(part).find(|piece| !matches!(piece, Piece::Space | Piece::Gap)) {
            Some(Piece::Word(word)) => p.at_keyword(word),
            Some(Piece::Punctuation(mark)) => p.at(mark),
            Some(Piece::Item(name)) => match self.form.property(name) {
                Some(property) => property.kind.is_next(p),
                None => p.at("%"),
            },
            _ => false,
        }
    }

    fn slot(&mut self, name: &str) -> Result<(usize, &'static Slot)> {
        let found = self.form.slots().enumerate().find(|(_, slot)| slot.name == name);
        found.ok_or_else(|| Error::new(format!("the op's template names no slot: `{name}`")))
    }

    fn item(&mut self, p: &mut Parser<'a>, state: &mut OpState, name: &str) -> Result<()> {
        if let Some(property) = self.form.property(name) {
            let mut uses = Uses::new();
            state.set_attr(property.name, property.kind.parse(p, &mut uses)?);
            if let Kind::Mixed(slot) = property.kind {
                let (number, _) = self.slot(slot)?;
                self.slots[number].uses = uses;
            }
            return Ok(());
        }
        let (number, slot) = self.slot(name)?;
        let written = &mut self.slots[number];
        match slot.count {
            _ if number >= self.form.operands.len() => written.is_mentioned = true,
            Count::Many => written.uses = p.operands()?,
            _ => written.uses.push(p.operand()?),
        }
        Ok(())
    }

    fn types(&mut self, p: &mut Parser<'a>, name: &str) -> Result<()> {
        let (number, slot) = self.slot(name)?;
        let types = if slot.count == Count::Many { p.types()? } else { [p.ty()?][..].into() };
        self.slots[number].types = Some(types);
        Ok(())
    }

    fn resolve(&mut self, p: &mut Parser<'a>, state: &mut OpState) -> Result<()> {
        let operand_slots = self.form.operands.len();
        if let Some((inputs, results)) = self.signature.take() {
            let uses: Uses<'a> = self.slots.iter().flat_map(|it| it.uses.iter().copied()).collect();
            state.operands.extend(p.resolve_each(&uses, &inputs)?);
            state.results.extend(results);
            return Ok(());
        }
        self.check_classes(p, state)?;
        for (number, (slot, written)) in self.form.slots().zip(&self.slots).enumerate() {
            match (&written.types, number < operand_slots) {
                (Some(types), true) => state.operands.extend(p.resolve_each(&written.uses, types)?),
                (Some(types), false) => state.results.extend_from_slice(types),
                (None, true) if !written.uses.is_empty() => {
                    let ty = self.infer(p, slot.ty).unwrap_or(Type::NONE);
                    state.operands.extend(p.resolve_all(&written.uses, ty)?);
                }
                (None, false) if slot.count == Count::One || written.is_mentioned => {
                    state.results.extend(self.infer(p, slot.ty));
                }
                (None, _) => {}
            }
        }
        if self.form.has_segments() {
            let sizes = self.slots[..operand_slots].iter().map(|written| written.uses.len());
            set_segments(p.ir, state, &sizes.collect::<SmallVec<[usize; 4]>>());
        }
        Ok(())
    }

    /// A wrong written type is reported as such, before other types are inferred from it.
    fn check_classes(&self, p: &Parser<'a>, state: &OpState) -> Result<()> {
        for (slot, written) in self.form.slots().zip(&self.slots) {
            for &ty in written.types.iter().flatten() {
                verify::check_class(p.ir, state.kind, slot, ty)?;
            }
        }
        Ok(())
    }

    fn infer(&self, p: &mut Parser<'a>, rule: TypeRule) -> Option<Type> {
        let mut type_in = |name| {
            let number = self.form.slot_number(name)?;
            match &self.slots[number].types {
                Some(types) => types.first().copied(),
                None => self.infer(p, self.form.slots().nth(number)?.ty),
            }
        };
        match rule {
            TypeRule::In(_) => None,
            TypeRule::Is(ty) => Some(ty),
            TypeRule::Same(name) => type_in(name),
            TypeRule::ElementOf(name) => type_in(name).map(|ty| shapes::element(p.ir, ty)),
            TypeRule::BoolsOf(name) => type_in(name).map(|ty| p.ir.with_element_type(ty, Type::I1)),
            TypeRule::Token => Some(p.ir.intern_type(gpu::token())),
        }
    }
}
