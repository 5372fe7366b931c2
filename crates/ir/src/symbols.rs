//! Finding the op that a symbol names.

use hashbrown::HashMap;

use crate::{Attr, AttrData, Ident, Ir, Op, Traits};

/// The symbols defined directly inside one op.
#[derive(Clone, Debug, Default)]
pub struct SymbolTable {
    symbols: HashMap<Ident, Op>,
    /// The next suffix that [`fresh_name`](Self::fresh_name) tries for each taken name.
    suffixes: HashMap<Ident, u32>,
}

impl SymbolTable {
    /// Indexes the ops directly inside `table`. Of two with one name, the first counts.
    pub fn new(ir: &Ir, table: Op) -> Self {
        let mut symbols = HashMap::new();
        for op in ir.body_ops(table) {
            if let Some(name) = ir.symbol_name(op) {
                symbols.entry(name).or_insert(op);
            }
        }
        Self { symbols, suffixes: HashMap::new() }
    }

    /// The op that defines `name`.
    pub fn get(&self, name: Ident) -> Option<Op> {
        self.symbols.get(&name).copied()
    }

    /// Records that `op` defines `name`.
    pub fn insert(&mut self, name: Ident, op: Op) {
        self.symbols.insert(name, op);
    }

    /// Forgets `name`.
    pub fn remove(&mut self, name: Ident) {
        self.symbols.remove(&name);
    }

    /// `wanted` if it is free, and otherwise the first free one of `wanted_0`, `wanted_1`, ...
    pub fn fresh_name(&mut self, ir: &mut Ir, wanted: Ident) -> Ident {
        let mut name = wanted;
        while self.symbols.contains_key(&name) {
            let suffix = self.suffixes.entry(wanted).or_default();
            name = ir.ident([ir.bytes(wanted), format!("_{suffix}").as_bytes()].concat());
            *suffix += 1;
        }
        name
    }
}

/// Every symbol table in and around an op.
#[derive(Clone, Debug, Default)]
pub struct SymbolTables(HashMap<Op, SymbolTable>);

impl SymbolTables {
    /// Indexes the tables around `root`, and those nested directly in one another inside it.
    pub fn new(ir: &Ir, root: Op) -> Self {
        let is_table = |op: &Op| ir.has_trait(*op, Traits::SYMBOL_TABLE);
        let mut tables = Self::default();
        for outer in ir.ancestors(root).skip(1).filter(is_table) {
            tables.add(ir, outer);
        }
        let mut pending = Vec::from_iter(Some(root).filter(is_table));
        while let Some(table) = pending.pop() {
            tables.add(ir, table);
            pending.extend(ir.body_ops(table).filter(is_table));
        }
        tables
    }

    pub(crate) fn add(&mut self, ir: &Ir, table: Op) -> &SymbolTable {
        self.0.entry(table).or_insert_with(|| SymbolTable::new(ir, table))
    }

    /// The op that the attribute `symbol` names, seen from the nearest table around `user`.
    pub fn resolve(&self, ir: &Ir, user: Op, symbol: Attr) -> Option<Op> {
        let AttrData::Symbol { root, nested } = ir.attr_data(symbol) else { return None };
        let outer = self.find(ir, user, *root)?;
        nested.iter().try_fold(outer, |op, &name| self.0.get(&op)?.get(name))
    }

    /// The op called `name` in the nearest table around `user`.
    pub fn find(&self, ir: &Ir, user: Op, name: Ident) -> Option<Op> {
        let table =
            ir.ancestors(user).skip(1).find(|&op| ir.has_trait(op, Traits::SYMBOL_TABLE))?;
        self.0.get(&table)?.get(name)
    }
}
