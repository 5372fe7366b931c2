//! Values: their types, names and definitions.

use super::{ValueData, ValueOwner};
use crate::{Attr, Block, Ident, Ir, Op, Traits, Type, Value};

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueDef {
    /// The result of an op with this number.
    Result(Op, usize),
    /// An argument of a block.
    Argument(Block),
}

impl Ir {
    #[inline(always)]
    pub(super) fn push_value(&mut self, ty: Type, owner: ValueOwner) -> Value {
        self.values.push(ValueData { ty, owner, name: None });
        Value::from_index(self.values.len() - 1)
    }

    /// How many values were ever made, for dense side tables.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// The value that was made last.
    #[inline]
    pub fn latest_value(&self) -> Value {
        Value::from_index(self.values.len() - 1)
    }

    /// The value's type.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.values[value.index()].ty
    }

    /// The type of each value.
    pub fn types_of<'a>(
        &'a self,
        values: &'a [Value],
    ) -> impl ExactSizeIterator<Item = Type> + Clone + 'a {
        values.iter().map(|&value| self.type_of(value))
    }

    /// Changes the value's type, for all its uses.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.values[value.index()].ty = ty;
    }

    /// Where the value comes from.
    #[inline]
    pub fn value_def(&self, value: Value) -> ValueDef {
        match self.values[value.index()].owner {
            ValueOwner::Op(op) => {
                ValueDef::Result(op, value.index() - self.op(op).first_result as usize)
            }
            ValueOwner::Block(block) => ValueDef::Argument(block),
        }
    }

    /// The op whose result this is.
    #[inline]
    pub fn defining_op(&self, value: Value) -> Option<Op> {
        match self.values[value.index()].owner {
            ValueOwner::Op(op) => Some(op),
            ValueOwner::Block(_) => None,
        }
    }

    /// The block that holds the value's definition.
    pub fn defining_block(&self, value: Value) -> Option<Block> {
        match self.values[value.index()].owner {
            ValueOwner::Op(op) => self.parent_block(op),
            ValueOwner::Block(block) => Some(block),
        }
    }

    /// The `value` attribute of the constant op that defines the value.
    pub fn constant_of(&self, value: Value) -> Option<Attr> {
        let op = self.defining_op(value).filter(|&op| self.has_trait(op, Traits::CONSTANT))?;
        self.attr(op, "value")
    }

    /// The integer that a constant op of any dialect gives the value.
    pub fn constant_int(&self, value: Value) -> Option<i64> {
        self.as_int(self.constant_of(value)?)
    }

    /// The value's name in the source: its `OpName`, or what `%name` stands for in text.
    #[inline]
    pub fn value_name(&self, value: Value) -> Option<Ident> {
        self.values[value.index()].name
    }

    /// Sets or clears the value's name. Names need not be unique.
    pub fn set_value_name(&mut self, value: Value, name: Option<Ident>) {
        self.values[value.index()].name = name;
    }

    /// The location of a block argument.
    pub fn argument_location(&self, argument: Value) -> Option<Attr> {
        self.argument_locations.get(&argument).copied()
    }

    /// Sets the location of a block argument.
    pub fn set_argument_location(&mut self, argument: Value, location: Attr) {
        self.argument_locations.insert(argument, location);
    }

    /// A stand-in for a value that is used before it is made. See [`resolve_placeholders`].
    ///
    /// [`resolve_placeholders`]: Self::resolve_placeholders
    pub fn placeholder(&mut self, ty: Type) -> Value {
        let nowhere = self.new_block();
        self.push_value(ty, ValueOwner::Block(nowhere))
    }

    /// Replaces each placeholder with its value in every op, in one sweep over the whole IR.
    pub fn resolve_placeholders(&mut self, pairs: &[(Value, Value)]) {
        if pairs.is_empty() {
            return;
        }
        self.use_index.take();
        let mut real = vec![None; self.values.len()];
        for &(placeholder, value) in pairs {
            real[placeholder.index()] = Some(value);
        }
        for operand in &mut self.operands {
            *operand = real[operand.index()].unwrap_or(*operand);
        }
    }
}
