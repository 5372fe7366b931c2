//! Gives each id that an instruction uses a value that is in scope.
//!
//! A module-level id gets an op in the block that uses it. A value from inside a region that has
//! ended is yielded by that region, and by each ended region around it.

use spirelet_dialect::{kind_of, op};
use spirelet_grammar::Opcode;
use spirelet_ir::{Attr, Block, Cursor, Ir, Op, OpState, Place, PlainOp, Result, Type, Value};
use spirelet_words::{Id, Inst};

use super::operands::SsaOperands;
use super::{Converted, Importer, KnownIds};
use crate::classes::is_constant;

/// How a function gets the value of a module-level id.
#[derive(Clone, Copy)]
pub struct GlobalValue {
    op: PlainOp,
    /// The block that got it last, and the value there.
    latest: Option<(Block, Value)>,
}

/// A function's body, or a region in it.
struct RegionScope {
    /// For a region: the scope around it, and its op.
    parent: Option<(u32, Op)>,
    /// `None` while the scope is open. A region ends with its `spirv.mlir.merge`.
    end: Option<Option<Op>>,
    /// Each value that leaves the region, and the stand-in for the result that it becomes.
    yields: Vec<(Value, Value)>,
}

/// Every scope so far, and where the next op goes.
pub struct RegionScopes {
    all: Vec<RegionScope>,
    current: u32,
    pub block: Block,
    /// The words of the current function.
    function: std::ops::Range<usize>,
    awaited: Vec<Id>,
    /// Each stand-in, with the value that replaces it.
    replacements: Vec<(Value, Value)>,
}

impl RegionScopes {
    pub fn new(ir: &mut Ir) -> Self {
        let (block, function) = (ir.new_block(), 0..0);
        Self {
            all: Vec::new(),
            current: 0,
            block,
            function,
            awaited: Vec::new(),
            replacements: Vec::new(),
        }
    }

    pub fn enter_function(&mut self, words: std::ops::Range<usize>) {
        self.function = words;
        self.enter(None);
    }

    /// Opens the scope of a function, or of the region in `op`.
    pub fn enter(&mut self, op: Option<Op>) {
        self.all.push(RegionScope {
            parent: op.map(|op| (self.current, op)),
            end: None,
            yields: Vec::new(),
        });
        self.current = self.all.len() as u32 - 1;
    }

    /// Closes the current region with `merge`, and yields `values`.
    pub fn leave(&mut self, ir: &mut Ir, merge: Op, values: &[Value]) -> Vec<Value> {
        let scope = &mut self.all[self.current as usize];
        scope.end = Some(Some(merge));
        scope.yields.extend(values.iter().map(|&value| (value, ir.placeholder(ir.type_of(value)))));
        self.current = scope.parent.map_or(self.current, |(parent, _)| parent);
        scope.yields.iter().map(|&(_, outside)| outside).collect()
    }

    /// Adds a plain op that comes from `inst` to the current block.
    #[inline(always)]
    pub fn add_plain(&self, ir: &mut Ir, plain: PlainOp, operands: &[Value], inst: Inst<'_>) -> Op {
        ir.create_plain(plain, operands, Place::Word(inst.offset() as u32), Some(self.block))
    }

    pub fn resolve(&mut self, ir: &mut Ir) {
        ir.resolve_placeholders(&std::mem::take(&mut self.replacements));
    }
}

/// Replaces `op` with one that is the same but for having results.
fn with_results(ir: &mut Ir, op: Op, types: impl IntoIterator<Item = Type>) -> Op {
    let mut state =
        OpState::new(ir.kind(op)).operands(ir.operands(op).iter().copied()).results(types);
    state.origin = ir.origin(op);
    state.regions.extend(ir.take_regions(op));
    let new = ir.create(&state);
    ir.set_attrs(new, ir.attrs(op));
    ir.insert(new, Cursor::After(op));
    ir.detach(op);
    new
}

impl<'a> Importer<'a> {
    /// Adds an op to the current block.
    #[inline]
    pub(super) fn add(&mut self, state: &OpState) -> Op {
        self.ir.append(self.scopes.block, state)
    }

    /// Makes `id` stand for `value` from here on.
    #[inline(always)]
    pub(super) fn define(&mut self, id: Id, value: Value) {
        let entry = Converted::Local(value, self.scopes.current);
        if let Converted::Awaited(stand_in) =
            std::mem::replace(&mut self.known.entries[id as usize], entry)
        {
            self.scopes.replacements.push((stand_in, value));
        }
        if self.notes(id).is_mentioned() {
            self.mention(id, value);
        }
    }

    /// Gives a value the name and the anchor of its id.
    fn mention(&mut self, id: Id, value: Value) {
        if let Some(name) = self.name(id) {
            let name = self.ident(name);
            self.ir.set_value_name(value, Some(name));
        }
        if self.notes(id).is_anchored() {
            self.anchor(id, Some(value));
        }
    }

    /// Makes `id` stand for the void result of `op`.
    pub(super) fn define_void(&mut self, id: Id, op: Op) {
        if !self.notes(id).is_mentioned() && !matches!(self.entry(id), Converted::Awaited(_)) {
            self.known.entries[id as usize] = Converted::Void(op, self.scopes.current);
        } else {
            let op = with_results(self.ir, op, [Type::NONE]);
            self.ir.results(op).for_each(|result| self.define(id, result));
        }
    }

    /// Whether the current function defines `id`, as other than a constant.
    pub(super) fn is_local(&self, id: Id) -> bool {
        self.module.def(id).is_some_and(|def| {
            def.offset() > self.scopes.function.start
                && def.offset() < self.scopes.function.end
                && def.grammar().is_some_and(|it| it.has_result_type() && !is_constant(it))
        })
    }

    /// The value of `id` in the current block. A type, a string or a function has none.
    #[inline(always)]
    pub(super) fn value(&mut self, id: Id, user: Inst<'a>) -> Result<Option<Value>> {
        match self.entry(id) {
            Converted::Local(value, scope) if self.scopes.all[scope as usize].end.is_none() => {
                Ok(Some(value))
            }
            Converted::Global(index) => Ok(Some(self.global_value(index, user))),
            _ => self.distant_value(id, user),
        }
    }

    /// As [`Self::value`], for an operand that no attribute can stand for.
    pub(super) fn needed_value(&mut self, id: Id, user: Inst<'a>) -> Result<Value> {
        self.value(id, user)?
            .ok_or_else(|| super::error(user, format!("expected a value, found %{id}")))
    }

    fn distant_value(&mut self, id: Id, user: Inst<'a>) -> Result<Option<Value>> {
        let def = self.module.def(id);
        if def.is_some_and(|def| def.result_type().is_none() || def.opcode() == Opcode::Function) {
            return Ok(None);
        }
        let ty = def.map_or(Ok(Type::NONE), |def| self.ty(def.word(1), def))?;
        if !self.is_local(id) {
            return self.first_global_value(id, ty, user).map(Some);
        }
        let (mut value, mut scope) = match self.entry(id) {
            Converted::Local(value, scope) => (value, scope),
            Converted::Void(op, scope) => {
                with_results(self.ir, op, [Type::NONE]);
                (self.ir.latest_value(), scope)
            }
            Converted::Awaited(stand_in) => return Ok(Some(stand_in)),
            _ => {
                let stand_in = self.ir.placeholder(ty);
                self.known.entries[id as usize] = Converted::Awaited(stand_in);
                self.scopes.awaited.push(id);
                return Ok(Some(stand_in));
            }
        };
        while let RegionScope { parent: Some((parent, _)), end: Some(_), yields } =
            &mut self.scopes.all[scope as usize]
        {
            let outside = self.ir.placeholder(ty);
            self.ir.set_value_name(outside, self.ir.value_name(value));
            yields.push((value, outside));
            (value, scope) = (outside, *parent);
        }
        self.known.entries[id as usize] = Converted::Local(value, scope);
        Ok(Some(value))
    }

    #[inline]
    fn global_value(&mut self, index: u32, user: Inst<'a>) -> Value {
        match self.known.globals[index as usize].latest {
            Some((block, value))
                if block == self.scopes.block && !self.quirks.repeats_constants =>
            {
                value
            }
            _ => {
                let value = self.new_global_value(index, user);
                self.known.globals[index as usize].latest = Some((self.scopes.block, value));
                value
            }
        }
    }

    fn new_global_value(&mut self, index: u32, user: Inst<'a>) -> Value {
        self.scopes.add_plain(self.ir, self.known.globals[index as usize].op, &[], user);
        self.ir.latest_value()
    }

    /// A constant for a struct index, which shows the member's name.
    pub(super) fn named_index(
        &mut self,
        id: Id,
        name: spirelet_ir::Ident,
        user: Inst<'a>,
    ) -> Result<Value> {
        let index = match self.entry(id) {
            Converted::Global(index) => index,
            _ => {
                let ty = self.ty(self.module.type_of(id), user)?;
                self.register_global(id, ty)?
            }
        };
        let value = self.new_global_value(index, user);
        self.ir.set_value_name(value, Some(name));
        Ok(value)
    }

    fn first_global_value(&mut self, id: Id, ty: Type, user: Inst<'a>) -> Result<Value> {
        if let Some(def) = self.module.def(id).filter(|def| def.opcode() == Opcode::SpecConstantOp)
            && !self.known.symbols.contains_key(&id)
            && let Some(value) = self.spec_operation(def, ty)?
        {
            return Ok(value);
        }
        let index = self.register_global(id, ty)?;
        Ok(self.global_value(index, user))
    }

    /// MLIR's form of an `OpSpecConstantOp`: at its use, around the op that it evaluates.
    fn spec_operation(&mut self, def: Inst<'a>, ty: Type) -> Result<Option<Value>> {
        // MLIR repeats the whole expression at each use, which is exponential in its depth.
        const DEEPEST: usize = 8;
        let Some(instruction) = self.instruction_of(def).filter(|_| self.depth < DEEPEST) else {
            return Ok(None);
        };
        let mut inner = OpState::new(kind_of(instruction)).result(ty);
        self.nested(def, |this| this.add_operands(def, instruction, SsaOperands::All, &mut inner))?;
        let (inner, region) = (self.ir.create(&inner), self.ir.new_region());
        let end = self.ir.create(&OpState::new(op::mlir::Yield).operands(self.ir.results(inner)));
        let block = self.ir.add_block(region, &[]);
        [inner, end].into_iter().for_each(|op| self.ir.insert(op, Cursor::End(block)));
        let op = self.add(&OpState::new(op::mlir::SpecConstantOperation).region(region).result(ty));
        Ok(self.ir.result(op))
    }

    fn register_global(&mut self, id: Id, ty: Type) -> Result<u32> {
        let state = self.global_state(id)?;
        let op = PlainOp { kind: state.kind, attrs: self.ir.state_attrs(&state), result: Some(ty) };
        let KnownIds { globals, global_indices, .. } = &mut self.known;
        let index = global_indices.get(op).unwrap_or_else(|| {
            global_indices.insert(op, globals.len() as u32);
            globals.push(GlobalValue { op, latest: None });
            globals.len() as u32 - 1
        });
        if let Some(entry) = self.known.entries.get_mut(id as usize) {
            *entry = Converted::Global(index);
        }
        Ok(index)
    }

    /// The op, without its result, that gives a function the value of `id`.
    fn global_state(&mut self, id: Id) -> Result<OpState> {
        match self.constant(id)? {
            Some(it) if it.is_plain => return Ok(OpState::new(op::Constant).attr("value", it.attr)),
            Some(it) if it.attr == Attr::UNIT => return Ok(OpState::new(op::ConstantNull)),
            Some(it) => {
                return Ok(OpState::new(op::ConstantComposite).attr("constituents", it.attr));
            }
            None => {}
        }
        let def = self.module.def(id);
        let is_small = |def: &Inst<'_>| {
            !matches!(
                def.opcode(),
                Opcode::Constant | Opcode::ConstantComposite | Opcode::SpecConstantOp
            )
        };
        if let Some(def) = def.filter(|def| self.waits_for_a_use(*def) && is_small(def))
            && let Some(instruction) = def.grammar()
        {
            let mut state = OpState::new(kind_of(instruction));
            return self
                .add_operands(def, instruction, SsaOperands::None, &mut state)
                .map(|()| state);
        }
        let (kind, name) = match def.map_or(Ok(None), |def| self.symbol_kind(def))? {
            Some(op::mlir::GlobalVariable) => (op::mlir::AddressOf, "variable"),
            Some(op::SpecConstant | op::SpecConstantComposite) => {
                (op::mlir::ReferenceOf, "spec_const")
            }
            _ => (op::mlir::ValueOf, "symbol"),
        };
        Ok(OpState::new(kind).attr(name, self.symbol_attr(id)))
    }

    /// Gives the function's regions their results, now that all uses are known.
    pub(super) fn leave_function(&mut self, entry: Block) {
        let Self { ir, scopes, known: KnownIds { entries, .. }, .. } = self;
        // What is still awaited was defined in a block that nothing leads to.
        for id in scopes.awaited.drain(..) {
            if let Converted::Awaited(stand_in) = entries[id as usize] {
                let undef = ir.create(&OpState::new(op::Undef).result(ir.type_of(stand_in)));
                ir.insert(undef, Cursor::Start(entry));
                scopes.replacements.extend(ir.results(undef).map(|result| (stand_in, result)));
            }
        }
        for scope in scopes.all.iter_mut().rev() {
            let (Some((_, op)), Some(Some(merge))) = (scope.parent, scope.end) else {
                scope.end = Some(None);
                break;
            };
            let (inside, outside): (Vec<_>, Vec<_>) =
                std::mem::take(&mut scope.yields).into_iter().unzip();
            if inside.is_empty() {
                continue;
            }
            ir.set_own_operands(merge, &inside);
            let types: Vec<_> = ir.types_of(&inside).collect();
            let op = with_results(ir, op, types);
            for (stand_in, result) in outside.into_iter().zip(ir.results(op)) {
                ir.set_value_name(result, ir.value_name(stand_in));
                scopes.replacements.push((stand_in, result));
            }
        }
    }
}
