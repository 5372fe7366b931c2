//! Printing `!spirv.…`.

use spirelet_grammar::{
    AccessQualifier, CooperativeMatrixUse, Dim, ImageFormat, Instruction, Opcode, Scope,
    StorageClass,
};
use spirelet_ir::{Attr, ImageType, Length, Printer, SpirvType, Type};

use super::decorations::print_trailing;
use super::parse::mnemonic;
use super::{as_other, is_scalar, notes, other, structs};
use crate::attrs::{ARRAYED, DEPTH, SAMPLER_USE, SAMPLING, as_u32};
use crate::enums::PrintEnum;

/// A tensor of a higher rank prints that as a number, not as so many `?`.
const MOST_SPELLED_RANK: u32 = 64;

pub(crate) fn print(p: &mut Printer<'_>, ty: Type) {
    let ir = p.ir;
    let bare = p.has_note(ty).then(|| notes::without_details(ir, ty)).flatten();
    let Some(data) = ir.as_spirv_type(ty) else { return };
    p.text("!spirv.");
    match bare.as_ref().filter(|_| ir.struct_body(ty).is_none()).unwrap_or(data) {
        SpirvType::Array { element, length, stride, decorations } => {
            p.text("array<");
            match *length {
                Length::Literal(length) => p.int(length),
                Length::Typed(length) => p.text("(").attr(length).text(")"),
                Length::Symbol(name) => p.symbol(name),
            };
            elements(p.text(" x "), *element, *stride);
            print_trailing(p, decorations);
        }
        SpirvType::RuntimeArray { element, stride, decorations } => {
            elements(p.text("rtarray<"), *element, *stride);
            print_trailing(p, decorations);
        }
        SpirvType::Matrix { column, columns } => {
            p.text("matrix<").int(*columns).text(" x ").ty(*column);
        }
        SpirvType::Pointer { pointee, class, decorations } => {
            p.text("ptr<").ty(*pointee).text(", ").enumerant(StorageClass::KIND, class.0);
            print_trailing(p, decorations);
        }
        SpirvType::UntypedPointer { class, decorations } => {
            print_trailing(
                p.text("untyped_ptr<").enumerant(StorageClass::KIND, class.0),
                decorations,
            );
        }
        SpirvType::Image(operands) => image(p, operands),
        SpirvType::SampledImage(image) => _ = p.text("sampled_image<").ty(*image),
        SpirvType::Struct(body) => structs::print_body(p.text("struct<"), body, bare.is_some()),
        SpirvType::NamedStruct(name) => {
            p.text("struct<").keyword_or_string(*name);
            if let Some(body) = ir.struct_body(ty) {
                structs::print_body(p.text(", "), body, bare.is_some());
            }
        }
        SpirvType::Other { opcode, params, decorations } => {
            if !decorations.is_empty()
                || cooperative_matrix(p, *opcode, params).or_else(|| tensor(p, ty)).is_none()
            {
                let Some(instruction) = Instruction::core(*opcode) else { return };
                return other::print(
                    p.text(&mnemonic(instruction)),
                    instruction,
                    params,
                    decorations,
                );
            }
        }
    }
    p.text(">");
}

fn elements(p: &mut Printer<'_>, element: Type, stride: Option<u32>) {
    p.ty(element);
    if let Some(stride) = stride {
        p.text(", stride=").int(stride);
    }
}

fn image(p: &mut Printer<'_>, image: &ImageType) {
    p.text("image<").ty(image.sampled_type).text(", ").enumerant(Dim::KIND, image.dim);
    DEPTH.print(p.text(", "), image.depth);
    ARRAYED.print(p.text(", "), image.arrayed);
    SAMPLING.print(p.text(", "), image.multisampled);
    SAMPLER_USE.print(p.text(", "), image.sampled);
    p.text(", ").enumerant(ImageFormat::KIND, image.format);
    if let Some(access) = image.access {
        p.text(", ").enumerant(AccessQualifier::KIND, access);
    }
}

/// Prints MLIR's form, or nothing if that cannot say the type.
fn cooperative_matrix(p: &mut Printer<'_>, opcode: Opcode, params: &[Attr]) -> Option<()> {
    let (ir, (&element, rest)) = (p.ir, params.split_first()?);
    let numbers: Vec<u32> = rest.iter().map(|&it| as_u32(ir, it)).collect::<Option<_>>()?;
    let name = match (opcode, numbers.len()) {
        (Opcode::TypeCooperativeMatrixKHR, 4) => "coopmatrix<",
        (Opcode::TypeCooperativeMatrixNV, 3) => "NV.coopmatrix<",
        _ => return None,
    };
    let element = ir.as_type(element).filter(|&it| is_scalar(ir, it))?;
    p.text(name).int(numbers[1]).text("x").int(numbers[2]).text("x").ty(element).text(", ");
    p.enumerant(Scope::KIND, numbers[0]);
    if let Some(&usage) = numbers.get(3) {
        p.text(", ").enumerant(CooperativeMatrixUse::KIND, usage);
    }
    Some(())
}

/// Prints MLIR's form, or nothing if that cannot say the type.
fn tensor(p: &mut Printer<'_>, ty: Type) -> Option<()> {
    let ir = p.ir;
    let (&element, rest) = as_other(ir, ty, Opcode::TypeTensorARM)?.split_first()?;
    let positive = |attr| as_u32(ir, attr).filter(|&size| size > 0);
    let extents = match *rest {
        [] => "*x".to_owned(),
        [rank] => "?x".repeat(positive(rank).filter(|&it| it <= MOST_SPELLED_RANK)? as usize),
        [rank, shape] => {
            let shape = ir.as_array(shape).filter(|it| Some(it.len() as u32) == positive(rank))?;
            shape
                .iter()
                .map(|&size| Some(format!("{}x", positive(size)?)))
                .collect::<Option<_>>()?
        }
        _ => return None,
    };
    let element = ir.as_type(element)?;
    p.text("arm.tensor<").text(&extents).ty(element);
    Some(())
}
