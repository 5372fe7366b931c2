//! Named groups of operands and results, and which values of an op fall into each.

use std::ops::Range;

use smallvec::SmallVec;
use spirelet_ir::{Ir, Op, OpState, Type, Value};

use super::Form;
use super::classes::Class;

/// The property that counts the operands of each slot, where several slots vary in size.
pub(crate) const SEGMENT_SIZES: &str = "operandSegmentSizes";

/// How many values a slot holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Count {
    One,
    Optional,
    Many,
}

/// The type of the values in a slot. Only `In` needs the type to be written.
#[derive(Clone, Copy)]
pub(crate) enum TypeRule {
    In(&'static Class),
    Is(Type),
    /// The type of the named slot.
    Same(&'static str),
    /// The element of the named slot's type.
    ElementOf(&'static str),
    /// The named slot's type, with `i1` for its element.
    BoolsOf(&'static str),
    /// `!gpu.async.token`.
    Token,
}

/// A named group of operands or results.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub name: &'static str,
    pub count: Count,
    pub ty: TypeRule,
}

pub(crate) const fn one(name: &'static str, ty: TypeRule) -> Slot {
    Slot { name, count: Count::One, ty }
}

pub(crate) const fn optional(name: &'static str, ty: TypeRule) -> Slot {
    Slot { name, count: Count::Optional, ty }
}

pub(crate) const fn many(name: &'static str, ty: TypeRule) -> Slot {
    Slot { name, count: Count::Many, ty }
}

impl Count {
    fn allows(self, size: usize) -> bool {
        size == 1 || self == Self::Many || (self == Self::Optional && size == 0)
    }
}

pub(super) const fn variable_count(slots: &[Slot]) -> usize {
    match slots {
        [] => 0,
        [first, rest @ ..] => !matches!(first.count, Count::One) as usize + variable_count(rest),
    }
}

type Ranges = SmallVec<[Range<usize>; 4]>;

/// Shares `total` values among `slots`, equally among those that vary in size.
pub(super) fn divide(slots: &[Slot], total: usize) -> Option<Ranges> {
    let variable = variable_count(slots);
    let share = total.checked_sub(slots.len() - variable)? / variable.max(1);
    ranges(slots, total, |at| Some(if slots[at].count == Count::One { 1 } else { share }))
}

fn ranges(slots: &[Slot], total: usize, size: impl Fn(usize) -> Option<usize>) -> Option<Ranges> {
    let (mut ranges, mut start) = (Ranges::new(), 0usize);
    for (at, slot) in slots.iter().enumerate() {
        let end = start.checked_add(size(at).filter(|&size| slot.count.allows(size))?)?;
        ranges.push(start..end);
        start = end;
    }
    (start == total).then_some(ranges)
}

/// The range of the op's operands in each slot, if they fit.
pub(super) fn operand_ranges(ir: &Ir, op: Op, form: &Form) -> Option<Ranges> {
    let total = ir.own_operands(op).len();
    if !form.has_segments() {
        return divide(form.operands, total);
    }
    let sizes = ir.as_dense_array(ir.attr(op, SEGMENT_SIZES)?)?;
    let sizes = Some(sizes).filter(|sizes| sizes.len() == form.operands.len())?;
    ranges(form.operands, total, |at| sizes[at].try_into().ok())
}

/// The operands of `op` in the group called `name`, such as the `indices` of a `memref.load`.
pub fn operands<'a>(ir: &'a Ir, op: Op, name: &str) -> &'a [Value] {
    let form = crate::table::form(ir.kind(op));
    let range = || operand_ranges(ir, op, form)?.get(form.slot_number(name)?).cloned();
    &ir.operands(op)[range().unwrap_or_default()]
}

/// Records how many operands each slot of an op has.
pub(crate) fn set_segments(ir: &mut Ir, state: &mut OpState, sizes: &[usize]) {
    let sizes: Vec<i64> = sizes.iter().map(|&size| size as i64).collect();
    state.set_attr(SEGMENT_SIZES, ir.dense_array_attr(Type::I32, sizes));
}

/// The values of one op, by slot.
pub(super) struct Groups {
    values: SmallVec<[Value; 8]>,
    ranges: Ranges,
}

impl Groups {
    /// `None` if the op has the wrong number of operands or results.
    pub fn new(ir: &Ir, op: Op, form: &Form) -> Option<Self> {
        let mut values = SmallVec::from_slice(ir.own_operands(op));
        let (mut ranges, first) = (operand_ranges(ir, op, form)?, values.len());
        let results = divide(form.results, ir.results(op).len())?;
        ranges.extend(results.into_iter().map(|range| first + range.start..first + range.end));
        values.extend(ir.results(op));
        Some(Self { values, ranges })
    }

    pub fn get(&self, slot: usize) -> &[Value] {
        &self.values[self.ranges[slot].clone()]
    }
}
