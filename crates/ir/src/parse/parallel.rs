//! Reading the functions of a large module on several threads.
//!
//! Each thread starts at a line that looks like the start of a function. That is only a guess, so
//! its work counts only if the main thread arrives at that very place between two ops. Work that
//! does not count, or that meets any error, is done again in order. So the IR and the first error
//! are always those of reading the text from start to end.

use std::ops::Range;

use super::Parser;
use crate::storage::Fork;
use crate::threads::{Share, share_count};
use crate::{Block, Op, Place, Result};

const LEAST_BYTES: usize = 256 << 10;

/// The ops that one thread has read, and where their text ends.
struct Ops {
    fork: Fork,
    block: Block,
    end: usize,
}

impl<'a> Parser<'a> {
    /// Reads as much of `block` as threads can help with. `function` is its latest op.
    pub(super) fn read_ahead(&mut self, block: Block, function: Op) -> Result<()> {
        self.may_use_threads = false;
        let starts = self.share_starts(function);
        std::thread::scope(|scope| {
            let ends = starts.iter().skip(1).copied().chain([self.text.len()]);
            let start_share = |(&start, end)| (start, Share::start(scope, self.share(start..end)));
            for (start, share) in starts.iter().zip(ends).map(start_share).collect::<Vec<_>>() {
                self.ops_until(block, start)?;
                if let Some(Ops { fork, block: read, end }) = share.finish()
                    && self.position == start
                    && self.values.is_empty()
                {
                    let read = fork.merge_into(self.ir, read);
                    if let Some(first) = self.ir.first_op(read) {
                        self.ir.move_tail(first, block);
                    }
                    self.advance_to(end);
                }
            }
            Ok(())
        })
    }

    /// Evenly spaced places where a line starts just as that of `function` does.
    fn share_starts(&self, function: Op) -> Vec<usize> {
        let length = self.text.len() - self.position;
        let (count, Place::Text(name)) =
            (share_count(length, LEAST_BYTES), self.ir.place(function))
        else {
            return Vec::new();
        };
        let name = name as usize;
        let line = || memchr::memrchr(b'\n', &self.bytes()[..name]);
        let Some(line) = (count > 1).then(line).flatten() else { return Vec::new() };
        let opening = &self.bytes()[line..self.scan(name, |byte| !b" (".contains(&byte))];
        let find = |share| {
            let from = self.position + length / count * share;
            Some(from + memchr::memmem::find(&self.bytes()[from..], opening)? + (name - line))
        };
        let mut starts: Vec<_> = (1..count).filter_map(find).collect();
        starts.dedup();
        starts
    }

    /// The work of reading the ops in `range` with all that is known here.
    fn share(&self, range: Range<usize>) -> impl FnOnce() -> Option<Ops> + Send + use<'a> {
        let (mut fork, text, allow_unregistered) =
            (self.ir.fork(), self.text, self.allow_unregistered);
        let aliases = (self.type_aliases.clone(), self.attr_aliases.clone());
        let (depth, dialect) = (self.regions.len(), self.default_dialect);
        move || {
            fork.ir.reserve_for_text(range.len());
            let block = fork.ir.new_block();
            let mut p = Parser::new(&mut fork.ir, text);
            (p.type_aliases, p.attr_aliases) = aliases;
            (p.allow_unregistered, p.default_dialect) = (allow_unregistered, dialect);
            p.regions.resize_with(depth, Default::default);
            p.advance_to(range.start);
            p.ops_until(block, range.end).and_then(|()| p.finish_values()).ok()?;
            let stands_alone = p.values.is_empty()
                && p.late_locations.is_empty()
                && p.regions.iter().all(|it| it.is_empty());
            let end = p.token_end;
            drop(p);
            (stands_alone && fork.can_merge()).then_some(Ops { fork, block, end })
        }
    }

    fn ops_until(&mut self, block: Block, end: usize) -> Result<()> {
        while self.position < end && !self.at_block_end() {
            let op = self.op()?;
            self.ir.link_last(op, block);
        }
        Ok(())
    }
}
