//! Checks what a module uses against what it declares, and that against a target.

use spirelet_words::{Error, Header, Inst, Module};

use crate::requirement::either;
use crate::scan::declarations::own_needs;
use crate::scan::{Need, Strength, scan};
use crate::trim::mentions;
use crate::vce::declarations;
use crate::{Item, Requirement, Target, Vce};

/// The needs of at least some strength that `declared` does not meet, each requirement once.
pub(crate) fn unmet<'a>(
    needs: impl IntoIterator<Item = &'a Need>,
    declared: &Vce,
    weakest: Strength,
) -> Vec<&'a Need> {
    let mut found: Vec<&Need> = Vec::new();
    for need in needs.into_iter().filter(|need| need.strength >= weakest) {
        if !declared.meets(need.requirement)
            && found.iter().all(|old| old.requirement != need.requirement)
        {
            found.push(need);
        }
    }
    found
}

pub(crate) fn error_at(module: &Module<'_>, offset: usize, message: String) -> Error {
    let inst = module.inst_at(offset).filter(|_| offset >= Header::WORDS);
    Error { offset, instruction: inst.map(Inst::name), message }
}

/// What makes `module` invalid: uses that it does not declare, and declarations beyond `target`.
pub fn check_requirements(module: &Module<'_>, target: Option<&Target>) -> Vec<Error> {
    let declared = Vce::declared(module);
    let needs: Vec<Need> = own_needs(module).chain(scan(module, &declared)).collect();
    let is_vulkan = target.is_some_and(Target::is_vulkan);
    let weakest = if is_vulkan { Strength::CheckedInVulkan } else { Strength::Checked };
    let undeclared = unmet(&needs, &declared, weakest).into_iter().map(|need| {
        let Need { requirement, cause, .. } = need;
        let found = match requirement {
            Requirement::Capability(_) | Requirement::Since(None, _) => {
                "which the module does not declare".to_owned()
            }
            _ => format!("but the module is SPIR-V {}", declared.version),
        };
        error_at(module, need.offset, format!("{cause} needs {requirement}, {found}"))
    });
    let beyond = target.into_iter().flat_map(|target| beyond_target(module, target, &needs));
    beyond.chain(undeclared).collect()
}

/// Each error is placed at the first use, which tells more than the declaration does.
fn beyond_target(module: &Module<'_>, target: &Target, needs: &[Need]) -> Vec<Error> {
    let version = (Item::Version(module.header().version), 1);
    let items = declarations(module).map(|inst| (Item::declared_by(inst), inst.offset()));
    // The registry lags behind drivers, so an extension that it lacks is no proof of a fault.
    let is_fault = |item: &Item| {
        let is_unlisted = matches!(item, Item::Extension(_) | Item::UnknownExtension(_))
            && target.is_vulkan()
            && item.vulkan().is_empty();
        !item.is_allowed_by(target) && !is_unlisted
    };
    let report = |(item, offset): (Item, usize)| {
        let answers = |need: &&Need| match (&item, need.requirement) {
            (Item::Capability(capability), Requirement::Capability(any)) => any[0] == *capability,
            (&Item::Extension(extension), since) => mentions(Some(since), extension),
            _ => false,
        };
        let mut message = format!("the target {target} does not have {item}");
        if target.is_vulkan() && !item.vulkan().is_empty() {
            message += &format!(", which comes with {}", either(item.vulkan()));
        }
        match needs.iter().filter(|need| need.strength > Strength::Possible).find(answers) {
            Some(need) => {
                error_at(module, need.offset, format!("{message}; {} needs it", need.cause))
            }
            None => error_at(module, offset, message),
        }
    };
    [version].into_iter().chain(items).filter(|(item, _)| is_fault(item)).map(report).collect()
}
