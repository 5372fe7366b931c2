//! Printing the ops of a module one by one, and those of a large one on several threads.
//!
//! Aliases are defined in the order of the text, so a thread stops at the first op that needs a
//! new one, and the main thread carries on from there. The text is the same either way.

use super::names::Names;
use super::{Buffer, Printer};
use crate::threads::{Share, share_count};
use crate::{Block, Op};

const LEAST_OPS: usize = 5000;

impl<'a> Printer<'a> {
    /// Prints a block whose ops are each named just before they are printed.
    pub(super) fn independent_ops(&mut self, block: Block) {
        let ir = self.ir;
        let ops: Vec<Op> = ir.ops(block).collect();
        // The declarations before the first function define most aliases.
        let (declarations, rest) =
            ops.split_at(ops.iter().take_while(|&&op| ir.regions(op).is_empty()).count());
        self.each_named(declarations);
        let count = if self.options.one_thread { 1 } else { share_count(ir.op_count(), LEAST_OPS) };
        if count == 1 || rest.len() < 2 * count {
            return self.each_named(rest);
        }
        self.options.one_thread = true;
        std::thread::scope(|scope| {
            let mut chunks = rest.chunks(rest.len().div_ceil(count));
            let own = chunks.next().unwrap_or_default();
            let shares: Vec<_> =
                chunks.map(|ops| (ops, Share::start(scope, self.share(ops, count)))).collect();
            self.each_named(own);
            for (ops, share) in shares {
                let (text, done) = share.finish().unwrap_or_default();
                self.insertions.push((self.out.len(), text));
                self.each_named(&ops[done..]);
            }
        });
    }

    pub(super) fn each_named(&mut self, ops: &[Op]) {
        for &op in ops {
            self.names.name_inside(op);
            self.newline().op(op);
        }
    }

    /// The work of printing `ops`, which gives their text and how many it holds.
    fn share<'o>(
        &self,
        ops: &'o [Op],
        count: usize,
    ) -> impl FnOnce() -> Option<(Buffer, usize)> + Send + use<'a, 'o> {
        let mut p = Printer {
            indent: self.indent,
            current_op: self.current_op,
            default_dialect: self.default_dialect,
            aliases: self.aliases.clone(),
            ..Printer::new(self.ir, self.options, Names::new(self.ir, self.options))
        };
        move || {
            p.reserve(p.ir.op_count() / count);
            let aliases = p.aliases.header_length();
            for (done, op) in ops.chunks(1).enumerate() {
                let start = p.out.len();
                p.each_named(op);
                if p.aliases.header_length() != aliases {
                    p.out.truncate(start);
                    return Some((p.out, done));
                }
            }
            Some((p.out, ops.len()))
        }
    }
}
