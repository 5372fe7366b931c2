//! Printing an op by its form's template.

use smallvec::SmallVec;
use spirelet_ir::{Op, Printer};

use super::slots::Groups;
use super::template::{Piece, pieces};
use super::{Form, SEGMENT_SIZES, Text, verify};

/// An op that breaks its rules keeps the generic form, since its own would not read back.
pub(super) fn op(p: &mut Printer<'_>, op: Op) -> Option<()> {
    verify::op(p.ir, op).ok()?;
    let form = crate::table::form(p.ir.kind(op));
    match form.text {
        Text::Custom(syntax) => (syntax.print)(p, op),
        Text::Template(template) => {
            let groups = Groups::new(p.ir, op, form)?;
            Writer { op, form, template, groups, edges: 0, after_space: false }.write(p, template)
        }
    }
}

struct Writer {
    op: Op,
    form: &'static Form,
    template: &'static str,
    groups: Groups,
    /// How many edges are printed so far.
    edges: usize,
    after_space: bool,
}

impl Writer {
    fn write(&mut self, p: &mut Printer<'_>, text: &'static str) -> Option<()> {
        let (ir, op) = (p.ir, self.op);
        for piece in pieces(text) {
            match piece {
                Piece::Gap if self.after_space => {}
                Piece::Space | Piece::Gap => _ = p.text(" "),
                Piece::Word(text) | Piece::Punctuation(text) => _ = p.text(text),
                Piece::Item(name) => self.item(p, name)?,
                Piece::Types(name) => {
                    p.types(ir.types_of(self.groups.get(self.form.slot_number(name)?)));
                }
                Piece::Signature => _ = p.op_type(op),
                Piece::Attributes => self.attributes(p),
                Piece::Edge => {
                    p.edge(ir.edges(op).nth(self.edges)?);
                    self.edges += 1;
                }
                Piece::Region => _ = p.full_region(*ir.regions(op).first()?),
                Piece::Optional(part) if self.is_present(p, part)? => self.write(p, part)?,
                Piece::Optional(_) => continue,
            }
            self.after_space = matches!(piece, Piece::Space | Piece::Gap);
        }
        Some(())
    }

    fn item(&self, p: &mut Printer<'_>, name: &str) -> Option<()> {
        if let Some(property) = self.form.property(name) {
            return property.print(p, self.op);
        }
        let number = self.form.slot_number(name)?;
        if number < self.form.operands.len() {
            p.values(self.groups.get(number));
        }
        Some(())
    }

    fn is_present(&self, p: &Printer<'_>, part: &'static str) -> Option<bool> {
        let name = pieces(part).find_map(|piece| match piece {
            Piece::Item(name) => Some(name),
            _ => None,
        })?;
        Some(match self.form.property(name) {
            Some(property) => property.is_set(p.ir, self.op),
            None => !self.groups.get(self.form.slot_number(name)?).is_empty(),
        })
    }

    fn attributes(&self, p: &mut Printer<'_>) {
        let mut elided: SmallVec<[&str; 8]> = SmallVec::from_slice(&[SEGMENT_SIZES]);
        for property in self.form.properties {
            if !property.is_set(p.ir, self.op) || mentions(self.template, property.name) {
                elided.push(property.name);
            }
        }
        p.attr_dict(self.op, &elided);
    }
}

fn mentions(text: &'static str, wanted: &str) -> bool {
    pieces(text).any(|piece| match piece {
        Piece::Item(name) => name == wanted,
        Piece::Optional(part) => mentions(part, wanted),
        _ => false,
    })
}
