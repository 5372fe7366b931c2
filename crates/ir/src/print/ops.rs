//! Ops in custom and generic form, with their regions and blocks.

use smallvec::SmallVec;

use super::Printer;
use super::names::write_number;
use crate::builtin::OPAQUE_PROPERTIES;
use crate::storage::split_prefix;
use crate::{Attr, Block, Edge, Ident, Locations, Op, Region, Syntax, Traits, Value, deeper};

impl Printer<'_> {
    #[inline(always)]
    pub(super) fn op(&mut self, op: Op) -> &mut Self {
        self.result_names(op);
        if !self.repeat_form(op) {
            self.notes.line_owner = Some(op);
            self.new_form(op);
        }
        match (self.options.locations, self.ir.location(op)) {
            (Locations::Hidden, _) | (Locations::Present, None) => {}
            (_, location) => _ = self.op_location(location.unwrap_or(Attr::UNKNOWN_LOCATION)),
        }
        if self.notes.left_out.is_empty() { self } else { self.op_note(op) }
    }

    #[inline(never)]
    fn op_location(&mut self, location: Attr) -> &mut Self {
        self.text(" loc(").location_or_alias(location).text(")")
    }

    /// Prints an op from its name on, for an op around it that stands for its results.
    pub fn nested_op(&mut self, op: Op) -> &mut Self {
        let outer = self.default_dialect.take();
        self.new_form(op);
        self.default_dialect = outer;
        self
    }

    /// Prints an op from its name on, in its custom form if it has one that fits.
    #[inline(never)]
    fn new_form(&mut self, op: Op) {
        let (outer, start) = (self.current_op.replace(op), self.out.len());
        let syntax = self.ir.def(op).syntax.filter(|_| !self.options.generic);
        self.repeats.holes.clear();
        if syntax.and_then(|syntax| self.custom_form(op, syntax)).is_none() {
            self.out.truncate(start);
            self.notes.left_out.clear();
            self.repeats.holes.clear();
            let ir = self.ir;
            self.text("\"").text(ir.name(op)).text("\"").generic_form(op);
        }
        self.current_op = outer;
        if self.notes.left_out.is_empty() {
            self.remember_form(op, start);
        }
    }

    #[inline(always)]
    fn result_names(&mut self, op: Op) {
        if let Some(only) = self.ir.result(op) {
            self.names.write(only, &mut self.out);
            self.text(" = ");
        } else if self.ir.results(op).len() > 0 {
            self.result_groups(op);
        }
    }

    #[inline(never)]
    fn result_groups(&mut self, op: Op) {
        let leaders: Vec<_> = self.ir.results(op).filter(|&it| !self.names.follows(it)).collect();
        self.separated(leaders, |p, leader| {
            p.names.write(leader, &mut p.out);
            let later = (leader.index() + 1..).map(Value::from_index);
            match later.take_while(|&next| p.names.follows(next)).count() {
                0 => p,
                followers => p.text(":").int(followers + 1),
            }
        });
        self.text(" = ");
    }

    #[inline]
    fn custom_form(&mut self, op: Op, syntax: &Syntax) -> Option<()> {
        let name = self.ir.def(op).name;
        match self.default_dialect {
            Some(dialect) if dialect == self.ir.kind(op).dialect => {
                let short = split_prefix(name).map(|(_, short)| short);
                self.text(short.filter(|short| !short.contains('.')).unwrap_or(name))
            }
            _ => self.text(name),
        };
        (syntax.print)(self, op)
    }

    /// Prints `(operands)[successors] <{properties}> (regions) {attributes} : type`.
    pub fn generic_form(&mut self, op: Op) -> &mut Self {
        let ir = self.ir;
        self.text("(").values(ir.operands(op)).text(")");
        if ir.successor(op, 0).is_some() {
            self.text("[").separated(ir.successors(op), Self::successor).text("]");
        }
        let elided = match ir.attr(op, OPAQUE_PROPERTIES) {
            Some(properties) => {
                self.text(" <").attr(properties).text(">");
                &[OPAQUE_PROPERTIES]
            }
            None => self.properties(op),
        };
        if !ir.regions(op).is_empty() {
            self.text(" (").separated(ir.regions(op), |p, &region| p.full_region(region)).text(")");
        }
        self.attr_dict(op, elided).text(" : ").op_type(op)
    }

    /// Prints the op's type: `(operand types) -> result types`.
    pub fn op_type(&mut self, op: Op) -> &mut Self {
        let ir = self.ir;
        self.functional_type(ir.operand_types(op), ir.result_types(op))
    }

    /// Prints ` <{…}>`, and returns the names that belong there.
    fn properties(&mut self, op: Op) -> &'static [&'static str] {
        enum ShownProperty {
            Stored(Ident, Attr),
            Counts(Vec<usize>),
        }
        let (ir, names) = (self.ir, self.ir.def(op).properties);
        let mut properties: SmallVec<[(&[u8], ShownProperty); 4]> = SmallVec::new();
        for &(name, value) in ir.entries(ir.attrs(op)) {
            if names.iter().any(|it| it.as_bytes() == ir.bytes(name)) {
                properties.push((ir.bytes(name), ShownProperty::Stored(name, value)));
            }
        }
        if ir.has_trait(op, Traits::TWO_WAY_BRANCH.and(Traits::SWITCH))
            && ir.successor(op, 0).is_some()
        {
            let mut counts = vec![ir.own_operands(op).len()];
            counts.extend(ir.edges(op).map(|edge| edge.arguments.len()));
            if ir.has_trait(op, Traits::SWITCH) {
                let cases = counts.split_off(2);
                counts.push(cases.iter().sum());
                properties.push((b"case_operand_segments", ShownProperty::Counts(cases)));
            }
            properties.push((b"operandSegmentSizes", ShownProperty::Counts(counts)));
            properties.sort_by_key(|&(name, _)| name);
        }
        if !properties.is_empty() {
            self.text(" <{").separated(properties, |p, (name, property)| match property {
                ShownProperty::Stored(name, Attr::UNIT) => p.keyword_or_string(name),
                ShownProperty::Stored(name, value) => {
                    p.keyword_or_string(name).text(" = ").attr(value)
                }
                ShownProperty::Counts(counts) => {
                    p.display(name.escape_ascii()).text(" = array<i32");
                    p.text(if counts.is_empty() { "" } else { ": " })
                        .separated(counts, Self::int)
                        .text(">")
                }
            });
            self.text("}>");
        }
        names
    }

    /// Prints `^bb1` or `^bb1(%a : i32)`.
    pub fn edge(&mut self, edge: Edge<'_>) -> &mut Self {
        self.successor(edge.target);
        if edge.arguments.is_empty() {
            self
        } else {
            self.text("(").typed_values(edge.arguments).text(")")
        }
    }

    /// Prints `%name: type`, with its location if those are on.
    pub fn argument(&mut self, argument: Value) -> &mut Self {
        let ty = self.ir.type_of(argument);
        self.value(argument).text(": ").ty(ty).argument_location(argument)
    }

    pub(super) fn argument_location(&mut self, argument: Value) -> &mut Self {
        match (self.options.locations, self.ir.argument_location(argument)) {
            (Locations::Hidden, _) | (Locations::Present, None) => self,
            (_, location) => {
                self.text(" loc(").location(location.unwrap_or(Attr::UNKNOWN_LOCATION)).text(")")
            }
        }
    }

    /// Prints `{ … }` with no label on the first block, whose arguments the op has shown.
    pub fn region(&mut self, region: Region) -> &mut Self {
        self.region_with(region, false, true)
    }

    /// Prints `{ … }`, with a label on the first block if it has arguments or no op.
    pub fn full_region(&mut self, region: Region) -> &mut Self {
        let ir = self.ir;
        let needs_label = |entry| !ir.arguments(entry).is_empty() || ir.first_op(entry).is_none();
        self.region_with(region, ir.entry_block(region).is_some_and(needs_label), true)
    }

    /// Prints `{ … }`, with or without the first block's label and each block's terminator.
    pub fn region_with(
        &mut self,
        region: Region,
        entry_label: bool,
        terminators: bool,
    ) -> &mut Self {
        let (ir, outer_dialect) = (self.ir, self.default_dialect);
        let owner = self.current_op.filter(|&op| ir.def(op).sets_default_dialect);
        self.default_dialect = owner.map(|op| ir.kind(op).dialect);
        let mut branches = &self.branches(region)[..];
        self.text("{");
        for (number, &block) in ir.blocks(region).iter().enumerate() {
            if number > 0 || entry_label {
                let count = branches.iter().take_while(|it| it.0 <= number as u32).count();
                let incoming = branches.split_off(..count).unwrap_or_default();
                let own = incoming.iter().position(|it| it.0 == number as u32).unwrap_or(count);
                self.block_label(block, number == 0, &incoming[own..]);
            }
            let hidden = if terminators { None } else { ir.terminator(block) };
            self.indent += 2;
            if number == 0 {
                self.type_notes();
            }
            deeper(|| {
                for op in ir.ops(block).filter(|&op| Some(op) != hidden) {
                    self.newline().op(op);
                }
            });
            self.indent -= 2;
        }
        self.default_dialect = outer_dialect;
        self.newline().text("}")
    }

    /// Each edge in the region as the numbers of its target and its source, sorted.
    fn branches(&self, region: Region) -> SmallVec<[(u32, u32); 16]> {
        let (ir, mut branches) = (self.ir, SmallVec::new());
        for (source, &block) in ir.blocks(region).iter().enumerate() {
            let targets = ir.last_op(block).into_iter().flat_map(|op| ir.successors(op));
            targets.for_each(|it| branches.push((self.names.block_number(it), source as u32)));
        }
        branches.sort_unstable();
        branches
    }

    fn block_label(&mut self, block: Block, is_entry: bool, incoming: &[(u32, u32)]) {
        let arguments = self.ir.arguments(block);
        self.newline();
        self.names.write_label(block, &mut self.out);
        if !arguments.is_empty() {
            self.text("(").separated(arguments, |p, &argument| p.argument(argument)).text(")");
        }
        match incoming.len() {
            0 if is_entry => self.text(":"),
            0 => self.text(":  // no predecessors"),
            1 => self.text(":  // pred: "),
            count => self.text(":  // ").int(count).text(" preds: "),
        };
        self.separated(incoming, |p, &(_, source)| {
            write_number("^bb", source, &mut p.out);
            p
        });
    }
}
