//! Walking, inspecting and rewriting ops.

use spirelet_dialect::op;
use spirelet_ir::{Cursor, Ir};

use crate::value::Operand;
use crate::{Attribute, Error, Module, Result, Type, Value};

/// An op in a [`Module`]. The handle stays valid through changes, and belongs to that module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Op(pub(crate) spirelet_ir::Op);

/// A block in a [`Module`]: a list of ops, with arguments in place of phis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(spirelet_ir::Block);

impl Op {
    /// Fails if the handle is past the ops of `ir`, so it is from another module.
    pub(crate) fn check(self, ir: &Ir) -> Result<()> {
        let is_known = self.0.index() < ir.op_count();
        is_known.then_some(()).ok_or_else(|| Error::new("this op belongs to another module"))
    }
}

/// Inspecting. Given a handle from another module, these panic or answer for something else.
impl Module {
    /// Every op, in the order of the text.
    pub fn ops(&self) -> Vec<Op> {
        self.ops_in(Op(self.root))
    }

    /// An op, then every op inside it.
    pub fn ops_in(&self, op: Op) -> Vec<Op> {
        self.ir.walk(op.0).map(Op).collect()
    }

    /// Every op with a given name, such as `spirv.GlobalVariable`.
    pub fn ops_named(&self, name: &str) -> Vec<Op> {
        self.ir.walk(self.root).filter(|&op| self.ir.name(op) == name).map(Op).collect()
    }

    /// The function, global variable or specialization constant called `name`.
    pub fn symbol(&self, name: &str) -> Option<Op> {
        let name = self.ir.find_ident(name)?;
        self.ir.walk(self.root).find(|&op| self.ir.symbol_name(op) == Some(name)).map(Op)
    }

    /// The value that stands for a function, a global variable or a specialization constant, as
    /// the [`Builder`](crate::Builder) and [`users`](Self::users) take it. Other ops have none.
    pub fn symbol_value(&self, op: Op) -> Option<Value> {
        self.ir.symbol_name(op.0).map(|_| Value(Operand::Global(op.0)))
    }

    /// The op's name, such as `spirv.IAdd`.
    pub fn op_name(&self, op: Op) -> &str {
        self.ir.name(op.0)
    }

    /// The op's operands. Those that a branch passes to its successors come last.
    pub fn operands(&self, op: Op) -> Vec<Value> {
        self.ir.operands(op.0).iter().copied().map(Value::local).collect()
    }

    /// The op's results.
    pub fn results(&self, op: Op) -> Vec<Value> {
        self.ir.results(op.0).map(Value::local).collect()
    }

    /// The attribute called `name`. The generic form of the text shows the names.
    pub fn attribute(&self, op: Op, name: &str) -> Option<Attribute> {
        self.ir.attr(op.0, name).map(|attr| Attribute::read(&self.ir, attr))
    }

    /// Every attribute of the op, sorted by name.
    pub fn attributes(&self, op: Op) -> Vec<(String, Attribute)> {
        let entries = self.ir.entries(self.ir.attrs(op.0)).iter();
        entries
            .map(|&(name, attr)| (self.ir.text(name).into(), Attribute::read(&self.ir, attr)))
            .collect()
    }

    /// The op that holds this one.
    pub fn parent(&self, op: Op) -> Option<Op> {
        self.ir.parent_op(op.0).map(Op)
    }

    /// The blocks of each of the op's regions.
    pub fn regions(&self, op: Op) -> Vec<Vec<Block>> {
        let blocks = |&region| self.ir.blocks(region).iter().copied().map(Block).collect();
        self.ir.regions(op.0).iter().map(blocks).collect()
    }

    /// The blocks that the op may branch to.
    pub fn successors(&self, op: Op) -> Vec<Block> {
        self.ir.successors(op.0).map(Block).collect()
    }

    /// The ops directly in a block.
    pub fn block_ops(&self, block: Block) -> Vec<Op> {
        self.ir.ops(block.0).map(Op).collect()
    }

    /// The arguments of a block. Those of a function's first block are its parameters.
    pub fn block_arguments(&self, block: Block) -> Vec<Value> {
        self.ir.arguments(block.0).iter().copied().map(Value::local).collect()
    }

    /// The type of a value. A global variable is a pointer.
    pub fn type_of(&self, value: Value) -> Type {
        let ir = &self.ir;
        Type(match value.0 {
            Operand::Local(value) => ir.type_of(value),
            Operand::Constant { ty, .. } => ty,
            Operand::Global(op) => {
                let declared = ["type", "function_type"]
                    .iter()
                    .find_map(|name| ir.as_type(ir.attr(op, name)?));
                let default = || ir.attr_type(ir.attr(op, "default_value")?);
                declared.or_else(default).unwrap_or(spirelet_ir::Type::NONE)
            }
        })
    }

    /// The op that defines a value. An argument or a bare number has none.
    pub fn defining_op(&self, value: Value) -> Option<Op> {
        match value.0 {
            Operand::Local(value) => self.ir.defining_op(value).map(Op),
            Operand::Global(op) => Some(Op(op)),
            Operand::Constant { .. } => None,
        }
    }

    /// The ops that take a result or an argument as an operand, or that name a symbol in an
    /// attribute. They come in the order of the text, but one that was added to its block later comes
    /// after those that were there.
    pub fn users(&self, value: Value) -> Vec<Op> {
        let ir = &self.ir;
        let mut users = match value.0 {
            Operand::Local(value) => ir.users(value),
            Operand::Global(symbol) => {
                let table = ir.parent_op(symbol);
                let users = ir.symbol_name(symbol).into_iter().flat_map(|it| ir.symbol_users(it));
                users.filter(|&op| ir.ancestors(op).any(|outer| Some(outer) == table)).collect()
            }
            Operand::Constant { .. } => Vec::new(),
        };
        // Finding an op's position would take a scan, but handles count up in the order of the text.
        let path = |&op: &_| Vec::from_iter(Vec::from_iter(ir.ancestors(op)).into_iter().rev());
        users.sort_by_cached_key(path);
        users.into_iter().map(Op).collect()
    }

    /// The source name of a result, an argument or a symbol.
    pub fn value_name(&self, value: Value) -> Option<String> {
        let name = match value.0 {
            Operand::Local(value) => self.ir.value_name(value),
            Operand::Global(op) => self.ir.symbol_name(op),
            Operand::Constant { .. } => None,
        };
        name.map(|name| self.ir.text(name).into())
    }

    /// An error at the op's place in the input, for one's own passes.
    pub fn error_at(&self, op: Op, message: impl std::fmt::Display) -> Error {
        self.locate(self.ir.error(op.0, message))
    }
}

/// Rewriting. New ops come from [`builder_before`](Self::builder_before), and nothing is
/// verified until [`verify`](Self::verify) or an export.
impl Module {
    /// Sets the attribute called `name`.
    pub fn set_attribute(&mut self, op: Op, name: &str, value: impl Into<Attribute>) -> Result<()> {
        op.check(&self.ir)?;
        if name.is_empty() {
            return Err(Error::new("an attribute name cannot be empty"));
        }
        let old = self.ir.attr(op.0, name);
        let value = value.into().write(&mut self.ir, old)?;
        self.ir.set_attr(op.0, name, value);
        Ok(())
    }

    /// Removes the attribute called `name`, if the op has it.
    pub fn remove_attribute(&mut self, op: Op, name: &str) {
        self.ir.set_attr(op.0, name, None);
    }

    /// Gives a result or an argument its source name, which is exported as `OpName`.
    pub fn set_value_name(&mut self, value: Value, name: &str) -> Result<()> {
        value.check(&self.ir)?;
        let Operand::Local(value) = value.0 else {
            return Err(Error::new("only a result or an argument can be given a name"));
        };
        let name = self.ir.ident(name);
        self.ir.set_value_name(value, Some(name));
        Ok(())
    }

    /// Replaces one operand.
    pub fn set_operand(&mut self, op: Op, index: usize, value: impl Into<Value>) -> Result<()> {
        op.check(&self.ir)?;
        if index >= self.ir.operands(op.0).len() {
            return Err(self.error_at(op, format!("has no operand {index}")));
        }
        let value = self.builder_before(op).materialize(value.into())?;
        self.ir.set_operand(op.0, index, value);
        Ok(())
    }

    /// Makes every user of `old` take `new`, except the op that defines `new`.
    pub fn replace_uses(&mut self, old: Value, new: impl Into<Value>) -> Result<()> {
        let new = new.into();
        old.check(&self.ir).and(new.check(&self.ir))?;
        let Operand::Local(replaced) = old.0 else {
            return Err(Error::new("only the uses of a result or an argument can be replaced"));
        };
        let definition = self.defining_op(new);
        for (user, number) in Vec::from_iter(self.ir.uses(replaced)) {
            if Some(Op(user)) != definition {
                let value = self.builder_before(Op(user)).materialize(new)?;
                self.ir.set_operand(user, number, value);
            }
        }
        Ok(())
    }

    /// Moves an op to just before another.
    pub fn move_before(&mut self, op: Op, next: Op) -> Result<()> {
        op.check(&self.ir).and(next.check(&self.ir))?;
        if self.ir.ancestors(next.0).any(|outer| outer == op.0)
            || self.ir.parent_block(next.0).is_none()
        {
            return Err(self.error_at(op, "cannot move into itself or out of the module"));
        }
        self.ir.insert(op.0, Cursor::Before(next.0));
        Ok(())
    }

    /// Removes an op and all inside it. Its results must have no uses left. A symbol may still
    /// have [`users`](Self::users), so that another can be declared under its name.
    pub fn erase(&mut self, op: Op) -> Result<()> {
        op.check(&self.ir)?;
        if op.0 == self.root {
            return Err(self.error_at(op, "is the module itself, and cannot be erased"));
        }
        if !self.ir.results_are_unused(op.0) {
            return Err(self.error_at(op, "cannot be erased while its result is used"));
        }
        self.ir.erase(op.0);
        Ok(())
    }

    /// The `spirv.module` that declarations go into.
    pub(crate) fn spirv_module(&self) -> Result<spirelet_ir::Op> {
        let found = self.ir.walk(self.root).find(|&it| self.ir.kind(it) == op::mlir::Module);
        found.ok_or_else(|| self.source.error("there is no `spirv.module` here"))
    }
}
