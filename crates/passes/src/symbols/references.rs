//! Finding the symbols that ops refer to, in their attributes and in their types.

use spirelet_ir::parts::{Part, PartSearch};
use spirelet_ir::{Ident, Ir, Op, Traits};

/// A search that looks into each type and attribute once, however many ops it is asked about.
#[derive(Default)]
pub struct References(PartSearch);

impl References {
    /// The symbols that `root` and the ops inside it name, but for those of earlier calls.
    /// A table inside has symbols of its own, so the search stops there.
    pub fn search(&mut self, ir: &Ir, root: Op) -> Vec<Ident> {
        let (mut found, mut ops) = (Vec::new(), vec![root]);
        while let Some(op) = ops.pop() {
            self.0.of_op(ir, op, |part| {
                if let Part::Symbol(name) = part {
                    found.push(name);
                }
            });
            if !ir.has_trait(op, Traits::SYMBOL_TABLE) {
                let blocks = ir.regions(op).iter().flat_map(|&region| ir.blocks(region));
                ops.extend(blocks.flat_map(|&block| ir.ops(block)));
            }
        }
        found
    }
}
