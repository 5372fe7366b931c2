//! Removes the copy that a compiler makes of an array so that it can be indexed.
//!
//! Such a variable is confined, and has one store, of the whole. If that stores a constant, the
//! constant becomes the initializer: a load before the store gave an undefined value anyway. If it
//! stores what was loaded from read-only memory, each load reads that memory instead.

use spirelet_flat::{Arg, Body, GlobalId, Local};
use spirelet_grammar::{Opcode as Op, StorageClass};

use super::address::{Address, is_ordinary_access};
use super::variables::Confined;
use crate::facts::{Facts, Stability};

pub(crate) fn run(body: &mut Body, facts: &Facts<'_>) -> bool {
    let (mut has_changed, mut dominators) = (false, None);
    for copy in Confined::all(body, facts) {
        let &[store] = &copy.stores[..] else { continue };
        let value = body.arg(store, 1);
        if body.arg(store, 0) != copy.variable.into() || body.args(copy.variable).len() > 1 {
            continue;
        }
        if facts.globals.is_constant(value) {
            body.set_args(copy.variable, &[body.arg(copy.variable, 0), value]);
            body.erase(store);
            has_changed = true;
        } else if let Some(source) = read_only_source(body, facts, value) {
            // The pointer to the source must be there, and unchanged, wherever the copy is read.
            let dominators = dominators.get_or_insert_with(|| body.dominators());
            let homes = [source.root].into_iter().chain(source.path.iter().copied());
            let is_fixed = homes.into_iter().all(|it| it.local().is_none());
            let follows_store = |&load: &Local| match (body.block_of(store), body.block_of(load)) {
                (Some(above), Some(below)) => {
                    above != below && dominators.dominates(above.0, below.0)
                }
                _ => false,
            };
            if is_fixed || copy.loads.iter().all(follows_store) {
                has_changed |= read_from(body, facts, &copy, &source).is_some();
            }
        }
    }
    has_changed
}

/// Where a value was loaded from, if that memory never changes.
fn read_only_source(body: &Body, facts: &Facts<'_>, value: Arg) -> Option<Address> {
    let value = body.made_by(value, Op::CopyLogical).map_or(value, |copy| body.arg(copy, 0));
    let load = body.made_by(value, Op::Load).filter(|&load| is_ordinary_access(body, load))?;
    let address = Address::of(body, body.arg(load, 0));
    (facts.is_plain(body, load)
        && facts.stability(body, address.root) == Stability::ReadOnly
        && facts.is_data(body.ty(load))
        && !address.picks_descriptor(body, facts.globals))
    .then_some(address)
}

fn read_from(body: &mut Body, facts: &Facts<'_>, copy: &Confined, source: &Address) -> Option<()> {
    let globals = facts.globals;
    let root_type = body.type_of(globals, source.root);
    let class = globals.storage_class(root_type)?;
    let part = |ty: GlobalId, index: &Arg| {
        // Vulkan wants an index into an array of push constants to be dynamically uniform, and a
        // copy is how a shader gets round that.
        let must_be_uniform =
            class == StorageClass::PushConstant && globals.opcode(ty) == Op::TypeArray;
        (!must_be_uniform || index.local().is_none()).then_some(())?;
        globals.part_type(ty, globals.bits(*index).unwrap_or(0) as u32)
    };
    let mut chains = Vec::new();
    for &load in &copy.loads {
        let address = Address::of(body, body.arg(load, 0));
        let args = [&[source.root], &source.path[..], &address.path[..]].concat();
        // A struct or an array can have another type in the source, where it has a layout.
        let ty = args[1..].iter().try_fold(globals.pointee(root_type)?, part)?;
        (ty == body.ty(load) && address.root == copy.variable.into()).then_some(())?;
        chains.push((load, globals.pointer_type(class, ty), args));
    }
    for (load, ty, args) in chains {
        let chain = body.insert(load, Op::AccessChain, ty, &args);
        body.set_args(load, &[chain.into()]);
    }
    (!copy.loads.is_empty()).then_some(())
}
