//! Printing a module whose functions are never all in the IR at once.

use std::mem::take;
use std::ops::Range;

use super::aliases::Aliases;
use super::names::Names;
use super::repeats::Repeats;
use super::spellings::Spellings;
use super::{Buffer, Printer};
use crate::{Ir, Op, PrintOptions};

/// The text of a module without some of its ops.
pub struct PrintedOutline {
    text: Vec<u8>,
    writer: OpWriter,
}

/// Prints ops as they would stand directly inside the module of an [`PrintedOutline`].
#[derive(Clone)]
pub struct OpWriter {
    module: Op,
    options: PrintOptions,
    aliases: Aliases,
    type_ranges: Vec<Range<u32>>,
    cached_text: Vec<u8>,
    repeats: Repeats,
    spellings: Spellings,
    out: Buffer,
}

impl PrintedOutline {
    /// Prints the module `root` as it is now.
    pub fn new(ir: &Ir, root: Op, options: PrintOptions) -> Self {
        let printer = Printer::after_printing(ir, root, options);
        let writer = OpWriter {
            module: root,
            options,
            aliases: printer.aliases.clone(),
            type_ranges: Vec::new(),
            cached_text: Vec::new(),
            repeats: Repeats::default(),
            spellings: Spellings::default(),
            out: Buffer::default(),
        };
        Self { text: printer.finish().pieces().concat(), writer }
    }

    /// A writer for ops that are missing from the module.
    pub fn writer(&self) -> OpWriter {
        self.writer.clone()
    }

    /// The text before and after the missing ops, which precede the module's last `count` ops.
    /// Those must have one line each.
    pub fn around(&self, count: usize) -> (&[u8], &[u8]) {
        // The module's closing line has a line break on each side.
        self.text.split_at(memchr::memrchr_iter(b'\n', &self.text).nth(count + 1).unwrap_or(0))
    }
}

impl OpWriter {
    /// Prints ops of the outline's IR, or of a copy of it. Fails if one needs a new alias.
    pub fn write(&mut self, ir: &Ir, ops: impl IntoIterator<Item = Op>) -> Option<&[u8]> {
        self.out.clear();
        let defined = self.aliases.header_length();
        let mut printer = Printer {
            aliases: take(&mut self.aliases),
            type_ranges: take(&mut self.type_ranges),
            cached_text: take(&mut self.cached_text),
            repeats: take(&mut self.repeats),
            out: take(&mut self.out),
            indent: 2,
            current_op: Some(self.module),
            default_dialect: ir
                .def(self.module)
                .sets_default_dialect
                .then(|| ir.kind(self.module).dialect),
            ..Printer::new(ir, self.options, Names::new(ir, self.options))
        };
        printer.names.spellings = take(&mut self.spellings);
        printer.each_named(&Vec::from_iter(ops));
        (self.aliases, self.type_ranges, self.cached_text) =
            (printer.aliases, printer.type_ranges, printer.cached_text);
        (self.repeats, self.spellings, self.out) =
            (printer.repeats, printer.names.spellings, printer.out);
        (self.aliases.header_length() == defined).then_some(&self.out[..])
    }
}
