//! Going on after an error, so that one run reports each mistake once.
//!
//! An op that cannot be read is left out. The parser skips to the next line that starts like an op
//! or a label, or to the `}` that ends the region, and still reads the regions that it meets on the
//! way. The names that the op would have defined are *lost*: their uses get stand-ins or fail
//! silently, so no later error follows from this one.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::Parser;
use super::cursor::is_keyword;
use crate::{DialectId, Error, Place, Traits, builtin};

/// After this many errors, the rest of the text is not read.
const MOST_ERRORS: usize = 100;

/// What has gone wrong so far.
#[derive(Default)]
pub(super) struct Mistakes<'a> {
    pub errors: Vec<Error>,
    /// Where the errors stand that are about what is in scope.
    scope_errors: BTreeSet<Place>,
    pub stops_at_first: bool,
    pub has_stopped: bool,
    has_stray_brace: bool,
    /// The aliases that have no usable definition, with their sigil.
    pub lost_aliases: HashSet<(u8, &'a str)>,
    /// Whether an op that may have defined a symbol has been left out.
    pub has_lost_symbol: bool,
    /// Where the latest region ended.
    pub region_end: usize,
}

/// The failure of something that uses a lost name. It is not reported.
pub(super) fn follow_on() -> Error {
    Error::new("")
}

impl<'a> Parser<'a> {
    /// Notes an error after which the text can simply be read on.
    #[cold]
    pub(super) fn report(&mut self, error: Error) {
        let mistakes = &mut self.mistakes;
        if !error.message().is_empty() && !mistakes.has_stopped {
            mistakes.errors.push(error);
            if mistakes.stops_at_first || mistakes.errors.len() == MOST_ERRORS {
                self.stop();
            }
        }
    }

    /// The same for an error that would be none if the regions began and ended elsewhere.
    pub(super) fn report_in_scope(&mut self, error: Error) {
        self.mistakes.scope_errors.insert(error.place());
        self.report(error);
    }

    /// Whether as many regions are closed as are opened, going by the ends of the lines.
    fn regions_match(&self) -> bool {
        let excess = |line: &str| {
            let code = line.split("//").next().unwrap_or_default().trim();
            i64::from(code.ends_with('{')) - i64::from(code.starts_with('}'))
        };
        let count = |brace| self.text.matches(brace).count();
        count('{') == count('}') || self.text.lines().map(excess).sum::<i64>() == 0
    }

    /// The error for a `}` outside any region. Skipping an earlier mistake can leave one over.
    pub(super) fn stray_brace(&mut self) -> Error {
        let is_first = !std::mem::replace(&mut self.mistakes.has_stray_brace, true);
        match is_first && (self.mistakes.errors.is_empty() || !self.regions_match()) {
            true => self.error("this `}` closes no region"),
            false => follow_on(),
        }
    }

    /// Reads no further, and reports nothing more.
    pub(super) fn stop(&mut self) {
        self.mistakes.has_stopped = true;
        self.advance_to(self.text.len());
    }

    /// Notes the error of the op, label or alias at `start`, and moves past it.
    #[cold]
    pub(super) fn recover(&mut self, error: Error, start: usize) {
        let (failed_at, is_follow_on) = (self.position, error.message().is_empty());
        self.report(error);
        if self.mistakes.has_stopped {
            return self.stop();
        }
        let owner = self.regions.last().map_or(builtin::MODULE, |region| region.owner);
        self.mistakes.has_lost_symbol |= self.ir.kind_def(owner).traits.has(Traits::SYMBOL_TABLE);
        if !is_follow_on {
            self.distrust_op_before(start);
        }
        self.advance_to(start);
        let is_label = self.peek() == b'^';
        self.lose_results();
        if self.mistakes.region_end > start {
            self.advance_to(self.mistakes.region_end);
        }
        self.skip_rest(start, failed_at, is_label);
        // A text that ends in the middle of an op has one mistake, however much else is open.
        if self.is_done() && !self.regions.is_empty() {
            self.stop();
        }
    }

    /// What fails in the middle of a line may be the rest of the op before it, as the `i32` of
    /// `%c = spirv.Constant 4 i32` is. The results of that op may then have the wrong types.
    fn distrust_op_before(&mut self, start: usize) {
        self.advance_to(self.text[..start].rfind('\n').map_or(0, |at| at + 1));
        if self.position < start {
            self.names_before_equals().into_iter().for_each(|name| self.values.distrust(name));
        }
    }

    /// Passes over `%a, %b:2 =`, `!alias` or `#alias`, and loses those names.
    fn lose_results(&mut self) {
        if let sigil @ (b'!' | b'#') = self.peek()
            && let Ok(name) = self.sigil_name(sigil, "")
        {
            self.mistakes.lost_aliases.insert((sigil, name));
        }
        self.names_before_equals().into_iter().for_each(|name| self.values.lose(name));
    }

    fn names_before_equals(&mut self) -> Vec<&'a str> {
        let mut names = Vec::new();
        while let Ok(name) = self.sigil_name(b'%', "") {
            names.push(name);
            _ = self.eat(":") && self.integer::<u32>().is_ok();
            if !self.eat(",") {
                break;
            }
        }
        names
    }

    /// Skips what is left of the item at `start`, whose parser got as far as `failed_at`.
    fn skip_rest(&mut self, start: usize, failed_at: usize, is_label: bool) {
        // The names that may be arguments of a region or a block, and the open dictionaries.
        let (mut names, mut open) = (Vec::new(), 0);
        while !self.is_done() {
            let has_moved = self.position > start;
            let starts_line = self.skipped().contains('\n');
            match self.peek() {
                b'}' if open > 0 && (!starts_line || self.position < failed_at) => open -= 1,
                b'}' if open > 0 && self.closes_dictionary() => open -= 1,
                b'}' if has_moved && !self.regions.is_empty() => break,
                _ if has_moved && starts_line && self.starts_item() => break,
                b'{' if self.opens_region() => {
                    self.stray_region(&names);
                    open = 0;
                    continue;
                }
                b'{' => open += 1,
                b'%' => names.push(self.slice(self.position + 1, self.name_end(self.position + 1))),
                b'"' if self.string().is_ok() => continue,
                _ => {}
            }
            let next = self.rest().chars().next().map_or(1, char::len_utf8);
            self.advance_to(self.position + self.peek_keyword().map_or(next, str::len));
        }
        names.iter().filter(|_| is_label).for_each(|name| self.values.lose(name));
    }

    /// Whether the op goes on after the `}` that starts this line, which no region's end would.
    fn closes_dictionary(&self) -> bool {
        let line = self.rest().lines().next().unwrap_or_default();
        line[1..].trim_start().starts_with([':', '{', '>', ',', ']'])
    }

    /// Whether an op, a label or the definition of an alias seems to start here.
    fn starts_item(&self) -> bool {
        // One line can hold any number of `{`, so reading all the rest of it for each is quadratic.
        const SHORT_LOOK: usize = 128;
        let (rest, starts_line) = (self.rest(), self.skipped().contains('\n'));
        let end = (SHORT_LOOK..rest.len()).find(|&at| rest.is_char_boundary(at));
        let rest = end.filter(|_| !starts_line).map_or(rest, |end| &rest[..end]);
        let line = rest.lines().next().unwrap_or_default();
        let line = line.split("//").next().unwrap_or_default().trim_end();
        let before_equals = line.split_once('=').map(|(before, _)| before.trim_end());
        let is_names = |text: &str| {
            text.split(',').all(|it| it.trim().starts_with('%') && !it.trim().contains(' '))
        };
        match self.peek() {
            // `%a = %b` continues a list of initial values.
            b'%' => line.split_once('=').is_some_and(|(before, after)| {
                is_names(before) && !after.trim_start().starts_with('%')
            }),
            b'^' => {
                line.split_once(':').is_some_and(|(label, _)| !label.contains('('))
                    || line.contains("):")
            }
            b'"' => line[1..].split_once('"').is_some_and(|(_, after)| after.starts_with('(')),
            b'!' | b'#' => {
                self.regions.is_empty()
                    && before_equals.is_some_and(|it| is_keyword(&it.as_bytes()[1..]))
            }
            _ => self.peek_keyword().is_some_and(|word| {
                let after = line.get(word.len()..).unwrap_or_default();
                let is_key = after.trim_start().starts_with(['=', ',', '}']);
                word.contains('.') && !is_key || self.unprefixed_kind(word).is_some()
            }),
        }
    }

    /// Whether the next `{` opens a region, and not a dictionary.
    fn opens_region(&mut self) -> bool {
        let (position, token_end) = (self.position, self.token_end);
        self.advance_to(position + 1);
        // On the same line, a dotted word is more likely the name of an attribute than a typo.
        let is_unknown = |word: &str| word.contains('.') && self.ir.find_kind(word).is_none();
        let is_key = !self.skipped().contains('\n') && self.peek_keyword().is_some_and(is_unknown);
        let is_region = self.starts_item() && !is_key;
        (self.position, self.token_end) = (position, token_end);
        is_region
    }

    /// Reads a region of an op that has failed, for the sake of its own errors.
    fn stray_region(&mut self, arguments: &[&'a str]) {
        let (mark, dialect, start) = (self.values.mark(), self.default_dialect, self.position);
        arguments.iter().for_each(|name| self.values.lose(name));
        // The op may be a misspelled `func.func`, inside which `return` needs no prefix.
        if self.current_op.dialect == DialectId::Unregistered {
            self.default_dialect = DialectId::Func;
        }
        if let Err(error) = self.region(&[]) {
            self.report(error);
            self.advance_to(self.position.max(start + 1));
        }
        self.values.leave(mark);
        self.default_dialect = dialect;
    }

    /// All errors: the one that MLIR would stop at, and then the others in the order of the text.
    pub(super) fn take_errors(&mut self, others: Option<Error>) -> crate::Result<()> {
        let mut errors = std::mem::take(&mut self.mistakes.errors);
        if errors.is_empty() || self.regions_match() {
            errors.extend(others.iter().flat_map(Error::iter).map(Error::alone));
        } else {
            // Ops have landed in the wrong regions, so what they see and where they stand is noise.
            let first = errors[0].place();
            errors.retain(|it| {
                it.place() == first || !self.mistakes.scope_errors.contains(&it.place())
            });
        }
        if let [_, later @ ..] = &mut errors[..] {
            later.sort_by_key(Error::place);
        }
        errors.dedup_by(|a, b| a.place() == b.place() && a.place() != Place::Unknown);
        Error::all(errors)
    }
}
