//! Turns each `DebugPrintf` into stores to the mailbox, since drivers ignore the instruction.
//!
//! A print reserves its words with one atomic addition, and stores its number there and then its
//! values. Once the mailbox is full, prints land in spare words at its end.

use spirelet_eval::{PrintedValue, printf};
use spirelet_flat::{Arg, GlobalId};
use spirelet_grammar::{ExtSet, Opcode};

use super::{Before, PRINT_COUNT};

/// How many words a launch can print.
pub(crate) const PRINTED_WORDS: usize = 4 << 20;

/// The prints of a shader, by number.
#[derive(Default)]
pub(crate) struct Prints(Vec<Print>);

struct Print {
    format: String,
    lanes: Vec<Stored>,
}

/// How one printed scalar lies in the mailbox: in two words if it has 64 bits, and else in one.
#[derive(Clone, Copy)]
struct Stored {
    is_float: bool,
    width: u32,
}

impl Prints {
    /// The spare words that the mailbox needs, for the longest print.
    pub fn spare_words(&self) -> usize {
        self.0.iter().map(|it| 1 + 2 * it.lanes.len()).max().unwrap_or(0)
    }

    pub(super) fn rewrite(&mut self, code: &mut Before<'_>, start: u32) {
        let (globals, anchor, word) = (code.globals, code.anchor, code.globals.u32_type());
        if code.body.operator(anchor).extended().is_none_or(|it| it.0 != ExtSet::DebugPrintf) {
            return;
        }
        let (mut words, mut lanes) = (vec![code.number(self.0.len() as u32)], Vec::new());
        for value in Vec::from_iter(code.body.args(anchor).iter().copied().skip(1)) {
            let ty = code.type_of(value);
            if globals.opcode(ty) != Opcode::TypeVector {
                lanes.push(encode(code, value, ty, &mut words));
                continue;
            }
            for lane in 0..globals.part_count(ty).unwrap_or(0) {
                let ty = globals.scalar_type(ty);
                let value = code.add(Opcode::CompositeExtract, ty, &[value, Arg::Literal(lane)]);
                lanes.push(encode(code, value, ty, &mut words));
            }
        }
        let at = code.update(Opcode::AtomicIAdd, PRINT_COUNT, code.number(words.len() as u32));
        let end = code.number(PRINTED_WORDS as u32);
        let has_room = code.add(Opcode::ULessThan, globals.bool_type(), &[at, end]);
        let at = code.add(Opcode::Select, word, &[has_room, at, end]);
        for (offset, value) in (start..).zip(words) {
            let index = code.add(Opcode::IAdd, word, &[at, code.number(offset)]);
            let pointer = code.word(index);
            code.add(Opcode::Store, GlobalId::NONE, &[pointer, value]);
        }
        self.0.push(Print { format: globals[code.body.arg(anchor, 0).global()].text(0), lanes });
        code.body.erase(anchor);
    }

    /// Takes the next print off the front of `words`, if it is there whole.
    pub fn next_text(&self, words: &mut impl Iterator<Item = u32>) -> Option<String> {
        let print = self.0.get(words.next()? as usize)?;
        let values = print.lanes.iter().map(|&Stored { is_float, width }| {
            let low = words.next()?;
            let bits =
                u64::from(low) | u64::from(if width == 64 { words.next()? } else { 0 }) << 32;
            Some(match (is_float, width) {
                (true, 64) => PrintedValue::Float(f64::from_bits(bits)),
                (true, _) => PrintedValue::Float(f32::from_bits(low).into()),
                (false, _) => PrintedValue::Int { bits, width },
            })
        });
        Some(printf(&print.format, &values.collect::<Option<Vec<_>>>()?))
    }
}

/// Adds the words of one scalar. Anything that is no number or boolean prints as 0.
fn encode(code: &mut Before<'_>, value: Arg, ty: GlobalId, words: &mut Vec<Arg>) -> Stored {
    let (globals, word) = (code.globals, code.globals.u32_type());
    let (opcode, width) = (globals.opcode(ty), globals.width(ty).unwrap_or(32));
    match (opcode, width) {
        (_, 64) => {
            let pair = code.add(Opcode::Bitcast, globals.vector_type(word, 2), &[value]);
            let half = |half| code.add(Opcode::CompositeExtract, word, &[pair, Arg::Literal(half)]);
            words.extend([0, 1].map(half));
        }
        (Opcode::TypeBool, _) => {
            words.push(code.add(Opcode::Select, word, &[value, code.number(1), code.number(0)]));
        }
        (Opcode::TypeInt | Opcode::TypeFloat, 32) => {
            words.push(code.add(Opcode::Bitcast, word, &[value]));
        }
        (Opcode::TypeInt, _) => words.push(code.add(Opcode::UConvert, word, &[value])),
        (Opcode::TypeFloat, _) => {
            let single = globals.intern(Opcode::TypeFloat, GlobalId::NONE, &[Arg::Literal(32)]);
            let widened = code.add(Opcode::FConvert, single, &[value]);
            words.push(code.add(Opcode::Bitcast, word, &[widened]));
        }
        _ => words.push(code.number(0)),
    }
    Stored { is_float: opcode == Opcode::TypeFloat, width }
}
