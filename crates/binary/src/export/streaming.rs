//! Takes a large text straight to words, a few functions at a time and on several threads.
//!
//! Threads parse batches of functions side by side, each into an IR of its own, and take turns to
//! encode them. So ids are given in the usual order, and each batch is dropped while it is still
//! in the cache. That gives the usual binary only while completing the module needs no look at its
//! code. Otherwise this gives up, as it does on any error, which the usual way then reports.

use spirelet_dialect::attrs::VceTriple;
use spirelet_dialect::layout;
use spirelet_ir::{Ir, Op, ParsedOutline, Relay, SkippedFunction, share_count};

use super::complete::{self, REQUIRES, VERBATIM};
use super::{Draft, ExportOptions, Exporter, KnownHandles, conclude, find_module};

/// The size of text below which [`export_text`] gains nothing.
pub const LARGE_BYTES: usize = 256 << 10;
const BATCH_BYTES: usize = 128 << 10;
/// A third of the work is done in turns, so more threads than this would only wait.
const USEFUL_THREADS: usize = 3;

/// Consecutive ops of the module, with the text of those that only declare a function so far.
type Batch = Vec<(Op, Option<SkippedFunction>)>;

/// The valid binary that parsing `text` and exporting it gives, or `None` if this way cannot tell.
pub fn export_text(mut ir: Ir, text: &str, options: &ExportOptions<'_>) -> Option<Vec<u32>> {
    let (ir, outline) = ParsedOutline::parse(&mut ir, text)?;
    let module = find_module(ir, outline.root).ok().filter(|_| !options.like_mlir)?;
    let version = VceTriple::from_attr(ir, ir.attr(module, REQUIRES)?)?.version;
    let is_verbatim = ir.attr(module, VERBATIM).is_some();
    if !is_verbatim {
        (layout::is_complete(ir, module) && complete::lists_every_variable(ir, module, version))
            .then_some(())?;
        complete::complete_interfaces(ir, module, version);
    }
    let batches = batches(ir, module, &outline.functions)?;
    let mut draft = Draft::new(module, text.len() / Ir::LEAST_BYTES_PER_OP);
    Exporter::new(ir, module, false, &mut draft, &mut KnownHandles::default()).begin().ok()?;

    let most = if options.threads == 0 { USEFUL_THREADS } else { options.threads };
    let threads = share_count(text.len(), LARGE_BYTES).min(most);
    let mut copies = Vec::from_iter((1..threads).map(|_| ir.clone()));
    let workers = std::iter::once(&mut *ir).chain(&mut copies);
    let draft = Relay::run(batches, draft, workers, |ir, relay| {
        encode_batches(ir, module, &outline, relay)?;
        // A function may have brought a type that lacks its layout.
        (is_verbatim || layout::is_complete(ir, module)).then_some(())
    })?;
    let written = complete::written_target(ir, module);
    let options = ExportOptions { target: options.target.or(written.as_ref()), ..*options };
    conclude(ir, module, &mut draft.finish(ir, module).ok()?, &options, true).ok()
}

/// Cuts the module into batches, unless some of the functions stand outside it.
fn batches(ir: &Ir, module: Op, functions: &[SkippedFunction]) -> Option<Vec<Batch>> {
    let (mut batches, mut bytes) = (vec![Batch::new()], 0);
    let mut functions = functions.iter().copied().peekable();
    for op in ir.ops(ir.body(module)?) {
        if bytes >= BATCH_BYTES {
            batches.push(Batch::new());
            bytes = 0;
        }
        let function = functions.next_if(|it| it.place() == ir.place(op));
        bytes += function.map_or(0, SkippedFunction::bytes);
        batches.last_mut()?.push((op, function));
    }
    functions.next().is_none().then_some(batches)
}

/// Takes batches until none is left.
fn encode_batches(
    ir: &mut Ir,
    module: Op,
    outline: &ParsedOutline<'_>,
    relay: &Relay<Batch, Draft>,
) -> Option<()> {
    let (mark, mut reader, mut known) = (ir.mark(), outline.reader(ir), KnownHandles::default());
    while let Some((batch, turn)) = relay.take() {
        let whole = |&(op, function): &(Op, Option<SkippedFunction>)| {
            function.map_or(Some(op), |function| reader.read(function, op))
        };
        let ops: Vec<Op> = batch.iter().map(whole).collect::<Option<_>>()?;
        reader.finish()?;
        let ir = reader.ir();
        relay.add(turn, |draft| {
            let mut exporter = Exporter::new(ir, module, false, draft, &mut known);
            ops.into_iter().try_for_each(|op| exporter.module_op(op)).ok()?;
            draft.encoded.forget_origins();
            Some(())
        })?;
        ir.forget_since(mark);
    }
    Some(())
}
