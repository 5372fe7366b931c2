//! `NonSemantic.ClspvReflection`, in which an operand's name gives its rule.

use spirelet_grammar::{ExecutionModel, ExtSet, Opcode as Op};
use spirelet_typing::Members;
use spirelet_typing::pattern::{U32, VOID};

use super::RuleRow;
use crate::report::{Verdict, ensure};
use crate::site::{Site, Slot};

const KERNEL: u32 = 1;
const ARGUMENT_INFO: u32 = 2;

/// By revision from 1 on, the number of the last instruction that it has.
const LAST_INSTRUCTIONS: &[u32] = &[24, 25, 33, 35, 41, 42, 42];

pub(super) const ROWS: &[RuleRow] =
    &[RuleRow::new(Members::Set(ExtSet::ClspvReflection), &[VOID]).and(reflection).naming_from(1)];

fn reflection(site: &Site<'_>) -> Verdict {
    let (revision, number) = (site.revision_of(site.inst.word(3)).unwrap_or(0), site.inst.word(4));
    let last = revision.checked_sub(1).and_then(|index| LAST_INSTRUCTIONS.get(index as usize));
    ensure!(
        last.is_some(),
        "expected the set's name to end in a revision from 1 to {}",
        LAST_INSTRUCTIONS.len()
    );
    ensure!(Some(&number) <= last, "revision {revision} of the set does not have this instruction");
    if number == KERNEL {
        ensure!(
            revision >= 5 || !site.has(3),
            "before revision 5, a kernel has only its function and its name"
        );
        kernel(site)?;
    }
    site.try_named_ids(|slot, name| operand(site, slot, name))
}

fn kernel(site: &Site<'_>) -> Verdict {
    site.expect_defined_by(1, &[Op::Function])?;
    let entries = || {
        site.declarations().filter(|it| it.opcode() == Op::EntryPoint && it.word(2) == site.at(1))
    };
    let is_compute =
        entries().next().is_some() && entries().all(|it| it.word(1) == ExecutionModel::GLCompute.0);
    ensure!(is_compute, "{} must be a GLCompute entry point, and no other", site.show_slot(1));
    let name = site.def(site.at(2)).map(|it| it.string(2));
    ensure!(
        entries().any(|it| Some(it.string(3)) == name),
        "{} must be the entry point's name",
        site.show_slot(2)
    );
    Ok(())
}

fn operand(site: &Site<'_>, slot: Slot, name: &str) -> Verdict {
    let is_own = |number| {
        let def = site.def(site.at(slot)).filter(|it| it.opcode() == Op::ExtInst);
        def.is_some_and(|it| it.word(3) == site.inst.word(3) && it.word(4) == number)
    };
    match name {
        "kernel" if site.inst.word(4) == KERNEL => Ok(()),
        "kernel" | "decl" => site.require(slot, is_own(KERNEL), "a Kernel of the same import"),
        "arg_info" => {
            site.require(slot, is_own(ARGUMENT_INFO), "an ArgumentInfo of the same import")
        }
        "name" | "type_name" | "attributes" | "data" | "format_string" => {
            site.expect_defined_by(slot, &[Op::String])
        }
        "variable" => site.expect_defined_by(slot, &[Op::Variable]),
        _ => site.expect_defined_by(slot, &[Op::Constant]).and_then(|()| site.expect(slot, &U32)),
    }
}
