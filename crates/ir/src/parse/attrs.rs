//! Attributes and attribute dictionaries.

use super::Parser;
use super::types::names_type;
use crate::{Attr, AttrData, Dict, Error, Ident, OpState, Result, Type};

impl Parser<'_> {
    /// Reads an attribute.
    pub fn attr(&mut self) -> Result<Attr> {
        self.nested(|p| p.any_attr(None))
    }

    /// Reads an attribute whose type is known, so that no `: type` follows it.
    pub fn attr_of_type(&mut self, ty: Type) -> Result<Attr> {
        self.nested(|p| p.any_attr(Some(ty)))
    }

    /// Reads `@name` or `@outer::@inner`.
    pub fn symbol(&mut self) -> Result<Attr> {
        let root = self.symbol_name()?;
        let mut nested = Vec::new();
        while self.eat("::") {
            nested.push(self.symbol_name()?);
        }
        Ok(self.ir.intern_attr(AttrData::Symbol { root, nested: nested.into() }))
    }

    /// Reads `{name = value, flag}`.
    pub fn dict(&mut self) -> Result<Dict> {
        let entries = self.entries()?;
        Ok(self.ir.dict(entries))
    }

    /// The entries of the dictionary that is next, sorted by the handles of their names.
    fn entries(&mut self) -> Result<Vec<(Ident, Attr)>> {
        let mut entries = self.list("{", "}", |p| {
            let (place, name) = (p.place(), p.keyword_or_string("an attribute name")?);
            if p.ir.bytes(name).is_empty() {
                return Err(Error::new("an attribute name cannot be empty").at(place));
            }
            Ok((name, place, if p.eat("=") { p.attr()? } else { Attr::UNIT }))
        })?;
        entries.sort_unstable();
        if let Some([_, (name, place, _)]) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0)
        {
            return Err(self.given_twice(*name).at(*place));
        }
        Ok(entries.into_iter().map(|(name, _, value)| (name, value)).collect())
    }

    /// Reads a dictionary into `state`, if one is next.
    #[inline]
    pub fn attr_dict(&mut self, state: &mut OpState) -> Result<()> {
        if self.peek() == b'{' { self.merge_dict(state) } else { Ok(()) }
    }

    /// Reads `attributes {…}` into `state`, if that is next.
    pub fn attr_dict_after_keyword(&mut self, state: &mut OpState) -> Result<()> {
        if self.eat_keyword("attributes") { self.merge_dict(state) } else { Ok(()) }
    }

    pub(super) fn merge_dict(&mut self, state: &mut OpState) -> Result<()> {
        let (place, entries) = (self.place(), self.entries()?);
        let is_repeated = |name: &Ident| entries.binary_search_by_key(name, |it| it.0).is_ok();
        if let Some(name) = state.attr_names(self.ir).find(is_repeated) {
            return Err(self.given_twice(name).at(place));
        }
        state.add_entries(&entries);
        Ok(())
    }

    fn given_twice(&self, name: Ident) -> Error {
        Error::new(format!("the attribute {:?} is given twice", self.ir.text(name)))
    }

    fn any_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let data = match self.peek() {
            b'0'..=b'9' | b'-' => return self.number_attr(ty),
            b'@' => return self.symbol(),
            b'#' => return self.dialect_attr(),
            b'"' => self.string_attr(ty)?,
            b'[' => AttrData::Array(self.list("[", "]", Self::attr)?.into()),
            b'{' => AttrData::Dict(self.dict()?),
            b'!' | b'(' => AttrData::Type(self.ty()?),
            _ => return self.keyword_attr(ty),
        };
        Ok(self.ir.intern_attr(data))
    }

    fn keyword_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let (place, word) = (self.place(), self.peek_keyword().unwrap_or_default());
        if names_type(word) {
            let ty = self.ty()?;
            return Ok(self.ir.type_attr(ty));
        }
        let unknown = self.token_end;
        self.advance_to(self.position + word.len());
        let data = match word {
            "true" => return Ok(Attr::TRUE),
            "false" => return Ok(Attr::FALSE),
            "unit" => return Ok(Attr::UNIT),
            "dense" => return self.dense(ty),
            "dense_resource" => return self.dense_resource(ty),
            "loc" => return self.between("(", ")", Self::location),
            "array" => self.between("<", ">", Self::dense_array)?,
            "affine_map" => AttrData::AffineMap(self.between("<", ">", Self::affine_map)?),
            "affine_set" => AttrData::AffineSet(self.between("<", ">", Self::affine_set)?.into()),
            "strided" => self.between("<", ">", Self::strided)?,
            _ => {
                self.rewind(place);
                self.token_end = unknown;
                return Err(self.expected("an attribute"));
            }
        };
        Ok(self.ir.intern_attr(data))
    }

    fn number_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let literal = self.literal()?;
        let ty = match ty {
            Some(ty) => ty,
            None if self.eat(":") => self.ty()?,
            None => literal.default_type(),
        };
        let value = literal.convert(self.ir, ty)?;
        Ok(self.ir.intern_attr(match self.ir.as_float_type(ty) {
            Some(_) => AttrData::Float { ty, bits: value as u64 },
            None => AttrData::Int { ty, value },
        }))
    }

    fn string_attr(&mut self, known: Option<Type>) -> Result<AttrData> {
        let text = self.string()?;
        let text = self.ir.ident(text);
        if known.is_none() && self.eat(":") {
            return Ok(AttrData::TypedString(text, self.ty()?));
        }
        Ok(AttrData::String(text))
    }

    fn strided(&mut self) -> Result<AttrData> {
        let strides = self.list("[", "]", Self::extent)?.into();
        let mut offset = Some(0);
        if self.eat(",") {
            self.expect_keyword("offset")?;
            self.expect(":")?;
            offset = self.extent()?;
        }
        Ok(AttrData::Strided { offset, strides })
    }

    pub(super) fn dialect_attr(&mut self) -> Result<Attr> {
        let (start, place) = (self.position, self.place());
        let name = self.sigil_name(b'#', "an attribute")?;
        if self.is_alias(name) {
            let alias = self.attr_aliases.get(name).copied();
            let alias = alias.ok_or_else(|| self.undefined_alias(b'#', name, place))?;
            return self.expand(alias, place);
        }
        match self.ir.dialect_of(name) {
            Some(dialect) => self.dialect_item(name, dialect.parse_attr, "attributes", place),
            None => {
                let text = self.unregistered_item(start, name)?;
                Ok(self.ir.intern_attr(AttrData::Opaque(text)))
            }
        }
    }
}
