//! The macro behind each dialect's table of ops, and the way from an op to its row.

use spirelet_form::{Form, Mixed, OpFormat};
use spirelet_ir::{Dialect, DialectId, Ir, Op, OpDef, OpKind, Result, Syntax, Traits, Value};

/// Defines a dialect's `OpKind` constants, its `OPS` and its `FORMATS` from rows of
/// `Constant "name" FORM`, each optionally followed by `+ TRAIT`.
macro_rules! ops {
    ($dialect:ident $prefix:literal: $($op:ident $name:literal $form:ident $(+ $extra:ident)*,)*) => {
        #[allow(clippy::upper_case_acronyms, reason = "the names are those of the ops")]
        enum OpRow {
            $($op,)*
        }
        $(
            #[doc = concat!("`", $prefix, ".", $name, "`.")]
            #[allow(non_upper_case_globals, reason = "it stands in patterns like a variant")]
            pub const $op: spirelet_ir::OpKind =
                spirelet_ir::OpKind::new(spirelet_ir::DialectId::$dialect, OpRow::$op as u16);
        )*
        pub(crate) static FORMATS: [spirelet_form::OpFormat; [$(OpRow::$op,)*].len()] =
            [$(spirelet_form::OpFormat::new($form),)*];
        static OPS: [spirelet_ir::OpDef; FORMATS.len()] = [$(
            FORMATS[OpRow::$op as usize].define($crate::table::row(
                concat!($prefix, ".", $name),
                spirelet_ir::Traits::NONE$(.and(spirelet_ir::Traits::$extra))*,
            )),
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

        /// The format of a kind of op. Ops of other dialects have an empty one.
        fn format(kind: OpKind) -> &'static OpFormat {
            match kind.dialect {
                $(DialectId::$id => &crate::$module::FORMATS[usize::from(kind.index)],)*
                _ => const { &OpFormat::new(Form::EMPTY) },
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

pub(crate) const fn row(name: &'static str, traits: Traits) -> OpDef {
    OpDef { traits, syntax: Some(&SYNTAX), verify: Some(verify), ..OpDef::new(name) }
}

static SYNTAX: Syntax = Syntax {
    parse: |p, state| format(state.kind).parse(p, state),
    // An op that breaks its rules keeps the generic form, so custom printers see only sound ops.
    print: |p, op| {
        let format = format(p.ir.kind(op));
        format.verify(p.ir, op).ok().and_then(|()| format.print(p, op))
    },
};

fn verify(ir: &Ir, op: Op) -> Result<()> {
    format(ir.kind(op)).verify(ir, op).map_err(|error| match twin(ir, op) {
        Some(twin) => error.with_help(format!("did you mean `{twin}`?")),
        None => error,
    })
}

/// The op that differs only in a final `i` or `f`, as `addi` and `addf` do, if it takes the types.
#[cold]
fn twin(ir: &Ir, op: Op) -> Option<String> {
    let name = ir.name(op);
    let twin = match name.split_at(name.len() - 1) {
        (stem, "i") => format!("{}f", stem.trim_end_matches(['s', 'u'])),
        (stem, "f") => format!("{stem}i"),
        _ => return None,
    };
    let takes_types = |kind| format(kind).has_right_classes(ir, op);
    (takes_types(ir.find_kind(&twin)?) && !takes_types(ir.kind(op))).then_some(twin)
}

/// The operands of `op` in the slot called `name`, such as the `indices` of a `memref.load`.
pub fn operands<'a>(ir: &'a Ir, op: Op, name: &str) -> &'a [Value] {
    format(ir.kind(op)).operands(ir, op, name)
}

/// The entries of the list of numbers and operands that the property `name` holds.
pub fn mixed(ir: &Ir, op: Op, name: &str) -> Vec<Mixed> {
    format(ir.kind(op)).mixed(ir, op, name)
}

/// Names each result after its slot: `%low, %high`.
pub(crate) fn name_by_slot(ir: &Ir, op: Op, number: usize, name: &mut String) {
    name.extend(format(ir.kind(op)).result_name(ir, op, number));
}

/// Names the result after its op: `%subview`.
pub(crate) fn name_by_op(ir: &Ir, op: Op, _: usize, name: &mut String) {
    name.extend(ir.name(op).rsplit('.').next());
}

/// A slice of pairs from rows of `KIND | KIND => value`.
macro_rules! rows {
    ($($($kind:path)|+ => $value:expr,)*) => {
        &[$($(($kind, $value),)+)*]
    };
}
