//! The structure that every op must have, and the order in which dialect rules run.
//!
//! The order is MLIR's, so that the first error is the same one: an op, the ops inside it, its
//! regions, its symbols, and last of all dominance.

use std::collections::BTreeSet;

use crate::{
    Attr, Block, BlockDominators, DialectId, Error, Ir, Op, Region, Result, SymbolTables, Traits,
    Value, deeper,
};

/// Checks `root` and all inside it. Each function reports only its first error.
pub fn verify(ir: &Ir, root: Op) -> Result<()> {
    Verifier::new(ir, root, false).run(root)
}

/// Checks `root` and all inside it, and reports every op that is wrong.
pub fn verify_exhaustively(ir: &Ir, root: Op) -> Result<()> {
    Verifier::new(ir, root, true).run(root)
}

/// Checks the ops of a text that has lost others to syntax errors, by the rules that no such loss
/// can break. So it passes over what is inside regions or at the end of edges, and over ops that
/// use a lost value.
pub(crate) fn verify_surviving(ir: &Ir, root: Op, has_every_symbol: bool) -> Result<()> {
    let is_defined = |&value: &Value| {
        ir.defining_block(value).is_some_and(|block| ir.block_region(block).is_some())
    };
    let is_whole = |&op: &Op| {
        ir.regions(op).is_empty()
            && ir.successor(op, 0).is_none()
            && ir.operands(op).iter().all(is_defined)
    };
    let broken = |op: Op| {
        let has_rules = is_whole(&op) || ir.symbol_name(op).is_some();
        has_rules.then(|| own_rules(ir, op).err().map(|error| (op, error.at(ir.place(op)))))?
    };
    let (failed, mut errors): (Vec<Op>, Vec<Error>) = ir.walk(root).filter_map(broken).unzip();
    if has_every_symbol && failed.iter().all(|&op| ir.symbol_name(op).is_none()) {
        let (symbols, failed) = (SymbolTables::new(ir, root), BTreeSet::from_iter(failed));
        for op in ir.walk(root).filter(|op| is_whole(op) && !failed.contains(op)) {
            let outcome = ir.def(op).verify_symbols.map(|rule| rule(ir, op, &symbols));
            errors.extend(outcome.and_then(Result::err).map(|error| error.at(ir.place(op))));
        }
    }
    Error::all(errors)
}

struct Verifier<'a> {
    ir: &'a Ir,
    exhaustive: bool,
    symbols: SymbolTables,
    /// The ops whose symbol rule waits for the end of their table.
    symbol_users: Vec<Op>,
    /// Whether an op that defines a symbol is wrong, so that no rule may look a symbol up.
    has_unsound_symbol: bool,
    errors: Vec<Error>,
}

impl<'a> Verifier<'a> {
    fn new(ir: &'a Ir, root: Op, exhaustive: bool) -> Self {
        let symbols = SymbolTables::new(ir, root);
        Self {
            ir,
            exhaustive,
            symbols,
            symbol_users: Vec::new(),
            has_unsound_symbol: false,
            errors: Vec::new(),
        }
    }

    fn run(mut self, root: Op) -> Result<()> {
        if self.op(root) && self.symbol_uses(0) {
            let mut scopes = Scopes::new(self.ir);
            let outcome = scopes.regions(root);
            self.record(root, outcome);
        }
        Error::all(self.errors)
    }

    #[inline]
    fn record(&mut self, op: Op, outcome: Result<()>) -> bool {
        outcome.map_err(|error| self.errors.push(error.at(self.ir.place(op)))).is_ok()
    }

    /// Whether the op and all inside it are sound.
    fn op(&mut self, op: Op) -> bool {
        let (ir, def) = (self.ir, self.ir.def(op));
        if !self.record(op, own_rules(ir, op)) {
            self.has_unsound_symbol |= ir.symbol_name(op).is_some();
            return false;
        }
        if def.verify_symbols.is_some() {
            self.symbol_users.push(op);
        }
        if ir.regions(op).is_empty() {
            return true;
        }
        let first_user = self.symbol_users.len();
        let sound = deeper(|| self.contents(op))
            && self.record(op, def.verify_regions.map_or(Ok(()), |rule| rule(ir, op)));
        if !def.traits.has(Traits::SYMBOL_TABLE) {
            return sound;
        }
        let goes_on = sound || self.exhaustive && !self.has_unsound_symbol;
        let sound = goes_on && self.unique_symbols(op) && self.symbol_uses(first_user) && sound;
        self.symbol_users.truncate(first_user);
        sound
    }

    fn contents(&mut self, op: Op) -> bool {
        let ir = self.ir;
        let mut sound = true;
        for &block in ir.regions(op).iter().flat_map(|&region| ir.blocks(region)) {
            for inner in ir.ops(block) {
                if sound || self.exhaustive || ir.has_trait(inner, Traits::ISOLATED) {
                    sound &= self.op(inner);
                }
            }
            if sound || self.exhaustive {
                sound &= self.record(op, block_end(ir, op, block));
            }
        }
        sound
    }

    fn unique_symbols(&mut self, table: Op) -> bool {
        let ir = self.ir;
        let symbols = self.symbols.add(ir, table);
        let repeated = ir.body(table).into_iter().flat_map(|body| ir.ops(body)).find_map(|op| {
            ir.symbol_name(op).filter(|&name| symbols.get(name) != Some(op)).map(|name| (op, name))
        });
        let Some((op, name)) = repeated else { return true };
        let error = ir.error(op, format!("defines {} a second time", ir.symbol_text(name)));
        self.record(op, Err(error.with_help("give one of the two another name")))
    }

    fn symbol_uses(&mut self, first: usize) -> bool {
        let mut sound = true;
        for op in self.symbol_users.split_off(first) {
            if let Some(rule) = self.ir.def(op).verify_symbols.filter(|_| sound || self.exhaustive)
            {
                sound &= self.record(op, rule(self.ir, op, &self.symbols));
            }
        }
        sound
    }
}

/// The rules that look at no op inside `op`.
#[inline]
fn own_rules(ir: &Ir, op: Op) -> Result<()> {
    let def = ir.def(op);
    for &(name, value) in ir.entries(ir.attrs(op)) {
        if ir.bytes(name).contains(&b'.') {
            let name = ir.text(name);
            if let Some(rule) = ir.dialect_of(&name).and_then(|dialect| dialect.verify_attr) {
                rule(ir, op, &name, value)?;
            }
        } else if let list @ (b"arg_attrs" | b"res_attrs") = ir.bytes(name) {
            signature_attrs(ir, op, value, list == b"arg_attrs")?;
        }
    }
    let branches = ir.successor(op, 0).is_some();
    if (branches || def.traits.has(Traits::TERMINATOR)) && ir.next_op(op).is_some() {
        return Err(ir.error(op, "ends a block, but more ops follow it"));
    }
    if branches {
        edges(ir, op)?;
    }
    def.verify.map_or(Ok(()), |rule| rule(ir, op))
}

/// Shows each dialect its attributes on a function's arguments, or on its results.
fn signature_attrs(ir: &Ir, op: Op, dicts: Attr, on_arguments: bool) -> Result<()> {
    let signature =
        ir.attr(op, "function_type").and_then(|it| ir.as_function_type(ir.as_type(it)?));
    let (Some((inputs, results)), Some(dicts)) = (signature, ir.as_array(dicts)) else {
        return Ok(());
    };
    for (&dict, &ty) in dicts.iter().zip(if on_arguments { inputs } else { results }) {
        for &(name, value) in ir.as_dict(dict).map_or(&[][..], |dict| ir.entries(dict)) {
            let name = ir.text(name);
            if let Some(rule) = ir.dialect_of(&name).and_then(|it| it.verify_signature_attr) {
                rule(ir, op, &name, value, on_arguments.then_some(ty))?;
            }
        }
    }
    Ok(())
}

fn edges(ir: &Ir, op: Op) -> Result<()> {
    let registered = ir.kind(op).dialect != DialectId::Unregistered;
    if registered && !ir.has_trait(op, Traits::TERMINATOR) {
        return Err(ir.error(op, "is not a branch, so it can have no successor"));
    }
    let region = ir.parent_block(op).and_then(|block| ir.block_region(block));
    for edge in ir.edges(op) {
        if ir.block_region(edge.target) != region {
            return Err(ir.error(op, "branches to a block of another region"));
        }
        if region.and_then(|region| ir.entry_block(region)) == Some(edge.target) {
            let owner = ir.parent_op(op).unwrap_or(op);
            return Err(ir.error(owner, "has a branch back to its first block, which allows none"));
        }
        let (given, wanted) = (ir.types_of(edge.arguments), ir.types_of(ir.arguments(edge.target)));
        if registered && !given.clone().eq(wanted.clone()) {
            let (given, wanted) = (ir.types_text(given), ir.types_text(wanted));
            return Err(ir.error(op, format!("passes ({given}) to a block that takes ({wanted})")));
        }
    }
    Ok(())
}

fn block_end(ir: &Ir, owner: Op, block: Block) -> Result<()> {
    let is_unknown = |op| ir.kind(op).dialect == DialectId::Unregistered;
    let is_alone = || ir.block_region(block).is_some_and(|region| ir.blocks(region).len() == 1);
    match ir.last_op(block) {
        Some(last) if ir.has_trait(last, Traits::TERMINATOR) || is_unknown(last) => Ok(()),
        _ if (ir.has_trait(owner, Traits::NO_TERMINATOR) || is_unknown(owner)) && is_alone() => {
            Ok(())
        }
        Some(last) => Err(ir
            .error(last, "is the last op of its block, but is not a terminator")
            .with_help("end the block with a branch or a return")),
        None => Err(ir.error(owner, "has an empty block, which needs at least a terminator")),
    }
}

/// Checks that each use sees its definition, by walking down the dominator trees.
struct Scopes<'a> {
    ir: &'a Ir,
    /// For each value in scope, the `level` at which it was defined. Otherwise 0.
    levels: Vec<u32>,
    /// How many isolated ops are around the current one, plus 1.
    level: u32,
    in_scope: Vec<Value>,
}

impl<'a> Scopes<'a> {
    fn new(ir: &'a Ir) -> Self {
        Self { ir, levels: vec![0; ir.value_count()], level: 1, in_scope: Vec::new() }
    }

    #[inline]
    fn define(&mut self, values: impl Iterator<Item = Value>) {
        for value in values {
            if self.levels[value.index()] == 0 {
                self.levels[value.index()] = self.level;
                self.in_scope.push(value);
            }
        }
    }

    fn leave(&mut self, mark: usize) {
        for value in self.in_scope.drain(mark..) {
            self.levels[value.index()] = 0;
        }
    }

    fn regions(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        let isolated = u32::from(ir.has_trait(op, Traits::ISOLATED));
        self.level += isolated;
        for &region in ir.regions(op) {
            let mark = self.in_scope.len();
            let unknown = ir.kind(op).dialect == DialectId::Unregistered;
            match *ir.blocks(region) {
                [_] if unknown || ir.has_trait(op, Traits::GRAPH) => {
                    self.unordered(region, |_| true)?
                }
                [only] => self.block(only)?,
                _ => self.flow(region)?,
            }
            self.leave(mark);
        }
        self.level -= isolated;
        Ok(())
    }

    fn flow(&mut self, region: Region) -> Result<()> {
        let tree = BlockDominators::compute(self.ir, region);
        let order = tree.preorder();
        // The dominators of the current block, each with the number of values that it leaves.
        let mut path: Vec<(Block, usize)> = Vec::new();
        for &block in &order {
            let parent = tree.parent(block);
            while path.pop_if(|top| Some(top.0) != parent).is_some() {}
            if let Some(&(_, mark)) = path.last() {
                self.leave(mark);
            }
            self.block(block)?;
            path.push((block, self.in_scope.len()));
        }
        if order.len() < self.ir.blocks(region).len() {
            self.unordered(region, |block| !tree.is_reachable(block))?;
        }
        Ok(())
    }

    /// Checks the chosen blocks with every value of their region in scope.
    fn unordered(&mut self, region: Region, chosen: impl Fn(Block) -> bool) -> Result<()> {
        let ir = self.ir;
        for &block in ir.blocks(region) {
            self.define(ir.arguments(block).iter().copied());
            self.define(ir.ops(block).flat_map(|op| ir.results(op)));
        }
        ir.blocks(region).iter().filter(|&&it| chosen(it)).try_for_each(|&it| self.block(it))
    }

    fn block(&mut self, block: Block) -> Result<()> {
        let ir = self.ir;
        self.define(ir.arguments(block).iter().copied());
        for op in ir.ops(block) {
            for (number, operand) in ir.operands(op).iter().enumerate() {
                if self.levels[operand.index()] != self.level {
                    return Err(self.unseen(op, number, *operand));
                }
            }
            if !ir.regions(op).is_empty() {
                deeper(|| self.regions(op))?;
            }
            self.define(ir.results(op));
        }
        Ok(())
    }

    fn unseen(&self, op: Op, number: usize, operand: Value) -> Error {
        let cause = match self.levels[operand.index()] {
            0 => "is not defined on every path that leads here",
            _ => "is defined outside the enclosing function or module",
        };
        self.ir.error(op, format!("uses operand {number}, which {cause}"))
    }
}
