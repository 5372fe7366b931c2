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
fn member_names_are_comments_in_a_file() {
    let (ir, root) =
        read(r#""a.b"() : () -> !spirv.struct<Light, (at: f32 [0], i32 [4])>"#).unwrap();
    let text = print(&ir, root, PrintOptions::readable());
    let wanted = "!Light = !spirv.struct<Light, (\n  f32 [0],  // name: at\n  i32 [4]\n)>\n";
    assert!(text.starts_with(wanted), "{text}");
    for (written, name) in
        [("position", "position"), ("2nd café ", r#""2nd caf\C3\A9""#), (r#""a\22""#, r#""a\22""#)]
    {
        let (ir, root) = read(&text.replace("name: at", &format!("name: {written}"))).unwrap();
        let ty = ir.type_text(ir.result_type(root).unwrap());
        assert_eq!(ty, format!("!spirv.struct<Light, ({name}: f32 [0], i32 [4])>"));
    }
}

#[test]
fn what_mlir_cannot_read_is_a_comment_in_readable_text() {
    let cycle = "!spirv.struct<N, (!spirv.ptr<!spirv.struct<N>, Generic, ArrayStride=8>, f32)>";
    for (ty, wanted) in [
        (
            "!spirv.array<(4 : si32) x f32, stride=4, RelaxedPrecision>",
            "!array_4_x_f32 = !spirv.array<4 x f32, stride=4>  // with: length=si32, RelaxedPrecision\n",
        ),
        (
            "!spirv.ptr<f32, Generic, ArrayStride=4>",
            "!ptr_f32 = !spirv.ptr<f32, Generic>  // with: ArrayStride=4\n",
        ),
        ("!spirv.array<(-1 : i16) x f32>", "<65535 x f32>  // with: length=i16\n"),
        ("!spirv.rtarray<f32, RelaxedPrecision>", "<f32>  // with: RelaxedPrecision\n"),
        ("!spirv.struct<E, (), Block>", "!E = !spirv.struct<E, ()>  // with: Block\n"),
        (cycle, "Generic>  // with: ArrayStride=8\n  , f32)>\n"),
    ] {
        let (ir, root) = read(&format!(r#""a.b"() : () -> {ty}"#)).unwrap();
        let text = print(&ir, root, PrintOptions::readable());
        assert!(text.contains(wanted), "{text}");
        let (ir, root) = read(&text).unwrap();
        assert_eq!(ir.type_text(ir.result_type(root).unwrap()), ty);
    }
}

#[test]
fn a_comment_tells_two_equal_spellings_apart() {
    let plain = "!spirv.ptr<f32, Generic>";
    let text = format!("{plain}, {plain} // with: ArrayStride=4\n, {plain}, f32, f32, f32");
    let types = Parser::new(&mut new_ir(), &text).types().unwrap();
    assert!(types[0] == types[2] && types[0] != types[1]);
}

#[test]
fn a_faulty_comment_is_refused() {
    for (text, reason) in [
        ("!spirv.ptr<f32, Generic> // with: Strid=4", "not a known Decoration"),
        ("!spirv.ptr<f32, Generic> // with: Restrict Aliased", "the end of the line"),
        ("!spirv.ptr<f32, Generic> // with: length=si32", "only `!spirv.array`"),
        ("!spirv.array<300 x f32> // with: length=i8", "an integer type for 300"),
        ("!spirv.array<@n x f32> // with: length=i8", "has a type already"),
        ("!spirv.struct<(f32 // name: \"open\n)>", "`// name:` comment"),
    ] {
        let error = parse(&mut new_ir(), text).unwrap_err();
        assert!(error.message().contains(reason), "{text}: {error}");
    }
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
