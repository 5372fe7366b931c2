//! What an op can take as an operand.

use spirelet_ir::{Ir, Op as IrOp, Type as IrType, Value as IrValue};

use crate::{Error, Result};

/// An operand: the result of an op, an argument, something declared in the module, or a number.
///
/// Numbers and booleans convert with `into`, and become constants where they are used. `i32`
/// and `u32` both give [`Type::I32`](crate::Type::I32), and a bare `2.0` is an `f64`. Any other
/// value belongs to the module that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(crate) Operand);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    Local(IrValue),
    /// A global variable, a specialization constant or a function, as the op that declares it.
    Global(IrOp),
    Constant {
        ty: IrType,
        bits: u64,
    },
}

impl Value {
    pub(crate) fn local(value: IrValue) -> Self {
        Self(Operand::Local(value))
    }

    /// Fails if the handle is past what `ir` holds, so it is from another module.
    pub(crate) fn check(self, ir: &Ir) -> Result<()> {
        let is_known = match self.0 {
            Operand::Local(value) => value.index() < ir.value_count(),
            Operand::Global(op) => op.index() < ir.op_count(),
            Operand::Constant { ty, .. } => ty.index() < ir.type_count(),
        };
        is_known.then_some(()).ok_or_else(|| Error::new("this value belongs to another module"))
    }
}

macro_rules! constants {
    ($($from:ty => $ty:ident, $bits:expr;)*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self(Operand::Constant { ty: IrType::$ty, bits: $bits(value) })
            }
        }
    )*};
}

constants! {
    bool => I1, u64::from;
    i32 => I32, |value: i32| value.cast_unsigned().into();
    u32 => I32, u64::from;
    i64 => I64, i64::cast_unsigned;
    u64 => I64, u64::from;
    f32 => F32, |value: f32| value.to_bits().into();
    f64 => F64, f64::to_bits;
}
