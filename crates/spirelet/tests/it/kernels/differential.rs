//! Runs every `arith`, `math` and `index` op on Vulkan, and holds it against `reference`.
//!
//! All the ops on one type share a kernel, with a thread for each row of operands. Operands and
//! results travel as their bits in an `i64`, so that any width can be tested.

use spirelet::{Argument, Device, Kernel, Module};

use super::reference::{FLOAT_OPS, INTEGER_OPS, ORDERS, Second, Ty, Within};
use super::reference::{integer_power, maximum};
use super::{ALL_TYPES, random, targeting};
use crate::devices::on_each_device;

const INTEGERS: [Ty; 9] =
    [Ty("i1"), Ty("i4"), Ty("i8"), Ty("i16"), Ty("i24"), Ty("i32"), Ty("i48"), Ty("i64"), INDEX];
const FLOATS: [Ty; 4] = [Ty("f16"), Ty("bf16"), Ty("f32"), Ty("f64")];
const INDEX: Ty = Ty("index");
const BOOL: Ty = Ty("i1");
const RANDOM_ROWS: usize = 300;

/// The bits of `%x0` to `%x3`.
type Row = [u64; 4];

struct Case {
    /// Defines `%r`, and may use other names that start so.
    text: String,
    result: Ty,
    within: Within,
    expected: Box<dyn Fn(Row) -> Option<u64>>,
}

#[derive(Default)]
struct Cases(Vec<Case>);

impl Cases {
    fn add(
        &mut self,
        text: String,
        result: Ty,
        within: Within,
        expected: impl Fn(Row) -> Option<u64> + 'static,
    ) {
        let text = if text.starts_with('%') { text } else { format!("%r = {text}") };
        self.0.push(Case { text, result, within, expected: Box::new(expected) });
    }

    fn integer(&mut self, text: String, result: Ty, expected: impl Fn(Row) -> i128 + 'static) {
        self.add(text, result, Within::Exact, move |row| Some(result.wrap(expected(row))));
    }
}

fn integer_cases(ty: Ty) -> Cases {
    let (mut cases, name, width) = (Cases::default(), ty.0, ty.width());
    let read = move |is_signed, bits| if is_signed { ty.signed(bits) } else { i128::from(bits) };
    for &(in_arith, in_index, is_signed, second, value) in INTEGER_OPS {
        let at = [1, 2, 3][second as usize];
        let is_second_signed = is_signed && !matches!(second, Second::Shift);
        let expected = move |x: Row| value(read(is_signed, x[0]), read(is_second_signed, x[at]));
        cases.integer(format!("arith.{in_arith} %x0, %x{at} : {name}"), ty, expected);
        if ty == INDEX {
            cases.integer(format!("index.{in_index} %x0, %x{at}"), ty, expected);
        }
    }
    for (sign, is_signed) in [("s", true), ("u", false)] {
        for &(order, holds) in ORDERS {
            let predicate =
                format!("{}{order}", if matches!(order, "eq" | "ne") { "" } else { sign });
            let expected = move |x: Row| {
                holds.contains(&read(is_signed, x[0]).cmp(&read(is_signed, x[1]))).into()
            };
            cases.integer(format!("arith.cmpi {predicate}, %x0, %x1 : {name}"), BOOL, expected);
            if ty == INDEX {
                cases.integer(format!("index.cmp {predicate}(%x0, %x1)"), BOOL, expected);
            }
        }
        let product = move |x: Row| read(is_signed, x[0]).wrapping_mul(read(is_signed, x[1]));
        cases.integer(
            format!("%r, %r_high = arith.mul{sign}i_extended %x0, %x1 : {name}"),
            ty,
            product,
        );
        let high = move |x| product(x) >> width;
        cases.integer(
            format!("%r_low, %r = arith.mul{sign}i_extended %x0, %x1 : {name}"),
            ty,
            high,
        );
        for to in INTEGERS.into_iter().filter(|&to| to != ty) {
            let casts = match (ty == INDEX || to == INDEX, to.width() > width) {
                (true, _) => vec![
                    format!("arith.index_cast{}", if is_signed { "" } else { "ui" }),
                    format!("index.cast{sign}"),
                ],
                (_, true) => vec![format!("arith.ext{sign}i")],
                (_, false) => vec!["arith.trunci".to_owned()],
            };
            for cast in casts {
                cases.integer(format!("{cast} %x0 : {name} to {}", to.0), to, move |x| {
                    read(is_signed, x[0])
                });
            }
        }
        for to in FLOATS.into_iter().filter(|_| ty != INDEX) {
            let expected = move |x: Row| Some(to.encode_integer(read(is_signed, x[0])));
            cases.add(
                format!("arith.{sign}itofp %x0 : {name} to {}", to.0),
                to,
                Within::Exact,
                expected,
            );
        }
    }
    let sum = |x: Row| i128::from(x[0]) + i128::from(x[1]);
    cases.integer(format!("%r, %r_carry = arith.addui_extended %x0, %x1 : {name}, i1"), ty, sum);
    cases.integer(
        format!("%r_sum, %r = arith.addui_extended %x0, %x1 : {name}, i1"),
        BOOL,
        move |x| sum(x) >> width,
    );
    let select = format!(
        "%r_if = arith.cmpi ult, %x0, %x1 : {name}\n%r = arith.select %r_if, %x2, %x3 : {name}"
    );
    cases.integer(select, ty, |x| x[if x[0] < x[1] { 2 } else { 3 }].into());
    cases.integer(format!("math.absi %x0 : {name}"), ty, move |x| ty.signed(x[0]).abs());
    cases.integer(format!("math.ctpop %x0 : {name}"), ty, |x| x[0].count_ones().into());
    cases.integer(format!("math.ctlz %x0 : {name}"), ty, move |x| {
        (x[0].leading_zeros() + width - 64).into()
    });
    cases.integer(format!("math.cttz %x0 : {name}"), ty, move |x| {
        x[0].trailing_zeros().min(width).into()
    });
    let power = move |x: Row| Some(ty.wrap(integer_power(ty.signed(x[0]), ty.signed(x[1]))?));
    cases.add(format!("math.ipowi %x0, %x1 : {name}"), ty, Within::Exact, power);
    cases.integer("index.sizeof".into(), INDEX, |_| 32);
    cases.integer("index.constant -5".into(), INDEX, |_| -5);
    cases.integer("index.bool.constant true".into(), BOOL, |_| 1);
    cases
}

fn float_cases(ty: Ty) -> Cases {
    let (mut cases, name) = (Cases::default(), ty.0);
    let mut float = |text, within, value: fn(f64, f64, f64) -> Option<f64>| {
        let expected = move |x: Row| value(ty.decode(x[0]), ty.decode(x[1]), ty.decode(x[2]));
        cases.add(text, ty, within, move |x| expected(x).map(|it| ty.encode(it)));
    };
    for &(op, arity, within, value) in FLOAT_OPS {
        float(format!("{op} {} : {name}", ["%x0", "%x1"][..arity].join(", ")), within, value);
    }
    float(format!("%r, %r_cos = math.sincos %x0 : {name}"), Within::Near, |a, _, _| Some(a.sin()));
    float(format!("%r_sin, %r = math.sincos %x0 : {name}"), Within::Near, |a, _, _| Some(a.cos()));
    let clamped =
        |a: f64, low: f64, high: f64| (low <= high).then(|| maximum(-maximum(-a, -high), low));
    float(format!("math.clampf %x0 to [%x1, %x2] : {name}"), Within::Equal, clamped);
    let power =
        |n| format!("%r_n = arith.constant {n} : i8\n%r = math.fpowi %x0, %r_n : {name}, i8");
    float(power(5), Within::Close, |a, _, _| Some(a.powi(5)));
    float(power(-3), Within::Close, |a, _, _| Some(a.powi(-3)));
    // Vulkan may round a wide product first, so those are tested where that changes little.
    let fused = move |x: Row| {
        let [a, b, c, _] = x.map(|bits| ty.decode(bits));
        let is_tame = ty.decode(ty.encode(a * b)).is_normal() && (a * b).signum() == c.signum();
        // An `f64` holds the exact sum of narrow numbers that are not too far apart.
        let is_exact = !(a * b / c).is_normal() || (a * b / c).abs().log2().abs() < 30.0;
        (name == "f16" || is_tame && is_exact).then(|| ty.encode(a.mul_add(b, c)))
    };
    let within = if ty.width() == 16 { Within::Exact } else { Within::Ulps };
    cases.add(format!("math.fma %x0, %x1, %x2 : {name}"), ty, within, fused);

    for (prefix, if_nan) in [("o", false), ("u", true)] {
        for &(order, holds) in ORDERS {
            let order_of = move |x: Row| ty.decode(x[0]).partial_cmp(&ty.decode(x[1]));
            let expected = move |x| order_of(x).map_or(if_nan, |it| holds.contains(&it)).into();
            cases.integer(format!("arith.cmpf {prefix}{order}, %x0, %x1 : {name}"), BOOL, expected);
        }
    }
    for (predicate, answers) in
        [("ord", [1, 0]), ("uno", [0, 1]), ("true", [1, 1]), ("false", [0, 0])]
    {
        let expected = move |x: Row| {
            answers[usize::from(ty.decode(x[0]).is_nan() || ty.decode(x[1]).is_nan())]
        };
        cases.integer(format!("arith.cmpf {predicate}, %x0, %x1 : {name}"), BOOL, expected);
    }
    type Class = fn(f64, Ty) -> bool;
    let classes: [(_, Class); 4] = [
        ("isnan", |a, _| a.is_nan()),
        ("isinf", |a, _| a.is_infinite()),
        ("isfinite", |a, _| a.is_finite()),
        ("isnormal", |a, ty| a.is_finite() && a.abs() >= ty.least_normal()),
    ];
    for (op, holds) in classes {
        cases.integer(format!("math.{op} %x0 : {name}"), BOOL, move |x| {
            holds(ty.decode(x[0]), ty).into()
        });
    }
    for to in FLOATS.into_iter().filter(|to| to.width() != ty.width()) {
        let op = if to.width() > ty.width() { "extf" } else { "truncf" };
        let expected = move |x: Row| Some(to.encode(ty.decode(x[0])));
        cases.add(format!("arith.{op} %x0 : {name} to {}", to.0), to, Within::Exact, expected);
    }
    for to in INTEGERS.into_iter().filter(|&to| to != INDEX) {
        for (sign, least) in [("s", -(1_i128 << (to.width() - 1))), ("u", 0)] {
            let whole = move |x: Row| {
                Some(ty.decode(x[0])).filter(|it| it.is_finite()).map(|it| it as i128)
            };
            let fits = move |it: &i128| (least..least + (1 << to.width())).contains(it);
            let expected = move |x| whole(x).filter(fits).map(|it| to.wrap(it));
            cases.add(
                format!("arith.fpto{sign}i %x0 : {name} to {}", to.0),
                to,
                Within::Exact,
                expected,
            );
        }
    }
    cases
}

fn edges(ty: Ty) -> Vec<u64> {
    if !ty.is_float() {
        let top = 1_i128 << (ty.width() - 1);
        // Rounding the last two to a `bf16` by way of an `f32` gives the wrong neighbour.
        let values = [0, 1, 2, 3, 7, 200, top - 1, top, 0x0101_0001, 0x0101_0000_0000_0001];
        return values.into_iter().flat_map(|it| [ty.wrap(it), ty.wrap(-it)]).collect();
    }
    let ties = [1.0 + 2_f64.powi(-11), 1.0 + 2_f64.powi(-11) + 2_f64.powi(-40), 65520.0];
    let values =
        [0.0, 1e-7, 1e-3, 0.5, 1.0, 1.5, 2.5, 3.0, 100.0, ty.least_normal(), f64::INFINITY];
    let mut all: Vec<u64> = values.into_iter().chain(ties).map(|it| ty.encode(it)).collect();
    all.extend([ty.encode(f64::INFINITY) - 1, ty.encode(0.5) - 1, ty.encode(f64::NAN)]);
    all.iter().flat_map(|&bits| [bits, bits ^ 1 << (ty.width() - 1)]).collect()
}

/// Every pair of edge values, then random ones of all sizes.
fn rows(ty: Ty) -> Vec<Row> {
    let (edges, mut random) = (edges(ty), random());
    let mut any = || match (ty.is_float(), random()) {
        (false, bits) => ty.wrap((bits as i64 >> (random() % 64)).into()),
        (true, bits) => ty.encode(bits as i64 as f64 * 2_f64.powi((random() % 20) as i32 - 74)),
    };
    let mut pairs: Vec<_> =
        edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b))).collect();
    pairs.extend((0..RANDOM_ROWS).map(|_| (any(), any())));
    let row = |(a, b)| {
        if ty.is_float() {
            return [a, b, any(), 0];
        }
        let overflows = ty.signed(b) == -1 && a == 1 << (ty.width() - 1);
        [a, b, if b == 0 || overflows { 1 } else { b }, b % u64::from(ty.width())]
    };
    pairs.into_iter().map(row).collect()
}

/// Ops that turn `%{name}` from an `i64` into `ty`, or back.
fn convert(from: &str, to: &str, ty: Ty, is_back: bool) -> String {
    let integer = format!("i{}", ty.width());
    let mut steps = match (ty == INDEX, ty.width()) {
        (true, _) => vec![(["index_castui"; 2], "i64", ty.0)],
        (_, 64) => vec![(["bitcast"; 2], "i64", ty.0)],
        _ => vec![(["trunci", "extui"], "i64", &*integer), (["bitcast"; 2], &*integer, ty.0)],
    };
    if is_back {
        steps = steps.into_iter().rev().map(|([_, op], a, b)| ([op; 2], b, a)).collect();
    }
    let middle = format!("{to}_bits");
    let names = if steps.len() == 1 { vec![from, to] } else { vec![from, &middle, to] };
    let line = |(([op, _], a, b), names): (([&str; 2], _, _), &[&str])| {
        format!("%{} = arith.{op} %{} : {a} to {b}\n", names[1], names[0])
    };
    steps.into_iter().zip(names.windows(2)).map(line).collect()
}

fn kernel(ty: Ty, cases: &[Case]) -> String {
    let mut body = String::new();
    for at in 0..4 {
        body += &format!("%in{at} = affine.load %in[symbol(%t), {at}] : memref<?x4xi64>\n");
        body += &convert(&format!("in{at}"), &format!("x{at}"), ty, false);
    }
    let out = format!("memref<?x{}xi64>", cases.len());
    for (at, case) in cases.iter().enumerate() {
        body += &(case.text.replace("%r", &format!("%r{at}")) + "\n");
        body += &convert(&format!("r{at}"), &format!("out{at}"), case.result, true);
        body += &format!("affine.store %out{at}, %out[symbol(%t), {at}] : {out}\n");
    }
    super::kernel(&format!("%in: memref<?x4xi64>, %out: {out}"), &body)
        .replace("thread_id", "global_id")
}

fn agrees(case: &Case, found: u64, expected: u64) -> bool {
    let ty = case.result;
    if found == expected || !ty.is_float() {
        return found == expected;
    }
    let (a, b, ulps) = (ty.decode(found), ty.decode(expected), found.abs_diff(expected));
    // Vulkan lets a device flush what is subnormal in an `f32` or an `f64`.
    let least = if case.within == Within::Exact { 1.0 } else { 4.0 } * ty.least_normal();
    let is_flushed = ty.0 != "f16" && b != 0.0 && a.abs().max(b.abs()) < least;
    let error = if ty.0 == "f64" { 1e-12 } else { 2e-5 };
    let is_close = match case.within {
        Within::Exact => false,
        Within::Equal => a == b,
        _ if ty.width() == 16 => ulps <= 1 || a == b,
        Within::Ulps => ulps <= 4,
        Within::Close => a == b || (a - b).abs() <= error * b.abs(),
        Within::Near => (a - b).abs() <= error * b.abs().max(1.0),
    };
    is_close && a.is_finite() == b.is_finite() || is_flushed || a.is_nan() && b.is_nan()
}

/// The first wrong answer of each op on `ty`.
fn faults(device: &Device, capabilities: &str, ty: Ty) -> Vec<String> {
    let Cases(cases) = if ty.is_float() { float_cases(ty) } else { integer_cases(ty) };
    let mut rows = rows(ty);
    rows.truncate(rows.len() / 4 * 4);
    let module = Module::from_text(&targeting(capabilities, "", &kernel(ty, &cases))).unwrap();
    let mut results = vec![0_u64; rows.len() * cases.len()];
    let arguments = [Argument::input(rows.as_flattened()), Argument::in_out(&mut results)];
    device.run(&Kernel::new(&module).unwrap(), [rows.len() as u32 / 4, 1, 1], arguments).unwrap();

    let show = |ty: Ty, bits| {
        if ty.is_float() { format!("{:e}", ty.decode(bits)) } else { format!("{bits:#x}") }
    };
    let first_fault = |(at, case): (usize, &Case)| {
        rows.iter().zip(results.chunks(cases.len())).find_map(|(&row, results)| {
            let expected = (case.expected)(row).filter(|&it| !agrees(case, results[at], it))?;
            let [found, expected] = [results[at], expected].map(|bits| show(case.result, bits));
            Some(format!(
                "{} on {:?}: {found}, not {expected}",
                case.text,
                row.map(|it| show(ty, it))
            ))
        })
    };
    cases.iter().enumerate().filter_map(first_fault).collect()
}

fn check(device: &str, capabilities: &str) {
    let device = Device::named(device).unwrap();
    let types = INTEGERS.into_iter().chain(FLOATS);
    let faults: Vec<String> = types.flat_map(|ty| faults(&device, capabilities, ty)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

on_each_device!(emulated_types);

fn emulated_types(device: &str) {
    check(device, "Int64, Float64");
}

on_each_device!(emulated_long_integers);

fn emulated_long_integers(device: &str) {
    check(device, "Float64");
}

on_each_device!(native_types);

fn native_types(device: &str) {
    check(device, ALL_TYPES);
}

on_each_device!(halves_under_float_controls);

fn halves_under_float_controls(device: &str) {
    let device = Device::named(device).unwrap();
    let capabilities = format!("{ALL_TYPES}, RoundingModeRTE, SignedZeroInfNanPreserve");
    let faults =
        ["f16", "f32", "f64", "i32"].map(|ty| faults(&device, &capabilities, Ty(ty))).concat();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The results of some ops from `%x` to `%r`, for each input.
fn applied<T: spirelet::Element + Default>(
    device: &str,
    ty: &str,
    ops: &str,
    inputs: &[T],
) -> Vec<T> {
    let body = format!(
        "%x = memref.load %in[%t] : memref<?x{ty}> {ops} : {ty} memref.store %r, %out[%t] : memref<?x{ty}>"
    );
    let text = super::kernel(&format!("%in: memref<?x{ty}>, %out: memref<?x{ty}>"), &body);
    let kernel = Kernel::new(&Module::from_text(&text.replace("thread_id", "global_id")).unwrap());
    let mut results = vec![T::default(); inputs.len()];
    let (arguments, grid) =
        ([Argument::input(inputs), Argument::in_out(&mut results)], inputs.len() as u32 / 4);
    Device::named(device).unwrap().run(&kernel.unwrap(), [grid, 1, 1], arguments).unwrap();
    results
}

on_each_device!(angles_of_every_size_are_reduced, fast_functions_stay_close);

fn angles_of_every_size_are_reduced(device: &str) {
    let mut random = random();
    let doubles = Vec::from_iter(
        (1020..2047)
            .flat_map(|it| [it; 4])
            .map(|exponent: u64| f64::from_bits(random() & !(0x7ff << 52) | exponent << 52)),
    );
    let singles = Vec::from_iter(doubles.iter().map(|&it| it as f32).filter(|it| it.is_finite()));
    for (op, exact) in
        [("%r = math.sin %x", f64::sin as fn(_) -> _), ("%r = math.cos %x", f64::cos)]
    {
        for (found, &x) in applied(device, "f64", op, &doubles).into_iter().zip(&doubles) {
            assert!((found - exact(x)).abs() < 1e-15, "{op} of {x:e} is {found}");
        }
        for (found, &x) in applied(device, "f32", op, &singles).into_iter().zip(&singles) {
            assert!((f64::from(found) - exact(x.into())).abs() < 1e-6, "{op} of {x:e} is {found}");
        }
    }
}

fn fast_functions_stay_close(device: &str) {
    let inputs = Vec::from_iter((-12..12).map(|it| it as f32 / 4.0));
    for name in ["math.expm1", "math.log1p", "math.log10", "math.erf", "math.powf", "math.atan2"] {
        let &(_, arity, _, exact) = FLOAT_OPS.iter().find(|row| row.0 == name).unwrap();
        let ops = format!("%r = {name} {} fastmath<fast>", ["%x"; 2][..arity].join(", "));
        for (found, &x) in applied(device, "f32", &ops, &inputs).into_iter().zip(&inputs) {
            let expected = exact(x.into(), x.into(), 0.0).unwrap();
            let is_close = (f64::from(found) - expected).abs() <= 1e-5 * expected.abs().max(1.0);
            assert!(is_close || !expected.is_finite(), "{name} of {x} is {found}, not {expected}");
        }
    }
}
