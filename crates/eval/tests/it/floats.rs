//! Formats and rounding.

use spirelet_eval::FloatFormat::{self, BF16, E4M3, E5M2, F16, F32, F64};
use spirelet_eval::Rounding::{self, Downward, NearestAway, NearestEven, TowardZero, Upward};
use spirelet_eval::{LaneType, Modifiers, Operation, Primitive};

const MODES: [Rounding; 5] = [NearestEven, Downward, Upward, TowardZero, NearestAway];

fn rounded(operation: Operation, rounding: Rounding) -> Operation {
    Operation { modifiers: Modifiers { rounding, ..Default::default() }, ..operation }
}

#[test]
fn every_narrow_number_is_its_own_nearest_and_ties_go_to_even() {
    for format in [F16, BF16, E4M3, E5M2] {
        let finite = (0..1 << (format.width() - 1)).filter(|&it| format.decode(it).is_finite());
        let finite = Vec::from_iter(finite);
        for pair in finite.windows(2) {
            let (low, high) = (format.decode(pair[0]), format.decode(pair[1]));
            assert!(low < high);
            assert_eq!(MODES.map(|mode| format.encode(high, mode)), [pair[1]; 5]);
            let even = pair[usize::from(pair[0] % 2 == 1)];
            let ties = MODES.map(|mode| format.encode(low.midpoint(high), mode));
            assert_eq!(ties, [even, pair[0], pair[1], pair[0], pair[1]]);
        }
    }
}

#[test]
fn formats_have_their_published_ranges() {
    let largest = [F16, E4M3, E5M2, F32, F64].map(FloatFormat::largest);
    assert_eq!(largest, [65504.0, 448.0, 57344.0, f32::MAX.into(), f64::MAX]);
    assert_eq!([F16, BF16, E4M3].map(|it| it.decode(1).log2()), [-24.0, -133.0, -9.0]);
    assert_eq!(MODES.map(|it| F16.encode(1e9, it)), [0x7C00, 0x7BFF, 0x7C00, 0x7BFF, 0x7C00]);
    assert_eq!(MODES.map(|it| F16.encode(-1e-9, it)), [0x8000, 0x8001, 0x8000, 0x8000, 0x8000]);
    assert!(E4M3.decode(E4M3.encode(500.0, NearestEven)).is_nan());
    let mut narrow = Primitive::FConvert.between(LaneType::F32, LaneType::Float(E4M3));
    narrow.modifiers.saturate = true;
    assert_eq!(narrow.apply([f32::NEG_INFINITY.to_bits().into(), 0, 0]), 0xFE);
}

#[test]
fn a_long_integer_is_rounded_once() {
    let convert = Primitive::SToF.between(LaneType::Int(64), LaneType::F32);
    for value in [(1i64 << 60) + (1 << 36) + 1, (1 << 60) + (3 << 36) - 1, i64::MIN, -5] {
        assert_eq!(convert.apply([value as u64, 0, 0]), (value as f32).to_bits().into());
    }
    let downward =
        rounded(Primitive::UToF.between(LaneType::Int(64), LaneType::Float(F64)), Downward);
    assert_eq!(f64::from_bits(downward.apply([u64::MAX, 0, 0])), 2f64.powi(64).next_down());
}

#[test]
fn sums_and_fused_products_are_rounded_once() {
    let add = rounded(Primitive::FAdd.on(LaneType::F32), TowardZero);
    assert_eq!(add.apply([1.0, -1e-30, 0.0].map(|it| LaneType::F32.bits_of(it))), 0x3F7F_FFFF);
    // 17 * 121 is a tie between two halves, which the least addend breaks.
    let half = LaneType::Float(F16);
    let fused = Primitive::Fma.on(half).apply([half.bits_of(17.0), half.bits_of(121.0), 1]);
    assert_eq!(F16.decode(fused), 2058.0);
}

#[test]
fn a_computed_nan_has_the_same_bits_on_every_host() {
    let infinity = LaneType::F32.bits_of(f64::INFINITY);
    assert_eq!(Primitive::FSub.on(LaneType::F32).apply([infinity; 3]), 0x7FC0_0000);
}

#[test]
fn series_give_the_nearest_float_or_all_but() {
    use Primitive::{Exp, Exp2, Log, Log2, Tanh};
    let functions = [f64::exp, f64::exp2, f64::ln, f64::log2, f64::tanh];
    let specials = [0.0, -0.0, 1.0, 8.0, f32::INFINITY, f32::NEG_INFINITY].map(f32::to_bits);
    for (primitive, function) in [Exp, Exp2, Log, Log2, Tanh].into_iter().zip(functions) {
        for bits in (0..u32::MAX).step_by(300_007).chain(specials) {
            let expected = LaneType::F32.bits_of(function(f32::from_bits(bits).into()));
            assert_eq!(
                primitive.on(LaneType::F32).apply([bits.into(); 3]),
                expected,
                "{primitive:?} {bits:#x}"
            );
        }
    }
}

#[test]
fn division_through_floats_is_exact() {
    let edges = [1, 2, 3, 7, 0xFFFF, 0x1_0001, 0x7FFF_FFFF, 1 << 31, u32::MAX - 1, u32::MAX];
    for (a, b) in edges.into_iter().flat_map(|a| edges.map(|b| (a, b))) {
        let results = [Primitive::UDiv, Primitive::UMod, Primitive::SDiv, Primitive::SRem]
            .map(|it| it.on(LaneType::I32).apply([a.into(), b.into(), 0]) as u32);
        let signed = [i32::wrapping_div, i32::wrapping_rem].map(|it| it(a as i32, b as i32) as u32);
        assert_eq!(results, [a / b, a % b, signed[0], signed[1]], "{a} {b}");
    }
}
