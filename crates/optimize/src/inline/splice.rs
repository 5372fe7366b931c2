//! Replaces one call by a copy of its callee.
//!
//! The caller's block is split at the call. Its first half branches to the copy, and the copy's
//! returns branch to its second half. The callee's variables move to the caller's first block.

use hashbrown::HashMap;
use spirelet_effects::Transfer;
use spirelet_flat::{Arg, Args, Body, DebugRole, GlobalId, Globals, Label, Local, Tags};
use spirelet_grammar::{Decoration, ExtSet, Opcode as Op, StorageClass};

use super::returns;
use crate::facts::Facts;
use crate::fragment::{CodeCopy, Renaming};

/// A call, and the constructs around it.
#[derive(Clone, Copy)]
pub(super) struct CallSite {
    pub(super) call: Local,
    pub(super) depth: usize,
    pub(super) is_continuing: bool,
    is_in_loop: bool,
}

impl CallSite {
    /// The calls of a body, in order.
    pub(super) fn all(body: &Body) -> Vec<Self> {
        let constructs = body.constructs();
        let mut sites = Vec::new();
        for block in constructs.dominators().reverse_postorder() {
            let (start, end) = (constructs.at_start(block), constructs.at_end(block));
            let calls = body.code(Label(block)).filter(|&it| body.opcode(it) == Op::FunctionCall);
            sites.extend(calls.map(|call| Self {
                call,
                depth: end.depth as usize,
                // A loop of one block is split so that its code is not in its continue construct.
                is_continuing: start.continuing.is_some(),
                is_in_loop: end.in_loop.is_some(),
            }));
        }
        sites
    }
}

/// A callee that is ready to be copied.
pub(super) struct Template {
    code: CodeCopy,
    parameters: Vec<(Local, GlobalId, Tags)>,
    sites: Vec<CallSite>,
    /// How deeply its constructs nest.
    pub(super) depth: usize,
}

impl Template {
    pub(super) fn new(callee: &Body, facts: &Facts<'_>, is_continuing: bool) -> Option<Self> {
        let merged;
        let body = if facts.is_structured && returns::needs_merging(callee, is_continuing) {
            merged = returns::merge(callee.clone(), facts, is_continuing)?;
            &merged
        } else {
            callee
        };
        let constructs = body.constructs();
        let blocks = Vec::from_iter(constructs.dominators().reverse_postorder().map(Label));
        let is_copied = |it| body.operator(it).debug_role() != Some(DebugRole::FunctionDefinition);
        Some(Self {
            code: CodeCopy::new(body, &blocks, is_copied),
            parameters: body
                .parameters
                .iter()
                .map(|&it| (it, body.ty(it), body.tags(it)))
                .collect(),
            sites: CallSite::all(body),
            depth: blocks.iter().map(|block| constructs.at_end(block.0).depth as usize).max()?,
        })
    }

    pub(super) fn size(&self) -> usize {
        self.code.size()
    }

    /// Inlines a call, and returns the calls of the copy.
    pub(super) fn splice(
        &self,
        body: &mut Body,
        facts: &Facts<'_>,
        site: CallSite,
    ) -> Vec<CallSite> {
        let (globals, call) = (facts.globals, site.call);
        leave_loop_header(body, call);
        let (Some(block), Some(after)) = (body.block_of(call), body.next(call)) else {
            return Vec::new();
        };
        let rest = body.add_label(Tags::default());
        body.move_tail(after, rest);

        let mut renaming = Renaming::default();
        for (index, &(parameter, ty, tags)) in (1..).zip(&self.parameters) {
            let mut value = body.arg(call, index);
            // Most pointers may be passed to a call only as they were declared, and not as a copy.
            let can_copy = facts.is_data(ty)
                || globals.storage_class(ty).is_none_or(|it| it == StorageClass::StorageBuffer);
            if globals.has_decoration(tags.decorations, Decoration::NonUniform) && can_copy {
                let copy = body.insert(call, Op::CopyObject, ty, &[value]);
                body.tags_mut(copy).decorations =
                    facts.keep_only(tags, |it| it == Decoration::NonUniform);
                value = copy.into();
            }
            renaming.insert(parameter, value);
        }
        let (mut results, mut scopes) = (Args::new(), HashMap::new());
        let call_tags = body.tags(call);
        for local in self.code.paste(body, &mut renaming) {
            let scope = &mut body.tags_mut(local).scope;
            if *scope != GlobalId::NONE {
                let inlined = || inlined_scope(globals, *scope, call_tags).unwrap_or_default();
                *scope = *scopes.entry(*scope).or_insert_with(inlined);
            }
            let operator = body.operator(local);
            if operator.effects().transfer == Transfer::Return {
                results.extend(
                    [body.arg(local, 0)].into_iter().chain(body.block_of(local).map(Arg::from)),
                );
                body.rewrite(local, Op::Branch, &[rest.into()]);
            } else if matches!(operator.opcode(), Op::Variable | Op::UntypedVariableKHR) {
                move_variable(body, facts, local, site);
            } else if operator.debug_role() == Some(DebugRole::Declare) {
                mend_declaration(body, globals, local);
            }
        }
        body.end_with(block, Op::Branch, &[renaming.get(Label::ENTRY)], call_tags);
        if body.uses(call).next().is_none() {
            body.erase(call);
        } else if let [Arg::Literal(_), ..] | [] = results[..] {
            body.replace(call, globals.undef(body.ty(call)));
        } else {
            body.prepend(rest, call);
            match results[..] {
                [value, _] => facts.replace(body, call, value),
                _ => body.rewrite(call, Op::Phi, &results),
            }
        }
        let nested = |inner: &CallSite| CallSite {
            call: renaming.local(inner.call),
            depth: site.depth + inner.depth,
            is_continuing: site.is_continuing || inner.is_continuing,
            is_in_loop: site.is_in_loop || inner.is_in_loop,
        };
        self.sites.iter().map(nested).collect()
    }
}

/// If a call is in a loop's header, moves the header's code to a block of its own, since the merge
/// instruction must stay in the block that the back edge leads to.
fn leave_loop_header(body: &mut Body, call: Local) {
    let Some(header) = body.block_of(call) else { return };
    let (Some(target), Some(merge), Some(branch)) =
        (body.continue_target(header), body.merge_instruction(header), body.last(header))
    else {
        return;
    };
    let first = body.code(header).find(|&it| body.opcode(it) != Op::Phi).unwrap_or(call);
    let (code, place) = (body.add_label(Tags::default()), body.tags(branch));
    body.move_tail(first, code);
    body.append(header, merge);
    body.end_with(header, Op::Branch, &[code.into()], place);
    if target == header {
        let latch = body.add_label(Tags::default());
        body.move_tail(branch, latch);
        body.end_with(code, Op::Branch, &[latch.into()], place);
        body.set_arg(merge, 1, latch);
    }
}

/// Moves a variable to the first block. It still starts afresh at each call.
fn move_variable(body: &mut Body, facts: &Facts<'_>, variable: Local, site: CallSite) {
    let globals = facts.globals;
    let initializer_index = if body.opcode(variable) == Op::Variable { 1 } else { 2 };
    let args = Args::from_slice(body.args(variable));
    let (declaration, initializer) = args.split_at(initializer_index.min(args.len()));
    // Storing an undefined value shows that nothing is carried from one call to the next.
    let content = globals
        .pointee(body.ty(variable))
        .filter(|&ty| site.is_in_loop && globals.width(globals.scalar_type(ty)).is_some());
    if let Some(value) = initializer.first().copied().or(content.map(|ty| globals.undef(ty).into()))
    {
        body.insert(variable, Op::Store, GlobalId::NONE, &[variable.into(), value]);
    }
    body.set_args(variable, declaration);
    body.prepend(Label::ENTRY, variable);
}

/// A `DebugDeclare` may name only a variable or a parameter, which an argument need not be.
fn mend_declaration(body: &mut Body, globals: &Globals, remark: Local) {
    let (operator, args) = (body.operator(remark), Args::from_slice(body.args(remark)));
    let opcode = args[1].local().map_or(globals.opcode(args[1].global()), |it| body.opcode(it));
    match operator.with_role(DebugRole::Value) {
        _ if matches!(opcode, Op::Variable | Op::FunctionParameter) => {}
        Some(value) if globals.storage_class(body.type_of(globals, args[1])).is_none() => {
            body.rewrite(remark, value, &args);
        }
        _ => body.erase(remark),
    }
}

/// The `DebugScope` for the copy of code that had `scope`, when it is inlined at `call`.
fn inlined_scope(globals: &Globals, scope: GlobalId, call: Tags) -> Option<GlobalId> {
    let (scope, caller) = (&globals[scope], &globals[call.scope]);
    let inlined_at = caller.operator.with_role(DebugRole::InlinedAt)?;
    let number = globals.bits(globals[call.debug_line].arg(1));
    let number = number.unwrap_or(globals[call.line].arg(1).literal().into());
    let line = match inlined_at.extended()?.0 {
        ExtSet::DebugInfo | ExtSet::OpenClDebugInfo => Arg::Literal(number as u32),
        _ => globals.scalar(globals.u32_type(), number).into(),
    };
    // The code may have been inlined before. The call then goes at the far end of that chain.
    let next = |at: Option<&Arg>| at.map(|at| &globals[at.global()]);
    let chain =
        Vec::from_iter(std::iter::successors(next(scope.args.get(1)), |it| next(it.args.get(2))));
    let mut at = globals.intern(inlined_at, scope.ty, &[&[line], &caller.args[..]].concat());
    for link in chain.into_iter().rev() {
        at = globals.intern(inlined_at, scope.ty, &[link.arg(0), link.arg(1), at.into()]);
    }
    Some(globals.intern(scope.operator, scope.ty, &[scope.arg(0), at.into()]))
}
