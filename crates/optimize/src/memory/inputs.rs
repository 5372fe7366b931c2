//! Loads an input vector whole where one of its lanes is loaded, so that all lanes share one load.

use spirelet_flat::Body;
use spirelet_grammar::{Opcode as Op, StorageClass};

use super::address::{Address, constant_path, is_ordinary_access};
use crate::facts::{Facts, Stability};

pub(crate) fn run(body: &mut Body, facts: &Facts<'_>) -> bool {
    let globals = facts.globals;
    let mut has_changed = false;
    for load in Vec::from_iter(body.locals().filter(|&local| body.opcode(local) == Op::Load)) {
        let Address { root, path } = Address::of(body, body.arg(load, 0));
        let pointer_type = globals[root.global()].ty;
        if globals.storage_class(pointer_type) == Some(StorageClass::Input)
            && let Some(ty) = globals.pointee(pointer_type)
            && globals.opcode(ty) == Op::TypeVector
            && let [lane] = constant_path(globals, ty, &path)[..]
            && facts.stability(body, root) == Stability::ReadOnly
            && facts.is_data(ty)
            && is_ordinary_access(body, load)
        {
            let whole = body.insert(load, Op::Load, ty, &[root]);
            body.tags_mut(whole).decorations = facts.inherited(body.tags(load)).decorations;
            body.rewrite(load, Op::CompositeExtract, &[whole.into(), lane]);
            has_changed = true;
        }
    }
    has_changed
}
