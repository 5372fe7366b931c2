//! Constant folds, against Rust's own arithmetic on the edge values of each width.

use spirelet_dialect::op;
use spirelet_ir::{Builder, Cursor, Ir, OpKind, OpState, Type};
use spirelet_passes::{RULES, RewriteDriver};

/// The bits that an op folds to, given the bits of its constant operands.
fn fold(driver: &RewriteDriver, kind: OpKind, types: [Type; 2], operands: [u64; 2]) -> Option<u64> {
    let mut ir = Ir::new(&[&spirelet_dialect::DIALECT]);
    let block = ir.new_block();
    let mut builder = Builder::new(&mut ir, Cursor::End(block));
    let operands = operands.map(|bits| {
        let value = builder.scalar_attr(types[0], bits);
        builder.value(OpState::new(op::Constant).attr("value", value), types[0])
    });
    let op = builder.add(OpState::new(kind).operands(operands).result(types[1]));
    let folded = driver.fold(&mut ir, op)?;
    ir.scalar_bits(ir.constant_of(folded)?)
}

macro_rules! at_width {
    ($name:ident, $ty:expr, $signed:ty, $unsigned:ty) => {
        #[test]
        fn $name() {
            let driver = RewriteDriver::new(RULES.iter().copied());
            let width = <$signed>::BITS as $signed;
            let edges = [0, 1, -1, 2, 3, -7, width - 1, width, <$signed>::MIN, <$signed>::MAX];
            for (a, b) in edges.into_iter().flat_map(|a| edges.map(|b| (a, b))) {
                let (ua, ub) = (a as $unsigned, b as $unsigned);
                let amount = u32::try_from(u64::from(ub)).unwrap_or(u32::MAX);
                let with_sign_of_b = |rest: $signed| match rest != 0 && (rest < 0) != (b < 0) {
                    true => rest + b,
                    false => rest,
                };
                let numbers = [
                    (op::IAdd, Some(a.wrapping_add(b))),
                    (op::ISub, Some(a.wrapping_sub(b))),
                    (op::IMul, Some(a.wrapping_mul(b))),
                    (op::SDiv, a.checked_div(b)),
                    (op::SRem, a.checked_rem(b)),
                    (op::SMod, a.checked_rem(b).map(with_sign_of_b)),
                    (op::UDiv, ua.checked_div(ub).map(|it| it as $signed)),
                    (op::UMod, ua.checked_rem(ub).map(|it| it as $signed)),
                    (op::BitwiseAnd, Some(a & b)),
                    (op::BitwiseOr, Some(a | b)),
                    (op::BitwiseXor, Some(a ^ b)),
                    (op::ShiftLeftLogical, a.checked_shl(amount)),
                    (op::ShiftRightArithmetic, a.checked_shr(amount)),
                    (op::ShiftRightLogical, ua.checked_shr(amount).map(|it| it as $signed)),
                ];
                let numbers =
                    numbers.map(|(kind, it)| (kind, $ty, it.map(|it| u64::from(it as $unsigned))));
                let truths = [
                    (op::IEqual, a == b),
                    (op::INotEqual, a != b),
                    (op::SLessThan, a < b),
                    (op::SLessThanEqual, a <= b),
                    (op::SGreaterThan, a > b),
                    (op::SGreaterThanEqual, a >= b),
                    (op::ULessThan, ua < ub),
                    (op::ULessThanEqual, ua <= ub),
                    (op::UGreaterThan, ua > ub),
                    (op::UGreaterThanEqual, ua >= ub),
                ];
                let truths = truths.map(|(kind, holds)| (kind, Type::I1, Some(u64::from(holds))));
                for (kind, result, expected) in numbers.into_iter().chain(truths) {
                    let folded = fold(&driver, kind, [$ty, result], [ua, ub].map(u64::from));
                    let name = spirelet_dialect::DIALECT.ops[usize::from(kind.index)].name;
                    assert_eq!(folded, expected, "{name} {a}, {b}");
                }
            }
        }
    };
}

at_width!(folds_8_bits, Type::I8, i8, u8);
at_width!(folds_16_bits, Type::I16, i16, u16);
at_width!(folds_32_bits, Type::I32, i32, u32);
at_width!(folds_64_bits, Type::I64, i64, u64);
