//! What a pattern sees of the op that it lowers, and the edits that it can ask for.

use spirelet_dialect::target_env::Allowance;
use spirelet_grammar::{Capability, MemorySemantics};
use spirelet_ir::{Attr, Block, Cursor, Ir, Op, OpKind, Region, Type, Value};
use spirelet_passes::RewriteDriver;

use super::replacements::{Replacements, cast_input};
use super::{Conversion, Lowered, Refusal, ValueList};
use crate::types::TypeConverter;

/// The state that patterns work on.
pub(crate) struct Lowering<'a> {
    pub ir: &'a mut Ir,
    /// The op being lowered. Its own operands are still the unconverted ones.
    pub op: Op,
    /// Its operands, converted.
    pub inputs: ValueList,
    /// Where new ops go: at first, just before the op.
    pub cursor: Cursor,
    pub env: &'a Allowance,
    /// See [`Conversion::atomics`].
    pub atomics: MemorySemantics,
    types: TypeConverter,
    pub(super) folds: RewriteDriver,
    pub(super) replacements: Replacements,
    pub(super) edits: Vec<DeferredEdit>,
}

/// A change to the old IR, which waits until the pattern has succeeded.
pub(super) enum DeferredEdit {
    Replace(Value, Value),
    Erase(Op),
    /// Moves the blocks of one region to the place before a block of another, or to its end.
    MoveBlocks {
        from: Region,
        to: Region,
        before: Option<Block>,
    },
    DropArguments(Block),
    RetypeArguments(Block, Vec<Type>),
}

impl DeferredEdit {
    pub fn apply(self, ir: &mut Ir, replacements: &mut Replacements) {
        match self {
            Self::Replace(old, new) => replacements.replace(old, new),
            Self::Erase(op) => replacements.erase(ir, op),
            Self::MoveBlocks { from, to, before } => {
                let blocks = ir.take_blocks(from);
                let at = ir.blocks(to).iter().rposition(|&block| Some(block) == before);
                ir.insert_blocks(to, at.unwrap_or(ir.blocks(to).len()), &blocks);
            }
            Self::DropArguments(block) => ir.retain_arguments(block, |_| false),
            Self::RetypeArguments(block, types) => {
                let arguments = ir.arguments(block).to_vec();
                ir.retain_arguments(block, |_| false);
                for (old, ty) in arguments.into_iter().zip(types) {
                    replacements.replace(old, ir.add_argument(block, ty));
                }
            }
        }
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn new(conversion: &'a Conversion<'a>, ir: &'a mut Ir, root: Op) -> Self {
        Self {
            ir,
            op: root,
            inputs: ValueList::new(),
            cursor: Cursor::Before(root),
            env: &conversion.env,
            atomics: conversion.atomics,
            types: TypeConverter::new(conversion.env.vce, conversion.options),
            folds: RewriteDriver::new(
                spirelet_passes::RULES.iter().copied().chain([&spirelet_sources::RULES]),
            ),
            replacements: Replacements::default(),
            edits: Vec::new(),
        }
    }

    pub(super) fn convert_operands(&mut self) -> Lowered<()> {
        self.inputs = self.converted_operands(self.op)?;
        Ok(())
    }
}

/// The op being lowered.
impl Lowering<'_> {
    /// The first `N` operands, converted.
    pub fn operands<const N: usize>(&self) -> Lowered<[Value; N]> {
        self.inputs.first_chunk().copied().ok_or_else(|| format!("expected {N} operands").into())
    }

    /// The type of an operand before conversion.
    pub fn source_type(&self, operand: usize) -> Type {
        self.ir.operand_types(self.op).nth(operand).unwrap_or(Type::NONE)
    }

    /// The type of the first result before conversion.
    pub fn source_result_type(&self) -> Type {
        self.ir.result_types(self.op).next().unwrap_or(Type::NONE)
    }

    /// The type of the first result, converted.
    pub fn result_type(&mut self) -> Lowered<Type> {
        self.convert(self.source_result_type())
    }

    /// An attribute that the op must have.
    pub fn attr(&self, name: &str) -> Lowered<Attr> {
        self.ir.attr(self.op, name).ok_or_else(|| format!("it has no `{name}` attribute").into())
    }

    /// An integer attribute.
    pub fn number(&self, name: &str) -> Option<i64> {
        self.ir.as_int(self.ir.attr(self.op, name)?)
    }

    /// A keyword that the op must have, as in `cx.keyword(IntPredicate::of)`.
    pub fn keyword<T>(&self, read: fn(&Ir, Op) -> Option<T>) -> Lowered<T> {
        Ok(read(self.ir, self.op).ok_or("it does not say which of its forms it is")?)
    }

    /// A refusal that starts with a type, such as "`f16` has no sign".
    pub fn refuse(&self, ty: Type, predicate: &str) -> Refusal {
        format!("`{}` {predicate}", self.ir.type_text(ty)).into()
    }
}

/// Types, values and the target.
impl Lowering<'_> {
    /// The SPIR-V type for `ty`.
    pub fn convert(&mut self, ty: Type) -> Lowered<Type> {
        self.types.convert(self.ir, ty)
    }

    /// The SPIR-V type for each of `types`.
    pub fn convert_all(&mut self, types: Vec<Type>) -> Lowered<Vec<Type>> {
        types.into_iter().map(|ty| self.convert(ty)).collect()
    }

    /// The SPIR-V type for `index`.
    pub fn index_type(&self) -> Type {
        self.types.index_type()
    }

    /// What stands for `value` in converted code, whether or not its definition is converted yet.
    pub fn converted(&mut self, value: Value) -> Lowered<Value> {
        // A memref that was cast from a pointer needs no storage class: it is that pointer.
        let input = cast_input(self.ir, value).map(|input| self.ir.type_of(input));
        let pointer = input.filter(|&input| self.ir.as_pointer_type(input).is_some());
        let ty = self.convert(self.ir.type_of(value)).or_else(|refusal| pointer.ok_or(refusal))?;
        Ok(self.replacements.materialize(self.ir, value, ty))
    }

    /// [`converted`](Self::converted) for each operand of `op`.
    pub fn converted_operands(&mut self, op: Op) -> Lowered {
        let operands = ValueList::from_slice(self.ir.operands(op));
        operands.into_iter().map(|operand| self.converted(operand)).collect()
    }

    /// Whether the target has a capability.
    pub fn has(&self, capability: Capability) -> bool {
        self.env.has_capability(capability)
    }

    /// The GLSL or the OpenCL op, whichever the target has.
    pub fn pick(&self, gl: OpKind, cl: OpKind) -> OpKind {
        if self.has(Capability::Kernel) { cl } else { gl }
    }
}

/// Edits, which take effect if the pattern succeeds.
impl Lowering<'_> {
    /// Erases another op along with the one being lowered.
    pub fn erase(&mut self, op: Op) {
        self.edits.push(DeferredEdit::Erase(op));
    }

    /// Moves the blocks of `from` into `to`: before one of its blocks, or else to its end.
    pub fn move_blocks(&mut self, from: Region, to: Region, before: Option<Block>) {
        self.edits.push(DeferredEdit::MoveBlocks { from, to, before });
    }

    /// Takes a block's arguments away, and gives their uses to `values`.
    pub fn replace_arguments(&mut self, block: Block, values: &[Value]) {
        let pairs = self.ir.arguments(block).iter().zip(values);
        self.edits.extend(pairs.map(|(&old, &new)| DeferredEdit::Replace(old, new)));
        self.edits.push(DeferredEdit::DropArguments(block));
    }

    /// Gives a block's arguments their converted types.
    pub fn convert_arguments(&mut self, block: Block) -> Lowered<()> {
        let old: Vec<Type> = self.ir.types_of(self.ir.arguments(block)).collect();
        let new = self.convert_all(old.clone())?;
        if new != old {
            self.edits.push(DeferredEdit::RetypeArguments(block, new));
        }
        Ok(())
    }
}
