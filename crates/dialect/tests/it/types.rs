//! The syntax, constructors and queries of types.

use spirelet_dialect::types;
use spirelet_grammar::StorageClass;
use spirelet_ir::{Ir, Length, Parser, PrintOptions, Result, Type, print};

use crate::{new_ir, read};

const IMAGE: &str =
    "!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>";

fn parse(ir: &mut Ir, text: &str) -> Result<Type> {
    Parser::new(ir, &text.replace("IMAGE", IMAGE)).ty()
}

#[test]
fn each_spelling_prints_as_written() {
    for text in [
        "!spirv.array<4 x !spirv.array<2 x f32, stride=4>, stride=8>",
        "!spirv.array<@count x vector<16xi8>>",
        "!spirv.array<(4 : si64) x f32, stride=4, RelaxedPrecision>",
        "!spirv.rtarray<f32, ArrayStrideIdEXT=@stride>",
        "!spirv.matrix<2 x vector<4xf16>>",
        "!spirv.ptr<none, CrossWorkgroup>",
        "!spirv.ptr<f32, PhysicalStorageBuffer, ArrayStride=4>",
        "!spirv.untyped_ptr<StorageBuffer>",
        "!spirv.image<none, Buffer, IsDepth, Arrayed, MultiSampled, NoSampler, R32f, ReadOnly>",
        "!spirv.sampled_image<IMAGE>",
        "!spirv.struct<()>",
        "!spirv.struct<(f32 [0, RowMajor, MatrixStride=16], i32 [4]), Block>",
        "!spirv.struct<(f32 [Offset=4], i32 [BuiltIn=#spirv.built_in<Position>])>",
        r#"!spirv.struct<"a b", (color: f32, "c d": i32 [MergeINTEL=["x", "y"]])>"#,
        "!spirv.struct<Node, (!spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer>)>",
        "!spirv.coopmatrix<8x16xf16, Subgroup, MatrixAcc>",
        "!spirv.cooperative_matrix_khr<f16, 3, @rows, 16, 0>",
        "!spirv.NV.coopmatrix<8x16xi32, Workgroup>",
        "!spirv.arm.tensor<*xi8>",
        "!spirv.arm.tensor<?x?xi8>",
        "!spirv.arm.tensor<2x3xi8>",
        "!spirv.sampler",
        "!spirv.sampler<RelaxedPrecision>",
        "!spirv.acceleration_structure_khr",
        "!spirv.pipe<WriteOnly>",
        r#"!spirv.opaque<"FILE">"#,
        "!spirv.tensor_view_nv<2, true, 1, 0>",
    ] {
        let mut ir = new_ir();
        let ty = parse(&mut ir, text).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(ir.type_text(ty), text.replace("IMAGE", IMAGE));
    }
}

#[test]
fn invalid_types_are_refused_with_their_reason() {
    for (text, reason) in [
        ("!spirv.array<0 x f32>", "length must be an integer above 0"),
        ("!spirv.array<4294967296 x f32>", "elements are too many"),
        ("!spirv.array<4 x i32, stride=0>", "a stride must be above 0"),
        ("!spirv.array<4 x index>", "found `index`"),
        ("!spirv.array<4 x vector<2x2xf32>>", "a vector of one dimension"),
        ("!spirv.rtarray<i32, stride=0>", "a stride must be above 0"),
        ("!spirv.rtarray<4 x f32>", "expected a type"),
        ("!spirv.matrix<1 x vector<3xf32>>", "2, 3 or 4 columns, not 1"),
        ("!spirv.matrix<5 x vector<3xf32>>", "2, 3 or 4 columns, not 5"),
        ("!spirv.matrix<3 x vector<5xf32>>", "a vector of 2, 3 or 4 floats"),
        ("!spirv.matrix<3 x vector<3xi32>>", "a vector of 2, 3 or 4 floats"),
        ("!spirv.matrix<3 x f32>", "a vector of 2, 3 or 4 floats"),
        ("!spirv.matrix<x vector<3xf32>>", "the number of columns"),
        ("!spirv.sampled_image<f32>", "expected an image"),
        ("!spirv.ptr<f32, Funtion>", "not a known StorageClass"),
        ("!spirv.struct<(f32 [0], f32)>", "some have none"),
        ("!spirv.struct<A>", "has no body"),
        ("!spirv.struct<A, (!spirv.array<2 x !spirv.struct<A>>)>", "contains itself"),
        ("!spirv.struct<(!spirv.struct<A, ()>, !spirv.struct<A, (i32)>)>", "another body"),
        ("!spirv.NV.coopmatrix<8x16xi32>", "expected `,`"),
        ("!spirv.NV.coopmatrix<8xi32, Subgroup>", "the number of columns"),
        ("!spirv.arm.tensor<2x?xi8>", "every dimension"),
        ("!spirv.pipe", "needs its operand `qualifier`"),
        ("!spirv.sampler<1>", "at most 0 operands"),
    ] {
        let error = parse(&mut new_ir(), text).unwrap_err();
        assert!(error.message().contains(reason), "{text}: {error}");
    }
}

#[test]
fn a_chain_of_struct_names_counts_as_nesting() {
    let link = |at: usize| {
        format!("!spirv.struct<S{}, (!spirv.ptr<!spirv.struct<S{at}>, Generic>)>", at + 1)
    };
    let chain = |length| {
        let links: Vec<String> = (0..length).map(link).collect();
        format!("!spirv.struct<(!spirv.struct<S0, ()>, {})>", links.join(", "))
    };
    assert!(parse(&mut new_ir(), &chain(100)).is_ok());
    assert!(parse(&mut new_ir(), &chain(1000)).unwrap_err().message().contains("nest over"));
}

#[test]
fn member_names_are_a_note_and_their_comments_mean_nothing() {
    let ty = "!spirv.struct<Light, (at: f32 [0], i32 [4])>";
    let text = printed(&[ty]);
    let wanted = "!Light = !spirv.struct<Light, (\n  f32 [0],  // at\n  i32 [4]\n)>\n";
    assert!(text.starts_with(wanted), "{text}");
    assert!(text.contains(r#"{type = !Light, member_names = ["at", ""]}"#), "{text}");
    assert_eq!(types_in(&text.replace("// at", "// other")), [ty]);
}

/// The readable text of a module with an op for each type.
fn printed(types: &[&str]) -> String {
    let ops =
        String::from_iter(types.iter().map(|ty| format!("\"a.b\"() {{a = {ty}}} : () -> ()")));
    let (ir, root) = read(&format!("spirv.module Logical GLSL450 {{ {ops} }}")).unwrap();
    print(&ir, root, PrintOptions::readable())
}

fn types_in(text: &str) -> Vec<String> {
    let (ir, root) = read(text).unwrap();
    ir.ops(ir.body(root).unwrap()).map(|op| ir.attr_text(ir.attr(op, "a").unwrap())).collect()
}

#[test]
fn what_mlir_cannot_read_is_a_note() {
    let cycle = "!spirv.struct<N, (!spirv.ptr<!spirv.struct<N>, Generic, ArrayStride=8>, f32)>";
    for (ty, wanted) in [
        (
            "!spirv.array<(4 : si32) x f32, stride=4, RelaxedPrecision>",
            "{type = !array_4_x_f32, length_type = si32, relaxed_precision}",
        ),
        ("!spirv.ptr<f32, Generic, ArrayStride=4>", "{type = !ptr_f32, array_stride = 4 : i32}"),
        ("!spirv.array<(-1 : i16) x f32>", "!array_65535_x_f32, length_type = i16}"),
        ("!spirv.rtarray<f32, RelaxedPrecision>", "!rtarray_f32, relaxed_precision}"),
        ("!spirv.struct<E, (), Block>", "{type = !E, block}"),
        ("!spirv.struct<(a: f32)>", r#"member_names = ["a"]}"#),
        (cycle, ", array_stride = 8 : i32}"),
    ] {
        let text = printed(&[ty]);
        assert!(text.contains(wanted), "{text}");
        assert_eq!(types_in(&text), [ty]);
    }
}

#[test]
fn types_that_would_be_spelled_alike_keep_their_details_in_place() {
    let [plain, four, eight] = ["", ", ArrayStride=4", ", ArrayStride=8"]
        .map(|it| format!("!spirv.ptr<f32, Generic{it}>"));
    for types in [[&*four, &*plain], [&*plain, &*four], [&*four, &*eight]] {
        assert_eq!(types_in(&printed(&types)), types);
    }
}

#[test]
fn a_faulty_note_is_refused() {
    let module = |ops: &str| format!("spirv.module Logical GLSL450 {{ {ops} }}");
    let note = |attrs: &str| format!("\"spirv.mlir.decorate\"() {{type = {attrs}}} : () -> ()");
    let (four, eight) = ("!spirv.rtarray<f32>, offset = 4", "!spirv.rtarray<f32>, offset = 8");
    let user = module(r#""a.b"() : () -> !spirv.rtarray<f32>"#);
    for (text, reason) in [
        (module(&note("!spirv.ptr<f32, Generic>, strid = 4")), "no decoration"),
        (module(&note("!spirv.array<300 x f32>, length_type = i8")), "holds 300"),
        (module(&note("!spirv.array<@n x f32>, length_type = i8")), "has a type already"),
        (module(&note(r#"!spirv.struct<(f32)>, member_names = ["a", "b"]"#)), "needs 1 strings"),
        (module(&(note(four) + &note(eight))), "differs from an earlier one"),
        (format!("module {{ {} {user} }}", module(&note(four))), "another module"),
    ] {
        let error = read(&text).err().unwrap();
        assert!(error.message().contains(reason), "{text}: {error}");
    }
}

#[test]
fn a_type_that_doubles_at_each_level_is_not_spelled_out() {
    let levels = (1..=20).map(|at| format!("!s{at} = !spirv.struct<(!s{0}, !s{0})>\n", at - 1));
    let text = format!("!s0 = f32\n{}\"a.b\"() : () -> !s20", String::from_iter(levels));
    let (ir, root) = read(&text).unwrap();
    assert!(ir.type_text(ir.result_type(root).unwrap()).len() < 20_000);
    let text = print(&ir, root, PrintOptions::default());
    assert!(text.len() < 100_000);
    let (ir, root) = read(&text).unwrap();
    assert!(print(&ir, root, PrintOptions::default()) == text);
}

#[test]
fn constructors_make_what_the_parser_reads() {
    let mut ir = new_ir();
    let column = types::vector(&mut ir, 3, Type::F32).unwrap();
    let matrix = types::matrix(&mut ir, column, 2).unwrap();
    let array = types::array(&mut ir, matrix, Length::Literal(5), Some(32)).unwrap();
    let pointer = types::pointer(&mut ir, array, StorageClass::Uniform).unwrap();
    let text = "!spirv.ptr<!spirv.array<5 x !spirv.matrix<2 x vector<3xf32>>, stride=32>, Uniform>";
    assert_eq!(parse(&mut ir, text).unwrap(), pointer);
    assert!(types::vector(&mut ir, 5, Type::F32).is_err());

    assert_eq!([array, matrix, column].map(|ty| types::member_count(&ir, ty)), [5, 2, 3].map(Some));
    assert_eq!(types::member_type(&ir, matrix, 0), Some(column));
    assert_eq!(types::component(&ir, matrix), Type::F32);
    assert!(!types::is_composite(&ir, pointer));
}
