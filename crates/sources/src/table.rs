//! The macro behind each dialect's table of ops, and the way from an op to its row.

use spirelet_ir::{Dialect, DialectId, OpKind};

use crate::form::Form;

/// Defines a dialect's `OpKind` constants, its `OPS` and its `FORMS` from rows of
/// `Constant "name" FORM`, each optionally followed by `+ TRAIT`.
macro_rules! ops {
    ($dialect:ident $prefix:literal: $($op:ident $name:literal $form:ident $(+ $extra:ident)*,)*) => {
        #[allow(clippy::upper_case_acronyms, reason = "the names are those of the ops")]
        enum Row {
            $($op,)*
        }
        $(
            #[doc = concat!("`", $prefix, ".", $name, "`.")]
            #[allow(non_upper_case_globals, reason = "it stands in patterns like a variant")]
            pub const $op: spirelet_ir::OpKind =
                spirelet_ir::OpKind::new(spirelet_ir::DialectId::$dialect, Row::$op as u16);
        )*
        pub(crate) static FORMS: &[&$crate::form::Form] = &[$(&$form,)*];
        const OPS: &[spirelet_ir::OpDef] = &[$(
            $form.def(
                concat!($prefix, ".", $name),
                spirelet_ir::Traits::NONE$(.and(spirelet_ir::Traits::$extra))*,
                &const { $form.property_names::<{ $form.property_count() }>() },
            ),
        )*];
    };
}

/// Returns an error at `op` unless `condition` holds. The message continues the op's name.
macro_rules! require {
    ($condition:expr, $ir:expr, $op:expr, $($message:tt)*) => {
        if !$condition {
            return Err($ir.error($op, format_args!($($message)*)));
        }
    };
}

macro_rules! dialects {
    ($($id:ident $module:ident,)*) => {
        /// Every source dialect, for [`Ir::new`](spirelet_ir::Ir::new).
        pub static DIALECTS: [&Dialect; 14] = [$(&crate::$module::DIALECT,)*];

        /// The form of a kind of op. Ops of other dialects have an empty one.
        pub(crate) fn form(kind: OpKind) -> &'static Form {
            match kind.dialect {
                $(DialectId::$id => crate::$module::FORMS[usize::from(kind.index)],)*
                _ => &Form::EMPTY,
            }
        }
    };
}

dialects! {
    Affine affine,
    Arith arith,
    Bufferization bufferization,
    Cf cf,
    Complex complex,
    Func func,
    Gpu gpu,
    Index index,
    Math math,
    MemRef memref,
    Scf scf,
    Tensor tensor,
    Ub ub,
    Vector vector,
}

/// A slice of pairs from rows of `KIND | KIND => value`.
macro_rules! rows {
    ($($($kind:path)|+ => $value:expr,)*) => {
        &[$($(($kind, $value),)+)*]
    };
}
