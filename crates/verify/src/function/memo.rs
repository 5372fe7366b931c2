//! Remembers which combinations of types an instruction has already passed with.
//!
//! Code repeats a few such combinations endlessly, and a lookup costs far less than the rules. A
//! [`Fingerprint`] holds all that an instruction's rule reads, and is only made when every operand
//! is plainly visible. So two instructions with one fingerprint get one verdict. The memo never
//! reports anything: whatever it has not seen pass gets the full check.

use spirelet_words::{Id, Inst};

use crate::rules::OpcodeRule;
use crate::site::Site;

/// All that decides whether an instruction passes its rule.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Fingerprint {
    /// The rule, the length and the result type. Never 0, so an empty entry matches nothing.
    head: u64,
    /// A word for each operand: a literal, a value's type, or the id of a constant that is read.
    operands: [u64; 2],
}

impl Fingerprint {
    /// The fingerprint of `inst`, if it has at most four operands and `key` gives a word for each id.
    #[inline(always)]
    pub(super) fn of(
        inst: Inst<'_>,
        rule: &OpcodeRule,
        mut key: impl FnMut(Id) -> Option<u32>,
    ) -> Option<Self> {
        let words = Some(rule.operands(inst)).filter(|words| words.len() <= 4)?;
        let mut all = 0;
        for (index, &word) in words.iter().enumerate() {
            let is_id = index < usize::from(rule.leading_ids);
            all = all << 32 | u128::from(if is_id { key(word)? } else { word });
        }
        let ty = if rule.base >= 2 { inst.word(1) } else { 0 };
        let head = u64::from(ty) << 32 | u64::from(rule.index) << 16 | inst.words().len() as u64;
        Some(Self { head, operands: [all as u64, (all >> 64) as u64] })
    }

    #[inline(always)]
    fn hash(self) -> usize {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let Self { head, operands: [low, high] } = self;
        ((head.wrapping_mul(ODD) ^ low ^ high << 12).wrapping_mul(ODD) >> 52) as usize
    }
}

/// A cache of fingerprints that have passed, in which each has one place.
pub(super) struct Memo(Box<[Fingerprint]>);

impl Memo {
    const WORDS_PER_ENTRY: usize = 16;
    const MOST_ENTRIES: usize = 4096;

    /// A memo of a size that suits this much code.
    pub(super) fn for_words(words: usize) -> Self {
        let entries = (words / Self::WORDS_PER_ENTRY).next_power_of_two().min(Self::MOST_ENTRIES);
        Self(vec![Fingerprint::default(); entries].into())
    }

    #[inline(always)]
    fn place(&self, fingerprint: Fingerprint) -> usize {
        fingerprint.hash() & (self.0.len() - 1)
    }

    #[inline(always)]
    pub(super) fn has(&self, fingerprint: Fingerprint) -> bool {
        self.0.get(self.place(fingerprint)) == Some(&fingerprint)
    }

    /// Remembers an instruction that has passed, unless more than its fingerprint had a say.
    #[inline(never)]
    pub(super) fn add(&mut self, fingerprint: Fingerprint, site: &Site<'_>, rule: &OpcodeRule) {
        // A fingerprint takes any word after the leading ids for a literal.
        let is_exception = !rule.has_leading_ids_only(site)
            || rule.row.reads_more.is_some_and(|applies| applies(site));
        if !is_exception && !rule.row.depends_on_entry_point(site) {
            self.0[self.place(fingerprint)] = fingerprint;
        }
    }
}
