//! Choosing the name of each value and block before printing.
//!
//! As in MLIR, a region numbers its own values first, and each region inside it carries on from
//! there. The generic form never reuses a number, and visits sibling regions last to first.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashTable};

use crate::{Block, Ident, Ir, Op, PrintOptions, Region, Traits, Value, ValueDef, source_name};

#[derive(Clone, Copy)]
enum Name {
    Number(u32),
    Argument(u32),
    /// An index into `Names::spans`.
    Text(u32),
    /// A later result of an op, which shares the name of an earlier one.
    Follower,
}

impl Name {
    /// In four bytes, with 0 for no name, so that a table of names starts as untouched pages.
    fn pack(self) -> u32 {
        match self {
            Self::Number(number) => number << 2 | 1,
            Self::Argument(number) => number << 2 | 2,
            Self::Text(span) => span << 2 | 3,
            Self::Follower => FOLLOWER,
        }
    }

    #[inline]
    fn unpack(packed: u32) -> Self {
        match packed & 3 {
            1 => Self::Number(packed >> 2),
            2 => Self::Argument(packed >> 2),
            3 => Self::Text(packed >> 2),
            _ => Self::Follower,
        }
    }
}

const FOLLOWER: u32 = 4;

#[derive(Clone, Copy, Default, PartialEq)]
struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
}

pub(super) struct Names<'a> {
    ir: &'a Ir,
    options: PrintOptions,
    values: Vec<u32>,
    blocks: Vec<u32>,
    text: String,
    spans: Vec<(u32, u32)>,
    /// The bodies of modules, whose ops are named as they are printed.
    deferred: Vec<Block>,
    next: Counters,
    /// The spans whose text is in scope, as a set and in order of definition.
    taken: HashTable<u32>,
    taken_order: Vec<(u32, u64)>,
    /// The last suffix given to each source name, and the span that got it.
    suffixes: HashMap<Ident, (u32, u32)>,
}

impl<'a> Names<'a> {
    /// Room for the name of everything in `ir`.
    pub fn new(ir: &'a Ir, options: PrintOptions) -> Self {
        Self {
            values: vec![0; ir.value_count()],
            blocks: vec![0; ir.block_count()],
            ..Self::none(ir, options)
        }
    }

    /// For text that names no value.
    pub fn none(ir: &'a Ir, options: PrintOptions) -> Self {
        Self {
            ir,
            options,
            values: Vec::new(),
            blocks: Vec::new(),
            text: String::new(),
            spans: Vec::new(),
            deferred: Vec::new(),
            next: Counters::default(),
            taken: HashTable::new(),
            taken_order: Vec::new(),
            suffixes: HashMap::new(),
        }
    }

    pub fn name_root(&mut self, root: Op) {
        self.results(root);
        self.regions_inside(&[root]);
    }

    /// Whether each op of `block` still needs [`name_inside`](Self::name_inside).
    pub fn is_deferred(&self, block: Block) -> bool {
        self.deferred.binary_search(&block).is_ok()
    }

    /// Names what is in an op that sees no value from outside.
    pub fn name_inside(&mut self, op: Op) {
        if !self.ir.regions(op).is_empty() {
            self.next = Counters::default();
            self.regions_inside(&[op]);
        }
    }

    pub fn block_number(&self, block: Block) -> u32 {
        self.blocks.get(block.index()).copied().unwrap_or_default()
    }

    pub fn follows(&self, value: Value) -> bool {
        self.values.get(value.index()) == Some(&FOLLOWER)
    }

    /// Writes the name of a value that follows no other.
    #[inline]
    pub fn write(&self, value: Value, out: &mut String) {
        match Name::unpack(self.values.get(value.index()).copied().unwrap_or_default()) {
            Name::Number(number @ 0..10) => out.push_str(&SMALL[number as usize * 3..][..2]),
            Name::Number(number @ 10..100) => out.push_str(&SMALL[number as usize * 3..][..3]),
            name => self.write_long(name, out),
        }
    }

    fn write_long(&self, name: Name, out: &mut String) {
        out.push('%');
        match name {
            Name::Number(number) => out.push_str(itoa::Buffer::new().format(number)),
            Name::Argument(number) => out.extend(["arg", itoa::Buffer::new().format(number)]),
            Name::Text(span) => out.push_str(slice(&self.text, self.spans[span as usize])),
            Name::Follower => out.push_str("undefined"),
        }
    }

    #[inline]
    pub fn write_use(&self, value: Value, out: &mut String) {
        let next = Value::from_index(value.index() + 1);
        if !self.follows(value) && !self.follows(next) {
            return self.write(value, out);
        }
        let ir = self.ir;
        let ValueDef::Result(op, number) = ir.value_def(value) else { return };
        let leaders = ir.results(op).take(number + 1).rfind(|&result| !self.follows(result));
        let leader = leaders.unwrap_or(value);
        self.write(leader, out);
        out.extend(["#", itoa::Buffer::new().format(value.index() - leader.index())]);
    }
}

/// Choosing.
impl Names<'_> {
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
            self.blocks[block.index()] = number as u32;
            for &argument in ir.arguments(block) {
                let name = self.source_name(argument).unwrap_or_else(|| match number {
                    0 => Name::Argument(take_next(&mut self.next.argument)),
                    _ => Name::Number(take_next(&mut self.next.value)),
                });
                self.values[argument.index()] = name.pack();
            }
            for op in ir.ops(block) {
                self.results(op);
                if !ir.regions(op).is_empty() {
                    owners.push(op);
                }
            }
        }
        let is_table =
            ir.region_op(region).is_some_and(|op| ir.has_trait(op, Traits::SYMBOL_TABLE));
        let sees_nothing = self.next == Counters::default() && self.taken.is_empty();
        match *ir.blocks(region) {
            [body] if is_table && sees_nothing && !self.options.generic => {
                self.deferred.insert(self.deferred.partition_point(|&it| it < body), body);
            }
            _ => self.regions_inside(&owners),
        }
        for (span, hash) in self.taken_order.drain(mark..) {
            if let Ok(entry) = self.taken.find_entry(hash, |&it| it == span) {
                entry.remove();
            }
        }
    }

    #[inline]
    fn results(&mut self, op: Op) {
        match self.ir.result(op) {
            Some(only)
                if self.ir.def(op).name_result.is_none() && self.ir.value_name(only).is_none() =>
            {
                self.values[only.index()] = Name::Number(take_next(&mut self.next.value)).pack();
            }
            _ => self.named_results(op),
        }
    }

    fn named_results(&mut self, op: Op) {
        let namer = self.ir.def(op).name_result.filter(|_| !self.options.generic);
        let mut after_source_name = false;
        for (number, result) in self.ir.results(op).enumerate() {
            let source_name = self.source_name(result);
            let invented = || {
                let start = self.text.len();
                namer?(self.ir, op, number, &mut self.text);
                (self.text.len() > start).then(|| self.claim_invented(start))
            };
            let name = match source_name.or_else(invented) {
                Some(name) => name,
                None if number == 0 || after_source_name => {
                    Name::Number(take_next(&mut self.next.value))
                }
                None => Name::Follower,
            };
            self.values[result.index()] = name.pack();
            after_source_name = source_name.is_some();
        }
    }

    #[inline]
    fn source_name(&mut self, value: Value) -> Option<Name> {
        let name = self.ir.value_name(value).filter(|_| self.options.readable)?;
        self.claim_source_name(name)
    }

    fn claim_source_name(&mut self, name: Ident) -> Option<Name> {
        let start = self.text.len();
        let needs_suffix = source_name::encode(self.ir.bytes(name), &mut self.text);
        if !needs_suffix && let Some(span) = self.claim(start) {
            return Some(Name::Text(span));
        }
        // Counting on from the last suffix keeps many values of one name linear.
        let last = self.suffixes.get(&name).filter(|&&(_, span)| self.is_taken(span));
        let mut suffix = last.map_or(u32::from(!needs_suffix), |&(suffix, _)| suffix + 1);
        let stem = self.text.len();
        loop {
            if let Some(span) = self.claim_with_suffix(start, stem, ".", suffix) {
                self.suffixes.insert(name, (suffix, span));
                return Some(Name::Text(span));
            }
            suffix += 1;
        }
    }

    fn claim_invented(&mut self, start: usize) -> Name {
        sanitize(&mut self.text, start);
        let (stem, mut span) = (self.text.len(), self.claim(start));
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
        self.text.truncate(stem);
        self.text.extend([mark, itoa::Buffer::new().format(suffix)]);
        self.claim(start)
    }

    fn is_taken(&self, span: u32) -> bool {
        self.taken_order.binary_search_by_key(&span, |&(span, _)| span).is_ok()
    }

    /// Takes the name that stands from `start` on in the text, unless it is in scope already.
    fn claim(&mut self, start: usize) -> Option<u32> {
        let Self { text, spans, taken, .. } = self;
        let (hash, span) = (hash_of(&text[start..]), spans.len() as u32);
        if taken.find(hash, |&it| slice(text, spans[it as usize]) == &text[start..]).is_some() {
            return None;
        }
        spans.push((start as u32, text.len() as u32));
        taken.insert_unique(hash, span, |&it| hash_of(slice(text, spans[it as usize])));
        self.taken_order.push((span, hash));
        Some(span)
    }
}

fn slice(text: &str, (start, end): (u32, u32)) -> &str {
    &text[start as usize..end as usize]
}

/// `%0` to `%99`, three bytes apart. Copying a known length needs no call.
const SMALL: &str = {
    const BYTES: [u8; 300] = {
        let (mut bytes, mut number) = ([b'%'; 300], 0);
        while number < 100 {
            bytes[number * 3 + 1] = b'0' + (if number < 10 { number } else { number / 10 }) as u8;
            bytes[number * 3 + 2] = b'0' + (number % 10) as u8;
            number += 1;
        }
        bytes
    };
    match str::from_utf8(&BYTES) {
        Ok(text) => text,
        Err(_) => "",
    }
};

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
