//! Attributes as plain values, to read and write without knowing how they are stored.

use spirelet_grammar::OperandKind;
use spirelet_ir::{Attr, AttrData, Ir, Parser, Type as IrType};

use crate::{Error, Module, Result, Type};

/// A constant on an op: a literal operand, a decoration's parameter, or a symbol.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Attribute {
    /// No value, as for a decoration without parameters.
    Unit,
    /// A boolean.
    Bool(bool),
    /// An integer. When written, it takes the type of the one that it replaces, or else `i32`.
    Int(i64),
    /// A float. When written, it takes the type of the one that it replaces, or else `f32`.
    Float(f64),
    /// A string.
    String(String),
    /// The name of a function, a global variable or a specialization constant.
    Symbol(String),
    /// A type.
    Type(Type),
    /// One of the enums or masks in [`spirv`](crate::spirv), which convert to it with `into`.
    Enum {
        /// The name of the enum, such as `"Scope"`.
        kind: &'static str,
        /// The value's number.
        value: u32,
    },
    /// A list.
    Array(Vec<Attribute>),
    /// Any other attribute, in MLIR's syntax: `dense<[1, 2]> : vector<2xi32>`.
    Text(String),
}

impl Attribute {
    /// The value of an integer.
    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(value) = *self { Some(value) } else { None }
    }

    /// The value of a float.
    pub fn as_float(&self) -> Option<f64> {
        if let Self::Float(value) = *self { Some(value) } else { None }
    }

    /// The text of a string, or the name in a symbol.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) | Self::Symbol(text) = self { Some(text) } else { None }
    }

    /// The type that it holds.
    pub fn as_type(&self) -> Option<Type> {
        if let Self::Type(ty) = *self { Some(ty) } else { None }
    }

    pub(crate) fn read(module: &Module, attr: Attr) -> Self {
        let ir = &module.ir;
        let utf8 = |ident| str::from_utf8(ir.bytes(ident)).ok().map(String::from);
        let plain = match *ir.attr_data(attr) {
            AttrData::Unit => Some(Self::Unit),
            AttrData::Int { ty: IrType::I1, value } => Some(Self::Bool(value != 0)),
            AttrData::Int { value, .. } => value.try_into().ok().map(Self::Int),
            AttrData::Float { .. } => ir.as_float(attr).filter(|it| !it.is_nan()).map(Self::Float),
            AttrData::String(text) => utf8(text).map(Self::String),
            AttrData::Symbol { .. } => ir.as_symbol(attr).and_then(utf8).map(Self::Symbol),
            AttrData::Type(ty) => Some(Self::Type(module.handle(ty))),
            AttrData::SpirvEnum { kind, value } => Some(Self::Enum { kind: kind.name(), value }),
            AttrData::Array(ref items) => {
                Some(Self::Array(items.iter().map(|&it| Self::read(module, it)).collect()))
            }
            _ => None,
        };
        plain.unwrap_or_else(|| Self::Text(ir.attr_text(attr)))
    }

    /// Interns the attribute. `old` is the one that it replaces.
    pub(crate) fn write(&self, module: &mut Module, old: Option<Attr>) -> Result<Attr> {
        let ir = &mut module.ir;
        let old_type = old.and_then(|old| ir.attr_type(old));
        Ok(match self {
            Self::Unit => Attr::UNIT,
            Self::Bool(value) => Attr::from_bool(*value),
            Self::Int(value) => {
                let ty = old_type.filter(|&ty| ir.as_int_type(ty).is_some());
                checked_int(ir, ty.unwrap_or(IrType::I32), *value)?
            }
            Self::Float(value) => {
                let ty = old_type.filter(|&ty| ir.as_float_type(ty).is_some());
                ir.float_attr(ty.unwrap_or(IrType::F32), *value)
            }
            Self::String(text) => ir.string_attr(text),
            Self::Symbol(name) => {
                let name = ir.ident(name);
                ir.symbol_attr(name)
            }
            Self::Type(ty) => module.resolve(*ty).map(|ty| module.ir.type_attr(ty))?,
            Self::Enum { kind, value } => {
                let unknown = || Error::new(format!("SPIR-V has no enum called `{kind}`"));
                ir.spirv_enum_attr(OperandKind::from_name(kind).ok_or_else(unknown)?, *value)
            }
            Self::Array(items) => {
                let old = old.and_then(|old| ir.as_array(old)).unwrap_or_default().to_vec();
                let items = items
                    .iter()
                    .enumerate()
                    .map(|(at, item)| item.write(module, old.get(at).copied()));
                items.collect::<Result<Vec<_>>>().map(|items| module.ir.array_attr(items))?
            }
            Self::Text(text) => parse_whole(ir, text, |parser| parser.attr())?,
        })
    }
}

/// An integer of type `ty`, which must hold `value` as a signed or an unsigned number.
pub(crate) fn checked_int(ir: &mut Ir, ty: IrType, value: i64) -> Result<Attr> {
    let name = || ir.type_text(ty);
    let (width, _) = ir
        .as_int_type(ty)
        .ok_or_else(|| Error::new(format!("`{}` is not an integer type", name())))?;
    if width < i64::BITS && !(-1 << width >> 1..1 << width).contains(&i128::from(value)) {
        return Err(Error::new(format!("{value} is out of range for `{}`", name())));
    }
    Ok(ir.int_attr(ty, value))
}

/// Reads all of `text` with `read`.
pub(crate) fn parse_whole<T>(
    ir: &mut Ir,
    text: &str,
    read: impl FnOnce(&mut Parser<'_>) -> spirelet_ir::Result<T>,
) -> Result<T> {
    let mut parser = Parser::new(ir, text);
    let outcome = read(&mut parser).and_then(|value| {
        if parser.is_done() { Ok(value) } else { Err(parser.expected("nothing more")) }
    });
    outcome.map_err(|error| crate::source::Source::unnamed(text).locate(error))
}

macro_rules! conversions {
    ($($from:ty => $variant:ident,)*) => {$(
        impl From<$from> for Attribute {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

conversions! {
    bool => Bool,
    i32 => Int,
    u32 => Int,
    i64 => Int,
    f32 => Float,
    f64 => Float,
    &str => String,
    String => String,
    Type => Type,
    Vec<Attribute> => Array,
}
