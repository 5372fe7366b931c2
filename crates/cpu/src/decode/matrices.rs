//! Cooperative matrices.
//!
//! To all but these instructions, one is a vector of the elements that an invocation holds.
//! [`MatrixStep`] says which those are. A load or a store is an ordinary one for each element, so
//! it is checked like any other.

use smallvec::smallvec;
use spirelet_dispatch::Result;
use spirelet_eval::{LaneType, Primitive};
use spirelet_grammar::{
    CooperativeMatrixLayout, CooperativeMatrixOperands as Flags, Opcode, Scope,
};
use spirelet_words::{Id, Inst};

use super::Decoder;
use super::emit::{Halves, scalars, word_count};
use super::pointers::Pointing;
use super::types::Packing;
use crate::routine::{MatrixStep, Registers, Subscript, Work};

/// A cooperative matrix type.
pub(super) struct Cooperative {
    pub component: Id,
    rows: u32,
    columns: u32,
    /// How many elements each invocation holds.
    pub share: u32,
}

impl<'a> Decoder<'a> {
    pub(super) fn cooperative(&mut self, ty: Id) -> Result<Cooperative> {
        let (inst, size) = (self.definition(ty)?, self.routine.subgroup_size);
        if Scope(self.literal(inst.word(3))?) != Scope::Subgroup {
            return Err(self.refusal("cooperative matrices that span more than a subgroup"));
        }
        let invocations = self.routine.invocations();
        if !invocations.is_multiple_of(size as usize) {
            return Err(self.error(format!(
                "cooperative matrices need full subgroups, but a workgroup has {invocations} invocations and a subgroup has {size}"
            )));
        }
        let (rows, columns) = (self.literal(inst.word(4))?, self.literal(inst.word(5))?);
        let count =
            rows.checked_mul(columns).filter(|&it| it > 0).ok_or_else(|| self.malformed())?;
        Ok(Cooperative { component: inst.word(2), rows, columns, share: count.div_ceil(size) })
    }

    pub(super) fn matrix_instruction(&mut self, inst: Inst<'a>) -> Result<Registers> {
        let mut result = Registers::new();
        match inst.opcode() {
            Opcode::CooperativeMatrixLoadKHR => {
                for element in
                    self.element_pointers(inst.word(1), [3, 4, 5].map(|at| inst.word(at)))?
                {
                    result.extend(self.load(&element)?);
                }
            }
            Opcode::CooperativeMatrixStoreKHR => {
                let (ty, words) = (self.module.type_of(inst.word(2)), self.words(inst.word(2))?);
                let elements = self.element_pointers(ty, [1, 3, 4].map(|at| inst.word(at)))?;
                for (element, words) in
                    elements.iter().zip(words.chunks(words.len().div_ceil(elements.len()).max(1)))
                {
                    self.store(element, words)?;
                }
            }
            Opcode::CooperativeMatrixMulAddKHR => return self.multiply_add(inst),
            _ => {
                let share = self.cooperative(inst.word(3))?.share;
                result = smallvec![self.constant(share)];
            }
        }
        Ok(result)
    }

    /// Where the elements that an invocation holds lie in memory.
    fn element_pointers(
        &mut self,
        ty: Id,
        [start, layout, stride]: [Id; 3],
    ) -> Result<Vec<Pointing>> {
        use Primitive::{IAdd, IMul, UDiv, UMod};
        self.size(ty)?;
        let (matrix, start) = (self.cooperative(ty)?, self.pointer(start)?);
        let is_row_major = match CooperativeMatrixLayout(self.literal(layout)?) {
            CooperativeMatrixLayout::RowMajorKHR => true,
            CooperativeMatrixLayout::ColumnMajorKHR => false,
            other => return Err(self.refusal(format!("the matrix layout {other}"))),
        };
        // The stride counts in the pointer's own type, which need not be the matrix's component.
        let [unit, element] =
            [start.pointee, matrix.component].map(|ty| self.footprint(ty, Packing::Tight));
        let [unit, element] =
            [unit?, element?].map(|it| Subscript { stride: it.bytes, length: None });
        let (stride, lane) = (self.index(stride)?, self.subgroup_lane());
        let pointer = |at: u32| {
            // Lanes beyond the last element hold the first ones again.
            let number = self.int_with(IAdd, lane, at * self.routine.subgroup_size);
            let number = self.int_with(UMod, number, matrix.rows * matrix.columns);
            let [row, column] = [UDiv, UMod].map(|it| self.int_with(it, number, matrix.columns));
            let (major, minor) = if is_row_major { (row, column) } else { (column, row) };
            let mut pointer = Pointing { pointee: matrix.component, ..Pointing::clone(&start) };
            let line = self.int(IMul, major, stride);
            self.advance(&mut pointer, line, unit);
            self.advance(&mut pointer, minor, element);
            pointer
        };
        Ok((0..matrix.share).map(pointer).collect())
    }

    fn multiply_add(&mut self, inst: Inst<'a>) -> Result<Registers> {
        use Primitive::*;
        let result = self.cooperative(inst.word(1))?;
        let (ty, has) =
            (self.lane_type(result.component)?, |flag: Flags| inst.word(6) & flag.0 != 0);
        // Narrow floats are summed as `f32`, as matrix hardware does.
        let sum = if ty.format().is_some() && ty.width() < 32 { LaneType::F32 } else { ty };
        let signs = [
            Flags::MatrixASignedComponentsKHR,
            Flags::MatrixBSignedComponentsKHR,
            Flags::MatrixCSignedComponentsKHR,
        ];
        let mut inputs = Registers::new();
        for (&operand, sign) in inst.words_from(3).iter().zip(signs) {
            let from = self.numeric_type(self.module.type_of(operand))?.lane;
            let widen = match (from.format(), sum.format()) {
                (Some(_), Some(_)) => FConvert,
                (None, None) if has(sign) => SConvert,
                (None, None) => UConvert,
                _ => return Err(self.refusal("a matrix product that mixes integers and floats")),
            };
            for element in scalars(&self.words(operand)?, from) {
                inputs.extend(self.convert(widen, element, [from, sum]));
            }
        }
        let (multiply_add, add) =
            if sum.format().is_some() { (FMulAdd, FAdd) } else { (IMulAdd, IAdd) };
        let accumulate = match has(Flags::SaturatingAccumulationKHR) && sum.format().is_none() {
            true if has(Flags::MatrixResultSignedComponentsKHR) => SAddSat,
            true => UAddSat,
            false => add,
        };
        let depth = self.cooperative(self.module.type_of(inst.word(3)))?.columns;
        let [rows, columns, depth] = [result.rows, result.columns, depth].map(|it| it as usize);
        let shares = [rows * depth, depth * columns, rows * columns]
            .map(|it| it.div_ceil(self.routine.subgroup_size as usize));
        if inputs.len() != 2 * shares.iter().sum::<usize>() {
            return Err(self.malformed());
        }
        let [multiply_add, accumulate] = [multiply_add, accumulate].map(|it| it.on(sum));
        let product = MatrixStep { rows, columns, depth, multiply_add, accumulate };
        let sums =
            self.step(Work::MultiplyMatrices(product.into()), inputs, shares[2] * word_count(sum));
        let narrowed = |it| self.convert(FConvert, it, [sum, ty]).into_iter().take(word_count(ty));
        Ok(scalars(&sums, sum).flat_map(narrowed).collect())
    }

    fn convert(
        &mut self,
        primitive: Primitive,
        value: Halves,
        [from, to]: [LaneType; 2],
    ) -> Halves {
        if from == to { value } else { self.operate(primitive.between(from, to), [value; 3]) }
    }
}
