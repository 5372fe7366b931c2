//! Remembers which combinations of types an instruction has already passed with.
//!
//! Code repeats a few such combinations endlessly, and a lookup costs far less than the patterns.

use spirelet_words::Id;

use crate::report::Verdict;
use crate::rules::Rule;
use crate::site::Site;

const ENTRIES: usize = 128;

/// The rule's index, then the types of the result and up to three operands. Zeros match nothing,
/// since only an instruction with a result type is remembered.
type Signature = [Id; 5];

/// A cache in which each signature has one place.
pub(super) struct Memo([Signature; ENTRIES]);

impl Memo {
    pub(super) fn new() -> Self {
        Self([[0; 5]; ENTRIES])
    }

    #[inline]
    pub(super) fn apply(&mut self, site: &Site<'_>, rule: &Rule) -> Verdict {
        let operands = site.inst.words_from(site.base + 1);
        if !rule.depends_on_types_alone || operands.len() > 3 {
            return rule.apply(site);
        }
        let mut signature = [rule.index.into(), site.inst.word(1), 0, 0, 0];
        for (ty, &id) in signature[2..].iter_mut().zip(operands) {
            *ty = site.type_of(id);
        }
        let hash = signature[0]
            .wrapping_add(signature[1].wrapping_mul(37))
            .wrapping_add(signature[2].wrapping_mul(11));
        let entry = &mut self.0[hash as usize % ENTRIES];
        if *entry != signature {
            rule.apply(site)?;
            *entry = signature;
        }
        Ok(())
    }
}
