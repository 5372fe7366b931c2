//! Gives symbols their ids, and the ops in functions that stand for module-level values theirs.
//!
//! Each symbol has its id from the start. A constant is written as soon as anything needs it, so
//! the text may define it late.

use spirelet_dialect::{instruction_of, op};
use spirelet_grammar::{Class, ExtSet, Opcode};
use spirelet_ir::{Error, Ident, Op, Result, Type};
use spirelet_words::Id;

use super::{Exporter, Words};
use crate::classes::is_constant;
use crate::names::RESULT_TYPE;

/// A module-level op that has a name.
#[derive(Clone, Copy)]
pub struct ExportedSymbol {
    op: Op,
    id: Id,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Waiting,
    Open,
    Written,
}

impl Exporter<'_> {
    pub(super) fn index(&mut self, op: Op) -> Result<()> {
        self.op = op;
        if let Some(name) = self.ir.symbol_name(op) {
            let symbol = ExportedSymbol { op, id: self.out.fresh_id(), state: State::Waiting };
            if self.declared.symbols.insert(name, symbol).is_some() {
                let error =
                    self.error(format!("defines {} a second time", self.ir.symbol_text(name)));
                return Err(error.with_help("give one of the two another name"));
            }
        } else if self.ir.kind(op) == op::ExtInstImport {
            let (ir, attr) = (self.ir, self.required("name")?);
            let name = ir.as_string(attr).ok_or_else(|| self.unexpected(attr, "a string"))?;
            // Of two revisions, as after linking, the later covers both.
            if let Some(set) = ExtSet::from_import_name(&ir.text(name)) {
                let known = self.declared.revisions.entry(set).or_insert(name);
                *known = std::cmp::max_by_key(*known, name, |&it| ir.bytes(it));
            }
        }
        Ok(())
    }

    fn symbol(&self, name: Ident) -> Result<ExportedSymbol> {
        self.declared.symbols.get(&name).copied().ok_or_else(|| self.undefined(name))
    }

    #[cold]
    fn undefined(&self, name: Ident) -> Error {
        let mut known: Vec<_> =
            self.declared.symbols.keys().map(|&it| self.ir.symbol_text(it).to_string()).collect();
        known.sort_unstable();
        let name = self.ir.symbol_text(name).to_string();
        self.error(format!("refers to {name}, which the module does not define"))
            .suggest(&name, known.iter().map(String::as_str))
    }

    /// The id of a symbol, for a use that may come before its definition unless it is a constant.
    pub(super) fn symbol_id(&mut self, name: Ident) -> Result<Id> {
        let Some(&symbol) = self.declared.symbols.get(&name) else {
            return self.anchors.id(name).ok_or_else(|| self.undefined(name));
        };
        let kind = self.ir.kind(symbol.op);
        let is_constant = kind == op::mlir::GlobalConstant
            || instruction_of(kind).is_some_and(|it| it.class() == Class::ConstantCreation);
        if symbol.state == State::Waiting && is_constant {
            self.define(name, symbol.op)?;
        }
        Ok(symbol.id)
    }

    /// The id of a symbol, for a use that must come after its definition.
    pub(super) fn defined_symbol(&mut self, name: Ident) -> Result<Id> {
        let symbol = self.symbol(name)?;
        if symbol.state == State::Open {
            let name = self.ir.symbol_text(name);
            return Err(
                self.error(format!("refers to {name}, which is defined in terms of itself"))
            );
        }
        if self.ir.regions(symbol.op).is_empty() {
            self.define(name, symbol.op)?;
        }
        Ok(symbol.id)
    }

    /// The id of the symbol that the current op takes its result from, which has the same type.
    pub(super) fn symbol_value(&mut self, attribute: &str, result: Type) -> Result<Id> {
        let attr = self.required(attribute)?;
        let name = self.ir.as_symbol(attr).ok_or_else(|| self.unexpected(attr, "a symbol"))?;
        let ty = self.symbol_type(self.symbol(name)?.op);
        if ty != result && self.type_id(ty)? != self.type_id(result)? {
            let (name, ir) = (self.ir.symbol_text(name), self.ir);
            let (found, wanted) = (ir.type_text(result), ir.type_text(ty));
            return Err(
                self.error(format!("has the type {found}, but {name} has the type {wanted}"))
            );
        }
        self.symbol_id(name)
    }

    pub(super) fn symbol_type(&self, op: Op) -> Type {
        let ir = self.ir;
        let ty = match ir.kind(op) {
            op::SpecConstant => ir.attr(op, "default_value").and_then(|it| ir.attr_type(it)),
            op::mlir::GlobalVariable
            | op::SpecConstantComposite
            | op::SpecConstantCompositeReplicateEXT => {
                ir.attr(op, "type").and_then(|it| ir.as_type(it))
            }
            _ => ir.attr(op, RESULT_TYPE).and_then(|it| ir.as_type(it)),
        };
        ty.unwrap_or(Type::NONE)
    }

    pub(super) fn define(&mut self, name: Ident, op: Op) -> Result<()> {
        let symbol = self.symbol(name)?;
        if symbol.state != State::Waiting {
            return Ok(());
        }
        let user = std::mem::replace(&mut self.op, op);
        self.declared.symbols.insert(name, ExportedSymbol { state: State::Open, ..symbol });
        self.name_handle(symbol.id, self.ir.bytes(name))?;
        self.nested(|this| this.global(symbol.id))?;
        self.declared.symbols.insert(name, ExportedSymbol { state: State::Written, ..symbol });
        self.op = user;
        Ok(())
    }

    /// The id of an op in a function whose value is declared at module level, if it is one.
    pub(super) fn shared_value(&mut self, op: Op) -> Result<Option<Id>> {
        let (ir, kind) = (self.ir, self.ir.kind(op));
        let Some(ty) = ir.result_type(op) else { return Ok(None) };
        let mut words = Words::new();
        let (opcode, instruction) = match (kind, instruction_of(kind)) {
            (op::Constant, _) => return self.constant_op(ty).map(Some),
            (op::mlir::AddressOf, _) => return self.symbol_value("variable", ty).map(Some),
            (op::mlir::ReferenceOf, _) => return self.symbol_value("spec_const", ty).map(Some),
            (op::mlir::ValueOf, _) => return self.symbol_value("symbol", ty).map(Some),
            (op::mlir::SpecConstantOperation, _) => {
                let inner = ir.body(op).and_then(|body| ir.first_op(body));
                self.op = inner.ok_or_else(|| self.error("needs an op to evaluate"))?;
                let instruction = self.writable_instruction()?;
                words.push(instruction.opcode().0.into());
                (Opcode::SpecConstantOp, instruction)
            }
            (_, Some(instruction)) if is_constant(instruction) => {
                (instruction.opcode(), instruction)
            }
            _ => return Ok(None),
        };
        self.operands(instruction, ty, &mut words)?;
        let ty = self.type_id(ty)?;
        self.shared_constant(opcode, ty, &words).map(Some)
    }

    fn constant_op(&mut self, ty: Type) -> Result<Id> {
        let value = self.required("value")?;
        let is_scalar = self.ir.bit_width(ty).is_some();
        match self.ir.attr_type(value) {
            Some(own) if own == ty => {}
            Some(own) if !is_scalar && self.ir.bit_width(own).is_none() => {}
            None if self.ir.as_array(value).is_some() => {}
            _ => {
                return Err(
                    self.unexpected(value, format!("a value of type {}", self.ir.type_text(ty)))
                );
            }
        }
        self.reference(value, Some(ty))
    }
}
