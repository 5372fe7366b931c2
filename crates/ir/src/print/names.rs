//! Choosing the name of each value and block before printing.
//!
//! As in MLIR, a region numbers its own values first, and each region inside it carries on from
//! there. The generic form never reuses a number, and visits sibling regions last to first.

use super::TextBuffer;
use super::spellings::{Spelling, Spellings};
use crate::{Block, Ir, Op, PrintOptions, Region, Value, ValueDef, deeper};

#[derive(Clone, Copy)]
enum ChosenName {
    Number(u32),
    Argument(u32),
    Text(Spelling),
    /// A later result of an op, which shares the name of an earlier one.
    Follower,
}

impl ChosenName {
    /// In four bytes, with 0 for no name, so that a table of names starts as untouched pages.
    fn pack(self) -> u32 {
        match self {
            Self::Number(number) => number << 2 | 1,
            Self::Argument(number) => number << 2 | 2,
            Self::Text(spelling) => spelling << 2 | 3,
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

#[derive(Clone, Copy, Default)]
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
    pub spellings: Spellings,
    /// Whether any value follows another.
    has_followers: bool,
    next: Counters,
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
            spellings: Spellings::default(),
            has_followers: false,
            next: Counters::default(),
        }
    }

    pub fn name_root(&mut self, root: Op) {
        self.results(root);
        self.regions_inside(&[root]);
    }

    pub fn block_number(&self, block: Block) -> u32 {
        self.blocks.get(block.index()).copied().unwrap_or_default()
    }

    pub fn follows(&self, value: Value) -> bool {
        self.values.get(value.index()) == Some(&FOLLOWER)
    }

    /// Writes the name of a value that follows no other.
    #[inline(always)]
    pub fn write(&self, value: Value, out: &mut TextBuffer) {
        match ChosenName::unpack(self.values.get(value.index()).copied().unwrap_or_default()) {
            ChosenName::Number(number) => write_number("%", number, out),
            ChosenName::Argument(number) => write_number("%arg", number, out),
            ChosenName::Text(spelling) => out.extend_from_slice(self.spellings.text(spelling)),
            ChosenName::Follower => out.push_str("%undefined"),
        }
    }

    #[inline]
    pub fn write_label(&self, block: Block, out: &mut TextBuffer) {
        write_number("^bb", self.block_number(block), out);
    }

    #[inline(always)]
    pub fn write_use(&self, value: Value, out: &mut TextBuffer) {
        if self.has_followers {
            self.write_use_in_group(value, out)
        } else {
            self.write(value, out)
        }
    }

    fn write_use_in_group(&self, value: Value, out: &mut TextBuffer) {
        let next = Value::from_index(value.index() + 1);
        if !self.follows(value) && !self.follows(next) {
            return self.write(value, out);
        }
        let ir = self.ir;
        let ValueDef::Result(op, number) = ir.value_def(value) else { return };
        let leaders = ir.results(op).take(number + 1).rfind(|&result| !self.follows(result));
        let leader = leaders.unwrap_or(value);
        self.write(leader, out);
        write_number("#", (value.index() - leader.index()) as u32, out);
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
            deeper(|| self.region(region));
        }
    }

    fn region(&mut self, region: Region) {
        let (ir, mark) = (self.ir, self.spellings.taken_count());
        let mut owners = smallvec::SmallVec::<[Op; 8]>::new();
        for (number, &block) in ir.blocks(region).iter().enumerate() {
            self.blocks[block.index()] = number as u32;
            for &argument in ir.arguments(block) {
                let name = self.source_name(argument).unwrap_or_else(|| match number {
                    0 => ChosenName::Argument(take_next(&mut self.next.argument)),
                    _ => ChosenName::Number(take_next(&mut self.next.value)),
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
        self.regions_inside(&owners);
        self.spellings.release(mark);
    }

    #[inline(always)]
    fn results(&mut self, op: Op) {
        if let Some(only) = self.ir.result(op) {
            let name = self.source_name(only).or_else(|| self.invented_name(op, 0));
            let name = name.unwrap_or_else(|| ChosenName::Number(take_next(&mut self.next.value)));
            self.values[only.index()] = name.pack();
        } else if self.ir.results(op).len() > 1 {
            self.several_results(op);
        }
    }

    fn several_results(&mut self, op: Op) {
        let mut after_source_name = false;
        for (number, result) in self.ir.results(op).enumerate() {
            let source_name = self.source_name(result);
            let name = match source_name.or_else(|| self.invented_name(op, number)) {
                Some(name) => name,
                None if number == 0 || after_source_name => {
                    ChosenName::Number(take_next(&mut self.next.value))
                }
                None => ChosenName::Follower,
            };
            self.has_followers |= matches!(name, ChosenName::Follower);
            self.values[result.index()] = name.pack();
            after_source_name = source_name.is_some();
        }
    }

    #[inline(always)]
    fn source_name(&mut self, value: Value) -> Option<ChosenName> {
        let name = self.ir.value_name(value).filter(|_| self.options.readable)?;
        Some(ChosenName::Text(self.spellings.claim_source_name(self.ir, name)))
    }

    #[inline(always)]
    fn invented_name(&mut self, op: Op, result: usize) -> Option<ChosenName> {
        self.ir.def(op).name_result.filter(|_| !self.options.generic)?;
        self.spellings
            .claim_invented(self.ir, op, result, &mut self.next.conflict)
            .map(ChosenName::Text)
    }
}

#[inline(always)]
pub(super) fn write_number(prefix: &str, number: u32, out: &mut TextBuffer) {
    /// The digits of each small number, and last how many they are.
    static DIGITS: [[u8; 4]; 1000] = {
        let (mut table, mut number) = ([[0; 4]; 1000], 0);
        while number < table.len() {
            let digits = [(number / 100) as u8, (number / 10 % 10) as u8, (number % 10) as u8];
            table[number] = match digits {
                [0, 0, c] => [b'0' + c, 0, 0, 1],
                [0, b, c] => [b'0' + b, b'0' + c, 0, 2],
                [a, b, c] => [b'0' + a, b'0' + b, b'0' + c, 3],
            };
            number += 1;
        }
        table
    };
    out.push_str(prefix);
    match DIGITS.get(number as usize) {
        Some(digits) => out.push_first(digits, digits[3].into()),
        None => write_large(number, out),
    }
}

#[inline(never)]
fn write_large(number: u32, out: &mut TextBuffer) {
    out.push_str(itoa::Buffer::new().format(number));
}

fn take_next(counter: &mut u32) -> u32 {
    std::mem::replace(counter, *counter + 1)
}
