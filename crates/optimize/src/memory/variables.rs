//! The local variables whose every access can be seen.
//!
//! A variable is *confined* if its pointer, and each access chain into it, is only loaded from,
//! stored to or described. No other instruction can then read or write it.

use spirelet_flat::{Body, Label, Local};
use spirelet_grammar::Opcode as Op;

use super::address::{is_chain, is_ordinary_access};
use crate::facts::Facts;

/// A confined variable, with all that touches it.
pub(crate) struct Confined {
    pub(crate) variable: Local,
    /// Each comes after the chain that it extends.
    pub(crate) chains: Vec<Local>,
    pub(crate) loads: Vec<Local>,
    pub(crate) stores: Vec<Local>,
    /// Debug info and lifetime marks, which can go with the variable.
    pub(crate) remarks: Vec<Local>,
}

impl Confined {
    pub(crate) fn new(body: &Body, facts: &Facts<'_>, variable: Local) -> Option<Self> {
        let [chains, loads, stores, remarks] = Default::default();
        let mut found = Self { variable, chains, loads, stores, remarks };
        let (mut pointer, mut visited) = (variable, 0);
        loop {
            for usage in body.uses(pointer) {
                let list = match (body.opcode(usage.user), usage.index) {
                    (Op::Load, 0) if is_ordinary_access(body, usage.user) => &mut found.loads,
                    (Op::Store, 0) if is_ordinary_access(body, usage.user) => &mut found.stores,
                    (opcode, 0) if is_chain(opcode) => &mut found.chains,
                    (Op::LifetimeStart | Op::LifetimeStop, _) => &mut found.remarks,
                    _ if body.operator(usage.user).debug_role().is_some() => &mut found.remarks,
                    _ => return None,
                };
                list.push(usage.user);
            }
            let Some(&chain) = found.chains.get(visited) else {
                return (!facts.is_marked_volatile(body.tags(variable))).then_some(found);
            };
            (pointer, visited) = (chain, visited + 1);
        }
    }

    /// The confined variables of a body.
    pub(crate) fn all(body: &Body, facts: &Facts<'_>) -> Vec<Self> {
        variables(body).filter_map(|variable| Self::new(body, facts, variable)).collect()
    }

    /// Erases the variable and all that still touches it.
    pub(crate) fn erase(&self, body: &mut Body) {
        let all = [&self.remarks, &self.stores, &self.loads, &self.chains].into_iter().flatten();
        all.chain([&self.variable]).for_each(|&local| body.erase(local));
    }
}

/// The variables of a body, which open its first block.
pub(crate) fn variables(body: &Body) -> impl Iterator<Item = Local> {
    let opening = body.code(Label::ENTRY).take_while(|&local| {
        matches!(body.opcode(local), Op::Variable | Op::UntypedVariableKHR | Op::ExtInst)
    });
    opening.filter(|&local| body.opcode(local) == Op::Variable)
}

/// By local, the index in `confined` of the variable that a load or a store accesses.
pub(crate) fn owners(body: &Body, confined: &[Confined]) -> Vec<Option<u32>> {
    let mut owners = vec![None; body.local_count()];
    for (index, variable) in (0..).zip(confined) {
        variable
            .loads
            .iter()
            .chain(&variable.stores)
            .for_each(|it| owners[it.index()] = Some(index));
    }
    owners
}
