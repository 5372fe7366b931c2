//! `--strip-debuginfo`: every location becomes unknown.

use spirelet_ir::{Attr, Ir, Op};

use crate::Pass;

pub(crate) const PASS: Pass =
    Pass::simple("strip-debuginfo", "Remove all locations", |ir, op, _| {
        strip_locations(ir, op);
        Ok(())
    });

fn strip_locations(ir: &mut Ir, root: Op) {
    for op in ir.collect_ops(root) {
        ir.set_location(op, Some(Attr::UNKNOWN_LOCATION));
        let blocks = ir.regions(op).iter().flat_map(|&region| ir.blocks(region));
        for argument in Vec::from_iter(blocks.flat_map(|&block| ir.arguments(block)).copied()) {
            ir.set_argument_location(argument, Attr::UNKNOWN_LOCATION);
        }
    }
}
