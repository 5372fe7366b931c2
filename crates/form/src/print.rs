//! Printing an op by its form.

use smallvec::SmallVec;
use spirelet_ir::{Dict, Ir, Op, Printer};

use crate::slots::Division;
use crate::template::TemplateStep as Step;
use crate::{Content, Notation, OpFormat, SEGMENT_SIZES, SlotType, print_mixed};

impl OpFormat {
    /// Prints what follows the name of an op, or gives `None` if the custom form cannot say it all.
    #[inline]
    pub fn print(&self, p: &mut Printer<'_>, op: Op) -> Option<()> {
        let values = Division::new(p.ir, op, self).filter(|_| self.miscount(p.ir, op).is_none())?;
        match self.form.text {
            Notation::Custom(syntax) => (syntax.print)(p, op),
            Notation::Template(_) => self.print_steps(p, op, &values),
        }
    }

    fn print_steps(&self, p: &mut Printer<'_>, op: Op, values: &Division<'_>) -> Option<()> {
        let (ir, form, script) = (p.ir, &self.form, &self.script);
        self.has_implied_types(ir, values).then_some(())?;
        if !script.has_attributes {
            p.note_all_but(op, &self.spoken_for(ir, op))?;
        }
        let (mut next, mut edges, mut after_space) = (0, 0, false);
        while let Some(&step) = script.steps().get(next) {
            next += 1;
            match step {
                Step::Gap if after_space => {}
                Step::Stray if p.is_readable() => continue,
                Step::Space | Step::Gap | Step::Stray => _ = p.text(" "),
                Step::Comma => _ = p.text(", "),
                Step::Colon => _ = p.text(" : "),
                Step::Word(start, end) | Step::Punctuation(start, end) => {
                    p.text(script.text(start, end));
                }
                Step::Values(slot) if usize::from(slot) >= form.operands.len() => {}
                Step::Values(slot) => match *values.operands(slot.into()) {
                    [only] => _ = p.value(only),
                    ref several => _ = p.values(several),
                },
                Step::Types(slot) if values.range(slot.into()).len() == 1 => {
                    p.ty(values.ty(slot.into()));
                }
                Step::Types(slot) => _ = p.types(values.types(slot.into())),
                Step::Property(number) => match &form.properties[usize::from(number)] {
                    property if matches!(property.content, Content::Mixed(_)) => {
                        print_mixed(p, ["[", "]"], self.mixed(ir, op, property.name));
                    }
                    property => property.content.print(p, property.get(ir, op)?)?,
                },
                Step::Signature => _ = p.op_type(op),
                Step::Attributes if ir.attrs(op) == Dict::EMPTY => {}
                Step::Attributes => _ = p.attr_dict(op, &self.spoken_for(ir, op)),
                Step::Edge => {
                    p.edge(ir.edges(op).nth(edges)?);
                    edges += 1;
                }
                Step::Region => _ = p.full_region(*ir.regions(op).first()?),
                Step::Optional { anchor, end } => {
                    let is_there = match script.steps()[usize::from(anchor)] {
                        Step::Property(number) => {
                            form.properties[usize::from(number)].is_set(ir, op)
                        }
                        Step::Values(slot) | Step::Types(slot) => {
                            !values.range(slot.into()).is_empty()
                        }
                        _ => false,
                    };
                    if !is_there {
                        next = end.into();
                    }
                    continue;
                }
            }
            after_space = matches!(step, Step::Space | Step::Gap | Step::Stray);
        }
        Some(())
    }

    /// Whether the parser would find each type that the template leaves out.
    #[inline]
    fn has_implied_types(&self, ir: &Ir, values: &Division<'_>) -> bool {
        (0..self.form.slot_count()).all(|slot| match self.form.slot(slot).ty {
            _ if self.script.typed & 1 << slot != 0 => true,
            SlotType::In(_) => true,
            rule => {
                let source = values.ty(self.script.sources[slot].into());
                values.types(slot).all(|ty| rule.holds(ir, source, ty))
            }
        })
    }

    /// The attributes that need no place in the dictionary.
    fn spoken_for(&self, ir: &Ir, op: Op) -> SmallVec<[&'static str; 8]> {
        let properties = self.form.properties.iter().enumerate();
        let shown =
            properties.filter(|&(at, it)| self.script.shown & 1 << at != 0 || !it.is_set(ir, op));
        shown.map(|(_, it)| it.name).chain(self.has_segments.then_some(SEGMENT_SIZES)).collect()
    }
}

/// Succeeds if the op has no attribute but `names`. It guards a syntax that has regions and no
/// dictionary. Any other leaves the rest to [a note](Printer::note_all_but).
#[inline]
pub fn has_only(ir: &Ir, op: Op, names: &[&str]) -> Option<()> {
    let is_named = |entry: &(_, _)| names.iter().any(|it| it.as_bytes() == ir.bytes(entry.0));
    ir.entries(ir.attrs(op)).iter().all(is_named).then_some(())
}
