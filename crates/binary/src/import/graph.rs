//! Converts a graph to a `spirv.ARM.Graph`, whose inputs are arguments and whose outputs are the
//! operands of its last op.
//!
//! That form has no way to say in which order inputs are read, or that they are read in parts. A graph
//! that export would not write back as it is stays a list of module-level ops.

use hashbrown::{HashMap, HashSet};
use spirelet_dialect::op;
use spirelet_grammar::Opcode;
use spirelet_ir::{Attr, AttrData, Op, OpState, Result};
use spirelet_words::{Id, Inst};

use super::Importer;
use crate::names::SYMBOL;

/// The instructions of a graph after its first.
pub struct GraphBody<'a> {
    inputs: Vec<Inst<'a>>,
    code: Vec<Inst<'a>>,
    outputs: Vec<Id>,
    /// The offset of the word after the graph.
    end: usize,
    is_entry_point: bool,
}

impl<'a> Importer<'a> {
    /// Takes out the body of each graph that can be a region, by the offset of the graph.
    pub(super) fn take_graph_bodies(
        &self,
        outside: &mut Vec<Inst<'a>>,
    ) -> HashMap<usize, GraphBody<'a>> {
        let (mut bodies, mut entry_points, mut end) = (HashMap::new(), HashSet::new(), 0);
        outside.retain(|&inst| {
            let is_outside = inst.offset() >= end;
            match inst.opcode() {
                Opcode::GraphEntryPointARM => _ = entry_points.insert(inst.word(1)),
                Opcode::GraphARM => {
                    if let Some(body) = self.graph_body(inst, entry_points.contains(&inst.word(2)))
                    {
                        end = body.end;
                        bodies.insert(inst.offset(), body);
                    }
                }
                _ => {}
            }
            is_outside
        });
        bodies
    }

    fn graph_body(&self, graph: Inst<'a>, is_entry_point: bool) -> Option<GraphBody<'a>> {
        let module = self.module;
        let ty = module.def(graph.word(1)).filter(|it| it.opcode() == Opcode::TypeGraphARM)?;
        let (input_types, output_types) = ty.words_from(3).split_at_checked(ty.get(2)? as usize)?;
        let is_tensor = |&ty: &Id| module.opcode_of(ty) == Opcode::TypeTensorARM;
        let is_plain = |id| !self.notes(id).is_decorated();
        // Export numbers inputs and outputs with unsigned constants of 32 bits.
        let is_number = |ids: &[Id], number: usize| {
            let constant = ids.first().and_then(|&id| module.def(id)).filter(|_| ids.len() == 1);
            constant.is_some_and(|it| {
                it.opcode() == Opcode::Constant
                    && it.words_from(3) == [number as u32]
                    && module.def(it.word(1)).is_some_and(|ty| ty.words_from(2) == [32, 0])
            })
        };
        (is_plain(graph.word(2)) && ty.words_from(3).iter().all(is_tensor)).then_some(())?;
        let (mut inputs, mut code, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        for inst in module.insts_in(graph.end()..module.words().len()) {
            match inst.opcode() {
                Opcode::GraphInputARM
                    if input_types.get(inputs.len()) == Some(&inst.word(1))
                        && is_number(inst.words_from(3), inputs.len())
                        && is_plain(inst.word(2))
                        && code.is_empty() =>
                {
                    inputs.push(inst)
                }
                Opcode::ExtInst | Opcode::CompositeExtract | Opcode::Line | Opcode::NoLine
                    if outputs.is_empty() =>
                {
                    code.push(inst)
                }
                Opcode::GraphSetOutputARM
                    if output_types.get(outputs.len()) == Some(&module.type_of(inst.word(1)))
                        && is_number(inst.words_from(2), outputs.len()) =>
                {
                    outputs.push(inst.word(1))
                }
                Opcode::GraphEndARM
                    if [inputs.len(), outputs.len()] == [input_types.len(), output_types.len()] =>
                {
                    return Some(GraphBody {
                        inputs,
                        code,
                        outputs,
                        end: inst.end(),
                        is_entry_point,
                    });
                }
                _ => break,
            }
        }
        None
    }

    pub(super) fn graph(&mut self, inst: Inst<'a>, body: &GraphBody<'a>) -> Result<Op> {
        let region = self.ir.new_region();
        let (mut state, entry) =
            (self.state(op::GraphARM, inst).region(region), self.ir.add_block(region, &[]));
        self.scopes.enter_function(inst.offset()..body.end);
        self.scopes.block = entry;
        for &input in &body.inputs {
            let ty = self.ty(input.word(1), input)?;
            let value = self.ir.add_argument(entry, ty);
            self.define(input.word(2), value);
        }
        for &code in &body.code {
            self.instruction(code, None)?;
        }
        let outputs = body.outputs.iter().map(|&id| self.needed_value(id, inst));
        let outputs = outputs.collect::<Result<Vec<_>>>()?;
        self.add(&OpState::new(op::mlir::GraphOutputs).operands(outputs.iter().copied()));
        self.leave_function(entry);
        self.line = None;
        let [inputs, outputs] =
            [self.ir.arguments(entry), &outputs].map(|it| Vec::from_iter(self.ir.types_of(it)));
        let (ty, symbol) =
            (self.ir.function_type(&inputs, &outputs), self.known.symbols.get(&inst.word(2)));
        state.set_attr(SYMBOL, symbol.map(|&it| self.ir.intern_attr(AttrData::String(it))));
        state.set_attr("function_type", self.ir.type_attr(ty));
        state.set_attr("entry_point", body.is_entry_point.then_some(Attr::TRUE));
        Ok(self.ir.create(&state))
    }
}
