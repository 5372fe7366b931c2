//! The form of names, lines, decorations and modes. What each decoration means is in `decorations`.

use spirelet_grammar::{Capability, Category, Decoration, Enumerant, ExecutionMode, Opcode as Op};
use spirelet_words::Type;

use super::types::declaration;
use super::{RuleRow, row};
use crate::report::{Verdict, ensure};
use crate::site::{Site, Slot};

pub(super) const ROWS: &[RuleRow] = &[
    row(&[Op::Name, Op::Source, Op::EntryPoint, Op::ExtInst, Op::ExtInstWithForwardRefsKHR], &[])
        .naming_from(1),
    declaration(&[Op::Line], |site| site.expect_defined_by(1, &[Op::String])),
    declaration(&[Op::MemberName, Op::MemberDecorate], |site| member(site, 1)),
    declaration(&[Op::MemberDecorateIdEXT], |site| {
        ensure!(
            Decoration(site.at(3)) == Decoration::OffsetIdEXT,
            "only OffsetIdEXT can go on a member with an id"
        );
        ensure!(
            site.def_offset(site.at(4)) < site.def_offset(site.at(1)),
            "{} must be defined before the struct",
            site.show_slot(4)
        );
        member(site, 1)
    }),
    declaration(&[Op::MemberDecorateString], |site| site.strictly(|| member(site, 1))),
    declaration(&[Op::Decorate, Op::DecorateId], decorate),
    row(&[Op::DecorateString], &[]).naming_from(1),
    declaration(&[Op::ExecutionMode, Op::ExecutionModeId], |site| {
        spelling(site, ExecutionMode(site.at(2)).enumerant(), Op::ExecutionModeId)
    }),
    declaration(&[Op::GroupDecorate], |site| {
        site.expect_defined_by(1, &[Op::DecorationGroup])?;
        site.slots_from(2).try_for_each(|slot| {
            site.require(
                slot,
                site.opcode_of(site.at(slot)) != Op::DecorationGroup,
                "anything but a group",
            )
        })
    }),
    declaration(&[Op::GroupMemberDecorate], |site| {
        site.expect_defined_by(1, &[Op::DecorationGroup])?;
        site.slots_from(2).step_by(2).try_for_each(|slot| member(site, slot))
    }),
];

fn decorate(site: &Site<'_>) -> Verdict {
    spelling(site, Decoration(site.at(2)).enumerant(), Op::DecorateId)?;
    let is_group = site.opcode_of(site.at(1)) == Op::DecorationGroup;
    ensure!(
        !is_group || site.opcode != Op::DecorateId,
        "a decoration with ids cannot go on a group"
    );
    for slot in site.slots_from(3).filter(|_| site.opcode == Op::DecorateId) {
        let is_earlier = site.def_offset(site.at(slot)) < site.def_offset(site.at(1));
        ensure!(is_earlier, "{} must be defined before the target", site.show_slot(slot));
    }
    Ok(())
}

/// Checks a struct type and the index of a member after it.
fn member(site: &Site<'_>, slot: Slot) -> Verdict {
    let (id, index) = (site.at(slot), site.at(slot + 1));
    let Type::Struct { members } = site.ty(id) else {
        return Err(site.mismatch(slot, "a struct type"));
    };
    let is_continued = site.declares(Capability::LongCompositesINTEL);
    ensure!(
        (index as usize) < members.len() || is_continued,
        "{} has no member {index}",
        site.show_type(id)
    );
    Ok(())
}

/// A decoration or mode goes in the instruction `with_ids` exactly when its parameters are ids.
fn spelling(site: &Site<'_>, enumerant: Option<&Enumerant>, with_ids: Op) -> Verdict {
    let Some(Enumerant { name, parameters, .. }) = enumerant else { return Ok(()) };
    // Its extension puts ConditionalINTEL in OpDecorate, though it takes an id.
    let takes_ids = parameters.iter().any(|parameter| parameter.kind.category() == Category::Id)
        && *name != "ConditionalINTEL";
    ensure!(!takes_ids || site.opcode == with_ids, "{name} takes ids, so it needs {with_ids}");
    ensure!(
        takes_ids || site.opcode != with_ids,
        "{name} takes no ids, so it cannot use {with_ids}"
    );
    Ok(())
}
