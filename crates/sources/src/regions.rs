//! Syntax and rules that ops with regions share.

use spirelet_ir::{
    Block, Cursor, Dict, Ir, NamedArgument, Op, OpKind, OpState, Parser, Printer, Region, Result,
    Type, Types, Use, Value,
};

/// Reads a region, and ends it with `terminator` if the text leaves that out.
pub(crate) fn parse_body<'a>(
    p: &mut Parser<'a>,
    state: &mut OpState,
    arguments: &[NamedArgument<'a>],
    terminator: OpKind,
) -> Result<()> {
    let region = p.region(arguments)?;
    let last = p.ir.blocks(region).last().copied();
    let last = last.unwrap_or_else(|| p.ir.add_block(region, &[]));
    if p.ir.terminator(last).is_none() {
        let mut implied = OpState::new(terminator);
        implied.origin = state.origin;
        let implied = p.ir.create(&implied);
        p.ir.insert(implied, Cursor::End(last));
    }
    state.regions.push(region);
    Ok(())
}

/// Prints ` { … }`, without a terminator that says nothing.
pub(crate) fn print_body(p: &mut Printer<'_>, region: Region) {
    let ir = p.ir;
    let terminator = ir.entry_block(region).and_then(|block| ir.terminator(block));
    let says_something = |op| !ir.operands(op).is_empty() || ir.attrs(op) != Dict::EMPTY;
    p.text(" ").region_with(region, false, terminator.is_some_and(says_something));
}

/// The values that a loop carries: each name inside it, with its initial value.
pub(crate) type Carried<'a> = Vec<(Use<'a>, Use<'a>)>;

/// Reads `(%a = %x, %b = %y)`.
pub(crate) fn parse_carried<'a>(p: &mut Parser<'a>) -> Result<Carried<'a>> {
    p.list("(", ")", |p| Ok((p.operand()?, p.expect("=").and_then(|()| p.operand())?)))
}

/// Reads `iter_args(%a = %x) -> (f32)` if it is next, with the types as the op's results.
pub(crate) fn parse_iter_args<'a>(p: &mut Parser<'a>, state: &mut OpState) -> Result<Carried<'a>> {
    if !p.eat_keyword("iter_args") {
        return Ok(Vec::new());
    }
    let carried = parse_carried(p)?;
    p.expect("->")?;
    state.results.extend(p.result_types()?);
    Ok(carried)
}

/// Adds the initial values to the op's operands, and returns the arguments that carry them.
pub(crate) fn bind_carried<'a>(
    p: &mut Parser<'a>,
    state: &mut OpState,
    carried: &Carried<'a>,
    types: &[Type],
) -> Result<Vec<NamedArgument<'a>>> {
    let initial: Vec<_> = carried.iter().map(|pair| pair.1).collect();
    state.operands.extend(p.resolve_each(&initial, types)?);
    Ok(carried.iter().zip(types).map(|(pair, &ty)| NamedArgument::new(pair.0, ty)).collect())
}

/// Prints `(%a = %x, %b = %y)`.
pub(crate) fn print_carried(p: &mut Printer<'_>, arguments: &[Value], initial: &[Value]) {
    let pairs = arguments.iter().zip(initial);
    p.text("(").separated(pairs, |p, (&name, &value)| p.value(name).text(" = ").value(value));
    p.text(")");
}

/// Prints ` iter_args(%a = %x) -> (f32)`, if the loop carries anything.
pub(crate) fn print_iter_args(p: &mut Printer<'_>, arguments: &[Value], initial: &[Value]) {
    let ir = p.ir;
    if !initial.is_empty() {
        print_carried(p.text(" iter_args"), arguments, initial);
        p.text(" -> (").types(ir.types_of(initial)).text(")");
    }
}

/// Reads `-> types` into the op's results, if it is next.
pub(crate) fn parse_results(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    if p.eat("->") {
        state.results.extend(p.result_types()?);
    }
    Ok(())
}

/// Prints ` -> types`, if the op has results.
pub(crate) fn print_results(p: &mut Printer<'_>, op: Op) {
    let ir = p.ir;
    if ir.results(op).len() > 0 {
        p.text(" -> ").result_types(ir.result_types(op));
    }
}

/// Reads what follows a condition: the result types, the two branches and the attributes.
pub(crate) fn parse_branches(
    p: &mut Parser<'_>,
    state: &mut OpState,
    terminator: OpKind,
) -> Result<()> {
    parse_results(p, state)?;
    parse_body(p, state, &[], terminator)?;
    if p.eat_keyword("else") {
        parse_body(p, state, &[], terminator)?;
    } else {
        state.regions.push(p.ir.new_region());
    }
    p.attr_dict(state)
}

/// Prints the two branches of a conditional, and its attributes.
pub(crate) fn print_branches(p: &mut Printer<'_>, op: Op, elided: &[&str]) -> Option<()> {
    let ir = p.ir;
    let &[then, otherwise] = ir.regions(op) else { return None };
    print_body(p, then);
    if !ir.blocks(otherwise).is_empty() {
        print_body(p.text(" else"), otherwise);
    }
    p.attr_dict(op, elided);
    Some(())
}

/// Checks the two branches of a conditional. Without results, the second may be empty.
pub(crate) fn check_branches(ir: &Ir, op: Op, terminator: OpKind) -> Result<()> {
    let (then, otherwise) = (ir.regions(op)[0], ir.regions(op)[1]);
    check_body(ir, op, then, &[], terminator)?;
    if ir.blocks(otherwise).is_empty() {
        require!(ir.results(op).len() == 0, ir, op, "has results, so it needs an `else`");
        return Ok(());
    }
    check_body(ir, op, otherwise, &[], terminator)
}

/// Fails at `op` with "`verb` (found), but `expectation` (wanted)" unless the lists are equal.
pub(crate) fn check_types(
    ir: &Ir,
    op: Op,
    (verb, found): (&str, &[Value]),
    (expectation, wanted): (&str, &[Type]),
) -> Result<()> {
    let are_equal = ir.types_of(found).eq(wanted.iter().copied());
    let found = || ir.types_text(ir.types_of(found));
    let wanted = || ir.types_text(wanted.iter().copied());
    require!(are_equal, ir, op, "{verb} ({}), but {expectation} ({})", found(), wanted());
    Ok(())
}

/// Checks that a region is one block that takes `arguments`, and returns its `terminator`.
pub(crate) fn check_block(
    ir: &Ir,
    op: Op,
    region: Region,
    arguments: &[Type],
    terminator: OpKind,
) -> Result<Op> {
    let &[block] = ir.blocks(region) else {
        let found = ir.blocks(region).len();
        return Err(ir.error(op, format!("needs one block in each region, but one has {found}")));
    };
    check_arguments(ir, op, block, arguments)?;
    ir.last_op(block).filter(|&last| ir.kind(last) == terminator).ok_or_else(|| {
        ir.error(op, format!("needs its region to end with `{}`", ir.kind_name(terminator)))
    })
}

/// Checks that a block of `op` takes arguments of the `wanted` types.
pub(crate) fn check_arguments(ir: &Ir, op: Op, block: Block, wanted: &[Type]) -> Result<()> {
    check_types(ir, op, ("has a block that takes", ir.arguments(block)), ("passes it", wanted))
}

/// Checks that a region is one block that takes `arguments` and yields the op's results.
pub(crate) fn check_body(
    ir: &Ir,
    op: Op,
    region: Region,
    arguments: &[Type],
    terminator: OpKind,
) -> Result<()> {
    let end = check_block(ir, op, region, arguments, terminator)?;
    check_yield(ir, end, op)
}

/// Checks that the terminator `end` yields the results of `op`.
pub(crate) fn check_yield(ir: &Ir, end: Op, op: Op) -> Result<()> {
    let results: Types = ir.result_types(op).collect();
    check_types(ir, end, ("yields", ir.operands(end)), ("the op around it returns", &results))
}

/// Checks a loop that counts in `counter` and carries `initial` through its body to its results.
pub(crate) fn check_loop(
    ir: &Ir,
    op: Op,
    counter: Type,
    initial: &[Value],
    terminator: OpKind,
) -> Result<()> {
    let results: Types = ir.result_types(op).collect();
    check_types(ir, op, ("starts with", initial), ("returns", &results))?;
    check_body(ir, op, ir.regions(op)[0], &[&[counter], &*results].concat(), terminator)
}

/// The op directly around `op`, which must be one of `kinds`.
pub(crate) fn parent(ir: &Ir, op: Op, kinds: &[OpKind]) -> Result<Op> {
    ir.parent_op(op).filter(|&parent| kinds.contains(&ir.kind(parent))).ok_or_else(|| {
        let names: Vec<_> = kinds.iter().map(|&kind| ir.kind_name(kind)).collect();
        ir.error(op, format!("belongs directly inside `{}`", names.join("` or `")))
    })
}
