//! Converts what stands outside functions.

use hashbrown::HashMap;
use spirelet_dialect::attrs::VceTriple;
use spirelet_dialect::{kind_of, op, types};
use spirelet_grammar::{BuiltIn, Capability, Decoration, Instruction, Opcode, OperandKind};
use spirelet_ir::{AttrData, Cursor, Ident, Op, OpKind, OpState, Result, Type};
use spirelet_words::{Id, Inst};

use super::operands::SsaOperands;
use super::{Importer, error};
use crate::classes::{is_constant, is_read_on_demand};
use crate::names::{self, INITIAL_VALUE, RESULT_TYPE, SYMBOL};

impl<'a> Importer<'a> {
    /// Converts the whole module. Its ops keep the order of the binary, except that entry points
    /// and their modes come last, as in MLIR.
    pub(super) fn module(&mut self) -> Result<Op> {
        let mut module = OpState::new(op::mlir::Module);
        let mut outside = self.outside_functions();
        self.preamble(&mut outside, &mut module);
        let graphs = self.take_graph_bodies(&mut outside);
        self.name_symbols(&outside);
        let (late, early): (Vec<_>, Vec<_>) = outside.into_iter().partition(|inst| {
            matches!(
                inst.opcode(),
                Opcode::EntryPoint | Opcode::ExecutionMode | Opcode::ExecutionModeId
            )
        });
        let (mut ops, mut functions) = (Vec::new(), self.module.functions().iter());
        for inst in early {
            match inst.opcode() {
                Opcode::Line | Opcode::NoLine => self.follow_line(inst)?,
                Opcode::Function => {
                    let range = functions.next().cloned().unwrap_or_default();
                    ops.push((inst.offset(), self.function(inst, range)?));
                }
                Opcode::GraphARM if graphs.contains_key(&inst.offset()) => {
                    ops.push((inst.offset(), self.graph(inst, &graphs[&inst.offset()])?));
                }
                _ => ops.push((inst.offset(), self.global(inst)?)),
            }
        }
        self.line = None;
        for inst in late {
            ops.push((usize::MAX, self.global(inst)?));
        }
        // An `OpUndef` may come from inside a function, but export declares it before them all.
        let globals_end = self.module.functions().first().map_or(usize::MAX, |it| it.start - 1);
        ops.extend(self.decorated_texts()?.into_iter().map(|op| (0, op)));
        // Converting either of these can call for more of both.
        for done in 0.. {
            while let Some(inst) = self.known.hoisted.pop() {
                ops.push((inst.offset().min(globals_end), self.global(inst)?));
            }
            let Some(&ty) = self.known.decorated_types.get(done) else { break };
            ops.push((0, self.decorated_declaration(ty)?));
        }
        ops.sort_by_key(|&(offset, _)| offset);
        let region = self.ir.new_region();
        let body = self.ir.add_block(region, &[]);
        ops.into_iter().for_each(|(_, op)| self.ir.insert(op, Cursor::End(body)));
        self.scopes.resolve(self.ir);
        Ok(self.ir.create(&module.region(region)))
    }

    /// The instructions that may become module-level ops, with each function's first.
    fn outside_functions(&self) -> Vec<Inst<'a>> {
        let (module, mut outside, mut start) =
            (self.module, Vec::new(), spirelet_words::Header::WORDS);
        let end = module.words().len();
        for function in module.functions().iter().chain([&(end..end)]) {
            outside.extend(module.insts_in(start..function.start).filter(|&inst| {
                inst.grammar().is_none_or(|it| !is_read_on_demand(it))
                    && !self.waits_for_a_use(inst)
            }));
            outside.extend(module.inst_at(function.start));
            start = function.end;
        }
        outside
    }

    /// Takes out the instructions that are attributes of the module, or parts of another op.
    fn preamble(&mut self, outside: &mut Vec<Inst<'a>>, module: &mut OpState) {
        let version = self.module.header().version;
        let mut vce = VceTriple { version, capabilities: Vec::new(), extensions: Vec::new() };
        let (mut has_memory_model, mut source_end) = (false, 0);
        outside.retain(|&inst| {
            match inst.opcode() {
                Opcode::Capability => vce.capabilities.push(Capability(inst.word(1))),
                Opcode::Extension => vce.extensions.push(self.ident(inst.string(1))),
                Opcode::MemoryModel if !std::mem::replace(&mut has_memory_model, true) => {
                    let addressing =
                        self.ir.spirv_enum_attr(OperandKind::AddressingModel, inst.word(1));
                    module.set_attr("addressing_model", addressing);
                    module.set_attr(
                        "memory_model",
                        self.ir.spirv_enum_attr(OperandKind::MemoryModel, inst.word(2)),
                    );
                }
                Opcode::ExtInstImport => return self.note_revision(inst),
                Opcode::SourceContinued if inst.offset() == source_end => source_end = inst.end(),
                Opcode::Source if inst.get(4).is_some() => {
                    source_end = inst.end();
                    return true;
                }
                _ => return true,
            }
            false
        });
        module.set_attr("vce_triple", vce.to_attr(self.ir));
    }

    /// Whether an import needs an op, to say which revision of its set the module's ops belong to.
    fn note_revision(&mut self, import: Inst<'a>) -> bool {
        let (set, name) =
            (self.module.import(import.word(1)).and_then(|it| it.set()), import.string(2));
        set.is_some_and(|set| {
            name != set.import_name() && self.known.revisions.try_insert(set, name).is_ok()
        })
    }

    /// Whether `inst` is a constant that gets an op only where something uses it.
    pub(super) fn waits_for_a_use(&self, inst: Inst<'a>) -> bool {
        let id = inst.result().unwrap_or(0);
        let is_plain = match inst.opcode() {
            Opcode::Constant | Opcode::ConstantComposite => true,
            Opcode::SpecConstantOp => self.quirks.inlines_constants && self.name(id).is_none(),
            _ => inst.grammar().is_some_and(is_constant) && !inst.name().starts_with("OpSpec"),
        };
        is_plain && !self.notes(id).is_decorated()
    }

    fn name_symbols(&mut self, outside: &[Inst<'a>]) {
        let entry_points = outside.iter().rev().filter_map(|inst| match inst.opcode() {
            Opcode::EntryPoint => Some((inst.word(2), inst.string(3).to_vec())),
            Opcode::GraphEntryPointARM => Some((inst.word(1), inst.string(2).to_vec())),
            _ => None,
        });
        let entry_names: HashMap<Id, Vec<u8>> = entry_points.collect();
        for &inst in outside {
            if let Some(id) = inst.result().filter(|_| inst.opcode() != Opcode::ExtInstImport) {
                self.name_symbol(inst, entry_names.get(&id).map(Vec::as_slice));
            }
        }
    }

    /// Gives the result of `inst` a symbol: its name, or else one that says what it is.
    pub(super) fn name_symbol(&mut self, inst: Inst<'a>, entry_name: Option<&[u8]>) -> Ident {
        let id = inst.result().unwrap_or(0);
        let name = self.name(id).map(|name| name.to_bytes());
        let exact = name.as_deref().or(entry_name).filter(|_| self.quirks.knows_no_suffixes);
        let symbol =
            match (exact.and_then(|it| self.known.symbol_handles.claim(self.ir, it)), &name) {
                (Some(symbol), _) => symbol,
                (None, Some(name)) => self.known.symbol_handles.named(self.ir, name),
                (None, None) => {
                    let stem = entry_name.unwrap_or_else(|| self.stem(inst, id).as_bytes());
                    self.known.symbol_handles.invented(self.ir, stem)
                }
            };
        self.known.symbols.insert(id, symbol);
        symbol
    }

    fn stem(&self, inst: Inst<'a>, id: Id) -> &'static str {
        let built_in =
            self.module.decoration(id, Decoration::BuiltIn).and_then(|it| BuiltIn(it).name());
        built_in.unwrap_or_else(|| match (inst.opcode(), self.module.instruction(inst)) {
            (Opcode::Function, _) => "fn",
            (Opcode::Variable | Opcode::UntypedVariableKHR, _) => "var",
            (Opcode::ConstantNull, _) => "null",
            (Opcode::Undef, _) => "undef",
            _ if inst.name().starts_with("OpSpecConstant") => "spec",
            _ if inst.name().starts_with("OpConstant") => "const",
            (_, instruction) => instruction.map_or("", Instruction::short_name),
        })
    }

    /// The kind of op that defines a module-level instruction's symbol.
    pub(super) fn symbol_kind(&mut self, inst: Inst<'a>) -> Result<Option<OpKind>> {
        let is_scalar = |id: &Id| {
            use Opcode as O;
            matches!(
                self.module.opcode_of(*id),
                O::SpecConstant | O::SpecConstantTrue | O::SpecConstantFalse
            )
        };
        let is_continued = || {
            let next = self.module.inst_at(inst.end());
            next.is_some_and(|it| it.opcode() == Opcode::SpecConstantCompositeContinuedINTEL)
        };
        Ok(match inst.opcode() {
            Opcode::Variable => Some(op::mlir::GlobalVariable),
            Opcode::SpecConstantComposite | Opcode::SpecConstantCompositeReplicateEXT
                if inst.words_from(3).iter().all(is_scalar) && !is_continued() =>
            {
                inst.grammar().map(kind_of)
            }
            _ if inst.grammar().is_some_and(is_constant) => {
                let ty = self.ty(inst.word(1), inst)?;
                let is_spec = inst.name().starts_with("OpSpec") && self.scalar(inst, ty).is_some();
                Some(if is_spec { op::SpecConstant } else { op::mlir::GlobalConstant })
            }
            _ => self.instruction_of(inst).map(kind_of),
        })
    }

    fn global(&mut self, inst: Inst<'a>) -> Result<Op> {
        let in_function = matches!(
            inst.opcode(),
            Opcode::Label
                | Opcode::Phi
                | Opcode::FunctionParameter
                | Opcode::FunctionEnd
                | Opcode::Branch
                | Opcode::BranchConditional
                | Opcode::Switch
                | Opcode::LoopMerge
                | Opcode::SelectionMerge
        );
        let (Some(kind), Some(instruction), false) =
            (self.symbol_kind(inst)?, self.instruction_of(inst), in_function)
        else {
            return Err(error(inst, "this instruction stands outside any function"));
        };
        let mut state = self.state(kind, inst);
        let ty = inst.result_type().map_or(Ok(Type::NONE), |ty| self.ty(ty, inst))?;
        match kind {
            op::SpecConstant => state.set_attr("default_value", self.scalar(inst, ty)),
            op::mlir::GlobalVariable => self.variable(inst, ty, &mut state)?,
            op::EntryPoint | op::GraphEntryPointARM => {
                return self.entry_point(inst, instruction, state);
            }
            _ => self.add_operands(inst, instruction, SsaOperands::None, &mut state)?,
        }
        match kind {
            op::SpecConstant => {}
            op::mlir::GlobalVariable
            | op::SpecConstantComposite
            | op::SpecConstantCompositeReplicateEXT => {
                state.set_attr("type", self.ir.type_attr(ty))
            }
            _ => state.set_attr(RESULT_TYPE, (ty != Type::NONE).then(|| self.ir.type_attr(ty))),
        }
        if kind == op::mlir::GlobalConstant {
            state.set_attr("instruction", self.ir.string_attr(instruction.short_name()));
        }
        self.join_continued(inst, ty, &mut state)?;
        if let Some(id) = inst.result() {
            let symbol = self.known.symbols.get(&id).copied();
            state.set_attr(SYMBOL, symbol.map(|it| self.ir.intern_attr(AttrData::String(it))));
            self.decorate(&mut state, id, Some(instruction))?;
        }
        Ok(self.ir.create(&state))
    }

    /// Replaces an operand that goes on in later instructions with the whole of it.
    fn join_continued(&mut self, inst: Inst<'a>, ty: Type, state: &mut OpState) -> Result<()> {
        let rest = self.module.insts_in(inst.end()..self.module.words().len());
        match (inst.opcode(), rest.clone().next().map(Inst::opcode)) {
            (Opcode::Source, Some(Opcode::SourceContinued)) if inst.get(4).is_some() => {
                let rest = rest.take_while(|next| next.opcode() == Opcode::SourceContinued);
                let text =
                    inst.string(4).bytes().chain(rest.flat_map(|next| next.string(1).bytes()));
                state.set_attr("source", self.ir.string_attr(text.collect::<Vec<_>>()));
            }
            (Opcode::ConstantComposite, Some(next @ Opcode::ConstantCompositeContinuedINTEL))
            | (
                Opcode::SpecConstantComposite,
                Some(next @ Opcode::SpecConstantCompositeContinuedINTEL),
            ) => {
                let members = self.constituents(ty, self.with_continued(inst, 3, next), inst)?;
                state.set_attr("constituents", self.ir.array_attr(members));
            }
            _ => {}
        }
        Ok(())
    }

    fn variable(&mut self, inst: Inst<'a>, ty: Type, state: &mut OpState) -> Result<()> {
        if types::storage_class(self.ir, ty).is_none_or(|class| class.0 != inst.word(3)) {
            state.set_attr(
                "storage_class",
                self.ir.spirv_enum_attr(OperandKind::StorageClass, inst.word(3)),
            );
        }
        let Some(id) = inst.get(4) else { return Ok(()) };
        let def = self.module.def(id).filter(|def| def.grammar().is_some_and(is_constant));
        match def.map_or(Ok(None), |def| self.symbol_kind(def))? {
            Some(op::SpecConstant | op::SpecConstantComposite) => {
                state.set_attr("initializer", self.symbol_attr(id))
            }
            // Workgroup memory may start as a null, but not as zeros that are spelled out.
            _ if self.module.opcode_of(id) == Opcode::ConstantNull => {
                state.set_attr(INITIAL_VALUE, self.symbol_attr(id))
            }
            _ => {
                let pointee = self.ir.as_pointer_type(ty).map(|(pointee, _)| pointee);
                state.set_attr(INITIAL_VALUE, self.reference(id, pointee, inst)?);
            }
        }
        Ok(())
    }

    fn entry_point(
        &mut self,
        inst: Inst<'a>,
        instruction: Instruction,
        mut state: OpState,
    ) -> Result<Op> {
        self.add_operands(inst, instruction, SsaOperands::None, &mut state)?;
        let (op, ir) = (self.ir.create(&state), &mut *self.ir);
        let function = ir.attr(op, "fn").and_then(|it| ir.as_symbol(it));
        let name = ir.attr(op, "entry_name").and_then(|it| ir.as_string(it));
        if function.map(|it| names::entry_name(ir.bytes(it))) == name.map(|it| ir.bytes(it)) {
            ir.set_attr(op, "entry_name", None);
        }
        Ok(op)
    }
}
