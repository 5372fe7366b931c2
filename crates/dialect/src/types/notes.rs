//! The notes that hold what MLIR cannot read in a type.
//!
//! MLIR refuses a whole file over one unknown token, but it keeps ops that it does not know. So a
//! type with such *details* (member names, a length of another type than `i32`, decorations on an
//! array, a pointer or an empty struct) is written without them, and its module starts with
//!
//! ```text
//! "spirv.mlir.decorate"() {type = !ptr_f32, array_stride = 4 : i32} : () -> ()
//! ```
//!
//! The note holds for every use of that spelling, so no other type in the file may have the same
//! one. Where two would, the later keeps its details in place, in syntax that only Spirelet reads.

use hashbrown::{HashMap, HashSet};
use spirelet_ir::parts::types_under;
use spirelet_ir::{
    Attr, AttrData, Error, Ir, Length, Op, Printer, Result, SpirvType, StructBody, Type, TypeData,
    TypeDecoration,
};

use crate::signature::decoration_of;
use crate::{modules, op, snake_case};

/// The attribute of a `spirv.mlir.decorate` that names its type.
pub const NOTED_TYPE: &str = "type";
const MEMBER_NAMES: &str = "member_names";
const LENGTH_TYPE: &str = "length_type";

/// A type that can have details. A named struct gives its body.
fn notable(ir: &Ir, ty: Type) -> Option<SpirvType> {
    match ir.as_spirv_type(ty)? {
        SpirvType::NamedStruct(_) => ir.struct_body(ty).cloned().map(SpirvType::Struct),
        data @ (SpirvType::Array { .. }
        | SpirvType::RuntimeArray { .. }
        | SpirvType::Pointer { .. }
        | SpirvType::Struct(_)) => Some(data.clone()),
        _ => None,
    }
}

fn decorations_of(data: &mut SpirvType) -> Option<&mut Box<[TypeDecoration]>> {
    match data {
        SpirvType::Array { decorations, .. }
        | SpirvType::RuntimeArray { decorations, .. }
        | SpirvType::Pointer { decorations, .. }
        | SpirvType::Struct(StructBody { decorations, .. }) => Some(decorations),
        _ => None,
    }
}

/// What a note says.
#[derive(Default)]
struct TypeDetails {
    member_names: Vec<Option<spirelet_ir::Ident>>,
    length_type: Option<Type>,
    decorations: Box<[TypeDecoration]>,
}

/// Takes a type apart into what MLIR reads and what it does not, if there is any of the latter.
fn split(ir: &Ir, ty: Type) -> Option<(SpirvType, TypeDetails)> {
    let (mut data, mut details) = (notable(ir, ty)?, TypeDetails::default());
    match &mut data {
        SpirvType::Struct(body) if !body.members.is_empty() => {
            details.member_names.extend(body.members.iter_mut().map(|it| it.name.take()));
            return details.member_names.iter().any(Option::is_some).then_some((data, details));
        }
        SpirvType::Array { length, .. } => {
            if let Length::Typed(attr) = *length
                && let Some(count) = ir.scalar_bits(attr).and_then(|it| it.try_into().ok())
                && let &AttrData::Int { ty, .. } = ir.attr_data(attr)
            {
                (*length, details.length_type) = (Length::Literal(count), Some(ty));
            }
        }
        _ => {}
    }
    details.decorations = std::mem::take(decorations_of(&mut data)?);
    let all = &details.decorations;
    let is_simple = |it: &TypeDecoration| {
        let is_scalar = |&param: &Attr| param != Attr::UNIT && ir.as_array(param).is_none();
        it.decoration.name().is_some() && it.params.iter().all(is_scalar)
    };
    // An attribute holds a decoration once, and could not tell a list from a list in a list.
    let fits = all.iter().all(is_simple) && all.is_sorted_by(|a, b| a.decoration < b.decoration);
    (fits && (details.length_type.is_some() || !all.is_empty())).then_some((data, details))
}

/// The part of a type that is written in place when it has a note.
pub(super) fn without_details(ir: &Ir, ty: Type) -> Option<SpirvType> {
    split(ir, ty).map(|(bare, _)| bare)
}

pub(crate) fn choose(ir: &Ir, root: Op) -> Vec<(Op, Type)> {
    let all = (0..ir.type_count()).map(Type::from_index);
    let mut bare: HashMap<Type, TypeData> =
        all.filter_map(|ty| Some((ty, TypeData::Spirv(without_details(ir, ty)?)))).collect();
    // Only these, and the types that are spelled as they would be, have a say.
    let rivals = bare.values().filter_map(|data| ir.find_type(data));
    let wanted = HashSet::from_iter(bare.keys().copied().chain(rivals));
    let by_module =
        Vec::from_iter(modules(ir, root).into_iter().map(|it| (it, types_under(ir, it, &wanted))));
    let everywhere = match &by_module[..] {
        [(only, types)] if ir.ancestors(*only).all(|it| is_alone(ir, it)) => types.clone(),
        _ => types_under(ir, root, &wanted),
    };
    let (used, mut claimed) = (HashSet::<&Type>::from_iter(&everywhere), HashSet::new());
    let has_own_spelling = |&ty: &Type| {
        let Some(data) = bare.remove(&ty) else { return false };
        matches!(ir.as_spirv_type(ty), Some(SpirvType::NamedStruct(_)))
            || !ir.find_type(&data).is_some_and(|plain| used.contains(&plain))
                && claimed.insert(data)
    };
    let chosen = HashSet::<Type>::from_iter(everywhere.iter().copied().filter(has_own_spelling));
    let pairs = by_module.iter().flat_map(|(module, types)| types.iter().map(|&ty| (*module, ty)));
    pairs.filter(|(_, ty)| chosen.contains(ty)).collect()
}

fn is_alone(ir: &Ir, op: Op) -> bool {
    ir.prev_op(op).or(ir.next_op(op)).is_none()
}

pub(crate) fn print(p: &mut Printer<'_>, ty: Type) {
    let ir = p.ir;
    let Some((_, details)) = split(ir, ty) else { return };
    let key = |p: &mut Printer<'_>, name: &str| _ = p.text(", ").text(name);
    p.text("\"").text(ir.kind_name(op::mlir::Decorate)).text("\"() {");
    p.text(NOTED_TYPE).text(" = ").ty(ty);
    if !details.member_names.is_empty() {
        key(p, MEMBER_NAMES);
        let names = details.member_names.iter().map(|it| it.map_or(&[][..], |it| ir.bytes(it)));
        p.text(" = [").separated(names, Printer::string).text("]");
    }
    if let Some(length_type) = details.length_type {
        key(p, LENGTH_TYPE);
        p.text(" = ").ty(length_type);
    }
    for TypeDecoration { decoration, params } in &details.decorations {
        key(p, &String::from_iter(snake_case(decoration.name().unwrap_or_default())));
        match **params {
            [] => continue,
            [only] => p.text(" = ").attr(only),
            _ => p.text(" = [").separated(params.iter().copied(), Printer::attr).text("]"),
        };
    }
    p.text("} : () -> ()");
}

pub(crate) fn absorb(ir: &mut Ir, root: Op) -> Result<()> {
    let (modules, mut first_notes, mut own) = (modules(ir, root), HashMap::new(), HashSet::new());
    for &module in &modules {
        let ops = ir.body_ops(module);
        for note in Vec::from_iter(ops.filter(|&it| ir.kind(it) == op::mlir::Decorate)) {
            let ty = ir.attr(note, NOTED_TYPE).and_then(|it| ir.as_type(it));
            // A note on any other type stays an op, which export reads.
            let Some((ty, data)) = ty.and_then(|ty| Some((ty, notable(ir, ty)?))) else { continue };
            let first = *first_notes.entry(ty).or_insert(note);
            if first == note {
                add_details(ir, note, ty, data)?;
            } else if ir.attrs(first) != ir.attrs(note) {
                return Err(ir.error(note, "differs from an earlier one for the same type"));
            }
            own.insert((module, ty));
            ir.erase(note);
        }
    }
    // A note holds for the whole file, and must not change a module that was written without it.
    let noted = HashSet::from_iter(first_notes.keys().copied());
    for &module in modules.iter().filter(|_| modules.len() > 1) {
        let lacks_note = |&ty: &Type| !own.contains(&(module, ty));
        if let Some(ty) = types_under(ir, module, &noted).into_iter().find(lacks_note) {
            let message = "decorates a type that another module of this file uses without it";
            let error = ir.error(first_notes[&ty], message);
            return Err(error.with_help("give each module a file of its own"));
        }
    }
    Ok(())
}

/// Turns `ty`, which is `data` so far, into the type that `note` describes.
fn add_details(ir: &mut Ir, note: Op, ty: Type, mut data: SpirvType) -> Result<()> {
    let mut added = Vec::new();
    for (name, value) in ir.entries(ir.attrs(note)).to_vec() {
        let name = ir.text(name).into_owned();
        let outcome = match (name.as_str(), &mut data) {
            (NOTED_TYPE, _) => Ok(()),
            (MEMBER_NAMES, SpirvType::Struct(body)) => name_members(ir, body, value),
            (LENGTH_TYPE, SpirvType::Array { length, .. }) => retype_length(ir, length, value),
            _ => {
                let lone = Vec::from_iter(Some(value).filter(|&it| it != Attr::UNIT));
                let params = ir.as_array(value).unwrap_or(&lone).into();
                let decoration = decoration_of(&name).ok_or_else(|| {
                    format!("has {name:?}, which is no decoration and no detail of this type")
                });
                decoration.map(|decoration| added.push(TypeDecoration { decoration, params }))
            }
        };
        outcome.map_err(|cause| ir.error(note, cause))?;
    }
    if let Some(decorations) = decorations_of(&mut data) {
        added.extend_from_slice(decorations);
        added.sort_by_key(|it| it.decoration);
        *decorations = added.into();
    }
    let is_redefined = match (ir.as_spirv_type(ty), data) {
        (Some(&SpirvType::NamedStruct(name)), SpirvType::Struct(body)) => {
            ir.set_struct_body(name, body) == ty
        }
        (_, data) => ir.redefine_type(ty, TypeData::Spirv(data)),
    };
    let twice = || ir.error(note, "describes a type that the file also spells out in full");
    is_redefined.then_some(()).ok_or_else(|| Error::with_help(twice(), "write it in one way"))
}

fn name_members(ir: &Ir, body: &mut StructBody, names: Attr) -> Result<(), String> {
    let names = ir.as_array(names).unwrap_or_default().iter().map(|&it| ir.as_string(it));
    let names = names.collect::<Option<Vec<_>>>().filter(|it| it.len() == body.members.len());
    let count = body.members.len();
    let names = names.ok_or(format!("needs {count} strings as `{MEMBER_NAMES}`, one a member"))?;
    for (member, name) in body.members.iter_mut().zip(names) {
        member.name = Some(name).filter(|&name| !ir.bytes(name).is_empty());
    }
    Ok(())
}

fn retype_length(ir: &mut Ir, length: &mut Length, ty: Attr) -> Result<(), String> {
    let Length::Literal(count) = *length else {
        return Err(format!("has a `{LENGTH_TYPE}` for a length that has a type already"));
    };
    let holds = |&ty: &Type| ir.as_int_type(ty).is_some_and(|(width, _)| width > count.ilog2());
    match ir.as_type(ty).filter(holds) {
        Some(Type::I32) => {}
        Some(ty) => *length = Length::Typed(ir.int_attr(ty, count)),
        None => return Err(format!("needs an integer type that holds {count} as `{LENGTH_TYPE}`")),
    }
    Ok(())
}
