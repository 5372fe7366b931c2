//! What a report holds, and how it reads.

use spirelet_grammar::limits::PROBLEMS;
use spirelet_verify::{Options, verify};

use crate::assemble::assemble;

/// A library whose one function has the code `body`.
pub fn library(annotations: &str, globals: &str, body: &str) -> Vec<u32> {
    assemble(&format!(
        "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n{annotations}
        %void = OpTypeVoid\n%fn = OpTypeFunction %void\n%bool = OpTypeBool\n%int = OpTypeInt 32 0
        %float = OpTypeFloat 32\n%yes = OpConstantTrue %bool\n%one = OpConstant %int 1
        %zero = OpConstant %float 0\n{globals}
        %main = OpFunction %void None %fn\n%entry = OpLabel\n{body}\nOpReturn\nOpFunctionEnd"
    ))
}

fn report(words: &[u32], from_text: bool) -> Vec<String> {
    verify(words, &Options { from_text, ..Options::default() })
        .iter()
        .map(ToString::to_string)
        .collect()
}

#[test]
fn ids_show_their_names_and_only_binaries_show_numbers() {
    let words = library(
        "OpName %one \"count\"",
        "",
        "%a = OpFAdd %float %zero %one\n%b = OpIAdd %int %one %zero",
    );
    let named =
        "word 48 (OpFAdd): expected `operand_2` (%count) to be f32 (as the result is), found i32";
    let unnamed = |id| {
        format!(
            "word 53 (OpIAdd): expected `operand_2`{id} to be a 32-bit integer scalar, found f32"
        )
    };
    assert_eq!(report(&words, false), [named.into(), unnamed(" (%8)")]);
    assert_eq!(report(&words, true), [named.into(), unnamed("")]);
}

#[test]
fn errors_that_follow_from_another_are_dropped() {
    let wrong_result =
        "%a = OpIAdd %float %one %one\n%b = OpIMul %int %a %one\n%c = OpISub %int %a %a";
    assert_eq!(report(&library("", "", wrong_result), false).len(), 1);
    let undefined = "%a = OpIAdd %int %nothing %one\n%b = OpIAdd %int %nothing %one";
    assert_eq!(report(&library("", "", undefined), false).len(), 1);
    let wrong_type =
        library("", "%v = OpTypeVector %fn 2", "%a = OpCompositeConstruct %v %one %one");
    assert_eq!(report(&wrong_type, false).len(), 1);
    let types =
        "%s = OpTypeStruct %nothing\n%p = OpTypePointer Private %s\n%v = OpVariable %p Private";
    assert_eq!(report(&library("", types, "OpStore %v %one"), false).len(), 1);
}

#[test]
fn an_error_in_the_user_of_a_broken_value_stays_when_it_has_its_own_cause() {
    let body = "%a = OpIAdd %int %one %zero\n%b = OpIMul %int %a %yes";
    assert_eq!(report(&library("", "", body), false).len(), 2);
}

#[test]
fn a_flood_of_errors_ends_with_their_count() {
    let body: String =
        (0..PROBLEMS + 5).map(|i| format!("%v{i} = OpFNegate %float %one\n")).collect();
    let report = report(&library("", "", &body), false);
    assert_eq!(report.len(), PROBLEMS + 1);
    assert!(report[PROBLEMS].contains("10005 rules"));
}

#[test]
fn a_sampled_image_stays_in_its_block_after_a_like_use_has_passed() {
    let words = library(
        "",
        "%Image = OpTypeImage %float 2D 0 0 0 1 Unknown\n%Sampler = OpTypeSampler
        %Both = OpTypeSampledImage %Image\n%image = OpUndef %Image\n%sampler = OpUndef %Sampler",
        "%both = OpSampledImage %Both %image %sampler\n%near = OpCopyObject %Both %both
        OpBranch %next\n%next = OpLabel\n%copy = OpCopyObject %Both %near
        %far = OpCopyObject %Both %both",
    );
    let problems = report(&words, false);
    assert!(matches!(&problems[..], [only] if only.contains("in the block of")), "{problems:?}");
}
