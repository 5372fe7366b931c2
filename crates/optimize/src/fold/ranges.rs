//! Which bits of an integer can be set, from the few instructions above it.

use spirelet_flat::Arg;
use spirelet_grammar::Opcode as Op;

use super::Subject;

/// How many instructions deep the search goes.
const DEPTH: usize = 4;

/// All the bits up to the highest that is set.
fn fill(bits: u64) -> u64 {
    u64::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0)
}

impl Subject<'_> {
    /// The bits that can be set in some lane of an integer.
    pub(super) fn possible_bits(self, value: Arg) -> u64 {
        self.bits_within(value, DEPTH)
    }

    fn bits_within(self, value: Arg, depth: usize) -> u64 {
        let width = self.width(self.type_of(value));
        let all = u64::MAX >> (64 - width);
        if self.globals.is_constant(value) {
            return self
                .globals
                .lanes(value)
                .map_or(all, |it| it.iter().fold(0, |bits, lane| bits | lane));
        }
        let Some((opcode, args)) = self.source(value).filter(|_| depth > 0) else { return all };
        let bits = |arg| self.bits_within(arg, depth - 1);
        let amount = |arg| self.splat(arg).filter(|&amount| amount < width.into());
        let bounded = |most: Option<u64>| most.filter(|&most| most <= all).map(fill);
        let found = match (opcode, args) {
            (Op::UConvert, &[source]) => Some(bits(source)),
            (Op::BitwiseAnd, &[left, right]) => Some(bits(left) & bits(right)),
            (Op::BitwiseOr | Op::BitwiseXor, &[left, right]) | (Op::Select, &[_, left, right]) => {
                Some(bits(left) | bits(right))
            }
            (Op::ShiftRightLogical, &[base, by]) => amount(by).map(|by| bits(base) >> by),
            (Op::ShiftLeftLogical, &[base, by]) => amount(by).map(|by| bits(base) << by),
            (Op::UDiv, &[left, right]) => {
                self.splat(right).and_then(|it| bits(left).checked_div(it)).map(fill)
            }
            (Op::UMod, &[_, right]) => self.splat(right).and_then(|it| it.checked_sub(1)).map(fill),
            (Op::IAdd, &[left, right]) => bounded(bits(left).checked_add(bits(right))),
            (Op::IMul, &[left, right]) => match self.splat(right).filter(|it| it.is_power_of_two())
            {
                Some(factor) => Some(bits(left).wrapping_mul(factor)),
                None => bounded(bits(left).checked_mul(bits(right))),
            },
            (Op::BitFieldUExtract, &[_, _, count]) => amount(count).map(|count| (1 << count) - 1),
            _ => None,
        };
        found.unwrap_or(all) & all
    }
}
