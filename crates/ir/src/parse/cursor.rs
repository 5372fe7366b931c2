//! Tokens: punctuation, keywords and names.

use super::Parser;
use crate::{Error, Place, Result};

const KEYWORD_START: u8 = 1;
const KEYWORD: u8 = 2;
/// What may follow `%`, `^`, `#` or `!`.
const NAME: u8 = 4;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => KEYWORD_START | KEYWORD | NAME,
            b'0'..=b'9' | b'$' | b'.' => KEYWORD | NAME,
            b'-' => NAME,
            _ => 0,
        };
        byte += 1u8;
    }
    classes
};

#[inline]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

/// The longest number that is an index into a table.
const SMALL_DIGITS: usize = 6;

/// A name in the text.
#[derive(Clone, Copy)]
pub(super) struct Name<'a> {
    pub text: &'a [u8],
    /// The number that it spells in the one usual way, if that is small enough to index by.
    pub number: Option<u32>,
}

/// Takes the name that follows a sigil from the start of `rest`. It may be empty.
#[inline(always)]
pub(super) fn split_name<'a>(rest: &mut &'a [u8]) -> Name<'a> {
    let (whole, mut number) = (*rest, 0u32);
    while let [digit @ b'0'..=b'9', later @ ..] = *rest {
        (*rest, number) = (later, number.wrapping_mul(10).wrapping_add(u32::from(digit - b'0')));
    }
    let number = match whole.len() - rest.len() {
        0 => {
            *rest = &whole[whole.iter().take_while(|&&byte| is(byte, NAME)).count()..];
            None
        }
        1 => Some(number),
        2..=SMALL_DIGITS if whole[0] != b'0' => Some(number),
        _ => None,
    };
    Name { text: &whole[..whole.len() - rest.len()], number }
}

/// Whether `text` can be written without quotes.
pub(crate) fn is_keyword(text: &[u8]) -> bool {
    text.first().is_some_and(|&first| is(first, KEYWORD_START))
        && text.iter().all(|&it| is(it, KEYWORD))
}

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn bytes(&self) -> &'a [u8] {
        self.text.as_bytes()
    }

    /// The byte at an offset, or 0 past the end.
    #[inline]
    pub(super) fn byte(&self, at: usize) -> u8 {
        self.bytes().get(at).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn slice(&self, start: usize, end: usize) -> &'a str {
        self.text.get(start..end).unwrap_or_default()
    }

    /// Ends a token at `end`, and skips the space and comments after it.
    #[inline]
    pub(super) fn advance_to(&mut self, end: usize) {
        self.token_end = end;
        self.position = end + usize::from(self.byte(end) == b' ');
        if matches!(self.peek(), 0..=b' ' | b'/') {
            self.skip_space();
        }
    }

    #[inline]
    pub(super) fn skip_space(&mut self) {
        let (bytes, mut at) = (self.bytes(), self.position);
        while let Some(byte) = bytes.get(at) {
            match byte {
                b' ' | b'\n' | b'\t' | b'\r' => {
                    // Indentation is skipped eight spaces at a time.
                    let next =
                        bytes[at + 1..].first_chunk().map_or(0, |&it| u64::from_le_bytes(it));
                    at += 1 + (next ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() as usize / 8;
                }
                b'/' if self.byte(at + 1) == b'/' => {
                    at += memchr::memchr2(b'\n', b'\r', &bytes[at..]).unwrap_or(bytes.len() - at);
                }
                _ => break,
            }
        }
        self.position = at;
    }

    #[inline]
    pub(super) fn scan(&self, at: usize, accepts: impl Fn(u8) -> bool) -> usize {
        let rest = self.bytes().get(at..).unwrap_or_default();
        at + rest.iter().position(|&byte| !accepts(byte)).unwrap_or(rest.len())
    }

    /// The text from the next token on.
    pub fn rest(&self) -> &'a str {
        self.slice(self.position, self.text.len())
    }

    /// The space and comments between the last token and the next.
    pub(super) fn skipped(&self) -> &'a str {
        self.slice(self.token_end, self.position)
    }

    /// Whether all the text is read.
    pub fn is_done(&self) -> bool {
        self.position >= self.text.len()
    }

    /// The first byte of the next token, or 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte(self.position)
    }

    /// The place of the next token.
    #[inline]
    pub fn place(&self) -> Place {
        Place::Text(self.position as u32)
    }

    /// Goes back to an earlier [`place`](Self::place), to read it another way.
    pub fn rewind(&mut self, place: Place) {
        if let Place::Text(position) = place {
            self.advance_to(position as usize);
        }
    }

    /// An error at the next token.
    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(message).at(self.place())
    }

    /// The error "expected `what`, found …". If the line ended early, it points at that end.
    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        let skipped = self.skipped();
        let line_ended = self.token_end > 0 && (self.is_done() || skipped.contains('\n'));
        let place = if line_ended { Place::Text(self.token_end as u32) } else { self.place() };
        Error::new(format!("expected {what}, found {}", self.describe_token())).at(place)
    }

    pub(super) fn describe_token(&self) -> String {
        let Some(first) = self.rest().chars().next() else { return "the end of the text".into() };
        let end = match first {
            '"' => return "a string".into(),
            '%' | '^' | '#' | '!' | '@' | '-' | '_' | '0'..='9' | 'a'..='z' | 'A'..='Z' => {
                self.scan(self.position + 1, |byte| is(byte, KEYWORD)).min(self.position + 40)
            }
            _ if first.is_ascii_graphic() => self.position + 1,
            _ => return format!("the character U+{:04X}", u32::from(first)),
        };
        format!("`{}`", self.slice(self.position, end))
    }

    /// Whether the text goes on with `token`.
    #[inline(always)]
    pub fn at(&self, token: &str) -> bool {
        // Tokens are too short for `memcmp` to repay its call.
        token.bytes().enumerate().all(|(at, byte)| self.byte(self.position + at) == byte)
    }

    /// Reads `token` if the text goes on with it, whatever follows. For punctuation.
    #[inline(always)]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.advance_to(self.position + token.len());
        }
        found
    }

    /// Reads punctuation.
    #[inline(always)]
    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected_token(token)) }
    }

    #[cold]
    fn expected_token(&self, token: &str) -> Error {
        self.expected(&format!("`{token}`"))
    }

    /// The next token if it is a bare word, unread.
    #[inline]
    pub fn peek_keyword(&self) -> Option<&'a str> {
        is(self.peek(), KEYWORD_START)
            .then(|| self.slice(self.position, self.scan(self.position, |byte| is(byte, KEYWORD))))
    }

    /// Reads a bare word. `what` describes it for the error.
    #[inline]
    pub fn keyword(&mut self, what: &str) -> Result<&'a str> {
        let word = self.peek_keyword().ok_or_else(|| self.expected(what))?;
        self.advance_to(self.position + word.len());
        Ok(word)
    }

    /// Whether the next token is exactly `word`.
    #[inline(always)]
    pub fn at_keyword(&self, word: &str) -> bool {
        self.at(word) && !is(self.byte(self.position + word.len()), KEYWORD)
    }

    /// Reads `word` if it is the next token.
    #[inline(always)]
    pub fn eat_keyword(&mut self, word: &str) -> bool {
        self.at_keyword(word) && self.eat(word)
    }

    /// Reads `word`.
    pub fn expect_keyword(&mut self, word: &str) -> Result<()> {
        if self.eat_keyword(word) { Ok(()) } else { Err(self.expected_token(word)) }
    }

    /// Reads one of `words`, and returns its position there.
    pub fn one_of(&mut self, words: &[&str]) -> Result<usize> {
        words
            .iter()
            .position(|word| self.eat_keyword(word))
            .ok_or_else(|| self.expected(&format!("one of `{}`", words.join("`, `"))))
    }

    /// Where the name ends that starts at an offset, just after its sigil.
    #[inline(always)]
    pub(super) fn name_end(&self, start: usize) -> usize {
        start + split_name(&mut self.bytes().get(start..).unwrap_or_default()).text.len()
    }

    /// Reads `%name`, `^name`, `#name` or `!name`, and returns the name.
    #[inline(always)]
    pub(super) fn sigil_name(&mut self, sigil: u8, what: &str) -> Result<&'a str> {
        let (start, end) = (self.position + 1, self.name_end(self.position + 1));
        if self.peek() != sigil || end == start {
            return Err(self.expected(what));
        }
        self.advance_to(end);
        Ok(self.slice(start, end))
    }

    /// Calls `item` for one or more items with commas between them.
    #[inline]
    pub fn separated(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        loop {
            item(self)?;
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    /// Reads any number of items with commas between them, in brackets such as `"(", ")"`.
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads what `inner` reads, in brackets such as `"<", ">"`.
    pub fn between<T>(
        &mut self,
        open: &str,
        close: &str,
        inner: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect(open)?;
        let value = inner(self)?;
        self.expect(close)?;
        Ok(value)
    }

    /// Skips `<…>` with all that nests in it, if it follows the last token with no space.
    pub(super) fn skip_angles(&mut self) -> Result<()> {
        if self.peek() != b'<' || self.position != self.token_end {
            return Ok(());
        }
        let (start, mut open) = (self.place(), 0usize);
        while !self.is_done() {
            match self.peek() {
                b'"' => _ = self.string()?,
                b'-' if self.eat("->") => {}
                byte => {
                    open = open + usize::from(byte == b'<') - usize::from(byte == b'>');
                    self.advance_to(self.position + 1);
                }
            }
            if open == 0 {
                return Ok(());
            }
        }
        Err(Error::new("this `<` is never closed").at(start))
    }
}
