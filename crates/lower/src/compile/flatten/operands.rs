//! How a row of a table reads its op: the operands as their parts, and the attributes as numbers.

use spirelet_ir::{AffineMap, AttrData, Op, Result, Type, Value};
use spirelet_sources::{Mixed, mixed, operands};

use super::Flattener;
use crate::emit::Terms;

impl<'e> Flattener<'e> {
    pub(super) fn parts(&self, value: Value) -> Terms<'e> {
        self.parts.borrow().get(&value).cloned().unwrap_or_default()
    }

    /// The parts of several values, one after another.
    pub(super) fn all_parts(&self, values: &[Value]) -> Terms<'e> {
        values.iter().flat_map(|&value| self.parts(value)).collect()
    }

    /// The parts of the operand with this number, or none if it is absent.
    pub(super) fn operand(&self, op: Op, number: usize) -> Terms<'e> {
        self.ir.operands(op).get(number).map(|&value| self.parts(value)).unwrap_or_default()
    }

    /// The parts of the operands from this number on.
    pub(super) fn operands_from(&self, op: Op, number: usize) -> Terms<'e> {
        self.all_parts(self.ir.operands(op).get(number..).unwrap_or_default())
    }

    /// The parts of the group of operands that is called `name`.
    pub(super) fn named(&self, op: Op, name: &str) -> Terms<'e> {
        self.all_parts(operands(self.ir, op, name))
    }

    pub(super) fn operand_type(&self, op: Op, number: usize) -> Type {
        self.ir.operand_types(op).nth(number).unwrap_or(Type::NONE)
    }

    pub(super) fn result_type(&self, op: Op) -> Type {
        self.ir.result_types(op).next().unwrap_or(Type::NONE)
    }

    pub(super) fn map(&self, op: Op, name: &str) -> Result<&'e AffineMap> {
        match self.ir.attr(op, name).map(|attr| self.ir.attr_data(attr)) {
            Some(AttrData::AffineMap(map)) => Ok(map),
            _ => Err(self.ir.error(op, format_args!("needs an affine map as its `{name}`"))),
        }
    }

    /// An attribute that lists integers, in either spelling.
    pub(super) fn numbers(&self, op: Op, name: &str) -> Vec<i64> {
        match self.ir.attr(op, name).map(|attr| self.ir.attr_data(attr)) {
            Some(AttrData::DenseArray { values, .. }) => values.to_vec(),
            Some(AttrData::Array(items)) => {
                items.iter().filter_map(|&item| self.ir.as_int(item)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The list of numbers and operands that is called `name`, as indices.
    pub(super) fn mixed(&self, op: Op, name: &str) -> Terms<'e> {
        let entry = |entry| match entry {
            Mixed::Static(number) => vec![self.emit.index(number)],
            Mixed::Dynamic(value) => self.parts(value),
        };
        mixed(self.ir, op, name).into_iter().flat_map(entry).collect()
    }
}
