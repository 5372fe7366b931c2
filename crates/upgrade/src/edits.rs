//! Changes to a text, and the way back from a place in the changed text.

use std::ops::Range;

use spirelet_ir::Place;

struct Replacement {
    old: Range<usize>,
    new_start: usize,
    text: String,
}

/// Replacements, in the order of the text.
#[derive(Default)]
pub struct Edits(Vec<Replacement>);

impl Edits {
    /// Replaces a range that lies after all those replaced so far.
    pub fn replace(&mut self, old: Range<usize>, text: impl Into<String>) {
        let new_start = match self.0.last() {
            Some(last) => last.new_start + last.text.len() + (old.start - last.old.end),
            None => old.start,
        };
        self.0.push(Replacement { old, new_start, text: text.into() });
    }

    pub fn apply(&self, original: &str) -> String {
        let (mut changed, mut copied) = (String::with_capacity(original.len()), 0);
        for edit in &self.0 {
            changed.extend([&original[copied..edit.old.start], &edit.text]);
            copied = edit.old.end;
        }
        changed + &original[copied..]
    }

    /// Where a place in the changed text was. Inside a replacement, that is its start.
    pub fn original(&self, place: Place) -> Place {
        let Place::Text(offset) = place else { return place };
        let offset = offset as usize;
        let before = &self.0[..self.0.partition_point(|edit| edit.new_start <= offset)];
        let original = before.last().map_or(offset, |edit| {
            let past = offset.checked_sub(edit.new_start + edit.text.len());
            past.map_or(edit.old.start, |past| edit.old.end + past)
        });
        Place::Text(original as u32)
    }
}
