//! What stands around a kernel's code: its variables, push constants and entry point.

use std::collections::BTreeSet;

use spirelet_dialect::{op, states};
use spirelet_grammar::StorageClass;
use spirelet_grammar::{Decoration, ExecutionMode, ExecutionModel};
use spirelet_ir::builtin::UNREALIZED_CAST;
use spirelet_ir::{Attr, AttrData, Cursor, Ir, Member, Op, OpState, Result, TypeDecoration};
use spirelet_ir::{SpirvType, StructBody, Type};
use spirelet_sources::gpu;

use super::{Interface, Provenance, Root};
use crate::abilities::{Abilities, FLOAT_WIDTHS};
use crate::compile::abi::Signature;
use crate::emit::{Term, Terms, state};
use crate::gpu::fences_buffers;

impl<'e> Interface<'_, 'e> {
    pub(super) fn declare_roots(&mut self, kernel: &Signature) -> Result<()> {
        let emit = self.emit;
        let has_fence = {
            let ir = emit.ir();
            ir.walk(kernel.op).any(|op| ir.kind(op) == gpu::Barrier && fences_buffers(&ir, op))
        };
        for (number, cells) in self.all_cells().into_iter().enumerate() {
            let Root { source, class, count, usage, .. } = self.roots[number];
            let array = cells.array(emit, count, class == StorageClass::StorageBuffer)?;
            let variable = match source {
                Provenance::Argument(buffer, name) => {
                    let has_aliases = kernel.launch.has_aliases;
                    let is_exchanged =
                        has_fence && (has_aliases || usage.is_read && usage.is_written);
                    let mut attrs = OpState::new(op::mlir::GlobalVariable)
                        .attr(
                            "non_writable",
                            (!usage.is_written && !has_aliases).then_some(Attr::UNIT),
                        )
                        .attr("coherent", is_exchanged.then_some(Attr::UNIT))
                        .attr("aliased", has_aliases.then_some(Attr::UNIT));
                    for (name, number) in
                        [("descriptor_set", buffer.set), ("binding", buffer.binding)]
                    {
                        attrs.set_attr(name, emit.ir().int_attr(Type::I32, number));
                    }
                    let block = self.block(vec![Member { offset: Some(0), ..Member::new(array) }]);
                    self.global(attrs, name, block, class)
                }
                _ if class == StorageClass::Workgroup => {
                    self.global(OpState::new(op::mlir::GlobalVariable), "shared", array, class)
                }
                Provenance::Allocation { contents, .. } => {
                    let constant =
                        |value| emit.value(state(op::Constant, &[]).attr("value", value), array);
                    let initial = contents.and_then(|it| cells.constant(emit, it)).map(constant);
                    let pointer = emit.ir().pointer_type(array, class);
                    let variable = states::variable(&mut emit.ir());
                    emit.value(variable.operands(initial.map(|it| it.value)), pointer)
                }
            };
            self.variables.push((variable, cells));
        }
        Ok(())
    }

    /// Loads every push constant. A narrow one is in the low bits of a word.
    pub(super) fn push_constants(
        &mut self,
        kernel: &Signature,
        names: &[String],
    ) -> Result<Terms<'e>> {
        let (emit, mut members, mut types) = (self.emit, Vec::new(), Vec::new());
        for (parameter, name) in kernel.parameters.iter().zip(names) {
            let (ty, names) = match &parameter.buffer {
                Some(it) => (
                    Type::INDEX,
                    Vec::from_iter(it.dynamic_names().iter().map(|it| format!("{name}_{it}"))),
                ),
                None => (self.signless(parameter.ty), vec![name.clone()]),
            };
            if ty == Type::F64 {
                self.abilities.require(&emit.ir(), ty)?;
            }
            let stored = if emit.width(ty) < 32 { Type::I32 } else { self.in_spirv(ty) };
            for (name, &offset) in names.iter().zip(&parameter.push_offsets) {
                let name = Some(emit.ir().ident(name));
                members.push(Member { name, offset: Some(offset), ..Member::new(stored) });
                types.push((stored, ty));
            }
        }
        if members.is_empty() {
            return Ok(Vec::new());
        }
        let (class, block) = (StorageClass::PushConstant, self.block(members));
        let block = self.global(OpState::new(op::mlir::GlobalVariable), "arguments", block, class);
        let load = |((stored, ty), member)| {
            let pointer = emit.ir().pointer_type(stored, class);
            let pointer = emit.op(op::AccessChain, &[block, emit.word(member)], pointer);
            match emit.op(op::Load, &[pointer], stored) {
                value if value.is_vector() => emit.op(UNREALIZED_CAST, &[value], ty),
                value if value.ty == ty => value,
                word => word.spelling(ty),
            }
        };
        Ok(types.into_iter().zip(0..).map(load).collect())
    }

    /// The SPIR-V type that holds a scalar which needs no packing.
    pub(super) fn in_spirv(&self, scalar: Type) -> Type {
        let is_pair = self.abilities.pairs(&self.emit.ir(), scalar);
        let lanes = if is_pair { 2 } else { 1 };
        if is_pair || scalar == Type::INDEX {
            self.emit.lanes_type(lanes, Type::I32)
        } else {
            scalar
        }
    }

    fn block(&self, members: Vec<Member>) -> Type {
        let block = TypeDecoration { decoration: Decoration::Block, params: Box::default() };
        let body = StructBody { members: members.into(), decorations: [block].into() };
        self.emit.ir().spirv_type(SpirvType::Struct(body))
    }

    pub(super) fn declare(&self, state: OpState) -> Op {
        self.emit.at(Cursor::End(self.module), || self.emit.add(state))
    }

    /// Completes a module-level variable, and gives its address. A name that is taken gets the
    /// suffix that export drops.
    fn global(&mut self, variable: OpState, name: &str, ty: Type, class: StorageClass) -> Term<'e> {
        let (mut fresh, mut suffix) = (name.to_owned(), self.names.get(name).copied().unwrap_or(0));
        while self.names.contains_key(&fresh) {
            (fresh, suffix) = (format!("{name}.{suffix}"), suffix + 1);
        }
        let mut ir = self.emit.ir();
        let (ident, pointer) = (ir.ident(&fresh), ir.pointer_type(ty, class));
        self.names.extend([(fresh, 1), (name.to_owned(), suffix.max(1))]);
        let variable = variable.attr("sym_name", ir.intern_attr(AttrData::String(ident)));
        let variable = variable.attr("type", ir.type_attr(pointer));
        let address = state(op::mlir::AddressOf, &[]).attr("variable", ir.symbol_attr(ident));
        drop(ir);
        self.declare(variable);
        self.emit.value(address, pointer)
    }
}

/// The function that takes over a kernel's body, its entry point and its execution modes.
pub(super) fn entry_point(ir: &mut Ir, kernel: &Signature, abilities: &Abilities) -> Vec<OpState> {
    let (name, ty) = (ir.ident(&kernel.name), ir.function_type(&[], &[]));
    let mut modes = vec![(ExecutionMode::LocalSize, kernel.launch.block_size.to_vec())];
    let types = ir.walk(kernel.op).flat_map(|op| ir.result_types(op));
    let floats = BTreeSet::from_iter(
        types.filter_map(|ty| ir.as_float_type(ir.element_type(ty)).map(|kind| kind.width())),
    );
    // Floats of any width may be computed in `f32`.
    let is_used = |width: &u32| floats.contains(width) || *width == 32 && !floats.is_empty();
    let kept =
        FLOAT_WIDTHS.into_iter().filter(is_used).filter(|&it| abilities.keeps_special_floats(it));
    modes.extend(kept.map(|width| (ExecutionMode::SignedZeroInfNanPreserve, vec![width])));
    if floats.contains(&16) && abilities.rounds_halves() {
        modes.extend(FLOAT_WIDTHS.map(|width| (ExecutionMode::RoundingModeRTE, vec![width])));
    }
    let (symbol, body) = (ir.symbol_attr(name), ir.take_regions(kernel.op)[0]);
    let mut all = vec![
        states::function(ir, ty).attr("sym_name", ir.string_attr(&kernel.name)).region(body),
        states::entry_point(ir, ExecutionModel::GLCompute, symbol, &[]),
    ];
    all.extend(
        modes.iter().map(|(mode, values)| states::execution_mode(ir, symbol, *mode, values)),
    );
    all
}
