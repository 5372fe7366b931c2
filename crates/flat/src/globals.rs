//! All that stands outside functions, in one arena that can grow while it is shared.
//!
//! The globals of the source binary come first, in their order. Types, constants and tags that are
//! added later are interned, and are written only if something uses them. Threads may add them in
//! any order, so no pass may let the order of two added handles decide what it does.

use std::hash::BuildHasher;
use std::ops::Index;
use std::sync::{Mutex, PoisonError};

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use spirelet_grammar::{CapabilitySet, Decoration, ExtSet, Opcode, Version};
use spirelet_words::Str;

use crate::{Arg, GlobalId, Operator, Tags};

/// One instruction outside functions, or the `OpFunction` that starts one.
#[derive(Clone, Debug)]
pub struct Global {
    /// Which instruction it is.
    pub operator: Operator,
    /// Its result type, or [`GlobalId::NONE`].
    pub ty: GlobalId,
    /// Its arguments, which are globals and literals.
    pub args: Box<[Arg]>,
    /// Its names and decorations.
    pub tags: Tags,
}

impl Global {
    pub(crate) fn new(operator: impl Into<Operator>, ty: GlobalId, args: &[Arg]) -> Self {
        Self { operator: operator.into(), ty, args: args.into(), tags: Tags::default() }
    }

    /// Its opcode.
    #[inline]
    pub fn opcode(&self) -> Opcode {
        self.operator.opcode()
    }

    /// One of its arguments, or a literal 0 past the last.
    #[inline]
    pub fn arg(&self, index: usize) -> Arg {
        self.args.get(index).copied().unwrap_or(Arg::Literal(0))
    }

    /// The string that starts at an argument, with each byte that is not UTF-8 written like `\xff`.
    pub fn text(&self, index: usize) -> String {
        let words = Vec::from_iter(self.args.iter().skip(index).map(|arg| arg.literal()));
        Str::read(&words).unwrap_or_default().to_text()
    }

    fn key(&self) -> (Operator, GlobalId, &[Arg]) {
        (self.operator, self.ty, &self.args)
    }
}

/// The globals of a module.
#[derive(Debug)]
pub struct Globals {
    /// The SPIR-V version.
    pub version: Version,
    /// The declared capabilities, and all that they imply.
    pub capabilities: CapabilitySet,
    /// The first `OpExtInstImport` of each set that the grammar knows.
    pub(crate) imports: Vec<(ExtSet, GlobalId)>,
    pub(crate) source: Vec<Global>,
    added: boxcar::Vec<Global>,
    interned: Mutex<HashTable<GlobalId>>,
}

impl Index<GlobalId> for Globals {
    type Output = Global;

    #[inline]
    fn index(&self, id: GlobalId) -> &Global {
        self.source.get(id.index()).unwrap_or_else(|| &self.added[id.index() - self.source.len()])
    }
}

impl Globals {
    /// An arena with `count` blank places for the globals of a binary.
    pub(crate) fn new(version: Version, count: usize) -> Self {
        Self {
            version,
            capabilities: CapabilitySet::new(),
            imports: Vec::new(),
            source: vec![Global::new(Opcode::Nop, GlobalId::NONE, &[]); count],
            added: boxcar::Vec::new(),
            interned: Mutex::default(),
        }
    }

    /// How many globals there are.
    pub fn count(&self) -> usize {
        self.source.len() + self.added.count()
    }

    /// The globals that the binary declared, to change. Types and constants must keep their
    /// meaning, since they are interned.
    pub fn source_mut(&mut self) -> &mut [Global] {
        &mut self.source
    }

    /// The opcode of a global.
    #[inline]
    pub fn opcode(&self, id: GlobalId) -> Opcode {
        self[id].opcode()
    }

    /// The `OpExtInstImport` of a set, if the module has one.
    pub fn import(&self, set: ExtSet) -> Option<GlobalId> {
        self.imports.iter().find(|import| import.0 == set).map(|import| import.1)
    }

    /// The global with this content, which is added if it is new.
    pub fn intern(&self, operator: impl Into<Operator>, ty: GlobalId, args: &[Arg]) -> GlobalId {
        let operator = operator.into();
        self.find_or((operator, ty, args), || self.add(Global::new(operator, ty, args)))
    }

    /// Adds a global that is distinct from every other.
    pub fn add(&self, global: Global) -> GlobalId {
        GlobalId((self.source.len() + self.added.push(global)) as u32)
    }

    /// Offers a global of the source to [`Self::intern`], and returns the first that equals it.
    pub(crate) fn register(&self, id: GlobalId) -> GlobalId {
        self.find_or(self[id].key(), || id)
    }

    fn find_or(
        &self,
        key: (Operator, GlobalId, &[Arg]),
        make: impl FnOnce() -> GlobalId,
    ) -> GlobalId {
        let hash = |key| FixedState::default().hash_one(key);
        let mut interned = self.interned.lock().unwrap_or_else(PoisonError::into_inner);
        let entry =
            interned.entry(hash(key), |&id| self[id].key() == key, |&id| hash(self[id].key()));
        *entry.or_insert_with(make).get()
    }

    /// A list of names or of decorations, for [`Tags`].
    pub fn list(&self, members: &[Arg]) -> GlobalId {
        match members {
            [] => GlobalId::NONE,
            _ => self.intern(Opcode::DecorationGroup, GlobalId::NONE, members),
        }
    }

    /// The names or decorations in such a list.
    pub fn members(&self, list: GlobalId) -> impl Iterator<Item = &Global> {
        self[list].args.iter().map(|member| &self[member.global()])
    }

    /// The decorations in a list, each with the member that it is on and with its parameters.
    pub fn decorations(
        &self,
        list: GlobalId,
    ) -> impl Iterator<Item = (Option<u32>, Decoration, &[Arg])> {
        self.members(list).map(|it| {
            let is_on_member = is_member_decoration(it.opcode());
            let at = usize::from(is_on_member);
            let parameters = it.args.get(at + 1..).unwrap_or_default();
            let member = is_on_member.then(|| it.arg(0).literal());
            (member, Decoration(it.arg(at).literal()), parameters)
        })
    }

    /// The parameters of a decoration that the list puts on the whole of its target.
    pub fn decoration(&self, list: GlobalId, wanted: Decoration) -> Option<&[Arg]> {
        let mut decorations = self.decorations(list);
        decorations.find(|it| it.0.is_none() && it.1 == wanted).map(|it| it.2)
    }

    /// Whether the list has a decoration, on its target or on any member.
    pub fn has_decoration(&self, list: GlobalId, wanted: Decoration) -> bool {
        list != GlobalId::NONE && self.decorations(list).any(|it| it.1 == wanted)
    }
}

pub(crate) fn is_member_decoration(opcode: Opcode) -> bool {
    use Opcode as Op;
    matches!(opcode, Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT)
}
