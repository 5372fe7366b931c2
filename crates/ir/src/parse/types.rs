//! Types.

use smallvec::SmallVec;

use super::Parser;
use crate::storage::split_prefix;
use crate::{
    Attr, AttrData, DimSize, Error, FloatKind, Ident, Place, Result, Shape, Signedness, Type,
    TypeData,
};

/// A short list of types.
pub type Types = SmallVec<[Type; 4]>;

/// MLIR's limit on the width of an integer type.
const WIDEST_INT: u32 = (1 << 24) - 1;

impl<'a> Parser<'a> {
    /// Reads a type.
    pub fn ty(&mut self) -> Result<Type> {
        self.deepest = self.deepest.max(self.depth + 1);
        match self.peek() {
            b'f' if self.eat_keyword("f32") => Ok(Type::F32),
            b'f' if self.eat_keyword("f16") => Ok(Type::F16),
            b'f' if self.eat_keyword("f64") => Ok(Type::F64),
            b'i' if self.eat_keyword("i32") => Ok(Type::I32),
            b'i' if self.eat_keyword("i64") => Ok(Type::I64),
            b'!' => self.nested(Self::dialect_type),
            _ => self.nested(Self::builtin_type),
        }
    }

    /// Reads `: type`.
    #[inline]
    pub fn colon_type(&mut self) -> Result<Type> {
        self.expect(":")?;
        self.ty()
    }

    /// Reads one or more types with commas between them.
    pub fn types(&mut self) -> Result<Types> {
        let mut types = Types::new();
        self.separated(|p| p.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// Reads any number of types in parentheses.
    pub fn types_in_parens(&mut self) -> Result<Types> {
        self.between("(", ")", |p| if p.at(")") { Ok(Types::new()) } else { p.types() })
    }

    /// Reads what follows `->`: one type, or any number in parentheses.
    pub fn result_types(&mut self) -> Result<Types> {
        if self.at("(") { self.types_in_parens() } else { Ok(smallvec::smallvec![self.ty()?]) }
    }

    /// Reads `(inputs) -> results`.
    pub fn functional_type(&mut self) -> Result<(Types, Types)> {
        let inputs = self.types_in_parens()?;
        self.expect("->")?;
        Ok((inputs, self.result_types()?))
    }

    /// Runs `body`, inside which the struct called `name` counts as being defined.
    pub fn inside_struct<T>(&mut self, name: Ident, body: impl FnOnce(&mut Self) -> T) -> T {
        self.open_structs.push(name);
        let earlier = std::mem::replace(&mut self.deepest, self.depth);
        let outcome = body(self);
        self.struct_depths.entry(name).or_insert(self.deepest - self.depth);
        self.deepest = self.deepest.max(earlier);
        self.open_structs.pop();
        outcome
    }

    /// Counts the body of a struct that is only named here towards the limit on nesting.
    pub fn refer_to_struct(&mut self, name: Ident) -> Result<()> {
        let inner = self.struct_depths.get(&name).copied().unwrap_or_default();
        self.reach_depth(self.depth + inner, self.place())
    }

    /// Whether this is inside the definition of the struct called `name`.
    pub fn is_inside_struct(&self, name: Ident) -> bool {
        self.open_structs.contains(&name)
    }

    fn builtin_type(&mut self) -> Result<Type> {
        if self.peek() == b'(' {
            let (inputs, results) = self.functional_type()?;
            return Ok(self.ir.function_type(&inputs, &results));
        }
        if self.eat_keyword("vector") {
            let data = self.between("<", ">", Self::vector_type)?;
            return Ok(self.ir.intern_type(data));
        }
        let (place, word) = (self.place(), self.peek_keyword().filter(|word| names_type(word)));
        let word = word.ok_or_else(|| self.expected("a type"))?;
        self.advance_to(self.position + word.len());
        let data = match word {
            "tensor" => self.between("<", ">", Self::tensor_type)?,
            "memref" => self.between("<", ">", Self::memref_type)?,
            "complex" => {
                TypeData::Complex(self.between("<", ">", |p| p.element("complex", is_number))?)
            }
            "tuple" => TypeData::Tuple(self.list("<", ">", Self::ty)?.into()),
            _ => scalar_type(word).ok_or_else(|| {
                Error::new(format!("an integer type has at most {WIDEST_INT} bits")).at(place)
            })?,
        };
        Ok(self.ir.intern_type(data))
    }

    fn element(&mut self, container: &str, allows: fn(&TypeData) -> bool) -> Result<Type> {
        let (place, ty) = (self.place(), self.ty()?);
        if !allows(self.ir.type_data(ty)) {
            let found = self.ir.type_text(ty);
            return Err(Error::new(format!("a {container} cannot hold `{found}`")).at(place));
        }
        Ok(ty)
    }

    fn vector_type(&mut self) -> Result<TypeData> {
        let (mut shape, mut scalable) = (Shape::new(), 0u32);
        while matches!(self.peek(), b'0'..=b'9' | b'[') {
            let (place, is_scalable) = (self.place(), self.at("["));
            let size = if is_scalable {
                self.between("[", "]", Self::dimension)?
            } else {
                self.dimension()?
            };
            if size == 0 || shape.len() == u32::BITS as usize {
                return Err(
                    Error::new("a vector has at most 32 dimensions, none of size 0").at(place)
                );
            }
            scalable |= u32::from(is_scalable) << shape.len();
            shape.push(size);
            self.expect("x")?;
        }
        // SPV_INTEL_masked_gather_scatter has vectors of pointers.
        let allows =
            |data: &_| is_number(data) || matches!(data, TypeData::Index | TypeData::Spirv(_));
        let element = self.element("vector", allows)?;
        Ok(TypeData::Vector { shape, scalable, element })
    }

    fn shape(&mut self) -> Result<Option<Box<[DimSize]>>> {
        if self.eat("*") {
            return self.expect("x").map(|()| None);
        }
        Ok(Some(self.dimensions()?.into()))
    }

    fn tensor_type(&mut self) -> Result<TypeData> {
        let shape = self.shape()?;
        let element = self.element("tensor", is_element)?;
        let encoding = if self.eat(",") { Some(self.attr()?) } else { None };
        Ok(TypeData::Tensor { shape, element, encoding })
    }

    fn memref_type(&mut self) -> Result<TypeData> {
        let shape = self.shape()?;
        let allows = |data: &_| is_element(data) || matches!(data, TypeData::MemRef { .. });
        let element = self.element("memref", allows)?;
        let (mut layout, mut space): (Option<Attr>, Option<Attr>) = (None, None);
        while space.is_none() && self.eat(",") {
            let (place, attr) = (self.place(), self.attr()?);
            let (rank, is_identity) = match self.ir.attr_data(attr) {
                AttrData::AffineMap(map) => (map.dims as usize, map.is_identity()),
                AttrData::Strided { strides, .. } => (strides.len(), false),
                _ => {
                    space = Some(attr);
                    continue;
                }
            };
            if layout.is_some() || shape.as_ref().map(|shape| shape.len()) != Some(rank) {
                let message =
                    format!("this layout is for {rank} dimensions, and does not fit the memref");
                return Err(Error::new(message).at(place));
            }
            layout = Some(attr).filter(|_| !is_identity);
        }
        let space = space.filter(|&space| self.ir.as_int(space) != Some(0));
        Ok(TypeData::MemRef { shape, element, layout, space })
    }

    fn dialect_type(&mut self) -> Result<Type> {
        let (start, place) = (self.position, self.place());
        let name = self.sigil_name(b'!', "a type")?;
        if self.is_alias(name) {
            let alias = self.type_aliases.get(name).copied();
            let alias = alias.ok_or_else(|| self.undefined_alias(b'!', name, place))?;
            return self.expand(alias, place);
        }
        match self.ir.dialect_of(name) {
            Some(dialect) => self.dialect_item(name, dialect.parse_type, "types", place),
            None => {
                let text = self.unregistered_item(start, name)?;
                Ok(self.ir.intern_type(TypeData::Opaque(text)))
            }
        }
    }

    /// Whether `name`, which has just been read after a `!` or a `#`, is that of an alias.
    pub(super) fn is_alias(&self, name: &str) -> bool {
        split_prefix(name).is_none() && (self.peek() != b'<' || self.position != self.token_end)
    }

    /// Hands `dialect.item…` or `dialect<item…>` to its dialect's reader.
    pub(super) fn dialect_item<T>(
        &mut self,
        name: &str,
        read: Option<fn(&mut Parser<'_>, &str) -> Result<T>>,
        what: &str,
        place: Place,
    ) -> Result<T> {
        let outcome = match (read, split_prefix(name)) {
            (None, _) => Err(Error::new(format!("unknown `{name}`: its dialect has no {what}"))),
            (Some(read), Some((_, item))) => read(self, item),
            (Some(read), None) => self.between("<", ">", |p| {
                let item = p.keyword("a name")?;
                read(p, item)
            }),
        };
        outcome.map_err(|error| error.at(place))
    }

    /// Reads the rest of a type or attribute of an unknown dialect, and returns its whole text.
    pub(super) fn unregistered_item(&mut self, start: usize, name: &str) -> Result<Ident> {
        if !self.allow_unregistered {
            return Err(self.unknown_dialect(name).at(Place::Text(start as u32)));
        }
        self.skip_angles()?;
        Ok(self.ir.ident(self.slice(start, self.token_end)))
    }

    pub(super) fn unknown_dialect(&self, name: &str) -> Error {
        let prefix = name.split('.').next().unwrap_or(name);
        let meant = crate::closest(prefix, self.ir.dialects().map(|dialect| dialect.name));
        Error::new(format!("`{}` is not in any known dialect", name.escape_debug()))
            .with_help(foreign_help(meant))
    }
}

/// The help for a name that is from another dialect, unless it is a slip for `meant`.
pub(super) fn foreign_help(meant: Option<&str>) -> String {
    let guess = meant.map(|it| format!("did you mean `{it}`? If not, ")).unwrap_or_default();
    format!("{guess}`--allow-unregistered-dialect` lets other dialects pass")
}

/// Whether a builtin type starts with `word`.
pub(super) fn names_type(word: &str) -> bool {
    matches!(word, "vector" | "tensor" | "memref" | "complex" | "tuple" | "index" | "none")
        || int_parts(word).is_some()
        || FloatKind::from_name(word).is_some()
}

fn int_parts(word: &str) -> Option<(Signedness, &str)> {
    let (signedness, digits) = match word.as_bytes() {
        [b'i', ..] => (Signedness::Signless, &word[1..]),
        [b's', b'i', ..] => (Signedness::Signed, &word[2..]),
        [b'u', b'i', ..] => (Signedness::Unsigned, &word[2..]),
        _ => return None,
    };
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
        .then_some((signedness, digits))
}

fn scalar_type(word: &str) -> Option<TypeData> {
    if let Some((signedness, digits)) = int_parts(word) {
        let width = digits.parse().ok().filter(|&width| width <= WIDEST_INT)?;
        return Some(TypeData::Int { width, signedness });
    }
    match word {
        "index" => Some(TypeData::Index),
        "none" => Some(TypeData::None),
        _ => FloatKind::from_name(word).map(TypeData::Float),
    }
}

fn is_number(data: &TypeData) -> bool {
    matches!(data, TypeData::Int { .. } | TypeData::Float(_))
}

fn is_element(data: &TypeData) -> bool {
    use TypeData::{Function, MemRef, None, Tensor, Tuple};
    !matches!(data, None | Tensor { .. } | MemRef { .. } | Tuple(_) | Function { .. })
}
