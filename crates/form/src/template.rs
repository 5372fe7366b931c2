//! Turns a template into steps, at compile time.
//!
//! Each name becomes the number of its slot or property, and each optional part learns where it
//! ends and which step decides whether it is there. The parser and the printer then walk the same
//! short list, and compare no names.

use crate::slots::MOST_SLOTS;
use crate::{Content, Form, Notation};

const MOST_STEPS: usize = 40;

/// The most slots that a form with a template has.
pub(crate) const MOST_WRITTEN: usize = 8;

/// One element of a template. Text is a range of the template's bytes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TemplateStep {
    Space,
    Gap,
    Stray,
    /// `, ` and ` : ` are in most ops, and are quicker as one step each.
    Comma,
    Colon,
    Word(u8, u8),
    Punctuation(u8, u8),
    Values(u8),
    Types(u8),
    Property(u8),
    Signature,
    Attributes,
    Edge,
    Region,
    /// The steps before `end` are there only if the step `anchor` has something to show.
    Optional {
        anchor: u8,
        end: u8,
    },
}

/// What is known about a form before any op is seen.
#[derive(Clone, Copy)]
pub(crate) struct Script {
    template: &'static str,
    steps: [TemplateStep; MOST_STEPS],
    length: usize,
    /// For each slot, the one that its type follows from, or itself.
    pub sources: [u8; MOST_SLOTS],
    /// A bit for each slot whose types are written.
    pub typed: u16,
    /// A bit for each property that has a place of its own.
    pub shown: u16,
    pub has_attributes: bool,
}

impl Script {
    #[inline]
    pub fn steps(&self) -> &[TemplateStep] {
        &self.steps[..self.length]
    }

    #[inline]
    pub fn text(&self, start: u8, end: u8) -> &'static str {
        &self.template[start.into()..end.into()]
    }

    pub const fn compile(form: &Form) -> Self {
        let mut script = Self {
            template: "",
            steps: [TemplateStep::Space; MOST_STEPS],
            length: 0,
            sources: [0; MOST_SLOTS],
            typed: 0,
            shown: 0,
            has_attributes: false,
        };
        let mut slot = 0;
        while slot < form.slot_count() {
            script.sources[slot] = match form.slot(slot).ty.source() {
                Some(name) => slot_number(form, name.as_bytes()),
                None => slot as u8,
            };
            slot += 1;
        }
        if let Notation::Template(template) = form.text {
            assert!(template.len() < 256 && form.slot_count() <= MOST_WRITTEN);
            script.template = template;
            let (mut at, mut listed) = (0, 0);
            script.add_steps(form, &mut at, &mut listed);
            let operands = (1 << form.operands.len()) - 1;
            assert!(listed & operands == operands, "the template leaves out an operand");
        }
        script
    }

    /// Adds steps up to the end of the template, or past a closing brace. `listed` gets a bit for
    /// each slot whose values are written.
    const fn add_steps(&mut self, form: &Form, at: &mut usize, listed: &mut u16) {
        use TemplateStep as Step;
        while *at < self.template.len() {
            let (start, rest) = (*at as u8, self.template.as_bytes().split_at(*at).1);
            let name = name_in(rest.split_at(1).1);
            let (step, length) = match *rest {
                [b'}', ..] => return *at += 1,
                [b'{', ..] => {
                    *at += 1;
                    self.add_optional(form, at, listed);
                    continue;
                }
                [b',', b' ', ..] => (Step::Comma, 2),
                [b' ', b':', b' ', ..] => (Step::Colon, 3),
                [b' ', ..] => (Step::Space, 1),
                [b'_', ..] => (Step::Gap, 1),
                [b'?', ..] => (Step::Stray, 1),
                [b'~', ..] => (Step::Signature, 1),
                [b'#', ..] => (Step::Attributes, 1),
                [b'^', ..] => (Step::Edge, 1),
                [b'@', ..] => (Step::Region, 1),
                [b'&', ..] => (Step::Types(slot_number(form, name)), 1 + name.len()),
                [b'$', ..] => match property_number(form, name) {
                    Some(number) => (Step::Property(number), 1 + name.len()),
                    None => (Step::Values(slot_number(form, name)), 1 + name.len()),
                },
                [b'a'..=b'z', ..] => {
                    (Step::Word(start, start + 1 + name.len() as u8), 1 + name.len())
                }
                [b'-', b'>', ..] => (Step::Punctuation(start, start + 2), 2),
                _ => (Step::Punctuation(start, start + 1), 1),
            };
            match step {
                Step::Values(slot) => *listed |= 1 << slot,
                Step::Types(slot) => self.typed |= 1 << slot,
                Step::Signature => self.typed = u16::MAX,
                Step::Attributes => self.has_attributes = true,
                Step::Property(number) => {
                    self.shown |= 1 << number;
                    if let Content::Mixed(slot) = form.properties[number as usize].content {
                        *listed |= 1 << slot_number(form, slot.as_bytes());
                    }
                }
                _ => {}
            }
            self.steps[self.length] = step;
            self.length += 1;
            *at += length;
        }
    }

    const fn add_optional(&mut self, form: &Form, at: &mut usize, listed: &mut u16) {
        use TemplateStep::{Optional, Property, Types, Values};
        let own = self.length;
        self.length += 1;
        self.add_steps(form, at, listed);
        let mut anchor = own + 1;
        while !matches!(self.steps[anchor], Values(_) | Types(_) | Property(_)) {
            anchor += 1;
        }
        assert!(anchor < self.length, "an optional part names nothing");
        self.steps[own] = Optional { anchor: anchor as u8, end: self.length as u8 };
    }
}

/// The letters, digits and underscores that `text` starts with.
const fn name_in(text: &[u8]) -> &[u8] {
    let mut end = 0;
    while end < text.len() && (text[end].is_ascii_alphanumeric() || text[end] == b'_') {
        end += 1;
    }
    text.split_at(end).0
}

const fn is_called(name: &str, wanted: &[u8]) -> bool {
    let (name, mut at) = (name.as_bytes(), 0);
    while at < name.len() && at < wanted.len() && name[at] == wanted[at] {
        at += 1;
    }
    at == name.len() && at == wanted.len()
}

const fn slot_number(form: &Form, name: &[u8]) -> u8 {
    let mut number = 0;
    while number < form.slot_count() && !is_called(form.slot(number).name, name) {
        number += 1;
    }
    assert!(number < form.slot_count(), "the form has no slot or property of this name");
    number as u8
}

const fn property_number(form: &Form, name: &[u8]) -> Option<u8> {
    let mut number = 0;
    while number < form.properties.len() {
        if is_called(form.properties[number].name, name) {
            return Some(number as u8);
        }
        number += 1;
    }
    None
}
