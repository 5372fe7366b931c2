//! Old custom forms that leave out what today's forms spell, mostly a type.

use spirelet_dialect::types::indexed_type;
use spirelet_grammar::{OperandKind, StorageClass};
use spirelet_ir::{Attr, DimSize, Error, Ir, OpState, Parser, Result, Type};
use spirelet_sources::DYNAMIC;

/// Reads what follows the name of an op in its old form. `written` is that name as it stands.
///
/// `None` means that the text is not in an old form, and is to be read in today's.
pub fn read(p: &mut Parser<'_>, state: &mut OpState, written: &str) -> Option<Result<()>> {
    let name = p.ir.kind_def(state.kind).name;
    let form = match name {
        "func.func" if written == "func" => return function(p, state),
        "memref.subview" if !written.starts_with("memref.") => subview,
        "vector.broadcast" if written.ends_with("splat") => splat,
        "vector.extract" | "vector.insert" if written.ends_with("element") => element,
        "spirv.AccessChain" | "spirv.PtrAccessChain" | "spirv.InBoundsPtrAccessChain" => {
            return access_chain(p, state, written.starts_with("spv.")).ok().map(Ok);
        }
        "spirv.CompositeConstruct" => composite_construct,
        "spirv.ImageDrefGather" => dref_gather,
        "spirv.INTEL.SubgroupBlockRead" => block_read,
        "spirv.CL.printf" => printf,
        _ if name.starts_with("spirv.GroupNonUniform") => group_arithmetic,
        _ => return None,
    };
    // An old form ends where today's goes on with `-> type`.
    form(p, state).ok().filter(|()| !p.at("->")).map(Ok)
}

/// A declaration had no visibility, and now must be private.
fn function(p: &mut Parser<'_>, state: &mut OpState) -> Option<Result<()>> {
    let outcome = (p.ir.kind_def(state.kind).syntax?.parse)(p, state);
    let is_declaration = state.regions.iter().all(|&body| p.ir.blocks(body).is_empty());
    if is_declaration && state.get_attr(p.ir, "sym_visibility").is_none() {
        state.set_attr("sym_visibility", p.ir.string_attr("private"));
    }
    Some(outcome)
}

fn not_old() -> Error {
    Error::new("not an old form")
}

/// `%base[%i, %j] : pointer, i32, i32`, and at first without the types of the indices.
fn access_chain(p: &mut Parser<'_>, state: &mut OpState, may_omit_types: bool) -> Result<()> {
    let (base, indices) = (p.operand()?, p.between("[", "]", Parser::operands)?);
    p.attr_dict(state)?;
    let base_type = p.colon_type()?;
    let indices = match p.eat(",") {
        true => p.types().and_then(|types| p.resolve_each(&indices, &types))?,
        false if may_omit_types => {
            indices.iter().map(|&index| p.resolve_earlier(index)).collect::<Result<_>>()?
        }
        false => return Err(not_old()),
    };
    let (mut pointee, class) =
        p.ir.as_pointer_type(base_type).filter(|_| !p.at("->")).ok_or_else(not_old)?;
    let steps_over_base = p.ir.kind_name(state.kind).contains("PtrAccessChain");
    for &index in indices.iter().skip(usize::from(steps_over_base)) {
        pointee = indexed_type(p.ir, pointee, index).ok_or_else(not_old)?;
    }
    state.operands.push(p.resolve(base, base_type)?);
    state.operands.extend(indices);
    state.results.push(p.ir.pointer_type(pointee, class));
    Ok(())
}

/// `%a, %b : result`.
fn composite_construct(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    for part in p.operands()? {
        state.operands.push(p.resolve_earlier(part)?);
    }
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    state.results.push(ty);
    if p.ir.as_function_type(ty).is_some() { Err(not_old()) } else { Ok(()) }
}

/// `<Scope> <Operation> %value cluster_size(%size) : type`.
fn group_arithmetic(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    for (name, kind) in
        [("execution_scope", OperandKind::Scope), ("group_operation", OperandKind::GroupOperation)]
    {
        let word = p.between("<", ">", |p| p.keyword("an enumerant"))?;
        state.set_attr(name, enumerant(p.ir, kind, word)?);
    }
    let value = p.operand()?;
    let size = if p.eat_keyword("cluster_size") {
        Some(p.between("(", ")", Parser::operand)?)
    } else {
        None
    };
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    state.operands.push(p.resolve(value, ty)?);
    state.operands.extend(size.map(|size| p.resolve_earlier(size)).transpose()?);
    state.results.push(ty);
    if p.at(",") { Err(not_old()) } else { Ok(()) }
}

fn enumerant(ir: &mut Ir, kind: OperandKind, words: &str) -> Result<Attr> {
    let value = |word: &str| kind.by_name(word.trim()).map(|it| it.value).ok_or_else(not_old);
    let mask = words.split('|').try_fold(0, |mask, word| value(word).map(|bits| mask | bits))?;
    Ok(ir.spirv_enum_attr(kind, mask))
}

/// `%image : type, %coordinate : type, %dref : type ["Operands"] (%more : types) -> result`.
fn dref_gather(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    p.separated(|p| {
        let (operand, ty) = (p.operand()?, p.colon_type()?);
        p.resolve(operand, ty).map(|value| state.operands.push(value))
    })?;
    if p.at("[") {
        let words = p.between("[", "]", Parser::string)?;
        let mask = enumerant(p.ir, OperandKind::ImageOperands, &String::from_utf8_lossy(&words))?;
        state.set_attr("image_operands", mask);
    }
    if p.at("(") {
        state.operands.extend(p.between("(", ")", Parser::typed_operands)?);
    }
    p.attr_dict(state)?;
    p.expect("->")?;
    p.ty().map(|ty| state.results.push(ty))
}

/// `"StorageClass" %pointer : result`, where the pointer points to one lane.
fn block_read(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let class =
        StorageClass::from_name(&String::from_utf8_lossy(&p.string()?)).ok_or_else(not_old)?;
    let (pointer, ty) = (p.operand()?, p.colon_type()?);
    let pointer_type = p.ir.pointer_type(p.ir.element_type(ty), class);
    state.operands.push(p.resolve(pointer, pointer_type)?);
    state.results.push(ty);
    Ok(())
}

/// `%format, %a, %b : (pointer, (i32, f32)) -> i32`.
fn printf(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (format, _, arguments) = (p.operand()?, p.expect(",")?, p.operands()?);
    p.attr_dict(state)?;
    p.expect(":")?;
    let (format_type, _, types) =
        p.between("(", ")", |p| Ok((p.ty()?, p.expect(",")?, p.types_in_parens()?)))?;
    state.operands.push(p.resolve(format, format_type)?);
    state.operands.extend(p.resolve_each(&arguments, &types)?);
    p.expect("->")?;
    p.ty().map(|ty| state.results.push(ty))
}

/// `%scalar : vector`.
fn splat(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (scalar, ty) = (p.operand()?, p.colon_type()?);
    state.operands.push(p.resolve(scalar, p.ir.element_type(ty))?);
    state.results.push(ty);
    Ok(())
}

/// `%vector[%position : type] : vector`, after `%scalar,` for an insertion. Today's positions are
/// of type `index`, so a constant of another type becomes a number.
fn element(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let first = p.operand()?;
    let (scalar, vector) = if p.eat(",") { (Some(first), p.operand()?) } else { (None, first) };
    let position = p.between("[", "]", |p| {
        if p.at("]") {
            return Ok(None);
        }
        let (position, ty) = (p.operand()?, p.colon_type()?);
        p.resolve(position, ty).map(Some)
    })?;
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    let lane = p.ir.element_type(ty);
    state.operands.extend(scalar.map(|scalar| p.resolve(scalar, lane)).transpose()?);
    state.operands.push(p.resolve(vector, ty)?);
    let known = position.filter(|&it| p.ir.type_of(it) != Type::INDEX);
    let known = known.and_then(|it| p.ir.as_int(p.ir.constant_of(it)?));
    state.operands.extend(position.filter(|_| known.is_none()));
    let positions = Vec::from_iter(position.map(|_| known.unwrap_or(DYNAMIC)));
    state.set_attr("static_position", p.ir.dense_array_attr(Type::I64, positions));
    state.results.push(if scalar.is_some() { ty } else { lane });
    Ok(())
}

/// `%source[offsets][sizes][strides] : source to result`. A list is all operands, or else
/// empty, and then the result type implies it.
fn subview(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let source = p.operand()?;
    let mut list = || p.between("[", "]", Parser::operands);
    let lists = [list()?, list()?, list()?];
    p.attr_dict(state)?;
    let (from, _, to) = (p.colon_type()?, p.expect_keyword("to")?, p.ty()?);
    state.operands.push(p.resolve(source, from)?);
    state.results.push(to);
    let implied = implied_slice(p.ir, from, to).ok_or_else(not_old)?;
    let mut counts = vec![1];
    for ((name, list), implied) in
        ["static_offsets", "static_sizes", "static_strides"].into_iter().zip(lists).zip(implied)
    {
        let values =
            if list.is_empty() { implied.ok_or_else(not_old)? } else { vec![DYNAMIC; list.len()] };
        state.set_attr(name, p.ir.dense_array_attr(Type::I64, values));
        state.operands.extend(p.resolve_all(&list, Type::INDEX)?);
        counts.push(list.len() as i64);
    }
    state.set_attr("operandSegmentSizes", p.ir.dense_array_attr(Type::I32, counts));
    Ok(())
}

/// The offsets, sizes and strides that turn one memref type into another, where they are static.
fn implied_slice(ir: &Ir, from: Type, to: Type) -> Option<[Option<Vec<i64>>; 3]> {
    let ((old_strides, old_offset), (new_strides, new_offset)) =
        (layout(ir, from)?, layout(ir, to)?);
    let step = |(old, new): (&DimSize, &DimSize)| (*new)?.checked_div((*old)?);
    let steps = old_strides.iter().zip(&new_strides).map(step).collect();
    let mut left = new_offset.zip(old_offset).and_then(|(new, old)| new.checked_sub(old));
    let offset = |stride: &DimSize| {
        let rest = left.take()?;
        left = rest.checked_rem((*stride)?);
        rest.checked_div((*stride)?)
    };
    Some([
        old_strides.iter().map(offset).collect(),
        ir.static_shape(to).map(|it| it.into_vec()),
        steps,
    ])
}

fn layout(ir: &Ir, memref: Type) -> Option<(Vec<DimSize>, DimSize)> {
    spirelet_sources::memref::strides_and_offset(ir, memref)
}
