//! What `-O` must remove from small GLSL shaders, and what it must leave.

use std::process::Command;

use crate::command::{run, spirelet};

const PRELUDE: &str = "#version 460
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_debug_printf : require
#extension GL_EXT_terminate_invocation : require
layout(location = 0) in vec4 x;
layout(location = 1) flat in int n;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D pictures[];
layout(binding = 1) buffer A { float a[]; };
layout(binding = 2) buffer B { float b[]; };
layout(binding = 3) volatile buffer V { float v; };
layout(binding = 4) coherent buffer C { int ready; };
layout(binding = 5) restrict buffer R { float r[]; };
";

/// Each shader, with how often some words occur in its disassembly once it is optimized.
const CASES: &[(&str, &[(&str, usize)])] = &[
    ("void main() { if (false) color = x; }", &[("OpLabel", 1), ("OpStore", 0), ("Binding", 6)]),
    (
        "float f(float t) { for (int i = 0; i < n; i++) if (a[i] > t) return a[i]; return 0; }
         void main() { color = vec4(f(x.x)); }",
        &[("OpFunctionCall", 0), ("Function\n", 0), ("OpLoopMerge", 1)],
    ),
    (
        "struct S { vec4 used; float unused[3]; };
         void main() { S s; s.used = x; s.unused[1] = sin(x.x); S t = s; color = t.used; }",
        &[("Sin", 0), ("OpLoad", 1)],
    ),
    (
        "void main() { int k = 1; for (int i = 0; i < n; i++) if (k != 1) k = 2; color = vec4(k); }",
        &[("OpLabel", 1)],
    ),
    ("void main() { color = n > 0 ? x * 2 : x + 1; }", &[("OpSelect ", 1), ("OpLabel", 1)]),
    (
        "void main() { [[unroll]] for (int i = 0; i < 9; i++) { if (a[i] < 0) break; b[i] = 1; } }",
        &[("OpLoopMerge", 0), ("OpStore", 9)],
    ),
    (
        "void main() { [[unroll]] for (int i = 0; i < 256; i++) { if (i > n) return; b[i] = 1; } }",
        &[(" Unroll", 1), ("OpStore", 1)],
    ),
    ("void main() { for (int i = 0; i < 9; i++) b[i] = a[i]; }", &[("OpLoopMerge", 1)]),
    ("void main() { vec4 t = x; t.w = sin(x.x); color = t.xyzx; }", &[("Sin", 0)]),
    (
        "void main() { color = vec4(normalize(x.xyz), 1); }",
        &[("OpCompositeExtract", 0), ("OpCompositeConstruct", 1)],
    ),
    (
        "void main() { color = vec4(x.xyz, n); }",
        &[("OpCompositeExtract", 0), ("OpVectorShuffle", 0), ("OpCompositeInsert", 1)],
    ),
    (
        "void main() { color = vec4(x.zy, 0, 1); }",
        &[("OpCompositeExtract", 0), ("OpVectorShuffle", 1)],
    ),
    ("void main() { color = vec4(0); color = x; }", &[("OpStore", 1)]),
    ("void main() { b[0] = a[0]; b[1] = a[0]; }", &[("OpLoad", 2)]),
    ("void main() { r[0] = a[0]; r[1] = a[0]; }", &[("OpLoad", 1)]),
    (
        "layout(binding = 6) buffer D { float k; } d[2];
         void main() { d[1].k = d[0].k + 1; color = vec4(d[0].k); }",
        &[("OpLoad", 2)],
    ),
    (
        "layout(binding = 6) buffer D { float k, l; } d[2];
         void main() { d[0].k = 1; color = vec4(d[1].l); d[0].k = 2; }",
        &[("OpStore", 3)],
    ),
    (
        "layout(binding = 6) buffer D { float k, l; } d[2];
         void main() { d[n].l = d[n].k; color = vec4(d[n].k); }",
        &[("OpLoad %float", 1)],
    ),
    (
        "layout(binding = 6) uniform U { vec4 table[4]; };
         void main() { vec4 copy[4] = table; color = copy[n]; }",
        &[("Function\n", 0)],
    ),
    (
        "layout(push_constant) uniform P { vec4 table[4]; };
         void main() { vec4 copy[4] = table; color = copy[n]; }",
        &[("OpAccessChain %_ptr_Function", 1)],
    ),
    (
        "void main() { mediump int t = n >> 16; color = vec4(t >> 2); }",
        &[("OpShiftRight", 1), ("RelaxedPrecision", 1)],
    ),
    (
        "void main() { mediump int t = n; color = vec4(t >> 4 >> 2); }",
        &[("OpShiftRight", 1), ("RelaxedPrecision", 2)],
    ),
    ("void main() { a[n] = 1; color = vec4(a[n]); }", &[("OpLoad %float", 1)]),
    ("void main() { float unused = v; v = 1; v = v + v; }", &[("OpLoad", 3), ("OpStore", 2)]),
    ("void main() { while (ready == 0) {} }", &[("OpLoopMerge", 1), ("OpLoad", 1)]),
    ("void main() { color = (x + 0.0) * 0.0; }", &[("OpFAdd", 1), ("OpVectorTimesScalar", 1)]),
    ("void main() { float t = 0.5; color = vec4(sin(t)); }", &[("Sin", 0)]),
    (
        "void main() { float t = 0.5; precise float p = 1 / (t + 2.5); color = vec4(p); }",
        &[("OpFAdd", 0)],
    ),
    ("void main() { int d = 0; color = vec4(7 / d); }", &[("OpSDiv", 1)]),
    ("void main() { color = vec4(n != 0 ? 7 / n : 0); }", &[("OpSelect ", 0), ("OpPhi", 1)]),
    ("void main() { color = n > 0 ? dFdx(x) : x; }", &[("OpSelect ", 0), ("OpPhi", 1)]),
    (
        "void main() { uvec4 all = subgroupBallot(true); if (n > 0) color = vec4(all - subgroupBallot(true)); }",
        &[("OpGroupNonUniformBallot", 2)],
    ),
    (
        "void main() { uvec4 all = subgroupBallot(true); demote; b[0] = (all - subgroupBallot(true)).x; }",
        &[("OpGroupNonUniformBallot", 2)],
    ),
    (
        "void main() { int i = n; color = texture(pictures[nonuniformEXT(i)], x.xy); }",
        &[(" NonUniform\n", 3)],
    ),
    ("void main() { debugPrintfEXT(\"%f\", x.x); }", &[("OpExtInst ", 1)]),
    (
        "int next(int i) { if (a[i] < 0) terminateInvocation; return i + 1; }
         void main() { for (int i = 0; i < n; i = next(i)) b[i] = 1; }",
        &[("OpFunctionCall", 1)],
    ),
];

fn optimized(source: &str, glslang_flags: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.spv");
    let mut glslang = Command::new("glslang");
    glslang.args(["--target-env", "vulkan1.3", "--stdin", "-S", "frag"]).args(glslang_flags);
    run(glslang.arg("-o").arg(&path), format!("{PRELUDE}{source}").as_bytes()).bytes();
    let binary = spirelet(["opt", "-O"], std::fs::read(path).unwrap()).bytes();
    run(Command::new("spirv-val").args(["--target-env", "vulkan1.3", "-"]), &binary).bytes();
    run(Command::new("spirv-dis").arg("-"), &binary).text()
}

#[test]
#[ignore = "needs glslang, spirv-val and spirv-dis"]
fn each_shader_keeps_and_loses_what_it_should() {
    let mut failures = String::new();
    for (source, counts) in CASES {
        let text = optimized(source, &[]);
        for &(word, count) in counts.iter().filter(|it| text.matches(it.0).count() != it.1) {
            failures += &format!("expected {count} of {word:?} in\n{source}\n{text}\n");
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
#[ignore = "needs glslang, spirv-val and spirv-dis"]
fn debug_info_follows_inlined_calls_and_promoted_variables() {
    let text = optimized(CASES[1].0, &["-gV"]);
    for kept in ["DebugInlinedAt", "DebugValue", "DebugLine", "DebugScope"] {
        assert!(text.contains(kept), "no {kept} in\n{text}");
    }
    assert!(optimized(CASES[1].0, &["-g"]).contains("OpLine"));
}

#[test]
#[ignore = "needs spirv-as, spirv-val and spirv-dis"]
fn inlining_keeps_handles_in_order_and_non_uniform() {
    const SPLIT_BY_A_CALL: &str = r#"
        OpCapability Shader
        OpCapability ShaderNonUniform
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %picture %filter %combined
        OpExecutionMode %main OriginUpperLeft
        OpDecorate %given NonUniform
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %float = OpTypeFloat 32
        %vec4 = OpTypeVector %float 4
        %origin = OpConstantNull %vec4
        %Image = OpTypeImage %float 2D 0 0 0 1 Unknown
        %Sampler = OpTypeSampler
        %Both = OpTypeSampledImage %Image
        %takes_both = OpTypeFunction %void %Both
        %BothPointer = OpTypePointer UniformConstant %Both
        %ImagePointer = OpTypePointer UniformConstant %Image
        %SamplerPointer = OpTypePointer UniformConstant %Sampler
        %picture = OpVariable %ImagePointer UniformConstant
        %filter = OpVariable %SamplerPointer UniformConstant
        %combined = OpVariable %BothPointer UniformConstant
        %callee = OpFunction %void None %takes_both
        %given = OpFunctionParameter %Both
        %callee_start = OpLabel
        %texel = OpImageSampleImplicitLod %vec4 %given %origin
        OpReturn
        OpFunctionEnd
        %main = OpFunction %void None %signature
        %main_start = OpLabel
        %image = OpLoad %Image %picture
        %shared = OpCopyObject %Image %image
        %sampler = OpLoad %Sampler %filter
        %one = OpSampledImage %Both %shared %sampler
        %other = OpSampledImage %Both %shared %sampler
        %both = OpLoad %Both %combined
        %call = OpFunctionCall %void %callee %both
        %first = OpImageSampleImplicitLod %vec4 %one %origin
        %second = OpImageSampleImplicitLod %vec4 %other %first
        OpReturn
        OpFunctionEnd"#;
    let mut assembler = Command::new("spirv-as");
    assembler.args(["--target-env", "spv1.5", "-", "-o", "-"]);
    let binary = run(&mut assembler, SPLIT_BY_A_CALL.as_bytes()).bytes();
    let inlined = spirelet(["opt", "--inline-all", "--remove-dead-globals"], binary).bytes();
    run(Command::new("spirv-val").arg("-"), &inlined).bytes();
    let text = run(Command::new("spirv-dis").arg("-"), &inlined).text();
    assert!(!text.contains("OpFunctionCall") && text.contains(" NonUniform\n"), "{text}");
}
