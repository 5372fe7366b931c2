//! Changing the ops of a module.

use spirelet_ir::Cursor;

use crate::handle::Referent;
use crate::{Attribute, Error, Module, Op, Result, Value};

/// Rewriting. New ops come from [`builder_before`](Self::builder_before), and nothing is
/// verified until [`verify`](Self::verify) or an export.
///
/// An edit takes the same time however large the module is. A handle that has been erased, or that
/// is from another module, is an error.
impl Module {
    /// Sets the attribute called `name`.
    pub fn set_attribute(&mut self, op: Op, name: &str, value: impl Into<Attribute>) -> Result<()> {
        let op = self.resolve(op)?;
        if name.is_empty() {
            return Err(Error::new("an attribute name cannot be empty"));
        }
        let old = self.ir.attr(op, name);
        let value = value.into().write(self, old)?;
        self.ir.set_attr(op, name, value);
        Ok(())
    }

    /// Removes the attribute called `name`, if the op is in this module and has it.
    pub fn remove_attribute(&mut self, op: Op, name: &str) {
        if let Ok(op) = self.resolve(op) {
            self.ir.set_attr(op, name, None);
        }
    }

    /// Gives a result or an argument its source name, which is exported as `OpName`.
    pub fn set_value_name(&mut self, value: Value, name: &str) -> Result<()> {
        let Referent::Local(value) = self.resolve(value)? else {
            return Err(Error::new("only a result or an argument can be given a name"));
        };
        let name = self.ir.ident(name);
        self.ir.set_value_name(value, Some(name));
        Ok(())
    }

    /// Replaces one operand.
    pub fn set_operand(&mut self, op: Op, index: usize, value: impl Into<Value>) -> Result<()> {
        let user = self.resolve(op)?;
        if index >= self.ir.operands(user).len() {
            return Err(self.error_at(op, format!("has no operand {index}")));
        }
        let value = self.builder_before(op).materialize(value.into())?;
        self.ir.set_operand(user, index, value);
        Ok(())
    }

    /// Makes every user of `old` take `new`, except the op that defines `new`.
    pub fn replace_uses(&mut self, old: Value, new: impl Into<Value>) -> Result<()> {
        let new = new.into();
        let (Referent::Local(old), _) = (self.resolve(old)?, self.resolve(new)?) else {
            return Err(Error::new("only the uses of a result or an argument can be replaced"));
        };
        let definition = self.defining_op(new);
        for (user, index) in Vec::from_iter(self.ir.uses(old)) {
            let user = self.handle(user);
            if Some(user) != definition {
                self.set_operand(user, index, new)?;
            }
        }
        Ok(())
    }

    /// Moves an op to just before another.
    pub fn move_before(&mut self, op: Op, next: Op) -> Result<()> {
        let (moved, next) = (self.resolve(op)?, self.resolve(next)?);
        if self.ir.ancestors(next).any(|outer| outer == moved) || next == self.root {
            return Err(self.error_at(op, "cannot move into itself or out of the module"));
        }
        self.ir.insert(moved, Cursor::Before(next));
        Ok(())
    }

    /// Removes an op and all inside it. Its results must have no uses left. A symbol may still
    /// have [`users`](Self::users), so that another can be declared under its name.
    pub fn erase(&mut self, op: Op) -> Result<()> {
        let erased = self.resolve(op)?;
        if erased == self.root {
            return Err(self.error_at(op, "is the module itself, and cannot be erased"));
        }
        if !self.ir.results_are_unused(erased) {
            return Err(self.error_at(op, "cannot be erased while its result is used"));
        }
        self.ir.erase(erased);
        Ok(())
    }
}
