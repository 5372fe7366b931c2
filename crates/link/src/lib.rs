//! Linking: several valid binaries become one.
//!
//! The inputs are first joined, section by section and with ids that do not clash, into one binary
//! that is well formed but not yet valid. That binary never changes. Each step only records that
//! one id gives way to another, as an import does to its export and a definition to an equal one,
//! or that an instruction is to be left out. Writing applies both records at the end.

mod entry_points;
mod equal;
mod join;
mod linkage;
mod write;

use hashbrown::HashSet;
use spirelet_ir::{Error, Result};
use spirelet_words::{Id, Inst, Module};

/// What the result of [`link`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkKind {
    /// To run: every import must be resolved, and a module with entry points exports nothing.
    Program,
    /// To link again: exports and unresolved imports stay.
    Library,
}

/// The result of [`link`].
pub struct Linked {
    /// The binary, which has not been verified.
    pub words: Vec<u32>,
    /// A sentence for each entry point that had to take another name.
    pub notes: Vec<String>,
}

/// Combines valid binaries, each given with the name that errors call it.
pub fn link(inputs: &[(String, Vec<u32>)], kind: LinkKind) -> Result<Linked> {
    let (words, origins) = join::join(inputs)?;
    let module = &parse(&words)?;
    let replacements = (0..module.header().bound).collect();
    let (left_out, new_modes) = Default::default();
    let mut linker = Linker { module, origins, replacements, left_out, new_modes };
    linker.merge_globals();
    linker.merge_namesakes();
    linker.resolve_imports(kind)?;
    // Types that have become one can make others equal, even some that stand before them.
    while linker.merge_globals() {}
    linker.merge_functions();
    linker.settle_exports(kind)?;
    linker.localize_workgroup_sizes()?;
    linker.finish_entry_points(&parse(&linker.write())?)
}

/// The first id and the name of an input.
type InputStart<'a> = (Id, &'a str);

struct Linker<'a> {
    /// The inputs, joined.
    module: &'a Module<'a>,
    origins: Vec<InputStart<'a>>,
    /// By id, the one that it gives way to, or else itself.
    replacements: Vec<Id>,
    /// The offsets of the instructions that are not to be written.
    left_out: HashSet<usize>,
    /// Execution modes that no input has.
    new_modes: Vec<u32>,
}

impl<'a> Linker<'a> {
    /// The id that is written in place of `id`.
    fn survivor(&self, mut id: Id) -> Id {
        while !self.stays(id) {
            id = self.replacements[id as usize];
        }
        id
    }

    fn stays(&self, id: Id) -> bool {
        self.replacements[id as usize] == id
    }

    /// The input that `id` came from.
    fn origin(&self, id: Id) -> InputStart<'a> {
        self.origins[self.origins.partition_point(|it| it.0 <= id).saturating_sub(1)]
    }

    fn leave_out(&mut self, inst: Inst<'_>) {
        self.left_out.insert(inst.offset());
    }
}

fn parse(words: &[u32]) -> Result<Module<'_>> {
    Module::parse(words).map_err(|problem| Error::new(problem.message))
}

/// The words of `inst`, with each id replaced by what `new_id` gives for it.
fn renumbered<'a>(
    module: &Module<'a>,
    inst: Inst<'a>,
    mut new_id: impl FnMut(Id) -> Id,
) -> Vec<u32> {
    let mut words = inst.words().to_vec();
    let results = inst.result_type().iter().chain(&inst.result()).count();
    words[1..=results].iter_mut().for_each(|id| *id = new_id(*id));
    module.for_each_operand(inst, |operand| {
        if operand.is_id() {
            words[operand.index] = new_id(operand.word());
        }
    });
    words
}
