//! The builder makes valid modules, and refuses wrong calls with a reason.

use spirelet::spirv::{
    BuiltIn, Capability, Decoration, Dim, ExecutionMode, ExecutionModel, GroupOperation,
    ImageOperands, MemoryAccess, MemorySemantics, Scope, StorageClass,
};
use spirelet::{
    Argument, Builder, Device, ExportOptions, Image, Kernel, Member, Module, Result, Type, Value,
};

/// Exports for Vulkan, and returns the text of what that gave.
#[track_caller]
fn exported(module: &Module) -> String {
    module.verify().unwrap();
    let words =
        module.to_words_with(&ExportOptions::new().target("vulkan1.1".parse().unwrap())).unwrap();
    Module::from_words(&words).unwrap().to_text()
}

/// A kernel that stores to `out[0]` what `compute` makes of `out[1]`.
fn kernel(compute: impl FnOnce(&mut Builder<'_>, Value) -> Result<Value>) -> Result<Module> {
    let mut module = Module::new();
    let mut b = module.builder();
    let words = b.array_type(Type::I32, 2, None)?;
    let out = b.storage_buffer("out", (0, 0), [words])?;
    b.compute_kernel("main", [1, 1, 1], |b| {
        let input = b.load_at(out, &[0.into(), 1.into()])?;
        let result = compute(b, input)?;
        b.store_at(out, &[0.into(), 0.into()], result)
    })?;
    Ok(module)
}

/// The steps that take `n` to 1 in the Collatz sequence, plus a mix of every other construct.
fn control_flow(b: &mut Builder<'_>, n: Value) -> Result<Value> {
    let step = b.function("step", &[Type::I32], Type::I32, |b, n| {
        let low = b.bitwise_and(n[0], 1)?;
        let is_even = b.i_equal(low, 0)?;
        b.if_then(is_even, |b| b.u_div(n[0], 2).and_then(|half| b.return_value(half)))?;
        let triple = b.i_mul(n[0], 3)?;
        b.i_add(triple, 1).and_then(|next| b.return_value(next))
    })?;
    let [_, steps] = b.while_loop(
        [n, 0.into()],
        |b, [n, _]| b.i_not_equal(n, 1),
        |b, [n, steps]| Ok([b.function_call(step, &[n])?, b.i_add(steps, 1)?]),
    )?;
    let [total] = b.for_range(0, 4, [steps], |b, i, [total]| {
        let [bonus] = b.switch(i, &[1, 2], |b, case| match case {
            Some(number) => Ok([b.int_constant(Type::I32, number * 1000)?]),
            None => {
                let is_first = b.i_equal(i, 0)?;
                b.if_else(is_first, |_| Ok([10_000.into()]), |_| Ok([0.into()]))
            }
        })?;
        Ok([b.i_add(total, bonus)?])
    })?;
    Ok(total)
}

#[test]
fn control_flow_is_structured() {
    let text = exported(&kernel(control_flow).unwrap());
    assert_eq!(text.matches("spirv.mlir.loop").count(), 2, "{text}");
    assert_eq!(text.matches("spirv.mlir.selection").count(), 3, "{text}");
}

#[test]
fn capabilities_are_deduced() {
    let module = kernel(|b, n| {
        let shared = b.global_variable("shared", Type::I32, StorageClass::Workgroup)?;
        let sum = b.group_non_uniform_i_add(Scope::Subgroup, GroupOperation::Reduce, n)?;
        b.atomic_i_add(shared, Scope::Workgroup, MemorySemantics::None, sum)?;
        let semantics = MemorySemantics::AcquireRelease | MemorySemantics::WorkgroupMemory;
        b.control_barrier(Scope::Workgroup, Scope::Workgroup, semantics)?;
        let access = MemoryAccess::Volatile | MemoryAccess::Aligned;
        let total = b.load_with(shared, Some((access, &[4.into()])))?;
        let wide = b.u_convert(Type::I64, total)?;
        let scale = b.spec_constant("scale", 7, 2u64)?;
        let scaled = b.i_mul(wide, scale)?;
        b.debug_printf("%u", &[total])?;
        b.u_convert(Type::I32, scaled)
    })
    .unwrap();
    exported(&module);
    let capabilities = module.needs().unwrap().capabilities;
    assert!(capabilities.contains(&Capability::GroupNonUniformArithmetic), "{capabilities:?}");
    assert!(capabilities.contains(&Capability::Int64), "{capabilities:?}");
    assert!(!module.lacking(&"vulkan1.0".parse().unwrap()).unwrap().is_empty());
}

#[test]
fn a_fragment_shader_infers_its_types() -> Result<()> {
    let mut module = Module::new();
    let mut b = module.builder();
    let [vec2, vec4] = [b.vector_type(Type::F32, 2)?, b.vector_type(Type::F32, 4)?];
    let (mat2x4, image) =
        (b.matrix_type(vec4, 2)?, b.image_type(Image::sampled(Type::F32, Dim::Dim2D))?);
    let sampler = b.sampler_type()?;
    let camera = b.uniform_buffer("camera", (0, 0), [Member::named("view", mat2x4)])?;
    let texture = b.resource("texture", (0, 1), image, StorageClass::UniformConstant)?;
    let sampler = b.resource("sampler", (0, 2), sampler, StorageClass::UniformConstant)?;
    let color = b.global_variable("color", vec4, StorageClass::Output)?;
    b.decorate(color, Decoration::Location, &[0.into()])?;
    let main = b.function("main", &[], Type::VOID, |b, _| {
        b.set_location("shade.dsl", 12, 3);
        let position = b.built_in(BuiltIn::FragCoord, vec4, StorageClass::Input)?;
        let (position, view) = (b.load(position)?, b.load_at(camera, &[0.into()])?);
        let uv = b.vector_times_matrix(position, view)?;
        assert_eq!(b.type_of(uv), vec2);
        let flipped = b.transpose(view)?;
        let square = b.matrix_times_matrix(view, flipped)?;
        assert_eq!(b.type_text(b.type_of(square)), "!spirv.matrix<4 x vector<4xf32>>");
        let (texture, sampler) = (b.load(texture)?, b.load(sampler)?);
        let (sampled, lod) = (b.sampled_image(texture, sampler)?, b.gl_length(uv)?);
        let texel = b.image_sample_explicit_lod(vec4, sampled, uv, (ImageOperands::Lod, &[lod]))?;
        let bias = b.constant_composite(vec4, &[0.5f32.into(); 4])?;
        let (texel, zero) = (b.f_add(texel, bias)?, b.constant_null(vec4)?);
        let (swizzled, scratch) =
            (b.vector_shuffle(texel, zero, &[2, 1, 0, 7])?, b.variable(vec4)?);
        b.store(scratch, swizzled)?;
        let shade = b.matrix_times_vector(square, swizzled)?;
        b.set_value_name(shade, "shade")?;
        b.decorate(shade, Decoration::RelaxedPrecision, &[])?;
        b.store(color, shade)
    })?;
    b.entry_point(ExecutionModel::Fragment, main)?;
    b.execution_mode(main, ExecutionMode::OriginUpperLeft, &[])?;
    let text = exported(&module);
    for expected in ["%shade = ", "relaxed_precision", "MatrixStride=16", "loc(\"shade.dsl\":12:3)"]
    {
        assert!(text.contains(expected), "{expected} is not in {text}");
    }
    Ok(())
}

#[test]
fn wrong_calls_say_why() {
    type Call = fn(&mut Builder<'_>, Value) -> Result<Value>;
    let cases: [(Call, &str); 8] = [
        (|b, n| b.f_add(n, n), "`spirv.FAdd`"),
        (|b, n| b.load(n), "needs a typed pointer, but was given (i32)"),
        (|b, n| b.composite_extract(n, &[0]), "needs a composite"),
        (|b, _| b.int_constant(Type::I8, 256), "256 is out of range for `i8`"),
        (|b, n| b.return_().and_then(|()| b.not(n)), "would follow the end of its block"),
        (|b, _| b.global_variable("out", Type::I32, StorageClass::Private), "already taken"),
        (|b, _| b.function("f", &[], Type::I32, |_, _| Ok(())), "must end with `return_value`"),
        (
            |b, n| b.if_else(true, |_| Ok([n]), |_| Ok([1f32.into()])).map(|[it]| it),
            "expected this closure to yield (i32), found (f32)",
        ),
    ];
    for (call, cause) in cases {
        let error = kernel(call).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
    let outside = Module::new().builder().i_add(1, 2).unwrap_err();
    assert!(outside.message().contains("must be built inside a function"), "{outside}");
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn control_flow_computes_the_right_value() -> Result<()> {
    let mut words = [0u32, 27];
    Device::new()?.run(
        &Kernel::new(&kernel(control_flow)?)?,
        [1, 1, 1],
        [Argument::in_out(&mut words)],
    )?;
    assert_eq!(words[0], 111 + 10_000 + 1000 + 2000);
    Ok(())
}

#[test]
fn a_switch_has_each_case_once() {
    for cases in [[1, 1], [-1, u32::MAX.into()]] {
        let built = kernel(|b, x| Ok(b.switch(x, &cases, |_, _| Ok([x]))?[0]));
        assert!(built.unwrap_err().message().ends_with("repeats an earlier one"), "{cases:?}");
    }
}

#[test]
fn a_counted_loop_leaves_its_counter_out_of_errors() {
    let built = kernel(|b, x| Ok(b.for_range(0, x, [x], |_, _, _| Ok([1f32.into()]))?[0]));
    assert_eq!(built.unwrap_err().message(), "expected this closure to yield (i32), found (f32)");
}

#[test]
fn an_unknown_decoration_is_named() {
    let built = kernel(|b, x| b.decorate(x, Decoration(77777), &[]).map(|()| x));
    assert_eq!(built.unwrap_err().message(), "SPIR-V has no decoration 77777");
}
