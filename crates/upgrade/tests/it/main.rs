//! Older text means what its spelling of today means.

#![cfg(test)]

use spirelet_ir::{Ir, ParseOptions, Place, PrintOptions, Result, print};

fn new_ir() -> Ir {
    Ir::new(&[&[&spirelet_dialect::DIALECT], &spirelet_sources::DIALECTS[..]].concat())
}

fn printed(text: &str) -> Result<String> {
    let (ir, root) = spirelet_upgrade::parse(new_ir, text, &ParseOptions::default())?;
    Ok(print(&ir, root, PrintOptions::default()))
}

/// The spelling of `ty` after a trip through a file.
fn respelled(ty: &str) -> String {
    let text = printed(&format!("!t = {ty}\nfunc.func private @f(!t)")).unwrap();
    text.split_once("@f(").unwrap().1.rsplit_once(')').unwrap().0.into()
}

#[test]
fn the_comments_of_format_1_become_syntax() {
    let cases = [
        (
            "!spirv.array<4 x f32, stride=4>  // with: length=si32, RelaxedPrecision",
            "!spirv.array<(4 : si32) x f32, stride=4, RelaxedPrecision>",
        ),
        ("!spirv.array<65535 x f32>  // with: length=i16", "!spirv.array<(-1 : i16) x f32>"),
        (
            "!spirv.ptr<f32, Generic>  // with: ArrayStride=16\r",
            "!spirv.ptr<f32, Generic, ArrayStride=16>",
        ),
        (
            r#"!spirv.rtarray<f32>  // with: UserTypeGOOGLE="a, b>""#,
            r#"!spirv.rtarray<f32, UserTypeGOOGLE="a, b>">"#,
        ),
        ("!spirv.struct<E, ()>  // with: Block", "!spirv.struct<E, (), Block>"),
        (
            "!spirv.struct<N, (\n  !spirv.ptr<!spirv.struct<N>, Generic>  // with: ArrayStride=8\n   \
             [0],  // name: next\n  f32 [8, NonWritable],\n  i32 [12]  // name: \"a\\22\"\n), Block>",
            "!spirv.struct<N, (next: !spirv.ptr<!spirv.struct<N>, Generic, ArrayStride=8> [0], \
             f32 [8, NonWritable], \"a\\22\": i32 [12]), Block>",
        ),
        ("!spirv.struct<(f32 // name: 2nd one \n)>", r#"!spirv.struct<("2nd one": f32)>"#),
        (
            r#"!spirv.array<2 x i32>  // with: UserTypeGOOGLE="twin$3""#,
            "!spirv.array<2 x i32, twin=3>",
        ),
        (r#"!spirv.array<2 x i32, UserTypeGOOGLE="twin$3">"#, "!spirv.array<2 x i32, twin=3>"),
    ];
    for (old, new) in cases {
        assert_eq!(respelled(old), new);
        assert_eq!(respelled(new), new);
    }
}

#[test]
fn other_comments_and_strings_stay_as_they_are() {
    let plain = "!spirv.ptr<f32, Generic>";
    for comment in ["// with: love", "// name: x", "\n// with: ArrayStride=4"] {
        assert_eq!(respelled(&format!("{plain} {comment}")), plain);
    }
    let real = r#"!spirv.array<2 x i32, UserTypeGOOGLE=["twin$0"]>"#;
    assert_eq!(respelled(real), real);
}

#[test]
fn errors_keep_their_places_in_migrated_text() {
    let text = "!t = !spirv.array<4 x f32>  // with: length=si32\nfunc.func private @f(!u)";
    assert_eq!(printed(text).unwrap_err().place(), Place::Text(text.len() as u32 - 3));
}

#[test]
fn an_old_attribute_is_upgraded_where_all_else_is_new() {
    let abi = "spv.entry_point_abi = {local_size = dense<[32, 4, 1]> : vector<3xi32>}";
    let text = printed(&format!("func.func private @f() attributes {{{abi}}}")).unwrap();
    assert!(text.contains("#spirv.entry_point_abi<workgroup_size = [32, 4, 1]>"), "{text}");
}

#[test]
fn a_wrong_type_is_an_error_in_an_op_that_also_has_an_old_form() {
    let ops = [
        "spirv.AccessChain %p[%i] : !row, i32 -> !spirv.ptr<f32, Function>",
        "spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %i : i32 -> i32",
    ];
    for op in ops {
        let text = format!(
            "!row = !spirv.ptr<vector<2xf32>, Function>
            func.func @f(%p: !row, %i: i64) {{
              %unused = {op}
              return
            }}"
        );
        let error = printed(&text).unwrap_err();
        assert!(error.message().contains("`%i` is used as `i32`"), "{error}");
    }
}
