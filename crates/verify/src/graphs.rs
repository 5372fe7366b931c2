//! The graphs of `SPV_ARM_graph`: their inputs, outputs and entry points, against their types.

use hashbrown::HashSet;
use spirelet_grammar::{Capability, Opcode as Op, StorageClass};
use spirelet_words::{Id, Inst};

use crate::context::ModuleFacts;
use crate::report::{Report, Verdict, ensure, fail};

/// How far a graph has come. Its parts are in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum GraphPart {
    Inputs,
    Code,
    Outputs,
}

struct GraphWalk<'a> {
    cx: &'a ModuleFacts<'a>,
    /// The type of the graph that is open.
    open: Option<(Id, GraphPart)>,
    /// The inputs and outputs of that graph so far, each with its indices.
    ports: HashSet<(Op, Vec<u64>)>,
    constants: HashSet<u32>,
}

pub(crate) fn check<'a>(cx: &'a ModuleFacts<'a>, report: &mut Report) {
    if !cx.declares(Capability::GraphARM) {
        return;
    }
    let mut walk = GraphWalk { cx, open: None, ports: HashSet::new(), constants: HashSet::new() };
    for inst in cx.insts() {
        report.note(inst, walk.instruction(inst));
    }
    if walk.open.is_some() {
        report.add(0, "a graph has no OpGraphEndARM");
    }
    if !cx.insts().any(|inst| inst.opcode() == Op::GraphEntryPointARM) {
        report.add(0, "the GraphARM capability needs an OpGraphEntryPointARM");
    }
}

impl<'a> GraphWalk<'a> {
    fn instruction(&mut self, inst: Inst<'a>) -> Verdict {
        let cx = self.cx;
        match (inst.opcode(), self.open) {
            (Op::GraphConstantARM, _) => {
                ensure!(
                    self.constants.insert(inst.word(3)),
                    "another graph constant has the id {}",
                    inst.word(3)
                );
            }
            (Op::GraphEntryPointARM, None) => entry_point(cx, inst)?,
            (Op::GraphARM, None) => {
                self.open = Some((inst.word(1), GraphPart::Inputs));
                self.ports.clear();
            }
            (Op::GraphEndARM, Some((_, part))) => {
                self.open = None;
                ensure!(part == GraphPart::Outputs, "a graph must end by setting its outputs");
            }
            (Op::GraphInputARM, Some((ty, part))) => {
                ensure!(part == GraphPart::Inputs, "a graph's inputs must come before its code");
                self.port(inst, ports(cx, ty).0, inst.word(1), inst.words_from(3))?;
            }
            (Op::GraphSetOutputARM, Some((ty, _))) => {
                self.open = Some((ty, GraphPart::Outputs));
                self.port(inst, ports(cx, ty).1, cx.type_of(inst.word(1)), inst.words_from(2))?;
            }
            (Op::ExtInst | Op::CompositeExtract, Some((ty, part))) => {
                ensure!(part <= GraphPart::Code, "a graph's code must come before its outputs");
                self.open = Some((ty, GraphPart::Code));
            }
            (Op::GraphInputARM | Op::GraphSetOutputARM | Op::GraphEndARM, None) => {
                fail!("this instruction belongs in a graph")
            }
            (Op::Line | Op::NoLine, _) | (_, None) => {}
            (_, Some(_)) => fail!("this instruction cannot be in a graph"),
        }
        Ok(())
    }

    /// `indices` pick one of `types`, and perhaps an element of that, which `found` must be.
    fn port(&mut self, inst: Inst<'a>, types: &[Id], found: Id, indices: &[Id]) -> Verdict {
        let cx = self.cx;
        for &index in indices {
            let is_word = cx.opcode_of(cx.type_of(index)) == Op::TypeInt
                && cx.scalar_width(cx.type_of(index)) == Some(32);
            ensure!(is_word, "expected {} to be a 32-bit integer", cx.show(index));
        }
        let known: Option<Vec<_>> = indices.iter().map(|&index| cx.int_constant(index)).collect();
        let Some(known) = known else { return Ok(()) };
        let mut wanted = known.first().and_then(|&index| types.get(index as usize).copied());
        for &index in known.iter().skip(1) {
            let array = wanted.filter(|&ty| cx.length_of(ty).is_none_or(|length| index < length));
            wanted = array.and_then(|ty| cx.element_of(ty));
        }
        let Some(wanted) = wanted else { fail!("the graph's type has nothing at these indices") };
        ensure!(
            found == wanted,
            "expected {} (from the graph's type), found {}",
            cx.show_type(wanted),
            cx.show_type(found)
        );
        ensure!(self.ports.insert((inst.opcode(), known)), "the graph already uses these indices");
        Ok(())
    }
}

/// The types of the inputs and of the outputs in a graph's type.
fn ports<'a>(cx: &ModuleFacts<'a>, ty: Id) -> (&'a [Id], &'a [Id]) {
    let def = cx.def(ty).filter(|def| def.opcode() == Op::TypeGraphARM);
    def.and_then(|def| def.words_from(3).split_at_checked(def.word(2) as usize)).unwrap_or_default()
}

fn entry_point(cx: &ModuleFacts<'_>, inst: Inst<'_>) -> Verdict {
    let (graph, listed) = (inst.word(1), inst.words_from(2 + inst.string(2).words().len()));
    ensure!(cx.opcode_of(graph) == Op::GraphARM, "{} is not a graph", cx.show(graph));
    let (inputs, outputs) = ports(cx, cx.type_of(graph));
    let count = inputs.len() + outputs.len();
    ensure!(listed.len() == count, "expected {count} variables, one for each input and output");
    for (&variable, &ty) in listed.iter().zip(inputs.iter().chain(outputs)) {
        let fits = cx.is_variable(variable)
            && cx.class_of(variable) == StorageClass::UniformConstant
            && cx.held_type(variable) == ty;
        ensure!(
            fits,
            "expected {} to be a UniformConstant variable of {}",
            cx.show(variable),
            cx.show_type(ty)
        );
    }
    Ok(())
}
