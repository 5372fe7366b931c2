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

/// Adds up the odd numbers below `n` until the sum is over 50, then adds thousands to pass 3000.
fn jumps(b: &mut Builder<'_>, n: Value) -> Result<Value> {
    let [sum] = b.for_range(0, n, [0.into()], |b, i, [sum]| {
        let low = b.bitwise_and(i, 1)?;
        b.switch(low, &[0], |b, case| case.map_or(Ok(()), |_| b.continue_(&[sum])).map(|()| []))?;
        let next = b.i_add(sum, i)?;
        let is_over = b.u_greater_than(next, 50)?;
        let [next] = b.if_else(
            is_over,
            |b| b.if_then(is_over, |b| b.break_(&[next])).map(|()| [0.into()]),
            |_| Ok([next]),
        )?;
        Ok([next])
    })?;
    let [total] = b.while_loop(
        [sum],
        |b, [total]| {
            let is_done = b.u_greater_than(total, 3000)?;
            b.if_then(is_done, |b| b.break_(&[total])).map(|()| true.into())
        },
        |b, [total]| {
            let more = b.i_add(total, 1000)?;
            b.while_loop([more], |_, _| Ok(true.into()), |b, it| b.break_(&it).map(|()| it))
        },
    )?;
    raw_choice(b, total)
}

/// Adds 1 to 3064, and makes anything else 0.
fn raw_choice(b: &mut Builder<'_>, n: Value) -> Result<Value> {
    let (hit, merge) = (b.add_block(&[])?, b.add_block(&[Type::I32])?);
    b.selection_merge(merge)?;
    b.branch_switch(n, (merge, &[0.into()]), &[(3064, hit, &[])])?;
    b.switch_to_block(hit)?;
    let next = b.i_add(n, 1)?;
    b.branch(merge, &[next])?;
    b.switch_to_block(merge)?;
    Ok(b.block_arguments(merge)[0])
}

#[test]
fn breaks_continues_and_raw_blocks_are_valid() {
    let text = exported(&kernel(jumps).unwrap());
    assert_eq!(text.matches("spirv.mlir.loop").count(), 3, "{text}");
}

#[test]
fn breaks_continues_and_raw_blocks_compute_the_right_value() -> Result<()> {
    let mut words = [0u32, 100];
    Device::cpu().run(&Kernel::new(&kernel(jumps)?)?, [1, 1, 1], [Argument::in_out(&mut words)])?;
    assert_eq!(words[0], 64 + 3000 + 1);
    Ok(())
}

#[test]
fn wrong_jumps_say_why() {
    type Call = fn(&mut Builder<'_>, Value) -> Result<()>;
    let cases: [(Call, &str); 4] = [
        (|b, _| b.if_then(true, |b| b.break_(&[])), "must be in the body of a loop"),
        (
            |b, n| b.for_range(0, n, [n], |b, _, it| b.continue_(&[]).map(|()| it)).map(drop),
            "(i32), found ()",
        ),
        (|b, n| b.add_block(&[]).and_then(|to| b.branch(to, &[n])), "to pass (), found (i32)"),
        (
            |b, _| b.add_block(&[]).and_then(|to| b.if_then(true, |b| b.branch(to, &[]))),
            "belongs to another function or construct",
        ),
    ];
    for (call, cause) in cases {
        let error = kernel(|b, n| call(b, n).map(|()| n)).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn a_construct_that_fails_leaves_no_use_behind() -> Result<()> {
    let module = kernel(|b, n| {
        assert!(b.if_then(true, |b| b.not(n).and_then(|_| b.load(n)).map(drop)).is_err());
        assert_eq!(b.users(n), []);
        Ok(n)
    })?;
    assert!(!exported(&module).contains("selection"));
    Ok(())
}

#[test]
fn steps_build_what_closures_do() -> Result<()> {
    let mut module = Module::new();
    let mut b = module.builder();
    let (_, flags) = b.begin_function("f", &[Type::BOOL], Type::VOID)?;
    b.begin_loop()?;
    b.break_unless(flags[0])?;
    let paused = b.pause();
    let mut b = module.resume(paused);
    b.begin_if(flags[0])?;
    b.begin_case(Some(1))?;
    b.continue_(&[])?;
    b.end_case()?;
    assert!(b.not(1).unwrap_err().message().ends_with("inside an arm of its selection"));
    b.begin_case(None)?;
    b.begin_switch(3)?;
    b.begin_case(Some(3))?;
    b.break_(&[])?;
    b.end().and_then(|()| b.end())?;
    b.begin_continue()?;
    assert!(b.break_(&[]).is_err());
    b.end().and_then(|()| b.end())?;
    assert!(b.end().is_err());
    module.verify()?;
    module.to_words().map(drop)
}

#[test]
fn source_locations_reach_errors() {
    let at_once = kernel(|b, n| {
        b.set_location("sum.dsl", 3, 7);
        b.load(n)
    });
    assert!(at_once.unwrap_err().to_string().starts_with("sum.dsl:3:7: `spirv.Load`"));
    let on_export = kernel(|b, n| {
        b.set_location("sum.dsl", 4, 1);
        b.dpdx(1f32)?;
        b.set_location("sum.dsl", 5, 1);
        Ok(n)
    });
    let error = on_export.unwrap().to_words().unwrap_err();
    assert!(error.to_string().starts_with("sum.dsl:4:1: `spirv.DPdx`"), "{error}");
    assert_eq!(error.file(), Some("sum.dsl"));
}

#[test]
fn specialization_constants_size_arrays_and_workgroups() {
    let module = kernel(|b, n| {
        let width = b.spec_constant("width", 3, 8)?;
        let size = b.spec_workgroup_size([width, 1.into(), 1.into()])?;
        let x = b.spec_constant_op("x", "CompositeExtract", Type::I32, &[size, 0.into()])?;
        let twice = b.spec_constant_op("twice", "IMul", Type::I32, &[x, 2.into()])?;
        assert!(b.spec_constant_op("short", "IMul", Type::I32, &[x]).is_err());
        assert!(b.spec_constant_op("late", "IMul", Type::I32, &[x, n]).is_err());
        let row = b.spec_array_type(Type::I32, twice, None)?;
        let tile = b.global_variable("tile", row, StorageClass::Workgroup)?;
        b.store_at(tile, &[n], twice).map(|()| twice)
    });
    let text = exported(&module.unwrap());
    assert!(
        text.contains("!spirv.array<@twice x i32>") && text.contains("\"WorkgroupSize\""),
        "{text}"
    );
}

#[test]
fn images_and_cooperative_matrices_need_nothing_declared() -> Result<()> {
    use spirelet::spirv::{CooperativeMatrixLayout, CooperativeMatrixUse as Use, ImageFormat};
    let images = kernel(|b, n| {
        let (vec2, vec4) = (b.vector_type(Type::F32, 2)?, b.vector_type(Type::F32, 4)?);
        let source = b.texture("source", (1, 0), Image::sampled(Type::F32, Dim::Dim2D))?;
        let line = Image::storage(Type::F32, Dim::Dim1D, ImageFormat::Rgba8);
        let target = b.storage_image("target", (1, 1), line)?;
        let (source, target, uv) = (b.load(source)?, b.load(target)?, b.constant_null(vec2)?);
        let texel =
            b.image_sample_explicit_lod(vec4, source, uv, (ImageOperands::Lod, &[0f32.into()]))?;
        b.image_write(target, n, texel).map(|()| n)
    })?;
    assert!(images.needs()?.capabilities.contains(&Capability::Image1D));

    let mut module = Module::with_models(
        spirelet::spirv::AddressingModel::Logical,
        spirelet::spirv::MemoryModel::Vulkan,
    );
    let mut b = module.builder();
    let floats = b.runtime_array_type(Type::F32, None)?;
    let data = b.storage_buffer("data", (0, 0), [floats])?;
    b.compute_kernel("main", [32, 1, 1], |b| {
        let (start, rows) =
            (b.access_chain(data, &[0.into(); 2])?, CooperativeMatrixLayout::RowMajorKHR);
        let mut load = |usage| {
            let ty = b.cooperative_matrix_type(Type::F32, [16, 16], Scope::Subgroup, usage)?;
            b.cooperative_matrix_load_khr_with(ty, start, rows, Some(16.into()), None)
        };
        let [x, y, z] =
            [load(Use::MatrixAKHR)?, load(Use::MatrixBKHR)?, load(Use::MatrixAccumulatorKHR)?];
        let product = b.cooperative_matrix_mul_add_khr(x, y, z)?;
        b.cooperative_matrix_store_khr_with(start, product, rows, Some(16.into()), None)
    })?;
    assert!(module.needs()?.capabilities.contains(&Capability::CooperativeMatrixKHR));
    Ok(())
}
