//! Each allowance lifts its rule, and each limit can be moved.

use spirelet_environment::Target;
use spirelet_verify::{Options, verify};

use crate::assemble::assemble;
use crate::reports::library;

/// Holds that `change` turns a refusal that says `message` into a pass, or a pass into one.
fn flips(words: &[u32], target: &str, message: &str, change: fn(&mut Options<'_>)) {
    let target = Target::from_name(target).unwrap();
    let mut options = Options { target: Some(&target), ..Options::default() };
    let before = verify(words, &options);
    change(&mut options);
    let all = [before, verify(words, &options)];
    assert!(all.iter().any(Vec::is_empty), "{all:?}");
    assert!(all.concat().iter().any(|it| it.message.contains(message)), "{all:?}");
}

fn compute(mode: &str, globals: &str, body: &str) -> Vec<u32> {
    assemble(&format!(
        "OpCapability Shader\nOpCapability Int16\nOpCapability ImageGatherExtended
        OpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"\n{mode}
        %void = OpTypeVoid\n%fn = OpTypeFunction %void\n%int = OpTypeInt 32 0
        %one = OpConstant %int 1\n{globals}
        %main = OpFunction %void None %fn\n%entry = OpLabel\n{body}\nOpReturn\nOpFunctionEnd"
    ))
}

const SIZE: &str = "OpExecutionMode %main LocalSize 1 1 1";

#[test]
fn pointers_and_structs_can_be_relaxed() {
    let types = "%P = OpTypePointer Function %int\n%PP = OpTypePointer Function %P";
    let held = library("", types, "%v = OpVariable %PP Function");
    flips(&held, "spv1.3", "cannot hold a pointer", |it| it.allow.logical_pointers = true);
    flips(&held, "spv1.3", "cannot hold a pointer", |it| it.allow.before_hlsl_legalization = true);
    let types = "%A = OpTypeStruct %int\n%B = OpTypeStruct %int\n%P = OpTypePointer Private %A
        %v = OpVariable %P Private\n%b = OpConstantNull %B";
    let store = |annotations| library(annotations, types, "OpStore %v %b");
    flips(&store(""), "spv1.3", "points to", |it| it.allow.struct_store = true);
    let mut options = Options::default();
    options.allow.struct_store = true;
    let moved = store("OpMemberDecorate %A 0 Offset 0\nOpMemberDecorate %B 0 Offset 4");
    assert_eq!(verify(&moved, &options).len(), 1);
}

#[test]
fn vulkan_features_can_be_assumed() {
    let by_id = compute("OpExecutionModeId %main LocalSizeId %one %one %one", "", "");
    flips(&by_id, "vulkan1.2", "maintenance4", |it| it.allow.local_size_id = true);
    let short = "%short = OpTypeInt 16 0\n%s = OpUndef %short";
    let bits = compute(SIZE, short, "%r = OpBitReverse %short %s");
    flips(&bits, "vulkan1.2", "32 bits wide", |it| it.allow.any_width_bit_fields = true);
    let image = "%v2 = OpTypeVector %int 2\n%v4 = OpTypeVector %int 4\n%at = OpUndef %v2
        %Image = OpTypeImage %int 2D 0 0 0 1 Unknown\n%image = OpUndef %Image";
    let fetch = compute(SIZE, image, "%r = OpImageFetch %v4 %image %at Offset %at");
    flips(&fetch, "vulkan1.2", "Offset-10213", |it| it.allow.offset_operand = true);
}

#[test]
fn limits_can_be_lowered() {
    let words = library(
        "",
        "%In = OpTypeStruct %int %int\n%Out = OpTypeStruct %In\n%takes = OpTypeFunction %void %int
        %P = OpTypePointer Private %Out\n%Q = OpTypePointer Private %int\n%g = OpVariable %P Private
        %F = OpTypePointer Function %int\n%nought = OpConstant %int 0",
        "%v = OpVariable %F Function\n%p = OpAccessChain %Q %g %nought %one
        OpSelectionMerge %end None\nOpSwitch %one %end 1 %end\n%end = OpLabel",
    );
    let lowered = |message, change| flips(&words, "spv1.3", message, change);
    lowered("1 members", |it| it.limits.struct_members = 1);
    lowered("structs nest", |it| it.limits.struct_depth = 1);
    lowered("local variables", |it| it.limits.local_variables = 0);
    lowered("global variables", |it| it.limits.global_variables = 0);
    lowered("0 cases", |it| it.limits.switch_branches = 0);
    lowered("0 parameters", |it| it.limits.function_arguments = 0);
    lowered("control flow nests", |it| it.limits.control_flow_depth = 0);
    lowered("more indices", |it| it.limits.access_chain_indices = 1);
    lowered("id bound", |it| it.limits.id_bound = 5);
}

#[test]
fn a_version_brings_its_layout_features_unless_told_not_to() {
    let marks = "OpDecorate %A ArrayStride 4\nOpDecorate %S Block\nOpMemberDecorate %S 0 Offset 0
        OpDecorate %v DescriptorSet 0\nOpDecorate %v Binding 0";
    let types = "%A = OpTypeArray %int %one\n%S = OpTypeStruct %A\n%P = OpTypePointer Uniform %S
        %v = OpVariable %P Uniform";
    let packed = compute(&format!("{SIZE}\n{marks}"), types, "");
    flips(&packed, "vulkan1.2", "a stride of 4", |it| it.layout.without_features = true);
}

#[test]
fn skipping_layouts_skips_the_strides_inside_a_block() {
    let marks = "OpDecorate %S Block\nOpMemberDecorate %S 0 Offset 0
        OpDecorate %v DescriptorSet 0\nOpDecorate %v Binding 0";
    let types = "%A = OpTypeRuntimeArray %int\n%S = OpTypeStruct %A
        %P = OpTypePointer StorageBuffer %S\n%v = OpVariable %P StorageBuffer";
    let bare = compute(&format!("{SIZE}\n{marks}"), types, "");
    flips(&bare, "vulkan1.2", "needs an ArrayStride", |it| it.layout.skip = true);
    let loaded = library("", types, "%all = OpLoad %S %v");
    flips(&loaded, "spv1.3", "a runtime array", |it| it.allow.before_hlsl_legalization = true);
}
