//! The comparisons, divisions and roundings that take more than a line.

use super::Lane;
use crate::arith::{FloatPredicate, IntPredicate, RoundingMode};

pub(crate) fn compare_ints(predicate: IntPredicate, a: Lane, b: Lane) -> bool {
    match predicate {
        IntPredicate::Eq => a.u() == b.u(),
        IntPredicate::Ne => a.u() != b.u(),
        IntPredicate::Slt => a.s() < b.s(),
        IntPredicate::Sle => a.s() <= b.s(),
        IntPredicate::Sgt => a.s() > b.s(),
        IntPredicate::Sge => a.s() >= b.s(),
        IntPredicate::Ult => a.u() < b.u(),
        IntPredicate::Ule => a.u() <= b.u(),
        IntPredicate::Ugt => a.u() > b.u(),
        IntPredicate::Uge => a.u() >= b.u(),
    }
}

pub(crate) fn compare_floats(predicate: FloatPredicate, x: f64, y: f64) -> bool {
    use FloatPredicate::*;
    let Some(order) = x.partial_cmp(&y) else { return predicate as u32 >= Ueq as u32 };
    match predicate {
        False | Uno => false,
        Oeq | Ueq => order.is_eq(),
        Ogt | Ugt => order.is_gt(),
        Oge | Uge => order.is_ge(),
        Olt | Ult => order.is_lt(),
        Ole | Ule => order.is_le(),
        One | Une => order.is_ne(),
        Ord | True => true,
    }
}

pub(super) fn floor_div(a: i128, b: i128) -> i128 {
    if b < 0 { (-a).div_euclid(-b) } else { a.div_euclid(b) }
}

/// A negative power rounds toward zero.
pub(super) fn int_power(base: i128, exponent: i128) -> Option<i128> {
    if exponent < 0 && base.abs() != 1 {
        return (base != 0).then_some(0);
    }
    let square_and_multiply = |power: i128, bit: u32| {
        power.wrapping_mul(power).wrapping_mul(if exponent >> bit & 1 == 1 { base } else { 1 })
    };
    Some((0..64).rev().fold(1, square_and_multiply))
}

/// Whether a float's exponent field is not zero. The bits of 1 are its bias, which is odd.
pub(super) fn has_exponent(lane: Lane) -> Option<bool> {
    Some((lane.u() & !lane.sign_bit()) >> lane.round(1.0)?.trailing_zeros() != 0)
}

pub(super) fn int_to_float(value: i128, out: Lane) -> Option<u64> {
    let nearest = value as f64;
    out.round(sticky(nearest, (value - nearest as i128) as f64, out))
}

/// `x * y + z`, so that rounding it to `out` rounds only once.
pub(super) fn fused(x: f64, y: f64, z: f64, out: Lane) -> f64 {
    // The product of two narrow floats is exact, and these steps give the error of the sum.
    let (product, sum) = (x * y, libm::fma(x, y, z));
    let share = sum - product;
    sticky(sum, (product - (sum - share)) + (z - share), out)
}

/// `nearest`, made odd if it is off by `error`, so that it cannot look like a tie to `out`.
fn sticky(nearest: f64, error: f64, out: Lane) -> f64 {
    let is_final = out.width == 64 || nearest.to_bits() & 1 == 1 || !nearest.is_finite();
    if is_final || error == 0.0 { nearest } else { libm::nextafter(nearest, error * f64::INFINITY) }
}

pub(super) fn float_to_int(value: f64, least: i128, out: Lane) -> Option<u64> {
    let whole = Some(value as i128).filter(|_| !value.is_nan())?;
    (least..least + (1 << out.width)).contains(&whole).then(|| out.wrap(whole))
}

pub(super) fn narrow(value: f64, mode: Option<RoundingMode>, out: Lane) -> Option<u64> {
    let magnitude = |bits| out.with_bits(bits).f().map(f64::abs);
    let nearest = out.round(value)?;
    if value.is_nan() || magnitude(nearest)? == value.abs() {
        return Some(nearest);
    }
    let inner = nearest - u64::from(magnitude(nearest)? > value.abs());
    let goes_outward = match mode {
        None | Some(RoundingMode::ToNearestEven) => return Some(nearest),
        Some(RoundingMode::TowardZero) => false,
        Some(RoundingMode::Upward) => value > 0.0,
        Some(RoundingMode::Downward) => value < 0.0,
        Some(RoundingMode::ToNearestAway) => {
            inner != nearest || magnitude(inner)? + magnitude(inner + 1)? == 2.0 * value.abs()
        }
    };
    Some(inner + u64::from(goes_outward))
}

#[cfg(test)]
mod tests {
    use spirelet_ir::{Ir, Type};

    use super::*;

    fn lane(ty: Type) -> Lane {
        Lane::new(&Ir::new(&[]), ty, 0, 64).unwrap()
    }

    #[test]
    fn a_long_integer_is_rounded_once() {
        for value in [(1i64 << 60) + (1 << 36) + 1, (1 << 60) + (3 << 36) - 1, i64::MIN, -5] {
            let bits = int_to_float(value.into(), lane(Type::F32));
            assert_eq!(bits, Some((value as f32).to_bits().into()), "{value}");
        }
    }

    #[test]
    fn a_fused_sum_is_rounded_once() {
        // The product is halfway between two floats, and only the tiny addend breaks the tie.
        let (x, out) = (1.0 + 2f32.powi(-12), lane(Type::F32));
        for z in [1e-30f32, -1e-30, 0.0] {
            let bits = out.round(fused(x.into(), x.into(), z.into(), out));
            assert_eq!(bits, Some(x.mul_add(x, z).to_bits().into()), "{z}");
        }
    }

    #[test]
    fn narrowing_obeys_the_rounding_mode() {
        use RoundingMode::*;
        let modes = [ToNearestEven, ToNearestAway, TowardZero, Upward, Downward];
        let narrowed =
            |value| modes.map(|mode| narrow(value, Some(mode), lane(Type::F16)).unwrap());
        assert_eq!(narrowed(2049.0), [0x6800, 0x6801, 0x6800, 0x6801, 0x6800]);
        assert_eq!(narrowed(-2049.0), [0xE800, 0xE801, 0xE800, 0xE800, 0xE801]);
        assert_eq!(narrowed(1e9), [0x7C00, 0x7C00, 0x7BFF, 0x7C00, 0x7BFF]);
        assert_eq!(narrowed(1e-9), [0, 0, 0, 1, 0]);
    }

    #[test]
    fn a_float_outside_the_range_of_an_integer_has_no_value() {
        let unsigned = |value| float_to_int(value, 0, lane(Type::I8));
        assert_eq!([-0.5, 255.9].map(unsigned), [Some(0), Some(255)]);
        assert_eq!([-1.0, 256.0, f64::NAN, f64::INFINITY].map(unsigned), [None; 4]);
    }

    #[test]
    fn a_negative_power_of_an_integer_rounds_toward_zero() {
        let powers = [(3, 4), (3, -1), (-1, -3), (0, 0), (0, -1)].map(|(a, b)| int_power(a, b));
        assert_eq!(powers, [Some(81), Some(0), Some(-1), Some(1), None]);
    }
}
