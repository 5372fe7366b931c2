//! Reading an op by its form.
//!
//! The steps of a template collect operands and types by slot, in whatever order the text has them.
//! The operands are then resolved in the order of the slots, and each type that the text leaves out
//! follows from its slot's rule.

use smallvec::SmallVec;
use spirelet_ir::{Error, OpState, Parser, Result, Type, Types, Use, Uses};

use crate::slots::Multiplicity;
use crate::template::{MOST_WRITTEN, TemplateStep as Step};
use crate::verify::wrong_type;
use crate::{Content, Notation, OpFormat, SlotType, set_segments};

impl OpFormat {
    /// Reads what follows the name of an op in custom form.
    #[inline]
    pub fn parse(&self, p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
        match self.form.text {
            Notation::Custom(syntax) => (syntax.parse)(p, state)?,
            Notation::Template(_) => {
                let mut parts = WrittenParts::new(self);
                parts.read(p, state)?;
                parts
                    .resolve(p, state)
                    .map_err(|error| parts.wrong_class(p, state).unwrap_or(error))?;
            }
        }
        self.form.properties.iter().for_each(|property| property.add_default(p.ir, state));
        self.form.complete.map_or(Ok(()), |complete| complete(p, state))
    }
}

/// What the text has said so far.
struct WrittenParts<'a, 'f> {
    format: &'f OpFormat,
    uses: Uses<'a>,
    types: SmallVec<[Type; 8]>,
    /// For each slot, its range of `uses` and its range of `types`.
    use_ranges: [(u32, u32); MOST_WRITTEN],
    type_ranges: [(u32, u32); MOST_WRITTEN],
    /// A bit for each optional result that the text says is there.
    mentioned: u16,
    signature: Option<Types>,
}

impl<'a, 'f> WrittenParts<'a, 'f> {
    #[inline]
    fn new(format: &'f OpFormat) -> Self {
        let (uses, types, nothing) = (Uses::new(), SmallVec::new(), [(0, 0); MOST_WRITTEN]);
        let (use_ranges, type_ranges) = (nothing, nothing);
        Self { format, uses, types, use_ranges, type_ranges, mentioned: 0, signature: None }
    }

    #[inline]
    fn uses(&self, slot: usize) -> &[Use<'a>] {
        &self.uses[self.use_ranges[slot].0 as usize..self.use_ranges[slot].1 as usize]
    }

    #[inline]
    fn types(&self, slot: usize) -> &[Type] {
        &self.types[self.type_ranges[slot].0 as usize..self.type_ranges[slot].1 as usize]
    }

    #[inline]
    fn read(&mut self, p: &mut Parser<'a>, state: &mut OpState) -> Result<()> {
        let (form, script, mut next) = (&self.format.form, &self.format.script, 0);
        while let Some(&step) = script.steps().get(next) {
            next += 1;
            match step {
                Step::Space | Step::Gap | Step::Stray => {}
                Step::Comma => p.expect(",")?,
                Step::Colon => p.expect(":")?,
                Step::Word(start, end) => p.expect_keyword(script.text(start, end))?,
                Step::Punctuation(start, end) => p.expect(script.text(start, end))?,
                Step::Values(slot) => {
                    let first = self.uses.len() as u32;
                    match form.operands.get(usize::from(slot)).map(|it| it.count) {
                        None => self.mentioned |= 1 << slot,
                        Some(Multiplicity::Many) => self.uses.extend(p.operands()?),
                        Some(_) => self.uses.push(p.operand()?),
                    }
                    self.use_ranges[usize::from(slot)] = (first, self.uses.len() as u32);
                }
                Step::Types(slot) => {
                    let first = self.types.len() as u32;
                    match form.slot(slot.into()).count {
                        Multiplicity::Many => self.types.extend(p.types()?),
                        _ => self.types.push(p.ty()?),
                    }
                    self.type_ranges[usize::from(slot)] = (first, self.types.len() as u32);
                }
                Step::Property(number) => self.property(p, state, number)?,
                Step::Signature => {
                    let (inputs, results) = p.functional_type()?;
                    state.results.extend(results);
                    self.signature = Some(inputs);
                }
                Step::Attributes => p.attr_dict(state)?,
                Step::Edge => p.edge(state)?,
                Step::Region => state.regions.push(p.region(&[])?),
                Step::Optional { anchor, end } => {
                    let is_there = match script.steps()[usize::from(anchor)] {
                        Step::Types(slot) => !self.uses(slot.into()).is_empty(),
                        _ => self.is_next(p, next),
                    };
                    if !is_there {
                        next = end.into();
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether the text goes on with the step `at`. A comma alone does not tell.
    fn is_next(&self, p: &mut Parser<'a>, at: usize) -> bool {
        let script = &self.format.script;
        match script.steps()[at] {
            Step::Space | Step::Gap | Step::Stray => self.is_next(p, at + 1),
            Step::Comma if p.at(",") => {
                let comma = p.place();
                let follows = p.eat(",") && self.is_next(p, at + 1);
                p.rewind(comma);
                follows
            }
            Step::Colon => p.at(":"),
            Step::Word(start, end) => p.at_keyword(script.text(start, end)),
            Step::Punctuation(start, end) => p.at(script.text(start, end)),
            Step::Values(_) => p.peek() == b'%',
            Step::Property(number) => {
                self.format.form.properties[usize::from(number)].content.is_next(p)
            }
            _ => false,
        }
    }

    fn property(&mut self, p: &mut Parser<'a>, state: &mut OpState, number: u8) -> Result<()> {
        let (form, first) = (&self.format.form, self.uses.len() as u32);
        let property = &form.properties[usize::from(number)];
        state.set_attr(property.name, property.content.parse(p, &mut self.uses)?);
        if let Content::Mixed(name) = property.content
            && let Some(slot) = form.operands.iter().position(|slot| slot.name == name)
        {
            self.use_ranges[slot] = (first, self.uses.len() as u32);
        }
        Ok(())
    }

    #[inline]
    fn resolve(&self, p: &mut Parser<'a>, state: &mut OpState) -> Result<()> {
        let form = &self.format.form;
        let operands = 0..form.operands.len();
        if let Some(inputs) = &self.signature {
            let uses: Uses<'a> = operands.flat_map(|slot| self.uses(slot)).copied().collect();
            state.operands.extend(p.resolve_each(&uses, inputs)?);
            return Ok(());
        }
        for slot in operands.clone() {
            match (self.uses(slot), self.types(slot)) {
                (&[only], &[ty]) => state.operands.push(p.resolve(only, ty)?),
                (uses, []) => {
                    for &operand in uses {
                        let ty = self.implied(p, slot)?.unwrap_or(Type::NONE);
                        state.operands.push(p.resolve(operand, ty)?);
                    }
                }
                (uses, types) => state.operands.extend(p.resolve_each(uses, types)?),
            }
        }
        for slot in operands.end..form.slot_count() {
            match self.types(slot) {
                [] if form.slot(slot).is_single() || self.mentioned & 1 << slot != 0 => {
                    if let Some(ty) = self.implied(p, slot)? {
                        state.results.push(ty);
                    }
                }
                types => state.results.extend_from_slice(types),
            }
        }
        if self.format.has_segments {
            let sizes: Vec<usize> = operands.map(|slot| self.uses(slot).len()).collect();
            set_segments(p.ir, state, &sizes);
        }
        Ok(())
    }

    /// The type of a slot whose type is not written, unless that is left to `Form::complete`.
    #[inline]
    fn implied(&self, p: &mut Parser<'a>, slot: usize) -> Result<Option<Type>> {
        let from = usize::from(self.format.script.sources[slot]);
        let source = match self.types(from) {
            &[written, ..] => written,
            [] if from == slot => Type::NONE,
            [] => self.implied_source(p, from)?,
        };
        let rule = self.format.form.slot(slot).ty;
        match (rule.implied(p.ir, source), rule) {
            (None, SlotType::PartOf(part, _)) => {
                Err(Error::new(format!("`{}` has no {}", p.ir.type_text(source), part.text)))
            }
            (implied, _) => Ok(implied),
        }
    }

    #[inline(never)]
    fn implied_source(&self, p: &mut Parser<'a>, slot: usize) -> Result<Type> {
        Ok(self.implied(p, slot)?.unwrap_or(Type::NONE))
    }

    /// A written type of the wrong class explains more than the errors that follow from it.
    #[cold]
    fn wrong_class(&self, p: &Parser<'a>, state: &OpState) -> Option<Error> {
        (0..self.format.form.slot_count()).find_map(|number| {
            let slot = self.format.form.slot(number);
            let SlotType::In(class) = slot.ty else { return None };
            let wrong = self.types(number).iter().find(|&&ty| !(class.holds)(p.ir, ty))?;
            Some(wrong_type(p.ir, state.kind, slot, class.text, *wrong))
        })
    }
}
