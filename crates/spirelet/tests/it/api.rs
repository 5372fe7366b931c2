//! The public API: types, queries, rewriting and errors.

use spirelet::spirv::{Capability, Dim, Extension, ImageFormat, StorageClass, Version};
use spirelet::{
    Attribute, Error, Image, LayoutRule, Location, Member, Module, Pipeline, Requirement, Result,
    Type, TypeKind,
};

const DOUBLING: &str = r#"spirv.module Logical GLSL450 {
  spirv.func @twice(%x: i32) -> i32 "None" {
    %two = spirv.Constant 2 : i32
    %product = spirv.IMul %x, %two : i32
    spirv.ReturnValue %product : i32
  }
}"#;

#[test]
fn modules_and_errors_cross_threads() {
    fn assert_shareable<T: Send + Sync + 'static>() {}
    assert_shareable::<Module>();
    assert_shareable::<Error>();
    let boxed: Box<dyn std::error::Error + Send + Sync> = Error::new("lost").into();
    assert_eq!(boxed.to_string(), "lost");
}

#[test]
fn errors_carry_their_place() {
    let error = Module::from_text(&DOUBLING.replace("%x, %two", "%x, %three")).unwrap_err();
    assert!(
        matches!(error.location(), Some(Location::Text { line: 4, column: 31, .. })),
        "{error:?}"
    );
    assert_eq!(error.in_file("a.mlir").to_string(), "a.mlir:4:31: `%three` is not defined");

    let mut binary = Module::from_text(DOUBLING).unwrap().to_binary().unwrap();
    spirelet::check_binary(&binary, None).unwrap();
    binary.truncate(binary.len() - 8);
    let error = Module::from_binary(&binary).unwrap_err();
    let place = error.location();
    assert!(
        matches!(place, Some(Location::Binary { instruction: Some("OpReturnValue"), .. })),
        "{error}"
    );
}

#[test]
fn impossible_types_are_errors() -> Result<()> {
    let mut module = Module::new();
    let (floats, ints) = (module.vector_type(Type::F32, 3)?, module.vector_type(Type::I32, 3)?);
    let foreign = (2..200).map(|length| module.array_type(floats, length, None)).last().unwrap()?;
    let refused = [
        module.array_type(floats, 4, Some(0)),
        module.array_type(floats, 0, None),
        module.matrix_type(floats, 5),
        module.matrix_type(ints, 2),
        module.sampled_image_type(floats),
        module.vector_type(floats, 2),
        module.signed_type(7),
        module.parse_type("f32 f32"),
        Module::new().runtime_array_type(foreign, None),
    ];
    for (number, outcome) in refused.into_iter().enumerate() {
        assert!(outcome.is_err(), "case {number}");
    }
    Ok(())
}

#[test]
fn types_read_back() -> Result<()> {
    let mut module = Module::new();
    let mut image = Image::storage(Type::F32, Dim::Cube, ImageFormat::Rgba8);
    (image.depth, image.arrayed) = (None, true);
    let ty = module.image_type(image)?;
    assert_eq!(module.type_kind(ty), TypeKind::Image(image));
    let text = "!spirv.image<f32, Cube, DepthUnknown, Arrayed, SingleSampled, NoSampler, Rgba8>";
    assert_eq!(module.parse_type(text)?, ty);
    assert_eq!(module.type_text(ty), text);
    Ok(())
}

#[test]
fn layout_follows_the_rule() -> Result<()> {
    let mut module = Module::new();
    let (vec3, weights) =
        (module.vector_type(Type::F32, 3)?, module.array_type(Type::F32, 2, None)?);
    let light =
        module.struct_type([Member::named("power", Type::F32), vec3.into(), weights.into()])?;
    let cases = [
        (LayoutRule::Scalar, [0, 4, 16], 24),
        (LayoutRule::Std430, [0, 16, 28], 36),
        (LayoutRule::Std140, [0, 16, 32], 52),
    ];
    for (rule, offsets, size) in cases {
        let layout = module.layout(light, rule)?;
        let TypeKind::Struct { members, .. } = module.type_kind(layout.ty) else {
            panic!("not a struct")
        };
        assert_eq!(members.iter().map(|it| it.offset).collect::<Vec<_>>(), offsets.map(Some));
        assert_eq!(layout.size, size);
    }
    Ok(())
}

#[test]
fn requirements_depend_on_the_storage_class() -> Result<()> {
    let module = Module::new();
    assert_eq!(
        module.type_requirements(Type::I8, None)?,
        [Requirement::AnyCapability(&[Capability::Int8])]
    );
    let stored = module.type_requirements(Type::I8, Some(StorageClass::PushConstant))?;
    assert!(
        stored.contains(&Requirement::AnyCapability(&[Capability::StoragePushConstant8])),
        "{stored:?}"
    );
    let extension =
        Requirement::VersionOrExtension(Some(Version::V1_5), &[Extension::SPV_KHR_8bit_storage]);
    assert!(stored.contains(&extension), "{stored:?}");
    Ok(())
}

#[test]
fn a_pass_rewrites_ops() -> Result<()> {
    let reduce_strength = |module: &mut Module| {
        for op in module.ops_named("spirv.IMul") {
            let ([x, factor], [product]) = (&module.operands(op)[..], &module.results(op)[..])
            else {
                continue;
            };
            let constant = module.defining_op(*factor).and_then(|it| module.attribute(it, "value"));
            if constant == Some(Attribute::Int(2)) {
                assert!(module.erase(op).is_err(), "its result is still used");
                let shifted = module.builder_before(op).shift_left_logical(*x, 1)?;
                module.replace_uses(*product, shifted)?;
                module.erase(op)?;
            }
        }
        Ok(())
    };
    let mut module = Module::from_text(DOUBLING)?;
    Pipeline::new()
        .then_fn("reduce-strength", reduce_strength)
        .then("canonicalize")?
        .run(&mut module)?;
    let body = module.regions(module.symbol("twice").unwrap())[0][0];
    let names: Vec<_> = module.block_ops(body).into_iter().map(|op| module.op_name(op)).collect();
    assert_eq!(names, ["spirv.Constant", "spirv.ShiftLeftLogical", "spirv.ReturnValue"]);
    Ok(())
}

#[test]
fn a_broken_pass_is_named() -> Result<()> {
    let sabotage =
        |module: &mut Module| module.set_operand(module.ops_named("spirv.IMul")[0], 1, 2f32);
    let error = Pipeline::new()
        .then_fn("sabotage", sabotage)
        .run(&mut Module::from_text(DOUBLING)?)
        .unwrap_err();
    assert!(matches!(error.location(), Some(Location::Text { line: 4, .. })), "{error:?}");
    assert!(error.help().unwrap().contains("`sabotage`"));
    assert!(
        Module::new()
            .run_passes("canonicalise")
            .unwrap_err()
            .help()
            .unwrap()
            .contains("canonicalize")
    );
    Ok(())
}

const COUNTING: &str = r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.GlobalVariable @count : !spirv.ptr<i32, Private>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @id
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}"#;

#[test]
fn a_pass_uses_what_the_module_declares() -> Result<()> {
    let mut module = Module::from_text(COUNTING)?;
    let [id, count] =
        ["id", "count"].map(|it| module.symbol_value(module.symbol(it).unwrap()).unwrap());
    let end = module.ops_named("spirv.Return")[0];
    assert_eq!((module.symbol_value(end), module.users(count)), (None, vec![]));

    let mut b = module.builder_before(end);
    let [x, _, _] = b.load_ids(spirelet::spirv::BuiltIn::GlobalInvocationId)?;
    b.store(count, x)?;
    let users = |it| Vec::from_iter(module.users(it).into_iter().map(|op| module.op_name(op)));
    assert_eq!(users(id), ["spirv.mlir.addressof", "spirv.EntryPoint"]);
    assert_eq!(users(count), ["spirv.mlir.addressof"]);
    assert_eq!(module.ops_named("spirv.GlobalVariable").len(), 2);
    spirelet::check_binary(&module.to_binary()?, Some(&"vulkan1.1".parse()?))
}

#[test]
fn a_pass_declares_what_it_comes_to_need() -> Result<()> {
    let mut module = Module::from_text(COUNTING)?;
    module.builder().global_variable("wide", Type::F64, StorageClass::Private)?;
    assert!(module.to_words().unwrap_err().message().contains("Float64"));

    let mut needs = module.declared_needs().unwrap();
    needs.version = Version::V1_3;
    needs.capabilities.push(Capability::Float64);
    module.set_declared_needs(Some(&needs))?;
    assert_eq!(Module::from_words(&module.to_words()?)?.declared_needs(), Some(needs));

    module.set_declared_needs(None)?;
    assert_eq!(module.declared_needs(), None);
    assert!(module.needs()?.capabilities.contains(&Capability::Float64));
    Ok(())
}

#[test]
fn a_builder_notices_what_is_erased_through_it() -> Result<()> {
    let mut module = Module::from_text(COUNTING)?;
    let (count, end) = (module.symbol("count").unwrap(), module.ops_named("spirv.Return")[0]);
    let mut b = module.builder_before(end);
    assert!(b.global_variable("count", Type::F32, StorageClass::Private).is_err());
    b.erase(count)?;
    b.global_variable("count", Type::F32, StorageClass::Private)?;
    b.erase(end)?;
    let error = b.i_add(1, 2).unwrap_err();
    assert_eq!(error.message(), "`spirv.IAdd` would stand next to an op that was erased");
    Ok(())
}

#[test]
fn rewriting_refuses_the_handles_of_a_larger_module() -> Result<()> {
    let other = Module::from_text(DOUBLING)?;
    let op = other.ops_named("spirv.ReturnValue")[0];
    let (value, mut module) = (other.operands(op)[0], Module::new());
    let refused = [
        module.set_attribute(op, "name", 1),
        module.set_value_name(value, "name"),
        module.set_operand(op, 0, 1),
        module.replace_uses(value, 1),
        module.move_before(op, op),
        module.erase(op),
        module.builder().decorate(value, spirelet::spirv::Decoration::NoContraction, &[]),
        module.builder().for_range(value, 1, [], |_, _, []| Ok([])).map(drop),
    ];
    for (number, outcome) in refused.into_iter().enumerate() {
        assert!(outcome.unwrap_err().message().ends_with("another module"), "case {number}");
    }
    Ok(())
}
