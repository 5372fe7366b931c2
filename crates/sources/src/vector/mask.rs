//! `vector.mask`, which switches off lanes of the one op inside it.

use spirelet_form::{ANY, Form, Habitat, Notation, one, optional};
use spirelet_ir::{Cursor, Ir, Op, OpState, Parser, Printer, Result, Syntax, Type};

use super::transfer::mask_shape;
use super::{
    Contract, Gather, MASK, Mask, MultiReduction, OuterProduct, Reduction, TransferRead,
    TransferWrite, Yield, rules, shape,
};
use crate::regions::{check_body, check_types, parse_results, print_results};
use crate::shapes::{map_in, operand_type, result_type};
use crate::{operands, scf};

pub(super) const MASKED: Form = Form {
    operands: &[one("mask", MASK), optional("passthru", ANY)],
    text: Notation::Custom(&Syntax { parse, print }),
    rule: Some(check),
    ..scf::STRUCTURED
};

pub(super) const YIELD: Form = Form { home: Habitat::Parent(&[Mask]), ..Form::YIELD };

/// Reads `%mask, %passthru { op } : vector<4xi1> -> vector<4xf32>`.
fn parse(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (mask, passthru) = (p.operand()?, p.eat(",").then(|| p.operand()).transpose()?);
    let region = p.region(&[])?;
    let body = p.ir.entry_block(region).unwrap_or_else(|| p.ir.add_block(region, &[]));
    if p.ir.terminator(body).is_none() {
        let results = p.ir.last_op(body).into_iter().flat_map(|masked| p.ir.results(masked));
        let mut end = OpState::new(Yield).operands(results);
        end.origin = state.origin;
        let end = p.ir.create(&end);
        p.ir.insert(end, Cursor::End(body));
    }
    state.regions.push(region);
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    parse_results(p, state)?;
    state.operands.push(p.resolve(mask, ty)?);
    let result = state.results.first().copied().unwrap_or(Type::NONE);
    state.operands.extend(p.resolve_all(passthru.as_slice(), result)?);
    Ok(())
}

fn print(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, inner) = (p.ir, p.ir.first_op(p.ir.body(op)?)?);
    p.text(" ").values(ir.operands(op)).text(" { ").nested_op(inner).text(" }");
    p.attr_dict(op, &[]).text(" : ").ty(operand_type(ir, op, 0));
    print_results(p, op);
    Some(())
}

fn check(ir: &Ir, op: Op) -> Result<()> {
    check_body(ir, op, ir.regions(op)[0], &[], Yield)?;
    let passthru = operands(ir, op, "passthru");
    if !passthru.is_empty() {
        check_types(ir, op, ("passes through", passthru), ("returns", &[result_type(ir, op)]))?;
    }
    let (masked, end) = match Vec::from_iter(ir.body_ops(op))[..] {
        [_] => return Ok(()),
        [masked, end] => (masked, end),
        _ => return Err(ir.error(op, "can mask only one op")),
    };
    let yields_all = ir.operands(end).iter().copied().eq(ir.results(masked));
    require!(yields_all, ir, op, "must yield the results of the op that it masks");
    let maskable =
        [Contract, Gather, MultiReduction, OuterProduct, Reduction, TransferRead, TransferWrite];
    require!(maskable.contains(&ir.kind(masked)), ir, op, "cannot mask `{}`", ir.name(masked));
    // The shapes below are those of a sound op.
    ir.def(masked)
        .verify
        .map_or(Ok(()), |verify| verify(ir, masked).map_err(|it| it.at(ir.place(masked))))?;
    let wanted: Box<[i64]> = match (ir.kind(masked), map_in(ir, masked, "permutation_map")) {
        (_, Some(map)) => mask_shape(ir, map, rules::moved_type(ir, masked))[..].into(),
        (super::Contract, _) => super::products::iteration_shape(ir, masked)?,
        (super::Reduction | super::MultiReduction, _) => {
            shape(ir, operand_type(ir, masked, 0)).into()
        }
        _ => shape(ir, result_type(ir, masked)).into(),
    };
    let fits = *shape(ir, operand_type(ir, op, 0)) == *wanted;
    require!(fits, ir, op, "needs a mask of the shape {wanted:?}");
    Ok(())
}
