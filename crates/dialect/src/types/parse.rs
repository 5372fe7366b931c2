//! Reading `!spirv.…`.

use spirelet_grammar::{
    AccessQualifier, CooperativeMatrixUse, Dim, ImageFormat, Instruction, Opcode, OperandKind,
    Scope, StorageClass,
};
use spirelet_ir::{Error, ImageType, Length, Parser, Result, SpirvType, Type};

use super::make::{self, checked};
use super::{decorations, other, structs};
use crate::attrs::{self, ARRAYED, DEPTH, KeywordSet, SAMPLER_USE, SAMPLING};
use crate::enums;
use crate::snake_case::{has_letters, snake_case};

type TypeReader = fn(&mut Parser<'_>) -> Result<Type>;

/// The types with a syntax of their own, each with the reader of what is between `<` and `>`.
const FORMS: [(&str, TypeReader); 11] = [
    ("ptr", pointer),
    ("struct", structs::parse),
    ("array", array),
    ("rtarray", runtime_array),
    ("matrix", matrix),
    ("image", image),
    ("sampled_image", sampled_image),
    ("untyped_ptr", untyped_pointer),
    ("coopmatrix", cooperative_matrix),
    ("NV.coopmatrix", nv_cooperative_matrix),
    ("arm.tensor", tensor),
];

pub(crate) fn parse(p: &mut Parser<'_>, name: &str) -> Result<Type> {
    if let Some(&(_, read)) = FORMS.iter().find(|form| form.0 == name) {
        return p.between("<", ">", read);
    }
    if let Some(instruction) = other_type(name) {
        let data = other::parse(p, instruction)?;
        return checked(p.ir, data);
    }
    let others: Vec<_> = other_types().collect();
    let known = FORMS.iter().map(|form| form.0).chain(others.iter().map(|it| it.1.as_str()));
    Err(Error::new(format!("unknown type `!spirv.{name}`")).suggest(name, known))
}

fn enumerant_after_comma(p: &mut Parser<'_>, kind: OperandKind) -> Result<u32> {
    p.expect(",")?;
    enums::parse_bare(p, kind)
}

/// Reads `4 x`.
fn count(p: &mut Parser<'_>, what: &str) -> Result<u32> {
    if !p.peek().is_ascii_digit() {
        return Err(p.expected(&format!("the number of {what}")));
    }
    let (place, count) = (p.place(), p.dimension()?);
    p.expect("x")?;
    count.try_into().map_err(|_| Error::new(format!("{count} {what} are too many")).at(place))
}

fn pointer(p: &mut Parser<'_>) -> Result<Type> {
    let pointee = p.ty()?;
    let class = StorageClass(enumerant_after_comma(p, StorageClass::KIND)?);
    let decorations = decorations::parse_trailing(p)?;
    checked(p.ir, SpirvType::Pointer { pointee, class, decorations })
}

fn untyped_pointer(p: &mut Parser<'_>) -> Result<Type> {
    let class = StorageClass(enums::parse_bare(p, StorageClass::KIND)?);
    let decorations = decorations::parse_trailing(p)?;
    checked(p.ir, SpirvType::UntypedPointer { class, decorations })
}

fn array(p: &mut Parser<'_>) -> Result<Type> {
    let length = match p.peek() {
        b'@' => Length::Symbol(p.symbol_name()?),
        b'(' => {
            let length = p.between("(", ")", Parser::attr)?;
            attrs::as_u32(p.ir, length).map_or(Length::Typed(length), Length::Literal)
        }
        _ => return count(p, "elements").and_then(|it| array_of(p, Length::Literal(it))),
    };
    p.expect("x")?;
    array_of(p, length)
}

fn array_of(p: &mut Parser<'_>, length: Length) -> Result<Type> {
    let (element, stride) = (p.ty()?, stride(p)?);
    let decorations = decorations::parse_trailing(p)?;
    checked(p.ir, SpirvType::Array { element, length, stride, decorations })
}

fn runtime_array(p: &mut Parser<'_>) -> Result<Type> {
    let (element, stride, decorations) = (p.ty()?, stride(p)?, decorations::parse_trailing(p)?);
    checked(p.ir, SpirvType::RuntimeArray { element, stride, decorations })
}

fn stride(p: &mut Parser<'_>) -> Result<Option<u32>> {
    let (start, mut stride) = (p.place(), None);
    if p.eat(",") && p.eat_keyword("stride") {
        p.expect("=")?;
        stride = Some(p.integer()?);
    } else {
        p.rewind(start);
    }
    Ok(stride)
}

fn matrix(p: &mut Parser<'_>) -> Result<Type> {
    let (columns, column) = (count(p, "columns")?, p.ty()?);
    make::matrix(p.ir, column, columns)
}

fn image(p: &mut Parser<'_>) -> Result<Type> {
    let word = |p: &mut Parser<'_>, words: KeywordSet| p.expect(",").and_then(|()| words.parse(p));
    let image = ImageType {
        sampled_type: p.ty()?,
        dim: enumerant_after_comma(p, Dim::KIND)?,
        depth: word(p, DEPTH)?,
        arrayed: word(p, ARRAYED)?,
        multisampled: word(p, SAMPLING)?,
        sampled: word(p, SAMPLER_USE)?,
        format: enumerant_after_comma(p, ImageFormat::KIND)?,
        access: p.eat(",").then(|| enums::parse_bare(p, AccessQualifier::KIND)).transpose()?,
    };
    make::image(p.ir, image)
}

fn sampled_image(p: &mut Parser<'_>) -> Result<Type> {
    let image = p.ty()?;
    make::sampled_image(p.ir, image)
}

/// Reads `8x16xf32, Subgroup`.
fn cooperative_parts(p: &mut Parser<'_>) -> Result<([u32; 2], Type, Scope)> {
    let size = [count(p, "rows")?, count(p, "columns")?];
    Ok((size, p.ty()?, Scope(enumerant_after_comma(p, Scope::KIND)?)))
}

fn nv_cooperative_matrix(p: &mut Parser<'_>) -> Result<Type> {
    let ([rows, columns], element, scope) = cooperative_parts(p)?;
    make::cooperative(p.ir, Opcode::TypeCooperativeMatrixNV, element, &[scope.0, rows, columns])
}

fn cooperative_matrix(p: &mut Parser<'_>) -> Result<Type> {
    let (size, element, scope) = cooperative_parts(p)?;
    let usage = CooperativeMatrixUse(enumerant_after_comma(p, CooperativeMatrixUse::KIND)?);
    make::cooperative_matrix(p.ir, element, size, scope, usage)
}

/// Reads `*xf32` with no rank, `?x?xf32` with no shape, or `2x3xf32`.
fn tensor(p: &mut Parser<'_>) -> Result<Type> {
    let extents = if p.eat("*") { p.expect("x").map(|()| None) } else { p.dimensions().map(Some) }?;
    let element = p.ty()?;
    let mut params = vec![p.ir.type_attr(element)];
    if let Some(extents) = extents {
        let sizes = extents.iter().flatten().map(|&size| u32::try_from(size).unwrap_or(0));
        let sizes: Vec<u32> = sizes.collect();
        if extents.is_empty() || sizes.contains(&0) {
            return Err(Error::new("a tensor needs one or more dimensions, each of 1 to 2^32 - 1"));
        }
        params.push(p.ir.int_attr(Type::I32, extents.len() as u32));
        if sizes.len() == extents.len() {
            params.push(attrs::u32_array(p.ir, &sizes));
        } else if !sizes.is_empty() {
            return Err(Error::new("either every dimension of a tensor is `?`, or none is"));
        }
    }
    make::other(p.ir, Opcode::TypeTensorARM, &params)
}

/// `sampler` for `OpTypeSampler`. Where that name has a syntax of its own, `type_image`.
pub(super) fn mnemonic(instruction: Instruction) -> String {
    let long: String = snake_case(instruction.short_name()).collect();
    match long.strip_prefix("type_") {
        Some(short) if FORMS.iter().all(|form| form.0 != short) => short.to_owned(),
        _ => long,
    }
}

/// The instruction that declares the type called `name`.
fn other_type(name: &str) -> Option<Instruction> {
    let short = name.strip_prefix("type_").unwrap_or(name);
    let is_named = |it: &Instruction| {
        it.name().strip_prefix("OpType").is_some_and(|own| has_letters(own, short))
            && it.has_result()
            && mnemonic(*it) == name
    };
    Instruction::all().take(Instruction::CORE_COUNT).find(is_named)
}

/// Each instruction that declares a type, with the name of that type.
fn other_types() -> impl Iterator<Item = (Instruction, String)> {
    let core = Instruction::all().take(Instruction::CORE_COUNT);
    core.filter(|it| it.declares_type()).map(|it| (it, mnemonic(it)))
}
