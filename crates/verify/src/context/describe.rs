//! Spells ids and types for messages.

use spirelet_grammar::{FPEncoding, Opcode};
use spirelet_words::{Id, Str, Type};

use super::ModuleFacts;

/// How many levels of a nested type a message spells out.
const TYPE_LEVELS: usize = 3;

impl ModuleFacts<'_> {
    /// `%name`, or `%12` in a binary. In text an unnamed id has no spelling that the reader knows.
    pub(crate) fn label(&self, id: Id) -> Option<String> {
        match self.name(id).filter(is_legible) {
            Some(name) => Some(format!("%{name}")),
            None => (!self.from_text).then(|| format!("%{id}")),
        }
    }

    /// An id, in the middle of a sentence.
    pub(crate) fn show(&self, id: Id) -> String {
        self.label(id).unwrap_or_else(|| match self.def(id) {
            Some(def) => format!("an unnamed {}", def.name()),
            None => "an id".into(),
        })
    }

    /// A struct's member, in the middle of a sentence.
    pub(crate) fn show_member(&self, id: Id, member: u32) -> String {
        match self.member_name(id, member).filter(is_legible) {
            Some(name) => format!("member `{name}` of {}", self.show_type(id)),
            None => format!("member {member} of {}", self.show_type(id)),
        }
    }

    /// A type, close to how the text format writes it.
    pub(crate) fn show_type(&self, ty: Id) -> String {
        self.show_levels(ty, TYPE_LEVELS)
    }

    fn show_levels(&self, ty: Id, levels: usize) -> String {
        let inner =
            |ty| levels.checked_sub(1).map_or("...".into(), |levels| self.show_levels(ty, levels));
        match self.ty(ty) {
            Type::None => format!("{}, which is not a type", self.show(ty)),
            Type::Void => "void".into(),
            Type::Bool => "bool".into(),
            Type::Int { width, signed } => format!("{}i{width}", if signed { "s" } else { "" }),
            Type::Float { width, encoding: None } => format!("f{width}"),
            Type::Float { encoding: Some(encoding), .. } => FPEncoding(encoding).to_string(),
            Type::Vector { element, count } => format!("vector<{count}x{}>", inner(element)),
            Type::Matrix { column, count } => format!("matrix<{count} x {}>", inner(column)),
            Type::Image(image) => format!("image<{}, {}>", inner(image.sampled_type), image.dim),
            Type::Sampler => "sampler".into(),
            Type::SampledImage { image } => format!("sampled_image<{}>", inner(image)),
            Type::Array { element, length } => {
                let length =
                    self.int_constant(length).map_or_else(|| self.show(length), |n| n.to_string());
                format!("array<{length} x {}>", inner(element))
            }
            Type::RuntimeArray { element } => format!("rtarray<{}>", inner(element)),
            Type::Struct { members } => match self.label(ty) {
                Some(label) => format!("struct {label}"),
                None => format!("struct<({})>", first_few(members, inner)),
            },
            Type::Pointer { class, pointee: Some(pointee) } => {
                format!("ptr<{}, {class}>", inner(pointee))
            }
            Type::Pointer { class, pointee: None } => format!("untyped ptr<{class}>"),
            Type::Function { result, parameters } => {
                format!("({}) -> {}", first_few(parameters, inner), inner(result))
            }
            Type::Other(Opcode::TypeCooperativeMatrixKHR | Opcode::TypeCooperativeMatrixNV) => {
                format!("coopmatrix<{}>", inner(self.numeric(ty).component))
            }
            Type::Other(opcode) => format!("an {opcode}"),
        }
    }
}

/// A name that is empty, or that fills a screen, says less than a number.
fn is_legible(name: &Str<'_>) -> bool {
    const LONGEST_WORDS: usize = 256;
    !name.is_empty() && name.words().len() <= LONGEST_WORDS
}

fn first_few(types: &[Id], show: impl Fn(Id) -> String) -> String {
    const FEW: usize = 4;
    let shown = types.iter().take(FEW).map(|&ty| show(ty));
    shown.chain((types.len() > FEW).then(|| "...".into())).collect::<Vec<_>>().join(", ")
}
