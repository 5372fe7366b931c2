//! Errors that carry their place in the input.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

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
pub struct Error(Box<Diagnostic>);

#[derive(Clone, Debug, Default)]
struct Diagnostic {
    message: String,
    place: Place,
    help: Option<String>,
    notes: Vec<Error>,
    further: Vec<Error>,
}

impl Error {
    /// An error with no place yet.
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Diagnostic { message: message.into(), ..Diagnostic::default() }))
    }

    /// Gives the error a place, unless it already has a more exact one.
    pub fn at(mut self, place: Place) -> Self {
        if self.0.place == Place::Unknown {
            self.0.place = place;
        }
        self
    }

    /// The same errors and notes, each at the place that `map` gives for its own.
    pub fn map_places(mut self, map: &impl Fn(Place) -> Place) -> Self {
        let Diagnostic { place, notes, further, .. } = &mut *self.0;
        *place = map(*place);
        for list in [notes, further] {
            *list = list.drain(..).map(|error| error.map_places(map)).collect();
        }
        self
    }

    /// Points at another place that explains the error, such as a definition.
    pub fn with_note(mut self, message: impl Into<String>, place: Place) -> Self {
        self.0.notes.push(Self::new(message).at(place));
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

    /// This error without the further ones.
    pub(crate) fn alone(&self) -> Self {
        let Diagnostic { message, place, help, notes, .. } = &*self.0;
        let (message, help, notes) = (message.clone(), help.clone(), notes.clone());
        Self(Box::new(Diagnostic { message, place: *place, help, notes, further: Vec::new() }))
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

    /// The bytes of `text` that the error is about: the name, number, string or type at its place.
    /// They are empty where something is missing at the end of a line.
    pub fn span(&self, text: &str) -> Option<Range<usize>> {
        let Place::Text(start) = self.place() else { return None };
        let start = start as usize;
        Some(start..start + subject_length(text.get(start..)?))
    }

    /// The other places that explain the error, each with what is there.
    pub fn notes(&self) -> &[Error] {
        &self.0.notes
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

/// The length of the token that `text` starts with, and of a `<…>` that is attached to it.
fn subject_length(text: &str) -> usize {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "_$.-+".contains(c);
    let word = text.strip_prefix(['%', '^', '@', '!', '#']).unwrap_or(text);
    let (mut rest, mut open) = (word.trim_start_matches(is_in_word).chars(), 0);
    let mut end = text.len() - rest.as_str().len();
    let (mut in_string, is_bare) = (false, word.len() == rest.as_str().len());
    while let Some(next) = rest.next().filter(|next| !"\r\n".contains(*next)) {
        match next {
            '\\' if in_string => _ = rest.next(),
            '"' if in_string || open > 0 || is_bare => in_string = !in_string,
            _ if in_string => {}
            '<' if end > 0 => open += 1,
            '-' if open > 0 && rest.as_str().starts_with('>') => _ = rest.next(),
            '>' if open > 0 => open -= 1,
            _ if open == 0 && (end > 0 || next.is_whitespace()) => break,
            _ => {}
        }
        if open == 0 && !in_string {
            end = text.len() - rest.as_str().len();
            break;
        }
    }
    if in_string && open == 0 { text.find(['\r', '\n']).unwrap_or(text.len()) } else { end }
}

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

/// How many letters must be added, dropped, replaced or swapped with the next, ignoring case.
fn edit_distance(a: &[u8], b: &[u8]) -> usize {
    let same = |i: usize, j: usize| a[i].eq_ignore_ascii_case(&b[j]);
    let (mut older, mut above) = (Vec::<usize>::new(), Vec::from_iter(0..=b.len()));
    for i in 0..a.len() {
        let mut row = vec![i + 1];
        for j in 0..b.len() {
            let replace = above[j] + usize::from(!same(i, j));
            let is_swap = i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j);
            let swap = if is_swap { older[j - 1] + 1 } else { usize::MAX };
            row.push(replace.min(swap).min(above[j + 1] + 1).min(row[j] + 1));
        }
        older = std::mem::replace(&mut above, row);
    }
    above[b.len()]
}

#[cfg(test)]
mod tests {
    use super::{closest, subject_length};

    #[test]
    fn a_span_is_one_name_string_or_type() {
        let subjects = ["%a.1", "spirv.IAdd", "-1.0e+3", "@\"a b\"", r#""a\"b""#, "é", "}", ""];
        for subject in subjects.into_iter().chain(["!t.p<(i1) -> i1, \">\", vector<2xi1>>"]) {
            assert_eq!(subject_length(&format!("{subject} , i32>\n")), subject.len(), "{subject}");
        }
        assert_eq!(subject_length("vector<2xi1\n>"), "vector".len());
    }

    #[test]
    fn suggests_only_near_misses() {
        let names = ["spirv.FAdd", "spirv.FSub", "spirv.Load"];
        assert_eq!(closest("spirv.fadd", names), Some("spirv.FAdd"));
        assert_eq!(closest("spirv.Laod", names), Some("spirv.Load"));
        assert_eq!(closest("Inptu", ["Input", "Image"]), Some("Input"));
        assert_eq!(closest("spirv.Transpose", names), None);
    }
}
