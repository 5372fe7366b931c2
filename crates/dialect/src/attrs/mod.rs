//! The dialect's attributes: their syntax, and a plain struct for each that has parts.

mod abi;
mod records;
mod target;
pub(crate) mod words;

use spirelet_form::Enumeration;
use spirelet_grammar::OperandKind;
use spirelet_ir::{Attr, AttrData, DialectId, Error, Ir, Op, Parser, Printer, Result, Type};

pub use abi::{CacheControl, EntryPointAbi, InterfaceVarAbi, Linkage};
pub use target::{ResourceLimits, TargetEnv, VceTriple};
pub(crate) use words::{ARRAYED, DEPTH, KeywordSet, SAMPLER_USE, SAMPLING};

use crate::enums::{self, PrintEnum};
use crate::op;

/// The attribute, on any op, that holds the [`TargetEnv`] of the ops inside it.
pub const TARGET_ENV: &str = "spirv.target_env";
/// The attribute on a function that holds its [`EntryPointAbi`].
pub const ENTRY_POINT_ABI: &str = "spirv.entry_point_abi";
/// The attribute on a function's argument that holds its [`InterfaceVarAbi`].
pub const INTERFACE_VAR_ABI: &str = "spirv.interface_var_abi";
/// The attribute on a function's argument that holds one `#spirv.decoration`.
pub const DECORATION: &str = "spirv.decoration";

/// An attribute whose parts have a syntax of their own, between `<` and `>`.
struct AttrForm {
    mnemonic: &'static str,
    parse: fn(&mut Parser<'_>) -> Result<Attr>,
    print: fn(&mut Printer<'_>, Attr) -> Option<()>,
}

const FORMS: [&AttrForm; 3] = [&target::VCE, &target::ENV, &abi::INTERFACE_VAR];

/// A part that is left out is held as `unit`.
const ABSENT: Attr = Attr::UNIT;

fn make(ir: &mut Ir, name: &'static str, params: impl Into<Box<[Attr]>>) -> Attr {
    ir.intern_attr(AttrData::Dialect { dialect: DialectId::Spirv, name, params: params.into() })
}

/// The parts of `attr`, if it is a `#spirv.<mnemonic>`.
fn parts<const N: usize>(ir: &Ir, attr: Attr, mnemonic: &str) -> Option<[Attr; N]> {
    match ir.attr_data(attr) {
        AttrData::Dialect { dialect: DialectId::Spirv, name, params } if *name == mnemonic => {
            params[..].try_into().ok()
        }
        _ => None,
    }
}

fn number(ir: &mut Ir, value: impl Into<Option<u32>>) -> Attr {
    value.into().map_or(ABSENT, |value| ir.int_attr(Type::I32, value))
}

/// The bits of an `i32` attribute.
#[inline]
pub fn as_u32(ir: &Ir, attr: Attr) -> Option<u32> {
    match *ir.attr_data(attr) {
        AttrData::Int { ty: Type::I32, value } => Some(value as u32),
        _ => None,
    }
}

/// `[1 : i32, 2 : i32]`, the form of an op's list of literals.
pub fn u32_array(ir: &mut Ir, values: &[u32]) -> Attr {
    let items: Box<[Attr]> = values.iter().map(|&value| number(ir, value)).collect();
    ir.array_attr(items)
}

pub(crate) fn parse(p: &mut Parser<'_>, mnemonic: &str) -> Result<Attr> {
    if let Some(form) = FORMS.iter().find(|it| it.mnemonic == mnemonic) {
        p.between("<", ">", form.parse)
    } else if let Some(record) = records::ALL.iter().find(|it| it.mnemonic == mnemonic) {
        record.parse(p)
    } else if let Some(words) = words::ALL.iter().find(|it| it.mnemonic == mnemonic) {
        p.between("<", ">", |p| words.parse(p)).map(|value| words.attr(p.ir, value))
    } else if let Some(kind) = enums::kind_with_mnemonic(mnemonic) {
        enums::parse_angled(p, kind)
    } else {
        let kinds: Vec<_> = OperandKind::all().map(enums::mnemonic).collect();
        let known = kinds.iter().map(String::as_str).chain(FORMS.map(|it| it.mnemonic));
        let known = known.chain(records::ALL.map(|it| it.mnemonic));
        Err(Error::new(format!("unknown attribute `#spirv.{mnemonic}`")).suggest(mnemonic, known))
    }
}

pub(crate) fn print(p: &mut Printer<'_>, attr: Attr) {
    p.text("#spirv.");
    match *p.ir.attr_data(attr) {
        AttrData::SpirvEnum { kind, value } => {
            p.text(&enums::mnemonic(kind)).text("<").enumerant(kind, value);
        }
        AttrData::Enum { name, value, .. } => {
            p.text(name).text("<");
            words::ALL.iter().find(|it| it.mnemonic == name).map(|it| it.print(p, value));
        }
        AttrData::Dialect { name, ref params, .. } => {
            p.text(name).text("<");
            if let Some(record) = records::ALL.iter().find(|it| it.mnemonic == name) {
                record.print(p, params);
            }
            FORMS.iter().find(|it| it.mnemonic == name).and_then(|it| (it.print)(p, attr));
        }
        _ => {}
    }
    p.text(">");
}

/// Checks an attribute named `spirv.…` on any op.
pub(crate) fn verify_on_op(ir: &Ir, op: Op, name: &str, attr: Attr) -> Result<()> {
    let is_right = match name {
        ENTRY_POINT_ABI => EntryPointAbi::from_attr(ir, attr).is_some(),
        TARGET_ENV => TargetEnv::from_attr(ir, attr).is_some(),
        "spirv.loop_control" => ir.as_spirv_enum(attr, OperandKind::LoopControl).is_some(),
        "spirv.selection_control" => {
            ir.as_spirv_enum(attr, OperandKind::SelectionControl).is_some()
        }
        _ => return Err(unknown_name(ir, op, name, [ENTRY_POINT_ABI, TARGET_ENV])),
    };
    if is_right { Ok(()) } else { Err(wrong_value(ir, op, name, attr)) }
}

/// Checks an attribute named `spirv.…` on an argument of type `ty`, or on a result.
pub(crate) fn verify_in_signature(
    ir: &Ir,
    op: Op,
    name: &str,
    attr: Attr,
    argument: Option<Type>,
) -> Result<()> {
    if argument.is_none() && ir.kind(op) != op::GraphARM {
        return Err(ir.error(op, format!("has `{name}` on a result, which only a graph may")));
    }
    match (name, InterfaceVarAbi::from_attr(ir, attr)) {
        (DECORATION, _) if ir.as_spirv_enum(attr, OperandKind::Decoration).is_some() => Ok(()),
        (INTERFACE_VAR_ABI, Some(abi)) => match argument.filter(|&ty| ir.bit_width(ty).is_none()) {
            Some(ty) if abi.storage_class.is_some() => {
                let ty = ir.type_text(ty);
                Err(ir.error(op, format!("gives a storage class to `{ty}`, which is no scalar")))
            }
            _ => Ok(()),
        },
        (DECORATION | INTERFACE_VAR_ABI, _) => Err(wrong_value(ir, op, name, attr)),
        _ => Err(unknown_name(ir, op, name, [DECORATION, INTERFACE_VAR_ABI])),
    }
}

fn unknown_name(ir: &Ir, op: Op, name: &str, known: [&str; 2]) -> Error {
    let (found, [first, second]) = (name.escape_debug(), known);
    let message = format!("has the attribute `{found}`, where `{first}` or `{second}` belongs");
    ir.error(op, message).suggest(name, known)
}

fn wrong_value(ir: &Ir, op: Op, name: &str, attr: Attr) -> Error {
    ir.error(op, format!("needs a `#{name}<…>` as its `{name}`, found `{}`", ir.attr_text(attr)))
}
