//! The sine and cosine of an angle of any size.
//!
//! Vulkan promises its `sin` and `cos` only from -π to π, and has none for `f64`. So an angle is
//! first split into a whole number of quarter turns and a rest of at most an eighth of a turn.
//!
//! A large angle is split by Payne and Hanek's method. It is an integer `m` times `2^e`, and only the
//! fraction of its number of turns, `m·2^e / 2π`, matters. The first `e` bits of `1/2π` add whole
//! turns, so the next few words of that constant, times `m`, give the fraction in fixed point.

use std::f64::consts::{FRAC_2_PI, TAU};

use spirelet_dialect::op::gl;
use spirelet_ir::{Result, Type};
use spirelet_sources::arith;

use super::pair::Pair;
use super::series::{abs, factorial, nearest, series};
use crate::emit::Term;

/// The bits after the point of `1/2π`, as far as the largest `f64` needs them.
#[rustfmt::skip]
const TURNS_IN_A_RADIAN: [u32; 36] = [
    0x28be_60db, 0x9391_054a, 0x7f09_d5f4, 0x7d4d_3770, 0x36d8_a566, 0x4f10_e410,
    0x7f94_58ea, 0xf7ae_f158, 0x6dc9_1b8e, 0x9093_74b8, 0x0192_4bba, 0x8274_6487,
    0x3f87_7ac7, 0x2c4a_69cf, 0xba20_8d7d, 0x4bae_d121, 0x3a67_1c09, 0xad17_df90,
    0x4e64_758e, 0x60d4_ce7d, 0x2721_17e2, 0xef7e_4a0e, 0xc7fe_25ff, 0xf781_6603,
    0xfbcb_c462, 0xd682_9b47, 0xdb4d_9fb3, 0xc9f2_c26d, 0xd3d1_8fd9, 0xa797_fa8b,
    0x5d49_eeb1, 0xfaf9_7c5e, 0xcf41_ce7d, 0xe294_a4ba, 0x9afe_d7ec, 0x47e3_5742,
];

/// The sine and the cosine of `f32` lanes, or of one `f64`.
pub(super) fn sine_and_cosine(x: Term<'_>) -> Result<[Term<'_>; 2]> {
    let is_beyond = |limit: f64| abs(x).greater(limit) & abs(x).less(f64::INFINITY);
    let (quarters, sine, cosine) = if x.element() == Type::F32 {
        let (is_large, [quarters, rest]) = (is_beyond(TAU / 2.0), split_large(x));
        let rest = is_large.select(rest, x);
        (is_large.select(quarters, 0), rest.unary(gl::Sin), rest.unary(gl::Cos))
    } else {
        let large = || Ok(split_large(x).into());
        let split = x.emitter.guarded(is_beyond(f64::from(1 << 29)), &split_small(x), large)?;
        let (rest, square) = (split[1], -(split[1] * split[1]));
        let sine = rest * series(square, [0, 9], |n| 1.0 / factorial(2 * n + 1));
        (split[0], sine, series(square, [0, 10], |n| 1.0 / factorial(2 * n)))
    };
    Ok([quarters, quarters + 1].map(|quarters| {
        let size = (quarters & 1).equals(0).select(sine, cosine);
        size.unless((quarters & 2).differs(0), -size)
    }))
}

/// The quarter turns and the rest of an `f64` of up to 2^29.
fn split_small(x: Term<'_>) -> [Term<'_>; 2] {
    // π/2 in parts of 24 bits and a rest, whose multiples are exact for that many quarters.
    const PARTS: [f64; 4] = [
        1.570_796_251_296_997,
        7.549_789_415_861_596e-8,
        5.390_302_529_957_765e-15,
        3.282_003_542_873_500_5e-22,
    ];
    let quarters = nearest(x * FRAC_2_PI);
    let rest = PARTS.into_iter().fold(x, |rest, part| rest - quarters * part);
    [quarters.cast(arith::FPToSI, Type::I32), rest]
}

/// The quarter turns and the rest of a finite angle whose size is at least 2.
fn split_large(x: Term<'_>) -> [Term<'_>; 2] {
    let turns = if x.element() == Type::F32 {
        let bits = x.bits();
        let [high, low] = window((bits >> 23 & 0xff) - 128, 23, 2);
        Pair::of(bits & 0x7f_ffff | 1 << 23) * Pair { low, high }
    } else {
        let words = x.rebit(Type::I32);
        let [low, high] = [0, 1].map(|at| words.lane(at).scalar());
        let digits = Pair { low, high: high & 0xf_ffff | 1 << 20 };
        let [a, b, c, d] = window((high >> 20 & 0x7ff) - 1024, 52, 5);
        digits * Pair { high: a, low: b } + digits.upper_product(Pair { high: c, low: d })
    };
    let quarters = (turns.high + (1 << 29)) >> 30;
    let high = (turns.high - (quarters << 30)).cast(arith::SIToFP, x.element());
    let (low, word) = (turns.low.cast(arith::UIToFP, x.element()), 2_f64.powi(-32));
    let rest = (high + low * word) * (TAU * word);
    [quarters, rest].map(|part| part.unless(x.less(0.0), -part))
}

/// The `N` words of `1/2π` that matter to a float of `2^(scale + 1)` or more, with `digits` bits after
/// its point. Each of the `stages` bits of `scale` that count words halves the words in question.
fn window<const N: usize>(scale: Term<'_>, digits: usize, stages: usize) -> [Term<'_>; N] {
    let bit = |at: usize| {
        let at = (at + 1).checked_sub(digits);
        at.map_or(0, |at| i64::from(TURNS_IN_A_RADIAN[at / 32] >> (31 - at % 32) & 1))
    };
    let word =
        |at: usize| scale.lit((32 * at..32 * at + 32).fold(0_i64, |word, at| word << 1 | bit(at)));
    let mut words = Vec::from_iter((0..(1 << stages) + N).map(word));
    for step in (0..stages).rev().map(|stage| 1_usize << stage) {
        let is_later = (scale & (32 * step as i64)).differs(0);
        words = (0..step + N).map(|at| is_later.select(words[at + step], words[at])).collect();
    }
    let shift = scale & 31;
    std::array::from_fn(|at| words[at] << shift | words[at + 1] >> 1 >> (shift ^ 31))
}
