//! Checking an op against its form.

use spirelet_ir::{Error, Ir, Op, OpKind, Result, Type};

use super::slots::{Groups, operand_ranges};
use super::{Count, Form, SEGMENT_SIZES, Slot, TypeRule};
use crate::{gpu, shapes};

pub(super) fn op(ir: &Ir, op: Op) -> Result<()> {
    let form = crate::table::form(ir.kind(op));
    check_count(ir, op, "regions", ir.regions(op).len(), form.regions)?;
    check_count(ir, op, "successors", ir.successors(op).len(), form.edges)?;
    let groups = Groups::new(ir, op, form).ok_or_else(|| wrong_arity(ir, op, form))?;
    form.properties.iter().try_for_each(|property| property.check(ir, op))?;
    let typed = || {
        let slots = form.slots().enumerate();
        slots.flat_map(|(at, slot)| ir.types_of(groups.get(at)).map(move |ty| (slot, ty)))
    };
    typed().try_for_each(|(slot, ty)| check_class(ir, ir.kind(op), slot, ty))?;
    let type_in = |name| {
        let value = form.slot_number(name).and_then(|slot| groups.get(slot).first());
        value.map_or(Type::NONE, |&value| ir.type_of(value))
    };
    for (slot, ty) in typed() {
        if let Some(wanted) = unmet(ir, slot.ty, ty, type_in) {
            return Err(wrong_type(ir, ir.kind(op), slot, &wanted, ty));
        }
    }
    form.rule.map_or(Ok(()), |rule| rule(ir, op))
}

fn check_count(ir: &Ir, op: Op, what: &str, found: usize, range: (usize, usize)) -> Result<()> {
    let (fewest, most) = range;
    let bound = if fewest == most { "" } else { "at least " };
    let fits = (fewest..=most).contains(&found);
    require!(fits, ir, op, "has {found} {what}, but takes {bound}{fewest}");
    Ok(())
}

/// What `ty` should have been, if it breaks a rule that fixes it.
fn unmet(
    ir: &Ir,
    rule: TypeRule,
    ty: Type,
    type_in: impl Fn(&'static str) -> Type,
) -> Option<String> {
    let unless = |wanted: Type| (ty != wanted).then(|| format!("`{}`", ir.type_text(wanted)));
    match rule {
        TypeRule::In(_) => None,
        TypeRule::Is(wanted) => unless(wanted),
        TypeRule::Same(name) => unless(type_in(name)).map(|it| format!("{it}, like `{name}`")),
        TypeRule::ElementOf(name) => unless(shapes::element(ir, type_in(name)))
            .map(|it| format!("{it}, the element of `{name}`")),
        TypeRule::BoolsOf(name) => {
            let holds = ir.element_type(ty) == Type::I1 && shapes::agree(ir, ty, type_in(name));
            (!holds).then(|| format!("`i1` in the shape of `{name}`"))
        }
        TypeRule::Token => (*ir.type_data(ty) != gpu::token()).then(|| "`!gpu.async.token`".into()),
    }
}

pub(super) fn check_class(ir: &Ir, kind: OpKind, slot: &Slot, ty: Type) -> Result<()> {
    match slot.ty {
        TypeRule::In(class) if !(class.holds)(ir, ty) => {
            let error = wrong_type(ir, kind, slot, class.text, ty);
            Err(match twin(ir, kind, slot, ty) {
                Some(twin) => error.with_help(format!("did you mean `{twin}`?")),
                None => error,
            })
        }
        _ => Ok(()),
    }
}

/// The op that takes `ty` and differs only in a final `i` or `f`, as `addi` and `addf` do.
fn twin(ir: &Ir, kind: OpKind, slot: &Slot, ty: Type) -> Option<String> {
    let name = ir.kind_name(kind);
    let twin = match name.split_at(name.len() - 1) {
        (stem, "i") => format!("{}f", stem.trim_end_matches(['s', 'u'])),
        (stem, "f") => format!("{stem}i"),
        _ => return None,
    };
    let mut slots = crate::table::form(ir.find_kind(&twin)?).slots();
    let rule = slots.find(|other| other.name == slot.name)?.ty;
    matches!(rule, TypeRule::In(class) if (class.holds)(ir, ty)).then_some(twin)
}

#[cold]
fn wrong_type(ir: &Ir, kind: OpKind, slot: &Slot, wanted: &str, found: Type) -> Error {
    let (op, slot, found) = (ir.kind_name(kind), slot.name, ir.type_text(found));
    Error::new(format!("`{op}` needs `{slot}` to be {wanted}, but found `{found}`"))
}

#[cold]
fn wrong_arity(ir: &Ir, op: Op, form: &Form) -> Error {
    let (what, slots, found) = match operand_ranges(ir, op, form) {
        None => ("operands", form.operands, ir.own_operands(op).len()),
        Some(_) => ("results", form.results, ir.results(op).len()),
    };
    let spell = |slot: &Slot| match slot.count {
        Count::One => slot.name.to_owned(),
        Count::Optional => format!("{}?", slot.name),
        Count::Many => format!("{}...", slot.name),
    };
    let wanted = slots.iter().map(spell).collect::<Vec<_>>().join(", ");
    let error = ir.error(op, format!("has {found} {what}, which do not fit ({wanted})"));
    if what == "operands" && form.has_segments() {
        return error.with_help(format!("`{SEGMENT_SIZES}` must count the operands of each group"));
    }
    error
}
