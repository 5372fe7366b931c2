//! Names and decorations by target, with decoration groups expanded.

use std::sync::OnceLock;

use spirelet_grammar::limits::EXPANDED_DECORATIONS;
use spirelet_grammar::{BuiltIn, Decoration, Opcode};

use crate::{Error, Id, Inst, Module, Str};

/// One decoration on an id or on a struct member.
#[derive(Clone, Copy, Debug)]
pub struct Decorated<'a> {
    /// The decorated id.
    pub target: Id,
    /// The member's index, for a decoration on a struct member.
    pub member: Option<u32>,
    /// Which decoration it is.
    pub decoration: Decoration,
    /// The words of its parameters.
    pub parameters: &'a [u32],
    /// The instruction that spells it. For one that came through a group, that decorates the group.
    pub inst: Inst<'a>,
}

impl Decorated<'_> {
    /// The first parameter, or 0.
    pub fn value(&self) -> u32 {
        self.parameters.first().copied().unwrap_or(0)
    }

    /// Whether it makes its target this built-in.
    pub fn is_built_in(&self, built_in: BuiltIn) -> bool {
        self.decoration == Decoration::BuiltIn && self.value() == built_in.0
    }
}

/// An id, or one of its members.
type Key = (Id, Option<u32>);

#[derive(Debug, Default)]
pub(crate) struct Annotations<'a> {
    /// In the order written.
    names: Vec<Inst<'a>>,
    /// Each name's key and index, sorted. Most valid modules are never asked for a name.
    names_by_key: OnceLock<Vec<(Key, u32)>>,
    /// Sorted by key, and by position within a key.
    decorations: Vec<Decorated<'a>>,
    /// By id, where its decorations start and end. Most pages of it stay untouched.
    runs: Vec<[u32; 2]>,
    group_uses: Vec<Inst<'a>>,
}

impl<'a> Annotations<'a> {
    #[inline]
    pub(crate) fn add(&mut self, inst: Inst<'a>) {
        match inst.opcode() {
            Opcode::Name | Opcode::MemberName => self.names.push(inst),
            Opcode::Decorate | Opcode::DecorateId | Opcode::DecorateString => {
                self.decorate(inst, None)
            }
            Opcode::MemberDecorate | Opcode::MemberDecorateString | Opcode::MemberDecorateIdEXT => {
                self.decorate(inst, inst.get(2));
            }
            Opcode::GroupDecorate | Opcode::GroupMemberDecorate => self.group_uses.push(inst),
            _ => {}
        }
    }

    fn decorate(&mut self, inst: Inst<'a>, member: Option<u32>) {
        let at = 2 + usize::from(member.is_some());
        let (decoration, parameters) = (Decoration(inst.word(at)), inst.words_from(at + 1));
        self.decorations.push(Decorated {
            target: inst.word(1),
            member,
            decoration,
            parameters,
            inst,
        });
    }

    pub(crate) fn finish(&mut self, bound: Id) -> Result<(), Error> {
        self.sort(bound);
        let mut expanded = Vec::new();
        for &inst in &self.group_uses {
            let group = self.between((inst.word(1), None), (inst.word(1), None));
            let stride = if inst.opcode() == Opcode::GroupDecorate { 1 } else { 2 };
            for target in inst.words_from(2).chunks_exact(stride) {
                let (target, member) = (target[0], target.get(1).copied());
                expanded.extend(group.iter().map(|&decorated| Decorated {
                    target,
                    member,
                    ..decorated
                }));
                if expanded.len() > EXPANDED_DECORATIONS {
                    return Err(inst.error(format!(
                        "decoration groups expand to more than the limit of {EXPANDED_DECORATIONS} decorations"
                    )));
                }
            }
        }
        if !expanded.is_empty() {
            self.decorations.append(&mut expanded);
            self.sort(bound);
        }
        Ok(())
    }

    fn sort(&mut self, bound: Id) {
        self.decorations.sort_by_cached_key(key_of);
        let last = self.decorations.last().map_or(0, |it| it.target.saturating_add(1));
        self.runs = vec![[0; 2]; last.min(bound) as usize];
        let mut start = 0;
        for run in self.decorations.chunk_by(|a, b| a.target == b.target) {
            let end = start + run.len() as u32;
            if let Some(entry) = self.runs.get_mut(run[0].target as usize) {
                *entry = [start, end];
            }
            start = end;
        }
    }

    /// The decorations from one key to another of the same id.
    #[inline]
    fn between(&self, first: Key, last: Key) -> &[Decorated<'a>] {
        let run = match self.runs.get(first.0 as usize) {
            Some(&[start, end]) => &self.decorations[start as usize..end as usize],
            // A broken module may decorate an id past its bound.
            None if self.decorations.last().is_some_and(|it| it.target >= first.0) => {
                &self.decorations[..]
            }
            None => &[],
        };
        let rest = &run[run.partition_point(|d| key_of(d) < first)..];
        match rest.first() {
            Some(next) if key_of(next) <= last => {
                &rest[..rest.partition_point(|d| key_of(d) <= last)]
            }
            _ => &[],
        }
    }

    fn name(&self, key: Key) -> Option<Str<'a>> {
        let sorted = self.names_by_key.get_or_init(|| {
            let member =
                |inst: &Inst<'_>| inst.get(2).filter(|_| inst.opcode() == Opcode::MemberName);
            let keys = self.names.iter().map(|inst| (inst.word(1), member(inst)));
            let mut sorted = Vec::from_iter(keys.zip(0..));
            sorted.sort_unstable();
            sorted
        });
        let (found, index) = *sorted.get(sorted.partition_point(|&(other, _)| other < key))?;
        (found == key).then(|| self.names[index as usize].string(2 + usize::from(key.1.is_some())))
    }
}

fn key_of(decorated: &Decorated<'_>) -> Key {
    (decorated.target, decorated.member)
}

impl<'a> Module<'a> {
    /// The first `OpName` of `id`.
    pub fn name(&self, id: Id) -> Option<Str<'a>> {
        self.annotations.name((id, None))
    }

    /// The first `OpMemberName` of a struct's member.
    pub fn member_name(&self, id: Id, member: u32) -> Option<Str<'a>> {
        self.annotations.name((id, Some(member)))
    }

    /// Every decoration, sorted by target and then member. Groups keep their own as well.
    pub fn all_decorations(&self) -> &[Decorated<'a>] {
        &self.annotations.decorations
    }

    /// The decorations on `id` itself, in the order written.
    pub fn decorations(&self, id: Id) -> &[Decorated<'a>] {
        self.annotations.between((id, None), (id, None))
    }

    /// The decorations on one member of a struct, in the order written.
    pub fn member_decorations(&self, id: Id, member: u32) -> &[Decorated<'a>] {
        self.annotations.between((id, Some(member)), (id, Some(member)))
    }

    /// The decorations on all members of a struct, sorted by member.
    pub fn all_member_decorations(&self, id: Id) -> &[Decorated<'a>] {
        self.annotations.between((id, Some(0)), (id, Some(u32::MAX)))
    }

    /// The first parameter of a decoration on `id` (0 when it takes none), if `id` has it.
    pub fn decoration(&self, id: Id, decoration: Decoration) -> Option<u32> {
        find(self.decorations(id), decoration)
    }

    /// As [`Self::decoration`], for a struct's member.
    pub fn member_decoration(&self, id: Id, member: u32, decoration: Decoration) -> Option<u32> {
        find(self.member_decorations(id, member), decoration)
    }

    /// Whether `id` itself has a decoration.
    pub fn has_decoration(&self, id: Id, decoration: Decoration) -> bool {
        self.decoration(id, decoration).is_some()
    }
}

fn find(list: &[Decorated<'_>], decoration: Decoration) -> Option<u32> {
    list.iter().find(|decorated| decorated.decoration == decoration).map(Decorated::value)
}
