//! What differs between two modules, whatever their ids and the order of their declarations.
//!
//! Both come as the text that the printer writes. Each is cut into declarations, whose lines hold
//! entities in place of names. The entities of one side are then matched with those of the other,
//! and two lines are equal when they say the same about matched entities. Matching is guesswork,
//! but it is one to one, so a bad guess can only make a diff longer and never hides a change.

mod align;
mod hunks;
mod listing;
mod matching;

pub use hunks::{DiffLine, Hunk};

use self::listing::{Listing, Shapes};
use self::matching::Matching;

/// The changes that turn one printed module into another. There are none if they are the same.
pub fn diff(old: &str, new: &str) -> Vec<Hunk> {
    let mut shapes = Shapes::default();
    let sides = [old, new].map(|text| Listing::read(text, &mut shapes));
    hunks::hunks(&Matching::compute(&sides))
}

/// Something for the old side, then for the new one.
type Both<T> = [T; 2];

#[cfg(test)]
mod tests;
