//! Branches and the other ends of a block.

use spirelet_form::{function_around, function_type, parse_switch, print_switch};

use super::vocabulary::*;
use crate::attrs::as_u32;

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[op::Branch], Form { edges: (1, 1), text: Template(" ^#"), ..END }),
    family(&[op::BranchConditional], Form {
        operands: &[one("condition", Is(Type::I1))],
        properties: &[WEIGHTS],
        edges: (2, 2),
        text: Template(" $condition{ $branch_weights}, ^, ^"),
        ..END
    }),
    family(&[op::Switch], Form {
        operands: &[one("selector", INT)],
        properties: &[LITERALS],
        edges: (1, usize::MAX),
        text: Custom(&Syntax {
            parse: |p, state| parse_switch(p, state, &LITERALS),
            print: |p, op| has_literals(p.ir, op).then(|| print_switch(p, op, &LITERALS))?,
        }),
        rule: rule!(check_switch),
        ..END
    }),
    family(&[op::Return], Form { rule: rule!(check_return), ..END }),
    family(&[op::ReturnValue], Form {
        operands: &[one("value", VALUE)],
        text: Template(" $value# : &value"),
        rule: rule!(check_return),
        ..END
    }),
    family(&[op::Unreachable], END),
    family(&[op::Kill], Form::EMPTY),
];

const END: Form = Form { home: Habitat::Function, ..Form::EMPTY };

const LITERALS: Property = Property::optional("literals", Content::DENSE);

/// `[3, 1]`.
const WEIGHTS: Property = Property::optional(
    "branch_weights",
    Content::Spelled(&AttrSyntax {
        content: Content::Other("two `i32`s that are not both 0", |ir, it| {
            weights(ir, it).is_some_and(|it| it != [0, 0])
        }),
        start: "[",
        parse: |p| p.list("[", "]", |p| p.attr_of_type(Type::I32)).map(|it| p.ir.array_attr(it)),
        print: |p, attr| {
            let weights = weights(p.ir, attr)?;
            p.text("[").separated(weights, |p, weight| p.int(weight as i32)).text("]");
            Some(())
        },
    }),
);

fn weights(ir: &Ir, attr: Attr) -> Option<[u32; 2]> {
    let &[taken, skipped] = ir.as_array(attr)? else { return None };
    Some([as_u32(ir, taken)?, as_u32(ir, skipped)?])
}

/// Whether there is one literal of the selector's type for each case.
fn has_literals(ir: &Ir, op: Op) -> bool {
    let cases = ir.successors(op).len() - 1;
    match ir.attr(op, LITERALS.name).and_then(|it| ir.attr_type(it)) {
        Some(ty) => {
            ir.as_vector_type(ty) == ir.operand_types(op).next().map(|it| (cases as u32, it))
        }
        None => cases == 0,
    }
}

fn check_switch(it: CheckedOp<'_>) -> Result<()> {
    if has_literals(it.ir, it.op) {
        return Ok(());
    }
    let (cases, ty) = (it.ir.successors(it.op).len() - 1, it.text(it.ty(0)));
    Err(it.error(format!("needs a literal of the type {ty} for each of its {cases} cases")))
}

fn check_return(it: CheckedOp<'_>) -> Result<()> {
    let CheckedOp { ir, op } = it;
    let function = function_around(ir, op).filter(|&it| ir.kind(it) == op::mlir::Func);
    match (function.and_then(|it| function_type(ir, it)), ir.operand_types(op).next()) {
        (Some((_, &[wanted])), Some(found)) => it.needs_type("its value", wanted, found),
        (Some((_, &[wanted])), None) => Err(it
            .error(format!("returns nothing from a function that returns {}", it.text(wanted)))
            .with_help("did you mean `spirv.ReturnValue`?")),
        (Some((_, [])), Some(found)) => Err(it
            .error(format!("returns {} from a function that returns nothing", it.text(found)))
            .with_help("did you mean `spirv.Return`?")),
        _ => Ok(()),
    }
}
