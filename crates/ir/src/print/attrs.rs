//! Attributes, dictionaries and locations.

use super::Printer;
use crate::{Attr, AttrData, DialectId, Ident, Location, Op, Type, deeper};

/// MLIR prints a dense constant in hex when it has more elements than this.
const MOST_SPELLED_ELEMENTS: usize = 100;

/// When to print the `: type` after a number, a string or a dense constant.
#[derive(Clone, Copy, PartialEq)]
enum TypeSuffix {
    Always,
    UnlessDefault,
    Never,
}

impl Printer<'_> {
    /// Prints an attribute.
    pub fn attr(&mut self, attr: Attr) -> &mut Self {
        self.attr_with(attr, TypeSuffix::Always)
    }

    /// Prints an attribute as inside an array: with no `: i64` or `: f64`.
    pub fn short_attr(&mut self, attr: Attr) -> &mut Self {
        self.attr_with(attr, TypeSuffix::UnlessDefault)
    }

    /// Prints an attribute with no `: type`.
    pub fn attr_without_type(&mut self, attr: Attr) -> &mut Self {
        self.attr_with(attr, TypeSuffix::Never)
    }

    /// Prints `{name = value, flag}`.
    pub fn dict(&mut self, entries: impl IntoIterator<Item = (Ident, Attr)>) -> &mut Self {
        self.text("{").separated(entries, |p, (name, value)| match value {
            Attr::UNIT => p.keyword_or_string(name),
            _ => p.keyword_or_string(name).text(" = ").attr(value),
        });
        self.text("}")
    }

    /// Prints ` {…}` with the op's attributes other than `elided`, if there are any.
    #[inline]
    pub fn attr_dict(&mut self, op: Op, elided: &[&str]) -> &mut Self {
        self.remaining_attrs(op, elided, " ")
    }

    /// Prints ` attributes {…}` with the op's attributes other than `elided`, if there are any.
    pub fn attr_dict_after_keyword(&mut self, op: Op, elided: &[&str]) -> &mut Self {
        self.remaining_attrs(op, elided, " attributes ")
    }

    #[inline]
    pub(super) fn remaining_attrs(&mut self, op: Op, elided: &[&str], prefix: &str) -> &mut Self {
        let ir = self.ir;
        let is_shown =
            |entry: &(Ident, Attr)| !elided.iter().any(|it| it.as_bytes() == ir.bytes(entry.0));
        let mut shown = ir.entries(ir.attrs(op)).iter().copied().filter(is_shown).peekable();
        if shown.peek().is_some() { self.text(prefix).dict(shown) } else { self }
    }

    fn attr_with(&mut self, attr: Attr, suffix: TypeSuffix) -> &mut Self {
        let ir = self.ir;
        match ir.attr_data(attr) {
            AttrData::Unit => self.text("unit"),
            &AttrData::Int { ty: Type::I1, value } => {
                self.text(if value == 0 { "false" } else { "true" })
            }
            &AttrData::Int { ty, value } => {
                self.wide_int(value).type_suffix(ty, suffix, ty == Type::I64)
            }
            &AttrData::Float { ty, bits } => {
                let is_decimal =
                    ir.as_float_type(ty).is_some_and(|kind| kind.spell(bits, &mut self.out));
                self.type_suffix(ty, suffix, ty == Type::F64 && is_decimal)
            }
            AttrData::String(text) => self.string(ir.bytes(*text)),
            AttrData::TypedString(text, ty) => {
                self.string(ir.bytes(*text)).type_suffix(*ty, suffix, false)
            }
            AttrData::Type(ty) => self.ty(*ty),
            AttrData::Array(items) => {
                deeper(|| self.text("[").separated(items, |p, &it| p.short_attr(it)).text("]"))
            }
            AttrData::Dict(dict) => deeper(|| self.dict(ir.entries(*dict).iter().copied())),
            AttrData::Symbol { root, nested } => {
                nested.iter().fold(self.symbol(*root), |p, &name| p.text("::").symbol(name))
            }
            AttrData::Dense { ty, bits } => {
                self.text("dense<").dense(*ty, bits).text(">").type_suffix(*ty, suffix, false)
            }
            AttrData::DenseArray { element, values } => {
                self.text("array<").ty(*element).text(if values.is_empty() { "" } else { ": " });
                self.separated(values, |p, &value| p.element(*element, value as u64)).text(">")
            }
            AttrData::AffineMap(map) => {
                self.affine_alias(attr, |p| p.text("affine_map<").display(map).text(">"))
            }
            AttrData::AffineSet(set) => {
                self.affine_alias(attr, |p| p.text("affine_set<").display(set).text(">"))
            }
            AttrData::Strided { offset, strides } => {
                self.text("strided<[").separated(strides, |p, &stride| p.extent(stride)).text("]");
                if *offset != Some(0) {
                    self.text(", offset: ").extent(*offset);
                }
                self.text(">")
            }
            AttrData::Location(_) => self.text("loc(").location(attr).text(")"),
            AttrData::SpirvEnum { .. } => self.dialect_attr(DialectId::Spirv, attr),
            AttrData::Enum { dialect, .. } | AttrData::Dialect { dialect, .. } => {
                self.dialect_attr(*dialect, attr)
            }
            AttrData::Opaque(text) => self.text(&ir.text(*text)),
        }
    }

    fn wide_int(&mut self, value: i128) -> &mut Self {
        match i64::try_from(value) {
            Ok(small) => self.int(small),
            Err(_) => self.int(value),
        }
    }

    fn type_suffix(&mut self, ty: Type, suffix: TypeSuffix, is_default: bool) -> &mut Self {
        match suffix {
            TypeSuffix::Never => self,
            TypeSuffix::UnlessDefault if is_default => self,
            _ => self.text(" : ").ty(ty),
        }
    }

    fn dialect_attr(&mut self, dialect: DialectId, attr: Attr) -> &mut Self {
        if let Some(print) = self.ir.dialect(dialect).and_then(|dialect| dialect.print_attr) {
            print(self, attr);
        }
        self
    }

    fn element(&mut self, ty: Type, bits: u64) -> &mut Self {
        if let Some(kind) = self.ir.as_float_type(ty) {
            kind.spell(bits, &mut self.out);
            return self;
        }
        match ty {
            Type::I1 => self.text(if bits == 0 { "false" } else { "true" }),
            _ => self.wide_int(self.ir.wrap_int(ty, bits.into())),
        }
    }

    fn dense(&mut self, ty: Type, bits: &[u64]) -> &mut Self {
        let (scalar, parts) = self.ir.dense_scalar(ty);
        if bits.len() > MOST_SPELLED_ELEMENTS * parts && !self.options.readable {
            return self.dense_hex(self.ir.bit_width(scalar).unwrap_or(64), bits);
        }
        let shape = self.ir.static_shape(ty).filter(|_| bits.len() > parts);
        self.dense_rows(scalar, &shape.unwrap_or_default(), bits)
    }

    fn dense_rows(&mut self, scalar: Type, shape: &[i64], bits: &[u64]) -> &mut Self {
        match (shape, bits) {
            (_, []) => self,
            ([], &[real, imaginary]) => {
                self.text("(").element(scalar, real).text(",").element(scalar, imaginary).text(")")
            }
            ([], &[only, ..]) => self.element(scalar, only),
            ([rows, inner @ ..], _) => {
                let rows = bits.chunks((bits.len() / (*rows).max(1) as usize).max(1));
                self.text("[").separated(rows, |p, row| p.dense_rows(scalar, inner, row)).text("]")
            }
        }
    }

    fn dense_hex(&mut self, width: u32, bits: &[u64]) -> &mut Self {
        let bytes: Vec<u8> = if width == 1 {
            bits.chunks(8)
                .map(|bits| bits.iter().rfold(0, |byte, &bit| byte << 1 | bit as u8))
                .collect()
        } else {
            let size = width.div_ceil(8) as usize;
            bits.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(size)).collect()
        };
        bytes
            .iter()
            .fold(self.text("\"0x"), |p, byte| p.display(format_args!("{byte:02X}")))
            .text("\"")
    }

    /// Prints what stands inside `loc(…)`.
    pub(super) fn location(&mut self, location: Attr) -> &mut Self {
        let ir = self.ir;
        let AttrData::Location(location) = ir.attr_data(location) else {
            return self.text("unknown");
        };
        match *location {
            Location::Unknown => self.text("unknown"),
            Location::File { file, line, column, end } => {
                self.string(ir.bytes(file)).text(":").int(line).text(":").int(column);
                match end {
                    Some((end_line, column)) if end_line == line => self.text(" to :").int(column),
                    Some((line, column)) => self.text(" to ").int(line).text(":").int(column),
                    None => self,
                }
            }
            Location::Name { name, child } => {
                self.string(ir.bytes(name));
                child.iter().fold(self, |p, &child| p.text("(").location_or_alias(child).text(")"))
            }
            Location::CallSite { callee, caller } => {
                self.text("callsite(").location_or_alias(callee);
                self.text(" at ").location_or_alias(caller).text(")")
            }
            Location::Fused { ref parts, metadata } => {
                metadata.iter().fold(self.text("fused"), |p, &it| p.text("<").attr(it).text(">"));
                self.text("[").separated(parts, |p, &part| p.location_or_alias(part)).text("]")
            }
        }
    }
}
