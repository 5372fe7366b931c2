//! The extended instruction sets that a module imports.

use spirelet_grammar::{ExtSet, Instruction, Opcode};

use crate::{Error, Id, Inst, InstKind, Module};

/// What an `OpExtInstImport` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Import {
    /// A set that the grammar describes.
    Known(ExtSet),
    /// Another `NonSemantic.*` set. All operands of its instructions are ids.
    UnknownNonSemantic,
}

impl Import {
    /// The set, if the grammar describes it.
    pub fn set(self) -> Option<ExtSet> {
        match self {
            Self::Known(set) => Some(set),
            Self::UnknownNonSemantic => None,
        }
    }

    /// Whether the set's instructions can be dropped without changing the module's meaning.
    pub fn is_non_semantic(self) -> bool {
        self.set().is_none_or(ExtSet::is_non_semantic)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Imports {
    /// With the word offsets of their instructions, in order.
    all: Vec<(usize, Import)>,
    pub(crate) usual: UsualSet,
}

/// The first set that code computes with. Nearly every call is to one of its instructions that are
/// numbered without a gap, and those are found with no search.
#[derive(Debug)]
pub(crate) struct UsualSet {
    id: Id,
    first_number: u32,
    first_kind: InstKind,
    count: u32,
}

impl Default for UsualSet {
    fn default() -> Self {
        Self { id: 0, first_number: 0, first_kind: InstKind::UNKNOWN, count: 0 }
    }
}

impl UsualSet {
    fn new(id: Id, set: ExtSet) -> Self {
        let Some(first) = set.instructions().next() else { return Self::default() };
        let numbers = set.instructions().map(Instruction::number).zip(first.number()..);
        let count = numbers.take_while(|(number, expected)| number == expected).count() as u32;
        Self { id, first_number: first.number(), first_kind: InstKind::of(first), count }
    }

    #[inline]
    pub(crate) fn kind(&self, set: Id, number: u32) -> Option<InstKind> {
        let position = number.wrapping_sub(self.first_number);
        (set == self.id && position < self.count).then(|| self.first_kind.after(position))
    }
}

impl Imports {
    pub(crate) fn add(&mut self, inst: Inst<'_>) -> Result<(), Error> {
        let name = inst.string(2);
        let import = match ExtSet::from_import_name(&name.to_string_lossy()) {
            Some(set) => Import::Known(set),
            None if name.starts_with("NonSemantic.") => Import::UnknownNonSemantic,
            None => return Err(inst.error(format!("unknown extended instruction set \"{name}\""))),
        };
        if let Import::Known(set @ (ExtSet::Glsl | ExtSet::OpenCl)) = import
            && self.usual.id == 0
        {
            self.usual = UsualSet::new(inst.word(1), set);
        }
        self.all.push((inst.offset, import));
        Ok(())
    }
}

impl Module<'_> {
    /// The set that `id` imports, when it is an `OpExtInstImport`.
    #[inline]
    pub fn import(&self, id: Id) -> Option<Import> {
        let imports = &self.imports.all;
        let index = imports.binary_search_by_key(&self.def_offset(id)?, |&(at, _)| at).ok()?;
        Some(imports[index].1)
    }

    /// The grammar's entry for `inst`: the extended instruction where it calls a known one,
    /// otherwise the core instruction.
    #[inline(always)]
    pub fn instruction(&self, inst: Inst<'_>) -> Option<Instruction> {
        self.extended(inst).or_else(|| inst.grammar())
    }

    /// The extended instruction that `inst` calls, if the grammar has it.
    #[inline(always)]
    pub fn extended(&self, inst: Inst<'_>) -> Option<Instruction> {
        if !matches!(inst.opcode(), Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR) {
            return None;
        }
        let &[_, _, _, set, number, ..] = inst.words else { return None };
        let usual = self.imports.usual.kind(set, number);
        usual.map_or_else(|| self.search_set(set, number), InstKind::extended)
    }

    #[inline(never)]
    fn search_set(&self, set: Id, number: u32) -> Option<Instruction> {
        Instruction::extended(self.import(set)?.set()?, number)
    }
}
