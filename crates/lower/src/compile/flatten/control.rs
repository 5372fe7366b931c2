//! Calls, and the `scf` ops.
//!
//! A region is written in place, with its arguments bound to the parts that it is given. That inlines
//! a call, and makes every kind of branch an `scf.if` and every kind of loop an `scf.while`.

use spirelet_ir::{Error, Op, Region, Result, Type};
use spirelet_sources::{cf, func, memref, scf};

use super::scalars::per_part;
use super::{Flattener, Flattening};
use crate::emit::{Term, Terms, state};

pub(super) static OPS: &[Flattening] = &[
    (func::Call, call),
    (scf::If, |f, op| f.either(op, f.operand(op, 0)[0])),
    (cf::Assert, |f, op| per_part(f, op, cf::Assert)),
    (scf::For, counted),
    (scf::While, conditional),
    (scf::IndexSwitch, switch),
    (scf::Parallel, parallel),
    (scf::ExecuteRegion, |f, op| f.region_of(op, 0, &[])),
    (memref::AllocaScope, |f, op| f.region_of(op, 0, &[])),
];

impl<'e> Flattener<'e> {
    /// Rewrites a region in place, and gives what it yields or returns.
    pub(super) fn region(&self, region: Region, arguments: &[Term<'e>]) -> Result<Terms<'e>> {
        let Some(entry) = self.ir.entry_block(region) else { return Ok(Vec::new()) };
        self.bind(self.ir.arguments(entry), arguments)?;
        self.nested(|| {
            let terminator = self.block(entry)?;
            match self.ir.successor(terminator, 0) {
                None => Ok(self.operands_from(terminator, 0)),
                Some(_) => self.branching(region, terminator),
            }
        })
    }

    pub(super) fn region_of(&self, op: Op, number: usize, given: &[Term<'e>]) -> Result<Terms<'e>> {
        self.ir.regions(op).get(number).map_or(Ok(Vec::new()), |&it| self.region(it, given))
    }

    /// The first region of `op` where `condition` holds, and its second elsewhere.
    pub(super) fn either(&self, op: Op, condition: Term<'e>) -> Result<Terms<'e>> {
        self.emit.branch(condition, |taken| self.region_of(op, usize::from(!taken), &[]))
    }

    /// The body of a loop `op`, whose block takes the counter and then the carried values.
    pub(super) fn iteration(
        &self,
        op: Op,
        at: Term<'e>,
        carried: &[Term<'e>],
    ) -> Result<Terms<'e>> {
        self.region_of(op, 0, &[&[at], carried].concat())
    }

    pub(super) fn inline(&self, function: Op, arguments: &[Term<'e>]) -> Result<Terms<'e>> {
        if self.callers.borrow().contains(&function) {
            let name = self.ir.symbol_name(function).map(|name| self.ir.text(name));
            let message = format!("`@{}` calls itself", name.unwrap_or_default());
            return Err(Error::new(message).with_help("write the recursion as a loop"));
        }
        self.callers.borrow_mut().push(function);
        let results = self.region_of(function, 0, arguments);
        self.callers.borrow_mut().pop();
        results
    }

    /// Runs `body` for every point of a box, given the start, end and step of each axis.
    pub(super) fn for_each_point(
        &self,
        axes: &[[Term<'e>; 3]],
        point: &[Term<'e>],
        carried: &[Term<'e>],
        body: &impl Fn(&[Term<'e>], &[Term<'e>]) -> Result<Terms<'e>>,
    ) -> Result<Terms<'e>> {
        let Some((&axis, inner)) = axes.split_first() else { return body(point, carried) };
        self.emit.count(axis, Term::less, carried, |at, carried| {
            self.nested(|| self.for_each_point(inner, &[point, &[at]].concat(), carried, body))
        })
    }
}

fn call<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let symbol = f.ir.attr(op, "callee");
    let callee = symbol.and_then(|symbol| f.symbols.resolve(f.ir, op, symbol));
    let arguments = f.operands_from(op, 0);
    if let Some(callee) = callee.filter(|&callee| f.ir.body(callee).is_some()) {
        return f.inline(callee, &arguments);
    }
    if f.kernel.is_some() {
        return Err(f.ir.error(op, "calls a function that has no body, which a kernel cannot do"));
    }
    let results = Vec::from_iter(f.ir.result_types(op));
    let call = f.emit.add(state(func::Call, &arguments).attr("callee", symbol).results(results));
    Ok(f.emit.results(call))
}

fn counted<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let operands = f.operands_from(op, 0);
    let &[start, end, step, ref initial @ ..] = &operands[..] else {
        return Err(f.unsupported(op));
    };
    let is_unsigned = f.ir.attr(op, "unsignedCmp").is_some();
    let precedes: fn(Term<'e>, Term<'e>) -> Term<'e> =
        if is_unsigned { Term::below } else { Term::less };
    let iteration = |at, carried: &[Term<'e>]| f.iteration(op, at, carried);
    let last = end.bounds().most.zip(step.known()).map(|(end, step)| end.saturating_add(step));
    let cannot_wrap = last.is_some_and(|last| last >> (start.width() - 1) == 0);
    if step.known() == Some(1) || start.ty == Type::INDEX || cannot_wrap {
        return f.emit.count([start, end, step], precedes, initial, iteration);
    }
    // A narrow counter can wrap as it steps past the end, so this loop counts its trips.
    let trips = precedes(start, end).select((end - start - 1) / step + 1, 0);
    let trip = |trip, carried: &[Term<'e>]| iteration(start + step * trip, carried);
    f.emit.count([start.lit(0), trips, start.lit(1)], Term::below, initial, trip)
}

fn conditional<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let test = |carried: Terms<'e>| {
        let mut passed = f.region_of(op, 0, &carried)?;
        Ok((passed.remove(0), passed))
    };
    f.emit.repeat(&f.operands_from(op, 0), test, |passed| f.region_of(op, 1, &passed))
}

/// The cases follow one another rather than nest, so there can be any number.
fn switch<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let selector = f.operand(op, 0)[0];
    let mut results = Vec::new();
    for ty in f.ir.result_types(op) {
        results.extend(f.any_value(ty)?);
    }
    let mut is_default = f.emit.boolean(true);
    for (position, case) in f.numbers(op, "cases").into_iter().enumerate() {
        is_default = is_default & selector.differs(case);
        let case_body = || f.region_of(op, position + 1, &[]);
        results = f.emit.guarded(selector.equals(case), &results, case_body)?;
    }
    f.emit.guarded(is_default, &results, || f.region_of(op, 0, &[]))
}

/// Each thread runs the whole loop, in order.
fn parallel<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let [starts, ends, steps] = ["lowerBound", "upperBound", "step"].map(|name| f.named(op, name));
    let axes: Vec<_> = starts.iter().zip(ends).zip(steps).map(|((&a, b), c)| [a, b, c]).collect();
    let reduce = f.ir.body(op).and_then(|body| f.ir.terminator(body));
    let reduce = reduce.ok_or_else(|| f.unsupported(op))?;
    f.for_each_point(&axes, &[], &f.named(op, "initVals"), &|point, mut carried| {
        f.region_of(op, 0, point)?;
        let mut next = Vec::new();
        for number in 0..f.ir.operands(reduce).len() {
            let (value, sum) = (f.operand(reduce, number), carried);
            carried = &sum[value.len()..];
            next.extend(f.region_of(reduce, number, &[&sum[..value.len()], &value].concat())?);
        }
        Ok(next)
    })
}
