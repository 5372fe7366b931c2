//! Whole instructions.

use spirelet_eval::{
    Accuracy, Evaluated, Formula, Input, Lane, LaneType, Modifiers, NumericType, Unevaluated,
    evaluate, is_supported,
};
use spirelet_grammar::{Class, ExtSet, Instruction};

const I8: LaneType = LaneType::Int(8);
const I32: LaneType = LaneType::I32;
const I64: LaneType = LaneType::Int(64);
const F32: LaneType = LaneType::F32;

#[cfg(test)]
fn named(name: &str) -> Instruction {
    Instruction::all().find(|it| it.name() == name).unwrap()
}

fn run(
    name: &str,
    inputs: &[(NumericType, &[f64])],
    results: &[NumericType],
) -> Result<Evaluated, Unevaluated> {
    let bits = |(ty, values): &(NumericType, &[f64])| {
        Vec::from_iter(values.iter().map(|&value| ty.lane.bits_of(value)))
    };
    let lanes = Vec::from_iter(inputs.iter().map(bits));
    let inputs = inputs.iter().zip(&lanes).map(|(input, lanes)| Input { ty: input.0, lanes });
    evaluate(named(name), &Vec::from_iter(inputs), results, Modifiers::default())
}

/// An instruction on vectors, with its result read as signed integers or as floats.
fn on(
    name: &str,
    input: LaneType,
    operands: &[&[f64]],
    out: &[(LaneType, u32)],
) -> Option<Vec<f64>> {
    let typed = operands.iter().map(|&it| (NumericType::vector(input, it.len() as u32), it));
    let results = Vec::from_iter(out.iter().map(|&(lane, rows)| NumericType::vector(lane, rows)));
    let evaluated = run(name, &Vec::from_iter(typed), &results);
    assert_ne!(evaluated, Err(Unevaluated::Unsupported), "{name}");
    let types = results.iter().flat_map(|it| vec![it.lane; it.count()]);
    let lanes = types.zip(evaluated.ok()?.lanes).map(|(ty, bits)| Lane { bits, ty });
    Some(lanes.map(|it| if it.ty.format().is_some() { it.f() } else { it.s() as f64 }).collect())
}

fn scalar(name: &str, ty: LaneType, operands: &[f64]) -> Option<f64> {
    Some(on(name, ty, &Vec::from_iter(operands.chunks(1)), &[(ty, 1)])?[0])
}

#[test]
fn integers_wrap_and_take_their_signs_from_the_instruction() {
    let results = ["OpSDiv", "OpSRem", "OpSMod", "OpUDiv", "OpIMul", "OpShiftRightArithmetic"]
        .map(|name| scalar(name, I8, &[-100.0, 3.0]));
    assert_eq!(results, [-33.0, -1.0, 2.0, 52.0, -44.0, -13.0].map(Some));
    assert_eq!(scalar("FindSMsb", I32, &[-5.0]), Some(2.0));
    assert_eq!(scalar("FindUMsb", I32, &[0.0]), Some(-1.0));
    assert_eq!(scalar("OpBitReverse", I8, &[3.0]), Some(-64.0));
    assert_eq!(scalar("OpBitFieldSExtract", I32, &[0xF0 as f64, 3.0, 4.0]), Some(-2.0));
    assert_eq!(scalar("OpBitFieldInsert", I32, &[255.0, 2.0, 2.0, 3.0]), Some(235.0));
    assert_eq!(scalar("SMid3AMD", I32, &[7.0, -2.0, 3.0]), Some(3.0));
    assert_eq!(scalar("rotate", I8, &[-127.0, 9.0]), Some(3.0));
}

#[test]
fn what_is_undefined_has_no_result() {
    assert_eq!(scalar("OpUDiv", I32, &[1.0, 0.0]), None);
    assert_eq!(scalar("OpSDiv", I8, &[-128.0, -1.0]), None);
    assert_eq!(scalar("OpShiftLeftLogical", I8, &[1.0, 8.0]), None);
    assert_eq!(scalar("OpBitFieldUExtract", I32, &[1.0, 30.0, 3.0]), None);
    assert_eq!(scalar("SClamp", I32, &[1.0, 3.0, 2.0]), None);
    assert_eq!(scalar("Sqrt", F32, &[-1.0]), None);
    assert_eq!(scalar("FMin", F32, &[f64::NAN, 1.0]), None);
    assert_eq!(scalar("NMin", F32, &[f64::NAN, 1.0]), Some(1.0));
    let to_byte = |value| on("OpConvertFToU", F32, &[&[value]], &[(I8, 1)]);
    assert_eq!([-0.5, 255.9].map(to_byte), [Some(vec![0.0]), Some(vec![-1.0])]);
    assert_eq!([-1.0, 256.0, f64::NAN].map(to_byte), [None, None, None]);
    let pick = |at| on("OpVectorExtractDynamic", I32, &[&[5.0, 6.0], &[at]], &[(I32, 1)]);
    assert_eq!([1.0, 2.0].map(pick), [Some(vec![6.0]), None]);
}

#[test]
fn comparisons_with_nan_are_true_only_when_unordered() {
    for (name, expected) in
        [("LessThan", [1, 0, 0]), ("GreaterThanEqual", [0, 1, 1]), ("NotEqual", [1, 0, 1])]
    {
        for (order, with_nan) in [("Ord", 0), ("Unord", 1)] {
            let (ty, bools) = (NumericType::vector(F32, 4), NumericType::vector(LaneType::Bool, 4));
            let inputs = [(ty, &[1.0, 2.0, 3.0, f64::NAN][..]), (ty, &[2.0; 4])];
            let lanes = run(&format!("OpF{order}{name}"), &inputs, &[bools]).unwrap().lanes;
            assert_eq!(lanes[..], [&expected[..], &[with_nan]].concat(), "{order}{name}");
        }
    }
}

#[test]
fn structs_list_both_members() {
    let pair = |name, ty, a, b| on(name, ty, &[&[a], &[b]], &[(ty, 1); 2]).unwrap();
    assert_eq!(pair("OpIAddCarry", I8, -1.0, 3.0), [2.0, 1.0]);
    assert_eq!(pair("OpISubBorrow", I64, 1.0, 3.0), [-2.0, 1.0]);
    assert_eq!(pair("OpUMulExtended", I64, -1.0, -1.0), [1.0, -2.0]);
    assert_eq!(pair("OpSMulExtended", I32, -2.0, 3.0), [-6.0, -1.0]);
    assert_eq!(on("FrexpStruct", F32, &[&[12.0]], &[(F32, 1), (I32, 1)]).unwrap(), [0.75, 4.0]);
    assert_eq!(on("ModfStruct", F32, &[&[-2.25]], &[(F32, 1); 2]).unwrap(), [-0.25, -2.0]);
}

#[test]
fn the_first_lane_holds_the_lowest_bits() {
    assert_eq!(
        on("OpBitcast", I32, &[&[0x0403_0201 as f64]], &[(I8, 4)]).unwrap(),
        [1.0, 2.0, 3.0, 4.0]
    );
    assert_eq!(on("OpBitcast", I32, &[&[1.0, 2.0]], &[(I64, 1)]).unwrap(), [8_589_934_593.0]);
    let packed = on("PackSnorm4x8", F32, &[&[-2.0, 0.25, 1.0, 0.0]], &[(I32, 1)]).unwrap();
    assert_eq!(packed, [0x007F_2081 as f64]);
    assert_eq!(
        on("UnpackHalf2x16", I32, &[&[0x4000_BC00 as f64]], &[(F32, 2)]).unwrap(),
        [-1.0, 2.0]
    );
    let bytes: [&[f64]; 2] = [&[0x02FF as f64], &[0x03FF as f64]];
    let dots =
        ["OpSDot", "OpUDot", "OpSUDot"].map(|it| on(it, I32, &bytes, &[(I32, 1)]).unwrap()[0]);
    assert_eq!(dots, [7.0, 65031.0, -249.0]);
    let saturated = scalar("OpSDotAccSat", I32, &[2.0, 3.0, f64::from(i32::MAX - 1)]);
    assert_eq!(saturated, Some(i32::MAX.into()));
}

#[test]
fn matrices_are_listed_by_column() {
    let floats =
        |it: Evaluated| Vec::from_iter(it.lanes.iter().map(|&bits| Lane::new(F32, bits).f()));
    let (wide, tall) = (NumericType::matrix(F32, 2, 3), NumericType::matrix(F32, 3, 2));
    let (square, six) = (NumericType::matrix(F32, 2, 2), &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0][..]);
    let product = run("OpMatrixTimesMatrix", &[(wide, six), (tall, six)], &[square]).unwrap();
    assert_eq!(product.accuracy, Accuracy::Approximate);
    assert_eq!(floats(product), [22.0, 28.0, 49.0, 64.0]);
    let transposed = run("OpTranspose", &[(wide, six)], &[tall]).unwrap();
    assert_eq!(transposed.accuracy, Accuracy::Exact);
    assert_eq!(floats(transposed), [1.0, 3.0, 5.0, 2.0, 4.0, 6.0]);
    let three = NumericType::matrix(F32, 3, 3);
    let matrix = (three, &[1.0, 0.0, 5.0, 2.0, 1.0, 6.0, 3.0, 4.0, 0.0][..]);
    let inverse = floats(run("MatrixInverse", &[matrix], &[three]).unwrap());
    assert_eq!(inverse, [-24.0, 20.0, -5.0, 18.0, -15.0, 4.0, 5.0, -4.0, 1.0]);
    assert_eq!(on("Cross", F32, &[&six[..3], &six[3..]], &[(F32, 3)]).unwrap(), [-3.0, 6.0, -3.0]);
    assert_eq!(on("Reflect", F32, &[&[1.0, -1.0], &[0.0, 1.0]], &[(F32, 2)]).unwrap(), [1.0, 1.0]);
}

#[test]
fn all_arithmetic_of_the_core_and_of_glsl_is_supported() {
    let classes = [Class::Arithmetic, Class::Bit, Class::RelationalAndLogical];
    let core = Instruction::all().filter(|it| classes.contains(&it.class()) && it.number() < 1000);
    let missing = core.chain(ExtSet::Glsl.instructions()).filter(|&it| !is_supported(it));
    let expected = ["IMix", "InterpolateAtCentroid", "InterpolateAtSample", "InterpolateAtOffset"];
    assert_eq!(Vec::from_iter(missing.map(Instruction::name)), expected);
}

/// Also shows that no types or bits make an instruction panic.
#[test]
fn each_row_loop_gives_what_its_operation_gives() {
    let edges = [
        0,
        1,
        7,
        32,
        0x3F00_0000,
        0x4049_0FDB,
        0x7F80_0000,
        0x7FC0_0001,
        1 << 31,
        0xC2F7_0000,
        u32::MAX,
    ];
    let lanes =
        [LaneType::Bool, I8, I32, I64, F32, LaneType::Float(spirelet_eval::FloatFormat::F16)];
    let mut operations = std::collections::HashSet::new();
    for instruction in Instruction::all().filter(|&it| is_supported(it)) {
        for (input, result) in lanes.into_iter().flat_map(|a| lanes.map(|b| (a, b))) {
            for (arity, rows) in [(1, 1), (2, 1), (3, 1), (4, 1), (1, 2), (2, 3)] {
                let inputs = vec![NumericType::vector(input, rows); arity];
                let results = [NumericType::scalar(result)];
                let formula = Formula::new(instruction, &inputs, &results, Modifiers::default());
                operations.extend(formula.into_iter().flat_map(|it| it.steps).map(|it| it.0));
            }
        }
    }
    let mut compared = 0;
    for operation in operations {
        for (shift, &first) in edges.iter().enumerate() {
            let mut rows = [[first; 11], edges, edges];
            rows[2].rotate_left(shift);
            let rows =
                [0, 1, 2].map(|at| rows[at].map(|it| it & operation.inputs[at].mask() as u32));
            let expected: [u32; 11] =
                std::array::from_fn(|at| operation.apply(rows.map(|row| row[at].into())) as u32);
            if let Some(run) = operation.row_loop() {
                let mut results = [0; 11];
                (run.rows)(&mut results, &rows[0], &rows[1], &rows[2]);
                assert_eq!(results, expected, "{operation:?}");
                compared += 1;
            }
        }
    }
    assert!(compared > 500);
}
