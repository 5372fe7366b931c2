//! `memref.alloca_scope`, at whose end the `alloca`s inside it are freed.

use spirelet_form::{Form, Habitat, Notation};
use spirelet_ir::{Op, OpState, Parser, Printer, Result, Syntax};

use super::{AllocaScope, AllocaScopeReturn};
use crate::regions::{check_body, parse_body, parse_results, print_body};
use crate::scf;

pub(super) const ALLOCA_SCOPE: Form = Form {
    text: Notation::Custom(&Syntax { parse, print }),
    rule: Some(|ir, op| check_body(ir, op, ir.regions(op)[0], &[], AllocaScopeReturn)),
    ..scf::STRUCTURED
};

pub(super) const ALLOCA_SCOPE_RETURN: Form =
    Form { home: Habitat::Parent(&[AllocaScope]), ..Form::YIELD };

fn parse(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    parse_results(p, state)?;
    parse_body(p, state, &[], AllocaScopeReturn)?;
    p.attr_dict(state)
}

fn print(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    p.text(" ");
    if ir.results(op).len() > 0 {
        p.text(" -> (").types(ir.result_types(op)).text(")");
    }
    print_body(p, ir.regions(op)[0]);
    p.attr_dict(op, &[]);
    Some(())
}
