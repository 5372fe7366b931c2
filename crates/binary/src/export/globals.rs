//! Encodes what stands directly in a module, in the order of the text.

use smallvec::smallvec;
use spirelet_dialect::attrs::VceTriple;
use spirelet_dialect::{DIALECT, instruction_of, op, signature, types};
use spirelet_grammar::limits::INSTRUCTION_WORDS;
use spirelet_grammar::{Capability, Class, Instruction, ModuleSection, Opcode, OperandKind};
use spirelet_ir::{Attr, Error, Result, Type};
use spirelet_words::Id;

use super::{Exporter, Words};
use crate::classes::is_constant;
use crate::names::{self, INITIAL_VALUE};

impl<'a> Exporter<'a> {
    /// Writes the whole module. Each symbol gets its id first, since a use may come before it.
    pub(super) fn module(&mut self) -> Result<()> {
        let (ir, module) = (self.ir, self.op);
        let ops = || ir.body_ops(module);
        self.preamble()?;
        ops().try_for_each(|op| self.index(op))?;
        ops().try_for_each(|op| {
            self.op = op;
            match ir.symbol_name(op) {
                Some(name) => self.define(name, op),
                None => self.global(0),
            }
        })
    }

    fn preamble(&mut self) -> Result<()> {
        if let Some(attr) = self.ir.attr(self.op, "vce_triple") {
            let vce = VceTriple::from_attr(self.ir, attr);
            let vce = vce.ok_or_else(|| self.unexpected(attr, "a `#spirv.vce`"))?;
            self.out.version = vce.version;
            for capability in &vce.capabilities {
                self.emit(ModuleSection::Capabilities, Opcode::Capability, &[capability.0])?;
                self.declared.capabilities.insert_with_implied(*capability);
            }
            for &extension in &vce.extensions {
                let mut words = Words::new();
                self.string(self.ir.bytes(extension), &mut words)?;
                self.emit(ModuleSection::Extensions, Opcode::Extension, &words)?;
            }
            self.declared.requires = Some(vce);
        }
        let addressing =
            self.enumerant(OperandKind::AddressingModel, self.required("addressing_model")?)?;
        let memory = self.enumerant(OperandKind::MemoryModel, self.required("memory_model")?)?;
        self.emit(ModuleSection::MemoryModel, Opcode::MemoryModel, &[addressing, memory])
    }

    /// Whether the module's `requires` clause lists or implies a capability.
    pub(super) fn declares(&self, capability: Capability) -> bool {
        self.declared.capabilities.contains(capability)
    }

    pub(super) fn type_attribute(&self, name: &str) -> Result<Type> {
        let attr = self.required(name)?;
        self.ir.as_type(attr).ok_or_else(|| self.unexpected(attr, "a type"))
    }

    /// Writes the current op, whose symbol has the id `id`. Without a symbol that is 0.
    pub(super) fn global(&mut self, id: Id) -> Result<()> {
        let (ir, op) = (self.ir, self.op);
        let (ty, attrs) = (self.symbol_type(op), ir.attrs(op));
        let mut words = Words::new();
        let (instruction, others): (_, &[&str]) = match ir.kind(op) {
            op::ExtInstImport if id == 0 => {
                return self.import_named(self.text(self.required("name")?)?).map(|_| ());
            }
            op::mlir::Decorate => return self.decorate_global(),
            op::Source => return self.source(),
            op::EntryPoint | op::GraphEntryPointARM => return self.entry_point(),
            // MLIR allows constants here, though no function can see them.
            _ if ir.result(op).is_some() && self.shared_value(op)?.is_some() => return Ok(()),
            op::mlir::Func
            | op::mlir::GlobalVariable
            | op::mlir::GlobalConstant
            | op::SpecConstant
                if id == 0 =>
            {
                return Err(self.error("needs a string as its `sym_name`"));
            }
            op::mlir::Func => return self.function(id),
            op::GraphARM if !ir.regions(op).is_empty() => return self.graph(id),
            op::mlir::GlobalVariable => return self.variable(id, ty),
            op::SpecConstant => return self.spec_constant(id, ty),
            op::mlir::GlobalConstant => (self.named_instruction()?, &["instruction"]),
            op::SpecConstantComposite | op::SpecConstantCompositeReplicateEXT => {
                (self.writable_instruction()?, &["type"])
            }
            _ => (self.writable_instruction()?, &[]),
        };
        let part = self.part_for(instruction);
        let is_operation = ir.kind(op) == op::mlir::GlobalConstant && !is_constant(instruction);
        if instruction.has_result() != (id != 0)
            || ir.results(op).len() > 0
            || part.is_none() && !is_operation
        {
            return Err(self
                .error("cannot stand outside a function")
                .with_help("move it into a `spirv.func`"));
        }
        let (mut opcode, _) = self.instruction(instruction, ty, id, &mut words)?;
        if is_operation && instruction.has_result_type() {
            words.insert(2, std::mem::replace(&mut opcode, Opcode::SpecConstantOp).0.into());
        }
        // Decorations go first, since an id in one must be declared before its target.
        self.decorate(id, attrs, Some(instruction), others)?;
        match part {
            Some(ModuleSection::Globals) | None => self.located_global(opcode, &words),
            // These are alias scopes, which decorations name.
            Some(part @ ModuleSection::Annotations) => self.emit_first(part, opcode, &words),
            Some(part) => self.emit(part, opcode, &words),
        }
    }

    #[cold]
    fn unknown_op(&self) -> Error {
        let name = self.ir.name(self.op);
        let known = || DIALECT.ops.iter().map(|def| def.name);
        match known().any(|it| it == name) {
            true => self.error("stands for no instruction here"),
            false => self.error("is not a known op").suggest(name, known()),
        }
    }

    /// The instruction that the current op stands for, unless the text says it in another way.
    pub(super) fn writable_instruction(&self) -> Result<Instruction> {
        let instruction = instruction_of(self.ir.kind(self.op)).ok_or_else(|| {
            match self.ir.name(self.op).starts_with("spirv.") {
                true => self.unknown_op(),
                false => self
                    .error("is not a SPIR-V op")
                    .with_help("`spirelet compile` lowers other dialects"),
            }
        })?;
        let is_implied = matches!(instruction.class(), Class::TypeDeclaration | Class::Annotation)
            || matches!(
                instruction.opcode(),
                Opcode::Label
                    | Opcode::Phi
                    | Opcode::Function
                    | Opcode::FunctionParameter
                    | Opcode::FunctionEnd
            );
        if is_implied || !self.ir.regions(self.op).is_empty() {
            return Err(self.error("cannot be written as an op of this form"));
        }
        Ok(instruction)
    }

    fn named_instruction(&mut self) -> Result<Instruction> {
        let attr = self.required("instruction")?;
        let name = self.ir.as_string(attr).ok_or_else(|| self.unexpected(attr, "a string"))?;
        if let Some(&instruction) = self.known.instructions.get(&name) {
            return Ok(instruction);
        }
        let instruction = Instruction::from_name(&format!("Op{}", self.ir.text(name)));
        let instruction =
            instruction.ok_or_else(|| self.unexpected(attr, "the name of an instruction"))?;
        self.known.instructions.insert(name, instruction);
        Ok(instruction)
    }

    /// The section for a module-level instruction, or `None` if it belongs in a function.
    fn part_for(&mut self, instruction: Instruction) -> Option<ModuleSection> {
        let latest_functions = [ModuleSection::Definitions, ModuleSection::Declarations]
            .into_iter()
            .find(|&part| !self.out.section(part).words.is_empty());
        let own = ModuleSection::of(instruction);
        Some(match instruction.opcode() {
            _ if own < ModuleSection::Globals || own == ModuleSection::Graphs => own,
            Opcode::ExtInst
                if latest_functions.is_some()
                    && !instruction.set().is_some_and(|it| it.is_debug_info()) =>
            {
                latest_functions?
            }
            _ if is_constant(instruction) => ModuleSection::Globals,

            _ if self.ir.kind(self.op) == op::mlir::GlobalConstant => return None,
            // A graph's body is made of these.
            Opcode::ExtInst | Opcode::CompositeExtract
                if !self.out.section(ModuleSection::Graphs).words.is_empty() =>
            {
                ModuleSection::Graphs
            }
            _ => ModuleSection::Globals,
        })
    }

    /// Writes a variable or a constant, with the line that it comes from.
    fn located_global(&mut self, opcode: Opcode, words: &[u32]) -> Result<()> {
        let Some(line) = self.line()? else { return self.emit_global(opcode, words) };
        self.emit(ModuleSection::Globals, Opcode::Line, &line)?;
        self.emit_global(opcode, words)?;
        self.emit(ModuleSection::Globals, Opcode::NoLine, &[])
    }

    fn variable(&mut self, id: Id, ty: Type) -> Result<()> {
        let (ir, op) = (self.ir, self.op);
        let class = match ir.attr(op, "storage_class") {
            Some(class) => self.enumerant(OperandKind::StorageClass, class)?,
            None => {
                types::storage_class(ir, ty)
                    .ok_or_else(|| self.error("needs a pointer as its `type`"))?
                    .0
            }
        };
        let mut words: Words = smallvec![self.type_id(ty)?, id, class];
        if let Some(value) = ir.attr(op, "initializer").or(ir.attr(op, INITIAL_VALUE)) {
            let pointee = ir.as_pointer_type(ty).map_or(Type::NONE, |(pointee, _)| pointee);
            words.push(self.reference(value, Some(pointee))?);
        }
        self.decorate(
            id,
            ir.attrs(op),
            None,
            &["type", "storage_class", "initializer", INITIAL_VALUE],
        )?;
        self.located_global(Opcode::Variable, &words)
    }

    fn spec_constant(&mut self, id: Id, ty: Type) -> Result<()> {
        let value = self.required("default_value")?;
        let mut words: Words = smallvec![self.type_id(ty)?, id];
        let opcode = match value {
            Attr::TRUE => Opcode::SpecConstantTrue,
            Attr::FALSE => Opcode::SpecConstantFalse,
            _ => {
                self.attribute(
                    OperandKind::LiteralContextDependentNumber,
                    value,
                    None,
                    &mut words,
                )?;
                Opcode::SpecConstant
            }
        };
        self.decorate(id, self.ir.attrs(self.op), None, &["default_value"])?;
        self.located_global(opcode, &words)
    }

    fn entry_point(&mut self) -> Result<()> {
        let (ir, op, instruction) = (self.ir, self.op, self.writable_instruction()?);
        let mut words = Words::new();
        for slot in signature::slots(instruction) {
            match (slot.name, ir.attr(op, slot.name)) {
                ("entry_name", None) => {
                    let function = ir.as_symbol(self.required("fn")?).map(|it| ir.bytes(it));
                    self.string(names::entry_name(function.unwrap_or_default()), &mut words)?;
                }
                ("interface", list) => {
                    for &item in list.map(|it| self.items(it)).transpose()?.unwrap_or_default() {
                        words.push(self.reference(item, None)?);
                    }
                }
                _ => self.attribute(slot.kind, self.required(slot.name)?, None, &mut words)?,
            }
        }
        self.emit_first(ModuleSection::of(instruction), instruction.opcode(), &words)?;
        self.decorate(0, ir.attrs(op), Some(instruction), &[])
    }

    /// Writes an `OpSource`, and as many `OpSourceContinued` as its text needs.
    fn source(&mut self) -> Result<()> {
        const MOST_BYTES: usize = 4 * (INSTRUCTION_WORDS - 4) - 1;
        let (ir, op) = (self.ir, self.op);
        let language =
            self.enumerant(OperandKind::SourceLanguage, self.required("source_language")?)?;
        let mut words: Words = smallvec![language, self.word(self.required("version")?)?];
        let Some(text) = ir.attr(op, "source") else {
            words.extend(ir.attr(op, "file").map(|file| self.reference(file, None)).transpose()?);
            return self.emit(ModuleSection::Sources, Opcode::Source, &words);
        };
        words.push(self.reference(self.required("file")?, None)?);
        let (mut rest, mut opcode) = (self.text(text)?, Opcode::Source);
        loop {
            // Each part is a string of its own, so it must not end inside a character.
            let starts_character =
                |&at: &usize| rest.get(at).is_none_or(|byte| byte & 0xC0 != 0x80);
            let end = (MOST_BYTES - 3..=MOST_BYTES).rfind(starts_character).unwrap_or(MOST_BYTES);
            let part;
            (part, rest) = rest.split_at(end.min(rest.len()));
            self.string(part, &mut words)?;
            self.emit(ModuleSection::Sources, opcode, &words)?;
            if rest.is_empty() {
                return Ok(());
            }
            (words, opcode) = (Words::new(), Opcode::SourceContinued);
        }
    }
}
