//! Attributes: the constants that ops and types carry, and dictionaries of them.

use std::borrow::Cow;

use smallvec::{SmallVec, smallvec};
use spirelet_grammar::OperandKind;

use crate::{AffineMap, AffineSet, Attr, DialectId, Dict, DimSize, Ident, Ir, Signedness, Type};

/// What an [`Attr`] stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the fields are the parts of each variant's syntax")]
pub enum AttrData {
    /// `unit`: its presence is its meaning.
    Unit,
    /// `1 : i32` or `true`. Made by [`Ir::int_attr`], which keeps `value` in the type's range.
    Int { ty: Type, value: i128 },
    /// `1.5 : f32`, as its bits.
    Float { ty: Type, bits: u64 },
    /// `"text"`.
    String(Ident),
    /// `"text" : i32`.
    TypedString(Ident, Type),
    /// A type.
    Type(Type),
    /// `[a, b]`.
    Array(Box<[Attr]>),
    /// `{name = a}`.
    Dict(Dict),
    /// `@root`, or `@root::@nested`.
    Symbol { root: Ident, nested: Box<[Ident]> },
    /// `dense<[1, 2]> : vector<2xi32>`, as zero-extended bits in row-major order, two for each
    /// complex number. Made by [`Ir::dense_attr`], which keeps one element if all are equal.
    Dense { ty: Type, bits: Box<[u64]> },
    /// `array<i32: 1, 2>`. Integers are sign-extended, and floats are their bits.
    DenseArray { element: Type, values: Box<[i64]> },
    /// `affine_map<(d0) -> (d0 + 1)>`.
    AffineMap(AffineMap),
    /// `affine_set<(d0) : (d0 - 1 >= 0)>`.
    AffineSet(Box<AffineSet>),
    /// `strided<[4, 1], offset: ?>`.
    Strided { offset: DimSize, strides: Box<[DimSize]> },
    /// `loc(…)`.
    Location(Location),
    /// A SPIR-V enumerant or mask, such as `#spirv.scope<Workgroup>`.
    SpirvEnum { kind: OperandKind, value: u32 },
    /// An enumerant or mask that the grammar does not list, such as `#arith.fastmath<fast>`.
    Enum { dialect: DialectId, name: &'static str, value: u32 },
    /// Any other attribute of a known dialect, such as `#spirv.vce<…>`.
    Dialect { dialect: DialectId, name: &'static str, params: Box<[Attr]> },
    /// An attribute of an unregistered dialect, as it was written.
    Opaque(Ident),
}

/// A place in the source that a module was compiled from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the fields are the parts of each variant's syntax")]
pub enum Location {
    /// `unknown`.
    Unknown,
    /// `"file":1:2`, or with the line and column of its `end`, `"file":1:2 to 3:4`.
    File { file: Ident, line: u32, column: u32, end: Option<(u32, u32)> },
    /// `"name"`, or `"name"(child)`.
    Name { name: Ident, child: Option<Attr> },
    /// `callsite(callee at caller)`.
    CallSite { callee: Attr, caller: Attr },
    /// `fused<metadata>[a, b]`.
    Fused { parts: Box<[Attr]>, metadata: Option<Attr> },
}

pub(crate) const COMMON_ATTRS: [AttrData; 4] = [
    AttrData::Unit,
    AttrData::Int { ty: Type::I1, value: 0 },
    AttrData::Int { ty: Type::I1, value: 1 },
    AttrData::Location(Location::Unknown),
];

impl Attr {
    /// `unit`.
    pub const UNIT: Self = Self::from_index(0);
    /// `false`.
    pub const FALSE: Self = Self::from_index(1);
    /// `true`.
    pub const TRUE: Self = Self::from_index(2);
    /// `loc(unknown)`.
    pub const UNKNOWN_LOCATION: Self = Self::from_index(3);

    /// `true` or `false`.
    pub const fn from_bool(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }
}

impl Dict {
    /// `{}`.
    pub const EMPTY: Self = Self::from_index(0);
}

/// Strings.
impl Ir {
    /// The handle for a string.
    pub fn ident(&mut self, text: impl AsRef<[u8]>) -> Ident {
        self.idents.intern_ref(text.as_ref(), SmallVec::from_slice)
    }

    /// The handle for a string, if anything uses it.
    pub fn find_ident(&self, text: impl AsRef<[u8]>) -> Option<Ident> {
        self.idents.find(text.as_ref())
    }

    /// A string's exact bytes.
    #[inline]
    pub fn bytes(&self, ident: Ident) -> &[u8] {
        self.idents.get(ident)
    }

    /// A string as text, with invalid UTF-8 replaced.
    pub fn text(&self, ident: Ident) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(ident))
    }
}

/// Making attributes.
impl Ir {
    /// The handle for an attribute.
    pub fn intern_attr(&mut self, data: AttrData) -> Attr {
        self.attrs.intern(data)
    }

    /// How many attributes exist.
    pub fn attr_count(&self) -> usize {
        self.attrs.len()
    }

    /// An integer, wrapped to the width of `ty`.
    pub fn int_attr(&mut self, ty: Type, value: impl Into<i128>) -> Attr {
        let value = self.wrap_int(ty, value.into());
        self.intern_attr(AttrData::Int { ty, value })
    }

    /// `value` as `ty` holds it: unsigned for `ui` types and `i1`, and otherwise signed.
    pub fn wrap_int(&self, ty: Type, value: i128) -> i128 {
        let (width, signedness) = self.as_int_type(ty).unwrap_or((64, Signedness::Signed));
        let spare = 128 - width.clamp(1, 128);
        if signedness == Signedness::Unsigned || ty == Type::I1 {
            ((value as u128) << spare >> spare) as i128
        } else {
            value << spare >> spare
        }
    }

    /// A float, rounded to `ty`.
    pub fn float_attr(&mut self, ty: Type, value: f64) -> Attr {
        let bits = self.as_float_type(ty).and_then(|kind| kind.encode(value));
        self.intern_attr(AttrData::Float { ty, bits: bits.unwrap_or_default() })
    }

    /// The integer or float of type `ty` with these bits.
    pub fn scalar_attr(&mut self, ty: Type, bits: u64) -> Attr {
        match self.as_float_type(ty) {
            Some(_) => self.intern_attr(AttrData::Float { ty, bits }),
            None => self.int_attr(ty, bits),
        }
    }

    /// A string.
    pub fn string_attr(&mut self, text: impl AsRef<[u8]>) -> Attr {
        let text = self.ident(text);
        self.intern_attr(AttrData::String(text))
    }

    /// A type, as an attribute.
    pub fn type_attr(&mut self, ty: Type) -> Attr {
        self.intern_attr(AttrData::Type(ty))
    }

    /// `[a, b]`.
    pub fn array_attr(&mut self, items: impl Into<Box<[Attr]>>) -> Attr {
        self.intern_attr(AttrData::Array(items.into()))
    }

    /// `@name`.
    pub fn symbol_attr(&mut self, root: Ident) -> Attr {
        self.intern_attr(AttrData::Symbol { root, nested: Box::default() })
    }

    /// `loc("file":line:column)`.
    pub fn file_location(&mut self, file: Ident, line: u32, column: u32) -> Attr {
        self.intern_attr(AttrData::Location(Location::File { file, line, column, end: None }))
    }

    /// A SPIR-V enumerant or mask.
    pub fn spirv_enum_attr(&mut self, kind: OperandKind, value: u32) -> Attr {
        self.intern_attr(AttrData::SpirvEnum { kind, value })
    }

    /// `array<i32: 1, 2>`.
    pub fn dense_array_attr(&mut self, element: Type, values: impl Into<Box<[i64]>>) -> Attr {
        self.intern_attr(AttrData::DenseArray { element, values: values.into() })
    }

    /// A vector or tensor constant, from the bits of every element or of one to repeat.
    pub fn dense_attr(&mut self, ty: Type, bits: &[u64]) -> Attr {
        let (scalar, parts) = self.dense_scalar(ty);
        let mask = u64::MAX >> (64 - self.bit_width(scalar).unwrap_or(64).clamp(1, 64));
        let is_splat = bits.iter().zip(bits.iter().skip(parts)).all(|(a, b)| (a ^ b) & mask == 0);
        let kept = if is_splat { parts.min(bits.len()) } else { bits.len() };
        let bits = bits[..kept].iter().map(|bits| bits & mask).collect();
        self.intern_attr(AttrData::Dense { ty, bits })
    }

    /// The scalar type in a dense constant of type `ty`, and how many make one element.
    pub(crate) fn dense_scalar(&self, ty: Type) -> (Type, usize) {
        let element = match self.as_spirv_type(ty) {
            Some(&crate::SpirvType::Matrix { column, .. }) => self.element_type(column),
            _ => self.spirv_shape(ty).map_or(self.element_type(ty), |(element, _)| element),
        };
        match *self.type_data(element) {
            crate::TypeData::Complex(part) => (part, 2),
            _ => (element, 1),
        }
    }
}

/// Reading attributes.
impl Ir {
    /// What an attribute stands for.
    #[inline]
    pub fn attr_data(&self, attr: Attr) -> &AttrData {
        self.attrs.get(attr)
    }

    /// The type of a number, a dense constant or a typed string.
    pub fn attr_type(&self, attr: Attr) -> Option<Type> {
        match *self.attr_data(attr) {
            AttrData::Int { ty, .. }
            | AttrData::Float { ty, .. }
            | AttrData::Dense { ty, .. }
            | AttrData::TypedString(_, ty) => Some(ty),
            _ => None,
        }
    }

    /// The low 64 bits of an integer or a boolean.
    #[inline]
    pub fn as_int(&self, attr: Attr) -> Option<i64> {
        match *self.attr_data(attr) {
            AttrData::Int { value, .. } => Some(value as i64),
            _ => None,
        }
    }

    /// The value of a float.
    pub fn as_float(&self, attr: Attr) -> Option<f64> {
        match *self.attr_data(attr) {
            AttrData::Float { ty, bits } => self.as_float_type(ty)?.decode(bits),
            _ => None,
        }
    }

    /// The zero-extended bits of an integer or a float.
    pub fn scalar_bits(&self, attr: Attr) -> Option<u64> {
        match *self.attr_data(attr) {
            AttrData::Float { bits, .. } => Some(bits),
            AttrData::Int { ty, value } => {
                Some(value as u64 & u64::MAX >> (64 - self.bit_width(ty)?.clamp(1, 64)))
            }
            _ => None,
        }
    }

    /// The bits of every element of a dense constant, with a repeated element written out.
    pub fn dense_bits(&self, attr: Attr) -> Option<impl ExactSizeIterator<Item = u64> + '_> {
        let AttrData::Dense { ty, bits } = self.attr_data(attr) else { return None };
        let count = self.element_count(*ty)?.checked_mul(self.dense_scalar(*ty).1)?;
        Some((0..if bits.is_empty() { 0 } else { count }).map(|at| bits[at % bits.len()]))
    }

    /// The text of a string.
    #[inline]
    pub fn as_string(&self, attr: Attr) -> Option<Ident> {
        match *self.attr_data(attr) {
            AttrData::String(text) => Some(text),
            _ => None,
        }
    }

    /// The type that an attribute wraps.
    pub fn as_type(&self, attr: Attr) -> Option<Type> {
        match *self.attr_data(attr) {
            AttrData::Type(ty) => Some(ty),
            _ => None,
        }
    }

    /// The items of `[a, b]`.
    pub fn as_array(&self, attr: Attr) -> Option<&[Attr]> {
        match self.attr_data(attr) {
            AttrData::Array(items) => Some(items),
            _ => None,
        }
    }

    /// The values of `array<i32: 1, 2>`.
    pub fn as_dense_array(&self, attr: Attr) -> Option<&[i64]> {
        match self.attr_data(attr) {
            AttrData::DenseArray { values, .. } => Some(values),
            _ => None,
        }
    }

    /// The dictionary that an attribute wraps.
    pub fn as_dict(&self, attr: Attr) -> Option<Dict> {
        match *self.attr_data(attr) {
            AttrData::Dict(dict) => Some(dict),
            _ => None,
        }
    }

    /// The name in `@name`.
    #[inline]
    pub fn as_symbol(&self, attr: Attr) -> Option<Ident> {
        match self.attr_data(attr) {
            AttrData::Symbol { root, nested } if nested.is_empty() => Some(*root),
            _ => None,
        }
    }

    /// The number of a SPIR-V enumerant or mask of the given kind.
    #[inline]
    pub fn as_spirv_enum(&self, attr: Attr, wanted: OperandKind) -> Option<u32> {
        match *self.attr_data(attr) {
            AttrData::SpirvEnum { kind, value } if kind == wanted => Some(value),
            _ => None,
        }
    }
}

/// Dictionaries.
impl Ir {
    /// The dictionary with these entries. Of two with one name, the later counts.
    pub fn dict(&mut self, entries: impl IntoIterator<Item = (Ident, Attr)>) -> Dict {
        self.unsorted_dict(&mut entries.into_iter().collect())
    }

    pub(crate) fn unsorted_dict(&mut self, entries: &mut SmallVec<[(Ident, Attr); 8]>) -> Dict {
        if entries.len() > 1 {
            entries.reverse();
            // Most names differ in their first byte, which spares a call to compare them.
            let key = |name| (self.bytes(name).first(), self.bytes(name));
            entries.sort_by(|a, b| key(a.0).cmp(&key(b.0)));
            entries.dedup_by_key(|entry| entry.0);
        }
        self.sorted_dict(entries)
    }

    pub(crate) fn sorted_dict(&mut self, entries: &[(Ident, Attr)]) -> Dict {
        let &[entry @ (_, value)] = entries else {
            return self.dicts.intern_ref(entries, SmallVec::from_slice);
        };
        if self.lone_dicts.len() <= value.index() {
            self.lone_dicts.resize(2 * self.attrs.len(), None);
        }
        let first = &mut self.lone_dicts[value.index()];
        let first = *first.get_or_insert_with(|| self.dicts.push_unlisted(smallvec![entry]));
        if self.entries(first) == [entry] {
            first
        } else {
            self.dicts.intern_ref(entries, SmallVec::from_slice)
        }
    }

    /// A dictionary's entries, sorted by name.
    #[inline]
    pub fn entries(&self, dict: Dict) -> &[(Ident, Attr)] {
        self.dicts.get(dict)
    }

    /// The entry called `name`.
    #[inline]
    pub fn lookup(&self, dict: Dict, name: &str) -> Option<Attr> {
        let mut entries = self.entries(dict).iter();
        entries.find(|entry| self.bytes(entry.0) == name.as_bytes()).map(|entry| entry.1)
    }

    /// `dict` with the entry called `name` set, or removed if `value` is `None`.
    pub fn dict_with(&mut self, dict: Dict, name: &str, value: Option<Attr>) -> Dict {
        let name = self.ident(name);
        let mut entries: SmallVec<[_; 8]> = self.entries(dict).into();
        entries.retain(|entry| entry.0 != name);
        entries.extend(value.map(|value| (name, value)));
        self.dict(entries)
    }
}
