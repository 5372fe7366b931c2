//! Guessing which entity of the new module is which of the old.
//!
//! Declarations that are unmistakable, by their content or by their name, are paired first. The lines
//! of each pair are aligned, and every aligned line votes for matching the entities that stand in
//! the same places. A match between two symbols pairs their declarations in turn, so that nameless
//! twins are told apart by how they are used. What is left over is paired by ever looser likeness.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use hashbrown::HashMap;

use crate::Both;
use crate::align::common;
use crate::listing::{Declaration, Entity, ListedLine, Listing};

/// How alike two lines must be to align, from the strictest. Each level works in the gaps that the
/// one before it left, and its votes count for less.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    /// The same computation, all the way back through their operands.
    Computation,
    /// The same shape, with operands that are defined by lines of the same shape.
    Operands,
    Shape,
    Op,
}

const LEVELS: [Likeness; 4] =
    [Likeness::Computation, Likeness::Operands, Likeness::Shape, Likeness::Op];

pub struct Matching<'a> {
    pub sides: &'a Both<Listing<'a>>,
    /// For each side, the other side's counterpart of each entity that has one.
    pub entities: Both<HashMap<Entity, Entity>>,
    /// The same for declarations.
    pub declarations: Both<Vec<Option<usize>>>,
    /// The pairs of declarations whose lines have not voted yet.
    pending: VecDeque<Both<usize>>,
}

impl<'a> Matching<'a> {
    pub fn compute(sides: &'a Both<Listing<'a>>) -> Self {
        let declarations = sides.each_ref().map(|side| vec![None; side.declarations.len()]);
        let (entities, pending) = Default::default();
        let mut matching = Self { sides, entities, declarations, pending };
        matching.pair_unique(Self::content_key);
        matching.pair_unique(Self::name_key);
        matching.settle();
        for key in [Self::content_key, Self::heading_key, Self::name_key] {
            matching.pair_in_order(key);
        }
        // These find a function that has a new name, and that nothing calls.
        for key in [Self::body_key, Self::op_key] {
            matching.pair_unique(key);
            matching.settle();
        }
        matching
    }

    fn content_key(&self, side: usize, declaration: &Declaration) -> u64 {
        hash(self.keys(side, declaration, Likeness::Computation))
    }

    fn heading_key(&self, _: usize, declaration: &Declaration) -> u64 {
        hash(declaration.lines[0].shape)
    }

    fn body_key(&self, _: usize, declaration: &Declaration) -> u64 {
        let body = Vec::from_iter(declaration.lines[1..].iter().map(|line| line.shape));
        hash((declaration.lines[0].op, body))
    }

    fn op_key(&self, _: usize, declaration: &Declaration) -> u64 {
        hash(declaration.lines[0].op)
    }

    fn name_key(&self, side: usize, declaration: &Declaration) -> u64 {
        let (listing, first) = (&self.sides[side], &declaration.lines[0]);
        // An alias goes by the name of its struct, and a statement by that of its subject.
        let mut names = first.mentions.iter().take(2).map(|it| listing.source_name(it.entity));
        hash((first.op, names.find(|name| !name.is_empty())))
    }

    /// The declarations with no counterpart yet that share each key, users before what they use.
    fn groups(&self, key: fn(&Self, usize, &Declaration) -> u64) -> Vec<Both<Vec<usize>>> {
        let (mut groups, mut numbers) = (Vec::<Both<Vec<usize>>>::new(), HashMap::new());
        for (side, listing) in self.sides.iter().enumerate() {
            for (index, declaration) in listing.declarations.iter().enumerate().rev() {
                if self.declarations[side][index].is_none() {
                    let number =
                        *numbers.entry(key(self, side, declaration)).or_insert(groups.len());
                    groups.resize_with(numbers.len(), Default::default);
                    groups[number][side].push(index);
                }
            }
        }
        groups
    }

    fn pair_unique(&mut self, key: fn(&Self, usize, &Declaration) -> u64) {
        for [old, new] in self.groups(key) {
            if let (&[old], &[new]) = (&old[..], &new[..]) {
                self.pair([old, new]);
            }
        }
    }

    fn pair_in_order(&mut self, key: fn(&Self, usize, &Declaration) -> u64) {
        for [old, new] in self.groups(key) {
            let mut new = new.into_iter();
            for old in old {
                if self.declarations[0][old].is_none()
                    && let Some(new) = new.find(|&it| self.declarations[1][it].is_none())
                {
                    self.pair([old, new]);
                    self.settle();
                }
            }
        }
    }

    fn pair(&mut self, pair @ [old, new]: Both<usize>) {
        (self.declarations[0][old], self.declarations[1][new]) = (Some(new), Some(old));
        if let [Some(old), Some(new)] = self.declared(pair).map(|it| it.entity) {
            self.join([old, new]);
        }
        self.pending.push_back(pair);
    }

    fn join(&mut self, [old, new]: Both<Entity>) {
        self.entities[0].insert(old, new);
        self.entities[1].insert(new, old);
    }

    fn declared(&self, pair: Both<usize>) -> Both<&'a Declaration> {
        [0, 1].map(|side| &self.sides[side].declarations[pair[side]])
    }

    /// Lets the lines of each new pair vote, until no match pairs any more declarations.
    fn settle(&mut self) {
        while let Some(pair) = self.pending.pop_front() {
            // Variables and symbols are matched first. Knowing them tells apart the lines that use
            // them, so the values are matched by a second vote.
            let (mut ranking, waiting) = (self.ranking(pair), self.pending.len());
            let declared = &self.sides[0].declared_by;
            for &entities in ranking.iter().filter(|[old, _]| declared.contains_key(old)) {
                self.try_match(entities);
            }
            if self.pending.len() > waiting {
                ranking = self.ranking(pair);
            }
            ranking.into_iter().for_each(|entities| self.try_match(entities));
        }
    }

    /// The matches that the lines of two declarations vote for, from the likeliest.
    fn ranking(&self, pair: Both<usize>) -> Vec<Both<Entity>> {
        let mut votes = Vec::from_iter(self.votes(self.declared(pair)));
        votes.sort_unstable_by_key(|&(entities, count)| (Reverse(count), entities));
        votes.into_iter().map(|(entities, _)| entities).collect()
    }

    fn try_match(&mut self, entities: Both<Entity>) {
        let kinds = [0, 1].map(|side| self.sides[side].lexed.kind(entities[side]));
        let is_taken = |side: usize| self.entities[side].contains_key(&entities[side]);
        if kinds[0] != kinds[1] || is_taken(0) || is_taken(1) {
            return;
        }
        match [0, 1].map(|side| self.sides[side].declared_by.get(&entities[side]).copied()) {
            [None, None] => self.join(entities),
            [Some(old), Some(new)]
                if self.declarations[0][old].or(self.declarations[1][new]).is_none() =>
            {
                self.pair([old, new]);
            }
            _ => {}
        }
    }

    fn votes(&self, pair: Both<&Declaration>) -> HashMap<Both<Entity>, u32> {
        let mut votes = HashMap::new();
        let mut gaps = vec![pair.map(|it| 0..it.lines.len())];
        for (level, weight) in LEVELS.into_iter().zip([8, 4, 2, 1]) {
            let keys = [0, 1].map(|side| self.keys(side, pair[side], level));
            for [mut old, mut new] in std::mem::take(&mut gaps) {
                let starts = [old.start, new.start];
                for found in common([keys[0][old.clone()].iter(), keys[1][new.clone()].iter()]) {
                    let at = [0, 1].map(|side| starts[side] + found[side]);
                    vote([0, 1].map(|side| &pair[side].lines[at[side]]), weight, &mut votes);
                    gaps.push([old.start..at[0], new.start..at[1]]);
                    (old.start, new.start) = (at[0] + 1, at[1] + 1);
                }
                gaps.push([old, new]);
            }
            gaps.retain(|[old, new]| !old.is_empty() && !new.is_empty());
            if gaps.is_empty() {
                break;
            }
        }
        votes
    }

    /// For each line, a number that lines of this likeness share.
    fn keys(&self, side: usize, declaration: &Declaration, level: Likeness) -> Vec<u64> {
        let listing = &self.sides[side];
        let mut defined = HashMap::new();
        let key = |line: &ListedLine| {
            let describe = |entity: Entity| match self.entities[side].get(&entity) {
                Some(&other) => hash([entity, other][side]),
                None => defined.get(&entity).copied().unwrap_or_else(|| {
                    let declared = listing.declared_by.get(&entity);
                    hash(declared.map(|&it| listing.declarations[it].lines[0].shape))
                }),
            };
            let uses = line.mentions[..line.ordered].iter().filter(|it| !it.defines);
            let key = match level {
                Likeness::Op => return hash(line.op),
                Likeness::Shape => return hash(line.shape),
                _ => uses.fold(hash(line.shape), |key, it| hash((key, describe(it.entity)))),
            };
            let origin = if level == Likeness::Computation { key } else { line.shape.into() };
            let results = line.mentions.iter().filter(|it| it.defines).zip(0u32..);
            defined.extend(results.map(|(it, number)| (it.entity, hash((origin, number)))));
            key
        };
        declaration.lines.iter().map(key).collect()
    }
}

/// A use outweighs a definition: of two equal instructions, the old one is that with the old uses.
fn vote(lines: Both<&ListedLine>, weight: u32, votes: &mut HashMap<Both<Entity>, u32>) {
    for (defines, worth) in [(true, 3), (false, 4)] {
        let [old, new] = lines.map(|line| {
            line.mentions[..line.ordered].iter().filter(move |it| it.defines == defines)
        });
        for (old, new) in old.zip(new) {
            *votes.entry([old.entity, new.entity]).or_default() += weight * worth;
        }
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
