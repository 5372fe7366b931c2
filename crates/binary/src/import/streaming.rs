//! Takes a large binary straight to text, a few functions at a time and on several threads.
//!
//! Each batch of functions is converted, printed, handed on and dropped, so all stays in the cache.
//! That gives the usual text only while functions add nothing to the module around them: no struct,
//! symbol or alias of their own, and no gap for export to fill. Otherwise this gives up.

use std::ops::Range;

use spirelet_dialect::layout;
use spirelet_grammar::Opcode;
use spirelet_ir::{Attr, Ir, PrintOptions, PrintedOutline, Relay, share_count};
use spirelet_words::{Inst, Module};

use super::Importer;
use super::values::Scopes;
use crate::export::complete::{lists_every_variable, mark_if_incomplete};

/// The size of binary below which [`import_as_text`] gains nothing.
pub const LARGE_WORDS: usize = 32 << 10;
const BATCH_WORDS: usize = 8 << 10;

/// Takes the next piece of text, or fails.
pub type TextSink<'s> = &'s mut (dyn FnMut(&[u8]) -> Option<()> + Send);

/// Functions with the `OpLine`s before them, and the words of each.
#[derive(Clone, Copy)]
struct Code<'s, 'a> {
    heads: &'s [Inst<'a>],
    functions: &'s [Range<usize>],
    /// The `OpLine` in force before them.
    line: Option<Attr>,
}

impl Code<'_, '_> {
    /// Cuts the code into runs of whole functions, each of at least `words` if it can be.
    fn runs(mut self, words: usize) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let least_end = self.functions.first()?.start + words;
            let count = self.functions.partition_point(|it| it.start < least_end);
            let (functions, later) = self.functions.split_at(count);
            let end = functions.last()?.end;
            let (heads, rest) =
                self.heads.split_at(self.heads.partition_point(|it| it.offset() < end));
            let run = Self { heads, functions, ..self };
            self = Self { heads: rest, functions: later, line: None };
            Some(run)
        })
    }
}

/// Gives `sink` the readable text that importing `words` gives. On `None`, the module does not
/// allow this way, and what the sink has been given is to be thrown away.
pub fn import_as_text(mut ir: Ir, words: &[u32], sink: TextSink<'_>) -> Option<()> {
    let module = Module::parse(words).ok()?;
    let mut importer = Importer::new(&mut ir, &module, false);
    let (state, early, late) = importer.outline();
    let is_code = |inst: &&Inst<'_>| {
        matches!(inst.opcode(), Opcode::Function | Opcode::Line | Opcode::NoLine)
    };
    let (declarations, heads) =
        early.split_at(early.len() - early.iter().rev().take_while(is_code).count());
    if declarations.iter().any(|it| it.opcode() == Opcode::Function) {
        return None;
    }
    let ops = importer.module_ops(declarations, &[]).ok()?;
    let line = importer.line;
    let root = importer.finish(state, ops, &late).ok()?;
    if !lists_every_variable(importer.ir, root, module.header().version) {
        return None;
    }
    mark_if_incomplete(importer.ir, root, &module);
    let outline = PrintedOutline::new(importer.ir, root, PrintOptions::readable());
    let (start, end) = outline.around(late.len());
    sink(start)?;
    let batches =
        Vec::from_iter(Code { heads, functions: module.functions(), line }.runs(BATCH_WORDS));
    let Importer { ir, known, .. } = importer;
    let threads = share_count(words.len(), LARGE_WORDS);
    let mut copies = Vec::from_iter((1..threads).map(|_| ir.clone()));
    let workers = std::iter::once(ir).chain(&mut copies).zip(std::iter::repeat_n(known, threads));
    let sink = Relay::run(batches, sink, workers, |(ir, known), relay| {
        let (is_complete, scopes) = (layout::is_complete(ir, root), Scopes::new(ir));
        Importer { ir, module: &module, like_mlir: false, known, scopes, line: None, depth: 0 }
            .print_batches(&outline, relay)?;
        (layout::is_complete(ir, root) == is_complete).then_some(())
    })?;
    sink(end)
}

impl<'a> Importer<'a> {
    /// Takes batches until none is left.
    fn print_batches(
        &mut self,
        outline: &PrintedOutline,
        relay: &Relay<Code<'_, 'a>, TextSink<'_>>,
    ) -> Option<()> {
        let (named, mark, mut writer) = (self.named_count(), self.ir.mark(), outline.writer());
        while let Some((batch, turn)) = relay.take() {
            self.line = batch.line;
            let functions = self.module_ops(batch.heads, batch.functions).ok()?;
            self.scopes.resolve(self.ir);
            let text = writer.write(self.ir, functions.iter().map(|&(_, op)| op));
            let text = text.filter(|_| self.named_count() == named)?;
            relay.add(turn, |sink| sink(text))?;
            self.ir.forget_since(mark);
            self.forget_global_values();
        }
        Some(())
    }

    /// Grows whenever something gets a name that depends on the order of first uses.
    fn named_count(&self) -> usize {
        self.known.symbols.len()
            + self.known.distinct_types.len()
            + self.known.struct_handles.count()
    }
}
