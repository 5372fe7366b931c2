//! Encodes a function's head, and places its instructions and their lines.

use spirelet_grammar::{ModuleSection, Opcode, OperandKind};
use spirelet_ir::{AttrData, Block, Dict, Location, Op, Result, Type};
use spirelet_words::Id;

use super::Exporter;
use super::blocks::ENTRY;
use crate::names::{BEFORE_PARAMETER, BEFORE_VARIABLE, PARAMETER_NAME};

impl Exporter<'_> {
    pub(super) fn function(&mut self, id: Id) -> Result<()> {
        let (ir, op) = (self.ir, self.op);
        let ty = self.type_attribute("function_type")?;
        let (inputs, results) =
            ir.as_function_type(ty).ok_or_else(|| self.error("needs a function type"))?;
        let control =
            self.enumerant(OperandKind::FunctionControl, self.required("function_control")?)?;
        let result = self.type_id(results.first().copied().unwrap_or(Type::NONE))?;
        let words = [result, id, control, self.type_id(ty)?];
        let blocks = ir.regions(op).first().map_or(&[][..], |&region| ir.blocks(region));
        let part = if blocks.is_empty() {
            ModuleSection::Declarations
        } else {
            ModuleSection::Definitions
        };
        let line = self.line()?;
        if let Some(line) = line {
            self.emit(part, Opcode::Line, &line)?;
        }
        self.emit(part, Opcode::Function, &words)?;
        self.decorate(id, ir.attrs(op), None, &["function_type", "function_control"])?;
        let written = self.function_parameters(part, inputs, blocks.first().copied())?;
        if line.is_some() {
            self.emit(part, Opcode::NoLine, &[])?;
        }
        if let [entry, rest @ ..] = blocks {
            self.flatten(*entry, rest, written)?;
        }
        self.emit(part, Opcode::FunctionEnd, &[])
    }

    /// Writes the parameters, and returns how many ops of `entry` were debug info among them.
    fn function_parameters(
        &mut self,
        part: ModuleSection,
        types: &[Type],
        entry: Option<Block>,
    ) -> Result<usize> {
        let (ir, function) = (self.ir, self.op);
        let values = entry.map(|entry| ir.arguments(entry));
        if values.is_some_and(|values| !ir.types_of(values).eq(types.iter().copied())) {
            return Err(self.error("has arguments that differ from those of its type"));
        }
        let attrs = ir.attr(self.op, "arg_attrs").map(|it| self.items(it)).transpose()?;
        let (mut ops, mut written) = (entry.into_iter().flat_map(|it| ir.ops(it)).peekable(), 0);
        for (index, &ty) in types.iter().enumerate() {
            let comes_first = |&op: &Op| {
                ir.attr(op, BEFORE_PARAMETER).and_then(|it| ir.as_int(it)) == Some(index as i64)
            };
            while let Some(op) = ops.next_if(comes_first) {
                self.op = op;
                self.instruction_op(op)?;
                written += 1;
            }
            self.op = function;
            let value = values.map(|values| values[index]);
            let id = match value {
                Some(value) => self.value_id(value)?,
                None => self.out.fresh_id(),
            };
            let words = [self.type_id(ty)?, id];
            self.emit(part, Opcode::FunctionParameter, &words)?;
            let attrs = attrs.and_then(|all| ir.as_dict(*all.get(index)?)).unwrap_or(Dict::EMPTY);
            self.decorate(id, attrs, None, &[])?;
            match value {
                Some(value) => self.name_value(id, value)?,
                None => self.name(
                    id,
                    ir.lookup(attrs, PARAMETER_NAME).map(|it| self.text(it)).transpose()?,
                )?,
            }
        }
        Ok(written)
    }

    /// The operands of the current op's `OpLine`, if its location names a file.
    pub(super) fn line(&mut self) -> Result<Option<[u32; 3]>> {
        let mut location = self.ir.location(self.op);
        while let Some(AttrData::Location(data)) = location.map(|it| self.ir.attr_data(it)) {
            location = match *data {
                Location::File { file, line, column, .. } => {
                    return Ok(Some([self.string_id(file)?, line, column]));
                }
                Location::Name { child, .. } => child,
                Location::CallSite { callee, .. } => Some(callee),
                Location::Fused { ref parts, .. } => parts.first().copied(),
                Location::Unknown => None,
            };
        }
        Ok(None)
    }

    /// Adds an instruction to the open block, or to the start of the function if it is a variable.
    #[inline(always)]
    pub(super) fn place_instruction(&mut self, opcode: Opcode, words: &[u32]) -> Result<()> {
        let is_variable = matches!(opcode, Opcode::Variable | Opcode::UntypedVariableKHR);
        if self.body.in_prologue() {
            if !is_variable && self.ir.attr(self.op, BEFORE_VARIABLE).is_none() {
                self.body.end_prologue();
            }
        } else if is_variable {
            return self.late_variable(opcode, words);
        }
        self.follow_line()?;
        self.push_code(opcode, words)
    }

    fn late_variable(&mut self, opcode: Opcode, words: &[u32]) -> Result<()> {
        // An initializer takes effect each time that the op is reached, as in a loop.
        let is_reached_once = self.quirks.mends_nothing || self.body.open == Some(ENTRY);
        match *words {
            [ty, id, class, value] if opcode == Opcode::Variable && !is_reached_once => {
                self.hoist(opcode, &[ty, id, class])?;
                self.push_code(Opcode::Store, &[id, value])
            }
            _ => self.hoist(opcode, words),
        }
    }

    /// Writes an `OpLine` or an `OpNoLine` if the current op's line is not the one in force.
    #[inline(always)]
    pub(super) fn follow_line(&mut self) -> Result<()> {
        if self.body.line.is_none() && self.ir.location(self.op).is_none() {
            return Ok(());
        }
        self.change_line()
    }

    fn change_line(&mut self) -> Result<()> {
        let line = self.line()?;
        match (std::mem::replace(&mut self.body.line, line) != line, line) {
            (false, _) => Ok(()),
            (true, Some(line)) => self.push_code(Opcode::Line, &line),
            (true, None) => self.push_code(Opcode::NoLine, &[]),
        }
    }
}
