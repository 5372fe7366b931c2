//! What stands around a kernel's code: its function, entry point, buffers, push constants and
//! built-in variables.

use std::cell::RefCell;
use std::rc::Rc;

use hashbrown::HashMap;
use spirelet_dialect::{attrs, op};
use spirelet_grammar::{BuiltIn, Decoration, ExecutionMode, ExecutionModel};
use spirelet_grammar::{FunctionControl, StorageClass};
use spirelet_ir::{Attr, Block, Cursor, Decorated, Ident, Member, Op, OpState, Region, Result};
use spirelet_ir::{SpirvType, StructBody, Type};

use super::Legalizer;
use super::memory::Root;
use crate::compile::emit::{Emitter, Terms, state};
use crate::compile::term::Term;
use crate::compile::{Buffer, Parameter, Signature};

/// The body of the module, and the symbols in it.
pub(super) struct Globals {
    pub region: Region,
    block: Block,
    /// How often each name has been used.
    names: RefCell<HashMap<String, u32>>,
    built_ins: RefCell<HashMap<BuiltIn, Attr>>,
}

impl Globals {
    /// The kernels keep their names, so no variable gets one of those.
    pub fn new<'a>(emit: &Emitter, kernels: impl Iterator<Item = &'a str>) -> Self {
        let region = emit.ir().new_region();
        let block = emit.ir().add_block(region, &[]);
        let names = RefCell::new(kernels.map(|name| (name.to_owned(), 1)).collect());
        Self { region, block, names, built_ins: RefCell::default() }
    }
}

impl<'e> Legalizer<'e> {
    pub(super) fn entry_point(&self, signature: &Signature, function: Op) -> Result<()> {
        self.emit.origin.set(self.ir.origin(function));
        let mut buffers = Vec::new();
        let body = self.emit.function(&[], |_| {
            let arguments = self.arguments(signature, &mut buffers)?;
            self.region_of(function, 0, &arguments)?;
            self.emit.add(state(op::Return, &[]));
            Ok(())
        })?;
        // Buffers are the first roots.
        for (&variable, root) in buffers.iter().zip(&*self.roots.borrow()) {
            let (is_read, is_written) = root.accessed.get();
            let has_aliases = signature.launch.has_aliases;
            let is_exchanged = self.has_barrier.get() && (has_aliases || is_read && is_written);
            let is_constant = !is_written && !has_aliases;
            for (name, is_on) in [
                ("non_writable", is_constant),
                ("coherent", is_exchanged),
                ("aliased", has_aliases),
            ] {
                self.emit.ir().set_attr(variable, name, is_on.then_some(Attr::UNIT));
            }
        }
        for state in self.declarations(signature, body) {
            self.declare(state);
        }
        Ok(())
    }

    fn declarations(&self, signature: &Signature, body: Region) -> [OpState; 3] {
        let ir = &mut *self.emit.ir();
        let (name, ty) = (ir.ident(&signature.name), ir.function_type(&[], &[]));
        let model = ir.spirv_enum_attr(ExecutionModel::KIND, ExecutionModel::GLCompute.0);
        let mode = ir.spirv_enum_attr(ExecutionMode::KIND, ExecutionMode::LocalSize.0);
        [
            state(op::mlir::Func, &[])
                .attr("sym_name", ir.string_attr(&signature.name))
                .attr("function_type", ir.type_attr(ty))
                .attr("function_control", ir.spirv_enum_attr(FunctionControl::KIND, 0))
                .region(body),
            state(op::EntryPoint, &[])
                .attr("execution_model", model)
                .attr("fn", ir.symbol_attr(name))
                .attr("interface", ir.array_attr([])),
            state(op::ExecutionMode, &[])
                .attr("fn", ir.symbol_attr(name))
                .attr("execution_mode", mode)
                .attr("values", attrs::u32_array(ir, &signature.launch.block_size)),
        ]
    }

    fn declare(&self, state: OpState) -> Op {
        let op = self.emit.add(state);
        self.emit.ir().insert(op, Cursor::End(self.globals.block));
        op
    }

    /// `name`, with the suffix that export drops if it is taken.
    fn fresh(&self, name: &str) -> Ident {
        let mut names = self.globals.names.borrow_mut();
        let (mut candidate, mut suffix) = (name.to_owned(), names.get(name).copied().unwrap_or(0));
        while names.contains_key(&candidate) {
            (candidate, suffix) = (format!("{name}.{suffix}"), suffix + 1);
        }
        names.insert(candidate.clone(), 1);
        names.insert(name.to_owned(), suffix.max(1));
        self.emit.ir().ident(candidate)
    }

    /// A new module-level variable, and its address.
    pub(super) fn global(&self, name: &str, ty: Type, class: StorageClass) -> (Op, Term<'e>) {
        let (name, mut ir) = (self.fresh(name), self.emit.ir());
        let (pointer, symbol) = (ir.pointer_type(ty, class), ir.symbol_attr(name));
        let variable = state(op::mlir::GlobalVariable, &[])
            .attr("sym_name", ir.intern_attr(spirelet_ir::AttrData::String(name)))
            .attr("type", ir.type_attr(pointer));
        drop(ir);
        (self.declare(variable), self.address(symbol, pointer))
    }

    fn address(&self, symbol: Attr, pointer: Type) -> Term<'e> {
        self.emit.value(state(op::mlir::AddressOf, &[]).attr("variable", symbol), pointer)
    }

    pub(super) fn built_in(&self, built_in: BuiltIn, ty: Type) -> Term<'e> {
        let known = self.globals.built_ins.borrow().get(&built_in).copied();
        let pointer = self.emit.ir().pointer_type(ty, StorageClass::Input);
        let address = known.map(|symbol| self.address(symbol, pointer)).unwrap_or_else(|| {
            let (variable, address) = self.global(&built_in.to_string(), ty, StorageClass::Input);
            let mut ir = self.emit.ir();
            let (decoration, name) =
                (ir.string_attr(built_in.to_string()), ir.symbol_name(variable));
            ir.set_attr(variable, "built_in", decoration);
            self.globals
                .built_ins
                .borrow_mut()
                .extend(name.map(|it| (built_in, ir.symbol_attr(it))));
            address
        });
        self.emit.op(op::Load, &[address], ty)
    }

    fn block(&self, members: Vec<Member>) -> Type {
        let block = Decorated { decoration: Decoration::Block, params: Box::default() };
        let body = StructBody { members: members.into(), decorations: [block].into() };
        self.emit.ir().spirv_type(SpirvType::Struct(body))
    }

    /// The arguments of the flat function. The variable of each buffer joins `buffers`.
    fn arguments(&self, signature: &Signature, buffers: &mut Vec<Op>) -> Result<Terms<'e>> {
        let mut constants = self.push_constants(signature)?.into_iter();
        let mut arguments = Vec::new();
        for (position, parameter) in signature.parameters.iter().enumerate() {
            if let Some(buffer) = &parameter.buffer {
                let (variable, base) =
                    self.buffer(&name_of(parameter, position), parameter, buffer)?;
                buffers.push(variable);
                arguments.push(base);
            }
            arguments.extend(constants.by_ref().take(parameter.push_offsets.len()));
        }
        Ok(arguments)
    }

    fn buffer(&self, name: &str, parameter: &Parameter, buffer: &Buffer) -> Result<(Op, Term<'e>)> {
        let (element, class) = (parameter.ty, StorageClass::StorageBuffer);
        let cells = self.cells(element, class)?;
        let stride = match cells.ty == self.pair {
            true => Some(8),
            false => self.ir.bit_width(cells.ty).map(|width| width / 8),
        };
        let array = match buffer.span().filter(|&span| span > 0) {
            Some(span) => self.array(cells, span, stride)?,
            None => {
                let (element, decorations) = (cells.ty, Box::default());
                self.emit.ir().spirv_type(SpirvType::RuntimeArray { element, stride, decorations })
            }
        };
        let block = self.block(vec![Member { offset: Some(0), ..Member::new(array) }]);
        let (op, variable) = self.global(name, block, class);
        for (name, number) in [("descriptor_set", buffer.set), ("binding", buffer.binding)] {
            let number = self.emit.ir().int_attr(Type::I32, number);
            self.emit.ir().set_attr(op, name, number);
        }
        let (is_read_only, accessed) = (false, Rc::default());
        Ok((op, self.add_root(Root { variable, class, element, cells, is_read_only, accessed })))
    }

    /// Loads every push constant. A narrow one is in the low bits of a word.
    fn push_constants(&self, signature: &Signature) -> Result<Terms<'e>> {
        let (mut members, mut types) = (Vec::new(), Vec::new());
        for (position, parameter) in signature.parameters.iter().enumerate() {
            let name = name_of(parameter, position);
            let (ty, names) = match &parameter.buffer {
                Some(it) => (
                    Type::INDEX,
                    it.dynamic_names().iter().map(|it| format!("{name}_{it}")).collect(),
                ),
                None => (parameter.ty, vec![name]),
            };
            let stored = if self.width(ty) < 32 { Type::I32 } else { self.carrier(ty)? };
            for (name, &offset) in names.iter().zip(&parameter.push_offsets) {
                let name = Some(self.emit.ir().ident(name));
                members.push(Member { name, offset: Some(offset), ..Member::new(stored) });
                types.push((stored, ty));
            }
        }
        if members.is_empty() {
            return Ok(Vec::new());
        }
        let (_, block) = self.global("arguments", self.block(members), StorageClass::PushConstant);
        let load = |((stored, ty), member)| {
            let pointer = self.emit.ir().pointer_type(stored, StorageClass::PushConstant);
            let pointer = self.emit.op(op::AccessChain, &[block, self.emit.word(member)], pointer);
            let value = self.emit.op(op::Load, &[pointer], stored);
            if self.width(ty) < 32 { self.with_bits(value, ty) } else { Ok(value) }
        };
        types.into_iter().zip(0..).map(load).collect()
    }
}

fn name_of(parameter: &Parameter, position: usize) -> String {
    parameter.name.clone().unwrap_or_else(|| format!("arg{position}"))
}
