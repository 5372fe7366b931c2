//! The input that a module was read from, kept to give errors their place.

use std::borrow::Cow;

use spirelet_grammar::{Instruction, Opcode};
use spirelet_ir::{Attr, AttrData, Ir, Place};

use crate::error::{Details, Printable};
use crate::{Error, Location, Result};

/// How many bytes of a long line are shown on each side of an error.
const EXCERPT_REACH: usize = 100;

/// The bytes of a text or a binary, and the name of their file.
#[derive(Default)]
pub(crate) struct Source {
    pub name: Option<String>,
    pub bytes: Vec<u8>,
}

impl Source {
    pub fn unnamed(bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: None, bytes: bytes.into() }
    }

    pub fn is_binary(&self) -> bool {
        spirelet_words::is_binary(&self.bytes)
    }

    /// The input as the words of a binary.
    pub fn words(&self) -> Result<Vec<u32>> {
        spirelet_words::from_bytes(&self.bytes).map_err(|problem| self.binary_error([problem]))
    }

    /// The input as text, with a byte-order mark obeyed.
    pub fn text(&self) -> Result<Cow<'_, str>> {
        if self.is_binary() {
            let error = self.error("expected MLIR text, found a SPIR-V binary");
            return Err(error.with_help("`spirelet import` turns it into text"));
        }
        if let Some(fix) = spirelet_words::bytecode_fix(&self.bytes) {
            return Err(self.error("expected MLIR text, found MLIR bytecode").with_help(fix));
        }
        let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&self.bytes);
        if malformed {
            let place = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default() as u32;
            let error = spirelet_ir::Error::new(format!("this is not valid {}", encoding.name()));
            return Err(
                self.locate(error.with_help("save the file as UTF-8").at(Place::Text(place)))
            );
        }
        Ok(text)
    }

    /// The parser's error, unless its cause is that the text is in another language.
    pub fn syntax_error(&self, error: spirelet_ir::Error) -> Error {
        match spirelet_words::language_other_than_mlir(&self.bytes) {
            Some((name, fix)) => self.locate(
                spirelet_ir::Error::new(format!("expected MLIR text, found {name}"))
                    .with_help(format!("{fix}; `spirelet import` turns the binary into text"))
                    .at(error.place()),
            ),
            None => self.locate(error),
        }
    }

    /// An error about the input as a whole.
    pub fn error(&self, message: impl Into<String>) -> Error {
        self.named(Error::new(message))
    }

    /// Gives an error this input's file name.
    pub fn named(&self, error: Error) -> Error {
        match &self.name {
            Some(name) => error.in_file(name),
            None => error,
        }
    }

    /// One error that holds every problem found in this binary.
    pub fn binary_error(&self, problems: impl IntoIterator<Item = spirelet_words::Error>) -> Error {
        let is_binary = self.is_binary();
        self.with_origins(self.gather(problems.into_iter().map(|problem| Details {
            message: problem.message,
            location: is_binary.then_some(Location::Binary {
                word: problem.offset,
                instruction: problem.instruction,
            }),
            ..Details::default()
        })))
    }

    /// Gives each error in this binary the line of source that its instruction came from.
    pub fn with_origins(&self, mut error: Error) -> Error {
        let words = spirelet_words::from_bytes(&self.bytes).unwrap_or_default();
        let Ok(binary) = spirelet_words::Module::parse(&words) else { return error };
        let lines = spirelet_verify::SourceMap::new(&binary);
        let trace = |error: &mut Error| {
            if let Some(Location::Binary { word, .. }) = error.location() {
                error.0.origin = lines.at(word);
            }
        };
        trace(&mut error);
        error.0.further.iter_mut().for_each(trace);
        error
    }

    /// Turns the offsets in an error from the IR into lines and columns, or instructions.
    pub fn locate(&self, error: spirelet_ir::Error) -> Error {
        self.locate_in(None, error)
    }

    /// The same, with the source locations of `ir` for the ops that are not from this input.
    pub fn locate_in(&self, ir: Option<&Ir>, error: spirelet_ir::Error) -> Error {
        let words = spirelet_words::from_bytes(&self.bytes).unwrap_or_default();
        let text =
            if words.is_empty() { encoding_rs::UTF_8.decode(&self.bytes).0 } else { "".into() };
        let line_starts: Vec<usize> =
            std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let details = |error: &spirelet_ir::Error| {
            let mut source_file = None;
            let (location, excerpt) = match error.place() {
                Place::Located(location) => {
                    let found;
                    (source_file, found) = ir.and_then(|ir| file_location(ir, location)).unzip();
                    (found, None)
                }
                Place::Unknown => (None, None),
                Place::Word(word) => (Some(instruction_at(&words, word as usize)), None),
                Place::Text(offset) => {
                    let line = line_starts.partition_point(|&start| start <= offset as usize);
                    let column = offset as usize - line_starts[line - 1];
                    let length = error.span(&text).map_or(0, |span| span.len());
                    let shown = excerpt(&text[line_starts[line - 1]..], column, length);
                    (Some(Location::Text { line, column: column + 1 }), shown)
                }
            };
            let (message, help) = (error.message().into(), error.help().map(Into::into));
            Details { message, help, location, excerpt, source_file, ..Details::default() }
        };
        self.gather(error.iter().map(|error| {
            let notes = error.notes().iter().map(|note| Error(Box::new(details(note)))).collect();
            Details { notes, ..details(error) }
        }))
    }

    fn gather(&self, errors: impl Iterator<Item = Details>) -> Error {
        let mut errors = errors.map(|details| Error(Box::new(details)));
        let mut first = errors.next().unwrap_or_else(|| Error::new("the module is invalid"));
        first.0.further = errors.collect();
        self.named(first)
    }
}

fn file_location(ir: &Ir, location: Attr) -> Option<(String, Location)> {
    let AttrData::Location(spirelet_ir::Location::File { file, line, column, .. }) =
        *ir.attr_data(location)
    else {
        return None;
    };
    Some((ir.text(file).into(), Location::Text { line: line as usize, column: column as usize }))
}

fn instruction_at(words: &[u32], word: usize) -> Location {
    let first = words.get(word).filter(|_| word >= spirelet_words::Header::WORDS);
    let instruction = first.and_then(|&first| Instruction::core(Opcode(first as u16)));
    Location::Binary { word, instruction: instruction.map(|it| it.name()) }
}

/// The line at the start of `rest`, cut down if it is long, and marks under `length` bytes from
/// byte `column`.
fn excerpt(rest: &str, column: usize, length: usize) -> Option<[String; 2]> {
    let (before, after) = rest.split_at_checked(column)?;
    let start = (column.saturating_sub(EXCERPT_REACH)..).find(|&at| before.is_char_boundary(at))?;
    let end = (0..=EXCERPT_REACH.min(after.len())).rfind(|&at| after.is_char_boundary(at))?;
    let (after, more) = match after[..end].split_once(['\r', '\n']) {
        Some((line, _)) => (line, ""),
        None => (&after[..end], if end < after.len() { "..." } else { "" }),
    };
    let show = |text: &str| Printable(&text.replace('\t', " ")).to_string();
    let before = format!("{}{}", if start > 0 { "..." } else { "" }, show(&before[start..]));
    let width = show(after.get(..length).unwrap_or(after)).chars().count();
    let marks = format!("{}{:~<width$}", " ".repeat(before.chars().count()), "^");
    Some([format!("{before}{}{more}", show(after)), marks])
}
