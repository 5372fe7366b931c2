//! The ops that stand for no single instruction.

use spirelet_grammar::Instruction;
use spirelet_ir::{DialectId, Ir, Op, OpDef, OpKind, Traits};

/// Numbers the ops in the order of the list, after the instructions.
macro_rules! structural_ops {
    ($($(#[$doc:meta])* $kind:ident = $name:literal [$($traits:ident),*];)*) => {
        enum Position {
            $($kind,)*
        }

        /// The ops that stand for no single instruction.
        #[expect(non_upper_case_globals, reason = "they are spelled like the instructions")]
        pub mod kinds {
            use super::{DialectId, Instruction, OpKind, Position};

            $(
                #[doc = concat!("`", $name, "`:")]
                $(#[$doc])*
                pub const $kind: OpKind =
                    OpKind::new(DialectId::Spirv, Instruction::COUNT as u16 + Position::$kind as u16);
            )*
        }

        pub(crate) const OPS: &[OpDef] = &[$(
            OpDef { traits: Traits::NONE$(.and(Traits::$traits))*, ..OpDef::new($name) },
        )*];
    };
}

structural_ops! {
    /// one binary.
    Module = "spirv.module" [ISOLATED, SYMBOL_TABLE, NO_TERMINATOR];
    /// a function, with its parameters and blocks.
    Func = "spirv.func" [ISOLATED];
    /// an `OpVariable` outside any function, as a symbol.
    GlobalVariable = "spirv.GlobalVariable" [];
    /// the pointer that a global variable's symbol stands for.
    AddressOf = "spirv.mlir.addressof" [PURE];
    /// the value that a specialization constant's symbol stands for.
    ReferenceOf = "spirv.mlir.referenceof" [PURE];
    /// a selection construct, from its header block to its merge block.
    Selection = "spirv.mlir.selection" [];
    /// a loop construct: entry, header, body, continue block and merge block.
    Loop = "spirv.mlir.loop" [];
    /// the end of a selection or loop, with the values that it yields.
    Merge = "spirv.mlir.merge" [TERMINATOR];
    /// an `OpSpecConstantOp` inside a function, around the op that it evaluates.
    SpecConstantOperation = "spirv.SpecConstantOperation" [PURE];
    /// the end of a `spirv.SpecConstantOperation`.
    Yield = "spirv.mlir.yield" [TERMINATOR];
    /// the end of a graph, with its outputs.
    GraphOutputs = "spirv.ARM.GraphOutputs" [TERMINATOR];
    /// the value of a module-level symbol that is no variable or plain specialization constant.
    ValueOf = "spirv.mlir.valueof" [PURE];
    /// a constant that needs a symbol: an `OpSpecConstantOp`, or one that is decorated or large.
    GlobalConstant = "spirv.mlir.GlobalConstant" [];
    /// the decorations on a block argument.
    Decorate = "spirv.mlir.decorate" [];
    /// the block that a `spirv.SelectionMerge` or `spirv.LoopMerge` names.
    Label = "spirv.mlir.label" [];
    /// the start of a loop's continue construct, where that has several blocks.
    ContinueTarget = "spirv.mlir.continue_target" [];
}

/// Each `spirv.module` at or under `root`, in the order of the text.
pub fn modules(ir: &Ir, root: Op) -> Vec<Op> {
    let (mut pending, mut found) = (vec![root], Vec::new());
    while let Some(op) = pending.pop() {
        if ir.kind(op) == kinds::Module {
            found.push(op);
        } else if ir.has_trait(op, Traits::SYMBOL_TABLE) {
            let first = pending.len();
            pending.extend(ir.body_ops(op));
            pending[first..].reverse();
        }
    }
    found
}
