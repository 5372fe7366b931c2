//! Types.

use super::Printer;
use crate::{DialectId, DimSize, SpirvType, Type, TypeData, deeper};

impl Printer<'_> {
    /// Prints a type.
    #[inline]
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        match self.type_ranges.get(ty.index()) {
            Some(range) if !range.is_empty() && !self.aliases.is_inside_struct() => {
                self.out
                    .extend_from_slice(&self.cached_text[range.start as usize..range.end as usize]);
            }
            _ => self.new_type(ty),
        }
        self
    }

    /// Prints `i32, f32`.
    #[inline]
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        self.separated(types, Self::ty)
    }

    /// Prints what follows `->`: one type bare, and any other number in parentheses.
    pub fn result_types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        let types: smallvec::SmallVec<[Type; 4]> = types.into_iter().collect();
        match *types {
            [only] if self.ir.as_function_type(only).is_none() => self.ty(only),
            _ => self.text("(").types(types).text(")"),
        }
    }

    /// Prints `(inputs) -> results`.
    pub fn functional_type(
        &mut self,
        inputs: impl IntoIterator<Item = Type>,
        results: impl IntoIterator<Item = Type>,
    ) -> &mut Self {
        self.text("(").types(inputs).text(") -> ").result_types(results)
    }

    /// Prints a number or `?`.
    pub fn extent(&mut self, extent: DimSize) -> &mut Self {
        match extent {
            Some(extent) => self.int(extent),
            None => self.text("?"),
        }
    }

    fn new_type(&mut self, ty: Type) {
        let start = self.out.len();
        deeper(|| match self.ir.type_data(ty) {
            TypeData::Spirv(SpirvType::Struct(_) | SpirvType::NamedStruct(_))
            | TypeData::Tuple(_)
            | TypeData::Function { .. } => self.aliased_type(ty, |p| _ = p.spell_type(ty)),
            _ if self.has_note(ty) => self.aliased_type(ty, |p| _ = p.spell_type(ty)),
            _ => _ = self.spell_type(ty),
        });
        // Inside a struct, the text of a type depends on which structs are open.
        if self.aliases.is_inside_struct() || self.current_op.is_none() {
            return;
        }
        let first = self.cached_text.len();
        if let Ok(end) = u32::try_from(first + self.out.len() - start) {
            self.cached_text.extend_from_slice(&self.out[start..]);
            self.type_ranges.resize(self.ir.type_count(), 0..0);
            self.type_ranges[ty.index()] = first as u32..end;
        }
    }

    fn spell_type(&mut self, ty: Type) -> &mut Self {
        let ir = self.ir;
        match ir.type_data(ty) {
            &TypeData::Int { width, signedness } => self.text(signedness.prefix()).int(width),
            TypeData::Index => self.text("index"),
            TypeData::Float(kind) => self.text(kind.name()),
            TypeData::None => self.text("none"),
            TypeData::Vector { shape, scalable, element } => {
                self.text("vector<");
                for (at, &size) in shape.iter().enumerate() {
                    match scalable.checked_shr(at as u32).unwrap_or(0) & 1 {
                        0 => self.int(size).text("x"),
                        _ => self.text("[").int(size).text("]x"),
                    };
                }
                self.ty(*element).text(">")
            }
            TypeData::Tensor { shape, element, encoding } => {
                self.text("tensor<").shape(shape.as_deref()).ty(*element);
                encoding.iter().fold(self, |p, &encoding| p.text(", ").attr(encoding)).text(">")
            }
            TypeData::MemRef { shape, element, layout, space } => {
                self.text("memref<").shape(shape.as_deref()).ty(*element);
                layout
                    .iter()
                    .chain(space)
                    .fold(self, |p, &it| p.text(", ").short_attr(it))
                    .text(">")
            }
            TypeData::Complex(part) => self.text("complex<").ty(*part).text(">"),
            TypeData::Tuple(parts) => self.text("tuple<").types(parts.iter().copied()).text(">"),
            TypeData::Function { inputs, results } => {
                self.functional_type(inputs.iter().copied(), results.iter().copied())
            }
            TypeData::Spirv(_) => self.dialect_type(DialectId::Spirv, ty),
            TypeData::Dialect { dialect, .. } => self.dialect_type(*dialect, ty),
            TypeData::Opaque(text) => self.text(&ir.text(*text)),
        }
    }

    fn shape(&mut self, shape: Option<&[DimSize]>) -> &mut Self {
        match shape {
            Some(shape) => shape.iter().fold(self, |p, &extent| p.extent(extent).text("x")),
            None => self.text("*x"),
        }
    }

    fn dialect_type(&mut self, dialect: DialectId, ty: Type) -> &mut Self {
        if let Some(print) = self.ir.dialect(dialect).and_then(|dialect| dialect.print_type) {
            print(self, ty);
        }
        self
    }
}
