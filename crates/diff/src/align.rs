//! Aligning two sequences.

use std::hash::Hash;

use imara_diff::{Algorithm, Diff, Interner, Token};

use crate::Both;

/// The positions of a long common subsequence, in order.
pub fn common<K: Hash + Eq>(sides: Both<impl Iterator<Item = K>>) -> Vec<Both<usize>> {
    let mut interner = Interner::new(0);
    let [old, new]: Both<Vec<Token>> =
        sides.map(|keys| keys.map(|key| interner.intern(key)).collect());
    let mut diff = Diff::default();
    diff.compute_with(Algorithm::Myers, &old, &new, interner.num_tokens());
    let kept = (0..old.len()).filter(|&at| !diff.is_removed(at as u32));
    let found = (0..new.len()).filter(|&at| !diff.is_added(at as u32));
    kept.zip(found).map(Into::into).collect()
}
