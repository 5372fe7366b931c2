//! Encodes a `spirv.ARM.Graph`, whose inputs and outputs are instructions.

use spirelet_dialect::op;
use spirelet_grammar::{ModuleSection, Opcode};
use spirelet_ir::Result;
use spirelet_words::Id;

use super::Exporter;

impl Exporter<'_> {
    pub(super) fn graph(&mut self, id: Id) -> Result<()> {
        let (ir, graph) = (self.ir, self.op);
        let signature = ir.as_function_type(self.type_attribute("function_type")?);
        let ((inputs, outputs), body) =
            signature.zip(ir.body(graph)).ok_or_else(|| self.error("needs a type and a body"))?;
        let mut operands = self.type_ids_of(inputs.iter().chain(outputs).copied())?;
        operands.insert(0, inputs.len() as u32);
        let ty = self.plain_type(Opcode::TypeGraphARM, &operands)?;
        self.start_body();
        self.push_code(Opcode::GraphARM, &[ty, id])?;
        for (&input, index) in ir.arguments(body).iter().zip(0..) {
            let (ty, input) = (self.type_id(ir.type_of(input))?, self.value_id(input)?);
            let index = self.word_constant(index, false)?;
            self.push_code(Opcode::GraphInputARM, &[ty, input, index])?;
        }
        for op in ir.ops(body) {
            self.op = op;
            if self.body.open.is_none() {
                return Err(self.error("follows the op that ends its block"));
            }
            if ir.kind(op) != op::mlir::GraphOutputs {
                self.instruction_op(op)?;
                continue;
            }
            for (&output, index) in ir.operands(op).iter().zip(0..) {
                let words = [self.value_id(output)?, self.word_constant(index, false)?];
                self.push_code(Opcode::GraphSetOutputARM, &words)?;
            }
        }
        self.push_code(Opcode::GraphEndARM, &[])?;
        self.write_straight_body(ModuleSection::Graphs);
        Ok(())
    }
}
