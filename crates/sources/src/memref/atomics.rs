//! The ops that read, change and write one element as a single step.

use spirelet_form::{Content, Form, Habitat, Notation, Property, many, one};
use spirelet_ir::{DialectId, Ir, Op, OpKind, OpState, Parser, Printer, Result, Syntax, Type};

use super::{AtomicYield, GenericAtomicRMW};
use crate::arith;
use crate::classes::{INDEX, MEMREF, element_of, is_float, is_number, lane};
use crate::keywords::{Keywords, Style};
use crate::regions::check_body;
use crate::shapes::{check_indices, operand_type, result_type};

keyword_enum! {
    /// What `memref.atomic_rmw` does with the old element and its operand.
    AtomicKind in ["kind"] {
        AddF "addf" = 0,
        AddI "addi" = 1,
        AndI "andi" = 2,
        Assign "assign" = 3,
        MaximumF "maximumf" = 4,
        MaxNumF "maxnumf" = 5,
        MaxS "maxs" = 6,
        MaxU "maxu" = 7,
        MinimumF "minimumf" = 8,
        MinNumF "minnumf" = 9,
        MinS "mins" = 10,
        MinU "minu" = 11,
        MulF "mulf" = 12,
        MulI "muli" = 13,
        OrI "ori" = 14,
        XOrI "xori" = 15,
    }
}

impl AtomicKind {
    /// The op that combines the two. `assign` has none.
    pub fn op(self) -> Option<OpKind> {
        Some(match self {
            Self::AddF => arith::AddF,
            Self::AddI => arith::AddI,
            Self::AndI => arith::AndI,
            Self::MaximumF => arith::MaximumF,
            Self::MaxNumF => arith::MaxNumF,
            Self::MaxS => arith::MaxSI,
            Self::MaxU => arith::MaxUI,
            Self::MinimumF => arith::MinimumF,
            Self::MinNumF => arith::MinNumF,
            Self::MinS => arith::MinSI,
            Self::MinU => arith::MinUI,
            Self::MulF => arith::MulF,
            Self::MulI => arith::MulI,
            Self::OrI => arith::OrI,
            Self::XOrI => arith::XOrI,
            Self::Assign => return None,
        })
    }

    /// Checks that `op` can combine values of type `ty` in this way.
    pub(crate) fn check(self, ir: &Ir, op: Op, ty: Type) -> Result<()> {
        let (word, lane) = (self.word(), lane(ir, ty));
        let applies = match self {
            Self::Assign => true,
            _ if word.ends_with('f') => is_float(ir, lane),
            _ => is_number(ir, lane) && !is_float(ir, lane),
        };
        require!(applies, ir, op, "cannot apply `{word}` to `{}`", ir.type_text(ty));
        Ok(())
    }
}

const KINDS: Keywords = Keywords {
    dialect: DialectId::MemRef,
    name: "",
    style: Style::Number(Type::I64),
    cases: AtomicKind::CASES,
};

pub(super) const ATOMIC_RMW: Form = Form {
    operands: super::STORE.operands,
    results: &[one("result", element_of("memref"))],
    properties: &[Property::required("kind", Content::Keyword(&KINDS))],
    text: Notation::Template(" $kind $value, $memref[$indices]# : (&value, &memref) -> &result"),
    rule: Some(check_kind),
    ..Form::EMPTY
};

pub(super) const GENERIC_ATOMIC_RMW: Form = Form {
    operands: &[one("memref", MEMREF), many("indices", INDEX)],
    results: ATOMIC_RMW.results,
    regions: (1, 1),
    text: Notation::Custom(&Syntax { parse: parse_generic, print: print_generic }),
    rule: Some(|ir, op| {
        check_element(ir, op)?;
        check_body(ir, op, ir.regions(op)[0], &[result_type(ir, op)], AtomicYield)
    }),
    ..Form::EMPTY
};

pub(super) const ATOMIC_YIELD: Form =
    Form { home: Habitat::Parent(&[GenericAtomicRMW]), ..Form::YIELD_ONE };

fn check_element(ir: &Ir, op: Op) -> Result<()> {
    let element = result_type(ir, op);
    require!(is_number(ir, element), ir, op, "works only on integers and floats");
    check_indices(ir, op)
}

fn check_kind(ir: &Ir, op: Op) -> Result<()> {
    check_element(ir, op)?;
    AtomicKind::of(ir, op).map_or(Ok(()), |kind| kind.check(ir, op, result_type(ir, op)))
}

fn parse_generic(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (memref, indices) = (p.operand()?, p.between("[", "]", Parser::operands)?);
    let ty = p.colon_type()?;
    state.operands.push(p.resolve(memref, ty)?);
    state.operands.extend(p.resolve_all(&indices, Type::INDEX)?);
    state.results.push(p.ir.element_type(ty));
    state.regions.push(p.region(&[])?);
    p.attr_dict(state)
}

fn print_generic(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    let (&memref, indices) = ir.operands(op).split_first()?;
    p.text(" ").value(memref).text("[").values(indices).text("] : ").ty(operand_type(ir, op, 0));
    p.text(" ").full_region(ir.regions(op)[0]).attr_dict(op, &[]);
    Some(())
}
