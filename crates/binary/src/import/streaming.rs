//! Takes a large binary straight to text, a few functions at a time and on several threads.
//!
//! Each batch of functions is converted, printed, handed on and dropped, so all stays in the cache.
//! That gives the usual text only while functions add nothing to the module around them: no struct,
//! symbol or alias of their own, and no gap for export to fill. Otherwise this gives up.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use spirelet_dialect::layout;
use spirelet_grammar::Opcode;
use spirelet_ir::{Attr, Ir, Op, Outline, PrintOptions, Share, share_count};
use spirelet_words::{Inst, Module};

use super::Importer;
use super::values::Scopes;
use crate::export::complete::{lists_every_variable, mark_if_incomplete};

/// The size of binary below which [`import_as_text`] gains nothing.
pub const LARGE_WORDS: usize = 32 << 10;
const BATCH_WORDS: usize = 8 << 10;

/// Takes the next piece of text, or fails.
pub type TextSink<'s> = &'s mut (dyn FnMut(&str) -> Option<()> + Send);

/// Functions with the `OpLine`s before them, and the words of each.
#[derive(Clone, Copy)]
struct Code<'s, 'a> {
    heads: &'s [Inst<'a>],
    functions: &'s [Range<usize>],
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
            self = Self { heads: rest, functions: later };
            Some(Self { heads, functions })
        })
    }
}

/// What the threads share: the batches to take, and the text that waits for its turn.
struct Work<'w, 'a, 's> {
    root: Op,
    outline: &'w Outline,
    batches: Vec<Code<'w, 'a>>,
    /// The `OpLine` in force at the first batch.
    line: Option<Attr>,
    constants: usize,
    next: AtomicUsize,
    output: Mutex<Output<'s>>,
}

struct Output<'s> {
    sink: TextSink<'s>,
    written: usize,
    waiting: BTreeMap<usize, String>,
}

impl Output<'_> {
    fn add(&mut self, batch: usize, text: String) -> Option<()> {
        self.waiting.insert(batch, text);
        while let Some(text) = self.waiting.remove(&self.written) {
            (self.sink)(&text)?;
            self.written += 1;
        }
        Some(())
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
    let outline = Outline::new(importer.ir, root, PrintOptions::readable());
    let (start, end) = outline.around(late.len());
    sink(start)?;
    let batches = Code { heads, functions: module.functions() }.runs(BATCH_WORDS).collect();
    let output = Mutex::new(Output { sink: &mut *sink, written: 0, waiting: BTreeMap::new() });
    importer.share(&Work {
        root,
        outline: &outline,
        batches,
        line,
        constants: declarations.len(),
        next: AtomicUsize::new(0),
        output,
    })?;
    sink(end)
}

impl<'a> Importer<'a> {
    fn share(&mut self, work: &Work<'_, 'a, '_>) -> Option<()> {
        std::thread::scope(|scope| {
            let start = |_| {
                let (mut ir, module, known) = (self.ir.clone(), self.module, self.known.clone());
                Share::start(scope, move || {
                    let (scopes, ir) = (Scopes::new(&mut ir), &mut ir);
                    Importer { ir, module, like_mlir: false, known, scopes, line: None, depth: 0 }
                        .work(work)
                })
            };
            let shares: Vec<_> =
                (1..share_count(self.module.words().len(), LARGE_WORDS)).map(start).collect();
            let own = self.work(work);
            shares.into_iter().map(Share::finish).fold(own, Option::and)
        })
    }

    /// Takes batches until none is left. Giving up leaves none for the other threads.
    fn work(&mut self, work: &Work<'_, 'a, '_>) -> Option<()> {
        self.batches(work).or_else(|| {
            work.next.store(work.batches.len(), Ordering::Relaxed);
            None
        })
    }

    fn batches(&mut self, work: &Work<'_, 'a, '_>) -> Option<()> {
        let (named, is_complete) = (self.named_count(), layout::is_complete(self.ir, work.root));
        // Most ids outside functions are constants, and growing these tables would rehash them.
        self.known.constants.reserve(work.constants);
        self.known.global_indices.reserve(work.constants / 2);
        let (mark, mut writer) = (self.ir.mark(), work.outline.writer());
        loop {
            let number = work.next.fetch_add(1, Ordering::Relaxed);
            let Some(batch) = work.batches.get(number) else { break };
            self.line = work.line.filter(|_| number == 0);
            let functions = self.module_ops(batch.heads, batch.functions).ok()?;
            self.scopes.resolve(self.ir);
            let text = writer.write(self.ir, functions.iter().map(|&(_, op)| op));
            let text = text.filter(|_| self.named_count() == named)?;
            work.output.lock().ok()?.add(number, text)?;
            self.ir.forget_since(mark);
            self.forget_global_values();
        }
        (layout::is_complete(self.ir, work.root) == is_complete).then_some(())
    }

    /// Grows whenever something gets a name that depends on the order of first uses.
    fn named_count(&self) -> usize {
        self.known.symbols.len()
            + self.known.distinct_types.len()
            + self.known.struct_handles.count()
    }
}
