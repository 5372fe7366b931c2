//! Choosing the name of each value and block before printing.
//!
//! As in MLIR, a region numbers its own values first, and each region inside it carries on from
//! there. The generic form never reuses a number, and visits sibling regions last to first.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashTable};

use crate::{Block, Ident, Ir, Op, PrintOptions, Region, Value, ValueDef, source_name};

#[derive(Clone, Copy, Default)]
enum Name {
    #[default]
    Unknown,
    Number(u32),
    Argument(u32),
    /// An index into `Names::spans`.
    Text(u32),
    /// A later result of an op, which shares the name of an earlier one.
    Follower,
}

#[derive(Default)]
pub(super) struct Names {
    values: Vec<Name>,
    blocks: Vec<u32>,
    text: String,
    spans: Vec<(u32, u32)>,
    pub op_count: usize,
}

#[derive(Clone, Copy, Default)]
struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
}

struct Namer<'a> {
    ir: &'a Ir,
    options: PrintOptions,
    names: Names,
    next: Counters,
    /// The spans whose text is in scope, as a set and in order of definition.
    taken: HashTable<u32>,
    taken_order: Vec<(u32, u64)>,
    /// The last suffix given to each source name, and the span that got it.
    suffixes: HashMap<Ident, (u32, u32)>,
}

impl Names {
    pub fn new(ir: &Ir, root: Op, options: PrintOptions) -> Self {
        let values = vec![Name::Unknown; ir.value_count()];
        let mut namer = Namer {
            ir,
            options,
            names: Self { values, blocks: vec![0; ir.block_count()], ..Self::default() },
            next: Counters::default(),
            taken: HashTable::new(),
            taken_order: Vec::new(),
            suffixes: HashMap::new(),
        };
        namer.results(root);
        namer.regions_inside(&[root]);
        namer.names
    }

    fn span(&self, index: u32) -> &str {
        let (start, end) = self.spans[index as usize];
        &self.text[start as usize..end as usize]
    }

    pub fn block_number(&self, block: Block) -> u32 {
        self.blocks.get(block.index()).copied().unwrap_or_default()
    }

    pub fn follows(&self, value: Value) -> bool {
        matches!(self.values.get(value.index()), Some(Name::Follower))
    }

    /// Writes the name of a value that follows no other.
    #[inline]
    pub fn write(&self, value: Value, out: &mut String) {
        out.push('%');
        match self.values.get(value.index()).copied().unwrap_or_default() {
            Name::Number(number) => out.push_str(itoa::Buffer::new().format(number)),
            Name::Argument(number) => out.extend(["arg", itoa::Buffer::new().format(number)]),
            Name::Text(span) => out.push_str(self.span(span)),
            Name::Unknown | Name::Follower => out.push_str("undefined"),
        }
    }

    #[inline]
    pub fn write_use(&self, ir: &Ir, value: Value, out: &mut String) {
        let next = Value::from_index(value.index() + 1);
        if !self.follows(value) && !self.follows(next) {
            return self.write(value, out);
        }
        let ValueDef::Result(op, number) = ir.value_def(value) else { return };
        let leaders = ir.results(op).take(number + 1).rfind(|&result| !self.follows(result));
        let leader = leaders.unwrap_or(value);
        self.write(leader, out);
        out.extend(["#", itoa::Buffer::new().format(value.index() - leader.index())]);
    }
}

impl Namer<'_> {
    fn regions_inside(&mut self, owners: &[Op]) {
        let outer = self.next;
        for &region in owners.iter().flat_map(|&op| self.ir.regions(op)).rev() {
            if !self.options.generic {
                self.next = outer;
            }
            self.region(region);
        }
    }

    fn region(&mut self, region: Region) {
        let (ir, mark) = (self.ir, self.taken_order.len());
        let mut owners = Vec::new();
        for (number, &block) in ir.blocks(region).iter().enumerate() {
            self.names.blocks[block.index()] = number as u32;
            for &argument in ir.arguments(block) {
                let name = self.source_name(argument).unwrap_or_else(|| match number {
                    0 => Name::Argument(take_next(&mut self.next.argument)),
                    _ => Name::Number(take_next(&mut self.next.value)),
                });
                self.names.values[argument.index()] = name;
            }
            for op in ir.ops(block) {
                self.results(op);
                if !ir.regions(op).is_empty() {
                    owners.push(op);
                }
            }
        }
        self.regions_inside(&owners);
        for (span, hash) in self.taken_order.drain(mark..) {
            if let Ok(entry) = self.taken.find_entry(hash, |&it| it == span) {
                entry.remove();
            }
        }
    }

    fn results(&mut self, op: Op) {
        self.names.op_count += 1;
        let namer = self.ir.def(op).name_result.filter(|_| !self.options.generic);
        let mut after_source_name = false;
        for (number, result) in self.ir.results(op).enumerate() {
            let source_name = self.source_name(result);
            let invented = || {
                let start = self.names.text.len();
                namer?(self.ir, op, number, &mut self.names.text);
                (self.names.text.len() > start).then(|| self.claim_invented(start))
            };
            let name = match source_name.or_else(invented) {
                Some(name) => name,
                None if number == 0 || after_source_name => {
                    Name::Number(take_next(&mut self.next.value))
                }
                None => Name::Follower,
            };
            self.names.values[result.index()] = name;
            after_source_name = source_name.is_some();
        }
    }

    #[inline]
    fn source_name(&mut self, value: Value) -> Option<Name> {
        let name = self.ir.value_name(value).filter(|_| self.options.readable)?;
        let start = self.names.text.len();
        let needs_suffix = source_name::encode(self.ir.bytes(name), &mut self.names.text);
        if !needs_suffix && let Some(span) = self.claim(start) {
            return Some(Name::Text(span));
        }
        // Counting on from the last suffix keeps many values of one name linear.
        let last = self.suffixes.get(&name).filter(|&&(_, span)| self.is_taken(span));
        let mut suffix = last.map_or(u32::from(!needs_suffix), |&(suffix, _)| suffix + 1);
        let stem = self.names.text.len();
        loop {
            if let Some(span) = self.claim_with_suffix(start, stem, ".", suffix) {
                self.suffixes.insert(name, (suffix, span));
                return Some(Name::Text(span));
            }
            suffix += 1;
        }
    }

    fn claim_invented(&mut self, start: usize) -> Name {
        sanitize(&mut self.names.text, start);
        let (stem, mut span) = (self.names.text.len(), self.claim(start));
        loop {
            if let Some(span) = span {
                return Name::Text(span);
            }
            let suffix = take_next(&mut self.next.conflict);
            span = self.claim_with_suffix(start, stem, "_", suffix);
        }
    }

    fn claim_with_suffix(
        &mut self,
        start: usize,
        stem: usize,
        mark: &str,
        suffix: u32,
    ) -> Option<u32> {
        self.names.text.truncate(stem);
        self.names.text.extend([mark, itoa::Buffer::new().format(suffix)]);
        self.claim(start)
    }

    fn is_taken(&self, span: u32) -> bool {
        self.taken_order.binary_search_by_key(&span, |&(span, _)| span).is_ok()
    }

    /// Takes the name that stands from `start` on in the text, unless it is in scope already.
    fn claim(&mut self, start: usize) -> Option<u32> {
        let names = &mut self.names;
        let text = &names.text[start..];
        let hash = hash_of(text);
        if self.taken.find(hash, |&span| names.span(span) == text).is_some() {
            return None;
        }
        let span = names.spans.len() as u32;
        names.spans.push((start as u32, names.text.len() as u32));
        self.taken.insert_unique(hash, span, |&span| hash_of(names.span(span)));
        self.taken_order.push((span, hash));
        Some(span)
    }
}

fn hash_of(text: &str) -> u64 {
    FixedState::default().hash_one(text)
}

fn take_next(counter: &mut u32) -> u32 {
    std::mem::replace(counter, *counter + 1)
}

/// Makes an invented name fit after `%`, in the way that MLIR does.
fn sanitize(text: &mut String, start: usize) {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_$.-".contains(&byte);
    let name = &text.as_bytes()[start..];
    if !name[0].is_ascii_digit() && name.iter().copied().all(is_plain) {
        return;
    }
    let name = text.split_off(start);
    // MLIR leaves this out before an escape, and then cannot read the name.
    if !name.starts_with(|first: char| first.is_ascii_alphabetic() || "_$.- ".contains(first)) {
        text.push('_');
    }
    for byte in name.bytes() {
        match byte {
            b' ' => text.push('_'),
            _ if is_plain(byte) => text.push(byte.into()),
            _ => text.push_str(&format!("{byte:X}")),
        }
    }
}
