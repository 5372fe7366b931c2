//! Remembers which value replaces which, and makes the casts between their types.
//!
//! A pattern may need an operand whose definition is not converted yet, or never will be. It then gets
//! a cast of the old value. At the end, each cast whose input was converted after all is bypassed, and
//! each op that stays gets a cast back to the type that it had.

use hashbrown::{HashMap, HashSet};
use spirelet_ir::builtin::UNREALIZED_CAST;
use spirelet_ir::{Builder, Cursor, Ir, Op, Type, Value, ValueDef};

/// What a conversion has decided so far, and not yet done to the IR.
#[derive(Default)]
pub(super) struct Replacements {
    values: HashMap<Value, Value>,
    erased: HashSet<Op>,
    /// The cast of a value to a type, unless a failed pattern took it away again.
    known_casts: HashMap<(Value, Type), Value>,
    /// The result of each cast that may go if nothing uses it.
    casts: Vec<Value>,
}

impl Replacements {
    pub fn replace(&mut self, old: Value, new: Value) {
        if self.latest(new) != old {
            self.values.insert(old, new);
        }
    }

    /// Marks an op and all that it still holds as gone.
    pub fn erase(&mut self, ir: &Ir, op: Op) {
        if ir.regions(op).is_empty() {
            self.erased.insert(op);
        } else {
            self.erased.extend(ir.walk(op));
        }
    }

    pub fn is_erased(&self, op: Op) -> bool {
        self.erased.contains(&op)
    }

    /// Treats a cast from the input like one of the conversion's own.
    pub fn adopt_cast(&mut self, ir: &Ir, cast: Op) {
        self.casts.extend(ir.result(cast));
    }

    fn latest(&self, mut value: Value) -> Value {
        while let Some(&new) = self.values.get(&value) {
            value = new;
        }
        value
    }

    /// What stands for `value` with type `ty`, looking back through casts.
    fn find(&self, ir: &Ir, value: Value, ty: Type) -> Option<Value> {
        let input = |&value: &Value| cast_input(ir, value).map(|input| self.latest(input));
        // Casts in a graph region can form a cycle.
        let chain = std::iter::successors(Some(self.latest(value)), input).take(ir.op_count());
        chain.into_iter().find(|&found| ir.type_of(found) == ty)
    }

    /// What stands for `value` with type `ty`: if need be, a cast just after its definition.
    pub fn materialize(&mut self, ir: &mut Ir, value: Value, ty: Type) -> Value {
        if let Some(found) = self.find(ir, value, ty) {
            return found;
        }
        let value = self.latest(value);
        let known = self.known_casts.get(&(value, ty));
        if let Some(&cast) = known.filter(|&&cast| ir.defining_block(cast).is_some()) {
            return cast;
        }
        let (cursor, owner) = match ir.value_def(value) {
            ValueDef::Result(op, _) => (Cursor::After(op), Some(op)),
            ValueDef::Argument(block) => (Cursor::Start(block), ir.block_op(block)),
        };
        let origin = owner.map(|owner| ir.origin(owner)).unwrap_or_default();
        let cast = Builder { ir, cursor, origin }.simple(UNREALIZED_CAST, &[value], ty);
        self.known_casts.insert((value, ty), cast);
        self.casts.push(cast);
        cast
    }

    /// Redirects the operands of `ops`, erases what was replaced, and returns the casts left.
    pub fn commit(mut self, ir: &mut Ir, ops: &[Op]) -> Vec<Op> {
        self.bypass_casts(ir);
        let own_casts: HashSet<Op> = self.cast_ops(ir).collect();
        let is_user = |op: &Op| !self.is_erased(*op) && !own_casts.contains(op);
        let users: Vec<Op> = ops.iter().copied().filter(is_user).collect();

        // Sorting by value puts the casts in an order that does not depend on their users.
        let mut changes = Vec::new();
        for &op in users.iter().filter(|&&op| ir.parent_block(op).is_some()) {
            let uses = ir.operands(op).iter().zip(wanted_types(ir, op)).enumerate();
            let stale = uses.filter(|&(_, (value, ty))| {
                self.values.contains_key(value) || ir.type_of(*value) != ty
            });
            changes.extend(stale.map(|(position, (&value, ty))| (value, ty, op, position)));
        }
        changes.sort_unstable();
        for (value, ty, op, position) in changes {
            let value = self.materialize(ir, value, ty);
            ir.set_operand(op, position, value);
        }
        for &op in &self.erased {
            ir.detach(op);
        }
        self.drop_unused_casts(ir, &own_casts)
    }

    fn cast_ops<'a>(&'a self, ir: &'a Ir) -> impl Iterator<Item = Op> + 'a {
        self.casts.iter().filter_map(|&cast| ir.defining_op(cast))
    }

    /// A cast is needless if its input was converted after the cast was made.
    fn bypass_casts(&mut self, ir: &mut Ir) {
        for cast in self.casts.clone() {
            let (Some(op), Some(input)) = (ir.defining_op(cast), cast_input(ir, cast)) else {
                continue;
            };
            ir.set_operand(op, 0, self.latest(input));
            if let Some(found) = self.find(ir, input, ir.type_of(cast)) {
                self.replace(cast, found);
            }
        }
    }

    fn drop_unused_casts(&self, ir: &mut Ir, own_casts: &HashSet<Op>) -> Vec<Op> {
        let mut pending = Vec::from_iter(self.cast_ops(ir));
        while let Some(cast) = pending.pop() {
            if ir.parent_block(cast).is_some() && ir.results_are_unused(cast) {
                ir.detach(cast);
                let inputs = ir.operands(cast).iter().filter_map(|&input| ir.defining_op(input));
                pending.extend(inputs.filter(|input| own_casts.contains(input)));
            }
        }
        self.cast_ops(ir).filter(|&op| ir.parent_block(op).is_some()).collect()
    }
}

/// The type that each operand must have: its own, or that of the block argument that it feeds.
fn wanted_types(ir: &Ir, op: Op) -> impl Iterator<Item = Type> {
    let passed = ir.successors(op).flat_map(|target| ir.types_of(ir.arguments(target)));
    ir.types_of(ir.own_operands(op)).chain(passed)
}

pub(super) fn cast_input(ir: &Ir, value: Value) -> Option<Value> {
    let cast = ir.defining_op(value).filter(|&op| ir.kind(op) == UNREALIZED_CAST)?;
    ir.result(cast).and(ir.operands_exactly(cast)).map(|[input]| input)
}
