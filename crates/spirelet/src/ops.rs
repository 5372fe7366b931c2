//! Walking and inspecting ops.

use spirelet_dialect::op;
use spirelet_ir::{Op as IrOp, Type as IrType};

use crate::handle::{ArenaEntry, Referent};
use crate::{Attribute, Block, Error, Module, Op, Result, Type, Value};

/// Inspecting. For a handle from another module these give `None`, or an empty list or name. An
/// erased op still answers for itself.
impl Module {
    /// Whether an op is in this module: not in another, and not erased.
    pub fn contains(&self, op: Op) -> bool {
        self.resolve(op).is_ok()
    }

    /// Every op, in the order of the text.
    pub fn ops(&self) -> Vec<Op> {
        self.handles(self.ir.walk(self.root))
    }

    /// An op, then every op inside it.
    pub fn ops_in(&self, op: Op) -> Vec<Op> {
        self.handles(self.own(op).into_iter().flat_map(|op| self.ir.walk(op)))
    }

    /// Every op with a given name, such as `spirv.GlobalVariable`.
    pub fn ops_named(&self, name: &str) -> Vec<Op> {
        self.handles(self.ir.walk(self.root).filter(|&op| self.ir.name(op) == name))
    }

    /// The function, global variable or specialization constant called `name`.
    pub fn symbol(&self, name: &str) -> Option<Op> {
        let (ir, name) = (&self.ir, self.ir.find_ident(name)?);
        let root = Some(self.root).filter(|&root| ir.symbol_name(root) == Some(name));
        let first = self.in_text_order(ir.symbol_definitions(name).chain(root).collect());
        first.first().copied()
    }

    /// The value that stands for a function, a global variable or a specialization constant, as
    /// the [`Builder`](crate::Builder) and [`users`](Self::users) take it. Other ops have none.
    pub fn symbol_value(&self, op: Op) -> Option<Value> {
        let op = self.own(op)?;
        self.ir.symbol_name(op).map(|_| self.handle(Referent::Global(op)))
    }

    /// The op's name, such as `spirv.IAdd`.
    pub fn op_name(&self, op: Op) -> &str {
        self.own(op).map_or("", |op| self.ir.name(op))
    }

    /// The op's operands. Those that a branch passes to its successors come last.
    pub fn operands(&self, op: Op) -> Vec<Value> {
        self.locals(self.own(op).into_iter().flat_map(|op| self.ir.operands(op)).copied())
    }

    /// The op's results.
    pub fn results(&self, op: Op) -> Vec<Value> {
        self.locals(self.own(op).into_iter().flat_map(|op| self.ir.results(op)))
    }

    /// The attribute called `name`. The generic form of the text shows the names.
    pub fn attribute(&self, op: Op, name: &str) -> Option<Attribute> {
        self.ir.attr(self.own(op)?, name).map(|attr| Attribute::read(self, attr))
    }

    /// Every attribute of the op, sorted by name.
    pub fn attributes(&self, op: Op) -> Vec<(String, Attribute)> {
        let entries = self.own(op).into_iter().flat_map(|op| self.ir.entries(self.ir.attrs(op)));
        entries
            .map(|&(name, attr)| (self.ir.text(name).into(), Attribute::read(self, attr)))
            .collect()
    }

    /// The op that holds this one.
    pub fn parent(&self, op: Op) -> Option<Op> {
        self.ir.parent_op(self.own(op)?).map(|parent| self.handle(parent))
    }

    /// The block that holds an op.
    pub fn block_of(&self, op: Op) -> Option<Block> {
        self.ir.parent_block(self.own(op)?).map(|block| self.handle(block))
    }

    /// The blocks of each of the op's regions.
    pub fn regions(&self, op: Op) -> Vec<Vec<Block>> {
        let regions = self.own(op).into_iter().flat_map(|op| self.ir.regions(op));
        regions.map(|&region| self.handles(self.ir.blocks(region).iter().copied())).collect()
    }

    /// The blocks that the op may branch to.
    pub fn successors(&self, op: Op) -> Vec<Block> {
        self.handles(self.own(op).into_iter().flat_map(|op| self.ir.successors(op)))
    }

    /// The ops directly in a block.
    pub fn block_ops(&self, block: Block) -> Vec<Op> {
        self.handles(self.own(block).into_iter().flat_map(|block| self.ir.ops(block)))
    }

    /// The arguments of a block. Those of a function's first block are its parameters.
    pub fn block_arguments(&self, block: Block) -> Vec<Value> {
        self.locals(self.own(block).into_iter().flat_map(|block| self.ir.arguments(block)).copied())
    }

    /// The type of a value. A global variable is a pointer, and a foreign value is [`Type::VOID`].
    pub fn type_of(&self, value: Value) -> Type {
        self.own(value).map_or(Type::VOID, |value| self.handle(self.type_behind(value)))
    }

    /// The op that defines a value. An argument or a bare number has none.
    pub fn defining_op(&self, value: Value) -> Option<Op> {
        match self.own(value)? {
            Referent::Local(value) => self.ir.defining_op(value).map(|op| self.handle(op)),
            Referent::Global(op) => Some(self.handle(op)),
            Referent::Constant { .. } => None,
        }
    }

    /// The ops that take a result or an argument as an operand, or that name a symbol in an
    /// attribute. They come in the order of the text, but one that was added to its block later comes
    /// after those that were there. The time that this takes depends only on how many there are.
    pub fn users(&self, value: Value) -> Vec<Op> {
        let ir = &self.ir;
        self.in_text_order(match self.own(value) {
            Some(Referent::Local(value)) => ir.users(value),
            Some(Referent::Global(symbol)) => {
                let table = ir.parent_op(symbol);
                let users = ir.symbol_name(symbol).into_iter().flat_map(|it| ir.symbol_users(it));
                users.filter(|&op| ir.ancestors(op).any(|outer| Some(outer) == table)).collect()
            }
            Some(Referent::Constant { .. }) | None => Vec::new(),
        })
    }

    /// The source name of a result, an argument or a symbol.
    pub fn value_name(&self, value: Value) -> Option<String> {
        let name = match self.own(value)? {
            Referent::Local(value) => self.ir.value_name(value),
            Referent::Global(op) => self.ir.symbol_name(op),
            Referent::Constant { .. } => None,
        };
        name.map(|name| self.ir.text(name).into())
    }

    /// An error at the op's place in the input, or at its source location, for one's own passes.
    pub fn error_at(&self, op: Op, message: impl std::fmt::Display) -> Error {
        match self.own(op) {
            Some(op) => self.locate(self.ir.error(op, message)),
            None => Error::new(format!("an op of another module {message}")),
        }
    }

    pub(crate) fn type_behind(&self, value: Referent) -> IrType {
        let ir = &self.ir;
        match value {
            Referent::Local(value) => ir.type_of(value),
            Referent::Constant { ty, .. } => ty,
            Referent::Global(op) => {
                let mut names = ["type", "function_type", "result_type"].into_iter();
                let declared = names.find_map(|name| ir.as_type(ir.attr(op, name)?));
                let default = || ir.attr_type(ir.attr(op, "default_value")?);
                declared.or_else(default).unwrap_or(IrType::NONE)
            }
        }
    }

    /// The `spirv.module` that declarations go into.
    pub(crate) fn spirv_module(&self) -> Result<IrOp> {
        let found = self.ir.walk(self.root).find(|&it| self.ir.kind(it) == op::mlir::Module);
        found.ok_or_else(|| self.source.error("there is no `spirv.module` here"))
    }

    pub(crate) fn locals(
        &self,
        values: impl IntoIterator<Item = spirelet_ir::Value>,
    ) -> Vec<Value> {
        self.handles(values.into_iter().map(Referent::Local))
    }

    fn handles<E: ArenaEntry>(&self, entries: impl Iterator<Item = E>) -> Vec<E::Public> {
        entries.map(|entry| self.handle(entry)).collect()
    }

    /// Finding an op's position would take a scan, but handles count up in the order of the text.
    fn in_text_order(&self, mut ops: Vec<IrOp>) -> Vec<Op> {
        let path =
            |&op: &_| Vec::from_iter(Vec::from_iter(self.ir.ancestors(op)).into_iter().rev());
        ops.sort_by_cached_key(path);
        self.handles(ops.into_iter())
    }
}
