//! The instructions that graphs compute with: TOSA's, and Arm's call of any other operator.
//!
//! In a binary, every operand of these is an id. In text, the leading ones, which must be constants,
//! are properties.

use spirelet_grammar::{Opcode, Quantifier};

use super::functions::IN_GRAPH;
use super::vocabulary::*;
use crate::attrs::u32_array;
use crate::attrs::words::{ACCUMULATOR, NANS, RESIZING, ROUNDING};
use crate::op::{experimentalml, tosa};
use crate::{instruction_of, types};

/// The form of operators with these properties, each written `name = value`.
macro_rules! operator {
    ($($name:literal $content:expr),*) => {
        Form {
            properties: &[$(Property::required($name, $content)),*],
            text: Template(concat!(" ", $($name, " = $", $name, ", ",)* "$inputs#{ : &inputs} -> &result")),
            ..OPERATOR
        }
    };
}

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[
        tosa::Abs, tosa::Add, tosa::BitwiseAnd, tosa::BitwiseNot, tosa::BitwiseOr, tosa::BitwiseXor,
        tosa::Cast, tosa::Ceil, tosa::Clz, tosa::Cos, tosa::Equal, tosa::Erf, tosa::Exp,
        tosa::Floor, tosa::Gather, tosa::Greater, tosa::GreaterEqual, tosa::IntDiv, tosa::Log,
        tosa::LogicalAnd, tosa::LogicalLeftShift, tosa::LogicalNot, tosa::LogicalOr,
        tosa::LogicalRightShift, tosa::LogicalXor, tosa::MatMul, tosa::Mul, tosa::Negate, tosa::Pad,
        tosa::Pow, tosa::Reciprocal, tosa::Reshape, tosa::Rsqrt, tosa::Scatter, tosa::Select,
        tosa::Sigmoid, tosa::Sin, tosa::Slice, tosa::Sub, tosa::Table, tosa::Tanh, tosa::Tile,
    ], operator!()),
    family(&[tosa::Maximum, tosa::Minimum], operator!("nan_mode" NAN_MODE)),
    family(&[tosa::ArithmeticRightShift], operator!("round" FLAG)),
    family(&[tosa::Clamp], operator!("min_val" BOUND, "max_val" BOUND, "nan_mode" NAN_MODE)),
    family(&[
        tosa::Concat, tosa::ReduceAll, tosa::ReduceAny, tosa::ReduceProduct, tosa::ReduceSum,
        tosa::Reverse,
    ], operator!("axis" WORD)),
    family(&[tosa::ArgMax, tosa::ReduceMax, tosa::ReduceMin], operator!("axis" WORD, "nan_mode" NAN_MODE)),
    family(&[tosa::AvgPool2D], operator!("kernel" SIZES, "stride" SIZES, "pad" SIZES, "acc_type" SUM)),
    family(&[tosa::MaxPool2D], operator!("kernel" SIZES, "stride" SIZES, "pad" SIZES, "nan_mode" NAN_MODE)),
    family(
        &[tosa::Conv2D, tosa::Conv3D, tosa::DepthwiseConv2D],
        operator!("pad" SIZES, "stride" SIZES, "dilation" SIZES, "acc_type" SUM, "local_bound" FLAG),
    ),
    family(
        &[tosa::TransposeConv2D],
        operator!("out_pad" SIZES, "stride" SIZES, "acc_type" SUM, "local_bound" FLAG),
    ),
    family(&[tosa::FFT2D], operator!("inverse" FLAG, "local_bound" FLAG)),
    family(&[tosa::RFFT2D], operator!("local_bound" FLAG)),
    family(&[tosa::Transpose], operator!("perms" SIZES)),
    family(&[tosa::Resize], operator!("mode" Keyword(&RESIZING))),
    family(&[tosa::Rescale], operator!(
        "scale32" FLAG, "rounding_mode" Keyword(&ROUNDING), "per_channel" FLAG,
        "input_unsigned" FLAG, "output_unsigned" FLAG
    )),
    family(&[experimentalml::Call], Form {
        operands: &[many("parameters", ANY)],
        results: RESULT,
        properties: &[Property::required("opcode", WORD)],
        text: Template(" opcode = $opcode, $parameters# : ~"),
        ..Form::EMPTY
    }),
];

const OPERATOR: Form = Form {
    operands: &[many("inputs", TENSOR)],
    results: &[one("result", VALUE)],
    home: IN_GRAPH,
    rule: rule!(check_inputs),
    ..Form::EMPTY
};

const FLAG: Content = Content::Int(Type::I1);
const NAN_MODE: Content = Keyword(&NANS);
const SUM: Content = Keyword(&ACCUMULATOR);
const BOUND: Content = Content::Other("a number", |ir, it| ir.scalar_bits(it).is_some());

/// `[1, 2]`, which stands for `dense<[1, 2]> : !spirv.arm.tensor<2xi32>`.
const SIZES: Content = Content::Spelled(&AttrSyntax {
    content: Content::Other("a few `i32`s in a tensor of rank 1", |ir, it| sizes(ir, it).is_some()),
    start: "[",
    parse: |p| {
        let sizes: Vec<i32> = p.list("[", "]", Parser::integer)?;
        if sizes.is_empty() {
            return Err(p.error("this list needs at least one number"));
        }
        let (element, rank) = (p.ir.type_attr(Type::I32), p.ir.int_attr(Type::I32, 1));
        let shape = u32_array(p.ir, &[sizes.len() as u32]);
        let ty = types::other(p.ir, Opcode::TypeTensorARM, &[element, rank, shape])?;
        Ok(p.ir.dense_attr(ty, &Vec::from_iter(sizes.into_iter().map(|it| it as u64))))
    },
    print: |p, attr| {
        let sizes = sizes(p.ir, attr)?;
        p.text("[").separated(sizes, |p, size| p.int(size as i32)).text("]");
        Some(())
    },
});

/// The most numbers that any operator has in one list.
const MOST_SIZES: usize = 12;

fn sizes(ir: &Ir, attr: Attr) -> Option<impl Iterator<Item = u64>> {
    let &[element, rank, _] = types::as_other(ir, ir.attr_type(attr)?, Opcode::TypeTensorARM)?
    else {
        return None;
    };
    let is_list = ir.as_type(element) == Some(Type::I32) && ir.as_int(rank) == Some(1);
    ir.dense_bits(attr).filter(|sizes| is_list && sizes.len() <= MOST_SIZES)
}

fn check_inputs(it: CheckedOp<'_>) -> Result<()> {
    let operands = instruction_of(it.ir.kind(it.op)).map(|it| it.operands()).unwrap_or_default();
    let wanted = operands.len() - it.ir.def(it.op).properties.len();
    let repeats = operands.iter().any(|operand| operand.quantifier == Quantifier::Variadic);
    match it.ir.operands(it.op).len() {
        found if found == wanted || found > wanted && repeats => Ok(()),
        found => Err(it.error(format!("has {found} inputs, but takes {wanted}"))),
    }
}
