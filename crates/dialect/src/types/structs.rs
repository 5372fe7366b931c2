//! The syntax of structs.
//!
//! A member's name stands before it, as in `color: f32`. MLIR cannot read that, so inside a module
//! the names go into a [note](super::notes).

use spirelet_grammar::Decoration;
use spirelet_ir::{Error, Ident, Member, Parser, Printer, Result, SpirvType, StructBody, Type};

use super::{decorations, make};
use crate::attrs::as_u32;

pub(super) fn parse(p: &mut Parser<'_>) -> Result<Type> {
    if p.at("(") {
        let body = parse_body(p)?;
        return make::structure(p.ir, body);
    }
    let name = p.keyword_or_string("`(` or the name of a struct")?;
    let refuse =
        |p: &Parser<'_>, what| Error::new(format!("the struct {:?} {what}", p.ir.text(name)));
    if p.at(">") {
        let ty = p.ir.spirv_type(SpirvType::NamedStruct(name));
        if p.is_inside_struct(name) {
            return Ok(ty);
        }
        if p.ir.struct_body(ty).is_some() {
            return p.refer_to_struct(name).map(|()| ty);
        }
        return Err(refuse(p, "has no body").with_help("list its members: `Name, (f32, i32)`"));
    }
    if p.is_inside_struct(name) {
        return Err(refuse(p, "is defined inside itself").with_help("there, write just its name"));
    }
    p.expect(",")?;
    let body = p.inside_struct(name, parse_body)?;
    make::named_struct(p.ir, name, body)
}

fn parse_body(p: &mut Parser<'_>) -> Result<StructBody> {
    p.expect("(")?;
    let (mut members, mut bare_offsets) = (Vec::new(), 0);
    let mut goes_on = !p.at(")");
    while goes_on {
        let name = parse_name(p);
        let mut member = Member { name, ..Member::new(p.ty()?) };
        if p.at("[") {
            bare_offsets += usize::from(p.between("[", "]", |p| parse_details(p, &mut member))?);
        }
        goes_on = p.eat(",");
        members.push(member);
    }
    p.expect(")")?;
    if bare_offsets > 0 && members.iter().any(|member| member.offset.is_none()) {
        return Err(Error::new("some members of this struct have an offset, and some have none")
            .with_help("give each one an offset, or write the offsets as `[Offset=4]`"));
    }
    Ok(StructBody { members: members.into(), decorations: decorations::parse_trailing(p)? })
}

/// Reads `name:` if it is next.
fn parse_name(p: &mut Parser<'_>) -> Option<Ident> {
    let start = p.place();
    let could_be = p.peek() == b'"' || p.peek_keyword().is_some();
    let name = could_be.then(|| p.keyword_or_string("a name").ok())?.filter(|_| p.eat(":"));
    if name.is_none() {
        p.rewind(start);
    }
    name
}

/// Reads `0, NonWritable`, and tells whether it starts with an offset.
fn parse_details(p: &mut Parser<'_>, member: &mut Member) -> Result<bool> {
    let has_offset = p.at_number();
    if has_offset {
        member.offset = Some(p.integer()?);
    }
    let first = (!has_offset && !p.at("]")).then(|| decorations::parse_one(p)).transpose()?;
    let mut all = Vec::from_iter(first);
    all.extend(decorations::parse_trailing(p)?);
    all.retain(|it| match (it.decoration, &*it.params, member.offset) {
        (Decoration::Offset, &[offset], None) => {
            member.offset = as_u32(p.ir, offset);
            member.offset.is_none()
        }
        _ => true,
    });
    member.decorations = all.into();
    Ok(has_offset)
}

/// Prints from the `(` up to the final `>`, without what the struct's note gives, if it has one.
pub(super) fn print_body(p: &mut Printer<'_>, body: &StructBody, has_note: bool) {
    let members = &body.members;
    let all_placed = members.iter().all(|member| member.offset.is_some());
    p.text("(");
    if has_note && p.has_type_aliases() && !members.is_empty() {
        // Like the predecessors of a block, these comments are only a help to the reader.
        for (at, member) in members.iter().enumerate() {
            print_member(p.text("\n  "), member, all_placed);
            p.text(if at + 1 < members.len() { "," } else { "" });
            member.name.map(|name| p.text("  // ").keyword_or_string(name));
        }
        p.text("\n");
    } else {
        p.separated(members, |p, member| {
            member.name.filter(|_| !has_note).map(|name| p.keyword_or_string(name).text(": "));
            print_member(p, member, all_placed)
        });
    }
    p.text(")");
    if !(has_note && members.is_empty()) {
        decorations::print_trailing(p, &body.decorations);
    }
}

fn print_member<'p, 'a>(
    p: &'p mut Printer<'a>,
    member: &Member,
    all_placed: bool,
) -> &'p mut Printer<'a> {
    p.ty(member.ty);
    match member.offset {
        None if member.decorations.is_empty() => return p,
        None => _ = p.text(" [").separated(&member.decorations, decorations::print_one),
        Some(offset) => {
            p.text(if all_placed { " [" } else { " [Offset=" }).int(offset);
            decorations::print_trailing(p, &member.decorations);
        }
    }
    p.text("]")
}
