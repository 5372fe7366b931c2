//! Adds an instruction that is chosen at run time, for the Python package's generated methods.
//! It is no part of the public API.

use spirelet_grammar::OperandKind;

use super::infer::Infer;
use super::operand::Supplied;
use super::{Builder, generated};
use crate::{Error, Result, Type, Value};

/// What a method would be given for one operand.
#[doc(hidden)]
pub enum DynamicOperand {
    Absent,
    Value(Value),
    Values(Vec<Value>),
    Number(u32),
    Numbers(Vec<u32>),
    Text(String),
    Type(Type),
    /// The name of an enumerant, or those of a mask's bits with `|` between them.
    Enumerant {
        kind: String,
        names: String,
        parameters: Vec<Value>,
    },
}

impl DynamicOperand {
    fn as_arg(&self) -> Result<Supplied<'_>> {
        Ok(match self {
            Self::Absent => Supplied::Absent,
            Self::Value(value) => Supplied::Value(*value),
            Self::Values(values) => Supplied::Values(values),
            Self::Number(number) => Supplied::Number(*number),
            Self::Numbers(numbers) => Supplied::Numbers(numbers),
            Self::Text(text) => Supplied::Text(text),
            Self::Type(ty) => Supplied::Type(*ty),
            Self::Enumerant { kind, names, parameters } => {
                let found = OperandKind::from_name(kind).and_then(|kind| {
                    let mut values =
                        names.split('|').map(|it| Some(kind.by_name(it.trim())?.value));
                    Some((kind, values.try_fold(0, |all, value| Some(all | value?))?))
                });
                let unknown = || Error::new(format!("`{names}` is no {kind}"));
                Supplied::Enum(found.ok_or_else(unknown)?, parameters)
            }
        })
    }
}

#[doc(hidden)]
impl Builder<'_> {
    /// As the method for the instruction at `index` in the grammar, which takes a `result_type` or not.
    pub fn instruction(
        &mut self,
        index: usize,
        result_type: Option<Type>,
        operands: &[DynamicOperand],
    ) -> Result<Option<Value>> {
        let arguments = operands.iter().map(DynamicOperand::as_arg).collect::<Result<Vec<_>>>()?;
        match result_type.map(Infer::Given).or_else(|| generated::inference(index)) {
            Some(infer) => self.expression(index, infer, &arguments).map(Some),
            None => self.statement(index, &arguments).map(|()| None),
        }
    }
}
