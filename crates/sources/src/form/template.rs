//! The small language in which a form spells its syntax.
//!
//! A template is the text that is printed after the op's name, and the parser ignores its spaces.
//!
//! | Mark | Stands for |
//! |---|---|
//! | `$name` | The operands in a slot, or a property. For a result, only that it exists |
//! | `&name` | The types in a slot |
//! | `~` | `(operand types) -> result types` |
//! | `#` | The other attributes, with a space before them |
//! | `_` | A space, unless one was just printed |
//! | `^` | A successor and its arguments |
//! | `@` | A region |
//! | `{…}` | A part that is written only if its first `$name` is there and is not the default |

/// One element of a template.
#[derive(Clone, Copy)]
pub(super) enum Piece {
    Space,
    Gap,
    Word(&'static str),
    Punctuation(&'static str),
    Item(&'static str),
    Types(&'static str),
    Signature,
    Attributes,
    Edge,
    Region,
    Optional(&'static str),
}

/// The pieces of a template, in order.
pub(super) fn pieces(mut rest: &'static str) -> impl Iterator<Item = Piece> {
    std::iter::from_fn(move || {
        let name_end = |from: usize| {
            let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
            from + rest.bytes().skip(from).take_while(is_name).count()
        };
        let (piece, length) = match rest.bytes().next()? {
            b' ' => (Piece::Space, 1),
            b'_' => (Piece::Gap, 1),
            b'~' => (Piece::Signature, 1),
            b'#' => (Piece::Attributes, 1),
            b'^' => (Piece::Edge, 1),
            b'@' => (Piece::Region, 1),
            b'-' => (Piece::Punctuation("->"), 2),
            b'$' => (Piece::Item(&rest[1..name_end(1)]), name_end(1)),
            b'&' => (Piece::Types(&rest[1..name_end(1)]), name_end(1)),
            b'a'..=b'z' => (Piece::Word(&rest[..name_end(0)]), name_end(0)),
            b'{' => closing_brace(rest).map(|end| (Piece::Optional(&rest[1..end]), end + 1))?,
            _ => (Piece::Punctuation(&rest[..1]), 1),
        };
        rest = &rest[length..];
        Some(piece)
    })
}

fn closing_brace(text: &str) -> Option<usize> {
    let mut open = 0;
    text.bytes().position(|byte| {
        open += i32::from(byte == b'{') - i32::from(byte == b'}');
        open == 0
    })
}

#[cfg(test)]
mod tests {
    use spirelet_ir::OpKind;

    use super::{Piece, pieces};
    use crate::form::{Form, Kind, Text};

    fn names(template: &'static str) -> Vec<&'static str> {
        let inner = |piece| match piece {
            Piece::Item(name) | Piece::Types(name) => vec![name],
            Piece::Optional(part) => names(part),
            _ => Vec::new(),
        };
        pieces(template).flat_map(inner).collect()
    }

    fn templates() -> impl Iterator<Item = (&'static str, &'static Form, &'static str)> {
        let rows = crate::DIALECTS.iter().flat_map(|dialect| {
            dialect.ops.iter().zip(0..).map(|(def, at)| (def.name, OpKind::new(dialect.id, at)))
        });
        rows.filter_map(|(op, kind)| match crate::table::form(kind) {
            form @ Form { text: Text::Template(text), .. } => Some((op, form, *text)),
            _ => None,
        })
    }

    #[test]
    fn a_template_names_only_what_its_form_declares() {
        for (op, form, template) in templates() {
            for name in names(template) {
                assert!(form.slot_number(name).is_some() || form.property(name).is_some(), "{op}");
            }
        }
    }

    #[test]
    fn a_template_shows_every_operand() {
        for (op, form, template) in templates() {
            let slot_of = |name| match form.property(name).map(|property| property.kind) {
                Some(Kind::Mixed(slot)) => slot,
                _ => name,
            };
            let shown: Vec<_> = names(template).into_iter().map(slot_of).collect();
            assert!(form.operands.iter().all(|slot| shown.contains(&slot.name)), "{op}");
        }
    }
}
