//! Turns a method's arguments into an op, by the signature of its instruction.

use spirelet_dialect::signature::{Appearance, OperandSpec, slots};
use spirelet_dialect::{kind_of, op};
use spirelet_grammar::{Instruction, MemoryAccess, OperandKind};
use spirelet_ir::{Attr, Cursor, Op, OpKind, OpState, Type as IrType, Value as IrValue};

use super::Builder;
use super::infer::Infer;
use super::operand::Supplied;
use crate::handle::{ArenaEntry, Referent};
use crate::{Error, Result, Value};

impl Builder<'_> {
    /// Adds the instruction at `index` in the grammar, which has no result.
    pub(super) fn statement(&mut self, index: usize, arguments: &[Supplied<'_>]) -> Result<()> {
        let added = self.state(index, arguments).and_then(|state| self.add(state));
        added.map(drop).map_err(|error| self.located(error))
    }

    /// Adds the instruction at `index` in the grammar, and returns its result.
    pub(super) fn expression(
        &mut self,
        index: usize,
        infer: Infer,
        arguments: &[Supplied<'_>],
    ) -> Result<Value> {
        let added = self.state(index, arguments).and_then(|state| {
            match self.result_type(infer, &state, arguments)? {
                ty @ IrType::NONE => self.add(state).map(|_| Referent::Constant { ty, bits: 0 }),
                ty => self.add_value(state, ty).map(Referent::Local),
            }
        });
        added.map(|result| self.handle(result)).map_err(|error| self.located(error))
    }

    fn state(&mut self, index: usize, arguments: &[Supplied<'_>]) -> Result<OpState> {
        let instruction =
            Instruction::from_index(index).ok_or_else(|| Error::new("unknown instruction"))?;
        let mut state = OpState::new(kind_of(instruction));
        // Before any operand becomes an op, so that the error names this instruction.
        self.cursor_for(state.kind)?;
        let mut skipped = None;
        for (slot, &argument) in slots(instruction).zip(arguments) {
            match (argument, skipped) {
                (Supplied::Absent, _) => skipped = Some(slot.name),
                (_, Some(earlier)) => {
                    return Err(Error::new(format!(
                        "{instruction} needs `{earlier}` before `{}`",
                        slot.name
                    )));
                }
                _ => self.add_argument(&mut state, slot, argument)?,
            }
        }
        Ok(state)
    }

    fn add_argument(
        &mut self,
        state: &mut OpState,
        slot: OperandSpec,
        argument: Supplied<'_>,
    ) -> Result<()> {
        let ir = &mut self.module.ir;
        let attr = match (argument, slot.form) {
            (Supplied::Absent, _) | (_, Appearance::ResultStorageClass) => return Ok(()),
            (Supplied::Value(value), Appearance::Symbol) => self.symbol_of(value)?,
            (Supplied::Value(value), Appearance::Enumerant(kind)) => match self.resolve(value)? {
                Referent::Constant { bits, .. } => self.ir.spirv_enum_attr(kind, bits as u32),
                _ => return self.add_operands(state, &[value]),
            },
            (Supplied::Value(value), _) => return self.add_operands(state, &[value]),
            (Supplied::Values(values), _) => return self.add_operands(state, values),
            (Supplied::Number(number), _) => ir.int_attr(IrType::I32, number),
            (Supplied::Numbers(numbers), _) => {
                let items: Vec<_> =
                    numbers.iter().map(|&it| ir.int_attr(IrType::I32, it)).collect();
                ir.array_attr(items)
            }
            (Supplied::Text(text), _) => ir.string_attr(text),
            (Supplied::Type(ty), _) => self.resolve(ty).map(|ty| self.ir.type_attr(ty))?,
            (Supplied::Enum((kind, value), parameters), _) => {
                self.add_parameters(state, slot, (kind, value), parameters)?;
                self.ir.spirv_enum_attr(kind, value)
            }
        };
        state.set_attr(slot.name, attr);
        Ok(())
    }

    fn add_parameters(
        &mut self,
        state: &mut OpState,
        slot: OperandSpec,
        (kind, mask): (OperandKind, u32),
        mut given: &[Value],
    ) -> Result<()> {
        let wanted = kind.selected(mask).map(|enumerant| enumerant.parameters.len()).sum::<usize>();
        if wanted != given.len() {
            let (mask, found) = (kind.display(mask), given.len());
            return Err(Error::new(format!(
                "`{mask}` takes {wanted} parameters, but was given {found}"
            )));
        }
        let is_aligned = MemoryAccess(mask).contains(MemoryAccess::Aligned);
        if let (Some(name), [alignment, rest @ ..]) =
            (slot.alignment_name().filter(|_| is_aligned), given)
        {
            state.set_attr(name, self.constant_attr(*alignment)?);
            given = rest;
        }
        self.add_operands(state, given)
    }

    pub(super) fn add_operands(&mut self, state: &mut OpState, values: &[Value]) -> Result<()> {
        state.operands.extend(self.materialize_all(values)?);
        Ok(())
    }

    pub(super) fn materialize_all(&mut self, values: &[Value]) -> Result<Vec<IrValue>> {
        values.iter().map(|&value| self.materialize(value)).collect()
    }

    /// The SSA value for an operand. A number or a symbol gets an op at the cursor.
    pub(crate) fn materialize(&mut self, value: Value) -> Result<IrValue> {
        let referent = self.resolve(value)?;
        let state = match referent {
            Referent::Local(local) => return Ok(local),
            Referent::Constant { .. } => {
                OpState::new(op::Constant).attr("value", self.constant_attr(value)?)
            }
            Referent::Global(global) => match (self.symbol_of(value)?, self.ir.kind(global)) {
                (symbol, op::mlir::GlobalVariable) => {
                    OpState::new(op::mlir::AddressOf).attr("variable", symbol)
                }
                (symbol, op::SpecConstant | op::SpecConstantComposite) => {
                    OpState::new(op::mlir::ReferenceOf).attr("spec_const", symbol)
                }
                (_, op::mlir::Func) => {
                    return Err(Error::new(
                        "a function is not a value: call it with `function_call`",
                    ));
                }
                (symbol, _) => OpState::new(op::mlir::ValueOf).attr("symbol", symbol),
            },
        };
        self.add_value(state, self.type_behind(referent))
    }

    pub(super) fn constant_attr(&mut self, value: Value) -> Result<Attr> {
        match self.resolve(value)? {
            Referent::Constant { ty: IrType::NONE, .. } => {
                Err(Error::new("a void result cannot be used"))
            }
            Referent::Constant { ty, bits } => Ok(self.ir.scalar_attr(ty, bits)),
            _ => Err(Error::new("expected a number or a boolean, found a computed value")),
        }
    }

    pub(super) fn symbol_of(&mut self, value: Value) -> Result<Attr> {
        let name = match self.resolve(value)? {
            Referent::Global(op) => self.ir.symbol_name(op),
            _ => None,
        };
        let name =
            name.ok_or_else(|| Error::new("expected a function or a global of this module"))?;
        Ok(self.ir.symbol_attr(name))
    }

    pub(super) fn add_value(&mut self, state: OpState, ty: IrType) -> Result<IrValue> {
        self.add(state.result(ty))?;
        Ok(self.ir.latest_value())
    }

    /// Adds an op at the cursor, unless it breaks a rule.
    pub(super) fn add(&mut self, state: OpState) -> Result<Op> {
        let cursor = self.cursor_for(state.kind)?;
        let mut builder =
            spirelet_ir::Builder { ir: &mut self.module.ir, cursor, origin: self.origin };
        let (op, cursor) = (builder.add(state), builder.cursor);
        self.checked(op)?;
        self.cursor = Some(cursor);
        Ok(op)
    }

    /// The cursor, if an op can go there.
    pub(super) fn cursor_for(&self, kind: OpKind) -> Result<Cursor> {
        let name = self.ir.kind_def(kind).name;
        let Some(cursor) = self.cursor else {
            let place = if self.open.is_empty() { "a function" } else { "an arm of its selection" };
            return Err(Error::new(format!("`{name}` must be built inside {place}")));
        };
        if let Cursor::Before(anchor) | Cursor::After(anchor) = cursor
            && self.ir.parent_block(anchor).is_none()
        {
            let neighbour = if anchor.is_erased(&self.ir, self.root) {
                "an op that was erased"
            } else {
                "the module itself, or an op that belongs to another module"
            };
            return Err(Error::new(format!("`{name}` would stand next to {neighbour}")));
        }
        if self.cursor_block().is_some_and(|block| block.is_erased(&self.ir, self.root)) {
            return Err(Error::new(format!("`{name}` would stand in an op that was erased")));
        }
        if self.is_terminated() {
            return Err(Error::new(format!("`{name}` would follow the end of its block")));
        }
        Ok(cursor)
    }

    /// Takes `op` out again if it breaks one of its own rules.
    pub(super) fn checked(&mut self, op: Op) -> Result<()> {
        let outcome = self.ir.def(op).verify.map_or(Ok(()), |rule| rule(&self.ir, op));
        outcome.map_err(|error| {
            self.ir.erase(op);
            self.locate(error)
        })
    }

    /// Whether the block being built has been ended, by a return for one.
    pub(super) fn is_terminated(&self) -> bool {
        matches!(self.cursor, Some(Cursor::End(block)) if self.ir.terminator(block).is_some())
    }
}
