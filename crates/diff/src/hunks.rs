//! Comparing the lines of matched declarations, and wording the changes.

use spirelet_tokens::TokenKind;

use crate::Both;
use crate::align::common;
use crate::listing::{Entity, ListedLine, ShapeId};
use crate::matching::Matching;

/// How many unchanged lines are shown on each side of a change.
const CONTEXT: usize = 3;

/// One line of a hunk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DiffLine {
    /// Both modules have it.
    Kept(String),
    /// Only the old one has it.
    Removed(String),
    /// Only the new one has it. It is written with the old one's names, and a numbered value or a
    /// block that has no counterpart there ends in `'`.
    Added(String),
}

/// Changes that lie close together in one declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    /// The line of each text at which it starts, from 1, or 0 where it has no line.
    pub starts: [usize; 2],
    /// The function or type that it is in, unless it shows that name itself.
    pub within: Option<String>,
    /// Its lines.
    pub lines: Vec<DiffLine>,
}

/// The hunks, in the order of the old text. A new declaration follows the one that it follows.
pub fn hunks(matching: &Matching<'_>) -> Vec<Hunk> {
    let old = matching.declarations[0].iter().enumerate();
    let mut pairs = Vec::from_iter(old.map(|(old, &new)| (Some(old), [Some(old), new])));
    let mut place = None;
    for (new, &old) in matching.declarations[1].iter().enumerate() {
        place = old.or(place);
        pairs.extend(old.is_none().then_some((place, [None, Some(new)])));
    }
    pairs.sort_by_key(|&(place, _)| place);
    let compare = |(_, pair): (_, Both<Option<usize>>)| {
        let lines =
            |side: usize| pair[side].map(|it| &matching.sides[side].declarations[it].lines[..]);
        let owner = |side: usize| {
            let listing = &matching.sides[side];
            listing.declarations[pair[side]?].owner.map(|it| listing.lexed.spelled(it))
        };
        matching.compare([0, 1].map(|side| lines(side).unwrap_or_default()), owner(0).or(owner(1)))
    };
    pairs.into_iter().flat_map(compare).collect()
}

impl Matching<'_> {
    fn compare(&self, lines: Both<&[ListedLine]>, owner: Option<&str>) -> Vec<Hunk> {
        let meanings = |side: usize| lines[side].iter().map(move |line| self.meaning(side, line));
        let (mut rows, mut next) = (Vec::<Both<Option<usize>>>::new(), [0, 0]);
        for [old, new] in common([0, 1].map(meanings)).into_iter().chain([lines.map(<[_]>::len)]) {
            rows.extend((next[0]..old).map(|it| [Some(it), None]));
            rows.extend((next[1]..new).map(|it| [None, Some(it)]));
            rows.push([Some(old), Some(new)]);
            next = [old + 1, new + 1];
        }
        rows.pop();
        let changes = Vec::from_iter((0..rows.len()).filter(|&at| rows[at].contains(&None)));
        let hunk = |changes: &[usize]| {
            let start = changes[0].saturating_sub(CONTEXT);
            let rows = &rows[start..rows.len().min(changes[changes.len() - 1] + 1 + CONTEXT)];
            let first_line = |side: usize| {
                let first = rows.iter().find_map(|row| row[side]);
                first.map_or(0, |it| {
                    self.sides[side].lexed.tokens[lines[side][it].tokens.start].line + 1
                })
            };
            let word = |row: &Both<Option<usize>>| match *row {
                [Some(old), Some(_)] => DiffLine::Kept(self.text(0, &lines[0][old])),
                [Some(old), None] => DiffLine::Removed(self.text(0, &lines[0][old])),
                [None, new] => DiffLine::Added(self.text(1, &lines[1][new.unwrap_or_default()])),
            };
            let name =
                lines[0].first().and_then(|line| line.mentions.first()).filter(|_| start > 0);
            Hunk {
                starts: [0, 1].map(first_line),
                within: name
                    .map(|it| self.sides[0].lexed.spelled(it.entity))
                    .or(owner)
                    .map(Into::into),
                lines: rows.iter().map(word).collect(),
            }
        };
        changes.chunk_by(|first, second| second - first <= 2 * CONTEXT + 1).map(hunk).collect()
    }

    /// What two lines have in common exactly when they are equal.
    fn meaning(&self, side: usize, line: &ListedLine) -> (ShapeId, Vec<(usize, Entity)>) {
        let identity = |entity| match self.entities[side].get(&entity) {
            Some(&old) if side == 1 => (0, old),
            _ => (side, entity),
        };
        let mut entities = Vec::from_iter(line.mentions.iter().map(|it| identity(it.entity)));
        entities[line.ordered..].sort_unstable();
        (line.shape, entities)
    }

    fn text(&self, side: usize, line: &ListedLine) -> String {
        let lexed = &self.sides[side].lexed;
        let mut text = String::new();
        for at in line.tokens.clone() {
            let space = lexed.space_before(at);
            text += space.rsplit('\n').next().unwrap_or(space);
            match self.sides[side].shorthand(at) {
                Some(short) if short.kind == TokenKind::Symbol => {
                    let symbol = short.op.clone().find(|&it| lexed.kind(it) == Some(short.kind));
                    text += &self.spelling(side, symbol.unwrap_or(at));
                }
                Some(short) => text += &short.text,
                None => text += &self.spelling(side, at),
            }
        }
        text
    }

    /// A token of the new side is spelled as its counterpart is, unless the source renamed it.
    fn spelling(&self, side: usize, token: usize) -> String {
        let ([old, new], own) = (self.sides, self.sides[side].lexed.spelled(token));
        let Some(entity) = self.sides[side].entity(token) else { return own.into() };
        match self.entities[side].get(&entity) {
            _ if side == 0 && own.starts_with('%') => old.lexed.spelled(entity).into(),
            _ if side == 0 => own.into(),
            Some(&other) if old.source_name(other) == new.source_name(entity) => {
                own.replacen(new.lexed.bare(token), old.lexed.bare(other), 1)
            }
            None if new.source_name(entity).is_empty() && own.starts_with(['%', '^']) => {
                format!("{own}'")
            }
            _ if own.starts_with('%') => new.lexed.spelled(entity).into(),
            _ => own.into(),
        }
    }
}
