//! The one error type, which knows its place in the input.

use std::fmt::{self, Write};

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Where in the input an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Location {
    /// A place in text.
    #[non_exhaustive]
    Text {
        /// The line, from 1.
        line: usize,
        /// The column in bytes, from 1.
        column: usize,
    },
    /// A place in a binary.
    #[non_exhaustive]
    Binary {
        /// The offset in words from the start of the binary.
        word: usize,
        /// The instruction there, such as `OpIAdd`.
        instruction: Option<&'static str>,
    },
}

/// What went wrong and where, with any further errors that the same call found.
///
/// `{}` shows the first error on one line. `{:#}` and `{:?}` show the whole report: every
/// error, with its line of source and its fix.
#[derive(Clone)]
pub struct Error(pub(crate) Box<Details>);

#[derive(Clone, Default)]
pub(crate) struct Details {
    pub message: String,
    pub help: Option<String>,
    pub file: Option<String>,
    /// The file that `location` is in, where that is the source of the input and not the input.
    pub source_file: Option<String>,
    pub location: Option<Location>,
    /// The line of source, and a second line that marks a part of it.
    pub excerpt: Option<[String; 2]>,
    /// Other places that had a part in it.
    pub notes: Vec<Error>,
    /// The line that a compiler made the faulty part of a binary from.
    pub origin: Option<spirelet_verify::SourceLine>,
    pub further: Vec<Error>,
}

impl Error {
    /// An error with no location, for one's own passes and builder closures.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), ..Details::default() }))
    }

    /// The cause.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The fix, where one is known.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The place in the input, unless the fault has none there.
    pub fn location(&self) -> Option<Location> {
        self.0.location
    }

    /// The file that the error is in: the one given to
    /// [`Builder::set_location`](crate::Builder::set_location), or else that of the input.
    pub fn file(&self) -> Option<&str> {
        self.0.source_file.as_deref().or(self.0.file.as_deref())
    }

    /// This error, then each further one.
    pub fn iter(&self) -> impl Iterator<Item = &Error> {
        std::iter::once(self).chain(&self.0.further)
    }

    /// Names the file that the input came from, for the report.
    #[must_use]
    pub fn in_file(mut self, name: impl fmt::Display) -> Self {
        let name = name.to_string();
        for list in [&mut self.0.notes, &mut self.0.further] {
            *list = list.drain(..).map(|error| error.in_file(&name)).collect();
        }
        self.0.file = Some(name);
        self
    }

    /// Adds the fix.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Points to where `other` does, if that is anywhere.
    pub(crate) fn take_place_of(&mut self, other: Self) {
        if other.location().is_some() {
            let Details { message, help, further, .. } = std::mem::take(&mut *self.0);
            *self.0 = Details { message, help, further, ..*other.0 };
        }
    }

    /// `file:line:column: `, or as much of it as is known.
    fn place(&self) -> String {
        let location = self.0.location.map(|location| match location {
            Location::Text { line, column } => format!("{line}:{column}"),
            Location::Binary { word, instruction: Some(name) } => format!("word {word} ({name})"),
            Location::Binary { word, instruction: None } => format!("word {word}"),
        });
        let parts: Vec<&str> = self.file().into_iter().chain(location.as_deref()).collect();
        if parts.is_empty() { String::new() } else { parts.join(":") + ": " }
    }

    /// The whole report, with `label` where each error says `error:`.
    pub(crate) fn report(&self, label: &str, palette: &Palette) -> String {
        let paint = |[on, off]: [&str; 2], text: &str| format!("{on}{}{off}", Printable(text));
        let [note, help] = ["note:", "help:"].map(|it| paint(palette.remark, it));
        let mut report = String::new();
        for error in self.iter() {
            let place = paint(palette.place, &error.place());
            _ = writeln!(report, "{place}{label} {}", Printable(error.message()));
            if let Some([line, marks]) = &error.0.excerpt {
                _ = writeln!(report, "{line}\n{}", paint(palette.marks, marks));
            }
            report.extend(error.0.notes.iter().map(|it| it.report(&note, palette)));
            if let Some(origin) = &error.0.origin {
                let column =
                    if origin.column > 0 { format!(":{}", origin.column) } else { String::new() };
                let place = format!("{}:{}{column}: ", origin.file, origin.line);
                _ = writeln!(report, "{}{note} compiled from here", paint(palette.place, &place));
                if let Some(text) = &origin.text {
                    _ = writeln!(report, "{}", Printable(&text.replace('\t', " ")));
                }
            }
            if let Some(fix) = error.help() {
                _ = writeln!(report, "{help} {}", Printable(fix));
            }
        }
        report
    }
}

/// How each part of a report is styled: the text before it, and the text after.
pub(crate) struct Palette {
    pub place: [&'static str; 2],
    /// For the labels of notes and fixes.
    pub remark: [&'static str; 2],
    pub marks: [&'static str; 2],
}

impl Palette {
    const PLAIN: Self = Self { place: [""; 2], remark: [""; 2], marks: [""; 2] };
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() {
            return f.write_str(self.report("error:", &Palette::PLAIN).trim_end());
        }
        write!(f, "{}{}", Printable(&self.place()), Printable(self.message()))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:#}")
    }
}

impl std::error::Error for Error {}

/// Text from the input, with whatever could steer a terminal escaped.
pub(crate) struct Printable<'a>(pub &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => {
                write!(f, "{}", c.escape_default())
            }
            _ if c.is_control() => write!(f, "{}", c.escape_default()),
            _ => f.write_char(c),
        })
    }
}
