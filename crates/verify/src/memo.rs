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
    pub(crate) fn of(
        inst: Inst<'_>,
        rule: &Rule,
        mut key: impl FnMut(Id) -> Option<u32>,
    ) -> Option<Self> {
        let words = Some(rule.operands(inst)).filter(|words| words.len() <= 4)?;
        let mut all = 0;
        for (index, &word) in words.iter().enumerate() {
            let is_id = index < usize::from(rule.leading_ids);
            all = all << 32 | u128::from(if is_id { key(word)? } else { word });
        }
        Some(Self { operands: [all as u64, (all >> 64) as u64], ..Self::with(inst, rule, [0; 2]) })
    }

    /// The signature of an instruction in which two words stand for all the operands.
    #[inline(always)]
    pub(crate) fn with(inst: Inst<'_>, rule: &Rule, [first, last]: [u32; 2]) -> Self {
        let join = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let ty = if rule.base >= 2 { inst.word(1) } else { 0 };
        let head = join(ty, u32::from(rule.index) << 16 | inst.words().len() as u32);
        Self { head, operands: [join(first, last), 0] }
    }

    #[inline(always)]
    fn hash(self) -> usize {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let Self { head, operands: [low, high] } = self;
        ((head.wrapping_mul(ODD) ^ low ^ high << 12).wrapping_mul(ODD) >> 52) as usize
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
