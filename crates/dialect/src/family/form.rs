//! Custom syntax as a list of pieces, which both the parser and the printer follow.

use smallvec::SmallVec;
use spirelet_ir::{
    Attr, Dict, Error, Ir, Op, OpState, Parser, Printer, Result, Syntax, Type, Types, Use, Uses,
};

use super::property::{Content, Property};
use super::{Family, Form, Tie};
use crate::enums::{self, PrintEnum};
use crate::table::family_of;

#[derive(Clone, Copy)]
pub(crate) enum Piece {
    /// At most one token, with the spaces to print around it.
    Text(&'static str),
    Operand(usize),
    /// Any operands after the single ones, with text before and after them.
    Rest(&'static str, &'static str),
    /// The type of an operand. A type that no piece spells follows from its [`Tie`].
    TypeOf(usize),
    /// The types of [`Rest`](Self::Rest), if there are any, after this text.
    RestTypes(&'static str),
    ResultType,
    /// `(operand types) -> result types`.
    Signature,
    /// An attribute. An enumerant is written `<Name>`.
    Attr(&'static Property),
    /// `, <Name>` or `, 16`, if the op has that attribute.
    Optional(&'static Property),
    /// ` ["A|B"]`, if the op has that mask.
    Mask(&'static Property),
    /// The attributes that no other piece shows.
    Dict,
}

pub(crate) const SPACE: Piece = Piece::Text(" ");
pub(crate) const COMMA: Piece = Piece::Text(", ");
pub(crate) const COLON: Piece = Piece::Text(" : ");
pub(crate) const ARROW: Piece = Piece::Text(" -> ");

/// The most single operands that a family has.
const MOST_OPERANDS: usize = 4;

pub(crate) static SYNTAX: Syntax = Syntax { parse, print };

fn parse(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let Some(family) = family_of(state.kind) else { return Ok(()) };
    match family.form {
        Form::Own(parse, _) => parse(p, state),
        Form::Pieces(pieces) => {
            let mut parts = Parts::default();
            pieces.iter().try_for_each(|piece| parts.read(p, state, piece))?;
            parts.resolve(p, state, family)
        }
    }
}

/// What the pieces have read so far.
#[derive(Default)]
struct Parts<'a> {
    operands: [Option<Use<'a>>; MOST_OPERANDS],
    types: [Option<Type>; MOST_OPERANDS],
    rest: Uses<'a>,
    rest_types: Types,
    signature: Option<Types>,
}

impl<'a> Parts<'a> {
    #[inline]
    fn read(&mut self, p: &mut Parser<'a>, state: &mut OpState, piece: &Piece) -> Result<()> {
        match *piece {
            Piece::Text(" ") => {}
            Piece::Text(", ") => p.expect(",")?,
            Piece::Text(" : ") => p.expect(":")?,
            Piece::Text(text) => p.expect(text.trim_ascii())?,
            Piece::Operand(at) => self.operands[at] = Some(p.operand()?),
            Piece::Rest(before, after) => {
                if eat_before(p, before, |next| next == b'%') {
                    self.rest = p.operands()?;
                    after.split_terminator(' ').try_for_each(|token| p.expect(token))?;
                }
            }
            Piece::TypeOf(at) => self.types[at] = Some(p.ty()?),
            Piece::RestTypes(before) if !self.rest.is_empty() => {
                p.expect(before.trim_ascii())?;
                self.rest_types = p.types()?;
            }
            Piece::RestTypes(_) => {}
            Piece::ResultType => state.results.push(p.ty()?),
            Piece::Signature => {
                let (inputs, results) = p.functional_type()?;
                self.signature = Some(inputs);
                state.results.extend(results);
            }
            Piece::Attr(property) => state.set_attr(property.name, parse_attr(p, property)?),
            Piece::Optional(property) => {
                state.set_attr(property.name, parse_optional(p, property)?)
            }
            Piece::Mask(&Property { name, content: Content::Enum(kind), .. }) if p.at("[") => {
                let mask = p.between("[", "]", |p| enums::parse_quoted(p, kind))?;
                state.set_attr(name, p.ir.spirv_enum_attr(kind, mask));
            }
            Piece::Mask(_) => {}
            Piece::Dict => p.attr_dict(state)?,
        }
        Ok(())
    }

    #[inline]
    fn resolve(&self, p: &mut Parser<'a>, state: &mut OpState, family: &Family) -> Result<()> {
        if let Some(types) = &self.signature {
            let uses: Uses = self.operands.iter().flatten().chain(&self.rest).copied().collect();
            state.operands.extend(p.resolve_each(&uses, types)?);
            return Ok(());
        }
        for ((operand, spelled), slot) in self.operands.iter().zip(self.types).zip(family.operands)
        {
            let Some(operand) = *operand else { break };
            let ty = spelled.map_or_else(|| self.implied(p.ir, slot.tie), Ok)?;
            state.operands.push(p.resolve(operand, ty)?);
        }
        if !self.rest.is_empty() {
            state.operands.extend(p.resolve_each(&self.rest, &self.rest_types)?);
        }
        if let Some(result) = family.result.as_ref().filter(|_| state.results.is_empty()) {
            state.results.push(self.implied(p.ir, result.tie)?);
        }
        Ok(())
    }

    #[inline]
    fn implied(&self, ir: &mut Ir, tie: Tie) -> Result<Type> {
        let source = tie.source().and_then(|at| self.types[at]).unwrap_or(Type::NONE);
        tie.implied(ir, source).ok_or_else(|| {
            let wanted = if matches!(tie, Tie::Image(_)) { "a sampled image" } else { "a pointer" };
            Error::new(format!("expected {wanted} type, found `{}`", ir.type_text(source)))
        })
    }
}

/// Reads the tokens of `text`, but only if what follows them starts as wanted.
fn eat_before(p: &mut Parser<'_>, text: &str, is_wanted: fn(u8) -> bool) -> bool {
    let start = p.place();
    let mut tokens = text.split_inclusive([',', '(']).map(str::trim_ascii);
    let found = tokens.all(|token| token.is_empty() || p.eat(token)) && is_wanted(p.peek());
    if !found && p.place() != start {
        p.rewind(start);
    }
    found
}

fn parse_attr(p: &mut Parser<'_>, property: &Property) -> Result<Attr> {
    if let Content::Enum(kind) = property.content {
        return enums::parse_angled(p, kind);
    }
    let (place, attr) = (p.place(), p.attr()?);
    if property.accepts(p.ir, attr) {
        return Ok(attr);
    }
    let (wanted, found) = (property.wanted(), p.ir.attr_text(attr));
    Err(Error::new(format!("expected {wanted}, found `{found}`")).at(place))
}

fn parse_optional(p: &mut Parser<'_>, property: &Property) -> Result<Option<Attr>> {
    match property.content {
        Content::Enum(kind) => eat_before(p, ",", |next| !next.is_ascii_digit())
            .then(|| enums::parse_angled(p, kind))
            .transpose(),
        Content::Other(..) => p.eat(",").then(|| p.attr_of_type(Type::I32)).transpose(),
    }
}

/// Reads the property into `state`.
pub(crate) fn read_property(
    p: &mut Parser<'_>,
    state: &mut OpState,
    property: &Property,
) -> Result<Attr> {
    parse_attr(p, property).inspect(|&attr| state.set_attr(property.name, attr))
}

fn print(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let family = family_of(p.ir.kind(op)).filter(|family| family.miscount(p.ir, op).is_none())?;
    match family.form {
        Form::Own(_, print) => print(p, op),
        Form::Pieces(pieces) => print_pieces(p, op, family, pieces),
    }
}

fn print_pieces(p: &mut Printer<'_>, op: Op, family: &Family, pieces: &[Piece]) -> Option<()> {
    let ir = p.ir;
    let (operands, rest) = ir.operands(op).split_at(family.fixed_operands());
    // Whether each operand's type is spelled, and last the result's.
    let mut spelled = [false; MOST_OPERANDS + 1];
    for piece in pieces {
        match *piece {
            // The commonest texts are spelled out, so that copying them needs no call.
            Piece::Text(" ") => _ = p.text(" "),
            Piece::Text(", ") => _ = p.text(", "),
            Piece::Text(" : ") => _ = p.text(" : "),
            Piece::Text(text) => _ = p.text(text),
            Piece::Operand(at) => _ = p.value(operands[at]),
            Piece::Rest(..) | Piece::RestTypes(_) if rest.is_empty() => {}
            Piece::Rest(before, after) => _ = p.text(before).values(rest).text(after),
            Piece::RestTypes(before) => _ = p.text(before).types(ir.types_of(rest)),
            Piece::TypeOf(at) => {
                spelled[at] = true;
                p.ty(ir.type_of(operands[at]));
            }
            Piece::ResultType => {
                spelled[MOST_OPERANDS] = true;
                p.ty(ir.result_type(op)?);
            }
            Piece::Signature => {
                spelled.fill(true);
                p.op_type(op);
            }
            Piece::Optional(property) if ir.attr(op, property.name).is_none() => {}
            // MLIR leaves a space where the mask would stand.
            Piece::Mask(property) if ir.attr(op, property.name).is_none() => {
                p.text(if p.is_readable() { "" } else { " " });
            }
            Piece::Attr(property) => print_attr(p, op, property)?,
            Piece::Optional(property) => match property.content {
                Content::Enum(_) => print_attr(p.text(", "), op, property)?,
                Content::Other(..) => _ = p.text(", ").attr_without_type(property.get(ir, op)?),
            },
            Piece::Mask(property) => {
                let Content::Enum(kind) = property.content else { return None };
                p.text(" [\"").enumerant(kind, property.word(ir, op)?).text("\"]");
            }
            Piece::Dict if ir.attrs(op) == Dict::EMPTY => {}
            Piece::Dict => _ = p.attr_dict(op, &shown_attrs(pieces)),
        }
    }
    let follows = |tie: Tie, ty| {
        tie.implies(ir, tie.source().map_or(Type::NONE, |at| ir.type_of(operands[at])), ty)
    };
    let mut typed = ir.types_of(operands).zip(family.operands).zip(spelled);
    let result = ir.result_type(op).zip(family.result).filter(|_| !spelled[MOST_OPERANDS]);
    (typed.all(|((ty, slot), spelled)| spelled || follows(slot.tie, ty))
        && result.is_none_or(|(ty, slot)| follows(slot.tie, ty)))
    .then_some(())
}

fn print_attr(p: &mut Printer<'_>, op: Op, property: &Property) -> Option<()> {
    let ir = p.ir;
    match property.content {
        Content::Enum(kind) => p.text("<").enumerant(kind, property.word(ir, op)?).text(">"),
        Content::Other(..) => p.attr(property.get(ir, op)?),
    };
    Some(())
}

fn shown_attrs(pieces: &[Piece]) -> SmallVec<[&'static str; 4]> {
    let name = |piece: &Piece| match piece {
        Piece::Attr(it) | Piece::Optional(it) | Piece::Mask(it) => Some(it.name),
        _ => None,
    };
    pieces.iter().filter_map(name).collect()
}

/// Succeeds if the op has no attribute but `names`. It guards each syntax that has no dictionary.
#[inline]
pub(crate) fn has_only(ir: &Ir, op: Op, names: &[&str]) -> Option<()> {
    let is_named = |entry: &(_, _)| names.iter().any(|it| it.as_bytes() == ir.bytes(entry.0));
    ir.entries(ir.attrs(op)).iter().all(is_named).then_some(())
}
