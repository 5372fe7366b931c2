//! The structure that every op must have, and the order in which dialect rules run.
//!
//! The order is MLIR's, so that the first error is the same one: an op, the ops inside it, its
//! regions, its symbols, and last of all dominance.

mod visibility;

use std::collections::BTreeSet;

use self::visibility::Visibility;
use crate::{Attr, Block, DialectId, Error, Ir, Op, Result, SymbolTables, Traits, Value, deeper};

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
            let mut scopes = Visibility::new(self.ir);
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
        let repeated = ir.body_ops(table).find_map(|op| {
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
