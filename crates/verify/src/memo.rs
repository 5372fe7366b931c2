//! Remembers which combinations of types an instruction has already passed with.
//!
//! Code repeats a few such combinations endlessly, and a lookup costs far less than the rules.

use spirelet_words::{Id, Inst};

use crate::rules::Rule;
use crate::site::Site;

/// What an instruction's own rule looks at, besides its result type and its literals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reads {
    /// The types of its operands.
    Types,
    /// Those, and the values of the operands that are scalar constants.
    Constants,
    /// More than a signature holds.
    More,
}

/// All that decides whether an instruction passes its rule.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Signature {
    /// The rule, the length and the result type. Never 0, so an empty entry matches nothing.
    head: u64,
    /// A word for each operand: a literal, a value's type, or the id of a constant that is read.
    operands: [u64; 2],
}

impl Signature {
    /// The signature of `inst`, if it has at most four operands and `key` gives a word for each id.
    #[inline(always)]
    pub(crate) fn of(inst: Inst<'_>, rule: &Rule, key: &mut impl Keys) -> Option<Self> {
        let ids = usize::from(rule.leading_ids);
        let operands = match *inst.words().get(usize::from(rule.base) + 1..)? {
            [a] => [key.at(0 < ids, a)?, 0],
            [a, b] => [key.at(0 < ids, a)? | key.at(1 < ids, b)? << 32, 0],
            [a, b, c] => [key.at(0 < ids, a)? | key.at(1 < ids, b)? << 32, key.at(2 < ids, c)?],
            [a, b, c, d] => [
                key.at(0 < ids, a)? | key.at(1 < ids, b)? << 32,
                key.at(2 < ids, c)? | key.at(3 < ids, d)? << 32,
            ],
            _ => return None,
        };
        Some(Self { operands, ..Self::with(inst, rule, 0) })
    }

    /// The signature of an instruction in which one `word` stands for all the operands.
    #[inline(always)]
    pub(crate) fn with(inst: Inst<'_>, rule: &Rule, word: u32) -> Self {
        let ty = if rule.base >= 2 { inst.word(1) } else { 0 };
        let length_and_rule = inst.word(0) & 0xffff_0000 | u32::from(rule.index);
        Self { head: u64::from(ty) << 32 | u64::from(length_and_rule), operands: [word.into(), 0] }
    }

    #[inline(always)]
    fn hash(self) -> usize {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let Self { head, operands: [low, high] } = self;
        ((head.wrapping_mul(ODD) ^ low ^ high << 12).wrapping_mul(ODD) >> 52) as usize
    }
}

/// Says what stands for each id in a signature.
pub(crate) trait Keys {
    /// `None` for an id that must be checked in full.
    fn key(&mut self, id: Id) -> Option<u32>;

    #[inline(always)]
    fn at(&mut self, is_id: bool, word: u32) -> Option<u64> {
        Some(u64::from(if is_id { self.key(word)? } else { word }))
    }
}

/// A cache of signatures that have passed, in which each has one place.
pub(crate) struct Memo(Box<[Signature]>);

impl Memo {
    const WORDS_PER_ENTRY: usize = 16;
    const MOST_ENTRIES: usize = 4096;

    /// A memo of a size that suits this much code.
    pub(crate) fn for_words(words: usize) -> Self {
        let entries = (words / Self::WORDS_PER_ENTRY).next_power_of_two().min(Self::MOST_ENTRIES);
        Self(vec![Signature::default(); entries].into())
    }

    #[inline(always)]
    fn place(&self, signature: Signature) -> usize {
        signature.hash() & (self.0.len() - 1)
    }

    #[inline(always)]
    pub(crate) fn has(&self, signature: Signature) -> bool {
        self.0.get(self.place(signature)) == Some(&signature)
    }

    /// Remembers an instruction that has passed, unless more than its signature had a say.
    #[inline(never)]
    pub(crate) fn add(&mut self, signature: Signature, site: &Site<'_>, rule: &Rule) {
        // A signature takes any word after the leading ids for a literal.
        let is_exception = !rule.has_leading_ids_only(site)
            || rule.row.reads_more.is_some_and(|applies| applies(site));
        if !is_exception && !rule.row.depends_on_entry_point(site) {
            self.0[self.place(signature)] = signature;
        }
    }
}
