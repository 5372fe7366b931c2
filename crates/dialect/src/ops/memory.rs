//! Loads, stores, copies and access chains.

use spirelet_grammar::{MemoryAccess, StorageClass};
use spirelet_ir::{SpirvType, Use, Value};

use super::composites::{select, select_any};
use super::constants::is_constant;
use super::vocabulary::*;
use crate::attrs::as_u32;
use crate::enums::{self, PrintEnum};
use crate::types::pointee;

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[op::Load], LOAD),
    family(&[op::Store], Form {
        operands: &[one("pointer", POINTER), one("value", PartOf(POINTEE, "pointer"))],
        results: &[],
        text: Custom(&Syntax { parse: parse_store, print: print_store }),
        ..LOAD
    }),
    family(&[op::CopyMemory], Form {
        operands: &[one("target", POINTER), one("source", POINTER)],
        properties: &[ACCESS, ALIGNMENT, SOURCE_ACCESS, SOURCE_ALIGNMENT],
        text: Custom(&Syntax { parse: parse_copy, print: print_copy }),
        rule: rule!(check_copy),
        ..Form::EMPTY
    }),
    family(&[op::MaskedScatterINTEL], SCATTER),
    family(&[op::MaskedGatherINTEL], Form {
        results: RESULT,
        text: Template(
            " $pointers, $bytes, $mask, $values# : &pointers, &bytes, &mask, &values -> &result",
        ),
        ..SCATTER
    }),
    family(&[op::AccessChain], CHAIN),
    family(&[op::PtrAccessChain, op::InBoundsPtrAccessChain], Form {
        operands: &[one("base", POINTER), one("element", INT), many("indices", INT)],
        text: Template(" $base[$element{ $indices}]# : &base, &element{, &indices} -> &result"),
        rule: rule!(|it| check_chain(it, 2)),
        ..CHAIN
    }),
];

const ACCESS: Property = Property::optional("memory_access", Keyword(&Quoted(MemoryAccess::KIND)));
const SOURCE_ACCESS: Property = Property::optional("source_memory_access", ACCESS.content);
const SOURCE_ALIGNMENT: Property = Property::optional("source_alignment", WORD);

const LOAD: Form = Form {
    operands: &[one("pointer", POINTER)],
    results: &[one("result", PartOf(POINTEE, "pointer"))],
    properties: &[ACCESS, ALIGNMENT],
    text: Custom(&Syntax { parse: parse_load, print: print_load }),
    rule: rule!(|it| check_alignment(it, &ACCESS, &ALIGNMENT)),
    ..Form::EMPTY
};

const SCATTER: Form = Form {
    operands: &[
        one("pointers", VECTOR),
        one("bytes", INT32),
        one("mask", BoolsOf("pointers")),
        one("values", VECTOR),
    ],
    text: Template(" $pointers, $bytes, $mask, $values# : &pointers, &bytes, &mask, &values"),
    ..Form::EMPTY
};

const CHAIN: Form = Form {
    operands: &[one("base", POINTER), many("indices", INT)],
    results: &[one("result", POINTER)],
    text: Template(" $base[$indices]# : &base{, &indices} -> &result"),
    rule: rule!(|it| check_chain(it, 1)),
    ..Form::EMPTY
};

#[inline]
pub(super) fn parse_class(p: &mut Parser<'_>) -> Result<StorageClass> {
    enums::parse_quoted(p, StorageClass::KIND).map(StorageClass)
}

/// The pointee and class of a pointer that has no decoration, and so can be spelled in those parts.
#[inline]
pub(super) fn pointer_parts(ir: &Ir, pointer: Value) -> Option<(Type, StorageClass)> {
    match ir.as_spirv_type(ir.type_of(pointer))? {
        SpirvType::Pointer { pointee, class, decorations } if decorations.is_empty() => {
            Some((*pointee, *class))
        }
        _ => None,
    }
}

/// Reads `"Function" %pointer`.
#[inline]
fn parse_pointer<'a>(p: &mut Parser<'a>) -> Result<(StorageClass, Use<'a>)> {
    Ok((parse_class(p)?, p.operand()?))
}

#[inline]
fn resolve_pointer<'a>(
    p: &mut Parser<'a>,
    (class, pointer): (StorageClass, Use<'a>),
    pointee: Type,
) -> Result<Value> {
    // Comparing with the operand's own type is cheaper than interning the one that is spelled.
    match p.resolve_earlier(pointer) {
        Ok(value) if pointer_parts(p.ir, value) == Some((pointee, class)) => Ok(value),
        _ => {
            let ty = p.ir.pointer_type(pointee, class);
            p.resolve(pointer, ty)
        }
    }
}

/// Prints ` "Function" %pointer`, if it points to `wanted`.
#[inline]
fn print_pointer(p: &mut Printer<'_>, pointer: Value, wanted: Type) -> Option<()> {
    let (_, class) = pointer_parts(p.ir, pointer).filter(|&(pointee, _)| pointee == wanted)?;
    p.quoted_enumerant(StorageClass::KIND, class.0).text(" ").value(pointer);
    Some(())
}

/// Reads `["Volatile|Aligned", 4]` if it is next.
#[inline]
fn parse_access(p: &mut Parser<'_>, state: &mut OpState, names: [&'static str; 2]) -> Result<()> {
    if !p.eat("[") {
        return Ok(());
    }
    let mask = enums::parse_quoted(p, MemoryAccess::KIND)?;
    state.set_attr(names[0], p.ir.spirv_enum_attr(MemoryAccess::KIND, mask));
    if MemoryAccess(mask).contains(MemoryAccess::Aligned) {
        p.expect(",").map_err(|error| error.with_help("`Aligned` needs a number of bytes"))?;
        state.set_attr(names[1], p.attr_of_type(Type::I32)?);
    }
    p.expect("]")
}

#[inline]
fn print_access(p: &mut Printer<'_>, op: Op, [access, alignment]: [&str; 2]) -> Option<()> {
    let (ir, alignment) = (p.ir, p.ir.attr(op, alignment));
    let Some(access) = ir.attr(op, access) else { return alignment.is_none().then_some(()) };
    let mask = ir.as_spirv_enum(access, MemoryAccess::KIND)?;
    p.text(" [\"").enumerant(MemoryAccess::KIND, mask).text("\"");
    match (MemoryAccess(mask).contains(MemoryAccess::Aligned), alignment) {
        (true, Some(bytes)) => p.text(", ").int(as_u32(ir, bytes)?).text("]"),
        (false, None) => p.text("]"),
        _ => return None,
    };
    Some(())
}

const ACCESS_NAMES: [&str; 2] = [ACCESS.name, ALIGNMENT.name];
const SOURCE_NAMES: [&str; 2] = [SOURCE_ACCESS.name, SOURCE_ALIGNMENT.name];

/// Reads `"Function" %pointer ["Volatile"] : f32`.
fn parse_load(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let pointer = parse_pointer(p)?;
    parse_access(p, state, ACCESS_NAMES)?;
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    state.operands.push(resolve_pointer(p, pointer, ty)?);
    state.results.push(ty);
    Ok(())
}

fn print_load(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ([pointer], ty) = (p.ir.operands_exactly(op)?, p.ir.result_type(op)?);
    print_pointer(p, pointer, ty)?;
    print_access(p, op, ACCESS_NAMES)?;
    p.attr_dict(op, &ACCESS_NAMES).text(" : ").ty(ty);
    Some(())
}

/// Reads `"Function" %pointer, %value ["Volatile"] : f32`.
fn parse_store(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let pointer = parse_pointer(p)?;
    p.expect(",")?;
    let value = p.operand()?;
    parse_access(p, state, ACCESS_NAMES)?;
    let ty = p.colon_type()?;
    state.operands.extend([resolve_pointer(p, pointer, ty)?, p.resolve(value, ty)?]);
    p.attr_dict(state)
}

/// MLIR cannot read back the dictionary that it prints on a store or a copy, so a note holds that.
fn print_store(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, [pointer, value]) = (p.ir, p.ir.operands_exactly(op)?);
    p.note_all_but(op, &ACCESS_NAMES)?;
    print_pointer(p, pointer, ir.type_of(value))?;
    print_access(p.text(", ").value(value), op, ACCESS_NAMES)?;
    p.text(" : ").ty(ir.type_of(value));
    Some(())
}

/// Reads `"Function" %target, "Private" %source ["Volatile"], ["Volatile"] : f32`.
fn parse_copy(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let target = parse_pointer(p)?;
    p.expect(",")?;
    let source = parse_pointer(p)?;
    parse_access(p, state, ACCESS_NAMES)?;
    if p.eat(",") {
        parse_access(p, state, SOURCE_NAMES)?;
    }
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    state.operands.extend([resolve_pointer(p, target, ty)?, resolve_pointer(p, source, ty)?]);
    p.attr_dict(state)
}

fn print_copy(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, [target, source]) = (p.ir, p.ir.operands_exactly(op)?);
    let (ty, _) = pointer_parts(ir, target)?;
    p.note_all_but(op, [ACCESS_NAMES, SOURCE_NAMES].as_flattened())?;
    let has_second = SOURCE_NAMES.iter().any(|name| ir.attr(op, name).is_some());
    // MLIR doubles the spaces, and repeats a lone mask, which applies to both pointers.
    let (space, comma) = if p.is_readable() { ("", ",") } else { (" ", ", ") };
    print_pointer(p.text(space), target, ty)?;
    print_pointer(p.text(comma), source, ty)?;
    print_access(p, op, ACCESS_NAMES)?;
    if has_second || !p.is_readable() {
        print_access(p.text(comma), op, if has_second { SOURCE_NAMES } else { ACCESS_NAMES })?;
    }
    p.text(" : ").ty(ty);
    Some(())
}

/// Checks that there is an alignment if and only if the mask has `Aligned`.
pub(super) fn check_alignment(
    it: CheckedOp<'_>,
    mask: &Property,
    alignment: &Property,
) -> Result<()> {
    let (mask_name, name) = (mask.name, alignment.name);
    let is_aligned =
        it.word(mask).is_some_and(|it| MemoryAccess(it).contains(MemoryAccess::Aligned));
    match (is_aligned, it.ir.attr(it.op, name)) {
        (true, None) => {
            Err(it.error(format!("has `Aligned` in its `{mask_name}`, but no `{name}`")))
        }
        (false, Some(_)) => {
            Err(it.error(format!("has `{name}`, but no `Aligned` in its `{mask_name}`")))
        }
        (true, Some(bytes)) if !as_u32(it.ir, bytes).is_some_and(u32::is_power_of_two) => {
            Err(it.error(format!("needs a power of two as its `{name}`")))
        }
        _ => Ok(()),
    }
}

fn check_copy(it: CheckedOp<'_>) -> Result<()> {
    let holds = pointee(it.ir, it.ty(0)) == pointee(it.ir, it.ty(1));
    it.needs(holds, "a source that points to the same type as its target", it.ty(1))?;
    check_alignment(it, &ACCESS, &ALIGNMENT)?;
    check_alignment(it, &SOURCE_ACCESS, &SOURCE_ALIGNMENT)
}

fn check_chain(it: CheckedOp<'_>, first_index: usize) -> Result<()> {
    let ir = it.ir;
    let Some((mut ty, class)) = ir.as_pointer_type(it.ty(0)) else { return Ok(()) };
    for &index in &ir.operands(it.op)[first_index..] {
        let member = match ir.struct_body(ty).map(|_| ir.constant_of(index)) {
            None => select_any(ir, ty, 0),
            Some(Some(value)) => {
                let index = ir.scalar_bits(value).and_then(|it| it.try_into().ok());
                select(ir, ty, index.unwrap_or(u32::MAX))
            }
            Some(None) if is_constant(ir, index) => return Ok(()),
            Some(None) => Err(format!("only a constant can select a member of {}", it.text(ty))),
        };
        ty = member.map_err(|why| it.error(format!("has wrong indices: {why}")))?;
    }
    if ir.as_pointer_type(it.result()) == Some((ty, class)) {
        return Ok(());
    }
    it.needs(
        false,
        format_args!("a `{class}` pointer to {} as its result", it.text(ty)),
        it.result(),
    )
}
