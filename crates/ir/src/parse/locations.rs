//! `loc(…)`, whose aliases may be defined after their use.

use super::Parser;
use crate::{Attr, AttrData, Error, Ident, Ir, Location, Op, Place, Result, Value};

/// Turns places in the text into locations.
pub(super) struct Locator {
    file: Ident,
    line_starts: Vec<u32>,
}

impl Locator {
    pub fn new(file: Ident, text: &str) -> Self {
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        Self { file, line_starts: std::iter::once(0).chain(ends).collect() }
    }

    pub fn whole_file(&self, ir: &mut Ir) -> Attr {
        ir.file_location(self.file, 0, 0)
    }

    fn locate(&self, ir: &mut Ir, place: Place) -> Option<Attr> {
        let Place::Text(offset) = place else { return None };
        let line = self.line_starts.partition_point(|&start| start <= offset);
        Some(ir.file_location(self.file, line as u32, offset - self.line_starts[line - 1] + 1))
    }
}

/// The `loc(…)` after an op or an argument.
#[derive(Clone, Copy, Debug)]
pub(super) enum Trailing<'a> {
    Absent,
    Known(Attr),
    Alias(&'a str, Place),
}

#[derive(Clone, Copy)]
pub(super) enum LocationHolder {
    Op(Op),
    Argument(Value),
}

pub(super) struct LateLocation<'a> {
    holder: LocationHolder,
    alias: &'a str,
    place: Place,
}

impl<'a> Parser<'a> {
    /// Reads the `loc(…)` that may follow what stands at `subject`.
    #[inline(always)]
    pub(super) fn trailing_location(&mut self, subject: Place) -> Result<Trailing<'a>> {
        if self.peek() != b'l' && self.locator.is_none() {
            return Ok(Trailing::Absent);
        }
        self.present_location(subject)
    }

    fn present_location(&mut self, subject: Place) -> Result<Trailing<'a>> {
        if !self.eat_keyword("loc") {
            let location =
                self.locator.as_ref().and_then(|locator| locator.locate(self.ir, subject));
            return Ok(location.map_or(Trailing::Absent, Trailing::Known));
        }
        self.between("(", ")", |p| {
            let place = p.place();
            match p.peek() {
                b'#' => Ok(Trailing::Alias(p.sigil_name(b'#', "a location")?, place)),
                _ => p.location().map(Trailing::Known),
            }
        })
    }

    #[inline]
    pub(super) fn attach_location(&mut self, holder: LocationHolder, location: Trailing<'a>) {
        match (location, holder) {
            (Trailing::Absent, _) => {}
            (Trailing::Known(location), LocationHolder::Op(op)) => {
                self.ir.set_location(op, Some(location))
            }
            (Trailing::Known(location), LocationHolder::Argument(argument)) => {
                self.ir.set_argument_location(argument, location);
            }
            (Trailing::Alias(alias, place), _) => {
                self.late_locations.push(LateLocation { holder, alias, place });
            }
        }
    }

    pub(super) fn finish_locations(&mut self) {
        for LateLocation { holder, alias, place } in std::mem::take(&mut self.late_locations) {
            let found = self.attr_aliases.get(alias).copied();
            let found = found.ok_or_else(|| self.undefined_alias(b'#', alias, place));
            match found.and_then(|found| self.as_location(found.value, place)) {
                Ok(location) => self.attach_location(holder, Trailing::Known(location)),
                Err(error) => self.report(error),
            }
        }
    }

    fn as_location(&self, attr: Attr, place: Place) -> Result<Attr> {
        match self.ir.attr_data(attr) {
            AttrData::Location(_) => Ok(attr),
            _ => Err(Error::new("expected a location, found another attribute").at(place)),
        }
    }

    /// Reads what stands inside `loc(…)`.
    pub(super) fn location(&mut self) -> Result<Attr> {
        self.nested(|p| {
            let place = p.place();
            let location = match p.peek() {
                b'#' => return p.dialect_attr().and_then(|attr| p.as_location(attr, place)),
                b'"' => p.named_location()?,
                b'u' if p.eat_keyword("unknown") => Location::Unknown,
                b'c' if p.eat_keyword("callsite") => p.between("(", ")", |p| {
                    let callee = p.location()?;
                    p.expect_keyword("at")?;
                    Ok(Location::CallSite { callee, caller: p.location()? })
                })?,
                b'f' if p.eat_keyword("fused") => {
                    let metadata =
                        if p.at("<") { Some(p.between("<", ">", Self::attr)?) } else { None };
                    Location::Fused { parts: p.list("[", "]", Self::location)?.into(), metadata }
                }
                _ => return Err(p.expected("a location")),
            };
            Ok(p.ir.intern_attr(AttrData::Location(location)))
        })
    }

    fn named_location(&mut self) -> Result<Location> {
        let name = self.keyword_or_string("a location")?;
        if !self.eat(":") {
            let child =
                if self.at("(") { Some(self.between("(", ")", Self::location)?) } else { None };
            return Ok(Location::Name { name, child });
        }
        let line = self.integer()?;
        let column = if self.eat(":") { self.integer()? } else { 0 };
        let mut end = None;
        if self.eat_keyword("to") {
            let end_line = if self.at(":") { line } else { self.integer()? };
            self.expect(":")?;
            end = Some((end_line, self.integer()?));
        }
        Ok(Location::File { file: name, line, column, end })
    }
}
