//! `--spirv-webgpu-prepare`: ops that WebGPU lacks are spelled with ones that it has.

use spirelet_dialect::op;
use spirelet_ir::{Builder, Op, OpKind, OpState, Type, Value};

use crate::fold::lanes::{build_splat, scalar_of};
use crate::{Pass, Pattern, Rewriter};

pub(crate) const PASS: Pass =
    Pass::simple("spirv-webgpu-prepare", "Expand the ops that WebGPU lacks", |ir, op, context| {
        context.apply_patterns(ir, op, PATTERNS);
        Ok(())
    })
    .on("spirv.module");

const PATTERNS: &[(OpKind, Pattern)] = &[
    (op::IAddCarry, add_carry),
    (op::SMulExtended, multiply_extended),
    (op::UMulExtended, multiply_extended),
    (op::IsInf, assume_finite),
    (op::IsNan, assume_finite),
];

/// WebGPU lets a device assume that there are no infinities and no NaNs.
fn assume_finite(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let ty = rewriter.result_type(op)?;
    let never = build_splat(&mut rewriter.before(op), ty, 0);
    rewriter.replace(op, &[never]);
    Some(())
}

/// The operands and their type, if its lanes have 32 bits: the only integers that WebGPU has.
fn word_operands(rewriter: &Rewriter<'_>, op: Op) -> Option<([Value; 2], Type)> {
    let operands = rewriter.operands_exactly(op)?;
    let ty = rewriter.type_of(operands[0]);
    (rewriter.bit_width(scalar_of(rewriter, ty)?)? == 32).then_some((operands, ty))
}

fn add_carry(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let ([a, b], ty) = word_operands(rewriter, op)?;
    let mut builder = rewriter.before(op);
    let [one, zero] = [1, 0].map(|bits| build_splat(&mut builder, ty, bits));
    let condition = builder.with_element_type(ty, Type::I1);
    let sum = builder.simple(op::IAdd, &[a, b], ty);
    let wrapped = builder.simple(op::ULessThan, &[sum, a], condition);
    let carry = builder.simple(op::Select, &[wrapped, one, zero], ty);
    rewriter.replace_with(op, OpState::new(op::CompositeConstruct).operands([sum, carry]));
    Some(())
}

/// Long multiplication on four digits of 16 bits, so that no partial product overflows.
fn multiply_extended(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (operands, ty) = word_operands(rewriter, op)?;
    let is_signed = rewriter.kind(op) == op::SMulExtended;
    let mut builder = rewriter.before(op);
    let [mask, shift, zero] = [0xffff, 16, 0].map(|bits| build_splat(&mut builder, ty, bits));
    let mut digits = Digits { builder, ty, mask, shift };

    let [left, right] = operands.map(|word| {
        let (low, high) = (digits.low(word), digits.high(word));
        let extension = if is_signed { digits.sign(word) } else { zero };
        [low, high, extension, extension]
    });
    let mut product = [zero; 4];
    for (i, &a) in left.iter().enumerate().filter(|digit| *digit.1 != zero) {
        for (at, &b) in (i..4).zip(&right).filter(|digit| *digit.1 != zero) {
            let partial = digits.apply(op::IMul, a, b);
            let sum = digits.apply(op::IAdd, product[at], partial);
            product[at] = digits.low(sum);
            if let Some(next) = product.get_mut(at + 1) {
                let carry = digits.high(sum);
                *next = digits.apply(op::IAdd, *next, carry);
            }
        }
    }
    let halves = [0, 2].map(|at| digits.join(product[at], product[at + 1]));
    rewriter.replace_with(op, OpState::new(op::CompositeConstruct).operands(halves));
    Some(())
}

/// Builds arithmetic on the 16-bit halves of words.
struct Digits<'a> {
    builder: Builder<'a>,
    ty: Type,
    mask: Value,
    shift: Value,
}

impl Digits<'_> {
    fn apply(&mut self, kind: OpKind, left: Value, right: Value) -> Value {
        self.builder.simple(kind, &[left, right], self.ty)
    }

    fn low(&mut self, word: Value) -> Value {
        self.apply(op::BitwiseAnd, word, self.mask)
    }

    fn high(&mut self, word: Value) -> Value {
        self.apply(op::ShiftRightLogical, word, self.shift)
    }

    /// The digit that extends a signed word: all zeros or all ones.
    fn sign(&mut self, word: Value) -> Value {
        let spread = self.apply(op::ShiftRightArithmetic, word, self.shift);
        self.high(spread)
    }

    fn join(&mut self, low: Value, high: Value) -> Value {
        let high = self.apply(op::ShiftLeftLogical, high, self.shift);
        self.apply(op::BitwiseOr, low, high)
    }
}
