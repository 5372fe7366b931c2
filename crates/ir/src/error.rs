//! Errors that carry their place in the input.

use std::collections::BTreeSet;
use std::fmt;

/// The result of anything that bad input can make fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Where in the input something stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// Made by a program, or about the input as a whole.
    #[default]
    Unknown,
    /// A byte offset in text.
    Text(u32),
    /// A word offset in a binary.
    Word(u32),
    /// A location in some other source, for an op that a program made.
    Located(crate::Attr),
}

/// What went wrong and where, with any further errors found in the same run.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    message: String,
    place: Place,
    help: Option<String>,
    further: Vec<Error>,
}

impl Error {
    /// An error with no place yet.
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details { message, place: Place::Unknown, help: None, further: Vec::new() }))
    }

    /// Gives the error a place, unless it already has a more exact one.
    pub fn at(mut self, place: Place) -> Self {
        if self.0.place == Place::Unknown {
            self.0.place = place;
        }
        self
    }

    /// The same error at another place.
    pub fn moved_to(mut self, place: Place) -> Self {
        self.0.place = place;
        self
    }

    /// Adds the fix.
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Suggests the candidate that `found` most likely misspells, if there is one.
    pub fn suggest<'a>(self, found: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(found, candidates) {
            Some(name) => self.with_help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    /// Succeeds if there is no error, and otherwise fails with all of them in order.
    pub fn all(errors: impl IntoIterator<Item = Error>) -> Result<()> {
        let mut errors = errors.into_iter();
        let Some(mut first) = errors.next() else { return Ok(()) };
        for mut error in errors {
            let further = std::mem::take(&mut error.0.further);
            first.0.further.push(error);
            first.0.further.extend(further);
        }
        Err(first)
    }

    /// These errors and those of `other` that are at none of their places, in the order of the input.
    pub fn supplemented_by(mut self, mut other: Error) -> Self {
        let taken: BTreeSet<Place> = self.iter().map(Error::place).collect();
        let mut all = std::mem::take(&mut other.0.further);
        all.insert(0, other);
        all.retain(|error| !taken.contains(&error.place()));
        all.append(&mut self.0.further);
        all.insert(0, self.clone());
        all.sort_by_key(Error::place);
        Self::all(all).err().unwrap_or(self)
    }

    /// This error, then the further ones.
    pub fn iter(&self) -> impl Iterator<Item = &Error> {
        std::iter::once(self).chain(&self.0.further)
    }

    /// The cause.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The place.
    pub fn place(&self) -> Place {
        self.0.place
    }

    /// The fix, where one is known.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

/// The candidate that `found` most likely misspells.
pub fn closest<'a>(found: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let tolerance = (found.len() / 4).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|name| name.len().abs_diff(found.len()) <= tolerance && name.len() < 128)
        .map(|name| (edit_distance(found.as_bytes(), name.as_bytes()), name))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, name)| (distance, letters_missing(found, name)))
        .map(|(_, name)| name)
}

/// Breaks ties in favour of swapped letters.
fn letters_missing(found: &str, name: &str) -> usize {
    name.chars().filter(|&letter| !found.contains(letter)).count()
}

/// Levenshtein distance, ignoring case.
fn edit_distance(a: &[u8], b: &[u8]) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, x) in a.iter().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, y) in b.iter().enumerate() {
            let replace = diagonal + usize::from(!x.eq_ignore_ascii_case(y));
            diagonal = row[j + 1];
            row[j + 1] = replace.min(diagonal + 1).min(row[j] + 1);
        }
    }
    row[b.len()]
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn suggests_only_near_misses() {
        let names = ["spirv.FAdd", "spirv.FSub", "spirv.Load"];
        assert_eq!(closest("spirv.fadd", names), Some("spirv.FAdd"));
        assert_eq!(closest("spirv.Laod", names), Some("spirv.Load"));
        assert_eq!(closest("spirv.Transpose", names), None);
    }
}
