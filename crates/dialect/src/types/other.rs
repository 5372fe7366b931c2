//! The syntax that the grammar gives any `OpType…`: its name in snake case, then its operands.

use spirelet_grammar::{Instruction, Operand, Quantifier};
use spirelet_ir::{Attr, Parser, Printer, Result, SpirvType, TypeDecoration};

use super::decorations::{self, parse_operand, print_operand};
use crate::enums;

pub(super) fn parse(p: &mut Parser<'_>, instruction: Instruction) -> Result<SpirvType> {
    let (mut params, mut decorations) = (Vec::new(), Vec::new());
    if p.at("<") {
        p.list("<", ">", |p| {
            let is_name = p.peek().is_ascii_uppercase();
            match instruction.operands().get(params.len()) {
                Some(operand) if is_name && names_operand(p, operand) => {
                    let value = enums::parse_bare(p, operand.kind)?;
                    params.push(p.ir.spirv_enum_attr(operand.kind, value));
                }
                _ if is_name => decorations.push(decorations::parse_one(p)?),
                _ => params.push(parse_operand(p)?),
            }
            Ok(())
        })?;
    }
    let (params, decorations) = (params.into(), decorations.into());
    Ok(SpirvType::Other { opcode: instruction.opcode(), params, decorations })
}

/// Whether the next word is this operand's enumerant. An optional one may give way to a decoration.
fn names_operand(p: &Parser<'_>, operand: &Operand) -> bool {
    let is_known = p.peek_keyword().and_then(|name| enums::value(operand.kind, name)).is_some();
    is_known || (operand.kind.is_enum() && operand.quantifier == Quantifier::One)
}

/// Prints what follows the type's name.
pub(super) fn print(
    p: &mut Printer<'_>,
    instruction: Instruction,
    params: &[Attr],
    decorated: &[TypeDecoration],
) {
    if params.is_empty() && decorated.is_empty() {
        return;
    }
    p.text("<").separated(params.iter().enumerate(), |p, (at, &param)| {
        let kind = instruction.operands().get(at).map(|operand| operand.kind);
        match kind.and_then(|kind| enums::name(kind, p.ir.as_spirv_enum(param, kind)?)) {
            Some(name) if name.starts_with(char::is_uppercase) => p.text(name),
            _ => print_operand(p, param),
        }
    });
    p.text(if params.is_empty() || decorated.is_empty() { "" } else { ", " });
    p.separated(decorated, decorations::print_one).text(">");
}
