//! Keeping images and samplers in the blocks that use them.
//!
//! SPIR-V wants an image or a sampler to be loaded, and the two to be combined, in the very block
//! that uses the result. An inlined body with branches can come between. Those instructions only
//! name a resource, so they are simply repeated before each use that has been cut off from them.

use hashbrown::HashMap;
use spirelet_dialect::op;
use spirelet_grammar::{Opcode, StorageClass};
use spirelet_ir::{Cursor, Ir, Op, SpirvType, Type, Value, ValueMap};

use crate::FlowGraph;

/// How many instructions one use brings along. A sample needs three, and a few copies may be between.
const LONGEST_CHAIN: usize = 16;

pub(super) fn repeat_handles(ir: &mut Ir, function: Op) {
    let mut repeater = Repeater { ir, at_hand: HashMap::new(), repeated: Vec::new() };
    for run in FlowGraph::compute(repeater.ir, function).runs {
        repeater.at_hand = HashMap::new();
        for op in run {
            if repeater.ir.kind(op) != op::mlir::Merge {
                repeater.supply(op, LONGEST_CHAIN);
            }
            let made = repeater.ir.result(op).filter(|_| makes_handle(repeater.ir, op));
            repeater.at_hand.extend(made.map(|handle| (handle, handle)));
        }
    }
    for original in repeater.repeated {
        if ir.results_are_unused(original) {
            ir.erase(original);
        }
    }
}

struct Repeater<'a> {
    ir: &'a mut Ir,
    /// What stands for each handle in the current block.
    at_hand: HashMap<Value, Value>,
    /// Each op that has a copy, before the ops that it uses.
    repeated: Vec<Op>,
}

impl Repeater<'_> {
    /// Gives `user` only handles from its own block.
    fn supply(&mut self, user: Op, most: usize) {
        for number in 0..self.ir.own_operands(user).len() {
            let handle = self.ir.operands(user)[number];
            let maker = self.ir.defining_op(handle).filter(|&it| makes_handle(self.ir, it));
            let Some(maker) = maker.filter(|_| most > 0) else { continue };
            if !self.at_hand.contains_key(&handle) {
                let mut copies = ValueMap::default();
                let copy = self.ir.clone_op(maker, &mut copies);
                self.ir.insert(copy, Cursor::Before(user));
                self.repeated.push(maker);
                self.supply(copy, most - 1);
                self.at_hand.insert(handle, copies.get(handle));
            }
            self.ir.set_operand(user, number, self.at_hand[&handle]);
        }
    }
}

pub(super) fn is_handle(ir: &Ir, ty: Type) -> bool {
    use SpirvType::{Image, Other, SampledImage};
    matches!(
        ir.as_spirv_type(ty),
        Some(Image(_) | SampledImage(_) | Other { opcode: Opcode::TypeSampler, .. })
    )
}

/// Whether `op` gives an image or a sampler, and would give the same one anywhere later.
fn makes_handle(ir: &Ir, op: Op) -> bool {
    let class = || Some(ir.as_pointer_type(ir.operand_types(op).next()?)?.1);
    let is_steady = match ir.kind(op) {
        op::SampledImage | op::Image | op::CopyObject => true,
        op::Load => class() == Some(StorageClass::UniformConstant),
        _ => false,
    };
    is_steady && ir.result_type(op).is_some_and(|ty| is_handle(ir, ty))
}
