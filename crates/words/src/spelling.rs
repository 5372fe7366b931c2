//! Names and types as reports show them.

use spirelet_grammar::FPEncoding;

use crate::{Id, Module, Str, Type};

impl Module<'_> {
    /// The name of `id` as text, unless it has none or an empty one.
    pub fn given_name(&self, id: Id) -> Option<String> {
        self.name(id).filter(|name| !name.is_empty()).map(Str::to_text)
    }

    /// The same for a struct's member.
    pub fn given_member_name(&self, id: Id, member: u32) -> Option<String> {
        self.member_name(id, member).filter(|name| !name.is_empty()).map(Str::to_text)
    }

    /// A type that is no array, spelled like `f32`, `vec3<f32>`, `mat4x3<f32>` or `Light`.
    pub fn type_name(&self, ty: Id) -> String {
        match self.ty(ty) {
            Type::Vector { element, count } => format!("vec{count}<{}>", self.short_name(element)),
            Type::Matrix { column, count } => {
                let rows = self.def(column).map_or(0, |column| column.word(3));
                format!("mat{count}x{rows}<{}>", self.short_name(self.scalar_of(column)))
            }
            Type::Pointer { pointee: Some(pointee), .. } => {
                format!("ptr<{}>", self.short_name(pointee))
            }
            _ => self.short_name(ty),
        }
    }

    fn short_name(&self, ty: Id) -> String {
        match self.ty(ty) {
            Type::Int { width, signed } => format!("{}{width}", if signed { 'i' } else { 'u' }),
            Type::Float { encoding: Some(encoding), .. } => FPEncoding(encoding).to_string(),
            Type::Float { width, .. } => format!("f{width}"),
            Type::Bool => "bool".to_owned(),
            _ => self.given_name(ty).unwrap_or_else(|| {
                let name = self.opcode_of(ty).name().unwrap_or_default();
                name.trim_start_matches("OpType").to_lowercase()
            }),
        }
    }
}
