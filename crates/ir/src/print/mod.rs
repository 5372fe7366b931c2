//! IR to text, in one buffer.
//!
//! Every method of the [`Printer`] returns it, so that a dialect's syntax reads as one chain.

mod aliases;
mod attrs;
mod buffer;
mod functions;
mod names;
mod notes;
mod ops;
mod repeats;
mod spellings;
mod types;

use std::fmt::{self, Write};
use std::ops::Range;

use self::buffer::TextBuffer;
use crate::parse::is_keyword;
use crate::{AffineExpr, AffineMap, Attr, Block, DialectId, Ident, Ir, Op, Type, Value};

/// Which `loc(…)` suffixes to print.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Locations {
    /// None.
    #[default]
    Hidden,
    /// Those of the ops that have one, in place.
    Present,
    /// One on every op and argument, as `--mlir-print-debuginfo` does.
    All,
}

/// How to print. The default is what `mlir-opt` prints.
#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions {
    /// Print every op in the generic form.
    pub generic: bool,
    /// Define no alias.
    pub local_scope: bool,
    /// Which locations to print.
    pub locations: Locations,
    /// Show source names, give structs aliases, and keep strings and long constants legible.
    pub readable: bool,
}

impl PrintOptions {
    /// Text that is made for people and loses nothing. MLIR still reads it.
    pub fn readable() -> Self {
        Self { locations: Locations::Present, readable: true, ..Self::default() }
    }
}

/// The text of `root` and all inside it, with its aliases and a final newline.
pub fn print(ir: &Ir, root: Op, options: PrintOptions) -> String {
    let mut printer = Printer::new(ir, options, names::Names::new(ir, options));
    printer.names.name_root(root);
    printer.notes = notes::ChosenNotes::new(ir, root);
    if ir.parent_op(root).is_none() {
        // A line of ample length for each op. Pages that stay untouched cost nothing.
        printer.out.reserve(ir.op_count() * 80);
    }
    printer.aliases.number_locations(ir, root, options);
    printer.op(root).text("\n");
    printer.finish()
}

/// Writes the text of ops, types and attributes.
pub struct Printer<'a> {
    /// The IR being printed.
    pub ir: &'a Ir,
    options: PrintOptions,
    out: TextBuffer,
    indent: usize,
    /// The op being printed, and the dialect whose prefix is dropped here.
    current_op: Option<Op>,
    default_dialect: Option<DialectId>,
    names: names::Names<'a>,
    aliases: aliases::Aliases,
    notes: notes::ChosenNotes,
    repeats: repeats::RepeatedOps,
    /// The text of each type that has been printed, as a range of `cached_text`.
    type_ranges: Vec<Range<u32>>,
    cached_text: Vec<u8>,
}

impl<'a> Printer<'a> {
    fn new(ir: &'a Ir, options: PrintOptions, names: names::Names<'a>) -> Self {
        Self {
            ir,
            options,
            out: TextBuffer::default(),
            indent: 0,
            current_op: None,
            default_dialect: Some(DialectId::Builtin),
            names,
            aliases: aliases::Aliases::default(),
            notes: notes::ChosenNotes::default(),
            repeats: repeats::RepeatedOps::default(),
            type_ranges: Vec::new(),
            cached_text: Vec::new(),
        }
    }

    /// Whether the text is for people, so that a syntax need not repeat MLIR's slips.
    pub fn is_readable(&self) -> bool {
        self.options.readable
    }

    /// Prints text as it is.
    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    /// Prints an integer.
    #[inline]
    pub fn int(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(value))
    }

    /// Prints anything that has a `Display` form.
    pub fn display(&mut self, value: impl fmt::Display) -> &mut Self {
        _ = write!(self.out, "{value}");
        self
    }

    /// Starts a line at the current op's indentation.
    #[inline(always)]
    pub fn newline(&mut self) -> &mut Self {
        const SPACES: &[u8; 32] = b"\n                               ";
        match self.indent {
            0..32 => self.out.push_first(SPACES, 1 + self.indent),
            _ => {
                self.out.push(b'\n');
                self.out.extend(std::iter::repeat_n(b' ', self.indent));
            }
        }
        self
    }

    /// Prints each item, with `, ` between them.
    #[inline]
    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (at, item) in items.into_iter().enumerate() {
            if at > 0 {
                self.text(", ");
            }
            each(self, item);
        }
        self
    }

    /// Prints a quoted string, in which no byte can disturb a terminal.
    pub fn string(&mut self, bytes: &[u8]) -> &mut Self {
        let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
        let (plain, rest) = bytes.split_at(bytes.iter().take_while(|it| is_plain(it)).count());
        self.out.push(b'"');
        self.out.extend_from_slice(plain);
        for chunk in rest.utf8_chunks() {
            for c in chunk.valid().chars() {
                match (c, self.options.readable) {
                    ('\\', _) => self.out.push_str("\\\\"),
                    ('"', true) => self.out.push_str("\\\""),
                    ('\n', true) => self.out.push_str("\\n"),
                    ('\t', true) => self.out.push_str("\\t"),
                    (' '..='~', _) if c != '"' => self.out.push_char(c),
                    (_, true) if c.is_alphanumeric() => self.out.push_char(c),
                    _ => self.hex_escapes(c.encode_utf8(&mut [0; 4]).as_bytes()),
                }
            }
            self.hex_escapes(chunk.invalid());
        }
        self.text("\"")
    }

    fn hex_escapes(&mut self, bytes: &[u8]) {
        for byte in bytes {
            _ = write!(self.out, "\\{byte:02X}");
        }
    }

    /// Prints a name bare if it can be, and otherwise quoted.
    pub fn keyword_or_string(&mut self, name: Ident) -> &mut Self {
        let bytes = self.ir.bytes(name);
        if !is_keyword(bytes) {
            return self.string(bytes);
        }
        self.out.extend_from_slice(bytes);
        self
    }

    /// Prints `@name`.
    pub fn symbol(&mut self, name: Ident) -> &mut Self {
        self.text("@").keyword_or_string(name)
    }

    /// Prints `%name`.
    pub fn value(&mut self, value: Value) -> &mut Self {
        let start = self.out.len();
        self.names.write_use(value, &mut self.out);
        self.repeats.holes.push((repeats::Hole::Value(value), start..self.out.len()));
        self
    }

    /// Prints `%a, %b`.
    #[inline]
    pub fn values(&mut self, values: &[Value]) -> &mut Self {
        self.separated(values, |p, &value| p.value(value))
    }

    /// Prints `%a, %b : i32, f32`.
    pub fn typed_values(&mut self, values: &[Value]) -> &mut Self {
        let ir = self.ir;
        self.values(values).text(" : ").types(ir.types_of(values))
    }

    /// Prints `[%i + 1, symbol(%n)]`, given a value for each dimension and symbol of the map.
    pub fn affine_subscripts(&mut self, map: &AffineMap, inputs: &[Value]) -> &mut Self {
        let subscripts = self.affine_over_values(map, inputs);
        self.text("[").text(&subscripts.join(", ")).text("]")
    }

    /// The text of each result of a map, in terms of the values that it is applied to.
    pub fn affine_over_values(&self, map: &AffineMap, inputs: &[Value]) -> Vec<String> {
        let names = &self.names;
        let name = |at: u32| {
            let mut text = TextBuffer::default();
            names.write_use(inputs[at as usize], &mut text);
            text.into_string()
        };
        let input = |expr: &AffineExpr| match *expr {
            AffineExpr::Dim(at) => name(at),
            AffineExpr::Symbol(at) => format!("symbol({})", name(map.dims + at)),
            _ => String::new(),
        };
        map.results.iter().map(|it| it.spell(&input)).collect()
    }

    /// Prints `^bb1`.
    pub fn successor(&mut self, block: Block) -> &mut Self {
        let start = self.out.len();
        self.names.write_label(block, &mut self.out);
        self.repeats.holes.push((repeats::Hole::Block(block), start..self.out.len()));
        self
    }
}

/// Short texts for messages.
impl Ir {
    fn fragment(&self, print: impl FnOnce(&mut Printer<'_>)) -> String {
        let options = PrintOptions { local_scope: true, ..PrintOptions::default() };
        let mut printer = Printer::new(self, options, names::Names::none(self, options));
        print(&mut printer);
        printer.out.into_string()
    }

    /// The text of a type.
    pub fn type_text(&self, ty: Type) -> String {
        self.fragment(|p| _ = p.ty(ty))
    }

    /// The text of types, with commas between them.
    pub fn types_text(&self, types: impl IntoIterator<Item = Type>) -> String {
        self.fragment(|p| _ = p.types(types))
    }

    /// The text of an attribute.
    pub fn attr_text(&self, attr: Attr) -> String {
        self.fragment(|p| _ = p.attr(attr))
    }

    /// `@name` in backquotes, escaped.
    pub fn symbol_text(&self, name: Ident) -> String {
        self.fragment(|p| _ = p.text("`").symbol(name).text("`"))
    }
}
