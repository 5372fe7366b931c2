//! Lowers structured control flow to `spirv.mlir.selection` and `spirv.mlir.loop` regions.
//!
//! The results of a construct leave it through function variables: each path stores to them, and
//! they are loaded after the construct.

use spirelet_dialect::{op, states};
use spirelet_ir::{Block, Cursor, Op, OpKind, OpState, Region, Type, Value};
use spirelet_sources::scf;

use crate::arith::{Sign, widen};
use crate::conversion::{Lowered, Lowering, LoweringPattern, ValueList};

pub(crate) static PATTERNS: &[LoweringPattern] = &[
    (scf::If, if_else),
    (scf::IndexSwitch, index_switch),
    (scf::For, for_loop),
    (scf::While, while_loop),
];

/// The attributes in which a loop and a branch ask to be unrolled, flattened and so on.
pub(crate) const LOOP_CONTROL: &str = "spirv.loop_control";
pub(crate) const SELECTION_CONTROL: &str = "spirv.selection_control";

/// A selection or a loop that is being built.
struct LoweredConstruct {
    region: Region,
    entry: Block,
    merge: Block,
    /// One for each result.
    variables: ValueList,
}

/// The one block of a source op's region.
struct SourceBody {
    region: Region,
    block: Block,
    terminator: Op,
}

impl LoweredConstruct {
    /// Adds a variable for each result of the op. [`finish`](Self::finish) adds the op itself.
    fn for_op(cx: &mut Lowering) -> Lowered<Self> {
        let results = cx.convert_all(cx.ir.result_types(cx.op).collect())?;
        let variables = results.iter().map(|&ty| cx.variable(ty)).collect();
        let region = cx.ir.new_region();
        let [entry, merge] = [(); 2].map(|()| cx.ir.add_block(region, &[]));
        add_to(cx, merge, OpState::new(op::mlir::Merge));
        Ok(Self { region, entry, merge, variables })
    }

    /// A new block before the merge block, with an argument for each of `values`.
    fn add_block(&self, cx: &mut Lowering, values: &[Value]) -> Block {
        let block = cx.ir.new_block();
        cx.ir.insert_blocks(self.region, cx.ir.blocks(self.region).len() - 1, &[block]);
        for &value in values {
            cx.ir.add_argument(block, cx.ir.type_of(value));
        }
        block
    }

    /// Moves a body in. `finish` adds its new terminator, given what the old one took.
    fn adopt(
        &self,
        cx: &mut Lowering,
        body: &SourceBody,
        finish: impl FnOnce(&mut Lowering, &[Value]),
    ) -> Lowered<()> {
        let operands = cx.converted_operands(body.terminator)?;
        cx.at(Cursor::Before(body.terminator), |cx| finish(cx, &operands));
        cx.erase(body.terminator);
        cx.move_blocks(body.region, self.region, Some(self.merge));
        Ok(())
    }

    /// Moves in one arm of a selection, and returns the block that starts it.
    fn adopt_arm(&self, cx: &mut Lowering, index: usize) -> Lowered<Block> {
        let Ok(arm) = body(cx, index) else { return Ok(self.merge) };
        self.adopt(cx, &arm, |cx, yielded| {
            self.set_results(cx, yielded);
            cx.add(branch(self.merge, &[]));
        })?;
        Ok(arm.block)
    }

    fn set_results(&self, cx: &mut Lowering, values: &[Value]) {
        for (&variable, &value) in self.variables.iter().zip(values) {
            cx.store(variable, value);
        }
    }

    /// Adds the op, and loads its results.
    fn finish(self, cx: &mut Lowering, kind: OpKind) -> Lowered {
        let hint = if kind == op::mlir::Loop { LOOP_CONTROL } else { SELECTION_CONTROL };
        let (name, mask) = states::control(kind);
        let control = cx.ir.attr(cx.op, hint).unwrap_or_else(|| cx.enumerant(mask, 0));
        let construct = cx.add(OpState::new(kind).attr(name, control).region(self.region));
        let load = |&variable| cx.at(Cursor::After(construct), |cx| cx.load(variable));
        self.variables.iter().map(load).collect()
    }
}

fn body(cx: &Lowering, index: usize) -> Lowered<SourceBody> {
    let find = || {
        let region = *cx.ir.regions(cx.op).get(index)?;
        let block = cx.ir.entry_block(region)?;
        Some(SourceBody { region, block, terminator: cx.ir.terminator(block)? })
    };
    Ok(find().ok_or("one of its regions is empty")?)
}

fn add_to(cx: &mut Lowering, block: Block, state: OpState) {
    cx.at(Cursor::End(block), |cx| cx.add(state));
}

fn branch(target: Block, arguments: &[Value]) -> OpState {
    OpState::new(op::Branch).edge(target, arguments)
}

fn branch_if(condition: Value, yes: Block, arguments: &[Value], no: Block) -> OpState {
    OpState::new(op::BranchConditional).operands([condition]).edge(yes, arguments).edge(no, &[])
}

fn if_else(cx: &mut Lowering) -> Lowered {
    let [condition] = cx.operands()?;
    let selection = LoweredConstruct::for_op(cx)?;
    let (yes, no) = (selection.adopt_arm(cx, 0)?, selection.adopt_arm(cx, 1)?);
    add_to(cx, selection.entry, branch_if(condition, yes, &[], no));
    selection.finish(cx, op::mlir::Selection)
}

/// The first region is the default.
fn index_switch(cx: &mut Lowering) -> Lowered {
    let [selector] = cx.operands()?;
    let cases = cx.ir.as_dense_array(cx.attr("cases")?).unwrap_or_default().to_vec();
    let index = cx.index_type();
    if let Some(case) =
        cases.iter().find(|&&case| cx.ir.wrap_int(index, case.into()) != case.into())
    {
        return Err(cx.refuse(index, &format!("is the index type, and cannot hold case {case}")));
    }
    let selection = LoweredConstruct::for_op(cx)?;
    let literals = Vec::from_iter(cases.iter().map(|&case| case as u64));
    let mut switch = states::switch(cx.ir, selector, &literals);
    for arm in 0..=cases.len() {
        switch.add_edge(selection.adopt_arm(cx, arm)?, &[]);
    }
    add_to(cx, selection.entry, switch);
    selection.finish(cx, op::mlir::Selection)
}

fn for_loop(cx: &mut Lowering) -> Lowered {
    let [lower, upper, step] = cx.operands()?;
    let initial = ValueList::from_slice(&cx.inputs[3..]);
    let (sign, less) = match cx.ir.attr(cx.op, "unsignedCmp") {
        Some(_) => (Sign::Unsigned, op::ULessThan),
        None => (Sign::Signed, op::SLessThan),
    };
    let counter_type = cx.source_type(0);
    if counter_type == Type::I1 {
        return Err("its counter is a boolean".into());
    }
    let [lower, upper, step] = [lower, upper, step].map(|it| widen(cx, it, counter_type, sign));
    let construct = LoweredConstruct::for_op(cx)?;
    // A loop that never runs yields its initial values.
    let bounds = cx.ir.constant_int(lower).zip(cx.ir.constant_int(upper));
    if !bounds.is_some_and(|(lower, upper)| (0..upper).contains(&lower)) {
        construct.set_results(cx, &initial);
    }

    let start = [&[lower], &initial[..]].concat();
    let (header, body) = (construct.add_block(cx, &start), body(cx, 0)?);
    add_to(cx, construct.entry, branch(header, &start));
    let state = cx.ir.arguments(header).to_vec();
    cx.at(Cursor::End(header), |cx| {
        let goes_on = cx.compare(less, state[0], upper);
        cx.add(branch_if(goes_on, body.block, &[], construct.merge));
    });
    cx.replace_arguments(body.block, &state);
    construct.adopt(cx, &body, |cx, yielded| {
        construct.set_results(cx, yielded);
        let next = cx.binary(op::IAdd, state[0], step);
        cx.add(branch(header, &[&[next], yielded].concat()));
    })?;
    construct.finish(cx, op::mlir::Loop)
}

fn while_loop(cx: &mut Lowering) -> Lowered {
    let construct = LoweredConstruct::for_op(cx)?;
    let (before, after) = (body(cx, 0)?, body(cx, 1)?);
    cx.convert_arguments(before.block)?;
    cx.convert_arguments(after.block)?;
    add_to(cx, construct.entry, branch(before.block, &cx.inputs.clone()));
    construct.adopt(cx, &before, |cx, operands| {
        if let [condition, ref passed @ ..] = *operands {
            construct.set_results(cx, passed);
            cx.add(branch_if(condition, after.block, passed, construct.merge));
        }
    })?;
    construct.adopt(cx, &after, |cx, yielded| {
        cx.add(branch(before.block, yielded));
    })?;
    construct.finish(cx, op::mlir::Loop)
}
