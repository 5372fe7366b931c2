//! Checks each id that an instruction uses: that it is defined, in time, and of a fitting kind.

use spirelet_grammar::{Class, ExtSet, Instruction, ModuleSection, Opcode};
use spirelet_words::{Definition, Id};

use crate::context::ModuleFacts;
use crate::context::traits::{IS_FORWARD_POINTER, IS_FUNCTION_TYPE, IS_TYPE};
use crate::report::{Fault, Verdict, ensure};
use crate::rules::OpcodeRule;
use crate::site::{Site, Slot};

/// Checks the result type and every id operand, and calls `visit` with each operand, its defining
/// offset and its defining opcode.
#[inline]
pub(crate) fn check(
    site: &Site<'_>,
    rule: &OpcodeRule,
    mut visit: impl FnMut(Id, usize, Opcode) -> Verdict,
) -> Verdict {
    if site.base >= 2 {
        result_type(site)?;
    }
    if site.opcode == Opcode::ExtInstWithForwardRefsKHR {
        refers_forward(site)?;
    }
    let words = site.inst.words_from(site.base + 1);
    if rule.has_leading_ids_only(site) {
        for (index, &id) in words[..words.len().min(rule.leading_ids.into())].iter().enumerate() {
            operand(site, rule, index + 1, id, &mut visit)?;
        }
        return Ok(());
    }
    let mut verdict = Ok(());
    site.for_each_operand(site.inst, |found| {
        if verdict.is_ok() && found.is_id() && found.index > site.base {
            verdict = operand(site, rule, found.index - site.base, found.word(), &mut visit);
        }
    });
    verdict
}

#[inline(always)]
fn operand(
    site: &Site<'_>,
    rule: &OpcodeRule,
    slot: Slot,
    id: Id,
    visit: &mut impl FnMut(Id, usize, Opcode) -> Verdict,
) -> Verdict {
    let Some(Definition { offset, opcode, ty }) = site.definition(id) else {
        return Err(undefined(site, id));
    };
    let (is_earlier, may_name) = (offset < site.inst.offset(), || !rule.row.takes_value(slot));
    let is_usual = match opcode {
        Opcode::Function => may_name() && (is_earlier || site.opcode == Opcode::FunctionCall),
        Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR => {
            is_earlier && ty != 0 && !site.has_non_semantic_sets
        }
        Opcode::Label => may_name() && rule.section == ModuleSection::Block,
        _ if is_earlier => ty != 0 || may_name(),
        _ => {
            matches!(
                site.opcode,
                Opcode::Name | Opcode::MemberName | Opcode::Decorate | Opcode::MemberDecorate
            ) && may_name()
        }
    };
    if !is_usual {
        unusual(site, rule, slot, offset)?;
    }
    visit(id, offset, opcode)
}

#[inline(always)]
fn result_type(site: &Site<'_>) -> Verdict {
    let ty = site.inst.word(1);
    let is_data = site.traits.of(ty) & (IS_TYPE | IS_FUNCTION_TYPE) == IS_TYPE;
    // Every type comes before every function.
    if is_data && (site.function != 0 || site.def_offset(ty) < Some(site.inst.offset())) {
        return Ok(());
    }
    Err(bad_result_type(site, ty, is_data))
}

#[cold]
fn bad_result_type(site: &Site<'_>, ty: Id, is_data: bool) -> Box<Fault> {
    let shown = site.show_type(ty);
    match site.def(ty) {
        None => undefined(site, ty),
        Some(_) if is_data => Fault::new(format!("the type {shown} is used before it is defined")),
        Some(_) => {
            Fault::about(ty, format!("expected a result type that a value can have, found {shown}"))
        }
    }
}

#[cold]
pub(crate) fn undefined(cx: &ModuleFacts<'_>, id: Id) -> Box<Fault> {
    Fault::about(id, format!("{} is used but never defined", cx.show(id)))
}

/// Checks an operand that may be something other than a value defined earlier.
fn unusual(site: &Site<'_>, rule: &OpcodeRule, slot: Slot, offset: usize) -> Verdict {
    let id = site.at(slot);
    let is_value = site.type_of(id) != 0 && site.opcode_of(id) != Opcode::Function;
    if rule.row.takes_value(slot) && !is_value {
        let found = site.opcode_of(id);
        return Err(Fault::about(
            id,
            format!("expected {} to be a value, found an {found}", site.show_slot(slot)),
        ));
    }
    if offset >= site.inst.offset() && !may_refer_forward(site, id) {
        return Err(Fault::about(
            id,
            format!("{} is used before it is defined", site.show_slot(slot)),
        ));
    }
    let is_non_semantic = site.is_non_semantic_id(id);
    ensure!(
        !is_non_semantic || site.is_non_semantic(site.inst) || annotates(site),
        "{} is the result of a non-semantic instruction, which only others of that kind can use",
        site.show_slot(slot)
    );
    Ok(())
}

#[cold]
fn refers_forward(site: &Site<'_>) -> Verdict {
    ensure!(site.is_non_semantic(site.inst), "only a non-semantic instruction can refer forward");
    let is_later = |&id: &Id| site.def_offset(id).is_none_or(|offset| offset >= site.inst.offset());
    ensure!(
        site.inst.words_from(5).iter().any(is_later),
        "no operand is defined later; use OpExtInst"
    );
    Ok(())
}

fn annotates(site: &Site<'_>) -> bool {
    matches!(site.opcode, Opcode::Name | Opcode::MemberName)
        || matches!(
            site.inst.grammar().map(Instruction::class),
            Some(Class::Annotation | Class::ModeSetting)
        )
}

fn may_refer_forward(site: &Site<'_>, id: Id) -> bool {
    match site.opcode {
        Opcode::Phi | Opcode::ExtInstWithForwardRefsKHR | Opcode::TypeForwardPointer => true,
        Opcode::GroupDecorate | Opcode::GroupMemberDecorate => id != site.at(1),
        Opcode::ExtInst => {
            let set = site.extended(site.inst).and_then(Instruction::set);
            matches!(set, Some(ExtSet::DebugInfo | ExtSet::OpenClDebugInfo))
        }
        Opcode::Source | Opcode::Line => false,
        Opcode::GraphEntryPointARM => true,
        _ => match site.opcode_of(id) {
            Opcode::Label | Opcode::Function | Opcode::GraphARM => true,
            _ => annotates(site) || site.traits.any(id, IS_FORWARD_POINTER),
        },
    }
}
