//! Linking: several modules become one.
//!
//! The inputs are copied side by side, with clashing symbols renamed. Then imports give way to
//! their exports, and equal definitions to the first of them.

mod entry_points;
mod equal;
mod header;
mod linkage;

use hashbrown::{HashMap, HashSet};
use spirelet_dialect::op;
use spirelet_ir::{AttrData, Cursor, Ident, Ir, Op, OpKind, OpState, Result, Type};

use crate::symbols::{Suffixes, Translator, children};

/// One module to link.
#[derive(Clone, Copy)]
pub struct LinkInput<'a> {
    /// What errors call it.
    pub name: &'a str,
    /// The IR that holds it.
    pub ir: &'a Ir,
    /// Its `spirv.module`, which must be valid.
    pub module: Op,
}

/// What the result of [`link`] is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LinkKind {
    /// To run: every import must be resolved, and a module with entry points exports nothing.
    #[default]
    Program,
    /// To link again: exports and unresolved imports stay.
    Library,
}

/// The result of [`link`].
pub struct Linked {
    /// The new `spirv.module`.
    pub module: Op,
    /// A sentence for each entry point that had to take another name.
    pub notes: Vec<String>,
}

/// Combines `inputs` into one new module in `ir`.
pub fn link(ir: &mut Ir, inputs: &[LinkInput<'_>], kind: LinkKind) -> Result<Linked> {
    let mut linker = Linker::new(ir, inputs);
    for index in 0..inputs.len() {
        linker.add(index)?;
    }
    let notes = linker.name_entry_points();
    linker.localize_workgroup_sizes()?;
    // Types may depend on constants, and variables and functions on types.
    let is_constant = |kind| kind != op::mlir::Func && kind != op::mlir::GlobalVariable;
    linker.merge_equal(is_constant);
    linker.resolve_imports(kind)?;
    linker.merge_equal(|kind| !is_constant(kind));
    linker.settle_exports(kind)?;
    linker.restore_names();
    linker.complete_interfaces();
    Ok(Linked { module: linker.module, notes })
}

struct Linker<'a> {
    ir: &'a mut Ir,
    inputs: &'a [LinkInput<'a>],
    module: Op,
    /// The input that each op directly in the module came from.
    origins: HashMap<Op, usize>,
    taken: HashSet<Ident>,
    suffixes: Suffixes,
    /// The name that each renamed symbol had.
    former_names: HashMap<Ident, Ident>,
    /// Each renamed struct, with the struct of an earlier input that has its name.
    namesakes: Vec<(Type, Type)>,
}

impl<'a> Linker<'a> {
    fn new(ir: &'a mut Ir, inputs: &'a [LinkInput<'a>]) -> Self {
        let region = ir.new_region();
        ir.add_block(region, &[]);
        let module = ir.create(&OpState::new(op::mlir::Module).region(region));
        let (origins, taken, suffixes, former_names, namesakes) = Default::default();
        Self { ir, inputs, module, origins, taken, suffixes, former_names, namesakes }
    }

    fn add(&mut self, index: usize) -> Result<()> {
        let input = self.inputs[index];
        let (names, earlier_types) = (self.choose_names(input), self.ir.type_count());
        let mut translator = Translator::new(Some(input.ir), self.ir, names);
        let copy = translator.copy(input.module);
        self.namesakes
            .extend(translator.displaced.iter().filter(|it| it.1.index() < earlier_types));
        let renamed = translator.symbols;
        for (old, op) in
            children(input.ir, input.module).zip(Vec::from_iter(children(self.ir, copy)))
        {
            if let Some(&name) = input.ir.symbol_name(old).and_then(|old| renamed.get(&old)) {
                self.name_symbol(op, name);
            }
            self.append(op, index);
        }
        self.merge_header(copy, index)
    }

    /// The new name of each symbol of `input` whose own is taken.
    fn choose_names(&mut self, input: LinkInput<'_>) -> HashMap<Ident, Ident> {
        let names = children(input.ir, input.module).filter_map(|op| input.ir.symbol_name(op));
        let names = names.map(|name| (name, self.ir.ident(input.ir.bytes(name))));
        let clashing = Vec::from_iter(names.filter(|&(_, wanted)| !self.taken.insert(wanted)));
        let rename = |(name, wanted)| loop {
            let other = self.suffixes.next(self.ir, wanted);
            if self.taken.insert(other) {
                self.former_names.insert(other, wanted);
                return (name, other);
            }
        };
        clashing.into_iter().map(rename).collect()
    }

    fn append(&mut self, op: Op, input: usize) {
        if let Some(body) = self.ir.body(self.module) {
            self.ir.insert(op, Cursor::End(body));
            self.origins.insert(op, input);
        }
    }

    fn name_symbol(&mut self, op: Op, name: Ident) {
        let name = self.ir.intern_attr(AttrData::String(name));
        self.ir.set_attr(op, "sym_name", name);
    }

    /// Gives a renamed symbol its name back if the symbol that had it is gone.
    fn restore_names(&mut self) {
        let symbols = Vec::from_iter(self.symbols());
        let mut taken: HashSet<Ident> = symbols.iter().map(|symbol| symbol.0).collect();
        let mut restored = HashMap::new();
        for (name, op) in symbols {
            if let Some(&former) = self.former_names.get(&name).filter(|&&it| taken.insert(it)) {
                self.name_symbol(op, former);
                restored.insert(name, former);
            }
        }
        Translator::new(None, self.ir, restored).update(self.module);
    }

    fn symbols(&self) -> impl Iterator<Item = (Ident, Op)> {
        children(self.ir, self.module).filter_map(|op| Some((self.ir.symbol_name(op)?, op)))
    }

    fn ops_of_kind(&self, kind: OpKind) -> Vec<Op> {
        children(self.ir, self.module).filter(|&op| self.ir.kind(op) == kind).collect()
    }

    /// The name of the input that an op came from.
    fn origin(&self, op: Op) -> &'a str {
        self.inputs[self.origins[&op]].name
    }
}
